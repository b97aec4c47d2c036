"""Filtering arrays and tensors, and predicates and packed bits in place of any mask."""

import collections
import tracemalloc

import ml_dtypes
import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from filter_cases import packed_mask, pick, random_truths, seeded
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps
from opsmith import col

RECORD = np.dtype([("a", "u1"), ("b", "f8"), ("c", "S2")])
DTYPES = [
    "i1",
    "f2",
    ">i4",
    "f8",
    "c16",
    "g",
    "M8[ns]",
    "m8[D]",
    "S1",
    "S7",
    "U4",
    "V40",
    RECORD,
    ml_dtypes.bfloat16,
]
X = np.arange(12.0).reshape(4, 3)
ROWS = np.array([False, True, False, True])


def assert_same_bits(got, expected):
    assert (type(got), got.dtype, got.shape) == (type(expected), expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


@seeded(450)
@given(
    st.sampled_from(DTYPES),
    st.sampled_from([70, 0, 1, 1500]),
    nps.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=5),
    st.integers(0, 2**32),
)
def test_rows_agree_with_numpy(dtype, n, row, seed):
    rng, shape = np.random.default_rng(seed), np.array([n, *row])
    order, steps = rng.permutation(len(shape)), rng.choice([1, 1, 1, -1, 2], len(shape))
    stored, skipped = (shape * abs(steps))[order], int(pick(rng, [0, 0, 1, 4]))
    memory = rng.bytes(skipped + int(stored.prod()) * np.dtype(dtype).itemsize + 1)
    x = np.ndarray(stored, dtype, memory, skipped).transpose(np.argsort(order))
    x = x[tuple(slice(None, None, step) for step in steps)]
    truths = random_truths(rng, n)
    for where in (truths, truths * np.uint8(7), packed_mask(truths, rng), col(truths * 2.0) > 1):
        got, expected = opsmith.filter(x, where), x[truths]
        if dtype == "g":  # NumPy does not copy its padding
            expected = x.view(f"V{x.itemsize}")[truths].view(dtype)
        assert_same_bits(got, expected)


ODD_ARRAYS = {
    "objects": np.array([None, "a", 2, ()], object),
    "strings": np.array(list("abcd"), np.dtypes.StringDType()),
    "records of objects": np.array([(1, "a")] * 4, "i4,O"),
    "records of nothing": np.zeros(4, []),
    "masked": np.ma.array(X, mask=X % 2 == 0),
    "recarray": np.rec.fromarrays([np.arange(4)]),
    "broadcast": np.broadcast_to(X[0], (4, 3)),
    "of rank 20": X.reshape(4, *[1] * 18, 3),
}


@pytest.mark.parametrize("name", ODD_ARRAYS)
def test_odd_arrays(name):
    x = ODD_ARRAYS[name]
    got = opsmith.filter(x, col(ROWS * 1) > 0)
    assert (type(got), got.dtype, got.tolist()) == (type(x), x.dtype, x[ROWS].tolist())


def test_names_find_fields_and_items():
    records = np.array([(1, 0.5, "x"), (2, 1.5, "y"), (3, 2.5, "y")], RECORD)
    where = (col("b") < 2) & (col("c") == "y")
    assert_same_bits(opsmith.filter(records, where), records[1:2])
    items = {name: records[name] for name in "abc"}
    assert {name: each.tolist() for name, each in opsmith.filter(items, where).items()} == {
        "a": [2],
        "b": [1.5],
        "c": [b"y"],
    }
    named = collections.namedtuple("Named", "a b c")(**items)
    assert opsmith.filter(named, where).a.tolist() == [2]


def test_a_container_may_hold_every_kind():
    data = (X, torch.tensor(X), pa.array(X[:, 0]), pl.Series(X[:, 0]), pd.Series(X[:, 0]))
    got = opsmith.filter(data, col(X[:, 0]).is_in([3, 9]))
    assert list(map(type, (got, *got))) == list(map(type, (data, *data)))
    assert [np.asarray(each).ravel()[-1] for each in got] == [11, 11, 9, 9, 9]
    assert [len(each) for each in got] == [2] * 5


def test_a_list_is_a_mask_even_if_it_is_empty():
    assert_same_bits(opsmith.filter(X, ROWS.tolist()), X[ROWS])
    assert_same_bits(opsmith.filter(X[:0], []), X[:0])


REFUSALS = {
    "a short mask": (X, ROWS[:3], ValueError, "each row"),
    "a short predicate": (X, col(X[0]) > 1, ValueError, "each row"),
    "a mask of elements": (X, X > 1, ValueError, "each row"),
    "a predicate of elements": (X, col(X) > 1, ValueError, "each row"),
    "unequal columns": (X, (col(X[:, 0]) > 1) & (col(X[0]) > 1), ValueError, "shape"),
    "a short item": ({"a": X, "b": X[:3]}, ROWS, ValueError, r"data\['b'\]"),
    "an item that is no array": ((X, "text"), ROWS, TypeError, r"data\[1\]"),
    "no rows": (np.array(1.0), ROWS, ValueError, "each row"),
    "positions": (X, np.arange(4), TypeError, "bool"),
    "one truth": (X, True, TypeError, "predicate or a mask"),
    "a name without names": (X, col("a") > 1, KeyError, "'a'"),
    "a complex tensor": ({"a": torch.ones(4) * 1j}, col("a") > 1, TypeError, "'a'.*real numbers"),
    "a lazy frame": (pl.LazyFrame({"a": [1]}), [True], TypeError, "LazyFrame"),
    "a frame as a column": (X, col(pl.DataFrame({"a": ROWS})), TypeError, "DataFrame"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(name):
    data, where, error, words = REFUSALS[name]
    with pytest.raises(error, match=words):
        opsmith.filter(data, where)


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int16, torch.bfloat16, torch.float64, torch.complex64], ids=str
)
def test_tensors(dtype):
    x = torch.tensor(X).to(dtype).T.contiguous().T
    for where in (ROWS, torch.tensor(ROWS), col(torch.tensor(ROWS * 2.0)) > torch.tensor(1), pa.array(ROWS)):
        torch.testing.assert_close(opsmith.filter(x, where), x[ROWS], rtol=0, atol=0)
        torch.testing.assert_close(opsmith.filter(x.conj(), where), x.conj()[ROWS], rtol=0, atol=0)


def test_gradients_flow_to_the_kept_rows():
    x = torch.tensor(X, requires_grad=True)
    where = (col(x[:, 0]) > 2) & (col(x[:, 1]) != 7)
    expected = torch.tensor(2 * X * ROWS[:, None])
    for select in (
        lambda: opsmith.filter(x, where),
        lambda: opsmith.filter({"x": x, "other": X}, where)["x"],
        lambda: opsmith.filter(x, pa.array(ROWS)),
        lambda: opsmith.compress(x, where),
        lambda: opsmith.masked_select(x, col(torch.tensor(ROWS)[:, None])),
    ):
        assert torch.equal(torch.autograd.grad(select().square().sum(), x)[0], expected)


SELECTIONS = {
    "masked_select": lambda x, mask, count: opsmith.masked_select(x, mask),
    "broadcast": lambda x, mask, count: opsmith.masked_select(x[None][[0, 0]], mask),
    "out": lambda x, mask, count: opsmith.masked_select(x, mask, out=x.ravel()[:count] * 0),
    "compress": lambda x, mask, count: opsmith.compress(x, mask),
    "compress along 1": lambda x, mask, count: opsmith.compress(x[None][[0, 0]], mask, 1),
    "compress from the end": lambda x, mask, count: opsmith.compress(x[None], mask, -x.ndim),
    "compress a tuple": lambda x, mask, count: opsmith.compress((x, -x), mask)[1],
    "nonzero": lambda x, mask, count: opsmith.nonzero(mask),
    "uncompress": lambda x, mask, count: opsmith.uncompress(x.ravel()[:count], mask),
    "masked_scatter": lambda x, mask, count: opsmith.masked_scatter(x, mask, -x),
    "masked_select_static": lambda x, mask, count: opsmith.masked_select_static(x, mask, 9)[0],
    "masked_fill": lambda x, mask, count: opsmith.masked_fill(x, mask, 7),
    "where": lambda x, mask, count: opsmith.where(mask, x, -x),
    "where, broadcast": lambda x, mask, count: opsmith.where(mask, x[None][[0, 0]], 3),
    "masked_fill in place": lambda x, mask, count: opsmith.masked_fill(y := -x, mask, 7, out=y),
    "where in place": lambda x, mask, count: opsmith.where(mask, y := -x[None][[0, 0]], 7, out=y),
    "masked_scatter in place": lambda x, mask, count: opsmith.masked_scatter(y := -x, mask, x, out=y),
}


@pytest.mark.parametrize("name", SELECTIONS)
def test_every_selection_takes_predicates_and_packed_bits(name):
    rng, select = np.random.default_rng(1), SELECTIONS[name]
    for shape in [(0,), (1,), (70,), (20_000,), (5, 0), (90, 101), (3, 4, 5)]:
        x = rng.random(shape[::-1], np.float32).T
        truths = (x > 0.2) & ~(x >= 0.7)
        count, packed = int(truths.sum()), packed_mask(truths.ravel(), rng)
        masks = [(col(x) > 0.2) & ~(col(x) >= 0.7), *[packed, pl.Series(packed)] * (x.ndim == 1)]
        expected = select(x, truths, count)
        for mask in masks:
            assert_same_bits(select(x, mask, count), expected)
        x = torch.from_numpy(x)
        assert_same_bits(select(x, (col(x) > 0.2) & ~(col(x) >= 0.7), count).numpy(), expected)


@pytest.mark.parametrize("shape", [(300, 1), (1, 70), (300, 70), (1, 1), ()])
def test_a_predicate_broadcasts_as_its_mask_does(shape):
    rng = np.random.default_rng(2)
    keys = np.asarray(rng.random(shape))
    for x in (rng.random((300, 70)), rng.random((70, 300)).T, rng.random((300, 70))[::-1, ::-1]):
        for name in (
            "masked_select",
            "masked_select_static",
            "masked_scatter",
            "where",
            "masked_fill in place",
        ):
            assert_same_bits(SELECTIONS[name](x, col(keys) > 0.3, 0), SELECTIONS[name](x, keys > 0.3, 0))


def test_no_selection_makes_a_mask_of_bytes():
    x = np.zeros(1 << 22, np.uint8)
    where = col(x) > 0
    tracemalloc.start()
    opsmith.masked_select(x, where, out=x[:0]), opsmith.masked_select_static(x, where, 1)
    opsmith.uncompress(x[:0], where, out=x), opsmith.masked_fill(x, where, 1, out=x)
    opsmith.masked_scatter(x, where, x[:0], out=x), opsmith.compress((x, x), where)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x) // 4


def test_a_selection_refuses_a_predicate_with_names_or_of_another_shape():
    with pytest.raises(KeyError, match="'a'"):
        opsmith.masked_select(X, col("a") > 1)
    for select in (opsmith.masked_select, opsmith.compress):
        with pytest.raises(ValueError, match="mask"):
            select(X, col(np.arange(5)) > 1)


def test_a_star_import_leaves_others_filter_and_col_alone():
    names = {}
    exec("from opsmith import *", names)
    assert "masked_select" in names
    assert not {"filter", "col"} & set(names)
