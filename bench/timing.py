"""Timing contenders against each other."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np
import torch

ROUNDS = 5
TURN_SECONDS = 0.004
# A peer this many times slower than another cannot be the fastest, and is timed in one round only.
HOPELESS = 3

Contender = Callable[[int], Any]
"""Takes the number of an input, so that no branch predictor can learn one."""


@dataclass
class Cell:
    """One piece of work, and each contender's median seconds for it."""

    group: str
    row: str
    column: str
    seconds: dict[str, float]
    copy_seconds: float | None = None
    c_seconds: float | None = None
    """Opsmith's, when it is called from C with outputs at hand."""
    peers: list[str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.peers = sorted(
            (name for name in self.seconds if name != "opsmith"), key=self.seconds.__getitem__
        )

    def speedup(self, peer: str | None = None) -> float:
        return self.seconds[peer or self.peers[0]] / self.seconds["opsmith"]


def settle() -> None:
    """Waits until no pool's threads spin. torch's do for 8 ms, which would cost the next library a core."""
    for _ in range(100):
        busy_before = time.process_time()
        time.sleep(0.005)  # longer than a scheduler tick, which is when other threads' time is counted
        if time.process_time() - busy_before < 0.0005:
            return


def as_numpy(result: Any) -> Any:
    if isinstance(result, tuple):
        return np.concatenate([as_numpy(each).astype(np.float64) for each in result])
    if isinstance(result, torch.Tensor):
        return (result.float() if result.dtype == torch.bfloat16 else result).numpy()
    return np.asarray(result)


def is_identical(name: str, result: Any, expected: Any) -> bool:
    return bool(np.array_equal(as_numpy(result), expected))


def race(
    contenders: Mapping[str, Contender],
    expected: Any,
    inputs: int = 1,
    agrees: Callable[[str, Any, Any], bool] = is_identical,
    *,
    rounds: int = ROUNDS,
    modes: Mapping[str, Callable[[], AbstractContextManager[Any]]] | None = None,
) -> dict[str, float]:
    """Checks each contender on input 0, then times them in turns. Freeing a result is part of its time.

    A contender that is in `modes` runs inside that context, which is entered and left outside its time.
    """
    modes = modes or {}
    times: dict[str, list[float]] = {name: [] for name in contenders}
    ours = {name for name in contenders if name.startswith("opsmith")}
    first_call = {}
    for name, run in contenders.items():
        with modes.get(name, nullcontext)():
            start = time.perf_counter()
            result = run(0)
            first_call[name] = time.perf_counter() - start
        if not agrees(name, result, expected):
            raise AssertionError(f"{name} gave a wrong result")
        del result
    quickest = min((first_call[name] for name in contenders if name not in ours), default=0)
    for name, seconds in first_call.items():
        if name not in ours and seconds > max(0.1, HOPELESS * quickest):
            times[name].append(seconds)
    racing = [name for name in contenders if not times[name]]
    for _ in range(rounds):
        for name in racing:
            run, taken = contenders[name], times[name]
            with modes.get(name, nullcontext)():
                settle()
                if first_call[name] < 0.1:
                    run((len(taken) - 1) % inputs)  # wakes its threads
                end_of_turn = time.perf_counter() + TURN_SECONDS
                while True:
                    number = len(taken) % inputs
                    start = time.perf_counter()
                    run(number)
                    end = time.perf_counter()
                    taken.append(end - start)
                    if end > end_of_turn:
                        break
        best = min((median(times[name]) for name in racing if name not in ours), default=0)
        racing = [name for name in racing if name in ours or median(times[name]) < HOPELESS * best]
    return {name: median(taken) for name, taken in times.items()}
