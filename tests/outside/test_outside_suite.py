"""Executors, comparators and standards, and each kind of reference against each kind of target."""

import json

import numpy as np
import pytest
from outside_cases import HERE, PLUGIN, REFERENCE, TORCH, attr, check, function, softmax, tensor

pytestmark = pytest.mark.extended

TWO_BENCHMARKS = {"acc": {"cv_fused_double_benchmark": {"max_re_ratio": 2, "avg_re_ratio": 1.2}}}


def drawn(fault, **fields):
    case = softmax(fault, shape=(1,), api_type="drawing", **fields)
    case["inputs"] += [attr("non_param", '{"shape": [4, 21]}', "spec"), attr("float", 2.0, "spread")]
    return case


def peak(fault, calls=None):
    inputs = [tensor(9, name="x"), calls or attr("fp32", "default", "calls", "tensor")]
    return {"aclnn_name": "Peak", "api_type": "peak", "inputs": [*inputs, attr("string", fault, "fault")]}


def named(dim, **fields):
    return {"name": "torch.softmax", "inputs": [tensor(3, 13), attr("int", dim)]} | fields


def module(dim):
    fields = {"api_type": "method", "method_inputs": [attr("int", dim, "dim")]}
    return {"name": "torch.nn.Softmax", "inputs": [tensor(3, 13)]} | fields


def root(**fields):
    return {"name": "torch.sqrt", "inputs": [tensor(3, 13, values=(0, 9))]} | fields


def test_a_suite_judges_an_aclnn_library(report, kernels):
    swapped = softmax("none", aclnn_api_type="fault_first")
    swapped["inputs"].reverse()
    widen = {"aclnn_name": "Widen", "api_type": "first_input", "standard": {"acc": "md5"}}
    rows = [
        (drawn("none"), "passed"),
        (drawn("tail"), "wrong_value", "of 84 elements"),
        (drawn("overrun"), "stray_write"),
        (drawn("changes input"), "changed_input"),
        (swapped, "passed"),
        (drawn("rough"), "passed"),
        (drawn("none", standard=TWO_BENCHMARKS), "passed"),
        (drawn("rough", standard=TWO_BENCHMARKS), "wrong_value", "max_re_ratio is 2"),
        (softmax("none", api_type="redrawing", standard=TWO_BENCHMARKS), "passed"),
        (softmax("rough", api_type="redrawing", standard=TWO_BENCHMARKS), "wrong_value"),
        (softmax("none", standard={"acc": "rows_sum_to_one"}), "passed"),
        (softmax("rough", standard={"acc": "rows_sum_to_one"}), "wrong_value", "output_0.pt is off"),
        (softmax("none", standard={"acc": "broken"}), "unsupported", "comparator", "ZeroDivisionError"),
        (softmax("none", standard={"acc": "unheard"}), "unsupported", "unheard", "no plug-in registers"),
        (peak("none"), "passed"),
        (peak("second output"), "wrong_value", "output 1"),
        (peak("none", calls=tensor(1, name="calls")), "passed"),
        (softmax("none", aclnn_name="InplaceRowSoftmax"), "passed"),
        (softmax("tail", aclnn_name="InplaceRowSoftmax", outputs="x"), "wrong_value"),
        (softmax("overrun", aclnn_name="InplaceRowSoftmax"), "stray_write"),
        (widen | {"inputs": [tensor(50, dtype="fp8e5m2")]}, "passed"),
        (softmax("refuses", expected_error_msg="any"), "passed"),
        (softmax("refuses late", expected_error_msg="any"), "stray_write", "refused"),
        (softmax("none", expected_error_msg="any"), "accepted"),
        (softmax("refuses"), "refused", "161002"),
        (softmax("none", backward=True), "unsupported", "no gradients"),
        (softmax("none", aclnn_name="Unwritten"), "unsupported", "aclnnUnwrittenGetWorkspaceSize"),
        (softmax("none", api_type="unheard"), "unsupported", "'unheard'", "plain, drawing"),
        (softmax("none", aclnn_api_type="unheard"), "unsupported", "'unheard'"),
        (softmax("executor raises"), "unsupported", "the reference", "KeyError", "executors.py:"),
        (named(-1), "passed"),
        (named(0), "wrong_value"),
        (named(-1, api_type="tensor", tensor_input=tensor(3, 13), inputs=[attr("int", -1)]), "passed"),
        (module(-1), "passed"),
        (module(0), "wrong_value"),
    ]
    check(report, rows, *PLUGIN, "--target", f"aclnn:{kernels}", "--no-shrink", "--as-written")


def test_a_variant_is_left_out_if_the_comparator_fails_the_reference_on_it(report, kernels):
    standard = {"acc": "rows_sum_to_one"}  # which no row with a NaN does
    rows = [
        (softmax("none", standard=standard), "passed"),
        (softmax("tail", shape=(3, 16), standard=standard), "wrong_value"),
    ]
    entries = check(report, rows, *PLUGIN, "--target", f"aclnn:{kernels}", "--no-shrink")
    assert entries[0]["variants_ill_conditioned"] > 0


def test_layouts_reach_the_library_through_an_executor(report, kernels):
    rows = [
        (softmax("none"), "passed"),
        (softmax("none", aclnn_name="InplaceRowSoftmax"), "passed"),
        (drawn("none", standard=TWO_BENCHMARKS), "passed"),
        (softmax("ignores strides"), "wrong_value"),
    ]
    entries = check(report, rows, *PLUGIN, "--target", f"aclnn:{kernels}", "--harden")
    assert entries[3]["variant"] == "x transposed"
    assert entries[3]["smallest"]["elements"] <= 4


def test_fp8_lists_and_absent_arguments_are_hardened_and_shrunk(report):
    calls = [
        ([tensor(4, 5, dtype="fp8e4m3")], False),
        ([tensor(4, 5, dtype="fp8e5m2"), None], False),
        ([tensor(4, 5), tensor(5, name="weight")], True),
        ([[tensor(3), tensor(2, 2, dtype="fp16")]], True),
    ]
    rows = [
        ({"name": "f", "inputs": [*inputs, attr("string", fault, "fault")], "backward": backward}, end)
        for fault, end in [("none", "passed"), ("last", "wrong_value")]
        for inputs, backward in calls
    ]
    sides = ["--reference", f"{HERE}/functions.py:weighted", *function("faulty_weighted")]
    assert [each["smallest"]["elements"] for each in check(report, rows, *sides, "--harden")[4:]] == [1] * 4


def test_a_function_as_the_target(report):
    rows = [
        (softmax("none"), "passed"),
        (softmax("narrows"), "wrong_value", "bfloat16"),
        (softmax("twice"), "wrong_value", "2"),
        (softmax("nothing"), "wrong_value"),
        (softmax("flat"), "wrong_value", "shape"),
        (softmax("text"), "broken_call", "str"),
        (softmax("exits"), "broken_call", "SystemExit"),
        (softmax("in place"), "changed_input"),
        (softmax("in place", outputs=0), "passed"),
        (softmax("none", outputs=0), "wrong_value"),
        (softmax("none", backward=True), "passed"),
        (softmax("backward"), "passed"),
        (softmax("backward", backward=True), "wrong_value", "the gradient of x"),
        (softmax("refuses"), "refused", "rows must be even"),
        (softmax("refuses", expected_error_msg="must be even"), "passed"),
        (softmax("refuses", expected_error_msg="too long"), "passed", "the message differs"),
        (softmax("misspells", expected_error_msg="any"), "broken_call", "NameError", "functions.py:"),
        (softmax("reference raises"), "unsupported", "the reference", "KeyError", "functions.py:"),
        (softmax("reference crashes"), "unsupported", "the reference", "signal 11"),
        (softmax("reference crashes", expected_error_msg="any"), "unsupported", "the reference"),
        (softmax("reference returns nothing"), "unsupported", "no result"),
        (softmax("none"), "passed"),
    ]
    check(report, rows, *REFERENCE, *function("in_torch"), "--no-shrink")


RIGHT_AND_TAIL = [(softmax("none"), "passed"), (softmax("tail"), "wrong_value")]
LAST_AND_FIRST = [(named(-1), "passed"), (named(0), "wrong_value")]
OTHER = ["--target", f"executor:cpu:{HERE}/other_executors.py"]
SELECTION = {"name": "torch.masked_select", "inputs": [tensor(40), tensor(40, dtype="bool", values=(0, 1))]}
PAIRS = {
    "executor-other": (RIGHT_AND_TAIL, *PLUGIN, *OTHER),
    "executor-itself": (
        [
            (drawn("none", standard={"acc": "md5"}), "passed"),
            (peak("none", tensor(1, name="calls")), "passed"),
        ],
        *PLUGIN,
        *["--target", "executor:cpu", "--harden"],
    ),
    "executor-absent device": (
        [(softmax("none"), "unsupported", "npu")],
        *PLUGIN,
        *["--target", "executor:npu"],
    ),
    "executor-python": (
        [(softmax("none", standard=TWO_BENCHMARKS), "passed"), (softmax("flat"), "wrong_value")],
        *PLUGIN,
        *function("in_torch"),
    ),
    "executor-cpu": (
        [
            (root(), "passed"),
            (root(api_type="first_input"), "wrong_value"),
            (softmax("none"), "unsupported", "--target"),
        ],
        *PLUGIN,
    ),
    "function-executor": (RIGHT_AND_TAIL, *REFERENCE, *OTHER),
    "function-cpu": (
        [(root(), "passed"), (root(name="torch.neg"), "wrong_value")],
        *["--reference", f"{HERE}/functions.py:root"],
    ),
    "torch-aclnn": (LAST_AND_FIRST, *TORCH, "--target", "aclnn:{kernels}"),
    "torch-python": (LAST_AND_FIRST, *TORCH, *function("last_axis")),
    "torch-executor": ([(c | {"api_type": "last_axis"}, end) for c, end in LAST_AND_FIRST], *TORCH, *OTHER),
    "torch-cpu": (
        [(root(), "passed"), (root(name="torch.Tensor.sqrt_"), "passed"), (SELECTION, "passed")],
        *TORCH,
        "--harden",
    ),
    "built in-python": (
        [(root(name="sqrt"), "passed"), (root(name="neg"), "wrong_value")],
        *function("root"),
    ),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_a_reference_against_a_target(report, kernels, pair):
    rows, *options = PAIRS[pair]
    check(report, rows, *[each.replace("{kernels}", str(kernels)) for each in options], "--no-shrink")


def test_the_built_in_suite_judges_a_function(report):
    options = ["--op", "neg", "--dtype", "fp32", "--max-elements", "64", "--no-shrink"]
    entries = report(None, *options, *function("root"), status=1)
    assert "wrong_value" in [entry.get("fault") for entry in entries]


@pytest.mark.parametrize(
    ("case", "reference"), [(softmax("none"), PLUGIN), (softmax("none"), REFERENCE), (named(-1), TORCH)]
)
def test_results_come_back_as_files(report, tmp_path, case, reference):
    report([case | {"id": number} for number in range(3)], *reference, "--list", "--save", "saved", status=0)
    for number, axis in enumerate([1, 0]):
        powers = np.exp(np.load(tmp_path / f"saved/cases/{number}/input_0.npy"))
        np.save(tmp_path / f"saved/cases/{number}/output_0.npy", powers / powers.sum(axis, keepdims=True))
    rows = [(case, "passed"), (case, "wrong_value"), (case, "refused", "output_0.npy")]
    check(report, rows, *reference, "--target", "files:saved")


@pytest.mark.parametrize("target", ["aclnn", "ctypes"])
def test_repeats_and_timing(report, kernels, tmp_path, monkeypatch, target):
    monkeypatch.setenv("KERNELS", str(kernels))
    chosen = ["--target", f"aclnn:{kernels}"] if target == "aclnn" else function("through_ctypes")
    options = [*REFERENCE, *chosen, "--no-shrink"]
    rows = [(softmax("none"), "passed"), (softmax("drifts"), "unrepeatable")]
    check(report, rows, *options, "--task", "accuracy_dc")
    rows = [(softmax("none"), "passed"), (softmax("tail"), "wrong_value"), (softmax("logs", (4,)), "passed")]
    entries = check(report, rows, *options, "--task", "performance_e2e")
    assert entries[0]["seconds"] > 0
    assert len((tmp_path / "calls").read_text()) > 3


def test_shards_merge(command, kernels, tmp_path):
    cases = [drawn(fault, id=number) for number, fault in enumerate(["none", "tail"] * 3)]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    for shard in range(2):
        options = ["--target", f"aclnn:{kernels}", "--shard", f"{shard}/2", "--no-shrink"]
        (tmp_path / "known").write_text("cases.json: 1,3,5\n")
        command("run", "cases.json", *PLUGIN, *options, "--expect", "known", "--json", f"{shard}.json")
    command("merge", *[f"{shard}.json" for shard in range(2)], "--json", "all.json")
    merged = json.loads((tmp_path / "all.json").read_text())
    assert [entry["status"] for entry in merged["cases"]] == ["passed", "failed"] * 3
    assert merged["reference"] == PLUGIN[1]
