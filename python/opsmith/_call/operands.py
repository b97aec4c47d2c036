"""Walking a call's inputs: arrays, lists of them, numbers or None. torch.compile traces this file."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from opsmith._call import tensors
from opsmith._call.declarations import Declaration, Parameter
from opsmith._call.numbers import is_number


class Unsaved(NamedTuple):
    """The layout of a tensor whose data a gradient does not read."""

    dtype: str
    shape: tuple[Any, ...]
    strides: tuple[int, ...]

    @classmethod
    def of(cls, dtype: str, shape: Sequence[Any]) -> "Unsaved":
        return cls(dtype, tuple(shape), (0,) * len(shape))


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
