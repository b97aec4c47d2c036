"""PyTorch programs with opsmith.accelerate() and without, and Opsmith's own functions on small tensors."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from math import isqrt
from statistics import median
from timeit import Timer
from typing import Any
from unittest.mock import patch

import numpy as np
import opsmith
import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from bench.jobs import CHANGING_SHAPES, JOBS, Job
from bench.selection import mask_count
from bench.timing import ROUNDS, Cell, Contender, race
from examples.torch import detection, masked_loss, point_cloud, routing

POWERS = [4, 12, 16, 20, 24]
# Enough to tell 5% on a quiet machine.
CLOSE_ROUNDS = 41

DIRECT_CALLS = [
    "where(m, t, 0.0)",
    "sqrt(t)",
    "add(t, u)",
    "mul(t, 2.0)",
    "clamp(t, 1.2, 1.8)",
    "masked_select(t, m)",
    "masked_fill(t, m, 0.0)",
    "index_select(t, 0, index)",
    "sum(t)",
    "cumsum(t, 1)",
    "select(t, 0, 1)",
    "cat([t, u])",
]


def is_same(result: Any, expected: Any, rtol: float = 0) -> bool:
    if isinstance(expected, tuple):
        return all(is_same(*pair, rtol) for pair in zip(result, expected, strict=True))
    if (result.dtype, result.shape, result.stride()) != (expected.dtype, expected.shape, expected.stride()):
        return False
    if rtol:
        return bool(torch.allclose(result, expected, rtol, atol=0))
    return bool(result.detach().numpy().tobytes() == expected.detach().numpy().tobytes())


def duel(
    stock: Contender, served: Contender, inputs: int = 1, rounds: int = ROUNDS, roots: bool = False
) -> dict[str, float]:
    """The two do the same work. They are separate so that each can write to a tensor of its own."""
    # glibc maps large blocks afresh until it has seen one freed, which would favour the side that runs later.
    # This takes its threshold to the ceiling of 32 MiB, where a long-running program has it.
    np.empty(31 << 20, np.uint8)
    expected = stock(0)
    return race(
        {"torch": stock, "opsmith": served},
        expected,
        inputs,
        lambda _, result, expected: is_same(result, expected, rtol=2**-22 if roots else 0),
        rounds=rounds,
        modes={"opsmith": partial(opsmith.accelerate, roots=roots)},
    )


def program(group: str, name: str, rounds: int, function: Callable[..., Any], *arguments: Any) -> Cell:
    def run(_: int) -> Any:
        return function(*arguments)

    return Cell(group, name, "accelerated", duel(run, run, rounds=rounds))


def examples() -> Iterator[Cell]:
    for name, example in {
        "detection post-processing": detection,
        "cropping a point cloud": point_cloud,
        "a masked loss and its gradient": masked_loss,
        "routing tokens to experts": routing,
    }.items():
        yield program("examples", name, 15, example.run, *example.make_inputs())


def seeded(run: Job, _: int) -> tuple[Tensor, ...]:
    torch.manual_seed(1)
    return tuple(each for each in tree_leaves(run()) if isinstance(each, Tensor))


def jobs() -> Iterator[Cell]:
    """Other people's programs."""
    for name, make in JOBS.items():
        torch.manual_seed(0)
        run = partial(seeded, make())
        yield Cell("jobs", name, "accelerated", duel(run, run, rounds=7))


def peaks() -> Iterator[Cell]:
    """In place of seconds, the peak resident bytes of a fresh process."""
    for name in [*JOBS, CHANGING_SHAPES]:
        launchers = {"torch": [], "opsmith": ["-m", "opsmith"]}
        commands = {
            side: [sys.executable, *words, "-m", "bench.jobs", name] for side, words in launchers.items()
        }
        children = {side: subprocess.Popen(each, stdout=subprocess.PIPE) for side, each in commands.items()}
        yield Cell(
            "peaks", name, "peak", {side: float(child.communicate()[0]) for side, child in children.items()}
        )


def tiny_calls(x: Tensor, mask: Tensor, index: Tensor) -> tuple[Tensor, ...]:
    for _ in range(20):
        y = x.clone()
        y[mask] = 0.0
        y[index] = x[:3]
        y[mask] = x[mask]
        y[1, 2] = 1.0
        results = (
            y[index],
            y[:, mask],
            y[index, index],
            y.masked_fill(mask, 1.0),
            y.masked_select(mask),
            y.index_select(0, index),
            mask.nonzero(),
        )
    return results


def bystanders() -> Iterator[Cell]:
    """Programs that have little to gain, and must not lose. The networks' weights are random."""
    from torchvision import models
    from transformers import DistilBertConfig, DistilBertModel

    cell = partial(program, "bystanders")
    torch.manual_seed(0)
    image, words = torch.randn(1, 3, 224, 224), torch.randint(30_000, (1, 128))
    is_word = (torch.arange(128) < 100).long()[None]
    bert = DistilBertModel(DistilBertConfig()).eval()
    shufflenet = models.shufflenet_v2_x1_0().eval()
    with torch.no_grad():
        cells = [
            cell("ResNet-18", CLOSE_ROUNDS, models.resnet18().eval(), image),
            cell("DistilBERT", CLOSE_ROUNDS, lambda: bert(words, is_word).last_hidden_state),
            cell("ShuffleNetV2", CLOSE_ROUNDS, shufflenet, image),
        ]
        with patch.object(models.shufflenetv2, "channel_shuffle", torch.channel_shuffle):
            cells.append(cell("ShuffleNetV2 with torch.channel_shuffle", CLOSE_ROUNDS, shufflenet, image))
    yield from cells
    tiny = torch.randn(8, 8), torch.arange(8) % 3 == 0, torch.tensor([5, 0, 2])
    yield cell("a loop of tiny indexing calls", CLOSE_ROUNDS, tiny_calls, *tiny)


def assign(x: Tensor, mask: Tensor, values: Any) -> Tensor:
    x[mask] = values
    return x


def with_gradient(x: Tensor, mask: Tensor, upstream: Tensor) -> Tensor:
    return torch.autograd.grad(x.requires_grad_()[mask], x, upstream)[0]


def served_calls(power: int) -> dict[str, tuple[Tensor, Callable[[Tensor, int], Tensor]]]:
    """Each call's tensor of 2^power elements, and the call on it with the i-th mask, which is half true."""
    size, side, count = 1 << power, 1 << power // 2, mask_count(power)
    flat = torch.rand(size)
    rows, square = flat.view(-1, 4), flat.view(side, side)
    channels = min(side, 64)
    image = flat.view(1, channels, isqrt(size // channels), -1)
    masks = [torch.rand(size) < 0.5 for _ in range(count)]
    of_rows, of_columns = [mask[: size // 4] for mask in masks], [mask[:side] for mask in masks]
    of_square = [mask.view(side, side) for mask in masks]
    values = [torch.rand(int(mask.sum())) for mask in masks]
    indices = [torch.randint(side, (side,)) for _ in range(count)]
    return {
        "x[mask]": (flat, lambda x, i: x[masks[i]]),
        "x[mask], rows of 4": (rows, lambda x, i: x[of_rows[i]]),
        "x[:, mask]": (square, lambda x, i: x[:, of_columns[i]]),
        "x[mask] and its gradient": (flat, lambda x, i: with_gradient(x, masks[i], values[i])),
        "x[mask] = value": (flat, lambda x, i: assign(x, masks[i], 2.0)),
        "x[mask] = values": (flat, lambda x, i: assign(x, masks[i], values[i])),
        "masked_select": (flat, lambda x, i: x.masked_select(masks[i])),
        "nonzero, 1-D": (flat, lambda _, i: masks[i].nonzero()),
        "nonzero, 2-D": (flat, lambda _, i: of_square[i].nonzero()),
        "masked_scatter": (flat, lambda x, i: x.masked_scatter(masks[i], values[i])),
        "masked_fill": (flat, lambda x, i: x.masked_fill(masks[i], 2.0)),
        "index_select, rows": (square, lambda x, i: x.index_select(0, indices[i])),
        "index_select, last axis": (square, lambda x, i: x.index_select(1, indices[i])),
        "channel_shuffle": (image, lambda x, _: torch.channel_shuffle(x, 2)),
        "channel_shuffle, channels last": (
            image.contiguous(memory_format=torch.channels_last),
            lambda x, _: torch.channel_shuffle(x, 2),
        ),
        "sqrt, roots=True": (flat, lambda x, _: x.sqrt()),
    }


def served() -> Iterator[Cell]:
    torch.manual_seed(0)
    for power in POWERS:
        for name, (x, call) in served_calls(power).items():
            sides = partial(call, x.clone()), partial(call, x.clone())
            seconds = duel(*sides, mask_count(power), roots="roots" in name)
            yield Cell("served", name, f"2^{power}", seconds)


def direct_calls() -> Iterator[Cell]:
    repeats = 500
    torch.manual_seed(0)
    t, u, index = 1 + torch.rand(8, 8), torch.rand(8, 8), torch.tensor([5, 0, 2])
    for call in DIRECT_CALLS:
        for column, form in {"forward": "{}", "with backward": "grad({}, t, upstream)"}.items():
            names = {"opsmith": opsmith, "torch": torch, "grad": torch.autograd.grad}
            names |= {
                "t": t.clone().requires_grad_(column != "forward"),
                "u": u,
                "m": u < 0.5,
                "index": index,
            }
            names["upstream"] = torch.rand_like(eval(f"torch.{call}", names))
            statements = {library: form.format(f"{library}.{call}") for library in ("opsmith", "torch")}
            # Roots and sums differ in their last bits.
            torch.testing.assert_close(*(eval(statement, names) for statement in statements.values()))
            timers = [Timer(statement, globals=names) for statement in statements.values()]
            rounds = [[timer.timeit(repeats) / repeats for timer in timers] for _ in range(9)]
            medians = map(median, zip(*rounds, strict=True))
            yield Cell("direct_calls", call, column, dict(zip(statements, medians, strict=True)))
