"""Turning opsmith.accelerate() on and off, beside PyTorch's other features."""

import ctypes
import gc
import itertools
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import opsmith
import pytest
import torch
from opsmith import _native
from opsmith._accelerate import handles, self_check
from stock import Case, assert_as_stock, needs_accelerate, serving_without_gain, torch_threads

pytestmark = needs_accelerate
X = torch.arange(1.0, 13).view(4, 3)
ROWS = torch.tensor([True, False, True, True])


def served():
    """Which of an exact operator and a root are served now."""
    before = _native.served_calls()
    X[ROWS].sqrt()
    return {name for name, count in _native.served_calls().items() if count > before[name]}


def assert_call_is_as_stock(call):
    return assert_as_stock(lambda: [Case(call.__name__, call, [])])


@pytest.fixture(autouse=True)
def ends_undone():
    with torch_threads(1):
        yield
    assert not served()


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_handles_are_undone_in_any_order_and_twice(order):
    handles = {place: opsmith.accelerate(roots=place == 1) for place in range(3)}
    for place in order:
        assert served() == ({"aten::index.Tensor", "aten::sqrt"} if 1 in handles else {"aten::index.Tensor"})
        handles[place].undo()
        handles.pop(place).undo()


def test_each_handle_counts_from_its_start_to_its_end():
    with opsmith.accelerate() as outer:
        assert outer.calls == {}
        X[ROWS]
        with opsmith.accelerate() as inner:
            X[ROWS], X.nonzero()
            X.to(torch.float8_e5m2)[ROWS.long().view(2, 2)]  # declined
        X[ROWS]
    with opsmith.accelerate():
        X[ROWS]
        outer.undo()
    assert inner.calls == {"aten::index.Tensor": 1, "aten::nonzero": 1}
    assert outer.calls == {"aten::index.Tensor": 3, "aten::nonzero": 1}


def test_the_report_tells_what_was_served_and_why_not():
    scores = torch.arange(50_000.0).remainder(7)
    with opsmith.accelerate() as handle:
        scores.argmax(), scores.argmax(), X.argmax(), scores.kthvalue(9), scores.sum()
    lines = {line.split()[0]: line.split()[1:] for line in handle.report().splitlines()}
    assert (lines["aten::argmax"][0], lines["aten::argmax"][3], lines["aten::argmax"][6:]) == (
        "2",
        "1",
        ["too", "small", "to", "gain"],
    )
    assert lines["aten::kthvalue"][:2] == ["0", "1"] and "ties" in lines["aten::kthvalue"]
    assert lines["aten::sum.dim_IntList"][-1] == "dtype"
    shares = [float(lines["all"][2][:-1]), float(lines["all"][5][:-1]), float(list(lines)[-1][:-1])]
    assert (lines["all"][0], lines["all"][3], sum(shares)) == ("2", "3", pytest.approx(100, abs=0.2))
    assert handle.report() == handle.report()


def test_an_exception_undoes_and_passes():
    with pytest.raises(IndexError, match="shape of the mask"), opsmith.accelerate():
        X[ROWS[1:]]
    assert not served()


def test_it_outlives_a_dropped_handle():
    opsmith.accelerate()
    gc.collect(0)
    assert served()
    handles._handles[0].undo()


def test_it_is_silent(capfd):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with opsmith.accelerate(roots=True), serving_without_gain():
            self_check.results()
    assert capfd.readouterr() == ("", "")


def test_threads_turn_it_on_and_off_while_others_index():
    expected, is_over = X[ROWS].tolist(), threading.Event()

    def index(is_inference):
        with torch.inference_mode(is_inference):
            while not is_over.is_set():
                assert X[ROWS].tolist() == X.index_select(0, ROWS.nonzero()[:, 0]).tolist() == expected

    def toggle(roots):
        for _ in range(300):
            with opsmith.accelerate(roots=roots) as handle:
                X[ROWS]
            assert handle.calls["aten::index.Tensor"] >= 1

    with ThreadPoolExecutor(4) as pool:
        readers = pool.map(index, [False, True])
        try:
            list(pool.map(toggle, [False, True]))
        finally:
            is_over.set()
        list(readers)


class Usage(ctypes.Structure):
    _fields_ = (("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t), ("after", ctypes.c_size_t * 2))


@pytest.fixture
def heap_in_use():
    library = ctypes.CDLL(None)
    if not hasattr(library, "mallinfo2"):
        pytest.skip("this C library does not tell")
    library.mallinfo2.restype = Usage
    return lambda: library.mallinfo2().in_use


@pytest.mark.parametrize("is_inference", [False, True])
def test_nothing_leaks(is_inference, heap_in_use):
    def work(rounds):
        for _ in range(rounds):
            with opsmith.accelerate(roots=True), serving_without_gain(), torch.inference_mode(is_inference):
                self_check.results()
        opsmith.empty_cache()
        return heap_in_use()

    # Caches grow now and then, and a leak always: in each round, by 32 bytes at the least.
    assert min(after - before for before, after in itertools.pairwise(map(work, [30] * 5))) < 30 * 16


@pytest.mark.parametrize("is_inference", [False, True])
def test_no_reference_is_kept_or_lost(is_inference):
    aten = torch.ops.aten
    with opsmith.accelerate() as handle, torch.inference_mode(is_inference):
        tensors = x, rows, values, out = X.clone(), ROWS.clone(), X[ROWS], X[ROWS]
        before = [(each._use_count(), sys.getrefcount(each)) for each in tensors]
        for _ in range(3):
            assert aten.index(x, [rows])._use_count() == 1
            assert aten.index(x, [rows], out=out) is out
            assert aten._index_put_impl_(x, [rows], values) is x
            assert aten.masked_fill_(x, rows[:3], 1) is x
        assert [(each._use_count(), sys.getrefcount(each)) for each in tensors] == before
    assert sum(handle.calls.values()) == 2 + 3 * 4


def test_results_can_be_resized():
    with opsmith.accelerate():
        result = X[ROWS]
    assert result.resize_(1000)[:9].tolist() == X[ROWS].flatten().tolist()


@pytest.mark.filterwarnings("ignore:(?s).*Overriding a previously registered kernel")
@pytest.mark.parametrize("theirs_is_first", [True, False])
@pytest.mark.parametrize("theirs_ends_first", [True, False])
def test_someone_elses_kernel_wins(theirs_is_first, theirs_ends_first):
    library = torch.library.Library("aten", "IMPL")
    steps = [opsmith.accelerate, lambda: library.impl("nonzero", lambda x: torch.tensor([[7]]), "CPU")]
    made = [step() for step in (steps[::-1] if theirs_is_first else steps)]
    with made[theirs_is_first] as handle:
        try:
            assert ROWS.nonzero().tolist() == [[7]]
            assert served()
            if not theirs_ends_first:
                handle.undo()
                assert ROWS.nonzero().tolist() == [[7]]
        finally:
            library._destroy()
        assert ROWS.nonzero().tolist() == [[0], [2], [3]]


def test_transforms():
    def loss(x):
        filled = x.masked_fill(x > 5, 2).index_select(0, torch.tensor([2, 0]))
        return (x[ROWS] ** 2).sum() + (filled**3).sum()

    def transformed():
        func, batch = torch.func, torch.stack([X, -X])
        return func.vmap(func.grad(loss))(batch), func.jacrev(func.grad(loss))(X), func.functionalize(loss)(X)

    assert {"index.Tensor", "masked_fill_.Scalar", "index_select"} <= set(
        assert_call_is_as_stock(transformed)
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_torchscript():
    source = """
def select(x, rows):
    y = x.clone()
    y[rows] = x[rows] * 2
    return y.masked_fill(y > 9, 0.5), torch.channel_shuffle(y.t().unsqueeze(2), 2), y.nonzero()
"""
    select = torch.jit.CompilationUnit(source).select
    calls = assert_call_is_as_stock(lambda: select(X, ROWS))
    assert set(calls) == {
        "index.Tensor",
        "_index_put_impl_",
        "gt.Scalar",
        "masked_fill_.Scalar",
        "channel_shuffle",
        "nonzero",
    }


def test_lazy_copies_stay_lazy_until_they_are_written():
    x, rows = X.clone(), ROWS.clone()
    read, lazy_rows, written, out = (each._lazy_clone() for each in (x, rows, x, x))
    with opsmith.accelerate() as handle:
        read[lazy_rows], read.nonzero(), read.masked_select(lazy_rows[:3])
        written.masked_scatter_(lazy_rows[:3], read)
        torch.index_select(read, 0, torch.tensor([3, 2, 1, 0]), out=out)
    assert sum(handle.calls.values()) == 5
    assert [torch._C._is_cow_tensor(each) for each in (read, lazy_rows, written, out)] == [
        True,
        True,
        False,
        False,
    ]
    assert x.tolist() == read.tolist() == X.tolist() == out.flip(0).tolist() != written.tolist()


@pytest.mark.skipif(not hasattr(torch.Tensor, "refine_names"), reason="this PyTorch has no named tensors")
@pytest.mark.filterwarnings("ignore:Named tensors")
def test_names_are_kept():
    x = X.refine_names("row", "column")
    with opsmith.accelerate(roots=True):
        assert x.sqrt().names == X.clone().masked_fill_(x > 3, 0).names == x.names
        with pytest.raises(RuntimeError, match="do not match"):
            x.masked_select((x > 3).rename("column", "row"))


@pytest.fixture
def pretend(monkeypatch):
    yield lambda version: monkeypatch.setattr(torch, "__version__", version)
    handles._require_fit.cache_clear()


@pytest.mark.parametrize("version", ["2.9.1+cpu", "1.13.0a0+git1234"])
def test_an_old_pytorch_is_refused(pretend, version):
    pretend(version)
    with pytest.raises(RuntimeError, match=r"needs PyTorch 2\.10 or later; this is \d\.\d+\.\d"):
        opsmith.accelerate()


def test_a_new_pytorch_is_tried_once_in_a_child(pretend, monkeypatch, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('not the PyTorch of the parent')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    children, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *args, **options: children.append(args) or run(*args, **options)
    )
    pretend("3.0.0.dev20300101+cpu")
    with opsmith.accelerate(), opsmith.accelerate():
        assert served()
    assert len(children) == 1


def test_a_new_pytorch_that_ends_the_child_is_refused(pretend, monkeypatch, tmp_path):
    (tmp_path / "torch.py").write_text("import os; os.write(2, b'last words'); os.kill(os.getpid(), 9)")
    monkeypatch.syspath_prepend(tmp_path)
    pretend("2.100.0")
    with pytest.raises(RuntimeError, match=r"(?s)does not work on PyTorch 2\.100\.0.*status -9.*last words"):
        opsmith.accelerate()


def test_the_self_check_notices_an_operator_that_is_not_served(monkeypatch):
    monkeypatch.setattr(_native, "serve", lambda exact, roots, serve=_native.serve: serve(exact, False))
    with (
        opsmith.accelerate(),
        serving_without_gain(),
        pytest.raises(SystemExit, match="not served: aten::sqrt"),
    ):
        self_check.main()
