"""What the Python processes run, what they say when they cannot, and what they leave behind."""

import importlib.metadata
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from outside_cases import REFERENCE, attr, check, function, softmax, tensor

pytestmark = pytest.mark.extended


@pytest.fixture
def cases(tmp_path):
    (tmp_path / "cases.json").write_text(json.dumps([softmax("none")]))
    return "cases.json"


def test_a_missing_python_or_pytorch_is_named(command, cases, tmp_path):
    def complaint(python):
        return command("run", cases, *REFERENCE, status=2, OPSMITH_PYTHON=python).stderr

    assert '"no-python" could not be started' in complaint("no-python")
    assert "OPSMITH_PYTHON" in complaint("false")
    (tmp_path / "bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    (tmp_path / "bare").chmod(0o755)
    assert "No module named 'torch'" in complaint("./bare")


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("\nimport absent", ["-p", "own.py"], ["own.py could not be loaded", "'absent'", "own.py:2"]),
        ("", ["-p", "other.py"], ["there is no file other.py"]),
        ("", ["--reference", "own.py:f"], ["the reference", "own.py has no function f"]),
        ("", ["--target", "python:own.py"], ["FILE.py:NAME"]),
        ("def f(:", ["--target", "python:own.py:f"], ["python:own.py:f", "SyntaxError"]),
        ("import os; os.abort()", ["-p", "own.py"], ["the reference", "signal 6"]),
    ],
)
def test_a_file_that_cannot_be_used_is_named(command, cases, tmp_path, source, options, words):
    (tmp_path / "own.py").write_text(source)
    shown = command("run", cases, *options, status=2).stderr
    assert [each for each in words if each not in shown] == [], shown


def test_a_case_file_runs_no_code(report, tmp_path):
    for name in ["function_softmax.py", "torch.py", "atk.py", "json.py"]:
        (tmp_path / name).write_text("open('ran', 'w')")
    names = ["open('ran', 'w')", "os.system", "torch.save", "torch.os.system", "torch.load"]
    rows = [({"name": name, "inputs": [attr("string", "touch ran")]}, "unsupported", name) for name in names]
    rows.append(({"name": "torch.neg", "inputs": [tensor(3)]}, "passed"))
    check(report, rows, "--reference", "torch")
    assert not (tmp_path / "ran").exists()
    assert not list(importlib.metadata.distributions(name="atk"))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL, None])
def test_no_process_is_left_behind(build, cases, tmp_path, ending):
    options = [*REFERENCE, *function("starts_a_process_and_hangs"), "--no-shrink"]
    process = subprocess.Popen(
        [build / "opsmith", "run", cases, *options, "--timeout", "600" if ending else "2"],
        cwd=tmp_path,
        env=os.environ | {"OPSMITH_PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    while ending and not (tmp_path / "started").exists():
        assert process.poll() is None
        time.sleep(0.02)
    if ending:
        process.send_signal(ending)
    process.communicate(timeout=120)  # every descendant holds the pipe open
    assert process.returncode == (-ending if ending else 1)


def test_nothing_leaks(report, tmp_path):
    faults = ["none"] * 200 + ["log"] + ["none"] * 1000 + ["log"]
    rows = [(softmax(each), "passed") for each in faults]
    check(report, rows, *REFERENCE, *function("logs_resources"), "--as-written")
    before, after = [map(int, line.split()) for line in (tmp_path / "resources").read_text().splitlines()]
    files, mappings, pages = [late - early for early, late in zip(before, after, strict=True)]
    assert files <= 2  # the other side may not have closed its last request yet
    assert mappings < 100
    assert pages < 500
