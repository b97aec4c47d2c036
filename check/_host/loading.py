"""Running the files that the command line names, and saying what went wrong in them."""

import importlib.machinery
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from . import atk

_HOME = str(Path(__file__).parent)
_loaded: dict[Path, ModuleType] = {}


class CannotError(Exception):
    """What was asked for cannot be done. The message is complete."""


def explained(error: BaseException) -> str:
    """With the innermost place that is the user's own, if there is one."""
    text = "".join(traceback.format_exception_only(error)).strip()
    own = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_HOME, "<")) and "-packages/" not in frame.filename
    ]
    return f"{text} (at {own[-1].filename}:{own[-1].lineno})" if own else text


def load_file(path: str | Path) -> ModuleType:
    """It can import the files beside it, as it could if it were run."""
    real = Path(path).resolve()
    if real in _loaded:
        return _loaded[real]
    if not real.is_file():
        raise CannotError(f"there is no file {path}")
    atk.install()
    sys.path.insert(1, str(real.parent))
    present = sys.modules.get(real.stem)
    if getattr(present, "__file__", None) == str(real):  # an earlier file imported it
        return sys.modules[real.stem]
    found = None if present or "." in real.stem else importlib.util.find_spec(real.stem)
    name = real.stem if found and found.origin == str(real) else f"_opsmith_file_{len(_loaded)}"
    loader = importlib.machinery.SourceFileLoader(name, str(real))
    spec = importlib.util.spec_from_file_location(name, real, loader=loader)
    assert spec is not None
    module = _loaded[real] = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise CannotError(f"{path} could not be loaded: {explained(error)}") from None
    return module


def load_plugins(paths: Iterable[str]) -> None:
    for path in map(Path, paths):
        files = sorted(path.glob("*.py")) if path.is_dir() else [path]
        if not files:
            raise CannotError(f"the folder {path} has no Python file")
        for file in files:
            load_file(file)


def load_function(place: str) -> Callable[..., Any]:
    """`place` is FILE.py:NAME."""
    path, _, name = place.rpartition(":")
    if not path:
        raise CannotError(f"{place} names no function; expected FILE.py:NAME")
    function = getattr(load_file(path), name, None)
    if not callable(function):
        raise CannotError(f"{path} has no function {name}")
    return function  # type: ignore[no-any-return]
