"""numpy.asarray, but for conversions that would lose a value, a null or a mask.

NumPy and the table libraries make a null NaN, drop a mask, and round integers that share an array with
floats. Their objects are recognised by their methods, so none of those libraries is imported.
"""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith._call import storages


def as_array(value: Any, name: str) -> NDArray[Any]:
    storages.require_memory_within(value, name)
    array = np.asanyarray(value)
    if _is_masked(array) or _is_masked(getattr(value, "_meta", None)):  # which is the kind of Dask's chunks
        raise TypeError(
            f"{name} is a masked array, whose mask would be ignored; pass its .filled(value) or its .data"
        )
    if array is not value and array.size > 0:
        if _has_nulls(value, array.dtype):
            raise TypeError(f"{name} has nulls, which an array cannot hold; fill or drop them first")
        if array.dtype.kind not in "OSU":  # which the caller refuses
            _require_parts_held(_parts(value, array.ndim), array.dtype, name)
    return np.asarray(array)


def _is_masked(array: object) -> bool:
    return isinstance(array, np.ndarray) and hasattr(array, "mask")


def _has_nulls(column: Any, converted: np.dtype[Any]) -> bool:
    if hasattr(type(column), "is_null"):  # Polars, and PyArrow, whose null_count misses a dictionary's
        nulls = column.is_null()
        return len(nulls.filter(nulls)) > 0
    is_pandas_column = hasattr(type(column), "isna") and hasattr(type(column), "dtype")
    if not is_pandas_column or converted.kind not in "fcO" or hasattr(type(column), "levels"):
        return False
    # pandas calls NaN missing even in a NumPy floating column, where it is a value.
    nan_is_value = column.dtype.kind in "fc" and isinstance(getattr(column.dtype, "na_value", np.nan), float)
    return not nan_is_value and bool(np.asarray(column.isna()).any())


def _parts(value: Any, rank: int) -> list[Any]:
    """What the conversion put together: a sequence's items, or a table's columns."""
    kind = type(value)
    if rank > 0 and _is_sequence(value):
        return list(value)
    if rank < 2:
        return []
    if hasattr(kind, "get_columns"):  # Polars
        return list(value.get_columns())
    if hasattr(kind, "itercolumns"):  # PyArrow
        return list(value.itercolumns())
    if hasattr(kind, "columns") and hasattr(kind, "items"):  # pandas
        return [column for _, column in value.items()]
    if hasattr(kind, "is_null") and hasattr(kind, "explode"):  # a Polars column of structs or of arrays
        return [value.struct.unnest() if hasattr(value.dtype, "fields") else value.explode()]
    return []


def _is_sequence(value: Any) -> bool:
    """Whether NumPy reads it item by item."""
    if type(value) in (list, tuple):
        return True
    if any(hasattr(value, each) for each in ("__array__", "__array_interface__", "__array_struct__")):
        return False
    try:
        memoryview(value).release()
    except TypeError:
        return hasattr(value, "__len__")
    return False


def _require_parts_held(parts: list[Any], dtype: np.dtype[Any], name: str) -> None:
    """Goes by type and by depth, since a long list has few of either."""
    for kind in set(map(type, parts)):
        is_integer = issubclass(kind, int | np.integer)
        if dtype.kind not in "fc" if is_integer else issubclass(kind, float | complex | np.generic):
            continue
        same: list[Any] = [each for each in parts if type(each) is kind]
        if is_integer:
            _require_held(np.array(same, kind if issubclass(kind, np.integer) else object), dtype, name)
        elif _is_sequence(same[0]):
            _require_parts_held(list(chain.from_iterable(same)), dtype, name)
        else:
            for each in same:
                _require_held(as_array(each, name), dtype, name)


def _require_held(values: NDArray[Any], dtype: np.dtype[Any], name: str) -> None:
    if values.dtype == dtype or values.dtype.kind in "bfcV":
        return
    if values.dtype.kind in "iu":
        if dtype.kind not in "fc":
            return
        limit = 2 ** (np.finfo(dtype).nmant + 1)
        values = values[(values > limit) | (values < -limit)]
    for value in values.ravel().tolist():  # Python compares numbers of different types exactly
        if not hasattr(value, "__float__") or dtype.type(value).item() != value:
            raise TypeError(
                f"{name} mixes dtypes, and as {dtype} its {value!r} would change; pass each dtype apart"
            )
