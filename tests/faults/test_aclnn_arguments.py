"""What an aclnn entry point receives for numbers, absent inputs, lists and booleans."""

import json
import subprocess

import pytest


def tensor(*shape):
    return {"dtype": "fp32", "shape": shape}


def scalar(dtype, value):
    return {"type": "scalar", "dtype": dtype, "range_values": value}


@pytest.fixture(scope="module")
def echo(root, tmp_path_factory):
    library = tmp_path_factory.mktemp("echo") / "libecho.so"
    source = root / "tests/faults/echo.c"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{root}/aclnn/include", source, "-o", library], check=True)
    return f"aclnn:{library}"


@pytest.mark.parametrize(
    ("name", "inputs", "words"),
    [
        (
            "Clamp",
            [tensor(3), scalar("fp32", 1), scalar("int", 2)],
            "tensor of 3; real 1; integer 2; tensor of 3",
        ),
        ("Clamp", [tensor(3), None, scalar("fp32", 0.5)], "tensor of 3; NULL; real 0.5; tensor of 3"),
        ("Clamp", [tensor(3), tensor(3)], "aclnnClamp takes a number for min"),
        (
            "Cat",
            [[tensor(n) for n in range(1, 7)], scalar("int", -1)],
            "tensor of 5, tensor of 6; -1; tensor of 21",
        ),
        ("ArgMax", [tensor(2, 3), scalar("int", 0), scalar("bool", True)], "tensor of 2; 0; 1; tensor of 1"),
    ],
)
def test_arguments_arrive_and_are_destroyed(command, echo, tmp_path, name, inputs, words):
    (tmp_path / "c.json").write_text(json.dumps([{"aclnn_name": name, "inputs": inputs}]))
    shown = command("run", "c.json", "--target", echo, "--no-shrink", status=1).stdout
    assert words in shown
    assert "\n0 descriptors left" in "\n" + shown
