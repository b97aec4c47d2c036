import operator
from typing import SupportsIndex

from opsmith import _native
from opsmith._operators import threadpools

_is_set = False


class _Default(int):
    """A count that nobody set.

    threadpoolctl ends a limit by handing back the count that it was given before. This one must not come back
    as a setting, or calls on tensors would stop following PyTorch's count.
    """


def _choose(n: int) -> None:
    """0 means "not set"."""
    global _is_set
    _native.set_threads(n)
    _is_set = n > 0


def set_num_threads(n: SupportsIndex) -> None:
    """Sets the most threads that one call uses, for the whole process. 0 undoes that.

    Results do not depend on it.
    """
    n = operator.index(n)
    if not 0 <= n <= _native.max_threads:
        raise ValueError(f"n is {n}; expected 1 to {_native.max_threads} threads, or 0 for the default")
    _choose(n)


def get_num_threads() -> int:
    """The most threads that one call uses.

    Until it is set, or limited by threadpoolctl, it is OPSMITH_NUM_THREADS, or else OMP_NUM_THREADS, or else
    the number of CPUs that the process's affinity and CPU quota allow. Once PyTorch is loaded,
    torch.get_num_threads() comes second: calls on tensors follow it, and other calls use no more.
    """
    return _native.get_threads()


threadpools.add_controller(
    count=lambda: get_num_threads() if _is_set else _Default(get_num_threads()),
    limit=lambda n: _choose(0 if isinstance(n, _Default) or n < 1 else min(n, _native.max_threads)),
)
