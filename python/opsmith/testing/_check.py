"""Checking one case, against the checker's reference or the caller's."""

from collections.abc import Iterator
from typing import Any

import opsmith
from opsmith import _checker
from opsmith.testing._calling import Callee
from opsmith.testing._cases import Case
from opsmith.testing._forms import Arguments, Function, is_fault
from opsmith.testing._kinds import Kind, kind_for
from opsmith.testing._reference import Comparison, Prepare
from opsmith.testing._verdicts import cannot_run, compare_messages, fail

_LONGEST_FILE_SHOWN = 2000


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
    or torch tensors if it is a torch operator or `device` is given. An exception is its way to refuse a call,
    unless it shows a mistake, as NameError does.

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
    kind, is_built_in = kind_for(fn, device), reference is None and prepare is None
    native = case._native if reference is None else _reading_for_reference(case._native, kind)
    native = native if standard is None else native.with_standard(standard)
    if not native.is_known and reference is None:
        cannot_run(case, f"Opsmith has no operator {case.op!r}; pass reference=")
    if native.unknown_standard is not None and (is_built_in or not native.has_two_benchmarks):
        formula = f"the formula of the standard {native.unknown_standard!r}"
        if native.has_two_benchmarks:
            cannot_run(case, f"{formula} needs a reference in two precisions; pass standard= or reference=")
        cannot_run(case, f"{formula} is not known; pass standard=")
    if is_built_in:
        _check_with_checker(case, native, fn, kind, harden or case.label is not None)
        return
    if harden:
        raise ValueError(
            "harden needs the checker's own reference and data; drop it, or reference and prepare"
        )
    own = _own_function(native)
    reference = own if reference is None else reference
    if reference is None:
        cannot_run(case, f"Opsmith has no Python function {case.op}; pass reference=")
    # A case binds to its operator's declaration only under a standard for single elements.
    maker = native.with_standard("equal") if native.has_two_benchmarks else native
    Comparison(case, maker, native, fn, reference, own, prepare, kind).check()


def _reading_for_reference(native: _checker.Case, kind: Kind) -> _checker.Case:
    """An operator of Opsmith's keeps its declaration, unless that misplaces names or cannot work in place."""
    outside = native.outside
    if outside is None or not native.is_known:
        return outside or native
    if native.with_standard("equal").obstacle(kind):
        return outside if outside.receivers else native
    return native if outside.receivers else outside


def _own_function(native: _checker.Case) -> Function | None:
    return getattr(opsmith, native.op, None) if native.is_known else None


def _check_with_checker(case: Case, native: _checker.Case, fn: Function, kind: Kind, hardens: bool) -> None:
    __tracebackhide__ = True
    callee = Callee(fn, _own_function(native))

    def call(arguments: Arguments) -> Any:
        answer = callee.answer(arguments)
        kind.write_back()
        return answer

    outcome, refusal = native.run(kind, call, is_fault, hardens)
    if outcome.failed:
        fail(case, "\n".join(_details(outcome)), refusal)
    if not outcome.passed:
        cannot_run(case, outcome.message, refusal, left_out=outcome.left_out)
    if refusal is not None:
        compare_messages(case, refusal)


def _details(outcome: _checker.Outcome) -> Iterator[str]:
    if outcome.variant:
        yield f"  variant: {outcome.variant} ({outcome.variant_arguments})"
    yield f"  {outcome.message}"
    if outcome.smallest_file:
        yield f"smallest failing case ({outcome.smallest_arguments}):\n  {outcome.smallest_message}"
    if 0 < len(outcome.smallest_file) <= _LONGEST_FILE_SHOWN:
        yield f"as a case file:\n{outcome.smallest_file.rstrip()}"
