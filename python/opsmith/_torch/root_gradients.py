"""The roots' gradients of the second and higher orders.

Each is one product, of the gradients that came in and a power of the root, and so are its own gradients. It
is computed whole, since a partial product can overflow where the whole does not. So can the gradient by the
root where that by the input does not: those elements alone go straight to the input.

A term and the way to the input are operators, so that every level of torch.func records them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from opsmith._call import tensors
from opsmith._torch import nodes
from opsmith._torch.second_order import widened

DEGREES = {"sqrt": 2, "rsqrt": -2}
"""The power of each root that gives its input back."""


@dataclass(frozen=True)
class Term:
    """coefficient * root ** power * factors, as a function of the factors and of root ** degree."""

    coefficient: float
    power: int
    degree: int

    def by_root(self) -> "Term":
        return replace(self, coefficient=self.coefficient * self.power, power=self.power - 1)

    def by_input(self) -> "Term":
        return replace(
            self, coefficient=self.coefficient * self.power / self.degree, power=self.power - self.degree
        )

    def __call__(self, base: Tensor, root: Tensor, *factors: Tensor) -> Tensor:
        """`base` receives the gradient by root ** degree. Its values are never read."""
        # is_grads_batched cannot pass a batch in a list.
        if any(map(torch._C._functorch.is_legacy_batchedtensor, factors)):
            return self.value(root, *factors)
        return torch.ops.opsmith._root_term([base, root, *factors], self.coefficient, self.power, self.degree)

    def value(self, root: Tensor, *factors: Tensor) -> Tensor:
        """In double precision. Where even that could overflow, the exponents are added up apart."""
        scales = torch.finfo(root.dtype).bits == 64 or len(factors) > 3
        split = _split if scales else lambda x: (widened(x), 0)
        unit, exponent = split(root)
        product, exponent = self.coefficient, exponent * self.power
        for mantissa, own_exponent in map(split, factors):
            product, exponent = product * mantissa, exponent + own_exponent
        for _ in range(abs(self.power)):
            product = product * unit if self.power > 0 else product / unit
        whole: Tensor = _shifted(product, exponent) if scales else product
        return whole.to(root.dtype)


def first_term(name: str) -> Term:
    return Term(1.0, 1, DEGREES[name]).by_input()


def history_of(x: Tensor) -> Tensor:
    """Passes gradients on to x, without keeping its memory alive or minding if it is overwritten."""
    with torch.enable_grad(), torch.autograd.forward_ad._set_fwd_grad_enabled(False):
        return torch.ops.opsmith._history(x)


def without_memory(x: Tensor) -> Tensor:
    return x.new_empty_strided(x.shape, (0,) * x.dim())


def product(operands: Sequence[Tensor], coefficient: float, power: int, degree: int) -> Tensor:
    """Laid out like the root. The term that has one factor is the library's gradient."""
    _, root, *factors = operands
    if len(factors) == 1:
        backward = torch.ops.opsmith.sqrt_backward if degree > 0 else torch.ops.opsmith.rsqrt_backward
        made = backward(factors[0], root.conj(), tensors.dtype_name(root.dtype), 0, root.shape)
    else:
        made = Term(coefficient, power, degree).value(root, *factors)
    return made if made.stride() == root.stride() else torch.empty_like(root).copy_(made)


def _prepare_product(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.term = Term(*inputs[-3:])
    ctx.save_for_backward(*inputs[:-3])


def _product_gradients(ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
    base, root, *factors = (each.conj() for each in ctx.saved_tensors)
    of_root = ctx.term.by_root()(base, root, outer, *factors)
    size = of_root.abs()
    escapes = (size < torch.finfo(size.dtype).tiny) | ~size.isfinite()
    for each in (root, outer, *factors):
        escapes = escapes & each.resolve_conj().isfinite() & (each != 0)  # vmap cannot test a lazy one
    # Ones stand in elsewhere, so that no later gradient meets 0 * inf.
    of_base = ctx.term.by_input()(base, *(each.where(escapes, 1) for each in (root, outer, *factors)))
    of_factors = [
        ctx.term(base, root, outer, *factors[:i], *factors[i + 1 :]) if ctx.needs_input_grad[2 + i] else None
        for i in range(len(factors))
    ]
    return of_base.where(escapes, 0), of_root.where(~escapes, 0), *of_factors


def _product_tangent(inputs: Sequence[Any], output: Tensor, tangents: Sequence[Any]) -> list[Tensor | None]:
    """The root's tangent already holds the input's."""
    term, (base, root, *factors) = Term(*inputs[-3:]), inputs[:-3]
    terms = [] if tangents[1] is None else [term.by_root()(base, root, tangents[1], *factors)]
    for i, tangent in enumerate(tangents[2:-3]):
        if tangent is not None:
            terms.append(term(base, root, tangent, *factors[:i], *factors[i + 1 :]))
    return [nodes.total(terms)]


HISTORY = nodes.Formulas(lambda *_: None, lambda ctx, grad: [grad], lambda *_: [])
PRODUCT = nodes.Formulas(_prepare_product, _product_gradients, _product_tangent)


def _split(x: Tensor) -> tuple[Tensor, Tensor]:
    x = widened(x)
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
