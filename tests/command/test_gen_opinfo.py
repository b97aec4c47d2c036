"""`gen opinfo:NAME`. Most of it runs in this process, since each command imports PyTorch's database anew."""

import json

import numpy as np
import pytest
import torch
from opinfo_sweep import CannotError, generate, kind_of, opinfo, sweep

pytestmark = pytest.mark.extended


@pytest.fixture(autouse=True)
def keeps_the_threads():
    before = torch.get_num_threads()
    yield
    torch.set_num_threads(before)


def test_the_command_writes_what_the_sweep_runs(command):
    result = command("gen", "opinfo:gather", "--dtype", "fp16,int8", "--seed", "3")
    cases, said = generate("gather", ["fp16", "int8"], seed=3)
    assert json.loads(result.stdout) == cases
    assert result.stderr == said
    assert cases != generate("gather", ["fp16", "int8"], seed=4)[0]


def test_a_case_holds_its_sample_exactly():
    (info,) = (each for each in opinfo.database() if each.name == "index_select")
    samples = opinfo._drawn(lambda: info.sample_inputs("cpu", torch.float32, set_seed=False), 0)
    cases = [case for case in generate("index_select", ["fp32"])[0] if kind_of(case) == "samples"]
    assert len(cases) == len(samples) > 0
    for case, sample in zip(cases, samples, strict=True):
        x, dim, _ = case["inputs"]
        assert (case["name"], dim["range_values"]) == ("torch.index_select", sample.args[0])
        assert x["shape"] == list(sample.input.shape)
        bits = sample.input.numpy().reshape(-1).view(np.uint32)
        assert [int(each, 16) for each in x["opsmith"]["bits"]] == bits.tolist()


def test_operators_of_each_form_pass(build, tmp_path):
    names = ["cat", "T", "__rsub__", "where", "to_sparse", "torch.ops.aten._safe_softmax.default", "randn"]
    *passing, random = sweep(build / "opsmith", tmp_path, names, ["bf16", "complex64"])
    assert [each.name for each in passing if not each.outcome.startswith("passed")] == []
    assert set(passing[0].kinds) == {"samples", "gradients", "error inputs"}
    assert list(random.left_out) == ["the results are random"]


def test_each_kind_of_case_finds_its_fault(report, tmp_path):
    (tmp_path / "port.py").write_text(
        """
import torch

def narrow(x, dim, start, length):
    try:
        result = torch.narrow(x, dim, start, length)
    except (RuntimeError, IndexError):
        return x.clone()  # accepts what it should refuse
    if x.requires_grad:
        return 2 * result - result.detach()  # the right values, and twice the gradient
    return result + (result.dtype == torch.int32)
"""
    )
    cases, _ = generate("narrow", ["fp32", "int32"])
    options = ["--reference", "torch", "--target", "python:port.py:narrow", "--no-shrink"]
    failed = {
        (kind_of(case), case["inputs"][0]["dtype"])
        for case, entry in zip(cases, report(cases, *options, status=1), strict=True)
        if entry["status"] != "passed"
    }
    assert failed == {("samples", "int32"), ("gradients", "fp32"), ("error inputs", "fp32")}


def test_options_choose_among_the_cases():
    cases, said = generate("torch.nn.functional.gelu", ["fp16"], cases=5)
    assert [case["id"] for case in cases] == [0, 1, 2, 3, 4]
    assert {case["inputs"][0]["dtype"] for case in cases} == {"fp16"}
    assert (cases, said) == generate("gelu", ["fp16"], cases=5)
    cases, said = generate("masked_select", ["fp32"], max_elements=10)
    assert max(np.prod(each["shape"]) for case in cases for each in case["inputs"]) <= 10
    assert "more than 10 elements (--max-elements)" in said


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sofmax", "did you mean softmax"),
        ("load", "no OpInfo named 'load'"),
        ("bitwise_and", "its dtypes on the CPU: int8"),
        ("sparse.sampled_addmm", "the format has no sparse"),
        ("empty_like", "the results are not defined"),
        ("resize_", "an operator that a case may name"),
    ],
)
def test_the_cause_of_no_case_is_named(name, words):
    with pytest.raises(CannotError) as raised:
        generate(name, ["fp32"])
    assert words in str(raised.value)
