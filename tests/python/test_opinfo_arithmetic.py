"""PyTorch's own OpInfo entries for the arithmetic, the comparisons, the reductions and the joins."""

import inspect
from functools import partial

import numpy as np
import opsmith
import pytest
import torch
from test_opinfo import LACKING, one_torch_thread  # noqa: F401 (a fixture)
from torch.testing._internal.common_methods_invocations import BinaryUfuncInfo, op_db

pytestmark = pytest.mark.extended

NAMES = (
    "add sub mul div neg abs sign minimum maximum clamp eq ne lt le gt ge isnan logical_and logical_or "
    "logical_not sum mean amax amin argmax cumsum cat index_copy"
)
INFOS = {
    info.name: info
    for info in op_db
    if info.name in NAMES.split() and info.variant_test_name in ("", "no_rounding_mode")
}
SIGNATURES = {name: inspect.signature(getattr(opsmith, name)) for name in INFOS}


def can_express(name, sample):
    try:
        SIGNATURES[name].bind(sample.input, *sample.args, **sample.kwargs)
    except TypeError:
        return False
    return True


def is_exact_in_torch(name, sample, dtype):
    """Its sums and complex products round more than once, and so does a product with alpha."""
    if dtype.is_complex:
        return name not in ("add", "sub", "mul", "div", "sum", "mean", "cumsum")
    return not dtype.is_floating_point or not (
        name in ("sum", "mean", "cumsum", "abs") or "alpha" in sample.kwargs
    )


def assert_agrees(name, sample):
    expected = INFOS[name].op(sample.input, *sample.args, **sample.kwargs)
    got = getattr(opsmith, name)(sample.input, *sample.args, **sample.kwargs)
    if isinstance(got, np.generic):  # two numbers, which torch takes in single precision
        got = torch.as_tensor(got).to(expected.dtype)
        torch.testing.assert_close(got, expected)
        return
    if "alpha" in sample.kwargs and expected.dtype in (torch.float16, torch.bfloat16):
        # torch may round the product to 16 bits before it adds.
        wide = [each.to(expected.dtype).double() for each in (sample.input, *sample.args)]
        expected = INFOS[name].op(*wide, **sample.kwargs).to(expected.dtype)
    if expected.is_complex() and name in ("add", "sub", "mul", "div"):
        # torch gives NaN where a partial product overflows, or where it multiplies infinity by alpha.
        got = torch.where(expected.isfinite(), got.to(expected.dtype), expected)
    if LACKING.search(str(expected.dtype)):
        got = got.to(expected.dtype)
    tolerances = {"rtol": 0, "atol": 0} if is_exact_in_torch(name, sample, expected.dtype) else {}
    torch.testing.assert_close(got, expected, equal_nan=True, **tolerances)


def test_every_entry_is_found():
    assert set(INFOS) == set(NAMES.split())


@pytest.mark.parametrize("name", INFOS)
def test_samples(name):
    info = INFOS[name]
    torch.manual_seed(0)
    for dtype in sorted(info.supported_dtypes("cpu"), key=str):
        if not LACKING.search(str(dtype)):
            samples = [
                each for each in info.sample_inputs_func(info, "cpu", dtype, False) if can_express(name, each)
            ]
            assert samples
            for sample in samples:
                assert_agrees(name, sample)
                assert_agrees(name, sample.noncontiguous())


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int64, torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize("name", [name for name, info in INFOS.items() if info.reference_inputs_func])
def test_reference_inputs(name, dtype):
    """They add special values, layouts and pairs of dtypes."""
    torch.manual_seed(0)
    for sample in INFOS[name].reference_inputs_func(INFOS[name], "cpu", dtype, False):
        if can_express(name, sample):
            assert_agrees(name, sample)


@pytest.mark.parametrize("name", [name for name, info in INFOS.items() if info.error_inputs_func])
def test_error_inputs(name):
    for error in INFOS[name].error_inputs("cpu"):
        sample = error.sample_input
        call = partial(getattr(opsmith, name), sample.input, *sample.args, **sample.kwargs)
        operands = (sample.input, *sample.args)
        if isinstance(INFOS[name], BinaryUfuncInfo) and not all(map(torch.is_tensor, operands)):
            # Opsmith takes a number for either operand.
            assert call().tolist() == INFOS[name].op(*map(torch.as_tensor, operands)).tolist()
            continue
        with pytest.raises((ValueError, IndexError, TypeError), match=f"{name}|; expected|rank above 16"):
            call()
