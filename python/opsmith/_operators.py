"""The operators' signatures. Validation and work are the C library's."""

# A tensor is also an object, so each operator's overloads overlap; the first match is the one meant.
# mypy: disable-error-code="overload-overlap"

from typing import TYPE_CHECKING, Any, Protocol, SupportsFloat, SupportsIndex, TypeVar, overload

from opsmith._calls import caller, dtype_name, viewer

if TYPE_CHECKING:
    from numpy.typing import NDArray


class _TorchTensor(Protocol):
    """Recognises torch.Tensor for type checkers, whether or not torch is installed."""

    def is_conj(self) -> bool: ...
    def storage_offset(self) -> object: ...


_Tensor = TypeVar("_Tensor", bound=_TorchTensor)
_Out = TypeVar("_Out")
_Indices = TypeVar("_Indices")

_masked_select = caller("masked_select")
_cond_take = caller("cond_take")
_select = viewer("select")
_channel_shuffle = caller("channel_shuffle")
_sqrt = caller("sqrt")


@overload
def masked_select(x: _Tensor, mask: object, *, out: None = None) -> _Tensor: ...
@overload
def masked_select(x: object, mask: object, *, out: None = None) -> "NDArray[Any]": ...
@overload
def masked_select(x: object, mask: object, *, out: _Out) -> _Out: ...
def masked_select(x: object, mask: object, *, out: object = None) -> object:
    """The elements of `x` where `mask` is non-zero, as a 1-D array in row-major order.

    `x` and `mask` broadcast against each other, as in torch.masked_select. The mask is bool or any integer
    dtype. `out` is a 1-D buffer of x's dtype; the result is then `out[:count]`, and the rest stays
    untouched.
    """
    return _masked_select(x, mask, out)


@overload
def cond_take(
    data: _Tensor,
    mask: object,
    mode: str,
    val: SupportsFloat,
    eps: SupportsFloat = 1e-6,
    *,
    index_dtype: object = "int32",
    out: None = None,
) -> tuple[_Tensor, _Tensor]: ...
@overload
def cond_take(
    data: object,
    mask: object,
    mode: str,
    val: SupportsFloat,
    eps: SupportsFloat = 1e-6,
    *,
    index_dtype: object = "int32",
    out: None = None,
) -> "tuple[NDArray[Any], NDArray[Any]]": ...
@overload
def cond_take(
    data: object,
    mask: object,
    mode: str,
    val: SupportsFloat,
    eps: SupportsFloat = 1e-6,
    *,
    index_dtype: object = "int32",
    out: tuple[_Out, _Indices],
) -> tuple[_Out, _Indices]: ...
def cond_take(
    data: object,
    mask: object,
    mode: str,
    val: SupportsFloat,
    eps: SupportsFloat = 1e-6,
    *,
    index_dtype: object = "int32",
    out: tuple[object, object] | None = None,
) -> object:
    """The elements of `data` where `mask <mode> val` holds, and their flat indices.

    `data` and `mask` have the same shape. `mode` is "EQ", "NEQ", "LT", "LEQ", "GT" or "GEQ", in any letter
    case. A floating mask is EQ if it is nearer to `val` than `eps`. Below float64 the comparison is in
    float32, so a float16 0.3 is above a val of 0.3. `val` is a float; an integer mask is compared with it
    exactly.

    `index_dtype` is int32 or int64. `out` is a pair of 1-D buffers, (values, indices); the results are then
    their first `count` entries, and an int64 buffer needs no `index_dtype`.
    """
    index_dtype = dtype_name(index_dtype)
    if out is None:
        return _cond_take(data, mask, mode, val, eps, index_dtype, None, None)
    if not isinstance(out, tuple | list) or len(out) != 2:
        raise TypeError(f"out is a {type(out).__name__}; expected a pair of buffers, (values, indices)")
    if index_dtype == "int32" and dtype_name(getattr(out[1], "dtype", "int32")) == "int64":
        index_dtype = "int64"
    return _cond_take(data, mask, mode, val, eps, index_dtype, *out)


@overload
def select(x: _Tensor, dim: SupportsIndex, index: SupportsIndex) -> _Tensor: ...
@overload
def select(x: object, dim: SupportsIndex, index: SupportsIndex) -> "NDArray[Any]": ...
def select(x: object, dim: SupportsIndex, index: SupportsIndex) -> object:
    """The slice of `x` at `index` along `dim`, as a view without that axis. Both may count from the end.

    The view shares x's memory and keeps it alive. A view of a torch tensor takes part in autograd.
    """
    return _select(x, dim, index)


@overload
def channel_shuffle(x: _Tensor, groups: SupportsIndex, *, out: None = None) -> _Tensor: ...
@overload
def channel_shuffle(x: object, groups: SupportsIndex, *, out: None = None) -> "NDArray[Any]": ...
@overload
def channel_shuffle(x: object, groups: SupportsIndex, *, out: _Out) -> _Out: ...
def channel_shuffle(x: object, groups: SupportsIndex, *, out: object = None) -> object:
    """Reads axis 1, of size C, as (groups, C / groups) and swaps the two.

    `x` has rank 3 or more. A new result keeps x's order of axes in memory, so channels-last stays channels-
    last. `out` has x's shape and dtype, and may not overlap it.
    """
    return _channel_shuffle(x, groups, out)


@overload
def sqrt(x: _Tensor, *, out: None = None) -> _Tensor: ...
@overload
def sqrt(x: object, *, out: None = None) -> "NDArray[Any]": ...
@overload
def sqrt(x: object, *, out: _Out) -> _Out: ...
def sqrt(x: object, *, out: object = None) -> object:
    """The square root of each element: correctly rounded if real, and within 2 ULP per part if complex.

    Integers and bool give float32, as in PyTorch. A negative real gives NaN, without a warning. `out` may
    be `x` itself; one of another floating dtype receives the result converted.
    """
    return _sqrt(x, out)
