"""A run that loses its terminal or its reader, or is stopped for a while."""

import json
import os
import signal
import subprocess
import time

import pytest


def sqrt(size):
    return {"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [size], "range_values": [1, 9]}]}


@pytest.fixture
def start(build, tmp_path):
    """Starts a run of three cases, and returns once the first has passed. The second waits for `release`."""
    (tmp_path / "c.json").write_text(json.dumps([sqrt(5)] * 3))
    subprocess.run([build / "opsmith", "run", "c.json", "--save", "kept"], cwd=tmp_path, check=True)
    for record in tmp_path.glob("kept/c/*/origin.txt"):  # as if a board had computed them
        record.unlink()
    result = tmp_path / "kept/c/1/output_0.npy"
    content = result.read_bytes()
    result.unlink()
    os.mkfifo(result)
    started = []

    def run(*options, before=()):
        arguments = ["run", "c.json", "--target", "files:kept", "--json", "r.json", *options]
        running = subprocess.Popen(
            [*before, build / "opsmith", *arguments],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(running)
        assert running.stdout.readline().startswith("passed")
        return running

    def release():
        pipe = os.open(result, os.O_RDWR)  # which does not wait for a reader
        os.write(pipe, content)
        try:
            return started[0].wait(30)
        finally:
            os.close(pipe)

    run.release = release
    yield run
    for running in started:
        with running:
            running.kill()


def statuses(tmp_path):
    report = json.loads((tmp_path / "r.json").read_text())
    return [case["status"] for case in report["cases"]], report.get("interrupted", False)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_reports_and_a_summary_that_says_so(start, tmp_path, number):
    running = start(before=["env", "--default-signal"])
    os.killpg(running.pid, number)
    assert running.stdout.read().endswith("1 passed, 0 failed, 0 skipped; the run was interrupted\n")
    assert running.wait() == -number
    assert statuses(tmp_path) == (["passed"], True)


def test_a_run_under_nohup_goes_on(start, tmp_path):
    os.killpg(start(before=["nohup"]).pid, signal.SIGHUP)
    assert start.release() == 0
    assert statuses(tmp_path) == (["passed"] * 3, False)


def test_a_closed_pipe_leaves_the_reports(start, tmp_path):
    start().stdout.close()
    assert start.release() == -signal.SIGPIPE
    assert statuses(tmp_path) == (["passed"] * 2, True)


def test_time_spent_stopped_is_not_the_cases(start, tmp_path):
    running = start("--timeout", "1.5")
    time.sleep(0.1)
    os.killpg(running.pid, signal.SIGSTOP)
    time.sleep(1.6)
    os.killpg(running.pid, signal.SIGCONT)
    time.sleep(0.1)
    assert start.release() == 0
    assert statuses(tmp_path) == (["passed"] * 3, False)


def test_a_report_into_a_closed_pipe_does_not_cost_the_others(command, build, root, tmp_path):
    command("run", root / "examples/cases.json", "--json", "r.json")
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["merge", "r.json", "--json", "/dev/stdout", "--junit", "r.xml"]
    done = subprocess.run([build / "opsmith", *arguments], cwd=tmp_path, stdout=writer)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE
    assert (tmp_path / "r.xml").read_text().endswith("</testsuites>\n")


@pytest.mark.parametrize(
    ("redirection", "cause"),
    [(">&-", "is closed"), ("<&- >&-", "is closed"), (">/dev/full", "No space left on device")],
)
@pytest.mark.parametrize("words", ["run c.json --json r.json", "audit c.json", "gen sqrt", "ops"])
def test_standard_output_fails_with_its_own_cause(build, tmp_path, words, redirection, cause):
    (tmp_path / "c.json").write_text(json.dumps([sqrt(5)] * 3))
    line = ["sh", "-c", f'"$0" {words} {redirection}', build / "opsmith"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    (message,) = done.stderr.splitlines()
    assert message.startswith("opsmith: standard output")
    assert cause in message
    if "r.json" in words:
        assert statuses(tmp_path) == (["passed"] * 3, False)
