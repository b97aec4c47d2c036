"""YAML as plain data, and checked access to it whose complaints name the key."""

import difflib
import math
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import yaml

from .generating import MOST_DIGITS, text_of
from .loading import CannotError

# With aliases written out.
MOST_NODES = 200_000
MOST_CHARACTERS = 10_000_000
MOST_LEVELS = 100

_CORE = "tag:yaml.org,2002:"
# The tags of plain data, and what each can stand on. Unless they are keys, << and = are text.
_KINDS: dict[str, type[yaml.Node]] = {
    **dict.fromkeys(["str", "int", "float", "bool", "null", "timestamp", "merge", "value"], yaml.ScalarNode),
    "seq": yaml.SequenceNode,
    "map": yaml.MappingNode,
}
_NAMES = {yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list", yaml.MappingNode: "a mapping"}


class _Loader(yaml.SafeLoader):
    """Reads 1e-6 as a number, 010 as ten, and a date or 1:30 as text, as YAML 1.2 does and 1.1 does not."""

    def peek(self, index: int = 0) -> str:
        """YAML lets a tab separate tokens, and PyYAML does not. The text of values is read elsewhere."""
        character: str = super().peek(index)
        return " " if character == "\t" else character

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and ":" in value:
            return f"{_CORE}str"
        return super().resolve(kind, value, implicit)

    def converted(self, node: yaml.ScalarNode) -> Any:
        """An integer, a real or a truth value. An explicit tag can ask for one from any text."""
        text, tag = node.value, node.tag.removeprefix(_CORE)
        if len(text) <= MOST_DIGITS and ":" not in text:
            with suppress(ValueError, LookupError):
                is_decimal = tag == "int" and re.fullmatch(r"[-+]?\d+", text)
                return int(text) if is_decimal else yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        fault = f"has over {MOST_DIGITS} characters" if len(text) > MOST_DIGITS else "is not valid"
        raise yaml.MarkedYAMLError(problem=f"the {tag} {text!r:.60} {fault}", problem_mark=node.start_mark)


# No digit can match in two ways, which would take quadratic time.
_Loader.add_implicit_resolver(
    f"{_CORE}float", re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"), list("-+.0123456789")
)
for _tag in ("int", "float", "bool"):
    _Loader.add_constructor(_CORE + _tag, _Loader.converted)
for _tag in ("timestamp", "merge", "value"):
    _Loader.add_constructor(_CORE + _tag, lambda _, node: node.value)


def _check(root: yaml.Node, path: str) -> None:
    """Follows aliases, so that it also stops at one that contains itself."""

    def refuse(node: yaml.Node, cause: str) -> NoReturn:
        raise CannotError(f"{path}:{node.start_mark.line + 1}: {cause}")

    waiting, count, characters = [(root, 1)], 0, 0
    while waiting:
        node, level = waiting.pop()
        if not node.tag.startswith(_CORE) or _KINDS.get(node.tag.removeprefix(_CORE)) is not type(node):
            refuse(node, f"{_NAMES[type(node)]} cannot have the tag {node.tag.replace(_CORE, '!!'):.60}")
        if isinstance(node, yaml.MappingNode):
            keys: set[str] = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in keys and key.value != "<<":
                    refuse(key, f"the key {key.value} is repeated")
                keys.add(key.value)
            waiting += ((each, level + 1) for pair in node.value for each in pair)
        elif isinstance(node, yaml.SequenceNode):
            waiting += ((each, level + 1) for each in node.value)
        elif "\ufffd" in node.value:
            refuse(node, "the text is not in UTF-8")
        else:
            characters += len(node.value)
        count += 1
        for amount, most, unit in (
            (count + len(waiting), MOST_NODES, "values"),
            (characters, MOST_CHARACTERS, "characters"),
            (level, MOST_LEVELS, "levels"),
        ):
            if amount > most:
                refuse(node, f"with its aliases written out, the file has over {most} {unit}")


@dataclass
class Place:
    """A value of the file. An empty one is None, and counts as absent."""

    value: Any
    file: str
    key: str = ""

    def refuse(self, cause: str) -> NoReturn:
        raise CannotError(f"{self.file}: {self.key or 'the file'} {cause}")

    def expected(self, what: str) -> NoReturn:
        self.refuse(f"is {'missing' if self.value is None else f'{self.value!r:.60}'}; expected {what}")

    def __getitem__(self, key: str) -> "Place":
        return Place((self.value or {}).get(key), self.file, f"{self.key}.{key}".lstrip("."))

    def __bool__(self) -> bool:
        return self.value is not None

    def otherwise(self, default: Any) -> "Place":
        return self if self else Place(default, self.file, self.key)

    def mapping(self, keys: Collection[str]) -> "Place":
        if self and not isinstance(self.value, dict):
            self.expected(f"a mapping with keys among {', '.join(keys)}")
        for key in self.value or ():
            if key not in keys:
                near = difflib.get_close_matches(str(key), keys, 1)
                self[str(key)].refuse(f"is an unknown key; expected {', '.join(near or keys)}")
        return self

    def items(self, count: int | None = None) -> list["Place"]:
        values = self.otherwise([]).value
        if not isinstance(values, list) or count not in (None, len(values)):
            self.expected("a list" if count is None else f"a list of {count}")
        return [Place(value, self.file, f"{self.key}[{i}]") for i, value in enumerate(values)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.expected("text, in quotes if it looks like anything else" if self else "text")
        return self.value

    def truth(self, default: bool) -> bool:
        word = str(self.otherwise(default).value).lower()
        if word not in ("true", "false", "1", "0"):
            self.expected("true or false")
        return word in ("true", "1")

    def number(self, least: float = -math.inf) -> int | float:
        """It may be quoted."""
        if type(self.value) in (int, float, str) and len(str(self.value)) <= MOST_DIGITS:
            for kind in (int, float):
                with suppress(ValueError):
                    number: int | float = kind(str(self.value))
                    if least <= number and abs(number) <= sys.float_info.max:
                        return number
        self.expected("a finite number" + (f" from {least}" if least > -math.inf else ""))

    def integer(self, least: int, most: int) -> int:
        with suppress(CannotError):
            number = self.number(least)
            if number <= most and number == int(number):
                return int(number)
        self.expected(f"an integer from {least} to {most}")


def read(path: str) -> Place:
    text = text_of(path)
    if tab := re.search(r"^ *\t[ \t]*[^\s#]", text, re.M):  # its width, and so the nesting, would be a guess
        number = text.count("\n", 0, tab.start()) + 1
        raise CannotError(f"{path}:{number}: the line is indented with a tab; indent with spaces")
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            raise CannotError(f"{path} is empty")
        _check(root, path)
        return Place(loader.construct_document(root), path)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CannotError(f"{path}{line}: {error.context or 'in YAML'}: {error.problem}") from None
    except RecursionError:
        raise CannotError(f"{path} is nested too deeply") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise CannotError(f"{path} is not YAML: {str(error).splitlines()[0]}") from None
