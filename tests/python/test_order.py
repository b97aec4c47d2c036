"""Sorting, searching and scattering against NumPy, on data that reach each of the engine's methods."""

import threading

import numpy as np
import opsmith
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

DTYPES = [np.dtype(code).name for code in "?bBhHiIqQefd"]
LENGTHS = [1, 2, 7, 16, 17, 100, 129, 257, 1000, 1025, 4096, 9000, 40_000, 70_001]
examples = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def values_of(random, kind, dtype, shape):
    dtype, count = np.dtype(dtype), int(np.prod(shape))
    x = random.integers(0, 2 if dtype.kind == "b" else 256, count * dtype.itemsize, np.uint8).view(dtype)
    bits = x.view(f"u{dtype.itemsize}")
    if kind == "small":
        x = random.integers(0, 1 + count // 2 % 120, count).astype(dtype)
    elif kind == "tied" and count:
        x = random.choice(x[: random.integers(1, 300)], count)
    elif kind == "close" and count:  # most differ only in their last bits
        bits[:] = np.where(random.random(count) < 0.02, bits, bits[0] ^ bits & 63)
    elif kind == "mostly one" and count:
        x[random.random(count) < 0.9] = x[0]
    elif kind in ("ascending", "descending", "organ pipe"):
        x = np.sort(x)
        x = {"ascending": x, "descending": x[::-1], "organ pipe": np.concatenate([x[::2], x[1::2][::-1]])}[
            kind
        ]
    if dtype.kind == "f" and kind in ("small", "tied"):
        x = np.where(
            random.random(count) < 0.1, random.choice(np.array([-0.0, 0, np.nan, -np.nan], dtype), count), x
        )
    return x.reshape(shape)


@st.composite
def arrays(draw, shape=None, dtype=None):
    """With the axis that has a chosen length."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    axis = 0
    if shape is None:
        length = draw(st.sampled_from(LENGTHS))
        others = draw(st.lists(st.sampled_from([1, 2, 3, 17, 300]), max_size=2))
        others = others if length * np.prod(others) <= 300_000 else others[:1] * (length < 1000)
        axis = draw(st.integers(0, len(others)))
        shape = (*others[:axis], length, *others[axis:])
    kinds = ["bits", "small", "tied", "close", "mostly one", "ascending", "descending", "organ pipe"]
    x = values_of(random, draw(st.sampled_from(kinds)), dtype or draw(st.sampled_from(DTYPES)), shape)
    layout = draw(st.sampled_from(["C", "C", "F", "reversed with gaps"]))
    if layout == "reversed with gaps":
        return np.flip(np.stack([np.flip(x)] * 2, -1)[..., 0]), axis
    return np.array(x, order=layout), axis


def comparable(x):
    """NumPy's float16 loops mistake some NaNs."""
    with np.errstate(invalid="ignore"):
        return x.astype(np.float32) if x.dtype == np.float16 else x


def stable_order(x, axis, descending=False):
    if not descending:
        return np.argsort(comparable(x), axis, "stable")
    return np.flip(x.shape[axis] - 1 - stable_order(np.flip(x, axis), axis), axis)


def assert_same_bits(got, expected):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


def assert_ranked(results, x, indices, axis):
    assert_same_bits(results[1], indices)
    assert_same_bits(results[0], np.take_along_axis(x, indices, axis))


@examples
@given(arrays(), st.booleans(), st.floats(0, 1))
def test_sort_and_its_parts(drawn, descending, share):
    x, axis = drawn
    order = stable_order(x, axis, descending)
    assert_ranked(opsmith.sort(x, axis, descending), x, order, axis)
    assert_same_bits(opsmith.argsort(x, axis, descending), order)
    for k in {1, max(round(share**3 * x.shape[axis]), 1), x.shape[axis]}:
        assert_ranked(opsmith.topk(x, k, axis, descending), x, order.take(range(k), axis), axis)
        if not descending:
            assert_ranked(opsmith.kthvalue(x, k, axis, True), x, order.take([k - 1], axis), axis)


@examples
@given(arrays(), st.booleans(), st.booleans(), st.booleans())
def test_unique(drawn, index, inverse, counts):
    x = drawn[0]
    _, *others = np.unique(comparable(x), return_index=True, return_inverse=True, return_counts=True)
    expected = [
        x.ravel()[others[0]],
        *(each for each, flag in zip(others, (index, inverse, counts), strict=True) if flag),
    ]
    got = opsmith.unique(x, return_index=index, return_inverse=inverse, return_counts=counts)
    for each, wanted in zip(got if len(expected) > 1 else [got], expected, strict=True):
        assert_same_bits(each, wanted)


@examples
@given(arrays())
def test_unique_slices(drawn):
    x, axis = drawn
    x = x.take(np.random.default_rng(0).integers(0, x.shape[axis], x.shape[axis]), axis)
    ranks = np.moveaxis(np.unique(comparable(x), return_inverse=True)[1], axis, 0).reshape(x.shape[axis], -1)
    rows = np.ascontiguousarray(ranks, ">u4").view(f"V{4 * ranks.shape[1]}").ravel()
    _, *others = np.unique(rows, return_index=True, return_inverse=True, return_counts=True)
    got = opsmith.unique(x, return_index=True, return_inverse=True, return_counts=True, dim=axis)
    for each, wanted in zip(got, [x.take(others[0], axis), *others], strict=True):
        assert_same_bits(each, wanted)


@examples
@given(arrays(), st.data(), st.booleans())
def test_searchsorted_and_isin(drawn, data, right):
    x = drawn[0]
    other = data.draw(
        arrays((data.draw(st.sampled_from([0, *LENGTHS])),), data.draw(st.sampled_from([None, x.dtype.name])))
    )[0]
    other = np.concatenate([other, x.ravel()[::3]]) if other.dtype == x.dtype else other
    sequence = other[stable_order(other, 0)]
    with np.errstate(invalid="ignore"):
        places = np.searchsorted(comparable(sequence), comparable(x), "right" if right else "left")
        members = set(other.tolist())  # Python compares integers with floats exactly
    assert_same_bits(opsmith.searchsorted(sequence, x, right=right), places)
    assert opsmith.isin(x, other).ravel().tolist() == [each in members for each in x.ravel().tolist()]


@examples
@given(arrays(), st.sampled_from([1, 9, 200]))
def test_a_sequence_for_each_row(drawn, queries):
    x = np.moveaxis(drawn[0], drawn[1], -1)
    rows, sought = opsmith.sort(x)[0], x[..., :queries]
    got = opsmith.searchsorted(rows, sought)
    for row in list(np.ndindex(x.shape[:-1]))[::7]:
        assert_same_bits(got[row], np.searchsorted(comparable(rows[row]), comparable(sought[row])))


@examples
@given(arrays(), st.sampled_from(["sum", "amax", "amin"]), st.booleans(), st.sampled_from([1, 5, 3000]))
def test_gather_and_scatters(drawn, reduce, by_rows, size):
    source, axis = drawn
    size = min(size, 4 * source.shape[axis])
    random, shape = np.random.default_rng(size), (*source.shape[:axis], size, *source.shape[axis + 1 :])
    x = values_of(random, "bits", source.dtype, shape)
    index = random.integers(0, size, source.shape)
    if by_rows:
        index = np.broadcast_to(
            index[tuple(slice(None if i == axis else 1) for i in range(x.ndim))], source.shape
        )
    assert_same_bits(opsmith.gather(x, axis, index), np.take_along_axis(x, index, axis))
    places = list(np.indices(source.shape, sparse=True))
    places[axis] = index
    with np.errstate(all="ignore"):
        expected = comparable(x).copy()
        {"sum": np.add, "amax": np.maximum, "amin": np.minimum}[reduce].at(
            expected, tuple(places), comparable(source)
        )
        expected = expected.astype(x.dtype)
        np.testing.assert_array_equal(opsmith.scatter_reduce(x, axis, index, source, reduce), expected)
        if by_rows and reduce == "sum":
            listed = np.moveaxis(index, axis, 0).reshape(source.shape[axis], -1)[:, 0]
            np.testing.assert_array_equal(opsmith.index_add(x, axis, listed, source), expected)


@examples
@given(arrays(), st.booleans(), st.sampled_from([0, 1e-4, 0.01, 1]))
def test_argmin_any_and_all(drawn, is_flat, share):
    x, axis = drawn[0], None if is_flat else drawn[1]
    assert_same_bits(opsmith.argmin(x, axis), np.asarray(comparable(x).argmin(axis)))
    rare = np.random.default_rng(0).random(x.shape) < share
    some, most = x.copy("K"), x.copy("K")
    some[~rare], most[~rare] = 0, 1
    with np.errstate(invalid="ignore"):
        assert_same_bits(opsmith.any(some, axis), np.asarray((some != 0).any(axis)))
        assert_same_bits(opsmith.all(most, axis), np.asarray((most != 0).all(axis)))


def test_the_rules_for_zeros_nans_and_ties():
    x = np.array([np.nan, 0, -0.0, 1, np.nan, -1])
    assert opsmith.argsort(x).tolist() == [5, 1, 2, 3, 0, 4]
    assert opsmith.argsort(x, descending=True).tolist() == [0, 4, 3, 1, 2, 5]
    assert [each.tolist() for each in opsmith.topk([2, 7, 7], 1)] == [[7], [1]]
    values, counts = opsmith.unique(np.array([-0.0, 0, np.nan, np.nan]), return_counts=True)
    assert (repr(values.tolist()), counts.tolist()) == ("[-0.0, nan]", [2, 2])
    assert [opsmith.searchsorted([0, 1, np.nan], np.nan, right=right) for right in (False, True)] == [2, 3]
    assert opsmith.isin(np.array([2**53 + 1, 2**53]), [2.0**53, np.nan]).tolist() == [False, True]
    assert opsmith.index_add(np.zeros(1, "f2"), 0, [0] * 4096, np.ones(4096, "f2")).tolist() == [4096]
    assert (opsmith.all([]), opsmith.any([])) == (True, False)


def test_results_go_into_given_buffers():
    x = np.array([[3, 1, 3], [0, 9, 4]])
    values, indices = np.zeros((2, 2), int, order="F"), np.zeros((2, 4), int)[:, ::2]
    got = opsmith.topk(x, 2, out=(values, indices))
    assert got[0] is values
    assert (values.tolist(), indices.tolist()) == ([[3, 3], [9, 4]], [[0, 2], [1, 2]])
    values, inverse, counts = np.full(9, -1), np.zeros((2, 3), int), np.full(6, -1)
    got = opsmith.unique(x, return_inverse=True, return_counts=True, out=(values, inverse, counts))
    assert [each.tolist() for each in got] == [[0, 1, 3, 4, 9], [[2, 1, 2], [0, 4, 3]], [1, 1, 2, 1, 1]]
    assert values[5:].tolist() == [-1] * 4
    with pytest.raises(ValueError, match="values has room for 2 elements; the result needs 5"):
        opsmith.unique(x, out=values[:2])
    with pytest.raises(TypeError, match="expected a tuple of 2 buffers"):
        opsmith.sort(x, out=values)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, out: opsmith.topk(x, 4, out=(out, None)), ValueError, "k is 4; expected 0 to 3"),
        (lambda x, out: opsmith.kthvalue(x, 0, out=(out, None)), ValueError, "k is 0; expected 1 to 3"),
        (lambda x, out: opsmith.sort(x, 2, out=(out, None)), IndexError, "dim is 2"),
        (lambda x, out: opsmith.sort(x * 1j), TypeError, "complex128"),
        (
            lambda x, out: opsmith.gather(x, 1, [[0, 1, 2], [0, 3, 0]], out=out),
            IndexError,
            r"index\[1, 1\] is 3",
        ),
        (lambda x, out: opsmith.gather(x, 1, [[0, 1, -1]]), IndexError, r"index\[0, 2\] is -1"),
        (lambda x, out: opsmith.index_add(x, 0, [1, 2], x, out=out), IndexError, r"index\[1\] is 2"),
        (lambda x, out: opsmith.scatter_reduce(x, 0, [[0]], x, "mean", out=out), ValueError, "reduce is"),
    ],
)
def test_a_refusal_names_the_argument_and_writes_nothing(call, error, words):
    out = np.full((2, 3), 7.0)
    with pytest.raises(error, match=words):
        call(np.ones((2, 3)), out)
    assert (out == 7).all()


def test_a_sum_of_halves_leaves_other_elements_their_bits():
    x = np.array([0x7C01, 0x3C00, 0x8000], np.uint16).view(np.float16)
    assert opsmith.index_add(x, 0, [1], np.ones(1, np.float16)).view(np.uint16).tolist() == [
        0x7C01,
        0x4000,
        0x8000,
    ]


def test_a_lookup_pairs_no_labels():
    x, other = pd.Series([5, 1], index=["a", "b"]), pd.Series([1, 2, 3])
    assert opsmith.isin(x, other).tolist() == [False, True]
    assert opsmith.searchsorted(other, x).tolist() == [3, 0]


def test_an_input_that_changes_meanwhile_leads_nowhere_outside():
    random = np.random.default_rng(0)
    versions = [random.integers(0, top, 100_000) for top in (3, 1000, 2**62)]
    x, done = versions[0].copy(), threading.Event()

    def scribble():
        while not done.is_set():
            for each in versions:
                opsmith.copy(each, out=x)

    thread = threading.Thread(target=scribble)
    thread.start()
    try:
        for _ in range(200):
            for indices in (
                opsmith.argsort(x),
                opsmith.topk(x, 50)[1],
                *opsmith.unique(x, return_index=True, return_inverse=True)[1:],
            ):
                assert 0 <= indices.min() <= indices.max() < len(x)
                indices[:] = -1  # for a later result that reuses the memory
            opsmith.isin(x, x)
    finally:
        done.set()
        thread.join()
