"""NumPy views of everything but torch tensors, and the checks that keep an odd array from being misread."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._arrays import lossless, modules


def view_of(value: Any, name: str) -> NDArray[Any]:
    """A plain ndarray with value's elements, over the same memory if it has any."""
    if type(value) is np.ndarray:
        return value
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return lossless.as_array(value, name)
    try:
        capsule = _capsule_of(value)
    except (BufferError, TypeError):  # DLPack cannot describe it, as with Arrow's packed bools and nulls
        if not hasattr(value, "__array__"):
            raise
    else:
        return from_capsule(capsule, name)
    converted = lossless.as_array(value, name).view()
    converted.flags.writeable = False  # it may be a copy
    return converted


def _capsule_of(producer: Any) -> object:
    for options in ({"max_version": (1, 0), "copy": False}, {"max_version": (1, 0)}):
        try:
            return producer.__dlpack__(**options)
        except TypeError as error:
            if type(error) is not TypeError:  # the producer's own refusal, and not an option that it lacks
                raise
    return producer.__dlpack__()


def from_capsule(capsule: object, name: str, *, is_known_writeable: bool = False) -> NDArray[Any]:
    try:
        return _native.from_capsule(capsule, is_known_writeable)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None


def view_of_out(out: object, name: str) -> NDArray[Any]:
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"{name} is a {type(out).__name__}; expected an array to write into")
    array = view_of(out, name)
    if not array.flags.writeable and not isinstance(out, np.ndarray):
        raise ValueError(
            f"{name} is read-only, unless its library exports it by DLPack 1 as writeable and not copied; "
            "pass such an array, or no out"
        )
    return array


def _is_aligned(array: NDArray[Any]) -> bool:
    """Strides must be whole elements too, which NumPy does not ask of complex arrays."""
    width = array.itemsize
    return array.flags.aligned and (
        array.dtype.kind != "c"
        or all(
            size < 2 or stride % width == 0 for size, stride in zip(array.shape, array.strides, strict=True)
        )
    )


def made_plain(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, or a copy if it is byte-swapped or misaligned."""
    if not array.dtype.isnative:
        return array.astype(array.dtype.newbyteorder("="))
    return array if _is_aligned(array) else array.copy(order="K")


def require_writeable(array: NDArray[Any], name: str) -> None:
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only; pass a writeable array, or no out")
    if not array.dtype.isnative:
        raise ValueError(
            f"{name} is byte-swapped; pass an array in native byte order, or assign {name}[...] = result"
        )
    if not _is_aligned(array):
        raise ValueError(f"{name} is misaligned; pass an aligned array, or assign {name}[...] = result")


def with_public_dtype(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype is not _native.bfloat16:
        return array
    try:
        ml_dtypes = modules.imported("ml_dtypes")
    except ImportError:
        raise TypeError(
            "the result is bfloat16, which NumPy has only through the ml_dtypes package; install it"
        ) from None
    public: NDArray[Any] = array.view(ml_dtypes.bfloat16)
    return public
