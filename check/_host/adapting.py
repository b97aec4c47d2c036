"""Calling one of PyTorch's operators as a case describes the call, where its own interface is narrower."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import calling, wire
from .calling import Arguments, Function

# Their results depend only on their inputs' bits, so a signed dtype can stand in for an unsigned one.
_MOVERS = (
    *("masked_select", "masked_scatter", "index_select", "index_copy", "gather", "take", "flip", "nonzero"),
    *("channel_shuffle", "pixel_shuffle", "pixel_unshuffle", "where"),
)
_SIGNED = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
_SELECTIONS = ("masked_select", "nonzero")
_MASKED = ("masked_select", "masked_scatter", "masked_fill", "where")


def _name_of(operator: Function) -> str:
    return getattr(operator, "__name__", "").partition(".")[0].removesuffix("_")


def with_bool_masks(operator: Function, arguments: Arguments) -> Arguments:
    """Elsewhere a mask may be of integers, of which any but 0 is true."""
    if _name_of(operator) not in _MASKED:
        return arguments
    names = [name for name, _ in arguments]
    usual = 0 if operator is torch.where else 1
    place = next((i for i, name in enumerate(names) if name in ("mask", "condition")), usual)
    return [
        (name, value.bool() if i == place and isinstance(value, Tensor) and _is_integer(value) else value)
        for i, (name, value) in enumerate(arguments)
    ]


def _is_integer(tensor: Tensor) -> bool:
    return not (tensor.is_floating_point() or tensor.is_complex())


def _call_in_any_dtype(operator: Function, arguments: Arguments) -> Any:
    try:
        return calling.call(operator, arguments)
    except NotImplementedError:
        unsigned = {value.dtype for _, value in arguments if isinstance(value, Tensor)} & _SIGNED.keys()
        if len(unsigned) != 1 or _name_of(operator) not in _MOVERS:
            raise
    (dtype,) = unsigned
    signed = [
        (name, value.view(_SIGNED[dtype]) if isinstance(value, Tensor) and value.dtype == dtype else value)
        for name, value in arguments
    ]
    result = calling.call(operator, signed)
    return result if _name_of(operator) == "nonzero" else result.view(dtype)


def _store(result: Tensor, output: Tensor) -> None:
    if result.shape != output.shape or not torch.can_cast(result.dtype, output.dtype):
        raise RuntimeError(
            f"a result of {result.dtype}{list(result.shape)} does not fit "
            f"its output, of {output.dtype}{list(output.shape)}"
        )
    output.copy_(result)


def call(operator: Function, arguments: Arguments, outputs: Sequence[Tensor]) -> Any:
    """`outputs` receive the results, even from an operator that neither works in place nor takes them."""
    versions = [each._version for each in outputs]
    inputs = [(name, value) for name, value in arguments if name not in ("out", "count")]
    room = dict(arguments).get("out")
    if _name_of(operator) in _SELECTIONS and isinstance(room, Tensor):  # PyTorch would resize it
        selected = _call_in_any_dtype(operator, inputs)
        part = room[: len(selected)]
        _store(selected, part)
        return part
    try:
        returned = _call_in_any_dtype(operator, arguments)
    except calling.MisfitError:
        if len(inputs) == len(arguments):
            raise
        returned = _call_in_any_dtype(operator, inputs)
    results = list(wire.tensors_in(returned))
    if len(results) != len(outputs) or versions != [each._version for each in outputs]:
        return returned
    for result, output in zip(results, outputs, strict=True):
        _store(result, output)
    return list(outputs)
