"""Calling the function under test, or its reference."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith.testing._kinds import is_torch_operator, on_host

Function = Callable[..., Any]
Arguments = Sequence[tuple[str | None, Any]]
Results = tuple[NDArray[Any], ...]


class Callee:
    """A function that stands in for `model`, which is Opsmith's own for the operator, or None."""

    def __init__(self, fn: Function, model: Function | None) -> None:
        self._fn = fn
        parameters = inspect.signature(model).parameters.values() if model else ()
        self._keywords = {p.name for p in parameters if p.kind is p.KEYWORD_ONLY and _takes(fn, p.name)}

    def call(self, arguments: Arguments) -> object:
        positional = [value for name, value in arguments if name not in self._keywords]
        by_keyword = {name: value for name, value in arguments if name and name in self._keywords}
        with np.errstate(all="ignore"):  # cases hold NaNs and extremes on purpose
            return self._fn(*positional, **by_keyword)

    def answer(self, arguments: Arguments) -> Results | Exception | str:
        """The results, or the exception that refused the call, or what is wrong with the value returned."""
        try:
            returned = self.call(arguments)
        except Exception as refusal:
            return refusal
        try:
            return results_of(returned)
        except (TypeError, ValueError) as error:
            return str(error)


def results_of(returned: object) -> Results:
    return tuple(map(on_host, returned if isinstance(returned, tuple | list) else [returned]))


def _takes(fn: Function, keyword: str) -> bool:
    try:
        inspect.signature(fn).bind_partial(**{keyword: None})
    except TypeError:
        return False
    except ValueError:  # a builtin may have no signature
        return is_torch_operator(fn)
    return True
