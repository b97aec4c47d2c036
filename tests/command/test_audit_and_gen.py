import json
import re

import numpy as np
import pytest


def shuffle(channels, groups, values=(-5, 5)):
    x = {"dtype": "fp32", "shape": [2, channels, 8], "range_values": values}
    return {"name": "channel_shuffle", "inputs": [x, {"range_values": groups}]}


def audit(command, tmp_path, cases, *arguments):
    (tmp_path / "c.json").write_text(json.dumps(cases))
    return command("audit", "c.json", *arguments).stdout


@pytest.mark.extended
def test_the_built_in_suite_catches_every_wrong_kernel(command):
    shown = command("audit").stdout
    assert "MISSED" not in shown
    assert len(re.findall(r"Score: (\d+) of \1 ", shown)) == len(
        re.findall(r"^\w+\(", command("ops").stdout, re.M)
    )


def test_weak_cases_and_gaps_are_named(command, tmp_path):
    cases = [
        shuffle(4, 4),
        shuffle(4, 2),
        shuffle(4, 1),
        shuffle(4, 2, 7),
        shuffle(4, 2, ["nan"]),
        shuffle(0, 2),
    ]
    shown = audit(command, tmp_path, cases, "--as-written")
    found = dict(re.findall(r"\d+ in which the result is (.*):\n +(.*)", shown))
    assert found == {
        "the input, so a plain copy passes": "0,2",
        "constant": "3",
        "99% or more NaN": "4",
        "empty": "5",
    }
    assert "fp32" not in re.search("Dtypes not covered: .*fp64", shown)[0]
    assert "Ranks not covered: 4, 5, 6, 7, 8" in shown
    assert "MISSED  does the inverse shuffle" in shown
    assert "caught  only copies (#1)" in shown
    assert "MISSED  reads in memory order" in shown
    assert "caught  reads in memory order" in audit(command, tmp_path, cases)
    assert "caught  reads in memory order" in audit(command, tmp_path, cases, "--as-written", "--harden")


def test_a_loose_standard_lets_an_approximate_root_pass(command, tmp_path):
    cases = [{"name": "sqrt", "inputs": [{"dtype": "fp32", "shape": [999], "range_values": [0, 100]}]}]
    assert "MISSED  gives an approximate root" in audit(command, tmp_path, cases, "--as-written")
    for options in [], ["--as-written", "--standard", "ulp:2"]:
        assert "caught  gives an approximate root" in audit(command, tmp_path, cases, *options)


def test_unknown_operators_are_counted(command, tmp_path):
    assert "1 cases cannot be audited" in audit(command, tmp_path, [{"name": "conv", "inputs": []}])


def test_generated_files_pass_within_their_budget(command, tmp_path):
    for op in re.findall(r"^(\w+)\(", command("ops").stdout, re.M):
        command("gen", op, "--cases", "45", "--max-elements", "5000", "--seed", "2", "--output", "g.json")
        command("run", "g.json", "--max-elements", "5000", "--json", "r.json")
        cases = json.loads((tmp_path / "r.json").read_text())["cases"]
        assert len(cases) == 45, op
        assert len({case["dtype"] for case in cases}) >= (6 if op == "mean" else 13), op
        assert len({case["arguments"] for case in cases}) >= 40, op


def test_the_seed_decides_the_file_and_its_data(command, tmp_path):
    def gen(seed):
        return command("gen", "sqrt", "--cases", "9", "--dtype", "fp32", "--seed", seed).stdout

    assert gen("1") == gen("1") != gen("2")
    (tmp_path / "g.json").write_text(gen("1"))
    command("run", "g.json", "--list", "--save", "a")
    command("run", "a/g/1/case.json", "--list", "--save", "b", "--seed", "5")
    first, second = np.load(tmp_path / "a/g/1/input_0.npy"), np.load(tmp_path / "b/case/1/input_0.npy")
    assert first.size
    assert first.tobytes() == second.tobytes()


@pytest.mark.parametrize(
    "arguments", [[], ["conv"], ["sqrt", "--cases", "0"], ["sqrt", "--max-elements", "0"]]
)
def test_gen_refuses(command, arguments):
    assert command("gen", *arguments, status=2).stdout == ""
