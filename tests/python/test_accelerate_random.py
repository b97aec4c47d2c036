"""With opsmith.accelerate(), random calls do what they do without it."""

import itertools
from functools import partial

import opsmith
import pytest
import torch
from random_calls import COMMON, EDGES, FAMILIES, REALS, cases, flushing_denormals, pool, root
from random_orders import ORDER_FAMILIES
from stock import Case, assert_as_stock, bits, needs_accelerate, torch_threads

pytestmark = [needs_accelerate, pytest.mark.filterwarnings("ignore::UserWarning")]  # while cases are made
each_family = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)


@pytest.fixture(autouse=True)
def one_torch_thread():
    with torch_threads(1):
        yield


@each_family
def test_small_calls(family):
    count = 1000
    calls = assert_as_stock(lambda: cases(family, range(count)), roots=family is root)
    assert FAMILIES[family] <= set(calls)
    assert sum(calls[name] for name in FAMILIES[family]) > count / 5


@each_family
@pytest.mark.extended
def test_calls_that_are_large_enough_for_threads(family):
    with torch_threads(2):
        if opsmith.get_num_threads() == 1:
            pytest.skip("Opsmith has only one thread here")
        calls = assert_as_stock(lambda: cases(family, range(20), is_large=True), roots=family is root)
    assert FAMILIES[family] & set(calls)


@pytest.mark.parametrize("family", ORDER_FAMILIES, ids=lambda family: family.__name__)
@pytest.mark.parametrize(
    ("threads", "count", "is_large"),
    [(1, 600, False), *(pytest.param(each, 30, True, marks=pytest.mark.extended) for each in (1, 2, 4))],
)
def test_calls_that_are_rich_in_ties(family, threads, count, is_large):
    with torch_threads(threads):
        calls = assert_as_stock(
            lambda: cases(family, range(threads * count, (threads + 1) * count), is_large)
        )
    assert is_large or ORDER_FAMILIES[family] <= set(calls)
    assert sum(calls.get(name, 0) for name in ORDER_FAMILIES[family]) >= count / 10


def introsorts_worst(count):
    """McIlroy's adversary, which settles a value only when a comparison needs it, for a median of three."""
    values, places = [count] * count, list(range(count))
    first, settled = 0, 0
    while count - first > 16:
        for place in (first + 1, first + (count - first) // 2):
            values[places[place]], settled = settled, settled + 1
        middle = first + (count - first) // 2
        places[first], places[middle] = places[middle], places[first]
        first += 2
    return torch.tensor(values).clamp(max=count // 3).float()


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_ties_in_rows_of_every_kind(threads):
    def calls():
        torch.manual_seed(0)
        for count in (17, 18, 63, 64, 65, 66, 129, 130, 1000, 40_000, 150_001):
            noise = torch.rand(count)
            rows = {
                "equal": torch.zeros(count),
                "two values": noise.round(),
                "few repeats": (noise * 20 * count).round(),
                "mostly -inf": noise.where(noise > 0.99, -torch.inf),
                "both zeros": (noise - 0.5).mul(3).round(),
                "rising": torch.arange(count).div(3).floor(),
                "organ pipe": torch.arange(count).sub(count // 2).abs().float(),
                "worst": introsorts_worst(min(count, 1000)),
            }
            for (name, x), flag in itertools.product(rows.items(), (False, True)):
                yield Case(f"sort of {count} {name}", partial(x.sort, descending=flag), [])
                for k in (1, 2, max(len(x) // 64, 3), len(x) // 64 + 1, len(x) // 3, len(x)):
                    yield Case(f"top {k} of {count} {name}", partial(x.topk, k, largest=flag), [])

    with torch_threads(threads):
        served = assert_as_stock(calls)
    assert served["sort.stable"] == 11 * 8 * 2
    assert served["topk"] >= 11 * 7 * 2 * 6  # selection from the worst rows may turn to a heap


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_coalescing(threads):
    def calls():
        torch.manual_seed(0)
        for dtype, sizes, dense, count in itertools.product(
            (torch.float32, torch.float64, torch.int16, torch.float16),
            ([9000], [300, 70], [4, 999, 1000]),
            ([], [3]),
            (2000, 40_000),
        ):
            places = torch.stack([torch.randint(size, [count]) for size in sizes])
            values = torch.randn(count, *dense).mul(3).round(decimals=1).to(dtype)
            x = torch.sparse_coo_tensor(places, values, sizes + dense, check_invariants=False)
            yield Case(f"{dtype} {sizes} {dense} {count}", x.coalesce, [])

    with torch_threads(threads):
        assert assert_as_stock(calls)["_coalesce"] == 3 * 3 * 2


@pytest.mark.parametrize("dtype", COMMON, ids=str)
def test_fill_values_at_the_edges(dtype):
    mask = torch.tensor([True, False])
    special = [value for each in COMMON for value in pool(each, "special")[:12]]
    modes = [torch.no_grad, torch.inference_mode, flushing_denormals]

    def fills():
        for value, mode in itertools.product(EDGES + special, modes):
            x = torch.ones(2, dtype=dtype)
            yield Case(f"{value!r}, {mode.__name__}", mode()(partial(x.masked_fill_, mask, value)), [x])

    assert set(assert_as_stock(fills)) == {"masked_fill_.Scalar", "masked_fill_.Tensor"}


@pytest.mark.parametrize("dtype", REALS, ids=str)
@pytest.mark.parametrize("name", ["sqrt", "rsqrt"])
def test_roots_have_opsmiths_values(name, dtype):
    x = pool(dtype, "special").view(64, -1).T
    expected = bits(getattr(opsmith, name)(x))
    with opsmith.accelerate(roots=True) as handle:
        assert bits(getattr(torch, name)(x)) == expected
        assert bits(getattr(torch, name)(x, out=x.new_empty(0))) == expected
        assert bits(getattr(x.clone(), f"{name}_")()) == expected
    assert handle.calls == {f"aten::{name}{form}": 1 for form in ("", ".out", "_")}


def test_roots_are_left_to_pytorch_while_it_flushes_denormals():
    x = pool(torch.float32, "special")
    assert not assert_as_stock(lambda: [Case("sqrt", flushing_denormals()(x.sqrt), [])], roots=True)


def test_bools_whose_bytes_are_above_one():
    odd = torch.tensor([0, 2, 1, 255, 0, 128] * 20, dtype=torch.uint8).view(torch.bool)
    x, every = torch.arange(120), torch.ones(120, dtype=torch.bool)
    calls = [
        lambda: (x[odd], x.masked_fill(odd, 1), x.masked_scatter(odd, -x), odd.nonzero()),
        lambda: (odd[every], odd[x], odd.masked_select(every), odd.index_select(0, x)),
        lambda: torch.masked_select(odd, every, out=odd.new_empty(0)),
        lambda: torch.channel_shuffle(odd.view(1, 6, 20), 2),
        lambda: every.masked_scatter(every, odd),
        lambda: [every.index_put((every,), odd, accumulates) for accumulates in (False, True)],
    ]
    assert assert_as_stock(lambda: [Case(f"call {place}", call, []) for place, call in enumerate(calls)])


def test_an_empty_tensor_that_is_given_twice():
    def calls():
        x, rows = torch.ones(3, 0, dtype=torch.bool), torch.ones(3, dtype=torch.bool)
        yield Case("as the mask", partial(x.index_put_, (x,), rows[:0]), [x])
        yield Case("as the values", partial(x.index_put_, (rows,), x), [x])
        yield Case("masked_fill_", partial(x.masked_fill_, x, True), [x])
        yield Case("masked_scatter_", partial(x.masked_scatter_, rows[:1], x), [x])
        yield Case("as out", partial(torch.masked_select, x, rows[:1], out=x), [x])

    assert_as_stock(calls)


def test_a_mask_in_the_memory_that_is_written():
    def calls():
        x = torch.ones(3, 3, dtype=torch.bool)
        yield Case("a row", partial(x.index_put_, (x[1],), ~x), [x])
        yield Case("a column", partial(x.index_put_, (x[:, 1],), ~x), [x])

    assert_as_stock(calls)


def test_an_out_in_the_inputs_memory():
    def calls():
        x = torch.tensor([[1.0], [4], [16], [64]])
        yield Case("other strides", partial(torch.sqrt, x, out=x.as_strided((4, 1), (1, 7))), [x])
        yield Case("empty", partial(torch.index_select, x, 0, torch.tensor([1, 0]), out=x[2:2]), [x])
        yield Case("empty", partial(torch.masked_select, x, x == 1, out=x[3:3, 0]), [x])

    assert_as_stock(calls, roots=True)


def test_calls_beyond_the_librarys_reach(capfd):
    x, index, aten = torch.arange(6.0), torch.tensor([1, 0]), torch.ops.aten
    mask, vast = x > 2, torch.zeros(1, 1).expand(2, 2**58)
    calls = [
        lambda: vast.index_select(0, index),
        lambda: vast[mask[2:4]],
        lambda: x.index_select(2**32, index),
        lambda: torch.channel_shuffle(x.view(1, 6, 1), 2**32 + 2),
        lambda: x.view(*[1] * 20, 6)[..., mask],
        lambda: aten.index(x, []),
        lambda: aten.index(x, [mask, None]),
        lambda: aten.masked_select(x, None),
        lambda: x[torch._efficientzerotensor(6, dtype=torch.bool)],
        lambda: x.masked_fill(mask, torch.ones((), device="meta")),
    ]
    assert_as_stock(lambda: [Case(f"call {place}", call, []) for place, call in enumerate(calls)])
    assert capfd.readouterr() == ("", "")
