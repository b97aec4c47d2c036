"""A filtered frame or Series is what pandas' own `data[mask]` gives."""

import datetime
import io
from decimal import Decimal
from typing import ClassVar

import numpy as np
import opsmith
import pandas as pd
import pyarrow as pa
import pytest
from filter_cases import pick, random_truths, seeded
from hypothesis import given
from hypothesis import strategies as st
from opsmith import col


def holed(values, dtype=None):
    series = pd.Series(values, dtype=dtype)
    return series.mask(np.arange(len(series)) % 5 == 3).array


def words(x):
    return [f"word {each}" for each in x]


COLUMNS = {
    **{name: lambda x, name=name: x.astype(name) for name in ["?", "i1", "u8", "i8", "f2", "f8", "c16", "O"]},
    **{name: lambda x, name=name: holed(x, name) for name in ["Int8", "UInt64", "Float32", "int64[pyarrow]"]},
    **{
        name: lambda x, name=name: holed(words(x), name)
        for name in ["str", "string[python]", "string[pyarrow]"]
    },
    "boolean": lambda x: holed(x % 2 == 0, "boolean"),
    "category": lambda x: holed(words(x % 3), "category"),
    "ordered": lambda x: pd.Categorical(x % 3, [2, 1, 0, 7], ordered=True),
    "time": lambda x: holed(x.astype("M8[s]")),
    "zoned": lambda x: holed(pd.to_datetime(x, utc=True).tz_convert("Asia/Tokyo")),
    "days": lambda x: pd.date_range("2020", periods=len(x), tz="UTC"),
    "duration": lambda x: x.astype("m8[ms]"),
    "period": lambda x: pd.period_range("2020", periods=len(x), freq="M"),
    "interval": lambda x: pd.arrays.IntervalArray.from_arrays(x, x + 1),
    "sparse": lambda x: pd.arrays.SparseArray(x % 2),
    "list": lambda x: pd.arrays.ArrowExtensionArray(pa.array([[each] for each in x], pa.list_(pa.int64()))),
    "map": lambda x: pd.arrays.ArrowExtensionArray(
        pa.array([[(1, 2)]] * len(x), pa.map_(pa.int8(), pa.int8()))
    ),
}
INDEXES = {
    "range": lambda x: pd.RangeIndex(len(x)),
    "falling": lambda x: pd.RangeIndex(7, 7 - 3 * len(x), -3),
    "multi": lambda x: pd.MultiIndex.from_arrays([x % 3, words(x)]),
    "hours": lambda x: pd.timedelta_range(0, periods=len(x), freq="h"),
    **{
        name: lambda x, name=name: pd.Index(COLUMNS[name](x))
        for name in COLUMNS
        if name not in ("f2", "sparse", "list", "map")
    },
}


def assert_same(got, expected):
    check = pd.testing.assert_frame_equal if expected.ndim == 2 else pd.testing.assert_series_equal
    assert type(got) is type(expected)
    check(got, expected, check_exact=True)
    assert got.attrs == expected.attrs
    assert getattr(got.index, "freq", None) == getattr(expected.index, "freq", None)


@seeded(300)
@given(
    st.lists(st.sampled_from(list(COLUMNS)), max_size=5),
    st.sampled_from(["range"] * 5 + list(INDEXES)),
    st.sampled_from([40, 0, 1, 2, 5, 200]),
    st.integers(0, 2**32),
)
def test_frames_agree_with_pandas(names, index, n, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({i: COLUMNS[name](rng.integers(0, 99, n)) for i, name in enumerate(names)}, range(n))
    frame.index = INDEXES[index](rng.integers(0, 99, n))
    frame.index.names = ["outer", "inner"][: frame.index.nlevels]
    frame.columns = pick(rng, [frame.columns, pd.Index(names, name="labels")])
    frame = pick(rng, [frame, frame.copy(), frame.iloc[::-2], frame.iloc[1:, ::-1]])
    frame.attrs["source"] = ["a test"]
    n = len(frame)
    mask = pick(rng, [random_truths(rng, n), rng.random(n) < 0.5, np.arange(n) % 2 == 1])
    if names or n:  # pandas takes an empty mask of an empty frame for a list of columns
        assert_same(opsmith.filter(frame, mask), frame[mask])
    if names:
        assert_same(opsmith.filter(frame.iloc[:, 0], mask), frame.iloc[:, 0][mask])


@pytest.mark.parametrize("index", ["hours", "days", "period"])
def test_a_frequency_is_kept_where_pandas_keeps_it(index):
    x = np.arange(9)
    frame = pd.DataFrame({"a": x}, INDEXES[index](x))
    for mask in (x % 2 == 0, x > 2, x % 5 < 2, x >= 0):
        assert_same(opsmith.filter(frame, mask), frame[mask])
        assert_same(opsmith.filter(frame.a, mask), frame.a[mask])


@pytest.mark.parametrize("order", "CF")
def test_a_frame_over_a_matrix(order):
    frame = pd.DataFrame(np.arange(60_000.0).reshape(-1, 3).copy(order), copy=False)
    assert_same(
        opsmith.filter(frame, (col(0) > 9) & (col(2) < 5e4)), frame[(frame[0] > 9) & (frame[2] < 5e4)]
    )


@pytest.mark.parametrize("mask", [[True, True, True], [False, True, True]])
def test_the_result_is_a_frame_of_its_own(mask):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6], "c": pd.Categorical(list("xyx")), "d": list("pqr")})
    frame.attrs["notes"] = []
    before, got, expected = frame.copy(), opsmith.filter(frame, mask), frame[mask].copy()
    for each in (got, expected):
        each.loc[1] = [7, 8, "x", "s"]
        each.insert(0, "new", 0.5)
        del each["a"]
        each.index.name, each.columns.name = "rows", "labels"
    assert_same(got, expected)
    assert_same(frame, before)


class Prices(pd.DataFrame):
    _metadata: ClassVar = ["currency"]

    @property
    def _constructor(self):
        return Prices


def test_subclasses_and_flags_are_kept():
    frame = Prices({"a": [1, 2, 3]}).set_flags(allows_duplicate_labels=False)
    frame.currency = "yen"
    got = opsmith.filter(frame, col("a") > 1)
    assert_same(got, frame[frame.a > 1])
    assert got.currency == "yen"


LABELS = {
    "numbers": (pd.Index([5, 1]), 1),
    "a range": (pd.RangeIndex(2), np.int64(1)),
    "tuples": (pd.MultiIndex.from_tuples([("p", "q"), ("p", "r")]), ("p", "r")),
    "a short tuple": (pd.MultiIndex.from_tuples([("p", "q"), ("r", "")]), "r"),
    "times": (pd.to_datetime(["2020", "2021"]), pd.Timestamp("2021")),
    "intervals": (pd.interval_range(0, 2), pd.Interval(1, 2)),
    "categories": (pd.CategoricalIndex(["p", "q"]), "q"),
    "unique among repeats": (pd.Index(["p", "q", "p"]), "q"),
}


@pytest.mark.parametrize("name", LABELS)
def test_any_label_names_a_column(name):
    labels, label = LABELS[name]
    frame = pd.DataFrame(np.eye(3, len(labels)), columns=labels)
    assert_same(opsmith.filter(frame, col(label) > 0), frame.iloc[1:2])


def test_a_series_is_aligned_by_its_index():
    frame = pd.DataFrame({"a": [1, 2, 3]}, index=list("xyz"))
    mask = pd.Series([True, None, False, True], list("zyxw"), "boolean")
    assert_same(opsmith.filter(frame, mask), frame.iloc[2:])
    assert_same(opsmith.filter(frame, col(frame.a[::-1]) > 2), frame.iloc[2:])
    assert_same(opsmith.filter(frame.a, col("a") > 2), frame.a.iloc[2:])
    assert_same(opsmith.filter(frame, col(frame.index) == "z"), frame.iloc[2:])
    with pytest.raises(ValueError, match="aligned"):
        opsmith.filter(frame, mask[1:])


def test_an_index_and_an_extension_array_come_back_as_they_came():
    mask = np.array([True, False, True, True])
    for name in ("i8", "zoned", "category", "Int8", "str"):
        index = INDEXES[name](np.arange(4))
        pd.testing.assert_index_equal(opsmith.filter(index, mask), index[mask])
        pd.testing.assert_extension_array_equal(opsmith.filter(index.array, mask), index.array[mask])


ORDERS = """id,placed,city,price,paid
1,2024-01-05 10:00,Oslo,9.5,True
2,2024-02-11 08:30,,12,
3,,Lima,,False
4,2024-03-01 00:00,Oslo,30.25,True
"""


@pytest.mark.parametrize(
    "options", [{}, {"dtype_backend": "numpy_nullable"}, {"dtype_backend": "pyarrow"}], ids=str
)
def test_a_frame_from_a_file(options):
    frame = pd.read_csv(io.StringIO(ORDERS), **options)
    frame["placed"] = pd.to_datetime(frame.placed)
    frame["day"] = frame.placed.dt.date
    frame["cents"] = [Decimal("0.05"), None, Decimal(1), Decimal("0.10")]
    for where, ids in [
        ((col("city") == "Oslo") & (col("price") > 10), [4]),
        (col("city").is_in(frame.city.unique()), [1, 2, 3, 4]),
        (col("city").is_null() | col("placed").is_null(), [2, 3]),
        (col("placed").is_between(datetime.date(2024, 2, 1), frame.placed.max()), [2, 4]),
        (col("placed").is_in(frame.placed[1:]), [2, 3, 4]),
        (col("day") < datetime.date(2024, 2, 1), [1]),
        (col("cents") <= 0.05, [1]),
        (~col("paid"), [3]),
    ]:
        assert_same(opsmith.filter(frame, where), frame[frame.id.isin(ids)])


def test_refusals():
    frame = pd.DataFrame({"size": pd.Categorical(["S"], ["S", "L"], ordered=True), "a": 1, "b": 2})
    with pytest.raises(TypeError, match=r"size.*order"):
        opsmith.filter(frame, col("size") < "XL")
    with pytest.raises(TypeError, match=r"size.*no order"):
        opsmith.filter(frame.astype(object).astype("category"), col("size") < "L")
    with pytest.raises(ValueError, match="several columns are named 'a'"):
        opsmith.filter(frame[["a", "a"]], col("a") > 1)
    with pytest.raises(ValueError, match="each row"):
        opsmith.filter(frame, [True, False])


def test_an_index_is_found_by_its_name_unless_a_column_has_that():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [6, 5, 4], "c": ["x", "y", "z"]})
    for indexed in (frame.set_index("a"), frame.set_index(["c", "a"]), frame.set_index("a")["b"]):
        assert_same(opsmith.filter(indexed, (col("a") > 1) & (col("b") > 4)), indexed.iloc[[1]])
    shadowed = frame.set_index(pd.Index([9, 0, 0], name="a"))
    assert_same(opsmith.filter(shadowed, col("a") > 2), shadowed.iloc[[2]])
