"""Runs calls with PyTorch's own kernels and with Opsmith's, and compares all that a program could tell."""

import contextlib
import subprocess
import sys
import warnings
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import opsmith
import pytest
import torch
from opsmith import _native
from torch.utils._pytree import tree_leaves

needs_accelerate = pytest.mark.skipif(torch.__version__ < "2.10", reason="accelerate needs PyTorch 2.10")


@dataclass
class Case:
    label: str
    call: Callable
    tensors: list  # whose state after the call is compared too


def run_alone(program):
    """For what would crash, or depends on what other tests leave in the process."""
    result = subprocess.run(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@contextlib.contextmanager
def torch_threads(count):
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def serving_without_gain():
    """Calls that would be declined only for their speed are served too."""
    _native.serve_without_gain(True)
    try:
        yield
    finally:
        _native.serve_without_gain(False)


def bits(tensor):
    """Read by address, since an operator might change them, and `numpy` makes a storage fixed in size."""
    size, axes = tensor.element_size(), [axis for axis, length in enumerate(tensor.shape) if length > 1]
    layout = {
        "data": (tensor.data_ptr(), True),
        "shape": tuple(tensor.shape[axis] for axis in axes),
        "strides": tuple(tensor.stride(axis) * size for axis in axes),
        "typestr": f"|V{size}",
    }
    data = np.asarray(SimpleNamespace(__array_interface__=layout)).tobytes()
    return data.hex(" ", size) if len(data) <= 256 else zlib.crc32(data)


def state(tensor, has_values=True):
    if isinstance(tensor, torch.Tensor) and tensor.is_sparse:
        return [tensor.shape, tensor.is_coalesced(), state(tensor._indices()), state(tensor._values())]
    if not isinstance(tensor, torch.Tensor) or tensor.layout != torch.strided or tensor.is_meta:
        return repr(tensor)
    return {
        "dtype": tensor.dtype,
        "shape": tuple(tensor.shape),
        "strides": tensor.stride(),
        "offset": tensor.storage_offset(),
        "storage": (tensor.untyped_storage().nbytes(), tensor.untyped_storage().resizable()),
        "version": None if tensor.is_inference() else tensor._version,
        "flags": (tensor.is_conj(), tensor.is_neg(), tensor._is_view(), tensor.requires_grad),
        "bits": bits(tensor) if has_values and tensor.numel() else None,
    }


def outcome(case):
    shapes = [each.shape for each in case.tensors]
    results, error = [], None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            results = tree_leaves(case.call())
        except Exception as raised:
            error = (type(raised), str(raised).partition("\nException raised from")[0])
    seen = {"error": error, "warnings": [(each.category, str(each.message)) for each in caught]}
    for place, result in enumerate(results):
        seen[f"result {place}"] = (state(result), [result is each for each in case.tensors])
    for place, (tensor, shape) in enumerate(zip(case.tensors, shapes, strict=True)):
        is_unwritten = error and tensor.shape != shape  # an `out` that was resized before the error
        seen[f"argument {place}"] = state(tensor, has_values=not is_unwritten)
    return seen


def differences(make_cases, roots=False):
    """Also gives the counts of served calls. `make_cases` is called twice, and must repeat itself."""
    warned_always = torch.is_warn_always_enabled()
    torch.set_warn_always(True)
    try:
        before = _native.served_calls()
        expected = [outcome(case) for case in make_cases()]
        assert expected, "there are no cases"
        assert _native.served_calls() == before, "the stock side was served"
        found, calls = [], Counter()
        with opsmith.accelerate(roots=roots) as handle, serving_without_gain():
            torch.ones(1).nonzero()
            assert handle.calls, "nothing is served here"
            for case, stock in zip(make_cases(), expected, strict=True):
                with opsmith.accelerate() as counter:  # since making a case may call served operators too
                    got = outcome(case)
                calls.update(counter.calls)
                if got != stock:
                    keys = [key for key in stock | got if stock.get(key) != got.get(key)]
                    lines = [f"{key}:\n  stock {stock.get(key)}\n  ours  {got.get(key)}" for key in keys]
                    found.append("\n".join([case.label, *lines]))
    finally:
        torch.set_warn_always(warned_always)
    return found, {name.removeprefix("aten::"): count for name, count in calls.items()}


def assert_as_stock(make_cases, roots=False):
    found, calls = differences(make_cases, roots)
    assert not found, f"{len(found)} cases differ, among them:\n" + "\n\n".join(found[:3])
    return calls
