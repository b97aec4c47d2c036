"""A predicate keeps the rows that the same predicate keeps in the data's own library."""

import datetime
import io
import itertools
import operator
import re
import uuid
import warnings
from decimal import Decimal
from typing import Any, NamedTuple

import nanoarrow
import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import torch
from filter_cases import RELATIONS, pick
from opsmith import col
from opsmith._filter import members

NAN = float("nan")
DAY = datetime.datetime(2020, 1, 2)
HOUR = datetime.timedelta(hours=1)
ZONED = DAY.replace(tzinfo=datetime.timezone.utc)
# Each family's values. None stands for a missing one.
VALUES = {
    "float": [0.1, 1.0, 0.0, -0.0, np.inf, NAN, None],
    "int": [0, 1, 7, None],
    "bool": [False, True, None],
    "decimal": [Decimal("0.50"), Decimal("1.00"), Decimal("7.25"), None],
    "text": ["a", "", "longer than twelve bytes", None],
    "instant": [DAY, DAY + HOUR, DAY - 48 * HOUR, None],
    "zoned": [ZONED, ZONED + HOUR, None],
    "date": [DAY.date(), (DAY + 48 * HOUR).date(), None],
    "duration": [HOUR, -HOUR, None],
    "time": [datetime.time(1), datetime.time(2, 30), None],
    "period": [pd.Period("2020-01", "M"), pd.Period("2021-01", "M"), None],
    "interval": [pd.Interval(0, 1), pd.Interval(1, 2), None],
    "bytes": [b"a", b"", b"a\0b", b"\xff longer than twelve", None],
    "wide": [Decimal("0.50"), Decimal("1e50"), Decimal("-7.25"), None],
    "huge": [1, 2**100, -(2**127), None],
    "uuid": [uuid.UUID(int=5), uuid.UUID(int=2**127), None],
    "mixed": [1, "a", 2.5, DAY, None],
    "complex": [1j, 2 + 0j, None],
}
MORE_LITERALS = {
    "float": [1, 0, np.float64(0.1), np.float32(0.1), Decimal("0.1"), Decimal("0.5")],
    "int": [0.5, 1.0, NAN, "1"],
    "text": ["z", "longer than twelve", "é", 1],
    "instant": [pd.Timestamp(DAY), np.datetime64(DAY), pd.NaT, "2020-01-02", "2020-01-02 00:30", "never", 1],
    "zoned": ["2020-01-02", "2020-01-02 09:30+09:00", DAY],
    "date": ["2020-01-03"],
    "duration": ["1h", pd.Timedelta(HOUR), pd.offsets.Hour()],
    "period": ["2020-01"],
    "wide": [1, 0.5],
    "huge": [0.5],
}
MARKS = [None, NAN, pd.NA, pd.NaT]
ARROW_TYPES = {
    "float": [pa.float64(), pa.float32()],
    "int": [pa.int64(), pa.uint8()],
    "bool": [pa.bool_()],
    "decimal": [pa.decimal128(9, 2)],
    "text": [pa.string(), pa.large_string()],
    "instant": [pa.timestamp("us"), pa.timestamp("ns")],
    "zoned": [pa.timestamp("us", "UTC")],
    "date": [pa.date32()],
    "duration": [pa.duration("us")],
    "time": [pa.time64("us")],
    "bytes": [pa.binary()],
    "wide": [pa.decimal256(60, 2)],
}
PANDAS_DTYPES = {
    "float": ["float64", "float32", "Float64", "Float32", "Sparse[float64]"],
    "int": ["Int64", "UInt8"],
    "bool": ["boolean"],
    "text": ["str", pd.StringDtype("python", NAN), "string[python]", "string[pyarrow]"],
    "instant": ["M8[us]", "M8[ns]"],
    "zoned": ["datetime64[us, UTC]"],
    "duration": ["m8[us]"],
    "period": ["period[M]"],
    "interval": ["interval"],
    "complex": ["complex128"],
}


class Column(NamedTuple):
    family: str
    label: str
    values: Any


def arrow_columns():
    for family, types in ARROW_TYPES.items():
        for each in types:
            yield Column(family, str(each), pa.array(VALUES[family], each))
    for family in ("text", "int", "float"):
        yield Column(family, f"dictionary of {family}", pa.array(VALUES[family]).dictionary_encode())
    yield Column("int", "null entry", pa.array(VALUES["int"]).dictionary_encode("encode"))
    yield Column("int", "null", pa.nulls(2))
    ordered = pa.DictionaryArray.from_arrays([2, 0, 1, None], VALUES["text"][2::-1], ordered=True)
    yield Column("text", "ordered dictionary", ordered)


def pandas_columns():
    for family, values in VALUES.items():
        for dtype in [*PANDAS_DTYPES.get(family, []), "category"]:
            yield Column(family, f"{family} as {dtype!r}", pd.Series(values, dtype=dtype))
        yield Column(family, f"{family} as objects", pd.Series([*values, NAN, pd.NaT], dtype=object))
    for family in ("text", "int"):
        backwards = pd.CategoricalDtype(VALUES[family][-2::-1], ordered=True)
        yield Column(family, f"{family} in order", pd.Series(VALUES[family], dtype=backwards))
    yield Column("text", "an empty column of a file", pd.read_csv(io.StringIO("a,b\n,1\n,2"))["a"])
    yield Column("text", "objects with NA", pd.Series(["a", pd.NA, None], dtype=object))
    yield Column("float", "float32 categories", pd.Series(VALUES["float"], dtype="f4").astype("category"))
    unmasked_nan = pd.arrays.FloatingArray(np.array([1, NAN, 0]), np.array([False, False, True]))
    yield Column("float", "Float64 with NaN", pd.Series(unmasked_nan))
    yield Column("int", "int64", pd.Series(VALUES["int"][:-1]))
    for family, label, array in arrow_columns():
        yield Column(family, f"{label}[pyarrow]", pd.Series(pd.arrays.ArrowExtensionArray(array)))


def polars_columns():
    for family, label, array in arrow_columns():
        if family != "wide":
            yield Column(family, label, pl.Series(array))
    yield Column("huge", "Int128", pl.Series(VALUES["huge"], dtype=pl.Int128))
    for descending in (False, True):
        for family in ("float", "int", "text"):
            column = pl.Series(VALUES[family]).sort(descending=descending, nulls_last=descending)
            yield Column(family, f"sorted {family}, {descending=}", column)
    yield Column("text", "Enum", pl.Series(VALUES["text"], dtype=pl.Enum([*VALUES["text"][:-1], "z"])))


def numpy_columns():
    for dtype in ("f8", "f4"):
        yield Column("float", dtype, np.array(VALUES["float"], dtype))
    yield Column("instant", "M8", np.array(VALUES["instant"], "M8[us]"))
    yield Column("complex", "c16", np.array(VALUES["complex"][:-1]))
    yield Column("text", "U", np.array(VALUES["text"][:-1]))
    for family in ("text", "int", "decimal", "mixed"):
        yield Column(family, f"{family} as objects", np.array([*VALUES[family], NAN], object))


class Numpy:
    """How a library spells each form of predicate, and which rows it then keeps."""

    columns = staticmethod(numpy_columns)
    column = staticmethod(operator.getitem)
    table = staticmethod(dict)
    is_in = staticmethod(np.isin)
    is_null = None
    is_nan = staticmethod(np.isnan)
    containers = (list, np.array)

    def is_between(self, column, lo, hi):
        return (column >= lo) & (column <= hi)

    def take(self, values, rows):
        return values[rows]

    def kept(self, table, mask):
        return table["row"][mask]


class Pandas(Numpy):
    columns = staticmethod(pandas_columns)
    table = staticmethod(pd.DataFrame)
    is_in = staticmethod(pd.Series.isin)
    is_null = staticmethod(pd.Series.isna)
    is_nan = None
    is_between = staticmethod(pd.Series.between)
    containers = (list, np.array, pd.Series)

    def take(self, values, rows):
        return values.take(rows).reset_index(drop=True)


class Polars(Numpy):
    columns = staticmethod(polars_columns)
    table = staticmethod(pl.DataFrame)
    is_in = staticmethod(pl.Expr.is_in)
    is_null = staticmethod(pl.Expr.is_null)
    is_nan = staticmethod(pl.Expr.is_nan)
    containers = (list, pl.Series)

    def is_between(self, column, lo, hi):
        return column.is_between(pl.lit(lo), pl.lit(hi))

    def column(self, table, name):
        return pl.col(name)

    def kept(self, table, mask):
        return table.filter(mask)["row"]


class Pyarrow(Polars):
    columns = staticmethod(arrow_columns)
    table = staticmethod(pa.table)
    is_in = staticmethod(pc.Expression.isin)
    is_null = staticmethod(pc.Expression.is_null)
    is_nan = staticmethod(pc.Expression.is_nan)
    is_between = Numpy.is_between
    containers = (list, pa.array, pd.Series)

    def take(self, values, rows):
        return values.take(rows)

    def column(self, table, name):
        return pc.field(name)


class Batches(Pyarrow):
    table = staticmethod(pa.record_batch)

    def kept(self, table, mask):
        return pa.table(table).filter(mask)["row"]


LIBRARIES = {
    "numpy": Numpy(),
    "pandas": Pandas(),
    "polars": Polars(),
    "pyarrow": Pyarrow(),
    "batch": Batches(),
}
CASES = [(name, column) for name, library in LIBRARIES.items() for column in library.columns()]
EACH_COLUMN = pytest.mark.parametrize(("name", "column"), CASES, ids=[f"{n}, {c.label}" for n, c in CASES])


def table_of(library, **columns):
    return library.table({"row": np.arange(len(columns["a"])), **columns})


def attempt(make):
    """None where the library refuses."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return make()
    except (Exception, pl.exceptions.PanicException):
        return None


def forms(library, column, name="a"):
    """Our predicate on the column of that name, and a function of the library's column that gives its own."""
    literals = [*VALUES[column.family][:-1], *MORE_LITERALS.get(column.family, [])]
    for relation, value in itertools.product(RELATIONS, literals):
        yield relation(col(name), value), lambda own, r=relation, v=value: r(own, v)
    for lo, hi in itertools.product(literals[:2], literals):
        yield col(name).is_between(lo, hi), lambda own, lo=lo, hi=hi: library.is_between(own, lo, hi)
    sets = [[], *([each] for each in literals + MARKS), *([literals[0], each] for each in MARKS)]
    typed = (attempt(lambda v=v, make=make: make(v)) for make in library.containers for v in sets)
    for values in [*typed, column.values, column.values[:1]]:
        if values is not None:
            yield col(name).is_in(values), lambda own, values=values: library.is_in(own, values)
    for method in ("is_null", "is_nan"):
        if getattr(library, method):
            yield getattr(col(name), method)(), getattr(library, method)
    if column.family == "bool":
        yield col(name), lambda own: own


def agrees(library, table, ours, make_own):
    """Whether both answered. Its negation tells a null from a false."""
    own = attempt(make_own)
    expected = attempt(lambda: [np.asarray(library.kept(table, each)).tolist() for each in (own, ~own)])
    if expected is None or str(getattr(own, "dtype", "")) == "object":  # whose ~ is not a negation
        return False
    try:
        got = [np.asarray(opsmith.filter(table, each)["row"]).tolist() for each in (ours, ~ours)]
    except TypeError as error:
        assert any(words in str(error) for words in REFUSALS), (ours, error)
        return False
    assert got == expected, ours
    return True


# What the libraries answer and filter refuses by name, as docs/filter.md lists it.
REFUSALS = ["compared only with another", "give Periods", "of the column's own kind"]

# Where a library misreads a value's type, and filter does not. By column: what is left out of the comparison.
MISREAD = {
    "pandas, bool as 'category'": r"is_in\(\[0.0, nan",  # 0.0 is False only in a list
    "pandas, instant as 'M8[ns]'": r"category",  # nanoseconds become integers beside categories
    "pandas, instant as 'category'": r"datetime64\[ns",
    "pandas, dictionary of float[pyarrow]": r"= Decimal",  # rounded, unless the floats are in a dictionary
    "pandas, null entry[pyarrow]": r"is_null",  # its isna overlooks a null inside a dictionary
    "pandas, null[pyarrow]": r"null\[pyarrow",  # two nulls are compared as objects
    "pandas, binary[pyarrow]": r"is_in.*x00",  # NumPy's bytes end at a NUL on their way into Arrow
    "pandas, duration as objects": r"is_in.*<",  # an offset is found only if its hash happens to collide
    "pyarrow, bool": r"is_in.*nan",  # NaN is cast to true
    "batch, bool": r"is_in.*nan",
}


def is_misread(name, column, text):
    return re.search(MISREAD.get(f"{name}, {column.label}", "^$"), text) is not None


@EACH_COLUMN
def test_each_form_on_each_column(name, column):
    library = LIBRARIES[name]
    table = table_of(library, a=column.values)
    answered = [
        agrees(library, table, ours, lambda own=own: own(library.column(table, "a")))
        for ours, own in forms(library, column)
        if not is_misread(name, column, repr(ours))
    ]
    assert sum(answered) >= 8


@EACH_COLUMN
def test_each_set_as_if_it_were_large(name, column, monkeypatch):
    monkeypatch.setattr(members, "FEW", -1)
    library = LIBRARIES[name]
    table = table_of(library, a=column.values)
    sets = [each for each in forms(library, column) if isinstance(each[0].terms[0][3], members.Many)]
    answered = [
        agrees(library, table, ours, lambda own=own: own(library.column(table, "a")))
        for ours, own in sets
        if not is_misread(name, column, repr(ours))
    ]
    assert sum(answered) >= 2


@EACH_COLUMN
def test_each_column_beside_the_others_of_its_family(name, column):
    library, answered = LIBRARIES[name], 0
    families = {"int", "float"} if column.family in ("int", "float") else {column.family}
    for other in (each for own, each in CASES if own == name and each.family in families):
        if is_misread(name, column, str(getattr(other.values, "dtype", "arrow"))):
            continue
        left, right = np.indices((len(column.values), len(other.values))).reshape(2, -1)
        table = table_of(library, a=library.take(column.values, left), b=library.take(other.values, right))
        a, b = library.column(table, "a"), library.column(table, "b")
        for relation in RELATIONS:
            ours = relation(col("a"), col("b"))
            answered += agrees(library, table, ours, lambda r=relation, a=a, b=b: r(a, b))
    assert answered >= 2


@pytest.mark.parametrize("name", LIBRARIES)
def test_random_combinations(name):
    library, rng, answered = LIBRARIES[name], np.random.default_rng(0), 0
    columns = [each for own, each in CASES if own == name]
    for _ in range(150):
        chosen = [pick(rng, columns) for _ in range(3)]
        arrays = [library.take(each.values, rng.integers(0, len(each.values), 70)) for each in chosen]
        table = table_of(library, **dict(zip("abc", arrays, strict=True)))
        ours = own = None
        for label, column in zip("abc", chosen, strict=True):
            predicate, make = pick(rng, list(forms(library, column, label)))
            mask = attempt(lambda make=make, label=label, table=table: make(library.column(table, label)))
            if (
                mask is None
                or is_misread(name, column, repr(predicate))
                or not agrees(library, table, predicate, lambda mask=mask: mask)
            ):
                continue
            join = pick(rng, [operator.and_, operator.or_])
            ours, own = (
                (predicate, mask)
                if ours is None
                else (join(~ours, predicate), attempt(lambda j=join, o=own, m=mask: j(~o, m)))
            )
        answered += ours is not None and agrees(library, table, ours, lambda own=own: own)
    assert answered > 100


def rows(data, where):
    return np.asarray(opsmith.filter(data, where)["row"]).tolist()


def kept(column, make):
    return rows({"row": np.arange(len(column)), "a": column}, make(col("a")))


def test_a_frame_from_a_file_with_an_empty_row():
    frame = pd.read_csv(io.StringIO("row,s,f\n0,a,1.5\n1,,\n2,c,2\n"))
    assert rows(frame, col("f").is_null()) == [1]
    assert rows(frame, col("s") != "a") == [1, 2]
    assert rows(frame, ~col("s").is_in(["z", None])) == [0, 2]


def test_each_column_of_a_dict_decides_for_itself():
    values = [1.0, NAN, None]
    columns = [pd.Series(values), pl.Series(values), pa.array(values), nanoarrow.Array(pa.array(values))]
    assert [kept(each, lambda c: c > 0) for each in columns] == [[0], [0, 1], [0], [0]]
    assert [kept(each, lambda c: c != 1) for each in columns] == [[1, 2], [1], [1], [1]]
    assert [kept(each, lambda c: ~c.is_in([2, None])) for each in columns] == [[0, 1, 2], [0, 1], [0, 1], []]


def test_nan_among_polars_objects_is_not_null():
    assert kept(pl.Series([NAN, None, 2], dtype=pl.Object), lambda c: c.is_null()) == [1]


@pytest.mark.parametrize("mark", [NAN, None])
def test_numpys_own_missing_strings(mark):
    x = np.array(["a", mark, "b"], np.dtypes.StringDType(na_object=mark))
    assert kept(x, lambda c: c != "a") == np.flatnonzero(x != "a").tolist()
    assert kept(x, lambda c: ~(c == "a")) == np.flatnonzero(~(x == "a")).tolist()


def test_nat_is_not_polars_nan():
    assert kept(pl.Series([DAY, None]), lambda c: c != pd.NaT) == [0]


def test_the_most_terms_fit_once_they_are_lowered():
    frame = pl.DataFrame({"row": [0, 1], "a": [NAN, 1], "b": [NAN, 2]})
    most = col("a") >= col("b")
    for _ in range(13):
        most = most & most
    assert rows(frame, ~most) == [1]


ID = uuid.UUID(int=5)
IDS = pa.array([uuid.UUID(int=4).bytes, ID.bytes], pa.uuid())
MONTHS = pd.period_range("2020-01", periods=2, freq="M")
INSTANTS = [DAY + HOUR, DAY]
# In each, the second row is the one that is meant.
CONVERTED = {
    "a UUID as text": (IDS, str(ID)),
    "a UUID": (IDS, ID),
    "a UUID in pandas": (pd.Series(pd.arrays.ArrowExtensionArray(IDS)), str(ID)),
    "a UUID among objects": (pd.Series([uuid.UUID(int=4), ID]), str(ID)),
    "Arrow's integer among objects": (pd.Series([2, 1], dtype=object), pa.scalar(1)),
    "Arrow's string among objects": (np.array(["b", "a"], object), pa.scalar("a")),
    "a tensor among objects": (np.array([2, 1], object), torch.tensor(1)),
    "a date among datetimes": (pd.Series(INSTANTS, dtype=object), DAY.date()),
    "NumPy's day among datetimes": (np.array(INSTANTS, object), np.datetime64(DAY.date())),
    "nanoseconds among datetimes": (np.array(INSTANTS, object), np.datetime64(DAY, "ns")),
    "nanoseconds among durations": (np.array([-HOUR, HOUR], object), np.timedelta64(HOUR, "ns")),
    "a period of Arrow's": (pa.array(pd.Series(MONTHS)), pa.array(pd.Series(MONTHS))[1]),
    "text among UUIDs and text": (np.array([ID, "n/a"], object), "n/a"),
    "bytes among text and bytes": (np.array(["a", b"\xff"], object), b"\xff"),
    "a period in Arrow": (pa.array(pd.Series(MONTHS)), MONTHS[1]),
    "Arrow's bool of 8 bits": (pa.ExtensionArray.from_storage(pa.bool8(), pa.array([0, -3], "i1")), True),
}


@pytest.mark.parametrize("name", CONVERTED)
def test_a_value_of_another_type_is_converted(name):
    column, value = CONVERTED[name]
    assert kept(column, lambda c: c == value) == kept(column, lambda c: c.is_in([value])) == [1]
    assert kept(column, lambda c: c != value) == [0]


DAYS = pa.array(pd.Series(pd.period_range("2020-01-01", periods=2, freq="D")))
MISMATCHES = {
    "an ordinal": (DAYS, lambda c: c > 0),
    "a period of another length": (DAYS, lambda c: c > MONTHS[0]),
    "periods of another length": (DAYS, lambda c: c > pa.array(pd.Series(MONTHS))),
    "ordinals": (DAYS, lambda c: c > np.arange(2)),
    "text in a set of periods": (pd.Series(MONTHS), lambda c: c.is_in(["2020-02"])),
    "no UUID": (IDS, lambda c: c == "x"),
    "text among datetimes": (np.array(INSTANTS, object), lambda c: c == "2020-01-02"),
    "a period among integers": (np.arange(2), lambda c: c.is_in(DAYS)),
    "a MultiIndex": (pd.MultiIndex.from_arrays([[1], [2]]), lambda c: c.is_in([(1, 2)])),
}


@pytest.mark.parametrize("name", MISMATCHES)
def test_or_else_it_is_refused(name):
    with pytest.raises(TypeError, match="'a'"):
        kept(*MISMATCHES[name])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_a_table_is_no_set(make):
    with pytest.raises(TypeError, match="one column"):
        col("a").is_in(make({"a": ["a"]}))


@pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series, pa.array, torch.tensor, nanoarrow.Array])
def test_a_set_with_a_dtype_is_the_same_in_any_container(make):
    single, double = np.array([0.1], "f4"), np.array([0.1])
    for column in (single, pd.Series(single), torch.tensor(single), nanoarrow.Array(single)):
        assert kept(column, lambda c: c.is_in(make(single))) == [0]
        assert kept(column, lambda c: c.is_in(make(double))) == []


def test_a_tensor_rounds_any_float_as_pytorch_does():
    x = torch.tensor([0.1])
    assert kept(x, lambda c: c == np.float64(0.1)) == (x == np.float64(0.1)).nonzero()[:, 0].tolist() == [0]


def test_numpys_set_rounds_nothing_on_the_shortest_route_either():
    x = np.array([0.1, 0.5], "f4")
    assert opsmith.filter(x, col(x).is_in([0.1, 0.5])).tolist() == x[np.isin(x, [0.1, 0.5])].tolist() == [0.5]


def test_an_offset_is_found_among_durations_held_as_objects():
    hours = pd.Series([datetime.timedelta(hours=n) for n in range(3)], dtype=object, name="a")
    assert opsmith.filter(hours, col("a").is_in([pd.offsets.Hour()])).index.tolist() == [1]
