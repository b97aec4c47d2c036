"""The bridge, and the entry points whose results have shapes of their own, called as torch_npu calls them.
tests/npu has torch_npu itself."""

import builtins
import ctypes
import dis
import importlib
import re
import threading
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int64, c_uint64, c_void_p

import pytest
import torch
from conftest import run

DTYPES = {torch.float32: 0, torch.float16: 1, torch.int64: 9, torch.float64: 11, torch.bool: 12}


class Client:
    def __init__(self, folder):
        self.own, self.bridge = (ctypes.CDLL(folder / f"lib{name}.so") for name in ("opapi", "opapi_torch"))
        self.own.aclGetRecentErrMsg.restype = c_char_p

    def create(self, kind, *arguments):
        function = getattr(self.own, f"aclCreate{kind}")
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def listed(self, kind, item, values):
        return self.create(kind, (item * len(values))(*values), c_uint64(len(values)))

    def tensor(self, x):
        shape, strides = ((c_int64 * x.dim())(*each) for each in (x.shape, x.stride()))
        rank = c_uint64(x.dim())
        return self.create(
            "Tensor",
            shape,
            rank,
            DTYPES[x.dtype],
            strides,
            c_int64(0),
            2,
            shape,
            rank,
            c_void_p(x.data_ptr()),
        )

    def tensors(self, *tensors):
        return self.listed("TensorList", c_void_p, list(map(self.tensor, tensors)))

    def scalars(self, *values):
        return self.listed(
            "ScalarList", c_void_p, [self.create("Scalar", byref(c_double(each)), 11) for each in values]
        )

    def launch(self, name, *arguments):
        """Returns the shapes that the tensors have afterwards."""
        library = self.own if hasattr(self.own, f"aclnn{name}") else self.bridge
        given = [
            self.tensor(x) if torch.is_tensor(x) else c_int64(x) if type(x) is int else x for x in arguments
        ]
        size, executor = c_uint64(), c_void_p()
        first, second = getattr(library, f"aclnn{name}GetWorkspaceSize"), getattr(library, f"aclnn{name}")
        if first(*given, byref(size), byref(executor)) or second(None, size, executor, None):
            raise RuntimeError(self.own.aclGetRecentErrMsg().decode())
        return [self.shape_of(own) for own, x in zip(given, arguments, strict=True) if torch.is_tensor(x)]

    def shape_of(self, tensor):
        dims, rank = POINTER(c_int64)(), c_uint64()
        self.own.aclGetViewShape(tensor, byref(dims), byref(rank))
        return tuple(dims[: rank.value])


@pytest.fixture(scope="module")
def client(build):
    return Client(build / "cann/lib64")


def packed(out, shape):
    return out.view(-1)[: torch.Size(shape).numel()].view(shape)


def test_every_name_in_every_row_means_something(root, build, monkeypatch):
    monkeypatch.syspath_prepend(build / "cann/python")
    serving = importlib.import_module("opsmith_bridge.serving")
    tables = "".join(
        (root / "aclnn" / each).read_text() for each in ("torch/operators.txt", "signatures.txt")
    )
    assert len(serving.rows()) > 400
    for name, (expression, _) in serving.rows().items():
        parameters = re.findall(r"(?:\w+:)?(\w+)", re.search(rf"^(?:\w+: )?{name}\(([^)]*)", tables, re.M)[1])
        function = builtins.eval(f"lambda {', '.join(parameters)}: ({expression})")
        used = {each.argval for each in dis.get_instructions(function) if each.opname == "LOAD_GLOBAL"}
        assert [each for each in used if serving._meaning_of(each) is None] == [], name


def test_the_two_libraries_share_no_entry_point_and_libopapi_needs_no_python(build):
    def symbols(name, *options):
        return set(
            run("nm", "-D", "--just-symbols", *options, f"lib{name}.so", cwd=build / "cann/lib64").split()
        )

    assert not symbols("opapi", "--defined-only") & symbols("opapi_torch", "--defined-only")
    assert not [each for each in symbols("opapi") if each.startswith("Py")]


def test_halves_are_rounded_once_and_strides_are_followed(client):
    x, out = torch.rand(4, 6).half().T, torch.zeros(6, 8).half()[:, ::2]
    client.launch("Acos", x, out)
    assert torch.equal(out, x.float().acos().half())


def test_lists_of_scalars_tensors_and_truths(client):
    given, outs = [torch.rand(3), torch.rand(2, 2)], [torch.zeros(3), torch.zeros(2, 2)]
    scalars = client.scalars(2, 3)
    client.launch("ForeachMulScalarList", client.tensors(*given), scalars, client.tensors(*outs))
    torch.testing.assert_close(outs, [given[0] * 2, given[1] * 3])
    assert [client.own.aclDestroyScalarList(scalars) for _ in range(2)] == [0, 161002]
    x, shape, wanted = (
        torch.rand(2, 3),
        client.listed("IntArray", c_int64, [3]),
        client.listed("BoolArray", c_bool, [False, False, True]),
    )
    client.launch(
        "LayerNormBackward", x, x, shape, x[:, :1], x[:, :1], x[0], x[0], wanted, None, None, outs[0]
    )
    torch.testing.assert_close(outs[0], x.sum(0))


def test_a_failure_is_named(client):
    with pytest.raises(RuntimeError, match="aclnnTake: out of range"):
        client.launch("Take", torch.rand(3), torch.tensor([3]), torch.zeros(1))
    with pytest.raises(RuntimeError, match=r"aclnnAcos: out has shape \(2, 3\); expected \(3,\)"):
        client.launch("Acos", torch.rand(3), torch.zeros(2, 3))
    assert client.own.aclrtProcessReport() == 200001
    assert client.own.aclGetRecentErrMsg().startswith(b"aclrtProcessReport: ")
    assert client.own.aclopCompileAndExecute(b"OnesLike") == 200001
    assert b"OnesLike" in client.own.aclGetRecentErrMsg()


def test_the_callers_modes_do_not_reach_the_bridge(client):
    x, out, square = torch.rand(3, 3), torch.zeros(3, 3), torch.zeros(3, 3)
    one = client.create("Scalar", byref(c_double(1)), 11)
    with torch.device("meta"), torch.autocast("cpu"), torch.inference_mode():
        client.launch("Eye", 3, 3, out)
        client.launch("Addmm", out, x, x, one, one, square, 0)
    assert torch.equal(square, torch.addmm(torch.eye(3), x, x))


def test_a_thread_without_pytorchs_state_may_launch(client):
    x, out = torch.rand(3), torch.zeros(3)
    thread = threading.Thread(target=client.launch, args=("Tan", x, out))
    thread.start()
    thread.join()
    assert torch.equal(out, x.tan())


@pytest.mark.parametrize("shape", [(), (7,), (4, 5), (3, 4, 2), (0, 3)])
def test_results_are_shortened_along_any_axis(client, shape):
    x = torch.randint(0, 2, shape, generator=torch.Generator().manual_seed(0)).float()
    room, flat = torch.full((x.dim(), x.numel()), -1), torch.zeros(x.numel())
    inverse, counts = torch.full(shape, -1), torch.full((x.numel(),), -1)
    assert torch.equal(packed(room, client.launch("NonzeroV2", x, room)[1]), x.nonzero().T)
    assert torch.equal(packed(flat, client.launch("Unique", x, True, True, flat, inverse)[1]), x.unique())
    shapes = client.launch("Unique2", x, True, True, True, flat, inverse, counts)
    got = packed(flat, shapes[1]), inverse, packed(counts, shapes[3])
    torch.testing.assert_close(got, x.unique(True, True, True))
    for dim in range(x.dim() if x.numel() else 0):
        for name, options, function in [
            ("UniqueDim", (True, True), torch.unique),
            ("UniqueConsecutive", (True, True), torch.unique_consecutive),
        ]:
            values, inverse, counts = torch.zeros(shape), *torch.full((2, shape[dim]), -1)
            shapes = client.launch(name, x, *options, dim, values, inverse, counts)
            got = packed(values, shapes[1]), inverse, packed(counts, shapes[3])
            torch.testing.assert_close(got, function(x, return_inverse=True, return_counts=True, dim=dim))
