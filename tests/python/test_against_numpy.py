"""Every operator against NumPy, over shapes, strides and dtypes."""

import math
import operator

import ml_dtypes
import numpy as np
import opsmith
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps

INTEGRAL = [np.dtype(name) for name in ["bool", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]]
REAL = INTEGRAL + [np.dtype(each) for each in ("f2", ml_dtypes.bfloat16, "f4", "f8")]
ALL = [*REAL, np.dtype("c8"), np.dtype("c16")]
SHAPES = nps.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=9)

seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)
briefly = settings(seeded, max_examples=80)


@st.composite
def arrays(draw, dtypes, shape, small=False):
    """Random bits, or else small numbers, with the axes permuted, stepped, reversed or expanded."""
    dtype = draw(st.sampled_from(dtypes))
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -2, 0])) for _ in shape]
    stored = [shape[axis] * abs(steps[axis]) if steps[axis] else 1 for axis in order]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    if small or dtype.kind == "b":
        values = rng.integers(0 if dtype.kind in "bu" else -2, 2, math.prod(stored)).astype(dtype)
    else:
        values = np.frombuffer(rng.bytes(math.prod(stored) * dtype.itemsize), dtype)
    array = values.reshape(stored).transpose(np.argsort(order))
    return np.broadcast_to(array[(*(slice(None, None, step or 1) for step in steps), ...)], shape)


def assert_same_bits(got, expected):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


@seeded
@given(st.data(), nps.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0, max_side=9))
def test_masked_select(data, shapes):
    x = data.draw(arrays(ALL, shapes.input_shapes[0]))
    mask = data.draw(arrays(INTEGRAL, shapes.input_shapes[1], small=True))
    wide_x, wide_mask = np.broadcast_arrays(x, mask)
    assert_same_bits(opsmith.masked_select(x, mask), wide_x[wide_mask != 0])


@seeded
@given(
    st.data(),
    SHAPES,
    st.sampled_from(["EQ", "NEQ", "LT", "LEQ", "GT", "GEQ"]),
    st.sampled_from([-1, 0, 0.5, 1]),
)
def test_cond_take(data, shape, mode, val):
    x, mask = data.draw(arrays(ALL, shape)), data.draw(arrays(REAL, shape, small=True))
    index_dtype = data.draw(st.sampled_from([np.int32, np.int64]))
    compare = {"NEQ": operator.ne, "LEQ": operator.le, "GEQ": operator.ge}.get(mode) or getattr(
        operator, mode.lower()
    )
    expected = np.flatnonzero(compare(mask.astype(np.float64), val))
    values, indices = opsmith.cond_take(x, mask, mode, val, index_dtype=index_dtype)
    assert_same_bits(indices, expected.astype(index_dtype))
    assert_same_bits(values, x.ravel()[expected])


@seeded
@given(st.data(), nps.array_shapes(max_dims=5))
def test_select(data, shape):
    x = data.draw(arrays(ALL, shape))
    dim = data.draw(st.integers(-x.ndim, x.ndim - 1))
    index = data.draw(st.integers(-shape[dim], shape[dim] - 1))
    view = opsmith.select(x, dim, index)
    assert_same_bits(view, np.moveaxis(x, dim, 0)[index, ...])
    assert np.shares_memory(view, x)


@seeded
@given(st.data(), nps.array_shapes(min_dims=3, max_dims=5, min_side=0, max_side=5), st.integers(1, 8))
def test_channel_shuffle(data, shape, groups):
    x = data.draw(arrays(ALL, (shape[0], shape[1] * groups, *shape[2:])))
    order = np.arange(x.shape[1]).reshape(groups, shape[1]).T.ravel()
    assert_same_bits(opsmith.channel_shuffle(x, groups), x[:, order])


@seeded
@given(st.data(), SHAPES)
def test_sqrt(data, shape):
    x = data.draw(arrays(ALL, shape))
    got = opsmith.sqrt(x)
    assert (got.dtype, got.shape) == (np.dtype("f4") if x.dtype in INTEGRAL else x.dtype, x.shape)
    with np.errstate(all="ignore"):
        if x.dtype.kind == "c":
            exact = np.sqrt(x.astype(np.clongdouble)).astype(x.dtype)
            for part in (np.real, np.imag):
                np.testing.assert_array_max_ulp(part(got), part(exact), maxulp=1)
        else:
            np.testing.assert_array_equal(got.astype("f8"), np.sqrt(x.astype(got.dtype)).astype("f8"))


def broadcasting(count):
    shapes = nps.mutually_broadcastable_shapes(num_shapes=count, max_dims=4, min_side=0, max_side=7)
    return shapes.map(lambda each: each.input_shapes)


@briefly
@given(st.data(), SHAPES)
def test_compress_and_uncompress(data, shape):
    first = data.draw(st.integers(0, len(shape)))
    last = data.draw(st.integers(first, len(shape)))
    x, y = data.draw(arrays(ALL, shape)), data.draw(arrays(ALL, shape[:last]))
    mask = data.draw(arrays(INTEGRAL, shape[first:last], small=True))
    rows = (*[slice(None)] * first, mask != 0, ...)
    dim = first - x.ndim if first < x.ndim else first
    assert_same_bits(opsmith.compress(x, mask, dim), x[rows])
    for got, whole in zip(opsmith.compress((x, y), mask, first), (x, y), strict=True):
        assert_same_bits(got, whole[rows])
    restored = np.ones(shape, x.dtype)
    restored[rows] = x[rows]
    assert_same_bits(opsmith.uncompress(x[rows], mask, first, 1), restored)


@pytest.mark.parametrize("row", [(), (3,)])
@pytest.mark.parametrize(
    ("outers", "length", "kept"),
    [(90_001, 3, 1), (90_001, 3, 2), (3001, 128, 127), (3001, 300, 129), (61, 9000, 2), (61, 9000, 5000)],
)
def test_rows_along_an_inner_axis(outers, length, kept, row):
    generator = np.random.default_rng(0)
    x = generator.integers(1, 1 << 15, (outers, length, *row), np.int16)[::-1]
    index = generator.permutation(length)[:kept]
    mask = np.isin(np.arange(length), index)
    assert np.array_equal(opsmith.index_select(x, 1, index), x[:, index])
    assert np.array_equal(opsmith.compress(x, mask, 1), x[:, mask])
    restored = np.zeros_like(x)
    restored[:, mask] = x[:, mask]
    assert np.array_equal(opsmith.uncompress(x[:, mask], mask, 1), restored)


@briefly
@given(st.data(), SHAPES)
def test_nonzero(data, shape):
    x = data.draw(arrays(ALL, shape, small=True))
    assert_same_bits(opsmith.nonzero(x), np.argwhere(x))
    for pair in zip(opsmith.nonzero(x, as_tuple=True), np.atleast_1d(x).nonzero(), strict=True):
        assert_same_bits(*pair)


@briefly
@given(st.data(), broadcasting(2), st.integers(0, 40))
def test_masked_scatter_fill_and_static_selection(data, shapes, size):
    x, mask = data.draw(arrays(ALL, shapes[0])), data.draw(arrays(INTEGRAL, shapes[1], small=True))
    wide, chosen = np.broadcast_arrays(x, mask != 0)
    count, expected = int(chosen.sum()), wide.copy()
    source = data.draw(arrays([x.dtype], (2, (count + 1) // 2)))
    expected[chosen] = source.ravel()[:count]
    assert_same_bits(opsmith.masked_scatter(x, mask, source), expected)
    expected[chosen] = 1
    assert_same_bits(opsmith.masked_fill(x, mask, 1), expected)
    values, counted = opsmith.masked_select_static(x, mask, size, 1)
    assert_same_bits(values, np.concatenate([wide[chosen], np.ones(size, x.dtype)])[:size])
    assert_same_bits(counted, np.array(count))


@briefly
@given(st.data(), broadcasting(3))
def test_where_keeps_bits(data, shapes):
    condition, x = data.draw(arrays(INTEGRAL, shapes[0], small=True)), data.draw(arrays(ALL, shapes[1]))
    other = data.draw(arrays([x.dtype], shapes[2]))
    assert_same_bits(opsmith.where(condition, x, other), np.where(condition, x, other))


@briefly
@given(st.data(), broadcasting(3))
def test_where_promotes(data, shapes):
    numbers = st.sampled_from([True, 3, -0.0, 2j, np.float32(2), np.int8(1)])
    own = [dtype for dtype in ALL if dtype.name != "bfloat16"]
    condition = data.draw(arrays(INTEGRAL, shapes[0], small=True))
    x, other = (data.draw(arrays(own, shape, small=True) | numbers) for shape in shapes[1:])
    assert_same_bits(opsmith.where(condition, x, other), np.where(condition, x, other))


@pytest.mark.filterwarnings("ignore:Casting complex values")
@briefly
@given(st.data(), broadcasting(2), st.sampled_from(ALL))
def test_cast_copy_and_fill(data, shapes, dtype):
    x = data.draw(arrays(ALL, shapes[0]))
    assert_same_bits(opsmith.copy(x), x)
    assert opsmith.copy(x).flags.c_contiguous
    if x.dtype not in INTEGRAL or dtype not in INTEGRAL:  # NumPy neither saturates nor always rounds once
        x = data.draw(arrays([x.dtype], shapes[0], small=True))
        x = np.asarray(abs(x)).astype(x.dtype) if dtype.kind == "u" else x
    assert_same_bits(opsmith.cast(x, dtype), x.astype(dtype))
    storage = np.zeros((*np.broadcast_shapes(*shapes), 2), dtype)
    out = storage[..., 0]
    assert opsmith.copy(x, out=out) is out
    assert_same_bits(out, np.broadcast_to(x.astype(dtype), out.shape))
    assert opsmith.fill_(out, 1) is out
    assert_same_bits(storage, np.broadcast_to(np.array([1, 0]).astype(dtype), storage.shape))


@briefly
@given(st.data(), SHAPES)
def test_rsqrt_and_signbit(data, shape):
    x = data.draw(arrays([dtype for dtype in REAL if dtype.name != "bfloat16"], shape))
    got = opsmith.rsqrt(x)
    assert got.dtype == (np.dtype("f4") if x.dtype in INTEGRAL else x.dtype)
    with np.errstate(all="ignore"):
        exact = (1 / np.sqrt(x.astype(got.dtype).astype(np.longdouble))).astype(got.dtype)
        assert_same_bits(np.isnan(got), np.isnan(exact))
        np.testing.assert_array_max_ulp(got[~np.isnan(got)], exact[~np.isnan(got)], maxulp=1)
        assert_same_bits(opsmith.signbit(x), np.signbit(x))


@briefly
@given(st.data(), nps.array_shapes(max_dims=4, max_side=9))
def test_index_select(data, shape):
    x, dim = data.draw(arrays(ALL, shape)), data.draw(st.integers(-len(shape), len(shape) - 1))
    index = data.draw(
        nps.arrays(st.sampled_from(["i4", "i8"]), st.integers(0, 40), elements=st.integers(0, shape[dim] - 1))
    )
    assert_same_bits(opsmith.index_select(x, dim, index[::-1]), np.take(x, index[::-1], dim))


@briefly
@given(st.data(), nps.array_shapes(min_dims=3, max_dims=5, min_side=0, max_side=4), st.integers(1, 4))
def test_pixel_shuffle_and_back(data, shape, r):
    *batch, channels, height, width = shape
    x = data.draw(arrays(ALL, (*batch, channels * r * r, height, width)))
    wide = np.empty((*batch, channels, height * r, width * r), x.dtype)
    for place in range(r * r):
        wide[..., place // r :: r, place % r :: r] = x[..., place :: r * r, :, :]
    assert_same_bits(opsmith.pixel_shuffle(x, r), wide)
    assert_same_bits(opsmith.pixel_unshuffle(wide, r), x)


@briefly
@given(st.data(), nps.array_shapes(max_dims=5, max_side=3))
def test_narrow_squeeze_and_permute(data, shape):
    x, dims = data.draw(arrays(ALL, shape)), data.draw(st.permutations(range(-len(shape), 0)))
    start = data.draw(st.integers(0, shape[dims[0]] - 1))
    end = data.draw(st.integers(start + 1, shape[dims[0]]))
    for view, expected in [
        (opsmith.narrow(x, dims[0], start, end - start), np.take(x, range(start, end), dims[0])),
        (opsmith.squeeze(x), x.squeeze()),
        (opsmith.squeeze(x, dims[1:]), x.squeeze(tuple(dim for dim in dims[1:] if shape[dim] == 1))),
        (opsmith.permute(x, dims), x.transpose(dims)),
    ]:
        assert_same_bits(view, expected)
        assert np.shares_memory(view, x)
