"""The functions of native.c and highway.cpp."""

import os
from ctypes import CDLL, c_char_p, c_double, c_int, c_size_t, c_void_p

import numpy as np

from bench.timing import settle

library = CDLL(os.path.abspath(f"{os.environ.get('OPSMITH_BUILD', 'build')}/bench/libbench_native.so"))
for select in (library.highway_compress_store, library.highway_compress, library.opsmith_select):
    select.argtypes, select.restype = [c_void_p, c_void_p, c_size_t, c_size_t, c_void_p], c_size_t
library.copy_seconds.argtypes, library.copy_seconds.restype = [c_void_p, c_void_p, c_size_t, c_int], c_double
library.small_call_seconds.argtypes, library.small_call_seconds.restype = [c_char_p, c_int], c_double
library.isa_name.restype = c_char_p


def copy_seconds(size: int) -> float:
    """The median time of a two-thread memcpy of that many bytes, between buffers already in memory."""
    src, dst = np.ones(size, np.uint8), np.ones(size, np.uint8)
    settle()
    repeats = min(200, 1 + (1 << 25) // size)
    return float(
        np.median([library.copy_seconds(dst.ctypes.data, src.ctypes.data, size, repeats) for _ in range(5)])
    )
