"""The roots' gradients of the second and higher orders.

Each is one product, of the gradients that came in and a power of the root, and so are its own gradients. It
is computed whole, since a partial product can overflow where the whole does not. So can the gradient by the
root where that by the input does not: those elements alone go straight to the input.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from opsmith._arrays import tensors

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

    def by_root(self) -> "Term":
        return replace(self, coefficient=self.coefficient * self.power, power=self.power - 1)

    def by_input(self) -> "Term":
        return replace(
            self, coefficient=self.coefficient * self.power / self.degree, power=self.power - self.degree
        )

    def __call__(self, base: Tensor, root: Tensor, *factors: Tensor) -> Tensor:
        """`base` receives the gradient by root ** degree. Its values are never read."""
        # Under is_grads_batched, a Function of a batch would silently lose its history.
        if any(map(torch._C._functorch.is_legacy_batchedtensor, factors)):
            return self.value(root, *factors)
        return _Product.apply(self, base, root, *factors)

    def value(self, root: Tensor, *factors: Tensor) -> Tensor:
        """In double precision. Where even that could overflow, the exponents are added up apart."""
        scales = torch.finfo(root.dtype).bits == 64 or len(factors) > 3
        split = _split if scales else lambda x: (_widened(x), 0)
        unit, exponent = split(root)
        product, exponent = self.coefficient, exponent * self.power
        for mantissa, own_exponent in map(split, factors):
            product, exponent = product * mantissa, exponent + own_exponent
        for _ in range(abs(self.power)):
            product = product * unit if self.power > 0 else product / unit
        whole: Tensor = _shifted(product, exponent) if scales else product
        return whole.to(root.dtype)


def first_term(name: str, first_order: Callable[[Tensor, Tensor], Tensor]) -> Term:
    return Term(1, 1, DEGREES[name], first_order).by_input()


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
        return term.value(root, *factors)

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        ctx.term = inputs[0]
        ctx.save_for_backward(*inputs[1:])

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        tensors.refuse_tangent(outer, "grad")
        base, root, *factors = (each.conj() for each in ctx.saved_tensors)
        of_root = ctx.term.by_root()(base, root, outer, *factors)
        size = of_root.abs()
        escapes = (size < torch.finfo(size.dtype).tiny) | ~size.isfinite()
        for each in (root, outer, *factors):
            escapes = escapes & each.isfinite() & (each != 0)
        # Ones stand in elsewhere, so that no later gradient meets 0 * inf.
        of_base = ctx.term.by_input()(base, *(each.where(escapes, 1) for each in (root, outer, *factors)))
        of_factors = [
            ctx.term(base, root, outer, *factors[:i], *factors[i + 1 :]) if is_needed else None
            for i, is_needed in enumerate(ctx.needs_input_grad[3:])
        ]
        return None, of_base.where(escapes, 0), of_root.where(~escapes, 0), *of_factors


def _widened(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float64))


def _split(x: Tensor) -> tuple[Tensor, Tensor]:
    x = _widened(x)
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
