"""Calling a function on a case's arguments, and telling a refusal from a fault.

opsmith.testing has this file too, by the link _forms.py, so it imports nothing from this folder.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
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
)


class MisfitError(TypeError):
    """The arguments fit the function in no way, so it never ran."""


def is_fault(error: BaseException) -> bool:
    """Whether it shows a mistake in the function or in the call, and so refuses nothing."""
    return not isinstance(error, Exception) or isinstance(
        error, NameError | AttributeError | ImportError | SyntaxError | MisfitError
    )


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


def call_in_first_form(function: Function, forms: Sequence[Form]) -> Any:
    """That fits. A function without a signature shows that only when it is called."""
    try:
        called = function if isinstance(function, type) else getattr(function, "forward", function)
        signature = inspect.signature(called)
    except (TypeError, ValueError):
        signature = None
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


def call(function: Function, arguments: Arguments) -> Any:
    return call_in_first_form(function, list(forms_of(arguments)))
