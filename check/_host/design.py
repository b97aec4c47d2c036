"""Cases from an ATK design file and its generator."""

import copy
import math
import random
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from . import atk, design_file
from .checked_yaml import Place
from .design_file import BOUNDARIES, Design, Input
from .drawing import TENSOR_DTYPES, bits_of, canonical, draw_value
from .generating import MOST_CASES, Case, Wishes, as_json, flat, warn
from .loading import CannotError, explained, load_plugins

MOST_INPUTS = 1_000_000  # in all cases; more would not fit a case file


@dataclass
class Plan:
    """What is settled about a case before it is drawn."""

    dtypes: dict[str, str]  # by the key of the input
    least: int = 0  # elements of the main tensor
    boundary: str | None = None
    special: int = 0  # which of the invalid ranges


class Drawer:
    def __init__(self, design: Design, wishes: Wishes, seed: int) -> None:
        self.design, self.dice = design, random.Random(f"design {seed}")
        self.inputs = [each for group in design.groups.values() for each in group]
        tensors = [each for each in self.inputs if each.shapes]
        self.main = max(tensors or self.inputs, key=lambda each: len(each.dtypes.values))
        for each in tensors:
            self._narrow(each, wishes)
        self.plans = self._plan(wishes)

    def _narrow(self, tensor: Input, wishes: Wishes) -> None:
        assert tensor.shapes
        tensor.shapes.most = min(tensor.shapes.most, wishes.max_elements or tensor.shapes.most)
        wanted = tensor.dtypes.among([canonical(dtype) in wishes.dtypes for dtype in tensor.dtypes.values])
        if wanted.values:
            tensor.dtypes = wanted
        elif wishes.dtypes and tensor is self.main:
            tensor.place["dtypes"].refuse("has none of the dtypes of --dtype")

    def _deck(self, each: Input, count: int) -> list[str]:
        """Without weights, every dtype comes equally often."""
        if each.dtypes.weights:
            return [each.dtypes.pick(self.dice) for _ in range(count)]
        deck = [each.dtypes.values[i % len(each.dtypes.values)] for i in range(count)]
        self.dice.shuffle(deck)
        return deck

    def _boundaries(self) -> list[Plan]:
        """Each kind, in each dtype of the main tensor. The first few already cover the kinds."""
        plans = []
        for turn in range(len(self.main.dtypes.values)):
            dtypes = {e.place.key: e.dtypes.values[turn % len(e.dtypes.values)] for e in self.inputs}
            kinds = []
            for kind in BOUNDARIES:
                counts = (len(each.invalid.values) for each in self.inputs if kind in each.boundaries)
                count = max(counts, default=None)
                if count is not None:
                    kinds += [Plan(dtypes, 0, kind, i) for i in range(count if kind == "has_infnan" else 1)]
            plans += sorted(kinds, key=lambda plan: plan.special)
            if len(plans) > MOST_CASES:
                break
        return plans

    def _plan(self, wishes: Wishes) -> list[Plan]:
        design, kinds = self.design, self._boundaries()
        extra = design.extra_numbers
        if wishes.extra_numbers is not None:
            extra = design_file.extra_numbers(Place(wishes.extra_numbers, wishes.source, "-en"))
        extra = len(kinds) if extra is None or not kinds else extra
        if wishes.cases is None:
            per_dtype = design.dtype_numbers if wishes.dtype_numbers is None else wishes.dtype_numbers
            count = per_dtype * max(len(each.dtypes.values) for each in self.inputs)
        elif wishes.dtype_numbers is None:
            extra = min(extra, wishes.cases // (4 if wishes.extra_numbers is None else 1))
            count = wishes.cases - extra
        else:
            raise CannotError("--cases and -dt both set the number of cases; give one")
        width = sum(each.lengths.ends[1] if each.lengths else 1 for each in self.inputs)
        if count + extra > MOST_CASES or (count + extra) * width > MOST_INPUTS:
            design.place["dtype_numbers"].refuse(
                f"and extra_numbers ask for {count + extra} cases of up to {width} inputs; the limits are "
                f"{MOST_CASES} cases and {MOST_INPUTS} inputs in all"
            )
        floors = [least for least, share in design.quotas for _ in range(round(share * count))]
        floors = (floors + [0] * count)[:count]
        self.dice.shuffle(floors)
        decks = {each.place.key: self._deck(each, count) for each in self.inputs}
        plans = [Plan({key: deck[i] for key, deck in decks.items()}, floors[i]) for i in range(count)]
        return plans + [kinds[i % len(kinds)] for i in range(extra)]

    def _shape(self, each: Input, plan: Plan, dtype: str, aligned: bool | None) -> list[int]:
        assert each.shapes
        least = plan.least if each is self.main else 0
        for _ in range(50):  # the sizes may not allow the wanted alignment
            shape = each.shapes.draw(self.dice, least)
            if shape is None:
                quota = f" and, for shape_distributions, at least {least}" if least else ""
                each.place["shapes"].refuse(f"gives no shape of at most {each.shapes.most} elements{quota}")
            if aligned in (None, _is_aligned(shape, dtype)):
                break
        assert shape is not None
        kind = plan.boundary if plan.boundary in each.boundaries else None
        if kind == "has_empty":
            shape = shape or [0]
            shape[self.dice.randrange(len(shape))] = 0
        elif kind == "has_upper_border":
            shape = [1] * (len(shape) - 1) + [min(2**31 + 1, each.shapes.most)]
        return [] if kind == "has_scalar" else [1] * len(shape) if kind == "has_lower_border" else shape

    def _item(self, each: Input, plan: Plan, index: int) -> dict[str, Any]:
        dtype, values = plan.dtypes[each.place.key], each.valid.pick(self.dice)
        if not each.shapes:
            return each.fields | {"dtype": dtype, "range_values": draw_value(values, dtype, self.dice)}
        if plan.boundary == "has_infnan" and plan.boundary in each.boundaries:
            values = each.invalid.values[plan.special % len(each.invalid.values)]
        shape = self._shape(each, plan, dtype, index % 2 == 0 if each.varies_alignment else None)
        aligned = _is_aligned(shape, dtype) if each.varies_alignment else None
        return each.fields | {"dtype": dtype, "shape": shape, "range_values": values, "align_32B": aligned}

    def _input(self, each: Input, plan: Plan, index: int) -> Any:
        if not each.lengths:
            return self._item(each, plan, index)
        items = [self._item(each, plan, index) for _ in range(each.lengths.integer(self.dice) or 0)]
        if items or each.shapes:
            return items
        return each.fields | {"dtype": plan.dtypes[each.place.key], "range_values": []}  # keeps its name

    def draw(self, index: int) -> atk.CaseConfig:
        plan = self.plans[index % len(self.plans)]
        case = self.design.fields | {"id": index, "is_boundary": plan.boundary is not None, "inputs": []}
        for group, inputs in self.design.groups.items():
            drawn = [self._input(each, plan, index) for each in inputs]
            case[group] = drawn[0] if group == "tensor_input" else drawn
        return atk.CaseConfig(**copy.deepcopy(case))  # a generator may change any part of it


def _is_aligned(shape: list[int], dtype: str) -> bool:
    return math.prod(shape) * bits_of(dtype) % 256 == 0


def _seed_libraries(seed: int) -> None:
    random.seed(seed)
    with suppress(ImportError):
        import_module("numpy.random").seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _generator_class(design: Design, plugins: list[str], seed: int) -> Any:
    if plugins:
        _seed_libraries(seed)  # for what they draw while they are loaded
        load_plugins(plugins)
        _seed_libraries(seed)
    known = {"default": atk.CaseGenerator} | atk.GENERATOR_REGISTRY
    if design.generator not in known:
        others = f" (registered: {', '.join(atk.GENERATOR_REGISTRY)})" if atk.GENERATOR_REGISTRY else ""
        design.place["generate"].refuse(
            f"names {design.generator}, which no plug-in registers{others}; pass its file with -p"
        )
    if design.generator == "default" and plugins and "default" not in atk.GENERATOR_REGISTRY:
        warn(f"{design.place.file} has no generate key that names a generator, so -p changes nothing")
    return known[design.generator]


def _generated(design: Design, drawer: Drawer, generator_class: Any, most: int | None) -> list[Case]:
    cases: list[Case] = []
    stage = "at its start"
    try:
        config = atk.Config(**copy.deepcopy(design.place.value))
        config.opsmith_length, config.opsmith_draw = len(drawer.plans), drawer.draw
        generator = generator_class(config)
        count = min(generator.length, most or generator.length)
        if not 0 < count <= MOST_CASES:
            design.place.refuse(f"gives {count} cases; expected from 1 to {MOST_CASES}")
        for index in range(count):
            kind = drawer.plans[index].boundary if index < len(drawer.plans) else None
            stage = f"on case {index}" + (f", a boundary case that {kind}: false leaves out" if kind else "")
            case = generator.generate()
            if not isinstance(case, atk.CaseConfig):
                raise TypeError(f"it returned {case!r:.60} in place of the case")
            cases.append(as_json(case) | ({"id": index} if case.id is None else {}))
    except CannotError:
        raise
    except (Exception, SystemExit) as error:
        raise CannotError(f"the generator {design.generator} failed {stage}: {explained(error)}") from None
    return cases


def _tensors(case: Case) -> list[dict[str, Any]]:
    inputs = flat([case.get(group) for group in design_file.GROUPS])
    return [each for each in inputs if isinstance(each, dict) and str(each.get("type")).startswith("tensor")]


def _is_wanted(case: Case, wishes: Wishes) -> bool:
    tensors = _tensors(case)
    if wishes.dtypes and not any(canonical(each.get("dtype")) in wishes.dtypes for each in tensors):
        return False
    sizes = ([size for size in flat([each.get("shape")]) if isinstance(size, int)] for each in tensors)
    return all(math.prod(shape) <= (wishes.max_elements or math.inf) for shape in sizes)


def cases_from(wishes: Wishes) -> list[Case]:
    design, seed = design_file.read(wishes.source), 1234 if wishes.seed is None else wishes.seed
    drawer = Drawer(design, wishes, seed)
    cases = _generated(design, drawer, _generator_class(design, wishes.plugins, seed), wishes.cases)
    kept = [case for case in cases if _is_wanted(case, wishes)]
    if len(kept) < len(cases):
        outside = f"{len(cases) - len(kept)} of {len(cases)} cases are outside --dtype or --max-elements"
        if not kept:
            raise CannotError(f"{wishes.source}: after its generator, {outside}")
        warn(f"{wishes.source}: after its generator, {outside}, and are left out")
    # Only now, since generators replace dtypes that are mere placeholders.
    used = {canonical(each["dtype"]) for case in kept for each in _tensors(case) if each.get("dtype")}
    if unknown := sorted(used - TENSOR_DTYPES):
        warn(f"{wishes.source}: dtypes has {', '.join(unknown)}, which Opsmith lacks and cannot run")
    return kept
