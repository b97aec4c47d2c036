"""`opsmith gen opinfo:NAME`: cases from the samples and error inputs of PyTorch's own tests."""

import contextlib
import difflib
import functools
import json
import logging
import random
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy
import torch

from . import operators, rehearsing, wire
from .calling import Function
from .generating import Case, Wishes
from .loading import CannotError
from .recording import DTYPES, Call, UnfitError, record

_MOST_ELEMENTS = 2**18
_MOST_CASE_BYTES, _MOST_FILE_BYTES = 2**24, 2**28
_FORWARD, _GRADIENT, _ERROR = "samples", "gradient samples", "error inputs"


@functools.cache
def database() -> list[Any]:
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # it warns of a missing CUDA
    from torch.testing._internal.common_methods_invocations import op_db

    return list(op_db)


def _infos_named(name: str) -> list[Any]:
    """An operator's name gives all its variants. Failing that, an alias or an unambiguous ending will do."""
    wanted = name.removeprefix("torch.").removeprefix("Tensor.")
    for fits in (
        lambda info: wanted in (info.name.removeprefix("torch."), info.full_name),
        lambda info: any(alias.name == wanted for alias in info.aliases),
        lambda info: info.name.endswith(f".{wanted}"),
    ):
        found = list(filter(fits, database()))
        if len({info.name for info in found}) == 1:
            return found
    near = sorted({info.name for info in found}) or difflib.get_close_matches(
        wanted, {info.full_name for info in database()}, cutoff=0.5
    )
    hint = f"; did you mean {', '.join(near)}?" if near else ""
    raise CannotError(f"PyTorch {torch.__version__} has no OpInfo named {name!r}{hint}")


@functools.cache
def _name_of(function: Function, title: str) -> str | None:
    """The name that a case calls it by, if it is the operator of that title, or a form of it."""
    title = title.removeprefix("torch.").removesuffix(".default")
    function = getattr(function, "overloadpacket", function)
    known = (torch.overrides.resolve_name(function) or "").removesuffix(".__get__")
    names = [f"torch.{space}{title}" for space in ("", "Tensor.", "ops.aten.")] + [f"torch.Tensor.{title}_"]
    for name in names + [known] * (title in known):
        with contextlib.suppress(CannotError):
            if operators.operator_named(name) == function:
                return name
    return None


class _Watch(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Stops at the call of the operator, in an OpInfo that wraps it to reorder or compute its arguments."""

    class Seen(BaseException):
        pass

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def __torch_function__(self, function: Function, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if name := _name_of(function, self._title):
            raise self.Seen(Call(name, tuple(args), dict(kwargs or {})))
        return function(*args, **(kwargs or {}))


def _call_of(info: Any, sample: Any) -> Call:
    args, kwargs = (sample.input, *sample.args), sample.kwargs
    if name := _name_of(info.op, info.name):
        return Call(name, args, kwargs)
    try:
        with contextlib.suppress(Exception), _Watch(info.name):
            info.op(*args, **kwargs)
    except _Watch.Seen as seen:
        return seen.args[0]  # type: ignore[no-any-return]
    raise UnfitError("OpInfo makes no direct call of an operator that a case may name")


def _case_of(info: Any, kind: str, sample: Any, most_elements: int) -> Case | None:
    """None for a gradient sample that asks for no gradient."""
    call = _call_of(info, sample.sample_input if kind == _ERROR else sample)
    # Where a tensor lives and whether it has a gradient are for the run to say.
    shown = {key: value for key, value in call.kwargs.items() if key not in ("device", "requires_grad")}
    inputs, arguments = record(Call(call.name, call.args, shown), most_elements)
    case: Case = {"name": call.name, "standard": {"acc": "default", "perf": "not_key"}}
    if kind == _ERROR:
        case["expected_error_msg"] = rehearsing.refusal_of(call, arguments, sample.error_regex)
        return case | {"inputs": inputs}
    if kind == _GRADIENT:
        if not any(each.backward for each in arguments):
            return None
        if not _takes_own_gradient(sample):
            raise UnfitError("OpInfo takes the gradient of a function of the operator")
        case["backward"] = True
    rehearsing.rehearse(call, arguments)
    return case | {"inputs": inputs}


def _takes_own_gradient(sample: Any) -> bool:
    """Where it is not defined for every result, as for an SVD, OpInfo composes the operator."""
    mark = torch.zeros(2)
    with contextlib.suppress(Exception):
        return sample.output_process_fn_grad(mark) is mark
    return False


def _drawn(draw: Callable[[], Any], seed: int) -> list[Any]:
    random.seed(seed)
    numpy.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)
    with rehearsing.filled_memory():  # some are made by torch.empty
        return list(draw())


def _samples(info: Any, wishes: Wishes, left_out: Counter[tuple[str, str]]) -> Iterator[tuple[str, Any]]:
    wanted = [dtype for dtype, name in DTYPES.items() if name in (wishes.dtypes or [name])]
    listed, with_gradients = info.supported_dtypes("cpu"), info.supported_backward_dtypes("cpu")
    draws = [
        (kind, functools.partial(info.sample_inputs, "cpu", dtype, kind == _GRADIENT, set_seed=False))
        for kind, dtypes in ((_FORWARD, listed), (_GRADIENT, with_gradients))
        for dtype in wanted
        if dtype in listed and dtype in dtypes
    ]
    if draws and info.error_inputs_func:
        draws.append((_ERROR, functools.partial(info.error_inputs, "cpu", set_seed=False)))
    for kind, draw in draws:
        try:
            samples = _drawn(draw, wishes.seed or 0)
        except Exception as error:
            left_out[f"sets of {kind}", f"OpInfo fails to make them ({type(error).__name__})"] += 1
            continue
        for sample in samples:
            first = next(wire.tensors_in(sample.sample_input.input), None) if kind == _ERROR else None
            if first is None or not wishes.dtypes or first.dtype in wanted:
                yield kind, sample


def _all_cases(infos: list[Any], wishes: Wishes, left_out: Counter[tuple[str, str]]) -> list[str]:
    """As JSON, which takes far less memory, and each once."""
    texts: dict[str, None] = {}
    room = _MOST_FILE_BYTES
    for info in infos:
        for kind, sample in _samples(info, wishes, left_out):
            try:
                if info.has_nondeterministic_output:
                    raise UnfitError("the results are not defined")
                case = _case_of(info, kind, sample, wishes.max_elements or _MOST_ELEMENTS)
                if case is None or (text := json.dumps(case)) in texts:
                    continue
                size = len(text) + 32  # with its id
                if size > min(room, _MOST_CASE_BYTES):
                    raise UnfitError("the case or the file would be over its limit")
                texts[text] = None
                room -= size
            except UnfitError as error:
                left_out[kind, str(error)] += 1
    return list(texts)


def cases_from(wishes: Wishes) -> Iterator[Case]:
    left_out: Counter[tuple[str, str]] = Counter()
    torch.set_num_threads(1)  # the samples are small, and their data must not depend on the machine's size
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        infos = _infos_named(wishes.source.removeprefix("opinfo:"))
        texts = _all_cases(infos, wishes, left_out)
    notes = [f"{count} of its {kind}: {cause}" for (kind, cause), count in left_out.items()]
    if not texts and not notes:
        listed = [
            name for dtype, name in DTYPES.items() if any(i.supports_dtype(dtype, "cpu") for i in infos)
        ]
        raise CannotError(
            f"{wishes.source} has no samples; its dtypes on the CPU: {', '.join(listed) or 'none'}"
        )
    for note in notes if texts else []:
        print(f"opsmith: {wishes.source}: left out {note}", file=sys.stderr)
    if not texts:
        raise CannotError("\n  ".join([f"{wishes.source} gives no case, having left out", *notes]))
    count = min(wishes.cases or len(texts), len(texts))
    chosen = sorted(random.Random(wishes.seed or 0).sample(range(len(texts)), count))
    return ({"id": number} | json.loads(texts[index]) for number, index in enumerate(chosen))
