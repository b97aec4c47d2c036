"""Gives where's two values one kind and one dtype, by the rules of the library that its result belongs to."""

import sys
from typing import Any

import numpy as np

from opsmith import _arrays, _torch
from opsmith._calls import Caller, dtype_name

_cast = Caller("cast")
_fill = Caller("fill_")
_NUMBERS = (bool, int, float, complex)


def promoted(condition: object, x: Any, other: Any) -> tuple[Any, Any]:
    """The kind is that of the first of x, other and condition that is no Python number."""
    model = x if type(x) not in _NUMBERS else other if type(other) not in _NUMBERS else condition
    if _torch.is_tensor(model):
        torch = sys.modules["torch"]
        x, other = _for_torch(x, "x"), _for_torch(other, "other")
        dtype = torch.result_type(x, other)
        return _as(x, dtype, model.new_empty), _as(other, dtype, model.new_empty)
    x, other = _for_numpy(x, "x"), _for_numpy(other, "other")
    dtype = np.result_type(x, other)
    return _as(x, dtype, np.empty), _as(other, dtype, np.empty)


def _for_torch(value: Any, name: str) -> Any:
    if type(value) in _NUMBERS:
        return value
    return value.item() if isinstance(value, np.number | np.bool_) else _torch.as_tensor(value, name)


def _for_numpy(value: Any, name: str) -> Any:
    if type(value) in _NUMBERS:
        return value
    if not _torch.is_tensor(value):
        return _arrays.with_public_dtype(_arrays.view_of(value, name))
    _torch.refuse_tangent(value, name)
    _torch.refuse_gradient(value, name, "a NumPy result cannot carry")
    return _arrays.with_public_dtype(_torch.readable(value, name))


def _as(value: Any, dtype: Any, empty: Any) -> Any:
    if type(value) not in _NUMBERS:
        return value if value.dtype == dtype else _cast(value, dtype_name(dtype), None)
    return _fill(empty((), dtype=dtype), value, None)
