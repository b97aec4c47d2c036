"""Calls an operator on arrays of any kind: each becomes a NumPy view, and the results are turned back."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith import _arrays, _torch
from opsmith._native import Operator


def caller(name: str) -> Callable[..., object]:
    """Takes the parameters in order, with None for an output to allocate. Plain ndarrays stay in C."""
    op = Operator(name)
    return op.with_fallback(partial(_call_converting, op, op.parameters()))


def viewer(name: str) -> Callable[..., object]:
    """The same for an operator that gives a view."""
    op = Operator(name)
    return op.with_fallback(partial(_view_converting, op, name))


def _call_converting(op: Operator, parameters: Sequence[tuple[str, str]], *arguments: Any) -> object:
    first = arguments[0]
    converted: list[object] = []
    outs = []
    for (name, role), argument in zip(parameters, arguments, strict=True):
        if role == "input":
            converted.append(_readable(argument, name, gives_values=not converted))
        elif role == "output":
            outs.append(argument)
            converted.append(None if argument is None else _writeable(argument, name))
        else:
            converted.append(argument)
    results = op.call(tuple(converted))
    if len(outs) == 1:
        return _finish(results, outs[0], first)
    return tuple(_finish(result, out, first) for result, out in zip(results, outs, strict=True))


def _readable(value: object, name: str, *, gives_values: bool) -> NDArray[Any]:
    if _torch.is_tensor(value):
        return _arrays.made_plain(_torch.readable(value, name, gives_values=gives_values))
    array = _arrays.view_of(value, name)
    if not gives_values and array.size == 0 and isinstance(value, list | tuple):
        return array.astype(bool)  # an empty list has no dtype of its own, and NumPy takes it as a mask too
    return _arrays.made_plain(array)


def _writeable(out: object, name: str) -> NDArray[Any]:
    array = _torch.writeable(out, name) if _torch.is_tensor(out) else _arrays.view_of_out(out, name)
    _arrays.require_writeable(array, name)
    return array


def _finish(result: NDArray[Any], out: Any, first: object) -> object:
    if out is None:
        if _torch.is_tensor(first):
            return _torch.tensor_over(result)
        result = _arrays.with_public_dtype(result)
        return result[()] if result.ndim == 0 and np.isscalar(first) else result
    if _torch.is_tensor(out):
        _torch.mark_written(out)
    elif not isinstance(out, np.ndarray):
        return _arrays.with_public_dtype(result)
    return out if out.shape == result.shape else out[: len(result)]


def _view_converting(op: Operator, name: str, x: object, *attributes: object) -> object:
    if _torch.is_tensor(x):
        return _torch.view(op, name, x, attributes)
    return _arrays.with_public_dtype(op.call((_arrays.view_of(x, "self"), *attributes)))


def dtype_name(dtype: Any) -> str:
    """NumPy's name for a dtype that is given as any array library's object, or by a name."""
    if isinstance(dtype, str) and dtype in ("int32", "int64"):  # the usual case, and np.dtype is slow
        return dtype
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)
