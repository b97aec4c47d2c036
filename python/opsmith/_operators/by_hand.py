"""The functions that say more than their declarations do. `make generate` derives all the others."""

# A tensor is also an object, so each operator's overloads overlap; the first match is the one meant.
# mypy: disable-error-code="overload-overlap"

from itertools import product
from typing import Any, Literal, SupportsFloat, overload

from numpy import ndarray

from opsmith._operators.calls import Caller, buffers, compress_many, dtype_name, is_compiling
from opsmith._operators.hints import Array, Indices, Int, Number, Out, Tensor

_masked_select = Caller("masked_select")
_cond_take = Caller("cond_take")
_compress = Caller("compress")
_nonzero = Caller("nonzero")
_unique = Caller("unique")
_fill = Caller("fill_")
# By unique's flags, the outputs that it returns.
_WANTED = {flags: (0, *(i + 1 for i in range(3) if flags[i])) for flags in product((False, True), repeat=3)}


@overload
def masked_select(x: Tensor, mask: object, *, out: None = None) -> Tensor: ...
@overload
def masked_select(x: object, mask: object, *, out: None = None) -> Array: ...
@overload
def masked_select(x: object, mask: object, *, out: Out) -> Out: ...
def masked_select(x: object, mask: object, *, out: object = None) -> object:
    """The elements of `x` where `mask` is non-zero, as a 1-D array in row-major order.

    `x` and `mask` broadcast against each other, as in torch.masked_select. The mask is bool or any integer
    dtype. `out` is a 1-D buffer of x's dtype; the result is then `out[:count]`, and the rest stays
    untouched.
    """
    return (_masked_select.entry if type(x) is ndarray or not is_compiling() else _masked_select)(
        x, mask, out
    )


@overload
def cond_take(
    data: Tensor,
    mask: object,
    mode: str,
    val: SupportsFloat,
    eps: SupportsFloat = 1e-6,
    *,
    index_dtype: object = "int32",
    out: None = None,
) -> tuple[Tensor, Tensor]: ...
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
) -> tuple[Array, Array]: ...
@overload
def cond_take(
    data: object,
    mask: object,
    mode: str,
    val: SupportsFloat,
    eps: SupportsFloat = 1e-6,
    *,
    index_dtype: object = "int32",
    out: tuple[Out, Indices],
) -> tuple[Out, Indices]: ...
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
    float32, so a float16 0.3 is above a val of 0.3. Every other mask is compared with the exact `val`,
    which may be an integer of up to 64 bits.

    `index_dtype` is int32 or int64. `out` is a pair of 1-D buffers, (values, indices); the results are then
    their first `count` entries, and an int64 buffer needs no `index_dtype`.
    """
    index_dtype = dtype_name(index_dtype)
    call = _cond_take.entry if type(data) is ndarray or not is_compiling() else _cond_take
    if out is None:
        return call(data, mask, mode, val, eps, index_dtype, None, None)
    buffers(out, 2)
    if index_dtype == "int32" and dtype_name(getattr(out[1], "dtype", "int32")) == "int64":
        index_dtype = "int64"
    return call(data, mask, mode, val, eps, index_dtype, *out)


@overload
def compress(x: tuple[Any, ...], mask: object, dim: Int = 0, *, out: object = None) -> tuple[Any, ...]: ...
@overload
def compress(x: Tensor, mask: object, dim: Int = 0, *, out: None = None) -> Tensor: ...
@overload
def compress(x: object, mask: object, dim: Int = 0, *, out: None = None) -> Array: ...
@overload
def compress(x: object, mask: object, dim: Int = 0, *, out: Out) -> Out: ...
def compress(x: object, mask: object, dim: Int = 0, *, out: object = None) -> object:
    """The whole rows of `x` where `mask` is non-zero: NumPy's `x[mask]`, at any axis.

    `mask` has the shape of x's axes from `dim` on, and they become one axis. `out` may be longer than needed
    along it; the result is then its front. A tuple of arrays shares one pass over the mask and gives a tuple,
    and `out` is then a tuple too, in which any buffer may be None.
    """
    if not isinstance(x, tuple):
        return (_compress.entry if type(x) is ndarray or not is_compiling() else _compress)(x, mask, dim, out)
    outs = (None,) * len(x) if out is None else buffers(out, len(x))
    if x and type(x[0]) is ndarray:
        results = _compress.op.native.call_on_each(None, x, mask, dim, tuple(outs))
        if results is not NotImplemented:
            return results
    return compress_many(x, mask, dim, tuple(outs))


@overload
def nonzero(x: Tensor, *, as_tuple: Literal[True]) -> tuple[Tensor, ...]: ...
@overload
def nonzero(x: object, *, as_tuple: Literal[True]) -> tuple[Array, ...]: ...
@overload
def nonzero(x: Tensor, *, out: None = None, as_tuple: Literal[False] = False) -> Tensor: ...
@overload
def nonzero(x: object, *, out: None = None, as_tuple: Literal[False] = False) -> Array: ...
@overload
def nonzero(x: object, *, out: Out, as_tuple: Literal[False] = False) -> Out: ...
def nonzero(x: object, *, out: object = None, as_tuple: bool = False) -> object:
    """The indices of the non-zero elements in row-major order, as int64 of shape (count, rank).

    `out` may have more rows; the result is then `out[:count]`. `as_tuple` gives the columns instead, as
    numpy.nonzero does, and takes rank 0 as one element.
    """
    if as_tuple and out is not None:
        raise TypeError("out is given with as_tuple; expected one or the other")
    call = _nonzero.entry if type(x) is ndarray or not is_compiling() else _nonzero
    rows = call(x, out)
    if not as_tuple:
        return rows
    if rows.shape[1] == 0:
        return (rows.sum(1),)  # a 0 for each row
    return tuple(rows[:, axis] for axis in range(rows.shape[1]))


def unique(
    x: object,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: Int | None = None,
    out: object = None,
) -> Any:
    """The distinct elements of `x` in ascending order or, with `dim`, its distinct slices along that axis.

    As in numpy.unique, the result is a tuple if more is asked for: the values, then where each first occurs,
    which value each element or slice is, and how often each occurs. Each value has the bits of its first
    occurrence. -0 equals 0, and all NaNs are one value, the last.

    `out` is a buffer, or a tuple of them, like the result. All but the inverse may be longer than needed, and
    the results are then their fronts.
    """
    call = _unique.entry if type(x) is ndarray or not is_compiling() else _unique
    if not (return_index or return_inverse or return_counts):
        return call(x, False, False, False, dim, out, None, None, None)[0]
    flags = (bool(return_index), bool(return_inverse), bool(return_counts))
    wanted = _WANTED[flags]
    outs: list[object] = [None] * 4
    if out is not None:
        for place, buffer in zip(wanted, buffers(out, len(wanted)), strict=True):
            outs[place] = buffer
    results = call(x, *flags, dim, *outs)
    return tuple([results[place] for place in wanted])


def fill_(x: Out, value: Number) -> Out:
    """Sets every element of `x` to `value`, in place. A value that its dtype cannot hold is refused."""
    if x is None:
        raise TypeError("x is None; expected an array to write into")
    (_fill.entry if type(x) is ndarray or not is_compiling() else _fill)(x, value, x)
    return x
