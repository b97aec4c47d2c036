"""What only a GPU can show: streams, contexts, graphs, real sizes and running out of memory."""

import ctypes
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import opsmith
import pytest
import torch
from opsmith import torch_ops

pytestmark = [pytest.mark.extended, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]


@pytest.fixture(autouse=True)
def back_end(build, monkeypatch):
    """`make test-cuda` builds it apart from the package."""
    if (library := build / "cuda" / "libopsmith_cuda.so").exists():
        monkeypatch.setenv("OPSMITH_CUDA_LIBRARY", str(library))
    torch.manual_seed(0)


def selection(count):
    x = torch.rand(count, device="cuda")
    return x, x < 0.5


def bits(tensor):
    return tensor.cpu().contiguous().view(-1).view(torch.uint8)


def on_both(call, *tensors):
    """The CPU's results are the reference, since the suite checks those."""
    results = [call(*tensors), call(*(each.cpu() for each in tensors))]
    return zip(*(each if isinstance(each, tuple) else (each,) for each in results), strict=True)


CALLS = {
    "masked_select": lambda x, mask: opsmith.masked_select(x, mask),
    "masked_select_static": lambda x, mask: opsmith.masked_select_static(x, mask, x.numel() // 2, 1),
    "cond_take": lambda x, mask: opsmith.cond_take(x, mask.expand(x.shape), "GT", 0),
    "compress": lambda x, mask: opsmith.compress(x, mask.expand(x.shape)[0, :, 0], 1),
    "uncompress": lambda x, mask: opsmith.uncompress(x, torch.arange(2 * len(x), device=x.device) % 2),
    "nonzero": lambda x, mask: opsmith.nonzero(x),
    "masked_scatter": lambda x, mask: opsmith.masked_scatter(x, mask, x),
    "masked_fill": lambda x, mask: opsmith.masked_fill(x, mask, 1),
    "copy": lambda x, mask: opsmith.copy(x),
    "cast": lambda x, mask: opsmith.cast(x, "complex64" if x.is_complex() else "float16"),
    "sqrt": lambda x, mask: opsmith.sqrt(x),
    "clamp": lambda x, mask: opsmith.clamp(x.real, max=mask),
    "cat": lambda x, mask: opsmith.cat([x, mask.expand(x.shape)] * 3, 1),
    "add": lambda x, mask: opsmith.add(x, mask, alpha=3),
    "mul": lambda x, mask: opsmith.mul(x, 0.3),
    "eq": lambda x, mask: opsmith.eq(x, x[:1, :, :1]),
}


@pytest.mark.parametrize("name", CALLS)
def test_any_layout_gives_the_cpus_bits(name):
    """Without PyTorch's caching allocator, memcheck sees each tensor's exact bounds here."""
    draw = random.Random(name)
    for dtype in [torch.uint8, torch.float16, torch.float32, torch.int64, torch.complex128] * 4:
        shape = [draw.choice([1, 3, 16, 33, 64, 80]) for _ in range(3)]
        skipped = draw.choice([0, 0, 1])
        x = torch.randint(9, (*shape[:2], shape[2] + skipped)).to(dtype).cuda()[..., skipped:]
        x = x.permute(draw.choice([(0, 1, 2), (0, 1, 2), (0, 2, 1), (2, 0, 1)]))
        mask = torch.rand([draw.choice([size, size, 1]) for size in x.shape]) < draw.choice([0.01, 0.5, 1])
        for ours, expected in on_both(CALLS[name], x, mask.cuda()):
            assert ours.shape == expected.shape
            assert torch.equal(bits(ours), bits(expected))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_every_half_gives_the_cpus_bits(dtype):
    halves = torch.arange(1 << 16, device="cuda").to(torch.int16).view(dtype)
    widened = halves.float().sort().values
    ties = (widened[:-1] / 2 + widened[1:] / 2).view(torch.int32)
    near_ties = torch.cat([ties - 1, ties, ties + 1]).view(torch.float32)
    for call, x in [
        (opsmith.sqrt, halves),
        (opsmith.rsqrt, halves),
        (lambda x: opsmith.cast(x, "float32"), halves),
        (lambda x: opsmith.cast(x, dtype), near_ties),
    ]:
        for ours, expected in on_both(call, x):
            is_number = ~expected.isnan()
            assert torch.equal(~ours.isnan().cpu(), is_number)
            assert torch.equal(bits(ours.cpu()[is_number]), bits(expected[is_number]))


def test_work_goes_on_the_current_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        x, mask = selection(1 << 20)
        for operator in (opsmith.sqrt, lambda x: opsmith.masked_select(x, mask.to(x.device))):
            operator(x.add_(1))  # the first call loads kernels and allocates, which may wait for the device
            torch.cuda._sleep(1 << 29)  # on any other stream, the call would overtake the change to x
            assert torch.equal(operator(x.add_(1)).cpu(), operator(x.cpu()))


def test_threads_select_on_their_own_streams():
    def select(count):
        with torch.cuda.stream(torch.cuda.Stream()):
            x, mask = selection(count)
            return all(torch.equal(opsmith.masked_select(x, mask), x[mask]) for _ in range(20))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(select, range(1_000_000, 1_000_008)))


def test_a_thread_without_a_context_is_left_without():
    def context_after_a_call():
        place = ("float32", (4,), (1,), x.data_ptr(), x)
        arrays = opsmith._native.Arrays(lambda given, *_: given, None, True, gpu=0)
        opsmith._native.Operator("sqrt").call(arrays, (place, place))
        context = ctypes.c_void_p(1)
        assert ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context)) == 0
        return context.value

    x = torch.full((4,), 9.0, device="cuda")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(context_after_a_call).result() is None
    assert x.tolist() == [3] * 4


FIRST_CALL_IS_CAPTURED = """
import opsmith, torch
x = torch.rand(100_003, device="cuda")
mask = x < 0.5
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    values, count = opsmith.masked_select_static(x, mask, 60_000, -1)
for share in (0.25, 0.1):
    mask.copy_(x < share)
    graph.replay()
    assert torch.equal(values[: int(count)], x[mask])
    assert bool((values[int(count) :] == -1).all())
"""


def test_the_static_form_can_be_captured():
    subprocess.run([sys.executable, "-c", FIRST_CALL_IS_CAPTURED], check=True)


@pytest.mark.parametrize("name", CALLS)
def test_only_what_is_tagged_refuses_to_be_captured(name):
    x, mask = selection((4, 50, 60))
    expected = CALLS[name](x, mask)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        roots = opsmith.sqrt(x)
        if torch.Tag.cudagraph_unsafe in torch_ops.FORWARD[name].tags:
            with pytest.raises(RuntimeError, match="a CUDA graph cannot capture it"):
                CALLS[name](x, mask)
            result = expected
        else:
            result = CALLS[name](x, mask)
    graph.replay()
    torch.testing.assert_close((roots, result), (x.sqrt(), expected), rtol=0, atol=0)


def test_a_compiled_selection_runs_between_graphs():
    def total(x):
        return opsmith.masked_scatter(x * 2, x > 0.5, opsmith.sqrt(x)) + 1

    compiled = torch.compile(total, mode="reduce-overhead", fullgraph=True)
    for _ in range(4):  # warmed up, recorded, and replayed
        x, _ = selection(10_001)
        assert torch.equal(compiled(x), total(x))


def need_gibibytes(count):
    torch.cuda.empty_cache()
    if torch.cuda.mem_get_info()[0] < count << 30:
        pytest.skip(f"needs {count} GiB on the GPU")


@pytest.mark.parametrize("count", [2**31 - 1, 2**31 + 8197])
def test_a_dense_selection_of_words_passes_31_bits(count):
    need_gibibytes(24)
    x = torch.empty(count, dtype=torch.int32, device="cuda").random_()
    mask = torch.ones(count, dtype=torch.bool, device="cuda")
    mask[0] = False
    assert torch.equal(opsmith.masked_select(x, mask), x[1:])
    room = torch.full((count,), -1, dtype=torch.int32, device="cuda")
    with pytest.raises(ValueError, match=f"the result needs {count - 1}"):
        opsmith.masked_select(x, mask, out=room[1:-2])
    assert torch.equal(room[1:-2], x[1:-2])
    assert room[[0, -2, -1]].tolist() == [-1] * 3


def test_positions_pass_32_bits():
    need_gibibytes(24)
    x = torch.zeros(65539, 65541, dtype=torch.uint8, device="cuda")
    places = [[0, 5], [32767, 9], [40000, 65540], [65538, 65540]]
    for value, (row, column) in enumerate(places, 1):
        x[row, column] = value
    assert opsmith.nonzero(x).tolist() == places
    assert opsmith.masked_select(x.T, x.T).tolist() == [1, 2, 3, 4]
    assert opsmith.compress(x, x[:, -1])[:, -1].tolist() == [3, 4]
    assert torch.equal(opsmith.copy(x.T), x.T)
    everything = x.new_ones(())
    assert torch.equal(opsmith.masked_select(x, everything), x.view(-1))
    assert torch.equal(opsmith.masked_scatter(everything.expand(x.shape), everything, x), x)


def test_running_out_of_memory_can_be_recovered_from():
    one = torch.ones(1, device="cuda")
    with pytest.raises(torch.OutOfMemoryError):
        opsmith.sqrt(one.expand(1 << 40))
    with pytest.raises(MemoryError, match="scratch memory"):
        opsmith.nonzero(one.expand(1 << 43))
    assert opsmith.nonzero(one).tolist() == [[0]]


def test_gradients_match_torchs():
    x, mask = selection((10_001, 6))
    x = (x + 1).requires_grad_()
    for ours, theirs in [
        (opsmith.masked_select(x, mask), x[mask]),
        (opsmith.compress(x, mask[:, 0]), x[mask[:, 0]]),
    ]:
        torch.testing.assert_close(
            torch.autograd.grad(opsmith.sqrt(ours).sum(), x), torch.autograd.grad(theirs.sqrt().sum(), x)
        )


def test_cupy_arrays_work():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream():
        x = cupy.arange(12, dtype="float32").reshape(3, 4).T
        assert opsmith.masked_select(x, x % 3 == 0).tolist() == [0, 9, 6, 3]
        assert opsmith.select(x, 1, -1).tolist() == [8, 9, 10, 11]
        assert opsmith.compress(x, x[0] > 0, 1).tolist() == x[:, 1:].tolist()
        assert opsmith.nonzero(x > 9).tolist() == [[2, 2], [3, 2]]
