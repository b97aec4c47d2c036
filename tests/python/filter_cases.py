"""Random columns and predicates, and an exact oracle for them in plain Python, under SQL's rules."""

import datetime
import math
import operator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from hypothesis import HealthCheck, settings
from opsmith import col

FALSE, NULL, TRUE = range(3)  # so that & is the lesser, | the greater, and ~ is TRUE minus it
RELATIONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
PER_SECOND = {"D": Fraction(1, 86400), "s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
EPOCH = datetime.datetime(1970, 1, 1)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


class Kind(NamedTuple):
    """A type, and the few values that its columns have. Those of one family can be compared."""

    family: str
    array: pa.Array
    values: list[Any]  # exactly, and times in seconds


WHOLES = [0, 1, -1, 2, 3, 44, 100, 300]
WHOLES += [s * 2**p + d for p in (7, 8, 15, 16, 24, 31, 32, 53, 63, 64) for s in (1, -1) for d in (-1, 0, 1)]
REALS = [-0.0, 0.1, 0.05, -0.5, 2.5, 1e-45, 5e-324, 65504.0, 65520.0, 1e300, math.inf, -math.inf, math.nan]
REALS += [float(each) for each in WHOLES[::2]]
DECIMALS = [Decimal(each) for each in ["0.05", "0.1", "-0.5", "2.5", "44.001", "1e-20", "1e30", "-1e37"]]
TEXTS = [
    "",
    "a",
    "b",
    "ab",
    "a\0b",
    "é",
    "four",
    "eight888",
    "twelve bytes",
    "twelve bytes!",
    "twelve bytes?",
]
TEXTS += ["x" * 40 + "a" + "x" * 40, "x" * 81]
SECONDS = [0, 1, -1, 86399, 86400, -86400, 86400 * 20000, Fraction(1, 10**9), Fraction(-1, 1000)]
SECONDS += [Fraction(1001, 1000), 86400 + Fraction(1, 10**6), 86400 * 10**7, Fraction(2**63 - 1, 10**9)]


def rounded(real, dtype):
    with np.errstate(over="ignore"):
        return float(np.array(real).astype(dtype))


def _numbers(dtype):
    if dtype[0] == "f":
        values = [rounded(each, dtype) for each in REALS]
    else:
        values = [each for each in WHOLES if np.iinfo(dtype).min <= each <= np.iinfo(dtype).max]
    return Kind("number", pa.array(np.array(values, dtype)), values)


def _decimals(type_):
    step = Fraction(10) ** -type_.scale
    steps = [Fraction(each) / step for each in WHOLES + DECIMALS] + [10**type_.precision - 1]
    steps = [int(each) for each in steps if each.denominator == 1 and abs(each) < 10**type_.precision]
    stored = b"".join(each.to_bytes(type_.byte_width, "little", signed=True) for each in steps)
    array = pa.Array.from_buffers(type_, len(steps), [None, pa.py_buffer(stored)])
    return Kind("number", array, [Decimal(f"{each}e{-type_.scale}") for each in steps])


def _times(family, type_, unit, whole_in=None):
    values = [each for each in SECONDS if (each * PER_SECOND[whole_in or unit]) % 1 == 0]
    values = [each for each in values if abs(each * PER_SECOND[unit]) < 2**63]
    values = [each for each in values if family != "time of day" or 0 <= each < 86400]
    steps = np.array([int(each * PER_SECOND[unit]) for each in values], f"i{type_.byte_width}")
    return Kind(family, pa.array(steps).view(type_), values)


UNITS = ["s", "ms", "us", "ns"]
TEXT_TYPES = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
]
DECIMAL_TYPES = [pa.decimal32(9, 2), pa.decimal64(18, 3), pa.decimal128(15, 2), pa.decimal128(38, 20)]
DECIMAL_TYPES += [pa.decimal128(38, 0), pa.decimal128(20, -2), pa.decimal256(30, 4)]
KINDS = [
    *map(_numbers, ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]),
    Kind("number", pa.array([False, True]), [False, True]),
    *map(_decimals, DECIMAL_TYPES),
    *(Kind("text", pa.array(TEXTS, each), TEXTS) for each in TEXT_TYPES),
    Kind("text", pa.array(["ab", "é", "ba"], pa.binary(2)), ["ab", "é", "ba"]),
    _times("instant", pa.date32(), "D"),
    _times("instant", pa.date64(), "ms", whole_in="D"),
    *(_times("instant", pa.timestamp(unit), unit) for unit in UNITS),
    *(_times("zoned", pa.timestamp(unit, "Asia/Tokyo"), unit) for unit in UNITS),
    *(_times("duration", pa.duration(unit), unit) for unit in UNITS),
    *(_times("time of day", (pa.time32 if unit in UNITS[:2] else pa.time64)(unit), unit) for unit in UNITS),
]
FAMILIES = {kind.family: [each for each in KINDS if each.family == kind.family] for kind in KINDS}


def taken(array, rows):
    """PyArrow has no take for views."""
    plain = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(array.type)
    return array.cast(plain).take(rows).cast(array.type) if plain else array.take(rows)


def bitmap(truths):
    return pa.py_buffer(np.packbits(truths, bitorder="little"))


def with_nulls(array, nulls, rng):
    """A slice at a random offset, whose nulls hide values."""
    lead = int(rng.integers(0, 70) if len(array) and rng.random() < 0.7 else 0)
    rows = np.r_[np.zeros(lead, int), np.arange(len(array))]
    buffers = [bitmap(~nulls[rows]) if nulls.any() else None, *taken(array, rows).buffers()[1:]]
    return pa.Array.from_buffers(array.type, len(array), buffers, offset=lead)


def random_cuts(rng, n):
    cuts = np.sort(rng.integers(0, n + 1, pick(rng, [0, 0, 1, 2, 6]))).tolist()
    return list(zip([0, *cuts], [*cuts, n], strict=True))


def random_truths(rng, n):
    """Of any density, and sometimes in runs."""
    run = pick(rng, [1, 1, 5, 200])
    return (rng.random(n // run + 1) < pick(rng, [0, 0.01, 0.2, 0.5, 0.5, 0.97, 1])).repeat(run)[:n]


def packed_mask(truths, rng):
    """In chunks. Some of the rows that it drops are nulls that hide a true."""
    nulls = ~truths & random_truths(rng, len(truths))
    chunks = [
        with_nulls(pa.array((truths | nulls)[a:b]), nulls[a:b], rng) for a, b in random_cuts(rng, len(truths))
    ]
    return pa.chunked_array(chunks, pa.bool_())


class Sample(NamedTuple):
    """A column: each row is one of a kind's values, or null."""

    name: str
    kind: Kind
    rows: np.ndarray
    nulls: np.ndarray

    def arrow(self, rng):
        cuts = random_cuts(rng, len(self.rows))
        chunks = [with_nulls(taken(self.kind.array, self.rows[a:b]), self.nulls[a:b], rng) for a, b in cuts]
        return pa.chunked_array(chunks, self.kind.array.type)

    def dictionary(self, rng):
        """Chunks may differ in their dictionaries, and a null may be a null entry."""
        size, dtype, chunks = len(self.kind.values) + 1, pick(rng, ["i1", "u1", "i2", "u4", "i8", "u8"]), []
        for a, b in random_cuts(rng, len(self.rows)):
            if not chunks or rng.random() < 0.5:
                order = rng.permutation(size) if rng.random() < 0.5 else np.arange(size)
                entries = with_nulls(taken(self.kind.array, order % (size - 1)), order == size - 1, rng)
            by_entry = self.nulls[a:b] & (rng.random(b - a) < 0.5)
            codes = np.argsort(order)[np.where(by_entry, size - 1, self.rows[a:b])].astype(dtype)
            nulls = self.nulls[a:b] & ~by_entry
            codes = with_nulls(pa.array(np.where(nulls, 127, codes)), nulls, rng)
            chunks.append(pa.DictionaryArray.from_arrays(codes, entries))
        return pa.chunked_array(chunks)


def random_samples(rng, n, kinds=None, has_nulls=True):
    """Mostly of one family, so that they can be compared with each other."""
    family = FAMILIES[pick(rng, kinds or KINDS).family]
    family = [each for each in family if not kinds or any(each is kind for kind in kinds)]
    samples = []
    for name in "abc":
        kind = pick(rng, family if rng.random() < 0.8 else kinds or KINDS)
        nulls = rng.random(n) < has_nulls * pick(rng, [0, 0, 0.02, 0.3, 0.3, 0.99])
        # One extreme value may send a block down another path, so some have few values, or are sorted.
        used = rng.permutation(len(kind.values))[: pick(rng, [2, 5, None, None])]
        rows = used[rng.integers(0, len(used), n)]
        samples.append(Sample(name, kind, np.sort(rows) if rng.random() < 0.2 else rows, nulls))
    return samples


def random_literal(rng, kind, is_common):
    """What is given, and what it means beside that kind of column."""
    if is_common and pa.types.is_floating(kind.array.type):
        given = pick(rng, [each for each in pick(rng, [kind.values, WHOLES]) if each == each and each != 0])
        return given, given
    if kind.family == "text":
        text = pick(rng, TEXTS)
        return text, text
    if kind.family == "number":
        given = pick(
            rng, pick(rng, [kind.values, WHOLES, REALS, DECIMALS, [10**38, -(10**38) - 1, 2**200, 10**400]])
        )
        given = 0.5 if is_common and given != given else given
        if type(given) is float and rng.random() < 0.3:
            return np.float64(given), given
        if type(given) is Decimal and given == int(given):
            return given, int(given)
        is_rounded = type(given) in (float, Decimal) and pa.types.is_floating(kind.array.type)
        return given, rounded(float(given), f"f{kind.array.type.byte_width}") if is_rounded else given
    own = pick(rng, FAMILIES[kind.family])
    at = int(rng.integers(len(own.values)))
    scalar, seconds = own.array[at], own.values[at]
    if rng.random() < 0.3 and kind.family in ("instant", "duration"):
        return np.array(own.array[at : at + 1])[0], seconds
    fits_python = abs(seconds) < 10**9 and seconds * 10**6 % 1 == 0
    return scalar.as_py() if fits_python and rng.random() < 0.5 else scalar, seconds


def related(relation, a, b):
    """Python compares its numbers exactly. Beside a float, a decimal is the float that it rounds to."""
    if {type(a), type(b)} == {Decimal, float}:
        a, b = float(a), float(b)
    return TRUE if relation(a, b) else FALSE


def _random_test(rng, samples, is_common):
    """A predicate of one term, and its truth for each row."""
    sample = pick(rng, samples)
    kind, column = sample.kind, col(sample.name)
    relation = pick(rng, RELATIONS)
    form = pick(rng, ["literal", "literal", "pair", "pair", "between", "in", "in", "null", "itself"])
    if form == "null" and not (is_common and pa.types.is_floating(kind.array.type)):
        return column.is_null(), np.where(sample.nulls, TRUE, FALSE)
    if form == "pair":
        other = pick(rng, [each for each in samples if each.kind.family == kind.family])
        table = np.array([[related(relation, a, b) for b in other.kind.values] for a in kind.values])
        truths = np.where(sample.nulls | other.nulls, NULL, table[sample.rows, other.rows])
        return relation(column, col(other.name)), truths
    if form == "in":
        pairs = [random_literal(rng, kind, is_common) for _ in range(pick(rng, [0, 1, 3, 8, 9, 20, 40]))]
        if len(pairs) >= 8 and pa.types.is_decimal(kind.array.type):  # see docs/filter.md
            pairs = [each for each in pairs if not isinstance(each[0], float)]
        has_null = not is_common and rng.random() < 0.2
        made = column.is_in([given for given, _ in pairs] + [None] * has_null)
        otherwise = NULL if has_null else FALSE
        table = [max([otherwise, *(related(operator.eq, a, b) for _, b in pairs)]) for a in kind.values]
    elif form == "between":
        (lo, low), (hi, high) = random_literal(rng, kind, is_common), random_literal(rng, kind, is_common)
        made = column.is_between(lo, hi)
        table = [min(related(operator.ge, a, low), related(operator.le, a, high)) for a in kind.values]
    elif form == "itself" and kind.array.type == pa.bool_():
        made, table = column, [FALSE, TRUE]
    elif form == "itself" and kind.family == "number":
        made, table = column.is_nan(), [related(operator.ne, a, a) for a in kind.values]
    else:
        given, meant = random_literal(rng, kind, is_common)
        made, table = relation(column, given), [related(relation, a, meant) for a in kind.values]
    return made, np.where(sample.nulls, NULL, np.array(table)[sample.rows])


def _for_ordinary_rows(made, truths, samples):
    """False wherever a column that it tests is missing or NaN."""
    names = [name for term in made.terms for name in term[1:3]]
    for sample in (each for each in samples if each.name in names):
        made &= ~col(sample.name).is_null()
        is_nan = np.array([each != each for each in sample.kind.values])
        made = made & ~col(sample.name).is_nan() if is_nan.any() else made
        truths = np.where(sample.nulls | is_nan[sample.rows], FALSE, truths)
    return made, truths


def random_predicate(rng, samples, terms, is_common=False):
    """With `is_common`, one on which SQL and every library agree. test_filter_libraries.py has the others."""
    if terms == 1:
        made, truths = _random_test(rng, samples, is_common)
        if is_common:
            made, truths = _for_ordinary_rows(made, truths, samples)
    else:
        split = int(rng.integers(1, terms))
        (a, left), (b, right) = (
            random_predicate(rng, samples, each, is_common) for each in (split, terms - split)
        )
        made, truths = (
            (a & b, np.minimum(left, right)) if rng.random() < 0.5 else (a | b, np.maximum(left, right))
        )
    return (~made, TRUE - truths) if rng.random() < 0.3 else (made, truths)


class Stream:
    """A producer that no library knows, and which so has SQL's rules."""

    def __init__(self, data):
        self.__arrow_c_stream__ = data.__arrow_c_stream__
