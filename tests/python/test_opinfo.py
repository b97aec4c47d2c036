"""PyTorch's own OpInfo entries, taken from the installed torch."""

import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import opsmith
import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db

pytestmark = pytest.mark.extended

CASTS = {"byte": torch.uint8, "char": torch.int8} | {
    name: getattr(torch, name)
    for name in ("bool", "short", "int", "long", "half", "bfloat16", "float", "double", "cfloat", "cdouble")
}
VIEWS = ("select", "narrow", "squeeze", "permute")
SELECTIONS = ("masked_select", "masked_fill", "masked_scatter", "index_select", "nonzero")
SHUFFLES = ("channel_shuffle", "pixel_shuffle", "pixel_unshuffle")


def cast_to(dtype):
    return lambda x, memory_format=None: opsmith.cast(x, dtype)


def to(x, *targets, memory_format=None):
    """Its samples have a dtype or a tensor of it, after any device."""
    target = next(each for each in targets if isinstance(each, torch.dtype | torch.Tensor))
    return opsmith.cast(x, getattr(target, "dtype", target))


# Values and shapes are compared, not strides, so a memory format has nothing to say.
FUNCTIONS = {
    **{name: getattr(opsmith, name) for name in (*VIEWS, *SELECTIONS, "sqrt", "rsqrt", "signbit")},
    **{f"nn.functional.{name}": getattr(opsmith, name) for name in SHUFFLES},
    **{name: cast_to(dtype) for name, dtype in CASTS.items()},
    "to": to,
    "where": lambda x, condition, other: opsmith.where(condition, x, other),
    "fill": lambda x, value: opsmith.fill_(x.clone(), value),
    "clone": lambda x, memory_format=None: opsmith.copy(x),
}
INFOS = {info.full_name: info for info in op_db if info.name in FUNCTIONS}
LACKING = re.compile("complex32|float8|float4")
PAIRS = [
    (name, dtype)
    for name, info in INFOS.items()
    for dtype in sorted(info.supported_dtypes("cpu"), key=str)
    if not LACKING.search(str(dtype))
]


@pytest.fixture(autouse=True)
def one_torch_thread():
    """On a busy machine, torch's threads spend far longer waiting for each other than working."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def bits(tensor):
    return tensor.resolve_conj().reshape(-1).clone(memory_format=torch.contiguous_format).view(torch.uint8)


def assert_is_root(got, x):
    """torch's own CPU sqrt is not always correctly rounded, so the values are NumPy's, computed wider."""
    with np.errstate(invalid="ignore"):
        if x.is_complex():
            exact = np.sqrt(x.numpy().astype(np.clongdouble)).astype(x.numpy().dtype)
            for part in (np.real, np.imag):
                np.testing.assert_array_max_ulp(part(got.numpy()), part(exact), maxulp=1)
        else:
            exact = torch.from_numpy(np.asarray(np.sqrt(x.to(got.dtype).double().numpy()))).to(got.dtype)
            torch.testing.assert_close(got, exact, rtol=0, atol=0, equal_nan=True)


def assert_is_reciprocal_root(got, x):
    """Within 1 ULP of the exact value. torch's own is not, and at 0 and inf a complex one has no rule."""
    if x.is_complex():
        plain = x.isfinite() & (x != 0)
        assert (got[x.isinf()] == 0).all()
        assert got[x == 0].isinf().all()
        assert got[x.isnan() & ~x.isinf()].isnan().all()
        got, x = got[plain].numpy(), x[plain].numpy()
        exact = (1 / np.sqrt(x.astype(np.clongdouble))).astype(x.dtype)
        for part in (np.real, np.imag):
            np.testing.assert_array_max_ulp(part(got), part(exact), maxulp=1)
        return
    with np.errstate(all="ignore"):
        wide = 1 / np.sqrt(x.to(got.dtype).double().numpy().astype(np.longdouble))
    exact = torch.from_numpy(np.asarray(wide, np.float64)).to(got.dtype)
    is_near = (got == exact) | (torch.nextafter(got, exact) == exact) & exact.isfinite()
    assert torch.where(exact.isnan(), got.isnan(), is_near).all()


def as_opsmith_casts(x, expected):
    """torch's result, but for the two ways in which a cast is defined otherwise."""
    real = x.real if x.is_complex() else x
    if real.is_floating_point() and not (expected.is_floating_point() or expected.is_complex()):
        if expected.dtype == torch.bool:
            return expected
        limits, whole = torch.iinfo(expected.dtype), real.double().trunc()  # torch leaves the rest undefined
        expected = expected.masked_fill(whole.isnan(), 0).masked_fill(whole <= limits.min, limits.min)
        return expected.masked_fill(whole >= limits.max, limits.max)
    if real.dtype == torch.float64 and expected.dtype == torch.float16:  # torch rounds twice
        with np.errstate(over="ignore"):
            return torch.from_numpy(real.numpy().astype(np.float16))
    if real.dtype == torch.float64 and expected.dtype == torch.bfloat16:  # which rounding to odd first mends
        near = real.float()
        odd = (near.view(torch.int32) - (near.double().abs() > real.abs()).int()) | (near.double() != real)
        return odd.view(torch.float32).bfloat16()
    return expected


def assert_same_bits(got, expected, *, any_nan=False):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if any_nan and (got.is_floating_point() or got.is_complex()):
        got, expected = (torch.view_as_real(each) if each.is_complex() else each for each in (got, expected))
        assert torch.equal(got.isnan(), expected.isnan())
        got, expected = got[~got.isnan()], expected[~got.isnan()]
    assert torch.equal(bits(got), bits(expected))


def assert_view_is_the_librarys_too(fn, sample, expected):
    """torch makes the view of a tensor itself, so the sample also goes in as a plain DLPack producer."""
    view = fn(SimpleNamespace(__dlpack__=sample.input.__dlpack__), *sample.args)
    assert view.shape == expected.shape
    if view.size > 0:
        assert view.ctypes.data == expected.data_ptr()
        for size, own, stride in zip(view.shape, view.strides, expected.stride(), strict=True):
            assert own == stride * expected.itemsize or size == 1  # where DLPack may pass any stride


def assert_agrees(info, sample):
    fn, x = FUNCTIONS[info.name], sample.input
    expected = info.op(x, *sample.args, **sample.kwargs)
    if "complex32" in str(getattr(expected, "dtype", "")):  # where's, of 16 bits and 2j: ours is complex64
        expected = torch.view_as_complex(torch.stack([expected.real.float(), expected.imag.float()], -1))
    got = fn(x, *sample.args, **sample.kwargs)
    if info.name in ("sqrt", "rsqrt"):
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        (assert_is_root if info.name == "sqrt" else assert_is_reciprocal_root)(got, x)
    elif info.name in CASTS or info.name == "to":
        assert_same_bits(got, as_opsmith_casts(x, expected), any_nan=True)
    elif isinstance(expected, tuple):
        for pair in zip(got, expected, strict=True):
            assert_same_bits(*pair)
    else:
        assert_same_bits(got, expected)
    if info.name in VIEWS:
        assert_view_is_the_librarys_too(fn, sample, expected)


def test_every_entry_is_found():
    assert {info.name for info in INFOS.values()} == set(FUNCTIONS)


@pytest.mark.parametrize(("name", "dtype"), PAIRS, ids=str)
def test_samples_and_reference_inputs(name, dtype):
    info = INFOS[name]
    torch.manual_seed(0)
    # These functions are what sample_inputs and reference_inputs call, after a slow walk up the stack.
    samples = list(info.sample_inputs_func(info, "cpu", dtype, False))
    # The casts are twelve entries with the same large reference inputs, so each takes them in two dtypes.
    if info.reference_inputs_func and (name not in CASTS or dtype in (torch.float64, torch.int64)):
        samples += info.reference_inputs_func(info, "cpu", dtype, False)
    samples += [
        sample.noncontiguous()
        for sample in samples
        if name == "sqrt" or torch.as_tensor(sample.input).numel() < 10**5
    ]
    assert samples
    for sample in samples:
        assert_agrees(info, sample)


def has_error_inputs(info):
    """where's are all about a second device."""
    return info.error_inputs_func and list(info.error_inputs("cpu"))


def torchs_result_if_opsmith_allows(name, x, args):
    """Opsmith takes a mask of any integer dtype, and for an integer whatever Python takes as an index."""
    if name == "masked_scatter" and args[0].dtype == torch.uint8:
        return x.masked_scatter(args[0].bool(), args[1])
    if name == "narrow" and getattr(args[1], "dtype", None) == torch.bool:
        return x.narrow(args[0], int(args[1]), args[2])
    return None


@pytest.mark.parametrize("name", [name for name, info in INFOS.items() if has_error_inputs(info)])
def test_error_inputs(name):
    for error in INFOS[name].error_inputs("cpu"):
        sample = error.sample_input
        call = partial(FUNCTIONS[name], sample.input, *sample.args, **sample.kwargs)
        allowed = torchs_result_if_opsmith_allows(name, sample.input, sample.args)
        if allowed is not None:
            assert_same_bits(call(), allowed)
            continue
        with pytest.raises(
            (ValueError, IndexError, TypeError), match=f"{name.rpartition('.')[2]}|; expected"
        ):
            call()
