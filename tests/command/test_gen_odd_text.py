"""Design files and prototypes that are odd or huge. Each gives cases or a message, and never a traceback."""

import json
import os
import subprocess
import sys

import pytest

DESIGN = "name: op\ninputs: [{type: attr, dtypes: {values: [float]}, ranges: {valid: {values: [1]}}}]\n"
PROTOTYPE = "REG_OP(Op).INPUT(x, TensorType({DT_FLOAT})).OP_END_FACTORY_REG(Op)\n"
MILLION = 10**6  # of characters, on which a quadratic reader needs hours

# Reads each design of a JSON list in one process, and prints what came of it.
READER = """
import json, sys
sys.path.insert(0, sys.argv[1])
from _host import design_file, loading
for text in json.load(open("designs.json")):
    with open("d.yaml", "w") as file:
        file.write(text)
    try:
        print(json.dumps(design_file.read("d.yaml").fields))
    except loading.CannotError as error:
        print(json.dumps(str(error)))
"""


def run(*command, cwd):
    """Python before 3.10.7 has no limit on digits. The time-out only ends a reader that hangs."""
    settings = os.environ | {"OPSMITH_PYTHON": sys.executable, "PYTHONINTMAXSTRDIGITS": "0"}
    result = subprocess.run(
        ["timeout", "120", *command], cwd=cwd, env=settings, capture_output=True, text=True
    )
    assert result.returncode in (0, 2), result.stderr[-2000:]
    assert "Traceback" not in result.stderr, result.stderr[-2000:]
    return result


@pytest.fixture
def read(root, tmp_path):
    """For each design, the fields of its cases or the message of its refusal."""

    def read_all(*designs):
        (tmp_path / "designs.json").write_text(json.dumps(designs))
        shown = run(sys.executable, "-B", "-c", READER, root / "check", cwd=tmp_path).stdout
        return [json.loads(line) for line in shown.splitlines()]

    return read_all


def test_any_tag_on_any_node(read):
    tags = "str int float bool null timestamp binary merge value seq map set omap pairs yaml"
    tags = [*(f"!!{tag}" for tag in tags.split()), "!", "!mine", "!<int>"]
    nodes = ["1", "x", "''", "-", "1:2", "[1]", "[]", "[{a: 1}]", "{a: 1}", "{}", "{=: 1}"]
    places = ["outputs: %s", "api: %s", "outputs: {? %s : 1}", "outputs: {<<: %s}"]
    designs = [DESIGN + place % f"{tag} {node}" for tag in tags for node in nodes for place in places]
    results = read(*designs)
    assert len(results) == len(designs)
    assert all(isinstance(each, dict) or each.startswith(("d.yaml:3: ", "d.yaml: ")) for each in results)


def test_a_tag_is_obeyed_or_refused_with_its_line(read):
    expected = {
        "!!seq [!!str 1, !!int '010', !!float 2, !!bool 'no', !!map {}]": ["1", 10, 2.0, False, {}],
        "[1:30, =, <<, 2001-01-01, 1., .5, 1e2, 0x10]": ["1:30", "=", "<<", "2001-01-01", 1, 0.5, 100, 16],
        "!!int [1]": "d.yaml:3: a list cannot have the tag !!int",
        "!!timestamp {a: 1}": "d.yaml:3: a mapping cannot have the tag !!timestamp",
        "!!seq 1": "d.yaml:3: a single value cannot have the tag !!seq",
        "!!bool maybe": "d.yaml:3: in YAML: the bool 'maybe' is not valid",
        "!!int ''": "d.yaml:3: in YAML: the int '' is not valid",
    }
    results = read(*(f"{DESIGN}outputs: {text}" for text in expected))
    assert [each if isinstance(each, str) else each["outputs"] for each in results] == list(expected.values())


NESTS = ", ".join(f"&a{i + 1} {'[' * 90}*a{i}{']' * 90}" for i in range(15))
HUGE = "1" + "0" * 308


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("op", "1" * MILLION + "x", None),
        ("op", "1" + ":1" * 200 + ".5", None),
        ("op", "1" + ":1" * (MILLION // 2), None),
        ("op", "0x" + "f" * MILLION, "has over 1000 characters"),
        ("[1]", f"[{'1' * MILLION}]", "has over 1000 characters"),
        ("[1]", f"['{'1' * 9 * MILLION}']", "expected a finite number"),
        ("[1]", f"[[0, {HUGE}0]]", "expected a finite number"),
        ("values: [1]", f"range: [-{HUGE}, {HUGE}]", "does not have from 1 to 4096 values"),
        ("[float]", "[float, int], weights: [1e308, 1e308]", "whose sum is finite"),
        ("op", f"[&a {'x' * 100_000}{', *a' * 1000}]", "over 10000000 characters"),
        ("op", f"[&a0 1, {NESTS}]", "over 100 levels"),
        ("op", r'"\UFFFFFFFF"', "is not YAML"),
    ],
    ids=range(12),
)
@pytest.mark.extended
def test_huge_things_in_a_design(build, tmp_path, old, new, message):
    (tmp_path / "d.yaml").write_text(DESIGN.replace(old, new))
    result = run(build / "opsmith", "gen", "d.yaml", "--cases", "1", cwd=tmp_path)
    assert message in result.stderr if message else json.loads(result.stdout)[0]["name"] == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("REG_OP(", '"' + r"\"" * MILLION + "\nREG_OP("),
        ("REG_OP(", "/* " * (MILLION // 2) + "REG_OP("),
        ("({DT_", "({" + " " * 2 * MILLION + "DT_"),
        (".INPUT", f".DATATYPE(T, {{{'DT_INT8, ' * 50_000}}})" + '.OUTPUT(y, "T")' * 50_000 + ".INPUT"),
        (".INPUT", ".DATATYPE(T, U)" * 100_000 + " " * 30 * MILLION + ".INPUT"),
    ],
    ids=["open string", "open comments", "spaces", "shared dtypes", "many clauses"],
)
@pytest.mark.extended
def test_huge_things_in_a_prototype(build, tmp_path, old, new):
    (tmp_path / "p.h").write_text(PROTOTYPE.replace(old, new) + PROTOTYPE)
    cases = json.loads(run(build / "opsmith", "gen", "p.h", "--cases", "1", cwd=tmp_path).stdout)
    assert [[each["dtype"] for each in case["inputs"]] for case in cases] == [["fp32"]] * 2


def test_a_prototypes_huge_default_and_name(build, tmp_path):
    gen = build / "opsmith", "gen", "p.h", "--cases", "1"
    (tmp_path / "p.h").write_text(PROTOTYPE.replace(".OP_END", f".ATTR(n, Int, 0x{'f' * 5000}).OP_END"))
    assert json.loads(run(*gen, cwd=tmp_path).stdout)[0]["inputs"][1]["range_values"] == "default"
    (tmp_path / "p.h").write_text(PROTOTYPE.replace("Op", "A" * 3 * MILLION))
    assert "Argument list too long" in run(*gen, cwd=tmp_path).stderr
