"""Torch tensors as NumPy views, and back. Whoever has a tensor has imported torch, so this need not."""

import operator
import sys
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from opsmith import _arrays, _native

if TYPE_CHECKING:
    from torch import Tensor


def is_tensor(value: object) -> "TypeGuard[Tensor]":
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def _require_strided(tensor: "Tensor", name: str) -> None:
    if tensor.layout is not sys.modules["torch"].strided or tensor.is_nested:
        raise TypeError(f"{name} is a sparse or nested tensor; pass a dense one, such as its .to_dense()")
    if tensor.is_quantized:
        raise TypeError(f"{name} is quantized; pass its .dequantize()")


def _refuse_gradient(tensor: "Tensor", name: str) -> None:
    torch = sys.modules["torch"]
    tracked = tensor.requires_grad and torch.is_grad_enabled()
    if tracked or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError(f"{name} requires a gradient, which Opsmith does not compute; pass its .detach()")


def _array_over(tensor: "Tensor", name: str) -> NDArray[Any]:
    """Goes through DLPack, because .numpy() lacks bf16 and marks the storage as never to be resized."""
    _require_strided(tensor, name)
    if not tensor.is_cpu:
        raise ValueError(
            f"{name} is on the device {tensor.device}, and Opsmith runs on the CPU; pass its .cpu()"
        )
    return _arrays.from_capsule(sys.modules["torch"].to_dlpack(tensor), name)


def readable(tensor: "Tensor", name: str, *, gives_values: bool) -> NDArray[Any]:
    """`gives_values` is false for a mask, which has no gradient to lose."""
    if gives_values:
        _refuse_gradient(tensor, name)
    if tensor.is_conj() or tensor.is_neg():  # lazy: the memory holds other values than the tensor
        tensor = tensor.resolve_conj().resolve_neg()
    return _array_over(tensor, name)


def writeable(tensor: "Tensor", name: str) -> NDArray[Any]:
    _refuse_gradient(tensor, name)
    if tensor.is_conj() or tensor.is_neg():
        raise ValueError(
            f"{name} is a lazy conjugate or negative view; pass a plain tensor, or use {name}.copy_(result)"
        )
    return _array_over(tensor, name)


def mark_written(tensor: "Tensor") -> None:
    """Lets autograd notice if it had saved the old values for a backward pass."""
    if not tensor.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(tensor)


def tensor_over(array: NDArray[Any]) -> "Tensor":
    torch = sys.modules["torch"]
    is_bfloat16 = array.dtype is _native.bfloat16
    tensor: Tensor = (
        torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
        if is_bfloat16
        else torch.from_numpy(array)
    )
    # NumPy gives an empty array strides of 0, which torch refuses in places.
    return tensor if array.size else tensor.new_empty(array.shape)


def view(op: _native.Operator, name: str, tensor: "Tensor", attributes: tuple[Any, ...]) -> "Tensor":
    """The library checks the call, and torch's method of the same name makes the view. as_strided would not
    do: its gradient is wrong where elements share memory."""
    _require_strided(tensor, "self")
    op.check_view(tensor.shape, attributes)
    made: Tensor = getattr(tensor, name)(*map(operator.index, attributes))
    return made
