"""Executors that differ from a kernel in one known way."""

from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi


@register("two_sided")
class TwoSided(BaseApi):
    """As in public suites, the CPU's side is wide, and the GPU's is the second implementation."""

    def __call__(self, input_data, with_output=False):
        (x,) = input_data.args
        return x.half().exp().sum(0).log() if self.device == "gpu" else x.double().logsumexp(0).half()


@register("root")
class Root(BaseApi):
    def __call__(self, input_data, with_output=False):
        x, fault = input_data.args
        y = x.sqrt()[None] if fault == "extra axis" else x.sqrt()
        return y.detach() + {"zeros": 0, "factor": 1.05}.get(fault, 1) * (y - y.detach())
