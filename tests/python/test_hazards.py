"""Inference tensors, short storages, small stacks and calls at exit: where PyTorch raises or copes."""

import contextlib
import threading
import warnings
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import opsmith
import pytest
import torch
from stock import needs_accelerate, run_alone

WRITES = {
    "fill_": lambda x, out: opsmith.fill_(out, 1),
    "copy": lambda x, out: opsmith.copy(x, out=out),
    "add": lambda x, out: opsmith.add(x, 0, out=out),
    "from an array": lambda x, out: opsmith.sqrt(x.numpy(), out=out),
    "masked_fill": lambda x, out: opsmith.masked_fill(out, x > 0, 1, out=out),
    "masked_select": lambda x, out: opsmith.masked_select(x, x > 0, out=out),
    "compress of a tuple": lambda x, out: opsmith.compress((x,), x > 0, out=(out,)),
    "cond_take": lambda x, out: opsmith.cond_take(x, x, "GT", 0, out=(out, None)),
    "cat": lambda x, out: opsmith.cat([x], out=out),
}


class Watched(torch.Tensor):
    """Its calls go through torch's dispatcher."""


@pytest.mark.parametrize(
    ("size", "kind"),
    [(4, torch.Tensor), (2**20 + 1, torch.Tensor), (4, Watched)],
    ids=["small", "large", "watched"],
)
@pytest.mark.parametrize("name", WRITES)
def test_an_inference_tensor_is_written_only_in_inference_mode(name, size, kind):
    x = torch.ones(size).as_subclass(kind)
    with torch.inference_mode():
        out = torch.zeros(size)
    for view in (out, out[:]):
        with pytest.raises(RuntimeError, match="inference tensor"):
            WRITES[name](x, view.as_subclass(kind) if name == "fill_" else view)
    assert not out.any()
    if kind is torch.Tensor:
        WRITES[name](x, out.detach())  # which PyTorch allows
        assert out.all()
    with torch.inference_mode():
        WRITES[name](x, out.zero_())
    assert out.all()


# Each has the operator that serves it, and the operands that it takes.
SERVED = [
    ("index.Tensor", "xm", lambda x, m: x[m]),
    ("index.Tensor", "xi", lambda x, i: x[i]),
    ("index.Tensor_out", "xmo", lambda x, m, o: torch.ops.aten.index.Tensor_out(x, [m], out=o)),
    ("_index_put_impl_", "xmv", lambda x, m, v: x.index_put_((m,), v)),
    ("_index_put_impl_", "xmv", lambda x, m, v: x.index_put_((m,), v, accumulate=True)),
    ("masked_select", "xm", torch.masked_select),
    ("masked_select.out", "xmo", lambda x, m, o: torch.masked_select(x, m, out=o)),
    ("nonzero", "m", torch.nonzero),
    ("nonzero.out", "mn", lambda m, n: torch.nonzero(m, out=n)),
    ("masked_scatter_", "xmv", torch.Tensor.masked_scatter_),
    ("masked_fill_.Scalar", "xm", lambda x, m: x.masked_fill_(m, 1)),
    ("masked_fill_.Tensor", "xms", torch.Tensor.masked_fill_),
    ("index_select", "xi", lambda x, i: x.index_select(0, i)),
    ("index_select.out", "xip", lambda x, i, p: torch.index_select(x, 0, i, out=p)),
    *(
        (f"{name}.Scalar", "x", lambda x, name=name: getattr(x, name)(1))
        for name in ("eq", "ne", "lt", "le", "gt", "ge")
    ),
    *((name, "x", getattr(torch, name)) for name in ("sqrt", "rsqrt", "sqrt_", "rsqrt_")),
    ("sqrt.out", "xp", lambda x, p: torch.sqrt(x, out=p)),
    ("rsqrt.out", "xp", lambda x, p: torch.rsqrt(x, out=p)),
    ("channel_shuffle", "c", lambda c: torch.channel_shuffle(c, 2)),
]


def arguments_for(names):
    """Each is the second half of its storage."""
    x = torch.arange(16.0).view(8, 2)
    made = {"x": x, "m": torch.ones(8, 2, dtype=torch.bool), "i": torch.arange(8), "c": x.view(1, 4, 2, 2)}
    made |= {"v": torch.ones(16), "s": torch.tensor(2.0)}
    made |= {"o": torch.zeros(16), "p": torch.zeros(8, 2), "n": torch.zeros(16, 2, dtype=torch.int64)}
    return [torch.stack([made[name]] * 2)[1] for name in names]


def serve_short_storages():
    """One byte is missing, which PyTorch's own kernels take from the padding of the allocation."""
    warnings.simplefilter("ignore")  # that an out is resized, if that byte is a mask's
    for name, names, call in SERVED:
        for short in (None, *range(len(names))):
            arguments = arguments_for(names)
            if short is not None:
                storage = arguments[short].untyped_storage()
                storage.resize_(storage.nbytes() - 1)
            with opsmith.accelerate(roots=True) as handle, contextlib.suppress(RuntimeError, IndexError):
                call(*arguments)
            assert (f"aten::{name}" in handle.calls) == (short is None), (name, short)
    x, mask = arguments_for("xm")
    x.untyped_storage().resize_(0)
    with opsmith.accelerate(), pytest.raises(RuntimeError):
        x[mask]


def serve_on_small_stacks():
    expected = [call(*arguments_for(names)) for _, names, call in SERVED]
    for kib, mode in product((64, 136, 144, 256), (torch.no_grad, torch.inference_mode)):

        def work(mode=mode):
            with mode():
                return [call(*arguments_for(names)) for _, names, call in SERVED]

        threading.stack_size(kib << 10)
        with opsmith.accelerate(roots=True) as handle, ThreadPoolExecutor(1) as pool:
            torch.testing.assert_close(pool.submit(work).result(), expected)
        assert kib < 256 or set(handle.calls) == {f"aten::{name}" for name, _, _ in SERVED}


@needs_accelerate
def test_every_served_operator_leaves_a_short_storage_to_pytorch(monkeypatch):
    monkeypatch.setenv("TORCH_CPP_LOG_LEVEL", "ERROR")  # through torch.ops, C++ may print its own warnings
    run_alone("import test_hazards; test_hazards.serve_short_storages()")


@needs_accelerate
def test_every_served_operator_runs_on_a_small_stack():
    run_alone("import test_hazards; test_hazards.serve_on_small_stacks()")


@pytest.mark.parametrize("held", [60, 0])
def test_tensors_in_lists_are_refused_if_their_storage_is_short(held):
    short = torch.ones(16)[8:]
    short.untyped_storage().resize_(held)
    for call in [
        lambda: opsmith.add([short], 1),
        lambda: opsmith.add(torch.ones(8), [(short,)]),
        lambda: opsmith.mul(torch.ones(8, requires_grad=True), [short]),
        lambda: opsmith.masked_select(np.ones(8), deque([short])),
        lambda: opsmith.cat([torch.ones(8), short]),
        lambda: opsmith.cat([np.ones((1, 8)), [short]]),
    ]:
        with pytest.raises(ValueError, match=f"has {held} bytes of storage"):
            call()


AT_EXIT = """
import ml_dtypes, numpy as np, opsmith, torch

class Owner:
    def __init__(self):
        self.handle = opsmith.accelerate()
        opsmith.cast(np.ones(2), "bfloat16")  # NumPy itself imports for the first such view

    def __del__(self):
        self.handle.undo()
        with opsmith.accelerate() as handle:
            torch.ones(2).nonzero()
        print(*handle.calls)
        for size in (2, 2**20 + 1):
            print(type(opsmith.add(torch.ones(size), 1)).__name__, len(opsmith.add([1], 1)))
        print(opsmith.cast(np.ones(2), "bfloat16").dtype == ml_dtypes.bfloat16)

owner = Owner()
"""


@needs_accelerate
def test_a_finalizer_may_call_at_exit():
    assert run_alone(AT_EXIT).splitlines() == ["aten::nonzero", "Tensor 1", "Tensor 1", "True"]


def test_zero_threads_undoes_the_setting():
    program = """
import opsmith
usual = opsmith.get_num_threads()
opsmith.set_num_threads(usual % 7 + 1)
opsmith.set_num_threads(0)
assert opsmith.get_num_threads() == usual
"""
    run_alone(program)
