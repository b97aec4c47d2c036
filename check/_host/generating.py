"""`opsmith gen`, for the forms that are read in Python."""

import argparse
import codecs
import json
import math
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from . import atk
from .loading import CannotError, explained

Case = dict[str, Any]
MOST_CASES = 100_000
MOST_DIGITS = 1000  # of a number. Python converts integers to and from text in quadratic time


@dataclass
class Wishes:
    """The command's options. None where one was not given."""

    source: str
    command: str  # the path of the opsmith command
    seed: int | None
    cases: int | None
    max_elements: int | None
    dtypes: list[str]  # by Opsmith's names, such as fp16. None given means all
    plugins: list[str]
    attributes: list[str]  # NAME=VALUE
    dtype_numbers: int | None
    extra_numbers: str | None


def warn(message: str) -> None:
    print(f"opsmith: warning: {message}", file=sys.stderr)


def flat(values: list[Any]) -> list[Any]:
    return [item for each in values for item in (flat(each) if isinstance(each, list) else [each])]


def as_json(value: Any) -> Any:
    """As strict JSON can hold it."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, atk.Config | dict):
        fields = value if isinstance(value, dict) else vars(value)
        return {str(key): as_json(each) for key, each in fields.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    if hasattr(value, "tolist"):
        return as_json(value.tolist())
    raise TypeError(f"a case file cannot hold {value!r:.60}")


def text_of(path: str) -> str:
    """In UTF-8 or, with a BOM, UTF-16. Other bytes become U+FFFD, which does no harm in a comment."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise CannotError(f"{path}: {error.strerror}") from None
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def generate(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser()
    for name in ("form", "source", "command", "extra-numbers"):
        parser.add_argument(f"--{name}")
    for name in ("seed", "cases", "max-elements", "dtype-numbers"):
        parser.add_argument(f"--{name}", type=int)
    for name in ("dtypes", "plugins", "attributes"):
        parser.add_argument(f"--{name}", action="append", default=[])
    options = vars(parser.parse_args(arguments))
    # Whatever a plug-in prints must not get into the file.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        cases_from: Callable[[Wishes], Iterable[Case]]
        cases_from = import_module(f".{options.pop('form')}", __package__).cases_from
        text = ",\n".join(json.dumps(case) for case in cases_from(Wishes(**options)))
    except CannotError as error:
        sys.exit(f"opsmith: {error}")
    except ModuleNotFoundError as error:
        package = "PyYAML" if error.name == "yaml" else explained(error)
        sys.exit(f"opsmith: {sys.executable} lacks a package: {package}; install it, or set OPSMITH_PYTHON")
    with output:
        output.write(f"[\n{text}\n]\n")
