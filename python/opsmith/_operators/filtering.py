"""filter, which finds each kind of data's columns and rows."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np

from opsmith import _native
from opsmith._call import cuda, ndarrays, tensors
from opsmith._filter import dialects, kinds, lowering, operands, pandas_rows, polars_rows
from opsmith._filter.labels import Aligner
from opsmith._filter.predicates import AND, Predicate, Term, col, is_array, refuse_expression, terms_of
from opsmith._filter.rows import Rows, truths_of
from opsmith._operators import by_hand

Data = TypeVar("Data")


def filter(data: Data, where: object) -> Data:
    """The rows of `data` for which `where` is true, of data's own kind.

    `data` is an array or tensor, a tuple or dict of those, a pandas, Polars or PyArrow table or column, or
    anything with Arrow's C interface. `where` is a predicate made with `col`, or a mask of bytes or packed
    bits. A row for which it is null is dropped.
    """
    result: Data | None = None
    if type(where) is Predicate and (type(data) is np.ndarray or type(data) is tuple):
        result = _native.filter_arrays(data, where.terms)
    return _filtered(data, where) if result is None else result


def _filtered(data: Any, where: object) -> Any:
    if (
        tensors.is_tensor(where)
        and tensors.is_tensor(data)
        and where.dim() == 1
        and where.element_size() == 1
    ):
        return by_hand.compress(data, where)  # on any device, and in compiled code
    terms, library = terms_of(where), kinds.library_of(data)
    if library == "pandas" and hasattr(data, "_mgr"):
        return pandas_rows.filtered(
            Rows(lowering.subset_for(terms, partial(pandas_rows.find_column, data), Aligner([data]))), data
        )
    if library == "polars":
        return polars_rows.filtered_by(terms, data)
    if kinds.is_arrow(data):
        dialect = dialects.OF_ARROW_DATA[library]
        if (empty := kinds.without_rows(data)) is not None:
            _rehearse(terms, partial(_find_field, empty, dialect))
        column = kinds.imported(data)
        subset = lowering.subset_for(terms, partial(_find_field, column, dialect))
        return Rows(subset).of_arrow(data, column)
    items = data.values() if isinstance(data, Mapping) else data if isinstance(data, tuple) else ()
    rows = Rows(
        _native.find_subset(terms, False)
        or lowering.subset_for(terms, partial(_find_item, data), Aligner(items))
    )
    if isinstance(data, Mapping):
        return {name: _rows_of(rows, each, f"data[{name!r}]") for name, each in data.items()}
    if isinstance(data, tuple):
        results = [_rows_of(rows, each, f"data[{i}]") for i, each in enumerate(data)]
        return data._make(results) if hasattr(data, "_make") else tuple(results)
    return _rows_of(rows, data, "data")


def _find_field(table: _native.ArrowChunks, dialect: dialects.Dialect, source: object) -> object:
    names = lowering.names_in(source)
    return operands.of_arrow(table, names, dialect) if names else lowering.arrays_only(source)


def _rehearse(terms: tuple[Term, ...], find: lowering.Finder) -> None:
    """Tries each test of named columns on no rows, so that a mistake in one does not use up a stream."""
    for term in terms:
        names = (
            [each for each in term[1:3] if each is not None and not is_array(each)] if term[0] < AND else []
        )
        if names:
            is_whole = not (is_array(term[1]) or is_array(term[2]))
            lowering.subset_for((term,) if is_whole else col(names[0]).is_null().terms, find)


def _find_item(data: Any, source: Any) -> object:
    if is_array(source):
        return source
    refuse_expression(source)
    if source in getattr(data, "_fields", ()):
        return getattr(data, source)
    fields = getattr(getattr(data, "dtype", None), "names", None) or ()
    if source in (data if isinstance(data, Mapping) else fields):
        return data[source]
    if type(source) is tuple and source:
        return lowering.field_of(_find_item(data, source[0]), source[1:])
    raise lowering.UnknownColumn(f"there is no column {source!r}")


def _rows_of(rows: Rows, data: Any, name: str) -> Any:
    if type(data) is not np.ndarray:
        library = kinds.library_of(data)
        if library == "pandas" and is_array(data):
            return pandas_rows.filtered(rows, data)
        if kinds.is_arrow(data):
            try:
                return polars_rows.filtered(rows, data) if library == "polars" else rows.of_arrow(data)
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"{name}: {error}") from None
        if not is_array(data) or cuda.is_cupy(data):
            raise TypeError(
                f"{name} is a {type(data).__name__}; expected an array or a table in the CPU's memory"
            )
        if not isinstance(data, np.ndarray) and not tensors.is_tensor(data):
            data = ndarrays.with_public_dtype(ndarrays.view_of(data, name))
    rows.require_shape(tuple(data.shape), name)
    if not tensors.is_tensor(data):
        return rows.of_array(data)
    mask = rows.subset if data.is_cpu else tensors.tensor_over(truths_of(rows.subset)).to(data.device)
    return by_hand.compress(data, mask)
