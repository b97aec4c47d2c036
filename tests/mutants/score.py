"""Scores the runner on faulty and right kernels of OpInfo's operators. docs/checks.md has the method.

Usage: score.py COMMAND FOLDER [--kind KIND]... [OPERATOR...]. It fails if fewer than 98% of
the faults are caught, or if a right kernel fails and real_differences.py does not list it.
"""

import argparse
import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "command"))
from opinfo_sweep import CannotError, generate, opinfo  # noqa: E402, I001
from _host import atk, wire  # noqa: E402

atk.install()
from executor import Operator, as_torch_takes  # noqa: E402
from faulty_kernels import BACKWARD, FAULTS, floats_in, on_floats  # noqa: E402
from real_differences import is_listed  # noqa: E402
from right_kernels import RIGHT  # noqa: E402

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
OPERATORS, SAMPLES, MOST_ELEMENTS = 200, 3, 4096
# Each of its kernels takes seconds to compile.
COMPILED = {"softmax", "sum", "tanh", "nn.functional.gelu"}

TIED = {"topk", "sort", "kthvalue", "median", "nanmedian", "mode"}


@dataclass(frozen=True)
class Kernel:
    operator: str
    dtype: str
    kind: str

    def __str__(self):
        return f"{self.operator} {self.dtype} {self.kind}"


def arguments_of(case):
    """By the reader that the runner's own Python side uses, from the bits that the case lists."""
    data, places = b"", []
    for entry in (e for each in case["inputs"] for e in (each if isinstance(each, list) else [each])):
        if "shape" in entry:
            places.append(len(data))
            dtype, layout = wire.dtype_named(entry["dtype"]), entry.get("opsmith", {})
            bits = layout.get("bits", [])
            listed = b"".join(
                int(x, 16).to_bytes(dtype.itemsize // (1 + dtype.is_complex), "little") for x in bits
            )
            strides = layout.get("strides") or torch.empty(entry["shape"], device="meta").stride()
            count = (
                layout.get("offset", 0)
                + 1
                + sum((n - 1) * s for n, s in zip(entry["shape"], strides, strict=True))
            )
            data += (listed * (max(count, 0) * dtype.itemsize // max(len(listed), 1) + 1)).ljust(16, b"\0")
            data += bytes(-len(data) % 64)
    with tempfile.TemporaryFile() as file:
        text = f"{' '.join(map(str, places))}\n{json.dumps(case | {'opsmith': {'seed': 0}})}\0"
        file.write(data + text.encode())
        file.flush()
        request = wire.Request(file.fileno(), len(data), takes_any_layout=True)
    return as_torch_takes((each.name, each.value) for each in request.arguments)


def samples_of(name, dtype):
    """A few of OpInfo's samples with a floating result, from the largest down, and one with gradients."""
    cases = generate(name, [dtype], max_elements=MOST_ELEMENTS)[0]
    found = defaultdict(list)
    for case in cases:
        if "expected_error_msg" in case or case["name"].endswith("_"):
            continue
        arguments = arguments_of(case)
        size = sum(x.numel() for x in floats_in(arguments))
        if size and any(y.numel() for y in floats_in(Operator(case["name"])(arguments))):
            found["backward" in case].append((size, case))
    forward, backward = (
        [case for _, case in sorted(found[key], key=lambda x: -x[0])] for key in (False, True)
    )
    return forward[:: -(-len(forward) // SAMPLES) or 1], backward[:1]


def choose_samples(names, folder):
    """Without names: operators with all three dtypes, the compiled ones and then through the alphabet."""
    path = folder / "samples.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    if not names:
        infos = [i for i in opinfo.database() if all(i.supports_dtype(d, "cpu") for d in DTYPES.values())]
        every = sorted({info.name for info in infos} - COMPILED)
        names = [*sorted(COMPILED), *every[::2], *every[1::2]]
    chosen = {}
    for name in names:
        if name not in known:
            try:
                known[name] = {dtype: samples_of(name, dtype) for dtype in DTYPES}
            except CannotError:
                known[name] = {}
        if known[name] and all(forward for forward, _ in known[name].values()):
            chosen[name] = known[name]
        if len(chosen) == OPERATORS:
            break
    path.write_text(json.dumps(known))
    return chosen


def tensors_in(value):
    return [x for x in tree_leaves(value) if isinstance(x, torch.Tensor)]


def is_within_rounding(a, b):
    """Within four epsilons of each element, or else of the usual one, as right kernels are."""
    if not b.is_floating_point():
        return a.equal(b)
    most = 4 * torch.finfo(b.dtype).eps
    usual = b.double().nan_to_num(0, 0, 0).square().mean().sqrt().nan_to_num(0).item()
    return a.double().allclose(b.double(), most, most * usual, equal_nan=True)


def differ(these, those, inputs=()):
    """By more than rounding, or in whether they lie in an input's memory."""
    given = {x.untyped_storage().data_ptr() for x in tensors_in(inputs) if x.numel()}
    for a, b in zip(tensors_in(these), tensors_in(those), strict=True):
        if a.layout != torch.strided:
            continue
        if a.shape != b.shape or not is_within_rounding(a.detach(), b.detach()):
            return True
        if a.untyped_storage().data_ptr() in given and b.untyped_storage().data_ptr() not in given:
            return True
    return False


def probes(arguments):
    """Inputs made to reach each fault. They decide whether it changes a result, whatever the runner tries."""

    def with_value(x, value):
        x = x.clone(memory_format=torch.contiguous_format)
        x.view(-1)[:1] = value
        return x

    yield arguments
    yield on_floats(lambda x: torch.stack([x, x + 1], -1)[..., 1], arguments)
    yield on_floats(lambda x: with_value(x, torch.nan), arguments)
    yield on_floats(lambda x: with_value(x, 500), arguments)
    size = max((x.shape[-1] for x in floats_in(arguments)[:1] if x.dim()), default=0)
    # Tiled tensors, if that stays small. Their results may not, so the caller tries the shorter first.
    for length in (1100, 66000) if size else ():
        times = -(-length // size)
        if sum(x.numel() for x in tensors_in(arguments)) * times < 2**22:
            yield tree_map_only(
                torch.Tensor,
                lambda x, n=times: x.tile(n) if x.dim() and x.shape[-1] == size else x,
                arguments,
            )


def changes_a_result(kernel, samples):
    fault = FAULTS[kernel.kind]
    for case in samples:
        op = Operator(case["name"])
        if kernel.kind in BACKWARD:
            with contextlib.suppress(RuntimeError):  # an input that the case does not differentiate
                return differ(results_of(lambda x, op=op: fault(op, x, {}), case), results_of(op, case))
            return False
        for number, arguments in enumerate(probes(arguments_of(case))):
            if (number >= 4 and "limited" not in kernel.kind) or (number == 5 and "65" not in kernel.kind):
                break
            with contextlib.suppress(RuntimeError, ValueError, IndexError, AssertionError):
                if number == 5 and grows(op, case):
                    break
                state = {"calls": 200}
                if kernel.kind == "a stale result":
                    arguments = on_floats(torch.clone, arguments)
                    fault(op, arguments, state)
                    on_floats(lambda x: x.mul_(0.5), arguments)
                if differ(fault(op, arguments, state), op(arguments), arguments):
                    return True
    return False


def grows(op, case):
    """Whether the result at the shorter length is already far larger than the inputs."""
    arguments = list(probes(arguments_of(case)))[4]
    return sum(y.numel() for y in tensors_in(op(arguments))) > 16 * sum(
        x.numel() for x in tensors_in(arguments)
    )


def results_of(compute, case):
    arguments = on_floats(lambda x: x.detach().requires_grad_("backward" in case), arguments_of(case))
    results = tensors_in(compute(arguments))
    varying, leaves = [y for y in results if y.requires_grad], floats_in(arguments)
    if not varying:
        return results
    generator = torch.Generator().manual_seed(0)
    grads = [torch.randn(y.shape, generator=generator).to(y.dtype) for y in varying]
    return results + list(torch.autograd.grad(varying, leaves, grads, materialize_grads=True))


def passes_assert_close(kernel, samples):
    compute, state = (FAULTS | RIGHT)[kernel.kind], {}
    for case in samples:
        op = Operator(case["name"])
        try:
            expected = results_of(op, case)
        except RuntimeError:  # an input that the case does not differentiate
            continue
        try:
            got = results_of(lambda arguments, op=op: compute(op, arguments, state), case)
            torch.testing.assert_close(got, expected, equal_nan=True)
        except (AssertionError, RuntimeError):
            return False
    return True


def differs_from_torch(kernel, samples):
    """Whether a right kernel is one of its own for this operator, and covers its samples."""
    state = {"differs": kernel.kind == "in fp64"}
    if kernel.kind == "Inductor":
        return kernel.operator in COMPILED and kernel.dtype != "fp16"
    try:
        for case in samples:
            results_of(lambda x, case=case: RIGHT[kernel.kind](Operator(case["name"]), x, state), case)
    except Exception:
        return False
    return state["differs"]


def label_of(kernel, number):
    """A run makes many calls in a row once for each label, and only one fault needs them.
    The reference goes by `name`, and the judging of ties by this."""
    if kernel.kind == "wrong after 200 calls":
        return f"{kernel.operator}.{number}"
    return kernel.operator if kernel.operator in TIED else "Kernel"


class Runner:
    def __init__(self, command, folder):
        self.command, self.folder = command, folder

    def failures(self, jobs, *options):
        """`jobs` are kernels with a case each. Returns each kernel's first entry that did not pass."""
        shards = min(os.cpu_count(), 4)
        environment = {"OPSMITH_PYTHON": sys.executable, "PYTHONWARNINGS": "ignore", "OMP_NUM_THREADS": "1"}
        environment |= {"OPSMITH_NUM_THREADS": "1"}
        numbers = {kernel: number for number, kernel in enumerate(dict.fromkeys(k for k, _ in jobs))}
        labelled = [
            case
            | {"id": i, "api_type": "mutant", "api": str(kernel), "version": kernel.kind}
            | {"aclnn_name": label_of(kernel, numbers[kernel])}
            for i, (kernel, case) in enumerate(jobs)
        ]
        runs = []
        for shard in range(min(shards, len(numbers))):
            own = [case for case, (k, _) in zip(labelled, jobs, strict=True) if numbers[k] % shards == shard]
            (self.folder / f"cases{shard}.json").write_text(json.dumps(own))
            sides = ["--reference", "torch", "--target", f"executor:cpu:{HERE / 'executor.py'}"]
            words = [
                "run",
                f"cases{shard}.json",
                *sides,
                "--no-shrink",
                "--quiet",
                "--json",
                f"report{shard}.json",
            ]
            runs.append(
                subprocess.Popen(
                    [self.command, *words, *options],
                    cwd=self.folder,
                    env=os.environ | environment,
                    stdout=subprocess.DEVNULL,
                )
            )
        found = {}
        for shard, run in enumerate(runs):
            assert run.wait() in (0, 1)
            for entry in json.loads((self.folder / f"report{shard}.json").read_text())["cases"]:
                assert entry["status"] in ("passed", "failed", "crashed"), entry
                if entry["status"] != "passed":
                    found.setdefault(jobs[entry["id"]][0], entry)
        return found

    def failures_in_rounds(self, kernels, *options):
        """A kernel that has failed gets no further sample."""
        found = {}
        for turn in range(SAMPLES):
            jobs = [(k, cases[turn]) for k, cases in kernels.items() if k not in found and turn < len(cases)]
            found |= self.failures(jobs, *options)
        return found


def kernels_of(chosen, kinds, samples_for):
    return {
        Kernel(name, dtype, kind): samples_for(kind, *samples)
        for name, by_dtype in chosen.items()
        for dtype, samples in by_dtype.items()
        for kind in kinds
        if samples_for(kind, *samples)
    }


def show(heading, kernels, judges):
    print(f"\n| {heading} | Kernels | {' | '.join(judges)} |\n|{'---|' * (len(judges) + 2)}")
    for kind, count in [*Counter(k.kind for k in kernels).items(), ("All", len(kernels))]:
        own = [k for k in kernels if kind in (k.kind, "All")]
        counts = (str(sum(k in failed for k in own)) for failed in judges.values())
        print(f"| {kind} | {count} | {' | '.join(counts)} |")


def baselines(runner, kernels):
    every = [(kernel, case) for kernel, cases in kernels.items() for case in cases]
    return {
        "ATK's default standard": runner.failures(every, "--as-written"),
        "ATK's single_bm": runner.failures(every, "--as-written", "--standard", "single_bm"),
        "assert_close": {k for k, cases in kernels.items() if not passes_assert_close(k, cases)},
    }


def score_faulty(runner, chosen, kinds):
    kernels = kernels_of(
        chosen, kinds, lambda kind, forward, backward: backward if kind in BACKWARD else forward
    )
    kernels = {kernel: cases for kernel, cases in kernels.items() if changes_a_result(kernel, cases)}
    caught = runner.failures_in_rounds(kernels)
    missed = [kernel for kernel in kernels if kernel not in caught]
    print(*(f"missed: {kernel}" for kernel in missed), sep="\n")
    show("Fault", kernels, {"Opsmith": caught} | baselines(runner, kernels))
    print(f"\n{1 - len(missed) / len(kernels):.1%} of the faults that change a result were caught.")
    return len(missed) <= 0.02 * len(kernels)


def score_right(runner, chosen, kinds):
    kernels = kernels_of(
        chosen, kinds, lambda kind, forward, backward: forward[:1] + backward * (kind != "Inductor")
    )
    kernels = {kernel: cases for kernel, cases in kernels.items() if differs_from_torch(kernel, cases)}
    failed = runner.failures([(kernel, case) for kernel, cases in kernels.items() for case in cases])
    for kernel, entry in failed.items():
        label = "a real difference" if is_listed(kernel, entry) else "FAILED"
        wrong = " ".join(
            f"{key} {value}" for key, value in entry.get("first_wrong", {}).items() if key != "output"
        )
        print(
            f"{label}: {kernel} ({entry['arguments']}): {entry.get('variant')}: {entry['message']}; {wrong}"
        )
    show("Right kernel", kernels, {"Opsmith": failed} | baselines(runner, kernels))
    return all(is_listed(*each) for each in failed.items())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("command", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--kind", action="append", choices=[*FAULTS, *RIGHT])
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    # Some decompositions take memory by the square of an axis. They must fail, and not swap.
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    chosen = choose_samples(options.names, options.folder)
    print(f"{len(chosen)} operators, with PyTorch {torch.__version__}")
    runner, scores = Runner(options.command.resolve(), options.folder.resolve()), []
    for score, table in [(score_faulty, FAULTS), (score_right, RIGHT)]:
        if kinds := [kind for kind in table if kind in (options.kind or table)]:
            scores.append(score(runner, chosen, kinds))
    sys.exit(not all(scores))


if __name__ == "__main__":
    main()
