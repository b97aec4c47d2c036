"""pandas objects in one call are aligned by their labels, or refused."""

import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pytest
from opsmith import col

X = pd.DataFrame({"v": [5.0, 20, 30], "w": [1.0, 2, 3]}, index=list("abc"))
Y = pd.Series([0, 1, 2], X.index)
MASK = X.v > 10


def test_a_mask_is_aligned_with_every_item():
    for where in (MASK[::-1], col(X.v[::-1]) > 10, MASK[::-1] & (col(X.w) > 0)):
        frame, series, array = opsmith.filter((X, Y, Y.to_numpy()), where)
        assert list(frame.index) == list(series.index) == ["b", "c"]
        assert array.tolist() == [1, 2]
    assert opsmith.filter({"y": Y}, col("y") < X.w[::-1])["y"].tolist() == [0, 1, 2]


def test_items_with_other_indexes_share_only_a_mask_without_labels():
    data = {"v": X.v, "y": Y[::-1]}
    assert opsmith.filter(data, MASK.to_numpy())["y"].tolist() == [1, 0]
    for where in (MASK, col("v") > 10):
        with pytest.raises(ValueError, match="indexes"):
            opsmith.filter(data, where)


@pytest.mark.parametrize("data", [np.arange(3), pl.Series([0, 1, 2])], ids=["NumPy", "Polars"])
def test_the_series_of_a_predicate_agree_where_the_data_has_no_labels(data):
    assert list(opsmith.filter(data, col(X.v) > 10 * X.w - 1)) == [1, 2]
    with pytest.raises(ValueError, match="aligned"):
        opsmith.filter(data, col(X.v) > X.w[::-1])


CALLS = {
    "masked_select": lambda order: opsmith.masked_select(X.v, MASK[order]),
    "by a predicate": lambda order: opsmith.masked_select(X.v, col(X.v[order]) > 10),
    "a predicate alone": lambda order: opsmith.nonzero(col(X.v) > X.w[order]),
    "masked_select_static": lambda order: opsmith.masked_select_static(X.v, MASK[order], 2),
    "masked_fill": lambda order: opsmith.masked_fill(X, (X > 2)[order], 0),
    "masked_scatter": lambda order: opsmith.masked_scatter(X.v, MASK[order], X.w[::-1]),
    "cond_take": lambda order: opsmith.cond_take(X.v, X.w[order], "GT", 1),
    "compress": lambda order: opsmith.compress(X, MASK[order]),
    "compress columns": lambda order: opsmith.compress(X, (X.iloc[0] > 2)[order], -1),
    "compress a tuple": lambda order: opsmith.compress((X, Y[order]), MASK),
    "where": lambda order: opsmith.where(MASK.to_numpy(), X.v, X.w[order]),
    "where an array": lambda order: opsmith.where(MASK, X.v.to_numpy(), X.w[order]),
    "add": lambda order: opsmith.add(X.v, X.w[order]),
    "add columns": lambda order: opsmith.add(X, X.iloc[:, order]),
    "add a row": lambda order: opsmith.add(X, X.iloc[0][order]),
    "gt": lambda order: opsmith.gt(X.v, X.w[order]),
    "clamp": lambda order: opsmith.clamp(X.v, X.w, X.w[order]),
    "cat": lambda order: opsmith.cat([X, X.iloc[::-1, order]]),
    "cat along 1": lambda order: opsmith.cat([X, X[order]], 1),
    "index_copy": lambda order: opsmith.index_copy(X, 0, pd.Series([2]), X.iloc[:1, order]),
}


@pytest.mark.parametrize("name", CALLS)
def test_an_operator_refuses_labels_that_differ(name):
    CALLS[name](slice(None))
    with pytest.raises(ValueError, match="reindex"):
        CALLS[name](slice(None, None, -1))


def test_positions_and_packed_rows_have_no_labels_to_match():
    assert opsmith.index_select(X.v, 0, pd.Series([2, 0])).tolist() == [30, 5]
    assert opsmith.uncompress(X.v[1:], MASK).tolist() == [0, 20, 30]
