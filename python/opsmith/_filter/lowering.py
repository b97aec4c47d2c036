"""From a predicate's names, arrays and values to the subset of rows for which it is true.

The C library follows SQL and IEEE 754. Each test is lowered to terms that give, under those rules, what the
column's own library would.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsmith import _native
from opsmith._call import numbers
from opsmith._filter import dialects, kinds, labels, literals, objects, operands
from opsmith._filter.dialects import Rounding
from opsmith._filter.literals import Scaled, Unrounded
from opsmith._filter.operands import Coded, Described, Objects, Operand
from opsmith._filter.predicates import (
    AND,
    BETWEEN,
    EQ,
    GE,
    GT,
    IN,
    LE,
    LT,
    NAN,
    NE,
    NOT,
    NULL,
    OR,
    TRUE,
    Members,
    Term,
    is_array,
    term_text,
)
from opsmith._filter.rows import positions_of

Finder = Callable[[Any], Any]
"""Gives the column that a term's name or array stands for, perhaps already Described."""

Terms = list[Term]

_AND, _OR, _NOT = (AND,), (OR,), (NOT,)
_RELATIONS = {EQ: "eq", NE: "ne", LT: "lt", LE: "le", GT: "gt", GE: "ge", IN: "eq"}


class UnknownColumn(KeyError, ValueError):
    """A bad argument, for which pandas and a dict raise KeyError."""

    def __str__(self) -> str:
        return str(self.args[0])


def arrays_only(source: object) -> object:
    if not is_array(source):
        raise UnknownColumn(f"there is no column {source!r}, since the data has no names; give col an array")
    return source


def subset_for(
    terms: tuple[Term, ...], find: Finder = arrays_only, aligner: labels.Aligner | None = None
) -> _native.Subset:
    described: dict[object, Described] = {}  # a stream can be read only once
    rows = aligner or labels.Aligner()

    def column(source: Any) -> Described:
        key = source if type(source) is str else id(source)
        if key not in described:
            found = find(source)
            if type(found) is not Described:
                found = rows.aligned(found) if labels.has_labels(found) else found
                found = operands.describe(found, "an array" if is_array(source) else ascii(source))
            described[key] = found
        return described[key]

    lowered: list[Terms] = []
    for term in terms:
        if term[0] >= AND:
            lowered.append([term])
            continue
        test, source, other, values = term
        try:
            own = column(source)
            lowered.append(_lowered(test, own, values) if other is None else _pair(test, own, column(other)))
        except TypeError as error:
            raise TypeError(f"{term_text(term)}: {error}") from None
    try:
        return _found([each for own in lowered for each in own])
    except IndexError as error:
        raise UnknownColumn(str(error)) from None
    except (TypeError, ValueError):
        _blame(terms, lowered)
        raise


def _blame(terms: tuple[Term, ...], lowered: list[Terms]) -> None:
    """Names the first term that the C library refuses, which knows only some columns by name."""
    for term, own in zip(terms, lowered, strict=True):
        try:
            if term[0] < AND:
                _found([*lowered[0], *own, _AND])
        except (TypeError, ValueError) as error:
            raise type(error)(f"{term_text(term)}: {error}") from None


def _found(terms: Terms) -> _native.Subset:
    subset = _native.find_subset(tuple(terms), True)
    if subset is None:
        raise TypeError("a column has a dtype that cannot be tested")
    return subset


def _mask(truths: Any, nulls: Any = None) -> Term:
    return (TRUE, Operand(np.asarray(truths, bool), "an array", nulls), None, ())


def _lowered(test: int, column: Described, values: tuple[Any, ...]) -> Terms:
    dialect = column.dialect
    if test == NULL:
        return [_is_missing(column)]
    if test == IN:
        return _is_in(column, values if type(values) is Members else Members(values))
    if test > IN:
        return [_by_sql(test, column, ())]
    given = _literals(column, values, dialect.rounds_literals)
    if None in given:
        raise TypeError("a comparison with a null is never true; test for null instead")
    is_nan = literals.is_nan(given[0])
    if is_nan and dialect is dialects.PANDAS_ARROW:  # which takes it for a null
        return [_by_sql(IN, column, (None,))]
    if dialect.nan_is_greatest and type(column.data) is Operand and not literals.is_time(given[0]):
        if is_nan and test not in (GT, LE):
            return [_by_sql(NAN, column, ()), *[_NOT] * (test in (NE, LT))]
        if is_nan:  # in IEEE 754 these are false and true for every row
            return [_by_sql(EQ if test == GT else NE, column, given)]
        if column.is_float and test in (GT, GE):
            return [_by_sql(LE if test == GT else LT, column, given), _NOT]
    terms = [_by_sql(test, column, given)]
    if not dialect.compares_missing:
        return terms
    # In NumPy's StringDType, a mark like NaN is not even unequal.
    differs = dialect is not dialects.NUMPY or getattr(column.source.dtype, "na_object", None) is None
    return _where_null(terms, column, test == NE and differs)


def _is_missing(column: Described) -> Term:
    data = column.data
    if type(data) is Objects:
        return _mask(np.zeros(data.values.shape, bool) if data.nulls is None else data.nulls)
    if type(data) is Coded:
        return (NULL, data.codes, None, ())
    return (NAN if _marks_with_nan(column) else NULL, data, None, ())


def _marks_with_nan(column: Described) -> bool:
    data = column.data
    return column.dialect.nan_is_missing and column.is_float and type(data) is Operand and data.nulls is None


def _where_null(terms: Terms, column: Described, truth: bool) -> Terms:
    """The terms, but with that truth where the column is null."""
    data: Any = column.data.codes if type(column.data) is Coded else column.data
    if not isinstance(data.values, _native.ArrowChunks) and data.nulls is None:
        return terms
    is_null = _is_missing(column)
    return [*terms, is_null, _OR] if truth else [*terms, is_null, _NOT, _AND]


def _literals(column: Described, values: Sequence[Any], rounds: Rounding) -> list[Any]:
    """The values as `_by_sql` takes them for that column, with None for a null."""
    if type(column.data) is Coded:
        return _literals(column.data.categories, values, rounds)
    if type(column.data) is Objects:
        return [objects.as_object(each, column.dialect.library == "numpy") for each in values]
    if column.extension:
        values = [literals.as_stored(each, column.extension) for each in values]
    if not column.is_float:
        return [literals.native_literal(each) for each in values]
    return [_beside_floats(each, column.dialect, rounds) for each in values]


def _beside_floats(value: Any, dialect: dialects.Dialect, rounds: Rounding) -> object:
    if type(value) is not float and literals.is_decimal(value) and value.is_finite():
        if dialect.uses_arrow_compute or dialect is dialects.POLARS:
            value = np.float64(value)
        elif dialect.library in ("numpy", "pandas"):
            return Unrounded(value)
    literal = literals.native_literal(value)
    if rounds == "none" and type(literal) is float:
        return literals.exact(literal)
    is_exact_float = (
        type(literal) is Scaled and literal.unit[0] == literals.EXACT and type(literal.value) is float
    )
    return literal.value if rounds == "all" and is_exact_float else literal  # type: ignore[attr-defined]


def _by_sql(test: int, column: Described, given: Sequence[Any]) -> Term:
    """One term, under SQL's rules. `given` is from `_literals`."""
    data = column.data
    if type(data) is Coded:
        if LT <= test <= BETWEEN:
            _refuse_own_order(column)
        known = [each for each in given if each is not None]
        codes = positions_of(_found([_by_sql(test, data.categories, known)])) + data.first_code
        return (IN, data.codes, None, (*codes.tolist(), *[None] * (len(known) < len(given))))
    if type(data) is Objects:
        return _mask(objects.tested(test, data, given), data.nulls)
    if Unrounded in map(type, given):
        relations = ["ge", "le"] if test == BETWEEN else [_RELATIONS[test]] * len(given)
        given = [
            literals.exact(numbers.float_for(relation, each.number)) if type(each) is Unrounded else each
            for relation, each in zip(relations, given, strict=True)
        ]
    return (test, data, None, tuple(given))


def _refuse_own_order(column: Described) -> None:
    if type(column.data) is Coded and getattr(column.source, "ordered", False):
        raise TypeError("the categories have an order of their own; use is_in, or compare the codes")


def _is_in(column: Described, members: Members) -> Terms:
    dialect, typed = column.dialect, members.typed
    rounds = "none" if dialect.rounds_members == "untyped" and typed is not None else dialect.rounds_members
    reads_objects = type(column.data) is Objects and kinds.library_of(typed) == "polars"
    given = _literals(column, typed if reads_objects else members, rounds)
    if dialect is dialects.SQL:
        return [_by_sql(IN, column, given)]
    ordinary = [each for each in given if each is not None and not literals.is_nan(each)]
    terms = (
        _in_arrows_set(column, ordinary) if dialect.uses_arrow_compute else [_by_sql(IN, column, ordinary)]
    )
    if len(ordinary) == len(given):
        return _where_null(terms, column, False) if dialect.searches_missing else terms
    if column.is_float and _nan_is_member(dialect, given, typed):
        terms += [_by_sql(NAN, column, ()), _OR]
    if not dialect.searches_missing:
        return terms
    found = _missing_found(column, given, list(members) if typed is None else typed)
    if isinstance(found, np.ndarray):
        return [*_where_null(terms, column, False), _mask(found), _OR]
    return [*terms, _is_missing(column), _OR] if found else _where_null(terms, column, False)


def _in_arrows_set(column: Described, members: list[Any]) -> Terms:
    """Arrow looks a float up by its bits, so a zero finds only the zeros of its own sign."""
    zeros = [each for each in members if type(each) in (int, float) and each == 0] if column.is_float else []
    if not zeros:
        return [_by_sql(IN, column, members)]
    pa, operand = sys.modules["pyarrow"], column.data
    assert type(operand) is Operand
    floats = pa.chunked_array(operand.values)
    if operand.name is not None:
        floats = floats.flatten()[floats.type.get_field_index(operand.name)]
    floats = floats.cast(getattr(floats.type, "value_type", floats.type))  # out of any dictionary
    width = floats.type.byte_width
    integer = pa.from_numpy_dtype(f"i{width}")
    bits = Operand(kinds.imported(pa.chunked_array([each.view(integer) for each in floats.chunks], integer)))
    zero_bits = tuple(np.array(zeros, f"f{width}").view(f"i{width}").tolist())
    return [_by_sql(IN, column, [each for each in members if each != 0]), (IN, bits, None, zero_bits), _OR]


def _nan_is_member(dialect: dialects.Dialect, given: list[Any], typed: Any) -> bool:
    """Whether a NaN among the members finds the NaN that is a value, and not the mark of a missing one."""
    if dialect.library in ("numpy", "torch") or dialect.nan_is_missing:
        return False
    reals = (each for each in given if not literals.is_time(each))
    return any(map(literals.is_nan, reals)) and not _nan_means_null(dialect, typed)


def _nan_means_null(dialect: dialects.Dialect, typed: Any) -> bool:
    """It does on its way from pandas into Arrow."""
    is_arrow_already = kinds.is_arrow(typed) or hasattr(getattr(typed, "dtype", None), "pyarrow_dtype")
    is_from_pandas = "pandas" in (dialect.library, kinds.library_of(typed))
    return dialect.uses_arrow_compute and is_from_pandas and not is_arrow_already


def _missing_found(column: Described, given: list[Any], values: Any) -> Any:
    """Whether a set with a missing member finds the missing rows, or a mask of those that it finds.

    pandas has a different answer for each dtype and each of None, NaN, NA and NaT, so it is asked.
    """
    dialect, source, data = column.dialect, column.source, column.data
    if dialect is dialects.PYARROW:
        return None in given or _nan_means_null(dialect, values)
    nulls = getattr(data, "nulls", None)
    if nulls is not None and getattr(source.dtype, "name", "") == "object":
        marks, found = np.asarray(source)[nulls], np.zeros(nulls.shape, bool)
        if dialect is dialects.NUMPY:
            found[nulls] = [each is None and None in given for each in marks]
        else:
            found[nulls] = sys.modules["pandas"].Series(marks, dtype=object).isin(values)
        return found
    if dialect is dialects.NUMPY:
        return source.dtype.kind in "mM" and None in given
    if isinstance(source, np.ndarray) and source.dtype.kind in "biu":
        return False
    one_missing = sys.modules["pandas"].Series(source[:0], copy=False).reindex([0])
    try:
        return bool(one_missing.isin(values).iloc[0])
    except (TypeError, ValueError, NotImplementedError):  # pandas has no answer for these types
        return True


def _pair(test: int, column: Described, other: Described) -> Terms:
    if test >= LT:
        _refuse_own_order(column)
        _refuse_own_order(other)
    # These two read the other column as a NumPy array, in which NaN marks what is missing.
    converts_other = column.dialect is dialects.PANDAS_CATEGORY or (
        type(column.source).__name__ == "SparseArray" and other.dialect is dialects.PANDAS_ARROW
    )
    sides = column, other = operands.decoded(column), operands.decoded(other)
    is_periods = [each.extension is not None and each.extension[0] == b"pandas.period" for each in sides]
    if any(is_periods) and column.extension != other.extension:
        raise TypeError("periods are compared only with periods of the same frequency")
    is_two_valued = converts_other or (column.dialect.compares_missing and other.dialect.compares_missing)
    if type(column.data) is Objects or type(other.data) is Objects:
        truths, nulls = objects.compared(test, column.data, other.data)
        if column.dialect is other.dialect is dialects.NUMPY and test <= NE:  # where None equals None
            nones = [np.fromiter((x is None for x in each.source[nulls]), bool) for each in sides]
            truths[nulls] = (nones[0] & nones[1]) == (test == EQ)
        elif is_two_valued:
            truths[nulls] = test == NE
        return [_mask(truths, None if is_two_valued else nulls)]
    if column.dialect.nan_is_greatest or other.dialect.nan_is_greatest:
        return _pair_with_nan_greatest(test, column, other)
    if is_two_valued:
        terms: Terms = [(test, column.data, other.data, ())]
        return _where_null(_where_null(terms, column, test == NE), other, test == NE)
    if any(each.dialect in (dialects.PANDAS_ARROW, dialects.PANDAS_NULLABLE) for each in sides):
        column, other = map(_with_nan_as_null, sides)
    return [(test, column.data, other.data, ())]


def _with_nan_as_null(column: Described) -> Described:
    """Beside a nullable dtype, pandas reads a NumPy array's NaN and NaT as NA."""
    data = column.data
    if not (column.dialect.compares_missing and type(data) is Operand and type(data.values) is np.ndarray):
        return column
    marks = data.values != data.values if data.unit is literals.NO_UNIT else data.values == -(2**63)
    return column._replace(data=data._replace(nulls=marks if data.nulls is None else marks | data.nulls))


def _pair_with_nan_greatest(test: int, column: Described, other: Described) -> Terms:
    """As EQ or LT, perhaps swapped and negated."""
    left, right = (other, column) if test in (GT, LE) else (column, other)
    terms: Terms = [(EQ if test <= NE else LT, left.data, right.data, ())]
    if right.is_float and (left.is_float or test > NE):
        left_is_nan = [_by_sql(NAN, left, ()), *[_NOT] * (test > NE)]
        terms += [_by_sql(NAN, right, ()), *left_is_nan, _AND, _OR]
    return [*terms, *[_NOT] * (test in (NE, LE, GE))]
