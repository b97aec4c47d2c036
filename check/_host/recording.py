"""A call of a PyTorch operator as the inputs of a case, with its exact data."""

import functools
import math
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from . import wire

Entry = dict[str, Any]
DTYPES = {
    wire.dtype_named(name): name
    for group in (
        "fp32 fp16 bf16 fp64 fp8e4m3 fp8e5m2 complex64 complex128",
        "int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool",
    )
    for name in group.split()
}
# The limits of docs/cases.md.
MOST_AXES, MOST_TENSORS, _MOST_INPUTS, _MOST_ITEMS = 16, 64, 256, 4096
_NUMBERS = {bool: "bool", int: "int", float: "double", complex: "complex128"}


class UnfitError(Exception):
    """The call makes no case. The message is the cause, and is the same for all calls with that cause."""


@dataclass
class Call:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)


@functools.cache
def _scalar_places(name: str) -> set[int | str]:
    """The positions and keywords at which a number is an operand, which aclnn takes as an aclScalar."""
    own = name.removeprefix("torch.").replace("linalg.", "linalg_").replace("special.", "special_")
    packet = getattr(torch.ops.aten, own.rpartition(".")[2], None)
    kinds: dict[int | str, set[str]] = {}
    for overload in packet.overloads() if hasattr(packet, "overloads") else []:  # type: ignore[union-attr]
        parameters = getattr(packet, overload)._schema.arguments
        if any(isinstance(each.type, torch.TensorType) for each in parameters):  # not TorchScript's builtins
            for position, each in enumerate(parameters):
                for place in [each.name] if each.kwarg_only else [each.name, position]:
                    kinds.setdefault(place, set()).add(str(each.type).removeprefix("Optional[").rstrip("]"))
    return {place for place, found in kinds.items() if found <= {"number", "Tensor"}}


def _json_number(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def _range_of(tensor: Tensor) -> list[float]:
    """For a reader that does not know `bits`."""
    parts = torch.view_as_real(tensor) if tensor.is_complex() else tensor
    finite = (values := parts.double())[values.isfinite()]
    kind = float if parts.is_floating_point() else int
    return [kind(each) for each in finite.aminmax()] if finite.numel() else [0, 0]


def _tensor(tensor: Tensor, most_elements: int) -> tuple[Entry, Tensor]:
    if tensor.layout != torch.strided or tensor.is_nested:
        raise UnfitError("the format has no sparse or nested tensors")
    if tensor.dtype not in DTYPES:
        raise UnfitError(f"the format has no {tensor.dtype}")
    if not tensor.is_cpu:
        raise UnfitError("the format has no tensors on another device")
    if tensor.dim() > MOST_AXES:
        raise UnfitError(f"a tensor has more than {MOST_AXES} axes")
    entry: Entry = {"dtype": DTYPES[tensor.dtype], "shape": list(tensor.shape)}
    entry |= {"backward": True} if tensor.requires_grad else {}
    tensor = tensor.detach().resolve_conj().resolve_neg()
    if tensor.numel() == 0:
        return entry | {"range_values": [0, 0]}, torch.empty(tensor.shape, dtype=tensor.dtype)
    strides, offset = tensor.stride(), tensor.storage_offset()
    count = offset + sum((size - 1) * each for size, each in zip(tensor.shape, strides, strict=True)) + 1
    if max(count, tensor.numel()) > most_elements:
        raise UnfitError(f"a tensor has more than {most_elements} elements (--max-elements)")
    stored = tensor.as_strided([count], [1], 0).view(torch.uint8).numpy()
    width = tensor.itemsize // (2 if tensor.is_complex() else 1)
    is_dense = offset == 0 and strides == torch.empty(tensor.shape, device="meta").stride()
    own: Entry = {} if is_dense else {"strides": list(strides), "offset": offset}
    own["bits"] = [f"0x{each:0{2 * width}x}" for each in stored.view(f"u{width}").tolist()]
    copy = torch.frombuffer(bytearray(stored), dtype=tensor.dtype).as_strided(tensor.shape, strides, offset)
    return entry | {"range_values": _range_of(tensor), "opsmith": own}, copy.detach()


def _item(value: Any, most_elements: int) -> tuple[Entry, Any]:
    if isinstance(value, Tensor):
        return _tensor(value, most_elements)
    if isinstance(value, torch.dtype | torch.memory_format | torch.layout | torch.device):
        value = str(value)
    if value is None or (isinstance(value, str) and value.lower() not in ("default", "null")):
        return {"dtype": "string", "range_values": "default" if value is None else value}, value
    value = value.item() if getattr(value, "shape", None) == () else value  # NumPy's numbers
    if isinstance(value, list | tuple):
        raise UnfitError("the format has no nested lists")
    if type(value) not in _NUMBERS:
        kind = "callable" if callable(value) else type(value).__name__
        raise UnfitError(f"the format has no such argument ({kind})")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise UnfitError("the format has no integers beyond 64 bits")
    entry: Entry = {"dtype": _NUMBERS[type(value)], "range_values": value}
    if isinstance(value, float | complex):
        entry["range_values"] = _json_number(value.real)
    if isinstance(value, complex):
        entry["opsmith"] = {"imaginary": _json_number(value.imag)}
    return entry, value


def record(call: Call, most_elements: int) -> tuple[list[Any], list[wire.Argument]]:
    """The case's inputs, and the arguments that a side will make of them, as copies of the call's."""
    inputs: list[Any] = []
    arguments, total = [], 0
    places: list[tuple[int | str, Any]] = [*enumerate(call.args), *call.kwargs.items()]
    for place, value in places:
        name, is_list = place if isinstance(place, str) else "", isinstance(value, list | tuple)
        items = [_item(each, most_elements) for each in (value if is_list else [value])]
        is_scalar = isinstance(value, int | float | complex) and place in _scalar_places(call.name)
        ending = "_tuple" if isinstance(value, tuple) else "s" * is_list
        entries = []
        for entry, _ in items or [({"dtype": "int", "range_values": []}, None)]:
            kind = "tensor" if "shape" in entry else "scalar" if is_scalar else "attr"
            entries.append({"name": name, "type": kind + ending, "required": True} | entry)
        inputs.append(entries if is_list and items else entries[0])
        copies = [copy for _, copy in items]
        carried = tuple(copies) if isinstance(value, tuple) else copies if is_list else copies[0]
        arguments.append(wire.Argument(name or None, carried, backward="backward" in entries[0]))
        total += 1 + len(items) * is_list
    tensors = list(wire.tensors_in([each.value for each in arguments]))
    if len(inputs) > _MOST_INPUTS or total > _MOST_ITEMS or len(tensors) > MOST_TENSORS:
        raise UnfitError("there are more arguments than a case may have")
    return inputs, arguments
