"""Runs llama.cpp's test-backend-ops on the CANN back end, in its folder: backend_ops.py [ITS OPTION...]

The back end aborts at any refusal. So each case in client_faults.py has a process of its own, and must fail
in the way that is listed there. All the others run together, and must pass."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from client_faults import FAULTS

LOG = Path("backend-ops.log")


def run(cases, *options, back_end="CANN0", log=Path("backend-ops-part.log")):
    command = ["./test-backend-ops", "test", "-b", back_end, "-p", f"^(?:{cases})", *options]
    with log.open("w") as file:
        quiet = os.environ | {"GGML_NO_BACKTRACE": "1"}
        status = subprocess.run(command, env=quiet, stdout=file, stderr=file).returncode
    return status, re.sub(r"\x1b\[[\d;]*m", "", log.read_text(errors="replace"))


def outcome_of(fault, operation, case):
    status, output = run("|".join(filter(None, [fault.after, f"{re.escape(case)}$"])), "-o", operation)
    if "): not supported" in output:
        return "not claimed"
    if status == 0 and fault.is_occasional:
        return "passed"
    if status != 0 and re.search(fault.symptom, output):
        return f"the client's fault: it {fault.deed}"
    print(f"{operation}({case}) should show {fault.symptom!r}:\n{output[-800:]}")
    return "FAILED"


def main(options):
    print(f"Running test-backend-ops. Its progress is in {LOG.resolve()}.", flush=True)
    status, output = run("".join(f"(?!{fault.cases})" for fault in FAULTS), *options, log=LOG)
    counts = Counter({"passed": output.count("): OK\n"), "not claimed": output.count("): not supported")})
    if status != 0 or not counts["passed"]:
        counts["FAILED"] += 1
        print(*re.findall(r"^.*FAIL$", output, re.M), output[-1500:], sep="\n")
    for fault in FAULTS:
        # Only a run lists the small graphs among the cases, and on the CPU back end it cannot abort.
        cases = re.findall(r"  (\w+)\((.*)\): ", run(fault.cases, *options, back_end="CPU")[1])
        counts.update(outcome_of(fault, *each) for each in cases)
    for outcome, count in counts.most_common():
        print(f"{count:6} {outcome}")
    return "FAILED" in counts


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
