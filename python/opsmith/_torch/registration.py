"""The operators as torch.ops.opsmith.*, with schemas made from their declarations."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from opsmith._arrays import cuda, eager
from opsmith._arrays.declarations import Declaration, Parameter
from opsmith._torch import autograd, fakes

_TYPES = {
    "tensor": "Tensor",
    "int": "SymInt",
    "real": "Scalar",
    "number": "Scalar",
    "string": "str",
    "dtype": "str",
}
_library = torch.library.Library("opsmith", "FRAGMENT")


def _define(
    name: str, signature: str, compute: Callable[..., Any], fake: Callable[..., Any], *, waits: bool
) -> Any:
    tags = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides, *[torch.Tag.cudagraph_unsafe] * waits)
    _library.define(name + signature, tags=tags)
    _library.impl(name, compute, "CompositeExplicitAutograd")
    torch.library.register_fake(f"opsmith::{name}", fake, lib=_library)
    return getattr(torch.ops.opsmith, name).default


def _set_gradient(registered: Any, backward: Callable[..., Any], prepare: Callable[..., None]) -> None:
    torch.library.register_autograd(registered, backward, setup_context=prepare, lib=_library)


def _listed(parameters: Sequence[Parameter], values_as: str = "Tensor {}") -> str:
    return ", ".join(
        values_as.format(each.name) if each.is_differentiable else f"{_TYPES[each.kind]} {each.name}"
        for each in parameters
    )


def _register(op: Declaration) -> Any:
    name = op.name.rstrip("_")  # none works in place
    outs = (None,) * len(op.outputs)
    returns = "Tensor" if len(outs) == 1 else f"({', '.join(['Tensor'] * len(outs))})"
    forward = _define(
        name,
        f"({_listed(op.parameters)}) -> {returns}",
        lambda *arguments: eager.call(op, arguments, outs),
        partial(fakes.results, op),
        waits=cuda.waits(op),
    )
    if not op.values:
        _library.impl(name, torch.library.fallthrough_kernel, "Autograd")
        return forward
    gradient = autograd.Gradient(op, forward)
    backward = gradient.backward = _define(
        f"{name}_backward",
        "(Tensor grad, Tensor? result, str input_dtype, int input_position, "
        f"{_listed(op.parameters, 'SymInt[] {}_shape')}) -> Tensor",
        gradient.compute,
        gradient.fake,
        waits=cuda.gradient_waits(op),
    )
    _set_gradient(forward, gradient.first, gradient.prepare_first)
    _set_gradient(backward, gradient.second, gradient.prepare_second)
    return forward


FORWARD = {name: _register(Declaration(name)) for name in fakes.RULES}
COMPRESS_MANY = _define(
    "compress_many",
    "(Tensor[] selves, Tensor mask, SymInt dim) -> Tensor[]",
    lambda xs, mask, dim: list(eager.compress_many(xs, mask, dim, (None,) * len(xs))),
    fakes.compressed,
    waits=True,
)
_set_gradient(COMPRESS_MANY, autograd.compress_many_gradients, autograd.prepare_compress_many)
