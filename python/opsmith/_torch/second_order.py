"""Tangents, and the gradients of a gradient, which the library lacks. They can be differentiated again.

A gradient is linear in `grad`, so that by `grad` is its transpose, and comes from the library. The same map
takes a value's tangent to the result's. That by the saved values needs a formula. What neither covers is
refused.

`outer` is the gradient of the gradient of the value at `position`. `arguments` are the forward call's, with
an Unsaved for each tensor that is not saved.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from opsmith._call import numbers, operands, tensors
from opsmith._call.declarations import Declaration
from opsmith._torch import schemas


def linear_part(op: Declaration, values: Mapping[int, Tensor], arguments: Sequence[Any]) -> list[Any]:
    """The arguments with which a linear operator is its own gradient's transpose: those values, and zero for
    the others and for any fill value."""
    part = list(arguments)
    for i, argument in enumerate(arguments):
        if i in values:
            part[i] = values[i]
        elif i in op.fills:
            part[i] = 0
        elif isinstance(argument, operands.Unsaved):
            part[i] = zeros_for(argument, next(iter(values.values())))
        elif i in op.values and isinstance(argument, schemas.Held):
            part[i] = schemas.Held(torch.zeros_like(argument.tensor))
        elif i in op.values and numbers.is_number(argument):
            part[i] = type(argument)(0) if type(argument) in numbers.NUMBERS else argument * 0
    return part


def zeros_for(value: operands.Unsaved, beside: Tensor) -> Tensor:
    return torch.zeros((), dtype=getattr(torch, value.dtype), device=beside.device).expand(value.shape)


def by_grad(
    op: Declaration,
    outer: Tensor,
    position: int,
    arguments: Sequence[Any],
    grad: Tensor,
    result: Tensor | None,
) -> Tensor:
    """Each element of the value reaches one of the result, so the gradient for ones is its slope. Only the
    shape and dtype of `grad` count."""
    if op.saved_output == 1:
        return _ranked(op, outer, arguments, result)
    if op.name == "scatter_reduce":
        return _scattered(op, outer, position, arguments, grad, result)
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
        slopes = schemas.call_backward(op, spread, position, torch.full_like(grad, direction), result)
        terms = (slopes.conj() * outer).real
        if op.is_pointwise:
            return terms
        dim, keepdim = (arguments[i] for i in op.attributes[:2])
        return terms.sum(dim, keepdim=keepdim)

    return torch.complex(along(1), along(1j)) if grad.is_complex() else along(1)


def _ranked(op: Declaration, outer: Tensor, arguments: Sequence[Any], indices: Any) -> Any:
    """For an operator that has saved where its values came from."""
    dim = arguments[len(op.parameters) - 2]
    if indices.dim() == outer.dim():
        return torch.ops.opsmith.gather(outer, dim, indices)
    return torch.ops.opsmith.gather(outer, dim, indices.unsqueeze(dim)).squeeze(dim)


def _scattered(
    op: Declaration, outer: Tensor, position: int, arguments: Sequence[Any], grad: Tensor, result: Any
) -> Any:
    terms = schemas.call_backward(op, arguments, position, torch.ones_like(grad), result) * outer
    if position == 0:
        return terms
    return torch.ops.opsmith.scatter_reduce(torch.zeros_like(grad), *arguments[1:3], terms, "sum", True)


def by_value(
    op: Declaration, outer: Tensor, position: int, arguments: Sequence[Any], grad: Tensor, wanted: int
) -> Tensor:
    """In double precision. Second derivatives are symmetric, so if `outer` is the tangent of the value at
    `position`, this is also the tangent of the wanted value's gradient."""
    if op.name not in _CURVATURES or op.unsaved:
        raise refusal(op)
    value, curvature = arguments[wanted], _CURVATURES[op.name]
    wide = (widened(each) for each in (outer, grad, *(arguments[i] for i in op.values)))
    terms = None if curvature is None else curvature(position + wanted, *wide)
    if terms is None:
        return torch.zeros_like(value)
    return (terms if value.is_complex() else terms.real).sum_to_size(value.shape).to(value.dtype)


def widened(value: Any) -> Tensor:
    tensor = value if isinstance(value, Tensor) else schemas.held(value).tensor
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64).resolve_conj()


def _of_product(order: int, outer: Tensor, grad: Tensor, x: Tensor, other: Tensor) -> Tensor | None:
    return grad * outer.conj() if order == 1 else None


def _of_quotient(order: int, outer: Tensor, grad: Tensor, x: Tensor, other: Tensor) -> Tensor | None:
    if order == 0:
        return None
    return grad / other.conj() * (outer / other * (-1 if order == 1 else 2 * (x / other))).conj()


def _of_magnitude(order: int, outer: Tensor, grad: Tensor, x: Tensor) -> Tensor | None:
    if not x.is_complex():
        return None
    size = x.where(x != 0, 1).abs()
    tangential = 1j * x / size
    return grad * tangential * (tangential.conj() * outer).real / size


# Each takes how many of the two derivatives are by the second value. None stands for zero.
_CURVATURES: dict[str, Callable[..., Tensor | None] | None] = {
    "mul": _of_product,
    "div": _of_quotient,
    "abs": _of_magnitude,
    **dict.fromkeys(("sign", "minimum", "maximum", "clamp", "amax", "amin", "scatter_reduce")),
}


def refusal(op: Declaration) -> Exception:
    return tensors.GradientError(f"{op.name} has no second derivative in Opsmith; differentiate it only once")
