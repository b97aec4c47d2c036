"""The options of a standard, as the command reads and applies them."""

import json

import numpy as np
import pytest

CV = "cv_fused_double_benchmark"
MIXED = "mixed_tolerance_bm"


def root(standard, **options):
    inputs = [{"dtype": "fp32", "shape": [50], "range_values": 4}]
    return {"name": "sqrt", "standard": {"acc": {standard: options}}, "inputs": inputs}


def test_the_options_decide_the_verdict(report, tmp_path):
    rows = [
        ({}, 3e-4, "passed"),
        ({"fp32_rtol": 1e-6, "fp32_atol": 0}, 3e-4, "failed"),
        ({"FP32_rtol": "1e-6", "float32_atol": "0"}, 3e-4, "failed"),
        ({}, 0.03, "failed"),
        ({"output_dtype_overrides": {"0": "bf16"}}, 0.03, "passed"),
        ({"output_dtype_overrides": {"0": "bf16"}, "bf16_rtol": 0}, 0.03, "failed"),
        ({"output_dtype_overrides": {"0": "hf32"}}, 0.03, "failed"),
    ]
    for number, (_, error, _) in enumerate(rows):
        folder = tmp_path / "board" / "cases" / str(number)
        folder.mkdir(parents=True)
        np.save(folder / "output_0.npy", np.full(50, 2 + error, "float32"))
    cases = [root(MIXED, **options) for options, _, _ in rows]
    entries = report(cases, "--target", "files:board", status=1)
    assert [entry["status"] for entry in entries] == [status for _, _, status in rows]
    report(cases, "--target", "files:board", "--id", "1", "--standard", MIXED, status=0)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (root(MIXED, fp32_rtol="tight"), "expected a number from 0"),
        (root(MIXED, fp32_atol=-1), "expected a number from 0"),
        (root(MIXED, fp16_required_matched_ratio=99), "expected a share from 0 to 1"),
        (root(MIXED, output_dtype_overrides=["bf16"]), 'as in {"0": "bf16"}'),
        (root(MIXED, output_dtype_overrides={"out": "bf16"}), 'as in {"0": "bf16"}'),
        (root(CV, max_re_ratio=float("nan")), "expected a number from 0"),
    ],
)
def test_a_malformed_option_is_named(command, tmp_path, case, words):
    (tmp_path / "c.json").write_text(json.dumps([case]))
    ((option,),) = case["standard"]["acc"].values()
    message = command("run", "c.json", status=2).stderr
    assert option in message
    assert words in message


def test_two_benchmarks_ask_for_a_reference(report):
    (entry,) = report([root(CV, max_re_ratio=2)], status=1)
    assert entry["status"] == "unsupported"
    assert "--reference" in entry["message"]
