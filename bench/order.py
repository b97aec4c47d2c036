"""Sorting, searching and scattering, beside the fastest of NumPy, PyTorch, Polars and pandas, stable or not.

Every size, dtype, kind of data and shape meets every other at least once, in turns. pandas sorts through
NumPy, and so takes part only where it has a method of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import opsmith
import pandas as pd
import polars as pl
import torch

from bench.native import call_seconds
from bench.timing import Cell, race

SIZES = [10**power for power in range(3, 8)]
FLOATS, INTEGERS = ["float32", "float64", "float16"], ["int64", "int16", "int32"]
KINDS = ["uniform", "skewed", "tied", "nearly sorted", "mostly least"]
SHAPES = [((125_000, 8), 1), ((10_000, 100), 1), ((20, 50_000), 1), ((1000, 1000), 0)]

Form = Callable[..., Any]


@dataclass(frozen=True)
class Data:
    kind: str
    dtype: str
    shape: tuple[int, ...]
    dim: int = 0

    def __str__(self) -> str:
        return f"{self.kind} {self.dtype} {self.shape}{f' dim {self.dim}' * (len(self.shape) > 1)}"

    @property
    def length(self) -> int:
        return self.shape[self.dim]

    def draw(self, seed: int) -> Any:
        """The least value is -inf, as in masked logits, or else the least integer."""
        random, is_float = np.random.default_rng(seed), self.dtype in FLOATS
        least, most = (-1000, 1000) if is_float else (np.iinfo(self.dtype).min, np.iinfo(self.dtype).max)
        if self.kind == "skewed":
            return np.minimum(random.lognormal(3, 2.5, self.shape), 30_000 if is_float else most / 2).astype(
                self.dtype
            )
        draw: Any = random.uniform if is_float else random.integers
        if self.kind == "tied":
            return random.choice(draw(least, most, 100).astype(self.dtype), self.shape)
        x = draw(least, most, self.shape).astype(self.dtype)
        if self.kind == "nearly sorted":
            return np.where(random.random(self.shape, np.float32) < 0.01, x, np.sort(x, self.dim))
        if self.kind == "mostly least":
            x[random.random(self.shape, np.float32) < 0.9] = -np.inf if is_float else least
        return x


@dataclass
class Work:
    """`draw` takes a seed, and gives the arrays. Each form takes them in the kind of the library that its
    name starts with. The first peer's result is the one expected. That is never NumPy's
    vector sort, which with AVX-512 leaves some tied float16 out of order."""

    name: str
    data: str
    draw: Callable[[int], Sequence[Any]]
    ours: Form
    peers: dict[str, Form]
    in_c: tuple[Any, ...] = field(default=())
    """The operator and its attributes."""


def own_kind(library: str, array: Any) -> Any:
    if library == "torch":
        return (
            torch.from_numpy(array)
            if array.flags.writeable
            else torch.from_numpy(array[:, 0].copy())[:, None].expand(array.shape)
        )
    if library == "polars":
        return pl.Series("x", array) if array.ndim == 1 else pl.DataFrame(array, orient="row")
    if library == "pandas":
        return pd.Series(array) if array.ndim == 1 else pd.DataFrame(array)
    return array


def contenders_of(work: Work) -> tuple[dict[str, Callable[[int], Any]], list[Sequence[Any]]]:
    first = work.draw(0)
    inputs = [first, *map(work.draw, range(1, min(16, 10**6 // max(each.size for each in first))))]

    def bound(name: str, form: Form) -> Callable[[int], Any]:
        own = [[own_kind(name.split()[0], each) for each in arrays] for arrays in inputs]
        return lambda number: form(*own[number])

    return {name: bound(name, form) for name, form in (work.peers | {"opsmith": work.ours}).items()}, inputs


def measure(group: str, work: Work) -> Cell:
    contenders, inputs = contenders_of(work)
    kept: dict[str, list[Any]] = {}

    def agrees(name: str, result: Any, _: Any) -> bool:
        """The other peers may order ties otherwise, or round a sum at every step."""
        if not kept or name == "opsmith":
            kept[name] = [np.asarray(each) for each in (result if isinstance(result, tuple) else (result,))]
        return name != "opsmith" or all(map(np.array_equal, *kept.values()))

    cell = Cell(group, work.name, work.data, race(contenders, None, len(inputs), agrees, rounds=3))
    cell.c_seconds = call_seconds(work.in_c[0], inputs, work.in_c[1:], kept["opsmith"])
    return cell


def long_rows() -> Iterator[Data]:
    for (i, size), (j, kind), dtypes in product(enumerate(SIZES), enumerate(KINDS), [FLOATS, INTEGERS]):
        yield Data(kind, dtypes[(i + j) % 3], (size,))


def all_shapes() -> Iterator[Data]:
    yield from long_rows()
    for (i, (shape, dim)), (j, kind), dtypes in product(
        enumerate(SHAPES), enumerate(KINDS), [FLOATS, INTEGERS]
    ):
        yield Data(kind, dtypes[(i + j) % 3], shape, dim)


def on(d: Data, name: str, ours: Form, peers: dict[str, Form], *in_c: Any) -> Work:
    """The libraries of tables get what they can hold."""
    takes_tables = (len(d.shape) == 1 or name.endswith("rows")) and d.dtype != "float16"
    peers = {key: form for key, form in peers.items() if takes_tables or key[0] != "p"}
    return Work(name, str(d), lambda seed: [d.draw(seed)], ours, peers, in_c)


def taken(x: Any, indices: Any, dim: int) -> tuple[Any, Any]:
    return x.take(indices) if x.ndim == 1 else np.take_along_axis(x, indices, dim), indices


def sorts(d: Data) -> Iterator[Work]:
    dim = d.dim
    orders: dict[str, Form] = {
        "numpy stable": lambda x: x.argsort(dim, "stable"),
        "numpy": lambda x: x.argsort(dim),
        "torch": lambda x: x.argsort(dim),
        "polars": lambda x: x.arg_sort(),
    }
    yield on(d, "argsort", lambda x: opsmith.argsort(x, dim), orders, "argsort", dim)
    peers: dict[str, Form] = {
        "numpy stable": lambda x: taken(x, x.argsort(dim, "stable"), dim),
        "numpy": lambda x: taken(x, x.argsort(dim), dim),
        "torch": lambda x: x.sort(dim),
        "polars": lambda x: (x.gather(order := x.arg_sort()), order),
    }
    yield on(d, "sort", lambda x: opsmith.sort(x, dim), peers, "sort", dim)


def groupings(d: Data) -> Iterator[Work]:
    inverses: dict[str, Form] = {
        "numpy": partial(np.unique, return_inverse=True),
        "torch": partial(torch.unique, return_inverse=True),
        "pandas": lambda x: x.factorize(sort=True),
        "polars": lambda x: (x.unique().sort(), x.rank("dense")),
    }
    yield on(d, "inverse", partial(opsmith.unique, return_inverse=True), inverses, "unique", 0, 1, 0)
    counts: dict[str, Form] = {
        "torch": partial(torch.unique, return_counts=True),
        "numpy": partial(np.unique, return_counts=True),
        "pandas": lambda x: x.value_counts(sort=False).sort_index(),
        "polars": lambda x: x.value_counts().sort("x"),
    }
    yield on(d, "counts", partial(opsmith.unique, return_counts=True), counts, "unique", 0, 0, 1)
    if d.dtype == "float16" or d.length > 10**6:  # whose rows the peers take seconds over
        return
    rows: dict[str, Form] = {
        "numpy": partial(np.unique, axis=0),
        "pandas": lambda x: x.drop_duplicates().sort_values(list(x.columns)),
        "polars": lambda x: x.unique().sort(pl.all()),
    }
    columns = 2 if d.dtype in INTEGERS else 5
    d = replace(d, shape=(d.length // columns, columns))
    yield on(d, "rows", partial(opsmith.unique, dim=0), rows, "unique", 0, 0, 0, 0)


def distinct_of_sorted(x: Any, kind: Any = None) -> Any:
    x = np.sort(x, kind=kind)
    is_new = np.ones(len(x), bool)
    np.not_equal(x[1:], x[:-1], out=is_new[1:])
    return x[is_new]


def values_alone(d: Data) -> Iterator[Work]:
    """NumPy's partition gives no index, and Opsmith's kthvalue does."""
    k, dim = (d.length + 1) // 2, d.dim
    if len(d.shape) == 1:
        ways: dict[str, Form] = {
            "numpy stable": partial(distinct_of_sorted, kind="stable"),
            "numpy": distinct_of_sorted,
        }
        yield on(d, "unique", opsmith.unique, ways, "unique", 0, 0, 0)
    peers: dict[str, Form] = {"numpy": lambda x: np.partition(x, k - 1, dim).take(k - 1, dim)}
    yield on(d, "median", lambda x: opsmith.kthvalue(x, k, dim), peers, "kthvalue", k, dim)


def greatest_by_numpy(x: Any, k: int, dim: int) -> tuple[Any, Any]:
    if k == 1:
        return taken(x, x.argmax(dim, keepdims=True), dim)
    values, indices = taken(x, np.flip(x.argpartition(-k, dim), dim)[(*[slice(None)] * dim, slice(k))], dim)
    values, order = taken(values, np.flip(values.argsort(dim), dim), dim)
    return values, taken(indices, order, dim)[0]


def greatest(d: Data) -> Iterator[Work]:
    dim = d.dim
    for k in sorted({1, min(10, d.length // 4), max(d.length // 100, 1), d.length // 2}):
        peers: dict[str, Form] = {
            "numpy": lambda x, k=k: greatest_by_numpy(x, k, dim)[0],
            "torch": lambda x, k=k: x.topk(k, dim),
            "polars": lambda x, k=k: (
                x.to_frame().with_row_index().sort("x", descending=True).head(k)
                if 4 * k > len(x)
                else x.to_frame().with_row_index().top_k(k, by="x")
            ),
        }
        yield on(d, f"top {k}", lambda x, k=k: opsmith.topk(x, k, dim), peers, "topk", k, dim)


def sequence_and_queries(sequence: Data, queries: Data, seed: int) -> list[Any]:
    return [np.sort(sequence.draw(seed + 99), kind="stable"), queries.draw(seed)]


def values_and_members(d: Data, count: int, seed: int) -> list[Any]:
    x = d.draw(seed)
    return [x, x[:: len(x) // count].copy()]


def lookups(d: Data) -> Iterator[Work]:
    searches: dict[str, Form] = {
        "numpy": np.searchsorted,
        "torch": torch.searchsorted,
        "polars": pl.Series.search_sorted,
    }
    tests: dict[str, Form] = {
        "numpy": np.isin,
        "torch": torch.isin,
        "pandas": pd.Series.isin,
        "polars": lambda x, members: x.is_in(members.implode()),
    }
    for count in sorted({10, 1000, d.length // 10}):
        table = replace(d, shape=(count,))
        work = on(d, f"searchsorted in {count}", opsmith.searchsorted, searches, "searchsorted")
        yield replace(work, draw=partial(sequence_and_queries, table, d))
        work = on(d, f"isin {count}", opsmith.isin, tests, "isin")
        yield replace(work, draw=partial(values_and_members, d, count))


def added_at(x: Any, index: Any, source: Any, fold: Any = np.add) -> Any:
    x = x.copy()
    fold.at(x, index, source)
    return x


def scatters(size: int, width: int, dtype: str, kind: str) -> Iterator[Work]:
    """The table has a tenth as many rows as there are terms. Its values are small integers, so that
    every order of summing agrees."""
    count = max(size // width, 10)
    rows, tail = count // 10, (width,) * (width > 1)

    def draw(seed: int, by_element: bool, is_within_rows: bool = False) -> list[Any]:
        random = np.random.default_rng(seed)
        drawn = random.random((count, width) if is_within_rows else count) ** (4 if kind == "skewed" else 1)
        index = (drawn * (width if is_within_rows else rows)).astype(np.int64)
        index = np.sort(index, -1) if kind == "nearly sorted" else index
        if by_element and index.ndim == 1 and tail:
            index = np.broadcast_to(index[:, None], (count, width))
        x, source = (
            random.integers(-1, 2, (n, *tail)).astype(dtype)
            for n in (count if is_within_rows else rows, count)
        )
        return [x, index, source]

    def work(name: str, ours: Form, peers: dict[str, Form], drawn: Any, *in_c: Any) -> Work:
        return Work(name, f"{kind} {dtype} {(count, width)}", drawn, ours, peers, in_c)

    def first_column(index: Any) -> Any:
        return index[:, 0] if tail else index

    peers: dict[str, Form] = {
        "torch": lambda x, index, source: x.index_add(0, index, source),
        "numpy": added_at,
    }
    yield work(
        "index_add",
        lambda x, i, source: opsmith.index_add(x, 0, i, source),
        peers,
        partial(draw, by_element=False),
        "index_add",
        0,
    )
    for dim in range(1 + bool(tail)):
        drawn, where = (
            partial(draw, by_element=True, is_within_rows=dim == 1),
            ["of rows", "within rows"][dim],
        )
        for reduce, fold in [("sum", np.add), ("amax", np.maximum)]:
            peers = {
                "torch": lambda x, i, source, dim=dim, reduce=reduce: x.scatter_reduce(dim, i, source, reduce)
            }
            if not tail:
                peers["numpy"] = partial(added_at, fold=fold)
            yield work(
                f"scatter {reduce} {where}",
                lambda x, i, source, dim=dim, reduce=reduce: opsmith.scatter_reduce(
                    x, dim, i, source, reduce
                ),
                peers,
                drawn,
                "scatter_reduce",
                dim,
                reduce,
            )
        peers = {
            "torch": lambda x, index, dim=dim: x.gather(dim, index),
            "numpy": partial(np.take_along_axis, axis=1)
            if dim
            else lambda x, index: x.take(first_column(index), 0),
        }
        yield work(
            f"gather {where}",
            lambda x, index, dim=dim: opsmith.gather(x, dim, index),
            peers,
            lambda seed, drawn=drawn: drawn(seed)[:2],
            "gather",
            dim,
        )


def scattering() -> Iterator[Work]:
    dtypes = ["float32", "float64", "int64", "float32", "float16", "int32"]
    for (i, size), (j, width) in product(enumerate(SIZES), enumerate([1, 4, 16, 64, 256])):
        yield from scatters(
            size, width, dtypes[(i + j) % 6], ["uniform", "skewed", "nearly sorted"][(i + 2 * j) % 3]
        )


def least(d: Data) -> Iterator[Work]:
    dim = d.dim
    peers: dict[str, Form] = {
        "numpy": lambda x: x.argmin(dim),
        "torch": lambda x: x.argmin(dim),
        "polars": pl.Series.arg_min,
    }
    yield on(d, "argmin", lambda x: opsmith.argmin(x, dim), peers, "argmin", dim)


def truths() -> Iterator[Work]:
    """Polars keeps bools as bits with a count of the true ones, and so reads nothing."""
    shapes = [((size,), 0) for size in SIZES] + SHAPES
    for (i, (shape, dim)), name, share in product(enumerate(shapes), ["any", "all"], [0, 0.001, 0.3]):

        def draw(
            seed: int, shape: Any = shape, share: float = share, i: int = i, name: str = name
        ) -> list[Any]:
            decides = np.random.default_rng(seed).random(shape, np.float32) < share
            return [
                (decides if name == "any" else ~decides).astype(
                    "float32" if (i + len(name) + (share > 0)) % 3 == 0 else "bool"
                )
            ]

        peers: dict[str, Form] = {
            each: lambda x, name=name, dim=dim: getattr(x, name)(dim) for each in ("numpy", "torch")
        }
        data = f"{share:.1%} decide, {draw(0)[0].dtype} {shape} dim {dim}"
        yield Work(name, data, draw, partial(getattr(opsmith, name), dim=dim), peers, (name, [dim]))


def each_of(works: Callable[[Data], Iterator[Work]], data: Callable[[], Iterator[Data]]) -> Iterator[Work]:
    return (work for each in data() for work in works(each))


WORKS: dict[str, Callable[[], Iterator[Work]]] = {
    "sort": partial(each_of, sorts, all_shapes),
    "grouping": partial(each_of, groupings, long_rows),
    "values_alone": partial(each_of, values_alone, all_shapes),
    "topk": partial(each_of, greatest, all_shapes),
    "lookups": partial(each_of, lookups, long_rows),
    "scattering": scattering,
    "finding": lambda: iter([*each_of(least, all_shapes), *truths()]),
}


def cells(group: str) -> Iterator[Cell]:
    return (measure(group, work) for work in WORKS[group]())
