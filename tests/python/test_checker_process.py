"""The checker is a guest in its Python process, and must never end it."""

import json
import subprocess
import sys

import pytest
from opsmith import testing

CASE = {"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [2], "range_values": [0, 9]}]}

SHORT_OF_MEMORY = """
import resource, sys
from opsmith.testing import cases

def used():
    with open("/proc/self/statm") as numbers:
        return int(numbers.read().split()[0]) * resource.getpagesize()

start = used()
for spare in (1, 4, 8, 12, 16, 16, 16):
    resource.setrlimit(resource.RLIMIT_AS, (start + (spare << 20), -1))
    for source in sys.argv[2:]:
        try:
            cases(source)
        except MemoryError:
            print("MemoryError")
print(len(cases(sys.argv[1])))
"""

DAEMON = """
import sys, threading, time, types
from opsmith import testing

inside = threading.Event()

def endless(x):
    inside.set()
    while True:
        time.sleep(0.001)

class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)

sys.modules["slow"] = types.ModuleType("slow")
sys.modules["slow"].last = SlowToGo()
threading.Thread(target=testing.check, args=(testing.cases("sqrt")[0], endless), daemon=True).start()
inside.wait()
"""


def run_script(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout.split()


def test_a_shortage_is_a_memory_error_and_the_memory_comes_back(tmp_path):
    (tmp_path / "many.json").write_text(json.dumps([CASE] * 50000))
    (tmp_path / "wide.json").write_text(json.dumps([CASE | {"inputs": [{}] * 50000}]))
    (tmp_path / "fitting.json").write_text(json.dumps([CASE] * 5000))
    assert run_script(SHORT_OF_MEMORY, *sorted(tmp_path.iterdir())) == ["MemoryError"] * 14 + ["5000"]


def test_python_may_exit_while_a_daemon_thread_is_in_a_check():
    assert run_script(DAEMON) == []


def test_a_misspelt_key_is_a_warning(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([CASE | {"opsmith": {"repaet": True}}]))
    with pytest.warns(UserWarning, match='unknown key "repaet"') as caught:
        assert len(testing.cases(tmp_path / "c.json")) == 1
    assert caught[0].filename == __file__
