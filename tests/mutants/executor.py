"""The plug-in that runs a kernel: the case's `name` is the operator, and its `version` the kind."""

import torch
from _host import operators, sides, wire
from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi
from faulty_kernels import FAULTS
from right_kernels import RIGHT


class Operator:
    """Arguments are a list of [name, value], with None for no name."""

    def __init__(self, name):
        self.function = operators.operator_named(name)

    @staticmethod
    def split(arguments):
        return [value for name, value in arguments if not name], {name: v for name, v in arguments if name}

    def __call__(self, arguments):
        args, kwargs = self.split(arguments)
        return self.function(*args, **kwargs)


def as_torch_takes(pairs):
    return [[name, sides._as_torch_takes(wire.Argument(name, value))] for name, value in pairs]


states = {}


@register("mutant")
class Kernel(BaseApi):
    def __call__(self, dataset, with_output=False):
        case = self.task_result.case_config
        op, state = Operator(case.name), states.setdefault(case.api, {})
        arguments = as_torch_takes([*((None, value) for value in dataset.args), *dataset.kwargs.items()])
        with torch._C.DisableTorchFunction():  # the runner's guards, which would take most of the time
            if case.version in RIGHT:
                return self.right(RIGHT[case.version], op, arguments, state)
            return FAULTS[case.version](op, arguments, state)

    @staticmethod
    def right(kernel, op, arguments, state):
        """A decomposition or the compiler may not cover a call, and then there is no kernel to judge."""
        try:
            return kernel(op, arguments, state)
        except Exception as error:
            raise NotImplementedError(repr(error)[:200]) from None
