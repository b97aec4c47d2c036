import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build(root):
    return root / os.environ.get("OPSMITH_BUILD", "build")


@pytest.fixture
def command(build, tmp_path):
    """Runs `opsmith` in a scratch folder, and checks its exit status."""

    def run(*arguments, status=0, **settings):
        result = subprocess.run(
            [build / "opsmith", *arguments],
            cwd=tmp_path,
            env=os.environ | {"OPSMITH_PYTHON": sys.executable} | settings,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


def run(*command, cwd, **settings):
    result = subprocess.run(command, cwd=cwd, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build, "--prefix", folder / "first", cwd=folder)
    return (folder / "first").rename(folder / "moved")


def compile_library(build, source, library, *flags):
    """Against the build's aclnn runtime."""
    cann = build / "cann"
    runtime = [f"-I{cann}/include", f"-L{cann}/lib64", f"-Wl,-rpath,{cann}/lib64", "-lnnopbase", "-lm"]
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", *flags, source, "-o", library, *runtime], check=True)
    return library


@pytest.fixture(scope="session")
def kernels(root, build, tmp_path_factory):
    library = tmp_path_factory.mktemp("kernels") / "libkernels.so"
    return compile_library(build, root / "tests/outside/kernels.c", library)


@pytest.fixture(scope="session")
def plugin(root, build, tmp_path_factory):
    """Builds plugin.c with a fault, and returns the options that make it the target."""
    folder = tmp_path_factory.mktemp("plugins")

    def make(fault):
        library = folder / f"lib{fault}.so"
        if not library.exists():
            compile_library(build, root / "tests/faults/plugin.c", library, f'-DFAULT="{fault}"')
        return ["--target", f"aclnn:{library}"]

    return make


@pytest.fixture
def report(command, tmp_path):
    """Runs cases, given as lists or paths, and returns the report's entries."""

    def run(cases, *arguments, status):
        if isinstance(cases, list):
            (tmp_path / "cases.json").write_text(json.dumps(cases))
            cases = "cases.json"
        command("run", "--json", "report.json", *([cases] if cases else []), *arguments, status=status)
        return json.loads((tmp_path / "report.json").read_text())["cases"]

    return run
