"""Its `main` ends the process in failure unless each served operator gives this PyTorch's own results.

The calls are the samples in the table of native/accelerate/.
"""

import functools
import sys
from typing import Any

import torch

from opsmith import _native

ENTRIES = 40_000  # enough for PyTorch to coalesce them in a stable order


def operands() -> dict[str, Any]:
    x, index = torch.arange(1, 25.0).square().reshape(2, 4, 3), torch.tensor([3, 0, 3, 1])
    return {
        "x": x,
        "mask": x % 3 == 0,
        "rows": torch.tensor([True, False, True, True]),
        "index": index,
        "listed": index.view(1, 4, 1).expand(x.shape),
        "tied": torch.arange(200.0).square().remainder(11).view(2, 100),
        "powers": 4 ** torch.arange(4.0),  # whose roots are exact
    }


def sparse() -> torch.Tensor:
    places, values = torch.arange(2 * ENTRIES).view(2, -1) % 7, torch.linspace(0, 1, ENTRIES)
    return torch.sparse_coo_tensor(places, values, (7, 7), check_invariants=False)


@functools.cache
def _calls() -> list[Any]:
    calls = {name.removeprefix("aten::"): sample for name, sample in _native.served_samples().items()}
    overloads = {name if "." in name else f"{name}.default": sample for name, sample in calls.items()}
    return [compile(f"torch.ops.aten.{name}({sample})", name, "eval") for name, sample in overloads.items()]


def results() -> list[Any]:
    return [eval(call, {"torch": torch, "sparse": sparse}, operands()) for call in _calls()]


def main() -> None:
    _native.serve_without_gain(True)
    for is_inference in (False, True):  # without autograd's kernels in between, arguments arrive boxed
        with torch.inference_mode(is_inference):
            _native.serve(False, False)
            expected, before = results(), _native.served_calls()
            _native.serve(True, True)
            torch.testing.assert_close(results(), expected, rtol=0, atol=0, check_stride=True)
            torch.ones(1 << 16).resize_(1 << 17)  # through the cache of freed memory
        if unserved := [name for name, count in _native.served_calls().items() if count == before[name]]:
            sys.exit(f"not served: {', '.join(unserved)}")
