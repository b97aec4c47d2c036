"""Inputs go out with --save, and outputs come back through --target files:DIR."""

import json

import numpy as np
import pytest


@pytest.fixture
def judged(command, root, tmp_path):
    example = root / "examples" / "cases.json"
    command("run", example, "--list", "--save", "board")

    def judge(case, *outputs):
        folder = tmp_path / "board" / "cases" / str(case)
        assert not list(folder.glob("output_*"))
        for number, output in enumerate(outputs):
            np.save(folder / f"output_{number}.npy", output(*map(np.load, sorted(folder.glob("input_*")))))
        return folder

    def verdict(case, status):
        command(
            "run", example, "--id", str(case), "--target", "files:board", "--json", "r.json", status=status
        )
        return json.loads((tmp_path / "r.json").read_text())["cases"][0].get("message")

    return judge, verdict


@pytest.mark.parametrize(
    ("case", "outputs"),
    [
        (0, [np.sqrt]),
        (0, [lambda x: np.asfortranarray(np.sqrt(x))]),
        (1, [lambda x, mask: np.extract(*np.broadcast_arrays(mask, x))]),
        (3, [lambda x, mask: x[mask > 2.5], lambda x, mask: np.flatnonzero(mask > 2.5).astype("int32")]),
        (4, [lambda x: x[..., 2]]),
        (5, []),
    ],
)
def test_right_outputs_pass(judged, case, outputs):
    judge, verdict = judged
    judge(case, *outputs)
    verdict(case, 0)


@pytest.mark.parametrize(
    ("case", "outputs", "words"),
    [
        (0, [], "output_0.npy: No such file"),
        (0, [np.abs], "elements are wrong"),
        (0, [lambda x: np.sqrt(x).T], "its shape is [33,64]; expected [64,33]"),
        (0, [lambda x: np.sqrt(x).astype("float32")], "its dtype is <f4"),
        (0, [lambda x: np.sqrt(x).astype(">f2")], "its dtype is >f2"),
        (1, [lambda x, mask: np.extract(*np.broadcast_arrays(mask, x))[:-1]], "count is"),
    ],
)
def test_wrong_outputs_say_why(judged, case, outputs, words):
    judge, verdict = judged
    judge(case, *outputs)
    assert words in verdict(case, 1)


def test_a_file_that_is_cut_short_fails(judged):
    judge, verdict = judged
    path = judge(0, np.sqrt) / "output_0.npy"
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut short" in verdict(0, 1)


def test_an_unknown_operators_inputs_are_saved(command, tmp_path):
    pair = [{"type": "tensors", "dtype": "int8", "shape": [n], "range_values": n} for n in (2, 3)]
    inputs = [
        pair,
        {"dtype": "int", "range_values": [10, 20]},
        {"dtype": "fp32", "shape": [], "range_values": 4},
    ]
    (tmp_path / "c.json").write_text(
        json.dumps([{"name": "../cat", "standard": {"acc": "x"}, "inputs": inputs}])
    )
    command("run", "c.json", "--save", "out", status=1)
    assert [np.load(tmp_path / f"out/c/0/input_{n}.npy").tolist() for n in range(3)] == [[2, 2], [3, 3, 3], 4]
    (case,) = json.loads((tmp_path / "out/c/0/case.json").read_text())
    assert case["inputs"][1]["range_values"] in range(10, 21)


def test_outputs_of_an_earlier_run_do_not_pass_for_new_ones(command, tmp_path):
    case = {"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [3]}]}
    (tmp_path / "c.json").write_text(json.dumps([case]))
    command("run", "c.json", "--save", "out")
    assert "still holds outputs" in command("run", "c.json", "--list", "--save", "out").stdout
    (tmp_path / "c.json").write_text(json.dumps([{**case, "standard": {"acc": "unheard_of"}}]))
    command("run", "c.json", "--save", "out", status=1)
    assert not list(tmp_path.glob("out/c/0/output_*"))


def test_inputs_that_cannot_be_saved_say_so(command, tmp_path):
    (tmp_path / "c.json").write_text('[{"name": "sqrt", "inputs": [{"dtype": "fp8e4m3", "shape": [3]}]}]')
    assert "nothing is saved, because" in command("run", "c.json", "--list", "--save", "out").stdout
