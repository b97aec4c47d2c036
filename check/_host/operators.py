"""PyTorch's operators by name. A name comes from a case file, so it must reach nothing else."""

import functools
import re
from typing import Any

import torch

from .calling import Function
from .loading import CannotError

_NAMESPACES = [
    "",
    "Tensor",
    "nn.functional",
    "linalg",
    "fft",
    "special",
    "sparse",
    "masked",
    "signal.windows",
]
# The dispatcher has these too.
_BARRED = re.compile(
    r"""from_file
    # They rebind, move or describe a tensor's memory.
    | (set|set_data|shallow_copy_data|data|resize|resize_as|resize_as_sparse|sparse_resize\w*)_?
    | record_stream | pin_memory | is_pinned | is_set_to
    # They take pointers or unchecked indices from a tensor.
    | (fbgemm|mkldnn|cudnn|miopen)_\w+ | quantized_(gru|lstm|rnn)\w* | sparse_\w+_tensor
    # The state of autograd and of the compiler.
    | backward | get_gradients | retains?_grad | requires_grad_ | is_leaf | output_nr | sym_\w+""",
    re.VERBOSE,
)
# The private operators that OpInfo covers. Others trust their arguments, or are no operators.
_PRIVATE = re.compile(
    r"""_(batch_norm_with_update | native_batch_norm_legit | chunk_cat | safe_softmax | softmax_backward_data
    | scaled_mm(_v2)? | unsafe_masked_index(_put_accumulate)? | upsample_bilinear2d_aa
    | (efficient|flash)_attention_forward | scaled_dot_product_flash_attention_for_cpu)""",
    re.VERBOSE,
)
# Written above the dispatcher, with no operator of their name.
_COMPOSED = re.compile(
    r"""Tensor\.__[ri]?(add|sub|mul|div|truediv|floordiv|mod|pow|matmul|and|or|xor|lshift|rshift)__
    | Tensor\.__(abs|neg|pos|invert|eq|ne|lt|le|gt|ge|getitem|setitem)__
    | Tensor\.(bool|byte|char|short|int|long|half|bfloat16|float|double|cfloat|cdouble|m?[TH])
    | \.(broadcast_shapes|_segment_reduce) | nn\.functional\.upsample(_bilinear|_nearest)?
    | sparse\.(mm|sampled_addmm)""",
    re.VERBOSE,
)
_HOMES = {"masked": "torch.masked._ops", "signal.windows": "torch.signal.windows"}


@functools.cache
def _dispatched() -> set[str]:
    names = torch._C._dispatch_get_all_op_names()
    return {name.removeprefix("aten::").partition(".")[0] for name in names if name.startswith("aten::")}


@functools.cache
def _overridable() -> set[Any]:
    """The functions that compute on tensors. A tensor's other methods also manage its memory and hooks."""
    listed = torch.overrides.get_overridable_functions()
    return {each for space in (torch, torch.functional, torch.nn.functional) for each in listed[space]}


def _is_allowed(name: str) -> bool:
    return bool(_PRIVATE.fullmatch(name)) or not (name.startswith("_") or _BARRED.fullmatch(name))


def _is_operator(space: str, name: str, found: object) -> bool:
    if _COMPOSED.fullmatch(f"{space}.{name}"):
        return found is not None
    if not _is_allowed(name) or not callable(found) or isinstance(found, type):
        return False
    if space in _HOMES:
        return getattr(found, "__module__", "").startswith(_HOMES[space])
    prefixed = f"{space}_{name}" if space in ("linalg", "fft", "special", "sparse") else name
    return prefixed in _dispatched() or (space != "Tensor" and found in _overridable())


def _member(space: str, name: str) -> Any:
    owner = functools.reduce(getattr, space.split("."), torch) if space else torch
    return getattr(owner, name, None) if space == "Tensor" else vars(owner).get(name)


@functools.cache
def operator_named(name: str) -> Function:
    """Such as torch.softmax, torch.nn.functional.gelu, torch.Tensor.add_ or torch.ops.aten.add.Tensor."""
    path = name.strip().removeprefix("torch.")
    if path.startswith("ops.aten."):
        own, _, overload = path.removeprefix("ops.aten.").partition(".")
        packet = getattr(torch.ops.aten, own) if own in _dispatched() and _is_allowed(own) else None
        if packet is not None and (not overload or overload in packet.overloads()):
            return getattr(packet, overload) if overload else packet  # type: ignore[no-any-return]
    space, _, own = path.rpartition(".")
    # A bare name, as in the files that `opsmith gen` writes, is looked for where such functions are.
    for each in [space] if "." in name else _NAMESPACES[:3]:
        if (
            each in _NAMESPACES
            and own.isidentifier()
            and _is_operator(each, own, found := _member(each, own))
        ):
            return found if callable(found) else found.__get__  # type: ignore[no-any-return]
    raise CannotError(f"{name!r} is not the name of one of PyTorch's operators")


def module_named(name: str) -> Function:
    """Such as torch.nn.Softmax."""
    space, _, own = name.strip().rpartition(".")
    found = vars(torch.nn).get(own) if space == "torch.nn" else None
    is_module = isinstance(found, type) and issubclass(found, torch.nn.Module)
    if is_module and found.__module__.startswith("torch.nn.modules."):
        return found  # type: ignore[return-value]
    raise CannotError(f"{name!r} is not the name of one of torch.nn's modules")
