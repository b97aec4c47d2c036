"""Drawing the shape and the value of one input."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any

Span = tuple[int, int]  # both ends are included

TENSOR_DTYPES = {
    *("bool", "fp16", "bf16", "fp32", "fp64", "complex64", "complex128", "fp8e4m3", "fp8e5m2"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
}
USUAL_SIZES = [*((n, n) for n in (1, 7, 8, 9, 15, 16, 17, 19, 20, 21, 255, 256, 257, 131073)), (1, 1024)]


def canonical(dtype: object) -> str:
    name = str(dtype).lower()
    aliases = {"half": "fp16", "float": "fp32", "double": "fp64", "bfloat16": "bf16"}
    return aliases.get(name, name.replace("float", "fp"))


def bits_of(dtype: str) -> int:
    digits = re.search(r"\d{1,3}", canonical(dtype))
    return int(digits[0]) if digits else 8 if "bool" in dtype.lower() else 64


@dataclass
class Chooser:
    values: list[Any]
    weights: list[float] | None = None  # all positive

    @cached_property
    def _totals(self) -> list[float] | None:
        return list(accumulate(self.weights)) if self.weights else None

    def pick(self, dice: Random) -> Any:
        return dice.choices(self.values, cum_weights=self._totals)[0]

    def among(self, kept: list[bool]) -> "Chooser":
        def keep(items: list[Any]) -> list[Any]:
            return [item for item, is_kept in zip(items, kept, strict=True) if is_kept]

        return Chooser(keep(self.values), self.weights and keep(self.weights))


class Spans(Chooser):
    """Of integers: a span is picked, and then one of its members."""

    @cached_property
    def ends(self) -> Span:
        return min(low for low, _ in self.values), max(high for _, high in self.values)

    def integer(self, dice: Random, least: int = 0, most: int = 2**62) -> int | None:
        low, high = self.pick(dice)
        if high < least or low > most:
            fitting = self.among([high >= least and low <= most for low, high in self.values])
            if not fitting.values:
                return None
            low, high = fitting.pick(dice)
        return dice.randint(max(low, least), min(high, most)) if least <= most else None


@dataclass
class Shapes:
    ranks: Spans = field(default_factory=lambda: Spans([(1, 8)]))
    axes: list[Spans] = field(default_factory=lambda: [Spans(USUAL_SIZES)] * 8)
    most: int = 2**32  # elements

    def draw(self, dice: Random, least: int = 0) -> list[int] | None:
        """Each size leaves room for those yet to come, so even a tight limit seldom needs a second try."""
        for _ in range(1000):
            order = list(range(self.ranks.integer(dice) or 0))
            dice.shuffle(order)
            shape = [1] * len(order)
            while order:
                axis = order.pop()
                taken = math.prod(max(size, 1) for size in shape)
                smallest = taken * math.prod(max(self.axes[other].ends[0], 1) for other in order)
                largest = taken * math.prod(max(self.axes[other].ends[1], 1) for other in order)
                size = self.axes[axis].integer(dice, -(-least // largest), self.most // smallest)
                if size is None:
                    break
                shape[axis] = size
            else:
                if math.prod(shape) >= least:
                    return shape
        return None


def draw_value(candidate: Any, dtype: str, dice: Random) -> Any:
    """The bare value of an attribute or a scalar, from a constant, [v], a pair or a normal distribution."""
    if not isinstance(candidate, list | dict):
        return candidate
    if isinstance(candidate, list) and len(candidate) == 1:
        return candidate[0]
    name = canonical(dtype)
    if isinstance(candidate, dict):
        number = dice.gauss(*(dice.uniform(candidate[key][0], candidate[key][-1]) for key in ("mean", "std")))
        if "bool" in name:
            return dice.random() < 0.5
        if "int" not in name:
            return number
        bits = bits_of(name)
        lowest = 0 if name.startswith("u") else -(2**bits // 2)
        return int(min(max(number, lowest), lowest + 2**bits - 1))
    low, high = candidate
    if "bool" in name or isinstance(low, bool):
        return bool(dice.choice(candidate))
    is_whole = "int" in name or (name == "non_param" and isinstance(low + high, int))
    if is_whole and math.ceil(low) <= high:
        return dice.randint(math.ceil(low), math.floor(high))
    return dice.uniform(low, high)
