"""Operators that move no data. A view shares its array's memory, and keeps it alive."""

# A tensor is also an object, so each operator's overloads overlap; the first match is the one meant.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Sequence
from typing import overload

from numpy import ndarray

from opsmith._operators.calls import Viewer
from opsmith._operators.hints import Array, Int, Tensor

_select = Viewer("select")
_narrow = Viewer("narrow")
_squeeze = Viewer("squeeze")
_permute = Viewer("permute")


@overload
def select(x: Tensor, dim: Int, index: Int) -> Tensor: ...
@overload
def select(x: object, dim: Int, index: Int) -> Array: ...
def select(x: object, dim: Int, index: Int) -> object:
    """The slice of `x` at `index` along `dim`, as a view without that axis. Both may count from the end.

    The view shares x's memory and keeps it alive. A view of a torch tensor takes part in autograd.
    """
    return (_select.plain if type(x) is ndarray else _select)(x, dim, index)


@overload
def narrow(x: Tensor, dim: Int, start: Int, length: Int) -> Tensor: ...
@overload
def narrow(x: object, dim: Int, start: Int, length: Int) -> Array: ...
def narrow(x: object, dim: Int, start: Int, length: Int) -> object:
    """A view of `length` entries from `start` along `dim`. `dim` and `start` may count from the end."""
    return (_narrow.plain if type(x) is ndarray else _narrow)(x, dim, start, length)


@overload
def squeeze(x: Tensor, dim: Int | Sequence[Int] | None = None) -> Tensor: ...
@overload
def squeeze(x: object, dim: Int | Sequence[Int] | None = None) -> Array: ...
def squeeze(x: object, dim: Int | Sequence[Int] | None = None) -> object:
    """A view without the axes of size 1: all of them, or only those among `dim`."""
    return (_squeeze.plain if type(x) is ndarray else _squeeze)(x, dim)


@overload
def permute(x: Tensor, dims: Sequence[Int]) -> Tensor: ...
@overload
def permute(x: object, dims: Sequence[Int]) -> Array: ...
def permute(x: object, dims: Sequence[Int]) -> object:
    """A view whose axis i is axis `dims[i]` of `x`."""
    return (_permute.plain if type(x) is ndarray else _permute)(x, dims)
