"""Calls on torch and CuPy arrays that lie on a GPU, on their library's current stream."""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from opsmith import _native
from opsmith._arrays import operands, tensors
from opsmith._arrays.declarations import Declaration, Parameter

Layout = tuple[str, tuple[int, ...], tuple[int, ...]]
"""A dtype's name, a shape, and strides in elements."""
Place = tuple[str, tuple[int, ...], tuple[int, ...], int]
"""The same, and an address."""


def waits(op: Declaration) -> bool:
    """Whether the host waits for a count, to size a result or check an input. No graph can capture that."""
    return op.outputs[0].has_variable_length or op.name in ("masked_scatter", "uncompress")


def gradient_waits(op: Declaration) -> bool:
    return waits(op) or op.name == "masked_select_static"


def is_cupy(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("cupy"), "ndarray", ()))


class Torch:
    """The tensors of one device."""

    def __init__(self, model: Any) -> None:
        self.device = model.device
        # As PyTorch's compiled code asks. A Stream object takes longer to make than a kernel to launch.
        stream = sys.modules["torch"]._C._cuda_getCurrentRawStream(self.device.index)
        self.native = _native.OnDevice(self.device.index, stream)

    def checked(self, value: Any, name: str, *, is_written: bool = False) -> Any:
        if not tensors.is_tensor(value) or value.device != self.device:
            raise ValueError(f"{name} is not a tensor on {self.device}, as the values are; move it there")
        tensors.require_strided(value, name)
        if is_written:
            tensors.refuse_unwriteable(value, name)
            tensors.mark_written(value)
        return tensors.resolved(value, name)

    def place(self, tensor: Any) -> Place:
        return tensors.dtype_name(tensor.dtype), tuple(tensor.shape), tensor.stride(), tensor.data_ptr()

    def empty(self, layout: Layout) -> Any:
        torch = sys.modules["torch"]
        return torch.empty_strided(layout[1], layout[2], dtype=getattr(torch, layout[0]), device=self.device)


class CuPy:
    """The arrays of one device."""

    def __init__(self, model: Any) -> None:
        self.cupy, self.device = sys.modules["cupy"], model.device
        with self.device:
            stream = self.cupy.cuda.get_current_stream().ptr
        self.native = _native.OnDevice(self.device.id, stream, as_torch=False)

    def checked(self, value: Any, name: str, *, is_written: bool = False) -> Any:
        if isinstance(value, np.generic) and not is_written:  # its dtype counts, as an array's does
            with self.device:
                return self.cupy.asarray(value)
        if not is_cupy(value) or value.device.id != self.device.id:
            raise ValueError(
                f"{name} is not a CuPy array on device {self.device.id}, as the values are; move it there"
            )
        if any(
            size > 1 and stride % value.itemsize
            for size, stride in zip(value.shape, value.strides, strict=True)
        ):
            raise ValueError(f"{name} has strides that are not whole elements; pass a copy")
        return value

    def place(self, array: Any) -> Place:
        return (
            array.dtype.name,
            array.shape,
            tuple(each // array.itemsize for each in array.strides),
            array.data.ptr,
        )

    def empty(self, layout: Layout) -> Any:
        with self.device:
            return self.over(self.cupy.empty(math.prod(layout[1]), layout[0]), layout, 0)

    def over(self, base: Any, layout: Layout, offset: int) -> Any:
        strides = tuple(each * base.itemsize for each in layout[2])
        return self.cupy.ndarray(layout[1], base.dtype, base.data + offset, strides)


Library = Torch | CuPy


def library_of(model: object) -> Library | None:
    """None unless the array is on a GPU."""
    if tensors.is_tensor(model):
        return Torch(model) if model.is_cuda else None
    return CuPy(model) if is_cupy(model) else None


def _inputs(library: Library, op: Declaration, arguments: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The arguments for the native module, and the arrays that must outlive the call."""
    kept = []

    def place(array: Any, parameter: Parameter) -> Place:
        if isinstance(array, operands.Unsaved):
            return (*array, 0)
        kept.append(library.checked(array, parameter.name))
        return library.place(kept[-1])

    return operands.with_arrays(op, arguments, place), kept


def _with_room(library: Library, attempt: Callable[[], object]) -> None:
    """Scratch memory comes from CUDA, which cannot use the free blocks that PyTorch and CuPy keep. So a
    call that runs out is repeated without those. It has not changed an input by then."""
    with suppress(MemoryError):
        attempt()
        return
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        with library.device if isinstance(library, CuPy) else cupy.cuda.Device(library.device.index):
            cupy.get_default_memory_pool().free_all_blocks()
    attempt()


def call(library: Library, op: Declaration, arguments: Sequence[Any], outs: Sequence[Any]) -> Any:
    described, _kept = _inputs(library, op, arguments)
    for parameter, out in zip(op.outputs, outs, strict=True):
        described.append(
            None if out is None else library.place(library.checked(out, parameter.name, is_written=True))
        )
    selects = op.outputs[0].has_variable_length
    results = [*outs, *[None] * selects]  # a selection's count comes last

    def allocate(number: int, layout: Layout) -> int:
        results[number] = None  # a first attempt's, whose memory can then serve again
        results[number] = library.empty(layout)
        return library.place(results[number])[3]

    _with_room(library, lambda: library.native.call(op.name, (*described, *[None] * selects), allocate))
    count: Any = results.pop() if selects else None
    for number, out in enumerate(outs):
        if selects and out is not None:
            axis = 0 if op.length_axis is None else _length_axis(arguments[op.length_axis], arguments[0])
            name, room, length = f"{op.name}: {op.outputs[number].name}", out.shape[axis], int(count)
            if length > room:
                raise ValueError(f"{name} has room for {room} elements; the result needs {length}")
            results[number] = out[(*[slice(None)] * axis, slice(length))]
    return results[0] if len(results) == 1 else tuple(results)


def _length_axis(dim: Any, x: Any) -> int:
    axis = 0 if dim is None else operator.index(dim)
    return axis + len(x.shape) if axis < 0 else axis


def gradient(
    library: Library,
    op: Declaration,
    arguments: Sequence[Any],
    result: Any,
    grad: Any,
    position: int,
    strides: tuple[int, ...],
) -> Any:
    described, _kept = _inputs(library, op, arguments)
    dtype, shape = described[position][:2]
    made = library.empty((dtype, tuple(shape), strides))
    grad = library.checked(grad, "grad")
    result = None if result is None else library.checked(result, "result")
    backward = partial(
        library.native.backward,
        op.name,
        tuple(described),
        None if result is None else library.place(result),
        library.place(grad),
        op.inputs.index(position),
        library.place(made),
    )
    _with_room(library, backward)
    return made


def cupy_view(op: Declaration, x: Any, attributes: Sequence[Any]) -> Any:
    library = CuPy(x)
    view = library.native.call(
        op.name, (library.place(library.checked(x, "self")), *attributes, None), _never
    )
    return library.over(x, view[:3], view[3] - x.data.ptr)


def _never(number: int, layout: Layout) -> int:
    raise AssertionError("a view allocates nothing")
