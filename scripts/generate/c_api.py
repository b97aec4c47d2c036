"""The operators' typed C functions, and their header. clang-format lays them out."""

import textwrap
from pathlib import Path
from typing import NamedTuple

from scripts.generate.declarations import CONSTANTS, ROOT, Operator, Parameter, read_operators

COLUMNS = 107  # .clang-format's limit, less the end of a comment
BY_HAND = ("cond_take", "unique")  # in operators_extra.h, since they take attributes from their outputs
NOTICE = "/* Written by `make generate`, from the declarations in src/ops/. Do not edit. */\n"

HEADER = """/* The operators. Callers own every output. A call that is refused writes nothing, and
 * osm_last_error() names the argument. docs/operators.md adds the dtypes and defaults.
 * An osm_value is a number of any kind, such as (osm_value){OSM_VALUE_REAL, .as.real = 0.5}. */
#ifndef OPSMITH_OPERATORS_H
#define OPSMITH_OPERATORS_H

#include <stdbool.h>

#include "opsmith/operators_extra.h"
#include "opsmith/registry.h"

#ifdef __cplusplus
extern "C" {
#endif
%s
#ifdef __cplusplus
}
#endif

#endif
"""

# For each kind of attribute that is one C value: its type, and its member of osm_value.
SCALARS = {
    "INT": ("int64_t", "i"),
    "UINT": ("uint64_t", "u"),
    "REAL": ("double", "real"),
    "STRING": ("const char *", "string"),
    "DTYPE": ("osm_dtype", "dtype"),
}


class Spelling(NamedTuple):
    """How a parameter is written in the prototype, in the call of osm_op_call, and in the comment."""

    declared: str
    passed: str
    name: str
    note: str = ""


def attribute_spelling(parameter: Parameter) -> Spelling:
    name, kind = parameter.name, parameter.kind_name
    may_be_absent = parameter.has("OPTIONAL") and parameter.default.kind == CONSTANTS["VALUE_NONE"]
    if kind == "NUMBER":
        return Spelling(f"osm_value {name}", name, name, " May be of kind OSM_VALUE_NONE." * may_be_absent)
    if kind == "INTS":
        items, count = f"{name.removesuffix('s')}s", f"{name.removesuffix('s')}_count"
        tag = (
            f"{items} || {count} > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE" if may_be_absent else "OSM_VALUE_INTS"
        )
        note = " NULL, with a count of 0, leaves it out." * may_be_absent
        return Spelling(
            f"const int64_t *{items}, size_t {count}",
            f"{{{tag}, .as.ints = {{{items}, {count}}}}}",
            items,
            note,
        )
    c_type, member = ("bool", "i") if parameter.has("BOOLEAN") else SCALARS[kind]
    if not may_be_absent:
        return Spelling(f"{c_type} {name}", f"{{OSM_VALUE_{kind}, .as.{member} = {name}}}", name)
    tag = f"{name} ? OSM_VALUE_{kind} : OSM_VALUE_NONE"
    note = f" May be {'OSM_NO_DTYPE' if kind == 'DTYPE' else 'NULL'}."
    if kind in ("STRING", "DTYPE"):
        return Spelling(f"{c_type} {name}", f"{{{tag}, .as.{member} = {name}}}", name, note)
    return Spelling(f"const {c_type} *{name}", f"{{{tag}, .as.{member} = {name} ? *{name} : 0}}", name, note)


def spelling(parameter: Parameter) -> Spelling:
    name = parameter.name
    if parameter.plays("ATTRIBUTE"):
        return attribute_spelling(parameter)
    if parameter.has("LIST"):
        count = f"{name.removesuffix('s')}_count"
        return Spelling(f"const osm_tensor *const *{name}, size_t {count}", f"{name}, {count}", name)
    if parameter.has("VIEW"):
        return Spelling(f"osm_tensor *{name}", name, name, " It is filled in, and may be the input.")
    notes = {
        "NUMBER": " May be an osm_number.",
        "OPTIONAL": " May be NULL.",
        "IN_PLACE": " May be exactly an input.",
    }
    note = "".join(text for flag, text in notes.items() if parameter.has(flag))
    return Spelling(
        f"const osm_tensor *{name}", "(osm_tensor *)" * parameter.plays("OUTPUT") + name, name, note
    )


def signature(op: Operator) -> list[Parameter]:
    """An operator whose name ends in an underscore writes to its first input."""
    return op.parameters + op.outputs * (not op.name.endswith("_"))


def prototype(op: Operator) -> str:
    declared = ", ".join(spelling(each).declared for each in signature(op))
    return f"osm_status osm_{op.name}(const osm_context *context, {declared})"


def declaration(op: Operator) -> str:
    def filled(text: str, first: str, rest: str) -> str:
        return textwrap.fill(
            text, COLUMNS, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )

    lines = [filled(op.summary, "/* ", " * "), filled(op.details, " * ", " * ") or " *"]
    for each in signature(op):
        lines.append(
            filled(f"{spelling(each).name}: {each.summary}{spelling(each).note}", " *   ", " *     ")
        )
    return "\n" + "\n".join(lines) + f" */\nOSM_API OSM_NODISCARD {prototype(op)};\n"


def definition(op: Operator) -> str:
    def array(c_type: str, items: list[str]) -> str:
        return f"({c_type}[]){{{', '.join(items)}}}, {len(items)}" if items else "NULL, 0"

    inputs = [spelling(each).passed for each in op.parameters if each.plays("INPUT")]
    attributes = [spelling(each).passed for each in op.parameters if each.plays("ATTRIBUTE")]
    outputs = [spelling(each).passed for each in op.outputs]
    if any(each.has("LIST") for each in op.parameters[1:]):
        raise SystemExit(f"{op.name} has a list after another input, so its function must be written by hand")
    arguments = [
        inputs[0] if op.parameters[0].has("LIST") else array("const osm_tensor *const", inputs),
        array("const osm_value", attributes),
        array("osm_tensor *const", [f"(osm_tensor *){inputs[0]}"] if op.name.endswith("_") else outputs),
    ]
    return (
        f"\n{prototype(op)} {{\nreturn osm_op_call(context, &osm_op_{op.name}, {', '.join(arguments)});\n}}\n"
    )


def files(library: Path) -> dict[Path, str]:
    operators = [op for op in read_operators(library) if op.name not in BY_HAND]
    return {
        ROOT / "include/opsmith/operators.h": NOTICE + HEADER % "".join(map(declaration, operators)),
        ROOT / "src/ops/call/functions.c": NOTICE
        + '#include "ops/call/op.h"\n'
        + "".join(map(definition, operators)),
    }
