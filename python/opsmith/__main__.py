"""Runs a Python program with opsmith.accelerate() on."""

import argparse
import importlib.abc
import importlib.machinery
import importlib.util
import os
import runpy
import sys
from types import ModuleType
from typing import Any

import opsmith


class _AfterTorch(importlib.abc.MetaPathFinder):
    """Waits for the program to import PyTorch, since it may first set variables that PyTorch reads."""

    def __init__(self, roots: bool) -> None:
        self._roots, self._is_looking = roots, False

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
                opsmith.accelerate(roots=self._roots)

            spec.loader.exec_module = execute_and_accelerate  # type: ignore[method-assign]
        return spec


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m opsmith", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--roots", action="store_true", help="also serve sqrt and rsqrt, which changes last bits"
    )
    parser.add_argument("-m", dest="is_module", action="store_true", help="SCRIPT is the name of a module")
    parser.add_argument("program", nargs=argparse.REMAINDER, metavar="SCRIPT [ARG...]")
    parser.usage = "%(prog)s [-h] [--roots] [-m] SCRIPT [ARG...]"
    options = parser.parse_args()
    if not options.program:
        parser.error("SCRIPT is missing")
    script = options.program[0]
    if not options.is_module and not os.path.exists(script):
        parser.error(f"there is no file {script!r}")

    if "torch" in sys.modules:
        opsmith.accelerate(roots=options.roots)
    else:
        sys.meta_path.insert(0, _AfterTorch(options.roots))
    sys.argv = options.program
    if options.is_module:
        runpy.run_module(script, run_name="__main__", alter_sys=True)
        return
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
