"""Results without data, for tracing.

The library plans a call whose sizes are all known. It cannot compute with symbols, so for those the shape
comes from the operator's trait or its rule here. A rule need not refuse a bad call: the real one will.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from opsmith._call import layouts, numbers, operands, tensors
from opsmith._call.declarations import Declaration, Parameter
from opsmith._torch import schemas

_CAST = Declaration("cast")


def results(op: Declaration, arguments: Sequence[Any]) -> Any:
    made = planned(op, arguments) if _is_concrete(arguments) else by_rule(op, arguments)
    if op.outputs[0].has_variable_length:
        axis = 0 if op.length_axis is None else _axis(arguments[op.length_axis] or 0, arguments[0].dim())
        length = _new_length(made[0].shape[axis])
        made = tuple(
            _spliced(each, axis if each.dim() > 1 else 0, 1, [length])
            if output.has_variable_length and (i == 0 or not _known(each.numel() == 0))
            else each
            for i, (each, output) in enumerate(zip(made, op.outputs, strict=True))
        )
    return made if len(made) > 1 else made[0]


def compressed(xs: Sequence[Tensor], mask: Tensor, dim: int) -> list[Tensor]:
    length = _new_length(mask.numel())
    return [_spliced(x, _axis(dim, x.dim()), mask.dim(), [length]) for x in xs]


def gradient(op: Declaration, arguments: Sequence[Any], result: Any, grad: Tensor, position: int) -> Tensor:
    value = arguments[position]
    order = layouts.gradient_order(op, arguments, result, grad, position, _known)
    dtype = getattr(torch, tensors.dtype_name(value.dtype))
    return torch.empty_permuted(value.shape, order, dtype=dtype, device=grad.device)


def on_one_device(fake: Callable[..., Any], *slots: Any) -> Any:
    """One meta tensor is enough to bring a call here, and a real result would then be left unwritten."""
    made = fake(*slots)
    if any(isinstance(each, Tensor) and each.is_meta for each in tree_leaves(slots)) and not all(
        each.is_meta for each in tree_leaves(made)
    ):
        raise ValueError("an argument is on the device meta; expected the values there too")
    return made


def promoted(op: Declaration, arguments: Sequence[Any]) -> torch.dtype:
    """The dtype of a pointwise result. Of a tensor, only the dtype and the rank are asked."""

    def single(x: Any, _: Parameter) -> tuple[str, list[int], list[int]]:
        return tensors.dtype_name(x.dtype), [1] * len(x.shape), [0] * len(x.shape)

    ((dtype, _, _),) = op.native.plan(tuple(operands.with_arrays(op, _stand_ins(op, arguments), single)))
    return getattr(torch, dtype)


def _is_concrete(argument: object) -> bool:
    if isinstance(argument, schemas.Held):
        return False
    if isinstance(argument, Tensor):
        return _is_concrete((*argument.shape, *argument.stride()))
    if isinstance(argument, list | tuple):
        return all(map(_is_concrete, argument))
    return not isinstance(argument, torch.SymInt | torch.SymFloat | torch.SymBool)


def planned(op: Declaration, arguments: Sequence[Any]) -> tuple[Tensor, ...]:
    described = operands.with_arrays(
        op, arguments, lambda x, _: (tensors.dtype_name(x.dtype), x.shape, x.stride())
    )
    device = operands.model_of(op, arguments).device
    return tuple(
        torch.empty_strided(shape, strides, dtype=getattr(torch, dtype), device=device)
        for dtype, shape, strides in op.native.plan(tuple(described))
    )


def by_rule(op: Declaration, arguments: Sequence[Any]) -> tuple[Tensor, ...]:
    if op.name in _RESULTS:
        made = _RESULTS[op.name](*arguments)
        return made if isinstance(made, tuple) else (made,)
    if op.is_pointwise:
        shape = _broadcast(*arguments)
    elif op.is_reduction:
        shape = _reduced(*arguments)
    else:
        shape = _SHAPES[op.name](*arguments)
    return (_as_in_miniature(op, arguments, shape),)


def _as_in_miniature(op: Declaration, arguments: Sequence[Any], shape: Sequence[Any]) -> Tensor:
    """Of that shape, with the dtype and the order of axes that the library plans for small inputs."""
    arguments = _stand_ins(op, arguments)
    small = operands.with_arrays(op, arguments, _miniature)
    ((dtype, _, strides),) = op.native.plan(tuple(small))
    order = sorted(range(len(shape)), key=lambda axis: -strides[axis])
    device = operands.model_of(op, arguments).device
    return torch.empty_permuted(shape, order, dtype=getattr(torch, dtype), device=device)


def _miniature(x: Tensor, _: Parameter) -> tuple[str, list[int], list[int]]:
    """A layout with sizes of 0, 1 and 2, that keeps x's order of axes in memory and its broadcast axes."""
    shape = [0 if _known(size == 0) else 1 if _known(size == 1) else 2 for size in x.shape]
    moving = [axis for axis in range(x.dim()) if shape[axis] == 2 and not _known(x.stride(axis) == 0)]
    order = layouts.outermost_first(moving, x.stride(), _known)[::-1]
    strides = [2 ** order.index(axis) if axis in order else 0 for axis in range(x.dim())]
    return tensors.dtype_name(x.dtype), shape, strides


def _stand_ins(op: Declaration, arguments: Sequence[Any]) -> list[Any]:
    """With concrete integers, and a 1 of its kind for each number that is not known yet."""
    concrete = list(arguments)
    for position, (parameter, each) in enumerate(zip(op.parameters, arguments, strict=True)):
        if parameter.kind in ("int", "ints", "bool"):
            concrete[position] = _specialised(each)
        elif isinstance(each, schemas.Held):
            concrete[position] = torch._prims_common.dtype_to_type(each.tensor.dtype)(1)
        elif numbers.is_number(each) and not _is_concrete(each):
            concrete[position] = each.node.pytype(1)
    return concrete


def _specialised(attribute: Any) -> Any:
    if isinstance(attribute, list | tuple):
        return [int(each) for each in attribute]
    return None if attribute is None else int(attribute)


def _new_length(most: Any) -> Any:
    if isinstance(most, int) and most == 0:
        return 0
    return torch.library.get_ctx().new_dynamic_size(max=most if isinstance(most, int) else None)


def _known(condition: Any) -> bool:
    """False where it depends on the data. Otherwise the compiled code is guarded by it."""
    from torch.fx.experimental.symbolic_shapes import guard_or_false  # slow to import

    return bool(guard_or_false(condition))


def _axis(dim: Any, rank: int) -> int:
    if not -rank <= dim <= rank:
        raise IndexError(f"dim is {dim}; expected an axis of a tensor of rank {rank}")
    return int(dim + rank if dim < 0 else dim)


def _spliced(x: Tensor, first: int, removed: int, added: Sequence[Any]) -> Tensor:
    return x.new_empty((*x.shape[:first], *added, *x.shape[first + removed :]))


def _broadcast(*arguments: Any) -> Sequence[Any]:
    shape: Sequence[Any] = torch.broadcast_shapes(
        *(each.shape for each in arguments if isinstance(each, Tensor))
    )
    return shape


def _reduced(x: Tensor, dim: Any, keepdim: bool) -> Sequence[Any]:
    dims = [] if dim is None else dim if isinstance(dim, list | tuple) else [dim]
    axes = [_axis(each, max(x.dim(), 1)) for each in dims] or range(x.dim())
    return [1 if axis in axes else size for axis, size in enumerate(x.shape) if keepdim or axis not in axes]


def _joined(parts: Sequence[Tensor], dim: Any) -> Sequence[Any]:
    rank = max(each.dim() for each in parts)
    shapes = [each.shape for each in parts if each.dim() == rank]  # any other has shape (0), and is skipped
    axis = int(dim) % max(rank, 1)
    return [sum(each[axis] for each in shapes) if i == axis else size for i, size in enumerate(shapes[0])]


def _like(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return _as_in_miniature(_CAST, (x, tensors.dtype_name(dtype or x.dtype)), x.shape)


def _ranks(x: Tensor, dim: Any, sizes: Sequence[Any]) -> tuple[Tensor, Tensor]:
    values = _spliced(x, _axis(dim, x.dim()), 1, sizes) if x.dim() else x.new_empty(())
    return values, torch.empty_like(values, dtype=torch.int64)


def _unique(x: Tensor, index: bool, inverse: bool, counts: bool, dim: Any) -> tuple[Tensor, ...]:
    entries = (x.numel() if dim is None else x.shape[dim],)
    shapes = (entries, x.shape if dim is None else entries, entries)
    wanted = zip(shapes, (index, inverse, counts), strict=True)
    others = [x.new_empty(shape if is_wanted else (0,), dtype=torch.int64) for shape, is_wanted in wanted]
    return x.new_empty(entries if dim is None else x.shape), *others


def _searchsorted(sequence: Tensor, x: Any, right: bool) -> Tensor:
    return sequence.new_empty(x.shape if isinstance(x, Tensor) else (), dtype=torch.int64)


def _flat(x: Tensor, mask: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return x.new_empty(math.prod(_broadcast(x, mask)), dtype=dtype)


def _index_select(x: Tensor, dim: Any, index: Tensor) -> Tensor:
    return _spliced(x, _axis(dim, x.dim()), 1, [index.numel()]) if x.dim() else x.new_empty(())


def _pixel_shuffle(x: Tensor, factor: Any) -> Tensor:
    *batch, channels, height, width = x.shape
    return x.new_empty((*batch, channels // (factor * factor), height * factor, width * factor))


def _pixel_unshuffle(x: Tensor, factor: Any) -> Tensor:
    *batch, channels, height, width = x.shape
    return x.new_empty((*batch, channels * factor * factor, height // factor, width // factor))


# For the operators without a trait. The library gives the dtype and the order of axes.
_SHAPES: dict[str, Callable[..., Sequence[Any]]] = {
    "cat": _joined,
    "copy": lambda x: x.shape,
    "cumsum": lambda x, dim: x.shape,
    "index_copy": lambda x, dim, index, source: x.shape,
    "masked_scatter": lambda x, mask, source: _broadcast(x, mask),
}

# For those whose miniature it could refuse. Like a plan, they give a variable length as its upper bound.
_RESULTS: dict[str, Callable[..., Any]] = {
    "argsort": lambda x, *_: _like(x, torch.int64),
    "channel_shuffle": lambda x, groups: _like(x),
    "compress": lambda x, mask, dim: _spliced(x, _axis(dim, x.dim()), mask.dim(), [mask.numel()]),
    "cond_take": lambda x, mask, *rest: (_flat(x, mask), _flat(x, mask, getattr(torch, rest[-1]))),
    "gather": lambda x, dim, index: x.new_empty(index.shape),
    "index_add": lambda x, *_: _like(x),
    "index_select": _index_select,
    "isin": lambda x, _: _like(x, torch.bool),
    "kthvalue": lambda x, k, dim, keepdim: _ranks(x, dim, [1] * keepdim),
    "masked_select": _flat,
    "masked_select_static": lambda x, mask, size, _: (x.new_empty(size), x.new_empty((), dtype=torch.int64)),
    "nonzero": lambda x: x.new_empty((x.numel(), x.dim()), dtype=torch.int64),
    "pixel_shuffle": _pixel_shuffle,
    "pixel_unshuffle": _pixel_unshuffle,
    "scatter_reduce": lambda x, *_: _like(x),
    "searchsorted": _searchsorted,
    "sort": lambda x, *_: (_like(x), _like(x, torch.int64)),
    "topk": lambda x, k, dim, largest: _ranks(x, dim, [k]),
    "uncompress": lambda x, mask, dim, fill_value: _spliced(x, _axis(dim, x.dim()), 1, mask.shape),
    "unique": _unique,
}
