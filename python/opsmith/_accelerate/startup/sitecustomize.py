"""The launcher puts this folder on PYTHONPATH, so each Python process that its program starts runs this."""

import importlib.machinery
import importlib.util
import os
import sys


def _main() -> None:
    after_torch = importlib.import_module("after_torch")
    del sys.modules["after_torch"]
    sys.path[:] = [each for each in sys.path if each != os.path.dirname(__file__)]
    if "OPSMITH_ACCELERATE" in os.environ:
        after_torch.install(os.environ["OPSMITH_ACCELERATE"].split())
    hidden = importlib.machinery.PathFinder.find_spec(__name__)  # the one that Python would have run
    if hidden is not None and hidden.loader is not None:
        sys.modules[__name__] = importlib.util.module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules[__name__])


_main()
