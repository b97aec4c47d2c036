"""Runs the shards of one `opsmith run` on a Dask cluster, and merges their reports.

    python -m opsmith.cluster --scheduler tcp://HOST:8786 --html report.html -- cases/*.json --harden

It needs the extra `opsmith[dask]`, here and on the workers. They need not share a filesystem.
"""

from __future__ import annotations

import argparse
import json
import logging
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from distributed import Client, Future

__all__ = ["ClusterError", "Result", "run"]

_Path = str | os.PathLike[str]

# Every other option of `run` takes a value.
_SWITCHES = {"--list", "--harden", "--as-written", "--no-shrink", "--quiet"}
_RESERVED = {"--shard", "--json", "--junit", "--html"}
_SHARDS_PER_WORKER = 4
_MOST_SHARDS = 4096
_WARNING = "opsmith: warning: "

_log = logging.getLogger("opsmith.cluster")


class ClusterError(Exception):
    """There is no whole report: the call was wrong, a shard could not finish, or the scheduler was lost."""


@dataclass(frozen=True)
class Result:
    report: dict[str, Any]  # the merged JSON report
    green: bool  # whether `opsmith run` would have exited with 0
    summary: str


@dataclass
class _Job:
    """What a worker needs to run any shard in a scratch folder.

    Relative paths stay as they are, and absolute ones only gain `root` in front, which is taken out of the
    report again. So --expect matches, and replay commands read, as they would on the client.
    """

    command: str
    root: str = field(default_factory=lambda: uuid.uuid4().hex)
    arguments: list[str] = field(default_factory=list)
    inputs: dict[str, bytes] = field(default_factory=dict)
    failures: str = "opsmith-failures"

    def on_worker(self, path: str) -> str:
        return f"{self.root}/{path}" if os.path.isabs(path) else path

    def as_on_client(self, text: str) -> str:
        return text.replace(f"{self.root}/", "")

    def send(self, path: str) -> str:
        self.inputs[self.on_worker(path)] = Path(path).read_bytes()
        return self.on_worker(path)


@dataclass(frozen=True)
class _Shard:
    report: str
    failures: dict[str, bytes]  # by their paths within the folder for failures
    warnings: list[str]


def _path_on_workers(option: str, value: str) -> str | None:
    kind, _, rest = value.partition(":")
    if option == "--target":
        return {"files": rest, "python": rest, "executor": rest.partition(":")[2]}.get(kind)
    is_path = option in ("--save", "-p", "--plugin") or (option == "--reference" and value != "torch")
    return value if is_path else None


def _value_for_worker(job: _Job, option: str, value: str) -> str:
    lists_ids = option in ("-wl", "-bl", "--white_list", "--black_list")
    if option == "--expect" or (lists_ids and not value.lstrip().startswith("[")):
        return job.send(value)
    if option == "--failures":
        job.failures = value
        return job.on_worker(value)
    if not os.path.isabs(_path_on_workers(option, value) or "/"):
        raise ClusterError(f"{option} names a file or folder on the workers, so its path must be absolute")
    return value


def _pack(arguments: Sequence[_Path], command: str) -> _Job:
    job, files = _Job(command), list[str]()
    words = (os.fspath(argument) for argument in arguments)
    for word in words:
        option, equals, attached = word.partition("=")
        if word == "--":
            files += words
        elif word == "-" or not word.startswith("-"):
            files.append(word)
        elif option in _RESERVED:
            raise ClusterError(f"{option} is set for each shard, and cannot be among the arguments of run")
        elif option in _SWITCHES:
            job.arguments.append(word)
        elif (value := attached if equals else next(words, None)) is None:
            raise ClusterError(f"{option} is unknown, or needs a value")
        else:
            job.arguments += [option, _value_for_worker(job, option, value)]
    job.arguments += ["--", *map(job.send, files)]
    return job


def _call(command: str, arguments: Sequence[_Path], folder: Path | None = None) -> tuple[int, str, str]:
    """Prefers the command that was installed with this package, whose environment may not be activated."""
    search = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    program = shutil.which(command, path=search)
    if program is None:
        raise ClusterError(f"the command {command} is not installed on {os.uname().nodename}")
    done = subprocess.run(
        [command, *arguments],
        executable=os.path.abspath(program),
        cwd=folder,
        # Dask sets this to 1 in its workers, and a shard is to use the whole machine.
        env={name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"},
        stdin=subprocess.DEVNULL,
        capture_output=True,  # if the caller is killed, the closed pipe ends the command too
        errors="replace",
    )
    return done.returncode, done.stdout, done.stderr


def _write(path: Path, content: bytes) -> None:
    """Replaces a file only by a whole one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _run_shard(index: int, count: int, job: _Job) -> _Shard:
    from distributed import get_worker

    # Dask clears its own folders of what a killed worker leaves.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as scratch:
        # Deep enough that no ".." leads out of the scratch folder.
        depth = 1 + max(Path(path).parts.count("..") for path in [job.failures, *job.inputs])
        folder, report = Path(scratch, *["_"] * depth), Path(scratch, "report.json")
        folder.mkdir(parents=True)
        for path, content in job.inputs.items():
            _write(folder / path, content)
        sent = {path: path.stat().st_mtime_ns for path in Path(scratch).resolve().rglob("*.json")}
        arguments: list[_Path] = ["run", "--shard", f"{index}/{count}", "--json", report, *job.arguments]
        status, _, errors = _call(job.command, arguments, folder)
        if status not in (0, 1) or not report.exists():
            cause = job.as_on_client(errors).strip()[-2000:] or f"exit status {status}"
            raise ClusterError(f"shard {index}/{count} on {os.uname().nodename}: {cause}")
        failures = (folder / job.on_worker(job.failures)).resolve()
        written = [path for path in failures.rglob("*.json") if sent.get(path) != path.stat().st_mtime_ns]
        return _Shard(
            job.as_on_client(report.read_text(encoding="utf-8", errors="replace")),
            {str(path.relative_to(failures)): path.read_bytes() for path in written},
            [line for line in job.as_on_client(errors).splitlines() if line.startswith(_WARNING)],
        )


@contextmanager
def _talking_to(client: Client) -> Iterator[None]:
    """Dask has many exceptions for a lost scheduler, by what the client was doing just then."""
    from distributed import KilledWorker

    try:
        yield
    except ClusterError:
        raise
    except (Exception, CancelledError) as error:
        if client.status != "running" or "scheduler-connection-lost" in str(error):
            raise ClusterError("the connection to the scheduler was lost") from error
        if isinstance(error, KilledWorker | CancelledError | OSError):
            raise ClusterError(str(error)) from error
        raise


def _finished(client: Client, futures: Sequence[Future]) -> Iterator[Future]:
    """Each as it ends. Says so whenever the wait is for a worker to join."""
    ended: SimpleQueue[Future] = SimpleQueue()
    for future in futures:
        future.add_done_callback(ended.put)
    left, had_workers = len(futures), True
    while left:
        try:
            yield ended.get(timeout=1)
            left -= 1
        except Empty:
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                _log.warning("the scheduler has no workers; waiting for one to join")
            had_workers = has_workers


def _run_shards(client: Client, job: _Job, count: int) -> list[_Shard]:
    # As a task's result, and unlike scattered data, the job outlives the workers that hold it.
    shared = client.submit(lambda: job, key=f"opsmith-job-{job.root}")
    futures = [
        client.submit(_run_shard, index, count, shared, key=(f"opsmith-shard-{job.root}", index))
        for index in range(count)
    ]
    try:
        return [future.result() for future in _finished(client, futures)]
    finally:
        if client.status == "running":
            client.cancel(futures)


def _keep_failures(shard: _Shard, folder: str, taken: set[str]) -> dict[str, Any]:
    """Writes a shard's shrunk cases, and returns its report. Cases of two shards may want the same name."""
    report: dict[str, Any] = json.loads(shard.report)
    smallest = {case["smallest"]["file"]: case["smallest"] for case in report["cases"] if "smallest" in case}
    ending = f"-shard{report['shard']['index']}.json"
    for name, content in shard.failures.items():
        unique = name.removesuffix(".json") + ending if name in taken else name
        if unique != name and (fields := smallest.get(f"{folder}/{name}")):
            fields.update({key: ending.join(fields[key].rsplit(".json", 1)) for key in ("file", "replay")})
        taken.add(unique)
        _write(Path(folder, unique), content)
    return report


def _merge(arguments: Sequence[_Path]) -> tuple[int, str, str]:
    status, output, errors = _call("opsmith", ["merge", *arguments])
    if status not in (0, 1):
        raise ClusterError(errors.strip() or f"opsmith merge ended with status {status}")
    return status, output, errors


def _join(shards: Sequence[_Shard], failures: str, outputs: Sequence[str]) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        taken: set[str] = set()
        paths = [Path(scratch, f"{number}.json") for number in range(len(shards))]
        for shard, path in zip(shards, paths, strict=True):
            path.write_text(json.dumps(_keep_failures(shard, failures, taken)))
        status, merged, summary = _merge(paths)
        if outputs:
            _merge([*paths, *outputs])
    return Result(json.loads(merged), status == 0, summary.splitlines()[-1])


def run(
    client: Client,
    arguments: Sequence[_Path],
    *,
    shards: int | None = None,
    json: _Path | None = None,
    junit: _Path | None = None,
    html: _Path | None = None,
    command: str = "opsmith",
) -> Result:
    """Runs `opsmith run ARGUMENTS` as shards on the client's workers, and writes the reports asked for.

    Case files and those of --expect, -wl and -bl are sent along, and shrunk cases come back. `shards` is by
    default four for each worker. `command` is the name or absolute path of `opsmith` on the workers.

    Raises ClusterError, or OSError for a file on this side.
    """
    if shards is None:
        with _talking_to(client):
            shards = min(_SHARDS_PER_WORKER * max(len(client.nthreads()), 1), _MOST_SHARDS)
    if not 1 <= shards <= _MOST_SHARDS:
        raise ClusterError(f"the number of shards is {shards}; expected 1 to {_MOST_SHARDS}")
    wanted = {"--json": json, "--junit": junit, "--html": html}
    outputs = {option: os.fspath(path) for option, path in wanted.items() if path is not None}
    for path in outputs.values():  # now, and not when the cluster's work is done
        if not os.access(path if os.path.exists(path) else Path(path).parent, os.W_OK):
            raise ClusterError(f"{path} cannot be written")
    job = _pack(arguments, command)
    with _talking_to(client):
        finished = _run_shards(client, job, shards)
    for warning in finished[0].warnings:  # every shard has read the same files
        _log.warning(warning.removeprefix("opsmith: "))
    return _join(finished, job.failures, [f"{o}={p}" for o, p in outputs.items()])


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m opsmith.cluster",
        usage="%(prog)s --scheduler ADDRESS [OPTION...] [-- ARGUMENTS OF opsmith run]",
        description="Runs the shards of `opsmith run` on a Dask cluster, and merges their reports.",
        allow_abbrev=False,
    )
    parser.add_argument("--scheduler", required=True, metavar="ADDRESS", help="such as tcp://HOST:8786")
    parser.add_argument("--shards", type=int, metavar="N", help="by default four for each worker")
    parser.add_argument("--command", default="opsmith", metavar="PATH", help="opsmith, on the workers")
    for kind in ("json", "junit", "html"):
        parser.add_argument(f"--{kind}", metavar="FILE", help="write the merged report in this format")
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:end], argparse.Namespace(arguments=words[end + 1 :]))
    if not options.scheduler:
        parser.error("--scheduler is empty")
    return options


def _main(words: Sequence[str]) -> int:
    options = vars(_parse(words))
    try:
        from distributed import Client
    except ImportError:
        print("opsmith.cluster: Dask is missing; pip install 'opsmith[dask]'", file=sys.stderr)
        return 2
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("opsmith.cluster: %(message)s"))
    _log.addHandler(handler)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs tracebacks as it reconnects
    try:
        with Client(options.pop("scheduler")) as client:
            result = run(client, **options)
    except (ClusterError, OSError, ValueError, MemoryError) as error:
        _log.error("out of memory" if isinstance(error, MemoryError) else error)
        return 2
    for case in result.report["cases"]:
        if case["status"] != "listed" and (case["status"] == "passed") == case.get("expected_to_fail", False):
            status = "unexpected pass" if case["status"] == "passed" else case["status"]
            print(f"{status:11} {case['file']} #{case['id']} {case['op']}({case['arguments']})")
            if "message" in case:
                print(f"    {case['message']}")
            if "replay" in case:
                print(f"    replay: {case.get('smallest', case)['replay']}")
    print(result.summary)
    return 0 if result.green else 1


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
