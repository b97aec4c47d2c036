"""The values of an `is_in`. A few are converted one by one, and many as whole arrays."""

import datetime
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from opsmith._call import tensors
from opsmith._filter import kinds, literals

FEW = 32


class Members(tuple[object, ...]):
    """A few values."""

    typed: Any = None
    """The array or column that they came as, if they had a dtype."""


class Many:
    """A list, or a column of one axis that can be sliced."""

    def __init__(self, values: Any, typed: Any = None) -> None:
        self.values, self.typed = values, typed

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(listed(self.values))

    def __getitem__(self, rows: slice) -> list[Any]:
        return list(listed(self.values[rows]))


def members_of(values: Any) -> Members | Many:
    if type(values) is list:
        return Members(values) if len(values) <= FEW else Many(values.copy())
    library = kinds.library_of(values)
    is_table = library != "" and any(hasattr(type(values), each) for each in ("columns", "schema"))
    if is_table or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(
            f"values is a {type(values).__name__}; expected a collection of values, or one column"
        )
    typed = values if hasattr(values, "dtype") or kinds.is_arrow(values) else None
    column: Any = values
    if isinstance(values, np.ndarray) or tensors.is_tensor(values):
        column = column.reshape(-1)
    elif library == "pandas" and not hasattr(type(values), "levels"):
        column = getattr(values, "array", values)
    elif library not in ("polars", "pyarrow") or typed is None:
        column = list(listed(values))
    if len(column) > FEW:
        return Many(column, typed)
    members = Members(listed(column))
    members.typed = typed
    return members


def listed(values: Any) -> Iterable[Any]:
    if tensors.is_tensor(values) or (isinstance(values, np.ndarray) and values.dtype.kind in "biufSUTO"):
        return values.tolist()  # type: ignore[no-any-return]
    dtype = values.dtype if hasattr(values, "get_chunks") else None  # Polars'
    if getattr(dtype, "time_unit", None) == "ns" or type(dtype).__name__ == "Time":
        return literals.of_polars_nanoseconds(values)  # which Python's times would lose
    return values.iter_py() if hasattr(values, "iter_py") else values  # type: ignore[no-any-return]


def _since(origin: Any, dtype: str) -> Callable[[list[Any]], Any]:
    step = datetime.timedelta(microseconds=1)
    return lambda values: np.array([(each - origin) // step for each in values], np.int64).view(dtype)


_PACKERS: dict[type, Callable[[list[Any]], Any]] = {
    int: lambda values: np.fromiter(values, np.int64, len(values)),
    float: lambda values: np.fromiter(values, np.float64, len(values)),
    datetime.date: lambda values: (
        np.fromiter(map(datetime.date.toordinal, values), np.int64).view("m8[D]")
        + np.datetime64("0000-12-31")
    ),
    datetime.datetime: _since(datetime.datetime(1970, 1, 1), "M8[us]"),
    datetime.timedelta: _since(datetime.timedelta(), "m8[us]"),
}


def by_type(values: list[Any]) -> dict[type, list[Any]]:
    types = set(map(type, values))
    if len(types) == 1:
        return {types.pop(): values}
    groups: dict[type, list[Any]] = {each: [] for each in types}
    for value in values:
        groups[type(value)].append(value)
    return groups


def as_array(kind: type, values: list[Any]) -> Any:
    """For values of that one type. None if no array holds them exactly."""
    try:
        if kind is getattr(sys.modules.get("pandas"), "Timestamp", None):
            return sys.modules["pandas"].DatetimeIndex(values).array
        if issubclass(kind, np.integer | np.floating) and not issubclass(kind, np.timedelta64):
            return np.array(values, kind)
        return _PACKERS[kind](values) if kind in _PACKERS else None
    except (OverflowError, TypeError, ValueError):  # for their size, or their time zones
        return None
