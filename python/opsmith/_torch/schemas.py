"""A declaration as the schemas of an operator and of its gradient. torch.compile traces this file.

A schema has no type for a tensor or a number. So an input that may be either is an optional tensor, and has
an optional Scalar after the declared parameters.

The gradient takes (grad, result, input_dtype, input_position), and then the same. In place of the values that
are not saved it has their shapes, and at the very end their dtypes, where those may differ from input_dtype.
"""

from collections.abc import Sequence
from typing import Any

from opsmith._arrays import operands
from opsmith._arrays.declarations import Declaration, Parameter

_TYPES = {
    "tensor": "Tensor",
    "bool": "bool",
    "int": "SymInt",
    "ints": "SymInt[]",
    "real": "Scalar",
    "number": "Scalar",
    "string": "str",
    "dtype": "str",
}


def _with_own_dtype(op: Declaration) -> Sequence[int]:
    return op.unsaved if len(op.values) > 1 else ()


def _declared(parameter: Parameter, *, as_shape: bool) -> str:
    may_be_none = parameter.may_be_number or (parameter.is_optional and parameter.default is None)
    mark = "[]" if parameter.is_list else "?" if may_be_none else ""
    if as_shape:
        return f"SymInt[]{mark} {parameter.name}_shape"
    return f"{_TYPES[parameter.kind]}{mark} {parameter.name}"


def _listed(op: Declaration, as_shapes: Sequence[int]) -> list[str]:
    declared = [_declared(each, as_shape=i in as_shapes) for i, each in enumerate(op.parameters)]
    return declared + [f"Scalar? {op.parameters[i].name}_number=None" for i in op.numbers]


def forward(op: Declaration) -> str:
    results = ", ".join(["Tensor"] * len(op.outputs))
    return f"({', '.join(_listed(op, ()))}) -> {results if len(op.outputs) == 1 else f'({results})'}"


def backward(op: Declaration) -> str:
    dtypes = [f"str? {op.parameters[i].name}_dtype=None" for i in _with_own_dtype(op)]
    listed = ", ".join(_listed(op, op.unsaved) + dtypes)
    return f"(Tensor grad, Tensor? result, str input_dtype, int input_position, {listed}) -> Tensor"


def packed(op: Declaration, arguments: Sequence[Any]) -> list[Any]:
    """One argument for each declared parameter, as the schema takes them."""
    slots = list(arguments)
    for position in op.numbers:
        is_number = operands.is_number(arguments[position])
        slots[position] = None if is_number else arguments[position]
        slots.append(arguments[position] if is_number else None)
    return slots


def unpacked(op: Declaration, slots: Sequence[Any]) -> list[Any]:
    """The reverse. The dispatcher leaves defaults off the end."""
    count = len(op.parameters)
    arguments = list(slots[:count])
    for place, position in enumerate(op.numbers, count):
        if place < len(slots) and (number := slots[place]) is not None:
            if arguments[position] is not None:
                raise TypeError(f"{op.parameters[position].name} is both a tensor and a number; expected one")
            arguments[position] = number
    return arguments


def packed_layouts(op: Declaration, arguments: Sequence[Any]) -> list[Any]:
    """For the gradient, whose arguments have an Unsaved for each such tensor."""
    slots = [
        list(each.shape) if isinstance(each, operands.Unsaved) else each for each in packed(op, arguments)
    ]
    return slots + [getattr(arguments[position], "dtype", None) for position in _with_own_dtype(op)]


def unpacked_layouts(op: Declaration, input_dtype: str, slots: Sequence[Any]) -> list[Any]:
    arguments = unpacked(op, slots)
    dtypes = dict(zip(_with_own_dtype(op), slots[len(op.parameters) + len(op.numbers) :], strict=False))
    for position in op.unsaved:
        if slots[position] is not None:
            arguments[position] = operands.Unsaved.of(dtypes.get(position) or input_dtype, slots[position])
    return arguments
