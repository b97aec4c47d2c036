"""Gives where's two values one kind and one dtype, by the rules of the library that its result belongs to."""

import sys
from typing import Any

import numpy as np

from opsmith._arrays import cuda, ndarrays, tensors
from opsmith._operators.calls import Caller, dtype_name

_cast = Caller("cast")
_fill = Caller("fill_")
_NUMBERS = (bool, int, float, complex)


def promoted(condition: object, x: Any, other: Any) -> tuple[Any, Any]:
    """The kind is that of the first of x, other and condition that is no Python number."""
    model: Any = x if type(x) not in _NUMBERS else other if type(other) not in _NUMBERS else condition
    if tensors.is_tensor(model):
        x, other = _for_torch(x, "x", other), _for_torch(other, "other", x)
        dtype = _torch_result_type(x, other)
        return _as(x, "x", dtype, model.new_empty), _as(other, "other", dtype, model.new_empty)
    if cuda.is_cupy(model):
        dtype = np.result_type(*(getattr(each, "dtype", each) for each in (x, other)))
        with model.device:
            empty = sys.modules["cupy"].empty
            return _as(x, "x", dtype, empty), _as(other, "other", dtype, empty)
    x, other = _for_numpy(x, "x"), _for_numpy(other, "other")
    dtype = np.result_type(x, other)
    return _as(x, "x", dtype, np.empty), _as(other, "other", dtype, np.empty)


def _torch_result_type(x: Any, other: Any) -> Any:
    torch = sys.modules["torch"]
    if not torch.compiler.is_dynamo_compiling():
        return torch.result_type(x, other)
    # torch.compile cannot trace result_type, but knows this call's dtype, and then drops it as unused.
    samples = [
        type(each)(0) if type(each) in _NUMBERS else torch.empty((1,) * min(each.dim(), 1), dtype=each.dtype)
        for each in (x, other)
    ]
    return torch.where(torch.empty((), dtype=torch.bool), *samples).dtype


def _for_torch(value: Any, name: str, partner: Any) -> Any:
    if type(value) in _NUMBERS or tensors.is_tensor(value):
        return value
    return (
        value.item()
        if isinstance(value, np.generic)
        else tensors.as_tensor(tensors.beside(value, [partner]), name)
    )


def _for_numpy(value: Any, name: str) -> Any:
    if type(value) in _NUMBERS:
        return value
    if not tensors.is_tensor(value):
        return ndarrays.with_public_dtype(ndarrays.view_of(value, name))
    tensors.refuse_tangent(value, name)
    tensors.refuse_gradient(value, name, "a NumPy result cannot carry")
    return ndarrays.with_public_dtype(tensors.readable(value, name))


def _as(value: Any, name: str, dtype: Any, empty: Any) -> Any:
    if type(value) not in _NUMBERS:
        return value if value.dtype == dtype else _cast(value, dtype_name(dtype), None)
    try:
        return _fill(empty((), dtype=dtype), value, None)
    except ValueError as error:
        raise ValueError(str(error).replace("fill_: value", f"where: {name}")) from None
