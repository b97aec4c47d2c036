"""Fast, exact tensor operators for NumPy and PyTorch.

Arrays come in without a copy, and a result is of its input's kind. A bad dtype raises TypeError, a bad
index or dim IndexError, any other bad argument ValueError, and exhausted memory MemoryError.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from opsmith._native import version as __version__
from opsmith._operators import channel_shuffle, cond_take, masked_select, select, sqrt
from opsmith._threads import get_num_threads, set_num_threads

__all__ = [
    "__version__",
    "channel_shuffle",
    "cond_take",
    "get_num_threads",
    "masked_select",
    "select",
    "set_num_threads",
    "sqrt",
]

if not _TYPE_CHECKING:  # type checkers would take any name for an attribute

    def __getattr__(name: str) -> object:
        """Loads opsmith.testing on first use."""
        if name != "testing":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _import_module("opsmith.testing")
