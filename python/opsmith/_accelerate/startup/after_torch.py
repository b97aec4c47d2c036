"""Has a process accelerated once it imports PyTorch.

It is run by its path, and imports nothing of Opsmith's until then, so that the program can first set the
variables that NumPy and PyTorch read.
"""

from __future__ import annotations  # a program may start an older Python

import importlib.abc
import importlib.machinery
import importlib.util
import sys
from types import ModuleType
from typing import Any


def _start(options: list[str]) -> None:
    if importlib.util.find_spec("opsmith"):  # a program may start an interpreter that lacks it
        importlib.import_module("opsmith._accelerate.handles").start(options)


class _AfterTorch(importlib.abc.MetaPathFinder):
    def __init__(self, options: list[str]) -> None:
        self._options, self._is_looking = options, False

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        if name != "torch" or self._is_looking:
            return None
        self._is_looking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_looking = False
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_accelerate(module: ModuleType) -> None:
                execute(module)
                _start(self._options)

            spec.loader.exec_module = execute_and_accelerate  # type: ignore[method-assign]
        return spec


def install(options: list[str]) -> None:
    """`options` are the launcher's, without their dashes."""
    if "torch" in sys.modules:
        _start(options)
    else:
        sys.meta_path.insert(0, _AfterTorch(options))
