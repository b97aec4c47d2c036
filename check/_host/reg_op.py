"""Reading the REG_OP prototypes of a C++ header. Text around and between their clauses is passed over."""

import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from .drawing import TENSOR_DTYPES, canonical
from .generating import MOST_DIGITS, text_of
from .loading import CannotError

_SIGNED, _UNSIGNED = "int8 int16 int32 int64", "uint8 uint16 uint32 uint64"
_FLOATS, _COMPLEX = "fp32 fp16 bf16 fp64", "complex64 complex128"
_REAL = f"{_FLOATS} {_SIGNED} {_UNSIGNED}"
_SETS = {
    **dict.fromkeys(["ALL", "OrdinaryType", "CommonType"], f"{_REAL} {_COMPLEX} bool"),
    **dict.fromkeys(["BasicType", "NumberType"], f"{_REAL} {_COMPLEX}"),
    "RealNumberType": _REAL,
    "FloatingDataType": "fp32 fp16 fp64",
    "FLOAT": "fp32 fp16 bf16",
    "UnaryDataType": f"{_FLOATS} {_COMPLEX}",
    "ComplexDataType": _COMPLEX,
    "IntegerDataType": f"{_SIGNED} {_UNSIGNED}",
    "SignedDataType": _SIGNED,
    "UnsignedDataType": _UNSIGNED,
    "IndexNumberType": "int32 int64",
    "QuantifiedType": "",
}
# The dtype, in a case file, of an attribute of each type or a list of them.
ATTRIBUTE_DTYPES = {"Int": "int", "Float": "float", "Bool": "bool", "String": "string", "Type": "string"}
# None starts at an escaped quote, or one that is not closed would be searched again from each of those.
_STRING = r'(?<!\\)"(?:\\.|[^"\\\n])*"'
# Comments, macros, and the bars that a copy from a web page has between lines. Strings may look like them.
_NOISE = re.compile(rf"({_STRING})|/\*|//.*|^[ \t]*#[ \t]*define(?:.*\\\n)*.*|^[ \t|]+", re.M)


@dataclass
class Parameter:
    clause: str  # such as OPTIONAL_INPUT
    name: str
    type: str  # as it is written
    dtypes: list[str] = field(default_factory=list)  # of a tensor: those that a case file can have
    values: list[Any] = field(default_factory=list)  # of an attribute: its default, if there is one
    is_given: bool = False  # the values are the user's instead

    @property
    def is_attribute(self) -> bool:
        return self.clause.endswith("ATTR")


@dataclass
class Prototype:
    name: str
    arguments: list[Parameter]  # inputs and attributes
    outputs: list[Parameter]


def _dtype(word: str) -> str:
    name = canonical(word.lower().rpartition("dt_")[2].removeprefix("torch."))
    return {"fp8_e4m3fn": "fp8e4m3", "fp8_e5m2": "fp8e5m2"}.get(name, name)


def _split(text: str, start: int = 0, end: int = sys.maxsize) -> tuple[list[str], int]:
    """The items up to the bracket that closes the one before `start`, and where that ends."""
    items, depth = [], 0
    for mark in re.compile(rf"{_STRING}|[][(){{}},]").finditer(text, start, end):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0 or (depth == 0 and mark[0] == ","):
            items.append(text[start : mark.start()].strip())
            start = mark.end()
        if depth < 0:
            return [item for item in items if item], start
    raise ValueError("a bracket is not closed")


def value_of(text: str, type_: str) -> Any:
    """From C++, or from the command line, where quotes and brackets may be left out."""
    text = text.strip()
    if type_.removeprefix("List") not in ATTRIBUTE_DTYPES:
        raise ValueError(f"a case file cannot hold a value of the type {type_}")
    if type_.startswith("List"):
        inner = re.fullmatch(r"[\w:<> ]*\(?[{\[](.*)[}\]]\)?|\((.*)\)", text, re.S)
        items, _ = _split(f"{inner[1] or inner[2] or '' if inner else text})")
        return [value_of(item, type_.removeprefix("List")) for item in items]
    with suppress(ValueError, KeyError):
        if type_ == "String":
            return json.loads(text) if re.fullmatch(_STRING, text) else text
        if type_ == "Bool":
            return {"true": True, "1": True, "false": False, "0": False}[text.lower()]
        if type_ == "Type" or "DT_" in text:
            return {dtype: dtype for dtype in TENSOR_DTYPES}[_dtype(text)]
        number = re.sub(r"(?<=[\d.])[uUlL]+$|[() ]", "", text)
        if len(number) > MOST_DIGITS:
            raise ValueError
        if type_ == "Int":
            return int(number, 16 if "x" in number.lower() else 10)
        return float(re.sub(r"(?<=[\d.])[fF]$", "", number))
    raise ValueError(f"{text!r} is not a value of the type {type_}")


@cache  # any number of inputs may name one DATATYPE
def _dtypes(text: str) -> list[str]:
    words = re.findall(r"\bDT_\w+|(?<=TensorType::)\w+", "::".join(map(str.strip, text.split("::"))))
    if not words or any(word not in _SETS and not word.startswith("DT_") for word in words):
        raise ValueError(f"{text} is neither a list of dtypes nor one of the sets {', '.join(_SETS)}")
    names = [name for word in words for name in _SETS.get(word, _dtype(word)).split()]
    return [name for name in dict.fromkeys(names) if name in TENSOR_DTYPES]


def _parameter(clause: str, items: list[str], named: dict[str, str]) -> Parameter:
    if clause not in (
        *("INPUT", "OPTIONAL_INPUT", "DYNAMIC_INPUT", "OUTPUT", "DYNAMIC_OUTPUT", "ATTR", "REQUIRED_ATTR"),
    ):
        raise ValueError("Opsmith does not know this clause")
    if len(items) != 2 + (clause == "ATTR"):
        raise ValueError(f"expected a name and a type{', and a default' if clause == 'ATTR' else ''}")
    parameter = Parameter(clause, items[0], items[1])
    if not parameter.is_attribute:
        if parameter.type.startswith('"') and parameter.type not in named:
            raise ValueError(f"no DATATYPE defines {parameter.type}")
        parameter.dtypes = _dtypes(named.get(parameter.type, parameter.type))
    elif clause == "ATTR":
        try:
            parameter.values = [value_of(items[2], items[1])]
        except ValueError:  # an expression, or a type that no case file holds: the callee knows it
            parameter.values = ["default"]
    return parameter


def _prototype(name: str, text: str, start: int, end: int, path: str) -> Prototype:
    clauses: list[tuple[str, list[str], int]] = []
    clause, at = "REG_OP", start
    try:
        while clause != "OP_END_FACTORY_REG":
            found = re.compile(r"\.\s*([A-Z_]+)\s*\(").search(text, start, end)
            if not found:
                raise ValueError("no OP_END_FACTORY_REG follows")
            clause, at = found[1], found.start()
            items, start = _split(text, found.end(), end)
            clauses.append((clause, items, at))
        named = {f'"{items[0]}"': items[-1] for kind, items, _ in clauses if kind == "DATATYPE" and items}
        prototype = Prototype(name, [], [])
        for each in clauses[:-1]:
            clause, items, at = each
            if clause != "DATATYPE":
                group = prototype.outputs if clause.endswith("OUTPUT") else prototype.arguments
                group.append(_parameter(clause, items, named))
    except ValueError as error:
        line = text.count("\n", 0, at) + 1
        raise CannotError(f"{path}:{line}: {clause} of {name}: {error}") from None
    return prototype


def _without_noise(text: str) -> str:
    """Line numbers are kept. A /* that nothing closes is not a comment."""
    pieces: list[str] = []
    at, last_closing = 0, text.rfind("*/")
    while found := _NOISE.search(text, at):
        start, end = found.span()
        if found[0] == "/*" and end <= last_closing:
            end = text.index("*/", end) + 2
        pieces += text[at:start], found[1] or " " + "\n" * text.count("\n", start, end)
        at = end
    return "".join(pieces) + text[at:]


def read(path: str) -> list[Prototype]:
    text = _without_noise(text_of(path))
    starts = list(re.finditer(r"\bREG_OP\s*\(\s*(\w+)\s*\)", text))
    if not starts:
        raise CannotError(f"{path} has no REG_OP prototype")
    ends = [*(each.start() for each in starts[1:]), len(text)]
    return [_prototype(each[1], text, each.end(), end, path) for each, end in zip(starts, ends, strict=True)]
