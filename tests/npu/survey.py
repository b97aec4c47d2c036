"""PyTorch's OpInfo samples on torch_npu, beside the CPU. Each operator runs in a process of its own."""

import multiprocessing
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import torch
from reach import REACHED
from torch.testing._internal import common_methods_invocations as database
from torch.utils._pytree import tree_flatten, tree_map, tree_map_only

SAMPLES = 16  # of each operator and dtype, spread over all that it has
# Of the largest magnitude in a result, or of 1. Halves are rounded after each step of a composite operator.
TOLERANCES = {torch.float32: 1e-4, torch.float16: 2e-2, torch.bfloat16: 1e-1}
UNREPEATABLE = re.compile(
    r"empty|^rand|^normal|dropout|rrelu|^bernoulli|^multinomial|^uniform|^cauchy|^exponential|^geometric"
    r"|^log_normal|fractional_max|_lowrank|^resize_|jiterator"
)
# What they return is not unique, so these give what is.
CANONICAL = {
    "linalg.svd": lambda r: r[1],
    "svd": lambda r: r[1],
    "linalg.eigh": lambda r: r[0],
    "linalg.eig": lambda r: r[0].abs().sort().values,
}
ANY_TIE = (
    "sort",
    "argsort",
    "topk",
    "kthvalue",
    "mode",
    "median",
    "nanmedian",
    "max",
    "min",
    "cummax",
    "cummin",
)

FOREACH = [
    each
    for name in dir(database)
    if name.startswith("foreach_") and name.endswith("_db")
    for each in getattr(database, name)
]
OPERATORS = {
    each.full_name: each for each in [*database.op_db, *FOREACH] if not UNREPEATABLE.search(each.name)
}


def moved(x, device, dtype=None):
    """With its strides and offset, which some operators show."""
    if x.layout != torch.strided or x.is_conj() or x.is_neg():
        return x.detach().to(device)
    whole = torch.empty(0, dtype=x.dtype).set_(x.untyped_storage())
    whole = whole.to(device, dtype if dtype and x.dtype in TOLERANCES else x.dtype, copy=True)
    return whole.as_strided(x.shape, x.stride(), x.storage_offset()).requires_grad_(x.requires_grad)


def outcome(info, function, sample, device, dtype=None, differentiates=False):
    def convert(x):
        if isinstance(x, torch.dtype):
            return dtype if dtype and x in TOLERANCES else x
        return moved(x, device, dtype) if torch.is_tensor(x) else x

    first, args, kwargs = tree_map(convert, (sample.input, sample.args, sample.kwargs))
    kwargs |= {"device": device} if "device" in kwargs else {}
    result = function(first, *args, **kwargs)
    if function is info.inplace_variant:
        result = first
    result = CANONICAL.get(info.name, lambda r: r)(result)
    if differentiates:
        leaves = [x for x in tree_flatten((first, args, kwargs))[0] if torch.is_tensor(x) and x.requires_grad]
        outs = [x for x in tree_flatten(result)[0] if torch.is_tensor(x) and x.requires_grad]
        weights = [
            torch.arange(x.numel()).view(x.shape).mul(0.7).cos().to(x.dtype).to(x.device) for x in outs
        ]
        result = torch.autograd.grad(outs, leaves, weights, allow_unused=True, materialize_grads=True)
    return tree_flatten(tree_map_only(torch.Tensor, lambda x: x.detach().cpu(), result))[0]


def is_close(got, expected, tolerance):
    if not torch.is_tensor(expected):
        return got == expected or (got != got and expected != expected)
    if not torch.is_tensor(got) or got.shape != expected.shape:
        return False
    got, expected = (
        x.to_dense().to(torch.complex128 if x.is_complex() else torch.float64) for x in (got, expected)
    )
    finite = expected[expected.isfinite()].abs()
    scale = max(finite.max().item(), 1) if finite.numel() else 1
    return torch.allclose(got, expected, 0, tolerance * scale, equal_nan=True)


def agree(info, got, expected, dtype):
    if info.name in ANY_TIE and dtype != torch.float32:  # few halves are distinct
        got, expected = ([x for x in each if x.is_floating_point()] for each in (got, expected))
    tolerances = [
        TOLERANCES[dtype] if getattr(x, "dtype", None) not in (torch.int64, torch.int32, torch.bool) else 0
        for x in expected
    ]
    return len(got) == len(expected) and all(map(is_close, got, expected, tolerances))


def verdict(info, function, dtype, differentiates=False):
    """ "agrees", "differs" or "refused", and the sample or the reason. None if the CPU has no answers."""
    torch.manual_seed(0)
    samples = list(info.sample_inputs("cpu", dtype, requires_grad=differentiates))
    found = None
    for sample in samples[:: max(1, -(-len(samples) // SAMPLES))]:
        sample.kwargs.pop("zero_size", None)
        if sample.kwargs.get("dropout_p") or (info.name.endswith("attention_forward") and sample.args[9]):
            continue
        try:
            expected = outcome(info, function, sample, "cpu", None, differentiates)
        except Exception:
            continue
        try:
            got = outcome(info, function, sample, "npu", None, differentiates)
        except Exception as error:
            lines = [
                each for each in str(error).splitlines() if each.strip() and not each.startswith("[ERROR]")
            ]
            found = "refused", next((x for x in lines if x.startswith("acl")), "".join(lines[:1]))[:260]
            continue
        # The CPU's own halves may be the less accurate.
        if not agree(info, got, expected, dtype) and not (
            dtype != torch.float32
            and agree(info, got, outcome(info, function, sample, "cpu", torch.float32), dtype)
        ):
            return "differs", f"{sample.summary()}: {got} against {expected}"[:700]
        found = found or ("agrees", "")
    return found


def verdicts(name, pipe):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    info, found = OPERATORS[name], {}
    for dtype in (each for each in TOLERANCES if info.supports_dtype(each, "cpu")):
        found[str(dtype).removeprefix("torch.")] = verdict(info, info.op, dtype)
    if info.supports_dtype(torch.float32, "cpu"):
        if info.supports_autograd and not name.startswith("_foreach"):
            found["gradient"] = verdict(info, info.op, torch.float32, True)
        if info.inplace_variant:
            found["in place"] = verdict(info, info.inplace_variant, torch.float32)
    pipe.send(({form: each for form, each in found.items() if each}, REACHED))


def apart(name):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(False)
    child = context.Process(target=verdicts, args=(name, theirs))
    child.start()
    multiprocessing.connection.wait([ours, child.sentinel], 300)
    found = ours.recv() if ours.poll() else ({"float32": ("crashes", "")}, set())
    child.kill()
    child.join()
    return found


def survey(names):
    """Each operator's verdicts by form, and the rows of the bridge that were reached."""
    with ThreadPoolExecutor(multiprocessing.cpu_count()) as pool:
        found = list(pool.map(apart, names))
    return dict(zip(names, (each for each, _ in found), strict=True)), set().union(
        *(each for _, each in found)
    )
