"""Calls the registered operators, for autograd or a tracer. torch.compile traces this file.

They take only tensors and plain numbers, and give new tensors, so an `out` is filled afterwards.
"""

import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import torch
from torch import Tensor

from opsmith import _native
from opsmith._call import eager, ndarrays, numbers, operands, storages, tensors
from opsmith._call.declarations import Declaration, Parameter
from opsmith._torch import schemas
from opsmith._torch.registration import COMPRESS_MANY, FORWARD

_ASSIGNS = ("copy", "fill_")  # whose `out` takes part in autograd, as with torch's copy_ and fill_
# The arguments that `out` may be, for a call that then stores only to the elements selected.
_KEPT: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("masked_fill", "masked_scatter", "index_copy", "index_add", "scatter_reduce"), (0,)),
    "where": (1, 2),
}


def call(op: Declaration, arguments: Sequence[Any], outs: Sequence[Any]) -> Any:
    if op.name in _ASSIGNS and outs[0] is not None:
        return _assign(op, arguments, outs[0])
    given = [out for out in outs if out is not None]
    model = operands.model_of(op, arguments)
    values = _values_among(op, arguments)
    _refuse_lost_gradients(model, values, given)
    if _writes_elsewhere([*arguments, *values], given) or _writes_part(op, arguments, outs[0]):
        return eager.call(op, arguments, outs)
    if not isinstance(model, Tensor):
        if not given:
            return eager.call(op, arguments, outs)
        if op.numbers and numbers.is_number(model):  # an operator needs a tensor, which gives its device
            result = tensors.as_tensor(eager.call(op, arguments, (None,)), "out")
            return _deliver(result, outs[0], op.outputs[0], 0)
    if op.name == "masked_fill" and _may_vary(arguments[2]):
        x, mask = _tensor(arguments[0], op.parameters[0]), _tensor(arguments[1], op.parameters[1])
        result = FORWARD["where"](mask, _value_tensor(arguments[2], x), x)
        return _deliver(result, outs[0], op.outputs[0], 0)
    partners = values + given
    converted = operands.with_arrays(
        op,
        numbers.converted(op, arguments, model) if op.numbers else arguments,
        lambda each, parameter: _tensor(each, parameter, partners),
    )
    if given and op.name in ("sum", "mean", "cumsum", "cat"):
        converted[0] = _as_read_for(op, converted[0], given[0])
    for position in op.attributes:
        converted[position] = attribute(op.parameters[position], arguments[position])
    results = schemas.call(op, [_kept_symbolic(each) for each in converted])
    axis = 0 if op.length_axis is None else _axis(converted[op.length_axis] or 0, converted[0])
    if len(outs) == 1:
        return _deliver(results, outs[0], op.outputs[0], axis)
    return tuple(_deliver(*each, axis) for each in zip(results, outs, op.outputs, strict=True))


def compress_many(xs: Sequence[Any], mask: object, dim: object, outs: Sequence[Any]) -> tuple[Any, ...]:
    """Arrays of other kinds are no concern of torch's, and get a call of their own."""
    op = eager.COMPRESS
    found = [x for x in xs if isinstance(x, Tensor)]
    _refuse_lost_gradients(found[0] if found else None, found, [out for out in outs if out is not None])
    if _writes_elsewhere([*xs, mask], [out for out in outs if out is not None]):
        return eager.compress_many(xs, mask, dim, outs)
    mask_tensor, axis = _tensor(mask, op.parameters[1]), attribute(op.parameters[2], dim)
    results = list(COMPRESS_MANY(found, mask_tensor, axis))
    return tuple(
        _deliver(results.pop(0), out, op.outputs[0], _axis(axis, x))
        if isinstance(x, Tensor)
        else eager.call(op, (x, mask, dim), (out,))
        for x, out in zip(xs, outs, strict=True)
    )


def _writes_elsewhere(arguments: Sequence[Any], outs: Sequence[Any]) -> bool:
    """Whether an out is no tensor, which only the library can write, and the tensors can be read."""
    if all(isinstance(out, Tensor) for out in outs):
        return False
    return not tensors.is_traced(*[each for each in (*arguments, *outs) if isinstance(each, Tensor)])


def _writes_part(op: Declaration, arguments: Sequence[Any], out: Any) -> bool:
    """Whether the call is a masked write in place, to memory that is at hand. Copying a whole result over it
    would undo other threads' writes."""
    if op.name not in _KEPT or not isinstance(out, Tensor):
        return False
    found = [each for each in (*arguments, out) if isinstance(each, Tensor)]
    if tensors.is_traced(*found) or any(each.is_meta for each in found):
        return False
    kept = [arguments[position] for position in _KEPT[op.name]]
    return any(isinstance(each, Tensor) and each.data_ptr() == out.data_ptr() for each in kept)


def _as_read_for(op: Declaration, x: Any, out: Any) -> Any:
    """The library sums and joins straight into out's dtype, so nothing may round or wrap before that."""
    if op.name == "cat":
        return [_in_dtype(each, out.dtype) if _converts(each, out) else each for each in x]
    if not _converts(x, out) or _kind(x if op.name == "mean" else out) < 2:
        return x
    return _in_dtype(x, torch.complex128 if x.is_complex() else torch.float64)


def _converts(x: Tensor, out: Any) -> bool:
    return isinstance(out, Tensor) and out.dtype != x.dtype and _kind(out) >= _kind(x)


def _may_vary(value: object) -> bool:
    """Whether a fill value is to be taken as an operand. A transform may hide a gradient or a batch."""
    is_transformed = isinstance(value, Tensor) and torch._C._are_functorch_transforms_active()
    return is_transformed or tensors.tracks_gradient(value)


def _kept_symbolic(argument: Any) -> Any:
    if not (torch.compiler.is_dynamo_compiling() and isinstance(argument, float)):
        return argument
    is_constant = torch.fx.experimental.symbolic_shapes.has_static_value(argument)
    return argument if is_constant else schemas.held(argument)


def _axis(dim: int, x: Tensor) -> int:
    return dim + x.dim() if dim < 0 else dim


def _values_among(op: Declaration, arguments: Sequence[Any]) -> list[Any]:
    """Whatever the result could depend on for a gradient."""
    values = []
    for position, parameter in enumerate(op.parameters):
        if parameter.is_differentiable or parameter.kind == "number":
            values += list(arguments[position]) if parameter.is_list else [arguments[position]]
    return values


def _refuse_lost_gradients(model: object, values: Sequence[Any], outs: Sequence[Any]) -> None:
    for out in outs:
        tensors.refuse_gradient(out, "out", "a call with out= does not compute")
    if not outs and isinstance(model, Tensor):
        return
    for value in values:
        reason = "a call with out= does not compute" if outs else "a NumPy result cannot carry"
        tensors.refuse_gradient(value, "an input", reason)


def _tensor(array: Any, parameter: Parameter, partners: Sequence[Any] | None = None) -> Tensor:
    """`partners` are the call's values and outs, whose precision a list of values takes in compiled code."""
    if not isinstance(array, Tensor):
        if not torch.compiler.is_dynamo_compiling():
            array = ndarrays.readable(array, parameter.name, "float64" in parameter.dtypes)
        elif partners is not None and parameter.is_differentiable:
            array = tensors.beside(array, partners)
        array = tensors.as_tensor(array, parameter.name)
    tensor = _with_memory(array, parameter.name)
    return tensor.detach() if tensor.requires_grad and not parameter.is_differentiable else tensor


def attribute(parameter: Parameter, argument: Any) -> Any:
    """In the type that the schema has."""
    if argument is None and parameter.is_optional:
        return parameter.default
    if parameter.kind == "int":
        return _integer(parameter, argument)
    if parameter.kind == "ints":
        is_one = isinstance(argument, (int, float, torch.SymInt)) or getattr(argument, "ndim", 1) == 0
        if isinstance(argument, (dict, set, frozenset)):
            raise TypeError(f"{parameter.name} is {argument!r}; expected integers")
        return [_integer(parameter, each) for each in ([argument] if is_one else argument)]
    if parameter.kind == "bool":
        if not isinstance(argument, (bool, np.bool_)) and _integer(parameter, argument) not in (0, 1):
            raise ValueError(f"{parameter.name} is {argument!r}; expected 0 or 1")
        return bool(argument)
    if parameter.kind in ("number", "real"):
        return _number(parameter, argument)
    if not isinstance(argument, str):
        raise TypeError(f"{parameter.name} is {argument!r}; expected a string of text")
    return argument


def _integer(parameter: Parameter, argument: Any) -> Any:
    if isinstance(argument, np.ndarray) and type(argument) is not np.ndarray:  # it may be masked
        argument = _number(parameter, argument)
    return argument if isinstance(argument, (int, torch.SymInt)) else operator.index(argument)


def _number(parameter: Parameter, argument: Any) -> Any:
    if parameter.kind == "number":
        tensors.refuse_gradient(argument, parameter.name, "this operator does not compute")
    if isinstance(argument, Tensor) and argument.ndim == 0:
        tensor = _with_memory(argument if parameter.kind == "number" else argument.detach(), parameter.name)
        if tensors.is_traced(tensor) or tensor.is_meta:
            return schemas.Held(tensor.clone())  # the gradient needs its present value
        argument = tensor.item()
    elif type(argument) is np.ndarray and argument.ndim == 0:
        argument = argument.item()
    if isinstance(argument, (torch.SymInt, torch.SymFloat)):
        return argument
    if isinstance(argument, Fraction):  # torch.compile can trace this much
        # As float() does, which Dynamo cannot trace on a Fraction in PyTorch 2.10.
        argument = (
            argument.numerator / argument.denominator if argument.denominator > 1 else argument.numerator
        )
    if not isinstance(argument, (int, float, complex) if parameter.kind == "number" else (int, float)):
        argument = _native.number(parameter.name, argument, parameter.kind == "number")
    is_too_wide = type(argument) is int and not -(2**63) <= argument < 2**64
    return numbers.as_float(argument) if is_too_wide else argument


def _value_tensor(value: Tensor, like: Tensor) -> Tensor:
    """A fill value that may vary, in like's dtype."""
    if not (tensors.is_traced(value) or value.is_meta or like.is_meta):  # the library's check that it fits
        eager.call(eager.FILL, (like.new_empty(()), value.detach()), (None,))
    elif value.dim() > 0:
        raise TypeError("value has axes; expected a number, or an array of rank 0")
    return _in_dtype(value, like.dtype)


def _in_dtype(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    return tensor if tensor.dtype == dtype else FORWARD["cast"](tensor, tensors.dtype_name(dtype))


def _assign(op: Declaration, arguments: Sequence[Any], out: Any) -> Any:
    """torch's copy_ does the writing, since only it can rewrite the history of `out` and of its base."""
    if not isinstance(out, Tensor):
        for argument in arguments:
            tensors.refuse_gradient(argument, "an input", "a NumPy result cannot carry")
        return eager.call(op, arguments, (out,))
    if op.name == "copy":
        source = _in_dtype(_tensor(arguments[0], op.parameters[0]), out.dtype)
        _require_broadcast(source.shape, out.shape)
    elif _may_vary(arguments[1]):
        source = _value_tensor(arguments[1], out)
    else:
        source = schemas.call(
            op, (out.new_empty(()), _kept_symbolic(_number(op.parameters[1], arguments[1])))
        )
    return _writeable(out, "out").copy_(source)


def _require_broadcast(source: Sequence[int], out: Sequence[int]) -> None:
    """copy_ would raise another exception than the library does."""
    pairs = zip(reversed(source), reversed(out), strict=False)
    if not torch.compiler.is_compiling() and (
        len(source) > len(out) or any(a not in (b, 1) for a, b in pairs)
    ):
        raise ValueError(f"out has shape {tuple(out)}; expected one that x's {tuple(source)} broadcasts to")


def _deliver(result: Tensor, out: Any, parameter: Parameter, axis: int) -> Tensor:
    if out is None:
        return result
    if not isinstance(out, Tensor):
        raise TypeError(f"{parameter.name} is no tensor; expected one, as torch is tracing the call")
    if out.is_meta and not result.is_meta:
        raise ValueError(f"{parameter.name} is on the device meta; expected {result.device}")
    converts = parameter.converts and _kind(out) >= _kind(result)
    if out.dtype != result.dtype and not (converts and tensors.dtype_name(out.dtype) in parameter.dtypes):
        raise TypeError(f"{parameter.name} has dtype {out.dtype}; expected {result.dtype}")
    if out.dim() != result.dim():
        raise ValueError(f"{parameter.name} has rank {out.dim()}; expected {result.dim()}")
    if parameter.has_variable_length:
        axis = axis if result.dim() > 1 else 0
        torch._check_value(result.shape[axis] <= out.shape[axis])
        out = out.narrow(axis, 0, result.shape[axis])
    for size, needed in zip(out.shape, result.shape, strict=True):
        torch._check_value(size == needed)
    return _writeable(out, parameter.name).copy_(_in_dtype(result, out.dtype))


def _kind(tensor: Tensor) -> int:
    return 3 if tensor.is_complex() else 2 if tensor.is_floating_point() else int(tensor.dtype != torch.bool)


def _with_memory(tensor: Tensor, name: str) -> Tensor:
    """For a tensor that torch may read or write first, as it takes a shape on trust."""
    tensors.require_strided(tensor, name)
    if not tensors.is_traced(tensor):
        storages.require_memory(tensor, name)
    return tensor


def _writeable(out: Tensor, name: str) -> Tensor:
    """copy_ refuses an inference tensor only after it has written to it."""
    if not tensors.is_traced(out):
        tensors.refuse_inference(out, name)
    return _with_memory(out, name)
