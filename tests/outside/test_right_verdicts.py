"""Kernels in Python that never ran are not green, and right ones are."""

import pytest
from outside_cases import HERE, TORCH, attr, check, tensor

pytestmark = pytest.mark.extended

FILE = f"{HERE}/bound_functions.py"
X = tensor(33, values=(1, 9))
ABOVE = {"name": "torch.clamp", "inputs": [tensor(33, name="input"), attr("fp32", 1, "max")]}
SWAPPED = {"name": "torch.sub", "inputs": [tensor(33, name="other"), tensor(33, name="input")]}
KEEPS = {"name": "torch.argmax", "inputs": [tensor(3, 4, name="input"), attr("bool", True, "keepdim")]}
TO_BYTES = {"name": "cast", "inputs": [tensor(99, values=(200, 400)), attr("string", "uint8")]}
SUMS = {"name": "cumsum", "inputs": [tensor(3, 4), attr("int", 1), attr("string", "fp32")]}


def target(name):
    return ["--target", f"python:{FILE}:{name}"]


@pytest.mark.parametrize(
    ("name", "case", "outcome"),
    [
        ("clamp", ABOVE, "passed"),
        ("clamp_from_above", ABOVE, "passed"),
        ("clamp_from_below", ABOVE, "wrong_value"),
        ("argmax", KEEPS, "passed"),
        ("sub", SWAPPED, "passed"),
        ("cast", TO_BYTES, "passed"),
        ("cumsum", SUMS, "passed"),
    ],
)
def test_a_function_gets_a_declared_calls_arguments(report, name, case, outcome):
    check(report, [(case, outcome)], *target(name), "--no-shrink")


def test_an_outside_reference_binds_self_as_input(report):
    case = {"name": "torch.sub", "inputs": [tensor(33, name="other"), tensor(33, name="self")]}
    rows = [(case, "passed"), (case | {"name": "torch.Tensor.sub"}, "passed"), (SWAPPED, "passed")]
    check(report, rows, *TORCH)
    check(report, rows, *TORCH, *target("sub_from"))


def test_a_function_has_no_variant_in_place(command):
    command("run", "--id", "28012012", *target("mul"))


@pytest.mark.parametrize("options", [[], ["--target", "executor:cpu"]])
def test_pytorch_passes_generated_cases(command, tmp_path, options):
    names = ["sqrt", "masked_select", "channel_shuffle"]
    for name in names:
        command("gen", name, "--cases", "60", "--max-elements", "500", "--output", name)
    assert "InplaceSqrt" in (tmp_path / "sqrt").read_text()
    assert "\n180 passed" in command("run", *names, *TORCH, *options, "--quiet").stdout


def test_an_executor_without_its_device_is_not_green(command, report, tmp_path):
    case = {"name": "sqrt", "api_type": "falls_back", "inputs": [X]}
    check(report, [(case, "unsupported", "no device xla")], "-p", FILE, "--target", "executor:xla")
    case["standard"] = {"acc": "cv_fused_double_benchmark"}
    check(report, [(case, "passed")], "-p", FILE, "--second", "executor:xla")


def test_a_device_fault_is_no_refusal(report):
    def raising(*words):
        inputs = [X, *(attr("string", each) for each in words)]
        return {"name": "mine", "inputs": inputs, "expected_error_msg": "any"}

    rows = [
        (raising("value", "x must be a CUDA tensor"), "passed"),
        (raising("runtime", "CUDA error: an illegal memory access was encountered"), "broken_call"),
        (raising("runtime", "Triton Error [CUDA]: misaligned address"), "broken_call"),
        (raising("runtime", "Found no NVIDIA driver on your system"), "broken_call"),
        (raising("system", "libk.so: cannot open shared object file"), "broken_call"),
    ]
    check(report, rows, "--reference", f"{FILE}:sqrt", *target("raises"))


def test_a_child_of_the_reference_ends_by_itself(command, report):
    cases = [{"name": "mine", "inputs": [X, attr("string", how)]} for how in ["exits", "returns"] * 2]
    options = ["--reference", f"{FILE}:forks", *target("sqrt"), "--timeout", "20"]
    check(report, [(case, "passed") for case in cases], *options, "--as-written")


def test_a_missing_module_is_not_shrunk(report, tmp_path):
    rows = [({"name": "sqrt", "inputs": [X]}, "broken_call", "no_such_module")]
    assert "smallest" not in check(report, rows, *target("lacks_a_module"))[0]
    assert not (tmp_path / "opsmith-failures").exists()


def test_no_variant_repeats_the_indices_of_a_write(report):
    index = tensor(2, dtype="int64") | {"opsmith": {"bits": ["0x3", "0x1"]}}
    case = {"name": "torch.index_copy", "inputs": [tensor(5, 3), attr("int", 0), index, tensor(2, 3)]}
    check(report, [(case, "passed")], *TORCH, *target("first_write_wins"))
