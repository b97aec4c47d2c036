"""The roots' gradients of the second and higher orders.

Each is one product, of the gradients that came in and a power of the root, and so are its own gradients. It
is computed whole, and differentiated by the root's input rather than by the root: a partial product, or a
gradient by the root, can overflow where the gradient by the input does not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from opsmith import _torch

DEGREES = {"sqrt": 2, "rsqrt": -2}
"""The power of each root that gives its input back."""


@dataclass(frozen=True)
class Term:
    """coefficient * root ** power * factors, as a function of the factors and of root ** degree."""

    coefficient: float
    power: int
    degree: int
    first_order: Callable[[Tensor, Tensor], Tensor]
    """The library's gradient from (grad, result), which is the term that has one factor."""

    def derivative(self) -> "Term":
        return replace(
            self, coefficient=self.coefficient * self.power / self.degree, power=self.power - self.degree
        )

    def __call__(self, base: Tensor, root: Tensor, *factors: Tensor) -> Tensor:
        """`base` receives the gradient by root ** degree. Its values are never read."""
        # Under is_grads_batched, a Function of a batch would silently lose its history.
        if any(map(torch._C._functorch.is_legacy_batchedtensor, factors)):
            tracked_root = replace(self, coefficient=1, power=1)(base, root)
            return _value(self.coefficient, tracked_root, self.power, factors)
        return _Product.apply(self, base, root.detach(), *factors)

    def derivative_by_root(self, root: Tensor, *factors: Tensor) -> Tensor:
        return _value(self.coefficient * self.power, root, self.power - 1, factors)


def first_term(name: str, first_order: Callable[[Tensor, Tensor], Tensor]) -> Term:
    return Term(1, 1, DEGREES[name], first_order).derivative()


def history_of(x: Tensor) -> Tensor:
    """Passes gradients on to x, without keeping its memory alive or minding if it is overwritten."""
    with torch.enable_grad():
        return _History.apply(x)


class _History(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return x.new_empty_strided(x.shape, (0,) * x.dim())

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return grad


class _Product(torch.autograd.Function):  # type: ignore[misc]
    generate_vmap_rule = True

    @staticmethod
    def forward(term: Term, base: Tensor, root: Tensor, *factors: Tensor) -> Tensor:
        if len(factors) == 1:
            return term.first_order(factors[0], root.conj())
        return _value(term.coefficient, root, term.power, factors)

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        ctx.term = inputs[0]
        ctx.save_for_backward(*inputs[1:])

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        _torch.refuse_tangent(outer, "grad")
        base, root, *factors = (each.conj() for each in ctx.saved_tensors)
        _, needs_base, _, *needs_factors = ctx.needs_input_grad
        of_base = ctx.term.derivative()(base, root, outer, *factors) if needs_base else None
        of_factors = [
            ctx.term(base, root, outer, *factors[:i], *factors[i + 1 :]) if is_needed else None
            for i, is_needed in enumerate(needs_factors)
        ]
        return None, of_base, None, *of_factors


def _value(coefficient: float, root: Tensor, power: int, factors: Sequence[Tensor]) -> Tensor:
    """Multiplies the mantissas in double precision, and adds up the exponents apart."""
    unit, exponent = _split(root)
    exponent = exponent * power
    product = coefficient
    for mantissa, own_exponent in map(_split, factors):
        product, exponent = product * mantissa, exponent + own_exponent
    for _ in range(abs(power)):
        product = product * unit if power > 0 else product / unit
    return _shifted(product, exponent).to(root.dtype)


def _split(x: Tensor) -> tuple[Tensor, Tensor]:
    x = x.to(torch.promote_types(x.dtype, torch.float64))
    size = torch.maximum(x.real.abs(), x.imag.abs()) if x.is_complex() else x
    exponent = torch.frexp(size.nan_to_num(0, 0, 0))[1]
    return _shifted(x, -exponent), exponent


def _shifted(x: Tensor, exponent: Tensor) -> Tensor:
    """x * 2 ** exponent, in three steps, since that power itself may be out of range."""
    if x.is_complex():
        return torch.complex(_shifted(x.real, exponent), _shifted(x.imag, exponent))
    exponent = exponent.clamp(-3000, 3000).double()
    third = (exponent / 3).trunc()
    step = third.exp2()
    return x * step * step * (exponent - 2 * third).exp2()
