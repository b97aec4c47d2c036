"""Case files for operators whose results or validity depend on the data."""

import json

import numpy as np
import pytest


def tensor(dtype, *shape, **fields):
    return {"dtype": dtype, "shape": shape} | fields


def value(number):
    return {"range_values": number}


def write(tmp_path, name, *inputs, **fields):
    (tmp_path / "c.json").write_text(json.dumps([{"name": name, "inputs": inputs} | fields]))


X = tensor("fp32", 3, 8, 2)
MASK = tensor("bool", 8)


@pytest.mark.parametrize(
    ("name", "inputs", "compute"),
    [
        ("compress", [X, MASK, value(1)], lambda x, m: [x[:, m]]),
        ("nonzero", [tensor("bool", 5, 7)], lambda x: [np.argwhere(x)]),
        ("permute", [X, value([2, 0, 1])], lambda x: [x.transpose(2, 0, 1)]),
        ("index_select", [X, value(1), tensor("int32", 9, range_values=[0, 7])], lambda x, i: [x[:, i]]),
        (
            "masked_select_static",
            [tensor("fp32", 99), tensor("bool", 99), value(5)],
            lambda x, m: [x[m][:5], m.sum()],
        ),
        ("sub", [value(2.5), X], lambda x: [2.5 - x]),
        ("clamp", [X, None, tensor("fp32", 2)], lambda x, high: [np.minimum(x, high)]),
        (
            "sum",
            [X, value([1, 2]), value(True)],
            lambda x: [x.astype("f8").sum((1, 2), keepdims=True).astype("f4")],
        ),
        ("cat", [[X] * 6, value(-1)], lambda *xs: [np.concatenate(xs, -1)]),
        (
            "pixel_unshuffle",
            [X, value(2)],
            lambda x: [x.reshape(3, 4, 2, 1, 2).transpose(0, 2, 4, 1, 3).reshape(12, 4, 1)],
        ),
    ],
)
def test_results_from_numpy_pass_and_reversed_ones_fail(command, tmp_path, name, inputs, compute):
    write(tmp_path, name, *inputs)
    command("run", "c.json", "--list", "--save", "work")
    folder = tmp_path / "work/c/0"
    outputs = compute(*map(np.load, sorted(folder.glob("input_*.npy"))))
    for number, output in enumerate(outputs):
        np.save(folder / f"output_{number}.npy", output)
    command("run", "c.json", "--target", "files:work")
    np.save(folder / "output_0.npy", outputs[0][::-1])
    assert "elements are wrong" in command("run", "c.json", "--target", "files:work", status=1).stdout


def test_the_data_decide_whether_a_call_is_valid(command, tmp_path):
    inputs = [X, value(0), tensor("int64", 99, range_values=[0, 3])]
    write(tmp_path, "index_select", *inputs)
    assert "the call was refused" in command("run", "c.json", status=1).stdout
    write(tmp_path, "index_select", *inputs, expected_error_msg="any")
    command("run", "c.json")


def test_gradients_need_a_target_that_has_them(command, build, tmp_path):
    write(tmp_path, "sqrt", X, backward=True)
    command("run", "c.json", "--harden")
    target = f"aclnn:{build}/cann/lib64/libopapi.so"
    assert "the target has no gradients" in command("run", "c.json", "--target", target, status=1).stdout
