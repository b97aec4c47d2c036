"""The two kinds of array that a callable can be given, and the way back to the checker's."""

import importlib
import importlib.util
import sys
from functools import partial
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from opsmith import _checker, _native
from opsmith._call import ndarrays, tensors

_ALIGNMENT = 64
_FP8 = ("float8_e4m3fn", "float8_e5m2")


class NumpyKind:
    has_negative_strides = True
    has_any_bool_byte = True
    has_numpy_promotion = True

    def __init__(self) -> None:
        self.has_bfloat16 = importlib.util.find_spec("ml_dtypes") is not None

    def dtype(self, name: str) -> np.dtype[Any]:
        is_added = name == "bfloat16" or name in _FP8
        return np.dtype(getattr(importlib.import_module("ml_dtypes"), name) if is_added else name)

    def array(
        self,
        storage: NDArray[np.uint8],
        dtype: str,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        offset: int,
    ) -> object:
        element = self.dtype(dtype)
        width = element.itemsize
        return np.ndarray(shape, element, storage, offset * width, [stride * width for stride in strides])

    def write_back(self) -> None:
        """The arrays lie over their storage, so it already shows every change."""

    def copy(self, array: Any) -> object:
        """With the same layout. A tensor can only have come from `prepare`, and stays one."""
        return _copy_tensor(array, array.device) if tensors.is_tensor(array) else _copy_ndarray(array)


class TorchKind:
    has_negative_strides = False
    has_any_bool_byte = False  # torch's kernels read them as C++ bools
    has_bfloat16 = True
    has_numpy_promotion = False

    def __init__(self, device: object) -> None:
        self._torch = importlib.import_module("torch")
        self._device = self._torch.device(device)
        self._moved: list[tuple[Any, Any]] = []

    def dtype(self, name: str) -> object:
        return getattr(self._torch, name)

    def array(
        self,
        storage: NDArray[np.uint8],
        dtype: str,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        offset: int,
    ) -> object:
        on_host = self._over(storage, dtype)
        on_device = on_host.to(self._device)
        if on_device is not on_host:
            self._moved.append((on_host, on_device))
        return on_device.as_strided(shape, strides, offset)

    def _over(self, array: NDArray[Any], dtype: str) -> Any:
        if dtype in _FP8:
            return tensors.tensor_over(array.view(np.uint8)).view(self.dtype(dtype))
        return tensors.tensor_over(array.view(_native.bfloat16 if dtype == "bfloat16" else dtype))

    def write_back(self) -> None:
        """Makes each storage show the changes to its tensor."""
        while self._moved:
            on_host, on_device = self._moved.pop()
            on_host.copy_(on_device)

    def copy(self, array: Any) -> object:
        """On the device, and with the same layout if torch can have it."""
        if not tensors.is_tensor(array):
            dtype = dtype_of(array)
            array = _native.aligned(array.view(np.uint8) if dtype in _FP8 else array)
            array = array.copy() if min(array.strides, default=0) < 0 else _copy_ndarray(array)
            array = self._over(array, dtype) if dtype in _FP8 else tensors.tensor_over(array)
        return _copy_tensor(array, self._device)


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


def _cast(array: Any, dtype: str) -> Any:
    if tensors.is_tensor(array):
        return array.to(getattr(sys.modules["torch"], dtype))
    return array.astype(NumpyKind().dtype(dtype))


def widened(array: Any) -> Any:
    """In float64 or complex128, if it is floating. That may be the array itself."""
    name = dtype_of(array)
    return (
        _cast(array, "complex128" if "complex" in name else "float64")
        if "float" in name or "complex" in name
        else array
    )


def on_host(value: object) -> NDArray[Any]:
    """An ndarray that the checker can read. Raises TypeError or ValueError if there can be none."""
    if is_array(value) and value.itemsize == 1 and dtype_of(value) in _FP8:
        value = _cast(value, "bfloat16")  # which holds every value
    if tensors.is_tensor(value):
        array = tensors.as_ndarray(value.detach().cpu(), "the result")
    elif hasattr(value, "__dlpack__") or isinstance(value, np.generic | int | float | complex):
        array = ndarrays.view_of(value, "the result")
    else:
        raise TypeError(f"the result is a {type(value).__name__}; expected an array, or a tuple of arrays")
    array = _native.aligned(array)
    return array.view(_checker.bfloat16) if array.dtype is _native.bfloat16 else array


def _copy_ndarray(array: NDArray[Any]) -> NDArray[Any]:
    """Keeps the strides, and the distance from an aligned address."""
    if array.size == 0:
        return array.copy()
    reaches = [(size - 1) * stride for size, stride in zip(array.shape, array.strides, strict=True)]
    memory = np.zeros(sum(map(abs, reaches)) + array.itemsize + _ALIGNMENT, np.uint8)
    first = -sum(reach for reach in reaches if reach < 0)
    first += (array.ctypes.data - memory.ctypes.data - first) % _ALIGNMENT
    copy: NDArray[Any] = np.ndarray(array.shape, array.dtype, memory, first, array.strides)
    copy[...] = array
    return copy


def _copy_tensor(tensor: Any, device: object) -> object:
    tensor = tensor.detach().resolve_conj().resolve_neg()
    storage = tensor.as_strided((tensor.untyped_storage().nbytes() // tensor.element_size(),), (1,), 0)
    return storage.to(device, copy=True).as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
