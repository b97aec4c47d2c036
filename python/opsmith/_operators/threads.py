import operator
from typing import SupportsIndex

from opsmith import _native


def set_num_threads(n: SupportsIndex) -> None:
    """Sets the most threads that one call uses, for the whole process. Results do not depend on it."""
    n = operator.index(n)
    if not 1 <= n <= _native.max_threads:
        raise ValueError(f"n is {n}; expected 1 to {_native.max_threads} threads")
    _native.set_threads(n)


def get_num_threads() -> int:
    """The most threads that one call uses: at first OPSMITH_NUM_THREADS, or else the number of CPUs."""
    return _native.get_threads()
