"""Every aclnn entry point against PyTorch, through the runner."""

import json
import subprocess
import sys
import os
import re
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import torch
from conftest import STEP
from entry_point_calls import DTYPE, FLOATS, OPINFO, Call, calls_with_set_dtypes, further_calls
from entry_points import SIGNATURES, STANDARDS, results_of, standard_of
from opsmith._host import opinfo, recording, sides

NOTHING = {"b": False, "d": 0.0, "i": 0, "n": 0, "c": 0}


def converted(call, dtype):
    def convert(value):
        return sides.mapped(value, lambda x: x.to(dtype) if x.dtype == torch.float32 else x)

    return Call(*map(convert, call.values), **{key: convert(value) for key, value in call.named.items()})


def calls_from_opinfo(name):
    for titles, dtypes, adapt in OPINFO.get(name, []):
        for title in titles.split():
            info = next(i for i in opinfo.database() if i.full_name in (title, f"nn.functional.{title}"))
            for dtype in dtypes:
                drawn = dtype if info.supports_dtype(dtype, "cpu") else torch.float32
                for sample in info.sample_inputs("cpu", drawn, set_seed=False):
                    if call := adapt(sample.input, *sample.args, **sample.kwargs):
                        yield dtype, call if drawn == dtype else converted(call, dtype)


def as_kind(kind, value):
    if value is None:
        return NOTHING.get(kind)
    if kind == "a":
        return torch.as_tensor(value).flatten().tolist()
    return list(value) if kind == "l" else value.flatten()[0] if kind == "s" and torch.is_tensor(value) else value


def arguments_of(name, dtype, call):
    """With the outs. None if a scalar is to come from an empty tensor, or the result does not fit in place."""
    parameters = SIGNATURES[name]
    given = dict(zip([each.name for each in parameters if not each.is_out], call.values, strict=False))
    given = {key: dtype if value is DTYPE else value for key, value in (given | call.named).items()}
    assert set(given) <= {each.name for each in parameters}
    try:
        arguments = {each.name: as_kind(each.kind, given.get(each.name)) for each in parameters}
    except IndexError:
        return None
    kinds = {each.name: each.kind for each in parameters}
    results = results_of(name, {k: v.item() if kinds[k] == "s" and torch.is_tensor(v) else v for k, v in arguments.items()})
    for key, result in results.items():
        usual = result.dtype
        if usual.is_floating_point and not isinstance(STANDARDS[name], str):  # the reference is in fp64
            usual = dtype if dtype.is_floating_point else torch.float32
        out = given.get(key, given.get("dtype", usual))
        if isinstance(out, torch.dtype):
            arguments[key] = torch.empty(result.shape, dtype=out)
        elif kinds[key] == "io" and (out.shape != result.shape or not torch.can_cast(result.dtype, out.dtype)):
            return None
    return arguments


def strided(x):
    """With its axes in reverse order, gaps and an offset."""
    room = x.new_zeros(*reversed(x.shape), 2)[..., 1]
    return room.permute(list(reversed(range(x.dim())))).copy_(x)


def input_of(name, parameter, value):
    key, own = f"{name}.{parameter.name}", {}
    if parameter.kind == "s" and value is not None:
        own = {"type": "scalar"} | ({"dtype": recording.DTYPES[value.dtype]} if torch.is_tensor(value) else {})
        value = value.item() if torch.is_tensor(value) else value
    [entry], _ = recording.record(recording.Call(name, (), {key: value}), 2**18)
    if parameter.is_out and value is not None:  # the runner draws what it holds at first
        entry.get("opsmith", {}).pop("bits", None)
        own = {"range_values": [-99, 99]}
    return entry | own if own else entry


def case_of(name, arguments, is_strided):
    parameters = [each for each in SIGNATURES[name] if each.kind != "v"]
    values = [sides.mapped(arguments[each.name], strided if is_strided else lambda x: x) if each.kind != "s" else arguments[each.name] for each in parameters]
    return {
        "aclnn_name": name,
        "standard": {"acc": standard_of(name, arguments)},
        "inputs": [input_of(name, *pair) for pair in zip(parameters, values, strict=True)],
        "outputs": [i for i, each in enumerate(parameters) if each.is_written and values[i] is not None],
    }


def all_cases():
    """Each with its source. The step takes a share of OpInfo's, and of the dtypes and layouts of the others."""
    torch.manual_seed(0)
    own = defaultdict(list)
    for names, calls in further_calls().items():
        for name in names.split():
            dtypes = FLOATS[:3] if name == "WeightQuantBatchMatmulV2" else FLOATS  # it refuses fp64
            own[name] += [(dtype, converted(call, dtype)) for call in calls for dtype in dtypes]
    for names, calls in calls_with_set_dtypes().items():
        for name in names.split():
            own[name] += [(torch.float32, call) for call in calls]
    for name in SIGNATURES:
        for source, calls, step in [("OpInfo", calls_from_opinfo(name), STEP), ("own", own[name], 1)]:
            for number, (dtype, call) in enumerate(calls):
                layouts = [False, True] if STEP == 1 else [number // step % 3 == 1]
                if number % step == 0 and (arguments := arguments_of(name, dtype, call)):
                    yield from ((source, case_of(name, arguments, each)) for each in layouts)


def judged(build, folder, cases, *options):
    """The report's entries."""
    (folder / "cases.json").write_text(json.dumps([case | {"id": i} for i, case in enumerate(cases)]))
    reference = Path(__file__).with_name("entry_points.py")
    sides = ["--reference", f"{reference}:reference", "--target", f"aclnn:{build}/cann/lib64/libopapi.so"]
    result = subprocess.run(
        [build / "opsmith", "run", "cases.json", "--json", "report.json", "--quiet", "--no-shrink", *sides, *options],
        cwd=folder,
        env=os.environ | {"OPSMITH_PYTHON": sys.executable},
        capture_output=True,
        text=True,
    )
    assert result.returncode in (0, 1), result.stdout + result.stderr
    return json.loads((folder / "report.json").read_text())["cases"]


@pytest.fixture(scope="module")
def cases():
    with warnings.catch_warnings(action="ignore"), torch.random.fork_rng([]):
        return list(all_cases())


@pytest.fixture(scope="module")
def verdicts(cases, build, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("entry_points"), defaultdict(list)
    for (_, case), entry in zip(cases, judged(build, folder, [case for _, case in cases]), strict=True):
        found[case["aclnn_name"]].append(entry)
    print(dict(Counter(source for source, _ in cases)), "in", folder)
    return found


def assert_all_passed(entries):
    wrong = [f"{e['id']} {e['op']} {e['status']}: {e.get('message')}" for e in entries if e["status"] != "passed"]
    assert not wrong, "\n".join([f"{len(wrong)} of {len(entries)}", *wrong[:99]])


@pytest.mark.parametrize("name", SIGNATURES)
def test_it_agrees_with_pytorch(name, verdicts):
    assert_all_passed(verdicts[name])
    assert any(entry["checked"] for entry in verdicts[name])


@pytest.mark.skipif(STEP > 1, reason="make test-full runs it")
def test_special_values_and_every_layout(cases, build, tmp_path):
    """Hardens each entry point's longest fp32 and fp16 case from each source, among the small ones."""
    chosen = {}
    for size, source, case in sorted(((len(str(case)), source, case) for source, case in cases), key=lambda each: each[0]):
        dtypes = re.findall(r"'dtype': '((?:fp|bf)\d+)'", str(case))
        if size < 6000 and set(dtypes) in ({"fp32"}, {"fp16"}):
            chosen[case["aclnn_name"], source, dtypes[0]] = case
    assert_all_passed(judged(build, tmp_path, list(chosen.values()), "--harden"))
