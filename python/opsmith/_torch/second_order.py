"""The gradients of a gradient, which the library does not have. They can be differentiated again.

A gradient is linear in `grad`, so that by `grad` is its transpose, and comes from the library. That by the
saved values is PyTorch's, for its operator of the same name. What neither covers is refused.

`outer` is the gradient of the gradient of the value at `position`. `arguments` are the forward call's, with
an Unsaved for each tensor that is not saved.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from opsmith._arrays import operands, tensors
from opsmith._arrays.declarations import Declaration


def linear_part(op: Declaration, outer: Tensor, position: int, arguments: Sequence[Any]) -> list[Any]:
    """The arguments with which a linear operator is its own gradient's transpose: the other values and any
    fill value are zero."""
    part = list(arguments)
    for i, (parameter, argument) in enumerate(zip(op.parameters, arguments, strict=True)):
        if i == position:
            part[i] = outer
        elif isinstance(argument, operands.Unsaved):
            part[i] = outer.new_zeros((), dtype=getattr(torch, argument.dtype)).expand(argument.shape)
        elif i in op.values and operands.is_number(argument):
            part[i] = type(argument)(0) if type(argument) in operands.NUMBERS else argument * 0
        elif parameter.kind == "number" and parameter.name in ("value", "fill_value"):
            part[i] = 0
    return part


def by_grad(
    op: Declaration,
    outer: Tensor,
    position: int,
    arguments: Sequence[Any],
    grad: Tensor,
    first_order: Callable[[Tensor, Sequence[Any]], Tensor],
) -> Tensor:
    """Each element of the value reaches one of the result, so the gradient for ones is its slope."""
    if not (op.is_pointwise or op.is_reduction):
        raise refusal(op)
    spread = list(arguments)
    if len(op.values) > 1:  # so that the slopes are neither summed nor rounded to a narrower dtype
        value = arguments[position]
        spread[position] = (
            value.to(grad.dtype).expand(grad.shape)
            if isinstance(value, Tensor)
            else operands.Unsaved.of(tensors.dtype_name(grad.dtype), grad.shape)
        )

    def along(direction: complex) -> Tensor:
        terms = (first_order(torch.full_like(grad, direction), spread).conj() * outer).real
        if op.is_pointwise:
            return terms
        dim, keepdim = (arguments[i] for i in op.attributes[:2])
        return terms.sum(dim, keepdim=keepdim)

    return torch.complex(along(1), along(1j)) if grad.is_complex() else along(1)


def by_values(
    op: Declaration,
    outer: Tensor,
    position: int,
    arguments: Sequence[Any],
    grad: Tensor,
    wanted: Sequence[int],
) -> dict[int, Tensor]:
    """In double precision, for the values at the positions wanted."""
    namesake = getattr(torch, op.name, None)
    if namesake is None or op.unsaved:
        raise refusal(op)
    keeps_history = torch.is_grad_enabled()
    with torch.enable_grad():
        own = {i: _own_node(arguments[i], grad) if i in op.values else arguments[i] for i in op.inputs}
        attributes = {op.parameters[i].name: arguments[i] for i in op.attributes if arguments[i] is not None}
        result = namesake(*own.values(), **attributes)
        (first,) = torch.autograd.grad(result, own[position], grad.to(result.dtype), create_graph=True)
    if not first.requires_grad:
        return {i: torch.zeros_like(arguments[i]) for i in wanted}
    seconds = torch.autograd.grad(
        first,
        [own[i] for i in wanted],
        outer.to(first.dtype),
        create_graph=keeps_history,
        materialize_grads=True,
    )
    return {i: each.to(arguments[i].dtype) for i, each in zip(wanted, seconds, strict=True)}


def _own_node(value: Any, model: Tensor) -> Tensor | None:
    """Derivatives by it are partial, even if `grad` or another value depends on this one."""
    if value is None:
        return None
    if not isinstance(value, Tensor):
        value = model.new_tensor(value, dtype=torch.complex128 if type(value) is complex else torch.float64)
    wide = value.to(torch.complex128 if value.is_complex() else torch.float64).view(value.shape)
    return wide if wide.requires_grad else wide.detach().requires_grad_()


def refusal(op: Declaration) -> Exception:
    return tensors.GradientError(f"{op.name} has no second derivative in Opsmith; differentiate it only once")
