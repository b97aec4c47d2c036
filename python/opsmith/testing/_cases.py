"""Cases from files and from the built-in suite."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opsmith import _checker


@dataclass(frozen=True)
class TensorSpec:
    """A tensor of a case, without data. The dtype is NumPy's name; strides and offset count elements."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int


class Case:
    """One call to check. It comes from `cases`, and holds no data."""

    def __init__(self, native: _checker.Case, name: str) -> None:
        self._native = native
        self.__name__ = name  # which pytest takes as a parameter's id
        self.id: int = native.id
        self.op: str = native.op
        self.dtype: str | None = native.dtype
        self.label: str | None = native.label
        self.expects_error: bool = native.expects_error

    @cached_property
    def arguments(self) -> Mapping[str | int, Any]:
        """Every argument by name, non_param ones too. One without a name of its own is under its position."""
        arguments: dict[str | int, Any] = {}
        for position, (name, value) in enumerate(self._native.describe_arguments(TensorSpec)):
            arguments[name if name and name not in arguments else position] = value
        return arguments

    def __repr__(self) -> str:
        return self.__name__


def cases(path_or_operator: str | os.PathLike[str] | Callable[..., object]) -> list[Case]:
    """An ATK file's cases, or the built-in samples and error inputs of an operator.

    The operator is given by its name or its function. A file that has an operator's name needs a path such
    as "./sqrt". A missing file raises FileNotFoundError, and one that cannot be read ValueError. What is
    doubtful in a file, such as a misspelt key of its own, is a UserWarning.
    """
    seen: Counter[str] = Counter()
    found = []
    for native in _native_cases(path_or_operator):
        parts = (native.op[:40], str(native.id), native.dtype, native.label)
        name = "-".join(re.sub(r"[^\w.-]+", "_", part, flags=re.ASCII) for part in parts if part)
        seen[name] += 1  # nothing keeps a file from using an id twice
        found.append(Case(native, name if seen[name] == 1 else f"{name}+{seen[name] - 1}"))
    return found


def _native_cases(source: str | os.PathLike[str] | Callable[..., object]) -> list[_checker.Case]:
    if callable(source):
        if built_in := _checker.built_in_cases(getattr(source, "__name__", "")):
            return built_in
        raise ValueError(f"{source!r} is none of Opsmith's operators; pass one, its name, or a case file")
    if isinstance(source, str) and source.isascii() and (built_in := _checker.built_in_cases(source)):
        return built_in
    path = os.fspath(source)
    if not os.path.exists(path):
        raise FileNotFoundError(f"{path!r} is neither a file nor the name of one of Opsmith's operators")
    doubts: list[str] = []
    try:
        return _checker.read_cases(os.fsencode(path), doubts)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    finally:
        for doubt in doubts:
            warnings.warn(f"{path}: {doubt}", stacklevel=3)
