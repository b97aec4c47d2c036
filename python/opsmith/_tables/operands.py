"""Any library's column, in a form that a term can test."""

import datetime
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._arrays import ndarrays, tensors
from opsmith._tables import kinds, literals


class Operand(NamedTuple):
    """As osm_operand."""

    values: NDArray[Any] | _native.ArrowChunks
    name: str | None = None
    nulls: NDArray[np.bool_] | None = None
    unit: literals.Unit = literals.NO_UNIT


class Coded(NamedTuple):
    """Categories, and each row's position among them."""

    codes: Operand
    categories: Any
    whole: Any


class Objects(NamedTuple):
    """Strings and Python objects, which NumPy compares."""

    values: NDArray[Any]
    nulls: NDArray[np.bool_] | None


Described = Operand | Coded | Objects


def describe(column: Any) -> Described:
    library = "" if type(column) is np.ndarray else kinds.library_of(column)
    if library == "pandas":
        return _of_pandas(column.array if hasattr(column, "array") else column)
    if library == "polars" and not hasattr(column, "dtype"):
        raise TypeError(f"it is a {type(column).__name__}; expected one column")
    if library == "polars" and hasattr(dtype := column.dtype, "categories"):
        # Polars would rewrite every code for Arrow's sake.
        categories = dtype.categories.to_series() if dtype == sys.modules["polars"].Categorical else None
        if categories is not None:
            return Coded(Operand(kinds.imported(column.to_physical())), categories, column)
    if library == "polars" and column.dtype.is_object():
        return _of_array(column.to_numpy())
    if type(column) is not np.ndarray and kinds.is_arrow(column):
        return Operand(kinds.imported(column))
    if tensors.is_tensor(column):
        return _of_array(tensors.readable(column.detach(), "the column"))
    if isinstance(column, np.ndarray) and hasattr(column, "mask"):
        return _of_array(np.ma.getdata(column), np.ma.getmaskarray(column))
    if type(column) is list and not column:  # which NumPy takes for floats, and so for no mask
        return Operand(np.zeros(0, bool))
    return _of_array(ndarrays.view_of(column, "the column"))


def decoded(column: Coded) -> Described:
    """For comparing with another column."""
    if kinds.library_of(column.whole) == "polars":
        return Operand(kinds.imported(column.whole))
    categories, codes = column.categories.array, column.whole.codes
    if isinstance(categories, sys.modules["pandas"].arrays.ArrowExtensionArray):
        return describe(categories.take(codes, allow_fill=True))
    # Filling would turn a null into NaN or NaT, and integers into floats.
    values: Any = describe(categories.take(codes, allow_fill=len(categories) == 0))
    return values._replace(nulls=column.codes.nulls)  # type: ignore[no-any-return]


def _of_array(
    array: NDArray[Any], nulls: NDArray[np.bool_] | None = None, is_zoned: bool = False
) -> Described:
    kind = array.dtype.kind
    if kind in "OT":
        missing = _missing(array.astype(object, copy=False))
        return _of_objects(array, missing if nulls is None else missing | nulls)
    if kind in "SU":
        return Objects(array, nulls)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if kind in "mM":
        array, unit = literals.times_as_integers(array, is_zoned)
        return Operand(array, None, nulls, unit)
    if kind == "c" or array.itemsize > 8 or (kind == "V" and "bfloat16" not in str(array.dtype)):
        raise TypeError(f"its dtype is {array.dtype}; expected real numbers, times or strings")
    return Operand(array, None, nulls)


def _of_objects(array: NDArray[Any], nulls: NDArray[np.bool_]) -> Described:
    """pandas holds dates as objects, and bools too if any is missing."""
    first: Any = array.flat[nulls.argmin()] if array.size else None
    dtype = {bool: "bool", np.bool_: "bool", datetime.date: "M8[D]"}.get(type(first))
    if dtype is None or set(map(type, array[~nulls])) != {type(first)}:
        return Objects(array, nulls)
    return _of_array(np.where(nulls, first, array).astype(dtype), nulls)


def _missing(objects: NDArray[Any]) -> NDArray[np.bool_]:
    """Among objects, NaN is how a missing one is marked."""
    if "pandas" in sys.modules:
        return np.asarray(sys.modules["pandas"].isna(objects))
    return np.asarray(np.equal(objects, np.array(None)) | (objects != objects))


def _of_pandas(array: Any) -> Described:
    pd = sys.modules["pandas"]
    if isinstance(array, pd.DataFrame):
        raise TypeError("it is a table, or several columns have that name; expected one column")
    if isinstance(array, pd.Categorical):
        codes = array.codes
        return Coded(
            Operand(codes, None, codes < 0 if codes.min(initial=0) < 0 else None), array.categories, array
        )
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return Operand(kinds.imported(array.__arrow_array__()))
    if is_masked_extension(array):
        return _of_array(array._data, array._mask)
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        return _of_array(array.to_numpy(array.dtype.base), is_zoned=True)
    return _of_array(np.asarray(array))


def is_masked_extension(array: object) -> bool:
    arrays = sys.modules["pandas"].arrays
    return type(array) in (arrays.IntegerArray, arrays.FloatingArray, arrays.BooleanArray)
