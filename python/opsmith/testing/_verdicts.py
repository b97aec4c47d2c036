"""The ways in which a check ends, other than a plain pass."""

import os
import sys
import warnings
from typing import NoReturn

from opsmith.testing._cases import Case


class CannotRunError(RuntimeError):
    """The case could not be run, so it says nothing about the function."""


def fail(case: Case, details: str, cause: Exception | None = None) -> NoReturn:
    __tracebackhide__ = True
    raise AssertionError(f"{case} failed ({case._native.summary}):\n{details}") from cause


def cannot_run(
    case: Case, reason: str, cause: Exception | None = None, *, left_out: bool = False
) -> NoReturn:
    __tracebackhide__ = True
    # A child process inherits the variable, and a program may import pytest without running under it.
    if left_out and "PYTEST_CURRENT_TEST" in os.environ and "pytest" in sys.modules:
        sys.modules["pytest"].skip(reason)
    raise CannotRunError(f"{case} cannot be run: {reason}") from cause


def compare_messages(case: Case, refusal: Exception) -> None:
    expected = case._native.expected_message
    if expected and expected not in str(refusal):
        doubt = f"was refused with {refusal!r}; the message differs from the case's: {expected}"
        warnings.warn(f"{case} {doubt}", stacklevel=3)  # in the name of whoever called `check`
