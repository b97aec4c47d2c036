"""Parting a large set into what the C library takes whole, and the few members on which libraries differ."""

from typing import Any

import numpy as np

from opsmith import _native
from opsmith._filter import literals, members, operands
from opsmith._filter.dialects import Rounding
from opsmith._filter.members import Many
from opsmith._filter.operands import Coded, Described, Objects, Operand
from opsmith._filter.predicates import AND, EQ, NAN, NE, NOT, NULL
from opsmith._filter.rows import found, positions_of

Bulk = Operand | tuple[Any, ...]
"""Members that are neither missing nor NaN: a column, or values that need no conversion."""


def parted(many: Many, column: Described, rounds: Rounding) -> tuple[list[Bulk], list[Any]]:
    """The second part is as the values were given."""
    target = column.data.categories if type(column.data) is Coded else column
    if target.extension:
        return [], list(many)
    if type(many.values) is not list and type(target.data) is Operand:
        parts = _of_column(many.values, target, is_rounded=rounds == "all")
        if parts:
            return parts
    bulks: list[Bulk] = []
    rest: list[Any] = []
    values = many.values if type(many.values) is list else list(many)
    for kind, group in members.by_type(values).items():
        if kind in (str, bytes) or (kind is int and type(target.data) is Objects):
            bulks.append(tuple(group))
            continue
        array = members.as_array(kind, group) if type(target.data) is Operand else None
        is_rounded = rounds == "all" or (rounds == "untyped" and kind is float)
        more, odd = (array is not None and _of_column(array, target, is_rounded)) or ([], group)
        bulks += more
        rest += odd
    return bulks, rest


def _of_column(values: Any, target: Described, is_rounded: bool) -> tuple[list[Bulk], list[Any]] | None:
    given = operands.decoded(operands.describe(values, "values"))
    data = given.data
    if type(data) is not Operand or given.extension or (target.is_float and given.format.startswith("d:")):
        return None
    is_number = given.is_float or (data.unit is literals.NO_UNIT and given.format in "cCsSiIlLb")
    wanted: list[Any] = [(NULL, data, None, ()), (NOT,)]
    odd = _first_where(NULL, data, values)
    if given.is_float:
        wanted += [(NAN, data, None, ()), (NOT,), (AND,)]
        odd += _first_where(NAN, data, values)
    if target.is_float and target.dialect.uses_arrow_compute and is_number:  # which tells 0.0 from -0.0
        wanted += [(NE, data, None, (0,)), (AND,)]
        zeros = np.asarray(values)[positions_of(found([(EQ, data, None, (0,))]))].astype(float)
        odd += [-0.0 if each else 0.0 for each in np.unique(np.signbit(zeros))]
    if odd and isinstance(data.values, _native.ArrowChunks):
        found(wanted).filter(data.values, shares_views=True)
    elif odd:
        data = data._replace(values=found(wanted).rows_of(data.values, 0), nulls=None)  # type: ignore[arg-type]
    return [data._replace(unit=(literals.EXACT, 1, 1)) if given.is_float and not is_rounded else data], odd


def _first_where(test: int, data: Operand, values: Any) -> list[Any]:
    rows = found([(test, data, None, ())])
    first = rows.span[0]
    return list(members.listed(values[first : first + 1])) if rows.count else []
