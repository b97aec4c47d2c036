"""Inputs that are not one array: numbers, lists of arrays, and None. torch.compile traces this file."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from opsmith._arrays import ndarrays, tensors
from opsmith._arrays.declarations import Declaration, Parameter
from opsmith._arrays.modules import loaded

NUMBERS = (bool, int, float, complex)
"""Only their kind counts in promotion. That is not so for a subclass, such as NumPy's float64."""

_LARGEST_FLOAT = int(sys.float_info.max)
_BELOW_INT64 = -(2**63) - 2048  # the next float64


class Unsaved(NamedTuple):
    """The layout of a tensor whose data a gradient does not read."""

    dtype: str
    shape: tuple[Any, ...]
    strides: tuple[int, ...]

    @classmethod
    def of(cls, dtype: str, shape: Sequence[Any]) -> "Unsaved":
        return cls(dtype, tuple(shape), (0,) * len(shape))


def is_number(value: object) -> bool:
    return type(value) in NUMBERS or type(value).__name__ in ("SymBool", "SymInt", "SymFloat")


def with_arrays(
    op: Declaration, arguments: Sequence[Any], convert: Callable[[Any, Parameter], Any]
) -> list[Any]:
    """The arguments, with each array among the inputs converted."""
    converted = list(arguments)
    for position in op.inputs:
        parameter, argument = op.parameters[position], arguments[position]
        if parameter.is_list:
            converted[position] = [convert(each, parameter) for each in listed(argument, parameter)]
        elif not (
            (parameter.may_be_number and is_number(argument)) or (parameter.is_optional and argument is None)
        ):
            converted[position] = convert(argument, parameter)
    return converted


def listed(argument: Any, parameter: Parameter) -> Sequence[Any]:
    if not isinstance(argument, (list, tuple)):
        raise TypeError(
            f"{parameter.name} is a {type(argument).__name__}; expected a list or tuple of arrays"
        )
    return argument


def model_of(op: Declaration, arguments: Sequence[Any]) -> Any:
    """What the results take their kind from: the first of the values, or else of the other inputs, that does
    not stand for a number."""
    for position in op.values_first:
        parameter, argument = op.parameters[position], arguments[position]
        if parameter.is_list:
            return argument[0] if len(listed(argument, parameter)) > 0 else None
        if not parameter.may_be_number or tensors.is_tensor(argument):
            return argument
        if not (is_number(argument) or isinstance(argument, np.generic)):
            return argument
    return arguments[op.values_first[0]]


def with_numbers_settled(op: Declaration, arguments: Sequence[Any], model: Any) -> Sequence[Any]:
    """Makes each number one that the library takes as the model's own library would."""
    if op.name == "clamp" and tensors.is_tensor(model):
        arguments = _with_bounds_in_default_dtype(op, arguments)
    settled = list(arguments)
    for position in op.numbers:
        number = arguments[position]
        if tensors.is_tensor(number):
            continue
        if isinstance(number, np.generic) and tensors.is_tensor(model) and number.dtype.kind not in "mM":
            number = number.item()
        if type(number) is int and _is_beyond_64_bits(number):
            # As a float it would make a floating result of integers.
            if abs(number) > _LARGEST_FLOAT or _are_integers(op, arguments, NUMBERS[:2]):
                raise ValueError(
                    f"{op.name}: {op.parameters[position].name} is beyond "
                    f"{'float64' if abs(number) > _LARGEST_FLOAT else '64 bits'}; "
                    "expected a value that the result's dtype can hold"
                )
            number = as_float(number)
        elif type(number) in (float, complex) and tensors.is_tensor(model):
            torch = loaded("torch")
            # The library's default dtype is always float32.
            if torch.get_default_dtype() != torch.float32 and _are_integers(op, arguments, NUMBERS):
                number = torch.tensor(number, device=model.device)
        settled[position] = number
    return settled


def _with_bounds_in_default_dtype(op: Declaration, arguments: Sequence[Any]) -> Sequence[Any]:
    """A bound of rank 0 beside a number counts as one, so it cannot carry torch's default dtype alone."""
    torch = loaded("torch")
    x, *bounds = arguments
    dtype = torch.get_default_dtype()
    if dtype == torch.float32 or _is_inexact(x, op.parameters[0]):
        return arguments
    numbers = [each for each in bounds if isinstance(each, (int, float, np.integer, np.floating))]
    scalars = [
        each for each in bounds if tensors.is_tensor(each) and each.dim() == 0 and not each.is_complex()
    ]
    if not numbers or len(numbers + scalars) < 2 or _are_integers(op, arguments, ()):
        return arguments
    return [x, *(torch.as_tensor(each, dtype=dtype, device=x.device) for each in bounds)]


def _is_beyond_64_bits(integer: int) -> bool:
    torch = loaded("torch")
    if torch is None or not torch.compiler.is_dynamo_compiling():
        return not -(2**63) <= integer < 2**64
    is_known = torch.fx.experimental.symbolic_shapes.statically_known_true  # a size is to get no guard
    return bool(is_known(integer < -(2**63)) or is_known(integer >= 2**64))


def as_float(integer: int) -> float:
    """For one beyond int64, which rounding must not bring into its range."""
    return float(integer if integer > 0 else min(integer, _BELOW_INT64))


def _are_integers(op: Declaration, arguments: Sequence[Any], ignored: tuple[type, ...]) -> bool:
    """Whether the operator has values, and none is floating or complex but for numbers of those types."""
    for position in op.values:
        value = arguments[position]
        if value is not None and type(value) not in ignored and _is_inexact(value, op.parameters[position]):
            return False
    return len(op.values) > 0


def _is_inexact(value: Any, parameter: Parameter) -> bool:
    if tensors.is_tensor(value):
        return bool(value.is_floating_point() or value.is_complex())
    if type(value) in NUMBERS:
        return type(value) in (float, complex)
    has_dtype = isinstance(getattr(value, "dtype", None), np.dtype)
    return (value if has_dtype else ndarrays.view_of(value, parameter.name)).dtype.kind in "fcV"
