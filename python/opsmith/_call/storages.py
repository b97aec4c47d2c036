"""Refuses a tensor whose shape outgrows its storage, which PyTorch and NumPy would read on trust.

A failed resize_ leaves such a tensor, and so does sharded training, which frees storages.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from opsmith._call.modules import loaded

if TYPE_CHECKING:
    from torch import Tensor

_MAX_RANK = 16
_FLAT = (str, bytes, bytearray, memoryview, range, array)


def require_memory(tensor: "Tensor", name: str) -> None:
    count = tensor.numel()
    if count == 0:
        return
    if not tensor.is_contiguous():
        count = 1 + sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    needed = (tensor.storage_offset() + count) * tensor.element_size()
    held = tensor.untyped_storage().nbytes()
    if held < needed:
        raise ValueError(f"{name} has {held} bytes of storage; expected the {needed} that its shape needs")


def require_memory_within(value: object, name: str) -> None:
    """For the tensors in nested sequences. Goes by depth and by type, since a long list has few of either."""
    torch = loaded("torch")
    sequences: list[Any] = [] if torch is None else [(value,)]
    for _ in range(_MAX_RANK + 1):
        if not sequences:
            return
        outer, sequences = sequences, []
        for kind in set(map(type, chain.from_iterable(outer))):
            same: Iterable[Any] = (each for each in chain.from_iterable(outer) if type(each) is kind)
            if issubclass(kind, torch.Tensor):
                for each in same:
                    if torch._C._has_storage(each) and not each.is_nested:
                        require_memory(each, name)
            elif issubclass(kind, Sequence) and not issubclass(kind, _FLAT):
                sequences += same
