"""Right and faulty functions for test_right_verdicts.py."""

import os
import sys

import torch
from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi


def clamp(x, low=None, high=None):
    return x.clamp(low, high)


def clamp_from_above(x, high):
    return x.clamp(max=high)


def clamp_from_below(input, max):
    return input.clamp(min=max)


def argmax(x, axis=None, keeps=False):
    return x.argmax(axis, keeps)


def sub(a, b):
    return a - b


def sub_from(x, other):
    return x - other


def mul(a, b):
    return torch.mul(a, b)


def cast(x, dtype):
    return x.to(dtype)


def cumsum(x, dim, dtype):
    return x.cumsum(dim, dtype=dtype)


def raises(x, kind, message):
    raise {"runtime": RuntimeError, "value": ValueError, "system": OSError}[kind](message)


def lacks_a_module(x):
    import no_such_module  # noqa: F401


def forks(x, how):
    child = os.fork()
    if child == 0:
        if how == "exits":
            sys.exit(3)
        return torch.zeros_like(x)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == (3 if how == "exits" else 0)
    return x.sqrt()


def sqrt(x, *_):
    return x.sqrt()


@register("falls_back")
class FallsBack(BaseApi):
    def __call__(self, input_data, with_output=False):
        on_device = self.device in ("npu", "xla") and hasattr(torch, "no_such_device")
        return None if on_device else input_data.args[0].sqrt()


def first_write_wins(x, dim, index, source):
    return x.index_copy(dim, index.flip(0), source.flip(dim))
