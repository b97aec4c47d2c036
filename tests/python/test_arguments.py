"""Numbers, lists, dtypes and buffers as arguments, and small inputs that other libraries got wrong."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import opsmith
import pytest
import torch
from numpy.testing import assert_array_equal

X = np.arange(6, dtype=np.int8).reshape(2, 3)
ROW = np.array([True, False, True])
KINDS = pytest.mark.parametrize("kind", [np.asarray, torch.as_tensor], ids=["numpy", "torch"])


@pytest.mark.parametrize(
    ("dtype", "value", "held"),
    [
        ("uint64", 2**64 - 1, 2**64 - 1),
        ("uint64", np.uint64(2**64 - 3), 2**64 - 3),
        ("uint64", torch.tensor(2**63 + 1, dtype=torch.uint64), 2**63 + 1),
        ("int64", np.array(-(2**63) + 1, ">i8"), -(2**63) + 1),
        ("int8", 3.0, 3),
        ("int8", np.True_, 1),
        ("float64", 10**30, 1e30),
        ("float32", Fraction(1, 4), 0.25),
        ("float32", ml_dtypes.bfloat16(1.5), 1.5),
        ("float32", np.longdouble(0.5), 0.5),
        ("float16", -math.inf, -math.inf),
        ("complex64", np.clongdouble(1 - 2j), 1 - 2j),
        ("complex128", torch.tensor(1 + 2j).conj(), 1 - 2j),
    ],
    ids=repr,
)
def test_a_number_is_kept_exact(dtype, value, held):
    assert opsmith.fill_(np.zeros(2, dtype), value).tolist() == [held, held]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: opsmith.masked_fill(X, ROW, 128), ValueError, "value is 128; expected a value that int8"),
        (lambda: opsmith.masked_fill(X, ROW, 0.5), ValueError, "value is 0.5"),
        (lambda: opsmith.fill_(np.zeros(1, "i8"), -(2**63) - 1), ValueError, "int64 can hold"),
        (lambda: opsmith.fill_(np.zeros(1, "u8"), 2**64), ValueError, "uint64 can hold"),
        (lambda: opsmith.fill_(np.zeros(1), 10**400), ValueError, "beyond float64"),
        (lambda: opsmith.fill_(np.zeros(1), "1"), TypeError, "value is '1'; expected a number"),
        (lambda: opsmith.fill_(np.zeros(1), None), TypeError, "value is None"),
        (lambda: opsmith.fill_(np.zeros(1), np.ones(1)), TypeError, "rank 0"),
        (lambda: opsmith.fill_([0], 1), TypeError, "is a list; expected an array to write into"),
        (lambda: opsmith.fill_(np.broadcast_to(0, 2), 1), ValueError, "read-only"),
        (lambda: opsmith.where(ROW, X, 300), ValueError, "where: other is 300"),
        (lambda: opsmith.where(ROW, 1e9, torch.ones(3).half()), ValueError, "where: self is 1000000000"),
        (lambda: opsmith.cast(X, None), TypeError, "dtype is None"),
        (lambda: opsmith.cast(X, np.longdouble), TypeError, "a dtype that Opsmith has"),
        (lambda: opsmith.cast(X, torch.float8_e5m2), TypeError, "a dtype that Opsmith has"),
        (lambda: opsmith.permute(X, None), TypeError, "dims is None; expected integers"),
        (lambda: opsmith.permute(X, (0, 1.0)), TypeError, "dims is 1.0"),
        (lambda: opsmith.permute(X, range(17)), ValueError, "17 entries"),
        (lambda: opsmith.permute(torch.ones(2, 3), (0, -2)), ValueError, "axis 0 twice"),
        (lambda: opsmith.squeeze(torch.ones(2, 3), 2), IndexError, "dim is 2"),
        (lambda: opsmith.nonzero(X, out=X, as_tuple=True), TypeError, "one or the other"),
        (lambda: opsmith.compress((), ROW), ValueError, "tensors is 0"),
        (lambda: opsmith.compress((X, X), ROW, 1, out=X), TypeError, "a tuple of 2 buffers"),
        (lambda: opsmith.compress((X, X.T), ROW, 1), ValueError, r"mask has shape \(3\)"),
        (lambda: opsmith.uncompress(X, ROW, 1), ValueError, "values"),
        (lambda: opsmith.index_select(np.zeros((0, 4)), 0, [0]), IndexError, "index"),
    ],
)
def test_errors_name_their_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


@KINDS
def test_axes_may_be_any_integers(kind):
    x = kind(np.zeros((1, 2, 1)))
    for dims in ([2, 0], range(0, 3, 2), np.array([0, 2]), torch.tensor([0, -1]), (np.int8(0), 2), None):
        assert opsmith.squeeze(x, dims).shape == (2,)
    for dim in (0, np.int8(0), np.array(0), torch.tensor(0)):
        assert opsmith.squeeze(x, dim).shape == (2, 1)
    assert opsmith.squeeze(x, ()).shape == (1, 2, 1)


@KINDS
def test_a_buffer_is_cut_along_dim(kind):
    alone, shared, rows = (
        kind(np.full(shape, -1, dtype)) for shape, dtype in [((2, 3), "i1")] * 2 + [((3, 1), "i8")]
    )
    _, second = opsmith.compress((kind(X), kind(X)), ROW, -1, out=(None, shared))
    for result, out in [(opsmith.compress(kind(X), ROW, -1, out=alone), alone), (second, shared)]:
        assert (result.tolist(), out.tolist()) == ([[0, 2], [3, 5]], [[0, 2, -1], [3, 5, -1]])
        assert np.shares_memory(np.asarray(result), np.asarray(out))
    assert (opsmith.nonzero(ROW, out=rows).tolist(), rows.tolist()) == ([[0], [2]], [[0], [2], [-1]])


def test_a_result_is_of_the_kind_of_the_first_values():
    array, tensor, mask = np.ones(3), torch.ones(3), torch.from_numpy(ROW)
    tensors = [opsmith.where(ROW, tensor, array), opsmith.where(ROW, 0, tensor), opsmith.where(mask, 0, 1)]
    arrays = [opsmith.where(mask, array, tensor), opsmith.where(mask, 0, array), opsmith.where(ROW, 0, 1)]
    assert ({type(each) for each in tensors}, {type(each) for each in arrays}) == (
        {torch.Tensor},
        {np.ndarray},
    )
    assert [type(each) for each in opsmith.compress((array, tensor), mask)] == [np.ndarray, torch.Tensor]
    assert [type(each) for each in opsmith.masked_select_static(tensor, ROW, 1)] == [torch.Tensor] * 2


def test_bfloat16_results_of_other_inputs():
    halves = np.array([0.5, 0, 0.5], ml_dtypes.bfloat16)
    for dtype in ("bfloat16", ml_dtypes.bfloat16, torch.bfloat16):
        assert_array_equal(opsmith.cast(ROW / 2, dtype), halves, strict=True)
        assert opsmith.cast(torch.ones(2), dtype).dtype == torch.bfloat16
    assert_array_equal(opsmith.where(ROW, halves, halves), halves, strict=True)
    mixed = opsmith.where(ROW, torch.ones(3, dtype=torch.bfloat16), halves)
    assert (mixed.dtype, mixed.tolist()) == (torch.bfloat16, [1, 0, 1])


@KINDS
def test_selections_that_other_libraries_got_wrong(kind):
    scattered = opsmith.masked_scatter(kind(np.zeros((2, 2), "i8")), [[0], [1]], [7, 8, 9])
    assert scattered.tolist() == [[0, 0], [7, 8]]
    assert np.signbit(np.asarray(opsmith.where([1, 0], kind([-0.0, 1]), kind([-0.0])))).tolist() == [1, 1]
    assert (opsmith.nonzero(kind(5)).shape, opsmith.nonzero(kind(0)).shape) == ((1, 0), (0, 0))
    assert opsmith.index_select(kind(np.zeros((3, 3))), 0, []).shape == (0, 3)
    assert opsmith.pixel_unshuffle(kind(np.zeros((0, 3, 4, 4))), 2).shape == (0, 12, 2, 2)


@KINDS
def test_values_that_other_libraries_got_wrong(kind):
    assert_array_equal(np.asarray(opsmith.rsqrt(kind([np.inf, 0, -0.0, -1]))), [0, np.inf, -np.inf, np.nan])
    halves = np.array([0x8000, 0xFE00, 0x7E00, 0], np.uint16).view(np.float16)
    assert opsmith.signbit(kind(halves)).tolist() == [True, True, False, False]
    assert opsmith.cast(kind(np.array([1 + 2**-11 + 2**-30])), "float16").tolist() == [1.0009765625]
    assert opsmith.cast(kind([1e9, -1e9, np.nan, -1.9]), "int8").tolist() == [127, -128, 0, -1]


def test_a_tuple_may_have_any_length_but_only_so_many_buffers():
    columns, mask = tuple(np.arange(3) + i for i in range(3000)), np.array([True, False, True])
    assert [each.tolist() for each in opsmith.compress(columns, mask)] == [[i, i + 2] for i in range(3000)]
    with pytest.raises(ValueError, match="more than 1024 outs are given"):
        opsmith.compress(columns, mask, out=tuple(map(np.empty_like, columns)))
