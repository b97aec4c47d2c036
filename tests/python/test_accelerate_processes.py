"""opsmith.accelerate() with threads and child processes, and `python -m opsmith`."""

import json
import os
import py_compile
import re
import subprocess
import sys

import pytest
from stock import needs_accelerate

pytestmark = needs_accelerate


@pytest.fixture
def python(tmp_path):
    """Runs in a scratch folder, with no setting for threads."""
    settings = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}

    def run(*arguments, status=0, **more):
        command = [sys.executable, *arguments]
        result = subprocess.run(
            command, cwd=tmp_path, env=settings | more, capture_output=True, text=True, timeout=300
        )
        assert result.returncode == status, result.stderr
        return result

    return run


THREADS = """
import os, pathlib, signal, opsmith, torch

def threads():
    names = [each.read_text() for each in pathlib.Path("/proc/self/task").glob("*/comm")]
    return len(names) - names.count("opsmith-cache\\n"), names.count("opsmith\\n")

def work():
    held = [opsmith.sqrt(x), x[mask], opsmith.masked_select(x, mask)]
    assert held[-3].numpy()[-1] == 2 and len(held[-2]) == len(held[-1]) == len(x)
    return threads()

torch.set_num_threads(1)
x, mask = torch.full([1 << 21], 4.0), torch.full([1 << 21], True)
handle = opsmith.accelerate()
count, _ = threads()
assert work() == (count, 0) and opsmith.get_num_threads() == 1
torch.set_num_threads(3)
count, _ = threads()
assert work() == (count + 2, 0) and opsmith.get_num_threads() == 3

if os.fork() == 0:  # where PyTorch's threads are gone, and its own calls would wait for them
    signal.alarm(100)
    work()
    os._exit(0)
assert os.wait()[1] == 0

opsmith.set_num_threads(5)
assert work()[1] == 4 and opsmith.get_num_threads() == 5
assert handle.calls == {"aten::index.Tensor": 3}
"""


def test_calls_on_tensors_run_on_pytorchs_threads(python):
    python("-c", THREADS)


WORKERS = """
import os, sys
os.environ["OMP_NUM_THREADS"] = "1"
import torch
from opsmith import _native

def served(_):
    before = _native.served_calls()
    x = torch.arange(4.0)
    assert x[torch.tensor([True, True, False, False])].sqrt().tolist() == [0, 1]
    return " ".join(name for name, count in _native.served_calls().items() if count > before[name])

def load(method):
    print(*torch.utils.data.DataLoader([0], collate_fn=served, num_workers=1, multiprocessing_context=method))

if __name__ == "__main__":
    print(torch.get_num_threads(), served(0))
    for method in sys.argv[1:]:
        load(method)
"""


@pytest.mark.extended
def test_the_launcher_waits_for_torch_and_workers_inherit(python, tmp_path):
    methods = ["fork", "spawn", "forkserver"]
    (tmp_path / "train.py").write_text(WORKERS)
    result = python("-m", "opsmith", "--roots", "train.py", *methods)
    served = "aten::index.Tensor aten::sqrt"
    assert (result.stdout.splitlines(), result.stderr) == ([f"1 {served}", *[served] * len(methods)], "")


@pytest.mark.extended
def test_workers_inherit_only_what_is_on(python, tmp_path):
    program = """
import opsmith
from train import load

with opsmith.accelerate():
    opsmith.accelerate(roots=True).undo()
    load("spawn"), load("forkserver")
load("fork"), load("forkserver")
"""
    (tmp_path / "train.py").write_text(WORKERS)
    assert python("-c", program).stdout.splitlines() == ["aten::index.Tensor"] * 2 + [""] * 2
    assert python("-m", "opsmith", "-m", "train").stdout == "1 aten::index.Tensor\n"


STARTER = """
import os, subprocess, sys
child = "import os; os.environ['OMP_NUM_THREADS'] = '1'; import torch, sitecustomize; "
child += "torch.ones(3).nonzero(); "
subprocess.call([sys.executable, "-c", child + "print(torch.get_num_threads(), sitecustomize.mark)"])
subprocess.call([sys.executable, "-c", "import sys; print('numpy' in sys.modules, len(sys.path))"])
"""


def test_programs_that_it_starts_are_accelerated_and_report(python, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "sitecustomize.py").write_text("mark = 'theirs'")
    expected = python("-c", STARTER, PYTHONPATH="own")
    got = python("-m", "opsmith", "--report", "-c", STARTER, PYTHONPATH="own")
    assert got.stdout == expected.stdout and got.stdout.startswith("1 theirs\nFalse")
    assert (
        re.search(r"^aten::nonzero +1 ", got.stderr, re.MULTILINE)
        and got.stderr.count("opsmith, in process") == 1
    )


@pytest.mark.extended
def test_torchruns_workers_are_accelerated(python, tmp_path):
    (tmp_path / "train.py").write_text(WORKERS)
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    assert python("-m", "opsmith", *launch, "train.py").stdout.count("aten::index.Tensor") == 2


LATE_WORKER = """
import multiprocessing, os

def work():
    os.environ["OMP_NUM_THREADS"] = "1"
    import torch
    from opsmith import _native
    torch.ones(3).nonzero()
    print(torch.get_num_threads(), _native.served_calls()["aten::nonzero"])

if __name__ == "__main__":
    import opsmith
    opsmith.accelerate()
    multiprocessing.get_context("spawn").Process(target=work).start()
"""


@pytest.mark.extended
def test_a_spawned_worker_can_set_its_threads_first(python, tmp_path):
    (tmp_path / "late.py").write_text(LATE_WORKER)
    assert python("late.py").stdout == "1 1\n"


def test_code_runs_as_it_does_for_python(python):
    code = ["-c", "import sys; print(sys.argv, sys.path, __name__, '__file__' in globals())", "-m", "a b"]
    assert python("-m", "opsmith", *code).stdout == python(*code).stdout


SURROUNDINGS = """
import atexit, json, pickle, sys

class Own:
    pass

@atexit.register
def report():
    pickle.dumps(Own())
    names = [__name__, __package__, __spec__ and __spec__.name, type(__builtins__).__name__, __doc__]
    print(json.dumps([sys.argv, sys.path, path, *names, "torch" in sys.modules]))

path = __file__
sys.exit(3)
"""
PROGRAMS = [["app/tool.py"], ["-m", "app.tool"], ["app"], ["-m", "app"], ["link.py"], ["tool.pyc"]]


@pytest.mark.parametrize("program", PROGRAMS, ids=" ".join)
def test_a_program_cannot_tell_the_launcher_from_python(python, tmp_path, program):
    (tmp_path / "app").mkdir()
    for name in ("tool.py", "__main__.py"):
        (tmp_path / "app" / name).write_text(SURROUNDINGS)
    (tmp_path / "link.py").symlink_to("app/tool.py")
    py_compile.compile(tmp_path / "link.py", tmp_path / "tool.pyc")
    arguments = [*program, "--", "--roots", "-m", "-h", "two words", ""]
    expected, got = python(*arguments, status=3), python("-m", "opsmith", *arguments, status=3)
    assert (json.loads(got.stdout), got.stderr) == (json.loads(expected.stdout), "")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "SCRIPT is missing"),
        (["absent.py"], 2, "there is no file 'absent.py'"),
        (["-m", "absent"], 1, "No module named absent"),
        (["fails.py"], 1, "ZeroDivisionError: division by zero"),
    ],
)
def test_the_launcher_reports_failures(python, tmp_path, arguments, status, message):
    (tmp_path / "fails.py").write_text("1 / 0")
    assert python("-m", "opsmith", *arguments, status=status).stderr.endswith(f"{message}\n")
