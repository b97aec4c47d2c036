"""A subset's rows of arrays and of tables."""

import sys
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._tables import kinds


class Rows:
    def __init__(self, subset: _native.Subset) -> None:
        self.subset = subset

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        return self.subset.nonzero()[:, 0]

    def require_shape(self, shape: tuple[int, ...], name: str) -> None:
        own = self.subset.shape
        if len(own) != 1 or shape[:1] != own:
            raise ValueError(
                f"where has shape {own}; expected one value for each row of {name}, of shape {shape}"
            )

    def of_array(self, array: Any, axis: int = 0) -> Any:
        result = self.subset.compress(array, axis)
        return array.take(self.positions, axis) if result is None else result

    def of_arrow(self, producer: Any, column: _native.ArrowChunks | None = None) -> Any:
        """`column` is the producer's data, if that has been taken already."""
        column = kinds.imported(producer) if column is None else column
        self.subset.filter(column)
        return kinds.exported_like(producer, column)

    @cached_property
    def _polars_mask(self) -> Any:
        return sys.modules["polars"].Series(self.subset.packed())

    def of_polars_series(self, series: Any) -> Any:
        """Polars gives out neither categories nor objects as they are, so it moves those itself."""
        pl = sys.modules["polars"]
        if isinstance(series.dtype, pl.Categorical | pl.Enum | pl.Object):
            return series.filter(self._polars_mask)
        return pl.Series(self.of_arrow(series))

    def of_polars(self, data: Any) -> Any:
        """A column at a time, since a frame's own export would first copy it into equal chunks."""
        self.require_shape(data.shape, "data")
        if not hasattr(data, "get_columns"):
            return self.of_polars_series(data)
        if data.width == 0:
            return data.head(self.subset.count)
        return sys.modules["polars"].DataFrame([self.of_polars_series(each) for each in data.get_columns()])
