"""One side's process: answers the requests of a worker until it goes."""

import contextlib
import importlib.util
import os
import random
import re
import socket
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from . import atk, calling, loading, sides, wire
from .guarding import Guarding
from .loading import CannotError
from .replies import Reply, send
from .wire import Argument

_NUMPY = importlib.import_module("numpy") if importlib.util.find_spec("numpy") else None
_OUT_NAME = re.compile(r"out(put)?|\w+(Out|_out)")


class _VerdictError(Exception):
    """Its arguments are a reply and a message."""


def _seed(seed: int, device: torch.device | None) -> None:
    """Executors draw data of their own, which must be the same on both sides."""
    random.seed(seed)
    if _NUMPY is not None:
        _NUMPY.random.seed(seed)
    is_cpu = device is None or device.type == "cpu"
    (torch.default_generator if is_cpu else torch).manual_seed(seed)  # the second is slow


def _is_inexact(tensor: Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _results_in(returned: Any) -> Iterator[Tensor]:
    if isinstance(returned, list | tuple | dict):
        for item in returned.values() if isinstance(returned, dict) else returned:
            yield from _results_in(item)
    elif isinstance(returned, Tensor):
        yield returned
    elif isinstance(returned, float | complex) and type(returned) in (float, complex):
        yield torch.tensor(returned, dtype=torch.float64 if type(returned) is float else torch.complex128)
    elif isinstance(returned, int):
        yield torch.tensor(returned)
    elif hasattr(returned, "__array__"):
        yield torch.from_numpy(returned.__array__().copy())
    elif returned is not None:
        raise _VerdictError(Reply.BROKE, f"a result is a {type(returned).__name__}; expected tensors")


def _in_place_results(outputs: list[Tensor], returned: list[Tensor]) -> list[Tensor]:
    """What comes beside all the outputs is a further result. Otherwise it may be a copy or a status."""
    others = [each for each in returned if all(each is not output for output in outputs)]
    return outputs + others if len(returned) - len(others) == len(outputs) else outputs


def _first_out(request: wire.Request) -> int | None:
    """From there on, a case that spells out a C function's outputs has nothing for PyTorch's operator."""
    outs = [each for each in request.changed if _OUT_NAME.fullmatch(each.name or "")]
    return min(map(request.arguments.index, outs), default=None)


def _store(results: Sequence[Tensor], outs: Sequence[Tensor]) -> None:
    """An out may have another dtype, and other axes of size 1. A result that has none is not wanted."""
    if len(results) < len(outs):
        raise ValueError(f"the case has {len(outs)} outs, and there are {len(results)} results")
    for result, out in zip(results, outs, strict=False):
        if result.squeeze().shape != out.squeeze().shape:
            raise ValueError(f"an out has shape {list(out.shape)}, and its result {list(result.shape)}")
        out.copy_(result.reshape(out.shape))


def _judgeable(result: Tensor) -> Tensor:
    """On the CPU, strided, and in a dtype that the command has and that holds the same values."""
    result = result.detach().cpu()
    result = result if result.layout == torch.strided else result.to_dense()
    if result.is_floating_point() and result.itemsize == 1:
        return result.to(torch.bfloat16)
    return result.to(torch.complex64) if result.dtype == torch.complex32 else result


def _dense(tensor: Tensor) -> Tensor:
    is_dense = tensor.is_contiguous() and tensor.storage_offset() == 0
    return tensor if is_dense else tensor.clone(memory_format=torch.contiguous_format)


def _storage_of(tensor: Tensor) -> int:
    """Its address, or 0 if it has no memory to share."""
    has_memory = tensor.layout == torch.strided and tensor.numel() > 0 and not tensor.is_nested
    return int(tensor.untyped_storage().data_ptr()) if has_memory and torch._C._has_storage(tensor) else 0


def _with_incoming(results: Sequence[Tensor], seed: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Each floating result with its incoming gradient. Every dtype holds that, so all sides get the same."""
    generator = torch.Generator().manual_seed(seed)
    for each in filter(_is_inexact, results):
        yield each, (torch.randint(-64, 65, each.shape, generator=generator) / 32).to(each.device, each.dtype)


def _gradients(results: Sequence[Tensor], leaves: dict[str, Tensor], seed: int) -> list[Argument]:
    varying = [pair for pair in _with_incoming(results, seed) if pair[0].requires_grad]
    if not varying:
        raise _VerdictError(Reply.BROKE, "backward is set, and no result has a gradient")
    outputs, grads = zip(*varying, strict=True)
    found = torch.autograd.grad(outputs, list(leaves.values()), grads, materialize_grads=True)
    return [Argument(f"the gradient of {name}", each) for name, each in zip(leaves, found, strict=True)]


def _require_gradients(request: wire.Request, arguments: Sequence[Argument]) -> dict[str, Tensor]:
    asks = any(each.backward and any(map(_is_inexact, wire.tensors_in(each.value))) for each in arguments)
    leaves = {}
    for position, argument in enumerate(arguments):
        for item, tensor in enumerate(filter(_is_inexact, wire.tensors_in(argument.value))):
            if argument.backward or not asks:
                name = (argument.name or f"input {position}") + f"[{item}]" * (item > 0)
                leaves[name] = tensor.requires_grad_()
        if any(request.arguments[position] is each for each in request.changed):  # a leaf cannot be written
            argument.value = sides.mapped(argument.value, torch.clone)
    if not leaves:
        raise CannotError("backward is set, and no input is floating")
    return leaves


class _Server:
    def __init__(self, is_target: bool, name: str, device_number: int, plugins: Sequence[str]) -> None:
        self._is_target, self._device_number, self.seconds = is_target, device_number, 0.0
        # Whether the latest case drew random numbers. Those fall by the layout, so its variants keep theirs.
        self._draws = False
        kind, _, rest = name.partition(":")
        if is_target and kind == "executor":
            device, _, own_plugin = rest.partition(":")
            loading.load_plugins([own_plugin] if own_plugin else plugins)
            self._side = sides.Side(None, True, device, device_number)
            return
        place = rest if is_target and kind == "python" else "" if is_target or name == "torch" else name
        loading.load_plugins([] if is_target and place else plugins)
        self._side = sides.Side(loading.load_function(place) if place else None, name != "torch")

    def answer(self, task: str, file: int, start: int, poison: int) -> int:
        request = wire.Request(file, start, takes_any_layout=not self._is_target or task == "prepare")
        _seed(request.seed, self._side.device)
        if task == "prepare":
            return request.answer(*sides.aclnn_arguments(request, self._device_number), keeps_layouts=True)
        if task == "compare":
            self._compare(request)
            return request.answer([])
        state = torch.get_rng_state() if self._side.function or self._side.uses_executors else None
        results = self._results(request, task, poison)
        if state is not None and not request.is_variant:
            self._draws = not torch.equal(state, torch.get_rng_state())
        if request.case.backward and not self._is_target and task == "call":
            _, incoming = next(_with_incoming([each.value for each in results], request.seed))
            results.append(Argument(wire.INCOMING, incoming))
        return request.answer(results)

    def _results(self, request: wire.Request, task: str, poison: int) -> list[Argument]:
        try:
            return self._compute(request, task, poison, widens=task == "benchmark")
        except NotImplementedError:
            narrow = [t.dtype for a in request.arguments for t in wire.tensors_in(a.value) if _is_inexact(t)]
            if self._is_target or not narrow or not self._side.is_torch(request.case):
                raise
        # PyTorch's CPU lacks some dtypes that devices have.
        dtype = narrow[0] if narrow[0].itemsize > 1 else torch.float32
        _seed(request.seed, None)
        return [
            replace(each, value=each.value.to(dtype)) if each.value.dtype == torch.float64 else each
            for each in self._compute(request, task, poison, widens=True)
        ]

    def _compute(self, request: wire.Request, task: str, poison: int, widens: bool) -> list[Argument]:
        device = self._side.device or torch.device("cpu")
        arguments = [
            replace(each, value=sides.mapped(each.value, sides.widened if widens else lambda x: x.to(device)))
            for each in request.arguments
        ]
        is_torch = self._side.is_torch(request.case)
        if request.is_variant and not self._is_target and not is_torch and not self._draws:
            # Someone's reference may assume a layout, and its author did not choose this one.
            arguments = [replace(each, value=sides.mapped(each.value, _dense)) for each in arguments]
        leaves = _require_gradients(request, arguments) if request.case.backward else {}
        first_out = _first_out(request) if is_torch and not self._is_target else None
        passed = arguments[:first_out]
        changed = [arguments[request.arguments.index(each)] for each in request.changed]
        outputs = list(wire.tensors_in([each.value for each in changed]))
        versions = [each._version for each in outputs]
        guards = Guarding(poison) if self._is_target and task != "time" and not is_torch else None
        try:
            with guards or contextlib.nullcontext():
                compute = self._side.prepare(request.case, passed, task == "benchmark")
                start = time.perf_counter()
                returned = compute()
                if device.type != "cpu":
                    getattr(torch, device.type).synchronize(device)
                self.seconds = time.perf_counter() - start
                results = list(_results_in(returned))
                if first_out is not None:
                    _store(results, list(wire.tensors_in([a.value for a in changed if a not in passed])))
                    results = []
                # A reference may return what the target is to write in place.
                is_written = [each._version for each in outputs] != versions or not results
                if outputs and (is_written or (self._is_target and task == "call")):
                    results = _in_place_results(outputs, results)
                given = set(map(_storage_of, wire.tensors_in([each.value for each in arguments]))) - {0}
                named = [
                    Argument(f"output {number}", each, is_alias=_storage_of(each) in given)
                    for number, each in enumerate(results)
                ]
                named += _gradients(results, leaves, request.seed) if leaves else []
        finally:
            if guards and (overrun := guards.overrun()):
                raise _VerdictError(Reply.OVERRAN, overrun)
        for sent, moved in zip(request.arguments, arguments, strict=True):
            for original, copy in zip(wire.tensors_in(sent.value), wire.tensors_in(moved.value), strict=True):
                is_moved = not copy.is_cpu or (copy is not original and not widens and not copy.requires_grad)
                if is_moved and 0 not in original.stride():  # so that the command sees any change
                    original.copy_(copy.detach())
        return [replace(each, value=_judgeable(each.value)) for each in named]

    def _compare(self, request: wire.Request) -> None:
        assert request.case.standard is not None  # the command always writes one
        name = request.case.standard.acc
        if name not in atk.ACCURACY_REGISTRY:
            raise CannotError(
                f'the formula of the standard "{name}" is not known, and no plug-in registers it; '
                "name another with --standard"
            )
        result, expected = request.arguments
        try:
            comparator = atk.ACCURACY_REGISTRY[name](request.case)
            verdict = comparator.compute_accuracy_result(result.value, expected.value, f"{result.name}.pt")
            has_passed = bool(verdict.result)
        except Exception as error:
            raise _VerdictError(Reply.BROKE, loading.explained(error)) from None
        if not has_passed:
            raise _VerdictError(Reply.RAISED, f"{name} fails it: {verdict.error_info}")


def _reply_to(error: BaseException) -> tuple[Reply, str]:
    if isinstance(error, _VerdictError):
        return error.args[0], error.args[1]
    if isinstance(error, CannotError):
        return Reply.CANNOT, str(error)
    if isinstance(error, calling.MisfitError):
        return Reply.BROKE, str(error)
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error):
        return Reply.LACKS_ROOM, loading.explained(error)
    if isinstance(error, NotImplementedError):
        return Reply.DECLINED, loading.explained(error)
    return Reply.BROKE if calling.is_fault(error) else Reply.RAISED, loading.explained(error)


def serve(
    link: socket.socket, is_target: bool, name: str, device_number: int, plugins: Sequence[str]
) -> None:
    try:
        server = _Server(is_target, name, device_number, plugins)
    except Exception as error:
        send(link, Reply.CANNOT, _reply_to(error)[1])
        return
    send(link, Reply.ANSWERED)
    while True:
        message, files, _, _ = socket.recv_fds(link, 256, 1, socket.MSG_CMSG_CLOEXEC)
        if not message:
            return
        task, start, poison = message.decode().split()
        try:
            number = server.answer(task, files[0], int(start), int(poison))
            send(link, Reply.ANSWERED, seconds=server.seconds, number=number)
        except BaseException as error:
            send(link, *_reply_to(error))
        os.close(files[0])
