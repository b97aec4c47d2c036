"""Writes a file for each of OpInfo's operators in one process, and runs them with PyTorch on both sides.

Usage: opinfo_sweep.py COMMAND FOLDER [--dtype NAME]... [OPERATOR...]. It fails if any case does not pass.
"""

import argparse
import contextlib
import importlib
import io
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from types import ModuleType

# As the command has it: without the package around it.
sys.modules["_host"] = ModuleType("_host")
sys.modules["_host"].__path__ = [str(Path(__file__).parents[2] / "python/opsmith/_host")]
opinfo, operators, generating = (
    importlib.import_module(f"_host.{m}") for m in ("opinfo", "operators", "generating")
)
CannotError = generating.CannotError
BOTH_SIDES = ["--reference", "torch", "--target", "executor:cpu", "--no-shrink", "--quiet"]


def generate(name, dtypes=(), **options):
    """The cases, and what was said about them."""
    unset = dict.fromkeys(["seed", "cases", "max_elements", "dtype_numbers", "extra_numbers"])
    wishes = generating.Wishes(
        f"opinfo:{name}", "", dtypes=list(dtypes), plugins=[], attributes=[], **unset | options
    )
    with contextlib.redirect_stderr(io.StringIO()) as said:
        return list(opinfo.cases_from(wishes)), said.getvalue()


def sweep(command, folder, names, dtypes):
    """The operators under each outcome, and under each cause of leaving something out."""
    outcomes, causes, files = defaultdict(list), defaultdict(list), {}
    for name in names:
        try:
            cases, said = generate(name, dtypes)
        except CannotError as error:
            cases, said = [], str(error)
        if cases:
            (folder / f"{name}.json").write_text(json.dumps(cases))
        if all("expected_error_msg" in case for case in cases):
            outcome = "only error inputs" if cases else "no case"
        else:
            outcome = "passed, with some left out" if said else "passed, with nothing left out"
        files[f"{name}.json"] = name, outcome, bool(cases)
        for cause in set(re.findall(r"\d+ of its [a-z ]+: (.*)", said)) or ["no samples in these dtypes"] * (
            not cases
        ):
            causes[f"{outcome}: {cause}"].append(name)
    written = [file for file, (_, _, has_cases) in files.items() if has_cases]
    status = subprocess.run(
        [command, "run", *written, *BOTH_SIDES, "--json", "report"], cwd=folder
    ).returncode
    assert status in (0, 1)
    entries = json.loads((folder / "report").read_text())["cases"]
    assert {entry["file"] for entry in entries} == set(written)
    failed = {entry["file"] for entry in entries if entry["status"] != "passed"}
    for file, (name, outcome, _) in files.items():
        outcomes["failed" if file in failed else outcome].append(name)
    return dict(outcomes), dict(causes)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("command", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--dtype", action="append", default=[])
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    names = options.names or sorted({info.name for info in opinfo.database()})
    outcomes, causes = sweep(options.command.resolve(), options.folder, names, options.dtype)
    for title, group in [*sorted(causes.items()), *sorted(outcomes.items())]:
        print(f"{len(group):4} {title}: {', '.join(group[:8])}{', ...' * (len(group) > 8)}")
    passed = sum(len(group) for title, group in outcomes.items() if title.startswith("passed"))
    print(f"{passed} of {len(names)} operators passed")
    sys.exit("failed" in outcomes or (not options.names and passed < 300))


if __name__ == "__main__":
    main()
