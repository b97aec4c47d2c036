"""Calls of the entry points: OpInfo's samples, others that OpInfo lacks, and the traps."""

import itertools
from math import inf, nan

import torch
from entry_points import RELATIONS, by_name, forms_of
from torch import bfloat16, float16, float32, float64, int8, int32, int64, tensor

FLOATS = [float32, float16, bfloat16, float64]
SIGNED = [*FLOATS, int8, int32, int64]
NUMBERS = [*SIGNED, torch.uint8]
ALL = [*NUMBERS, torch.bool]
FEW = [
    float32,
    int8,
]  # for an entry point that only hands its arguments to an operator with a suite of its own
DTYPE = object()  # stands for the dtype in which a call is made


class Call:
    """The parameters that are no outs, in order, and then any by name. The rest are NULL or 0.

    A tensor stands for its first element as a scalar, and for all as an array. An out is like its
    result, unless it is given as a dtype, a tensor or None."""

    def __init__(self, *values, **named):
        self.values, self.named = values, named


def r(*shape, dtype=float32):
    return (torch.rand(shape) * 8 - 4 if dtype.is_floating_point else torch.randint(-99, 99, shape)).to(dtype)


def flags(*shape):
    return torch.rand(shape) < 0.4


def defaults(**named):
    """For a sample that has a tensor, and then these."""
    return lambda x, *values, **given: Call(
        x, *(named | dict(zip(named, values, strict=False)) | given).values()
    )


def reducing(x, dim=None, keepdim=False):
    return Call(x, dim, keepdim, DTYPE)


def arange(start, end=None, step=1, dtype=float32, device=None):
    values = (0, start, step) if end is None else (start, end, step)
    return (dtype.is_floating_point or all(isinstance(each, int) for each in values)) and Call(
        *values, out=dtype
    )


def attention(query, key, value, shift=None, mask=None, layout="BNSD", **named):
    heads = {} if layout == "BSH" else {"numHeads": query.shape[layout.index("N")]}
    heads |= {} if layout == "BSH" else {"numKeyValueHeads": key.shape[layout.index("N")]}
    usual = {"scale": query.shape[-1] ** -0.5, "preTokens": 65535, "nextTokens": 65535, "layout": layout}
    return Call(query, [key], [value], shift, mask, **heads | usual | named)


def from_sdpa(*tensors, attn_mask=None, is_causal=False, **_):
    batch = max(len(x) if x.dim() == 4 else 1 for x in tensors)
    query, key, value = (x.expand(batch, *x.shape[-3:]) for x in tensors)
    if is_causal:
        return attention(query, key, value, None, torch.zeros(1, 1, dtype=torch.bool), nextTokens=0)
    return attention(query, key, value, attn_mask)


def convolving(transposed):
    def adapt(x, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1):
        x = x if x.dim() == weight.dim() else x[None]
        if isinstance(padding, str):  # where "same" pads one end more, both get that
            padding = (tensor(weight.shape[2:]).sub(1) * tensor(dilation) + 1) // 2 * (padding == "same")
        return Call(x, weight, bias, stride, padding, dilation, transposed, output_padding, groups)

    return adapt


def average_pool(x, kernel, stride=(), padding=0, ceil=False, count_pad=True, divisor=None):
    return Call(x, kernel, stride or (), padding, ceil, count_pad, divisor or 0)


def max_pool(x, kernel_size, stride, ceil_mode, padding, dilation, return_indices):
    return Call(x, kernel_size, stride or (), 0, padding, dilation, int(ceil_mode))


def rms_norm(x, shape, weight=None, eps=1e-6):
    return Call(x, torch.ones(shape, dtype=x.dtype) if weight is None else weight, eps, rstd=float32)


def upsample(x, size=None, scale_factor=None, **_):
    return x.dim() == 4 and Call(x, size or [int(each * scale_factor) for each in x.shape[2:]])


def searching(sequence, x, out_int32=False, right=False, side=None, sorter=None):
    arguments = (out_int32, right or side == "right", sorter)
    return torch.is_tensor(x) and Call(sequence, x, *arguments, out=int32 if out_int32 else int64)


def namesakes(names, dtypes):
    return {name: (name.removeprefix("Inplace").lower(), dtypes, Call) for name in names.split()}


# The OpInfos, the dtypes, and a function from a sample's arguments to a call, or False if there is none.
_OPINFO = by_name(
    namesakes("Abs Neg Sign Signbit Relu Mul InplaceMul Exp InplaceExp Log Tanh Sigmoid", NUMBERS)
    | namesakes("Sqrt InplaceSqrt Rsqrt InplaceRsqrt Sin InplaceSin Cos InplaceCos", NUMBERS)
    | namesakes("Silu Hardsigmoid Hardswish Mm Matmul Mv", FLOATS)
    | namesakes("Permute Repeat", ALL)
    | {
        "Add Adds InplaceAdd InplaceAdds": ("add", NUMBERS, lambda x, y, alpha=1: Call(x, y, alpha)),
        "Sub Subs InplaceSub InplaceSubs": ("sub", NUMBERS, lambda x, y, alpha=1: Call(x, y, alpha)),
        "Muls InplaceMuls": ("mul", NUMBERS, Call),
        "Div Divs InplaceDiv InplaceDivs": ("div.no_rounding_mode", NUMBERS, Call),
        "Clamp": ("clamp", SIGNED, Call),
        "ClampMin": ("clamp_min", SIGNED, Call),
        "ClampMax InplaceClampMax": ("clamp_max", SIGNED, Call),
        **{forms_of(name): (name.lower(), ALL if name in ("Eq", "Gt") else FEW, Call) for name in RELATIONS},
        "LogicalAnd InplaceLogicalAnd": ("logical_and", FEW, Call),
        "LogicalOr InplaceLogicalOr": ("logical_or", FEW, Call),
        "LogicalNot InplaceLogicalNot": ("logical_not", FEW, Call),
        "InplaceRelu": ("relu", FEW, Call),
        "Maximum": ("maximum", FEW, Call),
        "Minimum": ("minimum", FEW, Call),
        **{
            name: (name.lower(), FEW, defaults(dim=None, keepdim=False))
            for name in ("Amax", "Amin", "Any", "All")
        },
        "Max Min": ("max.reduction_no_dim", FEW, Call),
        "ArgMin": ("argmin", FEW, defaults(dim=0, keepdim=False)),
        "InplaceOne": ("zero_", FEW, Call),
        "Sort": (
            "sort",
            FEW,
            lambda x, dim=-1, descending=False, stable=True: Call(x, True, dim, descending),
        ),
        "Topk": ("topk", FEW, defaults(k=None, dim=-1, largest=True, sorted=True)),
        "Kthvalue": ("kthvalue", FEW, defaults(k=None, dim=-1, keepdim=False)),
        "SearchSorted": ("searchsorted", FEW[:1], searching),
        "Gather": ("gather", FEW, lambda x, dim, index: Call(x, dim, index.long())),
        "IndexAdd": ("index_add", [int32], defaults(dim=None, index=None, source=None, alpha=1)),
        "ScatterAdd": ("scatter_add", [int32], Call),
        "InplaceThreshold": ("threshold", NUMBERS, Call),
        "Ger": ("outer", NUMBERS, Call),
        "MaskedSelect": ("masked_select", ALL, Call),
        "Nonzero": ("nonzero", ALL, lambda x, as_tuple: not as_tuple and Call(x)),
        "SWhere": ("where", ALL, lambda x, condition, y: Call(condition, x, y)),
        "InplaceMaskedFillScalar": ("masked_fill", ALL, Call),
        "InplaceMaskedScatter": ("masked_scatter", ALL, Call),
        "IndexSelect GatherV2": ("index_select", ALL, Call),
        "IndexCopy InplaceIndexCopy": ("index_copy", ALL, Call),
        "InplaceIndexFillTensor": ("index_fill", ALL, Call),
        "Tril InplaceTril": ("tril", ALL, Call),
        "Triu InplaceTriu": ("triu", ALL, Call),
        "Argsort": ("argsort", ALL, lambda x, dim=-1, descending=False, stable=1: Call(x, dim, descending)),
        "Cast": ("to", ALL, lambda x, *to, **_: isinstance(to[0], torch.dtype) and Call(x, to[0])),
        "ChannelShuffle": ("channel_shuffle", ALL, Call),
        "InplaceFillScalar": ("fill", ALL, lambda x, value: Call(x, value)),
        "InplaceZero": ("zero_", ALL, Call),
        "Arange": ("arange", [*FLOATS, int32, int64], arange),
        "Cat": ("cat", ALL, defaults(dim=0)),
        "Slice": ("slice", [*FLOATS, int8], defaults(dim=0, start=0, end=2**63 - 1, step=1)),
        "RepeatInterleaveIntWithDim": (
            "repeat_interleave",
            ALL,
            lambda x, repeats, dim=None, **_: (
                dim is not None and isinstance(repeats, int) and Call(x, repeats, dim, repeats * x.shape[dim])
            ),
        ),
        "Roll": ("roll", ALL, defaults(shifts=None, dims=())),
        "ConstantPadNd": ("constant_pad_nd", ALL, defaults(pad=None, value=0)),
        "ReflectionPad1d": ("pad.reflect", NUMBERS, lambda x, pad, _: len(pad) == 2 and Call(x, pad)),
        "UpsampleNearest2d": ("interpolate.nearest", [*FLOATS, torch.uint8], upsample),
        "ReduceSum": ("sum", NUMBERS, reducing),
        "Mean": ("mean", FLOATS, reducing),
        "Cumsum": ("cumsum", NUMBERS, lambda x, dim, dtype=DTYPE: Call(x, dim, dtype)),
        "ArgMax": ("argmax", NUMBERS, defaults(dim=0, keepdim=False)),
        "Norm": ("linalg.vector_norm", FLOATS, defaults(ord=2, dim=None, keepdim=False)),
        "PowScalarTensor InplacePowTensorTensor": ("pow", FLOATS, Call),
        "Gelu": ("gelu", FLOATS, lambda x, approximate: approximate == "tanh" and Call(x)),
        "GeluV2": ("gelu", FLOATS, lambda x, approximate: Call(x, int(approximate == "tanh"))),
        "Elu": ("elu", FLOATS, defaults(alpha=1, scale=1, input_scale=1)),
        "LeakyRelu": ("leaky_relu", FLOATS, defaults(negative_slope=0.01)),
        "Softplus": ("softplus", FLOATS, defaults(beta=1, threshold=20)),
        "SwiGlu": ("glu", FLOATS, Call),
        "GeGluV3": ("glu", FLOATS, lambda x, dim: Call(x, dim, dim % 2, x.dim() % 2 == 0)),
        "Softmax": ("softmax", FLOATS, Call),
        "LogSoftmax": ("log_softmax", FLOATS, Call),
        "SoftmaxCrossEntropyWithLogits": (
            "cross_entropy",
            FLOATS,
            lambda x, labels, **_: x.dim() == labels.dim() == 2 and Call(x, labels),
        ),
        "RmsNorm": ("rms_norm", FLOATS, rms_norm),
        "AddRmsNorm": (
            "rms_norm",
            FLOATS,
            lambda x, *rest, **named: Call(
                x, r(*x.shape, dtype=x.dtype), *rms_norm(x, *rest, **named).values[1:]
            ),
        ),
        "LayerNorm": ("native_layer_norm", FLOATS, Call),
        "GroupNorm": ("native_group_norm", FLOATS, Call),
        "BatchMatMul": ("bmm", FLOATS, Call),
        "TriangularSolve": (
            "triangular_solve",
            FLOATS,
            defaults(A=None, upper=True, transpose=False, unitriangular=False),
        ),
        "FusedInferAttentionScoreV2": ("scaled_dot_product_attention", FLOATS, from_sdpa),
        "Convolution": ("conv1d conv2d conv3d", FLOATS, convolving(False)),
        "Im2col": ("unfold", FLOATS, defaults(kernel=None, dilation=1, padding=0, stride=1)),
        "AvgPool2d": ("avg_pool2d", FLOATS, average_pool),
        "MaxPool": ("max_pool2d", SIGNED, max_pool),
    }
)
OPINFO = {name: [source] for name, source in _OPINFO.items()}
OPINFO["Convolution"].append(("conv_transpose1d conv_transpose2d conv_transpose3d", FLOATS, convolving(True)))


def further_calls():
    """Each is made in every floating dtype, to which its fp32 tensors are converted."""
    line = torch.cat([torch.linspace(-12, 12, 49), tensor([-0.0, 1e-6, -80, 80, 6e4, -6e4, inf, -inf, nan])])
    weight, both = r(70, 9, dtype=int8), [False, True]
    q, k, v = r(2, 5, 4, 16), r(2, 7, 2, 16), r(2, 7, 2, 8)
    return {
        "Abs Neg Sign Signbit Relu Sqrt Rsqrt Exp Log Tanh Sigmoid Silu Hardsigmoid Hardswish": [Call(line)],
        "Sin Cos InplaceSin InplaceCos": [Call(line), Call(r(9001) * 1e4)],
        # The two forms differ by up to 5e-4, which is thousands of times the tolerance in fp32.
        "Gelu": [Call(line)],
        "GeluV2": [Call(line, 0), Call(line, 1)],
        "GeGluV3": [Call(r(2, 3, 4, 18), 3, form, left) for form in (0, 1) for left in both],
        "Elu": [Call(line, 1.5, 0.75, 2)],
        "LeakyRelu": [Call(line, -0.25)],
        "Softplus": [Call(line, 1, 20), Call(line, -2, 3)],
        "Clamp": [Call(line, -inf, 2), Call(line, 3, -3), Call(line, None, nan)],
        "InplaceThreshold": [Call(line, 0.5, -7)],
        "GtScalar": [Call(line, 0.5, out=DTYPE)],
        "EqTensor": [Call(line, line.abs(), out=int32)],
        "PowScalarTensor": [Call(base, line) for base in (0.5, -2, 0)],
        "InplaceCopy": [Call(r(3, 5), each) for each in (r(3, 5), r(5), r(3, 1, dtype=int32), r())],
        "Cast": [Call(line, dtype) for dtype in FLOATS] + [Call(r(4, 9), int32), Call(r(3, 0, 2), float16)],
        "Cat": [Call([r(2, 0), r(2, 3)], 1), Call([r(0, 3), r(0, 3)], 0)],
        "GatherV2": [
            Call(r(3, 7, 2), dim, torch.randint(3, shape))
            for dim in (0, -2)
            for shape in [(), (2, 4), (2, 0)]
        ],
        "InplaceIndexCopy": [
            Call(r(9, 1), 0, tensor([7, 0, 3], dtype=int32), r(3, 1)),
            Call(r(9, 4), 0, r(0, dtype=int64), r(0, 4)),
        ],
        "InplaceIndexFillTensor": [Call(r(3, 5, 2), 1, at, 2.5) for at in ([-1, 1, 1], [])],
        "Argsort": [
            Call(tensor([0.0, nan, -0.0, 1, -inf, -nan, 0.0, inf, -0.0, 1]), -1, down) for down in both
        ],
        "ArgMax": [Call(r(2, 3, 4, 5), 3, False, out=int32), Call(tensor([1, inf, nan, nan]), 0, True)],
        "Tril Triu": [Call(r(2, 3, 4), diagonal) for diagonal in (2**40, -(2**40))],
        "Slice": [Call(r(3, 9), -1, *bounds) for bounds in [(-99, 99, 4), (5, 2, 1), (-1, 9, 2**40)]],
        "Repeat": [Call(r(2, 1, 2, 1, 2, 1, 2, 1), [1, 2, 2, 1, 1, 3, 2, 1])],
        "RepeatInterleaveIntWithDim": [
            Call(r(2, 3, 4), n, dim, n * (2, 3, 4)[dim]) for n in (0, 3) for dim in (0, -1)
        ],
        "ConstantPadNd": [Call(r(2, 3, 4, 5), [1, 2, 0, 3, -1, 1, 2, 0], -inf)],
        "ReflectionPad1d": [Call(r(2, 3, 7), pad) for pad in ([6, 6], [-2, 4], [3, -4])],
        "UpsampleNearest2d": [Call(r(1, 2, 7, 23), size) for size in ([21, 69], [3, 41], [7, 1])],
        "Arange": [Call(0.5, 5, 0.75, out=r(1, 1, 1, 6)), Call(9, -4, -3, out=DTYPE)],
        "ReduceSum Mean": [
            Call(r(2, 3, 4, 5), [0, 1, 2, 3], False, DTYPE, out=r(1)),
            Call(r(3, 0), 1, True, DTYPE),
        ],
        "Norm": [Call(r(2, 3, 40) * 999, 2, -1, True, out=float32)],
        "Softmax LogSoftmax": [
            Call(
                tensor([[1, -inf, 3, -inf], [-inf] * 4, [6e4, -6e4, 0, 6e4], [0, nan, 1, 2], [0, inf, 1, 2]]),
                dim,
            )
            for dim in (0, 1)
        ],
        "SoftmaxCrossEntropyWithLogits": [Call(r(5, 33) * 99, r(5, 33).softmax(1))],
        # Squares overflow fp16 from 256.
        "RmsNorm": [
            Call(r(2, 3, 2, 33) * 1e4, r(33), 1e-6, rstd=r(2, 3, 2)),
            Call(torch.zeros(2, 4), r(4), 1e-6),
        ],
        "AddRmsNorm": [Call(r(2, 3, 33) * 5e3, r(2, 3, 33) * 5e3, r(33), 1e-6, rstd=float32)],
        "LayerNorm": [Call(r(3, 4, 33), [33], None, None, 1e-5, mean=None, rstd=None)],
        "Mm": [Call(r(rows, 67), r(300, 67).T) for rows in (1, 5)],
        "BatchMatMul": [Call(r(a, 3, 9), r(b, 9, 4)) for a, b in [(1, 3), (3, 1)]],
        "Matmul": [Call(r(2, 1, 2, 3, 4, 9), r(1, 2, 2, 1, 5, 9).mT), Call(r(2, 3, 0), r(0, 4))],
        "Mv": [Call(r(9, 7).T, r(9)), Call(r(1, 9), r(9))],
        "TransMatmulWeight": [Call(r(5, 18))],
        "WeightQuantBatchMatmulV2": [
            Call(r(3, 64), r(9, 64, dtype=int8).T, r(9, 2).T / 99, groupSize=32),
            Call(r(1, 70), weight, r(3, 9) / 99, r(3, 9), bias=r(9), groupSize=32),
            Call(r(6, 70), weight, r(9) / 99, r(9), bias=r(1, 9)),
            Call(r(2, 70), weight, r(1) / 99),
        ],
        "RotaryPositionEmbedding": [
            Call(r(2, 3, 4, size), r(1, 3, 1, size), r(1, 3, 1, size), mode)
            for mode in (0, 1)
            for size in (2, 10)
        ],
        "FusedInferAttentionScoreV2": [
            attention(q, k, v, layout="BSND"),
            attention(q[:, :1], k, v, r(2, 4, 1, 7), layout="BSND"),
            # The first query is left no key.
            attention(q, k, v, torch.full((5, 7), -inf).triu().expand(2, 4, 5, 7), layout="BSND"),
            attention(q, k, v, r(1, 4, 5, 7), flags(2, 5, 7), "BSND", preTokens=1, nextTokens=2),
            attention(q, k, v, None, flags(2, 1, 5, 7).byte(), "BSND"),
            attention(q, k[:, :0], v[:, :0], layout="BSND"),
            attention(*(x.flatten(2) for x in (q, k, v)), layout="BSH", numHeads=4, numKeyValueHeads=2),
            attention(r(1, 2, 3, 8), r(1, 2, 4, 8), r(1, 2, 4, 8), numKeyValueHeads=0),
        ],
        "Convolution": [Call(r(2, 6, 9), r(6, 1, 4), None, 1, 0, 1, False, None, 6, out=r(2, 6, 6).mT)],
        "AvgPool2d": [
            Call(r(2, 7, 6), [3, 2], stride, 1, ceil, counts, 0)
            for stride, ceil, counts in itertools.product([(), [2, 3]], both, both)
        ],
        "MaxPool": [Call(line[2:].view(1, 1, 8, 7), [3, 2], 2, 0, [1, 1, 0, 0], 1, 0)],
    }


def calls_with_set_dtypes():
    mixed = [each for each in itertools.product(FLOATS[:3], repeat=3) if len(set(each)) > 1]
    pairs = [(r(2, 3, 9, dtype=a) * 99, r(3, 9, dtype=b), out) for a, b, out in mixed]
    large = tensor([[50000.0, 50002.0]])
    long = r(1, 1, 1100, 2)
    return {
        "Add Sub": [Call(x, y, 1, out=out) for x, y, out in pairs],
        "Mul Div": [
            *(Call(x, y, out=out) for x, y, out in pairs),
            Call(r(2, 1, 3, 2, 32, dtype=int8), r(2, 1, 3, 2, 1, dtype=float16), out=float32),
            Call(r(9, dtype=int32) * 9999, r(4, 1), out=float32),
            Call(r(9, dtype=float16), r(), out=float32),
            Call(r(9, dtype=float16), r(dtype=float16), out=float32),
        ],
        "Muls": [Call(r(9, dtype=float16), torch.tensor(0.3), out=float32)],
        "Ger": [Call(r(9, dtype=float16), r(5, dtype=float16), out=float32)],
        "InplaceAdd": [Call(r(2, 1, 2, 2, 3, 9), r(1, 1, 2, 1, 3, 9, dtype=float16), 1)],
        "Mm Matmul": [Call(r(3, 33, dtype=a), r(5, 33, dtype=b).T, out=out) for a, b, out in mixed],
        "Cast": [Call(r(9, dtype=int64), int32)],
        "ReduceSum": [Call(r(99, dtype=int32).abs() << 24, None, False, int64)],
        "LayerNorm": [Call(large, [2], None, None, 1e-5)],
        "GroupNorm": [Call(large, None, None, 1, 2, 1, 1, 1e-5)],
        # The queries take several blocks.
        "FusedInferAttentionScoreV2": [
            attention(long, long, long, r(1100), flags(1100), preTokens=300, nextTokens=0)
        ],
    }
