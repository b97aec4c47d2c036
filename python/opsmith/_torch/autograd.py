"""Each operator's gradient as a registered operator of its own, and the formulas that join the two."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from opsmith._arrays import eager, tensors
from opsmith._arrays.declarations import Declaration
from opsmith._torch import root_gradients


class Gradient:
    """The backward operator takes (grad, result, input_dtype, input_position), and then the forward call's
    arguments with shapes in place of the differentiable inputs. So their data need not be kept.

    Every operator but the roots is linear in its values.
    """

    def __init__(self, op: Declaration, forward: Any) -> None:
        self._op, self._forward = op, forward
        self._is_root = op.name in root_gradients.DEGREES
        self.backward: Any = None  # the registered operator, which is made from `compute` and `fake`

    def compute(self, grad: Tensor, result: Tensor | None, dtype: str, position: int, *arguments: Any) -> Any:
        described = list(arguments)
        for each in self._op.values:
            described[each] = (dtype, arguments[each], (0,) * len(arguments[each]))
        input_number = sum(each.role == "input" for each in self._op.parameters[:position])
        return eager.gradient(self._op, described, result, grad, input_number)

    def fake(self, grad: Tensor, result: Tensor | None, dtype: str, position: int, *arguments: Any) -> Tensor:
        return grad.new_empty(arguments[position], dtype=getattr(torch, dtype))

    def prepare_first(self, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        op = self._op
        ctx.input_dtype = tensors.dtype_name(inputs[op.first_values].dtype)
        arguments = [list(each.shape) if i in op.values else each for i, each in enumerate(inputs)]
        _save(ctx, [output if self._is_root else None, *arguments])
        if self._is_root:
            ctx.history = root_gradients.history_of(inputs[0])

    def first(self, ctx: Any, grad: Tensor, *_: Any) -> tuple[Tensor | None, ...]:
        tensors.refuse_tangent(grad, "grad")
        result, *arguments = _saved(ctx)
        if self._is_root and torch.is_grad_enabled():
            term = self._first_term(ctx.input_dtype, arguments)
            return (term(ctx.history.conj(), result.conj(), grad),)
        return tuple(
            self.backward(grad, result, ctx.input_dtype, position, *arguments)
            if is_needed and position in self._op.values
            else None
            for position, is_needed in enumerate(ctx.needs_input_grad)
        )

    def prepare_second(self, ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        _save(ctx, [inputs[0] if self._is_root else None, *inputs[1:]])

    def second(self, ctx: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        """`outer` is the gradient of the backward operator's output."""
        tensors.refuse_tangent(outer, "grad")
        grad, result, dtype, position, *arguments = _saved(ctx)
        others = (None,) * (2 + len(arguments))
        if result is None:
            return (self._linear_part(outer, position, arguments), None, *others)
        of_grad = self.backward(outer, result.conj(), dtype, position, *arguments)
        # Only a direct call of the operator gets here, and it knows the result but not the input.
        of_result = self._first_term(dtype, arguments).by_root().value(result.conj(), outer.conj(), grad)
        return (of_grad, of_result, *others)

    def _first_term(self, dtype: str, arguments: Sequence[Any]) -> root_gradients.Term:
        return root_gradients.first_term(
            self._op.name, lambda grad, result: self.backward(grad, result, dtype, 0, *arguments)
        )

    def _linear_part(self, values: Tensor, position: int, arguments: list[Any]) -> Tensor:
        """The forward operator on one input, with the other values and any fill value zero."""
        for i, parameter in enumerate(self._op.parameters):
            if parameter.is_differentiable:
                arguments[i] = values if i == position else values.new_zeros(()).expand(arguments[i])
            elif parameter.kind == "number":
                arguments[i] = 0
        results = self._forward(*arguments)
        return results if isinstance(results, Tensor) else results[0]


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
