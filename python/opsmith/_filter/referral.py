"""A test that Opsmith cannot make is referred to the column's own library, which gives a mask."""

import operator
import sys
import warnings
from typing import Any

import numpy as np

from opsmith._filter import literals, operands
from opsmith._filter.literals import Misread
from opsmith._filter.operands import Coded, Described, Operand
from opsmith._filter.predicates import BETWEEN, GE, IN, LE, LT, NAN, NE, NULL, TRUE

_RELATIONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_ARROW_RELATIONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")


def mask_for(test: int, column: Described, other: Described | None, values: Any) -> Any:
    """None if the library has no answer either, or if the column belongs to none."""
    library = column.dialect.library
    if library not in _ASKERS or test == TRUE or (other and other.dialect.library not in (library, "numpy")):
        return None
    ask = _ASKERS[library]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            own = own_column(column)
            given = [own_column(other)] if other else values
            if test == IN:
                given = [list(values) if getattr(values, "typed", None) is None else values.typed]
            if (test <= NE or test == IN) and _is_time(column):
                _refuse_misreading(test, ask, own, other, list(values))
            if test == BETWEEN:
                both = sys.modules["pyarrow.compute"].and_ if library == "pyarrow" else operator.and_
                return both(ask(GE, own, given[0]), ask(LE, own, given[1]))
            return ask(test, own, given[0] if given else None)
    except (Misread, MemoryError, KeyboardInterrupt):
        raise
    except BaseException:  # each library has errors of its own, and Polars' panics are not even Exceptions
        return None


def _is_time(column: Described) -> bool:
    data = column.data
    if type(data) is Coded:
        return _is_time(data.categories)
    return column.format.startswith(("td", "tt", "ts", "tD")) or (
        type(data) is Operand and data.unit[0] >= literals.INSTANT
    )


def _refuse_misreading(test: int, ask: Any, own: Any, other: Described | None, values: list[Any]) -> None:
    """NumPy and pandas find a time unequal to one that they cannot read, as text or in another kind of zone.
    Whether they can order the two tells that."""
    suspects = [own_column(other)] if other and _is_time(other) else []
    suspects += [each for each in values if isinstance(each, literals.TEXTS + literals.TIMES)]
    if not suspects or not hasattr(own, "dtype") or hasattr(own, "get_chunks"):
        return
    if test == IN:
        raise Misread("give the values as times of the column's own kind")
    plain = own.astype(own.cat.categories.dtype) if hasattr(own, "cat") else own
    try:
        ask(LT, plain, suspects[0])
    except (TypeError, ValueError):
        raise Misread("give a time of the column's own kind") from None


def own_column(column: Described) -> Any:
    """As its library holds it."""
    library, source, data = column.dialect.library, column.source, column.data
    if library == "pandas":
        return sys.modules["pandas"].Series(source, dtype=source.dtype, copy=False)
    if source is not None:
        return source
    operand = data.codes if type(data) is Coded else data
    assert type(operand) is Operand
    return operands.as_pyarrow(operand)


def _ask_numpy(test: int, column: Any, value: Any) -> Any:
    if test == NULL:
        return np.ma.getmaskarray(column)
    if test == IN:
        return np.ma.array(np.isin(column, value), mask=np.ma.getmask(column))
    return np.isnan(column) if test == NAN else _RELATIONS[test](column, value)


def _ask_pandas(test: int, column: Any, value: Any) -> Any:
    if test == NAN:
        return None
    return (
        column.isna()
        if test == NULL
        else column.isin(value)
        if test == IN
        else _RELATIONS[test](column, value)
    )


def _ask_polars(test: int, column: Any, value: Any) -> Any:
    pl = sys.modules["polars"]
    own = pl.first()
    if test == IN:
        test_of = own.is_in(value.implode() if isinstance(value, pl.Series) else value)
    else:
        test_of = (
            own.is_null() if test == NULL else own.is_nan() if test == NAN else _RELATIONS[test](own, value)
        )
    return column.to_frame().select(test_of).to_series()


def _ask_pyarrow(test: int, column: Any, value: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    if test == IN:
        return pc.is_in(column, value if isinstance(value, pa.Array | pa.ChunkedArray) else pa.array(value))
    if test in (NULL, NAN):
        return pc.is_null(column) if test == NULL else pc.is_nan(column)
    return getattr(pc, _ARROW_RELATIONS[test])(column, value)


_ASKERS = {"numpy": _ask_numpy, "pandas": _ask_pandas, "polars": _ask_polars, "pyarrow": _ask_pyarrow}
