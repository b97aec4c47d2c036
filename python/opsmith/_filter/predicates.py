"""What col() makes. A predicate is only recorded here; nothing is read until it is used."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import numpy as np

from opsmith import _native
from opsmith._call import tensors
from opsmith._filter import kinds, literals

EQ, NE, LT, LE, GT, GE, BETWEEN, IN, NULL, NAN, TRUE, AND, OR, NOT = range(14)  # as osm_test

Term = tuple[Any, ...]
"""(test, column, other column or None, literals), or only (test,) for AND, OR and NOT. Terms are in postfix
order. A column is a name or an array, until `lowering` makes it an Operand."""

MAX_TERMS = _native.max_terms // 8  # lowering turns a test and its connective into at most 11

_AND, _OR = ((AND,),), ((OR,),)
_SIGNS = ("==", "!=", "<", "<=", ">", ">=")
_METHODS = {BETWEEN: "is_between", IN: "is_in", NULL: "is_null", NAN: "is_nan"}


class Members(tuple[object, ...]):
    """The values of an `is_in`, one by one."""

    typed: Any = None
    """The array or column that they came as, if they had a dtype."""


class Predicate:
    """True, false or null for each row. Predicates are combined with `&`, `|` and `~`."""

    __slots__ = ("terms",)
    __array_ufunc__ = None  # so that an array on the left leaves the operator to this
    __pandas_priority__ = 5000

    terms: tuple[Term, ...]

    def __and__(self, other: object) -> "Predicate":
        return _made(self.terms + (other.terms if type(other) is Predicate else terms_of(other)) + _AND)

    def __or__(self, other: object) -> "Predicate":
        return _made(self.terms + (other.terms if type(other) is Predicate else terms_of(other)) + _OR)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Predicate":
        return _made((*self.terms, (NOT,)))

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a predicate has a value for each row, and none of its own; use & | ~ for and, or, not, with "
            "each comparison in parentheses, and is_between for a range"
        )

    def __repr__(self) -> str:
        texts: list[str] = []
        for test, *rest in self.terms:
            if test == NOT:
                texts.append(f"~{texts.pop()}")
            elif test in (AND, OR):
                texts[-2:] = [f"({texts[-2]} {'&' if test == AND else '|'} {texts[-1]})"]
            else:
                texts.append(term_text((test, *rest)))
        return texts[0]


def _comparison(test: int) -> Callable[["Column", object], Predicate]:
    def compare(column: "Column", other: object) -> Predicate:
        made = Predicate()
        if (
            type(other) is float
            or type(other) is int
            or not (isinstance(other, Predicate) or is_array(other))
        ):
            made.terms = ((test, column.source, None, (other,)),)
        elif isinstance(other, Column) or not isinstance(other, Predicate):
            made.terms = ((test, column.source, other.source if isinstance(other, Column) else other, ()),)
        else:
            raise TypeError("a column is compared with a predicate; put each comparison in parentheses")
        return made

    return compare


class Column(Predicate):
    """A column to test. One of bool is a predicate by itself."""

    __slots__ = ("source",)

    source: Any

    @property
    def terms(self) -> tuple[Term, ...]:  # type: ignore[override]
        return ((TRUE, self.source, None, ()),)

    def __reduce__(self) -> tuple[Any, ...]:
        return col, (self.source,)

    __eq__, __ne__ = _comparison(EQ), _comparison(NE)  # type: ignore[assignment]
    __lt__, __le__, __gt__, __ge__ = _comparison(LT), _comparison(LE), _comparison(GT), _comparison(GE)

    def is_between(self, lo: object, hi: object) -> Predicate:
        """`lo <= column <= hi`."""
        if type(lo) in (int, float) and type(hi) in (int, float) and lo == lo and hi == hi:
            return _made(((BETWEEN, self.source, None, (lo, hi)),))
        return (self >= lo) & (self <= hi)

    def is_in(self, values: Iterable[object]) -> Predicate:
        """Whether the column has one of the values, as by `isin` in the column's own library."""
        return _made(((IN, self.source, None, _members(values)),))

    def is_null(self) -> Predicate:
        """Finds what the column's library calls missing: nulls and NaT, and for pandas' floats NaN."""
        return _made(((NULL, self.source, None, ()),))

    def is_nan(self) -> Predicate:
        return _made(((NAN, self.source, None, ()),))


def col(name_or_array: object) -> Column:
    """A column to test: an array, or the name of one in the data that is filtered.

    Compare it with `< <= > >= == !=`, or use `is_between`, `is_in`, `is_null` or `is_nan`. Combine the
    results with `&`, `|` and `~`. A column of bool is a predicate by itself.
    """
    column = Column()
    column.source = name_or_array
    return column


def is_array(value: object) -> bool:
    """As opposed to a name, or a single value."""
    if isinstance(value, str | bytes | tuple):
        return False
    if hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__"):
        return True
    return isinstance(value, list) or len(getattr(value, "shape", ())) > 0


def terms_of(where: object) -> tuple[Term, ...]:
    """Of a predicate or a ready mask."""
    if isinstance(where, Predicate):
        return where.terms
    if not is_array(where):
        raise TypeError(
            f"expected a predicate or a mask, and got {type(where).__name__}; & and | bind more tightly "
            "than a comparison, so put each in parentheses"
        )
    return ((TRUE, where, None, ()),)


def column_text(source: object) -> str:
    return f"col(<{type(source).__name__}>)" if is_array(source) else f"col({source!r})"


def term_text(term: Term) -> str:
    test, source, other, given = term
    values = ", ".join(f"{each!r:.60}" for each in given[:4]) + ", ..." * (len(given) > 4)
    if test < BETWEEN:
        return f"({column_text(source)} {_SIGNS[test]} {values if other is None else column_text(other)})"
    arguments = f"[{values}]" if test == IN else values
    return column_text(source) + (f".{_METHODS[test]}({arguments})" if test != TRUE else "")


def _made(terms: tuple[Term, ...]) -> Predicate:
    if len(terms) > MAX_TERMS:
        raise ValueError(
            f"the predicate has more than {MAX_TERMS} terms, with &, | and ~; use is_in, or two steps"
        )
    made = Predicate()
    made.terms = terms
    return made


def _members(values: Any) -> Members:
    if type(values) is list:
        return Members(values)
    is_table = kinds.library_of(values) != "" and any(
        hasattr(type(values), each) for each in ("columns", "schema")
    )
    if is_table or isinstance(values, str | bytes | Predicate) or not isinstance(values, Iterable):
        raise TypeError(
            f"values is a {type(values).__name__}; expected a collection of values, or one column"
        )
    members = Members(_listed(values))
    if hasattr(values, "dtype") or kinds.is_arrow(values):
        members.typed = values
    return members


def _listed(values: Any) -> Any:
    if tensors.is_tensor(values):
        return list(values.flatten().tolist())
    if isinstance(values, np.ndarray):
        values = values.ravel()
        return list(values.tolist() if values.dtype.kind in "biufSU" else values)
    dtype = values.dtype if hasattr(values, "get_chunks") else None  # Polars'
    if getattr(dtype, "time_unit", None) == "ns" or type(dtype).__name__ == "Time":
        return literals.of_polars_nanoseconds(values)  # which Python's times would lose
    return iter(values.iter_py() if hasattr(values, "iter_py") else values)  # nanoarrow's
