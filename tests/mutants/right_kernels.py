"""Right ways to compute an operator that differ from PyTorch's own. They take what faulty_kernels.py's do."""

import numpy as np
import torch
from faulty_kernels import on_floats
from torch._decomp import decomposition_table
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map, tree_map_only

aten = torch.ops.aten


def wider(op, arguments, state):
    """In fp64, and rounded once."""
    with torch.no_grad():
        model = op(tree_map_only(torch.Tensor, torch.clone, arguments))
    wide = op(on_floats(torch.Tensor.double, arguments))
    return tree_map(lambda y, like: y.to(like.dtype) if isinstance(y, torch.Tensor) else y, wide, model)


class Decomposed(TorchDispatchMode):
    """PyTorch's decompositions, all the way down. `used` tells whether any applied."""

    used = False

    def replacement(self, function):
        return decomposition_table.get(function)

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        replacement = self.replacement(function)
        if replacement is not None and function.namespace == "aten" and not function.is_view:
            with self:
                result = replacement(*args, **kwargs or {})
            if result is not NotImplemented:
                self.used = True
                return result
        return function(*args, **kwargs or {})


class Summed(Decomposed):
    """The same, with every sum and product of matrices taken by `add_up`, in fp32."""

    def __init__(self, add_up):
        super().__init__()
        self.add_up, self.has_summed = add_up, False

    def sum(self, x, dims=None, *, output_dtype=None):
        if x.dtype != torch.float32 or x.numel() == 0 or not dims:
            return torch.ops.prims.sum.default(x, dims)
        self.has_summed = True
        with torch.utils._python_dispatch._disable_current_modes():
            terms = x.detach().movedim(list(dims), list(range(-len(dims), 0))).flatten(-len(dims))
            return torch.from_numpy(np.array(self.add_up(terms.numpy())))

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function is torch.ops.prims.sum.default and args[0].dtype == torch.float32 and args[1]:
            return self.sum(*args) if args[0].numel() else function(*args, **kwargs or {})
        if (
            function in (aten.mm.default, aten.bmm.default)
            and 0 < args[0].numel() * args[1].shape[-1] < 2**22
        ):
            a, b = args
            products = a.float().unsqueeze(-1) * b.float().unsqueeze(-3)
            return self.sum(products, [products.dim() - 2]).to(a.dtype)
        return super().__torch_dispatch__(function, types, args, kwargs)


def _one_by_one(terms):
    with np.errstate(all="ignore"):
        return np.cumsum(terms, -1, np.float32)[..., -1]


def _backwards_in_pairs(terms):
    with np.errstate(all="ignore"):
        return np.ascontiguousarray(terms[..., ::-1]).sum(-1)


def _under(mode, op, arguments, state):
    with mode:
        result = op(arguments)
    state["differs"] = state.get("differs") or getattr(mode, "has_summed", mode.used)
    return result


def inductor(op, arguments, state):
    """On dense copies, since each layout would be compiled anew."""
    if "compiled" not in state:
        torch._dynamo.reset()
        torch._dynamo.config.recompile_limit = 64
        state["compiled"] = torch.compile(lambda f, args, kwargs: f(*args, **kwargs), dynamic=True)
    dense = tree_map_only(torch.Tensor, lambda x: x.clone(memory_format=torch.contiguous_format), arguments)
    return state["compiled"](op.function, *op.split(dense))


RIGHT = {
    "in fp64": wider,
    "PyTorch's decompositions": lambda *call: _under(Decomposed(), *call),
    "sums one by one": lambda *call: _under(Summed(_one_by_one), *call),
    "sums backwards, in pairs": lambda *call: _under(Summed(_backwards_in_pairs), *call),
    "Inductor": inductor,
}
