"""The CUDA engines and the Python layer above them, with the host standing in for the device."""

import ctypes
import json
import os
import re
import shutil
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import opsmith
import pytest
import torch
from conftest import run
from opsmith import torch_ops
from opsmith._call import cuda


@pytest.fixture(autouse=True)
def stand_ins(build, monkeypatch):
    folder = build / "cuda_on_host"
    monkeypatch.setenv("OPSMITH_CUDA_LIBRARY", str(folder / "libcuda_on_host.so"))
    return folder


@pytest.mark.extended
def test_the_built_in_suite_passes(command, tmp_path, stand_ins):
    command("run", "--target", "cuda", "--json", "r.json", LD_LIBRARY_PATH=str(stand_ins))
    cases = json.loads((tmp_path / "r.json").read_text())["cases"]
    operators = set(re.findall(r"^[a-z_]+", command("ops").stdout, re.MULTILINE))
    uncovered = {"index_select", "index_copy", "sum", "mean", "amax", "amin", "argmax", "cumsum"}
    uncovered |= {
        "sort",
        "argsort",
        "topk",
        "kthvalue",
        "unique",
        "searchsorted",
        "isin",
        "argmin",
        "any",
        "all",
    }
    uncovered |= {"gather", "index_add", "scatter_reduce"}
    assert operators - {case["op"] for case in cases if case["checked"]} == uncovered


def test_a_device_error_is_not_blamed_on_later_cases(command, tmp_path, stand_ins):
    cases = [{"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [size]}]} for size in (1 << 19, 9)]
    (tmp_path / "c.json").write_text(json.dumps(cases))
    arguments = ["c.json", "--target", "cuda", "--json", "r.json", "--no-shrink"]
    command("run", *arguments, status=1, LD_LIBRARY_PATH=str(stand_ins), FAULTS_WHEN_LARGE="1")
    first, second = json.loads((tmp_path / "r.json").read_text())["cases"]
    assert (first["fault"], second["status"]) == ("device_error", "passed")


def test_a_files_case_that_is_not_covered_is_unsupported(command, tmp_path, stand_ins):
    (tmp_path / "c.json").write_text('[{"name": "rsqrt", "inputs": [{"dtype": "complex64", "shape": [9]}]}]')
    shown = command("run", "c.json", "--target", "cuda", status=1, LD_LIBRARY_PATH=str(stand_ins)).stdout
    assert "rsqrt: the CUDA back end does not cover" in shown


@pytest.mark.extended
def test_no_back_end_is_told_from_no_driver(command, build, tmp_path):
    assert (
        "no CUDA back end"
        in command("run", "--target", "cuda", status=2, OPSMITH_CUDA_LIBRARY="none.so").stderr
    )
    compiled = build / "cuda" / "libopsmith_cuda.so"
    if not compiled.exists() or torch.cuda.is_available():
        pytest.skip("needs nvcc, and no GPU")
    assert run("nm", "-D", "--defined-only", "--just-symbols", compiled, cwd=tmp_path) == "osm_cuda_backend\n"
    for folder, file in {"bin": build / "opsmith", "lib": compiled}.items():
        (tmp_path / folder).mkdir()
        shutil.copy(file, tmp_path / folder)
    shown = run("sh", "-c", "bin/opsmith run --target cuda 2>&1; true", cwd=tmp_path, OPSMITH_CUDA_LIBRARY="")
    assert "there is no CUDA driver" in shown or "there is no CUDA device" in shown


@pytest.mark.extended
def test_the_architectures_can_be_chosen(build):
    """`make test-cuda` asks for one of the default's two."""
    commands = build / "cuda" / "compile_commands.json"
    if not commands.exists():
        pytest.skip("needs nvcc")
    assert set(re.findall(r"sm_\d+", commands.read_text())) == {"sm_80"}


def test_what_waits_is_tagged_so():
    def tagged(suffix):
        forms = {name: getattr(torch.ops.opsmith, name + suffix, None) for name in torch_ops.FORWARD}
        return {name for name, op in forms.items() if op and torch.Tag.cudagraph_unsafe in op.default.tags}

    waiting = {"masked_select", "cond_take", "compress", "uncompress", "masked_scatter"}
    assert tagged("") == waiting | {"nonzero", "unique"}
    assert tagged("_backward") == waiting | {"masked_select_static"}


class Pointer:
    def __init__(self, owner, ptr):
        self.owner, self.ptr = owner, ptr

    def __add__(self, offset):
        return Pointer(self.owner, self.ptr + offset)


class Device(nullcontext):
    id = 0


class FakeArray:
    """As much of cupy.ndarray as Opsmith uses."""

    def __init__(self, shape, dtype, memptr, strides):
        self.shape, self.dtype, self.data, self.strides = tuple(shape), np.dtype(dtype), memptr, strides
        self.itemsize, self.device = self.dtype.itemsize, Device()

    @classmethod
    def of(cls, array):
        return cls(array.shape, array.dtype, Pointer(array, array.ctypes.data), array.strides)

    def get(self):
        fields = {"shape": self.shape, "typestr": self.dtype.str, "strides": self.strides}
        return np.asarray(
            SimpleNamespace(me=self, __array_interface__={"data": (self.data.ptr, False), **fields})
        )

    def __len__(self):
        return self.shape[0]

    def __int__(self):
        return int(self.get())

    def __getitem__(self, key):
        return FakeArray.of(self.get()[key])


@pytest.fixture
def cupy(monkeypatch):
    stream = SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=0))
    cupy = SimpleNamespace(
        ndarray=FakeArray, cuda=stream, empty=lambda shape, dtype: FakeArray.of(np.empty(shape, dtype))
    )
    cupy.asarray = lambda scalar: FakeArray.of(np.asarray(scalar))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    return cupy


def test_cupy_arrays_stay_cupy_arrays(cupy):
    host = np.arange(12, dtype=np.float32).reshape(3, 4).T
    x, mask = FakeArray.of(host), FakeArray.of(host % 3 == 0)
    assert opsmith.masked_select(x, mask).get().tolist() == [0, 9, 6, 3]
    assert opsmith.masked_select(x, mask, out=cupy.empty(9, "float32")).get().tolist() == [0, 9, 6, 3]
    with pytest.raises(ValueError, match="room for 2 elements; the result needs 4"):
        opsmith.masked_select(x, mask, out=cupy.empty(2, "float32"))
    assert [each.get().tolist() for each in opsmith.cond_take(x, x, "GT", 9)] == [[10, 11], [8, 11]]
    assert [each.get().tolist() for each in opsmith.masked_select_static(x, mask, 5, 7)] == [
        [0, 9, 6, 3, 7],
        4,
    ]
    np.testing.assert_array_equal(opsmith.sqrt(x).get(), np.sqrt(host), strict=True)
    np.testing.assert_array_equal(
        opsmith.where(mask, x, -1).get(), np.where(host % 3 == 0, host, -1), strict=True
    )
    for ours, expected in [
        (opsmith.sub(0.5, mask), 0.5 - (host % 3 == 0)),
        (opsmith.mul(x, np.float64(0.1)), host * np.float64([0.1])),
        (opsmith.clamp(x, max=4), np.minimum(host, 4)),
        (opsmith.cat([x, mask] * 3, 1), np.concatenate([host, host % 3 == 0] * 3, 1)),
    ]:
        np.testing.assert_array_equal(ours.get(), expected, strict=True)
    assert opsmith.select(x, 1, -1).get().tolist() == [8, 9, 10, 11]
    with pytest.raises(ValueError, match="mask is not a CuPy array"):
        opsmith.masked_select(x, host > 0)
    assert opsmith.nonzero(mask).get().tolist() == np.argwhere(host % 3 == 0).tolist()
    columns = FakeArray.of(np.array([True, False, True]))
    for out in (None, cupy.empty((4, 3), "float32")):
        assert opsmith.compress(x, columns, -1, out=out).get().tolist() == host[:, ::2].tolist()
    wide = FakeArray.of(host.T[:1])
    assert opsmith.compress(
        wide, FakeArray.of(host[:, 0] > 0), 1, out=cupy.empty((1, 4), "float32")
    ).shape == (1, 3)
    with pytest.raises(RuntimeError, match="index_select: the CUDA back end does not cover"):
        opsmith.index_select(x, 0, FakeArray.of(np.array([1])))


@pytest.fixture
def general_way():
    """The native call reads CPU tensors by itself, unless a mode such as this one is watching."""
    with torch.device("cpu"):
        yield


@pytest.fixture
def streams(monkeypatch, general_way):
    """CPU tensors then count as a device's. The list gains an entry for each call."""
    streams = []

    class OnHost(cuda.Torch):
        def __init__(self, model):
            self.device, self.index, self.stream = model.device, 0, 0
            streams.append(self)

    monkeypatch.setattr(cuda, "library_of", OnHost)
    return streams


def test_tensors_and_their_gradients_take_the_device_path(streams):
    x = torch.arange(1.0, 25.0, dtype=torch.float64).reshape(2, 6, 2).requires_grad_()
    mask = x.detach() % 3 == 0
    ours = opsmith.sqrt(opsmith.masked_select(opsmith.channel_shuffle(x, 2), mask))
    theirs = x[:, [0, 3, 1, 4, 2, 5]][mask].sqrt()
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))
    assert len(streams) == 6

    def arithmetic(library):
        bounded = library.clamp(library.sub(library.mul(x, x.float()), 0.5, alpha=2), max=100)
        y = library.cat([library.div(3, bounded + 1), library.where(mask, x, 0)])
        return y, torch.autograd.grad(y.sum(), x)

    torch.testing.assert_close(arithmetic(opsmith), arithmetic(torch))


@pytest.fixture
def fail(stand_ins):
    """fail(step, condition) makes each "allocation" or "wait" fail while condition() holds."""
    library, conditions = ctypes.CDLL(str(stand_ins / "libcuda_on_host.so")), {}

    def set_hook(step, condition):
        conditions[step] = condition  # which must outlive the pointer
        ctypes.c_void_p.in_dll(library, f"{step}_fails").value = ctypes.cast(condition, ctypes.c_void_p).value

    yield set_hook
    for step in list(conditions):
        set_hook(step, None)


@pytest.fixture
def cached(fail, monkeypatch):
    """The libraries whose free blocks leave no room for scratch memory."""
    owners = set()
    fail("allocation", ctypes.CFUNCTYPE(ctypes.c_int)(lambda: len(owners)))
    monkeypatch.setattr(torch.cuda, "empty_cache", lambda: owners.discard("torch"))
    return owners


def test_scratch_memory_is_taken_from_torchs_cache(streams, cached):
    x = torch.arange(6.0).reshape(3, 2).requires_grad_()
    cached.add("torch")
    rows = opsmith.compress(x, torch.tensor([True, False, True]))
    assert rows.tolist() == [[0, 1], [4, 5]]
    cached.add("torch")
    assert torch.autograd.grad(rows.sum(), x)[0].tolist() == [[1, 1], [0, 0], [1, 1]]
    assert not cached
    cached.add("another process")
    with pytest.raises(MemoryError, match="scratch memory"):
        opsmith.nonzero(x)


def test_scratch_memory_is_taken_from_cupys_cache_too(cupy, cached):
    cupy.get_default_memory_pool = lambda: SimpleNamespace(free_all_blocks=lambda: cached.discard("cupy"))
    cached |= {"cupy", "torch"}
    assert opsmith.nonzero(FakeArray.of(np.array([0, 7]))).get().tolist() == [[1]]


def test_no_wait_holds_the_gil(streams, fail):
    fail("wait", ctypes.pythonapi.PyGILState_Check)
    x = torch.arange(3.0, requires_grad=True)
    opsmith.masked_select(x, x.detach() > 0).sum().backward()
    assert x.grad.tolist() == [0, 1, 1]


def test_an_allocators_exception_comes_through():
    def refuse(number, layout):
        raise MemoryError("out of device memory")

    x, arrays = np.ones(3), opsmith._native.Arrays(lambda place, *_: place, refuse, True, gpu=0)
    with pytest.raises(MemoryError, match="out of device memory"):
        opsmith._native.Operator("sqrt").call(arrays, (("float64", (3,), (1,), x.ctypes.data, x), None))


def test_gpu_deps_is_enough_to_configure_with(root, tmp_path):
    run(root / "scripts/gpu_deps.sh", "deps", cwd=tmp_path)
    run("cmake", root, "-DOPSMITH_ACLNN=OFF", f"-DCMAKE_PREFIX_PATH={tmp_path / 'deps'}", cwd=tmp_path)
    cache = (tmp_path / "CMakeCache.txt").read_text().splitlines()
    found = [line.partition("=")[2] for line in cache if line.startswith(("json-c_", "libffi_"))]
    assert len(found) == 4
    assert all(path.startswith(os.fspath(tmp_path)) for path in found)
