"""An ATK plug-in with a side for each device."""

import torch
from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi


@register("rms_norm")
class RmsNorm(BaseApi):
    epsilon = 1e-6

    def __call__(self, input_data, with_output=False):
        x = input_data.kwargs["x"]
        if self.device == "cpu":
            return x * (x.square().mean(-1, keepdim=True) + 1e-6).rsqrt()
        import torch_npu

        assert x.device.type == "npu"
        return torch_npu.npu_rms_norm(x, torch.ones(x.shape[-1]).to(x), self.epsilon)[0]


@register("loose_rms_norm")
class LooseRmsNorm(RmsNorm):
    epsilon = 1e-5
