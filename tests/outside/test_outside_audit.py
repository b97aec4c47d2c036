"""What cases can detect, where the reference is someone else's."""

import json
import re

import pytest
from outside_cases import HERE, PLUGIN, TORCH, attr, softmax, tensor

pytestmark = pytest.mark.extended


@pytest.fixture
def audit(command, tmp_path):
    def run(cases, *options):
        (tmp_path / "c.json").write_text(json.dumps([case | {"id": i} for i, case in enumerate(cases)]))
        return command("audit", "c.json", *options).stdout

    return run


def case(name, *inputs, **fields):
    return {"name": f"torch.{name}", "inputs": inputs} | fields


def missed(shown):
    return set(re.findall("MISSED  (.*)", shown))


def test_weak_cases_and_gaps_are_named_for_each_operator(audit):
    ranges = [(-5, 5), (1, 5), (-5, -1), ["nan"]]
    cases = [case("relu", tensor(3, 4, values=each)) for each in ranges]
    cases += [case("argsort", tensor(9, dtype="int32")), case("relu", tensor(0)), case("unheard", tensor(1))]
    relu, argsort = audit(cases, *TORCH, "--as-written").split("c.json: 1 cases of argsort")
    assert "c.json: 5 cases of torch.relu" in relu
    assert dict(re.findall(r"\d+ in which the result is (.*):\n +(.*)", relu)) == {
        "the input, so a plain copy passes": "1,3",
        "constant": "2",
        "99% or more NaN": "3",
        "empty": "5",
    }
    assert "Dtypes not covered: fp16, bf16\n  Ranks not covered: 0, 3, 4" in relu
    assert "calls not covered: an odd number of elements above 64, strided inputs, an expected error" in relu
    assert "caught  refuses an empty tensor (#5)" in relu
    assert "caught  gives 0 for NaN (#3)" in relu
    assert "calls not covered: an empty tensor" in argsort
    assert "too large" not in argsort  # no integer result could show it
    assert re.search("1 cases cannot be audited; the first because .*unheard", argsort)


def test_the_default_catches_what_the_cases_as_written_miss(audit):
    cases = [case("softmax", tensor(4, 1024, dtype="bf16", values=(-1, 1)), attr("int", -1), backward=True)]
    assert {
        "returns zeros",
        "returns zeros for the gradients",
        "reads in memory order, not logical order",
    } <= missed(audit(cases, *TORCH, "--as-written"))
    assert missed(audit(cases, *TORCH)) == {"refuses an empty tensor"}


def test_gradients_are_missed_without_a_backward_case(audit):
    shown = audit([softmax("none")], *PLUGIN)
    assert missed(shown) == {
        "refuses an empty tensor",
        "returns zeros for the gradients",
        "has gradients that are 5% too large",
    }
    assert "Score: 8 of 11" in shown


def test_a_wide_reference_is_rounded_and_may_crash(audit):
    cases = [case("softmax", tensor(7)), case("softmax", tensor(3, 13))]
    shown = audit(cases, "--reference", f"{HERE}/known_sides.py:wide_softmax", "--as-written")
    assert "gives fp32 the precision of fp16" in missed(shown)
    assert "gives fp64" not in shown
    assert "caught  returns zeros (#1)" in shown
    assert re.search("1 cases cannot be audited; the first because the reference .*signal 11", shown)


def test_a_reference_that_disagrees_with_itself_catches_nothing(audit):
    shown = audit(
        [case("f", tensor(9))], "--reference", f"{HERE}/known_sides.py:counting", "--standard", "equal"
    )
    assert "caught" not in shown
    assert "the reference fails against itself" in shown


def test_a_reference_that_cannot_be_loaded_is_refused(command, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps([case("f", tensor(9))]))
    assert "missing.py" in command("audit", "c.json", "--reference", "missing.py:f", status=2).stderr
