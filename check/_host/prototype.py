"""Cases from REG_OP prototypes."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from . import reg_op
from .drawing import Shapes
from .generating import MOST_CASES, Case, Wishes, as_json, flat, warn
from .loading import CannotError
from .reg_op import Parameter, Prototype

# How `opsmith ops` begins to describe what an attribute of each type can stand for.
_TAKES = {
    "Int": "integer|unsigned|number|list of integers|any dtype|int32",
    "Float": "real|number",
    "Bool": "boolean",
    "String": "string",
    "Type": "any dtype|int32",
    "ListInt": "list of integers",
}


@dataclass
class Slot:
    """An input or attribute of one of Opsmith's operators."""

    name: str
    role: str
    takes: str
    parameter: Parameter | None = None

    def suits(self, parameter: Parameter) -> bool:
        if not parameter.is_attribute:
            is_list = self.takes.startswith("list")
            return self.role.startswith("input") and is_list == (parameter.clause == "DYNAMIC_INPUT")
        is_value = self.role.startswith("attribute") or self.takes.startswith("number")
        return is_value and bool(re.match(_TAKES.get(parameter.type, "$"), self.takes))


def _ask(wishes: Wishes, *arguments: object) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run([wishes.command, *map(str, arguments)], capture_output=True, text=True)
    except OSError as error:  # such as a name that is too long for a command line
        raise CannotError(
            f"{wishes.source}: `opsmith {arguments[0]}` could not start: {error.strerror}"
        ) from None


def _slots(prototype: Prototype, wishes: Wishes) -> list[Slot] | None:
    """Of the operator that the prototype describes, if any. They are matched by name, then in order."""
    described = _ask(wishes, "ops", prototype.name)
    if described.returncode != 0:
        return None
    rows = re.findall(r"^  (\w+) +((?:input|attribute)[^:]*): ([^.]*)\.", described.stdout, re.M)
    slots, left = [Slot(*row) for row in rows], list(prototype.arguments)
    for by_name in (True, False):
        for slot in slots:
            suiting = [each for each in left if slot.suits(each) and (each.name == slot.name or not by_name)]
            if suiting and not slot.parameter:
                slot.parameter = suiting[0]
                left.remove(suiting[0])
    unmatched = [each.name for each in left]
    unmatched += [slot.name for slot in slots if not slot.parameter and "optional" not in slot.role]
    if all(each.is_attribute for each in prototype.arguments):
        unmatched.append("its lack of inputs")
    if unmatched:
        signature = described.stdout.splitlines()[0]
        warn(f"{prototype.name} is taken as another operator than {signature}, for {', '.join(unmatched)}")
    return None if unmatched else slots


def _attribute(parameter: Parameter, value: Any) -> Any:
    dtype = (
        "string" if isinstance(value, str) else reg_op.ATTRIBUTE_DTYPES[parameter.type.removeprefix("List")]
    )
    fields = {"name": parameter.name, "type": "attrs" if isinstance(value, list) else "attr", "dtype": dtype}
    if isinstance(value, list) and value:
        return [fields | {"range_values": item} for item in value]
    return fields | {"range_values": value}


def _absent(name: str, type_: str) -> dict[str, Any]:
    return {"name": name, "type": type_, "required": False, "range_values": "default"}


def _dtypes(prototype: Prototype, main: Parameter, wishes: Wishes) -> list[str]:
    dtypes = [dtype for dtype in main.dtypes if dtype in wishes.dtypes or not wishes.dtypes]
    if not dtypes:
        raise CannotError(
            f"{wishes.source}: {main.name} of {prototype.name} has none of the dtypes of --dtype"
        )
    return dtypes


def _fitted(given: Any, slot: Slot, prototype: Prototype, dtype: str, turn: int) -> Any:
    """A sample's argument as the prototype has it. None if it cannot have it."""
    parameter, items = slot.parameter, flat([given] if given else [])
    is_absent = all(item.get("range_values") == "default" for item in items)
    if not parameter:
        return _absent(slot.name, "attr") if is_absent else None
    if parameter.is_attribute and parameter.values and (is_absent or parameter.is_given):
        return _attribute(parameter, parameter.values[turn % len(parameter.values)])
    if is_absent:
        return _absent(parameter.name, "tensor") if parameter.clause == "OPTIONAL_INPUT" else None
    for item in items:
        item["name"] = parameter.name
        if parameter.is_attribute == item["type"].startswith("tensor"):
            return None
        if not parameter.is_attribute and item["dtype"] not in parameter.dtypes:
            if not parameter.dtypes:
                return None
            item["dtype"] = dtype if dtype in parameter.dtypes else parameter.dtypes[0]
            item.get("opsmith", {}).pop("bits", None)
    if not parameter.is_attribute:
        return given
    value = items[0]["range_values"]
    if re.match(_TAKES["Type"], slot.takes):
        return given if any(value in output.dtypes for output in prototype.outputs) else None
    if parameter.type == "Bool":
        return _attribute(parameter, bool(value))
    if parameter.type == "Int":
        return _attribute(parameter, value) if len(items) == 1 and isinstance(value, int) else None
    return None if "opsmith" in items[0] else given  # a complex number


def _valid(cases: list[Case], wishes: Wishes) -> tuple[list[Case], str]:
    """Other dtypes and attributes than a sample's own may break the operator's rules. The text says how."""
    with tempfile.TemporaryDirectory() as folder:
        file, report = Path(folder, "cases.json"), Path(folder, "report.json")
        file.write_text(json.dumps(cases))
        ran = _ask(wishes, "run", file, "--no-shrink", "--json", report)
        if not report.exists():
            raise CannotError(f"the cases of {wishes.source} could not be tried: {ran.stderr.strip()}")
        entries = json.loads(report.read_text())["cases"]
    passed = {entry["id"] for entry in entries if entry["status"] == "passed"}
    breach = next((entry["message"] for entry in entries if entry["id"] not in passed), "")
    return [case for case in cases if case["id"] in passed], breach


def _from_samples(
    prototype: Prototype, slots: list[Slot], wishes: Wishes, count: int, first: int
) -> list[Case]:
    tensors = [slot for slot in slots if slot.parameter and not slot.parameter.is_attribute]
    main = max(tensors, key=lambda slot: "differentiable" in slot.role)
    assert main.parameter
    dtypes = [dtype for dtype in _dtypes(prototype, main.parameter, wishes) if not dtype.startswith("fp8")]
    options = ["--seed", wishes.seed or 0, "--max-elements", wishes.max_elements or 2**18]
    cases: list[Case] = []
    for asked in (2 * count, 8 * count + 64):
        asked = min(asked, MOST_CASES)
        made = _ask(wishes, "gen", prototype.name, "--cases", asked, "--dtype", ",".join(dtypes), *options)
        if made.returncode != 0:
            raise CannotError(f"{wishes.source}: {made.stderr.strip().removeprefix('opsmith: ')}")
        cases = []
        for sample in json.loads(made.stdout):
            given = {flat([each])[0].get("name"): each for each in sample["inputs"] if each}
            dtype = flat([given.get(main.name, {})])[0].get("dtype", "")
            inputs = [_fitted(given.get(slot.name), slot, prototype, dtype, len(cases)) for slot in slots]
            if None not in inputs and given.keys() <= {slot.name for slot in slots}:
                last = max(i for i, slot in enumerate(slots) if slot.parameter)
                cases.append(sample | {"id": first + len(cases), "inputs": inputs[: last + 1]})
        cases, breach = _valid(cases, wishes) if cases else ([], "")
        if len(cases) >= count:
            return cases[:count]
    fitting = f"samples of {prototype.name} are valid with the prototype's dtypes and these attributes"
    fitting += f" ({breach})" if breach else ""
    if not cases:
        raise CannotError(f"{wishes.source}: no {fitting}")
    warn(f"{wishes.source}: only {len(cases)} {fitting}")
    return cases


def _drawn(prototype: Prototype, wishes: Wishes, count: int, first: int) -> list[Case]:
    """A prototype says nothing of shapes, so all tensors of a case get the same."""
    tensors = [each for each in prototype.arguments if not each.is_attribute]
    main = max(tensors, key=lambda each: len(each.dtypes), default=None)
    dtypes = _dtypes(prototype, main, wishes) if main else [""]
    dice, shapes = Random(wishes.seed or 0), Shapes(most=wishes.max_elements or 2**18)

    def argument(parameter: Parameter, dtype: str, shape: list[int] | None) -> Any:
        if parameter.is_attribute:
            return _attribute(parameter, dice.choice(parameter.values))
        if parameter.clause == "OPTIONAL_INPUT" and (not parameter.dtypes or dice.random() < 0.25):
            return _absent(parameter.name, "tensor")
        is_list = parameter.clause == "DYNAMIC_INPUT"
        tensor = {
            "name": parameter.name,
            "type": "tensors" if is_list else "tensor",
            "dtype": dtype if dtype in parameter.dtypes else Random(str(shape)).choice(parameter.dtypes),
            "shape": shape,
            "range_values": [-5, 5],
        }
        return [tensor] * dice.randint(1, 4) if is_list else tensor

    cases = []
    for turn in range(count):
        shape = shapes.draw(dice)
        inputs = [argument(each, dtypes[turn % len(dtypes)], shape) for each in prototype.arguments]
        cases.append(
            {"id": first + turn, "name": prototype.name, "aclnn_name": prototype.name, "inputs": inputs}
        )
    return cases


def _give_attributes(prototypes: list[Prototype], wishes: Wishes) -> None:
    attributes = [(op.name, each) for op in prototypes for each in op.arguments if each.is_attribute]
    for option in wishes.attributes:
        name, equals, text = (part.strip() for part in option.partition("="))
        meant = [each for op, each in attributes if name in (each.name, f"{op}.{each.name}")]
        if not equals or not meant:
            names = ", ".join(dict.fromkeys(each.name for _, each in attributes)) or "none"
            raise CannotError(
                f"--attr {option}: expected NAME=VALUE; the attributes of {wishes.source}: {names}"
            )
        for each in meant:
            try:
                value = reg_op.value_of(text, each.type)
            except ValueError as error:
                raise CannotError(f"--attr {option}: {error}") from None
            each.values = [*each.values, value] if each.is_given else [value]
            each.is_given = True


def cases_from(wishes: Wishes) -> list[Case]:
    prototypes = reg_op.read(wishes.source)
    count = wishes.cases or 200
    if count * len(prototypes) > MOST_CASES:
        raise CannotError(f"{len(prototypes)} prototypes would give over {MOST_CASES} cases; lower --cases")
    _give_attributes(prototypes, wishes)
    known = [(prototype, _slots(prototype, wishes)) for prototype in prototypes]
    problems = []
    for prototype, slots in known:
        for each in prototype.arguments:
            if each.clause in ("INPUT", "DYNAMIC_INPUT") and not each.dtypes:
                problems.append(f"{each.name} of {prototype.name} has no dtype that a case file can have")
            if each.is_attribute and not each.values and not slots:
                problems.append(f"{prototype.name} needs --attr {each.name}=VALUE ({each.type})")
    if problems:
        raise CannotError(f"{wishes.source}: {'; '.join(problems)}")
    cases: list[Case] = []
    for prototype, slots in known:
        first = cases[-1]["id"] + 1 if cases else 0
        if slots:
            cases += _from_samples(prototype, slots, wishes, count, first)
        else:
            cases += _drawn(prototype, wishes, count, first)
    return [as_json(case) for case in cases]
