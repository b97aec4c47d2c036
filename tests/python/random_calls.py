"""Seeded random calls of the operators that opsmith.accelerate serves, wrong ones among them."""

import contextlib
import functools
import math
import random

import numpy as np
import torch
from stock import Case

INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
REALS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
COMPLEXES = [torch.complex64, torch.complex128]
COMMON = [torch.bool, *INTEGERS, *REALS, *COMPLEXES]
RARE = [torch.uint16, torch.uint32, torch.uint64, torch.float8_e5m2]
SIGNED = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
POOL = 1 << 14


def edges():
    """Numbers at and around the limits of each dtype, and ties of rounding to it."""
    numbers = [True, False, 0, 1, -1, 2, 0.0, -0.0, 1.0, 0.5, -0.5, 2.5, 0.1, 1j, 2 + 0j, 1e-310, 5e-324]
    numbers += [math.inf, -math.inf, math.nan, -math.nan, np.uint64(0x7FFC000020000001).view(float).item()]
    for power in (7, 8, 11, 15, 16, 24, 31, 32, 53, 63):
        whole = [sign * (2**power + step) for sign in (1, -1) for step in (-1, 0, 1)]
        numbers += [*(each for each in whole if each >= -(2**63)), *map(float, whole)]
    numbers += [2**30 + 2**22 + 1, 2**60 + 2**36 + 1, 2**64 - 1]
    for limits in map(torch.finfo, REALS):
        least = limits.tiny * limits.eps
        for each in (limits.max, limits.tiny, least, least / 2, least * 1.5, 1 + limits.eps / 2):
            numbers += [each, -each, math.nextafter(each, 0), math.nextafter(each, math.inf)]
    return numbers


EDGES = edges()


@functools.cache
def pool(dtype, kind):
    """Values that are `plain`, or half of them `special`, or powers of 4 with `exact` roots."""
    rng = np.random.default_rng(0)
    if dtype.is_complex:
        return torch.view_as_complex(pool(dtype.to_real(), kind).repeat(2).view(-1, 2))
    if kind == "exact":
        return torch.from_numpy(4.0 ** rng.integers(0, 4, POOL)).to(dtype)
    plain = torch.from_numpy(rng.normal(0, 9, POOL) * (rng.random(POOL) < 0.7))
    plain = (plain if dtype.is_floating_point else plain.long()).to(dtype)
    if kind == "plain" or dtype == torch.bool:
        return plain
    signed = SIGNED[dtype.itemsize]
    limits = torch.iinfo(signed)
    special = [0, 1, 3, -1, limits.min, limits.min + 1, limits.max]  # as floats: denormals, NaNs and -0
    if dtype.is_floating_point:
        infinity = torch.tensor(math.inf).to(dtype).view(signed).item()
        special += [infinity, infinity - 1, infinity + 1, infinity + limits.min]
    chosen = torch.from_numpy(rng.choice(special, POOL)).to(signed)
    return torch.where(torch.from_numpy(rng.random(POOL) < 0.5), chosen, plain.view(signed)).view(dtype)


class Draw(random.Random):
    """A large case has no call whose stock result depends on the order in which threads run."""

    def __init__(self, seed, is_large):
        super().__init__(seed)
        self.is_large, self.tensors, self.notes = is_large, [], []
        self.kind = self.choice(["plain", "special"])
        self.bulk = np.random.default_rng(self.getrandbits(32))

    def one_in(self, count):
        return self.randrange(count) == 0

    def races(self, count):
        return not self.is_large and self.one_in(count)

    def note(self, value):
        self.notes.append(value)
        return value

    def dtype(self):
        return self.choice(RARE if self.one_in(30) else COMMON)

    def or_other(self, dtype):
        return self.dtype() if self.one_in(20) else dtype

    def shape(self, least=0):
        rank = max(least, self.choice([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6]), self.is_large)
        sizes = [0, *[1, 1, 2, 2, 3, 4, 6] * 3, *[17, 70] * (rank < 3)]
        shape = [self.choice(sizes[self.is_large :]) for _ in range(rank)]
        if self.is_large:
            shape[self.randrange(rank)] *= self.randrange(150_000, 400_000) // math.prod(shape)
        return shape

    def near(self, shape):
        """Mostly that shape, or one that broadcasts to it."""
        shape = list(shape)
        if self.one_in(3):
            shape = [1 if self.one_in(3) else size for size in shape[self.randint(0, len(shape)) :]]
        if self.one_in(15):
            shape.insert(0, self.choice([0, 1, 1, 2]))
        if shape and self.races(15):
            shape[self.randrange(len(shape))] = self.randrange(4)
        return shape

    def lay_out(self, shape, make, may_expand=True):
        """A view, in some layout, of the flat tensor `make(count)`."""
        rank = len(shape)
        order, is_dense = list(range(rank)), not self.one_in(3)
        if self.one_in(3):
            self.shuffle(order)
        elif rank > 2 and self.one_in(3):
            order.append(order.pop(1))
        strides, span = [0] * rank, 1
        for axis in reversed(order):
            if shape[axis] <= 1 and self.one_in(4):
                strides[axis] = self.choice([0, 1, 2, 7, 1000])
            elif is_dense or not (may_expand and self.one_in(6)):
                strides[axis] = span * (1 if is_dense or span > 10**6 else self.choice([1, 1, 2]))
                span = strides[axis] * max(shape[axis], 1) + (not is_dense and self.one_in(4))
        offset = self.choice([0, 0, 1, 3])
        base = make(offset + span + 2)
        view = base.as_strided(shape, strides, offset)
        if view.is_complex() and self.one_in(6):
            view = view.conj()
        if view.dtype in REALS and self.one_in(20):
            view = view._neg_view()
        self.tensors += [view, base]
        return self.note(view)

    def tensor(self, shape, dtype, may_expand=True):
        def make(count):
            start = self.randrange(POOL // 2)
            piece = pool(dtype, self.kind)[start : start + min(count, POOL // 2 - 1)]
            return piece.repeat(-(-count // len(piece)))

        return self.lay_out(shape, make, may_expand)

    def target(self, shape, dtype):
        return self.tensor(shape, dtype, may_expand=not self.is_large)

    def mask(self, shape):
        if self.tensors and self.tensors[0].dtype == torch.bool and self.races(3):
            return self.alias(self.tensors[0], shape)
        share = self.choice([0, 0.03, 0.3, 0.5, 0.5, 0.7, 0.97, 1])
        dtype = self.choice([torch.uint8, torch.uint8, torch.float32]) if self.one_in(20) else torch.bool
        return self.lay_out(shape, lambda count: torch.tensor(self.bulk.random(count) < share, dtype=dtype))

    def integers(self, shape, size):
        low, high = -size if self.one_in(5) else 0, max(size, 1)
        if self.one_in(12):
            low, high = low - 1, high + 1
        dtype = self.choice(INTEGERS[:3]) if self.one_in(30) else self.choice(INTEGERS[3:])
        return self.lay_out(shape, lambda count: torch.tensor(self.bulk.integers(low, high, count)).to(dtype))

    def alias(self, x, shape):
        """A view of x's storage, if that is large enough."""
        room = x.untyped_storage().nbytes() // x.element_size() - math.prod(shape)
        if room < 0:
            return self.tensor(shape, x.dtype)
        strides = torch.empty(shape, device="meta").stride()
        return self.note(x.as_strided(shape, strides, self.randint(0, room)))

    def mask_for(self, x):
        return x if x.dtype == torch.bool and self.races(6) else self.mask(self.near(x.shape))

    def number(self):
        return self.note(self.choice(EDGES if self.one_in(2) else [0, 1, 3, True, 2.0]))

    def index(self, shape, may_repeat=True):
        """What goes between brackets. Most have one tensor."""
        items, axis = [], 0
        tensors = self.choice([1, 1, 1, 1, 1, 2, 3]) if not self.is_large else 1
        while axis < len(shape) and (tensors or self.one_in(2)):
            left = len(shape) - axis
            if self.one_in(12):
                items.append(self.choice([None, None, True, self.mask([])]) if not self.is_large else None)
            elif tensors and self.one_in(left):
                tensors -= 1
                if may_repeat and self.one_in(3):
                    sizes = self.choice([[self.randrange(9)], [shape[axis]], [1], [], [2, 3]])
                    items.append(self.integers(sizes, shape[axis]))
                    axis += 1
                else:
                    rank = self.randint(1, left)
                    sizes = shape[axis : axis + rank]
                    items.append(self.mask(self.near(sizes) if self.races(20) else sizes))
                    axis += rank
            elif Ellipsis not in items and self.one_in(5):
                return (*items, ..., *(each for each in self.rest(shape, axis, tensors)))
            else:
                items.append(self.plain_item(shape[axis]))
                axis += 1
        if not items or self.races(40):
            items.append(self.mask(self.choice([[], [1], [2]])))
        return tuple(items)

    def rest(self, shape, axis, tensors):
        last = shape[self.randrange(axis, len(shape)) :]
        return [self.mask(last)] if tensors else [self.plain_item(size) for size in last]

    def plain_item(self, size):
        whole = slice(None)
        single = self.randint(-size, size - (size > 0 and not self.one_in(10)))
        return self.choice([whole, whole, whole, slice(1, None), slice(None, None, 2), slice(0, 1), single])

    def with_out(self, function, x, *arguments):
        """The call, at times with an `out`: empty, fitting, unfitting or in x's memory."""
        if not self.one_in(3):
            return lambda: function(x, *arguments)
        like = attempt(lambda: function(x, *arguments), x)
        dtype = self.or_other(like.dtype)
        if self.one_in(3):
            out = self.note(torch.empty(self.choice([[0], [0], [2, 0]]), dtype=dtype))
            self.tensors.append(out)
        elif self.races(6):
            out = self.choice([x, self.alias(x, like.shape)])
            self.tensors.append(out)
        elif self.one_in(5):
            out = self.note(torch.zeros(like.numel() + 9, dtype=dtype)[2 : self.randint(2, 4)])
            self.tensors += [out, out._base] if out._base is not None else [out]
        else:
            out = self.target(like.shape, dtype)
        return lambda: function(x, *arguments, out=out)


def attempt(call, otherwise):
    try:
        return call()
    except (RuntimeError, IndexError, TypeError):
        return otherwise


def as_list(index):
    """The tensors of an index, as aten takes them."""
    return [each if isinstance(each, torch.Tensor) else None for each in index]


def get(draw):
    x = draw.tensor(draw.shape(), draw.dtype())
    index = draw.note(draw.index(x.shape))
    if draw.one_in(4):
        return draw.with_out(torch.ops.aten.index, x, as_list(index))
    return lambda: x[index]


def values_for(draw, x, index):
    shape = attempt(lambda: x[index].shape, [2])
    if draw.races(12):
        return draw.alias(x, shape)
    return draw.tensor([] if draw.one_in(8) else draw.near(shape), draw.or_other(x.dtype))


def put(draw):
    x = draw.target(draw.shape(), draw.dtype())
    index = draw.note(draw.index(x.shape, may_repeat=not draw.is_large))
    if x.dtype == torch.bool and draw.races(5):
        index = (draw.mask_for(x),)
    values = draw.number() if draw.one_in(4) else values_for(draw, x, index)
    return lambda: x.__setitem__(index, values)


def accumulate(draw):
    x = draw.target(draw.shape(), draw.dtype())
    index = as_list(draw.note(draw.index(x.shape, may_repeat=draw.races(4))))
    values = values_for(draw, x, tuple(slice(None) if each is None else each for each in index))
    function = draw.note(draw.choice([torch.ops.aten.index_put_, torch.ops.aten.index_put]))
    return lambda: function(x, index, values, True)


def backward(draw):
    x = draw.tensor(draw.shape(least=1), draw.choice(REALS + COMPLEXES))
    index = draw.note(draw.index(x.shape, may_repeat=not draw.is_large))
    mask = draw.mask(draw.near(x.shape))
    values, source = values_for(draw, x, index), draw.tensor([x.numel()], x.dtype)

    def assign(x, values):
        x = x.clone()
        x[index] = values
        return x

    calls = [
        (lambda x: x[index], x),
        (lambda x: x[index], x),
        (assign, x, values),
        (lambda x: x.masked_select(mask), x),
        (lambda x: x.masked_fill(mask, 2), x),
        (lambda x, source: x.masked_scatter(mask, source), x, source),
    ]
    function, *inputs = calls[draw.note(draw.randrange(len(calls)))]
    like = attempt(lambda: function(*inputs), x)
    gradient = draw.tensor(like.shape, like.dtype)

    def call():
        with torch.inference_mode(False):
            leaves = [each.detach().requires_grad_() for each in inputs]
            return torch.autograd.grad(function(*leaves), leaves, gradient)

    return call


def masked_select(draw):
    shape = draw.shape()
    x = draw.tensor(draw.near(shape) if draw.one_in(4) else shape, draw.dtype())
    return draw.with_out(torch.masked_select, x, draw.mask(shape) if draw.one_in(2) else draw.mask_for(x))


def nonzero(draw):
    x = draw.mask(draw.shape()) if draw.one_in(3) else draw.tensor(draw.shape(), draw.dtype())
    return (lambda: torch.where(x)) if draw.one_in(5) else draw.with_out(torch.nonzero, x)


def masked_fill(draw):
    x = draw.target(draw.shape(), draw.dtype())
    mask, value = draw.mask_for(x), draw.number()
    if draw.one_in(3):
        value = draw.alias(x, []) if draw.one_in(5) else draw.tensor([1] * draw.one_in(10), draw.dtype())
    function = draw.note(draw.choice([torch.Tensor.masked_fill_, torch.masked_fill]))
    return lambda: function(x, mask, value)


def masked_scatter(draw):
    x = draw.target(draw.shape(), draw.dtype())
    mask = draw.mask_for(x)
    shape = draw.choice([x.shape, x.shape, [x.numel() + 1], [int(mask.count_nonzero())], draw.near(x.shape)])
    source = draw.alias(x, shape) if draw.races(8) else draw.tensor(shape, draw.or_other(x.dtype))
    source = x if draw.races(20) else source
    function = draw.note(draw.choice([torch.Tensor.masked_scatter_, torch.masked_scatter]))
    return lambda: function(x, mask, source)


def index_select(draw):
    x = draw.tensor(draw.shape(), draw.dtype())
    rank = max(x.ndim, 1)
    dim = draw.note(draw.randint(-rank - 1, rank) if draw.one_in(10) else draw.randrange(-rank, rank))
    size = attempt(lambda: x.shape[dim], 1)
    shape = draw.choice([[size], [size], [draw.randrange(9)], [draw.randrange(9)], [1], [], [1, 2]])
    return draw.with_out(torch.index_select, x, dim, draw.integers(shape, size))


def channel_shuffle(draw):
    x = draw.tensor(draw.shape(least=draw.choice([2, 3, 4, 4, 4, 5])), draw.dtype())
    groups = draw.note(draw.choice([-1, 0, 1, 1, 2, 2, 2, 3, x.shape[1], x.shape[1]]))
    return lambda: torch.channel_shuffle(x, groups)


def comparison(draw):
    x = draw.tensor(draw.shape(), draw.choice([draw.dtype(), torch.float32, torch.float64]))
    function = draw.note(getattr(torch, draw.choice(COMPARISONS)))
    is_own = x.numel() > 0 and x.dtype in COMMON and draw.one_in(3)
    number = draw.note(x[(0,) * x.ndim].item()) if is_own else draw.number()
    return lambda: function(x, number)


def root(draw):
    """Of numbers whose roots are exact, so that PyTorch's values are Opsmith's too."""
    draw.kind = "exact"
    x = draw.target(draw.shape(), draw.or_other(draw.choice(REALS)))
    x = x._neg_view() if x.is_neg() else x
    name = draw.note(draw.choice(["sqrt", "rsqrt"]))
    return getattr(x, f"{name}_") if draw.one_in(4) else draw.with_out(getattr(torch, name), x)


# With the operators that each must get served.
FAMILIES = {
    get: {"index.Tensor", "index.Tensor_out"},
    put: {"_index_put_impl_", "masked_fill_.Scalar"},
    accumulate: {"_index_put_impl_"},
    backward: {"index.Tensor", "_index_put_impl_", "masked_scatter_", "masked_select"},
    masked_select: {"masked_select", "masked_select.out"},
    nonzero: {"nonzero", "nonzero.out"},
    masked_fill: {"masked_fill_.Scalar", "masked_fill_.Tensor"},
    masked_scatter: {"masked_scatter_"},
    index_select: {"index_select", "index_select.out"},
    channel_shuffle: {"channel_shuffle"},
    comparison: {f"{name}.Scalar" for name in COMPARISONS},
    root: {name + form for name in ("sqrt", "rsqrt") for form in ("", "_", ".out")},
}


@contextlib.contextmanager
def flushing_denormals():
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def summary(value):
    if isinstance(value, tuple):
        return f"[{', '.join(map(summary, value))}]"
    if isinstance(value, torch.Tensor):
        return f"{value.dtype}{list(value.shape)}/{value.stride()}+{value.storage_offset()}"
    return repr(value)


def cases(family, seeds, is_large=False):
    for seed in seeds:
        draw = Draw(f"{family.__name__} {seed}", is_large)
        modes = [torch.inference_mode] * draw.one_in(4) + [flushing_denormals] * draw.races(8)
        call = family(draw)
        for mode in modes:
            call = mode()(call)
        notes = [*map(summary, draw.notes), *(mode.__name__ for mode in modes)]
        yield Case(f"{family.__name__}, seed {seed}: {'; '.join(notes)}", call, draw.tensors)
