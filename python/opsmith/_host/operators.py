"""PyTorch's operators by name. A name comes from a case file, so it must reach nothing else."""

import functools
from typing import Any

import torch

from .calling import Function
from .loading import CannotError

_NAMESPACES = ["", "Tensor", "nn.functional", "linalg", "fft", "special", "masked", "signal.windows"]
# Operators of the dispatcher that reach files, the terminal or arbitrary memory.
_BARRED = {
    "from_file",
    "set_",
    "set_data",
    "record_stream",
    "backward",
    "pin_memory",
    "resize_",
    "resize_as_",
}
# Written in Python, with no operator of their name.
_COMPOSED = {"Tensor": {"__getitem__", "__setitem__"}}


@functools.cache
def _dispatched() -> set[str]:
    names = torch._C._dispatch_get_all_op_names()
    return {name.removeprefix("aten::").partition(".")[0] for name in names if name.startswith("aten::")}


@functools.cache
def _overridable() -> set[Any]:
    """The functions that compute on tensors. A tensor's other methods also manage its memory and its hooks."""
    listed = torch.overrides.get_overridable_functions()
    return {each for space in (torch, torch.functional, torch.nn.functional) for each in listed[space]}


def _is_operator(space: str, name: str, found: object) -> bool:
    is_special = name.startswith("__") and name.endswith("__")
    if name in _BARRED or (name.startswith("_") and not is_special) or not callable(found):
        return False
    if space == "Tensor":
        bare = name.strip("_") if is_special else name
        reflected = bare[1:] if is_special and bare[0] in "ri" else bare
        arithmetic = {"truediv", "floordiv", "mod", "invert"}
        return name in _COMPOSED[space] or bool({name, bare, reflected} & (_dispatched() | arithmetic))
    if space in ("masked", "signal.windows"):
        return getattr(found, "__module__", "").startswith(f"torch.{space}") and not isinstance(found, type)
    prefixed = f"{space}_{name}" if space in ("linalg", "fft", "special") else name
    return prefixed in _dispatched() or found in _overridable()


def _member(space: str, name: str) -> Any:
    owner = functools.reduce(getattr, space.split("."), torch) if space else torch
    return getattr(owner, name, None) if space == "Tensor" else vars(owner).get(name)


@functools.cache
def operator_named(name: str) -> Function:
    """Such as torch.softmax, torch.nn.functional.gelu, torch.Tensor.add_ or torch.ops.aten.add.Tensor."""
    path = name.strip().removeprefix("torch.")
    if path.startswith("ops.aten."):
        own, _, overload = path.removeprefix("ops.aten.").partition(".")
        packet = getattr(torch.ops.aten, own) if own in _dispatched() - _BARRED and own[0] != "_" else None
        if packet is not None and (not overload or overload in packet.overloads()):
            return getattr(packet, overload) if overload else packet  # type: ignore[no-any-return]
    space, _, own = path.rpartition(".")
    # A bare name, as in the files that `opsmith gen` writes, is looked for where such functions are.
    for each in [space] if "." in name else _NAMESPACES[:3]:
        if each in _NAMESPACES and own.isidentifier() and _is_operator(each, own, _member(each, own)):
            return _member(each, own)  # type: ignore[no-any-return]
    raise CannotError(f"{name!r} is not the name of one of PyTorch's operators")


def module_named(name: str) -> Function:
    """Such as torch.nn.Softmax."""
    space, _, own = name.strip().rpartition(".")
    found = vars(torch.nn).get(own) if space == "torch.nn" else None
    if isinstance(found, type) and issubclass(found, torch.nn.Module):
        return found
    raise CannotError(f"{name!r} is not the name of one of torch.nn's modules")
