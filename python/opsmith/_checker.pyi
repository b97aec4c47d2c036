from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from opsmith.testing._kinds import Kind

_Arguments: TypeAlias = list[tuple[str | None, Any]]
_Results: TypeAlias = tuple[NDArray[Any], ...]

bfloat16: np.dtype[np.void]

def read_cases(path: bytes, warnings: list[str], /) -> list[Case]: ...
def built_in_cases(op: str, /) -> list[Case]: ...

class Case:
    id: int
    op: str
    dtype: str | None
    label: str | None
    is_known: bool
    expects_error: bool
    expected_message: str | None
    is_declared: bool
    outside: Case | None
    typed_numbers: dict[str | None, Any]
    receivers: list[int]
    has_two_benchmarks: bool
    unknown_standard: str | None
    summary: str
    def with_standard(self, name: str, /) -> Case: ...
    def describe_arguments(
        self, describe: Callable[[str, tuple[int, ...], tuple[int, ...], int], object], /
    ) -> _Arguments: ...
    def generate_arguments(self, kind: Kind, /) -> _Arguments: ...
    def obstacle(self, kind: Kind, /) -> str | None: ...
    def difference(
        self, results: _Results, expected: _Results, precise: _Results, input_dtypes: list[str], /
    ) -> str | None: ...
    def run(
        self,
        kind: Kind,
        call: Callable[[_Arguments], _Results | Exception | str],
        is_fault: Callable[[Exception], bool],
        hardens: bool,
        /,
    ) -> tuple[Outcome, Exception | None]: ...

class Outcome:
    passed: bool
    failed: bool
    left_out: bool
    message: str
    variant: str
    variant_arguments: str
    smallest_arguments: str
    smallest_message: str
    smallest_file: str
