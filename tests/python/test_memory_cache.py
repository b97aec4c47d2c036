"""Freed results are kept for reuse, and never at the rest of the program's cost."""

import subprocess
import sys

import pytest

PRELUDE = """
import os, resource, time, numpy as np, opsmith, pyarrow as pa
MIB = 1 << 20

def mebibytes(field):
    return int(next(line for line in open("/proc/self/status") if line.startswith(field)).split()[1]) / 1024

def make_and_free(make=lambda: opsmith.sqrt(x), count=5):
    results = [make() for _ in range(count)]

def kept():
    return mebibytes("VmRSS") - resident

def limit(kind, field):
    resource.setrlimit(kind, (int((before[field] + 300) * MIB), resource.RLIM_INFINITY))

x = np.ones(48 * MIB // 8)
mask, column = x > 0, pa.array(x)
opsmith.sqrt(x, out=x)  # starts the threads
resident, before = mebibytes("VmRSS"), {field: mebibytes(field) for field in ("VmSize", "VmData")}
"""


def run(program):
    result = subprocess.run([sys.executable, "-c", PRELUDE + program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


RESULTS = {
    "large": "",
    "small": "lambda: opsmith.sqrt(x[:50_000]), 500",
    "Arrow": "lambda: opsmith.filter(column, mask)",
}


@pytest.mark.parametrize("name", RESULTS)
def test_kept_memory_goes_back_with_no_further_call(name):
    """The deadline only ends a failing test."""
    run(f"""
make_and_free({RESULTS[name]})
assert kept() > 100
deadline = time.time() + 30
while kept() > 40:
    assert time.time() < deadline, kept()
    time.sleep(0.05)
""")


def test_a_calls_scratch_does_not_evict_the_block_for_its_result():
    """A fresh block would fault in each of its pages. A try misses if the reaper holds the lock."""
    run("""
import ctypes
ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # PR_SET_THP_DISABLE

def faults():
    opsmith.empty_cache()
    make_and_free(count=1)
    start = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    opsmith.masked_select(x, mask)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - start

assert min(faults() for _ in range(3)) < x.nbytes / resource.getpagesize() / 8
""")


def test_many_small_results_evict_a_large_block():
    run("""
make_and_free(count=1)
results = [opsmith.sqrt(x[: MIB // 8]) for _ in range(48)]
assert kept() < 60, kept()
""")


def test_empty_cache_gives_it_back_at_once():
    run("make_and_free(); assert kept() > 200; opsmith.empty_cache(); assert kept() < 40")


@pytest.mark.parametrize(
    "steps", ["{limit}; make_and_free()", "make_and_free(); {limit}"], ids=["before", "after"]
)
@pytest.mark.parametrize(
    "limit", ["limit(resource.RLIMIT_AS, 'VmSize')", "limit(resource.RLIMIT_DATA, 'VmData')"]
)
def test_none_is_kept_under_a_limit_on_the_address_space(limit, steps):
    run(steps.format(limit=limit) + "; np.empty(200 * MIB, np.uint8)")


def test_a_forked_child_keeps_nothing_of_its_parents_and_expires_its_own():
    run("""
make_and_free()
if os.fork() == 0:
    inherited = kept()
    make_and_free()
    own, deadline = kept(), time.time() + 30
    while kept() > 40 and time.time() < deadline:
        time.sleep(0.05)
    os._exit(not (inherited < 40 and own > 100 and kept() <= 40))
assert os.wait()[1] == 0
""")
