"""Finds modules, also for a `__del__` at exit. By then Python has emptied sys.modules, and cannot import."""

import atexit
import importlib
import sys
from typing import Any

_kept: dict[str, Any] = {}


@atexit.register
def _keep() -> None:
    _kept.update({name: sys.modules.get(name) for name in ("torch", "ml_dtypes", "multiprocessing")})


def loaded(name: str) -> Any:
    """None if the program has not imported it."""
    module = sys.modules.get(name)
    return _kept.get(name) if module is None else module


def imported(name: str) -> Any:
    return _kept.get(name) or importlib.import_module(name)
