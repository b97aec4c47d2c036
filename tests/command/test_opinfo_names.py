"""A case's `name` reaches PyTorch's operators, and nothing else."""

import functools
import re

import pytest
import torch
from opinfo_sweep import BOTH_SIDES, CannotError, operators

NO_OPERATORS = """
    torch.load torch.save load save torch.hub.load torch.jit.load torch.compile torch.import_ir_module
    torch.ops.load_library torch.ops.import_module torch.classes.load_library torch.ops.aten.save
    torch.from_file from_file torch.ops.aten.from_file torch.ops.aten.from_file.out torch.frombuffer
    torch.manual_seed torch.ops.aten.manual_seed torch.set_num_threads torch.set_default_dtype
    torch._print torch.ops.aten._print torch.ops.prim.Print torch.ops.debugprims.load_tensor
    torch.Tensor torch.Tensor.set_ torch.Tensor.data torch.Tensor.data_ptr torch.Tensor.share_memory_
    torch.Tensor.apply_ torch.Tensor.register_hook torch.Tensor.backward torch.Tensor.__reduce_ex__
    torch.Tensor.__setstate__ torch.Tensor.__class__ torch.Tensor.__getattribute__
    os.system torch.os.system torch.os torch.nn.functional.torch.load torch.nn.functional.warnings
    torch.nn.functional.handle_torch_function torch.nn.functional.relu.__globals__ torch.add.__self__
    torch.torch.add torch..load torch._C._VariableFunctions.from_file torch.__getattr__
    torch.ops.aten.add.op torch.ops.aten.add.__class__ torch.ops.aten.add.Tensor.op torch.ops.aten.__class__
    torch.Tensor.__add__.__call__ torch.masked.MaskedTensor
    torch.nn.Softmax torch.add(1,2) __import__ eval torch . torch.ops.aten.
""".split()  # noqa: SIM905


def reaches(find, name):
    try:
        return find(name) is not None
    except CannotError:
        return False


def test_operators_are_found_in_each_spelling():
    spellings = {
        "torch.softmax": torch.softmax,
        "softmax": torch.softmax,
        "gelu": torch.nn.functional.gelu,
        "torch.nn.functional.normalize": torch.nn.functional.normalize,
        "torch.linalg.inv": torch.linalg.inv,
        "torch.masked.sum": torch.masked.sum,
        "torch.Tensor.add_": torch.Tensor.add_,
        "torch.Tensor.__radd__": torch.Tensor.__radd__,
        "torch.ops.aten.add": torch.ops.aten.add,
        "torch.ops.aten.add.Tensor": torch.ops.aten.add.Tensor,
    }
    assert {name: operators.operator_named(name) for name in spellings} == spellings
    assert operators.module_named("torch.nn.Softmax") is torch.nn.Softmax


def test_nothing_else_is_found():
    assert [name for name in NO_OPERATORS if reaches(operators.operator_named, name)] == []
    others = ["Parameter", "DataParallel", "functional", "utils.prune", "Module.load_state_dict", "__class__"]
    names = ["torch.load", "torch.jit.ScriptModule", *(f"torch.nn.{each}" for each in others)]
    assert [name for name in names if reaches(operators.module_named, name)] == []


def test_all_that_is_found_is_from_a_module_of_operators():
    """This and the next test notice what a new PyTorch adds."""
    homes = set()
    for space in operators._NAMESPACES:
        path = ["torch", *filter(None, space.split("."))]
        owner = functools.reduce(getattr, path[1:], torch)
        for name in (".".join([*path, each]) for each in dir(owner)):
            if reaches(operators.operator_named, name):
                homes.add(getattr(operators.operator_named(name), "__module__", None))
    compiled = r"torch(\._C\._(fft|linalg|nn|sparse|special))?"
    written = r"torch\.((nn\.)?functional|_tensor|_lobpcg|_lowrank|masked\._ops|signal\.windows.*)"
    assert "torch.nn.functional" in homes
    assert [each for each in homes if each and not re.fullmatch(f"{compiled}|{written}", each)] == []


def test_no_operator_that_takes_a_path_is_found():
    names = {
        schema.name.removeprefix("aten::")
        for schema in torch._C._jit_get_all_schemas()
        for each in schema.arguments
        if "str" in str(each.type) and re.search("file|path|url|dir|lib|name", each.name)
    }
    assert {"from_file", "save"} <= names
    spellings = [f"{space}{name}" for name in names for space in ("", "torch.", "torch.ops.aten.")]
    assert [name for name in spellings if reaches(operators.operator_named, name)] == []


@pytest.mark.parametrize("sides", [BOTH_SIDES, ["-p", "empty.py", "--target", "executor:cpu"]])
def test_no_kind_of_case_gets_round_it(report, tmp_path, sides):
    def attr(dtype, value, name=None):
        return {"name": name, "type": "attr", "dtype": dtype, "range_values": value}

    (tmp_path / "empty.py").touch()
    x = {"type": "tensor", "dtype": "fp32", "shape": [2, 3], "range_values": [0, 1]}
    path = attr("string", "made")
    maps = [path, attr("bool", True), attr("int", 4)]  # from_file would create it
    refused = [
        {"name": "torch.from_file", "inputs": maps},
        {"name": "torch.ops.aten.from_file", "inputs": maps},
        {"aclnn_name": "from_file", "inputs": maps},
        {"name": "torch.ops.aten.save", "inputs": [x, path]},
        {"name": "torch.ops.load_library", "inputs": [path]},
        {"name": "torch.save", "api_type": "tensor", "tensor_input": x, "inputs": [path]},
        {"name": "torch.save", "api_type": "method", "method_inputs": [x, path], "inputs": [x]},
    ]
    passes_a_name = {
        "name": "torch.nn.functional.triplet_margin_with_distance_loss",
        "inputs": [x, x, x, attr("string", "torch.add", "distance_function")],
    }
    cases = [case | {"id": number} for number, case in enumerate([*refused, passes_a_name])]
    *entries, last = report(cases, *sides, status=1)
    assert [(each["status"], "is not the name of" in each["message"]) for each in entries] == [
        ("unsupported", True)
    ] * len(refused)
    assert "'str' object is not callable" in last["message"]
    assert not (tmp_path / "made").exists()
