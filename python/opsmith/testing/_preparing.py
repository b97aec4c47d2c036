"""The caller's `prepare`, whose arrays go back to the checker as a case's tensors."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from opsmith._call import tensors
from opsmith.testing._cases import Case
from opsmith.testing._forms import Arguments
from opsmith.testing._kinds import (
    Kind,
    Stored,
    TorchKind,
    dtype_of,
    filled,
    is_array,
    leaves,
    mapped,
    on_host,
    stored_in,
)

Prepare = Callable[[Case, list[Any]], Any]
_Tensor = tuple[str, Any, str, int, bool]  # as python/native/checker/prepared.h reads it

# If prepare makes so many times the elements that it was given, those were only markers.
_MARKER_RATIO = 16
_NUMERIC = re.compile(r"bool|u?int|b?float|complex|[<>][iufc]")


@dataclass
class _Slot:
    """Stands for an array among the prepared arguments."""

    index: int
    kind: Kind | None


def _is_numeric(value: Any) -> bool:
    """Any other array is passed on as it is."""
    return is_array(value) and bool(_NUMERIC.match(dtype_of(value)))


def _outline(arguments: Arguments) -> str:
    """All but the tensors' values and layouts."""
    return repr(mapped(arguments, lambda leaf: leaf.shape if isinstance(leaf, Stored) else leaf))


class Preparation:
    """It is called on the case first, and then on each that is derived from it."""

    def __init__(self, case: Case, prepare: Prepare, kind: Kind) -> None:
        self._case, self._prepare, self.kind = case, prepare, kind
        self._template: Arguments = []
        self._admits: Callable[[Arguments], bool] | None = None

    def __call__(self, arguments: Arguments) -> list[_Tensor] | None:
        """None leaves a derived case out."""
        if self._admits is None:
            made = self._tensors(arguments)
            self._admits = _rule_for_derived(arguments, made)
            return made
        try:
            return self._tensors(arguments) if self._admits(arguments) else None
        except Exception:  # its author did not write it for these inputs
            return None

    def arguments_with(self, copies: list[Stored]) -> Arguments:
        """The latest arguments, around one side's copies of their tensors."""
        made: dict[int, Stored] = {}

        def fill(leaf: Any) -> Any:
            if not isinstance(leaf, _Slot):
                return leaf
            return made.setdefault(leaf.index, replace(copies[leaf.index], kind=leaf.kind))

        return [(name, mapped(value, fill)) for name, value in self._template]

    def _tensors(self, arguments: Arguments) -> list[_Tensor]:
        arrays = {each: self.kind.array(each) for each in stored_in(arguments)}
        prepared = self._prepare(self._case, [filled(value, arrays) for _, value in arguments])
        self.kind.write_back()
        prepared = [prepared] if is_array(prepared) else prepared
        if not isinstance(prepared, list | tuple):
            raise TypeError(
                f"prepare returned a {type(prepared).__name__}; expected a list or tuple of inputs"
            )
        results = _result_numbers(arguments, prepared)
        names = chain((name for name, _ in arguments), repeat(None))
        named = list(zip(names, prepared, strict=False))
        slots: dict[int, _Slot] = {}
        made: list[_Tensor] = []
        for place, (name, value) in enumerate(named):
            asks = any(each.wants_gradient for each in stored_in(arguments[place : place + 1]))
            for array in filter(_is_numeric, leaves(value)):
                if id(array) in slots:
                    continue
                # A tensor stays one, even for a function of NumPy arrays.
                stays = tensors.is_tensor(array) and not isinstance(self.kind, TorchKind)
                slots[id(array)] = _Slot(len(made), TorchKind(array.device) if stays else None)
                host = on_host(array, fp8_as="uint8")
                if min(host.strides, default=0) < 0 and not self.kind.has_negative_strides:
                    host = host.copy()
                made.append(
                    (name or f"input {place}", host, dtype_of(array), results.get(id(array), 0), asks)
                )
        self._template = mapped(named, lambda leaf: slots.get(id(leaf), leaf))
        return made


def _result_numbers(arguments: Arguments, prepared: list[Any] | tuple[Any, ...]) -> dict[int, int]:
    """By id, of the arrays in the places of the arguments that receive the results."""
    order = sorted(
        (t.result, place) for place, each in enumerate(arguments) for t in stored_in(each) if t.result
    )
    places = list(dict.fromkeys(place for _, place in order))
    if max(places, default=-1) >= len(prepared):
        raise TypeError("prepare left out an argument that the case changes in place")
    arrays = filter(_is_numeric, leaves([prepared[place] for place in places]))
    return {id(array): number for number, array in enumerate(arrays, 1)}


def _rule_for_derived(arguments: Arguments, made: list[_Tensor]) -> Callable[[Arguments], bool]:
    """Sizes stay if prepare may have tied something to them: other shapes, or integers such as offsets."""
    given, shapes = [each.shape for each in stored_in(arguments)], [each[1].shape for each in made]
    if sum(map(math.prod, shapes)) > _MARKER_RATIO * sum(map(math.prod, given)):
        return lambda _: False
    if shapes == given and not any("int" in each[2] for each in made):
        return lambda _: True
    outline = _outline(arguments)
    return lambda derived: _outline(derived) == outline
