"""Calls of the function under test and its reference, as python/native/checker/side.h asks for them."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsmith._call import tensors
from opsmith._checker import Reply
from opsmith.testing._calling import Callee, goes_by_names
from opsmith.testing._cases import Case
from opsmith.testing._forms import Arguments, is_fault
from opsmith.testing._kinds import Kind, Stored, TorchKind, filled, is_array, on_host, stored_in, widened
from opsmith.testing._preparing import Preparation

_Results = list[tuple[str, NDArray[Any], bool]]  # with each one's name, and whether it lies in an input


@dataclass
class Failure:
    reply: Reply
    message: str
    error: Exception | None = None


def _failure(error: Exception) -> Failure:
    message = repr(error).encode(errors="backslashreplace").decode()
    if is_fault(error):
        return Failure(Reply.BROKE, f"{message} is a fault, not a refusal", error)
    if isinstance(error, MemoryError) or "can't allocate memory" in message or "OutOfMemoryError" in message:
        return Failure(Reply.LACKS_ROOM, message, error)
    return Failure(Reply.DECLINED if isinstance(error, NotImplementedError) else Reply.RAISED, message, error)


@dataclass
class _Side:
    case: Case
    callee: Callee
    kind: Kind
    preparation: Preparation | None

    def __post_init__(self) -> None:
        self.has_written = False  # to an argument that receives a result, in its latest call

    def _prepared(self, arguments: Arguments) -> Arguments:
        return self.preparation.arguments_with(stored_in(arguments)) if self.preparation else arguments

    def _can_hold(self, tensor: Stored) -> bool:
        return (tensor.kind or self.kind).has_negative_strides or min(tensor.strides, default=0) >= 0

    def _returns_results(self, returned: object) -> bool:
        """Though the case has arguments to receive them."""
        raise NotImplementedError

    def _call(self, arguments: Arguments, widens: bool = False) -> _Results | Failure:
        stored = stored_in(arguments)
        arrays = {each: (each.kind or self.kind).array(each) for each in stored}
        arrays = {each: widened(array) for each, array in arrays.items()} if widens else arrays
        varied = {each: arrays[each].requires_grad_() for each in stored if each.wants_gradient}
        arrays |= {
            each: leaf.clone() for each, leaf in varied.items() if each.result
        }  # a leaf takes no writes
        receivers = sorted((each for each in stored if each.result), key=lambda each: each.result)
        before = [each.storage.copy() for each in receivers]
        try:
            returned = self.callee.call(filled(arguments, arrays))
        except Exception as error:
            return _failure(error)
        finally:
            for each in stored:
                (each.kind or self.kind).write_back()
        if self.case.expects_error:
            return []
        self.has_written = not all(map(np.array_equal, before, (each.storage for each in receivers)))
        if receivers and (returned is None or not self._returns_results(returned)):
            returned = [arrays[each] for each in receivers]
        results = list(returned) if isinstance(returned, tuple | list) else [returned]
        try:
            answer = [
                (f"output {number}", on_host(each), any(_overlap(each, array) for array in arrays.values()))
                for number, each in enumerate(results)
            ]
        except (TypeError, ValueError) as error:
            return Failure(Reply.BROKE, str(error))
        if not self.case._native.has_backward:
            return answer
        gradients = _gradients(results, varied)
        return gradients if isinstance(gradients, Failure) else answer + gradients


class Reference(_Side):
    def answer(self, arguments: Arguments, is_variant: bool, widens: bool) -> _Results | Failure:
        """It may assume a layout, and its author did not choose a variant's, so it gets dense copies."""
        if self.case.expects_error:  # the case says all that is expected
            return []
        arguments = self._prepared(arguments)
        copies = {t: t.dense() if is_variant or not self._can_hold(t) else t for t in stored_in(arguments)}
        return self._call(filled(arguments, copies), widens)

    def _returns_results(self, returned: object) -> bool:
        return True


@dataclass
class Target(_Side):
    model: Reference | None  # if the case is in place only provided that one of the two writes

    def answer(self, arguments: Arguments, poison: int) -> _Results | Failure:
        arguments = self._prepared(arguments)
        if not all(map(self._can_hold, stored_in(arguments))):
            return Failure(Reply.CANNOT, "a torch tensor cannot have a negative stride")
        if not sys.modules.get("torch") or goes_by_names(self.callee.original):
            return self._call(arguments)
        is_on_cpu = not isinstance(self.kind, TorchKind) or self.kind.device.type == "cpu"
        guards = importlib.import_module("opsmith.testing._guarding").Guarding(poison)
        with _blank_tensors_filled() if is_on_cpu else contextlib.nullcontext(), guards:
            answer = self._call(arguments)
        overrun = guards.overrun()
        return Failure(Reply.OVERRAN, overrun) if overrun else answer

    def _returns_results(self, returned: object) -> bool:
        return self.model is not None and not (self.has_written or self.model.has_written)


@contextlib.contextmanager
def _blank_tensors_filled() -> Iterator[None]:
    """Guarding cannot see into a registered operator. In deterministic mode PyTorch fills its tensors."""
    torch = sys.modules["torch"]
    if torch.are_deterministic_algorithms_enabled():
        yield
        return
    warns = torch.is_deterministic_algorithms_warn_only_enabled()
    torch._C._set_deterministic_algorithms(True, warn_only=True)  # the public function imports Inductor
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(False, warn_only=warns)


def _overlap(result: Any, given: Any) -> bool:
    if not is_array(result) or 0 in (*result.shape, *given.shape):
        return False
    if tensors.is_tensor(result) and tensors.is_tensor(given):
        return bool(result.untyped_storage().data_ptr() == given.untyped_storage().data_ptr())
    return bool(np.may_share_memory(on_host(result, fp8_as="uint8"), on_host(given, fp8_as="uint8")))


def _gradients(results: list[Any], varied: dict[Stored, Any]) -> _Results | Failure:
    """Every dtype holds the gradients that come in, so both sides get the same."""
    if not varied:
        return Failure(Reply.CANNOT, "backward is set, and no input is floating")
    torch = sys.modules["torch"]
    generator = torch.Generator().manual_seed(0)
    pairs = [
        (each, (torch.randint(-64, 65, each.shape, generator=generator) / 32).to(each.device, each.dtype))
        for each in filter(tensors.is_tensor, results)
    ]
    if not (pairs := [pair for pair in pairs if pair[0].requires_grad]):
        return Failure(Reply.BROKE, "backward is set, and no result has a gradient")
    outputs, grads = zip(*pairs, strict=True)
    try:
        found = torch.autograd.grad(outputs, list(varied.values()), grads, materialize_grads=True)
    except Exception as error:
        return _failure(error)
    return [
        (f"the gradient of {t.name}", on_host(each), False) for t, each in zip(varied, found, strict=True)
    ]
