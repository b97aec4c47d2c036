"""From a predicate's names, arrays and values to the subset of rows for which it is true."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from opsmith import _native
from opsmith._tables import literals, operands
from opsmith._tables.literals import EitherSide
from opsmith._tables.operands import Coded, Described, Objects, Operand
from opsmith._tables.predicates import (
    AND,
    BETWEEN,
    EQ,
    GE,
    IN,
    LT,
    NAN,
    NE,
    NULL,
    TRUE,
    Term,
    is_array,
    term_text,
)

Finder = Callable[[Any], Any]
"""Gives the column that a term's name or array stands for, perhaps already as an Operand."""

_RELATIONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


class UnknownColumn(KeyError, ValueError):
    """A bad argument, for which pandas and a dict raise KeyError."""

    def __str__(self) -> str:
        return str(self.args[0])


def arrays_only(source: object) -> object:
    if not is_array(source):
        raise UnknownColumn(f"there is no column {source!r}, since the data has no names; give col an array")
    return source


def subset_for(terms: tuple[Term, ...], find: Finder = arrays_only) -> _native.Subset:
    described: dict[object, Described] = {}  # a stream can be read only once

    def column(source: Any) -> Described:
        key = source if type(source) is str else id(source)
        if key not in described:
            found = find(source)
            own = found if type(found) is Operand else operands.describe(found)
            if type(own) is Operand and type(own.values) is np.ndarray:
                label = "an array" if is_array(source) else ascii(source)
                own = Operand(own.values, label, own.nulls, own.unit)
            described[key] = own
        return described[key]

    settled = []
    for term in terms:
        try:
            if term[0] < AND:
                test, source, other, values = term
                term = _settled(test, column(source), None if other is None else column(other), values)
        except TypeError as error:
            raise TypeError(f"{term_text(term)}: {error}") from None
        settled.append(term)
    try:
        return _found(tuple(settled))
    except IndexError as error:
        raise UnknownColumn(str(error)) from None
    except (TypeError, ValueError):
        _blame(terms, settled)
        raise


def _blame(terms: tuple[Term, ...], settled: list[Term]) -> None:
    """Names the first term that the library refuses, which knows only some columns by name."""
    for term, own in zip(terms, settled, strict=True):
        try:
            if term[0] < AND:
                _found((settled[0], own, (AND,)))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{term_text(term)}: {error}") from None


def _found(settled: tuple[Term, ...]) -> _native.Subset:
    subset = _native.find_subset(settled, True)
    if subset is None:
        raise TypeError("a column has a dtype that cannot be tested")
    return subset


def _settled(test: int, column: Described, other: Described | None, values: tuple[Any, ...]) -> Term:
    for each in (column, other):
        if type(each) is Coded and LT <= test <= BETWEEN and getattr(each.whole, "ordered", False):
            raise TypeError("the categories have an order of their own; use is_in, or compare the codes")
    if other is not None:
        column, other = (operands.decoded(each) if type(each) is Coded else each for each in (column, other))
        if type(column) is Objects or type(other) is Objects:
            return _pair_by_numpy(test, column, other)
        return (test, column, other, ())
    if isinstance(column, Coded):
        return _by_categories(test, column, values)
    if isinstance(column, Objects):
        return _by_numpy(test, column, values)
    given = [literals.settled(each) for each in values]
    if EitherSide in map(type, given):
        return _beside_huge(test, column, given)
    return (test, column, None, tuple(given))


def _beside_huge(test: int, column: Operand, given: list[Any]) -> Term:
    """No value of any column lies between the two sides."""
    for i, each in enumerate(given):
        if type(each) is not EitherSide:
            continue
        if test in (EQ, NE, IN):
            given[i] = each.below if each.below == each.above else np.nan
        else:
            given[i] = each.above if test in (LT, GE) or (test == BETWEEN and i == 0) else each.below
    return (test, column, None, tuple(given))


def _by_categories(test: int, column: Coded, values: tuple[Any, ...]) -> Term:
    if test == NULL:
        return (NULL, column.codes, None, ())
    term = _settled(test, operands.describe(column.categories), None, values)
    codes = _found((term,)).nonzero()[:, 0].tolist()
    unknown = [None] * (test == IN and any(literals.settled(each) is None for each in values))
    return (IN, column.codes, None, (*codes, *unknown))


def _as_mask(truths: Any, nulls: Any) -> Term:
    return (TRUE, Operand(np.asarray(truths, bool), "an array", nulls), None, ())


def _by_numpy(test: int, column: Objects, values: tuple[Any, ...]) -> Term:
    array, nulls = column
    if test == NULL:
        return _as_mask(np.zeros(array.shape, bool) if nulls is None else nulls, None)
    values = tuple(each for each in values if test != IN or not isinstance(each, float) or each == each)
    known = [each for each in values if literals.settled(each) is not None]
    if len(known) < len(values) and test != IN:
        raise TypeError("a comparison with a null is never true; test for null instead")
    rows = ... if nulls is None or not nulls.any() else ~nulls
    present, truths = array[rows], np.zeros(array.shape, bool)
    first: Any = present.flat[0] if present.size > 0 else None
    is_text = array.dtype.kind != "O" or isinstance(first, str | bytes)
    if hasattr(first, "as_tuple"):  # a Decimal, which equals the float that it rounds to
        known = [type(first)(str(each)) if isinstance(each, float) else each for each in known]
    if is_text and (test not in (EQ, NE, IN) or not all(isinstance(each, str | bytes) for each in known)):
        raise TypeError("it holds a string, which is tested only for equality with a string")
    if test == IN:
        members = set(_in_kind_of(array, known))
        found = np.fromiter(map(members.__contains__, present.ravel().tolist()), bool, present.size)
        truths[rows] = found.reshape(present.shape)
        nulls = nulls if len(known) == len(values) else ~truths
    elif test == BETWEEN:
        truths[rows] = (present >= known[0]) & (present <= known[1])
    elif test < BETWEEN:
        literal = np.array(_in_kind_of(array, known)[0], object if array.dtype.kind == "O" else None)
        truths[rows] = _RELATIONS[test](present, literal)
    elif test != NAN and present.size > 0:
        raise TypeError("it is not of bool; expected that, or a comparison")
    return _as_mask(truths, nulls)


def _in_kind_of(array: Any, values: list[Any]) -> list[Any]:
    if array.dtype.kind == "S":
        return [each.encode() if isinstance(each, str) else each for each in values]
    return [each.decode() if isinstance(each, bytes) and array.dtype.kind != "O" else each for each in values]


def _pair_by_numpy(test: int, column: Any, other: Any) -> Term:
    are_objects = type(column) is type(other)
    if not are_objects or (column.values.dtype.kind == "S") != (other.values.dtype.kind == "S"):
        raise TypeError(
            "NumPy's strings, bytes and objects are compared only with their like; convert one column"
        )
    if column.values.shape != other.values.shape:
        raise ValueError(
            f"a column has shape {other.values.shape}; expected the {column.values.shape} of the other"
        )
    nulls = np.zeros(column.values.shape, bool)
    for each in (column, other):
        nulls |= False if each.nulls is None else each.nulls
    truths = np.zeros(nulls.shape, bool)
    truths[~nulls] = _RELATIONS[test](column.values[~nulls], other.values[~nulls])
    return _as_mask(truths, nulls)
