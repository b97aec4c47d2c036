"""Fast, exact tensor operators for NumPy and PyTorch.

Arrays come in without a copy, and a result is of its input's kind. A bad dtype raises TypeError, a bad
index or dim IndexError, any other bad argument ValueError, and exhausted memory MemoryError.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from opsmith._native import version as __version__
from opsmith._operators.elementwise import cast, fill_, masked_fill, rsqrt, signbit, sqrt, where
from opsmith._operators.layout import channel_shuffle, copy, index_select, pixel_shuffle, pixel_unshuffle
from opsmith._operators.selection import (
    compress,
    cond_take,
    masked_scatter,
    masked_select,
    masked_select_static,
    nonzero,
    uncompress,
)
from opsmith._operators.threads import get_num_threads, set_num_threads
from opsmith._operators.views import narrow, permute, select, squeeze

__all__ = [
    "__version__",
    "cast",
    "channel_shuffle",
    "compress",
    "cond_take",
    "copy",
    "fill_",
    "get_num_threads",
    "index_select",
    "masked_fill",
    "masked_scatter",
    "masked_select",
    "masked_select_static",
    "narrow",
    "nonzero",
    "permute",
    "pixel_shuffle",
    "pixel_unshuffle",
    "rsqrt",
    "select",
    "set_num_threads",
    "signbit",
    "sqrt",
    "squeeze",
    "uncompress",
    "where",
]

if not _TYPE_CHECKING:  # type checkers are to see the module

    class _Testing:
        """Stands for opsmith.testing until its first use loads it, which replaces this.

        A __getattr__ of the package would do, but it slows every look-up of a function.
        """

        def __getattr__(self, name: str) -> object:
            return getattr(_import_module("opsmith.testing"), name)

    testing = _Testing()
