"""Memory is written only where its owner allows it, and is touched only where it exists."""

import contextlib
import ctypes

import numpy as np
import opsmith
import pytest
import torch


class Unversioned:
    """Like a JAX array, which is immutable, and whose capsule cannot say so."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__()


class Copying(Unversioned):
    def __dlpack__(self, max_version=None, copy=None):
        return self.array.__dlpack__(max_version=max_version, copy=True)


class WithoutCopyOption(Unversioned):
    def __dlpack__(self, max_version=None):
        return self.array.__dlpack__(max_version=max_version)


class FromTheFuture(Unversioned):
    def __dlpack__(self, **options):
        capsule = self.array.__dlpack__(**options)
        signature = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_uint32), ctypes.py_object, ctypes.c_char_p)
        signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")[0] = 2
        return capsule


WRITES = [
    lambda out: opsmith.fill_(out, 7),
    lambda out: opsmith.copy(np.ones(4, "f4"), out=out),
    lambda out: opsmith.sqrt(np.ones(4, "f4"), out=out),
    lambda out: opsmith.compress((np.ones(4, "f4"),), [True] * 4, out=(out,)),
]


@pytest.mark.parametrize("producer", [Unversioned, Copying])
def test_what_is_not_known_to_be_writeable_is_only_read(producer):
    array = np.full(4, 9, "f4")
    for write in WRITES:
        with pytest.raises(ValueError, match="read-only"):
            write(producer(array))
    assert not opsmith.narrow(producer(array), 0, 0, 2).flags.writeable
    assert opsmith.sqrt(producer(array)).tolist() == [3] * 4


def test_a_producer_that_knows_versions_but_not_copying_is_written():
    array = np.zeros(2)
    opsmith.fill_(WithoutCopyOption(array), 7)
    assert array.tolist() == [7, 7]


def test_another_major_version_of_dlpack_is_refused():
    with pytest.raises(ValueError, match="DLPack version 2"):
        opsmith.sqrt(FromTheFuture(np.ones(2)))


def zero_tensor():
    x = torch.ones(4, requires_grad=True)
    (zeros,) = torch.autograd.grad(torch.sgn(x).sum(), x)
    assert zeros._is_zerotensor()
    return zeros


def test_a_zero_tensor_reads_as_zeros_and_is_not_written():
    zeros = zero_tensor()
    assert opsmith.sqrt(zeros[1:]).tolist() == [0] * 3
    assert opsmith.sqrt(zeros).tolist() == [0] * 4
    assert opsmith.sqrt(zeros[1].expand(2, 2)).tolist() == [[0, 0], [0, 0]]
    assert opsmith.where([True, False], np.ones(2), zeros[2:]).tolist() == [1, 0]
    x = torch.ones(3, requires_grad=True)
    assert torch.autograd.grad(opsmith.sqrt(x), x, zeros[1:])[0].tolist() == [0] * 3
    for write in WRITES:
        with pytest.raises(ValueError, match="zero tensor"):
            write(zeros)


def after_failed_resize():
    result = torch.from_numpy(np.ones(2, np.float32))
    with contextlib.suppress(RuntimeError):
        result.resize_(4)
    if result.shape != (4,):
        pytest.skip("this PyTorch keeps the shape when resize_ fails")
    return result


def with_storage_of(size, tensor):
    tensor.untyped_storage().resize_(size)
    return tensor


@pytest.mark.parametrize(
    "make",
    [
        after_failed_resize,
        lambda: with_storage_of(0, torch.ones(5)[1:]),
        lambda: with_storage_of(24, torch.ones(8)[::2]),
        lambda: with_storage_of(0, torch.ones(5, dtype=torch.complex64)[1:].conj().imag),
    ],
    ids=["failed resize_", "freed", "shrunk", "freed and lazy"],
)
def test_a_tensor_that_outgrows_its_storage_is_refused(make):
    x = torch.ones(4, requires_grad=True)
    uses = [
        opsmith.sqrt,
        lambda short: opsmith.where(True, x, short),
        lambda short: opsmith.copy(short, out=x * 1),
        lambda short: opsmith.copy(x, out=short),
    ]
    if not make().is_neg():  # which is never written, and which autograd would resolve itself
        uses += [*WRITES, lambda short: torch.autograd.grad(opsmith.sqrt(x), x, short)]
    for use in uses:
        with pytest.raises(ValueError, match="bytes of storage"):
            use(make())
