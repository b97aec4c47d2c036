"""Small plain tensors take a short way to the library. It must give what the general way does."""

import opsmith
import pytest
import torch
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
    """Changes nothing, but sends a call the general way."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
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
def test_both_ways_agree(call):
    for dtype in (torch.float32, torch.bfloat16):
        for setting in ((False, False), (False, True), (True, False), (True, True)):
            short = outcome(call, dtype, *setting)
            with Watching():
                general = outcome(call, dtype, *setting)
            torch.testing.assert_close(short, general, rtol=0, atol=0, check_stride=True)
            assert [each.requires_grad for each in short] == [each.requires_grad for each in general]


@pytest.mark.skipif(torch.__version__ < (2, 16), reason="the short way needs PyTorch 2.16")
def test_a_small_result_can_be_resized():
    assert opsmith.sqrt(torch.full((3,), 4.0)).resize_(1000)[:3].tolist() == [2, 2, 2]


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
