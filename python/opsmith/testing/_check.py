"""Checking one case, against the checker's reference or the caller's."""

import os
import sys
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any, NoReturn

import opsmith
from opsmith import _checker
from opsmith.testing._calling import Arguments, Callee, Function, results_of
from opsmith.testing._cases import Case
from opsmith.testing._kinds import Kind, TorchKind, is_array, is_torch_operator, kind_for, on_host

Prepare = Callable[[Case, list[Any]], Any]

_LONGEST_FILE_SHOWN = 2000


class CannotRunError(RuntimeError):
    """The case could not be run, so it says nothing about the function."""


def check(
    case: Case,
    fn: Function,
    *,
    reference: Function | None = None,
    standard: str | None = None,
    prepare: Prepare | None = None,
    device: object = None,
    harden: bool = False,
) -> None:
    """Runs the case on `fn`, and raises AssertionError with the details if it fails.

    `fn` takes the operator's inputs and attributes, and returns an array or a tuple. It gets NumPy arrays,
    or torch tensors if it is a torch operator or `device` is given. An exception is its way to refuse a call.

    `reference` computes the expected result from the same arguments. `prepare(case, inputs)` returns the
    arguments that both get in place of the generated ones. `standard` replaces the case's own. `harden` adds
    the generic checks to a file's case; a built-in one always has them. Neither has them with `reference` or
    `prepare`.

    A case that cannot be run raises CannotRunError. Under pytest, a built-in case that does not apply to such
    a function is skipped.
    """
    __tracebackhide__ = True
    if not isinstance(case, Case):
        raise TypeError(f"case is a {type(case).__name__}; expected one item of opsmith.testing.cases(...)")
    if not callable(fn):
        raise TypeError(f"fn is a {type(fn).__name__}; expected a callable")
    native = case._native if standard is None else case._native.with_standard(standard)
    if not native.is_known and reference is None:
        _cannot_run(case, f"Opsmith has no operator {case.op!r}; pass reference=")
    if native.unknown_standard is not None:
        _cannot_run(
            case, f"the formula of the standard {native.unknown_standard!r} is not known; pass standard="
        )
    kind = kind_for(fn, device)
    if reference is None and prepare is None:
        _check_with_checker(case, native, fn, kind, harden or case.label is not None)
    elif harden:
        raise ValueError(
            "harden needs the checker's own reference and data; drop it, or reference and prepare"
        )
    else:
        _check_with_reference(case, native, fn, kind, reference, prepare)


def _own_function(native: _checker.Case) -> Function | None:
    return getattr(opsmith, native.op, None) if native.is_known else None


def _check_with_checker(case: Case, native: _checker.Case, fn: Function, kind: Kind, hardens: bool) -> None:
    __tracebackhide__ = True
    callee = Callee(fn, _own_function(native))

    def call(arguments: Arguments) -> Any:
        answer = callee.answer(arguments)
        kind.write_back()
        return answer

    outcome, refusal = native.run(kind, call, hardens)
    if outcome.failed:
        _fail(case, "\n".join(_details(outcome)), refusal)
    if not outcome.passed:
        _cannot_run(case, outcome.message, refusal, left_out=outcome.left_out)


def _details(outcome: _checker.Outcome) -> Iterator[str]:
    if outcome.variant:
        yield f"  variant: {outcome.variant} ({outcome.variant_arguments})"
    yield f"  {outcome.message}"
    if outcome.smallest_file:
        yield f"smallest failing case ({outcome.smallest_arguments}):\n  {outcome.smallest_message}"
    if 0 < len(outcome.smallest_file) <= _LONGEST_FILE_SHOWN:
        yield f"as a case file:\n{outcome.smallest_file.rstrip()}"


def _check_with_reference(
    case: Case,
    native: _checker.Case,
    fn: Function,
    kind: Kind,
    reference: Function | None,
    prepare: Prepare | None,
) -> None:
    __tracebackhide__ = True
    own = _own_function(native)
    reference = own if reference is None else reference
    if reference is None:
        _cannot_run(case, f"Opsmith has no Python function {case.op}; pass reference=")
    if obstacle := native.obstacle(kind):
        _cannot_run(case, obstacle, left_out=case.label is not None)
    arguments = _prepared_arguments(case, native, kind, prepare)
    given = _copied(arguments, kind)
    answer = Callee(fn, own).answer(given)
    for position, (original, after) in enumerate(zip(arguments, given, strict=True)):
        may_change = position == 0 and native.is_known and native.op.endswith("_")
        if not may_change and list(_contents(original)) != list(_contents(after)):
            _fail(case, f"  input {position} was changed")
    if isinstance(answer, MemoryError):
        _cannot_run(case, repr(answer), answer)
    if case.expects_error:
        if not isinstance(answer, Exception):
            _fail(case, "  the call succeeded, although the case expects an error")
        return
    if isinstance(answer, Exception):
        _fail(case, f"  the call was refused: {answer!r}", answer)
    if isinstance(answer, str):
        _fail(case, f"  {answer}")

    if isinstance(kind, TorchKind):
        kind = TorchKind("cpu") if reference is own else kind
    elif is_torch_operator(reference):
        kind = TorchKind("cpu")
    expected = results_of(Callee(reference, own).call(_copied(arguments, kind)))
    if difference := native.difference(answer, expected):
        _fail(case, f"  {difference}")


def _prepared_arguments(case: Case, native: _checker.Case, kind: Kind, prepare: Prepare | None) -> Arguments:
    try:
        arguments = native.generate_arguments(kind)
    except MemoryError as shortage:
        _cannot_run(case, str(shortage))
    if prepare is None:
        return arguments
    prepared = prepare(case, [value for _, value in arguments])
    if is_array(prepared):
        prepared = [prepared]
    if not isinstance(prepared, list | tuple):
        raise TypeError(f"prepare returned a {type(prepared).__name__}; expected a list or tuple of inputs")
    return list(zip(chain((name for name, _ in arguments), repeat(None)), prepared, strict=False))


def _copied(value: Any, kind: Kind) -> Any:
    if is_array(value):
        return kind.copy(value)
    if type(value) in (list, tuple):
        return type(value)(_copied(item, kind) for item in value)
    if type(value) is dict:
        return {key: _copied(item, kind) for key, item in value.items()}
    return value


def _contents(value: Any) -> Iterator[object]:
    """The shape and bits of every array that `_copied` reaches."""
    if is_array(value):
        yield tuple(value.shape), on_host(value).tobytes()
    elif type(value) in (list, tuple, dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _contents(item)


def _fail(case: Case, details: str, cause: Exception | None = None) -> NoReturn:
    __tracebackhide__ = True
    raise AssertionError(f"{case} failed ({case._native.summary}):\n{details}") from cause


def _cannot_run(
    case: Case, reason: str, cause: Exception | None = None, *, left_out: bool = False
) -> NoReturn:
    __tracebackhide__ = True
    # A child process inherits the variable, and a program may import pytest without running under it.
    if left_out and "PYTEST_CURRENT_TEST" in os.environ and "pytest" in sys.modules:
        sys.modules["pytest"].skip(reason)
    raise CannotRunError(f"{case} cannot be run: {reason}") from cause
