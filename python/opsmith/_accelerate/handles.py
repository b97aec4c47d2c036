"""Turns the kernels of native/accelerate/ on and off."""

import atexit
import functools
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from opsmith import _native
from opsmith._accelerate.report import Tallies, since, text
from opsmith._call import modules

OLDEST_TORCH = (2, 10)
NEWEST_TESTED_TORCH = (2, 16)
STARTUP = Path(__file__).with_name("startup")

_lock = threading.RLock()
_handles: list["Acceleration"] = []
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def _now() -> tuple[Tallies, int]:
    return _native.tallies(), time.monotonic_ns()


class Acceleration:
    """Opsmith serves calls while any of these is not undone, and the roots while any asks for them."""

    def __init__(self, roots: bool) -> None:
        self._roots = roots
        self._last: tuple[Tallies, int] | None = None
        modules.imported("multiprocessing").current_process()._config["opsmith"] = _Inheritance()
        with _lock:
            self._first = _now()
            _keep([*_handles, self])

    def _so_far(self) -> tuple[Tallies, int]:
        tallies, end = self._last or _now()
        return since(self._first[0], tallies), end - self._first[1]

    @property
    def calls(self) -> dict[str, int]:
        """How often Opsmith has served each operator in this process, from this handle's start to its end."""
        return {
            name: calls for (name, outcome), (calls, _) in self._so_far()[0].items() if outcome == "served"
        }

    def report(self) -> str:
        """For that same time, a table of the calls served and declined, with their times and the reasons."""
        return text(*self._so_far())

    def undo(self) -> None:
        """May be called again, on any thread, and in any order with other handles'."""
        with _lock:
            if self in _handles:
                _keep([each for each in _handles if each is not self])
                self._last = _now()

    def __enter__(self) -> "Acceleration":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()


class _Inheritance:
    """Among the settings that multiprocessing pickles for a child, it starts what a fork would have kept."""

    def __reduce__(self) -> tuple[Any, ...]:
        if not _handles:
            return int, ()
        options = ["roots"] * any(handle._roots for handle in _handles)
        path = str(STARTUP / "after_torch.py")
        return exec, (f"import runpy; runpy.run_path({path!r})['install']({options})", {})


def start(options: list[str]) -> None:
    """For the rest of the process, with the launcher's options."""
    handle = accelerate(roots="roots" in options)
    if "report" in options:
        atexit.register(
            lambda: print(f"opsmith, in process {os.getpid()}:", handle.report(), sep="\n", file=sys.stderr)
        )


def _keep(handles: list[Acceleration]) -> None:
    _native.serve(bool(handles), any(handle._roots for handle in handles))
    _handles[:] = handles


@functools.cache
def _require_fit(version: str) -> None:
    release = tuple(int(part) for part in version.partition("+")[0].split(".")[:2])
    if release < OLDEST_TORCH:
        raise RuntimeError(
            f"opsmith.accelerate needs PyTorch {_dotted(OLDEST_TORCH)} or later; this is {version}"
        )
    if release > NEWEST_TESTED_TORCH:
        import subprocess  # slow to import

        # A change to one of the layouts in native/accelerate/layouts.h could crash the process that meets
        # it. The child gets this process's path, so that it tries the same PyTorch and Opsmith.
        program = (
            "import sys; sys.path[:] = sys.argv[1:]; from opsmith._accelerate.self_check import main; main()"
        )
        command = [sys.executable, "-c", program, *map(str, sys.path)]
        settings = {name: value for name, value in os.environ.items() if name != "OPSMITH_ACCELERATE"}
        self_check = subprocess.run(command, capture_output=True, text=True, env=settings)
        if self_check.returncode != 0:
            raise RuntimeError(
                f"opsmith.accelerate does not work on PyTorch {version}; use {_dotted(NEWEST_TESTED_TORCH)}, "
                f"or a newer Opsmith. Its self-check ended with status {self_check.returncode}\n"
                f"{self_check.stderr}"
            )


def _dotted(release: tuple[int, int]) -> str:
    return ".".join(map(str, release))


def accelerate(*, roots: bool = False) -> Acceleration:
    """Has Opsmith serve PyTorch's own calls on the CPU from now on, with PyTorch's results to the bit.

    It serves selecting, indexing, sorting, searching and scattering, and keeps freed memory for new tensors.
    `roots` adds sqrt and rsqrt, which then round correctly, and so change last bits.
    The handle has `undo()`, `calls` and `report()`, and is a context manager.
    """
    _require_fit(str(modules.imported("torch").__version__))
    return Acceleration(bool(roots))
