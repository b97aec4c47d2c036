"""A declaration as the schemas of an operator and of its gradient. torch.compile traces this file.

A schema has no type for a tensor or a number. So an input that may be either is an optional tensor, and has
an optional Scalar after the declared parameters.

The gradient takes (grad, result, input_dtype, input_position), and then the same. In place of the values that
are not saved it has their shapes, and at the very end their dtypes, where those may differ from input_dtype.

An operator with Scalars has the overload `tensors`, which takes each as a tensor of rank 0 and reads it when
it runs. torch.compile makes a graph for each value of a float that it has to pass as a Scalar.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from opsmith._call import numbers, operands, tensors
from opsmith._call.declarations import Declaration, Parameter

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


class Held(NamedTuple):
    """A number that travels in a tensor of rank 0. It is promoted as a number."""

    tensor: Tensor


def is_number(argument: object) -> bool:
    return isinstance(argument, Held) or numbers.is_number(argument)


def _is_uint64(number: Any) -> bool:
    if type(number) is not int:
        return False
    # Dynamo shows a size as an int, and comparing that would put a bound on it.
    is_size = (
        torch.compiler.is_dynamo_compiling()
        and not torch.fx.experimental.symbolic_shapes.has_static_value(number)
    )
    return not is_size and number >= 2**63


def held(number: Any) -> Held:
    if isinstance(number, Held):
        return number
    if isinstance(number, (float, torch.SymFloat)):  # a product is what torch.compile keeps symbolic
        return Held(torch.ones((), dtype=torch.float64, device="cpu") * number)
    if _is_uint64(number):
        return Held(torch.full((), number - 2**64, dtype=torch.int64, device="cpu").view(torch.uint64))
    dtype = (
        torch.complex128
        if isinstance(number, complex)
        else torch.bool
        if isinstance(number, bool)
        else torch.int64
    )
    return Held(torch.full((), number, dtype=dtype, device="cpu"))


def read(arguments: Sequence[Any]) -> list[Any]:
    return [each.tensor.item() if isinstance(each, Held) else each for each in arguments]


def name_of(op: Declaration) -> str:
    return op.name.rstrip("_")  # none works in place


def call(op: Declaration, arguments: Sequence[Any]) -> Any:
    return _called(op, name_of(op), (), packed(op, arguments))


def call_backward(
    op: Declaration, arguments: Sequence[Any], position: int, grad: Tensor, result: Tensor | None
) -> Tensor:
    """`arguments` are as without_unsaved gives them."""
    slots = [list(x.shape) if isinstance(x, operands.Unsaved) else x for x in packed(op, arguments)]
    slots += [getattr(arguments[i], "dtype", None) for i in _with_own_dtype(op)]
    dtype = tensors.dtype_name(arguments[position].dtype)
    return _called(op, f"{name_of(op)}_backward", (grad, result, dtype, position), slots)


def _called(op: Declaration, name: str, first: Sequence[Any], slots: list[Any]) -> Any:
    overloads = getattr(torch.ops.opsmith, name)
    # A schema's Scalar holds a uint64, but PyTorch 2.8 passes none.
    if not any(isinstance(slots[i], Held) or _is_uint64(slots[i]) for i in op.scalar_slots):
        return overloads.default(*first, *slots)
    for i in op.scalar_slots:
        slots[i] = None if slots[i] is None else held(slots[i]).tensor
    return overloads.tensors(*first, *slots)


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
        is_scalar = is_number(arguments[position])
        slots[position] = None if is_scalar else arguments[position]
        slots.append(arguments[position] if is_scalar else None)
    return slots


def unpacked(op: Declaration, slots: Sequence[Any]) -> list[Any]:
    """The reverse. The dispatcher leaves defaults off the end."""
    count = len(op.parameters)
    slots = [Held(x) if i in op.scalar_slots and isinstance(x, Tensor) else x for i, x in enumerate(slots)]
    arguments = list(slots[:count])
    for place, position in enumerate(op.numbers, count):
        if place < len(slots) and (number := slots[place]) is not None:
            if arguments[position] is not None:
                raise TypeError(f"{op.parameters[position].name} is both a tensor and a number; expected one")
            arguments[position] = number
    return arguments


def without_unsaved(op: Declaration, arguments: Sequence[Any]) -> list[Any]:
    """With an Unsaved for each tensor whose data the gradient does not read."""
    kept = list(arguments)
    for position in op.unsaved:
        if isinstance(each := kept[position], Tensor):
            kept[position] = operands.Unsaved.of(tensors.dtype_name(each.dtype), each.shape)
    return kept


def unpacked_layouts(op: Declaration, input_dtype: str, slots: Sequence[Any]) -> list[Any]:
    arguments = unpacked(op, slots)
    dtypes = dict(zip(_with_own_dtype(op), slots[len(op.parameters) + len(op.numbers) :], strict=False))
    for position in op.unsaved:
        if slots[position] is not None:
            arguments[position] = operands.Unsaved.of(dtypes.get(position) or input_dtype, slots[position])
    return arguments
