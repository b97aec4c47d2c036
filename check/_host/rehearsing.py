"""Makes a recorded call as `opsmith run` will, to show that its case means the same and can be passed."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from . import atk, calling, operators, sides, wire
from .recording import DTYPES, MOST_AXES, MOST_TENSORS, Call, UnfitError
from .wire import Argument


@contextlib.contextmanager
def filled_memory() -> Iterator[None]:
    """New tensors then hold NaN, or their largest integer, until they are written."""
    before = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)


def _results(returned: Any) -> list[Tensor]:
    if isinstance(returned, list | tuple):
        return [each for item in returned for each in _results(item)]
    if isinstance(returned, int | float | complex):
        return [torch.tensor(returned)]
    if not isinstance(returned, Tensor):
        return []
    if returned.dtype not in DTYPES and returned.dtype != torch.complex32:
        raise UnfitError(f"the format has no {returned.dtype}")
    return [returned if returned.layout == torch.strided else returned.to_dense()]


def _are_same(these: Sequence[Tensor], those: Sequence[Tensor]) -> bool:
    def close(a: Tensor, b: Tensor) -> bool:
        wide = torch.complex128 if a.is_complex() else torch.float64
        return bool(torch.allclose(a.detach().to(wide), b.detach().to(wide), rtol=1e-4, equal_nan=True))

    return [(a.dtype, a.shape) for a in these] == [(b.dtype, b.shape) for b in those] and all(
        map(close, these, those)
    )


def _tensors(arguments: Sequence[Argument]) -> list[Tensor]:
    return list(wire.tensors_in([each.value for each in arguments]))


def _replay(name: str, arguments: Sequence[Argument]) -> Any:
    return sides.Side(None, False).prepare(atk.CaseConfig(name=name), arguments, False)()


def _gradients(results: Sequence[Tensor], leaves: Sequence[Tensor]) -> list[Tensor]:
    varying = [each for each in results if each.requires_grad]
    if not varying:
        raise UnfitError("no result has a gradient")
    generator = torch.Generator().manual_seed(0)
    grads = [torch.rand(each.shape, generator=generator).to(each.dtype) for each in varying]
    return _results(torch.autograd.grad(varying, leaves, grads, materialize_grads=True))


def rehearse(call: Call, arguments: Sequence[Argument]) -> None:
    """Raises UnfitError unless the arguments give what the call gives. Either's tensors may be changed."""
    marked = _tensors([each for each in arguments if each.backward])
    leaves = [each.requires_grad_() for each in marked if each.is_floating_point() or each.is_complex()]
    if call.name.endswith("_") and not call.name.endswith("__") and leaves:  # a leaf cannot be written
        arguments[0].value = sides.mapped(arguments[0].value, torch.clone)
    state = torch.get_rng_state()
    try:
        expected = _results(operators.operator_named(call.name)(*call.args, **call.kwargs))
    except UnfitError:
        raise
    except Exception as error:
        raise UnfitError(f"PyTorch refuses the sample here ({type(error).__name__})") from None
    if not torch.equal(state, torch.get_rng_state()):
        raise UnfitError("the results are random")
    try:
        with filled_memory():
            results = _results(_replay(call.name, arguments))
    except Exception:
        raise UnfitError("the call depends on more than a case holds") from None
    if not _are_same(results, expected):
        raise UnfitError("the results are not defined by what a case holds")
    if not results:
        raise UnfitError("there is no result to judge")
    if len(results) + len(leaves) > MOST_TENSORS or any(each.dim() > MOST_AXES for each in results):
        raise UnfitError("the results are more, or have more axes, than a case may have")
    try:
        if leaves:
            _gradients(results, leaves)
    except RuntimeError:
        raise UnfitError("PyTorch refuses the gradient") from None


def refusal_of(call: Call, arguments: Sequence[Argument], pattern: str) -> str:
    """The first line of the message, which must match OpInfo's pattern."""
    before = [each.clone() for each in _tensors(arguments)]
    try:
        _replay(call.name, arguments)
    except Exception as error:
        if calling.is_fault(error):
            raise UnfitError("the error is that the arguments do not fit the signature") from None
        if not _are_same(before, _tensors(arguments)):
            raise UnfitError("PyTorch changes an argument before it refuses") from None
        if re.search(pattern, str(error)):
            return str(error).strip().partition("\n")[0] or "any"
    raise UnfitError("the error depends on more than a case holds, such as shared memory")
