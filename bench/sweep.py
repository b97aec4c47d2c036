"""A search for cliffs: many operators over layouts, row lengths, dtypes and gradients, each beside the faster
of NumPy and PyTorch. All contenders write the same layout, into an `out` wherever they take one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np
import opsmith
import torch
from torch import Tensor

from bench.timing import Cell, Contender, race

COUNT = 1 << 21
ROW_LENGTHS = [4, 16, 1024]
# Of the input, and of the output. F is Fortran order, and sliced is every other column of a C array.
LAYOUTS = {"C": ("C", "C"), "F": ("F", "F"), "F to C": ("F", "C"), "sliced": ("sliced", "C")}
OTHER_DTYPES = ["uint8", "float16", "bfloat16", "float64"]
CAST_DTYPES = ["uint8", "int64", "bfloat16", "float32", "float64", "complex64", "complex128"]
ROOT_DTYPES = ["float16", "bfloat16", "float32", "float64", "complex64"]

Race = dict[str, Contender]


def native(tensor: Tensor) -> Any:
    """An array over the same memory, unless NumPy lacks the dtype."""
    return tensor if tensor.dtype == torch.bfloat16 else tensor.numpy()


def laid_out(tensor: Tensor, layout: str) -> Tensor:
    """A copy."""
    rows, columns = tensor.shape
    strides = {"C": (columns, 1), "F": (1, rows), "sliced": (2 * columns, 2)}[layout]
    memory = np.zeros(2 * tensor.numel() * tensor.element_size(), np.uint8)  # NumPy asks for huge pages
    return torch.from_numpy(memory).view(tensor.dtype).as_strided(tensor.shape, strides).copy_(tensor)


@dataclass(frozen=True)
class Data:
    """Values are small positive integers, which every dtype holds."""

    dtype: str
    columns: int
    layout: str = "C"
    count: int = COUNT

    @property
    def shape(self) -> tuple[int, int]:
        return self.count // self.columns, self.columns

    def resized(self, dim: int, size: int) -> tuple[int, int]:
        return (size, self.columns) if dim == 0 else (self.shape[0], size)

    def values(self, shape: tuple[int, int] | None = None, seed: int = 0, side: int = 0) -> Tensor:
        drawn = np.random.default_rng(seed).integers(1, 100, shape or self.shape, np.uint8)
        return laid_out(torch.from_numpy(drawn).to(getattr(torch, self.dtype)), LAYOUTS[self.layout][side])

    def out(self, shape: tuple[int, int] | None = None) -> Tensor:
        return self.values(shape, seed=1, side=1)

    def mask(self, dim: int | None, share: float) -> Tensor:
        """Along one axis, or with None, of every element."""
        size = self.count if dim is None else self.shape[dim]
        drawn = np.zeros(size, bool)
        drawn[np.random.default_rng(2).choice(size, max(round(share * size), 1), replace=False)] = True
        mask = torch.from_numpy(drawn)
        return mask if dim is not None else laid_out(mask.view(self.shape), LAYOUTS[self.layout][1])

    def index(self, dim: int, repeats: bool = True) -> Tensor:
        size, random = self.shape[dim], np.random.default_rng(3)
        return torch.from_numpy(
            random.integers(0, size, size) if repeats else random.permutation(size)[::2].copy()
        )


Form = Callable[..., Any]
"""One library's way to do the work. It takes the operands, and gives the result."""


def bound(form: Form, *operands: Any) -> Contender:
    return lambda _: form(*operands)


def contenders(ours: Form, by_numpy: Form, by_torch: Form, *tensors: Tensor, turns: bool = False) -> Race:
    """The last tensor is copied for each, so that it may be written. If `turns`, the peers get the transposes
    of Fortran arrays, since they are quickest in row-major order."""

    def operands(turned: bool) -> list[Tensor]:
        *inputs, last = tensors
        if last.dim() == 2 and min(last.stride()) == 1:
            last = laid_out(last, "C" if last.is_contiguous() else "F")
        return [each.t() if turned else each for each in (*inputs, last)]

    def peer(form: Form, *arguments: Any) -> Contender:
        return (lambda _: form(*arguments).T) if turns else bound(form, *arguments)

    found = {"opsmith": bound(ours, *map(native, operands(False))), "torch": peer(by_torch, *operands(turns))}
    if all(each.dtype != torch.bfloat16 for each in tensors):
        found["numpy"] = peer(by_numpy, *map(native, operands(turns)))
    return found


def along(d: Data, dim: int, ours: Form, by_numpy: Form, by_torch: Form, *tensors: Tensor) -> Race:
    """For forms that take the axis first."""
    turns = d.layout == "F"
    theirs = 1 - dim if turns else dim
    forms = partial(ours, dim), partial(by_numpy, theirs), partial(by_torch, theirs)
    return contenders(*forms, *tensors, turns=turns)


def assigned(out: Any, dim: int, index: Any, values: Any) -> Any:
    out[(*[slice(None)] * dim, index)] = values
    return out


def index_select(d: Data, dim: int) -> Race:
    return along(
        d,
        dim,
        lambda dim, x, index, out: opsmith.index_select(x, dim, index, out=out),
        lambda dim, x, index, out: x.take(index, dim, out, "clip"),  # "raise" would go through a copy
        lambda dim, x, index, out: torch.index_select(x, dim, index, out=out),
        *(d.values(), d.index(dim), d.out()),
    )


def index_copy(d: Data, dim: int) -> Race:
    index = d.index(dim, repeats=False)
    return along(
        d,
        dim,
        lambda dim, source, index, x: opsmith.index_copy(x, dim, index, source, out=x),
        lambda dim, source, index, x: assigned(x, dim, index, source),
        lambda dim, source, index, x: x.index_copy_(dim, index, source),
        *(d.values(d.resized(dim, len(index))), index, d.out()),
    )


def compress(d: Data, dim: int) -> Race:
    mask = d.mask(dim, 0.5)
    return along(
        d,
        dim,
        lambda dim, x, mask, out: opsmith.compress(x, mask, dim, out=out),
        lambda dim, x, mask, out: x.take(np.flatnonzero(mask), dim, out, "clip"),
        lambda dim, x, mask, out: torch.index_select(x, dim, mask.nonzero()[:, 0], out=out),
        *(d.values(), mask, d.out(d.resized(dim, int(mask.sum())))),
    )


def uncompress(d: Data, dim: int) -> Race:
    mask = d.mask(dim, 0.5)
    return along(
        d,
        dim,
        lambda dim, x, mask, out: opsmith.uncompress(x, mask, dim, out=out),
        lambda dim, x, mask, out: assigned(assigned(out, 0, ..., 0), dim, np.flatnonzero(mask), x),
        lambda dim, x, mask, out: out.zero_().index_copy_(dim, mask.nonzero()[:, 0], x),
        *(d.values(d.resized(dim, int(mask.sum()))), mask, d.out()),
    )


def masked_select(d: Data, dim: int, share: float) -> Race:
    """The peers index the one axis, and broadcast nothing."""

    def by_numpy(x: Any, mask: Any) -> Any:
        return (x.compress(mask, dim) if x.flags.c_contiguous else x[(*[slice(None)] * dim, mask)]).ravel()

    return contenders(
        lambda x, mask: opsmith.masked_select(x, mask if dim else mask[:, None]),
        by_numpy,
        lambda x, mask: x.index_select(dim, mask.nonzero()[:, 0]).view(-1),
        *(d.values(), d.mask(dim, share)),
    )


def fill_entries(d: Data, dim: int) -> Race:
    return along(
        d,
        dim,
        lambda dim, mask, x: opsmith.masked_fill(x, mask if dim else mask[:, None], 0, out=x),
        lambda dim, mask, x: assigned(x, dim, mask, 0),
        lambda dim, mask, x: x.index_fill_(dim, mask.nonzero()[:, 0], 0),
        *(d.mask(dim, 0.02), d.out()),
    )


def fill_elements(d: Data) -> Race:
    return contenders(
        lambda mask, x: opsmith.masked_fill(x, mask, 0, out=x),
        lambda mask, x: assigned(x, 0, mask, 0),
        lambda mask, x: x.masked_fill_(mask, 0),
        *(d.mask(None, 0.02), d.out()),
        turns=d.layout == "F",
    )


def add(d: Data, dim: int) -> Race:
    """The second operand is broadcast along dim."""
    return contenders(
        lambda x, y, out: opsmith.add(x, y, out=out),
        np.add,
        lambda x, y, out: torch.add(x, y, out=out),
        *(d.values(), d.out(d.resized(dim, 1)), d.out()),
    )


def reduction(d: Data, name: str, dim: int | None) -> Race:
    ours, theirs = getattr(opsmith, name), getattr(torch, name)
    axes = () if dim is None else (dim,)
    x = d.values()
    if name == "sum" and d.dtype == "float16":  # or it would overflow
        x *= 2**-12
    found: Race = {"opsmith": bound(ours, native(x), *axes), "torch": bound(theirs, x, *axes)}
    if d.dtype != "bfloat16" and (name, d.dtype) != ("sum", "float16"):  # NumPy's sums of fp16 stall
        found["numpy"] = bound(getattr(np, name), x.numpy(), *axes)
    return found


def ordered(d: Data, name: str, dim: int) -> Race:
    """Only the values are compared, since the peers' ties go anywhere."""
    x, k = d.values(), () if name == "sort" else (2,)
    ours, theirs = getattr(opsmith, name), getattr(torch, name)
    return {
        "opsmith": bound(lambda x: ours(x, *k, dim)[0], native(x)),
        "torch": lambda _: theirs(x, *k, dim)[0],
    }


def looked_up(d: Data, name: str) -> Race:
    table = torch.arange(0, 100, 3).to(getattr(torch, d.dtype))
    forms = (getattr(library, name) for library in (opsmith, np, torch))
    return contenders(*forms, *((d.values(), table) if name == "isin" else (table, d.values())))


def distinct(d: Data) -> Race:
    return contenders(opsmith.unique, np.unique, torch.unique, d.values())


def by_element(d: Data, name: str, dim: int) -> Race:
    index = torch.from_numpy(np.random.default_rng(3).integers(0, d.shape[dim], d.shape))
    index = d.index(dim) if name == "index_add" else laid_out(index, LAYOUTS[d.layout][0])
    others = {
        "gather": (),
        "index_add": (d.values(seed=5) // 98,),
        "scatter_reduce": (d.values(seed=5), "amax"),
    }[name]
    arguments = (d.values(), dim, index, *others)
    own = [native(each) if isinstance(each, Tensor) else each for each in arguments]
    return {"opsmith": bound(getattr(opsmith, name), *own), "torch": bound(getattr(torch, name), *arguments)}


def cast(d: Data, dtype: str) -> Race:
    def by_numpy(x: Any, out: Any) -> Any:
        return assigned(out, 0, ..., x if out.dtype.kind == "c" else x.real)

    return contenders(
        lambda x, out: opsmith.cast(x, dtype, out=out),
        by_numpy,
        lambda x, out: out.copy_(x if out.is_complex() else x.real),
        *(d.values(), Data(dtype, d.columns, d.layout).out()),
    )


def gradient(d: Data, ours: Form, by_torch: Form, x: Tensor, *others: Any) -> Race:
    """By x, through autograd on both sides. The layout is that of the gradient that comes in."""
    x = x.contiguous().requires_grad_()
    results = {"opsmith": ours(x, *others), "torch": by_torch(x, *others)}
    shape = results["torch"].shape
    grad = d.values(shape if len(shape) == 2 else (shape.numel(), 1), seed=4).view(shape)

    def by_x(result: Tensor) -> Tensor:
        return torch.autograd.grad(result, x, grad, retain_graph=True)[0]

    return {name: bound(by_x, result) for name, result in results.items()}


def named_gradient(d: Data, name: str, *others: Any) -> Race:
    return gradient(d, getattr(opsmith, name), getattr(torch, name), d.values(), *others)


def index_gradient(d: Data, dim: int) -> Race:
    return named_gradient(d, "index_select", dim, d.index(dim))


def rows_gradient(d: Data, name: str) -> Race:
    mask = d.mask(0, 0.5)
    shape, given = (-1, mask[:, None]) if name == "masked_select" else ((-1, d.columns), mask)
    return gradient(
        d,
        lambda x: getattr(opsmith, name)(x, given),
        lambda x: x.index_select(0, mask.nonzero()[:, 0]).view(shape),
        d.values(),
    )


def factor_gradient(d: Data, dim: int) -> Race:
    """The factor is broadcast along dim."""
    return gradient(d, opsmith.mul, torch.mul, d.values(d.resized(dim, 1)), d.values())


Work = Callable[[Data], Race]


def on_each_axis(name: str, work: Callable[..., Race], **more: Any) -> dict[str, Work]:
    return {f"{name}, dim {dim}": partial(work, dim=dim, **more) for dim in (0, 1)}


# These write an `out`, or work in place.
WRITING: dict[str, Work] = {
    **on_each_axis("index_select", index_select),
    **on_each_axis("index_copy in place", index_copy),
    **on_each_axis("compress", compress),
    **on_each_axis("uncompress", uncompress),
    **on_each_axis("add, broadcast", add),
}
IN_PLACE: dict[str, Work] = {
    **on_each_axis("masked_fill in place, 2%", fill_entries),
    "masked_fill in place, 2% of elements": fill_elements,
}
# These allocate their results.
READING: dict[str, Work] = {
    **on_each_axis("masked_select, 1%", masked_select, share=0.01),
    **on_each_axis("masked_select, 50%", masked_select, share=0.5),
    **{
        f"{name}, {'all axes' if dim is None else f'dim {dim}'}": partial(reduction, name=name, dim=dim)
        for name, dim in product(["sum", "amax", "argmin", "all"], [0, 1, None])
    },
}
ORDER: dict[str, Work] = {
    **on_each_axis("sort", partial(ordered, name="sort")),
    **on_each_axis("topk", partial(ordered, name="topk")),
    **on_each_axis("kthvalue", partial(ordered, name="kthvalue")),
    **on_each_axis("gather", partial(by_element, name="gather")),
    **on_each_axis("index_add", partial(by_element, name="index_add")),
    **on_each_axis("scatter_reduce", partial(by_element, name="scatter_reduce")),
    **{name: partial(looked_up, name=name) for name in ("isin", "searchsorted")},
    "unique": distinct,
}
GRADIENTS: dict[str, Work] = {
    **on_each_axis("gradient of index_select", index_gradient),
    **on_each_axis("gradient of mul, broadcast", factor_gradient),
    "gradient of compress": partial(rows_gradient, name="compress"),
    "gradient of masked_select": partial(rows_gradient, name="masked_select"),
}


def grid() -> Iterator[tuple[str, Data, Work]]:
    for works, layouts, dtypes in [
        (WRITING, list(LAYOUTS), OTHER_DTYPES),
        (IN_PLACE, ["C", "F"], OTHER_DTYPES),
        (READING, ["C", "F", "sliced"], OTHER_DTYPES),
        (ORDER, ["C", "F"], ["bfloat16"]),
        (GRADIENTS, ["C", "F"], ["bfloat16"]),
    ]:
        for name, work in works.items():
            for layout, columns in product(layouts, ROW_LENGTHS):
                yield name, Data("float32", columns, layout), work
            for dtype in dtypes:
                yield name, Data(dtype, 16), work
    for dtype, columns, count in product(["float32", "bfloat16"], [1, 64], [COUNT, 10 * COUNT]):
        yield (
            "gradient of index_select, dim 0",
            Data(dtype, columns, count=count),
            partial(index_gradient, dim=0),
        )
    for name, dtype in product(["sqrt", "rsqrt"], ROOT_DTYPES):
        yield f"gradient of {name}", Data(dtype, 1024), partial(named_gradient, name=name)
    for source, dtype in [*permutations(CAST_DTYPES, 2), ("int16", "bool"), ("float32", "bool")]:
        yield f"cast to {dtype}", Data(source, 1024), partial(cast, dtype=dtype)


def agrees(rounds: bool, name: str, result: Any, expected: Tensor) -> bool:
    """Where the work rounds, the peers do so at every step, and in the values' own precision."""
    got = result if isinstance(result, Tensor) else torch.from_numpy(np.asarray(result))
    if got.shape != expected.shape:
        return False
    if got.dtype != expected.dtype:  # NumPy's sums of uint8 are unsigned
        got = got.to(expected.dtype)
    tolerance = 0.03 if expected.element_size() == 2 else 1e-3
    return bool(torch.equal(got, expected) or (rounds and torch.allclose(got, expected, tolerance, 0)))


def measure(name: str, data: Data, work: Work) -> Cell:
    found = work(data)
    rounds = name.startswith(("sum", "gradient"))
    seconds = race(found, found["torch"](0).clone(), agrees=partial(agrees, rounds))
    return Cell("sweep", name, f"{data.dtype} {data.shape} {data.layout}", seconds)


def sweep() -> Iterator[Cell]:
    return (measure(*each) for each in grid())
