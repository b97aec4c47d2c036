"""The figures beside their targets, as Markdown and as a chart."""

import os
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median

from bench import THREADS
from bench.native import library
from bench.timing import Cell

LAYOUTS = ["random", "clustered", "row", "column", "transposed"]

# title, least geometric mean, least cell
TARGETS: dict[str, tuple[str, float | None, float | None]] = {
    "numbers": ("filter, numeric tables", 1.9, 1),
    "strings": ("filter, tables with strings and a category", 1.5, None),
    "pandas": ("filter, against pandas", 4, None),
    "terms": ("filter, other kinds of term, against Polars", None, 1),
    "sets": ("filter, by sets and by the order of strings", 2, 1),
    "cropping": ("filter, cropping a point cloud", None, 4),
    "packed": ("masked_select, packed masks", 1.6, 0.8),
    "hundred_rows": ("filter, 100 rows", None, 1),
    "random": ("masked_select, random masks", 2.5, 0.9),
    "clustered": ("masked_select, clustered masks", None, 1),
    "row": ("masked_select, a row as the mask", None, 1),
    "column": ("masked_select, a column as the mask", None, 1),
    "transposed": ("masked_select, transposed values", None, 1),
    "highway": ("masked_select, one thread, against Highway", 1.1, None),
    "cond_take": ("cond_take, against NumPy", 4, None),
    "sqrt": ("sqrt", 1.8, 0.9),
    "channels_first": ("channel_shuffle, channels first", None, None),
    "channels_last": ("channel_shuffle, channels last, against torch", None, 3),
    "families": ("the other operators", 2, 0.9),
    "compress": ("compress", 2, 0.9),
    "arithmetic": ("arithmetic, comparisons, reductions and joins", 1.3, 0.8),
    "sort": ("sort and argsort", 2.5, 0.9),
    "grouping": ("unique with an inverse, with counts, and of rows", 2.5, 0.9),
    "values_alone": ("unique alone and kthvalue, against NumPy", 1.5, 0.7),
    "topk": ("topk", 2, 0.9),
    "lookups": ("searchsorted and isin", 2.5, 0.9),
    "scattering": ("index_add, scatter_reduce and gather", 1.5, 0.8),
    "finding": ("argmin, any and all", 2, 0.9),
    "sweep": ("the sweep over layouts, row lengths, dtypes and gradients", None, 0.7),
    "transposition": ("a transposing copy", None, None),
    "jobs": ("accelerate, jobs on public libraries", 2.2, 0.95),
    "examples": ("accelerate, programs that select", 3, None),
    "bystanders": ("accelerate, programs that must not lose", None, 0.95),
    "served": ("accelerate, each operator", None, 0.95),
    "direct_calls": ("direct calls on tensors of 64 elements, against torch", None, None),
    "shuffle_cases": ("channel_shuffle, the case file, against torch", None, 1),
}


def duration(seconds: float) -> str:
    unit, scale = ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6) if seconds >= 1e-6 else ("ns", 1e9)
    return f"{seconds * scale:.3g} {unit}"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(line) + " |" for line in [header, ["---"] * len(header), *rows])


def grid(cells: list[Cell], show: Callable[[Cell], str]) -> str:
    columns = list(dict.fromkeys(cell.column for cell in cells))
    shown = {(cell.row, cell.column): show(cell) for cell in cells}
    rows = dict.fromkeys(cell.row for cell in cells)
    return table(
        ["", *columns], [[row, *(shown.get((row, column), "") for column in columns)] for row in rows]
    )


def copy_share(cell: Cell) -> float:
    return (cell.copy_seconds or 0) / cell.seconds["opsmith"]


def show_cell(cell: Cell) -> str:
    if not cell.peers:
        return duration(cell.seconds["opsmith"])
    ratio = f"{cell.speedup():.2f}x" if cell.speedup() >= 1 else f"**{cell.speedup():.2f}x**"
    share = f", {copy_share(cell):.0%}" if cell.copy_seconds else ""
    return f"{ratio} {cell.peers[0].split()[0]}, {duration(cell.seconds['opsmith'])}{share}"


def worst_cells(cells: list[Cell]) -> str:
    """All that lose, and at least ten."""
    ranked = sorted(cells, key=Cell.speedup)
    shown = ranked[: max(10, sum(cell.speedup() < 1 for cell in cells))]
    return table(["Work", "Input", "Result"], [[cell.row, cell.column, show_cell(cell)] for cell in shown])


def line(work: str, target: str, measured: str, is_met: bool) -> list[str]:
    return [work, target, measured, "yes" if is_met else "**no**"]


def speedup_lines(group: str, cells: list[Cell]) -> Iterator[list[str]]:
    title, least_mean, least_cell = TARGETS[group]
    ratios = [cell.speedup() for cell in cells]
    mean = geometric_mean(ratios)
    if least_mean:
        yield line(title, f"mean >= {least_mean}x", f"{mean:.2f}x", mean >= least_mean)
    if least_cell:
        below = sum(ratio < least_cell for ratio in ratios)
        measured = f"worst {min(ratios):.2f}x, mean {mean:.2f}x; {below} of {len(ratios)} below"
        yield line(title, f"every cell >= {least_cell}x", measured, not below)
    if least_mean and cells[0].c_seconds:
        in_c = [cell.seconds[cell.peers[0]] / cell.c_seconds for cell in cells if cell.c_seconds]
        mean = geometric_mean(in_c)
        yield line(
            f"{title}, from C",
            f"mean >= {least_mean}x",
            f"{mean:.2f}x, worst {min(in_c):.2f}x",
            mean >= least_mean,
        )
    if group == "numbers":
        over = [1 / copy_share(cell) for cell in cells if cell.copy_seconds]
        measured = (
            f"{min(over):.2f}x to {max(over):.2f}x; {sum(each > 1.25 for each in over)} of {len(over)} above"
        )
        yield line(
            f"{title}, 10^7 rows", "<= 1.25x the time of reading and streaming", measured, max(over) <= 1.25
        )
    if group == "strings":
        own = min(
            cell.speedup(
                next(
                    each
                    for each in cell.peers
                    if each.startswith("polars" if cell.row.endswith("Polars") else "arrow")
                )
            )
            for cell in cells
        )
        yield line(title, "every cell >= 0.9x the data's own library", f"worst {own:.2f}x", own >= 0.9)
    if group == "random":
        over_torch = geometric_mean(cell.speedup("torch") for cell in cells)
        yield line(title, "mean >= 25x torch", f"{over_torch:.0f}x", over_torch >= 25)
    if group == "highway":
        narrow = [cell.speedup("Compress") for cell in cells if not cell.row.startswith("float64")]
        over_register = geometric_mean(narrow)
        yield line(
            title, "the same, against Compress up to 4 bytes", f"{over_register:.2f}x", over_register >= 1.1
        )
        over_store = geometric_mean(cell.speedup("CompressStore") for cell in cells)
        yield line(title, "mean >= 1.1x CompressStore alone", f"{over_store:.2f}x", over_store >= 1.1)
    if group == "families":
        for name in ("nonzero", "masked_scatter"):
            worst = min(cell.speedup() for cell in cells if cell.row.startswith(name))
            yield line(f"{name}, half true", "every cell >= 4x", f"worst {worst:.2f}x", worst >= 4)
    if group == "arithmetic":
        five = sorted(cells, key=Cell.speedup)[:5]
        shown = "; ".join(f"{cell.row} at {cell.column}, {cell.speedup():.2f}x" for cell in five)
        yield line(title, "the five worst cells", shown, min(ratios) >= 0.8)
    if group == "jobs":
        yield line(title, "median >= 1.7x", f"{median(ratios):.2f}x", median(ratios) >= 1.7)
    if group == "served":
        flat = {cell.column: cell.speedup() for cell in cells if cell.row == "x[mask]"}
        for size, least in {"2^20": 30, "2^24": 15}.items():
            yield line(
                f"accelerate, x[mask] at {size}", f">= {least}x", f"{flat[size]:.1f}x", flat[size] >= least
            )
    if group == "direct_calls":
        measured = f"{1 / max(ratios):.2f}x to {1 / min(ratios):.2f}x"
        yield line(title, "<= 1.5x torch's time", measured, 1 / min(ratios) <= 1.5)
    if group == "transposition":
        share = copy_share(cells[0])
        yield line(title, ">= 50% of memcpy", f"{share:.0%}", share >= 0.5)
    if group == "channels_first":
        shares = [copy_share(cell) for cell in cells]
        yield line(
            title,
            "every cell >= 85% of memcpy",
            f"{min(shares):.0%} to {max(shares):.0%}",
            min(shares) >= 0.85,
        )


def target_lines(group: str, cells: list[Cell]) -> Iterator[list[str]]:
    if group == "small_calls":
        in_c = [cell.seconds["opsmith"] for cell in cells if not cell.peers]
        slowdowns = [1 / cell.speedup() for cell in cells if cell.peers]
        yield line(
            "8 elements, in C",
            "<= 150 ns",
            f"{duration(min(in_c))} to {duration(max(in_c))}",
            max(in_c) <= 150e-9,
        )
        yield line(
            "8 elements, in Python",
            "<= 2x NumPy's time",
            f"{min(slowdowns):.2f}x to {max(slowdowns):.2f}x",
            max(slowdowns) <= 2,
        )
    elif group == "large_calls":
        for cell in cells:
            yield line(
                f"{cell.row}, 2^28 against 2^25",
                "<= 1.25x the time per element",
                f"{1 / cell.speedup():.2f}x",
                cell.speedup() >= 0.8,
            )
    elif group == "growth":
        for cell in cells:
            measured = f"{10 / cell.speedup():.1f}x, to {duration(cell.seconds['opsmith'])}"
            yield line(
                f"filter, ten times the {cell.row}", "<= 15x the time", measured, cell.speedup() >= 1 / 1.5
            )
    elif group == "peaks":
        for cell in cells:
            measured = f"{1 / cell.speedup():.2f}x of {cell.seconds['torch'] / 2**20:.0f} MiB"
            yield line(f"peak memory, {cell.row}", "<= 1.1x stock", measured, cell.speedup() >= 1 / 1.1)
    elif group == "large_orders":
        for cell in cells:
            yield line(
                f"{cell.row}, 10^8 against 10^7",
                "<= 1.5x the time per element",
                f"{1 / cell.speedup():.2f}x, with a peak of {cell.column} per element",
                cell.speedup() >= 1 / 1.5,
            )
    else:
        yield from speedup_lines(group, cells)


def machine() -> str:
    facts = dict(
        text.replace("\t", "").partition(": ")[::2] for text in Path("/proc/cpuinfo").read_text().splitlines()
    )
    versions = ", ".join(
        f"{name} {version(name)}"
        for name in ("opsmith", "numpy", "torch", "polars", "pyarrow", "pandas", "duckdb")
    )
    return (
        f"{facts.get('model name', 'An unnamed CPU')} "
        f"(family {facts.get('cpu family')}, model {facts.get('model')}), "
        f"{os.cpu_count()} CPUs, {THREADS} threads each, {library.isa_name().decode()}; {versions}."
    )


def markdown(groups: dict[str, list[Cell]]) -> str:
    lines = [each for group, cells in groups.items() for each in target_lines(group, cells)]
    parts = [machine(), table(["Work", "Target", "Measured", "Met"], lines)]
    for group, cells in groups.items():
        if group == "shuffle_cases":  # too many to show, so only those that lose
            cells = [cell for cell in cells if cell.speedup() < 1]
        if group == "sweep" or (cells and cells[0].c_seconds):
            parts += [f"### The worst cells of {TARGETS[group][0]}", worst_cells(cells)]
        elif cells and group not in ("large_calls", "large_orders", "peaks", "growth"):
            parts += [
                f"### {TARGETS[group][0] if group in TARGETS else 'Calls on 8 elements'}",
                grid(cells, show_cell),
            ]
    return "\n\n".join(parts)


def draw_chart(groups: dict[str, list[Cell]], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = {
        TARGETS[group][0]: [cell.speedup() for cell in cells]
        for group, cells in groups.items()
        if group in TARGETS
    }
    figure = Figure(figsize=(9, 1.2 + 0.36 * len(shown)), layout="constrained")
    axes = figure.subplots()
    for place, ratios in enumerate(shown.values()):
        heights = [place + (i * 0.618 % 1 - 0.5) * 0.5 for i in range(len(ratios))]
        axes.scatter(
            ratios, heights, s=10, c=["#1f77b4" if ratio >= 1 else "#d62728" for ratio in ratios], alpha=0.7
        )
        axes.scatter([geometric_mean(ratios)], [place], marker="|", s=350, c="black")
    axes.axvline(1, color="gray", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(shown)), list(shown))
    axes.invert_yaxis()
    axes.set_xlabel("Speed-up over the fastest peer: a dot per cell, a bar at the geometric mean")
    figure.savefig(path, dpi=110)
