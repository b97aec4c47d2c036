"""Which rows a predicate keeps."""

import datetime
import enum
import functools
import math
import operator
import pickle
from decimal import Decimal

import ml_dtypes
import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import torch
from filter_cases import (
    FALSE,
    FAMILIES,
    KINDS,
    RELATIONS,
    TRUE,
    Stream,
    pick,
    random_predicate,
    random_samples,
    related,
    seeded,
)
from hypothesis import given
from hypothesis import strategies as st
from opsmith import col

SEEDS = st.integers(0, 2**32)
LENGTHS = st.sampled_from([200, 0, 1, 63, 64, 65, 1000, 8192, 20_000])
TERMS = st.sampled_from([1, 1, 2, 3, 6])
NAN = float("nan")


def kept(predicate):
    return opsmith.nonzero(predicate)[:, 0].tolist()


def truths(predicate, n):
    """T, F or N for each row."""
    true, false = kept(predicate), kept(~predicate)
    return "".join("T" * (i in true) + "F" * (i in false) or "N" for i in range(n))


def assert_agrees(columns, rng, samples, terms, is_common):
    predicate, expected = random_predicate(rng, samples, terms, is_common)
    data = {"row": np.arange(len(expected)), **columns}
    for where, truth in ((predicate, TRUE), (~predicate, FALSE)):
        assert np.array_equal(opsmith.filter(data, where)["row"], np.flatnonzero(expected == truth)), where


@seeded(600)
@given(SEEDS, LENGTHS, TERMS)
def test_arrow_columns_agree_with_the_oracle(seed, n, terms):
    rng = np.random.default_rng(seed)
    samples = random_samples(rng, n)
    columns = {
        each.name: each.dictionary(rng) if rng.random() < 0.25 else each.arrow(rng) for each in samples
    }
    assert_agrees({name: Stream(each) for name, each in columns.items()}, rng, samples, terms, False)
    assert_agrees(columns, rng, samples, terms, True)


def is_in_numpy(kind):
    type_ = kind.array.type
    is_number = kind.family == "number" and not pa.types.is_decimal(type_)
    return is_number or kind.family in ("instant", "duration") or type_ == pa.string()


def as_numpy(sample, rng):
    """In any layout."""
    values = sample.kind.array.to_numpy(zero_copy_only=False)[sample.rows]
    if values.dtype == object:
        values = values.astype(pick(rng, [object, str, np.dtypes.StringDType()]))
    elif rng.random() < 0.2:
        values = values.astype(values.dtype.newbyteorder())
    elif rng.random() < 0.3:
        records = np.zeros(len(values), [("gap", "u1"), ("field", values.dtype)])
        records["field"] = values
        values = records["field"]
    step = pick(rng, [1, 1, -1, 3])
    if step != 1:
        values = values[:: np.sign(step)].repeat(abs(step))[::step]
    return np.ma.array(values, mask=sample.nulls) if sample.nulls.any() else values


@seeded(450)
@given(SEEDS, LENGTHS, TERMS, st.booleans())
def test_numpy_columns_agree_with_the_oracle(seed, n, terms, has_nulls):
    rng = np.random.default_rng(seed)
    samples = random_samples(rng, n, [kind for kind in KINDS if is_in_numpy(kind)], has_nulls)
    may_mix = all(each.kind.family != "text" for each in samples)
    columns = {
        each.name: each.arrow(rng) if may_mix and rng.random() < 0.2 else as_numpy(each, rng)
        for each in samples
    }
    assert_agrees(columns, rng, samples, terms, True)


def as_pandas(sample, rng):
    column = sample.arrow(rng)
    form = pick(rng, ["arrow", "own", "category"])
    if (
        form == "arrow"
        or not is_in_numpy(sample.kind)
        or column.type == pa.float16()
        or "date" in str(column.type)
    ):
        return pd.Series(pd.arrays.ArrowExtensionArray(column))
    values = sample.kind.array.to_numpy(zero_copy_only=False)
    if form == "category" and values.dtype.kind not in "fO":  # pandas would not order such strings
        categories = pd.Index(values)
        return pd.Series(pd.Categorical.from_codes(np.where(sample.nulls, -1, sample.rows), categories))
    masked = {"b": "Boolean", "i": "Integer", "u": "Integer", "f": "Floating"}.get(values.dtype.kind)
    if masked and sample.nulls.any():
        return pd.Series(getattr(pd.arrays, f"{masked}Array")(values[sample.rows], sample.nulls))
    if sample.nulls.any() or values.dtype == object:
        return pd.Series(pd.arrays.ArrowExtensionArray(column))
    return pd.Series(values[sample.rows])


def is_in_polars(kind):
    """Without a change of unit or digits."""
    name = str(kind.array.type)
    return not any(part in name for part in ("[s", "date64", "decimal256", "-2)", "decimal32", "decimal64"))


@seeded(300)
@given(SEEDS, LENGTHS, TERMS, st.sampled_from(["pandas", "polars"]))
def test_frames_agree_with_the_oracle(seed, n, terms, library):
    rng = np.random.default_rng(seed)
    kinds = [kind for kind in KINDS if library == "pandas" or is_in_polars(kind)]
    samples = random_samples(rng, n, kinds)
    predicate, expected = random_predicate(rng, samples, terms, is_common=True)
    if library == "pandas":
        frame = pd.DataFrame({"row": np.arange(n)} | {each.name: as_pandas(each, rng) for each in samples})
    else:
        frame = pl.DataFrame(
            {"row": np.arange(n)} | {each.name: pl.Series(each.arrow(rng)) for each in samples}
        )
        texts = [name for name, dtype in frame.schema.items() if dtype == pl.String and rng.random() < 0.7]
        frame = frame.with_columns(pl.col(texts).cast(pl.Categorical))
    assert np.array_equal(opsmith.filter(frame, predicate)["row"], np.flatnonzero(expected == TRUE)), (
        predicate
    )


COMPARISONS = st.tuples(
    st.sampled_from(RELATIONS), st.sampled_from("xyz"), st.sampled_from([-1, 0, 0.5, 2, "x", "y", "z"])
)
TREES = st.recursive(
    COMPARISONS,
    lambda inner: (
        st.tuples(st.sampled_from([operator.and_, operator.or_]), inner, inner)
        | st.tuples(st.just(operator.invert), inner)
    ),
    max_leaves=6,
)


def built(tree, column):
    if not isinstance(tree, tuple):
        return column(tree) if isinstance(tree, str) else tree
    return tree[0](*(built(each, column) for each in tree[1:]))


@seeded(120)
@given(SEEDS, LENGTHS, TREES)
def test_the_peers_agree_where_their_rules_are_the_same(seed, n, tree):
    rng = np.random.default_rng(seed)
    arrays = {name: rng.integers(-2, 3, n).astype(dtype) for name, dtype in zip("xyz", "ifd", strict=True)}
    predicate = built(tree, col)
    mask = built(tree, arrays.get)
    assert all(
        np.array_equal(got, arrays[name][mask]) for name, got in opsmith.filter(arrays, predicate).items()
    )

    table = pa.table({name: pa.array(each, mask=rng.random(n) < 0.2) for name, each in arrays.items()})
    assert opsmith.filter(table, predicate).equals(table.filter(built(tree, pc.field)))
    frame = pl.from_arrow(table)
    assert opsmith.filter(frame, predicate).equals(frame.filter(built(tree, pl.col)))
    nullable = {pa.int32(): pd.Int32Dtype(), pa.float32(): pd.Float32Dtype(), pa.float64(): pd.Float64Dtype()}
    frame = table.to_pandas(types_mapper=nullable.get)
    pd.testing.assert_frame_equal(opsmith.filter(frame, predicate), frame[built(tree, frame.get)])


def of(values, dtype=None):
    return col(np.array(values, dtype))


def arrow(values, type_=None):
    return col(pa.array(values, type_))


def sql(values):
    return col(Stream(pa.chunked_array([values])))


A, B = arrow([True] * 3 + [False] * 3 + [None] * 3), arrow([True, False, None] * 3)
TIMES = of(["1970-01-01T00:00:01", "NaT", "1970-01-02"], "M8[s]")
BFLOATS = np.array([0.1, 2, 3], ml_dtypes.bfloat16)
WORDS = ["a", None, "b"]
LONGEST = datetime.timedelta.max
RULES = {
    "NaN is not above all": (lambda: of([NAN, 2]) > 1, "FT"),
    "NaN differs from all": (lambda: of([NAN, 2]) != NAN, "TT"),
    "NaN is in no set": (lambda: of([NAN, 2]).is_in([NAN, 2]), "FT"),
    "NaN is not null": (lambda: of([NAN, 2]).is_null(), "FF"),
    "except in pandas": (lambda: col(pd.Series([NAN, 2])).is_null(), "TF"),
    "zeros are equal": (lambda: of([-0.0, 0.0]) == 0, "TT"),
    "zeros are equal in a hashed set": (lambda: of([-0.0, 0.0]).is_in([-0.0, *range(1, 20)]), "TT"),
    "a Python float is rounded": (lambda: of([0.1], "f4") == 0.1, "T"),
    "a NumPy float is not": (lambda: of([0.1], "f4") == np.float64(0.1), "F"),
    "bfloat16 rounds too": (lambda: col(BFLOATS) == 0.1, "TFF"),
    "so does a tensor of it": (lambda: col(torch.tensor([0.1, 2]).bfloat16()) <= 0.1, "TF"),
    "bfloat16 is a literal": (lambda: col(BFLOATS) > BFLOATS[1], "FFT"),
    "bfloat16 makes a set": (lambda: col(BFLOATS).is_in(BFLOATS[:2]), "TTF"),
    "an integer is not rounded": (lambda: of([2**53 + 1, 2**53]) == 2.0**53, "FT"),
    "a literal does not wrap": (lambda: of([44], "u1") == 300, "F"),
    "signs are kept": (lambda: of([2**63], "u8") > of([2**63 - 1], "i8"), "T"),
    "every byte but 0 is true": (lambda: col(np.array([0, 1, 2, 255], "u1").view(bool)) == 1, "FTTT"),
    "a decimal is the float that it rounds to": (lambda: arrow([Decimal("0.05")]) == 0.05, "T"),
    "times across units": (lambda: np.datetime64(10**9 + 1, "ns") > TIMES, "TFF"),
    "times beyond the finer unit": (lambda: of([2**62], "M8[s]") > of([2**63 - 1], "M8[ns]"), "T"),
    "a date is its midnight": (lambda: datetime.date(1970, 1, 2) == TIMES, "FFT"),
    "months are their first days": (lambda: of(["1970-02"], "M8[M]") == datetime.date(1970, 2, 1), "T"),
    "steps of several units": (lambda: of([1, 2], "m8[25ms]") == datetime.timedelta(milliseconds=50), "FT"),
    "the longest timedelta": (
        lambda: of([LONGEST // datetime.timedelta(milliseconds=1)], "m8[ms]") < LONGEST,
        "T",
    ),
    "NaT differs from all": (lambda: TIMES != TIMES, "FTF"),
    "NaT is not below all": (lambda: np.datetime64("2000") >= TIMES, "TFT"),
    "NaT is in no set": (
        lambda: TIMES.is_in([np.datetime64("NaT", "s"), *np.arange(20).astype("M8[s]")]),
        "TFF",
    ),
    "NaT as a literal": (lambda: of([1], "m8[s]") != pd.NaT, "T"),
    "NaT beside Arrow's times": (lambda: arrow([1, None], pa.timestamp("s", "UTC")) != pd.NaT, "TN"),
    "is_null finds NaT": (lambda: TIMES.is_null(), "FTF"),
    "zones do not matter": (
        lambda: col(pd.Series(pd.to_datetime([0, 1], utc=True))) == pd.Timestamp(0, tz="Asia/Tokyo"),
        "TF",
    ),
    "Polars' nanoseconds": (lambda: of([1, 2], "M8[ns]").is_in(pl.Series([2]).cast(pl.Datetime("ns"))), "FT"),
    "Polars' nanoseconds of a day": (
        lambda: arrow([1, 2], pa.time64("ns")).is_in(pl.Series([2]).cast(pl.Time)),
        "FT",
    ),
    "and": (lambda: A & B, "TFNFFFNFN"),
    "or": (lambda: A | B, "TTTTFNTNN"),
    "not": (lambda: ~B, "FTN" * 3),
    "null in a set": (lambda: sql([1, 2, None]).is_in([1]), "TFN"),
    "a set with a null": (lambda: sql([1, 2, None]).is_in([1, None]), "TNN"),
    "a set with a masked value": (lambda: of([1.0, 2.0]).is_in(np.ma.array([1.0, 2.0], mask=[0, 1])), "TF"),
    "a column of the null type": (lambda: arrow([None]) > 1, "N"),
    "a list is tested for null": (lambda: arrow([[1], None]).is_null(), "FT"),
    "strings in pandas' own set": (lambda: arrow(WORDS).is_in(pd.Series(["a", NAN]).unique()), "TTF"),
    "objects in pandas' own set": (lambda: of(WORDS, object).is_in(["a", NAN]), "TFF"),
    "objects keep their NULs": (lambda: of(["a", "a\0"], object) == "a\0", "FT"),
    "a string's subclass": (lambda: of(WORDS, object) == enum.Enum("E", {"A": "a"}, type=str).A, "TFF"),
    "bytes as a mask": (lambda: of([0, 1, 255], "u1") & arrow([2, 2, None], pa.uint8()), "FTN"),
    "a duration of 0 needs no unit": (lambda: of([0, 1], "m8[s]") > np.timedelta64(0), "FT"),
    "dates among objects": (lambda: of([datetime.date(2020, 1, 1), None]) < np.datetime64("2021"), "TF"),
    "bools among objects": (lambda: of([True, None, False]), "TNF"),
    "bytes of fixed width": (lambda: of([b"a", b"bc"]) == "bc", "FT"),
    "categories beside a column": (
        lambda: col(pd.Categorical.from_codes([0, -1], [2**53 + 1])) != of([2**53, 0]),
        "TT",
    ),
    "no categories": (lambda: col(pd.Categorical([None], pd.Index([], "i8"))) != of([1]), "T"),
    "an Enum": (lambda: col(pl.Series(WORDS, dtype=pl.Enum(["b", "a"]))) == "a", "TNF"),
    "a set that is a generator": (lambda: of([1, 2]).is_in(each for each in [2]), "FT"),
    "a range between columns": (lambda: of([1, 5]).is_between(of([0, 0]), np.array([1, 4])), "TF"),
    "a mask on the left": (lambda: np.array([True, False]) & (of([1, 1]) > 0), "TF"),
}


@pytest.mark.parametrize("name", RULES)
def test_rules(name):
    make, expected = RULES[name]
    assert truths(make(), len(expected)) == expected


def distance(a, b):
    return abs(float(a) - float(b)) if a == a and b == b else math.inf


@pytest.mark.parametrize(
    "kind", [each for each in KINDS if each.family != "text"], ids=lambda each: str(each.array.type)
)
def test_each_value_by_itself_against_other_types(kind):
    """In a chunk of its own, where no extreme neighbour changes how it is compared."""
    chunks = [kind.array.take([i] * 2) for i in range(len(kind.values))]
    for other in FAMILIES[kind.family]:
        rng = np.random.default_rng(len(other.values))
        nearest = [min(other.values, key=lambda b, a=a: distance(a, b)) for a in kind.values]
        rows = [(other.values.index(each), rng.integers(len(other.values))) for each in nearest]
        pairs = [(a, other.values[i]) for a, two in zip(kind.values, rows, strict=True) for i in two]
        left, right = col(pa.chunked_array(chunks)), col(other.array.take(np.ravel(rows)))
        for relation in (operator.eq, operator.lt, operator.ge):
            expected = [i for i, pair in enumerate(pairs) if related(relation, *pair) == TRUE]
            assert kept(relation(left, right)) == expected, (relation, other.array.type)


def test_long_decimals_are_rounded_only_once():
    rng = np.random.default_rng(0)
    values = [Decimal(f"{each}e-18") for each in rng.integers(0, 2**62, 20_000).tolist()]
    column = arrow(values, pa.decimal128(38, 18))
    reals = np.array([float(each) for each in values])
    assert kept(column != reals) == []
    assert kept(arrow([-each for each in values], pa.decimal128(38, 18)) != -reals) == []


def test_a_null_struct_makes_its_fields_null():
    fields = [pa.array([0, 1, None, 3, 4])]
    structs = pa.StructArray.from_arrays(fields, ["a"], mask=pa.array([False, True, False, False, True]))[1:]
    assert opsmith.filter(structs, col("a") >= 0).to_pylist() == [{"a": 3}]
    assert opsmith.filter(structs, col("a").is_null()).to_pylist() == [None, {"a": None}, None]


@pytest.mark.parametrize("entries", [127, 128, 256, 257, 20_000])
def test_dictionaries_as_long_as_their_codes_allow_or_longer(entries):
    for dtype in ("i1", "u1", "i2"):
        codes = np.arange(min(entries, np.iinfo(dtype).max + 1)).astype(dtype)
        column = col(pa.DictionaryArray.from_arrays(codes, np.arange(entries)))
        for least in (0, 100, 200, entries - 1):
            assert kept(column >= least) == list(range(least, len(codes)))


@pytest.mark.parametrize("step", [1, 3, 10**4, 10**13])
def test_large_sets_of_any_spread(step):
    x = np.arange(-9000, 9000) * step
    members = x[np.random.default_rng(0).random(len(x)) < 0.2][99:-99]
    expected = np.flatnonzero(np.isin(x, members)).tolist()
    assert kept(col(x).is_in(members)) == kept(col(x / 4).is_in(members / 4)) == expected
    for type_ in (pa.string(), pa.string_view()):
        assert kept(arrow(x.astype(str).tolist(), type_).is_in(members.astype(str))) == expected


def test_the_most_terms_nest_to_any_depth():
    x = np.arange(3000)
    column = col(x)
    deep = column == 0
    for i in range(1, 1500):
        deep = ~(~deep & (column != 2 * i))
    assert kept(deep) == x[::2].tolist()
    most = ~functools.reduce(lambda whole, _: whole | whole, range(13), column < 5)
    assert kept(most) == x[5:].tolist()
    with pytest.raises(ValueError, match="more than 16384 terms"):
        operator.invert(most)


def test_predicates_print_and_pickle():
    predicate = ~(col("a") > 1) & (col("b").is_in([1, 2]) | col("c"))
    assert (
        repr(pickle.loads(pickle.dumps(predicate)))
        == "(~(col('a') > 1) & (col('b').is_in([1, 2]) | col('c')))"
    )


MISTAKES = {
    "and": lambda c: (c > 0) and (c < 1),
    "a chain": lambda c: 0 < c < 1,
    "not": lambda c: not c,
    "no parentheses": lambda c: c > 0 & c < 1,
    "a predicate as a value": lambda c: c == (c > 1),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_pythons_own_logic_is_refused(name):
    with pytest.raises(TypeError, match="parentheses"):
        MISTAKES[name](col("a"))


TABLE = pa.table({"num": [1], "text": ["a"], "when": pa.array([1], pa.timestamp("us")), "list": [[1]]})
REFUSALS = [
    (col("nothing") > 1, KeyError, "nothing"),
    (col("nothing") > 1, ValueError, "nothing"),
    (col("num") > col("nothing"), KeyError, "nothing"),
    (col("num") == None, TypeError, "num.*null"),  # noqa: E711
    (col("num") > Decimal(0.1), ValueError, "num.*38 digits"),  # noqa: RUF032
    (col("num"), TypeError, "num.*bool"),
    (col("num") > np.arange(2), ValueError, "num"),
    (col("text") < 1, TypeError, "text"),
    (col("text") < col("num"), TypeError, "text"),
    (col("when") > "2020-01-01", TypeError, "when"),
    (col("when") > datetime.timedelta(1), TypeError, "when"),
    (col("when") > pd.Timestamp(0, tz="UTC"), TypeError, "when.*zone"),
    (col("when") > np.timedelta64(1), TypeError, "when.*no fixed length"),
    (col("when") > np.timedelta64(1, "M"), TypeError, "when.*no fixed length"),
]


@pytest.mark.parametrize(("predicate", "error", "words"), REFUSALS, ids=[repr(each[0]) for each in REFUSALS])
def test_refusals_name_the_column(predicate, error, words):
    arrays = {name: TABLE[name].to_numpy() for name in ("num", "text", "when")} | {"list": TABLE["list"]}
    for data in (TABLE, pl.from_arrow(TABLE), TABLE.to_pandas(types_mapper=pd.ArrowDtype), arrays):
        with pytest.raises(error, match=words):
            opsmith.filter(data, predicate)


UNLIKE = [col("num") == "a", col("num").is_in([1, "a"]), col("num") > 1j, col("num") == col("list")]
UNLIKE += [col("text") == 1, col("text") == col("num"), col("text").is_nan(), col("when") > 1]
UNLIKE += [col("text").is_in(np.arange(99)), col("num").is_in([str(i) for i in range(99)])]


@pytest.mark.parametrize("predicate", UNLIKE, ids=repr)
def test_unlike_types_are_refused_where_there_is_no_library_to_ask(predicate):
    with pytest.raises(TypeError, match=predicate.terms[0][1]):
        opsmith.filter(Stream(TABLE), predicate)


FOREIGN = {
    "a lazy frame": (lambda: opsmith.filter(pl.LazyFrame({"a": [1]}), col("a") > 1), r"data\.collect\(\)"),
    "Polars' expression": (lambda: opsmith.filter(pl.from_arrow(TABLE), pl.col("num") > 1), "opsmith.col"),
    "PyArrow's": (lambda: opsmith.filter(TABLE, pc.field("num") > 1), "opsmith.col"),
    "one as a value": (lambda: col("num") > pl.col("num"), "opsmith.col"),
    "one as a column": (lambda: opsmith.filter(TABLE, col(pc.field("num")) > 1), "opsmith.col"),
    "one beside a predicate": (lambda: (col("num") > 1) & (pl.col("num") > 1), "opsmith.col"),
    "a query": (lambda: opsmith.filter(TABLE.to_pandas(), "num > 1"), r"col\('a'\) > 1"),
    "a sum": (lambda: col("a") + col("b") > 1, "compute the column first"),
    "a remainder": (lambda: 7 % col("a"), "compute the column first"),
    "a negation": (lambda: -col("a"), "compute the column first"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_what_is_no_predicate_is_told_what_to_write(name):
    attempt, advice = FOREIGN[name]
    with pytest.raises(TypeError, match=advice):
        attempt()


@pytest.mark.parametrize("far", [0, 2**63, -(2**63) - 1, 10**37])
def test_wide_decimals_compare_exactly_around_the_ends_of_int64(far):
    """Values that all fit 64 bits take another loop."""
    numbers = [-(2**63), -1, 0, 1, 2**63 - 1, far]
    column = arrow([Decimal(each) for each in numbers], pa.decimal128(38, 0))
    for bound in [-(10**30), -(2**63) - 1, -(2**63), 0, 2**63 - 1, 2**63, 10**30]:
        for relation in (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt):
            assert kept(relation(column, bound)) == [i for i, x in enumerate(numbers) if relation(x, bound)]
