"""Each operator's gradient as a registered operator of its own, and the formulas that join the two."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from opsmith._call import operands, tensors
from opsmith._call.declarations import Declaration
from opsmith._torch import nodes, root_gradients, schemas, second_order

_FIRST_SLOT = 4  # of the forward call's arguments, among the backward operator's


class Gradient:
    """Keeps only what the declaration calls saved. schemas.py has the backward operator's parameters."""

    def __init__(self, op: Declaration) -> None:
        self._op = op
        self._term = root_gradients.first_term(op.name) if op.name in root_gradients.DEGREES else None
        self.of_forward = nodes.Formulas(self.prepare_first, self.first, self._tangent)
        self.of_backward = nodes.Formulas(self._prepare_second, self._second, self._gradients_tangent)

    def prepare_first(self, ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        self._refuse_varying_numbers(ctx.needs_input_grad)
        self.keep(ctx, schemas.unpacked(self._op, inputs), output)
        if self._term is not None:
            ctx.history = root_gradients.history_of(inputs[0])

    def keep(self, ctx: Any, arguments: Sequence[Any], output: Any) -> None:
        _save(ctx, [self._saved_of(output), *schemas.without_unsaved(self._op, arguments)])

    def _saved_of(self, output: Any) -> Any:
        at = self._op.saved_output
        return None if at is None else output[at] if isinstance(output, tuple) else output

    def first(self, ctx: Any, grad: Tensor, *_: Any) -> tuple[Tensor | None, ...]:
        result, *arguments = saved(ctx)
        return tuple(
            self.of(ctx, i, grad, arguments, result) if is_needed and i in self._op.values else None
            for i, is_needed in enumerate(ctx.needs_input_grad)
        )

    def of(self, ctx: Any, position: int, grad: Tensor, arguments: Sequence[Any], result: Any) -> Tensor:
        if self._term is not None and torch.is_grad_enabled():
            return self._term(ctx.history.conj(), result.conj(), grad)
        return schemas.call_backward(self._op, arguments, position, grad, result)

    def _tangent(self, inputs: Sequence[Any], output: Any, tangents: Sequence[Any]) -> list[Tensor | None]:
        op = self._op
        self._refuse_varying_numbers([each is not None for each in tangents])
        arguments = schemas.without_unsaved(op, schemas.unpacked(op, inputs))
        given = {i: tangents[i].to(inputs[i].dtype) for i in op.values if tangents[i] is not None}
        if not given:
            return []
        if op.is_linear:
            return [self._applied(given, arguments)]
        if self._term is not None:
            return [self._term(root_gradients.history_of(inputs[0]), output, given[0])]
        result = self._saved_of(output)
        return [
            nodes.total([second_order.by_grad(op, given[i], i, arguments, output, result) for i in given])
        ]

    def _refuse_varying_numbers(self, varies: Sequence[bool]) -> None:
        """A function cannot see through every level of torch.func to refuse these itself."""
        for parameter, does in zip(self._op.parameters, varies, strict=False):
            if does and parameter.kind == "number":
                raise tensors.lost_gradient(parameter.name, "this operator does not compute")

    def _applied(self, values: dict[int, Tensor], arguments: Sequence[Any]) -> Tensor:
        results = schemas.call(self._op, second_order.linear_part(self._op, values, arguments))
        return results if isinstance(results, Tensor) else results[0]

    def _prepare_second(self, ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        grad, result, dtype, ctx.position, *slots = inputs
        arguments = schemas.unpacked_layouts(self._op, dtype, slots)
        _save(ctx, [None if self._op.is_linear else grad, result, *arguments])

    def _second(self, ctx: Any, outer: Tensor) -> list[Tensor | None]:
        """`outer` is the gradient of the backward operator's output."""
        op, position, needs = self._op, ctx.position, ctx.needs_input_grad
        grad, result, *arguments = saved(ctx)
        if op.is_linear:
            return [self._applied({position: outer}, arguments)]
        if self._term is not None:
            # Only a direct call of the operator gets here, and it knows the result but not the input.
            by_grad = schemas.call_backward(op, arguments, position, outer, result.conj())
            return [by_grad, self._term.by_root().value(result.conj(), outer.conj(), grad)]
        if (
            result is not None and nodes.is_inexact(result) and op.unsaved
        ):  # only saved values can account for a saved result
            raise second_order.refusal(op)
        gradients: list[Tensor | None] = [None] * len(needs)
        if needs[0]:
            gradients[0] = second_order.by_grad(op, outer, position, arguments, grad, result)
        for i in op.values:
            if needs[_FIRST_SLOT + i]:
                gradients[_FIRST_SLOT + i] = second_order.by_value(op, outer, position, arguments, grad, i)
        return gradients

    def _gradients_tangent(
        self, inputs: Sequence[Any], output: Tensor, tangents: Sequence[Any]
    ) -> list[Tensor | None]:
        op, (grad, result, dtype, position, *slots) = self._op, inputs
        arguments = schemas.unpacked_layouts(op, dtype, slots)
        terms = [
            second_order.by_value(op, tangent, i, arguments, grad, position)
            for i in op.values
            if (tangent := tangents[_FIRST_SLOT + i]) is not None
        ]
        if tangents[0] is not None:
            terms.append(schemas.call_backward(op, arguments, position, tangents[0].to(grad.dtype), result))
        if tangents[1] is not None and op.unsaved:
            if self._term is None:
                raise second_order.refusal(op)
            terms.append(self._term.by_root().value(result.conj(), tangents[1].conj(), grad))
        return [nodes.total(terms)]


def _layout_of(tensor: Tensor) -> operands.Unsaved:
    return operands.Unsaved.of(tensors.dtype_name(tensor.dtype), tensor.shape)


def _prepare_cat(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    *parts, dim = inputs
    ctx.axis = dim % output.dim()
    ctx.parts = [_layout_of(each) for each in parts]


def _cat_gradients(ctx: Any, grad: Tensor) -> list[Tensor | None]:
    """Views of grad. The library would go through the whole list for each."""
    gradients, start = [], 0
    for part, is_needed in zip(ctx.parts, ctx.needs_input_grad, strict=False):
        if len(part.shape) == grad.dim():
            piece = grad.narrow(ctx.axis, start, part.shape[ctx.axis])
            start = start + part.shape[ctx.axis]
        else:  # it has shape (0), and was skipped
            piece = grad.new_empty(0)
        if is_needed and part.dtype != tensors.dtype_name(grad.dtype):
            piece = torch.ops.opsmith.cast(piece, part.dtype)
        gradients.append(piece if is_needed else None)
    return gradients


def _cat_tangent(inputs: Sequence[Any], output: Tensor, tangents: Sequence[Any]) -> list[Tensor]:
    """By torch's cat, as vectorize=True cannot pass a batch to another operator in a list."""
    *parts, dim = inputs
    pieces = [
        (second_order.zeros_for(_layout_of(part), output) if tangent is None else tangent).to(output.dtype)
        for part, tangent in zip(parts, tangents, strict=False)
        if part.dim() == output.dim()
    ]
    return [torch.cat(pieces, dim)]


def _prepare_compress_many(ctx: Any, inputs: Sequence[Any], output: Sequence[Tensor]) -> list[Tensor]:
    *xs, mask, ctx.dim = inputs
    ctx.shapes = [list(x.shape) for x in xs]
    ctx.save_for_backward(mask)
    return [
        result
        for x, result in zip(xs, output, strict=True)
        if nodes.is_inexact(x) and not x.requires_grad and torch._unpack_dual(x, 0).tangent is None
    ]


def _compress_many_gradients(ctx: Any, *grads: Tensor | None) -> list[Tensor | None]:
    (mask,), backward = ctx.saved_tensors, torch.ops.opsmith.compress_backward
    return [
        backward(grad, None, tensors.dtype_name(grad.dtype), 0, shape, mask, ctx.dim)
        if is_needed and grad is not None
        else None
        for grad, shape, is_needed in zip(grads, ctx.shapes, ctx.needs_input_grad, strict=False)
    ]


def _compress_many_tangents(inputs: Sequence[Any], output: Any, tangents: Sequence[Any]) -> list[Any]:
    return [None if x is None else torch.ops.opsmith.compress(x, *inputs[-2:]) for x in tangents[:-2]]


CAT = nodes.Formulas(_prepare_cat, _cat_gradients, _cat_tangent)
COMPRESS_MANY = nodes.Formulas(_prepare_compress_many, _compress_many_gradients, _compress_many_tangents)


def _save(ctx: Any, items: list[Any]) -> None:
    places, kept = [], []
    for place, item in enumerate(items):
        if isinstance(item, Tensor):
            places.append(place)
            kept.append(item)
            items[place] = None
        elif type(item) is list:  # the caller may change it
            items[place] = tuple(item)
    ctx.others, ctx.places = items, places
    ctx.save_for_backward(*kept)


def saved(ctx: Any) -> list[Any]:
    items: list[Any] = ctx.others.copy()
    for place, tensor in zip(ctx.places, ctx.saved_tensors, strict=False):
        items[place] = tensor
    return items
