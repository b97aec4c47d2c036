"""With opsmith.accelerate(), PyTorch's own OpInfo entries give what they give without it."""

import itertools
import random
from functools import partial

import opsmith
import pytest
import torch
from random_calls import COMMON, COMPARISONS, INTEGERS, REALS
from stock import Case, assert_as_stock, needs_accelerate, torch_threads
from torch._dynamo.utils import counters
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import SampleInput
from torch.utils._pytree import tree_leaves, tree_map_only

pytestmark = [pytest.mark.extended, needs_accelerate]

# entry: what must be served of its samples
SERVED = {
    "__getitem__": {"index.Tensor"},
    "index_put": {"_index_put_impl_"},
    "masked_select": {"masked_select", "masked_select.out"},
    "nonzero": {"nonzero", "nonzero.out"},
    "argwhere": {"nonzero"},
    "masked_scatter": {"masked_scatter_"},
    "masked_fill": {"masked_fill_.Scalar", "masked_fill_.Tensor"},
    "index_select": {"index_select", "index_select.out"},
    "nn.functional.channel_shuffle": {"channel_shuffle"},
    **{name: {f"{name}.Scalar", f"{name}.Tensor"} for name in COMPARISONS},
    "sqrt": {"sqrt", "sqrt_", "sqrt.out"},
    "rsqrt": {"rsqrt", "rsqrt_", "rsqrt.out"},
}
# Those that are served only for some dtypes and values, always including int32 or float32.
CHOOSY = {
    **{name: {name} for name in ("argmax", "argmin", "amax", "amin", "topk", "kthvalue", "gather")},
    **{f"{name}.reduction_with_dim": {f"{name}.dim"} for name in ("max", "min")},
    **{f"{name}.reduction_no_dim": {name} for name in ("max", "min")},
    **{name: {name, f"{name}.dim", f"{name}.dims"} for name in ("any", "all")},
    **{name: {"sort.stable"} for name in ("sort", "argsort", "msort")},
    **{name: {f"{name}.Tensor"} for name in ("searchsorted", "bucketize")},
    **{name: {name, f"{name}_"} for name in ("scatter_add", "index_add")},
    **{
        f"scatter_reduce.{name}": {"scatter_reduce.two", "scatter_reduce_.two"}
        for name in ("sum", "amax", "amin")
    },
    "scatter": {"scatter.src", "scatter_.src"},
    "bincount": {"max"},
    "median": {"median", "median.dim"},
    "nanmedian": {"nanmedian.dim"},
    "unique": {"_unique2", "unique_dim"},
    "unique_consecutive": {"unique_consecutive"},
    "isin": {"isin.Tensor_Tensor"},
    "count_nonzero": {"count_nonzero.dim_IntList"},
    "sum": {"sum.dim_IntList"},
    "where": {"where.self"},
    "float": {"_to_copy"},
    "nn.functional.embedding": {"embedding_dense_backward"},
}
ROOTS = ("sqrt", "rsqrt")
INFOS = {info.full_name: info for info in op_db if info.full_name in SERVED | CHOOSY}
PAIRS = [(name, dtype) for name in SERVED for dtype in sorted(INFOS[name].supported_dtypes("cpu"), key=str)]


@pytest.fixture(autouse=True)
def one_torch_thread():
    with torch_threads(1):
        yield


def is_served(name, dtype):
    if name in COMPARISONS:
        return dtype in (*INTEGERS, torch.float32, torch.float64)
    return dtype in (REALS if name in ROOTS else COMMON)


def samples_of(name, dtype):
    """An entry gets more if a form that is served is missing from its own."""
    info = INFOS[name]
    torch.manual_seed(0)
    random.seed(0)
    samples = list(info.sample_inputs_func(info, "cpu", dtype, False))
    if name in ("__getitem__", "index_put"):
        x, rows = samples[0].input, torch.arange(len(samples[0].input)) % 2 == 0
        rest = [()] if name == "__getitem__" else [(x[:3].clone(), False), (x[:3].clone(), True)]
        samples += [SampleInput(x, (rows,), *each) for each in rest]
    if name == "masked_fill":
        samples += [SampleInput(samples[0].input, samples[0].args[0], each) for each in (1, torch.tensor(1))]
    if name == "index_add":
        samples += [SampleInput(each.input, *each.args) for each in samples]
    if name == "scatter":  # whole rows
        x = samples[0].input
        samples += [SampleInput(x, 0, torch.tensor([[2], [0], [2]]).expand(3, x.shape[1]), x[:3].clone())]
    if name in COMPARISONS:
        samples += [SampleInput(each.input, 1) for each in samples]
    if name in ROOTS:  # whose last bits differ unless they are exact
        samples = [
            SampleInput((4 ** (each.input != 0).int().cumsum(-1).remainder(3)).to(dtype)) for each in samples
        ]
    return samples + [each.noncontiguous() for each in samples]


def gradients(function, x, *args, **kwargs):
    x, args = tree_map_only(
        torch.Tensor, lambda each: each.detach().requires_grad_(each.dtype == x.dtype), (x, args)
    )
    result = function(x, *args, **kwargs)
    leaves = [each for each in tree_leaves((x, args)) if getattr(each, "requires_grad", False)]
    return torch.autograd.grad(result, leaves, result.detach(), allow_unused=True)


def first_gradients(function, *args, **kwargs):
    return gradients(lambda *args, **kwargs: tree_leaves(function(*args, **kwargs))[0], *args, **kwargs)


def with_out(function, is_sized, *args, **kwargs):
    kwargs.pop("as_tuple", None)
    like = function(*args, **kwargs)
    return function(*args, **kwargs, out=torch.zeros_like(like) if is_sized else like.new_empty(0))


def forms_of(info):
    forms = {"plain": info.op}
    if info.inplace_variant:
        forms["in place"] = lambda x, *args, **kwargs: info.inplace_variant(x.clone(), *args, **kwargs)
    if info.supports_out:
        forms |= {"empty out": partial(with_out, info.op, False), "out": partial(with_out, info.op, True)}
    return forms


def case_of(label, function, sample):
    tensors = [each for each in tree_leaves((sample.input, sample.args)) if isinstance(each, torch.Tensor)]
    return Case(label, partial(function, sample.input, *sample.args, **sample.kwargs), tensors)


@pytest.mark.parametrize(("name", "dtype"), PAIRS, ids=str)
def test_samples(name, dtype):
    info = INFOS[name]

    def check(forms, mode):
        def cases():
            for (form, function), (place, sample) in itertools.product(forms.items(), enumerate(samples)):
                yield case_of(f"{form}, sample {place}, {mode.__name__}", function, sample)

        with mode():
            samples = samples_of(name, dtype)
            return set(assert_as_stock(cases, roots=name in ROOTS))

    for mode in (torch.enable_grad, torch.inference_mode):
        served = check(forms_of(info), mode)
        assert SERVED[name] <= served or not is_served(name, dtype)
    if info.supports_autograd and dtype in info.supported_backward_dtypes("cpu"):
        served = check({"gradients": partial(gradients, info.op)}, torch.enable_grad)
        assert SERVED[name] & served or not is_served(name, dtype)


@pytest.mark.parametrize("name", CHOOSY)
def test_samples_of_the_choosy_at_each_count_of_threads(name):
    info, served = INFOS[name], set()
    dtypes = sorted(info.supported_dtypes("cpu"), key=str)
    for dtype, threads in [
        *((each, 1) for each in dtypes),
        *itertools.product({torch.float32, torch.int64} & set(dtypes), (2, 4)),
    ]:
        forms = {form: function for form, function in forms_of(info).items() if "out" not in form}
        if info.supports_autograd and dtype == torch.float32:
            forms["gradients"] = partial(first_gradients, info.op)

        def cases(dtype=dtype, forms=forms):
            for (place, sample), (form, function) in itertools.product(
                enumerate(samples_of(name, dtype)), forms.items()
            ):
                yield case_of(f"{form}, {dtype}, sample {place}", function, sample)

        with torch_threads(threads):
            served |= set(assert_as_stock(cases))
    assert CHOOSY[name] <= served


@pytest.mark.parametrize(
    "name",
    [name for name, info in INFOS.items() if info.error_inputs_func and list(info.error_inputs("cpu"))],
)
def test_error_inputs(name):
    info = INFOS[name]

    def cases():
        torch.manual_seed(0)
        for error in info.error_inputs("cpu"):
            yield case_of(str(error.error_regex), info.op, error.sample_input)

    assert_as_stock(cases, roots=True)


# What inductor leaves to aten, of the entries for which it does not write all the code itself.
CALLED_BY_INDUCTOR = {
    "masked_select": "masked_select",
    "__getitem__": "index.Tensor",
    "index_put": "_index_put_impl_",
    "nonzero": "nonzero",
    "argwhere": "nonzero",
    "masked_scatter": "masked_scatter_",
}


@pytest.fixture
def compile_whole():
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True, capture_scalar_outputs=True):
        yield partial(torch.compile, dynamic=False)
    torch._dynamo.reset()


def assert_compiled_as_stock(compiled, arguments, roots=False):
    """Compiles with Opsmith on. Inductor's code asserts the strides of what aten gives it."""
    counters.clear()
    with opsmith.accelerate(roots=roots):
        compiled(arguments)
    assert counters["aot_autograd"]["ok"] > 0, "nothing reached inductor"
    return assert_as_stock(lambda: [Case("compiled", partial(compiled, arguments), [])], roots)


@pytest.mark.parametrize("name", SERVED)
def test_samples_under_inductor(name, compile_whole):
    function = INFOS[name].op
    arguments = [(each.input, each.args, each.kwargs) for each in samples_of(name, torch.float32)]
    if name == "masked_select":  # inductor itself fails if the result is longer than x
        arguments = [
            (x.expand(torch.broadcast_shapes(x.shape, args[0].shape)), args, kwargs)
            for x, args, kwargs in arguments
        ]
    compiled = compile_whole(lambda all_: [function(x, *args, **kwargs) for x, args, kwargs in all_])
    calls = assert_compiled_as_stock(compiled, arguments, roots=name in ROOTS)
    assert CALLED_BY_INDUCTOR[name] in calls if name in CALLED_BY_INDUCTOR else not SERVED[name] & set(calls)


def test_inductor_finds_stock_strides(compile_whole):
    def select(arguments):
        x, rows, mask = arguments
        return x[rows], x.masked_select(mask), mask.nonzero()

    x = torch.arange(120.0).view(4, 3, 2, 5).contiguous(memory_format=torch.channels_last)
    arguments = (x, torch.tensor([True, False, True, True]), x % 3 == 0)
    calls = assert_compiled_as_stock(compile_whole(select, fullgraph=True), arguments)
    assert calls == {"index.Tensor": 1, "masked_select": 1, "nonzero": 1}
