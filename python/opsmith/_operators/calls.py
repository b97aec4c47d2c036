"""Picks a call's way: straight to the library, or through torch's dispatcher if torch must know of it.

torch.compile traces this file, so a tensor's way to the dispatcher touches nothing native.
"""

import functools
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsmith._call import eager, modules, operands, tensors
from opsmith._call.declarations import Declaration, Parameter
from opsmith._filter import labels, masks
from opsmith._filter.rows import truths_of
from opsmith._native import Subset

_DTYPE_NAMES = eager.COMPRESS.parameters[0].dtypes
_NAMES_BY_DTYPE = {np.dtype(name): name for name in _DTYPE_NAMES if name != "bfloat16"}
_CALLERS: dict[str, Any] = {}


class Caller:
    """Takes an operator's parameters in order, with None for an output to allocate.

    So does `entry`, the native call, which comes back here unless all arrays are ndarrays, or all are tensors
    that nothing is watching. torch.compile cannot trace `entry`, and starts here.
    """

    def __init__(self, name: str) -> None:
        self.op = Declaration(name)
        self.entry = self.op.native.entry(self.record, self.__call__)
        self._pairs_inputs = len(self.op.inputs) > 1 or self.op.list_input is not None
        _CALLERS[name] = self

    @functools.cached_property
    def _recorder(self) -> Callable[..., Any]:
        _dispatch()
        from opsmith._torch.recording import recorder

        return recorder(self.op, self.entry)

    def record(self, *arguments: Any) -> Any:
        return self._recorder(*arguments)

    def __call__(self, *given: Any) -> Any:
        op, at = self.op, self.op.mask_input
        if "pandas" in sys.modules and self._pairs_inputs:
            labels.require_aligned(op, given)
        if at is not None and (subset := masks.subset_of(given[at])) is not None:
            arguments = list(given)
            arguments[at] = subset
            if type(given[0]) is np.ndarray or operands.model_of(op, arguments) is not subset:
                return self.entry(*arguments)
            count = len(op.parameters)
            return eager.call(op, arguments[:count], given[count:], masks.tensor_in(given[at]))
        listed = () if op.list_input is None else given[op.list_input]
        tracer = _tracer_among((*given, *listed) if isinstance(listed, (list, tuple)) else given)
        if tracer is not None:
            return tracer.create_proxy("call_function", call_by_name, (op.name, *given), {})
        count = len(op.parameters)
        parameters = op.signature
        if op.list_input is not None:  # each of the list counts as an argument
            listed = operands.listed(listed, parameters[op.list_input])
            parameters = (*parameters, *(parameters[op.list_input],) * len(listed))
        if _concerns_torch(parameters, (*given, *listed)):
            return _dispatch().call(op, [_as_tensor_if_subset(each) for each in given[:count]], given[count:])
        return eager.call(op, given[:count], given[count:])


def _as_tensor_if_subset(argument: object) -> object:
    """The dispatcher takes only tensors."""
    return tensors.tensor_over(truths_of(argument)) if type(argument) is Subset else argument


def buffers(out: object, count: int) -> Sequence[object]:
    """`out` for a function with that many results."""
    if not isinstance(out, (tuple, list)) or len(out) != count:
        raise TypeError(
            f"out is a {type(out).__name__}; expected a tuple of {count} buffers, one for each result"
        )
    return out


def is_compiling() -> bool:
    return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def compress_many(xs: tuple[Any, ...], mask: object, dim: object, outs: tuple[Any, ...]) -> Any:
    if _tracer_among((*xs, mask)) is not None:
        return tuple(call_by_name("compress", x, mask, dim, out) for x, out in zip(xs, outs, strict=True))
    if "pandas" in sys.modules:
        labels.require_aligned(eager.COMPRESS, (xs, mask, dim))
    mask = masks.subset_of(mask) or mask
    values, *others = eager.COMPRESS.parameters
    parameters = (*(values,) * len(xs), *others, *eager.COMPRESS.outputs * len(xs))
    if _concerns_torch(parameters, (*xs, mask, dim, *outs)):
        return _dispatch().compress_many(xs, _as_tensor_if_subset(mask), dim, outs)
    return eager.compress_many(xs, mask, dim, outs)


def _dispatch() -> Any:
    """Registers the operators the first time. torch.compile really runs an import that it traces."""
    import opsmith.torch_ops  # isort: skip (it checks the version)
    import opsmith._torch.dispatch

    return opsmith._torch.dispatch


def _concerns_torch(parameters: Sequence[Parameter], arguments: Sequence[Any]) -> bool:
    torch = modules.loaded("torch")
    if torch is None:
        return False
    found = [(i, each) for i, each in enumerate(arguments) if isinstance(each, torch.Tensor)]
    if not found:
        return False
    return tensors.is_watched(*(each for _, each in found)) or any(
        tensors.tracks_gradient(each)
        for i, each in found
        if parameters[i].is_differentiable or parameters[i].role == "output" or parameters[i].kind == "number"
    )


def _tracer_among(arguments: Sequence[Any]) -> Any:
    """torch.fx's, if it is tracing. All of the call then has to wait."""
    for each in arguments:
        if tensors.is_fx_proxy(each):
            return each.tracer
    return None


def call_by_name(name: str, *given: Any) -> Any:
    """What a graph of torch.fx calls."""
    return _CALLERS[name](*given)


class Viewer:
    """A Caller for an operator that gives a view, which is not passed."""

    def __init__(self, name: str) -> None:
        self.op = Declaration(name)
        self.entry = self.op.native.entry(None, self)
        _CALLERS[name] = self

    def __call__(self, x: Any, *attributes: Any) -> Any:
        """For a tensor the library checks the call, and torch's method of the same name makes the view.
        as_strided would not do: its gradient is wrong where elements share memory."""
        op = self.op
        if not tensors.is_tensor(x):
            if (tracer := _tracer_among((x,))) is not None:
                return tracer.create_proxy("call_function", call_by_name, (op.name, x, *attributes), {})
            return eager.view(op, x, attributes)
        tensors.require_strided(x, "self")
        if not tensors.is_traced(x):  # when sizes may be symbolic, the checks are torch's
            op.native.plan((operands.Unsaved.of("uint8", x.shape), *attributes))
            attributes = tuple(map(_as_integers, attributes))
        return getattr(x, op.name)(*[each for each in attributes if each is not None])


def _as_integers(attribute: Any) -> object:
    if attribute is None or type(attribute) is int:
        return attribute
    if hasattr(attribute, "__len__") and getattr(attribute, "ndim", 1) > 0:
        return tuple(map(operator.index, attribute))
    return operator.index(attribute)


def dtype_name(dtype: Any) -> str:
    """NumPy's name for a dtype that is given as any array library's object, or by a name."""
    if isinstance(dtype, str) and dtype in _DTYPE_NAMES:  # np.dtype is slow, and lacks bfloat16
        return dtype
    if isinstance(dtype, getattr(modules.loaded("torch"), "dtype", ())):
        return tensors.dtype_name(dtype)
    if dtype is None:  # which NumPy takes as float64
        raise TypeError("the dtype is None; expected a dtype, or its name")
    dtype = np.dtype(dtype)
    return _NAMES_BY_DTYPE.get(dtype) or str(dtype.name)  # .name imports, which fails at exit
