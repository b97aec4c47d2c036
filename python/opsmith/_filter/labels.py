"""pandas pairs rows by their labels, and Opsmith by their positions. Here the two are made to agree, or the
call is refused."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from numpy import ndarray

from opsmith._call.declarations import Declaration
from opsmith._filter.predicates import AND, Predicate

_FROM_SOURCE = ("index_copy", "index_add")


def has_labels(value: object) -> bool:
    pd = sys.modules.get("pandas")
    return pd is not None and isinstance(value, (pd.Series, pd.DataFrame))


def _refusal(what: str) -> ValueError:
    return ValueError(
        f"{what}, so pandas would pair other elements than their positions do; "
        "reindex one, or pass its .to_numpy()"
    )


class Aligner:
    """Brings a predicate's Series into the order of the data's rows."""

    def __init__(self, data: Iterable[object] = ()) -> None:
        self._data: Iterable[Any] = data
        self._first: Any = None

    def aligned(self, series: Any) -> Any:
        if self._first is None:
            self._indexes = [each.index for each in self._data if has_labels(each)]
            self._first = self._indexes[0] if self._indexes else series.index
            if not all(self._first.equals(each) for each in self._indexes[1:]):
                raise _refusal("the indexes of data's items differ, and cannot be aligned")
        if series.index.equals(self._first):
            return series
        if not (self._indexes and series.index.is_unique and self._first.isin(series.index).all()):
            raise _refusal("a Series cannot be aligned with the index of the others")
        return series.reindex(self._first)


def _axes_of(value: Any) -> Sequence[Any]:
    if isinstance(value, Predicate):  # whose Series agree with each other, or are refused later
        sources = [each for term in value.terms if term[0] < AND for each in term[1:3]]
        value = next((each for each in sources if has_labels(each)), None)
    return value.axes if has_labels(value) else ()


def require_aligned(op: Declaration, arguments: Sequence[Any]) -> None:
    """Refuses an operator's call if axes that it pairs by position have different labels."""
    if len(op.inputs) == 2 and type(arguments[0]) is ndarray:
        return
    seen: dict[int, tuple[str, Any]] = {}
    for position in op.inputs:
        name, argument = op.parameters[position].name, arguments[position]
        are_several = isinstance(argument, (list, tuple)) and position == 0 and op.name in ("cat", "compress")
        for each in argument if are_several else (argument,):
            axes = _axes_of(each)
            for axis, key in _paired_axes(op, arguments, name, len(axes)).items() if axes else ():
                first_name, first = seen.setdefault(key, (name, axes[axis]))
                if not first.equals(axes[axis]):
                    raise _refusal(f"{op.name}: the index or columns of {name} differ from {first_name}'s")


def _paired_axes(op: Declaration, arguments: Sequence[Any], name: str, rank: int) -> dict[int, int]:
    """For each axis of the input `name` that meets another input's, a key that those axes share."""
    axes = range(rank)
    dims = [arguments[i] for i in op.attributes if op.parameters[i].name == "dim"]
    if op.name in ("isin", "searchsorted"):
        return {axis: axis for axis in axes[:-1]} if op.name == "searchsorted" and len(axes) > 1 else {}
    if not dims:  # the inputs broadcast, but for a source that is read flat
        return {} if name == "source" else {axis: axis - rank for axis in axes}
    if op.name == "compress":
        mask_rank = len(_axes_of(arguments[1]))
        first = 0 if name == "mask" else dims[0] % rank
        return {axis: axis - first for axis in axes if 0 <= axis - first < mask_rank}
    if op.name in ("cat", "gather", "scatter_reduce") or (op.name in _FROM_SOURCE and name != "index"):
        return {axis: axis for axis in axes if axis != dims[0] % rank}
    return {}
