"""The double benchmark: its second implementation, and the least error that it may demand."""

import pytest
from outside_cases import HERE, attr, check, tensor

pytestmark = pytest.mark.extended

SIDES = f"{HERE}/known_sides.py"
WIDE = ["--reference", f"{SIDES}:wide_logsumexp"]
RATIOS = {"max_re_ratio": 2, "avg_re_ratio": 1.2, "root_mean_squared_ratio": 1.2}
STANDARD = {"acc": {"cv_fused_double_benchmark": RATIOS}}
CASE = {"name": "logsumexp", "api_type": "two_sided", "standard": STANDARD, "inputs": [tensor(8, 65536)]}


def side(option, name):
    return [option, f"python:{SIDES}:{name}", "--no-shrink"]


@pytest.mark.parametrize(
    ("kernel", "end"),
    [
        ("logsumexp", "passed"),
        ("logsumexp_two_steps_up", "wrong_value"),
        ("logsumexp_in_fp16", "wrong_value"),
    ],
)
def test_a_reference_that_rounds_allows_one_step(report, kernel, end):
    (entry,) = check(report, [(CASE, end)], *WIDE, *side("--target", kernel))
    assert entry["max_ulp"] >= 1
    assert "variant" not in entry


def test_a_reference_that_does_not_round_tells_rounding_from_truncation(report):
    def case(rounding):
        inputs = [tensor(4096, dtype="bf16"), attr("string", rounding)]
        return {"name": "exp", "standard": STANDARD, "inputs": inputs}

    rows = [(case("nearest"), "passed"), (case("down"), "wrong_value", "second implementation")]
    check(report, rows, "--reference", f"{SIDES}:exp", *side("--target", "exp_in_fp32"), "--as-written")


@pytest.mark.parametrize(
    ("kernel", "end"),
    [("logsumexp", "passed"), ("logsumexp_in_fp16", "passed"), ("logsumexp_in_bf16", "wrong_value")],
)
def test_a_kernel_may_err_as_the_second_implementation_does(report, kernel, end):
    check(report, [(CASE, end)], *WIDE, *side("--second", "logsumexp_in_fp16"), *side("--target", kernel))


@pytest.mark.parametrize(("device", "end"), [("gpu", "passed"), ("cpu", "wrong_value")])
def test_an_executors_side_as_the_second_implementation(report, device, end):
    sides = ["-p", f"{HERE}/known_executors.py", "--second", f"executor:{device}"]
    check(report, [(CASE, end)], *sides, *side("--target", "logsumexp_in_fp16"), "--as-written")


def test_a_second_implementation_that_does_not_fit_gives_no_verdict(report, command):
    rows = [(CASE, "unsupported", "second implementation's results differ")]
    check(report, rows, *WIDE, *side("--second", "logsumexp_of_rows"), *side("--target", "logsumexp"))
    assert "unwritten" in command("run", "cases.json", *WIDE, *side("--second", "unwritten"), status=2).stderr
    assert "--reference" in command("run", "cases.json", *side("--second", "logsumexp"), status=2).stderr
