"""What was served and declined, as text."""

from collections import defaultdict
from collections.abc import Mapping

Tallies = Mapping[tuple[str, str], tuple[int, int]]
"""For an operator and "served" or a reason to decline, the calls and their nanoseconds."""

HEADER = ["operator", "served", "ms", "share", "declined", "ms", "share", "mostly for"]


def since(first: Tallies, last: Tallies) -> Tallies:
    before = defaultdict(lambda: (0, 0), first)
    return {
        key: (calls - before[key][0], time - before[key][1])
        for key, (calls, time) in last.items()
        if calls > before[key][0]
    }


def _line(name: str, tallies: Tallies, nanoseconds: int) -> list[str]:
    served = [tally for (_, outcome), tally in tallies.items() if outcome == "served"]
    declined = [tally for (_, outcome), tally in tallies.items() if outcome != "served"]
    cells = [name]
    for side in (served, declined):
        calls, time = sum(each[0] for each in side), sum(each[1] for each in side)
        cells += [f"{calls:,}", f"{time / 1e6:,.1f}", f"{time / nanoseconds:.1%}"] if calls else ["0", "", ""]
    return cells


def text(tallies: Tallies, nanoseconds: int) -> str:
    """The operators that took longest come first, and the reason shown is the one that cost most time."""
    by_name: dict[str, dict[tuple[str, str], tuple[int, int]]] = defaultdict(dict)
    for key, tally in tallies.items():
        by_name[key[0]][key] = tally
    lines = [HEADER]
    for name, own in sorted(by_name.items(), key=lambda item: -sum(time for _, time in item[1].values())):
        reasons = [(time, outcome) for (_, outcome), (_, time) in own.items() if outcome != "served"]
        lines.append([*_line(name, own, nanoseconds), max(reasons, default=(0, ""))[1]])
    lines.append([*_line("all", tallies, nanoseconds), ""])
    widths = [max(len(line[column]) for line in lines) for column in range(len(HEADER))]
    table = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), reason]).rstrip()
        for name, *numbers, reason in lines
    ]
    rest = max(1 - sum(time for _, time in tallies.values()) / nanoseconds, 0)
    return "\n".join(
        [*table, f"{rest:.1%} of {nanoseconds / 1e9:,.3f} s went to other operators and to Python."]
    )
