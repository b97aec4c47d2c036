"""Runs a Python program with opsmith.accelerate() on."""

import argparse
import builtins
import importlib.abc
import importlib.machinery
import importlib.util
import io
import os
import pkgutil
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


def _run_as_main(script: str, is_module: bool) -> None:
    """As Python does. runpy's public functions take `__main__` away before threads and exit handlers end."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins)
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]
    if is_module:
        run_module(script)
        return
    path = os.path.join(os.getcwd(), script)
    added = 0 if getattr(sys.flags, "safe_path", False) else 1  # the entries that Python put first
    if pkgutil.get_importer(path) is not None:  # a folder or an archive
        sys.path[:added] = [path]
        run_module("__main__", alter_argv=False)
        return
    sys.path[:added] = [os.path.dirname(os.path.realpath(path))] * added
    loader = importlib.machinery.SourceFileLoader("__main__", path)
    vars(module).update(__file__=path, __cached__=None, __loader__=loader)
    source = loader.get_data(path)
    exec(pkgutil.read_code(io.BytesIO(source)) or loader.source_to_code(source, path), vars(module))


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
    _run_as_main(script, options.is_module)


if __name__ == "__main__":
    main()
