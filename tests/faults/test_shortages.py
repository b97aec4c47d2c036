"""Whichever allocation or write fails, the command tells the truth, and each file is the old one or whole."""

import itertools
import json
import os
import re
import resource
import subprocess

import pytest

OLD = "{earlier}"
REPORTS = ["--json", "out/r.json", "--junit", "out/r.xml", "--html", "out/r.html"]
ROOT = {
    "id": 1,
    "name": "sqrt",
    "inputs": [{"name": "é", "dtype": "fp32", "shape": [1], "range_values": 0.5}],
}
REFUSED = {"name": "channel_shuffle", "inputs": [{"dtype": "int8", "shape": [1, 1, 1]}, {"range_values": 2}]}


@pytest.fixture(scope="module")
def allocator(root, tmp_path_factory):
    library = tmp_path_factory.mktemp("allocator") / "failing.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", root / "tests/faults/failing_allocator.c", "-o", library], check=True
    )
    return str(library)


@pytest.fixture
def attempt(build, tmp_path):
    """Runs the command over old files in out/, and returns its result and all that is there afterwards."""
    (tmp_path / "out").mkdir()

    def files():
        return [path for path in (tmp_path / "out").rglob("*") if path.is_file()]

    def run(arguments, limit=None, **settings):
        for path in files():
            path.write_text(OLD)
        done = subprocess.run(
            [build / "opsmith", *arguments],
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
        )
        untimed = re.compile(r'(seconds": ?"?|time=")[\d.]+')
        return done, {path.name: untimed.sub(r"\g<1>0", path.read_text("latin-1")) for path in files()}

    return run


def assert_true_to(whole, attempted, cause="memory"):
    (expected, expected_files), (done, files) = whole, attempted
    assert files.keys() == expected_files.keys()
    if done.returncode == 2:
        assert cause in done.stderr
        assert all(text in (OLD, expected_files[name]) for name, text in files.items())
    elif done.stdout.startswith("skipped"):
        assert done.returncode == (0 if "--list" in done.args else 1)
        assert "memory" in json.loads(files["r.json"])["cases"][0]["message"]
    else:
        assert (done.returncode, files) == (expected.returncode, expected_files), done.stderr


def each_failure(attempt, arguments, allocator, tmp_path):
    for number in itertools.count():
        attempted = attempt(arguments, LD_PRELOAD=allocator, FAILING_ALLOCATION=str(number))
        if not (tmp_path / "allocation-failed").exists():
            assert number > 10
            return
        (tmp_path / "allocation-failed").unlink()
        yield attempted


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "c.json", "--list", "--shard", "0/1", "-wl", "[1]", "--save", "out", *REPORTS],
        ["merge", "shard.json", *REPORTS],
    ],
    ids=lambda arguments: arguments[0],
)
def test_any_allocation_may_fail(attempt, allocator, command, tmp_path, arguments):
    (tmp_path / "c.json").write_text(json.dumps([ROOT]))
    command("run", "c.json", "--shard", "0/1", "--json", "shard.json")
    whole = attempt(arguments)
    assert whole[0].returncode == 0
    for attempted in each_failure(attempt, arguments, allocator, tmp_path):
        assert_true_to(whole, attempted)


def test_a_shortage_is_never_the_targets_fault(attempt, allocator, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([REFUSED]))
    arguments = ["run", "c.json", "--no-shrink", "--json", "out/r.json"]
    whole = attempt(arguments)
    attempts = list(each_failure(attempt, arguments, allocator, tmp_path))
    for attempted in attempts:
        assert_true_to(whole, attempted)
    assert any(done.stdout.startswith("skipped") for done, _ in attempts)


def test_a_limit_on_memory_spares_the_last_report(attempt, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([ROOT | {"id": i} for i in range(20000)]))
    arguments = ["run", "c.json", "--list", "--json", "out/r.json"]
    whole = attempt(arguments)
    for mebibytes in (30, 50, 70):
        assert_true_to(whole, attempt(arguments, (resource.RLIMIT_AS, mebibytes << 20)))


def test_a_stack_that_cannot_grow_is_no_crash_of_the_target(attempt, root):
    arguments = ["run", root / "examples/cases.json", "--harden", "--no-shrink"]
    for kibibytes in range(2048, 1 << 16, 64):
        done, _ = attempt(arguments, (resource.RLIMIT_AS, kibibytes << 10), OPSMITH_NUM_THREADS="1")
        assert "crashed" not in done.stdout
        if done.returncode == 0:
            break
    assert done.returncode == 0


def test_a_limit_on_file_size_is_a_failed_write(attempt, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([ROOT]))
    for outputs in (REPORTS, ["--list", "--save", "out"]):
        arguments = ["run", "c.json", *outputs]
        whole, cut_short = attempt(arguments), attempt(arguments, (resource.RLIMIT_FSIZE, 100))
        assert cut_short[0].returncode == 2
        assert_true_to(whole, cut_short, "File too large")
