"""Gradients of the first and second order, and the calls that must refuse to lose one."""

import math
from functools import partial

import numpy as np
import opsmith
import pytest
import torch
from opsmith import _native
from opsmith._call.declarations import Declaration
from opsmith._torch import second_order
from torch.autograd import gradcheck, gradgradcheck
from torch_calls import ARITHMETIC, DIFFERENTIABLE, INDEX, MASK, ROW, inputs

CALLS = DIFFERENTIABLE | {name: (partial(fn, opsmith), shapes) for name, (fn, shapes) in ARITHMETIC.items()}


def gradient(fn, x, grad):
    x = torch.as_tensor(x, dtype=torch.float32).clone().requires_grad_()
    fn(x).backward(torch.tensor(grad, dtype=torch.float32))
    return x.grad.tolist()


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_gradients_match_finite_differences(name, dtype):
    fn, shapes = CALLS[name]
    results = fn(*inputs(shapes, dtype))
    assert all(each.requires_grad for each in (results if isinstance(results, tuple) else [results]))
    assert gradcheck(fn, inputs(shapes, dtype))
    assert gradgradcheck(fn, inputs(shapes, dtype))


def test_every_differentiable_function_is_among_those():
    declared = {name for name in _native.operator_names() if Declaration(name).values}
    assert {name.split()[0] for name in CALLS} == declared


@pytest.mark.parametrize("name", ARITHMETIC)
def test_three_orders_are_torchs_where_values_tie(name):
    def orders(library):
        fn, shapes = ARITHMETIC[name]
        leaves = [each.detach().mul(2).round().requires_grad_() for each in inputs(shapes)]
        total, found = fn(library, *leaves).pow(3).real.sum() + leaves[0].pow(2).sum(), []
        for _ in range(3):
            found += torch.autograd.grad(total, leaves, create_graph=True, materialize_grads=True)
            total = sum(each.square().sum() for each in found[-len(leaves) :])
        return found

    if name.startswith("clamp") and torch.__version__ < (2, 16):
        pytest.skip("its gradient at a bound was another")
    torch.testing.assert_close(orders(opsmith), orders(torch))


def test_operands_of_several_dtypes_have_gradients_of_two_orders():
    x = torch.tensor([1.0, 2.0], dtype=torch.float16, requires_grad=True)
    scale = torch.tensor(3.0, dtype=torch.float64, requires_grad=True)
    wide = torch.tensor([1.0, 2.0**-20], requires_grad=True)
    y = opsmith.mul(opsmith.sub(opsmith.mul(x, scale), INDEX[:2]), wide)
    firsts = torch.autograd.grad(y.sum(), (x, scale, wide), create_graph=True)
    assert [each.dtype for each in (y, *firsts)] == [torch.float32, x.dtype, scale.dtype, wide.dtype]
    assert (firsts[0].tolist(), firsts[2].tolist()) == ([3, 3 * 2.0**-20], [1, 6])
    assert [each.tolist() for each in torch.autograd.grad(firsts[0].sum(), (scale, wide))] == [
        1 + 2.0**-20,
        [3, 3],
    ]


def test_a_second_derivative_that_nothing_covers_is_refused(monkeypatch):
    (x,) = inputs([(2,)])
    (first,) = torch.autograd.grad(opsmith.div(1, x).sum(), x, create_graph=True)
    monkeypatch.delitem(second_order._CURVATURES, "div")
    with pytest.raises(RuntimeError, match="div has no second derivative"):
        first.sum().backward()


def test_the_gradients_of_a_join_are_views():
    parts, grad = inputs([(2, 1)] * 9), torch.arange(18.0, dtype=torch.float64).reshape(2, 9)
    gradients = torch.autograd.grad(opsmith.cat(parts, 1), parts, grad)
    assert [each.data_ptr() for each in gradients] == [column.data_ptr() for column in grad.T]


def test_gradients_that_other_libraries_got_wrong():
    x, mask = torch.arange(6.0).reshape(2, 3).T, [[1, 1], [0, 1], [1, 0]]
    assert gradient(lambda x: opsmith.masked_select(x, mask), x, [10, 20, 30, 40]) == [
        [10, 20],
        [0, 30],
        [40, 0],
    ]
    assert gradient(lambda x: opsmith.masked_select(x, [1, 0, 1]), [[1], [2]], [1, 2, 3, 4]) == [[3], [7]]
    zeros, steps = torch.zeros(4), [1, 2, 3, 4]
    assert gradient(lambda source: opsmith.masked_scatter(zeros, [1, 1, 0, 1], source), zeros, steps) == [
        1,
        2,
        4,
        0,
    ]
    assert gradient(lambda x: opsmith.index_select(x, 0, [1, 1, 0]), [0, 0, 0], [1, 2, 4]) == [4, 3, 0]
    assert gradient(lambda x: opsmith.index_select(x, 0, []), [0, 0], []) == [0, 0]
    assert gradient(opsmith.rsqrt, [0, 0, 4], [1, -1, 1]) == [-math.inf, math.inf, -0.0625]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_narrow_gradients_are_summed_wider(dtype):
    x = torch.ones(1, dtype=dtype, requires_grad=True)
    opsmith.index_select(x, 0, torch.zeros(4096, dtype=torch.int32)).mul_(2).sum().backward()
    assert (x.grad.dtype, x.grad.item()) == (dtype, 8192)


def test_each_input_gets_a_gradient_of_its_own_dtype():
    x, other = torch.ones(3, dtype=torch.bfloat16, requires_grad=True), torch.ones(3, requires_grad=True)
    opsmith.cast(opsmith.where(MASK, x, other), "float16").sum().backward()
    assert (x.grad.dtype, x.grad.tolist(), other.grad.tolist()) == (torch.bfloat16, [1, 1, 2], [1, 1, 0])


def test_only_results_of_tracked_values_require_a_gradient():
    x = torch.tensor([4.0, 0.0, 9.0], requires_grad=True)
    values, indices = opsmith.cond_take(torch.ones(3), x, "GT", 5)
    tracked, plain, array = opsmith.compress((x, torch.ones(3), np.arange(3)), ROW)
    untracked = [values, indices, plain, opsmith.nonzero(x), opsmith.signbit(x), opsmith.cast(x, "int8")]
    assert tracked.requires_grad
    assert not any(each.requires_grad for each in untracked)
    assert (type(array), array.tolist(), indices.tolist()) == (np.ndarray, [0, 2], [2])


def test_a_call_without_gradients_skips_the_dispatcher():
    x = torch.ones(2, requires_grad=True)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        opsmith.sqrt(x.detach()), opsmith.copy(x)
        with torch.no_grad():
            opsmith.rsqrt(x)
    assert [event.name for event in profile.events() if "opsmith" in event.name][:1] == ["opsmith::copy"]
    assert "opsmith::rsqrt" not in [event.name for event in profile.events()]


def test_a_mask_that_changes_before_the_backward_pass():
    x, array, tensor = torch.ones(3, requires_grad=True), ROW.numpy().copy(), ROW.clone()
    by_array, by_tensor = opsmith.compress(x, array), opsmith.compress(x, tensor)
    array[:], tensor[:] = True, True
    assert torch.autograd.grad(by_array.sum(), x)[0].tolist() == [1, 0, 1]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        by_tensor.sum().backward()


def test_values_are_not_kept_for_the_backward_pass():
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: saved.append(tensor.dtype), lambda _: None):
        x, y = inputs([(3,), (3,)])
        opsmith.sum(opsmith.cat([opsmith.where(MASK, x, y), opsmith.add(x[None], y)]))
    assert saved == [torch.bool]


def test_writing_in_place_follows_torchs_rules():
    leaf = torch.ones(2, requires_grad=True)
    for write in (lambda: opsmith.fill_(leaf, 0), lambda: opsmith.copy(torch.ones(2), out=leaf)):
        with pytest.raises(RuntimeError, match="leaf Variable"):
            write()
    with torch.no_grad():
        assert opsmith.fill_(leaf, 3).tolist() == [3, 3]
    out = torch.zeros(3, 2, dtype=torch.float64)
    assert opsmith.copy(leaf, out=out) is out
    assert torch.autograd.grad(out.sum(), leaf)[0].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: opsmith.sqrt(x, out=torch.ones(3)), RuntimeError, "an input requires a gradient.*out="),
        (lambda x: opsmith.sqrt(torch.ones(3), out=x * 1), RuntimeError, "out requires a gradient"),
        (lambda x: opsmith.compress((x,), ROW, out=(torch.ones(3),)), RuntimeError, "out="),
        (lambda x: opsmith.masked_fill(x.detach(), ROW, x[0], out=torch.ones(3)), RuntimeError, "out="),
        (lambda x: opsmith.uncompress(torch.ones(2), ROW, 0, x[0]), RuntimeError, "fill_value requires"),
        (lambda x: opsmith.masked_scatter(np.ones(3, "f4"), ROW, x), RuntimeError, "a NumPy result"),
        (lambda x: opsmith.where(ROW, np.ones(3), x), RuntimeError, "a NumPy result"),
        (lambda x: opsmith.cat([np.ones(3), x]), RuntimeError, "a NumPy result"),
        (lambda x: opsmith.cat([torch.ones(1), x], out=torch.ones(4)), RuntimeError, "out="),
        (lambda x: opsmith.add(torch.ones(3), 1, alpha=x[0]), RuntimeError, "alpha requires a gradient"),
        (lambda x: opsmith.clamp(x), ValueError, "min"),
        (lambda x: opsmith.sum(x, keepdim=2), ValueError, "keepdim is 2"),
        (lambda x: opsmith.sum(x, (0, -1)), ValueError, "twice"),
        (lambda x: opsmith.copy(x, out=np.ones(3)), RuntimeError, "a NumPy result"),
        (lambda x: opsmith.copy(x, out=torch.ones(2)), ValueError, "broadcasts to"),
        (lambda x: opsmith.masked_select(x, x), TypeError, "mask has dtype fp32"),
        (lambda x: opsmith.compress(x, ROW, 1), IndexError, "dim is 1"),
        (lambda x: opsmith.compress(x, ROW, 0.0), TypeError, "integer"),
        (lambda x: opsmith.index_select(x, 0, [3]), IndexError, "index"),
        (lambda x: opsmith.masked_fill(x, ROW, "1"), TypeError, "value is '1'; expected a number"),
        (lambda x: opsmith.masked_fill(x, ROW, x), TypeError, "rank 0"),
        (lambda x: opsmith.masked_fill(x, ROW, 1j), ValueError, "fp32 can hold"),
        (lambda x: opsmith.masked_fill(x, ROW, x[0] * 1j), ValueError, "fp32 can hold"),
        (lambda x: opsmith.fill_(x * 1, 1e300), ValueError, "fp32 can hold"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call(torch.ones(3, requires_grad=True))


@pytest.mark.parametrize("value", [2**63, 10**30, np.float16(2), np.array(True), torch.tensor(3)], ids=repr)
def test_a_fill_value_means_the_same_with_a_gradient(value):
    (x,) = inputs([(3,)])
    assert opsmith.masked_fill(x, ROW, value).tolist() == [float(value), x[1].item(), float(value)]
