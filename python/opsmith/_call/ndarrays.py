"""NumPy views of everything but torch tensors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._call import lossless, modules


def view_of(value: Any, name: str) -> NDArray[Any]:
    """Exactly an ndarray, with value's elements, over the same memory if it has any."""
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


def readable(value: object, name: str, takes_floats: bool) -> NDArray[Any]:
    """An empty list has no dtype of its own, and so may be a mask or an index, as in NumPy."""
    array = view_of(value, name)
    is_untyped = array.size == 0 and not takes_floats and isinstance(value, list | tuple)
    return array.astype(np.int64) if is_untyped else array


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
