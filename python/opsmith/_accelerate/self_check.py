"""Its `main` ends the process in failure unless each served operator gives this PyTorch's own results."""

import sys

import torch

from opsmith import _native

aten = torch.ops.aten


def results() -> list[torch.Tensor]:
    x = torch.arange(1, 25.0).square().reshape(2, 4, 3)
    mask, rows = x % 3 == 0, torch.tensor([True, False, True, True])
    made = [
        aten.index(x, [None, rows]),
        aten.index(x, [mask], out=x.new_empty(0)),
        aten.index_put(x, [None, rows], x[0, 0], True),
        *(aten.masked_fill(x, mask, value) for value in (0.5, 7, True, x[0, 0, 0])),
        aten.masked_scatter(x, mask, -x),
        aten.channel_shuffle(x, 2),
        *(getattr(aten, name)(x, 9) for name in ("eq", "ne", "lt", "le", "gt", "ge")),
    ]
    powers = 4 ** torch.arange(4.0)  # whose roots are exact
    calls = {"masked_select": (x, mask), "nonzero": (mask,), "index_select": (x, 1, torch.tensor([3, 0]))}
    for name, arguments in (calls | {"sqrt": (powers,), "rsqrt": (powers,)}).items():
        made.append(getattr(aten, name)(*arguments))
        made.append(getattr(aten, name)(*arguments, out=made[-1].new_empty(0)))
    return [*made, aten.sqrt_(powers.clone()), aten.rsqrt_(powers.clone())]


def main() -> None:
    for is_inference in (False, True):  # without autograd's kernels in between, arguments arrive boxed
        with torch.inference_mode(is_inference):
            _native.serve(False, False)
            expected, before = results(), _native.served_calls()
            _native.serve(True, True)
            torch.testing.assert_close(results(), expected, rtol=0, atol=0, check_stride=True)
        if unserved := [name for name, count in _native.served_calls().items() if count == before[name]]:
            sys.exit(f"not served: {', '.join(unserved)}")
