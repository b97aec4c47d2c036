"""A subset's rows of arrays and of tables."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._call.declarations import Declaration
from opsmith._call.eager import GIVING_NDARRAYS
from opsmith._filter import kinds

_NONZERO, _WHERE = Declaration("nonzero").native, Declaration("where").native


def found(lowered: list[Any]) -> _native.Subset:
    """Where terms whose columns are Operands are true."""
    subset = _native.find_subset(tuple(lowered), True)
    if subset is None:
        raise TypeError("a column has a dtype that cannot be tested")
    return subset


def positions_of(subset: _native.Subset) -> NDArray[np.int64]:
    """For one of rank 1."""
    return _NONZERO.call(GIVING_NDARRAYS, (subset, None)).reshape(-1)  # type: ignore[no-any-return]


def truths_of(subset: _native.Subset) -> NDArray[np.bool_]:
    return _WHERE.call(GIVING_NDARRAYS, (subset, True, False, None))  # type: ignore[no-any-return]


class Rows:
    def __init__(self, subset: _native.Subset) -> None:
        self.subset = subset

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        return positions_of(self.subset)

    def require_shape(self, shape: tuple[int, ...], name: str) -> None:
        own = self.subset.shape
        if len(own) != 1 or shape[:1] != own:
            raise ValueError(
                f"where has shape {own}; expected one value for each row of {name}, of shape {shape}"
            )

    def of_array(self, array: Any, axis: int = 0) -> Any:
        result = self.subset.rows_of(array, axis)
        return array.take(self.positions, axis) if result is None else result

    def of_arrow(self, producer: Any, column: _native.ArrowChunks | None = None) -> Any:
        """`column` is the producer's data, if that has been taken already."""
        column = kinds.imported(producer) if column is None else column
        self.subset.filter(column)
        return kinds.exported_like(producer, column)
