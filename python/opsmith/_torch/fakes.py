"""Results without data, for tracing.

The library plans a call whose sizes are all known. It cannot compute with symbols, so for those each operator
has a rule here. A rule need not refuse a bad call: the real one will.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from opsmith._arrays import tensors
from opsmith._arrays.declarations import Declaration


def results(op: Declaration, *arguments: Any) -> Any:
    made = _planned(op, arguments) if all(map(_is_concrete, arguments)) else RULES[op.name](*arguments)
    made = made if isinstance(made, tuple) else (made,)
    if op.outputs[0].has_variable_length:
        axis = 0 if op.length_axis is None else _axis(arguments[op.length_axis], arguments[0].dim())
        length = _new_length(made[0].shape[axis])
        made = tuple(_spliced(each, axis, 1, [length]) for each in made)
    return made if len(made) > 1 else made[0]


def compressed(xs: Sequence[Tensor], mask: Tensor, dim: int) -> list[Tensor]:
    length = _new_length(mask.numel())
    return [_spliced(x, _axis(dim, x.dim()), mask.dim(), [length]) for x in xs]


def _is_concrete(argument: object) -> bool:
    parts = (*argument.shape, *argument.stride()) if isinstance(argument, Tensor) else (argument,)
    return not any(isinstance(part, torch.SymInt | torch.SymFloat | torch.SymBool) for part in parts)


def _planned(op: Declaration, arguments: Sequence[Any]) -> tuple[Tensor, ...]:
    layouts = tuple(
        (tensors.dtype_name(each.dtype), each.shape, each.stride()) if isinstance(each, Tensor) else each
        for each in arguments
    )
    return tuple(
        arguments[0].new_empty_strided(shape, strides, dtype=getattr(torch, dtype))
        for dtype, shape, strides in op.native.plan(layouts)
    )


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


def _like(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """Keeps x's order of axes in memory, as the library does, unless one is broadcast."""
    order: list[int] = []
    for axis in range(x.dim()):
        if _known(x.shape[axis] == 1):
            continue
        if _known(x.stride(axis) == 0) or _known(x.shape[axis] == 0):
            return x.new_empty(x.shape, dtype=dtype)
        order.insert(sum(not _known(x.stride(other) < x.stride(axis)) for other in order), axis)
    order += [axis for axis in range(x.dim()) if axis not in order]
    return torch.empty_permuted(x.shape, order, dtype=dtype or x.dtype, device=x.device)


def _broadcast(x: Tensor, *others: Tensor) -> Tensor:
    shape = torch.broadcast_shapes(x.shape, *(other.shape for other in others))
    is_own = len(shape) == x.dim() and all(_known(a == b) for a, b in zip(shape, x.shape, strict=True))
    return _like(x) if is_own else x.new_empty(shape)


def _root(x: Tensor) -> Tensor:
    return _like(x, x.dtype if x.is_floating_point() or x.is_complex() else torch.float32)


def _flat(x: Tensor, mask: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return x.new_empty(math.prod(torch.broadcast_shapes(x.shape, mask.shape)), dtype=dtype)


def _index_select(x: Tensor, dim: Any, index: Tensor) -> Tensor:
    return _spliced(x, _axis(dim, x.dim()), 1, [index.numel()]) if x.dim() else x.new_empty(())


def _pixel_shuffle(x: Tensor, factor: Any) -> Tensor:
    *batch, channels, height, width = x.shape
    return x.new_empty((*batch, channels // (factor * factor), height * factor, width * factor))


def _pixel_unshuffle(x: Tensor, factor: Any) -> Tensor:
    *batch, channels, height, width = x.shape
    return x.new_empty((*batch, channels * factor * factor, height // factor, width // factor))


# Like a plan, a rule gives a variable length as its upper bound.
RULES: dict[str, Callable[..., Any]] = {
    "cast": lambda x, dtype: _like(x, getattr(torch, dtype)),
    "channel_shuffle": lambda x, groups: _like(x),
    "compress": lambda x, mask, dim: _spliced(x, _axis(dim, x.dim()), mask.dim(), [mask.numel()]),
    "cond_take": lambda x, mask, *rest: (_flat(x, mask), _flat(x, mask, getattr(torch, rest[-1]))),
    "copy": lambda x: x.new_empty(x.shape),
    "fill_": lambda x, value: _like(x),
    "index_select": _index_select,
    "masked_fill": lambda x, mask, value: _broadcast(x, mask),
    "masked_scatter": lambda x, mask, source: _broadcast(x, mask),
    "masked_select": _flat,
    "masked_select_static": lambda x, mask, size, _: (x.new_empty(size), x.new_empty((), dtype=torch.int64)),
    "nonzero": lambda x: x.new_empty((x.numel(), x.dim()), dtype=torch.int64),
    "pixel_shuffle": _pixel_shuffle,
    "pixel_unshuffle": _pixel_unshuffle,
    "rsqrt": _root,
    "signbit": lambda x: _like(x, torch.bool),
    "sqrt": _root,
    "uncompress": lambda x, mask, dim, fill_value: _spliced(x, _axis(dim, x.dim()), 1, mask.shape),
    "where": lambda condition, x, other: _broadcast(x, condition, other),
}
