import json
import math
import re
from collections import Counter

import pytest

CLEAN = """\
name: my_op
dtype_numbers: 20
extra_numbers: 0
standard: {acc: {mixed_tolerance_bm: {fp32_rtol: 0.000001}}}
inputs:
  - name: x
    type: tensor
    dtypes: {values: [fp16, fp32]}
    shapes: {dim_numbers: {values: [2]}, dim_values: {values: [[1, 3], [50, 60]]}}
  - name: y
    type: tensor
    dtypes: {values: [fp16, fp32]}
    shapes: {dim_values: [{values: [[1, 3]]}, {range: [16, 48], step: 16}]}
  - name: eps
    type: attr
    dtypes: {values: [float]}
    ranges: {valid: {values: [0.00001, [1, 2], 9], weights: [1, 1, 0]}}
  - name: axes
    type: attrs
    dtypes: {values: [int]}
    tuple_numbers: {values: [2, 3]}
    ranges: {valid: {values: [[0, 1]]}}
"""
GENERATORS = """\
import random
from atk.case_generator.generator.base_generator import CaseGenerator
from atk.case_generator.generator.generate_types import GENERATOR_REGISTRY
from atk.configs.case_config import CaseConfig

@GENERATOR_REGISTRY.register("hook")
class Hook(CaseGenerator):
    def after_case_config(self, case):
        print("noise")
        case.name = f"{self.index} {random.random()} {set('abcdefgh')}"
        case.inputs[0].shape = (self.index, 1 // (4 - self.index))
        return case

@GENERATOR_REGISTRY.register("whole")
class Whole(CaseGenerator):
    def __init__(self, config):
        super().__init__(config)
        self.length = 3

    def generate(self):
        self.index += 1
        x = {"type": "tensor", "dtype": "fp32", "shape": [self.index]}
        return CaseConfig(name=self.config.name, inputs=[x])
"""


@pytest.fixture
def gen(command, tmp_path):
    """Returns the cases, or the message of a refusal."""

    def run(design, *options, status=0):
        (tmp_path / "d.yaml").write_bytes(design if isinstance(design, bytes) else design.encode())
        (tmp_path / "g.py").write_text(GENERATORS)
        result = command("gen", "d.yaml", *options, status=status)
        return result.stderr if status else json.loads(result.stdout)

    return run


def test_choosers(gen):
    x, y, eps, axes = zip(*(case["inputs"] for case in gen(CLEAN)), strict=True)
    assert Counter(each["dtype"] for each in x) == {"fp16": 20, "fp32": 20}
    assert {each["shape"][0] >= 50 for each in x} == {False, True}  # one pool for both axes
    assert [set(sizes) for sizes in zip(*(each["shape"] for each in y), strict=True)] == [
        {1, 2, 3},
        {16, 32, 48},
    ]
    assert {1 <= each["range_values"] <= 2 or each["range_values"] for each in eps} == {True, 1e-5}
    assert {len(each) for each in axes} == {2, 3}
    assert {(item["name"], item["range_values"]) for each in axes for item in each} == {
        ("axes", 0),
        ("axes", 1),
    }


def test_a_file_as_people_save_it_gives_the_same_cases(gen):
    typed = CLEAN.replace("0.000001", "1e-6").replace("0.00001", "1e-5").replace("20", '"20"')
    typed = typed.replace("{values: [fp16, fp32]}", "*d").replace("*d", "&d {values: [fp16, fp32]}", 1)
    typed = typed.replace("type: ", "type:\t").replace("tensor\n", "tensor\t# a tensor\n\t\n\t# more\n")
    saved = b"\xef\xbb\xbf# \xd6\xd0\n" + f"aclnn_name:\n{typed}    boundary:\n".encode()
    assert gen(saved.replace(b"\n", b"\r\n")) == gen(CLEAN) != gen(CLEAN, "-s", "1")


def test_options_boundaries_and_quotas(gen):
    options = ["--cases", "30", "-en", "all", "--dtype", "fp32", "--max-elements", "120"]
    cases = gen(CLEAN + "shape_distributions: [[100, 1.0]]", *options)
    x = [case["inputs"][0] for case in cases]
    assert [case["is_boundary"] for case in cases] == [False] * 23 + [True] * 7
    assert all(each["dtype"] == "fp32" and 100 <= math.prod(each["shape"]) <= 120 for each in x[:23])
    assert 0 in x[23]["shape"]
    assert [each["shape"] for each in x[25:28]] == [[], [1, 1], [1, 120]]
    assert [x[i]["range_values"] for i in (24, 28, 29)] == [["inf"], ["-inf"], ["nan"]]


def test_generators(gen):
    hooked = [CLEAN + "generate: hook", "-p", "g.py"]
    cases = gen(*hooked, "--cases", "3")
    assert [case["inputs"][0]["shape"] for case in cases] == [[1, 0], [2, 0], [3, 1]]
    assert cases == gen(*hooked, "--cases", "3")
    assert re.search(r"hook failed on case 3: ZeroDivisionError.*g\.py:11", gen(*hooked, status=2))
    cases = gen(CLEAN + "generate: whole", "-p", "g.py", "--max-elements", "2")
    assert [(case["id"], case["name"], case["inputs"][0]["shape"]) for case in cases] == [
        (0, "my_op", [1]),
        (1, "my_op", [2]),
    ]


def test_the_documented_design_runs(gen, root, tmp_path, report):
    section = (root / "docs/cases.md").read_text().split("### From a design file")[1]
    design, generator = re.findall(r"```\w+\n(.*?)```", section, re.S)[:2]
    (tmp_path / "same.py").write_text(generator)
    cases = gen(design, "-p", "same.py", "-en", "all", "--max-elements", "2000")
    assert [entry["status"] for entry in report(cases, status=0)] == ["passed"] * 34


ALIASES = "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dim_numbers", "dim_number", "inputs[0].shapes.dim_number is an unknown key; expected dim_numbers"),
        ("{values: [int]}", "[int]", "inputs[3].dtypes is ['int']; expected a chooser"),
        ("[50, 60]", "[60, 50]", "dim_values.values[1] is [60, 50]"),
        ("[[1, 3], [50, 60]]}", "[9]}, max_length: 80", "inputs[0].shapes gives no shape of at most 80"),
        ("[16, 48]", "[16, 1e15]", "does not have from 1 to 4096 values"),
        ("dtype_numbers: 20", "dtype_numbers: 99999", "ask for 199998 cases"),
        ("inputs:", "shape_distributions: [[4000, 0.5]]\ninputs:", "for shape_distributions, at least 4000"),
        (
            "inputs:",
            "generate: mine\ninputs:",
            "names mine, which no plug-in registers; pass its file with -p",
        ),
        ("inputs:", "name: again\ninputs:", "d.yaml:5: the key name is repeated"),
        ("inputs:", ALIASES + "inputs:", "with its aliases written out"),
        ("    type: attrs", "\ttype: attrs", "d.yaml:19: the line is indented with a tab"),
        ("my_op", "!!python/name:os.getcwd", "d.yaml:1: a single value cannot have the tag !!python/name:os"),
    ],
    ids=range(12),
)
def test_a_wrong_design_is_refused_with_its_cause(gen, old, new, message):
    assert message in gen(CLEAN.replace(old, new), status=2)
