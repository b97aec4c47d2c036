"""PyTorch's own OpInfo entries for sorting, searching and scattering."""

import inspect

import opsmith
import pytest
import torch
from test_opinfo import LACKING, one_torch_thread  # noqa: F401 (a fixture)
from torch.testing import assert_close
from torch.testing._internal.common_methods_invocations import op_db

pytestmark = pytest.mark.extended

NAMES = "sort argsort topk kthvalue unique searchsorted isin gather index_add scatter_reduce argmin any all"
INFOS = {
    info.full_name: info
    for info in op_db
    if info.name in NAMES.split() and info.variant_test_name in ("", "sum", "amax", "amin")
}
# Opsmith is always stable and sorted, and needs no promise of distinct elements.
NEEDLESS = ("stable", "sorted", "assume_unique")


def bound(name, sample):
    """Opsmith's arguments, or None if its signature cannot express the sample."""
    args, kwargs = sample.args[: 3 if name == "topk" else None], dict(sample.kwargs)
    if name == "gather" and args[1].dtype == torch.uint8:  # which PyTorch lets pass if it is empty
        return None
    if "side" in kwargs:
        kwargs["right"] = kwargs.pop("side") == "right"
    defaults = {"out_int32": False, "invert": False}
    kwargs = {key: x for key, x in kwargs.items() if key not in NEEDLESS and defaults.get(key, ...) is not x}
    try:
        arguments = inspect.signature(getattr(opsmith, name)).bind(sample.input, *args, **kwargs)
    except TypeError:
        return None
    arguments.apply_defaults()
    return arguments


def samples_of(info, dtype, requires_grad=False):
    samples = list(info.sample_inputs_func(info, "cpu", dtype, requires_grad))
    for sample in samples:  # every one of index_add's has a factor, which Opsmith lacks
        sample.kwargs.pop("alpha", None)
    return samples


def expected_of(info, sample, given):
    """PyTorch leaves the order of ties open, except in its stable sort."""
    if info.name not in ("sort", "argsort", "topk", "kthvalue"):
        if info.name in ("index_add", "scatter_reduce") and sample.input.dtype in (
            torch.half,
            torch.bfloat16,
        ):
            wide = sample.transform(
                lambda x: x.float() if getattr(x, "dtype", None) == sample.input.dtype else x
            )
            return info.op(wide.input, *wide.args, **wide.kwargs).to(sample.input.dtype)
        return info.op(sample.input, *sample.args, **sample.kwargs)
    x, dim = given["x"], given["dim"]
    results = torch.sort(
        x, dim=dim, descending=given.get("descending", given.get("largest", False)), stable=True
    )
    if info.name == "topk" and x.dim():
        return tuple(each.narrow(dim, 0, given["k"]) for each in results)
    if info.name == "kthvalue" and x.dim():
        results = (each.narrow(dim, given["k"] - 1, 1) for each in results)
        return tuple(each if given["keepdim"] else each.squeeze(dim) for each in results)
    return results[1] if info.name == "argsort" else tuple(results)


def assert_agrees(info, sample):
    arguments = bound(info.name, sample)
    got = getattr(opsmith, info.name)(*arguments.args, **arguments.kwargs)
    expected = expected_of(info, sample, arguments.arguments)
    if info.name in ("any", "all"):  # of uint8, PyTorch's are uint8
        expected = expected.bool()
    assert_close(got, expected, rtol=0, atol=0, equal_nan=True)


def is_defined_alike(info, sample):
    """The cases in which Opsmith has NumPy's rule, where PyTorch refuses or has another."""
    dim = sample.kwargs.get("dim")
    if info.name == "unique":
        return dim is None or sample.input.numel() > 0
    return info.name not in ("any", "all") or dim != ()  # which for PyTorch's two means no axis


def test_every_entry_is_found():
    assert {info.name for info in INFOS.values()} == set(NAMES.split())


@pytest.mark.parametrize("name", INFOS)
def test_samples(name):
    info = INFOS[name]
    torch.manual_seed(0)
    for dtype in sorted(info.supported_dtypes("cpu"), key=str):
        if LACKING.search(str(dtype)):
            continue
        samples = samples_of(info, dtype)
        samples = [each for each in samples if bound(info.name, each) and is_defined_alike(info, each)]
        assert samples
        for sample in samples:
            assert_agrees(info, sample)
            assert_agrees(info, sample.noncontiguous())


@pytest.mark.parametrize("name", [name for name, info in INFOS.items() if info.supports_autograd])
def test_gradcheck(name):
    info = INFOS[name]
    torch.manual_seed(0)
    samples = samples_of(info, torch.float64, True)
    calls = [call for each in samples if each.input.numel() <= 125 and (call := bound(info.name, each))]
    assert calls
    for call in calls[:: -(-len(calls) // 12)]:
        places = [i for i, each in enumerate(call.args) if getattr(each, "requires_grad", False)]

        def function(*leaves, call=call, places=places):
            args = list(call.args)
            for place, leaf in zip(places, leaves, strict=True):
                args[place] = leaf
            return getattr(opsmith, info.name)(*args, **call.kwargs)

        assert torch.autograd.gradcheck(function, [call.args[i] for i in places], fast_mode=True)
