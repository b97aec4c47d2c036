"""YAML as plain data, and checked access to it whose complaints name the key."""

import difflib
import math
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import yaml

from .generating import text_of
from .loading import CannotError

MOST_NODES = 200_000


class _Loader(yaml.SafeLoader):
    """Reads 1e-6 as a number, 010 as ten and a date as text, as YAML 1.2 does and 1.1 does not."""

    def peek(self, index: int = 0) -> str:
        """YAML lets a tab separate tokens, and PyYAML does not. The text of values is read elsewhere."""
        character: str = super().peek(index)
        return " " if character == "\t" else character

    def integer(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if re.fullmatch(r"[-+]?\d+", node.value) else self.construct_yaml_int(node)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"), list("-+.0123456789")
)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.integer)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _check(root: yaml.Node, path: str) -> None:
    """Follows aliases, so that it also stops at one that contains itself."""
    waiting, count = [root], 0
    while waiting:
        node = waiting.pop()
        line = f"{path}:{node.start_mark.line + 1}"
        if isinstance(node, yaml.MappingNode):
            keys: set[str] = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in keys and key.value != "<<":
                    raise CannotError(f"{path}:{key.start_mark.line + 1}: the key {key.value} is repeated")
                keys.add(key.value)
            waiting += (each for pair in node.value for each in pair)
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif "\ufffd" in node.value:
            raise CannotError(f"{line}: the text is not in UTF-8")
        count += 1
        if count + len(waiting) > MOST_NODES:
            raise CannotError(f"{line}: with its aliases written out, the file has over {MOST_NODES} values")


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
        if type(self.value) in (int, float, str):
            for kind in (int, float):
                with suppress(ValueError):
                    number: int | float = kind(str(self.value))
                    if least <= number and abs(number) < 1.8e308:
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
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise CannotError(f"{path} is not YAML: {str(error).splitlines()[0]}") from None
