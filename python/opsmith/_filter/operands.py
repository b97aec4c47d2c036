"""Any library's column, in a form that a term can test."""

import datetime
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._call import ndarrays, tensors
from opsmith._filter import dialects, kinds, literals
from opsmith._filter.dialects import Dialect


class Operand(NamedTuple):
    """As osm_operand."""

    values: NDArray[Any] | _native.ArrowChunks
    names: tuple[str, ...] = ()
    nulls: NDArray[np.bool_] | None = None
    unit: literals.Unit = literals.NO_UNIT
    is_sorted: bool = False


class Coded(NamedTuple):
    """Categories, and each row's position among them, counted from `first_code`."""

    codes: Operand
    categories: "Described"
    first_code: int = 0


class Objects(NamedTuple):
    """What the C library cannot read: NumPy's strings and objects, or an extension array of pandas."""

    values: Any
    nulls: NDArray[np.bool_] | None


Data = Operand | Coded | Objects | None
"""None for what only its library can test."""


class Described(NamedTuple):
    data: Data
    dialect: Dialect
    source: Any = None
    """The library's own array, for pandas, Polars and NumPy."""
    is_float: bool = False
    extension: literals.Extension | None = None
    format: str = ""
    """Arrow's, for Arrow data."""


def describe(column: Any, name: str | None = None) -> Described:
    """`name` is what the C library calls a NumPy array in its messages."""
    library = "" if type(column) is np.ndarray else kinds.library_of(column)
    if library == "pandas":
        if hasattr(type(column), "levels"):
            raise TypeError("it is a MultiIndex; expected one column, such as its .get_level_values(0)")
        return of_pandas(column.array if hasattr(column, "array") else column, name)
    if library == "polars" and not hasattr(column, "dtype"):
        raise TypeError(f"it is a {type(column).__name__}; expected one column")
    # Polars would rewrite every code for Arrow's sake.
    if library == "polars" and hasattr(getattr(column.dtype, "categories", None), "physical"):
        codes, categories = kinds.imported(column.to_physical()), column.dtype.categories.to_series()
        return Described(Coded(Operand(codes), describe(categories)), dialects.POLARS, column)
    if library == "polars" and column.dtype.is_object():
        return _of_array(column.to_numpy(), dialects.POLARS, name, column.is_null().to_numpy())._replace(
            source=column
        )
    if type(column) is not np.ndarray and kinds.is_arrow(column):
        return of_arrow(
            kinds.imported(column),
            (),
            dialects.OF_ARROW_DATA[library],
            column if library == "polars" else None,
        )
    if tensors.is_tensor(column):
        return _of_array(tensors.as_ndarray(column.detach(), "the column"), dialects.TORCH, name)
    if isinstance(column, np.ndarray) and hasattr(column, "mask"):
        return _of_array(
            np.ma.getdata(column), dialects.NUMPY_MASKED, name, np.ma.getmaskarray(column), column
        )
    if type(column) is list and not column:  # which NumPy takes for floats, and so for no mask
        column = np.zeros(0, bool)
    return _of_array(ndarrays.view_of(column, "the column"), dialects.NUMPY, name)


def of_arrow(
    chunks: _native.ArrowChunks, names: tuple[str, ...], dialect: Dialect, source: Any = None
) -> Described:
    """The field that the names lead to, or with none the chunks themselves."""
    format_, extension, metadata = chunks.value_type(names)
    is_sorted = (
        dialect is dialects.POLARS
        and source is not None
        and (source._s.is_sorted_ascending_flag() or source._s.is_sorted_descending_flag())
    )
    operand = Operand(chunks, names, None, literals.NO_UNIT, is_sorted)
    if extension == b"arrow.bool8":  # every int8 but 0 is true
        return Described(Coded(operand, describe(np.arange(-128, 128) != 0), -128), dialect, source)
    return Described(
        operand,
        dialect,
        source,
        format_ in ("e", "f", "g"),
        (extension, metadata) if extension else None,
        format_,
    )


def as_pyarrow(operand: Operand) -> Any:
    """For one of Arrow data. It must be dropped before that data is filtered."""
    column = sys.modules["pyarrow"].chunked_array(operand.values)
    for name in operand.names:
        if hasattr(column.type, "storage_type"):
            column = column.cast(column.type.storage_type)
        column = column.flatten()[column.type.get_field_index(name)]
    return column


def decoded(column: Described) -> Described:
    """Categories as their values, for comparing with another column."""
    if type(column.data) is not Coded:
        return column
    if column.dialect is dialects.POLARS and column.source is not None:
        return of_arrow(kinds.imported(column.source), (), column.dialect)
    if column.dialect is not dialects.PANDAS_CATEGORY:
        return column._replace(data=column.data.codes)
    categories, codes = column.source.categories.array, column.source.codes
    is_arrow = isinstance(categories, sys.modules["pandas"].arrays.ArrowExtensionArray)
    # Filling anything else would turn a null into NaN or NaT, and integers into floats.
    values = describe(categories.take(codes, allow_fill=is_arrow or len(categories) == 0))
    data: Any = values.data
    if data is None:
        raise TypeError("its categories are not real numbers, times or strings")
    return values._replace(
        data=data if is_arrow else data._replace(nulls=column.data.codes.nulls), dialect=column.dialect
    )


def _of_array(
    array: NDArray[Any],
    dialect: Dialect,
    name: str | None,
    nulls: NDArray[np.bool_] | None = None,
    source: Any = None,
) -> Described:
    source, kind = array if source is None else source, array.dtype.kind
    if kind in "OT":
        if nulls is None or dialect is not dialects.POLARS:  # which knows its nulls, and has NaN as a value
            nulls = _missing(array.astype(object, copy=False)) | (False if nulls is None else nulls)
        array = _without_objects(array, nulls)
        kind = array.dtype.kind
    if kind in "OTSU":
        return Described(Objects(array, nulls), dialect, source)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    unit = literals.NO_UNIT
    if kind in "mM":
        array, unit = literals.times_as_integers(array, getattr(source.dtype, "tz", None) is not None)
    elif kind == "V" and "bfloat16" not in str(array.dtype):
        raise TypeError(f"its dtype is {array.dtype}; expected numbers, times or strings")
    elif kind == "c" or array.itemsize > 8:
        return Described(None, dialect, source)
    return Described(Operand(array, (name,) if name else (), nulls, unit), dialect, source, kind in "fV")


def _without_objects(array: NDArray[Any], nulls: NDArray[np.bool_]) -> NDArray[Any]:
    """pandas holds dates as objects, and bools too if any is missing. Other objects stay as they are."""
    first: Any = array.flat[nulls.argmin()] if array.size else None
    dtype = {bool: "bool", np.bool_: "bool", datetime.date: "M8[D]"}.get(type(first))
    if dtype is None or set(map(type, array[~nulls])) != {type(first)}:
        return array
    return np.where(nulls, first, array).astype(dtype)


def _missing(objects: NDArray[Any]) -> NDArray[np.bool_]:
    """Among objects, NaN is how a missing one is marked."""
    if "pandas" in sys.modules:
        return np.asarray(sys.modules["pandas"].isna(objects))
    return np.asarray(np.equal(objects, np.array(None)) | (objects != objects))


def of_pandas(array: Any, name: str | None) -> Described:
    """For what lies behind a Series."""
    if type(array) is np.ndarray:
        return _of_array(array, dialects.PANDAS, name)
    pd = sys.modules["pandas"]
    if isinstance(array, pd.DataFrame):
        raise TypeError("it is a table, or several columns have that name; expected one column")
    if isinstance(array, pd.Categorical):
        codes, categories = array.codes, describe(array.categories)._replace(dialect=dialects.PANDAS_CATEGORY)
        if _is_left_to_pandas(
            categories.source
        ):  # which searches intervals otherwise once they are categories
            each_once = pd.Categorical.from_codes(range(len(array.categories)), dtype=array.dtype)
            categories = categories._replace(data=Objects(each_once, None))
        nulls = codes < 0 if codes.min(initial=0) < 0 else None
        return Described(
            Coded(Operand(codes, (name,) if name else (), nulls), categories), dialects.PANDAS_CATEGORY, array
        )
    is_nullable = getattr(array.dtype, "na_value", None) is pd.NA
    dialect = dialects.PANDAS_NULLABLE if is_nullable else dialects.PANDAS
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        dialect = dialects.PANDAS_ARROW if is_nullable else dialect
        return of_arrow(kinds.imported(array.__arrow_array__()), (), dialect, array)
    if is_masked_extension(array):
        return _of_array(array._data, dialect, name, array._mask, array)
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        return _of_array(array.to_numpy(array.dtype.base), dialect, name, None, array)
    if _is_left_to_pandas(array):
        return Described(Objects(array, np.asarray(array.isna())), dialect, array)
    return _of_array(np.asarray(array), dialect, name, None, array)


def _is_left_to_pandas(array: Any) -> bool:
    """Periods, intervals and other people's extension types have comparisons of their own."""
    pd = sys.modules["pandas"]
    is_known = isinstance(array, (pd.arrays.NumpyExtensionArray, pd.arrays.ArrowExtensionArray))
    return isinstance(array, pd.api.extensions.ExtensionArray) and array.dtype.kind == "O" and not is_known


def is_masked_extension(array: object) -> bool:
    arrays = sys.modules["pandas"].arrays
    return type(array) in (arrays.IntegerArray, arrays.FloatingArray, arrays.BooleanArray)
