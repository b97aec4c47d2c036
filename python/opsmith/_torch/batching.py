"""The operators and their gradients under vmap.

Most calls are *lifted*: with the batch as a first axis and the attributes moved along, the operator itself
serves all samples, and so does its gradient. One that moves elements by a shared mask is run once on their
*places*, and the batch is then indexed by those. What is left goes sample by sample, which also leaves the
library to refuse a bad call in its own words.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from opsmith._call import eager, operands, tensors
from opsmith._call.declarations import Declaration
from opsmith._torch import fakes, schemas, second_order

_BY_PLACES = ("masked_select", "masked_select_static", "cond_take", "masked_scatter")
_ALONG_ROWS = ("sort", "argsort", "topk", "kthvalue", "gather", "scatter_reduce")  # with every input


@dataclass
class _Batch:
    """An argument that differs between the samples."""

    whole: Tensor

    @property
    def shape(self) -> Sequence[Any]:
        return tuple(self.whole.shape[1:])

    @property
    def dtype(self) -> torch.dtype:
        return self.whole.dtype


class _Lifted(NamedTuple):
    arguments: list[Any]
    merged: int | None = None
    """The samples' axis that shares the first axis with the batch, if one does."""


def of_forward(op: Declaration, registered: Any, info: Any, in_dims: Any, *given: Any) -> tuple[Any, Any]:
    slots, size = _marked(given, in_dims), info.batch_size
    arguments = schemas.unpacked(op, slots)
    has_own_numbers = _has_own_numbers(op, slots)
    if op.outputs[0].has_variable_length and (has_own_numbers or _has_own_selectors(op, arguments)):
        raise RuntimeError(
            f"vmap: {op.name} would give a dynamic shape, as each sample selects for itself; use "
            "masked_select_static or where, or one mask for all"
        )
    if has_own_numbers:
        return _one_by_one(op, registered, slots, size)
    if _goes_by_places(op, arguments):
        return _by_places(op, arguments, size)
    if (lifted := _lift(op, arguments, size)) is None:
        return _one_by_one(op, registered, slots, size)
    return _split(schemas.call(op, lifted.arguments), lifted.merged, size), 0


def of_backward(op: Declaration, registered: Any, info: Any, in_dims: Any, *given: Any) -> tuple[Any, Any]:
    marked, size = _marked(given, in_dims), info.batch_size
    grad, result, dtype, position, *slots = marked
    grad = _whole(grad, size)
    arguments = [
        second_order.zeros_for(each, grad) if isinstance(each, operands.Unsaved) else each
        for each in schemas.unpacked_layouts(op, dtype, slots)
    ]
    arguments[position] = value = _Batch(_whole(arguments[position], size))  # so that no samples are summed
    if _has_own_numbers(op, slots):
        return _one_by_one(op, registered, marked, size)
    if _goes_by_places(op, arguments):
        gradient = _gradient_by_places(op, arguments, position, grad)
    elif (lifted := _lift(op, arguments, size)) is None:
        return _one_by_one(op, registered, marked, size)
    else:
        result = None if result is None else _whole(result, size)
        kept = schemas.without_unsaved(op, lifted.arguments)
        gradient = schemas.call_backward(op, kept, position, _merged(grad, lifted.merged), result)
        gradient = _split(gradient, lifted.merged, size)
    return _in_dtype(gradient, value.dtype).reshape(value.whole.shape), 0


def of_compress_many(registered: Any, info: Any, in_dims: Any, xs: Any, mask: Tensor, dim: Any) -> Any:
    """Each tensor is compressed by itself, since only some may be batches."""
    compress, pairs = torch.ops.opsmith.compress.default, []
    for x, axis in zip(xs, in_dims[0], strict=True):
        if axis is None and in_dims[1] is None:
            pairs.append((compress(x, mask, dim), None))
        else:
            pairs.append(of_forward(eager.COMPRESS, compress, info, (axis, *in_dims[1:]), x, mask, dim))
    return [result for result, _ in pairs], [axis for _, axis in pairs]


def of_same_shapes(registered: Any, info: Any, in_dims: Any, *given: Any) -> tuple[Tensor, int]:
    """For an element-wise operator that neither broadcasts nor promotes."""
    return registered(*tree_map(lambda each: _whole(each, info.batch_size), _marked(given, in_dims))), 0


def _marked(slots: Sequence[Any], in_dims: Sequence[Any]) -> list[Any]:
    return [
        _marked(each, axis)
        if isinstance(each, list)
        else (each if axis is None else _Batch(each.movedim(axis, 0)))
        for each, axis in zip(slots, in_dims, strict=True)
    ]


def _whole(argument: Any, size: Any) -> Any:
    if isinstance(argument, Tensor):
        return argument.expand(size, *argument.shape)
    return argument.whole if isinstance(argument, _Batch) else argument


def _merged(whole: Tensor, axis: int | None) -> Tensor:
    return whole if axis is None else whole.movedim(axis + 1, 1).flatten(0, 1)


def _split(merged: Tensor, axis: int | None, size: Any) -> Tensor:
    if axis is None:
        return merged
    return merged.unflatten(0, (size, merged.shape[0] // size)).movedim(1, axis + 1)


def _rows(whole: Tensor) -> Tensor:
    return whole.reshape(whole.shape[0], math.prod(whole.shape[1:]))


def _in_dtype(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    return tensor if tensor.dtype == dtype else torch.ops.opsmith.cast(tensor, tensors.dtype_name(dtype))


def _has_own_numbers(op: Declaration, slots: Sequence[Any]) -> bool:
    return any(isinstance(each, _Batch) for i, each in enumerate(slots) if i in op.scalar_slots)


def _has_own_selectors(op: Declaration, arguments: Sequence[Any]) -> bool:
    """Whether the samples have masks or indices of their own."""
    return any(isinstance(arguments[i], _Batch) for i in op.inputs if i not in op.values)


def _one_by_one(op: Declaration, registered: Any, slots: list[Any], size: Any) -> tuple[Any, int]:
    if size == 0:
        raise RuntimeError(f"vmap: this call of {op.name} goes sample by sample; expected at least one")
    # Unlike indexing for each sample, unbind has one gradient for all.
    apart = tree_map(lambda each: each.whole.unbind() if isinstance(each, _Batch) else None, slots)
    results = [
        registered(*tree_map(lambda each, own, i=i: each if own is None else own[i], slots, apart))
        for i in range(size)
    ]
    return tree_map(lambda *each: torch.stack(each), *results), 0


def _lift(op: Declaration, arguments: list[Any], size: Any) -> _Lifted | None:
    if op.is_pointwise:
        return _pointwise(op, arguments, size)
    if op.is_reduction:
        return _reduction(op, *arguments)
    if op.name in _ALONG_ROWS:
        ranks = {len(arguments[i].shape) for i in op.inputs}
        return _along_dim(op, [_whole(each, size) for each in arguments], *ranks) if len(ranks) == 1 else None
    if op.name in ("isin", "searchsorted"):
        return _looked_up(op, arguments, size)
    values = arguments[0] if op.list_input is not None else [arguments[i] for i in op.values]
    ranks = {len(each.shape) for each in values}
    if op.name not in _LIFTS or len(ranks) != 1:
        return None
    wholes = [
        tree_map(lambda each: _whole(each, size), each) if i in op.values else each
        for i, each in enumerate(arguments)
    ]
    if op.name.startswith("index_") and isinstance(arguments[2], _Batch):
        return _by_own_indices(op, arguments, wholes, ranks.pop())
    return None if _has_own_selectors(op, arguments) else _LIFTS[op.name](op, wholes, ranks.pop())


def _pointwise(op: Declaration, arguments: list[Any], size: Any) -> _Lifted | None:
    arrays = {i: arguments[i] for i in op.inputs if isinstance(arguments[i], Tensor | _Batch)}
    rank = max(len(each.shape) for each in arrays.values())
    lifted = list(arguments)
    for i, each in arrays.items():
        if isinstance(each, _Batch):
            lifted[i] = each.whole.reshape(size, *[1] * (rank - len(each.shape)), *each.shape)
    values = {i: each for i, each in arrays.items() if i in op.values}
    gains_rank = any(isinstance(each, _Batch) and not each.shape for each in values.values())
    if gains_rank and len({each.dtype for each in values.values()}) > 1:  # rank 0 counts less in promotion
        dtype = fakes.promoted(op, arguments)
        if dtype in (torch.float16, torch.bfloat16):  # beside which an operand of rank 0 keeps its precision
            return None
        if op.name == "clamp" and not dtype.is_floating_point:  # a cast might wrap a bound
            return None
        for i in values:
            lifted[i] = _in_dtype(lifted[i], dtype)
    return _Lifted(lifted)


def _reduction(op: Declaration, x: _Batch, dim: Any, keepdim: bool) -> _Lifted | None:
    rank, takes_one = len(x.shape), op.parameters[1].kind == "int"
    axes = ([] if dim is None else [dim]) if takes_one else dim or []
    if not all(-max(rank, 1) <= each < max(rank, 1) for each in axes):
        return None
    if rank == 0:
        return _Lifted([x.whole[:, None], 1 if takes_one else [1] * max(len(axes), 1), False])
    if takes_one and dim is None:
        flat = _rows(x.whole)
        return _Lifted(
            [flat.unflatten(1, (*[1] * (rank - 1), flat.shape[1])) if keepdim else flat, -1, keepdim]
        )
    moved = [each % rank + 1 for each in axes or range(rank)]
    return _Lifted([x.whole, moved[0] if takes_one else moved, keepdim])


def _along_dim(op: Declaration, wholes: list[Any], rank: int) -> _Lifted | None:
    at = next(i for i in op.attributes if op.parameters[i].name == "dim")
    if not -rank <= wholes[at] < rank:
        return None
    return _Lifted([*wholes[:at], wholes[at] % rank + 1, *wholes[at + 1 :]])


def _looked_up(op: Declaration, arguments: list[Any], size: Any) -> _Lifted | None:
    table, sought = arguments[1::-1] if op.name == "isin" else arguments[:2]
    if isinstance(table, Tensor) and (op.name == "isin" or table.dim() == 1):
        return _Lifted([each.whole if each is sought else each for each in arguments])
    if op.name == "isin" or not 0 < len(table.shape) == len(getattr(sought, "shape", ())):
        return None
    return _Lifted([_whole(each, size) for each in arguments])


def _by_own_indices(op: Declaration, arguments: list[Any], wholes: list[Any], rank: int) -> _Lifted | None:
    """The samples are laid end to end along the indexed axis."""
    x, dim, index = arguments[:3]
    size = index.whole.shape[0]
    if not (
        -rank <= dim < rank and len(index.shape) < 2 and index.dtype in (torch.int32, torch.int64) and size
    ):
        return None
    axis, rows = dim % rank, _rows(index.whole).long()
    if op.name == "index_select" and isinstance(x, Tensor):  # all can read the one table
        return _Lifted([x.movedim(axis, 0), 0, rows.flatten()], axis)
    length = x.shape[axis]
    starts = torch.arange(size, device=rows.device)[:, None] * length
    moved = torch.where((rows >= 0) & (rows < length), rows + starts, -1)  # a bad index stays bad
    first, *others = (_merged(wholes[i], axis) for i in op.values)
    return _Lifted([first, 0, moved.flatten(), *others], axis)


def _of_images(op: Declaration, wholes: list[Any], rank: int) -> _Lifted | None:
    return _Lifted(wholes) if rank >= 3 else None


def _of_channels(op: Declaration, wholes: list[Any], rank: int) -> _Lifted | None:
    x, groups = wholes
    return _Lifted([_merged(x, 0), groups], 0) if rank >= 3 and x.shape[0] else None


# For the operators without a trait. Each takes the arguments with whole values, and their samples' rank.
_LIFTS: dict[str, Callable[[Declaration, list[Any], int], _Lifted | None]] = {
    **dict.fromkeys(("cat", "compress", "cumsum", "uncompress"), _along_dim),
    **dict.fromkeys(("index_add", "index_copy", "index_select"), _along_dim),
    "channel_shuffle": _of_channels,
    "copy": lambda op, wholes, rank: _Lifted(wholes),
    "pixel_shuffle": _of_images,
    "pixel_unshuffle": _of_images,
}


def _goes_by_places(op: Declaration, arguments: Sequence[Any]) -> bool:
    return (
        op.name in _BY_PLACES
        and not _has_own_selectors(op, arguments)
        and len({arguments[i].dtype for i in op.values}) == 1
    )


def _counted(first: Any, shape: Sequence[Any], device: torch.device) -> Tensor:
    return torch.arange(first, first + math.prod(shape), device=device).view(shape)


def _gathered(parts: list[Tensor], places: Tensor) -> Tensor:
    pool = parts[0] if len(parts) == 1 else torch.ops.opsmith.cat(parts, 1)
    return torch.ops.opsmith.index_select(pool, 1, places.flatten()).view(pool.shape[0], *places.shape)


def _by_places(op: Declaration, arguments: Sequence[Any], size: Any) -> tuple[Any, Any]:
    """A fill value has place 0, and the values follow it."""
    parts = [_rows(_whole(arguments[i], size)) for i in op.values]
    numbered, first = {}, len(op.fills)
    for i, part in zip(op.values, parts, strict=True):
        numbered[i], first = _counted(first, arguments[i].shape, part.device), first + part.shape[1]
    results = schemas.call(op, second_order.linear_part(op, numbered, arguments))
    places, *others = results if isinstance(results, tuple) else (results,)
    fills = [schemas.call(eager.FILL, (parts[0].new_empty(size, 1), arguments[i])) for i in op.fills]
    result = _gathered(fills + parts, places)
    return ((result, *others), (0, *[None] * len(others))) if others else (result, 0)


def _gradient_by_places(op: Declaration, arguments: Sequence[Any], position: int, grad: Tensor) -> Tensor:
    """Place 0 holds a zero. The first value is broadcast against the mask, so that no places are summed."""
    size, shapes = grad.shape[0], {i: arguments[i].shape for i in op.values}
    shapes[0] = torch.broadcast_shapes(shapes[0], arguments[1].shape)
    spread = [
        operands.Unsaved.of("float64", shapes[i]) if i in shapes else x for i, x in enumerate(arguments)
    ]
    places = schemas.call_backward(
        op, spread, position, _counted(1, grad.shape[1:], grad.device).double(), None
    )
    terms = _gathered([grad.new_zeros(size, 1), _rows(grad)], places.long())
    shape = arguments[position].shape
    return terms.sum_to_size(size, *[1] * (places.dim() - len(shape)), *shape)
