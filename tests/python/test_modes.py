"""Every function in each of PyTorch's modes and transforms, against its own plain results.

test_autograd.py holds the plain gradients to finite differences, so they can stand as the reference here.
"""

import contextlib
import warnings
from functools import partial

import numpy as np
import opsmith
import pytest
import torch
from opsmith import _native
from torch import func
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad, functional
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.checkpoint import checkpoint
from torch_calls import ARITHMETIC, DIFFERENTIABLE, INDEX, MASK, ROW, inputs

pytestmark = [pytest.mark.extended, pytest.mark.filterwarnings("error:.*(batching rule|performance drop)")]

WITH_GRADIENTS = DIFFERENTIABLE | {
    name: (partial(fn, opsmith), shapes) for name, (fn, shapes) in ARITHMETIC.items()
}
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge", "logical_and", "logical_or")
CALLS = WITH_GRADIENTS | {
    **{name: (getattr(opsmith, name), [(2, 1), (3,)]) for name in COMPARISONS},
    **{name: (getattr(opsmith, name), [(2, 3)]) for name in ("isnan", "signbit", "logical_not", "nonzero")},
    "argmax": (lambda x: (opsmith.argmax(x), opsmith.argmax(x, None, True), opsmith.argmax(x, -2)), [(2, 3)]),
    **{name: (getattr(opsmith, name), [(2, 3)]) for name in ("argsort", "argmin", "any", "all")},
    "sort indices": (lambda x: (opsmith.sort(x), opsmith.kthvalue(x, 1, 0, True)), [(2, 3)]),
    "unique": (lambda x: opsmith.unique(x, return_inverse=True, return_counts=True, dim=1), [(2, 3)]),
    "searchsorted": (lambda x, y: opsmith.searchsorted(x.cumsum(-1), y * 2, right=True), [(2, 3), (2, 2)]),
    "searchsorted shared": (lambda x, y: opsmith.searchsorted(x.cumsum(0), y * 2), [(4,), (2, 3)]),
    "isin": (lambda x, y: opsmith.isin(x.mul(4).round(), y.mul(4).round()), [(2, 3), (2,)]),
    "cond_take indices": (lambda x: opsmith.cond_take(x, MASK, "EQ", 1), [(2, 3)]),
    "masked_select_static count": (lambda x: opsmith.masked_select_static(x, MASK, 5), [(2, 3)]),
    "sum of rank 0": (lambda x: (opsmith.sum(x, -1), opsmith.argmax(x), opsmith.cumsum(x, 0)), [()]),
    "cat alike": (lambda x, y: opsmith.cat([x, MASK, y], -2), [(1, 3), (2, 3)]),
}
DYNAMIC = ("masked_select", "cond_take", "compress", "nonzero", "unique")
IN_PLACE = ("fill_", "fill_ tensor", "copy out")
VIEWS = ("select", "narrow", "squeeze", "permute")
assert_same = partial(assert_close, rtol=0, atol=0)


def plain(shapes, dtype=torch.float64):
    return [each.detach() for each in inputs(shapes, dtype)]


def loss_of(fn):
    """A real number that is far from linear in every result."""

    def loss(*values):
        flat = torch.cat([each.flatten() for each in tree_leaves(fn(*values))])
        return (flat.cumsum(0) ** 3).real.sum()

    return loss


def gradients(fn, values):
    leaves = [each.detach().requires_grad_() for each in values]
    return torch.autograd.grad(loss_of(fn)(*leaves), leaves)


def looped(fn, *batches):
    return tree_map(lambda *each: torch.stack(each), *map(fn, *batches))


def test_every_function_is_in_the_table():
    assert {name.split()[0] for name in CALLS} == set(_native.operator_names())


class Marked(torch.Tensor):
    pass


class Functions(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.seen.append(str(function))
        return function(*args, **kwargs or {})


class Operators(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.seen.append(str(function))
        return function(*args, **kwargs or {})


class Module(torch.nn.Module):
    def __init__(self, fn):
        super().__init__()
        self.fn = fn

    def forward(self, *values):
        return self.fn(*values)


@contextlib.contextmanager
def deterministic():
    torch._C._set_deterministic_algorithms(True)  # the public function imports the compiler
    try:
        yield
    finally:
        torch._C._set_deterministic_algorithms(False)


@contextlib.contextmanager
def doubles_by_default():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("name", CALLS)
def test_results_in_every_mode(name):
    fn, shapes = CALLS[name]
    values = plain(shapes)
    expected = fn(*values)
    for mode in (torch.inference_mode, torch.no_grad, partial(torch.autocast, "cpu"), deterministic):
        with mode():
            got = fn(*inputs(shapes))
        assert_same(got, expected)
    for mode in (Functions(), Operators()):
        mode.seen = []
        with mode:
            got = fn(*values)
        assert_same(got, expected)
        assert name in VIEWS or any(each.startswith("opsmith.") for each in mode.seen) or name == "copy out"
    with torch.device("meta"):
        got = fn(*values)
    assert_same(got, expected)
    assert_same(func.functionalize(fn)(*values), expected)
    marked = fn(*(each.as_subclass(Marked) for each in values))
    assert {type(each) for each in tree_leaves(marked)} == {Marked}
    assert_same(marked, expected)
    assert {type(each) for each in tree_leaves(fn(*map(torch.nn.Parameter, values)))} == {torch.Tensor}


@pytest.mark.parametrize("name", CALLS)
def test_tensors_without_data(name):
    def layouts(results):
        return [(each.dtype, each.shape, each.is_contiguous()) for each in tree_leaves(results)]

    fn, shapes = CALLS[name]
    expected = fn(*plain(shapes))
    on_meta = [each.to("meta") for each in plain(shapes)]
    values = plain(shapes)
    with FakeTensorMode(allow_non_fake_inputs=True, shape_env=ShapeEnv()) as mode:
        fakes = fn(*map(mode.from_tensor, values))
    assert [each.dtype for each in tree_leaves(fakes)] == [each.dtype for each in tree_leaves(expected)]
    if name.split()[0] in DYNAMIC:
        with pytest.raises(RuntimeError, match="data-dependent"):
            fn(*on_meta)
        return
    assert layouts(fakes) == layouts(fn(*on_meta)) == layouts(expected)
    assert all(each.is_meta for each in tree_leaves(fn(*on_meta)))
    if name in WITH_GRADIENTS:
        assert layouts(gradients(fn, on_meta)) == layouts(gradients(fn, values))


def test_a_meta_tensor_beside_real_values_is_refused():
    x, meta = torch.ones(3), torch.ones(3, device="meta")
    for call in (
        lambda: opsmith.where(meta > 0, x, 1),
        lambda: opsmith.masked_fill(x, ROW, meta[0]),
        lambda: opsmith.sqrt(x, out=meta),
        lambda: opsmith.add(np.ones(3), meta),
    ):
        with pytest.raises(ValueError, match="device meta"):
            call()


def test_a_subclass_may_be_written_to_an_array_or_filtered():
    x, out = torch.tensor([1.0, 4.0, 9.0]).as_subclass(Marked), np.zeros(3, "f4")
    assert opsmith.sqrt(x, out=out) is out
    assert opsmith.compress((x,), ROW, out=(out,))[0].tolist() == [1, 9]
    assert out.tolist() == [1, 9, 3]
    assert type(opsmith.filter(x, ROW.numpy())) is Marked


def traced_by_jit(fn, values):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that it is deprecated, and takes shapes as constants
        return torch.jit.trace(Module(fn), tuple(values), check_trace=False)


TRACERS = {
    **({"jit": traced_by_jit} if hasattr(torch.jit, "trace") else {}),
    "make_fx": lambda fn, values: make_fx(Module(fn))(*values),
    "export": lambda fn, values: torch.export.export(Module(fn), tuple(values)).module(),
    "fx": lambda fn, values: partial(
        lambda graph, *given: graph(given),
        torch.fx.symbolic_trace(lambda given: fn(*[given[i] for i in range(len(values))])),
    ),
}


@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.parametrize("name", CALLS)
def test_a_trace_serves_other_values(name, tracer):
    fn, shapes = CALLS[name]
    if (name, tracer) == ("cast", "fx"):  # the table's function asks for the dtype
        fn = partial(opsmith.cast, dtype=torch.complex128)
    others = [2.5 - each for each in plain(shapes)]
    assert_same(TRACERS[tracer](fn, plain(shapes))(*others), fn(*others))


@pytest.mark.parametrize("name", WITH_GRADIENTS)
def test_gradients_in_every_mode(name):
    fn, shapes = WITH_GRADIENTS[name]
    values = plain(shapes)
    expected = gradients(fn, values)
    for mode in (
        partial(torch.autocast, "cpu"),
        partial(torch.autograd.set_detect_anomaly, True),
        partial(torch.autograd.graph.saved_tensors_hooks, torch.clone, torch.clone),
        deterministic,
        doubles_by_default,
    ):
        with mode():
            assert_same(gradients(fn, values), expected)
    assert_same(gradients(partial(checkpoint, fn, use_reentrant=False), values), expected)
    assert_same(func.grad(loss_of(fn), tuple(range(len(values))))(*values), expected)


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
@pytest.mark.parametrize("name", WITH_GRADIENTS)
def test_tangents_match_finite_differences(name, dtype):
    fn, shapes = WITH_GRADIENTS[name]
    forward = {"check_forward_ad": True, "check_backward_ad": False}
    forward["check_batched_forward_grad"] = name not in IN_PLACE  # which Tensor.copy_ fails
    assert torch.autograd.gradcheck(fn, inputs(shapes, dtype), **forward)
    mixed = {"check_fwd_over_rev": True, "check_rev_over_rev": False, "check_undefined_grad": False}
    if name != "fill_ tensor":  # whose first gradient is constant, so that the check pairs the wrong outputs
        assert torch.autograd.gradgradcheck(fn, inputs(shapes, dtype), **mixed)


@pytest.mark.parametrize("name", WITH_GRADIENTS)
def test_jacobians_and_hessians_in_any_mixture_of_modes(name):
    fn, shapes = WITH_GRADIENTS[name]
    loss, values, every = loss_of(fn), tuple(plain(shapes)), tuple(range(len(shapes)))
    jacobian, hessian = functional.jacobian(loss, values), functional.hessian(loss, values)
    for inner in (func.jacrev, func.jacfwd):
        assert_close(inner(loss, every)(*values), jacobian)
        for outer in (func.jacrev, func.jacfwd):
            if name not in IN_PLACE or func.jacrev in (inner, outer):  # as for Tensor.copy_
                assert_close(outer(inner(loss, every), every)(*values), hessian)


@pytest.mark.parametrize("name", ["sqrt", "rsqrt", "abs"])
def test_third_derivatives_under_transforms(name):
    def third(library):
        def fn(x):
            return getattr(library, name)(x * (1 + 2j) - 3j).real.sum()

        return func.jacfwd(func.jacrev(func.jacfwd(fn)))(x), func.jacrev(func.hessian(fn))(x)

    (x,) = plain([(2,)])
    assert_close(third(opsmith), third(torch))


def test_a_roots_second_derivative_keeps_its_range_under_transforms():
    """The gradient by the root's result, -2 ** 17, is beyond float16."""

    def first(x):
        return func.vjp(opsmith.sqrt, x)[1](x.new_tensor(2.0**15))[0] * 2.0**15

    x = torch.full((2,), 2.0**12, dtype=torch.float16)
    assert func.vmap(func.grad(first))(x).tolist() == [-(2.0**10)] * 2


def test_a_tangent_passes_through_a_backward_pass_and_beside_a_gradient():
    x = torch.tensor([1.0, 4.0, 16.0], requires_grad=True)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.ones(3), torch.arange(3.0))
        (gradient,) = torch.autograd.grad(opsmith.sqrt(x), x, dual)
        assert forward_ad.unpack_dual(gradient).tangent.tolist() == [0, 0.25, 0.25]
        _, kept, constant = opsmith.compress((x, dual, torch.ones(3)), ROW)
        assert forward_ad.unpack_dual(kept).tangent.tolist() == [0, 2]
        assert not constant.requires_grad
        assert forward_ad.unpack_dual(opsmith.cast(dual, "int8")).tangent is None
        assert forward_ad.unpack_dual(torch.ops.opsmith.neg(dual)).tangent.tolist() == [0, -1, -2]


def test_wrappers_are_taken_outside_their_transform():
    leaked, x = [], torch.tensor([1.0, 4.0], requires_grad=True)
    func.grad(lambda x: leaked.append(x) or x.sum())(x.detach())
    assert opsmith.sqrt(leaked[0].detach()).tolist() == [1, 2]
    y = x * 1
    y.register_hook(opsmith.neg)
    assert torch.autograd.grad(y, x, torch.eye(2), is_grads_batched=True)[0].tolist() == [[-1, 0], [0, -1]]


def test_no_grad_holds_inside_a_transform():
    def fn(x):
        with torch.no_grad():
            constant = opsmith.mul(x, x)
        return opsmith.mul(constant, x)

    x = torch.tensor(3.0)
    assert (func.grad(fn)(x).item(), func.grad(func.grad(fn))(x).item()) == (9, 0)


@pytest.mark.parametrize("name", CALLS)
def test_vmap_equals_a_loop(name):
    fn, shapes = CALLS[name]
    batches = plain([(3, *shape) for shape in shapes])
    if name in ("nonzero", "unique"):
        with pytest.raises(RuntimeError, match="dynamic shape"):
            func.vmap(fn)(*batches)
        return
    functions = [fn]
    if name in WITH_GRADIENTS:
        functions.append(func.grad(loss_of(fn), tuple(range(len(shapes)))))
    for each in functions:
        assert_close(func.vmap(each, -1)(*(x.movedim(0, -1) for x in batches)), looped(each, *batches))
    if name not in IN_PLACE:  # no batch can be written into a shared tensor
        for shared in range(len(shapes) * (len(shapes) > 1)):

            def with_one_shared(*samples, shared=shared):
                return functions[-1](*samples[:shared], batches[shared][0], *samples[shared + 1 :])

            assert_close(func.vmap(with_one_shared)(*batches), looped(with_one_shared, *batches))


@pytest.mark.parametrize("name", WITH_GRADIENTS)
def test_derivatives_through_nested_vmaps(name):
    fn, shapes = WITH_GRADIENTS[name]
    batches = tuple(plain([(2, 3, *shape) for shape in shapes]))
    twice, loops = func.vmap(func.vmap(fn)), partial(looped, partial(looped, fn))
    assert_close(gradients(twice, batches), gradients(loops, batches))
    assert_close(func.jvp(twice, batches, batches), func.jvp(loops, batches, batches))


MASKS = torch.stack([MASK, MASK.flip(0), MASK.flip(1)])
INDICES = torch.tensor([[2, 0], [1, 1], [0, 2]])
NUMBERS = torch.tensor([0.5, -2.0, 3.0], dtype=torch.float64)
# name: (a function of values with the shape of MASK, and of something that each sample has for itself)
OWN = {
    "where": (lambda x, mask: opsmith.where(mask, x, 2), MASKS),
    "masked_fill": (lambda x, mask: opsmith.masked_fill(x, mask[0], 2), MASKS),
    "masked_scatter": (lambda x, mask: opsmith.masked_scatter(x, mask, x * 2), MASKS),
    "masked_select_static": (lambda x, mask: opsmith.masked_select_static(x, mask, 5), MASKS),
    "uncompress": (lambda x, mask: opsmith.uncompress(x, mask[0]), MASKS),
    "index_select": (lambda x, index: opsmith.index_select(x, -1, index), INDICES),
    "index_select one": (lambda x, index: opsmith.index_select(x, 1, index[0].int()), INDICES),
    "index_copy": (lambda x, index: opsmith.index_copy(x, 1, index, x[:, 1:] * 2), INDICES),
    "masked_fill value": (lambda x, value: opsmith.masked_fill(x, MASK, value), NUMBERS),
    "fill_ value": (lambda x, value: opsmith.fill_(x * value, value) * x, NUMBERS),
    "uncompress value": (lambda x, value: opsmith.uncompress(x, ROW, 0, value), NUMBERS),
    "add alpha": (lambda x, alpha: opsmith.add(1, x, alpha=alpha), NUMBERS),
}


@pytest.mark.parametrize("name", OWN)
def test_vmap_with_masks_indices_and_numbers_for_each_sample(name):
    (fn, own), (batch,) = OWN[name], plain([(3, 2, 3)])
    for each in (fn, func.grad(loss_of(fn))):
        assert_close(func.vmap(each)(batch, own), looped(each, batch, own))
        assert_close(func.vmap(each, (None, 0))(batch[0], own), looped(partial(each, batch[0]), own))


@pytest.mark.parametrize("dtype", [torch.int8, torch.float16, torch.float32, torch.float64], ids=str)
def test_vmap_promotes_a_sample_of_rank_0_as_such(dtype):
    def fn(scale):
        return opsmith.mul(x, scale), opsmith.where(ROW, scale, x), opsmith.add(x[0], scale)

    x = torch.tensor([1, 2, 3], dtype=dtype)
    for scales in (NUMBERS / 3, NUMBERS.float() / 3, INDEX):
        assert_same(func.vmap(fn)(scales), looped(fn, scales))
    by_scale = func.grad(lambda scale: opsmith.mul(x, scale).sum())
    assert_same(func.vmap(by_scale)(NUMBERS), looped(by_scale, NUMBERS))


def test_vmap_makes_one_call_for_all_samples():
    mode = Operators()
    for fn, shapes in (CALLS[name] for name in ("mul", "amax", "channel_shuffle", "masked_scatter", "sqrt")):
        counts = []
        for size in (2, 5):
            mode.seen, batches = [], plain([(size, *shape) for shape in shapes])
            with mode:
                func.vmap(func.grad(loss_of(fn)))(*batches)
            counts.append(sum("opsmith" in each for each in mode.seen))
        assert counts[0] == counts[1] > 0


@pytest.mark.parametrize(
    ("fn", "error", "words"),
    [
        (lambda x: opsmith.masked_select(x, x > 1), RuntimeError, "dynamic shape"),
        (lambda x: opsmith.compress((MASK,), x[:, 0] > 1), RuntimeError, "dynamic shape"),
        (lambda x: opsmith.cond_take(MASK, MASK, "GT", x[0, 0]), RuntimeError, "dynamic shape"),
        (lambda x: opsmith.sum(x, -3), IndexError, "dim"),
        (lambda x: opsmith.cumsum(x, -3), IndexError, "dim is -3"),
        (lambda x: opsmith.pixel_shuffle(x, 1), ValueError, "rank"),
        (lambda x: opsmith.index_select(x, 0, (x[0] > 0) * 2), IndexError, "index"),
        (lambda x: opsmith.masked_scatter(x, MASK, x.float()), TypeError, "dtype"),
    ],
)
def test_vmap_refuses_what_a_sample_would(fn, error, words):
    with pytest.raises(error, match=words):
        func.vmap(fn)(*plain([(4, 2, 3)]))


def test_a_transform_cannot_hide_a_number_that_would_lose_its_gradient():
    fn = func.vmap(lambda value: opsmith.uncompress(torch.ones(2), ROW, 0, value))
    with pytest.raises(RuntimeError, match="fill_value requires a gradient"):
        func.jacrev(fn)(NUMBERS)
    with pytest.raises(RuntimeError, match="fill_value requires a gradient"):
        func.jvp(fn, (NUMBERS,), (NUMBERS,))


def compiled(fn):
    torch.compiler.reset()
    return torch.compile(fn, fullgraph=True, backend="aot_eager")


@pytest.mark.parametrize(
    "transform",
    [
        lambda fn: func.vmap(func.grad(fn)),
        lambda fn: lambda x: func.jvp(fn, (x,), (x,)),
        func.hessian,
    ],
    ids=["vmap of grad", "jvp", "hessian"],
)
def test_transforms_compile(transform):
    def fn(x):
        quotient = opsmith.div(opsmith.masked_fill(x, ROW, 2), opsmith.sqrt(x))
        return opsmith.sum(opsmith.masked_select_static(quotient, MASK, 5)[0])

    (x,) = plain([(2, 3)])
    assert_close(compiled(transform(fn))(x), transform(fn)(x))


def test_one_graph_serves_every_float():
    def fn(x, number):
        taken, indices = opsmith.cond_take(x, x, "GT", number)
        return opsmith.mul(taken, number), indices, opsmith.masked_fill(x, ROW, number), opsmith.lt(x, number)

    once, (x,) = compiled(fn), inputs([(2, 3)], torch.float32)
    for turn, number in enumerate([0.6, 0.7, 0.9, 1.1, 2.0]):
        with torch.compiler.set_stance("fail_on_recompile" if turn > 1 else "default"):
            got, expected = once(x, number), fn(x, number)
        assert_same(got, expected)
        assert_same(*(torch.autograd.grad(each[0].sum(), x) for each in (got, expected)))


LAID_OUT = {
    "channel_shuffle": lambda lib, x: lib.channel_shuffle(x, 2),
    "sqrt": lambda lib, x: lib.sqrt(x),
    "mul": lambda lib, x: lib.mul(x, x),
    "where": lambda lib, x: lib.where(x > 1, x, 0.0),
    "amax": lambda lib, x: lib.amax(x, (2, 3), True),
    "index_select": lambda lib, x: lib.index_select(x, 1, INDEX),
}


@pytest.mark.parametrize("name", LAID_OUT)
def test_gradients_are_laid_out_as_torchs(name):
    def strides(library, device):
        x = torch.rand(2, 4, 3, 5, device=device).contiguous(memory_format=torch.channels_last)
        y = LAID_OUT[name](library, x.requires_grad_())
        return torch.autograd.grad(y, x, torch.ones_like(y))[0].stride()

    assert strides(opsmith, "cpu") == strides(opsmith, "meta") == strides(torch, "cpu")
