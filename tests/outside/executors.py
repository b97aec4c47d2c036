"""A suite's plug-in, in the styles that public ones have."""

import json

import torch
from atk.configs.results_config import AccuracyConfig
from atk.tasks.api_execute import register
from atk.tasks.api_execute.aclnn_base_api import AclnnBaseApi
from atk.tasks.api_execute.base_api import BaseApi
from atk.tasks.post_process import ACCURACY_REGISTRY
from atk.tasks.post_process.base_compare import BaseAccuracyCompare


@register("plain")
class Plain(BaseApi):
    def __call__(self, input_data, with_output=False):
        if input_data.kwargs["fault"] == "executor raises":
            raise KeyError("no such row")
        x = input_data.kwargs["x"]
        return (x.double() if self.task_result.is_benchmark_task else x).softmax(-1)


@register("drawing")
class Drawing(Plain):
    """The case's x is only a marker, and the C function has no `spread`."""

    def init_by_input_data(self, input_data):
        shape = json.loads(input_data.kwargs["spec"])["shape"]
        x = torch.randn(shape) * input_data.kwargs.pop("spread")
        input_data.kwargs["x"] = x.npu() if self.device == "pyaclnn" else x


@register("redrawing")
class Redrawing(BaseApi):
    """Both the data and the precision follow the dtype of the x that it is given."""

    def init_by_input_data(self, input_data):
        x = input_data.kwargs["x"]
        input_data.kwargs["x"] = torch.rand(x.shape, dtype=x.dtype)

    def __call__(self, input_data, with_output=False):
        return input_data.kwargs["x"].softmax(-1)


@register("fault_first")
class FaultFirst(AclnnBaseApi):
    def init_by_input_data(self, input_data):
        (fault, x, out), outputs = super().init_by_input_data(input_data)
        return [x, fault, out], outputs


@register("peak")
class Peak(BaseApi):
    def __call__(self, input_data, with_output=False):
        if input_data.kwargs["calls"] is not None:
            input_data.kwargs["calls"] += 1
        return tuple(input_data.kwargs["x"].max(-1))


@register("first_input")
class FirstInput(BaseApi):
    def __call__(self, input_data, with_output=False):
        return input_data.args[0].half()


@ACCURACY_REGISTRY.register("rows_sum_to_one")
class RowsSumToOne(BaseAccuracyCompare):
    def compute_accuracy_result(self, local_output, remote_output, data_file):
        error = (local_output.sum(-1) - 1).abs().max().item()
        return AccuracyConfig(filename=data_file, result=error < 1e-5, error_info=f"{data_file} is off")


@ACCURACY_REGISTRY.register("broken")
class Broken(BaseAccuracyCompare):
    def compute_accuracy_result(self, local_output, remote_output, data_file):
        return 1 / 0
