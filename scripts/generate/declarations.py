"""The operators' declarations, as the built library's registry gives them."""

import ctypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CONSTANTS = {
    name: int(value)
    for header in ("registry.h", "tensor.h")
    for name, value in re.findall(r"OSM_(\w+) =\s+(\d+)", (ROOT / "include/opsmith" / header).read_text())
}


class Payload(ctypes.Union):
    _fields_ = (("i", ctypes.c_int64), ("real", ctypes.c_double), ("whole", ctypes.c_double * 2))


class Value(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_int), ("payload", Payload))


@dataclass
class Parameter:
    name: str
    summary: str
    role: int
    flags: int
    kind: int
    default: Value

    def has(self, flag: str) -> bool:
        return bool(self.flags & CONSTANTS[f"PARAM_{flag}"])

    def plays(self, role: str) -> bool:
        return self.role == CONSTANTS[f"ROLE_{role}"]

    @property
    def kind_name(self) -> str:
        """Of an attribute, as after OSM_VALUE_."""
        return next(
            name
            for name in ("INT", "UINT", "REAL", "NUMBER", "STRING", "DTYPE", "INTS")
            if CONSTANTS[f"VALUE_{name}"] == self.kind
        )


@dataclass
class Operator:
    name: str
    summary: str
    details: str
    is_pointwise: bool
    parameters: list[Parameter]
    outputs: list[Parameter]

    @property
    def gives_view(self) -> bool:
        return self.outputs[0].has("VIEW")


def read_operators(path: Path, reworded: Callable[[str], str] = str) -> Iterator[Operator]:
    library = ctypes.CDLL(str(path.resolve()))

    def ask(name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(library, f"osm_{name}")
        function.restype = result
        return function(*arguments)

    def text(name: str, subject: ctypes.c_void_p) -> str:
        return reworded(ask(name, ctypes.c_char_p, subject).decode())

    def each(name: str, *subject: ctypes.c_void_p) -> Iterator[ctypes.c_void_p]:
        addresses = (ask(name, ctypes.c_void_p, *subject, ctypes.c_size_t(i)) for i in count())
        return map(ctypes.c_void_p, takewhile(bool, addresses))

    for op in each("op_at"):
        signature = [
            Parameter(
                text("param_name", param),
                text("param_summary", param),
                ask("param_role", ctypes.c_int, param),
                ask("param_flags", ctypes.c_uint32, param),
                ask("param_kind", ctypes.c_int, param),
                ask("param_default", Value, param),
            )
            for param in each("op_param", op)
        ]
        yield Operator(
            text("op_name", op),
            text("op_summary", op),
            text("op_details", op),
            bool(ask("op_traits", ctypes.c_uint32, op) & CONSTANTS["OP_POINTWISE"]),
            [parameter for parameter in signature if not parameter.plays("OUTPUT")],
            [parameter for parameter in signature if parameter.plays("OUTPUT")],
        )
