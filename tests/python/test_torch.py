import runpy
from pathlib import Path

import numpy as np
import opsmith
import pytest
import torch
from torch.autograd import forward_ad


def test_lazy_views_give_their_values():
    z = torch.tensor([-4 + 3j, 1 - 9j])
    for lazy in (z.conj(), z.conj().imag):
        assert lazy.is_conj() or lazy.is_neg()
        assert opsmith.masked_select(lazy, True).tolist() == lazy.tolist()
        assert opsmith.select(lazy, 0, 1).item() == lazy[1].item()
        with pytest.raises(ValueError, match="lazy conjugate or negative"):
            opsmith.sqrt(torch.ones(2), out=lazy)
    assert opsmith.cond_take(z, z.conj().imag, "GT", 0)[1].tolist() == [1]


def test_a_gradient_is_never_lost_silently():
    x = torch.tensor([4.0, 9.0], requires_grad=True)
    with pytest.raises(ValueError, match=r"an input requires a gradient.*detach"):
        opsmith.sqrt(x, out=torch.ones(2))
    with pytest.raises(ValueError, match="out requires a gradient"):
        opsmith.sqrt(torch.ones(2), out=x * 1)
    with forward_ad.dual_level(), pytest.raises(ValueError, match="gradient"):
        opsmith.sqrt(forward_ad.make_dual(torch.ones(2), torch.ones(2)), out=torch.ones(2))
    with torch.no_grad():
        assert opsmith.sqrt(x).tolist() == [2, 3]
    assert opsmith.cond_take(torch.tensor([1, 2]), x, "GT", 5)[0].tolist() == [2]
    opsmith.select(x, 0, 1).backward()
    assert x.grad.tolist() == [0, 1]


def test_autograd_notices_an_overwritten_out():
    saved = torch.ones(2)
    product = (torch.ones(2, requires_grad=True) * saved).sum()
    opsmith.sqrt(torch.full([2], 4.0), out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_outs_are_the_callers_tensors():
    with torch.inference_mode():
        out = torch.zeros(4, dtype=torch.bfloat16)
        assert opsmith.sqrt(torch.tensor([1, 4, 9, 16]), out=out) is out
        result = opsmith.masked_select(out.clone(), np.array([0, 1, 0, 1]), out=out)
    assert (result.data_ptr(), result.tolist(), out.tolist()) == (out.data_ptr(), [2, 4], [2, 4, 3, 4])
    values, indices = opsmith.cond_take(out, out, "EQ", 4, index_dtype=torch.int64)
    assert (values.dtype, indices.dtype, indices.tolist()) == (torch.bfloat16, torch.int64, [1, 3])


def test_an_input_stays_resizable():
    x = torch.ones(2)
    opsmith.sqrt(x)
    assert x.resize_(1000).shape == (1000,)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.uint16])
def test_channels_last_is_kept(dtype):
    x = torch.arange(240).reshape(2, 6, 4, 5).to(dtype).contiguous(memory_format=torch.channels_last)
    shuffled = opsmith.channel_shuffle(x, 2)
    assert shuffled.is_contiguous(memory_format=torch.channels_last)
    assert shuffled.dtype == dtype
    assert torch.equal(shuffled.float(), torch.channel_shuffle(x.float(), 2))


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: torch.ones(2).to_sparse(), TypeError, "to_dense"),
        (lambda: torch.ones(2).to(torch.float8_e5m2), TypeError, "dtype"),
    ],
)
def test_other_tensors_are_refused(make, error, words):
    with pytest.raises(error, match=words):
        opsmith.sqrt(make())


def test_select_has_the_right_gradient_where_elements_share_memory():
    x = torch.ones(3).expand(2, 3).requires_grad_()
    opsmith.select(x, 0, 0).sum().backward()
    assert x.grad.tolist() == [[1, 1, 1], [0, 0, 0]]
    with pytest.raises(IndexError, match="select: index is 2"):
        opsmith.select(x, 0, 2)


def test_an_empty_result_has_ordinary_strides():
    assert opsmith.masked_select(torch.ones(3), False).view(torch.uint8).shape == (0,)


def test_a_pytorch_that_is_too_old_is_told_so(monkeypatch):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.7.1+cpu"))
    with pytest.raises(ImportError, match=r"needs PyTorch 2\.8 or later .* this is 2\.7\.1"):
        runpy.run_path(Path(opsmith.__file__).with_name("torch_ops.py"))
    assert opsmith.sqrt(torch.tensor(4.0)).item() == 2
