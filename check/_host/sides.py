"""What computes a case: a function, PyTorch's operator of the case's name, or a plug-in's executor."""

import contextlib
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from torch import Tensor

from . import adapting, atk, calling, operators, wire
from .loading import CannotError
from .wire import Argument

STOCK_EXECUTORS = ("function", "method", "tensor")
Computation = Callable[[], Any]


def mapped(value: Any, change: Callable[[Tensor], Tensor]) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(mapped(item, change) for item in value)
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    return change(value) if isinstance(value, Tensor) else value


def widened(tensor: Tensor) -> Tensor:
    if tensor.is_complex():
        return tensor.to(torch.complex128)
    return tensor.to(torch.float64) if tensor.is_floating_point() else tensor


def _as_torch_takes(argument: Argument) -> Any:
    """A string may stand for one of PyTorch's constants."""
    value = argument.value
    if not isinstance(value, str):
        return value
    constant = vars(torch).get(value.removeprefix("torch.")) if value.startswith("torch.") else None
    if isinstance(constant, torch.dtype | torch.memory_format | torch.layout):
        return constant
    return (wire.dtype_named(value) if "dtype" in (argument.name or "").lower() else None) or value


def _passed(arguments: Sequence[Argument], group: str = "inputs") -> list[tuple[str | None, Any]]:
    return [(a.name, _as_torch_takes(a)) for a in arguments if a.group == group and a.dtype != "non_param"]


def dataset_of(arguments: Sequence[Argument]) -> atk.InputDataset:
    dataset = atk.InputDataset()
    for each in arguments:
        is_input = each.group == "inputs"
        if each.group == "tensor_input":
            dataset.tensor_args = each.value
        elif each.name:
            (dataset.kwargs if is_input else dataset.method_kwargs)[each.name] = each.value
        else:
            (dataset.args if is_input else dataset.method_args).append(each.value)
    return dataset


def executor_named(name: str) -> Any:
    if name not in atk.EXECUTORS:
        known = (
            f"the plug-ins have {', '.join(atk.EXECUTORS)}" if atk.EXECUTORS else "name its plug-in with -p"
        )
        raise CannotError(f"the case names the executor {name!r}; {known}")
    return atk.EXECUTORS[name]


def torch_device(name: str, number: int) -> torch.device | None:
    """For ATK's name of a side. None if PyTorch has no such device here."""
    if name == "cpu":
        return torch.device("cpu")
    if name == "npu":
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module("torch_npu")
    kind = "cuda" if name == "gpu" else name
    is_available = getattr(vars(torch).get(kind), "is_available", bool)()
    return torch.device(kind, number) if is_available else None


class _Watched(str):
    """The name of a device that PyTorch lacks. An executor that never compares it has no such side."""

    was_read = False
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        self.was_read = True
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _initialised_narrow(
    executor: Any, wide: Sequence[Argument], dtypes: list[torch.dtype]
) -> atk.InputDataset:
    """A seed gives other numbers in another dtype, so data are drawn in the case's own, then widened."""
    left, originals = iter(dtypes), {}

    def narrowed(tensor: Tensor) -> Tensor:
        narrow = tensor.to(next(left))
        originals[narrow] = tensor
        return narrow

    def restored(tensor: Tensor) -> Tensor:
        original = originals.get(tensor, tensor)  # which may be an output
        if original is not tensor:
            original.data.copy_(tensor.data)
        return widened(original)

    dataset = dataset_of([replace(each, value=mapped(each.value, narrowed)) for each in wide])
    executor.init_by_input_data(dataset)
    vars(dataset).update(mapped(vars(dataset), restored))
    return dataset


def _in_one_process(compute: Computation) -> Any:
    """A child that the user's code forks ends where it leaves that code, as it would in a script."""
    server, status = os.getpid(), 1
    try:
        returned = compute()
        status = 0
        return returned
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    finally:
        if os.getpid() != server:
            os._exit(status)


@dataclass
class Side:
    function: calling.Function | None  # or else each case names its own
    uses_executors: bool
    device_name: str = "cpu"
    device_number: int = 0
    # Set in the process of a second implementation. Its errors are only a yardstick, and a CPU shows those
    # too. A target's side for a missing device would not run the kernel.
    may_lack_device: ClassVar[bool] = False

    def __post_init__(self) -> None:
        # Of the last call's tensors, if its executor drew data. A benchmark follows its case's call.
        self._drawn_in: list[torch.dtype] | None = None
        self.device = torch_device(self.device_name, self.device_number)
        if self.device is None and self.may_lack_device:
            print(f"opsmith: {self._lack()}, so the executors' tensors stay on the CPU", file=sys.stderr)

    def _lack(self) -> str:
        needs = ", which needs the package torch_npu" * (self.device_name == "npu")
        return f"PyTorch has no device {self.device_name} here{needs}"

    def is_torch(self, case: atk.CaseConfig) -> bool:
        return self.function is None and (not self.uses_executors or case.api_type in STOCK_EXECUTORS)

    def prepare(self, case: atk.CaseConfig, arguments: Sequence[Argument], is_benchmark: bool) -> Computation:
        """Does what is not timed."""
        if self.device is None and (not self.may_lack_device or self.is_torch(case)):
            raise CannotError(self._lack())
        compute = _in_one_process(lambda: self._computation(case, arguments, is_benchmark))
        return lambda: _in_one_process(compute)

    def _computation(
        self, case: atk.CaseConfig, arguments: Sequence[Argument], is_benchmark: bool
    ) -> Computation:
        function, passed = self.function, _passed(arguments)
        if function is not None:
            passed = _passed(arguments, "tensor_input") + passed + _passed(arguments, "method_inputs")
            return lambda: calling.call(function, passed)
        if not self.is_torch(case):
            return self._executor(case, arguments, is_benchmark)
        name = str(case.name or case.aclnn_name)
        if case.api_type == "method":
            module = calling.call(operators.module_named(name), _passed(arguments, "method_inputs"))
            tensors = wire.tensors_in([value for _, value in passed])
            module.to(self.device, next((each.dtype for each in tensors if each.is_floating_point()), None))
            return lambda: calling.call(module, passed)
        if case.api_type == "tensor":
            name = f"torch.Tensor.{name.rpartition('.')[2]}"
            passed = [(None, value) for _, value in _passed(arguments, "tensor_input")] + passed
        operator = operators.operator_named(name)
        if case.expected_error_msg is None:
            passed = list(adapting.with_bool_masks(operator, passed))
        listed = case.outputs if isinstance(case.outputs, list) else [case.outputs]
        outputs = list(wire.tensors_in([arguments[i].value for i in listed if i in range(len(arguments))]))
        return lambda: adapting.call(operator, passed, outputs)

    def _executor(
        self, case: atk.CaseConfig, arguments: Sequence[Argument], is_benchmark: bool
    ) -> Computation:
        node = self.device_name if self.device is not None else _Watched(self.device_name)
        executor = executor_named(case.api_type)(atk.TaskResult(case, node, self.device_number, is_benchmark))
        if is_benchmark and self._drawn_in is not None:
            dataset = _initialised_narrow(executor, arguments, self._drawn_in)
        else:
            dtypes = [each.dtype for each in wire.tensors_in([each.value for each in arguments])]
            dataset, state = dataset_of(arguments), torch.get_rng_state()
            executor.init_by_input_data(dataset)
            self._drawn_in = None if torch.equal(state, torch.get_rng_state()) else dtypes

        def compute() -> Any:
            returned = executor(dataset, with_output=True)
            if isinstance(node, _Watched) and not node.was_read:
                raise CannotError(self._lack())
            return returned

        return compute


def aclnn_arguments(request: wire.Request, device_number: int) -> tuple[list[Argument], list[int]]:
    """The C function's arguments, as the case's executors make them, and the positions of its outputs."""
    Tensor.npu = lambda tensor, *_, **__: tensor  # the command takes them to the device
    case, given = request.case, request.arguments
    is_stock = case.aclnn_api_type in (None, "", "aclnn_function")
    if is_stock and case.api_type in STOCK_EXECUTORS:  # as without a plug-in, with a method's receiver first
        receiver = next((each for each in given if each.group == "tensor_input"), None)
        kept = sorted((a for a in given if a.dtype != "non_param"), key=lambda each: each is not receiver)
        return kept, [kept.index(each) for each in request.changed]
    added = [each for each in request.changed if (each.name or "").startswith("output ")]
    dataset = dataset_of([each for each in given if all(each is not other for other in added)])
    task = atk.TaskResult(case, "pyaclnn", device_number)
    if case.api_type not in STOCK_EXECUTORS:
        executor_named(case.api_type)(task).init_by_input_data(dataset)
    for each in given:
        if each.dtype == "non_param" and each.name:
            dataset.kwargs.pop(each.name, None)
        elif each.dtype == "non_param":
            dataset.args = [value for value in dataset.args if value is not each.value]
    api = (atk.AclnnBaseApi if is_stock else executor_named(case.aclnn_api_type))(task, None)
    if type(api).after_call is not atk.AclnnBaseApi.after_call:
        raise CannotError(f"{case.aclnn_api_type} has an after_call of its own, which is not supported")
    api.opsmith_outputs = [dataset.kwargs.get(each.name or "", each.value) for each in request.changed]
    values, outputs = api.init_by_input_data(dataset)
    if any(api.get_format(dataset, None, name) != atk.AclFormat.ACL_FORMAT_ND for name in dataset.kwargs):
        raise CannotError(f"{case.aclnn_api_type} asks for another format than ND, which is not supported")

    # Values keep their order, so one that is still there is found from the left.
    by_name = {each.name: each for each in given}
    unnamed = [each for each in given if not each.name and each.dtype != "non_param"]
    known = [replace(each, value=value) for each, value in zip(unnamed, dataset.args, strict=False)]
    known += [replace(by_name.get(name, Argument(name, None)), value=v) for name, v in dataset.kwargs.items()]
    known += added
    arguments = []
    for value in values:
        found = next((i for i, each in enumerate(known) if each.value is value), None)
        arguments.append(Argument(None, value) if found is None else known.pop(found))
    positions = [next((i for i, value in enumerate(values) if value is each), None) for each in outputs]
    if None in positions:
        raise CannotError(f"{case.aclnn_api_type} reads back an output that it does not pass")
    return arguments, [position for position in positions if position is not None]
