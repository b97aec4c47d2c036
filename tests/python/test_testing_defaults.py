"""With no option, opsmith.testing fails faulty kernels and passes right ones, as the command does."""

import ctypes
import functools

import numpy as np
import pytest
import torch
from opsmith.testing import cases, check
from testing_cases import attr, tensor, written_case

X = tensor("x", "fp32", [100], (1, 2))


@pytest.fixture
def written(tmp_path):
    return functools.partial(written_case, tmp_path, acc="default")


def softmax(x):
    return torch.softmax(x, -1)


def fails(words, case, fn, reference, **options):
    with pytest.raises(AssertionError, match=words):
        check(case, fn, reference=reference, **options)


@pytest.mark.parametrize(
    ("dtype", "length"), [("bf16", 1024), ("fp16", 8192), ("fp32", 1 << 20), ("bf16", 50257)]
)
def test_a_softmax_of_zeros_fails(written, dtype, length):
    case = written("softmax", tensor("x", dtype, [4, length], (-1, 1)))
    fails("step: scale; the case as written", case, torch.zeros_like, softmax, device="cpu")
    check(case, torch.zeros_like, reference=softmax, device="cpu", as_written=True)


class SoftmaxWithoutGradient(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return softmax(x)

    @staticmethod
    def backward(_, grad):
        return torch.zeros_like(grad)


@pytest.mark.parametrize("prepare", [None, lambda _, inputs: [inputs[0] / 2]])
def test_a_gradient_of_zeros_fails(written, prepare):
    case = written("softmax", tensor("x", "bf16", [4, 1024], (-1, 1)), backward=True)
    options = {"device": "cpu", "prepare": prepare}
    fails("the gradient of x", case, lambda x: SoftmaxWithoutGradient.apply(x), softmax, **options)
    check(case, lambda x: softmax(x.float()).to(x.dtype), reference=softmax, harden=False, **options)


def tanh_without_tail(x):
    result = x.tanh()
    result.view(-1)[-40:] = 0
    return result


def softmax_by_blocks(x):
    return torch.cat([softmax(block) for block in x.split(1024, -1)], -1)


def contiguous_tanh(x):
    assert x.is_contiguous()
    return x.tanh()


def tanh_without_strides(x):
    return x.as_strided([x.numel()], [1]).tanh().view(x.shape)


def squaring_itself(x, y):
    return x if x is y else x * y


softplus = torch.nn.functional.softplus


@pytest.mark.parametrize(
    ("inputs", "acc", "reference", "faulty", "words"),
    [
        ([("bf16", [4096], (-1, 1))], "default", torch.tanh, tanh_without_tail, "step: "),
        ([("bf16", [4096], (-9, 1))], "single_bm", torch.relu, lambda x: x.relu() * 1.05, "step: scale"),
        (
            [("fp32", [4096], (1, 9))],
            "default",
            torch.sqrt,
            lambda x: x.half().sqrt().float(),
            "step: precision",
        ),
        ([("fp32", [4, 8], (-1, 1))], "default", softmax, softmax_by_blocks, "axis 1 of length 1283"),
        ([("fp32", [64], (-1, 1))], "default", softplus, lambda x: x.exp().log1p(), "variant: x with"),
        (
            [("fp32", [6, 8], (-1, 1))],
            "default",
            contiguous_tanh,
            tanh_without_strides,
            "variant: x transposed",
        ),
        (
            [("fp32", [8], (1, 2))] * 2,
            "default",
            torch.mul,
            lambda x, y: squaring_itself(x, y) + 0,
            "as one tensor",
        ),
        ([("fp32", [8], (1, 2))], "default", torch.clone, lambda x: x, "step: aliasing"),
    ],
)
def test_a_faulty_kernel_fails_and_a_wider_one_passes(written, inputs, acc, reference, faulty, words):
    def wider(*operands):
        return reference(*(each.double().contiguous() for each in operands)).to(operands[0].dtype)

    case = written("other", *(tensor(name, *each) for name, each in zip("xy", inputs, strict=False)), acc=acc)
    fails(words, case, faulty, reference, device="cpu")
    check(case, wider, reference=reference, device="cpu")


def test_the_checkers_own_reference_sees_aliases_and_shared_operands(written):
    fails("step: aliasing", written("cat", [X], attr("dim", "int", 0)), lambda tensors, dim: tensors[0], None)
    case = written("mul", X, {**X, "name": "y"})
    fails("as one tensor", case, lambda x, y: +squaring_itself(x, y), None)
    check(case, np.multiply)


@torch.library.custom_op("opsmith_tests::blank", mutates_args=())
def blank(x: torch.Tensor) -> torch.Tensor:
    x.sqrt()
    return torch.empty_like(x)


@pytest.mark.parametrize("has_reference", [False, True])
@pytest.mark.parametrize(
    ("library", "device", "fn"),
    [
        (np, None, lambda x: np.empty_like(x)),
        (np, None, lambda x: (np.sqrt(x).size, np.empty_like(x))[1]),
        (torch, "cpu", lambda x: (x.sqrt().size(), torch.empty_like(x))[1]),
        (torch, "cpu", blank),
    ],
)
def test_a_result_that_was_never_written_fails(written, library, device, fn, has_reference):
    case, reference = written("sqrt", X), library.sqrt if has_reference else None
    check(case, library.sqrt, reference=reference, device=device, as_written=True)
    words = r"100 of 100 elements are wrong; the first, at \[0\], is (nan|\S+ \(0x(e.)\2\2\2)"
    fails(words, case, fn, reference, device=device, as_written=True)
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("device", [None, "cpu"])
def test_a_write_past_the_result_fails(written, device):
    def overrunning(x):
        result = np.empty_like(x) if device is None else torch.empty_like(x)
        result[...] = x**0.5
        ctypes.memset(np.asarray(result).ctypes.data + x.nbytes, 0, 4)
        return result

    fails("memory just .* was written", written("other", X), overrunning, lambda x: x**0.5, device=device)


def test_a_result_that_is_cached_by_address_fails(written):
    def cached(x):
        return seen.setdefault((x.ctypes.data, x.shape), np.sqrt(x))

    seen = {}
    fails("the same buffers with new values", written("other", X), cached, np.sqrt)


def test_many_calls_are_made_once_for_a_kernel_that_passes(written):
    def counting(x):
        calls.append(None)
        return np.sqrt(x)

    calls, counts = [], []
    for dtype in ("fp32", "fp32", "fp16"):
        check(written("other", tensor("x", dtype, [9])), counting, reference=np.sqrt)
        counts.append(len(calls) - sum(counts))
    assert counts[0] == counts[1] + 300 == counts[2]


def test_only_not_implemented_declines_other_values(written):
    def refusing(error):
        def fn(x):
            if not np.isfinite(x).all():
                raise error
            return np.sqrt(x)

        return fn

    check(written("other", X), refusing(NotImplementedError), reference=np.sqrt)
    fails("with special values", written("other", X), refusing(ValueError), np.sqrt)


def test_a_result_may_be_wider_than_the_references(written):
    check(written("other", X), lambda x: np.sqrt(x.astype(np.float64)), reference=np.sqrt)
    fails("elements are wrong", written("other", X), lambda x: x.astype(np.float64), np.sqrt)


def test_prepare_is_called_once_for_both_sides_and_for_each_variant(written):
    def prepare(_, inputs):
        return [abs(inputs[0]) + random.uniform(1, 2, inputs[0].shape).astype(np.float32)]

    def positive_root(x):
        assert not (x < 1).any()
        return np.sqrt(x)

    random = np.random.default_rng(0)
    check(written("other", X), positive_root, reference=np.sqrt, prepare=prepare)
    fails(
        "variant: odd sizes", written("other", X), lambda x: np.sqrt(x) + len(x) % 2, np.sqrt, prepare=prepare
    )


def test_sizes_stay_beside_prepared_offsets(written):
    def sums(x, starts):
        assert len(x) == 100
        return np.add.reduceat(x, starts)

    case = written("other", X, tensor("starts", "int64", [8], (0, 99)))
    options = {"prepare": lambda _, inputs: (inputs[0], np.unique(inputs[1]))}
    check(case, sums, reference=np.add.reduceat, **options)
    fails("variant: x with", case, lambda x, starts: sums(abs(x), starts), np.add.reduceat, **options)


def test_prepared_arrays_keep_their_kind_and_receive_results(written):
    def prepare(_, inputs):
        return {"to": torch.from_numpy(inputs[0].copy())}, np.array(["a"]), torch.float16

    def negate(given, words, dtype):
        assert (words.tolist(), dtype) == (["a"], torch.float16)
        given["to"].neg_()

    case = written("other", X, outputs="x")
    check(case, negate, reference=lambda given, *_: -given["to"], prepare=prepare)
    fails("elements are wrong", case, negate, lambda given, *_: +given["to"], prepare=prepare)


@pytest.mark.parametrize(
    ("op", "label"), [("amax", "the first axis"), ("add", "a factor"), ("fill_", "rank 0")]
)
def test_a_built_in_case_that_fails_a_reference_shrinks_to_a_file(tmp_path, op, label):
    case = next(each for each in cases(op) if (each.label, each.dtype) == (label, "float32"))
    right = getattr(torch, op)
    check(case, right, reference=right)
    with pytest.raises(AssertionError) as failure:
        check(case, lambda *given, **named: right(*given, **named).neg_(), reference=right, device="cpu")
    (tmp_path / "smallest.json").write_text(str(failure.value).partition("as a case file:")[2])
    check(cases(tmp_path / "smallest.json")[0], right)
