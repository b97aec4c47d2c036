"""A call of every function, for the tests of autograd and torch.compile."""

import opsmith
import torch

MASK = torch.tensor([[1, 0, 1], [0, 1, 1]], dtype=torch.bool)
ROW = torch.tensor([1, 0, 1], dtype=torch.bool)
INDEX = torch.tensor([2, 0, 2, 1])


def other_kind(x):
    return opsmith.cast(x, torch.float64 if x.is_complex() else torch.complex128)


def filled(x):
    y = x * 2
    opsmith.fill_(y[0], 3)
    return y


def filled_by_tensor(x, value):
    return opsmith.fill_(x * 2, value)


def copied_into(x, source):
    y = x * 2
    opsmith.copy(source, out=y[:, 1:])
    return y


# name: (function, the shapes of its differentiable inputs)
DIFFERENTIABLE = {
    "masked_select": (lambda x: opsmith.masked_select(x, MASK), [(2, 1)]),
    "cond_take": (lambda x: opsmith.cond_take(x, MASK * 1.0, "GT", 0.5)[0], [(2, 3)]),
    "compress": (lambda x: opsmith.compress(x, MASK, -2), [(2, 2, 3)]),
    "compress tuple": (lambda x, y: opsmith.compress((x, INDEX[:3], y), ROW)[::2], [(3, 2), (3,)]),
    "uncompress": (lambda x: opsmith.uncompress(x, MASK, 1, 7), [(2, 4)]),
    "masked_scatter": (lambda x, source: opsmith.masked_scatter(x, MASK, source), [(3,), (3, 2)]),
    "masked_select_static padded": (lambda x: opsmith.masked_select_static(x, MASK, 6, 2.5)[0], [(3,)]),
    "masked_select_static cut": (lambda x: opsmith.masked_select_static(x, MASK, 3)[0], [(2, 3)]),
    "where": (lambda x, other: opsmith.where(MASK, x, other), [(3,), (2, 1)]),
    "where number": (lambda other: opsmith.where(MASK, 1.5, other), [()]),
    "masked_fill": (lambda x: opsmith.masked_fill(x, MASK, -2), [(3,)]),
    "masked_fill tensor": (lambda x, value: opsmith.masked_fill(x, MASK, value), [(2, 3), ()]),
    "fill_": (filled, [(2, 3)]),
    "fill_ tensor": (filled_by_tensor, [(2,), ()]),
    "cast": (other_kind, [(2, 3)]),
    "sqrt": (opsmith.sqrt, [(2, 3)]),
    "rsqrt": (opsmith.rsqrt, [(2, 3)]),
    "copy": (lambda x: opsmith.copy(x.T), [(2, 3)]),
    "copy out": (copied_into, [(2, 3), (2,)]),
    "index_select": (lambda x: opsmith.index_select(x, 1, INDEX), [(2, 3)]),
    "channel_shuffle": (lambda x: opsmith.channel_shuffle(x, 2), [(1, 6, 2)]),
    "pixel_shuffle": (lambda x: opsmith.pixel_shuffle(x, 2), [(4, 1, 2)]),
    "pixel_unshuffle": (lambda x: opsmith.pixel_unshuffle(x, 2), [(1, 2, 4)]),
    "select": (lambda x: opsmith.select(x, -1, 1), [(2, 3)]),
    "narrow": (lambda x: opsmith.narrow(x, 1, -2, 2), [(2, 3)]),
    "squeeze": (lambda x: (opsmith.squeeze(x), opsmith.squeeze(x, (0, 1))), [(1, 3, 1)]),
    "permute": (lambda x: opsmith.permute(x, (1, 0)), [(2, 3)]),
}

# The same, with PyTorch's names. An entry's function takes the library first.
ARITHMETIC = {
    "add": (lambda lib, x, y: lib.add(x, y, alpha=-2.5), [(2, 1), (3,)]),
    "add number": (lambda lib, x: lib.add(x, 2j), [(2,)]),
    "sub": (lambda lib, x, y: lib.sub(x, y, alpha=3), [(), (3,)]),
    "mul": (lambda lib, x, y: lib.mul(x, y), [(2, 1), (3,)]),
    "mul itself": (lambda lib, x: lib.mul(x, x), [(2,)]),
    "mul mixed": (lambda lib, x, y: lib.mul(lib.mul(x.real, INDEX[:2]), y), [(), (2,)]),
    "div": (lambda lib, x, y: lib.div(x, y), [(2, 2), (2,)]),
    "div number": (lambda lib, x: lib.div(3, lib.div(x, 1 + 2j)), [(2,)]),
    "neg": (lambda lib, x: lib.neg(x), [(2,)]),
    "abs": (lambda lib, x: lib.abs(x - 1), [(4,)]),
    "sign": (lambda lib, x: lib.sign(x.real - 1), [(3,)]),
    "minimum": (lambda lib, x, y: lib.minimum(x.real, y.real), [(2, 1), (3,)]),
    "maximum": (lambda lib, x, y: lib.maximum(x.real, y.real), [(3,), ()]),
    "clamp": (lambda lib, x, low, high: lib.clamp(x.real, low.real - 0.1, high.real), [(2, 3), (3,), (2, 1)]),
    "clamp number": (lambda lib, x: lib.clamp(x.real, max=1), [(5,)]),
    "sum": (lambda lib, x: lib.sum(x, (0, -1)), [(2, 2, 2)]),
    "mean": (lambda lib, x: lib.mean(x), [(2, 3)]),
    "amax": (lambda lib, x: lib.amax(x.real, 0, True), [(2, 3)]),
    "amin": (lambda lib, x: lib.amin(x.real), [(2, 3)]),
    "cumsum": (lambda lib, x: lib.cumsum(x, -1), [(2, 3)]),
    "cat": (lambda lib, x, y: lib.cat([x, x.new_empty(0), y.real, x, MASK], -1), [(2, 1), (2, 2)]),
    "index_copy": (lambda lib, x, source: lib.index_copy(x, 1, INDEX[:2], source), [(2, 3), (2, 2)]),
    "sort": (lambda lib, x: lib.sort(x.real, 0, True)[0], [(3, 2)]),
    "topk": (lambda lib, x: lib.topk(x.real, 2)[0], [(2, 3)]),
    # Without ties, among which PyTorch takes any.
    "kthvalue": (lambda lib, x: lib.kthvalue(x.real + INDEX[1:, None].to(x.device) / 4, 2, -2)[0], [(3, 2)]),
    "gather": (lambda lib, x: lib.gather(x, 1, INDEX.view(2, 2)), [(2, 3)]),
    "index_add": (lambda lib, x, source: lib.index_add(x, 1, INDEX, source), [(2, 3), (2, 4)]),
    "scatter_reduce": (
        lambda lib, x, y: lib.scatter_reduce(x, 0, INDEX, y, "sum", include_self=False),
        [(4,), (4,)],
    ),
    "scatter_reduce amax": (
        lambda lib, x, y: lib.scatter_reduce(x.real, 0, INDEX, y.real, "amax"),
        [(4,), (4,)],
    ),
}


def inputs(shapes, dtype=torch.float64):
    """Away from zero and from the roots' cut."""
    seeded = torch.Generator().manual_seed(7)
    return [(torch.rand(shape, dtype=dtype, generator=seeded) + 0.5).requires_grad_() for shape in shapes]
