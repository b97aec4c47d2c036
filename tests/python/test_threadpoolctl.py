import os
import shutil
import subprocess
import sys

import opsmith
import pytest
import torch
from opsmith._operators import threads
from threadpoolctl import threadpool_limits


def python(program):
    settings = os.environ | {"OPSMITH_NUM_THREADS": "", "OMP_NUM_THREADS": "5"}
    result = subprocess.run([sys.executable, "-c", program], env=settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("order", ["opsmith, threadpoolctl", "threadpoolctl, opsmith"])
def test_limits_nest_and_end_in_either_import_order(order):
    program = f"""
import {order}

def show():
    (info,) = [each for each in threadpoolctl.threadpool_info() if each["user_api"] == "opsmith"]
    assert (info["num_threads"], info["version"]) == (opsmith.get_num_threads(), opsmith.__version__)
    print(info["num_threads"], end=" ")

show()
with threadpoolctl.threadpool_limits(1):
    show()
    with threadpoolctl.threadpool_limits(1000, user_api="opsmith"):
        show()
    show()
with threadpoolctl.threadpool_limits(1, user_api="blas"):
    show()
"""
    assert python(program) == "5 1 256 1 5 "


@pytest.fixture
def unset_threads():
    before = torch.get_num_threads()
    threads._choose(0)
    yield
    threads._choose(0)
    torch.set_num_threads(before)


@pytest.mark.parametrize("is_set", [False, True])
@pytest.mark.parametrize("limit", [1, 3])
def test_after_a_limit_torch_is_followed_unless_the_user_set_a_count(unset_threads, is_set, limit):
    torch.set_num_threads(3)
    if is_set:
        opsmith.set_num_threads(3)
    with threadpool_limits(limit):
        torch.set_num_threads(4)
        assert opsmith.get_num_threads() == limit
    torch.set_num_threads(2)
    assert opsmith.get_num_threads() == (3 if is_set else 2)


def test_another_packages_native_module_is_not_taken_for_opsmith(tmp_path):
    from numpy.fft import _pocketfft_umath as other

    program = f"""
import ctypes, opsmith, threadpoolctl
ctypes.CDLL({shutil.copy(other.__file__, str(tmp_path / "_native.so"))!r})
print([each["user_api"] for each in threadpoolctl.threadpool_info()].count("opsmith"))
"""
    assert python(program) == "1\n"


def test_threadpoolctl_is_not_needed():
    program = (
        "import sys; sys.modules['threadpoolctl'] = None; import opsmith; print(opsmith.get_num_threads())"
    )
    assert python(program) == "5\n"
