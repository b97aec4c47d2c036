"""Faults to plant in any operator. Each takes `op`, which makes the right call, and the call's arguments."""

import functools

import torch
from torch.utils._pytree import tree_leaves, tree_map_only


def floats_in(value):
    return [x for x in tree_leaves(value) if isinstance(x, torch.Tensor) and x.is_floating_point()]


def on_floats(change, value):
    def changed(x):
        return change(x) if x.is_floating_point() and x.layout == torch.strided else x

    return tree_map_only(torch.Tensor, changed, value)


def zeros(op, arguments, state):
    return on_floats(torch.zeros_like, op(arguments))


def factor(op, arguments, state):
    return on_floats(lambda y: y * 1.05, op(arguments))


def tail(op, arguments, state):
    """What does not fill a vector of 8 stays zero."""

    def cut(y):
        flat = y.flatten().clone()
        flat[len(flat) // 8 * 8 :] = 0
        return flat.view(y.shape)

    return on_floats(cut, op(arguments))


def narrower(op, arguments, state):
    """The inputs go through the next narrower dtype: fp16, bf16, or 4 significant bits."""

    def rounded(x):
        if x.dtype == torch.bfloat16:
            return (x.view(torch.int16) + 8 & -16).view(x.dtype)
        return x.to(torch.bfloat16 if x.dtype == torch.float16 else torch.float16).to(x.dtype)

    return op(on_floats(rounded, arguments))


def ignored_strides(op, arguments, state):
    def as_if_dense(x):
        room = x.untyped_storage().nbytes() // x.itemsize - x.storage_offset()
        return x.as_strided(x.shape, torch.empty(x.shape, device="meta").stride()) if x.numel() <= room else x

    return op(on_floats(as_if_dense, arguments))


def ignored_offset(op, arguments, state):
    return op(on_floats(lambda x: x.as_strided(x.shape, x.stride(), 0), arguments))


def _limited(limit, op, arguments, state):
    """Whatever lies past the limit, along an input's last axis, is read as zero."""

    def cut(x):
        return x.where(torch.arange(x.shape[-1]) < limit, 0) if x.dim() and x.shape[-1] > limit else x

    return op(on_floats(cut, arguments))


def stale(op, arguments, state):
    """A cache that goes by the inputs' addresses and layouts, and not by their values."""
    key = repr(tree_map_only(torch.Tensor, lambda x: (x.data_ptr(), x.shape, x.stride(), x.dtype), arguments))
    if state.get("key") != key:
        state.update(key=key, result=tree_map_only(torch.Tensor, torch.clone, op(arguments)))
    return state["result"]


def aliased(op, arguments, state):
    """Where the result would equal the first input, it is that input."""
    result, first = op(arguments), floats_in(arguments)[:1]
    is_same = first and isinstance(result, torch.Tensor) and result.dtype == first[0].dtype
    return first[0] if is_same and result.layout == torch.strided and result.equal(first[0]) else result


def lost_nans(op, arguments, state):
    return op(on_floats(lambda x: x.where(~x.isnan(), 0) if x.isnan().any() else x, arguments))


def overflow(op, arguments, state):
    """Beyond 88, as an exponential would in fp32."""
    return op(on_floats(lambda x: x.where(~(x > 88), torch.inf) if (x > 88).any() else x, arguments))


def epsilon(op, arguments, state):
    return op(on_floats(lambda x: x + 1e-4, arguments))


def worn_out(op, arguments, state):
    """Right for its first 200 calls."""
    state["calls"] = state.get("calls", 0) + 1
    return op(arguments) if state["calls"] <= 200 else zeros(op, arguments, state)


def _scaled_gradient(by, op, arguments, state):
    def hooked(x):
        if x.requires_grad:
            x = x.view_as(x)
            x.register_hook(lambda grad: None if grad is None else grad * by)
        return x

    return op(on_floats(hooked, arguments))


FORWARD = {
    "zeros": zeros,
    "a factor of 1.05": factor,
    "a zeroed tail": tail,
    "narrower precision": narrower,
    "ignored strides": ignored_strides,
    "an ignored offset": ignored_offset,
    "an axis limited to 1,024": functools.partial(_limited, 1024),
    "an axis limited to 65,535": functools.partial(_limited, 65535),
    "a stale result": stale,
    "an aliased result": aliased,
    "lost NaNs": lost_nans,
    "overflow above 88": overflow,
    "an added 1e-4": epsilon,
    "wrong after 200 calls": worn_out,
}
BACKWARD = {
    "a gradient of zeros": functools.partial(_scaled_gradient, 0),
    "a gradient times 1.05": functools.partial(_scaled_gradient, 1.05),
}
FAULTS = FORWARD | BACKWARD
