"""The operators as torch.ops.opsmith.*, with schemas made from their declarations."""

from collections.abc import Callable
from typing import Any

import torch

from opsmith import _native
from opsmith._arrays import cuda, eager
from opsmith._arrays.declarations import Declaration
from opsmith._torch import autograd, fakes, schemas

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


def _register(op: Declaration) -> Any:
    name = op.name.rstrip("_")  # none works in place
    outs = (None,) * len(op.outputs)
    forward = _define(
        name,
        schemas.forward(op),
        lambda *slots: eager.call(op, schemas.unpacked(op, slots), outs),
        lambda *slots: fakes.results(op, schemas.unpacked(op, slots)),
        waits=cuda.waits(op),
    )
    if not op.values:
        _library.impl(name, torch.library.fallthrough_kernel, "Autograd")
    elif op.name == "cat":
        _set_gradient(forward, autograd.cat_gradients, autograd.prepare_cat)
    else:
        gradient = autograd.Gradient(op, forward)
        gradient.backward = _define(
            f"{name}_backward",
            schemas.backward(op),
            gradient.compute,
            gradient.fake,
            waits=cuda.gradient_waits(op),
        )
        _set_gradient(forward, gradient.first, gradient.prepare_first)
        _set_gradient(gradient.backward, gradient.second, gradient.prepare_second)
    return forward


FORWARD = {op.name: _register(op) for op in map(Declaration, _native.operator_names()) if not op.gives_view}
COMPRESS_MANY = _define(
    "compress_many",
    "(Tensor[] selves, Tensor mask, SymInt dim) -> Tensor[]",
    lambda xs, mask, dim: list(eager.compress_many(xs, mask, dim, (None,) * len(xs))),
    fakes.compressed,
    waits=True,
)
_set_gradient(COMPRESS_MANY, autograd.compress_many_gradients, autograd.prepare_compress_many)
