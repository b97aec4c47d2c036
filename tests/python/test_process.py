"""Living in a process with threads, forks and torch, and not wasting its memory."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opsmith
import pytest


def python(program):
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_importing_and_calling_do_not_import_torch():
    assert python("import sys, opsmith; opsmith.sqrt([4]); print('torch' in sys.modules)") == "False\n"


@pytest.mark.parametrize("order", ["opsmith, torch", "torch, opsmith"])
def test_either_import_order_works_in_forked_workers_too(order):
    program = f"""
import {order}
opsmith.set_num_threads(3)
x = torch.arange(1 << 21)
mask = x % 3 == 0

def total(_):
    return int(opsmith.masked_select(x, mask).numpy().sum())

expected = int(torch.masked_select(x, mask).sum())
assert total(0) == expected
options = dict(collate_fn=total, num_workers=2, multiprocessing_context="fork")
loader = torch.utils.data.DataLoader(range(4), **options)
print([each == expected for each in loader])
"""
    assert python(program) == "[True, True, True, True]\n"


def test_python_threads_get_their_own_results():
    x = np.arange(1 << 20)

    def selects_right(step):
        opsmith.set_num_threads(1 + step % 3)
        return np.array_equal(opsmith.masked_select(x, x % step == 0), x[::step])

    before = opsmith.get_num_threads()
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(selects_right, range(1, 33)))
    opsmith.set_num_threads(before)
    assert opsmith.get_num_threads() == before


def test_the_gil_is_released():
    """With forced switches off, the other thread can run only if the call lets it."""
    x = np.ones(1 << 22)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(1000):
            if not ran:
                opsmith.sqrt(x, out=x)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_calls_keep_no_references():
    x, mask, out = np.ones(4), [True] * 4, np.ones(4)
    before = [sys.getrefcount(each) for each in (x, mask, out, x.dtype)]
    for _ in range(100):
        opsmith.masked_select(x, mask), opsmith.masked_select(x, mask, out=out), opsmith.select(x, 0, 0)
    assert [sys.getrefcount(each) for each in (x, mask, out, x.dtype)] == before


def test_large_results_recycle_memory_only_once_it_is_free():
    x = np.arange(1 << 21, dtype=np.float64)
    first = opsmith.masked_select(x, True)
    address, still_used = first.ctypes.data, first[:4]
    del first
    second = opsmith.sqrt(x)
    assert still_used.tolist() == [0, 1, 2, 3]
    del still_used
    third = opsmith.masked_select(x, x > 9)
    assert third.ctypes.data == address
    assert np.array_equal(third, x[10:])
    second.resize(1 << 22, refcheck=False)
    assert second[4] == 2
