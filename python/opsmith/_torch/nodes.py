"""A kernel for the Autograd key that works as a built-in operator's does.

It records one level of differentiation, in both modes, and passes the call on. Each of torch.func's
transforms is a level, so the dispatcher composes them. torch.library.register_autograd does neither.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd.forward_ad import _set_fwd_grad_enabled


class Formulas(NamedTuple):
    """In `inputs`, a first argument that is a list is spread out, and trailing defaults are left off. A
    gradient or a tangent is None where it is zero, and trailing ones may be left off."""

    prepare: Callable[[Any, Sequence[Any], Any], Sequence[Tensor] | None]
    """From (ctx, inputs, output), saves what `backward` needs. It may return results that are constant."""
    backward: Callable[..., Sequence[Tensor | None]]
    """From ctx and the results' gradients, the inputs'."""
    jvp: Callable[[Sequence[Any], Any, Sequence[Tensor | None]], Sequence[Tensor | None]]
    """From (inputs, output, the inputs' tangents), the results' tangents."""


@dataclass
class _Call:
    keys: Any
    arguments: Sequence[Any]
    is_recorded: bool
    has_forward_mode: bool
    output: Any = None
    constants: Sequence[Tensor] = ()


def kernel(registered: Any, formulas: Formulas) -> Callable[..., Any]:
    def forward(ctx: Any, *given: Any) -> Any:
        *inputs, call = given
        ctx.call = call
        ctx.set_materialize_grads(False)
        # A Function turns both modes off, but the levels below need them.
        with torch.set_grad_enabled(call.is_recorded), _set_fwd_grad_enabled(call.has_forward_mode):
            with torch._C._AutoDispatchBelowAutograd():
                output = registered.redispatch(call.keys & torch._C._after_autograd_keyset, *call.arguments)
            call.output = output = tuple(output) if isinstance(output, list) else output
            if call.is_recorded and any(ctx.needs_input_grad):
                call.constants = formulas.prepare(ctx, inputs, output) or ()
                ctx.mark_non_differentiable(*call.constants)
        return output

    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        is_zero = all(each is None for each in grads)
        return _padded(() if is_zero else formulas.backward(ctx, *grads), len(ctx.needs_input_grad))

    def jvp(ctx: Any, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        call = ctx.call
        results = call.output if isinstance(call.output, tuple) else (call.output,)
        varies = [is_inexact(each) and all(each is not other for other in call.constants) for each in results]
        if not any(varies):
            return _padded((), len(results))
        with _set_fwd_grad_enabled(True):
            primals = [
                each if tangent is None else torch._unpack_dual(each, 0).primal
                for each, tangent in zip(_spread(call.arguments), tangents, strict=False)
            ]
            found = _padded(formulas.jvp(primals, call.output, tangents[:-1]), len(results))
            return tuple(
                (torch.zeros_like(result) if tangent is None else tangent.to(result.dtype)) if does else None
                for result, tangent, does in zip(results, found, varies, strict=True)
            )

    methods: dict[str, Any] = {"forward": forward, "backward": backward, "jvp": jvp}
    methods["_compiled_autograd_key"] = torch.autograd.Function._compiled_autograd_key
    node: Any = type(
        node_name(registered._opname),
        (torch.autograd.function._SingleLevelFunction,),
        {name: staticmethod(method) for name, method in methods.items()},
    )
    gives_list = isinstance(registered._schema.returns[0].type, torch.ListType)

    def run(keys: Any, *arguments: Any) -> Any:
        # Only the Function can tell if there are tangents: compiled code enters a level behind Python's back.
        call = _Call(keys, arguments, torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled())
        try:
            with enable_single_level_autograd_function():
                output = node.apply(*_spread(arguments), call)
        finally:
            call.arguments = call.output = call.constants = ()  # the graph keeps `call`
        return list(output) if gives_list else output

    return run


def node_name(operator_name: str) -> str:
    return "Opsmith" + operator_name.title().replace("_", "")


def is_inexact(tensor: Tensor) -> bool:
    return bool(tensor.dtype.is_floating_point or tensor.dtype.is_complex)


def total(terms: Sequence[Tensor]) -> Tensor | None:
    return sum(terms[1:], terms[0]) if terms else None


def _spread(arguments: Sequence[Any]) -> Sequence[Any]:
    return (*arguments[0], *arguments[1:]) if isinstance(arguments[0], list) else arguments


def _padded(items: Sequence[Tensor | None], length: int) -> tuple[Tensor | None, ...]:
    return (*items, *[None] * (length - len(items)))
