"""How each library's own predicates depart from SQL's, which are what the C library computes.

A column is tested as its library would test it. tests/python/test_filter_libraries.py holds this table to the
libraries themselves.
"""

from typing import Literal, NamedTuple

Rounding = Literal["none", "untyped", "all"]
"""Which floats are first rounded to a narrower column's dtype. An untyped one is Python's own, alone or in a
collection that has no dtype."""


class Dialect(NamedTuple):
    library: str
    rounds_literals: Rounding
    rounds_members: Rounding
    compares_missing: bool = False
    """A missing value is unequal to everything and unordered, as NaN is. If not, it gives null."""
    searches_missing: bool = False
    """`is_in` is true or false for a missing value. If not, it is null."""
    nan_is_missing: bool = False
    nan_is_greatest: bool = False
    """NaN is above every number, and equals NaN."""
    uses_arrow_compute: bool = False
    """Its sets tell 0.0 from -0.0, and it reads a Decimal beside floats as a float."""


SQL = Dialect("", "untyped", "untyped")
NUMPY = Dialect("numpy", "untyped", "none", compares_missing=True, searches_missing=True)
NUMPY_MASKED = Dialect("numpy", "untyped", "none")
TORCH = Dialect("torch", "all", "untyped")
POLARS = Dialect("polars", "untyped", "none", nan_is_greatest=True)
PYARROW = Dialect("pyarrow", "none", "all", searches_missing=True, uses_arrow_compute=True)

PANDAS = Dialect(
    "pandas", "untyped", "none", compares_missing=True, searches_missing=True, nan_is_missing=True
)
"""For the dtypes that mark a missing value with NaN, NaT or None: NumPy's, `str` and object."""
PANDAS_CATEGORY = PANDAS._replace(rounds_literals="all")
PANDAS_NULLABLE = Dialect("pandas", "untyped", "none", searches_missing=True)
PANDAS_ARROW = PYARROW._replace(library="pandas")

OF_ARROW_DATA = {"": SQL, "polars": POLARS, "pyarrow": PYARROW}
