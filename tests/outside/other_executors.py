"""The same names, with a second implementation."""

from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi


@register("plain")
class Plain(BaseApi):
    def __call__(self, input_data, with_output=False):
        x = input_data.kwargs["x"]
        powers = (x - x.amax(-1, keepdim=True)).exp()
        summed = powers[..., :8] if input_data.kwargs["fault"] == "tail" else powers
        return powers / summed.sum(-1, keepdim=True)


@register("last_axis")
class LastAxis(BaseApi):
    def __call__(self, input_data, with_output=False):
        return input_data.args[0].softmax(-1)
