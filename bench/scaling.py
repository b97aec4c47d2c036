"""The two ends of the range: calls on 8 elements, and on 10^8 or more."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from timeit import Timer
from typing import Any

import numpy as np
import opsmith

from bench.native import library
from bench.order import Data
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


ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "argsort": lambda x, _: opsmith.argsort(x),
    "sort": lambda x, _: opsmith.sort(x),
    "top 100": lambda x, _: opsmith.topk(x, 100),
    "median": lambda x, _: opsmith.kthvalue(x, len(x) // 2),
    "unique": lambda x, _: opsmith.unique(x),
    "unique with an inverse": lambda x, _: opsmith.unique(x, return_inverse=True),
    "searchsorted in 1000": lambda x, _: opsmith.searchsorted(np.sort(x[:1000]), x),
    "isin 1000": lambda x, _: opsmith.isin(x, x[:1000]),
    "gather from 10^5": lambda x, index: opsmith.gather(x[: 10**5], 0, index),
    "index_add into 10^5": lambda x, index: opsmith.index_add(x[: 10**5], 0, index, x),
    "argmin": lambda x, _: opsmith.argmin(x),
}


def resident_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def peak_bytes(call: Callable[[], Any]) -> int:
    """How far resident memory rises, the result included."""
    opsmith.empty_cache()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
    before = resident_bytes("VmRSS")
    call()
    return resident_bytes("VmHWM") - before


def uncached_seconds(call: Callable[[], Any]) -> float:
    """With fresh pages, since the larger results are beyond the cache of freed memory."""
    return min(Timer(call, opsmith.empty_cache).repeat(3, 1))


def large_orders() -> Iterator[Cell]:
    """Seconds per element, with the smaller size as the peer."""
    index = np.random.default_rng(0).integers(0, 10**5, 10**8)
    for dtype in ["float32", "int64"]:
        x = Data("uniform", dtype, (10**8,)).draw(0)
        for name, form in ORDERS.items():
            large, small = (partial(form, x[:n], index[:n]) for n in (10**8, 10**7))
            seconds = {"opsmith": uncached_seconds(large) / 1e8, "10^7": uncached_seconds(small) / 1e7}
            yield Cell("large_orders", f"{name}, {dtype}", f"{peak_bytes(large) / 1e8:.1f} bytes", seconds)
