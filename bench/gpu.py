"""The CUDA back end beside PyTorch and a device-to-device copy. `make gpu-check` runs it."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import Any, NamedTuple

import opsmith
import torch

ELEMENTS = 1 << 28
ROUNDS = 21


class Cell(NamedTuple):
    work: str
    ours: Callable[..., torch.Tensor]
    theirs: Callable[..., torch.Tensor]
    arguments: tuple[Any, ...]


def race(contenders: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Median seconds by the device's own clock, with the contenders taking turns.

    The device is idle when a call starts, so the time on the host counts too.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            start.record()
            run()
            end.record()
            end.synchronize()
            times[name].append(start.elapsed_time(end) / 1000)
    return {name: median(taken[1:]) for name, taken in times.items()}


def show(cell: Cell) -> None:
    """The copy moves as many bytes as the inputs and the result hold."""
    result = cell.ours(*cell.arguments)
    if not torch.equal(result, cell.theirs(*cell.arguments)):
        raise AssertionError(f"{cell.work}: the results differ")
    moved = result.nbytes + sum(each.nbytes for each in cell.arguments if isinstance(each, torch.Tensor))
    src = torch.empty(moved // 2, dtype=torch.uint8, device="cuda").random_()
    dst = torch.empty_like(src)
    seconds = race(
        {
            "opsmith": lambda: cell.ours(*cell.arguments),
            "torch": lambda: cell.theirs(*cell.arguments),
            "copy": lambda: dst.copy_(src),
        }
    )
    speedup, share = seconds["torch"] / seconds["opsmith"], seconds["copy"] / seconds["opsmith"]
    print(f"| {cell.work} | {seconds['opsmith'] * 1e3:.3f} | {speedup:.2f}x | {share:.0%} |")


def values(dtype: str = "float32") -> torch.Tensor:
    return (torch.rand(ELEMENTS, device="cuda") * 200).to(getattr(torch, dtype))


def mask_of(*shape: int, density: float = 0.5) -> torch.Tensor:
    return torch.rand(shape, device="cuda") < density


def masked_selections() -> Iterator[Cell]:
    def cell(what: str, x: torch.Tensor, mask: torch.Tensor) -> Cell:
        return Cell(f"masked_select, {what}", opsmith.masked_select, torch.masked_select, (x, mask))

    x, mask = values(), mask_of(ELEMENTS)
    for density in (0.01, 0.1, 0.5, 0.9):
        yield cell(f"{density:.0%} kept", x, mask_of(ELEMENTS, density=density))
    for dtype in ("uint8", "float16", "float64"):
        yield cell(dtype, values(dtype), mask)
    yield cell("(N, 64) by (N, 1)", x.view(-1, 64), mask_of(ELEMENTS // 64, 1))
    yield cell("transposed", x.view(1 << 14, -1).T, mask.view(1 << 14, -1))
    for power in (24, 20, 12):
        yield cell(f"2^{power} elements", x[: 1 << power], mask[: 1 << power])
    kept = int(mask.sum())
    yield Cell(
        "masked_select_static",
        lambda x, mask: opsmith.masked_select_static(x, mask, kept)[0],
        torch.masked_select,
        (x, mask),
    )


def other_selections() -> Iterator[Cell]:
    def take_in_torch(x: torch.Tensor) -> torch.Tensor:
        indices = torch.nonzero(x < 100).view(-1)
        return x[indices]

    x, mask = values(), mask_of(ELEMENTS)
    yield Cell("cond_take", lambda x: opsmith.cond_take(x, x, "LT", 100)[0], take_in_torch, (x,))
    yield Cell("nonzero, rank 1", opsmith.nonzero, torch.nonzero, (mask,))
    yield Cell("nonzero, rank 3", opsmith.nonzero, torch.nonzero, (mask.view(256, 1024, -1),))
    for length in (3, 16, 1024):
        rows = x[: ELEMENTS // length * length].view(-1, length)
        yield Cell(
            f"compress, rows of {length}",
            opsmith.compress,
            torch.Tensor.__getitem__,
            (rows, mask[: len(rows)]),
        )
    source = x[: int(mask.sum())].clone()
    yield Cell("masked_scatter", opsmith.masked_scatter, torch.masked_scatter, (x, mask, source))


def maps() -> Iterator[Cell]:
    x, halves, mask = values(), values("float16"), mask_of(ELEMENTS)
    yield Cell("sqrt", opsmith.sqrt, torch.sqrt, (x,))
    yield Cell("sqrt, float16", opsmith.sqrt, torch.sqrt, (halves,))
    yield Cell("cast to float16", opsmith.cast, torch.Tensor.to, (x, torch.float16))
    yield Cell("cast to int32", opsmith.cast, torch.Tensor.to, (x, torch.int32))
    yield Cell("cast to int16", opsmith.cast, torch.Tensor.to, (x, torch.int16))
    yield Cell("where", opsmith.where, torch.where, (mask, x, values()))
    yield Cell("masked_fill, float16", opsmith.masked_fill, torch.masked_fill, (halves, mask, 0))
    yield Cell("add", opsmith.add, torch.add, (x, values()))
    yield Cell("add, a row broadcast", opsmith.add, torch.add, (x.view(-1, 1024), x[:1024]))
    yield Cell("add, float16", opsmith.add, torch.add, (halves, values("float16")))
    yield Cell("add, int64", opsmith.add, torch.add, (values("int64"), values("int64")))
    yield Cell("gt, a number", opsmith.gt, torch.gt, (x, 100))
    yield Cell("clamp, numbers", opsmith.clamp, torch.clamp, (x, 50, 150))


def copies() -> Iterator[Cell]:
    for dtype in ("float32", "float16"):
        x = values(dtype)
        first, last = x.view(256, 256, 64, 64), x.view(256, 64, 64, 256).permute(0, 3, 1, 2)
        for layout, image in {"first": first, "last": last}.items():
            work = f"channel_shuffle, {dtype}, channels {layout}"
            yield Cell(work, opsmith.channel_shuffle, torch.channel_shuffle, (image, 4))
        yield Cell(
            f"copy, {dtype}, transposed", opsmith.copy, torch.Tensor.contiguous, (x.view(1 << 14, -1).T,)
        )


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print("Unless a row says otherwise: 2^28 float32 elements, of which a random mask keeps half.\n")
    print("| Work | Time in ms | Against PyTorch | Of a copy's speed |\n|---|---|---|---|")
    torch.manual_seed(0)
    for family in (masked_selections, other_selections, maps, copies):
        for cell in family():
            show(cell)


if __name__ == "__main__":
    main()
