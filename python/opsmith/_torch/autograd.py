"""Each operator's gradient as a registered operator of its own, and the formulas that join the two."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from opsmith._arrays import eager, operands, tensors
from opsmith._arrays.declarations import Declaration
from opsmith._torch import root_gradients, schemas, second_order

_FIRST_SLOT = 4  # of the forward call's arguments, among the backward operator's


class Gradient:
    """Keeps only what the declaration calls saved. schemas.py has the backward operator's parameters."""

    def __init__(self, op: Declaration, forward: Any) -> None:
        self._op, self._forward = op, forward
        self._is_root = op.name in root_gradients.DEGREES
        self.backward: Any = None  # the registered operator, which is made from `compute` and `fake`

    def compute(self, grad: Tensor, result: Tensor | None, dtype: str, position: int, *slots: Any) -> Any:
        arguments = schemas.unpacked_layouts(self._op, dtype, slots)
        return eager.gradient(self._op, arguments, result, grad, position)

    def fake(self, grad: Tensor, result: Tensor | None, dtype: str, position: int, *slots: Any) -> Tensor:
        value = schemas.unpacked_layouts(self._op, dtype, slots)[position]
        return grad.new_empty(value.shape, dtype=getattr(torch, _dtype_of(value)))

    def _of(self, position: int, grad: Tensor, arguments: Sequence[Any], result: Tensor | None) -> Tensor:
        slots = schemas.packed_layouts(self._op, arguments)
        return self.backward(grad, result, _dtype_of(arguments[position]), position, *slots)

    def prepare_first(self, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        arguments = schemas.unpacked(self._op, inputs)
        for position in self._op.unsaved:
            if isinstance(value := arguments[position], Tensor):
                arguments[position] = operands.Unsaved.of(_dtype_of(value), value.shape)
        _save(ctx, [output if self._op.outputs[0].is_saved else None, *arguments])
        if self._is_root:
            ctx.history = root_gradients.history_of(inputs[0])

    def first(self, ctx: Any, grad: Tensor, *_: Any) -> tuple[Tensor | None, ...]:
        tensors.refuse_tangent(grad, "grad")
        result, *arguments = _saved(ctx)
        if self._is_root and torch.is_grad_enabled():
            return (self._first_term(arguments)(ctx.history.conj(), result.conj(), grad),)
        return tuple(
            self._of(position, grad, arguments, result) if is_needed and position in self._op.values else None
            for position, is_needed in enumerate(ctx.needs_input_grad)
        )

    def prepare_second(self, ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        grad, result, dtype, ctx.position, *slots = inputs
        arguments = schemas.unpacked_layouts(self._op, dtype, slots)
        _save(ctx, [None if self._op.is_linear else grad, result, *arguments])

    def second(self, ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        """`outer` is the gradient of the backward operator's output."""
        tensors.refuse_tangent(outer, "grad")
        op, position, needs = self._op, ctx.position, ctx.needs_input_grad
        grad, result, *arguments = _saved(ctx)
        gradients: list[Tensor | None] = [None] * len(needs)
        if op.is_linear:
            part = second_order.linear_part(op, outer, position, arguments)
            results = self._forward(*schemas.packed(op, part))
            gradients[0] = results if isinstance(results, Tensor) else results[0]
        elif self._is_root:
            # Only a direct call of the operator gets here, and it knows the result but not the input.
            gradients[0] = self._of(position, outer, arguments, result.conj())
            gradients[1] = self._first_term(arguments).by_root().value(result.conj(), outer.conj(), grad)
        elif result is not None and op.unsaved:  # only saved values can account for a saved result
            raise second_order.refusal(op)
        else:
            if needs[0]:
                first_order = partial(self._of, position, result=result)
                gradients[0] = second_order.by_grad(op, outer, position, arguments, grad, first_order)
            if wanted := [i for i in op.values if needs[_FIRST_SLOT + i]]:
                for i, each in second_order.by_values(op, outer, position, arguments, grad, wanted).items():
                    gradients[_FIRST_SLOT + i] = each
        return tuple(gradients)

    def _first_term(self, arguments: Sequence[Any]) -> root_gradients.Term:
        return root_gradients.first_term(
            self._op.name, lambda grad, result: self._of(0, grad, arguments, result)
        )


def _dtype_of(value: Tensor | operands.Unsaved) -> str:
    return tensors.dtype_name(value.dtype)


def prepare_cat(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    parts, dim = inputs
    ctx.axis = dim % output.dim()
    ctx.parts = [operands.Unsaved.of(_dtype_of(each), each.shape) for each in parts]


def cat_gradients(ctx: Any, grad: Tensor) -> tuple[Any, ...]:
    """Views of grad. The library would go through the whole list for each."""
    tensors.refuse_tangent(grad, "grad")
    gradients, start = [], 0
    for part, is_needed in zip(ctx.parts, ctx.needs_input_grad[0], strict=True):
        if len(part.shape) == grad.dim():
            piece = grad.narrow(ctx.axis, start, part.shape[ctx.axis])
            start = start + part.shape[ctx.axis]
        else:  # it has shape (0), and was skipped
            piece = grad.new_empty(0)
        if is_needed and part.dtype != _dtype_of(grad):
            piece = torch.ops.opsmith.cast(piece, part.dtype)
        gradients.append(piece if is_needed else None)
    return gradients, None


def prepare_compress_many(ctx: Any, inputs: Sequence[Any], output: Sequence[Tensor]) -> None:
    xs, mask, ctx.dim = inputs
    ctx.shapes = [list(x.shape) for x in xs]
    ctx.save_for_backward(mask)
    ctx.set_materialize_grads(False)
    ctx.mark_non_differentiable(
        *(result for x, result in zip(xs, output, strict=True) if not x.requires_grad)
    )


def compress_many_gradients(ctx: Any, grads: Sequence[Tensor | None]) -> tuple[Any, ...]:
    def gradient(grad: Tensor, shape: list[Any]) -> Tensor:
        tensors.refuse_tangent(grad, "grad")
        dtype = tensors.dtype_name(grad.dtype)
        return torch.ops.opsmith.compress_backward(grad, None, dtype, 0, shape, *ctx.saved_tensors, ctx.dim)

    each = zip(grads, ctx.shapes, ctx.needs_input_grad[0], strict=True)
    of_xs = [
        gradient(grad, shape) if is_needed and grad is not None else None for grad, shape, is_needed in each
    ]
    return of_xs, None, None


def _save(ctx: Any, items: Sequence[Any]) -> None:
    ctx.save_for_backward(*(item if isinstance(item, Tensor) else None for item in items))
    ctx.others = [None if isinstance(item, Tensor) else item for item in items]


def _saved(ctx: Any) -> list[Any]:
    return [
        other if tensor is None else tensor
        for tensor, other in zip(ctx.saved_tensors, ctx.others, strict=True)
    ]
