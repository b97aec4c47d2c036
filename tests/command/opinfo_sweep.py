"""Generates the cases of OpInfo's operators, and runs them with PyTorch on both sides.

Usage: opinfo_sweep.py COMMAND FOLDER [--dtype NAME]... [OPERATOR...]. It fails if any case does not pass, and
leaves those operators' files in FOLDER. All are generated in this process, to import PyTorch's database once.
"""

import argparse
import contextlib
import importlib
import io
import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "check"))
opinfo, operators, generating = (
    importlib.import_module(f"_host.{m}") for m in ("opinfo", "operators", "generating")
)
CannotError = generating.CannotError
BOTH_SIDES = ["--reference", "torch", "--target", "executor:cpu", "--as-written", "--no-shrink", "--quiet"]
BYTES_PER_RUN = 2**26  # of case files. A run holds all of its cases in memory
FEWEST_PASSING = 300


@dataclass
class Operator:
    name: str
    kinds: Counter = field(default_factory=Counter)  # of its cases
    left_out: Counter = field(default_factory=Counter)  # by cause
    statuses: Counter = field(default_factory=Counter)

    @property
    def outcome(self):
        if self.statuses != Counter(passed=self.kinds.total()):
            return "failed"
        if not self.kinds["samples"]:
            return "has no sample that a case can hold"
        return "passed, with some left out" if self.left_out else "passed, with nothing left out"


def generate(name, dtypes=(), **options):
    """The cases, and what was said about them."""
    unset = dict.fromkeys(["seed", "cases", "max_elements", "dtype_numbers", "extra_numbers"])
    wishes = generating.Wishes(
        f"opinfo:{name}", "", dtypes=list(dtypes), plugins=[], attributes=[], **unset | options
    )
    with contextlib.redirect_stderr(io.StringIO()) as said:
        return list(opinfo.cases_from(wishes)), said.getvalue()


def kind_of(case):
    return (
        "error inputs" if "expected_error_msg" in case else "gradients" if "backward" in case else "samples"
    )


def write(operator, folder, dtypes):
    """Returns the size of its file, or 0 if it has none."""
    try:
        cases, said = generate(operator.name, dtypes)
    except CannotError as error:
        cases, said = [], str(error)
    operator.kinds.update(map(kind_of, cases))
    for count, cause in re.findall(r"(\d+) of its [a-z ]+: (.*)", said):
        operator.left_out[cause] += int(count)
    if not cases and not operator.left_out:
        operator.left_out["OpInfo lists no such dtype for the CPU"] = 0
    return (folder / f"{operator.name}.json").write_text(json.dumps(cases)) if cases else 0


def run(command, folder, batch):
    files = {f"{each.name}.json": each for each in batch}
    status = subprocess.run(
        [command, "run", *files, *BOTH_SIDES, "--json", "report"],
        cwd=folder,
        env={"OPSMITH_PYTHON": sys.executable, "PYTHONWARNINGS": "ignore"} | os.environ,
    ).returncode
    assert status in (0, 1)
    for entry in json.loads((folder / "report").read_text())["cases"]:
        files[entry["file"]].statuses[entry["status"]] += 1
    for file, each in files.items():
        if each.outcome != "failed":
            (folder / file).unlink()


def sweep(command, folder, names, dtypes=()):
    swept, batch, size = [Operator(name) for name in names], [], 0
    for each in swept:
        if written := write(each, folder, dtypes):
            batch.append(each)
            size += written
        if batch and (size > BYTES_PER_RUN or each is swept[-1]):
            run(command, folder, batch)
            batch, size = [], 0
    return swept


def show(swept):
    for outcome in sorted({each.outcome for each in swept}):
        group = [each for each in swept if each.outcome == outcome]
        print(f"\n{len(group)} {outcome}: {', '.join(each.name for each in group)}")
        causes = defaultdict(list)
        for each in group:
            for cause, count in each.left_out.items():
                causes[cause].append(f"{each.name} ({count})")
        for cause, names in sorted(causes.items()):
            print(f"    {len(names)}, where {cause}: {', '.join(names)}")
    print("\nCases:", dict(sum((each.kinds for each in swept), Counter())))
    print("Verdicts:", dict(sum((each.statuses for each in swept), Counter())))
    print("Left out:", sum(each.left_out.total() for each in swept))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("command", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--dtype", action="append", default=[])
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    names = options.names or sorted({info.name for info in opinfo.database()})
    swept = sweep(options.command.resolve(), options.folder, names, options.dtype)
    show(swept)
    passed = sum(each.outcome.startswith("passed") for each in swept)
    print(f"{passed} of {len(names)} operators passed")
    sys.exit(
        any(each.outcome == "failed" for each in swept) or (not options.names and passed < FEWEST_PASSING)
    )


if __name__ == "__main__":
    main()
