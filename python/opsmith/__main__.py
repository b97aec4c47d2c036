"""Runs a Python program with opsmith.accelerate() on."""

import argparse
import builtins
import importlib.machinery
import io
import os
import pkgutil
import runpy
import sys
from types import ModuleType

from opsmith._accelerate.handles import STARTUP
from opsmith._accelerate.startup import after_torch


def _run_as_main(script: str, kind: str | None) -> None:
    """As Python does. runpy's public functions take `__main__` away before threads and exit handlers end."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins)
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]
    if kind == "module":
        run_module(script)
        return
    added = 0 if getattr(sys.flags, "safe_path", False) else 1  # the entries that Python put first
    if kind == "code":
        sys.path[:added], sys.argv[0] = [""] * added, "-c"
        exec(compile(script, "<string>", "exec"), vars(module))
        return
    path = os.path.join(os.getcwd(), script)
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
    parser.add_argument("--report", action="store_true", help="at exit, show what was served and declined")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("-m", dest="kind", action="store_const", const="module", help="SCRIPT names a module")
    kinds.add_argument(
        "-c", dest="kind", action="store_const", const="code", help="SCRIPT is the code itself"
    )
    parser.add_argument("program", nargs=argparse.REMAINDER, metavar="SCRIPT [ARG...]")
    parser.usage = "%(prog)s [-h] [--roots] [--report] [-m | -c] SCRIPT [ARG...]"
    options = parser.parse_args()
    if not options.program:
        parser.error("SCRIPT is missing")
    script = options.program[0]
    if not options.kind and not os.path.exists(script):
        parser.error(f"there is no file {script!r}")

    chosen = [name for name in ("roots", "report") if getattr(options, name)]
    os.environ["OPSMITH_ACCELERATE"] = " ".join(chosen)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")]))
    after_torch.install(chosen)
    sys.argv = options.program
    _run_as_main(script, options.kind)


if __name__ == "__main__":
    main()
