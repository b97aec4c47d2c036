import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import (
    accelerated,
    arithmetic,
    elementwise,
    families,
    order,
    predicates,
    report,
    scaling,
    selection,
    sweep,
    tables,
)
from bench.timing import Cell


def main() -> None:
    groups: dict[str, Callable[[], Iterator[Cell]]] = {
        "numbers": partial(tables.tables, False),
        "strings": partial(tables.tables, True),
        "pandas": tables.pandas_frames,
        "terms": tables.kinds_of_term,
        "sets": predicates.sets,
        "growth": predicates.growth,
        "cropping": tables.cropping,
        "packed": selection.packed_masks,
        "hundred_rows": tables.hundred_rows,
        **{each: partial(selection.masked_select, each) for each in report.LAYOUTS},
        "highway": selection.highway,
        "cond_take": selection.cond_take,
        "sqrt": elementwise.sqrt,
        "channels_first": elementwise.channels_first,
        "channels_last": elementwise.channels_last,
        "families": families.families,
        "compress": families.compress,
        "transposition": families.transposition,
        "arithmetic": arithmetic.arithmetic,
        **{each: partial(order.cells, each) for each in order.WORKS},
        "sweep": sweep.sweep,
        "jobs": accelerated.jobs,
        "peaks": accelerated.peaks,
        "examples": accelerated.examples,
        "bystanders": accelerated.bystanders,
        "served": accelerated.served,
        "direct_calls": accelerated.direct_calls,
        "small_calls": scaling.small_calls,
        "large_calls": scaling.large_calls,
        "large_orders": scaling.large_orders,
    }
    parser = argparse.ArgumentParser(prog="python -m bench", description="Prints the figures as Markdown.")
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(groups)}; all by default")
    parser.add_argument("--shuffle-cases", type=Path, help="also time this ATK file of channel_shuffle cases")
    parser.add_argument("--chart", type=Path, help="draw the speed-ups into this SVG or PNG file")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        parser.error(f"unknown group: {', '.join(sorted(unknown))}")
    chosen = {name: groups[name] for name in options.groups or groups}
    if options.shuffle_cases:
        chosen["shuffle_cases"] = partial(elementwise.shuffle_cases, options.shuffle_cases)

    cells = {}
    for name, measure in chosen.items():
        print(f"timing {name}", file=sys.stderr)
        cells[name] = list(measure())
    print(report.markdown(cells))
    if options.chart:
        report.draw_chart(cells, options.chart)


main()
