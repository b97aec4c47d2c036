"""Poison and guard zones for the tensors that a target makes for its results."""

import mmap
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_GUARD_BYTES = 4096
_BLANK = {torch.empty, torch.empty_like, torch.empty_strided, Tensor.new_empty, Tensor.new_empty_strided}
_FILLED = {torch.zeros, torch.zeros_like, Tensor.new_zeros, torch.full, torch.full_like, Tensor.new_full}
_FILLED |= {torch.ones, torch.ones_like, Tensor.new_ones, torch.clone, Tensor.clone}
_MOST_GUARDED = 64  # a function written in PyTorch makes many, and only the first need checking


class Guarding(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, poison: int) -> None:
        super().__init__()
        self._poison = poison
        self._blocks: list[tuple[mmap.mmap, str]] = []

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        made = function(*args, **kwargs or {})
        is_new = (function in _BLANK or function in _FILLED) and "out" not in (kwargs or ())
        if not is_new or len(self._blocks) == _MOST_GUARDED or torch.compiler.is_compiling():
            return made
        is_strided_on_cpu = type(made) is Tensor and made.is_cpu and made.layout == torch.strided
        if not is_strided_on_cpu or made.numel() == 0 or made.requires_grad or made.is_quantized:
            return made
        size = made.untyped_storage().nbytes()
        memory = mmap.mmap(-1, size + 2 * _GUARD_BYTES, flags=mmap.MAP_PRIVATE)
        torch.frombuffer(memory, dtype=torch.uint8).fill_(self._poison)
        storage = torch.frombuffer(memory, dtype=made.dtype, count=size // made.itemsize, offset=_GUARD_BYTES)
        guarded = storage.as_strided(made.shape, made.stride()).detach()
        self._blocks.append((memory, f"{function.__name__}, of shape {list(made.shape)}"))
        return guarded if function in _BLANK else guarded.copy_(made)

    def overrun(self) -> str | None:
        guard = bytes([self._poison]) * _GUARD_BYTES
        for memory, origin in self._blocks:
            for side, zone in (("before", memory[:_GUARD_BYTES]), ("after", memory[-_GUARD_BYTES:])):
                if zone != guard:
                    return f"memory just {side} the tensor from {origin}, was written"
        return None
