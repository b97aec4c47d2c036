"""The arithmetic, comparisons, reductions and joins, beside the faster of NumPy and PyTorch. The values are
float32, and every contender allocates its result."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import opsmith
import torch

from bench.timing import Cell, as_numpy, race

POWERS = [20, 25]
COLUMNS = 1024

UNARY = {"neg": np.negative, "abs": np.abs, "sign": np.sign, "isnan": np.isnan, "logical_not": np.logical_not}
BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "minimum": np.minimum,
    "maximum": np.maximum,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "logical_and": np.logical_and,
    "logical_or": np.logical_or,
}
REDUCTIONS = ["sum", "mean", "amax", "amin", "argmax"]
AXES = {"first axis": 0, "last axis": 1, "all axes": None}


def as_torch(argument: Any) -> Any:
    if isinstance(argument, list):
        return list(map(as_torch, argument))
    return torch.from_numpy(argument) if isinstance(argument, np.ndarray) else argument


def agrees(is_sum: bool, name: str, result: Any, expected: Any) -> bool:
    """The peers' sums are taken in float32. Of a large result, a sample is enough."""
    got = as_numpy(result)
    step = 101 if got.size > 1 << 16 else 1
    some, wanted = got.reshape(-1)[::step], expected.reshape(-1)[::step]
    is_near = np.allclose(some, wanted, rtol=1e-3, atol=0.1) if is_sum else np.array_equal(some, wanted)
    return got.shape == expected.shape and bool(is_near)


def contest(name: str, by_numpy: Callable[..., Any], *arguments: Any) -> dict[str, float]:
    """Opsmith's function and PyTorch's have the same name and arguments."""
    ours, theirs, tensors = getattr(opsmith, name), getattr(torch, name), list(map(as_torch, arguments))
    contenders = {
        "opsmith": lambda _: ours(*arguments),
        "numpy": lambda _: by_numpy(*arguments),
        "torch": lambda _: theirs(*tensors),
    }
    is_sum = name in ("sum", "mean", "cumsum")
    return race(contenders, np.asarray(by_numpy(*arguments)), agrees=partial(agrees, is_sum))


def with_copies(x: Any, dim: int, index: Any, source: Any) -> Any:
    result = x.copy()
    result[(*[slice(None)] * dim, index)] = source
    return result


def contests(count: int) -> Iterator[tuple[str, dict[str, float]]]:
    random = np.random.default_rng(0)
    middle = np.float32(0.5 - 2**-25)  # which is never drawn, so that nothing is divided by zero
    x, y = (random.random((count // COLUMNS, COLUMNS), np.float32) - middle for _ in range(2))
    masks = x > 0, y > 0
    for name, unary in UNARY.items():
        yield name, contest(name, unary, masks[0] if name.startswith("logical") else x)
    for name, binary in BINARY.items():
        first, second = masks if name.startswith("logical") else (x, y)
        yield name, contest(name, binary, first, second)
        yield f"{name}, a row broadcast", contest(name, binary, first, second[0])
    for name in ("add", "gt"):
        yield f"{name}, a column broadcast", contest(name, BINARY[name], x, y[:, :1].copy())
        yield f"{name}, a number", contest(name, BINARY[name], x, 0.25)
    yield "clamp, numbers", contest("clamp", np.clip, x, -0.25, 0.25)
    yield "clamp, rows broadcast", contest("clamp", np.clip, x, y[0] - 1 / 4, y[0] + 1 / 4)
    for name in REDUCTIONS:
        for axes, dim in AXES.items():
            yield f"{name}, {axes}", contest(name, getattr(np, name), x, *[dim] * (dim is not None))
    for dim, axis in enumerate(["first axis", "last axis"]):
        index = random.permutation(x.shape[dim])[: x.shape[dim] // 2]
        halves = [np.ascontiguousarray(half) for half in np.split(x, 2, dim)]
        yield f"cumsum, {axis}", contest("cumsum", np.cumsum, x, dim)
        yield f"cat, {axis}", contest("cat", np.concatenate, halves, dim)
        yield f"index_copy, {axis}", contest("index_copy", with_copies, y, dim, index, halves[0])


def arithmetic() -> Iterator[Cell]:
    for power in POWERS:
        for row, seconds in contests(1 << power):
            yield Cell("arithmetic", row, f"2^{power}", seconds)
