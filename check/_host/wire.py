"""Cases and their tensors in a shared file, as check/python/server.h describes."""

import functools
import json
import mmap
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .atk import CaseConfig
from .loading import CannotError

GROUPS = ("inputs", "method_inputs", "tensor_input")
INCOMING = "incoming gradient"  # the name of what follows a reference's results, and is none of them
_ALIGNMENT = 64
_SHORT_NAMES = {
    "fp16": "float16",
    "bf16": "bfloat16",
    "fp32": "float32",
    "fp64": "float64",
    "fp8e4m3": "float8_e4m3fn",
    "fp8e5m2": "float8_e5m2",
}
_REAL_NAMES = ("float", "double", "half", "fp", "bf")


def dtype_named(name: str) -> torch.dtype | None:
    dtype = vars(torch).get(_SHORT_NAMES.get(name.lower(), name.lower()))
    return dtype if isinstance(dtype, torch.dtype) else None


@dataclass(eq=False)
class Argument:
    name: str | None
    value: Any
    group: str = "inputs"
    type: str | None = None
    dtype: str | None = None
    backward: bool = False
    is_alias: bool = False  # of a result: whether it shared an input's memory


def tensors_in(value: object) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from tensors_in(item)


def _attribute(entry: dict[str, Any]) -> Any:
    value, dtype = entry["range_values"], entry["dtype"]
    if value == "default":
        return None
    if dtype in ("string", "non_param") or isinstance(value, list):
        return value
    if "bool" in dtype:
        return bool(value)
    if "complex" in dtype or "opsmith" in entry:
        return complex(float(value), float(entry.get("opsmith", {}).get("imaginary", 0)))
    return float(value) if dtype.startswith(_REAL_NAMES) or isinstance(value, str) else value


@functools.lru_cache(maxsize=1)
def _mapping(file: int, _inode: int, size: int) -> mmap.mmap:
    """A target's file is used again and again, and its tensors then keep their addresses."""
    return mmap.mmap(file, size)


def _map(file: int) -> mmap.mmap:
    status = os.fstat(file)
    return _mapping(file, status.st_ino, status.st_size)


class Request:
    def __init__(self, file: int, start: int, takes_any_layout: bool) -> None:
        """A negative stride is replaced by a copy if `takes_any_layout`, and is otherwise refused."""
        self._file, self._takes_any_layout = file, takes_any_layout
        self._memory = _map(file)
        self._end = self._memory.find(b"\0", start) + 1
        self._tensors: dict[int, Tensor] = {}  # by place, since two operands may be one tensor
        places, _, text = self._memory[start : self._end - 1].decode(errors="replace").partition("\n")
        self._places = map(int, places.split())
        fields = json.loads(text)
        self.case = CaseConfig(**fields)
        self.seed = (fields["id"] + (fields["opsmith"]["seed"] << 16)) % 2**32
        self.is_variant = fields["opsmith"].get("variant", False)
        self.arguments = [self._argument(entry, group) for group in GROUPS for entry in fields.get(group, [])]
        outputs = fields.get("outputs", [])
        self.changed = [self.arguments[i] for i in (outputs if isinstance(outputs, list) else [outputs])]

    def _argument(self, entry: Any, group: str) -> Argument:
        first = entry[0] if isinstance(entry, list) else entry
        is_list = isinstance(entry, list) or entry["range_values"] == []
        value: Any = [self._value(each) for each in entry] if isinstance(entry, list) else self._value(entry)
        value = tuple(value) if is_list and first["type"].endswith("tuple") else value
        wants_gradient = first.get("backward", False)
        return Argument(first["name"] or None, value, group, first["type"], first["dtype"], wants_gradient)

    def _value(self, entry: dict[str, Any]) -> Any:
        if "shape" not in entry:
            return _attribute(entry)
        place = next(self._places)
        if place not in self._tensors or 0 in entry["shape"]:
            self._tensors[place] = self._tensor(entry, place)
        return self._tensors[place]

    def _tensor(self, entry: dict[str, Any], place: int) -> Tensor:
        shape, dtype = entry["shape"], dtype_named(entry["dtype"])
        assert dtype is not None
        if 0 in shape:
            return torch.empty(shape, dtype=dtype)
        layout = entry.get("opsmith", {})
        strides = layout.get("strides") or torch.empty(shape, device="meta").stride()
        reaches = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
        offset = layout.get("offset", 0)
        reversed_axes = [axis for axis, each in enumerate(reaches) if each < 0]
        if reversed_axes and not self._takes_any_layout:
            raise CannotError("a torch tensor cannot have a negative stride")
        count = offset + sum(each for each in reaches if each > 0) + 1
        storage = torch.frombuffer(self._memory, dtype=dtype, count=count, offset=place)
        if dtype == torch.bool and not self._takes_any_layout and storage.view(torch.uint8).max() > 1:
            raise CannotError("a torch tensor cannot hold a true byte other than 1")
        offset += sum(reaches[axis] for axis in reversed_axes)
        tensor = storage.as_strided(shape, [abs(each) for each in strides], offset).detach()
        if not reversed_axes:
            return tensor
        return (tensor.view(torch.uint8) if dtype.itemsize == 1 else tensor).flip(reversed_axes).view(dtype)

    def answer(
        self, arguments: Sequence[Argument], outputs: Sequence[int] = (), keeps_layouts: bool = False
    ) -> int:
        """Appends them, dense unless `keeps_layouts`, and returns where the text starts."""
        placed: list[tuple[int, Tensor]] = []
        end = self._end

        def entry(argument: Argument, value: Any, is_item: bool = False) -> Any:
            nonlocal end
            if isinstance(value, list | tuple) and value:
                return [entry(argument, item, is_item=True) for item in value]
            if not isinstance(value, Tensor):
                return {"name": argument.name, **_value_entry(argument, value, is_item)}
            dtype = str(value.dtype).removeprefix("torch.")
            described: dict[str, Any] = {"name": argument.name, "type": "tensor", "dtype": dtype}
            described["shape"] = list(value.shape)
            if keeps_layouts and value.numel() > 0:
                offset, strides = value.storage_offset(), value.stride()
                described["opsmith"] = {"strides": strides, "offset": offset}
                reach = sum((size - 1) * stride for size, stride in zip(value.shape, strides, strict=True))
                value = value.as_strided([offset + reach + 1], [1], 0)
            end = -(-end // _ALIGNMENT) * _ALIGNMENT
            placed.append((end, value))
            end += value.numel() * value.element_size()
            return described

        case = {"name": "answer", "outputs": list(outputs), "inputs": [entry(a, a.value) for a in arguments]}
        aliases = sum(each.is_alias << number for number, each in enumerate(arguments[:64]))
        text = f"{aliases} {' '.join(str(place) for place, _ in placed)}\n{json.dumps([case])}\0".encode()
        os.pwrite(self._file, text, end)
        shared = torch.frombuffer(_map(self._file), dtype=torch.uint8)
        for place, tensor in placed:
            if size := tensor.numel() * tensor.element_size():
                shared[place : place + size].view(tensor.dtype).view(tensor.shape).copy_(tensor.detach())
        return end


def _value_entry(argument: Argument, value: Any, is_item: bool) -> dict[str, Any]:
    """A number keeps the type that the case gives the argument, since that decides its type in C."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, list | tuple):
        return {"type": "attrs", "dtype": "int", "range_values": []}
    if value is None and argument.type == "attr":  # NULL would do for a string, but not for a number
        return {"type": "attr", "dtype": argument.dtype, "range_values": "default"}
    if not isinstance(value, int | float | complex):
        return {"type": "attr", "dtype": "string", "range_values": "default" if value is None else str(value)}
    is_scalar = (argument.type or "").startswith("scalar")
    given = argument.dtype if argument.type and not argument.type.startswith("tensor") else None
    own = {bool: "bool", int: "int", float: "double"}.get(type(value), "complex128")
    return {
        "type": ("scalar" if is_scalar else "attr") + "s" * is_item,
        "dtype": own if given in (None, "string", "non_param") else given,
        "range_values": value.real,
        "opsmith": {"imaginary": value.imag},
    }
