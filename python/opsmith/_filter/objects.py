"""Tests of what the C library cannot read, answered by NumPy or pandas at a byte per row.

Each gives the truths for the rows that are present. What a missing row gives is the dialect's matter.
"""

import datetime
import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith._call import tensors
from opsmith._filter import literals
from opsmith._filter.literals import TEXTS, TIMES, Misread
from opsmith._filter.operands import Objects
from opsmith._filter.predicates import BETWEEN, IN, NAN

Truths = NDArray[np.bool_]

_RELATIONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


@np.errstate(invalid="ignore")  # which an object loop raises for NaN
def tested(test: int, column: Objects, values: Sequence[Any]) -> Truths:
    """`values` are from `as_object`, and none is null."""
    array, nulls = column
    rows = ... if nulls is None or not nulls.any() else ~nulls
    present, truths = array[rows], np.zeros(array.shape, bool)
    if isinstance(array, np.ndarray):
        values = _converted(present, list(values))
    if test == IN and isinstance(array, np.ndarray):
        found = np.fromiter(map(set(values).__contains__, present.ravel().tolist()), bool, present.size)
        truths[rows] = found.reshape(present.shape)
    elif test == IN:
        if hasattr(array.dtype, "freq") and any(isinstance(each, str) for each in values):
            raise Misread("it holds periods, and pandas looks for no string among them; give Periods")
        truths[rows] = present.isin(np.fromiter(values, object, len(values)))
    elif test == BETWEEN:
        truths[rows] = (present >= values[0]) & (present <= values[1])
    elif test < BETWEEN:
        # In a box, NumPy neither unpacks a tuple nor drops a string's final NULs.
        is_boxed = isinstance(array, np.ndarray) and array.dtype.kind == "O"
        truths[rows] = _RELATIONS[test](present, np.fromiter(values, object, 1) if is_boxed else values[0])
    elif test != NAN and present.size > 0:
        raise TypeError("it is not of bool; expected that, or a comparison")
    return truths


def compared(test: int, column: Any, other: Any) -> tuple[Truths, Truths]:
    """For two columns. Also gives the rows in which either is missing."""
    if type(column) is not type(other) or (column.values.dtype.kind == "S") != (
        other.values.dtype.kind == "S"
    ):
        raise TypeError(
            "NumPy's strings, bytes and objects are compared only with their like; convert one column"
        )
    if column.values.shape != other.values.shape:
        raise ValueError(
            f"a column has shape {other.values.shape}; expected the {column.values.shape} of the other"
        )
    nulls = np.zeros(column.values.shape, bool)
    for each in (column, other):
        nulls |= False if each.nulls is None else each.nulls
    truths = np.zeros(nulls.shape, bool)
    try:
        truths[~nulls] = _RELATIONS[test](column.values[~nulls], other.values[~nulls])
    except ValueError:
        raise TypeError("it holds arrays, whose comparison is no one truth") from None
    return truths, nulls


def as_object(value: Any, unboxes_numbers: bool) -> Any:
    """None for a null, and another library's scalar as the Python object that it stands for."""
    if type(value) is str:
        return value
    if literals.is_null(value):
        return None
    if hasattr(value, "as_py"):
        return value.as_py()
    if tensors.is_tensor(value):
        return value.item()
    value = value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _time_as_object(value)
    return value.item() if unboxes_numbers and isinstance(value, np.generic) else value


def _time_as_object(time: Any) -> Any:
    """`item` would make NaT None, and nanoseconds an int."""
    if not np.isnat(time) and type(time.item()) is not int:
        return time.item()
    coarse = time.astype(f"{time.dtype.kind}8[us]")
    if coarse == time:
        return coarse.item()
    return sys.modules["pandas"].Series([time])[0] if "pandas" in sys.modules else time


def _converted(present: NDArray[Any], values: list[Any]) -> list[Any]:
    """The values in the column's own type, where Python would otherwise find that no row equals them."""
    kind = present.dtype.kind
    first: Any = "" if kind != "O" else present.flat[0] if present.size > 0 else None
    types = set(map(type, values))
    if (
        isinstance(first, TIMES)
        and any(issubclass(each, TEXTS) for each in types)
        and _are_all(present, TIMES)
    ):
        raise Misread("it holds a date or time, which is compared only with another")
    if kind == "S":
        return [each.encode() if isinstance(each, str) else each for each in values]
    if kind != "O":
        return (
            values
            if types == {str}
            else [each.decode() if isinstance(each, bytes) else each for each in values]
        )
    if type(first).__name__ != "UUID" and not isinstance(first, datetime.datetime | datetime.timedelta):
        return values
    converted = [_like(first, each) for each in values]
    is_changed = any(map(operator.is_not, converted, values))
    return converted if is_changed and _are_all(present, type(first)) else values


def _like(model: Any, value: Any) -> Any:
    if isinstance(value, str) and type(model).__name__ == "UUID":
        return literals.as_uuid(value)
    if type(value) is datetime.date and isinstance(model, datetime.datetime):
        return datetime.datetime.combine(value, datetime.time())
    pd = sys.modules.get("pandas")
    if pd and isinstance(model, datetime.timedelta) and isinstance(value, pd.offsets.Tick):
        return pd.Timedelta(value)  # which it equals, but with another hash
    return value


def _are_all(present: NDArray[Any], kinds: Any) -> bool:
    return present.dtype.kind != "O" or all(issubclass(each, kinds) for each in set(map(type, present.flat)))
