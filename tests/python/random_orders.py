"""Further families for random_calls.py, rich in ties, NaNs, both zeros and repeated indices."""

import math

import numpy as np
import torch
from random_calls import COMMON, COMPARISONS, REALS, attempt

aten = torch.ops.aten


def dtype_of(draw):
    return draw.choice([torch.float32, torch.float32, torch.int64, torch.float64, draw.dtype(), draw.dtype()])


def values(draw, shape, dtype, may_expand=True):
    if dtype not in COMMON or dtype.is_complex or draw.one_in(10):
        return draw.tensor(shape, dtype, may_expand)
    spread = draw.choice([1, 3, 100, 10**6])
    odd = draw.choice([[], [], [], [], [-0.0], [math.nan, -math.nan], [math.inf, -math.inf]])

    def make(count):
        drawn = draw.bulk.integers(-spread, spread + 1, count)
        if dtype.is_floating_point:
            drawn = np.where(
                draw.bulk.random(count) < 0.05 * bool(odd), draw.bulk.choice([*odd, 0], count), drawn / 7
            )
        return torch.from_numpy(drawn).to(dtype)

    return draw.lay_out(shape, make, may_expand)


def dim_of(draw, rank):
    rank = max(rank, 1)
    return draw.note(draw.randint(-rank - 1, rank) if draw.one_in(15) else draw.randrange(-rank, rank))


def along(draw):
    """A tensor, a dim, and its length."""
    shape = draw.shape()
    if shape and not draw.is_large and draw.one_in(2):
        shape[draw.randrange(len(shape))] = draw.randint(15, 300)
    x = values(draw, shape, dtype_of(draw))
    dim = shape.index(max(shape)) if shape and draw.one_in(2) else dim_of(draw, x.ndim)
    return x, draw.note(dim), attempt(lambda: x.shape[dim], 1)


def flag(draw):
    return draw.note(draw.one_in(2))


def extremes(draw):
    (x, dim, _), keeps, end = along(draw), flag(draw), draw.note(draw.choice(["max", "min"]))
    dims = draw.note([dim_of(draw, x.ndim) for _ in range(draw.randrange(3))])
    name, arguments = draw.note(
        draw.choice(
            [
                ("arg", (dim, keeps)),
                ("arg", (None, keeps)),
                ("", (dim, keeps)),
                ("", ()),
                ("a", (dims, keeps)),
            ]
        )
    )
    return lambda: getattr(torch, name + end)(x, *arguments)


def totals(draw):
    shape = draw.shape()
    x = draw.mask(shape) if draw.one_in(2) else values(draw, shape, draw.dtype())
    dims = tuple(dim_of(draw, x.ndim) for _ in range(draw.randrange(3)))
    name = draw.note(draw.choice(["any", "all", "sum", "count_nonzero"]))
    arguments = draw.note(draw.choice([(), (dim_of(draw, x.ndim), flag(draw)), (dims, flag(draw))]))
    options = (
        {"dtype": draw.note(draw.choice([None, None, torch.int64, torch.int32]))} if name == "sum" else {}
    )
    return lambda: getattr(torch, name)(x, *arguments[: 1 if name == "count_nonzero" else 2], **options)


def sort(draw):
    (x, dim, _), descending, stable = along(draw), flag(draw), draw.note(draw.one_in(4))
    return lambda: torch.sort(x, dim=dim, descending=descending, stable=stable)


def topk(draw):
    x, dim, length = along(draw)
    k = draw.note(draw.choice([1, 2, length // 64, length // 3, length, draw.randint(-1, length + 1)]))
    largest, is_sorted = flag(draw), draw.note(not draw.one_in(10))
    return lambda: torch.topk(x, k, dim, largest, is_sorted)


def middle(draw):
    (x, dim, length), keeps = along(draw), flag(draw)
    x = x.contiguous() if 0 in x.stride() else x  # PyTorch's median reads beyond such an axis
    k = draw.note(draw.randint(0, length + 1))
    calls = [
        x.median,
        lambda: x.median(dim, keeps),
        lambda: x.nanmedian(dim, keeps),
        lambda: x.kthvalue(k, dim, keeps),
    ]
    return calls[draw.note(draw.randrange(4))]


def unique(draw):
    (x, dim, _), inverts, counts = along(draw), flag(draw), flag(draw)
    calls = [
        lambda: aten._unique2(x, True, inverts, counts),
        lambda: aten._unique(x, counts, inverts),
        lambda: aten.unique_dim(x, dim if counts else 0, True, inverts, counts),
        lambda: aten.unique_consecutive(x.flatten(), inverts and counts, False),
    ]
    return calls[draw.note(draw.choice([0, 1, 3] if draw.is_large else range(4)))]


def lookups(draw):
    x = values(draw, draw.shape(), dtype_of(draw))
    x = x if draw.one_in(8) else x.contiguous()
    leading = x.shape[:-1] if draw.races(4) else []
    table = values(draw, [*leading, draw.choice([0, 1, 2, 9, 40, 300])], draw.or_other(x.dtype))
    table = table if draw.one_in(8) else attempt(lambda: table.sort().values.contiguous(), table)
    narrow, right, side = flag(draw), flag(draw), draw.note(draw.choice([None, None, "left", "right", "up"]))
    calls = [
        lambda: torch.searchsorted(table, x, out_int32=narrow, right=right, side=side),
        lambda: torch.bucketize(x, table, out_int32=narrow, right=right),
        lambda: torch.isin(x, table, assume_unique=side == "up", invert=right),
    ]
    return calls[draw.note(draw.randrange(3))]


def indices(draw, shape, size, may_be_negative=False):
    if draw.races(8):
        return draw.integers(shape, size)
    low = -size if may_be_negative and draw.one_in(3) else 0
    return draw.note(torch.from_numpy(draw.bulk.integers(low, max(size, 1), shape)).view(shape))


def scatters(draw):
    shape = draw.shape(least=1)
    x, dim = values(draw, shape, dtype_of(draw), may_expand=not draw.is_large), dim_of(draw, len(shape))
    axis = dim % len(shape)
    listed = [*shape[:axis], shape[axis] * draw.choice([1, 1, 5]) + draw.randrange(3), *shape[axis + 1 :]]
    rows = indices(draw, [listed[axis]], shape[axis])
    index = rows[(..., *[None] * (len(shape) - axis - 1))].expand(listed)
    if draw.one_in(4):
        index = indices(draw, draw.near(listed), shape[axis])
    source = draw.alias(x, listed) if draw.races(15) else values(draw, listed, draw.or_other(x.dtype))
    reduce, alpha = draw.note(draw.choice(["sum", "amax", "amin", "mean"])), draw.choice([1, 1, 1, 1, 2])
    name, arguments, options = draw.choice(
        [
            ("scatter", (index, source), {}),
            ("scatter_add", (index, source), {}),
            ("scatter_reduce", (index, source, reduce), {"include_self": flag(draw)}),
            ("index_add", (rows, source), {"alpha": alpha}),
            ("gather", (index,), {}),
        ]
    )
    name = draw.note(name + "_" * (name != "gather" and draw.one_in(2)))
    return lambda: getattr(x, name)(dim, *arguments, **options)


def embeddings(draw):
    size, shape = draw.choice([1, 5, 300]), draw.shape(least=1)[:2]
    index = indices(draw, shape, size)
    grad = values(
        draw, [*shape, draw.choice([1, 3, 16])], draw.choice([*REALS, torch.float32, torch.float64])
    )
    if ((index.long() < 0) | (index.long() >= size)).any():  # PyTorch does not check them
        index = index.long().clamp(0, size - 1)
    padding, scales = draw.note(draw.randint(-1, size)), draw.note(draw.one_in(8))
    return lambda: aten.embedding_dense_backward(grad, index, size, padding, scales)


def listing(draw):
    shape = [draw.choice([2, 3, 7, 20]) for _ in range(draw.randint(1, 4))]
    x = values(draw, shape, dtype_of(draw), may_expand=not draw.is_large)
    x = x if draw.one_in(4) else x.contiguous()
    first = draw.randrange(len(shape))
    listed = [draw.randint(5000, 9000)] if draw.is_large else [draw.randint(1, 9)] * draw.randint(1, 2)
    index = [None] * first + [
        None if draw.one_in(12) else indices(draw, draw.near(listed), size, may_be_negative=True)
        for size in shape[first : draw.randint(first + 1, len(shape))]
    ]
    if draw.one_in(2):
        return lambda: aten.index(x, index)
    # PyTorch's threads race where indices repeat, unless they add anything but fp32.
    accumulates = flag(draw) or draw.is_large
    x = x.double() if draw.is_large and x.dtype == torch.float32 else x
    picked = attempt(lambda: aten.index(x, index), x).shape if any(each is not None for each in index) else []
    source = values(draw, [] if draw.one_in(5) else picked, draw.or_other(x.dtype))
    source = source if draw.one_in(4) else source.contiguous()
    return lambda: aten.index_put_(x, index, source, accumulates)


def choices(draw):
    shape, dtype = draw.shape(), draw.dtype()
    mask = draw.mask(draw.near(shape))
    if draw.one_in(3):
        options = draw.choice([{}, {}, {"device": "cpu"}, {"memory_format": torch.contiguous_format}])
        return lambda: mask.to(dtype=draw.note(dtype), **options)
    x, other = (draw.tensor(draw.near(shape), draw.or_other(dtype)) for _ in range(2))
    if draw.one_in(2):
        name = draw.note(draw.choice(COMPARISONS))
        return lambda: getattr(torch, name)(x, other)
    other = draw.number() if draw.one_in(4) else other
    return lambda: torch.where(mask, x, other)


SCATTERS = ["scatter{}.src", "scatter_add{}", "scatter_reduce{}.two", "index_add{}"]

# With the operators that each must get served.
ORDER_FAMILIES = {
    extremes: {form.format(end) for form in ("arg{}", "a{}", "{}", "{}.dim") for end in ("max", "min")},
    totals: {"sum.dim_IntList", "count_nonzero.dim_IntList"}
    | {name + form for name in ("any", "all") for form in ("", ".dim", ".dims")},
    sort: {"sort.stable"},
    topk: {"topk"},
    middle: {"median", "median.dim", "nanmedian.dim", "kthvalue"},
    unique: {"_unique", "_unique2", "unique_dim", "unique_consecutive"},
    lookups: {"searchsorted.Tensor", "bucketize.Tensor", "isin.Tensor_Tensor"},
    scatters: {"gather"} | {name.format(mark) for name in SCATTERS for mark in ("", "_")},
    embeddings: {"embedding_dense_backward"},
    listing: {"index.Tensor", "_index_put_impl_"},
    choices: {"where.self", "_to_copy"} | {f"{name}.Tensor" for name in COMPARISONS},
}
