"""Integers at the edges of a dtype, clamp's promotion and the dtypes of outs, against NumPy and PyTorch."""

from itertools import product

import numpy as np
import opsmith
import pytest
import torch

INTEGERS = [f"{kind}int{bits}" for kind in ("", "u") for bits in (8, 16, 32, 64)]
REALS = ["bool", "uint8", "int8", "int32", "int64", "float16", "float32", "float64"]
EDGES = sorted(
    {
        sign * 2**bits + step
        for sign in (1, -1)
        for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64)
        for step in (-1, 0, 1)
    }
)
NEP_50 = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="the rules are NumPy 2.1's")


def outcome(refusal, function, *arguments, **options):
    try:
        result = function(*arguments, **options)
    except refusal:
        return "refused"
    return result.dtype, result.tolist()


def ours(name, *arguments, **options):
    return outcome(ValueError, getattr(opsmith, name), *arguments, **options)


@NEP_50
@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("add", np.add),
        ("sub", np.subtract),
        ("mul", np.multiply),
        ("minimum", np.minimum),
        ("maximum", np.maximum),
    ],
)
def test_arrays_refuse_the_integers_that_numpy_refuses(name, theirs):
    for dtype, number in product(["bool", *INTEGERS], EDGES):
        x = np.array([0, 1, 100], dtype)
        for pair in [(x, number), (number, x), (x[1], number), (1, number)]:
            with np.errstate(over="ignore"):
                assert ours(name, *pair) == outcome(OverflowError, theirs, *pair), pair


@NEP_50
def test_alpha_bounds_and_comparisons_on_arrays():
    for dtype, n in product(INTEGERS, [each for each in EDGES if -(2**63) <= each < 2**64]):
        x = np.array([0, 1, 100], dtype)
        assert ours("add", x, x, alpha=n) == outcome(OverflowError, lambda x, n: x + n * x, x, n), (x, n)
        assert ours("sub", x, x, alpha=n) == outcome(OverflowError, lambda x, n: x - n * x, x, n), (x, n)
        for bounds in [(n, None), (None, n), (n, 50), (1, n)]:
            assert ours("clamp", x, *bounds) == outcome(OverflowError, np.clip, x, *bounds), (x, bounds)
        assert ours("lt", x, n) == outcome((), np.less, x, n), (x, n)
        assert ours("div", x, n or 1) == outcome((), np.divide, x, n or 1), (x, n)
        fits = np.iinfo(dtype).min <= n <= np.iinfo(dtype).max  # otherwise NumPy's where wraps it
        assert ours("where", x, x, n) == (outcome((), np.where, x, x, n) if fits else "refused"), (x, n)


@pytest.mark.parametrize("name", ["add", "sub"])
def test_tensors_wrap_numbers_and_refuse_the_alphas_that_torch_refuses(name):
    for dtype, n in product(
        ["uint8", "int8", "int16", "int32"], [each for each in EDGES if abs(each) < 2**40]
    ):
        x, theirs = torch.tensor([0, 1, 100], dtype=getattr(torch, dtype)), getattr(torch, name)
        assert ours(name, x, n) == outcome((), theirs, x, n), (x, n)
        assert ours(name, x, x, alpha=n) == outcome(RuntimeError, theirs, x, x, alpha=n), (x, n)


@NEP_50
def test_clamp_promotes_three_operands_as_numpy_does():
    def operands(value):
        return [np.full(shape, value, name) for name in [*REALS, "uint16", "uint64"] for shape in ((), 1)]

    for x, low, high in product(operands(2), [*operands(1), True, 1, 0.5], [*operands(3), 3, 2.5]):
        assert ours("clamp", x, low, high) == outcome((), np.clip, x, low, high), (x, low, high)


@pytest.fixture(params=[torch.float32, torch.float64], ids=str)
def _default_dtype(request):
    torch.set_default_dtype(request.param)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.mark.usefixtures("_default_dtype")
def test_clamp_promotes_three_operands_as_torch_does():
    def operands(value):
        return [torch.full(shape, value).to(getattr(torch, name)) for name in REALS for shape in ((), (1,))]

    for x, low, high in product(operands(2), [*operands(1), 1, 0.5], [*operands(3), 3, 2.5]):
        # PyTorch has no form for a number beside a bound with axes, and no kernel for bool.
        expected = outcome((TypeError, NotImplementedError), torch.clamp, x, low, high)
        assert expected in ("refused", ours("clamp", x, low, high)), (x, low, high)


def test_a_bound_of_rank_0_beside_a_number_does_not_wrap():
    x = torch.tensor([0, 50, 200], dtype=torch.uint8)
    assert opsmith.clamp(x, 1, torch.tensor(300)).tolist() == [1, 50, 200]
    assert opsmith.clamp(x, torch.tensor(-1), 100).tolist() == [0, 50, 100]
    assert torch.vmap(lambda high: opsmith.clamp(x, 1, high))(torch.tensor([300])).tolist() == [[1, 50, 200]]
    with pytest.raises(ValueError, match="min is 300"):
        opsmith.clamp(x, torch.tensor(300), 400)


class Watched(torch.Tensor):
    """Its calls go through torch's dispatcher."""


@pytest.mark.parametrize(
    "kind",
    [np.asarray, torch.as_tensor, lambda x: torch.as_tensor(x).as_subclass(Watched)],
    ids=["numpy", "torch", "watched"],
)
def test_sums_and_cat_take_the_outs_that_add_takes(kind):
    names = ["bool", "uint8", "int16", "int64", "float16", "float32", "float64", "complex64", "complex128"]
    calls = [
        (lambda x, out: opsmith.sum(x, 0, out=out), lambda x: x.sum(0)),
        (lambda x, out: opsmith.mean(x, 0, out=out), lambda x: x.mean(0)),
        (lambda x, out: opsmith.cumsum(x, 0, out=out), lambda x: x.cumsum(0)),
        (lambda x, out: opsmith.cat([x, x], out=out), lambda x: np.concatenate([x, x])),
    ]
    for (call, theirs), name, out_name in product(calls, names, names):
        x = np.arange(8).reshape(4, 2).astype(name)
        expected = theirs(x)
        if call is calls[1][0] and kind is not np.asarray and x.dtype.kind in "biu":
            continue
        out = kind(np.zeros(expected.shape, out_name))
        if (
            outcome(TypeError, opsmith.add, expected, False, out=np.zeros(expected.shape, out_name))
            == "refused"
        ):
            with pytest.raises(TypeError, match="out has dtype"):
                call(kind(x), out)
        else:
            assert call(kind(x), out).tolist() == expected.tolist(), (name, out_name)

    for x, total in [(np.float32([2**24, 1]), 2**24 + 1), (np.int64([2**62] * 4), 2**64)]:
        assert opsmith.sum(kind(x), out=kind(np.zeros(()))).item() == total
        assert opsmith.cumsum(kind(x), 0, out=kind(np.zeros(len(x))))[-1].item() == total
    parts = [kind(np.int32([2**24 + 1])), kind(np.float32([1]))]
    assert opsmith.cat(parts, out=kind(np.zeros(2))).tolist() == [2**24 + 1, 1]


@pytest.mark.parametrize("dtype", ["int64", "float16", "float32", "complex128"])
def test_cumsum_works_in_place(dtype):
    for shape, dim in [((100_003,), 0), ((701, 301), 0), ((701, 301), 1), ((5, 3001, 3), 1)]:
        x = np.random.default_rng(0).integers(-1, 2, shape).astype(dtype)
        for view in (x.copy(), x.copy().T, x.copy()[::-2]):
            expected = np.cumsum(view, dim)
            assert opsmith.cumsum(view, dim, out=view) is view
            assert np.array_equal(view, expected), (shape, dim)
