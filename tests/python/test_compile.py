"""The registered operators, and the functions under torch.compile."""

import itertools
import subprocess
import sys

import opsmith
import pytest
import torch
from opsmith import _native
from opsmith._call.declarations import Declaration
from opsmith._torch import fakes, schemas
from opsmith.torch_ops import FORWARD
from torch.fx.experimental.proxy_tensor import make_fx
from torch_calls import ARITHMETIC, DIFFERENTIABLE, INDEX, MASK, ROW, inputs

pytestmark = pytest.mark.extended

# name: (the shapes of the differentiable inputs, the arguments made of those)
REGISTERED = {
    "cast": ([(2, 3)], lambda x: (x, "complex128")),
    "channel_shuffle": ([(2, 3, 4)], lambda x: (x.mT, 2)),
    "compress": ([(4, 2, 3)], lambda x: (x, MASK, -2)),
    "cond_take": ([(2, 3)], lambda x: (x, MASK * 1.0, "GT", 0.5, 1e-6, "int32")),
    "copy": ([(2, 3)], lambda x: (x.T,)),
    "fill_": ([(2, 3)], lambda x: (x.T, 2)),
    "index_select": ([(2, 3)], lambda x: (x, -1, INDEX)),
    "masked_fill": ([(3, 2)], lambda x: (x.T, MASK, 0.5)),
    "masked_scatter": ([(3,), (5,)], lambda x, source: (x, MASK, source)),
    "masked_select": ([(3,)], lambda x: (x, MASK)),
    "masked_select_static": ([(3,)], lambda x: (x, MASK, 5, 1)),
    "nonzero": ([(2, 3)], lambda x: (x * MASK,)),
    "pixel_shuffle": ([(8, 2, 3)], lambda x: (x, 2)),
    "pixel_unshuffle": ([(2, 4, 6)], lambda x: (x, 2)),
    "rsqrt": ([(3,)], lambda x: (x.expand(2, 3),)),
    "signbit": ([(2, 3)], lambda x: (x.T,)),
    "sqrt": ([(2, 3, 4)], lambda x: (x.permute(1, 2, 0),)),
    "uncompress": ([(2, 4)], lambda x: (x, MASK, 1, 3)),
    "where": ([(3, 2), (3,)], lambda x, other: (MASK, x.T, other)),
}
# One operator for each thing that a schema or a gradient can have.
REGISTERED |= {
    "add": ([(3, 2)], lambda x: (None, x.T, 2, 0.5)),
    "amax": ([(2, 3)], lambda x: (x, [-1], False)),
    "argmax": ([(2, 3)], lambda x: (x.T, None, True)),
    "cat": ([(2, 3), (2, 1)], lambda x, y: ([x, MASK, y], 1)),
    "clamp": ([(2, 3), (3,)], lambda x, high: (x, None, high)),
    "cumsum": ([(2, 3)], lambda x: (x.T, 0)),
    "index_copy": ([(3, 2), (2, 4)], lambda x, source: (x.T, 1, INDEX, source)),
    "sort": ([(3, 2)], lambda x: (x.T, 0, True)),
    "argsort": ([(3, 2)], lambda x: (x.T, -1, False)),
    "topk": ([(2, 4)], lambda x: (x, 3, -1, True)),
    "kthvalue": ([(3, 2)], lambda x: (x, 2, 0, False)),
    "unique": ([(2, 3)], lambda x: (x.round(), True, True, False, 1)),
    "searchsorted": ([(4,), (2, 3)], lambda sequence, x: (sequence.cumsum(0), x, True)),
    "isin": ([(3, 2)], lambda x: (x.T, INDEX)),
    "gather": ([(2, 3)], lambda x: (x, 1, INDEX.view(2, 2))),
    "index_add": ([(3, 2), (2, 4)], lambda x, source: (x.T, 1, INDEX, source)),
    "scatter_reduce": ([(4,), (5,)], lambda x, source: (x, 0, INDEX, source, "amin", False)),
}
ORDERS = list(itertools.permutations(range(3)))


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def compiled(fn, **options):
    """Its calls fail if they run eagerly."""

    def traced(*arguments):
        assert torch.compiler.is_compiling()
        return fn(*arguments)

    return torch.compile(traced, fullgraph=True, backend="aot_eager", **options)


def arguments_of(name):
    shapes, arrange = REGISTERED[name]
    return tuple(
        each.detach().requires_grad_(each.requires_grad) if torch.is_tensor(each) else each
        for each in arrange(*inputs(shapes))
    )


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def results_and_gradients(fn, leaves):
    results = as_tuple(fn(*leaves))
    weighted = [each.abs().flatten().cumsum(0).sum() for each in results if each.requires_grad]
    return results, torch.autograd.grad(sum(weighted), leaves)


def assert_same(got, expected):
    torch.testing.assert_close(got, expected, rtol=0, atol=0)


def test_every_function_that_moves_data_is_registered():
    assert set(FORWARD) == set(_native.operator_names()) - {"select", "narrow", "squeeze", "permute"}
    with_own_rules = {op.name for op in map(Declaration, FORWARD) if not (op.is_pointwise or op.is_reduction)}
    assert with_own_rules <= set(REGISTERED)


@pytest.mark.parametrize("name", REGISTERED)
def test_opcheck(name):
    torch.library.opcheck(FORWARD[name], arguments_of(name))


def test_opcheck_of_compress_many():
    x, y = inputs([(3, 2), (3,)])
    torch.library.opcheck(torch.ops.opsmith.compress_many, ([x, INDEX[:3], y], ROW, 0))


@pytest.mark.parametrize("name", ["sqrt", "masked_scatter"])
def test_opcheck_of_a_gradient(name):
    grad, result = inputs([(2, 3), (2, 3)])
    own = (result, "float64", 0, [2, 3]) if name == "sqrt" else (None, "float64", 2, [3], MASK, [5])
    torch.library.opcheck(getattr(torch.ops.opsmith, f"{name}_backward"), (grad, *own))


def assert_rule_agrees(op, arguments):
    def layouts(results):
        """The stride of an axis without a second element means nothing."""
        return [
            (x.dtype, x.shape, [x.stride(i) for i in range(x.dim()) if x.shape[i] > 1 and x.numel() > 0])
            for x in results
        ]

    assert layouts(fakes.by_rule(op, arguments)) == layouts(fakes.planned(op, arguments))


@pytest.mark.parametrize("name", REGISTERED)
def test_the_rules_for_symbolic_sizes_agree_with_the_librarys_plan(name):
    op = Declaration(name)
    assert_rule_agrees(op, schemas.unpacked(op, arguments_of(name)))


def test_the_traits_give_the_librarys_plan_for_any_layout():
    block = torch.ones(3, 4, 5)
    layouts = [block.permute(order).contiguous().permute(*map(order.index, range(3))) for order in ORDERS]
    layouts += [each[:, :1] for each in layouts] + [
        block[0],
        block[0].expand(3, 4, 5),
        block[0, 0, 0].double(),
    ]
    for x, y in itertools.product(layouts, [*layouts, 2, 0.5j]):
        assert_rule_agrees(Declaration("mul"), (y, x))
        assert_rule_agrees(Declaration("where"), (x > 0, x.int(), y))
    for x, dim, keepdim in itertools.product(layouts[:-1], [None, [], [0], [-1, 0]], [False, True]):
        assert_rule_agrees(Declaration("sum"), (x.short(), dim, keepdim))
    for x in [*layouts[:-1], block[:0]]:
        assert_rule_agrees(Declaration("cat"), ([torch.ones(0), x, x.double()], -2))


def test_the_arithmetic_compiles_with_symbolic_sizes():
    def fn(*leaves):
        given = iter(leaves)
        results = [call(opsmith, *[next(given) for _ in shapes]) for call, shapes in ARITHMETIC.values()]
        return (*results, opsmith.argmax(leaves[0]), opsmith.logical_or(opsmith.gt(leaves[0], 1), False))

    shapes = [shape for _, own in ARITHMETIC.values() for shape in own]
    assert_same(
        results_and_gradients(compiled(fn, dynamic=True), inputs(shapes)),
        results_and_gradients(fn, inputs(shapes)),
    )


def test_one_graph_of_arithmetic_serves_every_size():
    def fn(x, out):
        kept = opsmith.masked_select(x, opsmith.ge(x, 1))
        centred = opsmith.sub(x, opsmith.mean(x, -1, keepdim=True), alpha=x.shape[0])
        opsmith.lt(x, 1, out=out)
        return opsmith.cat((opsmith.div(kept, x.shape[1]), opsmith.amax(centred, 0))), opsmith.sum(kept)

    once = compiled(fn, dynamic=True)
    for turn, shape in enumerate([(4, 5), (7, 3)]):
        out = torch.zeros(shape, dtype=torch.int8)
        with torch.compiler.set_stance("fail_on_recompile" if turn else "default"):
            got = results_and_gradients(lambda x, out=out: once(x, out), inputs([shape]))
        assert_same(out, (inputs([shape])[0] < 1).char())
        assert_same(got, results_and_gradients(lambda x, out=out: fn(x, out), inputs([shape])))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_forward_and_backward_compile(name):
    fn, shapes = DIFFERENTIABLE[name]
    assert_same(
        results_and_gradients(compiled(fn), inputs(shapes)), results_and_gradients(fn, inputs(shapes))
    )


def test_one_graph_serves_every_size_and_mask():
    def fn(x, mask):
        packed, ids = opsmith.compress((x, x.sum(-1)), mask)
        rows = opsmith.where(opsmith.signbit(ids[:, None] - 3), opsmith.rsqrt(packed), 2)
        front = opsmith.narrow(opsmith.uncompress(rows, mask), 1, 0, x.shape[1] - 1)
        taken = opsmith.index_select(x, 0, opsmith.nonzero(mask, as_tuple=True)[0])
        return front, opsmith.permute(taken, (2, 0, 1)), *opsmith.masked_select_static(x, x > 1, x.shape[0])

    once = compiled(fn, dynamic=True)
    for turn, (shape, share) in enumerate([((4, 5, 3), 0.5), ((7, 6, 2), 0.2), ((2, 3, 4), 0)]):
        mask = torch.rand(shape[:2], generator=torch.Generator().manual_seed(1)) < share
        with torch.compiler.set_stance("fail_on_recompile" if turn else "default"):
            got = results_and_gradients(lambda x, mask=mask: once(x, mask), inputs([shape]))
        assert_same(got, results_and_gradients(lambda x, mask=mask: fn(x, mask), inputs([shape])))


@pytest.mark.skipif(
    torch.__version__ < (2, 9), reason="it cannot write to a slice with gaps of unknown length"
)
def test_outs_and_other_arguments_compile():
    def fn(x, buffer, columns, wide, value):
        front = opsmith.masked_select(x, [True, False, True], out=buffer)
        opsmith.compress((x,), ROW, -1, out=[columns])
        opsmith.sqrt(x, out=wide)
        opsmith.masked_fill(x, MASK, value, out=x)
        return front + 1, opsmith.where(MASK, 1, 2.5), opsmith.cast(x, "bfloat16"), opsmith.nonzero(x)

    def run(fn):
        x = torch.arange(6.0).reshape(2, 3)
        tensors = (x, -torch.ones(6), -torch.ones(2, 3), torch.zeros(2, 3).double(), torch.tensor(9))
        return fn(*tensors), tensors

    assert_same(run(compiled(fn)), run(fn))


def test_a_compiled_call_refuses_a_short_out():
    with pytest.raises((ValueError, RuntimeError), match="<= 3"):
        compiled(lambda out: opsmith.masked_select(torch.ones(3), MASK, out=out))(torch.zeros(3))


@pytest.mark.parametrize("strict", [False, True])
def test_a_size_as_a_number_is_exported_without_bounds(strict):
    class Mean(torch.nn.Module):
        def forward(self, x):
            return opsmith.div(opsmith.sum(x), x.shape[0])

    sizes = ({0: torch.export.Dim("length")},)
    program = torch.export.export(Mean(), (torch.ones(3),), dynamic_shapes=sizes, strict=strict)
    assert program.module()(torch.arange(5.0)).item() == 2


@pytest.mark.parametrize("compiles", [False, True])
def test_a_number_beyond_int64_reaches_the_operator_exactly(compiles):
    def fn(x):
        return opsmith.sub(x, 2**64 - 1), opsmith.masked_fill(x, x == 1, 2**64 - 3)

    x = torch.tensor([1, 2], dtype=torch.uint64)
    run = torch.compile(fn, fullgraph=True, backend="aot_eager") if compiles else make_fx(fn)(x)
    assert [each.tolist() for each in run(x)] == [[2, 3], [2**64 - 3, 2]]


def test_other_tracers_record_the_operator():
    graph = make_fx(lambda x: opsmith.sqrt(x))(torch.ones(2))
    assert graph(torch.tensor([4.0, 9.0])).tolist() == [2, 3]


def test_the_first_call_may_be_compiled_when_torch_is_imported_last():
    program = """
import opsmith
import torch

@torch.compile(fullgraph=True, backend="aot_eager")
def fn(x):
    return opsmith.sqrt(opsmith.masked_select(x, x > 1)).sum()

x = torch.tensor([1.0, 4.0, 16.0], requires_grad=True)
fn(x).backward()
print(x.grad.tolist())
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert result.stdout == "[0.0, 0.25, 0.125]\n", result.stderr


def test_inductor_finds_the_strides_that_it_was_promised():
    """With no kernel of its own to build, this is quick."""

    def fn(x, mask):
        scaled = opsmith.div(opsmith.sqrt(x), opsmith.amax(x, 1, keepdim=True))
        return opsmith.compress(opsmith.channel_shuffle(opsmith.clamp(scaled, max=2), 2), mask)

    x = torch.rand(3, 4, 2, 5).contiguous(memory_format=torch.channels_last)
    assert_same(torch.compile(fn, fullgraph=True, dynamic=True)(x, ROW), fn(x, ROW))
