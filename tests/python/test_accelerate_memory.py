"""Under opsmith.accelerate(), PyTorch's tensors come from the cache of freed memory."""

import os
import platform

import opsmith
import pytest
import torch
from stock import needs_accelerate, run_alone, torch_threads

pytestmark = [
    needs_accelerate,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="PyTorch has a malloc of its own here"),
]
LARGE = 10 << 20  # fp32 that malloc maps afresh each time, unless its heap has that much free


@pytest.fixture(autouse=True)
def one_torch_thread():
    with torch_threads(1):
        yield


def is_reused():
    """Fresh pages are zero."""
    torch.empty(LARGE).fill_(7)
    return torch.empty(LARGE)[LARGE // 2].item() == 7


def reuse_only_while_a_handle_is_live():
    assert not is_reused()
    with opsmith.accelerate():
        assert is_reused()
        assert not torch.zeros(LARGE).any()
    assert not is_reused()


def outlive_either_setting():
    before = torch.ones(LARGE)
    with opsmith.accelerate():
        during, lazy = torch.ones(LARGE), torch.ones(LARGE)._lazy_clone()
        assert before.resize_(2 * LARGE)[LARGE - 1] == 1
        del before
    assert during.resize_(2 * LARGE)[LARGE - 1] == 1
    assert lazy._lazy_clone().add_(1)[-1] == 2 and lazy[-1] == 1
    del during, lazy
    assert not is_reused()


def test_freed_memory_is_reused_only_while_a_handle_is_live():
    run_alone("import test_accelerate_memory as own; own.reuse_only_while_a_handle_is_live()")


def test_tensors_outlive_either_setting():
    run_alone("import test_accelerate_memory as own; own.outlive_either_setting()")


def test_a_forked_child_shares_only_what_was_shared():
    with opsmith.accelerate() as handle:
        shared, own = torch.zeros(LARGE).share_memory_(), torch.zeros(LARGE)
        if os.fork() == 0:
            try:
                own += 2
                shared += torch.ones(LARGE)
                del own
                handle.undo()
                shared += torch.ones(LARGE)
            finally:
                os._exit(0)
        assert os.wait()[1] == 0
        assert (shared == 2).all() and not own.any()


def test_the_profiler_sees_every_allocation():
    def seen():
        with torch.profiler.profile(profile_memory=True) as profile:
            torch.ones(LARGE)
        return sorted(each.cpu_memory_usage for each in profile.events())

    expected = seen()
    with opsmith.accelerate():
        assert seen() == expected and 4 * LARGE in expected


def test_too_much_is_pytorchs_own_error():
    with (
        opsmith.accelerate(),
        pytest.raises(RuntimeError, match="DefaultCPUAllocator: can't allocate memory"),
    ):
        torch.empty(1 << 55)


def test_convolutions_that_take_raw_memory():
    layer, x = torch.nn.Conv2d(16, 16, 3), torch.randn(8, 16, 64, 64)
    expected = layer(x)
    with opsmith.accelerate():
        held = x.to_mkldnn() if torch.backends.mkldnn.is_available() else x
        assert layer(x).equal(expected)
    assert held.to_dense().equal(x)
