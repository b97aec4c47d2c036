"""Polars' frames and series, through Arrow's interface wherever Polars gives its memory out as it is.

Strings stay in the input's buffers, as after Polars' own filter. Polars drops unused bytes when it writes.
A frame is taken apart and put together by the objects behind its columns, since Polars' public methods take
time for every column at each call.
"""

import sys
from functools import partial
from typing import Any

from opsmith import _native
from opsmith._filter import dialects, lowering, operands
from opsmith._filter.predicates import Term
from opsmith._filter.rows import Rows

_MOVED_BY_POLARS = {"Categorical", "Enum", "Object", "Extension"}


def _is_moved_by_polars(dtype: Any) -> bool:
    """With nested categories, it imports only a stream's first chunk, and 1.30 aborts in a frame's export."""
    kind = type(dtype).__name__
    if kind in ("List", "Array", "Struct", "Map"):
        return any(each in str(dtype) for each in _MOVED_BY_POLARS)
    return kind in _MOVED_BY_POLARS


def _imported(data: Any) -> _native.ArrowChunks:
    return _native.from_arrow_stream(data.__arrow_c_stream__(None))


def _keep_order(column: Any, result: Any) -> Any:
    if column.is_sorted_ascending_flag() or column.is_sorted_descending_flag():
        return result.set_sorted_flag(column.is_sorted_descending_flag())
    return result


class _Mover:
    """Gives a subset's rows of one column after another."""

    def __init__(self, rows: Rows) -> None:
        self.subset = rows.subset
        self.mask: Any = None

    def rows_of(self, column: Any, dtype: Any) -> Any:
        if _is_moved_by_polars(dtype):
            self.mask = self.mask or column.from_arrow_c_stream(self.subset.packed())
            return column.filter(self.mask)
        chunks = _imported(column)
        self.subset.filter(chunks, shares_views=True)
        return column.from_arrow_c_stream(chunks)


def _as_slice(rows: Rows, data: Any) -> Any:
    """If the rows are all together. Polars' own filter then shares the input's memory too."""
    rows.require_shape(data.shape, "data")
    first, is_run = rows.subset.span
    return data.slice(first, rows.subset.count) if is_run and rows.subset.count else None


class _Frame:
    """Its columns as one table, less those that cannot go with it."""

    def __init__(self, frame: Any) -> None:
        self.frame, self.columns, self.dtypes = frame, frame._df.get_columns(), frame.dtypes
        # Exporting a frame copies it, unless its columns' chunks are alike.
        self.in_table = [
            column.n_chunks() == 1 and not _is_moved_by_polars(dtype)
            for column, dtype in zip(self.columns, self.dtypes, strict=True)
        ]
        self.table = None
        if any(self.in_table):
            together = [each for each, goes in zip(self.columns, self.in_table, strict=True) if goes]
            self.table = _imported(frame._df if all(self.in_table) else type(frame._df)(together))

    def find(self, source: Any) -> object:
        names = lowering.names_in(source)
        if not names:
            return lowering.arrays_only(source)
        try:
            position = self.frame._df.get_column_index(names[0])
        except sys.modules["polars"].exceptions.ColumnNotFoundError:
            raise lowering.UnknownColumn(f"there is no column {names[0]!r}") from None
        series = self.frame.to_series(position)
        if len(names) > 1 or not (self.table is not None and self.in_table[position]):
            return lowering.field_of(series, names[1:])
        return operands.of_arrow(self.table, names, dialects.POLARS, series)

    def filtered(self, rows: Rows) -> Any:
        if (result := _as_slice(rows, self.frame)) is not None:
            return result
        if not self.columns:
            return self.frame.head(rows.subset.count)
        mover, moved = _Mover(rows), iter(())
        if self.table is not None:
            rows.subset.filter(self.table, shares_views=True)
            moved = iter(self.columns[0].from_arrow_c_stream(self.table).struct_unnest().get_columns())
        results = [
            _keep_order(column, next(moved) if goes else mover.rows_of(column, dtype))
            for column, dtype, goes in zip(self.columns, self.dtypes, self.in_table, strict=True)
        ]
        return self.frame._from_pydf(type(self.frame._df)(results))


def _is_frame(data: Any) -> bool:
    pl = sys.modules["polars"]
    if isinstance(data, pl.LazyFrame):
        raise TypeError(
            "data is a LazyFrame, which has no rows yet; pass data.collect(), or keep it lazy with "
            "data.filter(pl.col(...) ...)"
        )
    if not isinstance(data, (pl.DataFrame, pl.Series)):
        raise TypeError(f"data is a {type(data).__name__}; expected a DataFrame or a Series")
    return isinstance(data, pl.DataFrame)


def _find_own(series: Any, source: Any) -> object:
    names = lowering.names_in(source)
    return (
        lowering.field_of(series, names[1:]) if names[:1] == (series.name,) else lowering.arrays_only(source)
    )


def filtered(rows: Rows, data: Any) -> Any:
    if _is_frame(data):
        return _Frame(data).filtered(rows)
    if (result := _as_slice(rows, data)) is not None:
        return result
    return data._from_pyseries(_keep_order(data._s, _Mover(rows).rows_of(data._s, data.dtype)))


def filtered_by(terms: tuple[Term, ...], data: Any) -> Any:
    if not _is_frame(data):
        return filtered(Rows(lowering.subset_for(terms, partial(_find_own, data))), data)
    frame = _Frame(data)
    return frame.filtered(Rows(lowering.subset_for(terms, frame.find)))
