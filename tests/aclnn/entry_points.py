"""The rows of aclnn/signatures.txt, and what PyTorch makes of each. `reference` is for `opsmith run`."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn import functional as f

aten = torch.ops.aten


class Parameter(NamedTuple):
    kind: str
    name: str
    mark: str

    @property
    def is_out(self):
        return self.kind in ("o", "k", "v")

    @property
    def is_written(self):
        return self.is_out or self.kind in ("io", "iw")


# The runner cannot make their outputs, whose shapes depend on the data. test_bridge.py calls them.
SHAPED = ("NonzeroV2", "Unique", "Unique2", "UniqueDim")
_TABLE = (Path(__file__).parents[2] / "aclnn/signatures.txt").read_text()
SIGNATURES = {
    name: [Parameter(*each) for each in re.findall(r"(?:(\w+):)?(\w+)(?:=\w+)?([?!]?)", parameters)]
    for name, parameters in re.findall(r"^\w+: (\w+)\(([^)]*)\)", _TABLE, re.MULTILINE)
    if name not in SHAPED
}
RELATIONS = ["Eq", "Ne", "Lt", "Le", "Gt", "Ge"]


def forms_of(relation):
    return f"{relation}Tensor {relation}Scalar Inplace{relation}Tensor Inplace{relation}Scalar"


def ranked(x, dim, descending, first, count, keeps_axis):
    parts = (
        each.narrow(dim, first, count) if x.dim() else each
        for each in x.sort(dim=dim, descending=descending, stable=True)
    )
    return tuple(each if keeps_axis else each.squeeze(dim) for each in parts)


def by_name(table):
    return {name: value for names, value in table.items() for name in names.split()}


def gather(x, dim, index):
    dim %= max(x.dim(), 1)
    picked = torch.atleast_1d(x).index_select(dim, index.flatten())
    return picked.reshape((*x.shape[:dim], *index.shape, *x.shape[dim + 1 :]))


def max_pool(x, kernel, stride, _, padding, dilation, ceil):
    return f.max_pool2d(
        x, kernel, stride, padding[::2] if len(padding) == 4 else padding, dilation, bool(ceil)
    )


def gelu(x, approximate=0):
    return f.gelu(x, approximate=["none", "tanh"][approximate])


def swiglu(x, dim):
    first, second = x.chunk(2, dim)
    return f.silu(first) * second


def geglu(x, dim, approximate, activate_left):
    active, other = x.chunk(2, dim)[:: 1 if activate_left else -1]
    return gelu(active, approximate) * other, gelu(active, approximate)


def cross_entropy(logits, labels):
    return f.cross_entropy(logits, labels, reduction="none"), logits.softmax(1) - labels


def rms_norm(x, gamma, eps):
    squares = x.square().mean(list(range(-gamma.dim(), 0)), keepdim=True)
    return f.rms_norm(x, gamma.shape, gamma, eps), (squares + eps).rsqrt()


def add_rms_norm(x, x2, gamma, eps):
    return *rms_norm((x + x2).double(), gamma.double(), eps), x + x2


def quantised_matmul(x, weight, scale, offset, _, __, bias, group_size):
    def by_row(each):
        return each.repeat_interleave(group_size, 0)[: len(weight)] if group_size else each

    product = x @ ((weight + (0 if offset is None else by_row(offset))) * by_row(scale))
    return product if bias is None else product + bias


def rotate(x, cos, sin, mode):
    a, b = (x[..., ::2], x[..., 1::2]) if mode else x.chunk(2, -1)
    return x * cos + torch.stack([-b, a], -1 if mode else -2).flatten(-2) * sin


def attention(query, key, value, shift, mask, *rest):
    heads, scale, before, after, layout, key_heads = rest[19:25]

    def by_head(x, count):
        x = x.unflatten(2, (count, -1)) if layout == "BSH" else x
        return x if layout == "BNSD" else x.transpose(1, 2)

    query, key, value = by_head(query, heads), *(by_head(x, key_heads or heads) for x in key + value)
    added = torch.zeros(*query.shape[:3], key.shape[2]) + (0 if shift is None else shift)
    if mask is not None:
        band = torch.ones(added.shape[2:], dtype=torch.bool).tril(after).triu(-before)
        added.masked_fill_((mask[:, None] if mask.dim() == 3 else mask).bool() | ~band, -math.inf)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        result = f.scaled_dot_product_attention(query, key, value, added, scale=scale, enable_gqa=True)
    result = result if layout == "BNSD" else result.transpose(1, 2)
    return result.flatten(2) if layout == "BSH" else result


def in_fp64(function):
    def widened(x):
        if isinstance(x, list):
            return list(map(widened, x))
        return x.double() if torch.is_tensor(x) and x.is_floating_point() else x

    return lambda *arguments: function(*map(widened, arguments))


def reduction(function):
    return lambda x, *axes_and_dtype: in_fp64(function)(x.to(axes_and_dtype[-1]), *axes_and_dtype[:-1])


def tolerance(fp32_atol, fp64_atol):
    """Every element within 2 ULP, the room left for terms that cancel, or one subnormal step."""
    limits = {
        "fp16": (2**-9, max(fp32_atol, 2**-24)),
        "bf16": (2**-6, fp32_atol),
        "fp32": (2**-22, fp32_atol),
        "fp64": (2**-48, fp64_atol),  # 16 ULP, as the reference is no more precise than the result
    }
    options = {}
    for dtype, (rtol, atol) in limits.items():
        options |= {f"{dtype}_rtol": rtol, f"{dtype}_atol": atol, f"{dtype}_required_matched_ratio": 1}
    return {"mixed_tolerance_bm": options}


# Each takes the entry point's parameters in order, less its outs, and returns what is written.
SAME_BITS = {
    "Abs": torch.abs,
    "Neg": torch.neg,
    "Signbit": torch.signbit,
    **{forms_of(name): getattr(torch, name.lower()) for name in RELATIONS},
    "LogicalAnd InplaceLogicalAnd": torch.logical_and,
    "LogicalOr InplaceLogicalOr": torch.logical_or,
    "LogicalNot InplaceLogicalNot": torch.logical_not,
    "Any": lambda x, dims, keepdim: x.any(tuple(dims or range(x.dim())), keepdim),
    "All": lambda x, dims, keepdim: x.all(tuple(dims or range(x.dim())), keepdim),
    "ArgMin": torch.argmin,
    "InplaceOne": torch.ones_like,
    "Sort": lambda x, _, dim, descending: tuple(x.sort(dim=dim, descending=descending, stable=True)),
    "Topk": lambda x, k, dim, largest, _: ranked(x, dim, largest, 0, k, True),
    "Kthvalue": lambda x, k, dim, keepdim: ranked(x, dim, False, k - 1, 1, keepdim),
    "SearchSorted": lambda sequence, x, _, right, sorter: torch.searchsorted(
        sequence, x, right=right, sorter=sorter
    ),
    "Gather": torch.gather,
    "InplaceThreshold": f.threshold,
    "MaskedSelect": torch.masked_select,
    "Nonzero": torch.nonzero,
    "SWhere": torch.where,
    "InplaceMaskedFillScalar": torch.masked_fill,
    "InplaceMaskedScatter": torch.masked_scatter,
    "IndexSelect": torch.index_select,
    "GatherV2": gather,
    "IndexCopy InplaceIndexCopy": lambda x, dim, index, source: x.index_copy(dim, index.long(), source),
    "InplaceIndexFillTensor": lambda x, dim, at, value: x.index_fill(dim, torch.tensor(at).long(), value),
    "Tril InplaceTril": torch.tril,
    "Triu InplaceTriu": torch.triu,
    "Argsort": lambda x, dim, descending: x.argsort(dim=dim, descending=descending, stable=True),
    "Cast": torch.Tensor.to,
    "InplaceCopy": lambda x, source: x.clone().copy_(source),
    "Permute": torch.permute,
    "ChannelShuffle": f.channel_shuffle,
    "InplaceFillScalar": torch.fill,
    "InplaceZero": torch.zeros_like,
    "Cat": torch.cat,
    "Slice": aten.slice,
    "Repeat": torch.Tensor.repeat,
    "RepeatInterleaveIntWithDim": lambda x, n, dim, size: x.repeat_interleave(n, dim, output_size=size),
    "Roll": torch.roll,
    "ConstantPadNd": torch.constant_pad_nd,
    "ReflectionPad1d": aten.reflection_pad1d,
    "UpsampleNearest2d": lambda x, size: f.interpolate(x, size),
    "ArgMax": torch.argmax,
    "TransMatmulWeight": torch.clone,
    "Im2col": lambda x, *counts: f.unfold(x, *((each * 2)[:2] for each in counts)),
}
# PyTorch does not fix the sign of a zero that these give.
SAME_VALUES = {
    "Sign": torch.sign,
    "Clamp ClampMin": torch.clamp,
    "ClampMax InplaceClampMax": torch.clamp_max,
    "Relu InplaceRelu": torch.relu,
    "Maximum": torch.maximum,
    "Minimum": torch.minimum,
    "Amax Max": lambda x, dims=None, keepdim=False: x.amax(dims or (), keepdim),
    "Amin Min": lambda x, dims=None, keepdim=False: x.amin(dims or (), keepdim),
    "MaxPool": max_pool,
}
ROUNDED_ONCE = {
    "Mul InplaceMul Muls InplaceMuls": torch.mul,
    "Div Divs InplaceDiv InplaceDivs": torch.div,
    "Ger": torch.outer,
    "Sqrt InplaceSqrt": torch.sqrt,
    "Rsqrt InplaceRsqrt": torch.rsqrt,
    "Arange": torch.arange,
    "Norm": torch.linalg.vector_norm,
    "Exp InplaceExp": torch.exp,
    "Log": torch.log,
    "Sin InplaceSin": torch.sin,
    "Cos InplaceCos": torch.cos,
    "Tanh": torch.tanh,
    "PowScalarTensor InplacePowTensorTensor": lambda base, exponent: torch.float_power(base, exponent),
    "Sigmoid": torch.sigmoid,
    "Silu": f.silu,
    "Hardsigmoid": f.hardsigmoid,
    "Hardswish": f.hardswish,
    "Gelu": lambda x: gelu(x, 1),
    "GeluV2": gelu,
    "Elu": aten.elu,
    "LeakyRelu": f.leaky_relu,
    "Softplus": f.softplus,
    "SwiGlu": swiglu,
    "GeGluV3": geglu,
    "Softmax": torch.softmax,
    "LogSoftmax": torch.log_softmax,
    "SoftmaxCrossEntropyWithLogits": cross_entropy,
    "RmsNorm": rms_norm,
    "LayerNorm": torch.native_layer_norm,
    "GroupNorm": lambda x, *rest: torch.native_group_norm(x.contiguous(), *rest),
    "TriangularSolve": torch.triangular_solve,
    "RotaryPositionEmbedding": rotate,
    "AvgPool2d": lambda *arguments: f.avg_pool2d(*arguments[:6], arguments[6] or None),
}
# These round an input to a narrow dtype by definition, and so widen it themselves.
ROUNDED_TWICE = {
    "ReduceSum": reduction(torch.sum),
    "Mean": reduction(torch.mean),
    "Cumsum": reduction(torch.cumsum),
    "AddRmsNorm": add_rms_norm,
}
ADDED_IN_FP32 = {
    "Add Adds InplaceAdd InplaceAdds": lambda x, other, alpha: torch.add(x, other, alpha=alpha),
    "Sub Subs InplaceSub InplaceSubs": lambda x, other, alpha: torch.sub(x, other, alpha=alpha),
}
SUMMED_IN_ORDER = {
    "IndexAdd": lambda x, dim, index, source, alpha: x.index_add(dim, index, source, alpha=alpha),
    "ScatterAdd": torch.scatter_add,
}
ATTENTION = {"FusedInferAttentionScoreV2": attention}
PRODUCTS = {
    "Mm BatchMatMul Matmul Mv": lambda a, b, _: a @ b,
    "WeightQuantBatchMatmulV2": quantised_matmul,
    "Convolution": lambda *arguments: torch.convolution(*arguments[:7], arguments[7] or [0], arguments[8]),
}
REFERENCES, STANDARDS = {}, {}
for table, widens, standard in [
    (SAME_BITS, False, "md5"),
    (SAME_VALUES, False, "equal"),
    (ROUNDED_ONCE, True, tolerance(2**-43, 2**-43)),
    (ROUNDED_TWICE, False, tolerance(2**-43, 2**-43)),
    (ADDED_IN_FP32, True, tolerance(2**-18, 2**-43)),  # an ULP of the larger term
    (SUMMED_IN_ORDER, False, "equal"),  # on whole numbers
    (ATTENTION, True, tolerance(2**-13, 2**-40)),  # scores in fp32, of about 100
    (PRODUCTS, True, None),
]:
    for name, function in by_name(table).items():
        REFERENCES[name], STANDARDS[name] = in_fp64(function) if widens else function, standard


def results_of(name, arguments):
    """By the parameter that receives each."""
    parameters, default = SIGNATURES[name], torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)  # for the quotients and roots of integers
    try:
        results = REFERENCES[name](*(arguments.get(each.name) for each in parameters if not each.is_out))
    finally:
        torch.set_default_dtype(default)
    written = [each.name for each in parameters if each.is_written]
    return dict(zip(written, results if isinstance(results, tuple) else [results], strict=False))


def standard_of(name, arguments):
    """A product may be off by 2 ULP of the largest sum of its terms' magnitudes."""
    if STANDARDS[name]:
        return STANDARDS[name]
    magnitudes = {key: x.double().abs() if torch.is_tensor(x) else x for key, x in arguments.items()}
    [sums] = results_of(name, magnitudes).values()
    largest = max(sums.flatten().tolist(), default=0)
    return tolerance(2**-22 * largest, 2**-51 * largest)


def reference(**named):
    """A function does not learn the case's name, so the arguments carry it, as in "Add.self"."""
    name = next(iter(named)).partition(".")[0]
    arguments = {key.partition(".")[2]: value for key, value in named.items()}
    results = results_of(name, arguments)
    if any(each.kind == "v" for each in SIGNATURES[name]):  # the runner makes that out
        return results
    outs = {key: arguments[key] for key in results if key in arguments}
    for key, out in outs.items():
        if results[key].squeeze().shape != out.squeeze().shape:
            raise ValueError(f"{key} has shape {out.shape}, and its result {results[key].shape}")
        out.copy_(results[key].reshape(out.shape))
    return outs
