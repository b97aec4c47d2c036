"""The CUDA back end beside PyTorch and a device-to-device copy. `make gpu-check` runs it."""

from collections.abc import Callable
from statistics import median

import opsmith
import torch

ELEMENTS = 1 << 28
ROUNDS = 11


def race(contenders: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Median seconds by the device's own clock, with the contenders taking turns."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            start.record()
            run()
            end.record()
            end.synchronize()
            times[name].append(start.elapsed_time(end) / 1000)
    return {name: median(taken[1:]) for name, taken in times.items()}


def show(
    work: str, ours: Callable[[], torch.Tensor], theirs: Callable[[], torch.Tensor], moved: int, target: str
) -> None:
    if not torch.equal(ours(), theirs()):
        raise AssertionError(f"{work}: the results differ")
    src = torch.empty(moved // 2, dtype=torch.uint8, device="cuda")
    dst = torch.empty_like(src)
    seconds = race({"opsmith": ours, "torch": theirs, "copy": lambda: dst.copy_(src)})
    speedup, share = seconds["torch"] / seconds["opsmith"], seconds["copy"] / seconds["opsmith"]
    print(f"| {work} | {seconds['opsmith'] * 1e3:.3f} ms | {speedup:.2f}x | {share:.0%} | {target} |")


def main() -> None:
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, 2^28 float32 elements\n")
    print("| Work | Time | Against torch | Of copy bandwidth | Target |\n|---|---|---|---|---|")
    x = torch.rand(ELEMENTS, device="cuda")
    out = torch.empty_like(x)
    mask = torch.rand(ELEMENTS, device="cuda") < 0.5
    kept = int(mask.sum())
    moved = x.nbytes + mask.nbytes + 4 * kept
    for work, select in {
        "masked_select": lambda: opsmith.masked_select(x, mask),
        "masked_select into out": lambda: opsmith.masked_select(x, mask, out=out),
        "masked_select_static": lambda: opsmith.masked_select_static(x, mask, kept)[0],
    }.items():
        show(work, select, lambda: torch.masked_select(x, mask), moved, "3x, 70%")
        show(
            "cond_take",
            lambda: opsmith.cond_take(x, x, "LT", 0.5, index_dtype="int64")[1],
            lambda: torch.nonzero(x < 0.5).view(-1),
            x.nbytes + 12 * kept,
            "none",
        )
    show("sqrt", lambda: opsmith.sqrt(x), lambda: torch.sqrt(x), 2 * x.nbytes, "90%")
    first = x.view(256, 256, 64, 64)
    for layout, image in {"first": first, "last": x.view(256, 64, 64, 256).permute(0, 3, 1, 2)}.items():
        show(
            f"channel_shuffle, channels {layout}",
            lambda image=image: opsmith.channel_shuffle(image, 4),  # type: ignore[misc]
            lambda image=image: torch.channel_shuffle(image, 4),  # type: ignore[misc]
            2 * x.nbytes,
            "90%",
        )


if __name__ == "__main__":
    main()
