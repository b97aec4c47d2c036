"""Filtering Arrow data, from PyArrow, Polars and other producers."""

import contextlib
import gc
import mmap
import operator
import pickle
from functools import partial, reduce

import nanoarrow
import numpy as np
import opsmith
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from filter_cases import (
    KINDS,
    RELATIONS,
    Stream,
    bitmap,
    packed_mask,
    pick,
    random_cuts,
    random_truths,
    seeded,
    taken,
)
from hypothesis import given
from hypothesis import strategies as st
from opsmith import col

T, F, N = True, False, None
POOLS = {kind.array.type: kind.array for kind in KINDS} | {
    each.type: each
    for each in [
        *(pa.array(np.array([0, -0.5, np.inf], dtype)) for dtype in ("f2", "f4", "f8")),  # NaN is not equal
        *(pa.array([bytes([i]) * width for i in range(9)], pa.binary(width)) for width in (0, 3, 16, 100)),
        pa.array([1, -(10**70)], pa.decimal256(76, 2)),
        pa.array([(1, 2, 3), (4, 5, 6)], pa.month_day_nano_interval()),
    ]
}


def struct_of(types):
    return pa.struct({f"f{i}": each for i, each in enumerate(types)})


def union_of(mode, types):
    return pa.union(
        [pa.field(f"f{i}", each) for i, each in enumerate(types)], mode, [5, 0, 127][: len(types)]
    )


def runs_of(ends, values):
    is_plain = not (pa.types.is_run_end_encoded(values) or pa.types.is_dictionary(values))
    return pa.run_end_encoded(ends, values) if is_plain else values


def nested(leaves, lists, least, unions=()):
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.one_of(
            *(inner.map(make) for make in lists),
            st.builds(pa.list_, inner, st.integers(least, 3)),
            st.lists(inner, min_size=least, max_size=3).map(struct_of),
            *(st.lists(inner, min_size=1, max_size=3).map(partial(union_of, mode)) for mode in unions),
        ),
        max_leaves=4,
    )


DICTIONARIES = [
    pa.dictionary(pa.int8(), pa.string()),
    pa.dictionary(pa.uint32(), pa.string_view(), ordered=True),
    pa.dictionary(pa.int64(), pa.list_(pa.int16())),
]
TYPES = nested(
    [*POOLS, pa.null(), *DICTIONARIES, *[pa.string(), pa.string_view(), pa.bool_()] * 3],
    [
        pa.list_,
        pa.large_list,
        pa.list_view,
        pa.large_list_view,
        partial(pa.map_, pa.int8()),
        partial(runs_of, pa.int32()),
        partial(runs_of, pa.int64()),
    ],
    least=0,
    unions=("sparse", "dense"),
)
POLARS_LEAVES = [
    pa.bool_(),
    pa.int8(),
    pa.uint64(),
    pa.float32(),
    pa.decimal128(15, 2),
    pa.date32(),
    pa.null(),
]
POLARS_LEAVES += [
    pa.string_view(),
    pa.binary(),
    pa.timestamp("ms", "Asia/Tokyo"),
    pa.time64("ns"),
    DICTIONARIES[0],
]
LENGTHS = st.sampled_from([100, 0, 1, 64, 130, 3000])


def random_array(type_, n, rng):
    """Every level is a slice, and its nulls hide values."""
    if type_ == pa.null():
        return pa.nulls(n)
    lead = int(pick(rng, [0, rng.integers(70)]))
    total, children, name = lead + n, None, str(type_)
    validity = bitmap(random_truths(rng, total)) if rng.random() < 0.6 else None
    offset = "i8" if name.startswith("large") else "i4"
    if pa.types.is_dictionary(type_):
        codes = pa.py_buffer(rng.integers(0, 5, total).astype(type_.index_type.to_pandas_dtype()))
        entries = random_array(type_.value_type, 5, rng)
        return pa.DictionaryArray.from_buffers(type_, n, [validity, codes], entries, offset=lead)
    if pa.types.is_run_end_encoded(type_):
        ends = pa.array(rng.integers(1, pick(rng, [2, 4, 200]), total + 3).cumsum(), type_.run_end_type)
        values = random_array(type_.value_type, total + 3, rng)
        return pa.RunEndEncodedArray.from_arrays(ends, values, type_)[lead:total]
    if pa.types.is_union(type_):
        variants = rng.integers(0, type_.num_fields, total)
        buffers = [None, pa.py_buffer(np.array(type_.type_codes, "i1")[variants])]
        if type_.mode == "dense":  # whose rows may skip an item, or share one
            buffers.append(pa.py_buffer((rng.integers(0, 3, total).cumsum() // 2).astype("i4")))
        children = [random_array(field.type, total + 1, rng) for field in type_]
        return pa.Array.from_buffers(type_, n, buffers, offset=lead, children=children)
    if pa.types.is_map(type_):
        offsets = rng.integers(0, 4, total + 1).cumsum().astype(offset)
        keys, items = np.zeros(offsets[-1], "i1"), random_array(type_.item_type, int(offsets[-1]), rng)
        buffers = [pa.py_buffer(offsets)]
        children = [pa.StructArray.from_arrays([keys, items], fields=[type_.key_field, type_.item_field])]
    elif pa.types.is_struct(type_):
        buffers, children = [], [random_array(field.type, total + 1, rng) for field in type_]
    elif pa.types.is_fixed_size_list(type_):
        buffers, children = [], [random_array(type_.value_type, total * type_.list_size + 1, rng)]
    elif name.startswith(("list_view", "large_list_view")):
        buffers = [pa.py_buffer(rng.integers(0, most, total).astype(offset)) for most in (9, 4)]
        children = [random_array(type_.value_type, 12, rng)]
    elif name.startswith(("list", "large_list")):
        offsets = rng.integers(0, 4, total + 1).cumsum().astype(offset)
        buffers, children = (
            [pa.py_buffer(offsets)],
            [random_array(type_.value_type, int(offsets[-1]) + 1, rng)],
        )
    else:
        buffers = taken(POOLS[type_], rng.integers(0, len(POOLS[type_]), total)).buffers()[1:]
    return pa.Array.from_buffers(type_, n, [validity, *buffers], offset=lead, children=children)


def random_table(types, n, rng):
    columns = [
        pa.chunked_array([random_array(each, b - a, rng) for a, b in random_cuts(rng, n)], each)
        for each in types
    ]
    fields = [pa.field(f"c{i}", each, metadata={"unit": str(i)}) for i, each in enumerate(types)]
    return pa.table(columns, schema=pa.schema(fields, {"from": "a test"}))


def assert_rows(got, column, truths):
    """Against the runs of rows as slices, which every type has."""
    got.validate(full=True)
    runs = np.flatnonzero(np.diff(truths, prepend=False, append=False)).reshape(-1, 2)
    slices = [chunk for a, b in runs for chunk in column[a:b].chunks]
    assert got.equals(pa.chunked_array(slices, column.type))


@seeded(360)
@given(st.lists(TYPES, min_size=1, max_size=3), LENGTHS, st.integers(0, 2**32))
def test_tables_agree_with_pyarrow(types, n, seed):
    rng = np.random.default_rng(seed)
    table, truths = random_table(types, n, rng), random_truths(rng, n)
    mask = packed_mask(truths, rng)
    got = opsmith.filter(table, pick(rng, [mask, mask, truths]))
    assert got.schema.equals(table.schema, check_metadata=True)
    for name in table.column_names:
        assert_rows(got[name], table[name], truths)
        assert_rows(opsmith.filter(table[name], mask), table[name], truths)
        if "fixed_size_list<item: fixed_size_list" in str(got[name].type):
            continue  # PyArrow 27 misreads slices of these
        with contextlib.suppress(pa.ArrowNotImplementedError):
            assert got[name].equals(table[name].filter(mask))


@seeded(150)
@given(
    st.lists(nested(POLARS_LEAVES, [pa.large_list], 1), min_size=1, max_size=3),
    LENGTHS,
    st.integers(0, 2**32),
)
def test_frames_agree_with_polars(types, n, seed):
    rng = np.random.default_rng(seed)
    columns = []
    for i, each in enumerate(types):
        chunks = [pl.Series(f"c{i}", random_array(each, b - a + 3, rng))[3:] for a, b in random_cuts(rng, n)]
        columns.append(pl.concat(chunks, rechunk=False))
    frame, mask = pl.DataFrame(columns), pl.Series(packed_mask(random_truths(rng, n), rng))
    got = opsmith.filter(frame, mask)
    polars.testing.assert_frame_equal(got, frame.filter(mask), check_exact=True)
    polars.testing.assert_series_equal(opsmith.filter(columns[0], mask), columns[0].filter(mask))


@pytest.mark.parametrize(("width", "chunks"), [(100, 2), (3, 7000)])
def test_many_columns_and_many_chunks(width, chunks):
    rng, n = np.random.default_rng(0), 14_000
    table = pa.table({f"c{i}": pa.array(rng.random(n), mask=rng.random(n) < 0.1) for i in range(width)})
    got = filtered(pa.Table.from_batches(table.to_batches(n // chunks)), col("c0") < col("c1"))
    assert got.equals(table.filter(pc.field("c0") < pc.field("c1")))


POLARS_ODDITIES = {
    "no name": pl.DataFrame({"": [1, 2, 3], "column_0": [4, 5, 6]}),
    "names like patterns": pl.DataFrame({"*": [1, 2, 3], "^a.*$": [4, 5, 6]}),
    "wide integers": pl.DataFrame({"a": pl.Series([2**100, None, -1], dtype=pl.Int128)}),
    "an Enum": pl.DataFrame({"a": pl.Series(["x", None, "y"], dtype=pl.Enum(["y", "z", "x"]))}),
    "no name beside an Enum": pl.DataFrame(
        {"": pl.Series(list("xyx"), dtype=pl.Enum(["y", "x"])), "*": [1, 2, 3]}
    ),
    "a list of Enum": pl.DataFrame({"a": pl.Series([["x"], None, []], dtype=pl.List(pl.Enum(["y", "x"])))}),
    "objects": pl.DataFrame({"a": pl.Series([int, None, str], dtype=pl.Object)}),
    "a literal": pl.DataFrame({"a": [1, 2, 3]}).with_columns(b=pl.lit("the same in every row"), c=None),
    "no columns": pl.DataFrame({"a": [1, 2, 3]}).drop("a"),
}


@pytest.mark.parametrize("name", POLARS_ODDITIES)
def test_polars_oddities(name):
    whole = POLARS_ODDITIES[name]
    for frame in (whole, whole.head(1).vstack(whole.tail(2))):
        got = opsmith.filter(frame, np.array([T, F, T]))
        assert (got.schema, got.height, got.rows()) == (whole.schema, 2, whole.rows()[::2])


def test_a_polars_series_is_found_by_its_name():
    assert opsmith.filter(pl.Series("a", [1, 2]), col("a") > 1).to_list() == [2]
    with pytest.raises(KeyError, match="'b'"):
        opsmith.filter(pl.Series("a", [1, 2]), col("b") > 1)


class Single:
    def __init__(self, data):
        self.__arrow_c_array__ = data.__arrow_c_array__


def test_each_kind_comes_back_as_it_came():
    batch = pa.record_batch({"a": [1, 2, 3], "b": ["x", "y", None]}, metadata={"k": "v"})
    table, where = pa.table(batch), col("a") > 1
    for data in (batch, table, batch.to_struct_array(), table.to_struct_array()):
        got = opsmith.filter(data, where)
        assert type(got) is type(data)
        assert got.equals(data[1:])
    assert opsmith.filter(batch, where).schema.metadata == {b"k": b"v"}
    assert opsmith.filter(table.to_reader(), where).read_all().equals(table[1:], check_metadata=True)
    assert pa.record_batch(opsmith.filter(Single(batch), where)).equals(batch[1:], check_metadata=True)
    foreign = opsmith.filter(Stream(table), where)
    assert pa.table(opsmith.filter(foreign, col("a") < 3)).equals(table[1:2], check_metadata=True)
    assert pa.table(foreign).equals(table[1:], check_metadata=True)
    assert opsmith.filter(table.select([]), np.array([T, F, T])).shape == (2, 0)


def test_extension_types_are_kept():
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(12).reshape(3, 2, 2))
    table = pa.table({"t": tensors, "id": pa.array([bytes([i]) * 16 for i in range(3)], pa.uuid())})
    assert opsmith.filter(table, np.array([F, T, T])).equals(table[1:])
    assert opsmith.filter(tensors, np.array([F, T, T])).equals(tensors[1:])


class Unregistered(pa.ExtensionType):
    def __init__(self, storage):
        super().__init__(storage, "tests.unregistered")

    def __arrow_ext_serialize__(self):
        return b"its parameters"

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls(storage)


@pytest.mark.parametrize(
    "storage", [pa.array([1, 2, 3]), pa.array(list("abc"), pa.string_view())], ids=["int", "view"]
)
def test_so_are_those_that_are_not_registered(storage):
    column, mask = Unregistered(storage.type).wrap_array(storage), np.array([F, T, T])
    lists, structs = pa.ListArray.from_arrays([0, 1, 2, 3], column), pa.StructArray.from_arrays([column], "x")
    views = pa.ListViewArray.from_arrays([0, 1, 2], [1, 1, 1], column)
    batch = pa.record_batch(
        {"a": column, "lists": lists, "structs": structs, "v": views}, metadata={"k": "v"}
    )
    for data in (column, lists, structs, pa.chunked_array([column]), batch, pa.table(batch)):
        assert opsmith.filter(data, mask).equals(data[1:])
    assert opsmith.filter(pa.table(batch).to_reader(), mask).read_all().equals(pa.table(batch)[1:], True)
    series = pd.Series(pd.arrays.ArrowExtensionArray(column))
    assert opsmith.filter(series, mask).dtype == series.dtype


def stored(table):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("type_", [pa.string_view(), pa.binary_view()], ids=str)
def test_a_stored_result_holds_nothing_of_the_dropped_rows(type_):
    views, mask = pa.array(["the first, kept", "a secret, dropped", None], type_), np.array([T, F, T])
    lists, structs = pa.ListArray.from_arrays([0, 1, 2, 3], views), pa.StructArray.from_arrays([views], "x")
    table = pa.table({"views": views, "lists": lists, "structs": structs})
    in_pandas = opsmith.filter(pd.Series(pd.arrays.ArrowExtensionArray(views)), mask)
    for got in (opsmith.filter(table, mask), opsmith.filter(Stream(table), mask), {"a": pa.array(in_pandas)}):
        assert b"kept" in stored(pa.table(got))
        assert b"secret" not in stored(pa.table(got))
    assert b"secret" not in opsmith.filter(pl.from_arrow(table), mask).write_ipc(None).getvalue()


@pytest.mark.parametrize(
    "mistake",
    [col("typo") > 1, col("a") == "x", col("typo") > np.arange(3), col("a") > col("typo")],
    ids=repr,
)
def test_a_mistake_leaves_a_reader_unread(mistake):
    reader = pa.table({"a": [1, 2, 3]}).to_reader()
    with pytest.raises((KeyError, TypeError)):
        opsmith.filter(reader, (col("a") > 0) & mistake)
    assert opsmith.filter(reader, col("a") > 1).read_all()["a"].to_pylist() == [2, 3]


def test_nanoarrows_arrays_may_have_chunks():
    data, mask = (nanoarrow.Array(pa.chunked_array(each)) for each in ([[1], [2, 3]], [[F, T], [T]]))
    assert pa.chunked_array(opsmith.filter(data, col(data) > 1)).to_pylist() == [2, 3]
    assert opsmith.masked_select(np.arange(3), mask).tolist() == [1, 2]


def filtered(data, where):
    got = opsmith.filter(data, where)
    got.validate(full=True)
    return got


def at_offset(truths, offset):
    return pa.array([T] * offset + truths)[offset:]


def test_masks_at_bit_offsets():
    data, mask = pa.array([10, 20, 30, 40]), at_offset([F, T, F, T], 7)
    assert filtered(data, mask).to_pylist() == [20, 40]
    assert filtered(data, col(mask) & at_offset([T, T, F, T], 3)).to_pylist() == [20, 40]


def test_sliced_bools_with_a_null():
    got = filtered(pa.array([F, F, F, T, N, F, T])[3:], pa.array([T, T, F, T]))
    assert (got.to_pylist(), got.null_count) == ([T, N, T], 1)


def test_a_null_that_hides_a_true_selects_nothing():
    mask = pa.Array.from_buffers(pa.bool_(), 3, [pa.py_buffer(b"\5"), pa.py_buffer(b"\3")])
    assert filtered(pa.array([1, 2, 3]), mask).to_pylist() == [1]


def test_empty_chunks_and_no_chunks():
    assert filtered(pa.chunked_array([[1], [], [2, 3]]), pa.chunked_array([[T, F], [T]])).to_pylist() == [
        1,
        3,
    ]
    nothing = pa.chunked_array([], pa.string())
    assert filtered(nothing, pa.chunked_array([], pa.bool_())).equals(nothing)
    assert filtered(pa.table({"a": nothing}), col("a") == "x").equals(pa.table({"a": nothing}))


@pytest.mark.extended
def test_offsets_do_not_overflow():
    size = 2**30
    memory = mmap.mmap(-1, size + 3, mmap.MAP_PRIVATE)
    memory[-3:] = b"abc"
    offsets = pa.py_buffer(np.array([0, size + 1, size + 2, size + 3], "i4"))
    chunk = pa.Array.from_buffers(pa.binary(), 3, [None, offsets, pa.py_buffer(memory)])
    got = filtered(pa.chunked_array([chunk, chunk]), np.array([T, F, T] * 2))
    assert got.equals(pa.chunked_array([chunk[:1], chunk[2:]] * 2))


@pytest.mark.extended
def test_views_of_more_bytes_than_an_offset_reaches():
    size = 3 << 28
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    memory[-3:] = b"abc"
    views = np.array([[size - i, 0, 0, i] for i in range(5)], "i4")
    data = pa.Array.from_buffers(pa.binary_view(), 5, [None, pa.py_buffer(views), pa.py_buffer(memory)])
    assert filtered(data, np.arange(5) > 0).equals(data[1:])


def test_views_of_12_and_13_bytes():
    views = pa.array(["a" * 12, "b" * 13, "c" * 12, "d" * 13], pa.string_view())
    assert filtered(views, col(views).is_in(["b" * 13, "c" * 12])).to_pylist() == ["b" * 13, "c" * 12]


def test_data_at_an_odd_address():
    memory = pa.py_buffer(b"\0" + np.arange(1000).tobytes())[1:]
    array = pa.Array.from_buffers(pa.int64(), 1000, [None, memory])
    assert memory.address % 2 == 1
    assert filtered(array, col(array) >= 300).to_pylist() == list(range(300, 1000))


@pytest.fixture
def arrow_bytes():
    """No other test's garbage is collected meanwhile, and a cycle counts as a leak."""
    gc.disable()
    yield pa.total_allocated_bytes
    gc.enable()


def test_a_result_keeps_alive_only_what_it_shares(arrow_bytes):
    before, n = arrow_bytes(), 100_000
    views = pa.array(["a string of 20 bytes"] * n, pa.string_view())
    codes = pa.array(["a", "b"] * (n // 2)).dictionary_encode()
    table = pa.table({"views": views, "codes": codes, "plain": views.cast(pa.string())})
    del views, codes
    got = opsmith.filter(table, np.arange(n) < 2)
    del table
    assert 0 < arrow_bytes() - before < n  # the dictionary
    assert got.to_pylist()[1] == {
        "views": "a string of 20 bytes",
        "codes": "b",
        "plain": "a string of 20 bytes",
    }
    del got
    assert arrow_bytes() == before


class Replayed:
    """Gives out the same capsules each time."""

    def __init__(self, data, method):
        capsules = getattr(data, method)()
        setattr(self, method, lambda: capsules)


def failing_stream():
    def batches():
        yield pa.record_batch({"a": list(range(1000))})
        raise OSError("the disk is gone")

    return pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches())


def used_twice(method):
    producer = Replayed(pa.record_batch({"a": [1, 2]}), method)
    opsmith.filter(producer, col("a") > 1)
    return producer


FAILURES = {
    "a stream that fails": (failing_stream, ValueError, "the disk is gone"),
    "a stream used twice": (lambda: used_twice("__arrow_c_stream__"), ValueError, "already used"),
    "an array used twice": (lambda: used_twice("__arrow_c_array__"), ValueError, "already used"),
    "no such column": (lambda: pa.table({"b": [1]}), KeyError, '"a"'),
    "no columns": (lambda: pa.array([1]), KeyError, '"a"'),
    "two such columns": (lambda: pa.table([[1], [2]], ["a", "a"]), ValueError, 'several.*"a"'),
    "another type": (lambda: pa.table({"a": ["x"]}), TypeError, "a holds a string"),
    "another length": (lambda: {"a": pa.array([1]), "odd": pa.array([1, 2])}, ValueError, "odd"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_named_and_releases_the_input(name, arrow_bytes):
    make, error, words = FAILURES[name]
    before = arrow_bytes()
    with pytest.raises(error, match=words):
        opsmith.filter(make(), col("a") > 1)
    assert arrow_bytes() == before


def test_capsules_may_be_dropped_unused(arrow_bytes):
    before = arrow_bytes()
    result = opsmith.filter(Single(pa.array(["x" * 99] * 2).dictionary_encode()), np.array([T, F]))
    capsules = result.__arrow_c_stream__(), result.__arrow_c_array__()
    del result
    assert arrow_bytes() > before
    del capsules
    assert arrow_bytes() == before


def test_a_column_that_cannot_be_compared_is_refused_whatever_the_set():
    for values in ([], [None] * 9, [float("nan")] * 9):
        with pytest.raises(TypeError, match="only for nulls"):
            opsmith.filter(pa.table({"a": [{"b": 1}]}), col("a").is_in(values))


def test_a_dense_union_may_list_its_items_in_any_order():
    offsets = np.random.default_rng(0).permutation(300).astype("i4")
    union = pa.UnionArray.from_dense(pa.array(np.zeros(300, "i1")), pa.array(offsets), [pa.array(range(300))])
    got = opsmith.filter(union, col(offsets) > 99)
    assert got.to_pylist() == offsets[offsets > 99].tolist()
    assert len(got.field(0)) == 200


BOXES = [
    {"x": 1, "in": {"s": "a"}},
    None,
    {"x": 3, "in": None},
    {"x": None, "in": {"s": "b"}},
    {"x": 5, "in": {"s": "c"}},
]
BOXED = pa.table({"row": range(-1, 5), "box": [None, *BOXES]})[1:]
WITH_STRUCTS = {
    "PyArrow": BOXED,
    "another producer": Stream(BOXED),
    "Polars": pl.from_arrow(BOXED),
    "pandas": BOXED.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas' dicts": BOXED.to_pandas(),
    "a dict": {"row": BOXED["row"], "box": BOXED["box"]},
}


@pytest.mark.parametrize("name", WITH_STRUCTS)
def test_a_tuple_names_a_nested_field(name):
    def rows(where):
        got = opsmith.filter(WITH_STRUCTS[name], where)
        return np.asarray((pa.table(got) if name == "another producer" else got)["row"]).tolist()

    assert rows(col(("box", "x")) > 1) == [2, 4]
    assert rows(col(("box", "in", "s")) >= "b") == [3, 4]
    assert rows(col(("box", "in", "s")).is_null()) == [1, 2]
    assert rows(col(("box", "x")) > col(("row",))) == [0, 2, 4]
    for missing in (("box", "y"), ("box", "x", "y"), ("y", "x")):
        with pytest.raises(KeyError, match="y"):
            rows(col(missing) > 1)


def test_a_null_struct_hides_its_fields():
    inner = pa.StructArray.from_arrays([pa.array([1, 2, 3])], ["x"], mask=pa.array([F, T, F]))
    table = pa.table({"a": pa.StructArray.from_arrays([inner], ["b"], mask=pa.array([T, F, F]))})
    assert opsmith.filter(table, col(("a", "b", "x")) > 0).equals(table[2:])


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("nulls_last", [False, True])
@pytest.mark.parametrize("dtype", [pl.Int64, pl.Float32, pl.String, pl.Decimal(30, 2), pl.Date])
def test_a_sorted_column_keeps_its_flag_and_its_rows(dtype, nulls_last, descending):
    rng, n = np.random.default_rng(0), 100_000
    values = pl.Series(rng.integers(0, 9, n) ** 3).cast(dtype).scatter(rng.integers(0, n, 9999), None)
    values = values.scatter(range(9999), np.nan) if dtype == pl.Float32 else values
    frame = pl.DataFrame({"a": values, "b": rng.random(n)}).sort(
        "a", descending=descending, nulls_last=nulls_last
    )
    low, high = pl.Series([8, 125]).cast(dtype).sort()
    tests = [lambda c, r=r, v=v: r(c("a"), v) for r in RELATIONS for v in (low, high)]
    tests += [
        lambda c: (c("a") >= low) & (c("a") <= high) & (c("b") < 0.5),
        lambda c: (c("b") < 0.5) | ~(c("a") < high),
    ]
    for test in tests:
        got = opsmith.filter(frame, test(col))
        polars.testing.assert_frame_equal(got, frame.filter(test(pl.col)))
        assert got.flags == frame.flags or got.height < 2
    assert opsmith.filter(frame["a"], frame["b"] < 0.5).flags == frame["a"].flags


def test_a_range_of_a_sorted_column_is_found_without_reading_the_rest():
    values = np.arange(1 << 20)
    values[500_001] = 7  # which a scan would find
    frame = pl.DataFrame({"a": pl.Series(values).set_sorted()})
    assert opsmith.filter(frame, col("a").is_between(6, 8))["a"].to_list() == [6, 7, 8]


def test_a_wide_frame_with_a_term_for_each_column():
    kinds = pl.Series(["a", "b", "a"], dtype=pl.Categorical)
    frame = pl.DataFrame({f"c{i}": kinds if i % 2 else [1, 1, i] for i in range(300)})
    where = reduce(operator.and_, [col(f"c{i}") == ("a" if i % 2 else 1) for i in range(300)])
    assert pickle.loads(pickle.dumps(where)).terms == where.terms
    polars.testing.assert_frame_equal(opsmith.filter(frame, where), frame[:1])
    polars.testing.assert_frame_equal(opsmith.filter(frame, [T, F, T]), frame[::2])
