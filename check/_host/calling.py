"""Calling a function on a case's arguments, and telling a refusal from a fault.

opsmith.testing has this file too, by the link _forms.py, so it imports nothing from this folder.
"""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

Function = Callable[..., Any]
Arguments = Sequence[tuple[str | None, Any]]
Form = tuple[list[Any], dict[str, Any]]

# How PyTorch's own functions, which have no signature, say that arguments do not fit.
_TORCH_MISFIT = re.compile(
    r"invalid combination of arguments|unexpected keyword argument|positional arguments? but"
    r"|missing \d+ required|got multiple values|takes no (keyword )?arguments"
    r"|argument '\w+'[^'\n]* must be|Overloaded torch operator"
    r"|expected at most \d+ argument|is missing value for argument|Unknown keyword argument"
    r"|unbound method .* needs an argument"
)
# How a device, or the lack of one, shows. Most of these come as a plain RuntimeError.
_DEVICE_FAULT = re.compile(
    r"\b(CUDA|HIP|NPU|XPU|cuDNN)( driver| runtime)? error|Triton Error \[|\bcudaError[A-Z]|\bCUDA_ERROR_"
    r"|illegal (memory access|instruction)|misaligned address|device-side assert|unspecified launch failure"
    r"|(ai ?core|vector core|aicpu) (exception|error|timeout)|stream synchronize failed"
    r"|not compiled with \w+ enabled|no NVIDIA driver|No \w+ GPUs are available",
    re.IGNORECASE,
)
_SYNONYMS = {"self": "input", "input": "self"}


class MisfitError(TypeError):
    """The arguments fit the function in no way, so it never ran."""


def is_fault(error: BaseException) -> bool:
    """Whether it shows a mistake in the function, the call or the device, and so refuses nothing."""
    mistakes = NameError | AttributeError | ImportError | SyntaxError | OSError | RecursionError | MisfitError
    if not isinstance(error, Exception) or isinstance(error, mistakes):
        return True
    return bool(_DEVICE_FAULT.search(str(error)))


def forms_of(arguments: Arguments) -> Iterator[Form]:
    """Every named argument by keyword, and then ever more of the first ones by position."""
    for count in range(len(arguments) + 1):
        if count > 0 and not arguments[count - 1][0]:
            continue  # the same as the last
        positional = [value for i, (name, value) in enumerate(arguments) if i < count or not name]
        named = [(name, value) for name, value in arguments[count:] if name]
        if len(dict(named)) < len(named):
            continue
        # An absent argument takes its default if it has one.
        fewer = list(positional)
        while fewer and fewer[-1] is None:
            fewer.pop()
        present = {name: value for name, value in named if value is not None}
        yield fewer, present
        if len(fewer) + len(present) < len(arguments):
            yield positional, dict(named)


def _signature_of(function: Function) -> inspect.Signature | None:
    called = function if isinstance(function, type) else getattr(function, "forward", function)
    try:
        return inspect.signature(called)
    except (TypeError, ValueError):
        return None


def call_in_first_form(function: Function, forms: Sequence[Form]) -> Any:
    """That fits. A function without a signature shows that only when it is called."""
    signature = _signature_of(function)
    misfit: Exception | None = None
    for positional, named in forms:
        try:
            if signature is not None:
                signature.bind(*positional, **named)
        except TypeError as error:
            misfit = misfit or error
            continue
        try:
            return function(*positional, **named)
        except (TypeError, RuntimeError) as error:
            if not (_is_open(signature) and _TORCH_MISFIT.search(str(error))):
                raise
            misfit = misfit or error
    raise MisfitError(f"the case's arguments do not fit {getattr(function, '__name__', function)}: {misfit}")


def _is_open(signature: inspect.Signature | None) -> bool:
    return signature is None or any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())


def _renamed(arguments: Arguments, known: Collection[str]) -> Arguments:
    """`input` and `self` stand for each other."""
    given = {name for name, _ in arguments}
    swaps = {a: b for a, b in _SYNONYMS.items() if a not in known and b in known and b not in given}
    return [(swaps.get(name or "", name), value) for name, value in arguments]


def _forms_for(signature: inspect.Signature, arguments: Arguments) -> Iterator[Form]:
    """Those in which no name that the function knows fills another of its parameters."""
    kinds = {name: each.kind for name, each in signature.parameters.items()}
    places = [name for name, kind in kinds.items() if kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD]
    known = places + [name for name, kind in kinds.items() if kind is inspect.Parameter.KEYWORD_ONLY]
    arguments = _renamed(arguments, known)
    present = [(name, value) for name, value in arguments if value is not None or not name]
    for each in (arguments, present):  # the function may lack a parameter that the case leaves absent
        labels = [(name, None if value is None else name or "") for name, value in each]
        for form, (names, _) in zip(forms_of(each), forms_of(labels), strict=True):
            if all(name not in known or places[i : i + 1] == [name] for i, name in enumerate(names)):
                yield form
    named = {name: value for name, value in present if name in known}
    others = [value for name, value in present if name not in known]
    free = [name for name in places if name not in named]
    fits = len(others) <= len(free) and len(named) + len(others) == len(present)
    yield ([], named | dict(zip(free, others, strict=False))) if fits else (others, named)


def _forms_for_torch(arguments: Arguments) -> Iterator[Form]:
    """Its functions have no signature. They say `input`, and its methods take `self` first, by position."""
    yield next(forms_of(_renamed(arguments, ["input"])))
    receiver = next((i for i, (name, _) in enumerate(arguments) if name in _SYNONYMS), 0)
    if receiver > 0 and all(name for name, _ in arguments):
        rest = [*arguments[:receiver], *arguments[receiver + 1 :]]
        yield next(forms_of([(None, arguments[receiver][1]), *rest]))
    yield from forms_of(arguments)


def call(function: Function, arguments: Arguments) -> Any:
    signature = _signature_of(function)
    forms = _forms_for_torch(arguments) if signature is None else _forms_for(signature, arguments)
    return call_in_first_form(function, list(forms))
