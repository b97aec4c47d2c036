"""masked_select and cond_take."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import opsmith
import polars as pl
import pyarrow as pa
import torch
from numpy.typing import NDArray

from bench.native import copy_seconds, library
from bench.timing import Cell, Contender, race

DTYPES = ["uint8", "int16", "float32", "float64"]
PERCENTS = [1, 10, 50, 90, 99]
POWERS = [16, 20, 25]
MEAN_RUN = 256

rng = np.random.default_rng(0)


@cache
def values(dtype: str, power: int) -> NDArray[Any]:
    return np.resize(rng.integers(0, 255, 100_003).astype(dtype), 1 << power)


def random_mask(size: int, percent: int) -> NDArray[Any]:
    return rng.integers(0, 100, size, np.uint8) < percent


def clustered_mask(size: int, percent: int) -> NDArray[Any]:
    """Runs of random length, each true with that chance."""
    lengths = rng.integers(1, 2 * MEAN_RUN, 2 * size // MEAN_RUN)
    return np.repeat(random_mask(len(lengths), percent), lengths)[:size].copy()


def mask_count(power: int) -> int:
    return 16 if power <= 16 else 8 if power <= 20 else 2


def label(dtype: str, power: int) -> str:
    return f"{dtype}, 2^{power}"


def as_bits(mask: NDArray[Any]) -> Any:
    return pa.Array.from_buffers(
        pa.bool_(), len(mask), [None, pa.py_buffer(np.packbits(mask, bitorder="little"))]
    )


def flat_peers(x: NDArray[Any], masks: list[NDArray[Any]]) -> dict[str, Contender]:
    """Polars and Arrow get their masks already packed into bits."""
    series, array = pl.Series(x), pa.array(x)
    packed = list(map(as_bits, masks))
    packed_series = [pl.Series(m) for m in packed]
    return {
        "numpy x[m]": lambda i: x[masks[i]],
        "numpy compress": lambda i: x.compress(masks[i]),
        "polars": lambda i: series.filter(packed_series[i]),
        "arrow": lambda i: array.filter(packed[i]),
    }


def along_axis(axis: int, x: NDArray[Any], masks: list[NDArray[Any]]) -> dict[str, Contender]:
    """NumPy need not broadcast: it can take whole rows or columns."""
    lines = [m.ravel() for m in masks]
    return {
        "numpy x[m]": lambda i: (x[lines[i]] if axis == 0 else x[:, lines[i]]).ravel(),
        "numpy compress": lambda i: x.compress(lines[i], axis).ravel(),
    }


def transposed_peers(x: NDArray[Any], masks: list[NDArray[Any]]) -> dict[str, Contender]:
    return {"numpy x[m]": lambda i: x[masks[i]], "numpy compress": lambda i: x.compress(masks[i].ravel())}


def race_selection(
    x: NDArray[Any], masks: list[NDArray[Any]], peers: dict[str, Contender]
) -> dict[str, float]:
    tensor, mask_tensors = torch.from_numpy(x), [torch.from_numpy(m) for m in masks]
    contenders: dict[str, Contender] = {
        "opsmith": lambda i: opsmith.masked_select(x, masks[i]),
        "torch": lambda i: torch.masked_select(tensor, mask_tensors[i]),
    }
    return race(contenders | peers, x[np.broadcast_to(masks[0], x.shape)], len(masks))


def masked_select(layout: str) -> Iterator[Cell]:
    for power, percent in product(POWERS, PERCENTS):
        rows = 1 << power // 2
        columns = (1 << power) // rows
        mask_shape = {"row": (columns,), "column": (rows, 1), "transposed": (rows, columns)}.get(
            layout, (1 << power,)
        )
        make = clustered_mask if layout == "clustered" else random_mask
        masks = [
            make(int(np.prod(mask_shape)), percent).reshape(mask_shape) for _ in range(mask_count(power))
        ]
        for dtype in DTYPES:
            x = values(dtype, power)
            if layout == "transposed":
                x = x.reshape(columns, rows).T
                peers = transposed_peers(x, masks)
            elif layout in ("row", "column"):
                x = x.reshape(rows, columns)
                peers = along_axis(int(layout == "row"), x, masks)
            else:
                peers = flat_peers(x, masks)
            seconds = race_selection(x, masks, peers)
            limit = copy_seconds(x.nbytes) if layout == "random" else None
            yield Cell(layout, label(dtype, power), f"{percent}%", seconds, limit)


def race_packed(x: NDArray[Any], masks: list[NDArray[Any]]) -> dict[str, float]:
    packed = list(map(as_bits, masks))
    ours: dict[str, Contender] = {"opsmith": lambda i: opsmith.masked_select(x, packed[i])}
    return race(ours | flat_peers(x, masks), x[masks[0]], len(masks))


def packed_masks() -> Iterator[Cell]:
    for (layout, make), power, percent in product(
        {"random": random_mask, "clustered": clustered_mask}.items(), POWERS, PERCENTS
    ):
        masks = [make(1 << power, percent) for _ in range(mask_count(power))]
        for dtype in DTYPES:
            seconds = race_packed(values(dtype, power), masks)
            yield Cell("packed", f"{layout}, {label(dtype, power)}", f"{percent}%", seconds)


def race_highway(x: NDArray[Any], masks: list[NDArray[Any]]) -> dict[str, float]:
    out = np.ones(len(x) + 64, x.dtype)
    arguments = [(x.ctypes.data, m.ctypes.data, len(x), x.itemsize, out.ctypes.data) for m in masks]

    def call(function: Any, i: int) -> NDArray[Any]:
        return out[: function(*arguments[i])]

    functions = {
        "opsmith": library.opsmith_select,
        "CompressStore": library.highway_compress_store,
        "Compress": library.highway_compress,
    }
    return race({name: partial(call, each) for name, each in functions.items()}, x[masks[0]], len(masks))


def highway() -> Iterator[Cell]:
    for power, percent in product(POWERS, PERCENTS):
        masks = [random_mask(1 << power, percent) for _ in range(mask_count(power))]
        for dtype in DTYPES:
            yield Cell(
                "highway", label(dtype, power), f"{percent}%", race_highway(values(dtype, power), masks)
            )


def race_cond_take(x: NDArray[Any], keys: list[NDArray[Any]], val: float) -> dict[str, float]:
    def by_numpy(i: int) -> tuple[NDArray[Any], NDArray[Any]]:
        indices = np.flatnonzero(keys[i] < val)
        return x.take(indices), indices

    contenders: dict[str, Contender] = {
        "opsmith": lambda i: opsmith.cond_take(x, keys[i], "LT", val),
        "numpy": by_numpy,
    }
    return race(contenders, np.concatenate(by_numpy(0), dtype=np.float64), len(keys))


def cond_take() -> Iterator[Cell]:
    for power in POWERS:
        keys = [rng.random(1 << power, np.float32) for _ in range(mask_count(power))]
        for percent in PERCENTS:
            seconds = race_cond_take(values("float32", power), keys, percent / 100)
            yield Cell("cond_take", label("float32", power), f"{percent}%", seconds)
