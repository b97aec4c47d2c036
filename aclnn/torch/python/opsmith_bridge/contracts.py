"""Where an entry point's contract differs from that of PyTorch's operator by more than an expression."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

Results = tuple[Tensor | None, ...]

_aten = torch.ops.aten

HALVES = (torch.float16, torch.bfloat16)
ROUNDINGS = (None, "trunc", "floor")
WHOLE_PARTS = {1: torch.round, 2: torch.floor, 3: torch.ceil, 5: torch.trunc, 7: torch.frac}
GELU_FORMS = ("none", "tanh")
_MEAN = 1
_NO_DIM = 1000


def widened_dtype(x: Tensor) -> torch.dtype:
    return torch.float32 if x.dtype in HALVES else x.dtype


def as_dtype(x: Tensor, dtype: torch.dtype) -> Tensor:
    converted = x.to(dtype)
    return converted.to(widened_dtype(converted))


def scales(*given: float) -> list[float | None]:
    return [each if each > 0 else None for each in given]


def index_list(x: Tensor, indices: Sequence[Tensor]) -> list[Tensor | None]:
    """An empty tensor of x's dtype stands for a whole axis. The last is always an index."""
    *leading, last = indices
    return [*(None if (each.shape, each.dtype) == ((0,), x.dtype) else each for each in leading), last]


def put_at(x: Tensor, indices: Sequence[Tensor], values: Tensor, accumulates: bool) -> Tensor:
    return _aten.index_put_.default(x, index_list(x, indices), values.to(x.dtype), accumulates)


def scattered(x: Tensor, dim: int, index: Tensor, source: Any, reduce: int) -> Tensor:
    if reduce == 0:
        return x.scatter_(dim, index.long(), source)
    return x.scatter_(dim, index.long(), source, reduce={1: "add", 2: "multiply"}[reduce])


def consecutive_groups(x: Tensor, inverts: bool, counts: bool, dim: int) -> Results:
    values, inverse, numbers = _aten.unique_consecutive(x, True, True, None if dim == _NO_DIM else dim)
    return values, inverse if inverts else None, numbers if counts else None


def repeats_gradient(grad: Tensor, repeats: Tensor, dim: int, shape: Sequence[int]) -> Tensor:
    sources = torch.repeat_interleave(repeats.reshape(-1).expand(shape[dim]))
    return grad.new_zeros(shape).index_add_(dim, sources, grad)


def embedding_bags(weight: Tensor, indices: Tensor, offsets: Tensor, room: Tensor, *options: Any) -> Results:
    """PyTorch's own kernel leaves out whichever of the last three its gradient can do without. So does
    torch_npu, which then gives the bags no `room`."""
    out, _, _, maxima = _aten._embedding_bag(weight, indices, offsets, *options)
    bags = torch.searchsorted(offsets, torch.arange(len(indices)), right=True) - 1
    sizes = torch.bincount(bags[indices != options[-1]], minlength=len(offsets))[: len(out)]
    return out, bags if room.numel() else None, sizes, maxima if maxima.dim() == 2 else None


def singular_values(x: Tensor, is_full: bool, has_vectors: bool) -> Results:
    if not has_vectors:
        return torch.linalg.svdvals(x), None, None
    u, s, vh = torch.linalg.svd(x, is_full)
    return s, u, vh.mT


def prelu_gradients(grad: Tensor, x: Tensor, weight: Tensor) -> Results:
    slopes = weight.reshape([-1, *[1] * (x.dim() - 2)] if weight.numel() > 1 else [])
    return torch.where(x > 0, grad, grad * slopes), torch.where(x > 0, 0, grad * x).sum_to_size(slopes.shape)


def max_pool_gradient(grad: Tensor, x: Tensor, _mask: Tensor, *window: Any) -> Tensor:
    indices = _aten.max_pool2d_with_indices(x, *window)[1]
    return _aten.max_pool2d_with_indices_backward(grad, x, *window, indices)


def batch_normalised(
    x: Tensor, weight: Any, bias: Any, mean: Any, variance: Any, trains: bool, momentum: float, eps: float
) -> Results:
    """The running statistics come first, since they are written too."""
    out, *saved = torch.native_batch_norm(x, weight, bias, mean, variance, trains, momentum, eps)
    return (mean, variance, out, *saved) if trains else (None, None, out, mean, (variance + eps).rsqrt())


def loss_gradient(grad: Tensor, slopes: Tensor, reduction: int, x: Tensor, other: Tensor) -> Tensor:
    """For x, where the loss has those slopes over the broadcast of x and the other."""
    terms = (grad * slopes).expand(torch.broadcast_shapes(x.shape, other.shape))
    return (terms / terms.numel() if reduction == _MEAN else terms).sum_to_size(x.shape)


def logits_loss_gradient(
    grad: Tensor, x: Tensor, target: Tensor, weight: Any, positive: Any, reduction: int
) -> Tensor:
    wanted = target if positive is None else target * positive
    slopes = (wanted + 1 - target) * x.sigmoid() - wanted
    return loss_gradient(grad, slopes if weight is None else slopes * weight, reduction, x, target)


def drawing(seed: int, offset: int) -> torch.Generator:
    return torch.Generator().manual_seed(hash((seed, offset)) & 0xFFFFFFFF)


def normal_like(out: Tensor, mean: Any, std: Any, seed: int, offset: int) -> Tensor:
    return torch.randn(out.shape, dtype=widened_dtype(out), generator=drawing(seed, offset)) * std + mean


def dropout_mask(p: float, seed: int, offset: int, mask: Tensor) -> Tensor:
    """A bit for each element, which is set if it is kept."""
    draws = np.random.default_rng([seed % 2**64, offset % 2**64]).random(8 * mask.numel(), np.float32)
    return torch.from_numpy(np.packbits(draws >= p, bitorder="little"))


def dropped(x: Tensor, mask: Tensor, p: float) -> Tensor:
    if 8 * mask.numel() < x.numel():
        raise ValueError(f"mask has {mask.numel()} bytes; expected a bit for each of {x.numel()} elements")
    bits = np.unpackbits(mask.reshape(-1).numpy(), count=x.numel(), bitorder="little")
    return x * torch.from_numpy(bits).view(x.shape) * (1 / (1 - p) if p < 1 else 0)


def adamw_step(
    x: Tensor, mean: Tensor, square: Tensor, most: Any, grad: Tensor, done: Tensor, *settings: Any
) -> Results:
    """`done` is the number of steps before this one."""
    rate, beta1, beta2, decay, eps, amsgrad, maximize = settings
    step, grad = done.item() + 1, -grad if maximize else grad
    mean.lerp_(grad, 1 - beta1)
    square.mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
    size = torch.maximum(most, square, out=most) if amsgrad else square
    divisor = size.sqrt().div_(math.sqrt(1 - beta2**step)).add_(eps)
    return (
        x.mul_(1 - rate * decay).addcdiv_(mean, divisor, value=-rate / (1 - beta1**step)),
        mean,
        square,
        most,
    )


def unscaled(grads: Sequence[Tensor], found: Tensor, inverse: Tensor) -> tuple[Any, ...]:
    torch._amp_foreach_non_finite_check_and_unscale_(grads, found, inverse)
    return grads, found
