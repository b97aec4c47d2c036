"""What ATK's plug-ins import. `install` makes these modules in this process alone."""

import enum
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar


class Registry(dict[str, Any]):
    def register(self, name: str) -> Callable[[Any], Any]:
        def add(plugin: Any) -> Any:
            self[name] = plugin
            return plugin

        return add


GENERATOR_REGISTRY, EXECUTORS, ACCURACY_REGISTRY = Registry(), Registry(), Registry()


class Config(SimpleNamespace):
    """A JSON object whose fields are attributes."""

    defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, **fields: Any) -> None:
        super().__init__(**self.defaults | fields)


class InputCaseConfig(Config):
    defaults: ClassVar[dict[str, Any]] = {
        **dict.fromkeys(["name", "type", "dtype", "shape", "range_values", "align_32B", "outlier_values"]),
        "required": True,
        "backward": False,
    }

    def is_range_null(self) -> bool:
        return self.range_values in ("null", ["null"])


def _as_inputs(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_inputs(each) for each in value]
    return InputCaseConfig(**value) if isinstance(value, dict) else value


class CaseConfig(Config):
    defaults: ClassVar[dict[str, Any]] = {
        **dict.fromkeys(["id", "default_seed", "name", "aclnn_name", "expected_error_msg", "outputs"]),
        **dict.fromkeys(["inputs", "method_inputs", "tensor_input", "standard"]),
        "version": "v2.1",
        "api": "pytorch",
        "api_type": "function",
        "aclnn_api_type": "aclnn_function",
        "backward": False,
        "is_boundary": False,
    }

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        for group in ("inputs", "method_inputs", "tensor_input"):
            setattr(self, group, _as_inputs(getattr(self, group)))
        standard = getattr(self, "standard", None)
        self.standard: Any = Config(**standard) if isinstance(standard, dict) else standard


class CaseGenerator:
    """`generate` is called `length` times. `config` has the design's keys, and the means to draw from it."""

    def __init__(self, config: Any) -> None:
        self.config = config
        self.index = 0
        self.length: int = config.opsmith_length

    def generate(self) -> CaseConfig:
        self.index += 1
        return self.after_case_config(self.config.opsmith_draw(self.index - 1))

    def after_case_config(self, case_config: CaseConfig) -> CaseConfig:
        return case_config


@dataclass
class InputDataset:
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    method_args: list[Any] = field(default_factory=list)
    method_kwargs: dict[str, Any] = field(default_factory=dict)
    tensor_args: Any = None


class TaskTypesSelect:
    ACCURACY_TASKS = ("accuracy", "accuracy_dc", "accuracy_lt")
    PERFORMANCE_TASKS = ("performance_e2e", "performance_device")


@dataclass
class TaskResult:
    case_config: CaseConfig
    name: str = "cpu"  # of the node, which is its device's here
    device_id: int = 0
    is_benchmark_task: bool = False
    is_get_output_task: bool = False
    disable_id_seed: bool = False
    task_type: list[str] = field(default_factory=lambda: ["accuracy"])


class BaseApi:
    def __init__(self, task_result: TaskResult) -> None:
        self.task_result = task_result
        self.device, self.device_id = task_result.name, task_result.device_id
        self.api_name = task_result.case_config.name

    def init_by_input_data(self, input_data: InputDataset) -> None:
        """May replace, add and remove arguments."""


class AclFormat(enum.IntEnum):
    ACL_FORMAT_NCHW = 0
    ACL_FORMAT_NHWC = 1
    ACL_FORMAT_ND = 2
    ACL_FORMAT_FRACTAL_NZ = 29
    ACL_FORMAT_NCDHW = 30
    ACL_FORMAT_NCL = 47


class AclnnBaseApi:
    """Its arguments stay tensors and Python values, and the command makes the descriptors."""

    opsmith_outputs: list[Any]  # set before init_by_input_data is called

    def __init__(self, task_result: TaskResult, backend: object = None) -> None:
        self.task_result, self.backend = task_result, backend
        self.device, self.device_id = task_result.name, task_result.device_id

    def init_by_input_data(self, input_data: InputDataset) -> tuple[list[Any], list[Any]]:
        given = [*input_data.args, *input_data.kwargs.values()]
        added = [each for each in self.opsmith_outputs if all(each is not other for other in _flat(given))]
        return given + added, list(self.opsmith_outputs)

    def after_call(self, output_packages: list[Any]) -> list[Any]:
        return output_packages

    def get_format(self, input_data: InputDataset, index: object = None, name: object = None) -> AclFormat:
        return AclFormat.ACL_FORMAT_ND


def _flat(values: list[Any]) -> list[Any]:
    return [item for each in values for item in (each if isinstance(each, list | tuple) else [each])]


class AccuracyConfig(Config):
    defaults: ClassVar[dict[str, Any]] = {"filename": None, "result": False, "error_info": None}


class BaseAccuracyCompare:
    def __init__(self, config: object = None, *_: object, **__: object) -> None:
        self.config = config


_MODULES: dict[str, dict[str, object]] = {
    "case_generator.generator.base_generator": {"CaseGenerator": CaseGenerator},
    "case_generator.generator.generate_types": {"GENERATOR_REGISTRY": GENERATOR_REGISTRY},
    "configs.base_config": {"TaskTypesSelect": TaskTypesSelect},
    "configs.case_config": {"CaseConfig": CaseConfig, "InputCaseConfig": InputCaseConfig},
    "configs.dataset_config": {"InputDataset": InputDataset},
    "configs.results_config": {"TaskResult": TaskResult, "AccuracyConfig": AccuracyConfig},
    "tasks.api_execute": {"register": EXECUTORS.register},
    "tasks.api_execute.aclnn_base_api": {"AclnnBaseApi": AclnnBaseApi},
    "tasks.api_execute.base_api": {"BaseApi": BaseApi},
    "tasks.backends.lib_interface.acl_wrapper": {"AclFormat": AclFormat},
    "tasks.post_process": {"ACCURACY_REGISTRY": ACCURACY_REGISTRY},
    "tasks.post_process.base_compare": {"BaseAccuracyCompare": BaseAccuracyCompare},
}


def _module(name: str) -> ModuleType:
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = []
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(_module(parent), own, sys.modules[name])
    return sys.modules[name]


def install() -> None:
    for name, members in _MODULES.items():
        vars(_module(f"atk.{name}")).update(members)
