import functools
import gc
import json
import re
import subprocess
import sys
import weakref
from pathlib import Path

import ml_dtypes
import numpy as np
import opsmith
import pytest
import torch
from opsmith.testing import CannotRunError, TensorSpec, cases, check
from testing_cases import attr, tensor, written_case

OUTSIDE = Path(__file__).resolve().parents[2].parent / "shared" / "cases" / "outside"


@pytest.fixture
def written(tmp_path):
    return functools.partial(written_case, tmp_path)


def sample(op, label, dtype="float32"):
    return next(case for case in cases(op) if (case.label, case.dtype) == (label, dtype))


def numpy_select(x, mask):
    if mask.dtype.kind not in "biu":
        raise TypeError("the mask must be bool or an integer")
    x, mask = np.broadcast_arrays(x, mask)
    return x[mask != 0]


@torch.library.custom_op("opsmith_tests::shuffle", mutates_args=())
def shuffle(x: torch.Tensor, groups: int) -> torch.Tensor:
    if x.dim() < 3 or groups <= 0:
        raise ValueError("expected rank 3 or more, and a positive number of groups")
    grouped = x.unflatten(1, (groups, x.shape[1] // groups))
    return grouped.transpose(1, 2).flatten(1, 2).clone()


@torch.library.custom_op("opsmith_tests::root_of_memory", mutates_args=())
def root_of_memory(x: torch.Tensor) -> torch.Tensor:
    """Reads from the start of the storage, as a kernel that forgets the offset does."""
    return x.as_strided(x.shape, x.stride(), 0).sqrt()


@pytest.mark.parametrize("case", [case for case in cases("masked_select") if case.dtype == "bfloat16"])
def test_a_right_numpy_function_passes(case, request):
    assert request.node.name.endswith(f"[{case}]")
    check(case, numpy_select)


@pytest.mark.parametrize(
    "case", [case for case in cases(opsmith.channel_shuffle) if case.dtype == "bfloat16"]
)
def test_a_right_torch_operator_passes(case):
    check(case, torch.ops.opsmith_tests.shuffle)


@pytest.mark.parametrize("device", [None, "cpu"])
@pytest.mark.parametrize("op", [name for name in opsmith.__all__ if not re.search("__|threads", name)])
@pytest.mark.extended
def test_opsmiths_own_functions_pass(op, device, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    ran = 0
    for case in cases(op):
        if case.dtype in ("bfloat16", "int32") and case.label != "special values":
            try:
                check(case, getattr(opsmith, op), device=device)
                ran += 1
            except CannotRunError as error:
                assert re.search(
                    "in place|out argument|negative stride|only Opsmith|backward is set|PyTorch's rules",
                    str(error),
                )
    assert ran > 0


@pytest.mark.parametrize("reference", [None, opsmith.fill_])
def test_fill_is_checked_in_place(reference):
    case = sample("fill_", "rank 0", "int32")
    check(case, torch.Tensor.fill_, reference=reference)
    with pytest.raises(AssertionError, match="expected 77"):
        check(case, lambda x, value: opsmith.fill_(x, value - 1), reference=reference)


@pytest.mark.parametrize(
    ("op", "label", "fn"),
    [
        ("sqrt", "special values", torch.sqrt),
        ("sqrt", "transposed", torch.Tensor.sqrt),
        ("masked_select", "both broadcast", torch.masked_select),
        ("channel_shuffle", "channels first", torch.nn.functional.channel_shuffle),
        ("select", "middle axis", torch.select),
        ("select", "index too high", torch.select),
        ("add", "a factor", torch.add),
        ("mul", "a number", torch.mul),
        ("clamp", "an input left out", torch.clamp),
        ("amax", "the first axis", torch.amax),
        ("cat", "many tensors", torch.cat),
    ],
)
def test_torchs_functions_work_as_they_are(op, label, fn):
    check(sample(op, label), fn)


def test_promotion_follows_the_kind_of_array(written):
    case = written("mul", tensor("self", "int32", [9]), attr("other", "double", 2))
    check(case, np.multiply)
    check(case, torch.mul)
    with pytest.raises(AssertionError, match="has dtype float32; expected float64"):
        check(case, lambda x, y: np.multiply(x, y, dtype=np.float32))


def test_importing_opsmith_does_not_load_the_checker():
    code = (
        "import opsmith, sys; assert 'opsmith._checker' not in sys.modules;"
        "import numpy; opsmith.testing.check(opsmith.testing.cases('sqrt')[0], opsmith.sqrt);"
        "opsmith.testing.check(opsmith.testing.cases('sqrt')[0], opsmith.sqrt, prepare=lambda _, x: x);"
        "assert 'torch' not in sys.modules and 'pytest' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_names_are_unique_and_plain(tmp_path):
    path = tmp_path / "twice.json"
    path.write_text(json.dumps([{"id": 1, "name": "a b\n", "inputs": [tensor("x", "fp16", [2])]}] * 2))
    assert list(map(str, cases(path))) == ["a_b_-1-float16", "a_b_-1-float16+1"]
    assert len(set(map(repr, cases("sqrt")))) == len(cases("sqrt"))


def test_bad_sources_are_explained(tmp_path):
    with pytest.raises(FileNotFoundError, match="neither a file nor"):
        cases("no_such_operator")
    with pytest.raises(ValueError, match="none of Opsmith's operators"):
        cases(print)
    (tmp_path / "bad.json").write_text('[{"id": 1, "name": "sqrt"}]')
    with pytest.raises(ValueError, match=r"bad\.json.*inputs"):
        cases(tmp_path / "bad.json")


def test_arguments_are_given_by_name(written):
    case = written(
        "other",
        tensor("x", "bf16", [2, 3], strides=[1, 2], offset=5),
        attr("spec", "non_param", '{"T": 4}'),
        [attr("sizes", "int", 3), attr("sizes", "int", -4)],
        attr("scale", "float", 0.5),
        attr("", "string", "same"),
        attr("absent", "int", "default"),
    )
    x = TensorSpec("bfloat16", (2, 3), (1, 2), 5)
    assert (case.id, case.op, case.dtype, case.label) == (7, "other", "bfloat16", None)
    assert case.arguments == {
        "x": x,
        "spec": '{"T": 4}',
        "sizes": [3, -4],
        "scale": 0.5,
        4: "same",
        "absent": None,
    }
    calls = []
    check(case, lambda *inputs: calls.append(inputs) or inputs[0], reference=lambda x, *_: x)
    assert calls[0][0].dtype == ml_dtypes.bfloat16
    assert calls[0][1:] == ([3, -4], 0.5, "same")
    assert sample("select", "middle axis").arguments["index"] == 2


@pytest.mark.parametrize("reference", [None, opsmith.sqrt])
def test_layouts_reach_the_function(written, reference):
    case = written("sqrt", tensor("x", "fp32", [3, 4], strides=[2, 8], offset=3))
    seen = []
    for device in (None, "cpu"):
        check(
            case,
            lambda x: seen.append(x) or opsmith.sqrt(x),
            reference=reference,
            device=device,
            as_written=True,
        )
    assert (seen[0].strides, seen[0].ctypes.data % 64) == ((8, 32), 12)
    assert (seen[1].stride(), seen[1].storage_offset()) == ((2, 8), 3)
    assert seen[0].tolist() == seen[1].tolist()


def test_arrays_that_are_kept_stay_valid():
    kept = []
    check(sample("sqrt", "ordinary values"), lambda x: kept.append((x, x.tobytes())) or np.sqrt(x))
    gc.collect()
    check(sample("sqrt", "transposed"), np.sqrt)
    assert len(kept) > 5
    assert all(x.tobytes() == bits for x, bits in kept)


def test_a_refusal_does_not_keep_its_arrays_alive():
    given = []

    def refuse(x, dim, index):
        given.append(weakref.ref(x))
        raise IndexError

    check(sample("select", "dim too high"), refuse)
    gc.collect()
    assert given[0]() is None


def without_tail(x):
    roots = np.sqrt(x).flatten()
    roots[len(roots) // 8 * 8 :] = 0
    return roots.reshape(x.shape)


def clearing(x):
    roots = np.sqrt(x)
    x[...] = 0
    return roots


@pytest.mark.parametrize("reference", [None, np.sqrt])
@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (without_tail, r"3 of 4099 elements are wrong; the first, at \[4096\], is 0"),
        (clearing, "input 0.* was changed"),
        (lambda x: np.sqrt(x).astype(np.int32), "has dtype int32; expected float32"),
        (lambda x: np.sqrt(x)[None], r"has shape \[1,4099\]; expected \[4099\]"),
        (lambda x: (np.sqrt(x), x), "the number of results is 2; expected 1"),
        (lambda x: None, "the result is a NoneType"),
        (lambda x: x.astype(object), "has dtype object"),
    ],
)
def test_faults_are_named(fn, message, reference):
    with pytest.raises(AssertionError, match=message):
        check(sample("sqrt", "ordinary values"), fn, reference=reference)


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda x, mask: numpy_select(x, mask)[1:], r"count is \d+; expected \d+"),
        (lambda x, mask: np.tile(x.ravel(), 2), "expected rank 1, and at most"),
        (lambda x, mask: numpy_select(x, mask.view(np.uint8) == 1), "count is"),
    ],
)
def test_a_selection_of_the_wrong_length_fails(fn, message):
    with pytest.raises(AssertionError, match=message):
        check(sample("masked_select", "mask of a row"), fn)


def test_the_results_of_a_selection_must_be_equally_long():
    def uneven(*arguments):
        values, indices = opsmith.cond_take(*arguments)
        return values, indices[1:]

    with pytest.raises(AssertionError, match="out_index has shape"):
        check(sample("cond_take", "whole rows"), uneven)


@pytest.mark.parametrize("reference", [None, np.sqrt])
def test_hardening_finds_what_a_file_misses_and_shrinks_it(written, tmp_path, reference):
    case = written("sqrt", tensor("x", "fp32", [16, 64]))
    check(case, without_tail, reference=reference, as_written=True)
    check(case, without_tail, reference=reference, harden=False)
    with pytest.raises(AssertionError, match="variant: odd sizes"):
        check(case, without_tail, reference=reference, as_written=True, harden=True)
    with pytest.raises(AssertionError, match=r"(?s)variant: odd sizes.*step: hardening") as failure:
        check(case, without_tail, reference=reference)
    (tmp_path / "smallest.json").write_text(str(failure.value).partition("as a case file:")[2])
    (smallest,) = cases(tmp_path / "smallest.json")
    assert [np.prod(each.shape) for each in smallest.arguments.values()] == [1]
    check(smallest, np.sqrt)
    with pytest.raises(AssertionError):
        check(smallest, without_tail)


def test_a_faulty_torch_operator_fails():
    with pytest.raises(AssertionError, match="at an offset of one element"):
        check(sample("sqrt", "ordinary values"), root_of_memory)


@pytest.mark.parametrize("reference", [None, opsmith.select])
def test_an_exception_is_a_refusal(reference):
    def refuse(x, dim, index):
        raise LookupError(x.shape)

    check(sample("select", "dim too high"), refuse, reference=reference)
    with pytest.raises(AssertionError, match="the call was refused: LookupError") as failure:
        check(sample("select", "middle axis"), refuse, reference=reference)
    assert failure.value.__cause__.args == ((5, 5, 5),)
    with pytest.raises(AssertionError, match="the call succeeded, although"):
        check(sample("select", "dim too high"), lambda x, dim, index: x, reference=reference)


@pytest.mark.parametrize(("last_call", "root"), [(1, np.sqrt), (3, np.sqrt), (3, np.negative)])
@pytest.mark.parametrize("reference", [None, np.sqrt])
def test_an_interrupt_ends_the_run_the_hardening_and_the_shrinking(last_call, root, reference):
    calls = []

    def interrupted(x):
        calls.append(x)
        if len(calls) == last_call:
            raise KeyboardInterrupt
        return root(x)

    with pytest.raises(KeyboardInterrupt):
        check(sample("sqrt", "ordinary values"), interrupted, reference=reference)
    assert len(calls) == last_call


@pytest.mark.parametrize("reference", [None, np.sqrt])
def test_a_case_that_cannot_run_does_not_pass(written, reference):
    with pytest.raises(pytest.skip.Exception, match="in place"):
        check(sample("sqrt", "in place"), np.sqrt, reference=reference)
    for case, cause in [
        (written("sqrt", tensor("x", "fp32", [4], strides=[-1])), "negative stride"),
        (written("sqrt", tensor("x", "fp8e4m3", [4])), "fp8e4m3"),
        (written("sqrt", tensor("x", "fp32", [1 << 50])), "of memory"),
        (written("sqrt", tensor("x", "fp32", [4]), acc="secret"), "'secret' is not known; pass standard="),
    ]:
        with pytest.raises(CannotRunError, match=cause):
            check(case, torch.sqrt, reference=reference)


def test_wrong_calls_are_explained(written):
    case = written("other", tensor("x", "fp32", [4]))
    with pytest.raises(CannotRunError, match="no operator 'other'; pass reference="):
        check(case, np.sqrt)
    with pytest.raises(ValueError, match="ulp:N"):
        check(case, np.sqrt, reference=np.sqrt, standard="close")
    with pytest.raises(CannotRunError, match="the reference failed: ZeroDivisionError") as failure:
        check(case, np.sqrt, reference=lambda x: 1 // 0)
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    with pytest.raises(TypeError, match="prepare returned a NoneType"):
        check(case, np.sqrt, reference=np.sqrt, prepare=lambda case, inputs: None)


@pytest.mark.parametrize("reference", [None, lambda x: np.sqrt(x.astype(np.float64))])
def test_the_standard_decides(written, reference):
    def one_step_up(x):
        return np.nextafter(np.sqrt(x), np.float32(np.inf))

    case = written("sqrt", tensor("x", "fp32", [5000], (1, 9)), acc="md5")
    check(case, np.sqrt, reference=reference)
    check(case, one_step_up, reference=reference, standard="ulp:1")
    with pytest.raises(AssertionError, match="5000 of 5000"):
        check(case, one_step_up, reference=reference)


def test_with_prepare_alone_opsmith_is_the_reference(written):
    def absolute(x):
        return np.sqrt(abs(x))

    case = written("sqrt", tensor("x", "fp32", [100], (-9, -1)))
    check(case, absolute, prepare=lambda case, inputs: [abs(inputs[0])])
    with pytest.raises(AssertionError, match=r"expected -?nan"):
        check(case, absolute, prepare=lambda case, inputs: inputs)


def convolution_inputs(case, inputs):
    """The file's tensors only mark dtypes, and the sizes are in a string."""
    spec = json.loads(case.arguments["case_spec"])
    random = np.random.default_rng(case.id)
    shapes = (spec["B"], spec["T"], spec["D"]), (spec["W"], spec["D"])
    return [torch.from_numpy(random.uniform(0.5, 1, shape)).to(inputs[0].dtype) for shape in shapes]


def causal_convolution(x, weights):
    padded = torch.nn.functional.pad(x.float().mT, (len(weights) - 1, 0))
    return torch.conv1d(padded, weights.float().T[:, None], groups=x.shape[2]).mT.to(x.dtype)


def plain_convolution(x, weights):
    result = torch.zeros(x.shape, dtype=torch.float64)
    for step in range(x.shape[1]):
        for delay in range(min(len(weights), step + 1)):
            result[:, step] += x[:, step - delay].double() * weights[-1 - delay].double()
    return result


def check_convolution(case, standard="ulp:1", words="elements are wrong"):
    options = {"reference": plain_convolution, "prepare": convolution_inputs, "device": "cpu"}
    check(case, causal_convolution, standard=standard, **options)
    with pytest.raises(AssertionError, match=words):
        check(case, lambda x, weights: causal_convolution(x, weights.flip(0)), standard=standard, **options)


def test_a_file_for_an_operator_that_opsmith_lacks(written):
    spec = attr("case_spec", "non_param", json.dumps({"B": 2, "T": 9, "D": 5, "W": 3}))
    case = written("delay_line", tensor("marker", "fp16", [1], (0, 0)), spec, acc="in_house")
    check_convolution(case)
    with pytest.raises(CannotRunError, match="pass standard="):
        check_convolution(case, None)


@pytest.mark.skipif(not OUTSIDE.is_dir(), reason="the outside case files are not here")
def test_a_real_file_for_an_operator_that_opsmith_lacks():
    first, second = cases(OUTSIDE / "fla_atk_causal_conv1d.json")
    for case in (first, second):
        check_convolution(case)
        check_convolution(case, None, "max_re_ratio")
