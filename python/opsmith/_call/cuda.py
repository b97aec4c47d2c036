"""Reading and allocating torch and CuPy arrays on a GPU, for calls on their library's current stream."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from opsmith import _native
from opsmith._call import tensors
from opsmith._call.declarations import Declaration
from opsmith._call.tensors import Layout, Place


def waits(op: Declaration) -> bool:
    """Whether the host waits for a count, to size a result or check an input. No graph can capture that."""
    return op.outputs[0].has_variable_length or op.name in ("masked_scatter", "uncompress")


def gradient_waits(op: Declaration) -> bool:
    return waits(op) or op.name == "masked_select_static"


def is_cupy(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("cupy"), "ndarray", ()))


class Torch:
    """The tensors of one device."""

    as_torch = True

    def __init__(self, model: Any) -> None:
        self.device, self.index = model.device, model.device.index
        # As PyTorch's compiled code asks. A Stream object takes longer to make than a kernel to launch.
        self.stream = sys.modules["torch"]._C._cuda_getCurrentRawStream(self.index)

    def read(self, value: Any, name: str, is_written: bool, _takes_floats: bool) -> Place:
        if not tensors.is_tensor(value) or value.device != self.device:
            raise ValueError(f"{name} is not a tensor on {self.device}, as the values are; move it there")
        return tensors.place_of(value, name, is_written)

    def allocate(self, _: int, layout: Layout) -> tuple[Any, int]:
        return tensors.allocate(layout, self.device)


class CuPy:
    """The arrays of one device."""

    as_torch = False

    def __init__(self, model: Any) -> None:
        self.cupy, self.device, self.index = sys.modules["cupy"], model.device, model.device.id
        with self.device:
            self.stream = self.cupy.cuda.get_current_stream().ptr

    def read(self, value: Any, name: str, is_written: bool, _takes_floats: bool) -> Place:
        if isinstance(value, np.generic) and not is_written:  # its dtype counts, as an array's does
            with self.device:
                value = self.cupy.asarray(value)
        if not is_cupy(value) or value.device.id != self.index:
            raise ValueError(
                f"{name} is not a CuPy array on device {self.index}, as the values are; move it there"
            )
        if any(
            size > 1 and step % value.itemsize for size, step in zip(value.shape, value.strides, strict=True)
        ):
            raise ValueError(f"{name} has strides that are not whole elements; pass a copy")
        strides = tuple(each // value.itemsize for each in value.strides)
        return value.dtype.name, value.shape, strides, value.data.ptr, value

    def allocate(self, _: int, layout: Layout) -> tuple[Any, int]:
        with self.device:
            flat = self.cupy.empty(math.prod(layout[1]), layout[0])
        return self.view(flat, layout, flat.data.ptr), flat.data.ptr

    def view(self, base: Any, layout: Layout, address: int) -> Any:
        strides = tuple(each * base.itemsize for each in layout[2])
        return self.cupy.ndarray(layout[1], base.dtype, base.data + (address - base.data.ptr), strides)


Library = Torch | CuPy


def library_of(model: object) -> Library | None:
    """None unless the array is on a GPU."""
    if tensors.is_tensor(model):
        return Torch(model) if model.is_cuda else None
    return CuPy(model) if is_cupy(model) else None


def with_room(library: Library, method: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Calls one of the native Operator's methods.

    Scratch memory comes from CUDA, which cannot use the free blocks that PyTorch and CuPy keep. So a call
    that runs out is repeated without those. It has not changed an input by then.
    """
    arrays = _native.Arrays(library.read, library.allocate, library.as_torch, library.index, library.stream)
    with suppress(MemoryError):
        return method(arrays, *arguments)
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        with library.device if isinstance(library, CuPy) else cupy.cuda.Device(library.index):
            cupy.get_default_memory_pool().free_all_blocks()
    return method(arrays, *arguments)
