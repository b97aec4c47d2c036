"""pandas' `data[mask]`. A frame is read by its blocks, as Dask and PyArrow read it: going by columns would
cost more than the filtering."""

import sys
from typing import Any

import numpy as np

from opsmith._filter import operands
from opsmith._filter.lowering import UnknownColumn, field_of
from opsmith._filter.predicates import is_array, refuse_expression
from opsmith._filter.rows import Rows, positions_of, truths_of


def find_column(data: Any, source: Any) -> object:
    if is_array(source):
        return source
    if data.ndim == 1:
        return data if source == data.name else _find_elsewhere(data, source)
    try:
        position = data.columns.get_loc(source)
    except (KeyError, sys.modules["pandas"].errors.InvalidIndexError):
        return _find_elsewhere(data, source)
    if not isinstance(position, int):
        position, *others = np.arange(data.shape[1])[position].reshape(-1).tolist()
        if others:
            raise ValueError(f"several columns are named {source!r}")
    return operands.of_pandas(data._mgr.iget_values(position), ascii(source))


def _find_elsewhere(data: Any, source: Any) -> object:
    """A level of the index, or a field within a column."""
    refuse_expression(source)
    if source is not None and source in data.index.names:
        return data.index.get_level_values(source)
    if type(source) is tuple and source and source[0] in (data.columns if data.ndim == 2 else [data.name]):
        column = data[source[0]] if data.ndim == 2 else data
        if column.ndim == 1:
            return field_of(column, source[1:])
    raise UnknownColumn(f"there is no column {source!r}")


def _values(rows: Rows, values: Any, axis: int) -> Any:
    pd = sys.modules["pandas"]
    if type(values) is np.ndarray:
        return rows.of_array(values, axis)
    if isinstance(
        values, pd.Categorical | pd.arrays.DatetimeArray | pd.arrays.TimedeltaArray | pd.arrays.PeriodArray
    ):
        return values._from_backing_data(rows.of_array(values._ndarray, axis))
    if operands.is_masked_extension(values):
        return type(values)(rows.of_array(values._data), rows.of_array(values._mask))
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        chunks = rows.of_arrow(values.__arrow_array__())
        return getattr(values, "_from_pyarrow_array", type(values))(chunks)  # which pandas 2 lacks
    return values.take(rows.positions)


def _index(rows: Rows, index: Any, is_of_frame: bool = False) -> Any:
    pd = sys.modules["pandas"]
    if type(index) is pd.RangeIndex and rows.subset.count > 2:
        labels = positions_of(rows.subset)
        if labels[-1] - labels[0] != (labels[1] - labels[0]) * (len(labels) - 1):  # or it may stay a range
            if (index.start, index.step) != (0, 1):
                labels *= index.step
                labels += index.start
            return pd.Index._simple_new(labels, index.name)
    elif type(index) is pd.Index or (type(index) is pd.DatetimeIndex and index.freq is None):
        return type(index)._simple_new(_values(rows, index._values, 0), index.name)
    elif not is_of_frame and getattr(index, "freq", None) is not None:  # which this keeps less often
        return index[truths_of(rows.subset)]
    return index.take(rows.positions)


def filtered(rows: Rows, data: Any) -> Any:
    rows.require_shape(data.shape, "data")
    if not hasattr(data, "_mgr"):
        return _index(rows, data) if isinstance(data, sys.modules["pandas"].Index) else _values(rows, data, 0)
    manager = data._mgr
    blocks = [
        block.make_block_same_class(_values(rows, block.values, block.values.ndim - 1))
        for block in manager.blocks
    ]
    if data.ndim == 1:
        blocks[0].mgr_locs = type(blocks[0].mgr_locs)(slice(0, rows.subset.count))
    axes = [*(each.view() for each in manager.axes[:-1]), _index(rows, data.index, data.ndim == 2)]
    result = data._constructor_from_mgr(type(manager).from_blocks(blocks, axes), axes)
    if data.ndim == 1:
        result.name = data.name
    return result.__finalize__(data, method="take")
