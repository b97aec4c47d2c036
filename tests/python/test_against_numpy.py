"""All five operators against NumPy, over shapes, strides and dtypes."""

import math
import operator

import ml_dtypes
import numpy as np
import opsmith
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps

INTEGRAL = [np.dtype(name) for name in ["bool", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]]
REAL = INTEGRAL + [np.dtype(each) for each in ("f2", ml_dtypes.bfloat16, "f4", "f8")]
ALL = [*REAL, np.dtype("c8"), np.dtype("c16")]
SHAPES = nps.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=9)

seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)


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
