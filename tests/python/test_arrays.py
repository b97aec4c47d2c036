"""Odd arrays give the right values, or an error that names the cause."""

import ctypes
import gc
import weakref

import ml_dtypes
import numpy as np
import opsmith
import pytest
import torch
from numpy.testing import assert_array_equal

SQUARES = np.array([1, 4, 9, 16], np.float32)


class Producer:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def misaligned(values):
    array = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype)
    array[:] = values
    return array


def read_only(array):
    array.flags.writeable = False
    return array


def field_of_records(values):
    records = np.zeros(len(values), [("value", values.dtype), ("other", "f4")])
    records["value"] = values
    return records["value"]


ODD = {
    "read-only": lambda: read_only(SQUARES.copy()),
    "byte-swapped": lambda: SQUARES.astype(">f4"),
    "misaligned": lambda: misaligned(SQUARES),
    "reversed": lambda: SQUARES[::-1].copy()[::-1],
    "complex field": lambda: field_of_records(SQUARES.astype("c8")),
    "long long": lambda: SQUARES.astype(np.longlong),
    "subclass": lambda: SQUARES.view(np.recarray),
    "list": SQUARES.tolist,
    "buffer": lambda: memoryview(SQUARES),
    "dlpack": lambda: Producer(SQUARES),
    "read-only dlpack": lambda: Producer(read_only(SQUARES.copy())),
    "old dlpack": lambda: OldProducer(SQUARES),
}


@pytest.mark.parametrize("kind", ODD)
def test_odd_inputs_give_the_right_values(kind):
    x = ODD[kind]()
    assert type(opsmith.sqrt(x)) is np.ndarray
    assert_array_equal(opsmith.sqrt(x), [1, 2, 3, 4])
    assert_array_equal(opsmith.masked_select(x, np.array([0, 256, 0, 1], ">i2")), [4, 16])
    assert opsmith.select(x, 0, -2) == 9


@pytest.mark.parametrize(
    "kind", ["read-only", "byte-swapped", "misaligned", "read-only dlpack", "complex field"]
)
def test_odd_outs_are_refused(kind):
    with pytest.raises(
        ValueError, match="out is " + {"complex field": "misaligned"}.get(kind, kind.split()[0])
    ):
        opsmith.sqrt(SQUARES, out=ODD[kind]())


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: opsmith.sqrt(np.ma.array([1.0], mask=[1])), TypeError, r"masked array.*\.filled"),
        (lambda: opsmith.select(np.ma.array([1.0]), 0, 0), TypeError, "masked array"),
        (lambda: opsmith.sqrt(SQUARES, out=np.ma.array(SQUARES)), TypeError, "out is a masked array"),
        (lambda: opsmith.sqrt(["a"]), TypeError, "self has dtype <U1"),
        (lambda: opsmith.sqrt(None), TypeError, "dtype object"),
        (lambda: opsmith.sqrt(np.zeros(2, "V2")), TypeError, "dtype"),
        (lambda: opsmith.sqrt(np.zeros(2, ml_dtypes.float8_e5m2)), TypeError, "float8_e5m2"),
        (lambda: opsmith.sqrt(np.zeros(2, np.longdouble)), TypeError, "float128"),
        (lambda: opsmith.sqrt(np.zeros([1] * 17)), ValueError, "rank 17"),
        (lambda: opsmith.sqrt(SQUARES, out=[0, 0, 0, 0]), TypeError, "out is a list"),
        (lambda: opsmith.sqrt(SQUARES, out=np.zeros(4, int)), TypeError, "sqrt: out has dtype int64"),
        (lambda: opsmith.sqrt(np.broadcast_to(1.0, 1 << 50)), MemoryError, "sqrt: no memory"),
        (lambda: opsmith.masked_select(SQUARES, SQUARES), TypeError, "mask has dtype fp32"),
        (lambda: opsmith.masked_select(SQUARES, [True] * 3), ValueError, r"mask has shape \(3\)"),
        (
            lambda: opsmith.masked_select(SQUARES, True, out=np.zeros(3, "f4")),
            ValueError,
            "the result needs 4",
        ),
        (lambda: opsmith.select(SQUARES, 0, 4), IndexError, "index is 4"),
        (lambda: opsmith.select(SQUARES, 1 << 70, 0), IndexError, "dim is"),
        (lambda: opsmith.select(SQUARES, 0, 1.0), TypeError, "index is 1.0; expected an integer"),
        (lambda: opsmith.channel_shuffle(np.zeros((1, 4, 1)), 3), ValueError, "groups is 3"),
        (lambda: opsmith.cond_take(SQUARES, SQUARES, "é" * 50, 0), ValueError, "mode is"),
        (lambda: opsmith.cond_take(SQUARES, SQUARES, "EQ\0", 0), TypeError, "mode is"),
        (lambda: opsmith.cond_take(SQUARES, SQUARES, "EQ", "1"), TypeError, "val is '1'"),
        (lambda: opsmith.cond_take(SQUARES, SQUARES, "EQ", 1, index_dtype="int8"), TypeError, "index_dtype"),
        (
            lambda: opsmith.cond_take(SQUARES, SQUARES, "EQ", 1, out=SQUARES),
            TypeError,
            "a tuple of 2 buffers",
        ),
        (lambda: opsmith.cond_take(SQUARES, SQUARES, "EQ", np.complex64(1j)), TypeError, "a real number"),
        (lambda: opsmith.set_num_threads(-1), ValueError, "n is -1"),
    ],
)
def test_errors_name_their_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_lists_and_scalars_work_as_in_numpy():
    assert type(opsmith.sqrt(4.0)) is np.float64
    assert opsmith.sqrt(4.0) == 2
    assert opsmith.sqrt(-4 + 0j) == 2j
    assert_array_equal(
        opsmith.masked_select([[1], [2]], [True, False, True]), np.array([1, 1, 2, 2]), strict=True
    )
    assert_array_equal(opsmith.masked_select(7, True), [7])
    assert opsmith.masked_select([], []).shape == (0,)


def test_out_is_filled_and_cut():
    out = np.full(5, -1, np.float32)
    result = opsmith.masked_select(SQUARES, SQUARES > 5, out=out)
    assert result.base is out
    assert (result.tolist(), out.tolist()) == ([9, 16], [9, 16, -1, -1, -1])
    indices = np.full(3, -1, np.int64)
    results = opsmith.cond_take(SQUARES, SQUARES, "lt", 5, out=(Producer(out), indices))
    assert [each.tolist() for each in (*results, out, indices)] == [
        [1, 4],
        [0, 1],
        [1, 4, -1, -1, -1],
        [0, 1, -1],
    ]
    x = SQUARES.copy()
    assert opsmith.sqrt(x, out=x) is x
    assert x.tolist() == [1, 2, 3, 4]


def test_bfloat16_stays_bfloat16():
    for x in (SQUARES.astype(ml_dtypes.bfloat16), Producer(torch.from_numpy(SQUARES).bfloat16())):
        assert_array_equal(opsmith.sqrt(x), np.array([1, 2, 3, 4], ml_dtypes.bfloat16), strict=True)
        assert opsmith.select(x, 0, 1).dtype == ml_dtypes.bfloat16


@pytest.mark.parametrize("wrap", [np.asarray, Producer, torch.from_numpy])
def test_a_view_shares_memory_and_keeps_it_alive(wrap):
    base = np.zeros((2, 3))
    alive = weakref.ref(base)
    view = opsmith.select(wrap(base), -1, -1)
    view[:] = 7
    assert base.tolist() == [[0, 0, 7]] * 2
    del base
    gc.collect()
    assert alive() is not None
    del view
    gc.collect()
    assert alive() is None


def test_a_view_of_read_only_memory_is_read_only():
    assert not opsmith.select(read_only(np.zeros((2, 3))), 0, 0).flags.writeable


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
        ("manager_and_deleter", ctypes.c_void_p * 2),
    )


class HandMadeProducer:
    def __init__(self, device):
        shape = (ctypes.c_int64 * 1)(2)
        self.tensor = ManagedTensor(SQUARES.ctypes.data, (device, 0), 1, (2, 32, 1, 0), shape, None, 8)

    def __dlpack__(self):
        signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        return signature(("PyCapsule_New", ctypes.pythonapi))(
            ctypes.addressof(self.tensor), b"dltensor", None
        )


def test_dlpack_offsets_null_strides_and_devices_are_honoured():
    on_cpu, on_gpu = HandMadeProducer(1), HandMadeProducer(2)
    assert opsmith.sqrt(on_cpu).tolist() == [3, 4]
    with pytest.raises(ValueError, match="not in the CPU's memory"):
        opsmith.sqrt(on_gpu)
