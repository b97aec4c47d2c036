"""From a predicate's names, arrays and values to the subset of rows for which it is true.

The C library follows SQL and IEEE 754. Each test is lowered to terms that give, under those rules, what the
column's own library would.
"""

import gc
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsmith import _native
from opsmith._call import numbers
from opsmith._filter import bulk, dialects, kinds, labels, literals, objects, operands, referral
from opsmith._filter.dialects import Rounding
from opsmith._filter.literals import Misread, Scaled, Unrounded
from opsmith._filter.members import Many, Members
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
    Term,
    is_array,
    refuse_expression,
    term_text,
)
from opsmith._filter.rows import found, positions_of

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
        refuse_expression(source)
        raise UnknownColumn(f"there is no column {source!r}, since the data has no names; give col an array")
    return source


def names_in(source: object) -> tuple[str, ...]:
    """Of a column and then of fields within it, if that is what a term's source gives."""
    names = source if type(source) is tuple else (source,)
    for each in names:
        if not isinstance(each, str) or "\0" in each:
            return ()
    return names


def field_of(column: Any, names: Sequence[Any]) -> Any:
    """What the names lead to within any library's column of structs. With none, the column itself."""
    library = kinds.library_of(column)
    if names and library != "polars" and kinds.is_arrow(column):
        return operands.of_arrow(kinds.imported(column), tuple(names), dialects.OF_ARROW_DATA[library])
    for name in names:
        dtype = getattr(column, "dtype", None)
        if library == "polars":
            is_known = name in [each.name for each in getattr(dtype, "fields", ())]
            column = column.struct.field(name) if is_known else None
        elif library == "pandas" and hasattr(column, "struct"):
            column = column.struct.field(name) if name in dtype.pyarrow_dtype.names else None  # type: ignore[union-attr]
        elif library == "pandas" and dtype == np.dtype(object):  # as read_parquet gives structs
            is_known = any(type(each) is dict and name in each for each in column) or column.isna().all()
            column = (
                column.map(lambda each, name=name: each.get(name) if type(each) is dict else None)
                if is_known
                else None
            )
        else:
            column = (
                column[name]
                if name in (getattr(dtype, "names", None) or (column if type(column) is dict else ()))
                else None
            )
        if column is None:
            raise UnknownColumn(f"there is no field {name!r}")
    return column


class _Columns:
    """Finds and describes each of a predicate's columns once, since a stream can be read only once."""

    def __init__(self, find: Finder, aligner: labels.Aligner | None) -> None:
        self._find, self._aligner = find, aligner
        self._described: dict[object, Described] = {}

    def __getitem__(self, source: Any) -> Described:
        key = source if type(source) is str else id(source)
        if key not in self._described:
            try:
                column = self._find(source)
            except IndexError as error:
                raise UnknownColumn(str(error)) from None
            if type(column) is not Described:
                if labels.has_labels(column):
                    self._aligner = self._aligner or labels.Aligner()
                    column = self._aligner.aligned(column)
                column = operands.describe(column, "an array" if is_array(source) else ascii(source))
            self._described[key] = column
        return self._described[key]


def subset_for(
    terms: tuple[Term, ...], find: Finder = arrays_only, aligner: labels.Aligner | None = None
) -> _native.Subset:
    # The tuples of so many terms would set off collections of the program's whole heap, and are no garbage.
    pauses = len(terms) > 1000 and gc.isenabled()
    try:
        if pauses:
            gc.disable()
        return _subset_of_columns(terms, _Columns(find, aligner))
    finally:
        if pauses:
            gc.enable()


def _subset_of_columns(terms: tuple[Term, ...], columns: _Columns) -> _native.Subset:
    lowered = [[term] if term[0] >= AND else _lowered_or_referred(term, columns) for term in terms]
    try:
        return found([each for own in lowered for each in own])
    except (TypeError, ValueError):
        pass  # to learn which term it was
    for i, term in enumerate(terms):
        try:
            if term[0] < AND:
                found([*lowered[0], *lowered[i], _AND])
        except TypeError as error:
            lowered[i] = _referred(term, columns, error)
        except ValueError as error:
            raise ValueError(f"{term_text(term)}: {error}") from None
    return found([each for own in lowered for each in own])


def _lowered_or_referred(term: Term, columns: _Columns) -> Terms:
    test, source, other, values = term
    try:
        sides = [columns[source]] if other is None else [columns[source], columns[other]]
    except TypeError as error:
        raise TypeError(f"{term_text(term)}: {error}") from None
    try:
        if sides[0].data is None or sides[-1].data is None:
            raise TypeError("its dtype is not one of real numbers, times or strings")
        return _lowered(test, sides[0], values) if other is None else _pair(test, *sides)
    except TypeError as error:
        return _referred(term, columns, error)


def _referred(term: Term, columns: _Columns, refusal: TypeError) -> Terms:
    test, source, other, values = term
    mask, advice = None, ""
    try:
        if type(refusal) is not Misread:
            mask = referral.mask_for(test, columns[source], None if other is None else columns[other], values)
    except Misread as error:
        advice = f"; {error}"
    if mask is None or not is_array(mask):
        raise TypeError(f"{term_text(term)}: {refusal}{advice}") from None
    return [_by_sql(TRUE, operands.describe(mask, "a mask"), ())]


def _mask(truths: Any, nulls: Any = None) -> Term:
    return (TRUE, Operand(np.asarray(truths, bool), ("an array",), nulls), None, ())


def _lowered(test: int, column: Described, values: Any) -> Terms:
    dialect = column.dialect
    if test == NULL:
        return [_is_missing(column)]
    if test == IN:
        return _is_in(column, Members(values) if type(values) is tuple else values)
    if test > IN:
        return [_by_sql(test, column, ())]
    if test >= LT:
        _refuse_own_order(column)
    given = _literals(column, values, dialect.rounds_literals)
    if None in given:
        raise Misread("a comparison with a null is never true; test for null instead")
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
    if type(value) not in (float, int) and literals.is_decimal(value) and value.is_finite():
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
        known = [each for each in given if each is not None]
        codes = _codes_where(data, _by_sql(test, data.categories, known))
        return (
            (IN, data.codes, None, (*codes.tolist(), None))
            if len(known) < len(given)
            else (IN, data.codes, Operand(codes), ())
        )
    if data is None:
        raise TypeError("its categories are not real numbers, times or strings")
    if type(data) is Objects:
        return _mask(objects.tested(test, data, given), data.nulls)
    if Unrounded in map(type, given):
        relations = ["ge", "le"] if test == BETWEEN else [_RELATIONS[test]] * len(given)
        given = [
            literals.exact(numbers.float_for(relation, each.number)) if type(each) is Unrounded else each
            for relation, each in zip(relations, given, strict=True)
        ]
    return (test, data, None, tuple(given))


def _codes_where(data: Coded, test_of_categories: Term) -> Any:
    return positions_of(found([test_of_categories])) + data.first_code


def _refuse_own_order(column: Described) -> None:
    """Leaves it to the library to order categories as it was told, or to say that they have no order."""
    if type(column.data) is Operand and column.format not in ("vu", "u", "U"):
        return
    dtype = getattr(column.source, "dtype", None)
    if getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum":
        raise TypeError("the categories have an order of their own, which only they are compared by")
    if column.dialect is dialects.PANDAS_CATEGORY and column.source.categories.inferred_type in (
        "string",
        "bytes",
    ):
        raise TypeError("the categories have no order; use is_in, or .cat.as_ordered()")


def _in_bulk(column: Described, members: bulk.Bulk) -> Term:
    data = column.data
    if type(data) is Coded:
        return (IN, data.codes, Operand(_codes_where(data, _in_bulk(data.categories, members))), ())
    if type(data) is Objects:
        return _mask(objects.tested(IN, data, members), data.nulls)
    return (IN, data, members, ()) if type(members) is Operand else (IN, data, None, members)


def _is_in(column: Described, members: Members | Many) -> Terms:
    dialect, typed = column.dialect, members.typed
    rounds = "none" if dialect.rounds_members == "untyped" and typed is not None else dialect.rounds_members
    if type(column.data) is Objects and kinds.library_of(typed) == "polars":
        members = Many(list(typed), typed)  # as Python's own objects
    bulks, rest = bulk.parted(members, column, rounds) if isinstance(members, Many) else ([], members)
    given = _literals(column, rest, rounds)
    ordinary = (
        given
        if dialect is dialects.SQL
        else [each for each in given if each is not None and not literals.is_nan(each)]
    )
    parts = [[_in_bulk(column, each)] for each in bulks]
    if ordinary or not parts:
        parts.append(
            _in_arrows_set(column, ordinary)
            if dialect.uses_arrow_compute
            else [_by_sql(IN, column, ordinary)]
        )
    terms = [each for part in parts for each in part] + [_OR] * (len(parts) - 1)
    if len(ordinary) == len(given):
        return _where_null(terms, column, False) if dialect.searches_missing else terms
    if column.is_float and _nan_is_member(dialect, given, typed):
        terms += [_by_sql(NAN, column, ()), _OR]
    if not dialect.searches_missing:
        return terms
    finds = _missing_found(column, given, list(members) if typed is None else typed)
    if isinstance(finds, np.ndarray):
        return [*_where_null(terms, column, False), _mask(finds), _OR]
    return [*terms, _is_missing(column), _OR] if finds else _where_null(terms, column, False)


def _in_arrows_set(column: Described, members: list[Any]) -> Terms:
    """Arrow looks a float up by its bits, so a zero finds only the zeros of its own sign."""
    zeros = [each for each in members if type(each) in (int, float) and each == 0] if column.is_float else []
    if not zeros:
        return [_by_sql(IN, column, members)]
    pa, operand = sys.modules["pyarrow"], column.data
    assert type(operand) is Operand
    floats = operands.as_pyarrow(operand)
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
        marks, finds = np.asarray(source)[nulls], np.zeros(nulls.shape, bool)
        if dialect is dialects.NUMPY:
            finds[nulls] = [each is None and None in given for each in marks]
        else:
            finds[nulls] = sys.modules["pandas"].Series(marks, dtype=object).isin(values)
        return finds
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
        raise Misread("periods are compared only with periods of the same frequency")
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
