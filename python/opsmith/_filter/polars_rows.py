"""Polars' frames and series, through Arrow's interface wherever Polars gives its memory out as it is.

Strings stay in the input's buffers, as after Polars' own filter. Polars drops unused bytes when it writes.
"""

import sys
from functools import partial
from typing import Any

from opsmith import _native
from opsmith._filter import dialects, lowering, operands
from opsmith._filter.predicates import Term
from opsmith._filter.rows import Rows

_MOVED_BY_POLARS = {"Categorical", "Enum", "Object"}


def _is_moved_by_polars(dtype: Any) -> bool:
    """With nested categories, it imports only a stream's first chunk, and 1.30 aborts in a frame's export."""
    kind = type(dtype).__name__
    if kind in ("List", "Array", "Struct"):
        return any(each in str(dtype) for each in _MOVED_BY_POLARS)
    return kind in _MOVED_BY_POLARS


def _imported(data: Any) -> _native.ArrowChunks:
    return _native.from_arrow_stream(data.__arrow_c_stream__())


class _Parts:
    """A frame's columns as one table, and by their positions those that cannot go with it."""

    def __init__(self, frame: Any) -> None:
        self.frame, self.table = frame, None
        # Exporting a frame copies it, unless its columns' chunks are alike.
        is_flat = all(each.n_chunks() == 1 for each in frame._df.get_columns())
        kinds = frame.dtypes
        self.apart = {
            i: frame.to_series(i) for i, kind in enumerate(kinds) if not is_flat or _is_moved_by_polars(kind)
        }
        if len(self.apart) < len(kinds):
            rest = frame.clone() if self.apart else frame
            for series in self.apart.values():
                rest.drop_in_place(series.name)
            self.table = _imported(rest)

    def find(self, source: Any) -> object:
        if not isinstance(source, str):
            return lowering.arrays_only(source)
        for series in self.apart.values():
            if series.name == source:
                return series
        if self.table is None or "\0" in source:
            raise lowering.UnknownColumn(f"there is no column {source!r}")
        return operands.of_arrow(self.table, source, dialects.POLARS)

    def filtered(self, rows: Rows) -> Any:
        pl = sys.modules["polars"]
        rows.require_shape(self.frame.shape, "data")
        columns = _series(rows, list(self.apart.values())) if self.apart else []
        if self.table is None:
            named = {each.name: each for each in columns}  # in a list, an empty name would be replaced
            return pl.DataFrame(named) if columns else self.frame.head(rows.subset.count)
        rows.subset.filter(self.table, shares_views=True)
        result = pl.DataFrame(self.table)
        for position, series in zip(self.apart, columns, strict=True):
            result.insert_column(position, series)
        return result


def _series(rows: Rows, columns: list[Any]) -> list[Any]:
    pl = sys.modules["polars"]
    mask, results = None, []
    for series in columns:
        rows.require_shape(series.shape, "data")
        if _is_moved_by_polars(series.dtype):
            mask = pl.Series(rows.subset.packed()) if mask is None else mask
            results.append(series.filter(mask))
        else:
            column = _imported(series)
            rows.subset.filter(column, shares_views=True)
            results.append(pl.Series(column))
    return results


def _is_frame(data: Any) -> bool:
    pl = sys.modules["polars"]
    if not isinstance(data, (pl.DataFrame, pl.Series)):
        raise TypeError(f"data is a {type(data).__name__}; expected a DataFrame or a Series")
    return isinstance(data, pl.DataFrame)


def _find_own(series: Any, source: Any) -> object:
    return series if isinstance(source, str) and source == series.name else lowering.arrays_only(source)


def filtered(rows: Rows, data: Any) -> Any:
    return _Parts(data).filtered(rows) if _is_frame(data) else _series(rows, [data])[0]


def filtered_by(terms: tuple[Term, ...], data: Any) -> Any:
    if not _is_frame(data):
        return filtered(Rows(lowering.subset_for(terms, partial(_find_own, data))), data)
    parts = _Parts(data)
    return parts.filtered(Rows(lowering.subset_for(terms, parts.find)))
