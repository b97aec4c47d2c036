"""Operators that move elements without changing them."""

# A tensor is also an object, so each operator's overloads overlap; the first match is the one meant.
# mypy: disable-error-code="overload-overlap"

from typing import overload

from numpy import ndarray

from opsmith._operators.calls import Caller
from opsmith._operators.hints import Array, Int, Out, Tensor

_channel_shuffle = Caller("channel_shuffle")
_copy = Caller("copy")
_index_select = Caller("index_select")
_pixel_shuffle = Caller("pixel_shuffle")
_pixel_unshuffle = Caller("pixel_unshuffle")


@overload
def channel_shuffle(x: Tensor, groups: Int, *, out: None = None) -> Tensor: ...
@overload
def channel_shuffle(x: object, groups: Int, *, out: None = None) -> Array: ...
@overload
def channel_shuffle(x: object, groups: Int, *, out: Out) -> Out: ...
def channel_shuffle(x: object, groups: Int, *, out: object = None) -> object:
    """Reads axis 1, of size C, as (groups, C / groups) and swaps the two.

    `x` has rank 3 or more. A new result keeps x's order of axes in memory, so channels-last stays channels-
    last. `out` has x's shape and dtype, and may not overlap it.
    """
    return (_channel_shuffle.plain if type(x) is ndarray else _channel_shuffle)(x, groups, out)


@overload
def copy(x: Tensor, *, out: None = None) -> Tensor: ...
@overload
def copy(x: object, *, out: None = None) -> Array: ...
@overload
def copy(x: object, *, out: Out) -> Out: ...
def copy(x: object, *, out: object = None) -> object:
    """The elements of `x` in a new row-major array, or in `out`.

    `x` broadcasts to `out`, and is converted as by cast. With tensors, `out` then takes part in autograd as
    after Tensor.copy_.
    """
    return (_copy.plain if type(x) is ndarray else _copy)(x, out)


@overload
def index_select(x: Tensor, dim: Int, index: object, *, out: None = None) -> Tensor: ...
@overload
def index_select(x: object, dim: Int, index: object, *, out: None = None) -> Array: ...
@overload
def index_select(x: object, dim: Int, index: object, *, out: Out) -> Out: ...
def index_select(x: object, dim: Int, index: object, *, out: object = None) -> object:
    """The entries of `x` along `dim` that `index` lists. It is int32 or int64, and each is in [0, size)."""
    return (_index_select.plain if type(x) is ndarray else _index_select)(x, dim, index, out)


@overload
def pixel_shuffle(x: Tensor, upscale_factor: Int, *, out: None = None) -> Tensor: ...
@overload
def pixel_shuffle(x: object, upscale_factor: Int, *, out: None = None) -> Array: ...
@overload
def pixel_shuffle(x: object, upscale_factor: Int, *, out: Out) -> Out: ...
def pixel_shuffle(x: object, upscale_factor: Int, *, out: object = None) -> object:
    """Rearranges (..., C * r * r, H, W) as (..., C, H * r, W * r), for the factor r."""
    return (_pixel_shuffle.plain if type(x) is ndarray else _pixel_shuffle)(x, upscale_factor, out)


@overload
def pixel_unshuffle(x: Tensor, downscale_factor: Int, *, out: None = None) -> Tensor: ...
@overload
def pixel_unshuffle(x: object, downscale_factor: Int, *, out: None = None) -> Array: ...
@overload
def pixel_unshuffle(x: object, downscale_factor: Int, *, out: Out) -> Out: ...
def pixel_unshuffle(x: object, downscale_factor: Int, *, out: object = None) -> object:
    """Rearranges (..., C, H * r, W * r) as (..., C * r * r, H, W), for the factor r."""
    return (_pixel_unshuffle.plain if type(x) is ndarray else _pixel_unshuffle)(x, downscale_factor, out)
