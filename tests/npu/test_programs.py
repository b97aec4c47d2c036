"""Whole programs, each in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
OPSMITH = os.environ.get("OPSMITH_COMMAND", Path(sys.executable).with_name("opsmith"))
CASES = HERE.parents[2] / "shared/cases/primary"


def python(*arguments, strict=False, **settings):
    command = [OPSMITH, "npu", *["--strict"] * strict, "--", sys.executable, *arguments]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=1200)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("name", ["resnet", "distilbert", "whisper", "smollm", "trainer"])
def test_a_model_gives_the_cpus_results(name, strict):
    result = python(HERE / "programs.py", name, *["--once"] * strict, strict=strict)
    assert result.returncode == 0, result.stderr
    assert "leaked" not in result.stderr
    if not strict:
        print(*(line for line in result.stdout.splitlines() if line.startswith(name)), sep="\n")


START = "import torch, torch_npu\nside = torch.npu.Stream()\nx = torch.ones(999, device='npu')\n"
RACES = {
    "wait_stream": (
        "y = x.sqrt()\n{}\nwith torch.npu.stream(side):\n    print(y.acos().sum().item())",
        "side.wait_stream(torch.npu.current_stream())",
        "aclnnAcos: it reads self, which a queued aclnnSqrt writes",
    ),
    "record_stream": (
        "side.wait_stream(torch.npu.current_stream())\nwith torch.npu.stream(side):\n    y = x.acos()\n{}\n"
        "del x\nz = torch.zeros(999, device='npu')\nside.synchronize()\nprint(y.sum().item())",
        "x.record_stream(side)",
        "aclnnInplaceZero: it writes self, which a queued aclnnAcos reads",
    ),
}


@pytest.mark.parametrize("name", RACES)
def test_a_race_fails_with_its_operators_named(name):
    program, mend, message = RACES[name]
    faulty, mended = (python("-c", START + program.format(each), strict=True) for each in ("", mend))
    assert faulty.returncode != 0
    assert message in faulty.stderr
    assert (mended.returncode, mended.stdout.strip()) == (0, "0.0"), mended.stderr


FAILED_LAUNCH = """
import sys
for attempt in (lambda: x[torch.tensor([999]).npu()], lambda: x.index_select(0, torch.tensor([999]).npu())):
    try:
        attempt().cpu()
    except RuntimeError as error:
        print(error, file=sys.stderr)
        print((x * 4).sqrt().sum().item())
"""


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("mode", "012")
def test_operators_are_right_after_a_failed_launch(mode, strict):
    result = python("-c", START + FAILED_LAUNCH, strict=strict, TASK_QUEUE_ENABLE=mode)
    assert result.stdout.split() == ["1998.0"] * 2, result.stderr
    assert "aclnnIndex: index 999 is out of bounds" in result.stderr
    assert "aclnnIndexSelect: index_select: index[0] is 999" in result.stderr


COLLECTIVE = """import torch.distributed as d
d.init_process_group("hccl", store=d.HashStore(), rank=0, world_size=1)
d.all_reduce(x)"""
MISSING = {
    "torch_npu.npu_gelu_mul(x[:998])": "aclnnGeluMul",
    "torch_npu.npu_sign_bits_pack(x, 1).cpu()": "the client asked for SignBitsPack",
    COLLECTIVE: "Hccl",
    "with torch.npu.graph(torch.npu.NPUGraph()): x + 1": "graph capture",
    "torch.compile(lambda x: x.sin() + 1)(x)": "InductorError: AssertionError: Device npu not supported",
}


@pytest.mark.parametrize("program", MISSING)
def test_what_is_missing_is_named(program):
    result = python("-c", START + program)
    assert result.returncode == 1
    assert MISSING[program] in result.stderr


def run_cases(tmp_path, *arguments):
    command = [
        OPSMITH,
        "npu",
        "--",
        OPSMITH,
        "run",
        "--quiet",
        "--json",
        "report.json",
        "--no-shrink",
        *arguments,
    ]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"OPSMITH_PYTHON": sys.executable})
    return json.loads((tmp_path / "report.json").read_text())["cases"]


@pytest.mark.skipif(not CASES.is_dir(), reason="there is no ../shared/cases/primary")
@pytest.mark.parametrize("name", ["channel_shuffle", "masked_select", "sqrt"])
def test_the_shared_cases_pass_or_torch_npu_refuses_them(name, tmp_path):
    target = f"python:{HERE / 'moving.py'}:{name}"
    cases = run_cases(
        tmp_path, CASES / f"{name}.json", "--max-elements", "2^24", "--as-written", "--target", target
    )
    assert [each["message"] for each in cases if each["status"] != "passed"] == []


def test_an_executor_runs_on_the_device(tmp_path):
    x = {"name": "x", "type": "tensor", "dtype": "fp32", "shape": [8, 100]}
    cases = [{"name": "rms_norm", "api_type": name, "inputs": [x]} for name in ("rms_norm", "loose_rms_norm")]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    results = run_cases(tmp_path, "cases.json", "-p", HERE / "executor.py", "--target", "executor:npu")
    assert [each["status"] for each in results] == ["passed", "failed"]
    assert results[0]["variants_passed"] > 10
