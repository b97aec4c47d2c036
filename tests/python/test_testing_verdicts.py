"""What decides a verdict of opsmith.testing: tolerances, refusals, and the way that arguments arrive."""

import functools
import json

import ml_dtypes
import numpy as np
import pytest
import torch
from opsmith.testing import CannotRunError, cases, check
from testing_cases import attr, tensor, written_case

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

X = tensor("x", "fp32", [4, 250], (1, 2))


@pytest.fixture
def written(tmp_path):
    return functools.partial(written_case, tmp_path)


def mixed(**options):
    return {"mixed_tolerance_bm": options}


def test_a_function_cannot_choose_its_tolerance(written):
    case = written("exp", X, acc="default")
    with pytest.raises(AssertionError, match="has dtype bfloat16; expected float32"):
        check(case, lambda x: x.exp().bfloat16(), reference=torch.exp, device="cpu")
    with pytest.raises(AssertionError, match="has dtype float16; expected float64"):
        check(case, lambda x: x.exp().half(), reference=lambda x: x.double().exp(), device="cpu")
    check(case, torch.exp, reference=lambda x: x.double().exp())
    check(case, torch.exp, reference=lambda x: x.double().exp(), prepare=lambda _, inputs: inputs[0].half())


def off_by(error, count):
    def root(x):
        roots = np.sqrt(x)
        roots.flat[:count] += np.float32(error)
        return roots

    return root


@pytest.mark.parametrize("reference", [None, np.sqrt])
@pytest.mark.parametrize(
    ("strict", "loose", "fn"),
    [
        ({"fp32_rtol": 1e-6, "fp32_atol": 0}, {"fp16_rtol": 1e-6, "fp16_atol": 0}, off_by(3e-4, 1000)),
        ({}, {"fp32_rtol": 6e-3}, off_by(5e-3, 1000)),
        ({}, {"fp32_atol": 6e-3}, off_by(5e-3, 1000)),
        ({"fp32_required_matched_ratio": 1}, {}, off_by(5e-3, 1)),
        ({}, {"fp32_required_matched_ratio": 0.5}, off_by(5e-3, 400)),
        ({"fp32_max_abs_error_limit": 1e-3}, {}, off_by(5e-3, 1)),
        ({}, {"fp32_max_ulp_multiple": 1e6}, off_by(0.05, 1)),
        (
            {"output_dtype_overrides": {"1": "bf16"}},
            {"output_dtype_overrides": {"0": "bf16"}},
            off_by(0.01, 1000),
        ),
    ],
)
def test_the_options_of_mixed_tolerance_apply(written, reference, strict, loose, fn):
    check(written("sqrt", X, acc=mixed(**loose)), fn, reference=reference, as_written=True)
    with pytest.raises(AssertionError, match="elements are"):
        check(written("sqrt", X, acc=mixed(**strict)), fn, reference=reference, as_written=True)


def test_an_override_names_a_dtype_that_the_result_may_have(written):
    case = written("exp", X, acc=mixed(output_dtype_overrides={"0": "bf16"}))
    check(case, lambda x: x.exp().bfloat16(), reference=torch.exp, device="cpu")


def test_a_shrunk_file_keeps_the_options(written, tmp_path):
    options = {"fp16_rtol": 1e-6, "fp16_atol": 0, "fp16_required_matched_ratio": 0.75}
    options |= {
        "fp16_max_abs_error_limit": 2,
        "fp16_max_ulp_multiple": 3,
        "output_dtype_overrides": {"0": "fp16"},
    }
    with pytest.raises(AssertionError) as failure:
        check(written("sqrt", X, acc=mixed(**options)), off_by(3e-4, 1000))
    text = str(failure.value).partition("as a case file:")[2]
    assert json.loads(text)[0]["standard"]["acc"] == mixed(**options)
    (tmp_path / "smallest.json").write_text(text)
    with pytest.raises(AssertionError, match="1 of 1 elements"):
        check(cases(tmp_path / "smallest.json")[0], off_by(3e-4, 1000))


def raising(error):
    def fn(*_):
        raise error

    return fn


@pytest.mark.parametrize("reference", [None, np.sqrt])
@pytest.mark.parametrize(
    "fn", [*map(raising, [NameError("no"), AttributeError("no"), ImportError("no")]), lambda x, more: x]
)
def test_a_fault_is_no_refusal(written, fn, reference):
    for fields in ({"expected_error_msg": "no"}, {}):
        with pytest.raises(AssertionError, match="is a fault, not a refusal") as failure:
            check(written("sqrt", X, **fields), fn, reference=reference)
        assert failure.value.__cause__ is not None


@pytest.mark.parametrize("reference", [None, np.sqrt])
def test_another_message_passes_with_a_warning(written, reference):
    case = written("sqrt", X, expected_error_msg="too wide")
    check(case, raising(TypeError("x is too wide")), reference=reference)
    with pytest.warns(UserWarning, match="too long.*differs from the case's: too wide") as caught:
        check(case, raising(ValueError("too long")), reference=reference)
    assert caught[0].filename == __file__


def test_attributes_keep_their_types(written):
    sizes = [{**attr("sizes", "float", size), "type": "attr_tuple"} for size in (1, 2)]
    case = written("other", X, attr("flag", "bool", True), attr("p", "float", 2), attr("n", "int", 2), sizes)
    seen = []
    check(case, lambda x, *rest: seen.append(rest) or x, reference=lambda x, *_: x, as_written=True)
    assert repr(seen) == "[(True, 2.0, 2, (1.0, 2.0))]"
    assert repr(list(case.arguments.values())[1:]) == "[1, 2, 2, [1, 2]]"


def test_an_operator_of_opsmiths_keeps_them_too(written):
    def case(dtype):
        return written(
            "torch.add", *(tensor(n, dtype, [9]) for n in ("input", "other")), attr("alpha", "float", 2)
        )

    def scaled(x, y, alpha):
        seen.append(alpha)
        return x + alpha * y

    seen = []
    check(case("fp32"), scaled, reference=torch.add, as_written=True)
    check(case("int32"), scaled, reference=torch.add, as_written=True)
    assert repr(seen) == "[2.0, 2]"


def test_a_case_may_skip_an_optional_parameter(written):
    def top(x, k, dim=-1, largest=True):
        return torch.topk(x, k, dim, largest).values

    case = written("other", X, attr("k", "int", 2), attr("largest", "bool", False))
    check(case, top, reference=lambda x, *_: x.sort().values[:, :2], device="cpu")


def test_a_whole_float_promotes(written):
    case = written("other", tensor("x", "int32", [9]), attr("p", "float", 2))
    with pytest.raises(AssertionError, match="has dtype int32; expected float64"):
        check(case, lambda x, p: x * int(p), reference=lambda x, p: x * p)


@pytest.mark.parametrize("name", [None, "other"])
@pytest.mark.parametrize(
    ("fn", "rest", "reference"),
    [
        (torch.sum, [attr("dim", "int", 1), attr("keepdim", "bool", True)], lambda x, *_: x.sum(1)[:, None]),
        (torch.add, [{**X, "name": "other"}, attr("alpha", "float", 2)], lambda x, y, alpha: x + alpha * y),
        (torch.sum, [attr("keepdim", "bool", True), attr("dim", "int", 0)], lambda x, *_: x.sum(0)[None]),
        (torch.clamp, [attr("max", "float", 1.5)], lambda x, *rest: x.clamp(max=1.5)),
        (np.sum, [attr("keepdims", "bool", True)], lambda x, _: x.sum().reshape(1, 1)),
    ],
)
def test_a_librarys_function_gets_keywords(written, name, fn, rest, reference):
    name = name or ("other" if fn is np.sum else f"torch.{fn.__name__}")
    check(written(name, {**X, "name": "input"}, *rest), fn, reference=reference, as_written=True)


def test_keywords_are_used_only_where_needed(written):
    def with_offset(fn):
        return functools.wraps(fn)(lambda *arguments: fn(0, *arguments))

    case = written("other", X, attr("a", "int", 3), attr("b", "int", 5))
    for fn in [
        lambda x, b, a: x * b + a,
        lambda x, *, b, a: x * a + b,
        lambda x, a, *, b: x * a + b,
        with_offset(lambda offset, x, b, a: x * b + a + offset),
    ]:
        check(case, fn, reference=lambda x, *_: x * 3 + 5)


def test_a_call_that_raises_is_not_repeated_with_plain_arguments(written):
    def rows(x, n):
        return x[list(range(n))].sum(0)

    def right(x, n):
        return rows(x, int(n))

    case = written("other", X, attr("n", "float", 2))
    with pytest.raises(AssertionError, match="the call was refused: TypeError"):
        check(case, rows, reference=right)
    with pytest.raises(CannotRunError, match="the reference failed: TypeError"):
        check(case, right, reference=rows)
    with pytest.raises(TypeError, match="slice indices"):
        check(case, np.sqrt, reference=np.sqrt, prepare=lambda _, inputs: inputs[0][: inputs[1]])
    check(case, rows, reference=right, prepare=lambda _, inputs: [inputs[0], int(inputs[1])])


def test_a_bool_stays_one(written):
    case = written("other", X, attr("second", "bool", True))
    with pytest.raises(AssertionError, match="has shape"):
        check(case, lambda x, second: x[second], reference=lambda x, _: x[1])


@pytest.mark.parametrize("attribute", [attr("flag", "bool", True), attr("p", "float", 2)])
@pytest.mark.parametrize("fault", [lambda x: 1 // 0, np.negative])
def test_a_fault_in_the_first_call_fails(written, attribute, fault):
    faults = [fault]
    with pytest.raises(AssertionError, match=r"ZeroDivisionError|elements are wrong"):
        check(
            written("other", X, attribute),
            lambda x, _: faults.pop()(x) if faults else +x,
            reference=lambda x, _: +x,
        )


@pytest.mark.parametrize("name", ["sqrt", "other"])
def test_two_benchmarks_widen_the_reference(written, name):
    seen = []

    def reference(x):
        seen.append(x.dtype)
        return np.sqrt(x)

    def case(**ratios):
        return written(name, tensor("x", "fp16", [999], (1, 2)), acc={"cv_fused_double_benchmark": ratios})

    def one_step_up(x):
        return np.nextafter(np.sqrt(x), np.float16(9))

    check(case(), np.sqrt, reference=reference)
    assert seen[:2] == [np.float16, np.float64]
    check(case(avg_re_ratio=5, root_mean_squared_ratio=5), one_step_up, reference=reference, as_written=True)
    with pytest.raises(AssertionError, match="avg_re_ratio is 3"):
        check(case(), one_step_up, reference=reference)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("other", {"outputs": "x"}),
        ("other_", {}),
        ("aclnnInplaceOther", {}),
        ("sqrt_", {}),
        ("sqrt", {"outputs": 0}),
    ],
)
def test_a_case_may_work_in_place(written, name, fields):
    def writing(x):
        x.sqrt_()

    case = written(name, X, **fields)
    check(case, writing, reference=torch.sqrt, device="cpu")
    check(case, torch.Tensor.sqrt_, reference=writing)
    for wrong in (torch.sqrt, torch.Tensor.neg_):
        with pytest.raises(AssertionError, match="elements are wrong"):
            check(case, wrong, reference=writing)


def test_only_the_named_arguments_may_change(written):
    def swap(x, y, z):
        x[...], z[...] = z.copy(), x.copy()

    inputs = attr("note", "non_param", "a"), X, {**X, "name": "y"}, {**X, "name": "z"}
    check(written("other", *inputs, outputs="z,x"), swap, reference=lambda x, y, z: (x, z))
    with pytest.raises(AssertionError, match=r"input 2.* was changed"):
        check(written("other", *inputs, outputs="x"), swap, reference=lambda x, y, z: z)
    check(written("other_", X), np.sqrt, reference=np.sqrt)


@pytest.mark.parametrize(("name", "dtype"), [("fp8e4m3", "float8_e4m3fn"), ("fp8e5m2", "float8_e5m2")])
@pytest.mark.parametrize("limit", [2e-4, 0.03, 3, 448, 1e5])
def test_fp8_inputs_are_rounded_as_torch_does(written, name, dtype, limit):
    def given(dtype_name, device):
        seen = []
        case = written("other", tensor("x", dtype_name, [4000], (-limit, limit)))
        check(case, lambda x: seen.append(x) or x, reference=torch.clone, device=device, as_written=True)
        return seen[0]

    greatest = torch.finfo(getattr(torch, dtype)).max
    expected = given("fp32", "cpu").clamp(-greatest, greatest).to(getattr(torch, dtype))
    tensor8, array8 = given(name, "cpu"), given(name, None)
    assert (tensor8.dtype, array8.dtype) == (expected.dtype, getattr(ml_dtypes, dtype))
    assert (
        tensor8.view(torch.uint8).tolist()
        == array8.view(np.uint8).tolist()
        == expected.view(torch.uint8).tolist()
    )
