"""Reading, allocating and converting tensors. Whoever has one has imported torch, so this need not."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from opsmith import _native
from opsmith._call import ndarrays
from opsmith._call.modules import loaded
from opsmith._call.storages import require_memory

if TYPE_CHECKING:
    from torch import Tensor

Layout = tuple[str, tuple[int, ...], tuple[int, ...]]
"""A dtype's name, a shape, and strides in elements."""
Place = tuple[str, tuple[int, ...], tuple[int, ...], int, object]
"""The same, an address, and the array that owns it."""

_PYTHON_KINDS = (list, tuple, range, bool, int, float, complex)


def is_tensor(value: object) -> "TypeGuard[Tensor]":
    return isinstance(value, getattr(loaded("torch"), "Tensor", ()))


def dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def require_strided(tensor: "Tensor", name: str) -> None:
    if tensor.layout is not loaded("torch").strided or tensor.is_nested:
        raise TypeError(f"{name} is a sparse or nested tensor; pass a dense one, such as its .to_dense()")
    if tensor.is_quantized:
        raise TypeError(f"{name} is quantized; pass its .dequantize()")


class GradientError(RuntimeError, ValueError):
    """Autograd forbids the call. This is a bad argument, for which PyTorch raises RuntimeError."""


def tracks_gradient(value: object) -> bool:
    """In either mode. Under torch.func, only the innermost transform shows."""
    if not is_tensor(value):
        return False
    torch = loaded("torch")
    if value.requires_grad and torch.is_grad_enabled():
        return True
    forward_ad = torch.autograd.forward_ad
    if forward_ad._current_level < 0 or torch._C._functorch.is_batchedtensor(value):
        return False
    return forward_ad.unpack_dual(value).tangent is not None


def lost_gradient(name: str, reason: str) -> GradientError:
    return GradientError(f"{name} requires a gradient, which {reason}; pass its .detach()")


def refuse_gradient(value: object, name: str, reason: str) -> None:
    if tracks_gradient(value):
        raise lost_gradient(name, reason)


def is_watched(*tensors: "Tensor") -> bool:
    """Whether torch would do more with a call of its own than run the kernel, gradients apart."""
    return (
        is_traced(*tensors)
        or loaded("torch").overrides.has_torch_function(tensors)
        or any(tensor.is_meta for tensor in tensors)
    )


def is_traced(*tensors: "Tensor") -> bool:
    """Whether torch is recording or transforming the call, so that the tensors' memory is not to be read."""
    torch = loaded("torch")
    if torch.compiler.is_compiling():
        return True
    for tensor in tensors:
        kind = type(tensor)
        if kind is not torch.Tensor and kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            return True
        if not torch._C._has_storage(tensor):  # as with a transform's wrapper, which may outlive it
            return True
    state = torch._C
    return bool(
        state._len_torch_dispatch_stack() or state._are_functorch_transforms_active() or state._is_tracing()
    )


def require_cpu(tensor: "Tensor", name: str) -> None:
    if not tensor.is_cpu:
        raise ValueError(
            f"{name} is on the device {tensor.device}; expected all on the CPU, or all on one CUDA device"
        )


def as_ndarray(tensor: "Tensor", name: str) -> NDArray[Any]:
    """To be read. It goes through DLPack, since .numpy() lacks bf16 and forbids resizing the storage."""
    require_strided(tensor, name)
    require_cpu(tensor, name)
    tensor = _resolved(tensor, name)
    try:
        capsule = loaded("torch").to_dlpack(tensor)
    except (BufferError, RuntimeError) as error:  # its dtype is none of DLPack's
        if isinstance(error, RuntimeError) and "dlpack" not in str(error):  # as PyTorch 2.8 puts it
            raise
        raise TypeError(f"{name} has a dtype that Opsmith lacks: {error}") from None
    return ndarrays.from_capsule(capsule, name, is_known_writeable=True)


def _resolved(tensor: "Tensor", name: str) -> "Tensor":
    """A strided tensor, or a copy of it, whose memory holds its values. That of a lazy view holds others, and
    the zero tensors that autograd makes have none."""
    if tensor._is_zerotensor():
        return tensor.new_empty_strided(tensor.shape, tensor.stride()).zero_()
    require_memory(tensor, name)
    return tensor.resolve_conj().resolve_neg() if tensor.is_conj() or tensor.is_neg() else tensor


def refuse_inference(tensor: "Tensor", name: str) -> None:
    """PyTorch's rule: outside inference mode, a tensor is written only if it has a version to count that."""
    if tensor.is_inference() and not loaded("torch").is_inference_mode_enabled():
        try:
            _ = tensor._version  # an alias from detach() has one
        except RuntimeError:
            raise GradientError(
                f"{name} is an inference tensor, which is written only in inference mode; pass its .clone()"
            ) from None


def _refuse_unwriteable(tensor: "Tensor", name: str) -> None:
    refuse_inference(tensor, name)
    if tensor.is_conj() or tensor.is_neg():
        raise ValueError(
            f"{name} is a lazy conjugate or negative view; pass a plain tensor, or use {name}.copy_(result)"
        )
    if tensor._is_zerotensor():
        raise ValueError(f"{name} is an immutable zero tensor, which has no memory; pass its .clone()")


def place_of(tensor: "Tensor", name: str, is_written: bool) -> Place:
    require_strided(tensor, name)
    if is_written:
        _refuse_unwriteable(tensor, name)
    tensor = _resolved(tensor, name)
    return dtype_name(tensor.dtype), tensor.shape, tensor.stride(), tensor.data_ptr(), tensor


def allocate(layout: Layout, device: object) -> tuple["Tensor", int]:
    """A new tensor, and its address."""
    torch = loaded("torch")
    dtype, shape, strides = layout
    try:
        tensor = torch.empty_strided(shape, strides, dtype=getattr(torch, dtype), device=device)
    except RuntimeError as error:
        if "DefaultCPUAllocator" not in str(error):
            raise
        raise MemoryError(f"no memory for a result of shape {shape}") from None
    return tensor, tensor.data_ptr()


def mark_written(outs: Sequence[object]) -> None:
    """Lets autograd notice if it had saved a tensor's old values for a backward pass."""
    for out in outs:
        if out is not None and is_tensor(out) and not out.is_inference():
            loaded("torch").autograd.graph.increment_version(out)


def tensor_over(array: NDArray[Any]) -> "Tensor":
    torch = loaded("torch")
    is_bfloat16 = array.dtype.kind == "V"  # the stand-in, or ml_dtypes' own
    tensor: Tensor = (
        torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
        if is_bfloat16
        else torch.from_numpy(array)
    )
    # NumPy gives an empty array strides of 0, which torch refuses in places.
    return tensor if array.size else tensor.new_empty(array.shape)


def as_tensor(value: object, name: str) -> "Tensor":
    """Anything else is copied, since autograd could not tell if it changed before the backward pass."""
    torch = loaded("torch")
    if is_tensor(value):
        return value
    if not torch.compiler.is_dynamo_compiling():
        return _copy_of(value, name)
    if type(value) is np.ndarray or isinstance(value, _PYTHON_KINDS):
        made: Tensor = torch.as_tensor(np.asarray(value))
        if not (made.is_floating_point() or made.is_complex()) or _fits_float64(value):
            return made
    made = torch.compiler.disable(_copy_of)(value, name)
    return made


def beside(value: Any, others: Sequence[Any]) -> Any:
    """In compiled code, Python's floats have torch's default dtype, unless a tensor of the call is wider."""
    torch = loaded("torch")
    if not (isinstance(value, _PYTHON_KINDS) and _fits_float64(value)):
        return value
    is_wide = any(is_tensor(each) and each.dtype in (torch.float64, torch.complex128) for each in others)
    return value if is_wide else torch.as_tensor(value)


def _copy_of(value: object, name: str) -> "Tensor":
    return tensor_over(_native.aligned(ndarrays.view_of(value, name)).copy())


def _fits_float64(value: Any) -> bool:
    """As much of lossless.py as torch.compile can trace. Anything else leaves the graph for that."""
    if isinstance(value, (list, tuple, range)):
        return all(_fits_float64(each) for each in value)
    if isinstance(value, (int, float, complex)):
        return not isinstance(value, int) or int(float(value)) == value
    torch = loaded("torch")
    return torch.as_tensor(value).dtype not in (torch.int64, torch.uint64)


def is_fx_proxy(value: object) -> bool:
    """Such a one has no dtype or shape, and claims to have any attribute."""
    return isinstance(value, getattr(loaded("torch.fx"), "Proxy", ()))
