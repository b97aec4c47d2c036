"""PyTorch as the reference of aclnn entry points, with every kind of argument and of result."""

import pytest
from outside_cases import TORCH, attr, check, items, tensor

pytestmark = pytest.mark.extended


def case(name, entry_point, *inputs, **fields):
    return {"name": f"torch.{name}", "aclnn_name": entry_point, "inputs": inputs} | fields


def mask(*shape):
    return tensor(*shape, dtype="bool", values=(0, 1))


def test_pytorch_judges_the_projects_own_library(report, build):
    x, root, half = tensor(4, 6), tensor(4, 6, values=(0, 9)), attr("string", "torch.float16")
    two, dims = attr("fp32", 2.5, type="scalar"), items("int", 1, 0)
    index = tensor(5, dtype="int64", values=(0, 5))
    rows = [
        (case("sqrt", "Sqrt", root), "passed"),
        (case("sqrt", "Sqrt", root, tensor(4, 6, name="out", dtype="fp16"), outputs="out"), "passed"),
        (case("sqrt", "InplaceSqrt", root), "passed"),
        (case("Tensor.rsqrt_", None, root), "passed"),
        (case("where", "SWhere", mask(6), x, tensor(4, 1)), "passed"),
        (case("Tensor.masked_fill_", "InplaceMaskedFillScalar", x, mask(4, 6), two), "passed"),
        (case("Tensor.copy_", "InplaceCopy", x, tensor(6, dtype="int32")), "passed"),
        (case("index_select", "IndexSelect", x, attr("int", 1), index), "passed"),
        (case("permute", "Permute", x, dims), "passed"),
        (case("Tensor.to", "Cast", x, half), "passed"),
        (case("Tensor.to", "Cast", x, attr("string", "bf16", "dtype")), "passed"),
        (case("to", "Cast", half, api_type="tensor", tensor_input=x), "passed"),
        (case("masked_select", "MaskedSelect", x, mask(4, 6)), "passed"),
        (case("nonzero", "Nonzero", mask(4, 6)), "passed"),
        (case("permute", "Permute", x, items("int", 1, 1), expected_error_msg="any"), "passed"),
        (case("add", "Add", x, x, attr("int", 2, "alpha")), "passed"),
        (case("roll", "Roll", x, attr("int", 2), attr("int", 1, type="scalar")), "passed"),
        (case("native_layer_norm", "LayerNorm", x, items("int", 6), None, None, attr("fp32", 2)), "passed"),
        (case("add", "Add", x, x), "unsupported", "takes 4: self other alpha out"),
        (case("mul", "Mul", x, two), "unsupported", "wrong kind for other"),
        (case("rsqrt", "Sqrt", root), "wrong_value"),
        (case("rsqrt", "InplaceSqrt", root), "wrong_value"),
        (case("sqrt", "Sqrt", root, tensor(6, 4, name="out"), outputs=1), "unsupported", "[6, 4]"),
    ]
    entries = check(report, rows, *TORCH, "--target", f"aclnn:{build}/cann/lib64/libopapi.so", "--harden")
    assert [entry["smallest"]["elements"] for entry in entries if "fault" in entry] == [1, 1]


def test_lists_and_outs_that_the_case_spells_out(report, kernels):
    def cat(*sizes):
        return case("cat", "Cat", [tensor(size) for size in sizes], attr("int", 0))

    def maximum(index, mode):
        inputs = [tensor(9), attr("int", 0, "dim"), attr("bool", False, "keepdim")]
        outs = [tensor(1, name="valuesOut"), index, attr("int8", mode, "mode")]
        return case("max", "MaxDim", *inputs, *outs, outputs="3,4" if index else 3)

    index = tensor(name="indicesOut", dtype="int32")
    rows = [
        (cat(5, 5, 5), "passed"),
        (cat(5, 7), "wrong_value", "2 of 12"),
        (maximum(index, 0), "passed"),
        (maximum(index, 1), "wrong_value", "output 1"),
        (maximum(None, 1), "passed"),
    ]
    check(report, rows, *TORCH, "--target", f"aclnn:{kernels}", "--no-shrink", "--as-written")
