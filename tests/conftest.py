import os
import subprocess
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
            env=os.environ | settings,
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
