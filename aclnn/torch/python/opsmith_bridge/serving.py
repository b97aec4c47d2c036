"""From a row of operators.txt to the function that a launch calls."""

import builtins
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import torch
from torch import Tensor

from opsmith_bridge import attention, contracts, fused

TENSOR, LIST, SCALAR, ARRAY, BOOL_ARRAY, SCALAR_LIST, STRING, INTEGER, BOOL, DTYPE, REAL = range(11)
READ, WRITTEN, GETS_SHAPE = 1, 2, 4  # these and the above are as in signature.h

Parameter = tuple[str, int, int]
"""A name, a type and flags."""

from_dlpack = torch._C._from_dlpack

_KEYS = torch._C.DispatchKeySet
_ON = _KEYS(torch._C.DispatchKey.BackendSelect)
_OFF = _KEYS(torch._C.DispatchKey.AutogradFunctionality)
for _name in ("AutogradOther", "ADInplaceOrView", "AutocastCPU"):
    _OFF = _OFF.add(getattr(torch._C.DispatchKey, _name))


@cache
def rows() -> dict[str, tuple[str, bool]]:
    """Each one's expression, and whether it takes halves as they are."""
    text = re.sub(r"\n +", " ", Path(__file__).with_name("operators.txt").read_text())
    found = re.findall(r"^(\w+)(?:\(.*?\))? (:?)= (.*)", text, re.MULTILINE)
    return {name: (expression, bool(mark)) for name, mark, expression in found}


def _meaning_of(name: str) -> object:
    """PyTorch's Python bindings come first, since they are several times quicker than torch.ops."""
    bindings = (torch._C._VariableFunctions, torch._C._nn, torch._C._linalg)
    if isinstance(vars(torch).get(name), torch.dtype):
        return vars(torch)[name]
    if name in ("range", "tuple", "zip"):
        return getattr(builtins, name)
    owners = (contracts, fused, attention, *bindings, torch.ops.aten)
    return next((getattr(each, name) for each in owners if hasattr(each, name)), None)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _names_in(each)


def _compiled(name: str, expression: str, parameters: Sequence[Parameter]) -> Callable[..., Any]:
    if expression.isidentifier():
        inputs = [own for own, _, flags in parameters if flags & READ or not flags & WRITTEN]
        expression = f"operator({', '.join(each for each in inputs if each != 'cubeMathType')})"
        given = {"operator": _meaning_of(rows()[name][0])}
    else:
        given = {}
    code = compile(f"lambda {', '.join(each[0] for each in parameters)}: ({expression})", name, "eval")
    return eval(code, {each: _meaning_of(each) for each in _names_in(code)} | given)  # type: ignore[no-any-return]


def _widened(x: Tensor) -> Tensor:
    return x.float() if x.dtype in contracts.HALVES else x


def _reader(kind: int, flags: int, keeps_halves: bool) -> Callable[[Any], Any] | None:
    """Scalars and dtypes arrive as tensors."""
    if kind in (TENSOR, LIST):
        if keeps_halves or not flags & READ:
            return None
        return _widened if kind == TENSOR else lambda tensors: list(map(_widened, tensors))
    readers: dict[int, Callable[[Any], Any]] = {
        SCALAR: Tensor.item,
        SCALAR_LIST: lambda scalars: list(map(Tensor.item, scalars)),
        BOOL_ARRAY: lambda flags: list(map(bool, flags)),
        BOOL: bool,
        DTYPE: lambda empty: empty.dtype,
    }
    return readers.get(kind)


def _store(name: str, out: Any, result: Any) -> None:
    if result is None or out is None or result is out:
        return
    if type(out) is tuple:
        for each, own in zip(out, result, strict=True):
            _store(name, each, own)
    elif out.shape == result.shape:
        out.copy_(result)
    elif out.squeeze().shape == result.squeeze().shape or out.numel() == result.numel() == 0:
        out.copy_(result.reshape(out.shape))
    else:
        raise ValueError(f"{name} has shape {tuple(out.shape)}; expected {tuple(result.shape)}")


def _store_packed(name: str, out: Tensor, result: Tensor | None) -> tuple[int, ...]:
    if result is None:
        return tuple(out.shape)
    if result.dim() != out.dim() or result.numel() > out.numel():
        raise ValueError(f"{name} has shape {tuple(out.shape)}; expected room for {tuple(result.shape)}")
    out.view(-1)[: result.numel()].copy_(result.reshape(-1))
    return tuple(result.shape)


def server_of(name: str, parameters: Sequence[Parameter]) -> Callable[..., Any]:
    """The server takes a launch's arguments. It returns the shapes of the outputs that get one."""
    name = name.removeprefix("aclnn")
    expression, keeps_halves = rows()[name]
    function = _compiled(name, expression, parameters)
    readers = [_reader(kind, flags, keeps_halves) for _, kind, flags in parameters]
    outputs = [(i, own, flags) for i, (own, _, flags) in enumerate(parameters) if flags & WRITTEN]

    def serve(*arguments: Any) -> tuple[tuple[int, ...], ...]:
        # The thread is in the midst of the user's own operator, whose modes and transforms must not see this.
        with torch._C.DisableTorchFunction(), torch._C._ForceDispatchKeyGuard(_ON, _OFF):
            results = function(
                *[
                    x if read is None or x is None else read(x)
                    for read, x in zip(readers, arguments, strict=True)
                ]
            )
            shapes = []
            for (i, own, flags), result in zip(
                outputs, results if len(outputs) > 1 else (results,), strict=True
            ):
                if flags & GETS_SHAPE:
                    shapes.append(_store_packed(own, arguments[i], result))
                else:
                    _store(own, arguments[i], result)
        return tuple(shapes)

    return serve
