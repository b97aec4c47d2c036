"""The roots' gradients, where the result is in range and a partial product is not."""

import math
import weakref
from fractions import Fraction

import opsmith
import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck
from torch_calls import inputs

POWERS = {"sqrt": Fraction(1, 2), "rsqrt": Fraction(-1, 2)}


def derivative(name, x, grads):
    y = getattr(opsmith, name)(x)
    for grad in grads:
        (y,) = torch.autograd.grad(y, x, grad, create_graph=True)
    return y


def test_the_second_derivative_of_a_small_half():
    x = torch.tensor(2.0**-18, dtype=torch.float16, requires_grad=True)
    assert derivative("sqrt", x, x.new_tensor([2.0**-14, 1])).item() == -2048


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("name", POWERS)
@pytest.mark.parametrize(
    "dtype",
    [torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.complex64, torch.complex128],
    ids=str,
)
def test_powers_of_two_give_exact_derivatives_over_the_whole_range(dtype, name, order):
    """Each derivative is then a power of two times a coefficient of at most 7 bits."""
    limits = torch.finfo(dtype)
    low, high = round(math.log2(limits.tiny)), math.frexp(limits.max)[1] - 1
    exponents = torch.randint(low, high + 1, (1 + order, 4000), generator=torch.Generator().manual_seed(0))
    exponents[0] -= exponents[0] % 2
    coefficient = float(math.prod(POWERS[name] - step for step in range(order)))
    total = exponents[0] * float(POWERS[name] - order) + exponents[1:].sum(0)
    expected = coefficient * total.double().exp2()
    fits = (expected.abs() >= limits.tiny) & (expected.abs() <= limits.max)
    assert fits.sum() > 500
    x, *grads = exponents.double().exp2().to(dtype)
    got = derivative(name, x.requires_grad_(), grads)
    assert torch.equal(got[fits], expected[fits].to(dtype))


@pytest.mark.parametrize("name", POWERS)
def test_a_gradient_depends_on_the_result_as_torchs_does(name):
    def gradients(library):
        x = torch.tensor([0.0, 4.0, 9.0, math.inf], dtype=torch.float64, requires_grad=True)
        y = getattr(library, name)(x)
        (first,) = torch.autograd.grad(y.sum(), x, create_graph=True)
        return torch.autograd.grad((first + y).sum(), (x, y))

    torch.testing.assert_close(gradients(opsmith), gradients(torch))


@pytest.mark.parametrize("order", [3, 4])
@pytest.mark.parametrize("name", POWERS)
def test_later_derivatives_follow_either_way_to_the_input(name, order):
    """The second derivative by the result is out of range for the second element, and not for the first."""
    exponent = {"sqrt": 20, "rsqrt": -20}[name]
    x, grad = torch.tensor([[4.0, 2.0**exponent], [1.0, 2.0 ** (4 * exponent)]])
    coefficient = float(math.prod(POWERS[name] - step for step in range(order)))
    expected = coefficient * x.double() ** float(POWERS[name] - order) * grad.double() ** 2
    got = derivative(name, x.requires_grad_(), [grad, grad, *[torch.ones(2)] * (order - 2)])
    torch.testing.assert_close(got, expected.float(), rtol=1e-6, atol=0)


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
@pytest.mark.parametrize("name", POWERS)
def test_higher_orders_match_finite_differences(name, dtype):
    def second(x, *grads):
        return derivative(name, x, grads)

    assert gradcheck(second, inputs([(2,)] * 3, dtype), check_batched_grad=True)
    assert gradgradcheck(second, inputs([(2,)] * 3, dtype))


@pytest.mark.parametrize("name", POWERS)
def test_the_registered_gradient_is_differentiable_by_its_result(name):
    def backward(grad, result):
        return getattr(torch.ops.opsmith, f"{name}_backward")(grad, result, "complex128", 0, [2])

    assert gradcheck(backward, inputs([(2,)] * 2, torch.complex128))
    assert gradgradcheck(backward, inputs([(2,)] * 2, torch.complex128))


def test_batched_gradients_can_be_differentiated_again():
    x = torch.tensor([1.0, 4.0], requires_grad=True)
    options = {"vectorize": True, "create_graph": True}
    jacobian = torch.autograd.functional.jacobian(opsmith.sqrt, x, **options)
    assert torch.autograd.grad(jacobian.sum(), x)[0].tolist() == [-1 / 4, -1 / 32]
    hessian = torch.autograd.functional.hessian(lambda x: opsmith.sqrt(x).sum(), x, **options)
    assert hessian.tolist() == [[-1 / 4, 0], [0, -1 / 32]]
    assert torch.autograd.grad(hessian.sum(), x)[0].tolist() == [3 / 8, 3 / 256]


def test_the_input_is_neither_kept_nor_needed():
    leaf = torch.tensor(2.0, requires_grad=True)
    x = leaf * 2
    root, memory = opsmith.sqrt(x), weakref.ref(x.untyped_storage())
    x.mul_(3)
    del x
    assert memory() is None
    (first,) = torch.autograd.grad(root, leaf, create_graph=True)
    assert (first.item(), torch.autograd.grad(first, leaf)[0].item()) == (0.5, -0.125)
