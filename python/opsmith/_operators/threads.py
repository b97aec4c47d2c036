import operator
from typing import SupportsIndex

from opsmith import _native
from opsmith._operators import threadpools

_is_set_by_user = False


def set_num_threads(n: SupportsIndex) -> None:
    """Sets the most threads that one call uses, for the whole process. Results do not depend on it."""
    global _is_set_by_user
    n = operator.index(n)
    if not 1 <= n <= _native.max_threads:
        raise ValueError(f"n is {n}; expected 1 to {_native.max_threads} threads")
    _native.set_threads(n)
    _is_set_by_user = True


def get_num_threads() -> int:
    """The most threads that one call uses.

    At first it is OPSMITH_NUM_THREADS, or else OMP_NUM_THREADS, or else the number of CPUs that the process's
    affinity and CPU quota allow. threadpoolctl can limit it.
    """
    return _native.get_threads()


def _limit(n: int) -> None:
    """threadpoolctl ends a limit by setting the count that it saw before. The default then has to become
    "not set" again, or calls on tensors would stop following PyTorch's count."""
    _native.set_threads(0)
    if n > 0 and (_is_set_by_user or n != _native.get_threads()):
        _native.set_threads(min(n, _native.max_threads))


threadpools.add_controller(_limit)
