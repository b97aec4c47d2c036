"""What an aclnn entry point receives from a case's own argument list."""

import json
import subprocess

import pytest
from outside_cases import HERE, PLUGIN, attr, items, tensor

pytestmark = pytest.mark.extended


def plain(integer, single, real, truth, string):
    numbers = [attr("int", integer), attr("float", single), attr("double", real), attr("attr_bool", truth)]
    return [*numbers, attr("string", string), attr("string", "torch.bfloat16")]


CALLS = [
    ("Plain", plain(2**62 + 1, 0.1, 0.1, True, "mean"), f"{2**62 + 1}; 0.100000001; {0.1:.17g}; 1; mean; 27"),
    ("Plain", plain(-3, 2, "-inf", False, "default"), "-3; 2; -inf; 0; NULL; 27"),
    ("Plain", [*plain(0, 0, 0, 0, "fp16")[:5], attr("string", "fp16", "dtype")], "0; 0; 0; 0; fp16; 1"),
    ("Described", [attr("fp32", 2, type="scalar")], "single 2"),
    ("Described", [attr("fp64", 0.5, type="scalar")], "real 0.5"),
    ("Described", [attr("int64", -7, type="scalar")], "integer -7"),
    ("Described", [attr("bool", True, type="scalar")], "truth 1"),
    ("Described", [attr("fp32", "default", type="scalar")], "NULL"),
    ("Described", [items("int", 4, 5, -6)], "integers to -6"),
    ("Described", [attr("int", [], type="attrs")], "0 integers"),
    ("Described", [items("float", 1, 2.5)], "singles to 2.5"),
    ("Described", [items("bool", False, True)], "truths to 1"),
    ("Described", [items("int", "default")], "NULL"),
    ("Described", [attr("int", "default", type="attrs")], "NULL"),
    ("Described", [[tensor(1), tensor(2)]], "2 tensors, tensor of 1, tensor of 2"),
    ("Described", [attr("fp32", "default", type="tensor")], "NULL"),
    ("Described", [attr("non_param", "x"), tensor(5)], "tensor of 5"),
]


@pytest.mark.parametrize("reference", [["--reference", f"{HERE}/functions.py:first_input"], PLUGIN])
def test_arguments_arrive_and_are_destroyed(command, root, tmp_path, reference):
    source = root / "tests/faults/echo.c"
    compile_ = ["cc", "-shared", "-fPIC", f"-I{root}/aclnn/include", source, "-o", tmp_path / "libecho.so"]
    subprocess.run(compile_, check=True)
    cases = [
        {"id": number, "aclnn_name": name, "api_type": "first_input", "inputs": [tensor(3), *inputs]}
        for number, (name, inputs, _) in enumerate(CALLS)
    ]
    (tmp_path / "c.json").write_text(json.dumps(cases))
    options = ["--target", "aclnn:libecho.so", "--no-shrink", "--json", "r.json"]
    assert "\n0 descriptors left" in command("run", "c.json", *reference, *options, status=1).stdout
    entries = json.loads((tmp_path / "r.json").read_text())["cases"]
    received = [entry["message"].rpartition(": ")[2] for entry in entries]
    assert received == [f"tensor of 3; {words}; tensor of 3" for *_, words in CALLS]
