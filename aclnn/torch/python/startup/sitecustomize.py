"""`opsmith npu` puts this folder on PYTHONPATH. Beside the wrong PyTorch, torch_npu aborts or fails to link
as it loads, so this says first what to install."""

import importlib.machinery
import importlib.util
import os
import runpy
import sys
from types import TracebackType


def _advice(version: str) -> str:
    return (
        f"torch_npu {version} needs a CPU-only build of PyTorch {version}. In an environment of its own:\n"
        f"    micromamba install -c conda-forge 'pytorch={version}=cpu*'\n"
        f"    pip install --no-deps torch-npu=={version}"
    )


def _require_its_pytorch(folder: str) -> None:
    torch = importlib.machinery.PathFinder.find_spec("torch")
    version = runpy.run_path(os.path.join(folder, "version.py"))["__version__"]
    wanted = ".".join(version.partition("+")[0].split(".")[:3])
    if torch is None or torch.origin is None:
        raise ImportError(f"there is no PyTorch. {_advice(wanted)}")
    found = runpy.run_path(os.path.join(os.path.dirname(torch.origin), "version.py"))
    is_for_gpus = found.get("cuda") or found.get("hip")
    if is_for_gpus or found["__version__"].split(".")[:2] != wanted.split(".")[:2]:
        build = ", a build for CUDA or ROCm" if is_for_gpus else ""
        raise ImportError(f"this is PyTorch {found['__version__']}{build}. {_advice(wanted)}")


class _Finder:
    """It acts only on an import, so that a program may still ask whether torch_npu is installed."""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name) if name == "torch_npu" else None
        if spec is not None and spec.origin is not None and spec.loader is not None:
            folder = os.path.dirname(spec.origin)
            spec.loader.create_module = lambda _: _require_its_pytorch(folder)  # type: ignore[method-assign,assignment]
        return spec


def _main() -> None:
    def explain(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        earlier(kind, error, trace)
        if isinstance(error, ModuleNotFoundError) and error.name == "torch_npu":
            print(f"opsmith: {_advice('2.13.0')}", file=sys.stderr)

    earlier, sys.excepthook = sys.excepthook, explain
    sys.meta_path.insert(0, _Finder())
    sys.path[:] = [each for each in sys.path if each != os.path.dirname(__file__)]
    hidden = importlib.machinery.PathFinder.find_spec(__name__)  # the one that Python would have run
    if hidden is not None and hidden.loader is not None:
        sys.modules[__name__] = importlib.util.module_from_spec(hidden)
        hidden.loader.exec_module(sys.modules[__name__])


_main()
