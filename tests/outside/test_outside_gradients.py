"""Outside references judge the gradients of Opsmith's own operators."""

import json

import pytest
from outside_cases import HERE, TORCH, attr, check, items, tensor

pytestmark = pytest.mark.extended


def case(name, *inputs, **fields):
    return {"name": f"torch.{name}", "inputs": inputs, "backward": True} | fields


def asking(entry):
    return entry | {"backward": True}


def test_all_of_opinfos_cases_of_select_pass(command, report, tmp_path):
    command("gen", "opinfo:select", "--output", "select.json")
    assert any("backward" in each for each in json.loads((tmp_path / "select.json").read_text()))
    assert {entry["status"] for entry in report("select.json", *TORCH, status=0)} == {"passed"}


def test_each_gradient_is_a_further_result(report):
    x, row, root = tensor(4, 6), tensor(6), tensor(4, 6, values=(1, 9))
    mask = tensor(4, 6, dtype="bool", values=(0, 1))
    rows = [  # with the elements of the result and of the gradients
        (case("sqrt", root), 24 + 24),
        (case("sqrt", tensor(5, dtype="complex64")), 5 + 5),
        (case("sqrt", tensor(5, dtype="bf16", values=(1, 9))), 5 + 5),
        (case("sqrt", root, tensor(4, 6, name="out"), outputs="out"), 24 + 24 + 24),
        (case("Tensor.sqrt_", root), 24 + 24),
        (case("where", mask, x, row), 24 + 24 + 6),
        (case("where", mask, x, asking(row)), 24 + 6),
        (case("mul", row, tensor(4, 6, dtype="fp64")), 24 + 6 + 24),
        (case("mul", tensor(6, dtype="int32"), x), 24 + 24),
        (case("cat", [tensor(2), tensor(3), tensor(0)], attr("int", 0)), 5 + 2 + 3),
        (case("cat", [asking(tensor(2)), tensor(3)], attr("int", 0)), 5 + 2 + 3),
        (case("sum", x, items("int", 0)), 6 + 24),
        (case("permute", x, items("int", 1, 0)), 24 + 24),
        (case("masked_select", x, tensor(4, 6, dtype="bool", values=(1, 1))), 24 + 24),
        (case("masked_select", x, tensor(4, 6, dtype="bool", values=(0, 0))), 0 + 24),
        (case("select", x, attr("int", 2), attr("int", 0), expected_error_msg="any"), 0),
    ]
    entries = check(report, [(each, "passed") for each, _ in rows], *TORCH)
    assert [entry["checked"] for entry in entries] == [count for _, count in rows]


def test_the_cuda_engines_are_judged_too(command, build, tmp_path):
    """With the host standing in for the device."""
    cases = [case("sqrt", tensor(4, 6, values=(1, 9))), case("select", tensor(4, 6), *[attr("int", 1)] * 2)]
    (tmp_path / "c.json").write_text(json.dumps(cases))
    folder = build / "cuda_on_host"
    settings = {"LD_LIBRARY_PATH": str(folder), "OPSMITH_CUDA_LIBRARY": str(folder / "libcuda_on_host.so")}
    shown = command("run", "c.json", *TORCH, "--target", "cuda", **settings).stdout
    assert f"Checked {24 + 24 + 4 + 24} elements" in shown


def test_gradients_are_hardened(report):
    rows = [(case("mul", tensor(4, 6), tensor(6)), "passed")]
    assert check(report, rows, *TORCH, "--harden")[0]["variants_passed"] > 20


def test_a_gradient_that_differs_from_the_references_fails(report, tmp_path):
    def root(fault, **fields):
        x = tensor(40, values=(1, 9))
        return case("sqrt", x, attr("non_param", fault), api_type="root") | fields

    rows = [
        (root("none"), "passed"),
        (root("factor", backward=False), "passed"),
        (root("factor"), "wrong_value", "the gradient of input 0"),
        (root("zeros"), "wrong_value", "the gradient of input 0"),
        (root("extra axis"), "wrong_value", "output 0", "shape"),
    ]
    entries = check(report, rows, "-p", f"{HERE}/known_executors.py")
    assert entries[2]["smallest"]["elements"] == 1
