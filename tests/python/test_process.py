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


def test_converting_imports_no_table_library():
    program = "import sys, opsmith; opsmith.sqrt([4, 0.5]); print(*sys.modules)"
    assert not {"pandas", "polars", "pyarrow"} & set(python(program).split())


@pytest.mark.parametrize("order", ["opsmith, torch", "torch, opsmith"])
def test_either_import_order_works_in_forked_workers_too(order):
    program = f"""
import pathlib, {order}
opsmith.set_num_threads(3)
x = torch.arange(1 << 21)
mask = x % 3 == 0

def total(_):
    kept = opsmith.masked_select(x, mask)
    assert "opsmith" in [each.read_text().strip() for each in pathlib.Path("/proc/self/task").glob("*/comm")]
    return int(kept.numpy().sum())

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


DAEMON_CALLS = {
    "allocating": "opsmith.sqrt(x)",
    "in place": "opsmith.sqrt(x, out=x)",
    "a tuple": "opsmith.compress((x, x), x.view('i8'))",
    "a list": "opsmith.masked_select(x, [True])",
    "a gradient": "opsmith._native.Operator('sqrt').gradient(\n"
    "opsmith._call.eager.GIVING_NDARRAYS, (('float64', x.shape, (1,)),), x, x, 0, [1])",
    "an attribute written in Python": "opsmith.masked_fill(x[:1], [True], Waits())",
}


@pytest.mark.parametrize("name", DAEMON_CALLS)
def test_python_exits_while_a_daemon_thread_is_in_a_call(name):
    """The object that is collected last gives up the GIL, so that the thread meets the exit."""
    program = f"""
import sys, threading, time, numpy, opsmith

class Waits:
    def __float__(self, sleep=time.sleep):
        return sleep(0.001) or 1.0

class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)

def work(x, called):
    while True:
        {DAEMON_CALLS[name]}
        called.set()

sys.setswitchinterval(1000)
called = threading.Event()
threading.Thread(target=work, args=(numpy.ones(1 << 18), called), daemon=True).start()
called.wait()
sys.lingers = Lingers()
print("done")
"""
    assert python(program) == "done\n"


def test_calls_keep_no_references():
    x, mask, out = np.ones(4), [True] * 4, np.ones(4)
    before = [sys.getrefcount(each) for each in (x, mask, out, x.dtype)]
    for _ in range(100):
        opsmith.masked_select(x, mask), opsmith.masked_select(x, mask, out=out), opsmith.select(x, 0, 0)
    assert [sys.getrefcount(each) for each in (x, mask, out, x.dtype)] == before


def test_a_view_keeps_a_large_results_memory_from_the_next_result():
    x = np.arange(1 << 21, dtype=np.float64)
    still_used = opsmith.masked_select(x, True)[:4]
    second = opsmith.sqrt(x)
    assert still_used.tolist() == [0, 1, 2, 3]
    del still_used
    assert np.array_equal(opsmith.masked_select(x, x > 9), x[10:])
    second.resize(1 << 22, refcheck=False)
    assert second[4] == 2
