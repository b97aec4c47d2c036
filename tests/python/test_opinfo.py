"""PyTorch's own OpInfo entries, taken from the installed torch."""

from types import SimpleNamespace

import numpy as np
import opsmith
import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db

FUNCTIONS = {
    "select": opsmith.select,
    "masked_select": opsmith.masked_select,
    "sqrt": opsmith.sqrt,
    "nn.functional.channel_shuffle": opsmith.channel_shuffle,
}
INFOS = {info.name: info for info in op_db if info.name in FUNCTIONS}
LACKING = {"torch.complex32", "torch.bcomplex32"}
PAIRS = [
    (name, dtype)
    for name in FUNCTIONS
    for dtype in sorted(INFOS[name].supported_dtypes("cpu"), key=str)
    if str(dtype) not in LACKING
]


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


def assert_view_is_the_librarys_too(sample, expected):
    """torch makes the view of a tensor itself, so the sample also goes in as a plain DLPack producer."""
    view = opsmith.select(SimpleNamespace(__dlpack__=sample.input.__dlpack__), *sample.args)
    assert (view.ctypes.data, view.shape) == (expected.data_ptr(), expected.shape)
    assert view.strides == tuple(stride * expected.itemsize for stride in expected.stride())


@pytest.mark.parametrize(("name", "dtype"), PAIRS, ids=str)
def test_samples_and_reference_inputs(name, dtype):
    info = INFOS[name]
    samples = [*info.sample_inputs("cpu", dtype), *info.reference_inputs("cpu", dtype)]
    samples += [sample.noncontiguous() for sample in samples]
    assert samples
    for sample in samples:
        expected = info.op(sample.input, *sample.args, **sample.kwargs)
        got = FUNCTIONS[name](sample.input, *sample.args, **sample.kwargs)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        if name == "sqrt":
            assert_is_root(got, sample.input)
        else:
            assert torch.equal(bits(got), bits(expected))
        if name == "select":
            assert_view_is_the_librarys_too(sample, expected)


def test_error_inputs():
    errors = [
        (name, e.sample_input)
        for name, info in INFOS.items()
        if info.error_inputs_func
        for e in info.error_inputs("cpu")
    ]
    assert errors
    for name, sample in errors:
        with pytest.raises((ValueError, IndexError, TypeError), match=name.rpartition(".")[2]):
            FUNCTIONS[name](sample.input, *sample.args, **sample.kwargs)
