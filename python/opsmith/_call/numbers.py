"""Numbers as operands, where the library would not take one as it stands. torch.compile traces this file."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from opsmith._call import ndarrays, tensors
from opsmith._call.declarations import Declaration, Parameter
from opsmith._call.modules import loaded

NUMBERS = (bool, int, float, complex)
"""Only their kind counts in promotion. That is not so for a subclass, such as NumPy's float64."""

_LARGEST_FLOAT = int(sys.float_info.max)
_BELOW_INT64 = -(2**63) - 2048  # the next float64
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def is_number(value: object) -> bool:
    return type(value) in NUMBERS or type(value).__name__ in ("SymBool", "SymInt", "SymFloat")


def float_for(relation: str, number: Any) -> float:
    """For an int or Decimal that the library cannot be given. Every float x has the same `relation` to the
    result as to the number, and so has every integer of 64 bits if the number is beyond those."""
    near = float(max(-_LARGEST_FLOAT, min(number, _LARGEST_FLOAT)))
    if near == number:
        return near
    if relation in ("eq", "ne"):
        return math.nan
    rounds_up = relation in ("lt", "ge")
    return (
        near if (near > number) == rounds_up else math.nextafter(near, math.inf if rounds_up else -math.inf)
    )


def converted(op: Declaration, arguments: Sequence[Any], model: Any) -> Sequence[Any]:
    """Makes each number one that the library takes as the model's own library would."""
    if op.name in _MIRRORED and all(type(each) is int and _is_beyond_64_bits(each) for each in arguments):
        return [(arguments[0] > arguments[1]) - (arguments[0] < arguments[1]), 0]
    if op.name == "clamp" and tensors.is_tensor(model):
        arguments = _with_bounds_in_default_dtype(op, arguments)
    result = list(arguments)
    for position in op.numbers:
        number = arguments[position]
        if tensors.is_tensor(number):
            continue
        if isinstance(number, np.generic) and tensors.is_tensor(model) and number.dtype.kind not in "mM":
            number = number.item()
        if type(number) is int and _is_beyond_64_bits(number):
            number = _for_huge_integer(op, arguments, position, model)
        elif type(number) in (float, complex) and tensors.is_tensor(model):
            torch = loaded("torch")
            # The library's default dtype is always float32.
            if torch.get_default_dtype() != torch.float32 and _are_integers(op, arguments, NUMBERS):
                number = torch.tensor(number, device=model.device)
        result[position] = number
    return result


def _for_huge_integer(op: Declaration, arguments: Sequence[Any], position: int, model: Any) -> Any:
    number = arguments[position]
    if op.name in _MIRRORED:  # as an array, the float is not rounded again to the other operand's dtype
        real = float_for(op.name if position == 1 else _MIRRORED[op.name], number)
        if not tensors.is_tensor(model):
            return np.float64(real)
        return loaded("torch").tensor(real, dtype=loaded("torch").float64, device=model.device)
    # As a float it would make a floating result of integers.
    if abs(number) > _LARGEST_FLOAT or _are_integers(op, arguments, NUMBERS[:2]):
        raise ValueError(
            f"{op.name}: {op.parameters[position].name} is beyond "
            f"{'float64' if abs(number) > _LARGEST_FLOAT else '64 bits'}; "
            "expected a value that the result's dtype can hold"
        )
    return as_float(number)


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
