"""Calls the library on arrays of any kind. On the CPU each becomes a NumPy view, and results are turned back.

Every tensor reaches the native module through here. Nothing here knows of autograd.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._arrays import cuda, layouts, ndarrays, operands, tensors
from opsmith._arrays.declarations import Declaration, Parameter

COMPRESS = Declaration("compress")
FILL = Declaration("fill_")


def call(op: Declaration, arguments: Sequence[Any], outs: Sequence[Any]) -> Any:
    """`outs` has None for each output to allocate."""
    model = operands.model_of(op, arguments)
    if op.numbers:
        arguments = operands.with_numbers_settled(op, arguments, model)
    if gpu := cuda.library_of(model):
        return cuda.call(gpu, op, arguments, outs)
    converted = operands.with_arrays(op, arguments, readable)
    for number, out in enumerate(outs):
        converted.append(None if out is None else _writeable(out, op.outputs[number].name))
    results = op.native.call(tuple(converted), tensors.is_tensor(model))
    if len(outs) == 1:
        return _finish(results, outs[0], model)
    return tuple(_finish(result, out, model) for result, out in zip(results, outs, strict=True))


def compress_many(xs: Sequence[Any], mask: object, dim: object, outs: Sequence[Any]) -> tuple[Any, ...]:
    if gpu := cuda.library_of(mask):
        return tuple(
            cuda.call(gpu, COMPRESS, (x, mask, dim), (out,)) for x, out in zip(xs, outs, strict=True)
        )
    results = _native.compress_many(
        tuple(readable(x, COMPRESS.parameters[0]) for x in xs),
        readable(mask, COMPRESS.parameters[1]),
        dim,
        tuple(None if out is None else _writeable(out, "out") for out in outs),
        any(map(tensors.is_tensor, xs)),
    )
    return tuple(map(_finish, results, outs, xs))


def gradient(op: Declaration, arguments: Sequence[Any], result: Any, grad: Any, position: int) -> Any:
    """Of tensors. `arguments` are the forward call's, with a layout for each value that is not saved."""
    order = layouts.gradient_order(op, arguments, result, grad, position)
    strides = layouts.dense_strides(arguments[position].shape, order)
    if gpu := cuda.library_of(grad):
        return cuda.gradient(gpu, op, arguments, result, grad, position, strides)
    converted = tuple(
        readable(argument, parameter) if tensors.is_tensor(argument) else argument
        for parameter, argument in zip(op.parameters, arguments, strict=True)
    )
    result, grad = (None if each is None else readable(each, op.outputs[0]) for each in (result, grad))
    return tensors.tensor_over(
        op.native.backward(converted, result, grad, op.inputs.index(position), strides)
    )


def readable(value: object, parameter: Parameter) -> NDArray[Any]:
    if tensors.is_tensor(value):
        return ndarrays.made_plain(tensors.readable(value, parameter.name))
    array = ndarrays.view_of(value, parameter.name)
    if array.size == 0 and "float64" not in parameter.dtypes and isinstance(value, list | tuple):
        return array.astype(np.int64)  # an empty list has no dtype of its own, and NumPy indexes with it too
    return ndarrays.made_plain(array)


def _writeable(out: object, name: str) -> NDArray[Any]:
    array = tensors.writeable(out, name) if tensors.is_tensor(out) else ndarrays.view_of_out(out, name)
    ndarrays.require_writeable(array, name)
    return array


def _finish(result: NDArray[Any], out: Any, model: object) -> object:
    if out is None:
        if tensors.is_tensor(model):
            return tensors.tensor_over(result)
        result = ndarrays.with_public_dtype(result)
        return result[()] if result.ndim == 0 and np.isscalar(model) else result
    if tensors.is_tensor(out):
        tensors.mark_written(out)
    elif not isinstance(out, np.ndarray):
        return ndarrays.with_public_dtype(result)
    return out if out.shape == result.shape else out[tuple(map(slice, result.shape))]
