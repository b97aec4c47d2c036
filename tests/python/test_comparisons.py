"""A comparison with a number has one answer, from an operator, from cond_take and in a predicate."""

import math
import operator

import ml_dtypes
import numpy as np
import opsmith
import pytest
import torch

MODES = {"eq": "EQ", "ne": "NEQ", "lt": "LT", "le": "LEQ", "gt": "GT", "ge": "GEQ"}
INTEGERS = [s * 2**p + d for p in (0, 7, 11, 24, 53, 63, 64, 70, 1030) for s in (1, -1) for d in (-1, 0, 1)]
REALS = [0.0, -0.0, 0.1, -2.5, 1e-45, 5e-324, 65520.0, 2.0**63, 2.0**70, 1e300, math.inf, -math.inf, math.nan]
DTYPES = ["?", "i1", "u1", "i8", "u8", "f2", ml_dtypes.bfloat16, "f4", "f8"]


def values_of(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        return np.array(
            [each for each in INTEGERS if np.iinfo(dtype).min <= each <= np.iinfo(dtype).max], dtype
        )
    with np.errstate(over="ignore"):
        return np.array([*REALS, *(float(each) for each in INTEGERS if abs(each) < 2**1000)]).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", MODES)
def test_all_agree_with_pythons_exact_comparison(name, dtype):
    x, relation = values_of(dtype), getattr(operator, name)
    is_float = x.dtype.kind in "fV"
    exact = (x.astype("f8") if is_float else x).tolist()
    for number in INTEGERS + REALS:
        with np.errstate(over="ignore"):
            meant = float(np.array(number).astype(x.dtype)) if is_float and type(number) is float else number
        expected = [relation(each, meant) for each in exact]
        assert getattr(opsmith, name)(x, number).tolist() == expected, number
        assert getattr(opsmith, name)(number, x).tolist() == [relation(meant, each) for each in exact], number
        assert opsmith.where(relation(opsmith.col(x), number), True, False).tolist() == expected, number
        has_own_policy = is_float and (x.itemsize < 8 or name in ("eq", "ne"))
        if not has_own_policy and (type(number) is float or -(2**63) <= number < 2**64):
            assert (
                opsmith.cond_take(x, x, MODES[name], number)[1].tolist() == np.flatnonzero(expected).tolist()
            )


def test_an_integer_beyond_64_bits_is_not_rounded_for_tensors_or_numbers():
    x = torch.tensor([2.0**70], dtype=torch.float64)
    for each in (x, x.float()):
        assert opsmith.gt(each, 2**70 - 1).item()
        assert not opsmith.eq(each, 2**70 - 1).item()
    assert torch.compile(lambda x: opsmith.gt(x, 2**70 - 1), fullgraph=True, backend="eager")(x).item()
    assert opsmith.gt(2**70, 2**70 - 1)
