"""Filters that take threads and streamed results, each in a process of its own."""

import sys
from pathlib import Path

import numpy as np
import opsmith
import pyarrow as pa
import pytest
from conftest import run
from filter_cases import (
    TEXTS,
    TRUE,
    Stream,
    packed_mask,
    random_cuts,
    random_predicate,
    random_samples,
    random_truths,
)
from opsmith import col


def python(program, **settings):
    here = Path(__file__).parent
    return run(sys.executable, "-c", f"import sys; sys.path.append('..'); {program}", cwd=here, **settings)


def check_predicates(rng):
    n = int(rng.integers(150_000, 300_000))
    samples = random_samples(rng, n)
    data = {each.name: each.dictionary(rng) if rng.random() < 0.2 else each.arrow(rng) for each in samples}
    data = {"row": np.arange(n)} | {name: Stream(each) for name, each in data.items()}
    for terms in (1, 2, 3, 5, 12):
        predicate, truths = random_predicate(rng, samples, terms)
        assert np.array_equal(opsmith.filter(data, predicate)["row"], np.flatnonzero(truths == TRUE)), (
            predicate
        )


def check_tables(rng):
    n = 300_000
    numbers = pa.array(np.arange(n), mask=rng.random(n) < 0.1)
    texts = pa.array([*TEXTS, None]).take(rng.integers(0, len(TEXTS) + 1, n))
    lists = pa.ListArray.from_arrays(np.sort(rng.integers(0, n, n + 1)).astype("i4"), texts)
    columns = [numbers, texts, lists, pa.array(rng.random(n) < 0.5), numbers.cast(pa.decimal256(40, 2))]
    table = pa.table(
        [pa.chunked_array([each[a:b] for a, b in random_cuts(rng, n)]) for each in columns], list("abcde")
    )
    for truths in (random_truths(rng, n), rng.random(n) < 0.5):
        got = opsmith.filter(table, packed_mask(truths, rng))
        got.validate(full=True)
        assert got.equals(table.filter(truths))


def check_streaming(rng):
    """Each result is over 24 MiB."""
    memory = np.frombuffer(rng.bytes(28 << 20), "u1")
    for dtype in ("u2", "u8"):
        x = memory.view(dtype)[3:]
        expected = x[x >= np.iinfo(dtype).max // 16]
        where = col(x) >= int(np.iinfo(dtype).max // 16)
        assert np.array_equal(opsmith.filter(x, where), expected)
        assert np.array_equal(opsmith.filter(pa.chunked_array([x[:1001], x[1001:]]), where), expected)


def check_all(seed, rounds):
    rng = np.random.default_rng(seed)
    for i in range(rounds):
        opsmith.set_num_threads([3, 8, 1, 2][i % 4])
        check_predicates(rng)
        if i % 3 == 0:
            check_tables(rng)
    check_streaming(rng)
    assert "opsmith\n" in [each.read_text() for each in Path("/proc/self/task").glob("*/comm")], "no threads"


@pytest.mark.parametrize(("seed", "isa"), list(enumerate(["scalar", "avx2", "avx512"])))
def test_each_instruction_set(seed, isa, command):
    if isa not in command("info", OPSMITH_ISA=isa).stdout.split():
        pytest.skip(f"this CPU lacks {isa}")
    python(f"import test_filter_large as t; t.check_all({seed}, 9)", OPSMITH_ISA=isa)


def test_filtering_arrays_imports_no_table_library():
    program = """import numpy as np, opsmith
data = {"s": np.array(["a", None]), "t": np.array([1, 2], "M8[s]")}
opsmith.filter(data, (opsmith.col("s") == "a") & (opsmith.col("t") > np.datetime64(0, "s")))
print(*sys.modules)"""
    assert not {"pandas", "polars", "pyarrow", "torch"} & set(python(program).split())


PEAK = """import ctypes, re, numpy as np, opsmith, pyarrow as pa
from opsmith import col

def bytes_of(name):
    return 1024 * int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])

ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # PR_SET_THP_DISABLE, so that memory is counted by small pages
opsmith.set_num_threads(2)
n = 1 << 24
x = np.tile(np.arange(256, dtype="u1"), n // 256)
valid, offsets = pa.py_buffer(np.full(n // 8, 0xFE, "u1")), pa.py_buffer(np.arange(n + 1, dtype="i4"))
a = pa.Array.from_buffers(pa.uint8(), n, [valid, pa.py_buffer(x)])
b = pa.Array.from_buffers(pa.binary(), n, [valid, offsets, pa.py_buffer(x)])
where, results = (col("a") > 9) & (col("a") < 99) & ~col("b").is_null(), []
for data in ({"a": x, "b": x[::-1]}, pa.table({"a": a, "b": pa.chunked_array([b[:77], b[77:]])})):
    opsmith.filter({name: data[name][:99] for name in "ab"}, where)
    open("/proc/self/clear_refs", "w").write("5")
    before = bytes_of("VmRSS")
    results.append(opsmith.filter(data, where))
    print(bytes_of("VmHWM") - before, sum(results[-1][name].nbytes for name in "ab") + n // 8)
"""


def test_the_peak_is_the_result_and_a_bit_per_row_and_a_mebibyte_per_thread():
    peaks = np.array(python(PEAK).split(), int).reshape(2, 2)
    assert all(needed / 2 < peak <= needed + (2 << 20) for peak, needed in peaks), peaks


@pytest.mark.parametrize("dtype", ["uint8", "float64", "complex128"])
def test_long_rows_are_packed_one_after_another(dtype):
    random = np.random.default_rng(5)
    x, mask = random.integers(0, 250, (3, 2, 40_001)).astype(dtype), random.random(40_001) < 0.4
    for view in (x, x[::-1], x[:, 1], x.transpose(1, 0, 2)):
        assert np.array_equal(opsmith.compress(view, mask, -1), view[..., mask])
        backwards = np.zeros_like(view)[::-1]
        assert np.array_equal(opsmith.compress(view, mask, -1, out=backwards), view[..., mask])
