"""`opsmith npu`, without torch_npu: tests/npu has that."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import run

SOC = """import ctypes, sys
for name in sys.argv[1:]:
    ctypes.CDLL(name)
runtime = ctypes.CDLL("libascendcl.so")
runtime.aclrtGetSocName.restype = ctypes.c_char_p
print(runtime.aclrtGetSocName().decode())"""


def test_the_commands_status_and_signals_are_its_own(command):
    command("npu", "--", "sh", "-c", "exit 7", status=7)
    command("npu", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    assert "no-such-program" in command("npu", "--", "no-such-program", status=127).stderr
    assert command("npu", "--", "echo", "--help", "--strict").stdout == "--help --strict\n"


@pytest.mark.parametrize("arguments", [[], ["--"], ["--env", "true"], ["--stricter", "true"]])
def test_a_wrong_call(command, arguments):
    assert "npu" in command("npu", *arguments, status=2).stderr


@pytest.mark.parametrize("options", [[], ["--strict"]])
def test_the_printed_settings_are_those_that_a_command_gets(command, tmp_path, options):
    earlier = {"LD_LIBRARY_PATH": "/it's $mine"}
    script = command("npu", *options, "--env", **earlier).stdout
    settings = command("npu", *options, "--", "sh", "-c", "env | sort", **earlier).stdout
    assert run("sh", "-c", f"{script}env | sort", cwd=tmp_path, OPSMITH_PYTHON=sys.executable) == settings
    assert "/cann/lib64:/it's $mine\n" in settings
    assert ("OPSMITH_ACL_STRICT=device" in settings) == bool(options)


def test_only_torch_npu_is_told_the_name_of_a_real_soc(command):
    assert command("npu", sys.executable, "-c", SOC).stdout == "Opsmith-CPU\n"
    assert command("npu", sys.executable, "-c", SOC, "libge_runner.so").stdout == "Ascend910B1\n"


def test_an_installed_command_finds_its_tree(prefix, tmp_path):
    shown = run(prefix / "bin/opsmith", "npu", "printenv", "ASCEND_HOME_PATH", cwd=tmp_path)
    assert shown == f"{prefix}/lib/opsmith/cann\n"


def test_the_wheel_has_a_tree_and_says_what_llama_cpp_needs():
    program = "import ctypes; ctypes.CDLL('libopapi_torch.so').aclnnSoftmax  # as llama_cpp would"
    call = [Path(sys.executable).with_name("opsmith"), "npu", sys.executable, "-c", program]
    assert "OpenBLAS and SLEEF" in subprocess.run(call, capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize(
    ("version", "cuda", "words"),
    [("2.13.0+cu130", "13.0", "a build for CUDA"), ("2.15.0", None, "PyTorch 2.15.0"), ("2.13.1", None, "")],
)
def test_the_wrong_pytorch_is_told_what_to_install(command, tmp_path, version, cuda, words):
    for name, text in {
        "torch": f"__version__, cuda = {version!r}, {cuda!r}",
        "torch_npu": "__version__ = '2.13.0.post1'",
    }.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
        (tmp_path / name / "version.py").write_text(text)
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    program = "import importlib.util as u; print(bool(u.find_spec('torch_npu'))); import torch_npu"
    result = command(
        "npu", sys.executable, "-c", program, status=int(bool(words)), PYTHONPATH=os.fspath(tmp_path)
    )
    assert result.stdout.split() == ["theirs", "True"]
    assert words in result.stderr
    assert ("pytorch=2.13.0=cpu*" in result.stderr) == bool(words)


def test_a_missing_torch_npu_is_told_that_too(command):
    assert (
        "pip install --no-deps torch-npu=="
        in command("npu", sys.executable, "-c", "import torch_npu", status=1).stderr
    )
