"""The operators beyond the core five, beside the faster of NumPy and PyTorch. Every contender allocates its
result, as its users' code would, except where the operator works in place."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import opsmith
import torch

from bench.native import copy_seconds
from bench.timing import Cell, Contender, as_numpy, race

POWERS = [20, 25]
MASKS = 4

Race = dict[str, Contender]


class Data:
    """float32 inputs of one length, as arrays and as tensors over the same memory."""

    def __init__(self, count: int) -> None:
        random = np.random.default_rng(0)
        self.count = count
        self.x, self.y = (random.random(count, np.float32) + np.float32(0.01) for _ in range(2))
        self.masks = [random.random(count, np.float32) < 0.5 for _ in range(MASKS)]
        self.tx, self.ty = torch.from_numpy(self.x), torch.from_numpy(self.y)
        self.tmasks = [torch.from_numpy(mask) for mask in self.masks]


def assigned(target: Any, mask: Any, values: Any) -> Any:
    target[mask] = values
    return target


def nonzero(d: Data, shape: tuple[int, ...] = (-1,)) -> Race:
    masks = [mask.reshape(shape) for mask in d.masks]
    tensors = [torch.from_numpy(mask) for mask in masks]
    return {
        "opsmith": lambda i: opsmith.nonzero(masks[i]),
        "numpy": lambda i: np.flatnonzero(masks[i])[:, None] if len(shape) == 1 else np.argwhere(masks[i]),
        "torch": lambda i: torch.nonzero(tensors[i]),
    }


def masked_scatter(d: Data) -> Race:
    sources = [d.y[: np.count_nonzero(mask)] for mask in d.masks]
    return {
        "opsmith": lambda i: opsmith.masked_scatter(d.x, d.masks[i], d.y),
        "numpy": lambda i: assigned(d.x.copy(), d.masks[i], sources[i]),
        "torch": lambda i: d.tx.masked_scatter(d.tmasks[i], d.ty),
    }


def uncompress(d: Data, width: int) -> Race:
    masks = [mask[: d.count // width] for mask in d.masks]
    rows = [d.x.reshape(-1, width)[mask] for mask in masks]
    tmasks, trows = [torch.from_numpy(m) for m in masks], [torch.from_numpy(r) for r in rows]
    shape = (d.count // width, width)
    return {
        "opsmith": lambda i: opsmith.uncompress(rows[i], masks[i]),
        "numpy": lambda i: assigned(np.zeros(shape, np.float32), np.flatnonzero(masks[i]), rows[i]),
        "torch": lambda i: torch.zeros(shape).index_copy_(0, tmasks[i].nonzero()[:, 0], trows[i]),
    }


def masked_select_static(d: Data) -> Race:
    size = d.count * 5 // 8

    def padded(out: Any, kept: Any) -> Any:
        return assigned(out, slice(len(kept)), kept)

    return {
        "opsmith": lambda i: opsmith.masked_select_static(d.x, d.masks[i], size)[0],
        "numpy": lambda i: padded(np.zeros(size, np.float32), np.compress(d.masks[i], d.x)),
        "torch": lambda i: padded(torch.zeros(size), d.tx[d.tmasks[i]]),
    }


def where(d: Data) -> Race:
    return {
        "opsmith": lambda i: opsmith.where(d.masks[i], d.x, d.y),
        "numpy": lambda i: np.where(d.masks[i], d.x, d.y),
        "torch": lambda i: torch.where(d.tmasks[i], d.tx, d.ty),
    }


def masked_fill(d: Data) -> Race:
    return {
        "opsmith": lambda i: opsmith.masked_fill(d.x, d.masks[i], 2),
        "numpy": lambda i: np.where(d.masks[i], np.float32(2), d.x),
        "torch": lambda i: d.tx.masked_fill(d.tmasks[i], 2),
    }


def fill(d: Data) -> Race:
    ours, numpys, torchs = d.x.copy(), d.x.copy(), d.tx.clone()
    return {
        "opsmith": lambda _: opsmith.fill_(ours, 2.5),
        "numpy": lambda _: assigned(numpys, ..., 2.5),
        "torch": lambda _: torchs.fill_(2.5),
    }


def cast(d: Data, source: str, dtype: str) -> Race:
    x = (d.x * 100).astype(source)
    tensor, torch_dtype = torch.from_numpy(x), getattr(torch, dtype)
    return {
        "opsmith": lambda _: opsmith.cast(x, dtype),
        "numpy": lambda _: x.astype(dtype),
        "torch": lambda _: tensor.to(torch_dtype),
    }


def rsqrt(d: Data) -> Race:
    return {
        "opsmith": lambda _: opsmith.rsqrt(d.x),
        "numpy": lambda _: 1 / np.sqrt(d.x),
        "torch": lambda _: torch.rsqrt(d.tx),
    }


def signbit(d: Data) -> Race:
    x = d.x - np.float32(0.5)
    tensor = torch.from_numpy(x)
    return {
        "opsmith": lambda _: opsmith.signbit(x),
        "numpy": lambda _: np.signbit(x),
        "torch": lambda _: torch.signbit(tensor),
    }


def copy(x: Any) -> Race:
    tensor = torch.from_numpy(x)
    return {
        "opsmith": lambda _: opsmith.copy(x),
        "numpy": lambda _: x.copy(),
        "torch": lambda _: tensor.clone(memory_format=torch.contiguous_format),
    }


def index_select(d: Data, shape: tuple[int, ...]) -> Race:
    x = d.x.reshape(shape)
    index = np.random.default_rng(1).integers(0, len(x), len(x))
    tensor, tindex = torch.from_numpy(x), torch.from_numpy(index)
    return {
        "opsmith": lambda _: opsmith.index_select(x, 0, index),
        "numpy": lambda _: x.take(index, 0),
        "torch": lambda _: torch.index_select(tensor, 0, tindex),
    }


def pixel_shuffle(d: Data) -> Race:
    x = d.x.reshape(-1, 64, 128, 128)
    tensor = torch.from_numpy(x)
    return {
        "opsmith": lambda _: opsmith.pixel_shuffle(x, 2),
        "numpy": lambda _: x.reshape(-1, 2, 2, 128, 128).transpose(0, 3, 1, 4, 2).reshape(-1, 16, 256, 256),
        "torch": lambda _: torch.pixel_shuffle(tensor, 2),
    }


def pixel_unshuffle(d: Data) -> Race:
    x = d.x.reshape(-1, 16, 256, 256)
    tensor = torch.from_numpy(x)
    return {
        "opsmith": lambda _: opsmith.pixel_unshuffle(x, 2),
        "numpy": lambda _: x.reshape(-1, 128, 2, 128, 2).transpose(0, 2, 4, 1, 3).reshape(-1, 64, 128, 128),
        "torch": lambda _: torch.pixel_unshuffle(tensor, 2),
    }


WORK: dict[str, Callable[[Data], Race]] = {
    "nonzero, 1-D": nonzero,
    "nonzero, 2-D": lambda d: nonzero(d, (-1, 1024)),
    "masked_scatter": masked_scatter,
    "masked_select_static": masked_select_static,
    "uncompress, rows of 4": lambda d: uncompress(d, 4),
    "uncompress, rows of 256": lambda d: uncompress(d, 256),
    "where": where,
    "masked_fill": masked_fill,
    "fill_": fill,
    "cast, fp32 to fp16": lambda d: cast(d, "float32", "float16"),
    "cast, fp32 to int32": lambda d: cast(d, "float32", "int32"),
    "cast, uint8 to fp32": lambda d: cast(d, "uint8", "float32"),
    "rsqrt": rsqrt,
    "signbit": signbit,
    "copy": lambda d: copy(d.x),
    "copy, transposing": lambda d: copy(d.x.reshape(-1, 1024).T),
    "index_select, elements": lambda d: index_select(d, (-1,)),
    "index_select, rows of 64": lambda d: index_select(d, (-1, 64)),
    "pixel_shuffle": pixel_shuffle,
    "pixel_unshuffle": pixel_unshuffle,
}


def is_near(name: str, result: Any, expected: Any) -> bool:
    """For rsqrt, which no contender rounds correctly."""
    return bool(np.allclose(as_numpy(result), expected, rtol=3e-7, atol=0))


def families() -> Iterator[Cell]:
    for power in POWERS:
        data = Data(1 << power)
        for name, make in WORK.items():
            contenders = make(data)
            expected = contenders["numpy"](0).copy()
            seconds = race(contenders, expected, MASKS, *([is_near] if name == "rsqrt" else []))
            yield Cell("families", name, f"2^{power}", seconds)


def race_compress(power: int, row_bytes: int) -> Cell:
    """Rows of 3 bytes are uint8, and the others float32."""
    dtype = np.dtype(np.uint8 if row_bytes % 4 else np.float32)
    width = row_bytes // dtype.itemsize
    random = np.random.default_rng(0)
    x = random.integers(0, 256, ((1 << power) // width, width), np.uint8).astype(dtype)
    masks = [random.random(len(x), np.float32) < 0.5 for _ in range(MASKS)]
    tensor, tmasks = torch.from_numpy(x), [torch.from_numpy(mask) for mask in masks]
    contenders: Race = {
        "opsmith": lambda i: opsmith.compress(x, masks[i]),
        "numpy x[m]": lambda i: x[masks[i]],
        "numpy compress": lambda i: np.compress(masks[i], x, 0),
        "torch x[m]": lambda i: tensor[tmasks[i]],
        "torch index_select": lambda i: tensor.index_select(0, tmasks[i].nonzero()[:, 0]),
    }
    return Cell("compress", f"rows of {row_bytes} bytes", f"2^{power}", race(contenders, x[masks[0]], MASKS))


def compress() -> Iterator[Cell]:
    return (race_compress(power, row_bytes) for power, row_bytes in product(POWERS, [3, 12, 64, 3072]))


def transposition() -> Iterator[Cell]:
    x = np.random.default_rng(0).random((4096, 4096), np.float32).T
    out = np.ones(x.shape, np.float32)
    tensor, out_tensor = torch.from_numpy(x), torch.from_numpy(out)
    contenders: Race = {
        "opsmith": lambda _: opsmith.copy(x, out=out),
        "numpy": lambda _: assigned(out, ..., x),
        "torch": lambda _: out_tensor.copy_(tensor),
    }
    yield Cell("transposition", "4096 x 4096", "float32", race(contenders, x), copy_seconds(x.nbytes))
