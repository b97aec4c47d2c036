"""The operators as torch.ops.opsmith.*, with schemas made from their declarations."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from opsmith import _native
from opsmith._call import cuda, eager
from opsmith._call.declarations import Declaration
from opsmith._torch import autograd, batching, fakes, nodes, root_gradients, schemas

_library = torch.library.Library("opsmith", "FRAGMENT")
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)


def _define(
    name: str,
    signature: str,
    compute: Callable[..., Any],
    fake: Callable[..., Any],
    formulas: nodes.Formulas | None,
    batched: Callable[..., Any],
    *,
    waits: bool = False,
) -> Any:
    """Returns the default overload. `batched` is a rule for vmap that takes the overload first."""
    overloads = {name: signature}
    if "Scalar" in signature:
        overloads[f"{name}.tensors"] = signature.replace("Scalar", "Tensor")
    for overload, text in overloads.items():
        reads_numbers = overload != name
        _library.define(
            overload + text, tags=(*_TAGS, *[torch.Tag.cudagraph_unsafe] * (waits or reads_numbers))
        )
        packet = getattr(torch.ops.opsmith, name)
        registered = packet.tensors if reads_numbers else packet.default
        _library.impl(overload, compute, "CompositeExplicitAutograd")
        torch.library.register_fake(registered, partial(fakes.on_one_device, fake), lib=_library)
        torch.library.register_vmap(registered, partial(batched, registered), lib=_library)
        if formulas is None:
            _library.impl(overload, torch.library.fallthrough_kernel, "Autograd")
        else:
            _library.impl(overload, nodes.kernel(registered, formulas), "Autograd", with_keyset=True)
    return getattr(torch.ops.opsmith, name).default


def _register(op: Declaration) -> Any:
    def compute_gradient(grad: Tensor, result: Tensor | None, dtype: str, position: int, *slots: Any) -> Any:
        arguments = schemas.read(schemas.unpacked_layouts(op, dtype, slots))
        return eager.gradient(op, arguments, result, grad, position)

    def fake_gradient(grad: Tensor, result: Tensor | None, dtype: str, position: int, *slots: Any) -> Tensor:
        return fakes.gradient(op, schemas.unpacked_layouts(op, dtype, slots), result, grad, position)

    name, outs = schemas.name_of(op), (None,) * len(op.outputs)
    formulas = autograd.CAT if op.name == "cat" else None
    if op.values and formulas is None:
        gradient = autograd.Gradient(op)
        formulas = gradient.of_forward
        _define(
            f"{name}_backward",
            schemas.backward(op),
            compute_gradient,
            fake_gradient,
            gradient.of_backward,
            partial(batching.of_backward, op),
            waits=cuda.gradient_waits(op),
        )
    return _define(
        name,
        schemas.forward(op),
        lambda *slots: eager.call(op, schemas.read(schemas.unpacked(op, slots)), outs),
        lambda *slots: fakes.results(op, schemas.unpacked(op, slots)),
        formulas,
        partial(batching.of_forward, op),
        waits=cuda.waits(op),
    )


FORWARD = {op.name: _register(op) for op in map(Declaration, _native.operator_names()) if not op.gives_view}
COMPRESS_MANY = _define(
    "compress_many",
    "(Tensor[] selves, Tensor mask, SymInt dim) -> Tensor[]",
    lambda xs, mask, dim: list(eager.compress_many(xs, mask, dim, (None,) * len(xs))),
    fakes.compressed,
    autograd.COMPRESS_MANY,
    batching.of_compress_many,
    waits=True,
)
_define(
    "_history",
    "(Tensor self) -> Tensor",
    root_gradients.without_memory,
    root_gradients.without_memory,
    root_gradients.HISTORY,
    batching.of_same_shapes,
)
_define(
    "_root_term",
    "(Tensor[] operands, float coefficient, int power, int degree) -> Tensor",
    root_gradients.product,
    lambda operands, *_: torch.empty_like(operands[1]),
    root_gradients.PRODUCT,
    batching.of_same_shapes,
)
