"""The order of axes in memory, for real tensors and for those whose sizes are symbolic.

`known` decides a comparison of sizes, and is false where it cannot tell.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from opsmith._call import tensors
from opsmith._call.declarations import Declaration


def outermost_first(axes: Iterable[int], strides: Sequence[Any], known: Callable[[Any], bool]) -> list[int]:
    def is_inside(a: Any, b: Any) -> bool:
        return known(a < b) or (not known(a >= b) and known(b % a == 0))

    order: list[int] = []
    for axis in axes:
        order.insert(sum(not is_inside(strides[other], strides[axis]) for other in order), axis)
    return order


def gradient_order(
    op: Declaration,
    arguments: Sequence[Any],
    result: Any,
    grad: Any,
    position: int,
    known: Callable[[Any], bool] = bool,
) -> list[int]:
    """As in PyTorch, a gradient follows the first tensor that it is computed from and that spans its axes.
    That of a selection is row-major."""
    shape = arguments[position].shape
    axes = range(len(shape))
    if op.is_pointwise or len(op.inputs) == 1:
        long = [axis for axis in axes if not known(shape[axis] == 1)]
        for model in (grad, result, *(arguments[i] for i in op.values)):
            if not tensors.is_tensor(model) or model.dim() != len(shape):
                continue
            sizes, strides = model.shape, model.stride()
            if not any(known(sizes[axis] == 1) or known(strides[axis] == 0) for axis in long):
                ordered = iter(outermost_first(long, strides, known))
                return [next(ordered) if axis in long else axis for axis in axes]
    return list(axes)


def dense_strides(shape: Sequence[int], order: Sequence[int]) -> tuple[int, ...]:
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], step = step, step * max(shape[axis], 1)
    return tuple(strides)
