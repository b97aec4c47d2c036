"""Calling the function under test, or its reference."""

import inspect
from collections.abc import Sequence

from opsmith.testing._forms import Arguments, Form, Function, MisfitError, call_in_first_form, forms_of
from opsmith.testing._kinds import is_torch_operator


class Callee:
    """A function that stands in for `model`, which is Opsmith's own for the operator, or None.

    Unless the arguments are a declaration's, their names are the file's, and may be the function's too.
    """

    def __init__(self, fn: Function, model: Function | None, is_declared: bool) -> None:
        self.original = self._fn = fn
        self._is_declared = is_declared
        if hasattr(fn, "__wrapped__") and not goes_by_names(fn):
            # A decorator may take other arguments than the signature that it shows.
            self._fn = lambda *positional, **named: fn(*positional, **named)
        self._model = inspect.signature(model) if model else None
        parameters = self._model.parameters.values() if self._model else ()
        self._keywords = {p.name for p in parameters if p.kind is p.KEYWORD_ONLY and _takes(fn, p.name)}

    def _forms(self, arguments: Arguments) -> Sequence[Form]:
        """By position, and then with ever more keywords."""
        positional = [value for name, value in arguments if name not in self._keywords]
        by_keyword = {name: value for name, value in arguments if name and name in self._keywords}
        return [(positional, by_keyword), *sorted(forms_of(arguments), key=lambda form: len(form[1]))]

    def call(self, arguments: Arguments) -> object:
        fn = self.original
        prefers_names = not self._is_declared and (goes_by_names(fn) or _skips_defaults(fn, arguments))
        if arguments and hasattr(fn, "__objclass__"):  # a method's receiver has no keyword
            arguments = [(None, arguments[0][1]), *arguments[1:]]
        forms = list(forms_of(arguments)) if prefers_names else self._forms(arguments)
        try:
            return call_in_first_form(self._fn, forms)
        except MisfitError as misfit:
            if self._lacks_an_argument(arguments):  # then the case is at fault, and this is the refusal
                raise TypeError(*misfit.args) from None
            raise

    def _lacks_an_argument(self, arguments: Arguments) -> bool:
        parameters = self._model.parameters.values() if self._model else ()
        return sum(p.default is p.empty for p in parameters) > len(arguments)


def goes_by_names(fn: Function) -> bool:
    """Whether it is PyTorch's or NumPy's own, to whose parameters the names in case files refer."""
    if hasattr(fn, "_qualified_op_name") or hasattr(fn, "_schema"):
        return str(fn).startswith("aten.")
    origin = getattr(getattr(fn, "__objclass__", fn), "__module__", None) or ""
    return inspect.isroutine(inspect.unwrap(fn)) and origin.partition(".")[0] in ("torch", "numpy")


def _skips_defaults(fn: Function, arguments: Arguments) -> bool:
    """Whether, by position, an argument that names one of its parameters would fill another, optional one."""
    try:
        parameters = inspect.signature(getattr(fn, "forward", fn)).parameters
    except (TypeError, ValueError):
        return False
    return any(
        name in parameters and name != taker.name and taker.default is not taker.empty
        for (name, _), taker in zip(arguments, parameters.values(), strict=False)
    )


def _takes(fn: Function, keyword: str) -> bool:
    try:
        inspect.signature(fn).bind_partial(**{keyword: None})
    except TypeError:
        return False
    except ValueError:  # a builtin may have no signature
        return is_torch_operator(fn)
    return True
