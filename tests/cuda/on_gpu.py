"""What only a GPU can show: streams, graphs, 64-bit sizes and running out of memory. It needs no pytest."""

import importlib.util

import opsmith
import torch


def selection(count):
    x = torch.rand(count, device="cuda")
    return x, x < 0.5


def work_goes_on_the_current_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        x, mask = selection(1 << 20)
        for operator in (opsmith.sqrt, lambda x: opsmith.masked_select(x, mask.to(x.device))):
            operator(x.add_(1))  # the first call loads kernels and allocates, which may wait for the device
            torch.cuda._sleep(1 << 29)  # on any other stream, the call would overtake the change to x
            assert torch.equal(operator(x.add_(1)).cpu(), operator(x.cpu()))


def the_static_form_can_be_captured():
    x, mask = selection(100_003)
    opsmith.masked_select_static(x, mask, 60_000)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        values, count = opsmith.masked_select_static(x, mask, 60_000, -1)
    mask.copy_(x < 0.25)
    graph.replay()
    assert int(count) == int(mask.sum())
    assert torch.equal(values[: int(count)], x[mask])
    assert bool((values[int(count) :] == -1).all())


def counts_pass_32_bits():
    count = (1 << 32) + 5
    x = torch.ones(count, dtype=torch.uint8, device="cuda")
    x[-1] = 7
    kept = opsmith.masked_select(x, x)
    assert len(kept) == count
    assert kept[-2:].tolist() == [1, 7]


def running_out_of_memory_can_be_recovered_from():
    try:
        opsmith.sqrt(torch.ones(1, device="cuda").expand(1 << 40))
    except torch.OutOfMemoryError:
        assert opsmith.sqrt(torch.full((1,), 4.0, device="cuda")).item() == 2
    else:
        raise AssertionError("4 TiB were allocated")


def gradients_match_torchs():
    x, mask = selection(10_001)
    x = (x + 1).requires_grad_()
    ours, theirs = opsmith.sqrt(opsmith.masked_select(x, mask)), x[mask].sqrt()
    torch.testing.assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))


def cupy_arrays_work():
    import cupy

    with cupy.cuda.Stream():
        x = cupy.arange(12, dtype="float32").reshape(3, 4).T
        assert opsmith.masked_select(x, x % 3 == 0).tolist() == [0, 9, 6, 3]
        assert opsmith.select(x, 1, -1).tolist() == [8, 9, 10, 11]


if __name__ == "__main__":
    checks = [
        work_goes_on_the_current_stream,
        the_static_form_can_be_captured,
        counts_pass_32_bits,
        running_out_of_memory_can_be_recovered_from,
        gradients_match_torchs,
    ]
    for check in [*checks, *[cupy_arrays_work] * bool(importlib.util.find_spec("cupy"))]:
        check()
        print("passed", check.__name__)
