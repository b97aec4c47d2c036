"""A faulty C kernel of an operator that Opsmith does not have, through aclnn and through ctypes."""

import json
import shlex
from xml.etree import ElementTree

import pytest
from outside_cases import REFERENCE, check, function, outcome, softmax

pytestmark = pytest.mark.extended


@pytest.fixture(params=["aclnn", "ctypes"])
def target(request, kernels, monkeypatch):
    monkeypatch.setenv("KERNELS", str(kernels))
    return ["--target", f"aclnn:{kernels}"] if request.param == "aclnn" else function("through_ctypes")


def test_each_fault_gets_its_verdict_in_every_report(report, target, tmp_path):
    rows = [
        (softmax("none"), "passed"),
        (softmax("tail"), "wrong_value", "output 0"),
        (softmax("tail", shape=(3, 16)), "passed"),
        (softmax("overrun"), "stray_write", "was written"),
        (softmax("crash"), "crashed", "signal 11"),
        (softmax("hang"), "timed_out"),
        (softmax("no max"), "passed"),
        (softmax("no max", values=(80, 100)), "wrong_value"),
        (softmax("changes input"), "changed_input"),
        (softmax("unwritten", shape=(1, 1000)), "wrong_value", "1 of 1000"),
        (softmax("reference hangs"), "skipped", "from the reference"),
        (softmax("none", shape=(0, 4)), "passed"),
        (softmax("none", shape=()), "passed"),
    ]
    options = ["--as-written", "--no-shrink", "--timeout", "2", "--junit", "r.xml", "--html", "r.html"]
    entries = check(report, rows, *REFERENCE, *target, *options)
    assert "the poison" in entries[9]["first_wrong"]["got"]
    junit = ElementTree.parse(tmp_path / "r.xml")
    assert len(junit.findall(".//failure") + junit.findall(".//error")) == 8
    assert "functions.py:reference" in (tmp_path / "r.html").read_text()


def test_failures_shrink_and_replay_and_hardening_finds_more(command, report, target, tmp_path):
    rows = [
        (softmax("tail", shape=(5, 7, 100)), "wrong_value"),
        (softmax("no max", shape=(40, 64), values=(-20, 90)), "wrong_value"),
        (softmax("tail", shape=(4, 16)), "wrong_value"),
        (softmax("no max"), "wrong_value"),
        (softmax("none"), "passed"),
        (softmax("none", shape=(2, 3, 64)), "passed"),
    ]
    entries = check(report, rows, *REFERENCE, *target)
    assert entries[2]["variant"] == "odd sizes"
    assert [entry["smallest"]["elements"] for entry in entries[:3]] == [9, 1, 9]
    assert entries[3]["smallest"]["elements"] <= 2
    replays = [shlex.split(entry["smallest"]["replay"]) for entry in entries[:4]]
    assert all(each[:-1] == replays[0][:-1] for each in replays)
    command(*replays[0][1:-1], *[each[-1] for each in replays], "--json", "again.json", status=1)
    again = json.loads((tmp_path / "again.json").read_text())["cases"]
    assert list(map(outcome, again)) == ["wrong_value"] * 4
