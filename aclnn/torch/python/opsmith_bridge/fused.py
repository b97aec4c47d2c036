"""torch_npu's fused operators, by the formulas of its manual."""

from typing import Any

import torch
from torch import Tensor

from opsmith_bridge.contracts import GELU_FORMS, Results


def _last_axes(gamma: Tensor) -> tuple[int, ...]:
    return tuple(range(-gamma.dim(), 0))


def rms_normalised(x: Tensor, gamma: Tensor, eps: float) -> Results:
    rstd = x.square().mean(_last_axes(gamma), keepdim=True).add_(eps).rsqrt_()
    return x * rstd * gamma, rstd


def rms_norm_gradients(grad: Tensor, x: Tensor, rstd: Tensor, gamma: Tensor) -> Results:
    rstd = rstd.reshape(x.shape[: x.dim() - gamma.dim()] + (1,) * gamma.dim())
    normal, scaled = x * rstd, grad * gamma
    along = (scaled * normal).mean(_last_axes(gamma), keepdim=True)
    return (scaled - normal * along) * rstd, (grad * normal).sum_to_size(gamma.shape)


def _halves(x: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    if x.shape[dim] % 2:
        raise ValueError(f"axis {dim} has {x.shape[dim]} entries; expected an even number")
    return x.unflatten(dim, (2, x.shape[dim] // 2)).unbind(dim % x.dim())  # type: ignore[no-any-return]


def swiglu(x: Tensor, dim: int) -> Tensor:
    gate, value = _halves(x, dim)
    return torch.nn.functional.silu(gate) * value


def swiglu_gradient(grad: Tensor, x: Tensor, dim: int) -> Tensor:
    gate, value = _halves(x, dim)
    return torch.cat(
        [torch.ops.aten.silu_backward(grad * value, gate), grad * torch.nn.functional.silu(gate)], dim
    )


def geglu(x: Tensor, dim: int, form: int, activates_left: bool) -> Results:
    gate, value = _halves(x, dim)[:: 1 if activates_left else -1]
    activated = torch.nn.functional.gelu(gate, approximate=GELU_FORMS[form])
    return activated * value, activated


def rotated(x: Tensor, mode: int) -> Tensor:
    """Each pair (a, b) as (-b, a). They are the two halves in mode 0, and neighbours in mode 1."""
    if mode not in (0, 1):
        raise ValueError(f"mode is {mode}; expected 0 or 1")
    first, second = _halves(x, -1) if mode == 0 else (x[..., ::2], x[..., 1::2])
    return torch.stack([-second, first], mode - 2).flatten(-2)


def rotation_gradients(grad: Tensor, cos: Tensor, sin: Tensor, x: Any, mode: int) -> Results:
    of_x = grad * cos - rotated(grad * sin, mode)
    if x is None:
        return of_x, None, None
    return of_x, (grad * x).sum_to_size(cos.shape), (grad * rotated(x, mode)).sum_to_size(sin.shape)


def quantised_product(x: Tensor, weight: Tensor, scale: Tensor, offset: Any, bias: Any, group: int) -> Tensor:
    def by_row(factors: Tensor) -> Tensor:
        return factors.repeat_interleave(group, 0)[: len(weight)] if group else factors.reshape(-1)

    product = x @ ((weight if offset is None else weight + by_row(offset)) * by_row(scale))
    return product if bias is None else product + bias
