"""The functions of native.c and highway.cpp."""

import os
from collections.abc import Sequence
from ctypes import CDLL, Structure, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np

from bench.timing import settle
from scripts.generate.declarations import CONSTANTS

library = CDLL(os.path.abspath(f"{os.environ.get('OPSMITH_BUILD', 'build')}/bench/libbench_native.so"))
for select in (library.highway_compress_store, library.highway_compress, library.opsmith_select):
    select.argtypes, select.restype = [c_void_p, c_void_p, c_size_t, c_size_t, c_void_p], c_size_t
library.copy_seconds.argtypes, library.copy_seconds.restype = [c_void_p, c_void_p, c_size_t, c_int], c_double
library.stream_seconds.argtypes = [c_void_p, c_size_t, c_void_p, c_size_t]
library.stream_seconds.restype = c_double
library.small_call_seconds.argtypes, library.small_call_seconds.restype = [c_char_p, c_int], c_double
library.call_seconds.argtypes = [
    c_char_p,
    c_void_p,
    c_size_t,
    c_size_t,
    c_void_p,
    c_size_t,
    c_void_p,
    c_size_t,
]
library.call_seconds.restype = c_double
library.isa_name.restype = c_char_p


def copy_seconds(size: int) -> float:
    """The median time of a two-thread memcpy of that many bytes, between buffers already in memory."""
    src, dst = np.ones(size, np.uint8), np.ones(size, np.uint8)
    settle()
    repeats = min(200, 1 + (1 << 25) // size)
    return float(
        np.median([library.copy_seconds(dst.ctypes.data, src.ctypes.data, size, repeats) for _ in range(5)])
    )


def stream_seconds(read: int, written: int) -> float:
    """The median time in which two threads read some bytes once, and stream out as many as `written`."""
    src, dst = np.ones(read, np.uint8), np.ones(written + 64, np.uint8)
    settle()
    return float(
        np.median([library.stream_seconds(dst.ctypes.data, written, src.ctypes.data, read) for _ in range(7)])
    )


class Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int),
        ("device", c_int * 2),
        ("rank", c_int),
        ("shape", c_int64 * 16),
        ("strides", c_int64 * 16),
    )


class Value(Structure):
    _fields_ = (("kind", c_int), ("first", c_int64), ("second", c_int64))


def tensors_of(arrays: Sequence[Any]) -> Any:
    def described(x: Any) -> Tensor:
        dtype = CONSTANTS[x.dtype.name.replace("float", "fp").upper()]
        strides = tuple(each // x.itemsize for each in x.strides)
        return Tensor(x.ctypes.data, dtype, (0, 0), x.ndim, x.shape, strides)

    return (Tensor * len(arrays))(*map(described, arrays))


def call_seconds(
    name: str, inputs: Sequence[Sequence[Any]], attributes: Sequence[Any], results: Sequence[Any]
) -> float:
    """An operator's median time in C, on each set of inputs in turn. `results` are Python's for the first."""
    outs = [np.ones_like(each) for each in results]
    if name == "unique":  # every output, with room for any set
        x = inputs[0][0]
        outs = [np.ones_like(x), *(np.ones(len(x) * flag, int) for flag in attributes[:3]), np.ones((), int)]
    held = [np.array(each, "S8" if isinstance(each, str) else int) for each in attributes]
    values = (Value * len(held))()
    for value, each in zip(values, held, strict=True):
        kind = "STRING" if each.dtype.kind == "S" else "INTS" if each.ndim else "INT"
        value.kind, value.second = CONSTANTS[f"VALUE_{kind}"], each.size
        value.first = int(each) if kind == "INT" else each.ctypes.data
    given, outputs = tensors_of([x for arrays in inputs for x in arrays]), tensors_of(outs)
    arguments = (given, len(inputs[0]), len(inputs), values, len(held), outputs, len(outs))
    settle()
    return float(np.median([library.call_seconds(name.encode(), *arguments) for _ in range(3)]))
