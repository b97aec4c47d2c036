"""The native call reads tensors by itself while nothing is watching. It must agree with the dispatcher."""

from contextlib import nullcontext

import numpy as np
import opsmith
import pytest
import torch
from opsmith._operators import calls
from torch.overrides import TorchFunctionMode

CALLS = [
    "where(m, t, 0.0)",
    "where(m, 1, 0.5)",
    "sqrt(t)",
    "add(t, u, alpha=2)",
    "mul(2.5, t)",
    "div(t, u[0])",
    "gt(t, u)",
    "clamp(t, None, 1.5)",
    "cast(t, 'float64')",
    "masked_select(t, m)",
    "masked_fill(t, m, -1)",
    "cond_take(t, u, 'GT', 1.5)",
    "masked_select_static(t, m, 5)",
    "compress(t, m[0], 1)",
    "nonzero(m)",
    "index_select(t, 0, index)",
    "sum(t, [0])",
    "amax(t, 1)",
    "cat([t, u], 1)",
    "select(t, 0, 1)",
    "squeeze(t[None])",
]


class Watching(TorchFunctionMode):
    """Changes nothing, but sends a call through the dispatcher."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.seen.append(function)
        return function(*args, **kwargs or {})


def outcome(call, dtype, is_transposed, needs_gradient):
    torch.manual_seed(0)
    t, u = (1 + torch.rand(4, 4).to(dtype) for _ in range(2))
    t = (t.T if is_transposed else t).requires_grad_(needs_gradient)
    made = eval(
        f"opsmith.{call}", {"opsmith": opsmith, "t": t, "u": u, "m": u > 1.5, "index": torch.tensor([3, 0])}
    )
    results = list(made) if isinstance(made, tuple) else [made]
    if results[0].requires_grad:
        results += torch.autograd.grad(results[0], t, torch.rand(results[0].shape).to(results[0].dtype))
    return results


@pytest.mark.parametrize("call", CALLS)
def test_both_routes_agree(call, monkeypatch):
    name = call.partition("(")[0]
    for dtype in (torch.float32, torch.bfloat16):
        for setting in ((False, False), (False, True), (True, False), (True, True)):
            with monkeypatch.context() as patch:
                if torch.__version__ >= (2, 16):
                    patch.delattr(calls, "_tracer_among")  # which Python's route asks first
                short = outcome(call, dtype, *setting)
            with Watching() as mode:
                general = outcome(call, dtype, *setting)
            is_view = name in ("select", "squeeze")
            assert is_view or any(f"opsmith.{name}." in str(each) for each in mode.seen)
            torch.testing.assert_close(short, general, rtol=0, atol=0, check_stride=True)
            assert [each.requires_grad for each in short] == [each.requires_grad for each in general]


RESULTS = {
    "sqrt": lambda x: opsmith.sqrt(x),
    "beside an ndarray": lambda x: opsmith.div(x, np.float32([2])),
    "a tuple": lambda x: opsmith.compress((x / 2, x.numpy(force=True)), x > 0)[0],
    "by a predicate": lambda x: opsmith.filter(x / 2, opsmith.col(x) > 0),
    "a gradient": lambda x: torch.autograd.grad(opsmith.mul(x.requires_grad_(), 2), x, torch.ones(len(x)))[0],
}


@pytest.mark.parametrize("size", [3, 2**20 + 1])
@pytest.mark.parametrize("name", RESULTS)
def test_a_result_of_any_size_can_be_resized(name, size):
    for watching in (nullcontext(), Watching()):
        with watching:
            result = RESULTS[name](torch.full((size,), 4.0))
        assert result.resize_(2**22)[:3].tolist() == [2, 2, 2]


def test_a_list_of_axes_may_change_before_the_backward_pass():
    x, axes = torch.ones(2, 2, requires_grad=True), [0]
    total = opsmith.sum(x, axes)
    axes[0] = 1
    total.backward(torch.tensor([1.0, 2.0]))
    assert x.grad.tolist() == [[1, 2], [1, 2]]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_other_layouts_are_refused_quietly(capfd):
    dense = torch.ones(2, 2)
    for tensor in (
        dense.to_sparse(),
        dense.to_sparse_csr(),
        dense.to_mkldnn(),
        torch.nested.nested_tensor([dense]),
    ):
        with pytest.raises(TypeError, match="sparse or nested"):
            opsmith.sqrt(tensor)
    assert capfd.readouterr() == ("", "")
