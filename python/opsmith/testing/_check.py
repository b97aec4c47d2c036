"""Checking one case, against the checker's reference or the caller's."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

import opsmith
from opsmith import _checker
from opsmith.testing._calling import Callee
from opsmith.testing._cases import Case
from opsmith.testing._forms import Function
from opsmith.testing._kinds import Kind, TorchKind, is_torch_operator, kind_for
from opsmith.testing._preparing import Preparation, Prepare
from opsmith.testing._sides import Reference, Target
from opsmith.testing._verdicts import cannot_run, compare_messages, fail

_LONGEST_FILE_SHOWN = 2000

# Of each function, the kernels that have passed the slowest variants. The second is by id, for functions that
# take no weak reference, and keeps them so that the id stays theirs.
_Kernels = set[tuple[object, ...]]
_hardened: WeakKeyDictionary[object, _Kernels] = WeakKeyDictionary()
_hardened_by_id: dict[int, tuple[object, _Kernels]] = {}


@dataclass
class Plan:
    """What the checker is to run. Without `reference`, its own judges."""

    target: Target
    reference: Reference | None
    preparation: Preparation | None
    is_declared: bool
    as_written: bool
    hardens: bool
    is_thorough: bool


def check(
    case: Case,
    fn: Function,
    *,
    reference: Function | None = None,
    standard: str | None = None,
    prepare: Prepare | None = None,
    device: object = None,
    harden: bool | None = None,
    as_written: bool = False,
) -> None:
    """Runs the case on `fn`, and raises AssertionError with the details if it fails.

    `fn` takes the operator's inputs and attributes, and returns an array or a tuple. It gets NumPy arrays,
    or torch tensors if it is a torch operator or `device` is given. An exception is its way to refuse a call,
    unless it shows a mistake, as NameError does.

    `reference` computes the expected result from the same arguments. `prepare(case, inputs)` returns the
    arguments that both get in place of the generated ones. `standard` replaces the case's own.

    Results are also judged by their scale and precision, and the case's variants are tried. `as_written`
    gives the verdict of the case alone, under its standard alone. `harden` says whether a file's case has
    variants, whatever `as_written` is.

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
    own = getattr(opsmith, native.op, None) if native.is_known else None
    is_declared, model, preparation = native.is_declared, None, None
    if not is_built_in:
        reference = own if reference is None else reference
        if reference is None:
            cannot_run(case, f"Opsmith has no Python function {case.op}; pass reference=")
        if obstacle := _obstacle(native, kind):
            cannot_run(case, obstacle, left_out=case.label is not None)
        preparation = None if prepare is None else Preparation(case, prepare, kind)
        its_kind = _kind_for_reference(reference, reference is own, kind)
        model = Reference(case, Callee(reference, own, is_declared), its_kind, preparation)
    # Without `outputs`, only its name says that an unknown operator works in place.
    is_only_named = not (native.is_known or case._native.obstacle(kind))
    target = Target(case, Callee(fn, own, is_declared), kind, preparation, model if is_only_named else None)
    hardens = bool(harden) or (not as_written and (harden is None or case.label is not None))
    kernels, kernel = _hardened_kernels(fn), (getattr(fn, "__name__", None), case.op, case.dtype)
    plan = Plan(target, model, preparation, is_declared, as_written, hardens, kernel not in kernels)
    with np.errstate(all="ignore"):  # cases hold NaNs and extremes on purpose
        outcome, cause = native.run(plan)
    if outcome.failed:
        fail(case, "\n".join(_details(outcome)), cause)
    if not outcome.passed:
        cannot_run(case, outcome.message, cause, left_out=outcome.left_out)
    if outcome.was_thorough:
        kernels.add(kernel)
    if case.expects_error and cause is not None:
        compare_messages(case, cause)


def _reading_for_reference(native: _checker.Case, kind: Kind) -> _checker.Case:
    """An operator of Opsmith's keeps its declaration, unless that misplaces names or cannot work in place."""
    outside = native.outside
    if outside is None or not native.is_known:
        return outside or native
    if native.obstacle(kind):
        return outside if outside.has_receivers else native
    return native if outside.has_receivers else outside


def _obstacle(native: _checker.Case, kind: Kind) -> str | None:
    if native.has_backward and not isinstance(kind, TorchKind):
        return "backward is set, and a function of NumPy arrays has no gradients"
    return native.obstacle(kind)


def _kind_for_reference(reference: Function, is_own: bool, kind: Kind) -> Kind:
    if isinstance(kind, TorchKind):
        return TorchKind("cpu") if is_own else kind
    return TorchKind("cpu") if is_torch_operator(reference) else kind


def _hardened_kernels(fn: Function) -> _Kernels:
    owner = getattr(fn, "__self__", None)  # a bound method is made anew each time
    owner = fn if owner is None else owner
    try:
        return _hardened.setdefault(owner, set())
    except TypeError:
        return _hardened_by_id.setdefault(id(owner), (owner, set()))[1]


def _details(outcome: _checker.Outcome) -> Iterator[str]:
    if outcome.variant:
        yield f"  variant: {outcome.variant} ({outcome.variant_arguments})"
    yield f"  {outcome.message}"
    if outcome.step:
        yield f"  step: {outcome.step}"
    if outcome.smallest_file:
        yield f"smallest failing case ({outcome.smallest_arguments}):\n  {outcome.smallest_message}"
    if 0 < len(outcome.smallest_file) <= _LONGEST_FILE_SHOWN:
        yield f"as a case file:\n{outcome.smallest_file.rstrip()}"
