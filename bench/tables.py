"""filter, on the whole job: from a library's own table and a condition to its own result."""

import operator
from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import Any

import duckdb
import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from opsmith import col

from bench import THREADS
from bench.native import stream_seconds
from bench.timing import Cell, Contender, race

POWERS = [5, 6, 7]
PERCENTS = [1, 20, 60, 95]
WIDTHS = [4, 8]
TERMS = [1, 2, 4]
DTYPES = ["float64", "int64", "float32", "int32", "float64", "int64", "int16", "float32"]
WITH_NULLS = (2, 5)  # one row in a hundred
TOP = 30_000

Condition = list[tuple[str, int]]
"""Each of these columns is below its limit."""

rng = np.random.default_rng(0)


def texts(rows: int, shortest: int, longest: int) -> Any:
    offsets = np.concatenate([[0], rng.integers(shortest, longest + 1, rows).cumsum()]).astype(np.int32)
    letters = np.resize(rng.integers(97, 123, 1_000_003, np.uint8), offsets[-1])
    return pa.Array.from_buffers(pa.string(), rows, [None, pa.py_buffer(offsets), pa.py_buffer(letters)])


def make_table(rows: int, width: int, has_strings: bool) -> Any:
    columns = {
        f"c{i}": pa.array(
            rng.integers(0, TOP, rows).astype(dtype),
            mask=rng.random(rows) < 0.01 if i in WITH_NULLS else None,
        )
        for i, dtype in enumerate(DTYPES[:width])
    }
    if has_strings:
        kinds = pa.DictionaryArray.from_arrays(
            rng.integers(0, 20, rows, np.int8), [f"kind {i}" for i in range(20)]
        )
        columns |= {"short": texts(rows, 2, 10), "long": texts(rows, 20, 60), "kind": kinds}
    return pa.table(columns)


def condition(terms: int, percent: int) -> Condition:
    return [(f"c{i}", round(TOP * (percent / 100) ** (1 / terms))) for i in range(terms)]


def holds(where: Condition, column: Any) -> Any:
    return reduce(operator.and_, [column(name) < limit for name, limit in where])


def as_text(where: Condition) -> str:
    return " and ".join(f"{name} < {limit}" for name, limit in where)


def as_pandas(table: Any) -> Any:
    """As a file would load: floats mark their nulls with NaN, and integers that have any are nullable."""
    frame = table.to_pandas()
    for name in table.column_names:
        if table[name].null_count and pa.types.is_integer(table[name].type):
            frame[name] = frame[name].astype("Int64")
    return frame


class Copies:
    """One table, as each library holds it."""

    def __init__(self, table: Any) -> None:
        self.arrow, self.polars, self.pandas = table, pl.DataFrame(table), as_pandas(table)
        self.numpy = (
            None
            if "kind" in table.column_names
            else {name: table[name].to_numpy() for name in table.column_names}
        )
        self.duckdb = duckdb.connect(config={"threads": THREADS})
        self.duckdb.from_arrow(table).create("own")

    def by_numpy(self, where: Condition) -> Any:
        assert self.numpy
        rows = np.flatnonzero(holds(where, self.numpy.get))
        return [each.take(rows) for each in self.numpy.values()][0]  # noqa: RUF015 (all are the work)

    def by_duckdb(self, where: Condition) -> range:
        made = self.duckdb.execute(f"create or replace temp table kept as from own where {as_text(where)}")
        return range(made.fetchall()[0][0])

    def contenders(self, where: Condition) -> dict[str, Contender]:
        arrow, polars, pandas = self.arrow, self.polars, self.pandas
        return {
            "opsmith": lambda _: opsmith.filter(polars, holds(where, col)),
            "opsmith arrow": lambda _: opsmith.filter(arrow, holds(where, col)),
            "polars": lambda _: polars.filter(holds(where, pl.col)),
            "polars lazy": lambda _: polars.lazy().filter(holds(where, pl.col)).collect(),
            "polars mask": lambda _: polars.filter(holds(where, polars.get_column)),
            "arrow": lambda _: arrow.filter(holds(where, pc.field)),
            "arrow mask": lambda _: arrow.filter(
                reduce(pc.and_, [pc.less(arrow[name], top) for name, top in where])
            ),
            "duckdb": lambda _: self.by_duckdb(where),
            "duckdb to arrow": lambda _: self.duckdb.sql(f"from own where {as_text(where)}").to_arrow_table(),
            "pandas": lambda _: pandas[holds(where, pandas.get)],
        } | ({"numpy": lambda _: self.by_numpy(where)} if self.numpy else {})


def agrees(name: str, result: Any, expected: Any) -> bool:
    """Opsmith's result is compared whole, and a peer's by its length."""
    if not name.startswith("opsmith"):
        return len(result) == len(expected)
    return bool((pl.DataFrame(result) if name == "opsmith arrow" else result).equals(expected))


def cases(has_strings: bool) -> Iterator[tuple[Any, list[tuple[str, str, Condition]]]]:
    for power, width in product(POWERS, WIDTHS[:1] if has_strings else WIDTHS):
        shape = f"10^{power} rows, {width + 3 * has_strings} columns"
        yield (
            make_table(10**power, width, has_strings),
            [(f"{shape}, {n} terms", f"{p}%", condition(n, p)) for n, p in product(TERMS, PERCENTS)],
        )


def limit_seconds(table: Any, where: Condition) -> float:
    """It reads the cache lines that hold a row which is kept, or is still to be tested."""
    live, read, written = np.ones(len(table), bool), 0, 0
    tested = {}
    for name, top in where:
        tested[name], live = live, live & (table[name].to_numpy() < top)
    for name in table.column_names:
        width = table[name].type.byte_width
        read += 64 * int(tested.get(name, live).reshape(-1, 64 // width).any(1).sum())
        written += width * int(live.sum())
    return stream_seconds(read, written)


def tables(has_strings: bool) -> Iterator[Cell]:
    group = "strings" if has_strings else "numbers"
    for table, conditions in cases(has_strings):
        copies = Copies(table)
        for row, column, where in conditions:
            seconds = race(
                copies.contenders(where), copies.polars.filter(holds(where, pl.col)), agrees=agrees
            )
            from_arrow = seconds.pop("opsmith arrow")
            limit = limit_seconds(table, where) if len(table) >= 10**7 and not has_strings else None
            yield Cell(group, f"{row}, Polars", column, seconds, limit)
            yield Cell(group, f"{row}, PyArrow", column, seconds | {"opsmith": from_arrow}, limit)


def race_pandas(frame: Any, where: Condition) -> dict[str, float]:
    contenders: dict[str, Contender] = {
        "opsmith": lambda _: opsmith.filter(frame, holds(where, col)),
        "mask": lambda _: frame[holds(where, frame.get)],
        "query": lambda _: frame.query(as_text(where)),
    }
    return race(
        contenders, contenders["mask"](0), agrees=lambda _, got, expected: pd.DataFrame.equals(got, expected)
    )


def pandas_frames() -> Iterator[Cell]:
    for has_strings in (False, True):
        for table, conditions in cases(has_strings):
            frame = as_pandas(table)
            for row, column, where in conditions:
                yield Cell("pandas", row, column, race_pandas(frame, where))


def kinds_of_term() -> Iterator[Cell]:
    """Each on a table of only the columns that it tests."""
    rows = 2_000_000
    names = [f"city {i}" for i in range(300)] + [f"a rather long name, number {i}" for i in range(100)]
    text, amounts = (
        pa.array(names).take(rng.integers(0, 400, rows)),
        pa.array(rng.integers(0, 1000, rows, np.int32)),
    )
    ids = rng.choice(10_000, 1000, replace=False).tolist()
    integers, times = rng.integers(0, 10_000, rows), rng.integers(0, 10**15, rows)
    terms: dict[str, tuple[list[Any], Any]] = {
        "a string equals one": ([text], lambda c: c("a") == names[7]),
        "a string is among 20": ([text], lambda c: c("a").is_in(names[::20])),
        "a category is among 20": ([text.dictionary_encode()], lambda c: c("a").is_in(names[::20])),
        "an integer is among 1000": ([integers], lambda c: c("a").is_in(ids)),
        "int64 below float64": ([integers, rng.random(rows) * 1000], lambda c: c("a") < c("b")),
        "times in two units": (
            [times.astype("M8[us]"), (times[::-1] * 999).astype("M8[ns]")],
            lambda c: c("a") < c("b"),
        ),
        "a decimal of 15 digits": ([amounts.cast(pa.decimal128(15, 2))], lambda c: c("a") < 50),
        "a decimal of 38 digits": ([amounts.cast(pa.decimal128(38, 10))], lambda c: c("a") < 50),
    }

    def contest(frame: Any, where: Any) -> dict[str, float]:
        contenders: dict[str, Contender] = {
            "opsmith": lambda _: opsmith.filter(frame, where(col)),
            "polars": lambda _: frame.filter(where(pl.col)),
        }
        return race(contenders, contenders["polars"](0), agrees=agrees)

    for row, (columns, where) in terms.items():
        frame = pl.DataFrame(pa.table(dict(zip("ab", columns, strict=False))))
        yield Cell("terms", row, "2 million rows", contest(frame, where))


def race_cropping(points: Any, reach: float) -> dict[str, float]:
    def inside() -> Any:
        x, y, z = points[:, 0], points[:, 1], points[:, 2]
        return (x >= 0) & (x <= reach) & (y >= 0) & (y <= reach) & (z >= 0) & (z <= reach)

    def inside_by_rows() -> Any:
        low, high = np.array([[0, 0, 0, -np.inf], [reach, reach, reach, np.inf]], np.float32)
        return ((points >= low) & (points <= high)).view(np.uint32)[:, 0] == 0x01010101

    def by_opsmith(_: int) -> Any:
        x, y, z = col(points[:, 0]), col(points[:, 1]), col(points[:, 2])
        return opsmith.filter(
            points, x.is_between(0, reach) & y.is_between(0, reach) & z.is_between(0, reach)
        )

    contenders: dict[str, Contender] = {
        "opsmith": by_opsmith,
        "numpy x[m]": lambda _: points[inside()],
        "numpy compress": lambda _: points.compress(inside(), 0),
        "numpy by rows": lambda _: points.compress(inside_by_rows(), 0),
    }
    return race(contenders, points[inside()])


def cropping() -> Iterator[Cell]:
    for power in POWERS:
        points = rng.random((10**power, 4), np.float32)
        for percent in PERCENTS:
            yield Cell(
                "cropping",
                f"10^{power} points",
                f"{percent}%",
                race_cropping(points, (percent / 100) ** (1 / 3)),
            )


def hundred_rows() -> Iterator[Cell]:
    """Each call is repeated, since the clock would be a tenth of one."""
    repeats = range(100)
    x, y, z = rng.random((3, 100))
    mask = x > 0.5

    def by_numpy(arrays: tuple[Any, ...], m: Any) -> tuple[Any, ...]:
        return arrays[0][m], arrays[1][m], arrays[2][m]

    calls: dict[str, tuple[Any, Any]] = {
        "an array, one term": (lambda: opsmith.filter(x, col(x) > 0.5), lambda: x[x > 0.5]),
        "an array, three terms": (
            lambda: opsmith.filter(x, (col(x) > 0.2) & (col(y) < 0.8) & (col(z) > 0.2)),
            lambda: x[(x > 0.2) & (y < 0.8) & (z > 0.2)],
        ),
        "a tuple of three, one term": (
            lambda: opsmith.filter((x, y, z), col(x) > 0.5),
            lambda: by_numpy((x, y, z), x > 0.5),
        ),
        "compress of a tuple of three": (
            lambda: opsmith.compress((x, y, z), mask),
            lambda: by_numpy((x, y, z), mask),
        ),
    }

    def repeated(call: Any) -> Contender:
        return lambda _: [call() for _ in repeats][0]  # noqa: RUF015 (all are the work)

    for row, (ours, numpy) in calls.items():
        seconds = race({"opsmith": repeated(ours), "numpy": repeated(numpy)}, np.hstack([*numpy()]))
        yield Cell(
            "hundred_rows", row, "100 rows", {name: each / len(repeats) for name, each in seconds.items()}
        )
    yield Cell(
        "hundred_rows",
        "a point cloud, three ranges",
        "100 rows",
        race_cropping(rng.random((100, 4), np.float32), 0.8),
    )
