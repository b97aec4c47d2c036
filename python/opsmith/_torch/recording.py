"""Autograd for the calls on tensors that take native/call/tensors.h's way.

The dispatcher would reach the same formulas, at several times the cost of a small call. Nothing is watching
such a call, so an ordinary Function can record it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from opsmith._call.declarations import Declaration
from opsmith._torch import autograd, dispatch, nodes, root_gradients, schemas


def _applier(name: str, forward: Callable[..., Any], backward: Callable[..., Any]) -> Callable[..., Any]:
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    node: Any = type(nodes.node_name(name), (torch.autograd.Function,), methods)
    # Function.apply only adds what torch.func needs.
    return super(torch.autograd.Function, node).apply  # type: ignore[no-any-return]


_without_memory = _applier("history", lambda _, x: root_gradients.without_memory(x), lambda _, grad: grad)


def _history_of(x: Tensor) -> Tensor:
    """As root_gradients.history_of. A copy takes less time and memory than a Function, if it is short."""
    return x.clone() if x.numel() <= 256 else _without_memory(x)


def _as_in_schema(op: Declaration, arguments: list[Any]) -> list[Any]:
    return [
        dispatch.attribute(op.parameters[i], x) if i in op.attributes else x for i, x in enumerate(arguments)
    ]


def recorder(op: Declaration, entry: Callable[..., Any]) -> Callable[..., Any]:
    """Takes the operator's inputs and attributes."""
    if op.list_input is not None:
        return _list_recorder(op, entry)
    gradient, quickly = autograd.Gradient(op), op.native.gradient_of_tensors
    outs, is_root = (None,) * len(op.outputs), op.name in root_gradients.DEGREES
    values = [(position, op.inputs.index(position)) for position in op.values]

    def forward(ctx: Any, *arguments: Any) -> Any:
        if is_root:
            (ctx.history,), arguments = arguments[1], arguments[:1]  # in a tuple, it is no input of the node
        output = entry(*arguments, *outs)
        gradient.keep(ctx, arguments, output)
        return output

    def backward(ctx: Any, grad: Tensor, *_: Any) -> tuple[Tensor | None, ...]:
        needs, is_compiling = ctx.needs_input_grad, torch.compiler.is_dynamo_compiling()
        gradients: list[Tensor | None] = [None] * len(needs)
        result, *arguments = autograd.saved(ctx)
        for position, number in values:
            if needs[position]:
                found = NotImplemented if is_compiling else quickly(arguments, result, grad, number)
                if found is NotImplemented:
                    found = gradient.of(ctx, position, grad, _as_in_schema(op, arguments), result)
                gradients[position] = found
        return tuple(gradients)

    apply = _applier(schemas.name_of(op), forward, backward)
    return (lambda x: apply(x, (_history_of(x),))) if is_root else apply


def _list_recorder(op: Declaration, entry: Callable[..., Any]) -> Callable[..., Any]:
    def forward(ctx: Any, *given: Any) -> Any:
        output = entry(given[:-1], given[-1], None)
        autograd.CAT.prepare(ctx, given, output)
        return output

    apply = _applier(op.name, forward, lambda ctx, grad: (*autograd.CAT.backward(ctx, grad), None))
    return lambda parts, dim: apply(*parts, dim or 0)
