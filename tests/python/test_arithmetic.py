"""Promotion as each library has it, numbers and lists as operands, and what other libraries got wrong."""

import math
from itertools import product

import ml_dtypes
import numpy as np
import opsmith
import pytest
import torch
from numpy.testing import assert_array_equal

NAMES = ["bool", *(f"{kind}int{bits}" for kind in ("", "u") for bits in (8, 16, 32, 64))]
NAMES += ["float16", "float32", "float64", "complex64", "complex128"]
NUMBERS = [True, 2, 0.5, 2j]
KINDS = pytest.mark.parametrize("kind", [np.asarray, torch.as_tensor], ids=["numpy", "torch"])
BINARY = {"sub": "subtract", "mul": "multiply", "div": "divide", "eq": "equal", "ne": "not_equal"}
BINARY |= {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
BINARY |= {name: name for name in ("add", "minimum", "maximum", "logical_and", "logical_or")}
NEEDS_ORDER = ("minimum", "maximum", "lt", "le", "gt", "ge", "sign", "amax", "amin", "argmax")
UNARY = {"neg": "negative"} | {
    name: name for name in ("abs", "sign", "isnan", "logical_not", "sum", "mean", "amax", "amin", "argmax")
}
ARRAYS = [np.array([4, 1, 2], name) for name in NAMES]
TENSORS = [*map(torch.from_numpy, ARRAYS), torch.tensor([4, 1, 2], dtype=torch.bfloat16)]
NEP_50 = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.0.0", reason="the rules are NumPy 2's")


def assert_as_numpy(name, theirs, *arguments):
    ours = getattr(opsmith, name)
    is_bool = all(np.asarray(each).dtype == bool for each in arguments)
    if any(map(np.iscomplexobj, arguments)) if name in NEEDS_ORDER else is_bool and name in ("sub", "neg"):
        with pytest.raises(TypeError, match=f"{name}: "):
            ours(*arguments)
    elif is_bool and name == "sign":  # which NumPy lacks
        assert_array_equal(ours(*arguments), arguments[0], strict=True)
    else:
        got, expected = ours(*arguments), theirs(*arguments)
        assert (got.dtype, got.tolist()) == (expected.dtype, expected.tolist()), arguments


@NEP_50
@pytest.mark.parametrize("name", BINARY)
def test_arrays_scalars_and_numbers_promote_as_in_numpy(name):
    operands = [*ARRAYS, *(each[2] for each in ARRAYS), *NUMBERS]
    for x, other in product(operands, operands):
        assert_as_numpy(name, getattr(np, BINARY[name]), x, other)


@NEP_50
def test_the_other_operators_give_numpys_dtypes():
    for x in ARRAYS:
        for name, theirs in UNARY.items():
            assert_as_numpy(name, getattr(np, theirs), x[[0, 2]])
        assert_array_equal(opsmith.cumsum(x, 0), np.cumsum(x), strict=True)
        for other in ARRAYS:
            assert_array_equal(opsmith.cat([x, other]), np.concatenate([x, other]), strict=True)
    for x, bound in product(ARRAYS[:-2], [*ARRAYS[:-2], *NUMBERS[:-1]]):
        assert_array_equal(opsmith.clamp(x, bound, 3), np.clip(x, bound, 3), strict=True)


def torchs_dtype(x, other):
    """None for a pair that PyTorch does not promote, or promotes to a dtype that Opsmith lacks."""
    try:
        dtype = torch.result_type(x, other)
    except RuntimeError:
        return None
    return None if "complex32" in str(dtype) else dtype


def test_tensors_scalars_and_numbers_promote_as_in_torch():
    tensors = [*TENSORS, *(each[2] for each in TENSORS)]
    numbers = [*NUMBERS, np.float64(0.5), np.int8(2), np.float16(2)]
    for x, other in product(tensors, tensors + numbers):
        if dtype := torchs_dtype(x, other.item() if isinstance(other, np.generic) else other):
            fraction = dtype if dtype.is_floating_point or dtype.is_complex else torch.float32
            for pair in [(x, other), (other, x)]:
                results = [getattr(opsmith, name)(*pair) for name in ("add", "mul", "div", "eq")]
                assert [each.dtype for each in results] == [dtype, dtype, fraction, torch.bool], pair
    for x, other in product(TENSORS, TENSORS):
        if dtype := torchs_dtype(x, other):
            assert opsmith.cat([x, other]).dtype == opsmith.where(TENSORS[0], x, other).dtype == dtype


def test_a_float_beside_integers_has_torchs_default_dtype():
    integers, halves = torch.arange(2), torch.ones(2, dtype=torch.float16)
    torch.set_default_dtype(torch.float64)
    try:
        results = [opsmith.mul(integers, 0.1), opsmith.where(integers, 0.1, 0), opsmith.mul(halves, 0.5)]
    finally:
        torch.set_default_dtype(torch.float32)
    assert [each.tolist() for each in results] == [[0, 0.1], [0, 0.1], [0.5, 0.5]]
    assert results[2].dtype == torch.float16


def test_a_result_is_of_the_kind_of_the_first_array():
    array, tensor = np.arange(2), torch.arange(2)
    for x, other, expected in [
        (array, tensor, np.ndarray),
        (tensor, array, torch.Tensor),
        (2, tensor, torch.Tensor),
        (np.float32(2), tensor, torch.Tensor),
        (2, [1, 2], np.ndarray),
        (2, 0.5, np.float64),
    ]:
        assert type(opsmith.add(x, other)) is expected
    assert [type(opsmith.cat(each)) for each in ([array, tensor], (tensor, [5]))] == [
        np.ndarray,
        torch.Tensor,
    ]
    assert type(opsmith.where(tensor, np.float32(1), 0)) is torch.Tensor
    assert type(opsmith.where(tensor, array, 0)) is np.ndarray
    assert type(opsmith.where(True, 1, 0)) is np.int64
    halves = np.ones(2, ml_dtypes.bfloat16)
    for result in (opsmith.mul(0.5, halves), opsmith.cat([array > 0, halves]), opsmith.add([True], halves)):
        assert result.dtype == halves.dtype
    assert opsmith.where(array, halves, 0.1).dtype == opsmith.where(array, 0.1, halves).dtype == halves.dtype


@KINDS
def test_integers_are_exact_up_to_64_bits_and_never_make_a_result_floating(kind):
    unsigned, signed = kind(np.array([2**64 - 1], np.uint64)), kind(np.array([-(2**63)]))
    assert opsmith.sub(unsigned, 2**64 - 3).tolist() == [2]
    assert opsmith.eq(unsigned, 2**64 - 2).tolist() == opsmith.le(signed, -(2**63) - 1).tolist() == [False]
    assert opsmith.lt(unsigned, 2**64).tolist() == [True]
    assert opsmith.mul(kind(np.ones(1)), 10**30).tolist() == [1e30]
    with pytest.raises(ValueError, match="add: other is beyond 64 bits"):
        opsmith.add(signed, 2**64)
    with pytest.raises(ValueError, match="beyond float64"):
        opsmith.add(kind(np.ones(1)), 10**400)


@KINDS
def test_lists_absent_bounds_and_flags(kind):
    x = kind(np.arange(6).reshape(2, 3))
    assert opsmith.cat([x[:, i % 3, None] for i in range(300)], -1).tolist() == np.tile(x, 100).tolist()
    assert opsmith.clamp(x, max=x[0]).tolist() == [[0, 1, 2]] * 2
    assert opsmith.clamp(x, 4).tolist() == [[4, 4, 4], [4, 4, 5]]
    for keepdim in (True, 1, np.True_):
        assert opsmith.sum(x, np.int8(1), keepdim).tolist() == [[3], [12]]
    assert opsmith.sub(x, 1, alpha=2, out=x) is x
    assert opsmith.gt(x, 1, out=kind(np.empty((2, 3)))).tolist() == [[0, 0, 0], [0, 1, 1]]


@KINDS
@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: opsmith.cat(x), TypeError, "expected a list or tuple of arrays"),
        (lambda x: opsmith.cat([]), ValueError, "cat: "),
        (lambda x: opsmith.cat([x, None]), TypeError, "dtype object"),
        (lambda x: opsmith.cat([x, np.ma.array([1])]), TypeError, "masked array"),
        (lambda x: opsmith.add(x, None), TypeError, "other has dtype object"),
        (lambda x: opsmith.add(x, np.timedelta64(1, "ns")), TypeError, "timedelta"),
        (lambda x: opsmith.add(x, x, alpha=0.5), ValueError, "alpha"),
        (lambda x: opsmith.div(x, 2, out=x), TypeError, "out has dtype int64"),
        (lambda x: opsmith.clamp(x), ValueError, "min"),
        (lambda x: opsmith.sum(x, keepdim=2), ValueError, "keepdim is 2"),
        (lambda x: opsmith.sum(x, keepdim="yes"), TypeError, "keepdim is 'yes'"),
        (lambda x: opsmith.argmax(x, 1), IndexError, "dim is 1"),
    ],
)
def test_errors_name_their_cause(kind, call, error, words):
    with pytest.raises(error, match=words):
        call(kind(np.arange(3)))


@KINDS
def test_values_that_other_libraries_got_wrong(kind):
    assert opsmith.div(kind(np.float32([41])), 41).tolist() == [1]
    assert opsmith.div(kind(np.int32([-(2**31)])), kind(np.int32([-1, 0]))).tolist() == [2.0**31, -math.inf]
    small = kind(np.uint8([44, 255]))
    assert (opsmith.eq(small, 300).tolist(), opsmith.gt(small, -1).tolist()) == ([False] * 2, [True] * 2)
    assert opsmith.sum(kind(np.ones((2**24 + 64, 2), np.float32)), 0).tolist() == [16777280] * 2
    gaps, nothing = kind([1, math.nan, 5, math.nan]), kind(np.ones(0))
    assert (opsmith.argmax(gaps).item(), opsmith.sum(nothing).item()) == (1, 0)
    assert math.isnan(opsmith.amax(gaps))
    assert math.isnan(opsmith.mean(nothing))
    with pytest.raises(ValueError, match="amax: "):
        opsmith.amax(nothing)
