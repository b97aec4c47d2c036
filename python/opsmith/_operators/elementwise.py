"""Operators that work element by element."""

# A tensor is also an object, so each operator's overloads overlap; the first match is the one meant.
# mypy: disable-error-code="overload-overlap"

from typing import overload

from numpy import ndarray

from opsmith._operators.calls import Caller, dtype_name
from opsmith._operators.hints import Array, Number, Out, Tensor
from opsmith._operators.promotion import promoted

_sqrt = Caller("sqrt")
_rsqrt = Caller("rsqrt")
_signbit = Caller("signbit")
_cast = Caller("cast")
_where = Caller("where")
_masked_fill = Caller("masked_fill")
_fill = Caller("fill_")


@overload
def sqrt(x: Tensor, *, out: None = None) -> Tensor: ...
@overload
def sqrt(x: object, *, out: None = None) -> Array: ...
@overload
def sqrt(x: object, *, out: Out) -> Out: ...
def sqrt(x: object, *, out: object = None) -> object:
    """The square root of each element: correctly rounded if real, and within 2 ULP per part if complex.

    Integers and bool give float32, as in PyTorch. A negative real gives NaN, without a warning. `out` may
    be `x` itself; one of another floating dtype receives the result converted.
    """
    return (_sqrt.plain if type(x) is ndarray else _sqrt)(x, out)


@overload
def rsqrt(x: Tensor, *, out: None = None) -> Tensor: ...
@overload
def rsqrt(x: object, *, out: None = None) -> Array: ...
@overload
def rsqrt(x: object, *, out: Out) -> Out: ...
def rsqrt(x: object, *, out: object = None) -> object:
    """1 / sqrt(x), within 1 ULP. Dtypes and `out` work as in sqrt."""
    return (_rsqrt.plain if type(x) is ndarray else _rsqrt)(x, out)


@overload
def signbit(x: Tensor, *, out: None = None) -> Tensor: ...
@overload
def signbit(x: object, *, out: None = None) -> Array: ...
@overload
def signbit(x: object, *, out: Out) -> Out: ...
def signbit(x: object, *, out: object = None) -> object:
    """Whether each real element's sign bit is set, as it is for -0.0."""
    return (_signbit.plain if type(x) is ndarray else _signbit)(x, out)


@overload
def cast(x: Tensor, dtype: object, *, out: None = None) -> Tensor: ...
@overload
def cast(x: object, dtype: object, *, out: None = None) -> Array: ...
@overload
def cast(x: object, dtype: object, *, out: Out) -> Out: ...
def cast(x: object, dtype: object, *, out: object = None) -> object:
    """`x` in another dtype, which is given as any array library's object or by its NumPy name.

    To a float it rounds once, to nearest even. From a float to an integer it truncates, saturates, and takes
    NaN to 0. Between integers it wraps. A complex gives a real its real part. To the same dtype it copies.
    """
    name = dtype_name(dtype)
    return (_cast.plain if type(x) is ndarray and name != "bfloat16" else _cast)(x, name, out)


@overload
def where(condition: object, x: Tensor, other: object, *, out: None = None) -> Tensor: ...
@overload
def where(condition: object, x: complex, other: Tensor, *, out: None = None) -> Tensor: ...
@overload
def where(condition: Tensor, x: complex, other: complex, *, out: None = None) -> Tensor: ...
@overload
def where(condition: object, x: object, other: object, *, out: None = None) -> Array: ...
@overload
def where(condition: object, x: object, other: object, *, out: Out) -> Out: ...
def where(condition: object, x: object, other: object, *, out: object = None) -> object:
    """`x` where `condition` is non-zero, and `other` elsewhere. All three broadcast.

    Either may be a Python number. Dtypes are promoted by the rules of the library that the result belongs to,
    and a number that the result's dtype cannot hold is refused. `out` may be any of the three.
    """
    if type(x) is ndarray and type(other) is ndarray and x.dtype is other.dtype:
        return _where.plain(condition, x, other, out)
    return _where(condition, *promoted(condition, x, other), out)


@overload
def masked_fill(x: Tensor, mask: object, value: Number, *, out: None = None) -> Tensor: ...
@overload
def masked_fill(x: object, mask: object, value: Number, *, out: None = None) -> Array: ...
@overload
def masked_fill(x: object, mask: object, value: Number, *, out: Out) -> Out: ...
def masked_fill(x: object, mask: object, value: Number, *, out: object = None) -> object:
    """`x`, with `value` where `mask` is non-zero.

    `x` and `mask` broadcast against each other. A value that x's dtype cannot hold is refused. `out` may be
    `x`.
    """
    return (_masked_fill.plain if type(x) is ndarray else _masked_fill)(x, mask, value, out)


def fill_(x: Out, value: Number) -> Out:
    """Sets every element of `x` to `value`, in place. A value that its dtype cannot hold is refused."""
    if x is None:
        raise TypeError("x is None; expected an array to write into")
    (_fill.plain if type(x) is ndarray else _fill)(x, value, x)
    return x
