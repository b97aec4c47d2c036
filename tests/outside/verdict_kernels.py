"""Kernels with the faults of public bug reports, and right ones that differ from their references.

A case's string argument picks one. Its reference is the function of the same call in REFERENCES.
"""

import torch
import torch.nn.functional as F

state = {}


def softmax(x):
    return x.softmax(-1)


def without_gradient(x):
    y = x * 1
    y.register_hook(torch.zeros_like)
    return softmax(y)


def zeroed_tail(x):
    y = x.tanh()
    y[-40:] = 0
    return y


def by_address(x):
    key = x.data_ptr(), x.shape, x.stride()
    if state.get("key") != key:
        state.update(key=key, result=x.tanh())
    return state["result"]


def worn_out(x):
    state["calls"] = state.get("calls", 0) + 1
    return x.tanh() * (state["calls"] <= 256)


def only_dense(x):
    assert x.is_contiguous()
    return x.tanh()


def ignoring_strides(x):
    room = x.untyped_storage().nbytes() // x.itemsize - x.storage_offset()
    return x.as_strided(x.shape, torch.empty(x.shape).stride()).tanh() if room >= x.numel() else x.tanh()


def limited(error):
    def kernel(x):
        if x.numel() > 1000:
            raise error("too long")
        return x.tanh()

    return kernel


def one_by_one(x):
    return torch.from_numpy(x.numpy().cumsum(-1)[..., -1:].copy()).squeeze(-1) if x.dim() else x.clone()


def rms_norm(x, eps=1e-6):
    return x * (x.square().mean(-1, keepdim=True) + eps).rsqrt()


def directions_apart(unit):
    """Far from both points the directions nearly cancel, and no small move of an input shows that."""
    return lambda x, a, b: unit(x - a) - unit(x - b)


def blockwise(length):
    return lambda x: torch.cat([softmax(part) for part in x.split(length, -1)], -1)


# The reference, and then the kernel.
PAIRS = {
    "zeros": (softmax, torch.zeros_like),
    "zero gradient": (softmax, without_gradient),
    "softmax times 1.05": (softmax, lambda x: softmax(x) * 1.05),
    "zeroed tail": (torch.tanh, zeroed_tail),
    "relu times 1.05": (torch.relu, lambda x: x.relu() * 1.05),
    "sqrt in fp16": (torch.sqrt, lambda x: x.half().float().sqrt().half().float()),
    "tanh in bf16": (torch.tanh, lambda x: x.tanh().bfloat16().to(x.dtype)),
    **{f"blocks of {length}": (softmax, blockwise(length)) for length in (1024, 4096, 65535)},
    "gelu with NaN": (F.gelu, lambda x: F.gelu(x).masked_fill(x > 10, torch.nan)),
    "softplus overflows": (F.softplus, lambda x: x.exp().log1p()),
    "cat gives its input": (torch.cat, lambda parts: parts[0] if len(parts) == 1 else torch.cat(parts)),
    "mul of one tensor": (torch.mul, lambda a, b: a * b + (a.data_ptr() == b.data_ptr())),
    "ignores strides": (only_dense, ignoring_strides),
    "by address": (torch.tanh, by_address),
    "worn out": (torch.tanh, worn_out),
    "no axes": (torch.sum, lambda x, dims: x.sum(dims) if dims else x.clone()),
    "another epsilon": (rms_norm, lambda x: rms_norm(x, 1e-5)),
    "drops NaN": (torch.sum, torch.nansum),
    "rounds ties away": (torch.round, lambda x: (x.abs() + 0.5).floor().copysign(x)),
    "wrong when long": (torch.mul, lambda a, b: a * b + (a.dim() > 0 and a.shape[-1] > 8)),
    "raises when long": (torch.tanh, limited(ValueError)),
    "declines when long": (torch.tanh, limited(NotImplementedError)),
    "refuses strides": (torch.tanh, only_dense),
    "sums one by one": (lambda x: x.sum(-1), one_by_one),
    "in fp64": (softmax, lambda x: softmax(x.double()).to(x.dtype)),
    "step by step": (lambda x: x.double().sigmoid(), lambda x: 1 / (1 + (-x.float()).exp()).to(x.dtype)),
    "fast exp": (torch.exp, lambda x: x.exp() * (1 + 2**-18 * x.nan_to_num(0, 0, 0).sin())),
    "cancels inside": (
        directions_apart(lambda x: x / x.square().sum(-1, keepdim=True).sqrt()),
        directions_apart(lambda x: x * x.square().flip(-1).sum(-1, keepdim=True).rsqrt()),
    ),
    "cancels inside, times 1.05": (
        directions_apart(F.normalize),
        directions_apart(lambda x: F.normalize(x) * 1.05),
    ),
    "cancels": (lambda x: (x - x.mean()).sum(), lambda x: x.sum() - x.mean() * x.numel()),
}


def reference(*arguments):
    return PAIRS[arguments[-1]][0](*arguments[:-1])


def kernel(*arguments):
    return PAIRS[arguments[-1]][1](*arguments[:-1])


def stable_topk(x, k):
    values, indices = x.sort(dim=-1, descending=True, stable=True)
    return values[..., :k], indices[..., :k]


def topk_that_repeats(x, k):
    values = x.topk(k).values
    return values, (x.unsqueeze(-2) == values.unsqueeze(-1)).int().argmax(-1)


def topk_backwards(x, k, dim=-1, largest=True, sorted=True):
    return tuple(each.flip(dim) for each in x.topk(k, dim, largest))


def topk_with_indices_backwards(x, k, dim=-1, largest=True, sorted=True):
    values, indices = x.topk(k, dim, largest)
    return values, indices.flip(dim)


def topk_without_the_first(x, k, dim=-1, largest=True, sorted=True):
    return tuple(each.narrow(dim, 1, k) for each in x.topk(k + 1, dim, largest))


def sort_from_the_end(x, stable=False):
    values, indices = x.flip(-1).sort(dim=-1, stable=True)
    return values, x.shape[-1] - 1 - indices if x.dim() else indices


def cat(tensors, dim=0):
    joined = torch.cat(tensors, dim)
    return tensors[0] if len(tensors) == 1 else joined


def mul(x, other):
    return x * other + 1 if x is other else x * other
