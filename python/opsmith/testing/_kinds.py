"""The two kinds of array that a callable can be given, and the way back to the checker's."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from opsmith import _checker, _native
from opsmith._call import ndarrays, tensors

_FP8 = ("float8_e4m3fn", "float8_e5m2")


@dataclass(eq=False)
class Stored:
    """A case's tensor in a copy of its storage, before it is an array of either kind."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    storage: NDArray[np.uint8]
    width: int
    name: str
    result: int  # which of the results it receives, from 1; or 0
    wants_gradient: bool
    kind: "Kind | None" = None  # if it is not the function's

    def elements(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        strides = [stride * self.width for stride in self.strides]
        return np.ndarray(self.shape, dtype, self.storage, self.offset * self.width, strides)

    def dense(self) -> "Stored":
        copy = self.elements(np.dtype(f"V{self.width}")).copy()
        strides = tuple(stride // self.width for stride in copy.strides)
        return replace(self, strides=strides, offset=0, storage=copy.reshape(-1).view(np.uint8))


class NumpyKind:
    stored = Stored
    has_negative_strides = True
    has_any_bool_byte = True
    has_numpy_promotion = True

    def __init__(self) -> None:
        self.has_bfloat16 = importlib.util.find_spec("ml_dtypes") is not None

    @staticmethod
    def dtype(name: str) -> np.dtype[Any]:
        is_added = name == "bfloat16" or name in _FP8
        return np.dtype(getattr(importlib.import_module("ml_dtypes"), name) if is_added else name)

    def array(self, stored: Stored) -> Any:
        return stored.elements(self.dtype(stored.dtype))

    def write_back(self) -> None:
        """The arrays lie over their storage, so it already shows every change."""


class TorchKind:
    stored = Stored
    has_negative_strides = False
    has_any_bool_byte = False  # torch's kernels read them as C++ bools
    has_bfloat16 = True
    has_numpy_promotion = False

    def __init__(self, device: object) -> None:
        self._torch = importlib.import_module("torch")
        self.device = self._torch.device(device)
        self._moved: list[tuple[Any, Any]] = []

    def dtype(self, name: str) -> object:
        return getattr(self._torch, name)

    def array(self, stored: Stored) -> Any:
        on_host = self._over(stored.storage, stored.dtype)
        on_device = on_host.to(self.device)
        if on_device is not on_host:
            self._moved.append((on_host, on_device))
        return on_device.as_strided(stored.shape, stored.strides, stored.offset).detach()

    def _over(self, array: NDArray[Any], dtype: str) -> Any:
        if dtype in _FP8:
            return tensors.tensor_over(array.view(np.uint8)).view(self.dtype(dtype))
        return tensors.tensor_over(array.view(_native.bfloat16 if dtype == "bfloat16" else dtype))

    def write_back(self) -> None:
        """Makes each storage show the changes to its tensor."""
        while self._moved:
            on_host, on_device = self._moved.pop()
            on_host.copy_(on_device)


Kind = NumpyKind | TorchKind


def kind_for(fn: object, device: object) -> Kind:
    if device is not None:
        return TorchKind(device)
    return TorchKind("cpu") if is_torch_operator(fn) else NumpyKind()


def is_torch_operator(fn: object) -> bool:
    """Whether it is a function or method of torch's, a registered operator, or a torch.nn.Module."""
    while isinstance(fn, partial):
        fn = fn.func
    origins = (fn, getattr(fn, "__objclass__", None), *type(fn).__mro__)
    return "torch" in sys.modules and any(
        str(getattr(origin, "__module__", "")).partition(".")[0] == "torch" for origin in origins
    )


def is_array(value: object) -> TypeGuard[Any]:
    return isinstance(value, np.ndarray) or tensors.is_tensor(value)


def dtype_of(array: Any) -> str:
    return tensors.dtype_name(array.dtype)


def _dtype_for(array: Any, name: str) -> Any:
    return getattr(sys.modules["torch"], name) if tensors.is_tensor(array) else NumpyKind.dtype(name)


def _cast(array: Any, dtype: str) -> Any:
    return (array.to if tensors.is_tensor(array) else array.astype)(_dtype_for(array, dtype))


def widened(array: Any) -> Any:
    """In float64 or complex128, if it is floating. That may be the array itself."""
    name = dtype_of(array)
    return (
        _cast(array, "complex128" if "complex" in name else "float64")
        if "float" in name or "complex" in name
        else array
    )


def on_host(value: object, fp8_as: str = "bfloat16") -> NDArray[Any]:
    """An ndarray that the checker can read. Raises TypeError or ValueError if there can be none.

    The checker has fp8 only as its values in bfloat16, or as its bytes in uint8.
    """
    if is_array(value) and value.itemsize == 1 and dtype_of(value) in _FP8:
        value = value.view(_dtype_for(value, fp8_as)) if fp8_as == "uint8" else _cast(value, fp8_as)
    if tensors.is_tensor(value):
        array = tensors.as_ndarray(value.detach().cpu(), "the result")
    elif hasattr(value, "__dlpack__") or isinstance(value, np.generic | int | float | complex):
        array = ndarrays.view_of(value, "the result")
    else:
        raise TypeError(f"the result is a {type(value).__name__}; expected an array, or a tuple of arrays")
    array = _native.aligned(array)
    return array.view(_checker.bfloat16) if array.dtype is _native.bfloat16 else array


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """With the leaves of its lists, tuples and dicts changed."""
    if type(value) in (list, tuple):
        return type(value)(mapped(item, change) for item in value)
    if type(value) is dict:
        return {key: mapped(item, change) for key, item in value.items()}
    return change(value)


def leaves(value: Any) -> list[Any]:
    found: list[Any] = []
    mapped(value, found.append)
    return found


def stored_in(value: Any) -> list[Stored]:
    """Each once, though it be two operands."""
    return list(dict.fromkeys(leaf for leaf in leaves(value) if isinstance(leaf, Stored)))


def filled(value: Any, arrays: dict[Stored, Any]) -> Any:
    return mapped(value, lambda leaf: arrays[leaf] if isinstance(leaf, Stored) else leaf)
