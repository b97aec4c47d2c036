"""Every aclnn entry point against PyTorch, through the runner. With -s, it counts the cases."""

import json
import os
import re
import subprocess
import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import torch
from _host import opinfo, recording, sides
from entry_point_calls import DTYPE, FLOATS, OPINFO, Call, calls_with_set_dtypes, further_calls
from entry_points import PRODUCTS, SIGNATURES, STANDARDS, by_name, results_of, standard_of

pytestmark = pytest.mark.extended

NOTHING = {"b": False, "d": 0.0, "i": 0, "n": 0, "c": 0}


def converted(call, dtype):
    def convert(value):
        return sides.mapped(value, lambda x: x.to(dtype) if x.dtype == torch.float32 else x)

    return Call(*map(convert, call.values), **{key: convert(value) for key, value in call.named.items()})


def calls_from_opinfo(name, infos):
    """Where OpInfo lacks a dtype, its fp32 samples are converted."""
    for titles, dtypes, adapt in OPINFO.get(name, []):
        for info in map(infos.get, titles.split()):
            for dtype in dtypes:
                drawn = dtype if info.supports_dtype(dtype, "cpu") else torch.float32
                for sample in info.sample_inputs_func(info, "cpu", drawn, False):
                    if call := adapt(sample.input, *sample.args, **sample.kwargs):
                        yield dtype, call if drawn == dtype else converted(call, dtype)


def own_calls():
    found = defaultdict(list)
    for names, calls in further_calls().items():
        for name in names.split():
            dtypes = FLOATS[:3] if name == "WeightQuantBatchMatmulV2" else FLOATS  # it refuses fp64
            found[name] += [(dtype, converted(call, dtype)) for call in calls for dtype in dtypes]
    for names, calls in calls_with_set_dtypes().items():
        for name in names.split():
            found[name] += [(torch.float32, call) for call in calls]
    return found


def as_kind(kind, value):
    if value is None:
        return NOTHING.get(kind)
    if kind == "a":
        return torch.as_tensor(value).flatten().tolist()
    if kind == "s" and torch.is_tensor(value):
        return value.flatten()[0].item() if value.numel() else 1
    return list(value) if kind == "l" else value


def arguments_of(name, dtype, call):
    """With the outs. None if the result does not fit in place."""
    kinds = {each.name: each.kind for each in SIGNATURES[name]}
    given = dict(zip([each.name for each in SIGNATURES[name] if not each.is_out], call.values, strict=False))
    given = {key: dtype if value is DTYPE else value for key, value in (given | call.named).items()}
    assert set(given) <= set(kinds)
    arguments = {key: as_kind(kind, given.get(key)) for key, kind in kinds.items()}
    for key, result in results_of(name, arguments).items():
        usual = result.dtype
        if usual.is_floating_point and not isinstance(STANDARDS[name], str):  # the reference is in fp64
            usual = dtype if dtype.is_floating_point else torch.float32
        out = given.get(key, given.get("dtype", usual))
        if isinstance(out, torch.dtype):
            arguments[key] = torch.empty(result.shape, dtype=out)
        elif kinds[key] == "io" and (
            out.shape != result.shape or not torch.can_cast(result.dtype, out.dtype)
        ):
            return None
    return arguments


def strided(x):
    """With its axes in reverse order, gaps and an offset."""
    room = x.new_zeros(*reversed(x.shape), 2)[..., 1]
    return room.permute(list(reversed(range(x.dim())))).copy_(x)


def input_of(name, parameter, value):
    [entry], _ = recording.record(recording.Call(name, (), {f"{name}.{parameter.name}": value}), 2**18)
    if parameter.kind == "s" and value is not None:  # fp32 if that holds it, as llama.cpp's are
        is_fp32 = isinstance(value, float) and torch.tensor(value).item() == value
        entry |= {"type": "scalar", "dtype": "fp32" if is_fp32 else entry["dtype"]}
    if parameter.is_out and value is not None:  # the runner draws what it holds at first
        entry.get("opsmith", {}).pop("bits", None)
        entry["range_values"] = [-99, 99]
    return entry


def case_of(name, arguments, is_strided):
    pairs = [(each, arguments[each.name]) for each in SIGNATURES[name] if each.kind != "v"]
    return {
        "aclnn_name": name,
        "standard": {"acc": standard_of(name, arguments)},
        "inputs": [input_of(name, each, sides.mapped(x, strided) if is_strided else x) for each, x in pairs],
        "outputs": [i for i, (each, x) in enumerate(pairs) if each.is_written and x is not None],
    }


def all_cases():
    """Each with its source. Every call comes dense and strided."""
    infos = {each.full_name: each for each in opinfo.database()}
    infos |= {
        title.removeprefix("nn.functional."): each for title, each in infos.items() if title[:3] == "nn."
    }
    torch.manual_seed(0)
    own = own_calls()
    for name in SIGNATURES:
        for source, calls in [("OpInfo", calls_from_opinfo(name, infos)), ("own", own[name])]:
            for dtype, call in calls:
                if arguments := arguments_of(name, dtype, call):
                    yield from ((source, case_of(name, arguments, each)) for each in (False, True))


def judged(build, folder, cases, *options):
    """The report's entries."""
    (folder / "cases.json").write_text(json.dumps([case | {"id": i} for i, case in enumerate(cases)]))
    reference = f"{Path(__file__).with_name('entry_points.py')}:reference"
    command = [build / "opsmith", "run", "cases.json", "--json", "report.json", "--quiet", "--no-shrink"]
    command += ["--reference", reference, "--target", f"aclnn:{build}/cann/lib64/libopapi.so", *options]
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"OPSMITH_PYTHON": sys.executable},
        capture_output=True,
        text=True,
    )
    assert result.returncode in (0, 1), result.stdout + result.stderr
    return json.loads((folder / "report.json").read_text())["cases"]


@pytest.fixture(scope="module")
def cases():
    with warnings.catch_warnings(), torch.random.fork_rng([]):
        warnings.simplefilter("ignore")
        return list(all_cases())


@pytest.fixture(scope="module")
def verdicts(cases, build, tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("entry_points"), defaultdict(list)
    entries = judged(build, folder, [case for _, case in cases], "--as-written")  # the last test hardens
    for (_, case), entry in zip(cases, entries, strict=True):
        found[case["aclnn_name"]].append(entry)
    print(dict(Counter(source for source, _ in cases)), "in", folder)
    return found


def assert_all_passed(entries):
    wrong = [f"{each['message']}\n  {each.get('replay')}" for each in entries if each["status"] != "passed"]
    assert not wrong, "\n".join([f"{len(wrong)} of {len(entries)} did not pass", *wrong[:9]])
    assert any(each["checked"] for each in entries)


@pytest.mark.parametrize("name", SIGNATURES)
def test_it_agrees_with_pytorch(name, verdicts):
    assert_all_passed(verdicts[name])


def test_special_values_and_every_layout(cases, build, tmp_path):
    """Hardens the longest small case of each entry point and source, in fp32 and in fp16."""
    # Whether these give an infinity or NaN near the largest numbers depends on the order of their sums.
    left_out = {*by_name(PRODUCTS), "LayerNorm", "GroupNorm", "AvgPool2d"}
    chosen = {}
    for source, case in sorted(cases, key=lambda each: len(str(each))):
        dtypes = set(re.findall(r"'dtype': '((?:fp|bf)\d+)', 'shape'", text := str(case)))
        if len(text) < 6000 and dtypes in ({"fp32"}, {"fp16"}) and case["aclnn_name"] not in left_out:
            chosen[case["aclnn_name"], source, dtypes.pop()] = case
    assert_all_passed(judged(build, tmp_path, list(chosen.values())))
