"""filter by sets and by the order of strings, and how its time grows with each size of the job."""

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import opsmith
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from opsmith import col

from bench.tables import texts
from bench.timing import Cell, Contender, race

ROWS = 2_000_000

rng = np.random.default_rng(0)


def identifiers(numbers: Any) -> Any:
    return pc.binary_join_element_wise("customer ", pa.array(numbers).cast(pa.string()), "")


def contests(row: str, column: str, keys: Any, tests: dict[str, Any]) -> Iterator[Cell]:
    """Each library's own table against the fastest of the three. `tests` has each one's predicate."""
    arrow = pa.table({"a": keys, "b": rng.random(len(keys))})
    polars, pandas = pl.DataFrame(arrow), arrow.to_pandas()
    contenders: dict[str, Contender] = {
        "opsmith Polars": lambda _: opsmith.filter(polars, tests["polars"](col("a"))),
        "opsmith PyArrow": lambda _: opsmith.filter(arrow, tests["arrow"](col("a"))),
        "opsmith pandas": lambda _: opsmith.filter(pandas, tests["pandas"](col("a"))),
        "polars": lambda _: polars.filter(tests["polars"](pl.col("a"))),
        "arrow": lambda _: arrow.filter(tests["arrow"](pc.field("a"))),
        "pandas": lambda _: pandas[tests["pandas"](pandas["a"])],
    }
    seconds = race(
        contenders,
        contenders["polars"](0)["b"].to_numpy(),
        agrees=lambda _, got, expected: np.array_equal(np.asarray(got["b"]), expected),
    )
    ours = {name: seconds.pop(f"opsmith {name}") for name in ("Polars", "PyArrow", "pandas")}
    for name, own in ours.items():
        yield Cell("sets", f"{row}, {name}", column, seconds | {"opsmith": own})


def among(values: Any) -> Callable[[Any], Any]:
    in_polars = values.implode() if isinstance(values, pl.Series) else values

    def test(column: Any) -> Any:
        if isinstance(column, pl.Expr):
            return column.is_in(in_polars)
        return (column.isin if hasattr(column, "isin") else column.is_in)(values)

    return test


def sets() -> Iterator[Cell]:
    """A fifth of the rows are kept."""
    kinds: dict[str, Callable[[Any], Any]] = {
        "integers": lambda numbers: pa.array(numbers * 1_000_003),
        "floats": lambda numbers: pa.array(numbers / 7 + 1),
        "strings": identifiers,
    }
    for (kind, make), power in product(kinds.items(), (1, 3, 5, 6)):
        keys = make(rng.integers(0, 5 * 10**power, ROWS))
        values = make(rng.permutation(5 * 10**power)[: 10**power])
        columns = {"polars": pl.Series(values), "arrow": values, "pandas": values.to_pandas()}
        yield from contests(
            f"{kind} among a column",
            f"10^{power}",
            keys,
            {name: among(each) for name, each in columns.items()},
        )
        yield from contests(
            f"{kind} among a list", f"10^{power}", keys, dict.fromkeys(columns, among(values.to_pylist()))
        )
    strings = {
        "short": (texts(ROWS, 2, 10), "f"),
        "long": (texts(ROWS, 20, 60), "f"),
        "with one prefix": (identifiers(rng.integers(0, 10**6, ROWS)), "customer 28"),
    }
    for kind, (keys, bound) in strings.items():
        tests = dict.fromkeys(("polars", "arrow", "pandas"), lambda column, bound=bound: column < bound)
        yield from contests("strings in order", kind, keys, tests)


def _by_rows(size: int) -> Callable[[], Any]:
    frame = pl.DataFrame({name: rng.random(1000 * size) for name in "abcd"})
    return lambda: opsmith.filter(frame, col("a") < 0.5)


def _wide(size: int) -> Any:
    kinds = pl.Series(["a", "b"] * 500, dtype=pl.Categorical)
    return pl.DataFrame({f"c{i}": kinds if i % 2 else rng.random(1000) for i in range(size)})


def _by_columns(size: int) -> Callable[[], Any]:
    frame = _wide(size)
    return lambda: opsmith.filter(frame, col("c0") < 0.5)


def _by_terms(size: int, convert: Callable[[Any], Any] = lambda frame: frame) -> Callable[[], Any]:
    frame = convert(_wide(size))
    return lambda: opsmith.filter(
        frame,
        reduce(operator.and_, [col(f"c{i}") == "a" if i % 2 else col(f"c{i}") < 2 for i in range(size)]),
    )


def _by_chunks(size: int) -> Callable[[], Any]:
    batch = pa.record_batch({"a": rng.random(100), "b": texts(100, 2, 30)})
    table = pa.Table.from_batches([batch] * size)
    return lambda: opsmith.filter(table, (col("a") < 0.5) & (col("b") > "f"))


def _by_members(size: int, make: Callable[[Any], Any]) -> Callable[[], Any]:
    values = make(rng.integers(0, 10**12, 100 * size)).to_pylist()
    frame = pd.DataFrame({"a": values[:1000]})
    return lambda: opsmith.filter(frame, col("a").is_in(values))


def growth() -> Iterator[Cell]:
    """The peer is ten times the time of a tenth of the job."""
    jobs: dict[str, Callable[[int], Callable[[], Any]]] = {
        "rows, 4 million": _by_rows,
        "columns, 4,000": _by_columns,
        "terms and columns, 4,000, Polars": _by_terms,
        "terms and columns, 4,000, PyArrow": lambda size: _by_terms(size, pl.DataFrame.to_arrow),
        "terms and columns, 4,000, pandas": lambda size: _by_terms(size, pl.DataFrame.to_pandas),
        "chunks, 4,000": _by_chunks,
        "integers in a set, 400,000": lambda size: _by_members(size, pa.array),
        "strings in a set, 400,000": lambda size: _by_members(size, identifiers),
    }
    for row, make in jobs.items():
        calls = {"opsmith": make(4000), "opsmith, a tenth": make(400)}
        contenders: dict[str, Contender] = {name: lambda _, call=call: call() for name, call in calls.items()}  # type: ignore[misc]
        seconds = race(contenders, None, agrees=lambda *_: True)
        yield Cell(
            "growth", row, "", {"opsmith": seconds["opsmith"], "tenths": 10 * seconds["opsmith, a tenth"]}
        )
