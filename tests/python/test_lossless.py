"""An argument comes in with all its values, nulls and masks, or is refused."""

import array
from collections import deque
from decimal import Decimal
from fractions import Fraction

import dask.array
import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch

ODD = 2**53 + 1
MASKED = np.ma.array([1, 1], mask=[False, True])


class Variable:
    """Reads as a masked array, like a netCDF variable."""

    def __array__(self, dtype=None, copy=None):
        return MASKED


LOSSY = {
    "pandas Int64": ("nulls", pd.Series([ODD, None], dtype="Int64")),
    "pandas Float64": ("nulls", pd.array([0.5, None], dtype="Float64")),
    "pandas boolean": ("nulls", pd.Series([True, None], dtype="boolean")),
    "pandas index": ("nulls", pd.Index([1, None], dtype="int64[pyarrow]")),
    "pandas categories": ("nulls", pd.Categorical([1, None])),
    "pandas frame": ("mixes", pd.DataFrame({"id": [ODD, 1], "weight": [0.5, 1]})),
    "pandas frame of both signs": ("mixes", pd.DataFrame({"a": [-1, 1], "b": np.array([ODD, 1], "u8")})),
    "Polars column": ("nulls", pl.Series([ODD, None])),
    "Polars floats": ("nulls", pl.Series([0.5, None])),
    "Polars arrays": ("nulls", pl.Series([[1, None], [2, 3]], dtype=pl.Array(pl.Int64, 2))),
    "Polars structs": ("mixes", pl.Series([{"id": ODD, "weight": 0.5}] * 2)),
    "Polars frame": ("mixes", pl.DataFrame({"id": [ODD, 1], "weight": [0.5, 1]})),
    "Polars frame with a null": ("nulls", pl.DataFrame({"a": [1, None], "b": [1, 2]})),
    "Polars decimals": ("mixes", pl.DataFrame({"price": [Decimal("0.1")] * 2, "weight": [0.5, 1]})),
    "Arrow array": ("nulls", pa.array([1, None])),
    "Arrow chunks": ("nulls", pa.chunked_array([[ODD], [None]])),
    "Arrow dictionary": ("nulls", pa.DictionaryArray.from_arrays([0, 1], pa.array([1, None]))),
    "Arrow dictionary chunks": ("nulls", pa.chunked_array([pa.array([7, None]).dictionary_encode()])),
    "Arrow table of categories": ("nulls", pa.table({"a": pa.array([True, None]).dictionary_encode()})),
    "Arrow table": ("mixes", pa.table({"id": [ODD, 1], "weight": [0.5, 1]})),
    "Arrow batch": ("nulls", pa.record_batch({"a": [1, None]})),
    "list": ("mixes", [ODD, 0.5]),
    "list with a complex": ("mixes", [np.int64(ODD), 1j]),
    "list of both signs": ("mixes", [2**63 + 1, -1]),
    "nested list": ("mixes", [(0.5, 1), (2, ODD)]),
    "deque": ("mixes", deque([ODD, 0.5])),
    "range": ("mixes", range(2**63 - 1, 2**63 + 1)),
    "list of arrays": ("mixes", [np.array([ODD]), np.array([0.5])]),
    "list of columns": ("nulls", [pl.Series([1]), pl.Series([None], dtype=pl.Int64)]),
    "list of masked arrays": ("masked", [MASKED, MASKED]),
    "Dask masked array": ("masked", dask.array.ma.masked_array(dask.array.ones(2), [False, True])),
    "hidden masked array": ("masked", Variable()),
}

LOSSLESS = {
    "pandas Int64": (pd.Series([ODD, 1], dtype="Int64"), [ODD, 1]),
    "pandas NaN": (pd.Series([np.nan, 1]), [np.nan, 1]),
    "pandas complex NaN": (pd.Series([np.nan, 1j]), [np.nan, 1j]),
    "pandas sparse NaN": (pd.arrays.SparseArray([np.nan, 1]), [np.nan, 1]),
    "pandas frame": (pd.DataFrame({"id": [2**60], "weight": [np.nan]}), [[2.0**60, np.nan]]),
    "Polars column": (pl.Series([ODD, 1]), [ODD, 1]),
    "Polars NaN": (pl.Series([np.nan, 1]), [np.nan, 1]),
    "Polars arrays": (pl.Series([[0.5, 1]], dtype=pl.Array(pl.Float64, 2)), [[0.5, 1]]),
    "Polars frame": (pl.DataFrame({"flag": [True], "id": [3], "weight": [0.5]}), [[1, 3, 0.5]]),
    "Arrow array": (pa.array([None, ODD])[1:], [ODD]),
    "Arrow bools": (pa.array([None, True, False])[1:], [True, False]),
    "Arrow chunks": (pa.chunked_array([[np.nan], [1.0]]), [np.nan, 1]),
    "Arrow table": (pa.table({"id": [3], "weight": [0.5]}), [[3, 0.5]]),
    "list": ([2**60, 0.5, True], [2.0**60, 0.5, 1]),
    "list of integers": ([[ODD], [-ODD]], [[ODD], [-ODD]]),
    "list of buffers": ([array.array("q", [3]), np.array([0.5])], [[3], [0.5]]),
}


def tracked(*values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


def compiled(fn, **options):
    torch.compiler.reset()
    return torch.compile(fn, backend="aot_eager", **options)


AS_MASK = [opsmith.nonzero, lambda given: opsmith.masked_select(np.ones(2), given)]
USES = [
    *AS_MASK,
    lambda given: opsmith.masked_select(given, True),
    lambda given: opsmith.compress((np.ones(2), given), [True, False]),
    lambda given: opsmith.select(given, 0, 0),
    lambda given: opsmith.where(True, 0, given),
    lambda given: opsmith.where(True, tracked(1), given),
    lambda given: opsmith.index_select(np.ones(2), 0, given),
    lambda given: opsmith.cond_take(tracked(1, 2), given, "GT", 0),
    lambda given: opsmith.masked_scatter(np.ones(2), True, given),
]


@pytest.mark.parametrize("name", LOSSY)
def test_a_conversion_that_loses_something_is_refused_everywhere(name):
    words, given = LOSSY[name]
    for use in USES:
        with pytest.raises(TypeError, match=words):
            use(given)


@pytest.mark.parametrize("name", LOSSLESS)
def test_a_conversion_that_loses_nothing_works(name):
    given, expected = LOSSLESS[name]
    np.testing.assert_array_equal(opsmith.copy(given), np.array(expected), strict=True)


def test_arrow_bools_with_a_null_are_a_mask_and_nothing_else():
    given = pa.array([True, None])
    assert [use(given).tolist() for use in AS_MASK] == [[[0]], [1]]
    for use in USES[len(AS_MASK) :]:
        with pytest.raises(TypeError, match="nulls"):
            use(given)


def test_arrow_bools_are_a_mask_but_no_out():
    mask = pa.array([True, False, True])
    assert opsmith.masked_select(np.arange(3), mask).tolist() == [0, 2]
    with pytest.raises(ValueError, match="read-only"):
        opsmith.fill_(mask, False)


def test_compiled_code_reads_a_list_as_eager_code_does():
    def take(x, mask):
        return opsmith.cond_take(x, mask, "GT", 2**24)[1]

    assert compiled(take, fullgraph=True)(torch.ones(2), [2.0**24, 2.0**24 + 1]).tolist() == [1]
    for lossy in ([ODD, 0.5], MASKED):
        with pytest.raises(TypeError, match=r"mixes|masked"):
            compiled(take)(torch.ones(2), lossy)


@pytest.mark.parametrize("x", [np.ones(2), tracked(1, 2)], ids=["plain", "tracked"])
@pytest.mark.parametrize("hidden", [np.ma.masked, np.ma.array(0, mask=True)], ids=["constant", "rank 0"])
def test_a_masked_number_is_refused(x, hidden):
    for use in (
        lambda: opsmith.masked_fill(x, True, hidden),
        lambda: opsmith.cond_take(x, x, "GT", hidden),
        lambda: opsmith.compress(x, [True, True], hidden),
        lambda: opsmith.select(x, 0, hidden),
    ):
        with pytest.raises(TypeError, match="masked"):
            use()
    assert opsmith.masked_fill(x, True, np.ma.array(3)).tolist() == [3, 3]


def test_a_series_of_axes_is_read_in_order():
    assert opsmith.permute(np.ones((2, 3)), pd.Series([1, 0], index=[1, 0])).shape == (3, 2)


INTEGERS = [int, np.int64, np.uint64, np.array, np.longdouble, torch.tensor, Fraction, Decimal, pa.scalar]


@pytest.mark.parametrize("kind", INTEGERS, ids=lambda kind: kind.__name__)
def test_an_integer_of_any_kind_stays_exact(kind):
    ids = np.array([ODD - 1, ODD])
    assert opsmith.cond_take(ids, ids, "EQ", kind(ODD))[1].tolist() == [1]
    assert opsmith.masked_fill(ids, True, kind(ODD)).tolist() == [ODD, ODD]
    x = tracked(1, 2)
    opsmith.cond_take(x, ids, "EQ", kind(ODD))[0].sum().backward()
    assert x.grad.tolist() == [0, 1]


@pytest.mark.parametrize(
    "number",
    [Fraction(10**20, 3), Decimal(1) / 3 * 3, np.sqrt(np.longdouble(2)) ** 2, dask.array.ones(3).sum()],
)
def test_any_other_real_is_the_nearest_float64(number):
    x = np.array([0, float(number)])
    assert opsmith.cond_take(x, x, "EQ", number)[1].tolist() == [1]
    assert opsmith.masked_fill(x, True, number).tolist() == [float(number)] * 2


def test_an_index_of_tuples_is_of_the_wrong_type():
    with pytest.raises(TypeError):
        opsmith.copy(pd.MultiIndex.from_tuples([(1, 2)]))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_compiled_code_reads_python_values_to_suit_the_tensors(dtype):
    def calls(x, mask):
        return (
            opsmith.masked_scatter(x, mask, [0.1]),
            opsmith.masked_scatter(x, mask, 0.1),
            opsmith.where(~mask, x, [0.1, 3.0]),
            opsmith.index_select(x, 0, torch.Size([1])),
            opsmith.cond_take(x, x, "GT", Fraction(5, 2))[0],
        )

    got = compiled(calls, fullgraph=True)(torch.tensor([2, 4], dtype=dtype), torch.tensor([True, False]))
    expected = [torch.tensor(each, dtype=dtype) for each in [[0.1, 4]] * 3 + [[4]] * 2]
    torch.testing.assert_close(list(got), expected, rtol=0, atol=0)


@pytest.mark.parametrize("x", [np.ones(5), tracked(*range(5))], ids=["plain", "tracked"])
@pytest.mark.parametrize("dtype", ["int64", "uint64", "float64"])
def test_comparisons_with_large_integers_are_pythons(x, dtype):
    tests = {"EQ": "==", "NEQ": "!=", "LT": "<", "LEQ": "<=", "GT": ">", "GEQ": ">="}
    least, most = (0, 2**64 - 1) if dtype == "uint64" else (-(2**63), 2**63 - 1)
    mask = np.array([least, ODD - 1, ODD, ODD + 3, most], dtype)
    vals = [least, least + 1, ODD, ODD + 2, most - 1, most, most + 1] + [least - 1] * (dtype != "float64")
    if torch.is_tensor(x) and torch.__version__ < (2, 9):  # which passes no uint64 to an operator
        vals = [val for val in vals if val < 2**63 or float(val) == val]
    for mode, sign in tests.items():
        for val in vals:
            expected = [i for i, m in enumerate(mask.tolist()) if eval(f"{m} {sign} {val}")]
            assert opsmith.cond_take(x, mask, mode, val)[1].tolist() == expected, (mode, val)


def test_compiled_code_keeps_an_integer_exact():
    take = compiled(lambda x, ids, val: opsmith.cond_take(x, ids, "EQ", val)[0], fullgraph=True)
    x, ids = tracked(1, 2, 3), torch.tensor([ODD - 1, ODD, ODD + 1])
    assert take(x, ids, ODD).tolist() == [2]
    assert take(x, ids, ODD + 1).tolist() == [3]  # by now val is a symbol
    assert torch.autograd.grad(take(x, ids, ODD).sum(), x)[0].tolist() == [0, 1, 0]


def test_eps_may_be_zero_where_it_is_unused():
    x = np.array([1.0, 2.0])
    assert opsmith.cond_take(x, x, "GT", 1, 0)[1].tolist() == [1]
    with pytest.raises(ValueError, match="eps is 0"):
        opsmith.cond_take(x, x, "EQ", 1, 0)
