"""Calls the library on arrays of any kind. Python describes those that the native call cannot read.

Nothing here knows of autograd.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsmith import _native
from opsmith._call import cuda, layouts, ndarrays, numbers, operands, tensors
from opsmith._call.declarations import Declaration

COMPRESS = Declaration("compress")
FILL = Declaration("fill_")


def _read(value: object, name: str, is_written: bool, takes_floats: bool) -> object:
    if tensors.is_tensor(value):
        tensors.require_cpu(value, name)
        return tensors.place_of(value, name, is_written)
    return ndarrays.view_of_out(value, name) if is_written else ndarrays.readable(value, name, takes_floats)


def _new_tensor(_: int, layout: tensors.Layout) -> tuple[Any, int]:
    return tensors.allocate(layout, "cpu")


GIVING_NDARRAYS = _native.Arrays(_read, None, as_torch=False)
_GIVING_TENSORS = _native.Arrays(_read, _new_tensor, as_torch=True)


def _run(model: object, method: Callable[..., Any], *arguments: Any) -> Any:
    """Calls one of the native Operator's methods, for results of the model's kind."""
    if gpu := cuda.library_of(model):
        return cuda.with_room(gpu, method, arguments)
    return method(_GIVING_TENSORS if tensors.is_tensor(model) else GIVING_NDARRAYS, *arguments)


def call(op: Declaration, arguments: Sequence[Any], outs: Sequence[Any], model: object = None) -> Any:
    """`outs` has None for each output to allocate. Results are of the kind of `model`, if there is one."""
    model = operands.model_of(op, arguments) if model is None else model
    if op.numbers:
        arguments = numbers.converted(op, arguments, model)
    result = _run(model, op.native.call, (*arguments, *outs))
    tensors.mark_written(outs)
    is_scalar = type(result) is np.ndarray and result.ndim == 0 and outs[0] is None and np.isscalar(model)
    return result[()] if is_scalar else result


def compress_many(xs: Sequence[Any], mask: object, dim: object, outs: Sequence[Any]) -> tuple[Any, ...]:
    if cuda.library_of(mask):
        return tuple(call(COMPRESS, (x, mask, dim), (out,), mask) for x, out in zip(xs, outs, strict=True))

    def like_its_input(index: int, layout: tensors.Layout) -> tuple[Any, int] | None:
        return _new_tensor(index, layout) if tensors.is_tensor(xs[index]) else None

    arrays = _native.Arrays(_read, like_its_input, as_torch=any(map(tensors.is_tensor, xs)))
    results: tuple[Any, ...] = COMPRESS.native.call_on_each(arrays, tuple(xs), mask, dim, tuple(outs))
    tensors.mark_written(outs)
    return results


def gradient(op: Declaration, arguments: Sequence[Any], result: Any, grad: Any, position: int) -> Any:
    """Of tensors. `arguments` are the forward call's, with a layout for each value that is not saved."""
    order = layouts.gradient_order(op, arguments, result, grad, position)
    strides = layouts.dense_strides(arguments[position].shape, order)
    return _run(grad, op.native.gradient, tuple(arguments), result, grad, op.inputs.index(position), strides)


def view(op: Declaration, x: Any, attributes: Sequence[Any]) -> Any:
    """For an operator that gives a view, of anything but a tensor."""
    made = _run(x, op.native.call, (x, *attributes))
    return cuda.CuPy(x).view(x, *made) if cuda.is_cupy(x) else ndarrays.with_public_dtype(made)
