import os
import shutil
import subprocess
import sys

import opsmith
import pytest
from opsmith import _native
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


@pytest.mark.parametrize("is_set", [False, True])
def test_a_limit_leaves_the_count_set_only_if_the_user_had_set_it(monkeypatch, is_set):
    counts, set_threads = [], _native.set_threads
    set_threads(0)
    default = opsmith.get_num_threads()
    monkeypatch.setattr(threads, "_is_set_by_user", False)
    monkeypatch.setattr(_native, "set_threads", lambda n: (counts.append(n), set_threads(n)))
    if is_set:
        opsmith.set_num_threads(default)
    with threadpool_limits(default % 2 + 1, user_api="opsmith"):
        assert opsmith.get_num_threads() == default % 2 + 1
    set_threads(0)
    assert counts[-1] == (default if is_set else 0)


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
