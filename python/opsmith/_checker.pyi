from collections.abc import Callable
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from opsmith.testing._check import Plan
from opsmith.testing._kinds import Kind

_Arguments: TypeAlias = list[tuple[str | None, Any]]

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
    has_receivers: bool
    has_backward: bool
    has_two_benchmarks: bool
    unknown_standard: str | None
    summary: str
    def with_standard(self, name: str, /) -> Case: ...
    def describe_arguments(
        self, describe: Callable[[str, tuple[int, ...], tuple[int, ...], int], object], /
    ) -> _Arguments: ...
    def obstacle(self, kind: Kind, /) -> str | None: ...
    def run(self, plan: Plan, /) -> tuple[Outcome, Exception | None]: ...

class Reply(Enum):
    RAISED = ...
    BROKE = ...
    OVERRAN = ...
    CANNOT = ...
    LACKS_ROOM = ...
    DECLINED = ...

class Outcome:
    passed: bool
    failed: bool
    left_out: bool
    was_thorough: bool
    message: str
    step: str
    variant: str
    variant_arguments: str
    smallest_arguments: str
    smallest_message: str
    smallest_file: str
