"""Runs llama.cpp's test-backend-ops on the CANN back end, in its folder: backend_ops.py [ITS OPTION...]

The back end aborts at any refusal. So each case in client_faults.py has a process of its own, and must fail
in the way that is listed there. All the others run together, and must pass."""

import csv
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from client_faults import FAULTS

LOG = Path("backend-ops.log")


def run(*arguments, log=Path("backend-ops-part.log")):
    command = ["./test-backend-ops", *arguments, "-b", "CANN0"]
    with log.open("w") as file:
        quiet = os.environ | {"GGML_NO_BACKTRACE": "1"}
        status = subprocess.run(command, env=quiet, stdout=file, stderr=file).returncode
    return status, re.sub(r"\x1b\[[\d;]*m", "", log.read_text(errors="replace"))


def count_passed(output):
    return len(re.findall(r"\): OK$", output, re.M))


def outcome_of(fault, operation, case):
    chosen = "|".join(filter(None, [fault.after, f"{re.escape(case)}$"]))
    status, output = run("test", "-o", operation, "-p", f"^(?:{chosen})")
    if status == 0 and fault.is_occasional:
        return "passed"
    if status != 0 and re.search(fault.symptom, output):
        return f"the client's fault: it {fault.deed}"
    print(f"{operation}({case}) should show {fault.symptom!r}:\n{output[-800:]}")
    return "FAILED"


def main(options):
    listed = run("support", "--output", "csv", *options)[1].splitlines()
    rows = csv.reader(line for line in listed if line.startswith('"CANN0"'))
    claimed = [(operation, case) for _, operation, case, _, supported, *_ in rows if supported == "1"]
    print(
        f"The back end claims {len(claimed)} cases, and some small graphs. Progress is in {LOG}.", flush=True
    )
    status, output = run("test", *options, "-p", "^" + "".join(f"(?!{f.cases})" for f in FAULTS), log=LOG)
    counts = Counter(passed=count_passed(output))
    if status != 0 or not counts["passed"]:
        counts["FAILED"] += 1
        print(*re.findall(r"^.*FAIL$", output, re.M), output[-1500:], sep="\n")
    for fault in FAULTS:
        cases = [each for each in claimed if re.match(fault.cases, each[1])]
        counts.update(outcome_of(fault, *each) for each in [*cases, *(() if options else fault.graphs)])
    for outcome, count in counts.most_common():
        print(f"{count:6} {outcome}")
    return "FAILED" in counts


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
