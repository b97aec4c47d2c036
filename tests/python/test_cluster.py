import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from opsmith import cluster

pytestmark = pytest.mark.extended


def sqrt_case(number):
    return {"id": number, "name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [9], "range_values": [0, 9]}]}


def refused_case(number, channels):
    """It fails on any correct target, since no odd number of channels makes two groups."""
    tensor = {"dtype": "fp32", "shape": [4, channels, 5], "range_values": [0, 9]}
    groups = {"name": "groups", "type": "attr", "dtype": "int", "range_values": 2}
    return {"id": number, "name": "channel_shuffle", "inputs": [tensor, groups]}


def write_cases(path, *cases):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(cases))


def outcomes(report):
    fields = ("file", "id", "status", "expected_to_fail")
    return [[case.get(field) for field in fields] for case in report["cases"]]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    sizes = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    scratch = str(tmp_path_factory.mktemp("workers"))
    with LocalCluster(**local, **sizes, local_directory=scratch) as workers, Client(workers) as connected:
        yield connected


@pytest.fixture(autouse=True)
def folder(client, tmp_path, monkeypatch):
    """The workers started elsewhere, so a relative path means nothing to them."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def test_files_go_to_the_workers_and_keep_their_names(client, tmp_path):
    files = [str(tmp_path / "it's absolute.json"), "../above.json", "-dashed.json"]
    for file in files:
        write_cases(file, sqrt_case(0), refused_case(1, 3), sqrt_case(2))
    Path("known.txt").write_text("".join(f"{file}: 1\n" for file in files))
    Path("black.json").write_text("[2]")

    arguments = [
        files[0],
        "--expect=known.txt",
        "-bl",
        "black.json",
        "-wl",
        "[0,1,2]",
        "--harden",
        "--",
        *files[1:],
    ]
    result = cluster.run(client, arguments, shards=7, json="all.json", html=Path("all.html"))
    assert result.green
    expected = [[[file, 0, "passed", None], [file, 1, "failed", True]] for file in files]
    assert outcomes(result.report) == [case for cases in expected for case in cases]
    assert [shlex.split(case["replay"])[-1] for case in result.report["cases"][1::2]] == files
    assert json.loads(Path("all.json").read_text()) == result.report
    assert "above.json" in Path("all.html").read_text()


@pytest.mark.parametrize("absolute", [False, True])
def test_shrunk_cases_come_back_under_names_of_their_own(client, build, tmp_path, absolute):
    write_cases("a/same.json", refused_case(7, 3))
    write_cases("b/same.json", refused_case(7, 5))
    folder = tmp_path / "kept" if absolute else Path("opsmith-failures")
    result = cluster.run(client, ["a/same.json", "b/same.json", *["--failures", folder] * absolute], shards=2)
    assert not result.green
    smallest = [case["smallest"] for case in result.report["cases"]]
    assert sorted(each["file"] for each in smallest) == sorted(map(str, (folder / "same").iterdir()))
    for each in smallest:
        path = f"{build}:{os.environ['PATH']}"
        replay = subprocess.run(
            each["replay"], shell=True, env={"PATH": path}, capture_output=True, text=True
        )
        assert f"failed      {each['file']} #7" in replay.stdout


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["--shard", "0/2"], {}, "--shard is set for each shard"),
        (["--save", "tensors"], {}, "must be absolute"),
        (["--target=files:tensors"], {}, "must be absolute"),
        (["-p", "executors.py"], {}, "must be absolute"),
        (["--reference", "mine.py:root"], {}, "must be absolute"),
        (["--target", "python:mine.py:root"], {}, "must be absolute"),
        (["--seed"], {}, "needs a value"),
        (["--dtype", "fp7"], {}, '--dtype is "fp7"'),
        ([], {"shards": 0}, "expected 1 to 4096"),
        ([], {"html": "absent/all.html"}, "cannot be written"),
        ([], {"command": "opsmith-absent"}, "opsmith-absent is not installed"),
    ],
)
def test_a_wrong_call_names_its_cause(client, arguments, settings, cause):
    with pytest.raises(cluster.ClusterError, match=cause):
        cluster.run(client, arguments, **settings)


def test_every_switch_of_run_is_known_to_take_no_value(root):
    assert set(re.findall(r'"(--[\w-]+)", NULL,', (root / "cli/options.c").read_text())) == cluster._SWITCHES


def test_dasks_limit_on_openmp_does_not_reach_the_command(build, monkeypatch):
    monkeypatch.delenv("OPSMITH_NUM_THREADS", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    status, unlimited, _ = cluster._call(str(build / "opsmith"), ["info"])
    monkeypatch.setenv("OMP_NUM_THREADS", "251")
    assert status == 0 and cluster._call(str(build / "opsmith"), ["info"])[1] == unlimited


def test_dask_is_needed_only_for_a_cluster():
    script = "import runpy, sys; sys.modules.update(dask=None, distributed=None); import opsmith;"
    script += "runpy.run_module('opsmith.cluster', run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", script, "--scheduler=unused"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (
        2,
        "opsmith.cluster: Dask is missing; pip install 'opsmith[dask]'\n",
    )


def test_a_worker_that_is_killed_midway_loses_no_case(client, build, tmp_path):
    write_cases("cases.json", *(refused_case(i, 3) if i % 9 == 4 else sqrt_case(i) for i in range(40)))
    whole = subprocess.run(
        [build / "opsmith", "run", "cases.json", "--json", "whole.json"], stdout=subprocess.PIPE
    )
    # The first worker to reach shard 3 is killed in the middle of that task.
    killer = tmp_path / "killer"
    killer.write_text(
        "#!/bin/sh\n"
        f'[ "$3" = 3/8 ] && mkdir "{tmp_path}/killed" && kill -KILL $PPID\n'
        f'exec "{build}/opsmith" "$@"\n'
    )
    killer.chmod(0o755)
    before = set(client.run(os.getpid).values())

    options = ["--scheduler", client.scheduler.address, "--command", killer, "--json", "merged.json"]
    done = subprocess.run(
        [sys.executable, "-m", "opsmith.cluster", *options, "--", "cases.json"],
        capture_output=True,
        text=True,
    )
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert done.returncode == whole.returncode == 1, done.stderr
    merged, unsharded = (json.loads(Path(name).read_text()) for name in ("merged.json", "whole.json"))
    assert outcomes(merged) == outcomes(unsharded)
    assert "failed      cases.json #13 channel_shuffle(" in done.stdout
    assert done.stdout.endswith("36 passed, 4 failed, 0 skipped\n")


def test_a_warning_about_a_file_comes_back_once(client, caplog):
    write_cases("cases.json", sqrt_case(0) | {"opsmith": {"sead": 1}})
    assert cluster.run(client, ["cases.json"], shards=2).green
    (warning,) = [record.message for record in caplog.records if record.name == "opsmith.cluster"]
    assert warning.startswith("warning: cases.json: line 1, column 2: case 0: opsmith has the unknown key")


SCHEDULER = """
import sys
from distributed import LocalCluster
with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0") as local:
    print(local.scheduler_address, flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize(
    "end", [subprocess.Popen.kill, subprocess.Popen.communicate], ids=["killed", "closed"]
)
def test_a_scheduler_without_workers_is_waited_for_until_it_is_lost(end):
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", SCHEDULER], stdin=pipe, stdout=pipe, text=True) as scheduler:
        arguments = ["-m", "opsmith.cluster", "--scheduler", scheduler.stdout.readline().strip()]
        with subprocess.Popen(
            ["timeout", "60", sys.executable, *arguments], stderr=pipe, text=True
        ) as running:
            waiting = running.stderr.readline()
            end(scheduler)
            rest = running.stderr.read()
    assert waiting == "opsmith.cluster: the scheduler has no workers; waiting for one to join\n"
    assert (running.returncode, rest) == (2, "opsmith.cluster: the connection to the scheduler was lost\n")
