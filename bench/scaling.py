"""The two ends of the range: calls on 8 elements, and on 2^28."""

from collections.abc import Callable, Iterator
from statistics import median
from timeit import Timer
from typing import Any

import numpy as np
import opsmith

from bench.native import library
from bench.selection import random_mask, values
from bench.timing import Cell, race

SMALL_CALLS = {
    "masked_select": ("opsmith.masked_select(x, m)", "x[m]"),
    "cond_take": ("opsmith.cond_take(x, x, 'GT', 4)[0]", "x.take(np.flatnonzero(x > 4))"),
    "select": ("opsmith.select(image, 1, 2)", "image[:, 2]"),
    "channel_shuffle": (
        "opsmith.channel_shuffle(image, 2)",
        "image.reshape(1, 2, 2, 2).swapaxes(1, 2).reshape(1, 4, 2)",
    ),
    "sqrt": ("opsmith.sqrt(x)", "np.sqrt(x)"),
}


def small_calls() -> Iterator[Cell]:
    repeats = 20_000
    x = np.arange(1, 9, dtype=np.float32)
    names = {"opsmith": opsmith, "np": np, "x": x, "m": x % 3 == 0, "image": x.reshape(1, 4, 2)}
    for name, statements in SMALL_CALLS.items():
        np.testing.assert_array_equal(*(eval(statement, names) for statement in statements))
        timers = [Timer(statement, globals=names) for statement in statements]
        rounds = [
            [
                *(timer.timeit(repeats) / repeats for timer in timers),
                library.small_call_seconds(name.encode(), repeats),
            ]
            for _ in range(9)
        ]
        ours, numpys, in_c = map(median, zip(*rounds, strict=True))
        yield Cell("small_calls", name, "Python", {"opsmith": ours, "numpy": numpys})
        yield Cell("small_calls", name, "C", {"opsmith": in_c})


def race_sizes(name: str, run: Callable[[int], Any], expected: Callable[[int], Any]) -> Cell:
    """Seconds per element, with the smaller size as the peer."""

    def per_element(n: int) -> float:
        return race({"opsmith": lambda _: run(n)}, expected(n))["opsmith"] / n

    seconds = {"opsmith": per_element(1 << 28), "2^25": per_element(1 << 25)}
    return Cell("large_calls", name, "2^28", seconds)


def large_calls() -> Iterator[Cell]:
    x, mask = values.__wrapped__("float32", 28), random_mask(1 << 28, 50)
    out = np.ones_like(x)
    yield race_sizes(
        "masked_select", lambda n: opsmith.masked_select(x[:n], mask[:n]), lambda n: x[:n].compress(mask[:n])
    )
    yield race_sizes("sqrt", lambda n: opsmith.sqrt(x[:n], out=out[:n]), lambda n: np.sqrt(x[:n]))
    yield race_sizes(
        "channel_shuffle",
        lambda n: opsmith.channel_shuffle(
            x[:n].reshape(-1, 128, 1024), 2, out=out[:n].reshape(-1, 128, 1024)
        ),
        lambda n: x[:n].reshape(-1, 2, 64, 1024).swapaxes(1, 2).reshape(-1, 128, 1024),
    )
