"""A masked write in place leaves the pages outside its mask untouched."""

import mmap
from contextlib import nullcontext

import numpy as np
import opsmith
import pytest
import torch
from stock import needs_accelerate

DTYPES = [torch.uint8, torch.int16, torch.float32, torch.int64, torch.complex128]


class Mapped:
    """Two pages of a file, mapped privately. A page shows later changes to the file until it is stored to."""

    def __init__(self, path, dtype):
        path.write_bytes(bytes(2 * mmap.PAGESIZE))
        with path.open("r+b") as file:
            self.shared = mmap.mmap(file.fileno(), 0)
            self.x = torch.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY), dtype=dtype)
        self.half = len(self.x) // 2
        self.mask = torch.from_numpy(np.random.default_rng(0).random(len(self.x)) < 0.5)
        self.mask[self.half :] = False
        self.values = torch.ones(int(self.mask.sum()), dtype=dtype)

    def check(self):
        assert torch.equal(self.x, self.mask.to(self.x.dtype))
        self.shared[:] = b"\x07" * len(self.shared)
        assert self.x.view(torch.uint8).view(2, -1).eq(7).all(1).tolist() == [False, True]


def add_to(x, mask, values):
    x[mask] += values


STATEMENTS = {
    "x[m] = 1": lambda x, mask, values: x.__setitem__(mask, 1),
    "x[m] = values": torch.Tensor.__setitem__,
    "x[m] += values": add_to,
    "accumulate": lambda x, mask, values: x.index_put_((mask,), values, accumulate=True),
    "masked_fill_": lambda x, mask, values: x.masked_fill_(mask, 1),
    "masked_fill_ by a tensor": lambda x, mask, values: x.masked_fill_(mask, values[0]),
    "masked_scatter_": torch.Tensor.masked_scatter_,
}

CALLS = {
    "masked_fill": lambda x, mask, values: opsmith.masked_fill(x, mask, 1, out=x),
    "masked_scatter": lambda x, mask, values: opsmith.masked_scatter(x, mask, values, out=x),
    "where, into other": lambda x, mask, values: opsmith.where(mask, values[:1], x, out=x),
    "where, into x": lambda x, mask, values: opsmith.where(~mask, x, 1, out=x),
    "where, promoting": lambda x, mask, values: opsmith.where(mask, mask, x, out=x),
    "index_copy": lambda x, mask, values: opsmith.index_copy(
        x, 0, opsmith.nonzero(mask)[:, 0], values, out=x
    ),
}


@needs_accelerate
@pytest.mark.parametrize("dtype", DTYPES[:-1], ids=str)
@pytest.mark.parametrize("name", STATEMENTS)
def test_under_accelerate(tmp_path, name, dtype):
    mapped = Mapped(tmp_path / "x", dtype)
    with opsmith.accelerate() as handle:
        STATEMENTS[name](mapped.x, mapped.mask, mapped.values)
    assert any(count for op, count in handle.calls.items() if "masked_" in op or "index_put" in op)
    mapped.check()


@pytest.mark.parametrize("kind", ["arrays", "tensors", "function mode"])
@pytest.mark.parametrize("name", CALLS)
def test_with_out(tmp_path, name, kind):
    for number, dtype in enumerate(DTYPES):
        mapped = Mapped(tmp_path / str(number), dtype)
        arguments = mapped.x, mapped.mask, mapped.values
        with torch.device("cpu") if kind == "function mode" else nullcontext():
            CALLS[name](*(each.numpy() if kind == "arrays" else each for each in arguments))
        mapped.check()
