"""Checking a function against another, in this process."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from opsmith import _checker
from opsmith.testing._calling import (
    Callee,
    Results,
    goes_by_names,
    results_of,
    results_or_problem,
    skips_defaults,
)
from opsmith.testing._cases import Case
from opsmith.testing._forms import Arguments, Function, is_fault
from opsmith.testing._kinds import Kind, TorchKind, dtype_of, is_array, is_torch_operator, on_host, widened
from opsmith.testing._verdicts import cannot_run, compare_messages, fail, warn

Prepare = Callable[[Case, list[Any]], Any]
Change = Callable[[Any], Any]


@dataclass
class _Call:
    given: list[Any]  # as the function left them
    returned: object = None
    error: Exception | None = None


@dataclass
class Comparison:
    """One case's check.

    Arguments have the file's types, unless a declaration gives them one. A function that raises on them
    is given *coerced* ones: ints for bools and whole floats, lists for tuples, and all by position.
    """

    case: Case
    native: _checker.Case  # which makes the arguments
    judge: _checker.Case  # which has the standard
    fn: Function
    reference: Function
    own: Function | None
    prepare: Prepare | None
    kind: Kind
    keeps_bools: bool = True

    def check(self) -> None:
        __tracebackhide__ = True
        if obstacle := self.native.obstacle(self.kind):
            cannot_run(self.case, obstacle, left_out=self.case.label is not None)
        try:
            self._check_once()
        except AssertionError:
            if not self._passes_without_bools():
                raise
            warn(self.case, "passes only with ints in place of its bools; is one used as an index?")

    def _passes_without_bools(self) -> bool:
        """As an array's index a bool is a mask, so code that expects an int goes wrong without raising."""
        if self.native.is_declared or self.case.expects_error:
            return False
        try:
            if not any(type(leaf) is bool for leaf in _leaves(self._generated())):
                return False
            replace(self, keeps_bools=False)._check_once()
        except Exception:
            return False
        return True

    def _check_once(self) -> None:
        __tracebackhide__ = True
        case, receivers = self.case, self.native.receivers
        arguments, tuples = self._prepared()
        call = self._call(self.fn, arguments, tuples, self.kind.copy)
        changed = _changed(arguments, call)
        is_own_in_place = self.native.is_known and self.native.op.endswith("_")
        for position in sorted(changed - set(receivers or [0] * is_own_in_place)):
            fail(case, f"  input {position} was changed")
        if isinstance(call.error, MemoryError):
            cannot_run(case, repr(call.error), call.error)
        if call.error is not None and is_fault(call.error):
            fail(case, f"  {call.error!r} is a fault, not a refusal", call.error)
        if case.expects_error:
            if call.error is None:
                fail(case, "  the call succeeded, although the case expects an error")
            compare_messages(case, call.error)
            return
        if call.error is not None:
            fail(case, f"  the call was refused: {call.error!r}", call.error)
        results = results_or_problem(call.returned)
        if isinstance(results, str) and not receivers:
            fail(case, f"  {results}")

        copy = self._kind_for_reference().copy
        model = self._call(self.reference, arguments, tuples, copy)
        expected, precise = self._expected(model), Results()
        if self.judge.has_two_benchmarks:
            precise = self._expected(
                self._call(self.reference, arguments, tuples, lambda x: widened(copy(x)))
            )
        # A name alone does not make an unknown operator work in place if neither function writes.
        only_named = not (self.native.is_known or case._native.obstacle(self.kind) or call.returned is None)
        if receivers and not (only_named and not changed and not _changed(arguments, model)):
            results = self._received(call)
        if isinstance(results, str):
            fail(case, f"  {results}")
        dtypes = [dtype_of(leaf) for leaf in _leaves(arguments) if is_array(leaf)]
        if difference := self.judge.difference(results, expected, precise, dtypes):
            fail(case, f"  {difference}")

    def _kind_for_reference(self) -> Kind:
        if isinstance(self.kind, TorchKind):
            return TorchKind("cpu") if self.reference is self.own else self.kind
        return TorchKind("cpu") if is_torch_operator(self.reference) else self.kind

    def _received(self, call: _Call) -> Results:
        if max(self.native.receivers) >= len(call.given):
            raise TypeError("prepare left out an argument that the case changes in place")
        return results_of(list(_leaves([call.given[place] for place in self.native.receivers])))

    def _expected(self, call: _Call) -> Results:
        """A reference may return what fn is to write in place."""
        if call.error is not None:
            raise call.error
        is_written = call.returned is None and self.native.receivers
        return self._received(call) if is_written else results_of(call.returned)

    def _generated(self) -> Arguments:
        try:
            arguments = self.native.generate_arguments(self.kind)
        except MemoryError as shortage:
            cannot_run(self.case, str(shortage))
        typed = self.native.typed_numbers
        arguments = [(name, typed.get(name, value)) for name, value in arguments]
        if self.keeps_bools:
            return arguments
        return _each(arguments, lambda leaf: int(leaf) if type(leaf) is bool else leaf)

    def _prepared(self) -> tuple[Arguments, list[object]]:
        """The arguments, and the tuples that the file gave."""
        arguments = self._generated()
        tuples: list[object] = [value for _, value in arguments if type(value) is tuple]
        if self.prepare is None:
            return arguments, tuples
        try:
            prepared = self.prepare(self.case, [value for _, value in arguments])
        except Exception:
            if not _differ(arguments, self._coerced(arguments, tuples)):
                raise
            fresh = self._generated()  # the first may have been changed
            coerced = self._coerced(fresh, [value for _, value in fresh if type(value) is tuple])
            prepared = self.prepare(self.case, [value for _, value in coerced])
        if is_array(prepared):
            prepared = [prepared]
        if not isinstance(prepared, list | tuple):
            raise TypeError(
                f"prepare returned a {type(prepared).__name__}; expected a list or tuple of inputs"
            )
        names = chain((name for name, _ in arguments), repeat(None))
        return list(zip(names, prepared, strict=False)), tuples

    def _call(self, fn: Function, arguments: Arguments, tuples: list[object], copy: Change) -> _Call:
        callee = Callee(fn, self.own)

        def attempt(values: Arguments, prefers_names: bool) -> _Call:
            copies = _each(values, lambda leaf: copy(leaf) if is_array(leaf) else leaf)
            call = _Call([value for _, value in copies])
            try:
                call.returned = callee.call(copies, prefers_names=prefers_names)
            except Exception as error:
                call.error = error
            return call

        prefers_names = not self.native.is_declared and (goes_by_names(fn) or skips_defaults(fn, arguments))
        first = attempt(arguments, prefers_names)
        if first.error is None or self._is_refusal_sought(first.error):
            return first
        coerced = self._coerced(arguments, tuples)
        if not (_differ(arguments, coerced) or (prefers_names and not self.case.expects_error)):
            return first
        second = attempt(coerced, prefers_names=False)
        return first if isinstance(second.error, TypeError) else second

    def _coerced(self, arguments: Arguments, tuples: list[object]) -> Arguments:
        if self.native.is_declared:
            typed = self.native.typed_numbers
            return [(name, _coerced_number(v) if name in typed else v) for name, v in arguments]
        listed = [(name, list(v) if any(v is each for each in tuples) else v) for name, v in arguments]
        return _each(listed, _coerced_number)

    def _is_refusal_sought(self, error: Exception) -> bool:
        """And not what a float does to range() or to an index."""
        message = self.native.expected_message
        is_about_types = isinstance(error, TypeError | IndexError | AttributeError)
        return self.case.expects_error and (not is_about_types or bool(message and message in str(error)))


def _mapped(value: Any, change: Change) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_mapped(item, change) for item in value)
    if type(value) is dict:
        return {key: _mapped(item, change) for key, item in value.items()}
    return change(value)


def _each(arguments: Arguments, change: Change) -> Arguments:
    return [(name, _mapped(value, change)) for name, value in arguments]


def _leaves(value: Any) -> Iterator[Any]:
    """All that `_mapped` reaches."""
    if type(value) in (list, tuple, dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _coerced_number(value: Any) -> Any:
    is_whole = type(value) is float and value.is_integer() and -(2**63) <= value < 2**64
    is_minus_zero = is_whole and value == 0 and math.copysign(1, value) < 0
    return int(value) if type(value) is bool or (is_whole and not is_minus_zero) else value


def _differ(arguments: Arguments, others: Arguments) -> bool:
    """In a type."""
    return _each(arguments, type) != _each(others, type)


def _contents(value: Any) -> list[object]:
    return [(tuple(leaf.shape), on_host(leaf).tobytes()) for leaf in _leaves(value) if is_array(leaf)]


def _changed(arguments: Arguments, call: _Call) -> set[int]:
    return {
        place
        for place, (_, value) in enumerate(arguments)
        if _contents(value) != _contents(call.given[place])
    }
