"""What col() makes. A predicate is only recorded here; nothing is read until it is used."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from opsmith import _native
from opsmith._filter import kinds
from opsmith._filter.members import members_of

EQ, NE, LT, LE, GT, GE, BETWEEN, IN, NULL, NAN, TRUE, AND, OR, NOT = range(14)  # as osm_test

Term = tuple[Any, ...]
"""(test, column, other column or None, literals), or only (test,) for AND, OR and NOT. Terms are in postfix
order. A column is a name or an array, until `lowering` makes it an Operand."""

MAX_TERMS = _native.max_terms // 8  # lowering turns a test and its connective into at most 11

_LONG = 64
_AND, _OR = ((AND,),), ((OR,),)
_SIGNS = ("==", "!=", "<", "<=", ">", ">=")
_METHODS = {BETWEEN: "is_between", IN: "is_in", NULL: "is_null", NAN: "is_nan"}


class Predicate:
    """True, false or null for each row. Predicates are combined with `&`, `|` and `~`."""

    __slots__ = ("terms",)
    __array_ufunc__ = None  # so that an array on the left leaves the operator to this
    __pandas_priority__ = 5000

    terms: tuple[Term, ...]

    def __and__(self, other: object) -> "Predicate":
        return _joined(self, other if isinstance(other, Predicate) else _made(terms_of(other)), _AND)

    def __or__(self, other: object) -> "Predicate":
        return _joined(self, other if isinstance(other, Predicate) else _made(terms_of(other)), _OR)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Predicate":
        return _joined(self, _made(()), ((NOT,),))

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


class _Long(Predicate):
    """It refers to its two sides, since copying their terms at each step would take quadratic time."""

    __slots__ = ("count", "parts")

    count: int
    parts: tuple[Predicate, Predicate, tuple[Term, ...]]

    @property
    def terms(self) -> tuple[Term, ...]:  # type: ignore[override]
        terms: list[Term] = []
        waiting: list[Any] = [self]
        while waiting:
            part = waiting.pop()
            if type(part) is _Long:
                waiting += reversed(part.parts)
            else:
                terms += getattr(part, "terms", part)
        return tuple(terms)

    def __reduce__(self) -> tuple[Any, ...]:
        return _made, (self.terms,)


def _joined(left: Predicate, right: Predicate, connective: tuple[Term, ...]) -> Predicate:
    if type(left) is not _Long and type(right) is not _Long:
        terms = left.terms + right.terms + connective
        if len(terms) < _LONG:
            made = Predicate()
            made.terms = terms
            return made
    long = _Long()
    long.parts = (left, right, connective)
    long.count = 1 + sum(each.count if type(each) is _Long else len(each.terms) for each in (left, right))
    if long.count > MAX_TERMS:
        raise ValueError(
            f"the predicate has more than {MAX_TERMS} terms, with &, | and ~; use is_in, or two steps"
        )
    return long


def _comparison(test: int) -> Callable[["Column", object], Predicate]:
    def compare(column: "Column", other: object) -> Predicate:
        made = Predicate()
        if type(other) is float or type(other) is int or _is_literal(other):
            made.terms = ((test, column.source, None, (other,)),)
        elif isinstance(other, Column) or not isinstance(other, Predicate):
            made.terms = ((test, column.source, other.source if isinstance(other, Column) else other, ()),)
        else:
            raise TypeError("a column is compared with a predicate; put each comparison in parentheses")
        return made

    return compare


def _is_literal(value: object) -> bool:
    refuse_expression(value)
    return not (isinstance(value, Predicate) or is_array(value))


def refuse_expression(value: object) -> None:
    if type(value).__name__ in ("Expr", "Expression") and (library := kinds.library_of(value)):
        raise TypeError(
            f"a {library} expression can be computed only by {library}; write the predicate with opsmith.col "
            "alone, as in col('a') > 1, or compute the expression first and pass the column that it gives"
        )


def _refuse_arithmetic(*_: object) -> NoReturn:
    raise TypeError(
        "col has no arithmetic; compute the column first and test that, as in col(df['a'] + df['b']) > 1"
    )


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

    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _refuse_arithmetic
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _refuse_arithmetic
    __neg__ = __abs__ = _refuse_arithmetic

    def is_between(self, lo: object, hi: object) -> Predicate:
        """`lo <= column <= hi`."""
        if type(lo) in (int, float) and type(hi) in (int, float) and lo == lo and hi == hi:
            return _made(((BETWEEN, self.source, None, (lo, hi)),))
        return (self >= lo) & (self <= hi)

    def is_in(self, values: Iterable[object]) -> Predicate:
        """Whether the column has one of the values, as by `isin` in the column's own library."""
        return _made(((IN, self.source, None, members_of(values)),))

    def is_null(self) -> Predicate:
        """Finds what the column's library calls missing: nulls and NaT, and for pandas' floats NaN."""
        return _made(((NULL, self.source, None, ()),))

    def is_nan(self) -> Predicate:
        return _made(((NAN, self.source, None, ()),))


def col(name_or_array: object) -> Column:
    """A column to test: an array, or the name of one in the data that is filtered.

    A tuple of names leads to a field inside a column of structs.

    Compare it with `< <= > >= == !=`, or use `is_between`, `is_in`, `is_null` or `is_nan`. Combine the
    results with `&`, `|` and `~`. A column of bool is a predicate by itself.
    """
    column = Column()
    column.source = name_or_array
    return column


def is_array(value: object) -> bool:
    """As opposed to a name, or a single value."""
    if isinstance(value, (str, bytes, tuple)):
        return False
    if hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__"):
        return True
    return isinstance(value, list) or len(getattr(value, "shape", ())) > 0


def terms_of(where: object) -> tuple[Term, ...]:
    """Of a predicate or a ready mask."""
    if isinstance(where, Predicate):
        return where.terms
    if not is_array(where):
        refuse_expression(where)
        if isinstance(where, str) or callable(where):
            raise TypeError(
                f"where is a {type(where).__name__}; expected a predicate such as col('a') > 1, or a mask"
            )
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
    made = Predicate()
    made.terms = terms
    return made
