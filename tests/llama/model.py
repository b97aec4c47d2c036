"""Compares the model on the CANN back end with the CPU back end, in its folder, and then times both."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

# With quantised weights the CPU back end also quantises the activations, and the CANN one rounds them to
# fp16. Greedy tokens may then part ways, so both are fed the same ones. The limit is on the root mean square
# of the logits' difference, as a share of their standard deviation.
CLOSE = 0.1
TIMED_ROUNDS = 5


def decode(kind, device, attention, *follow, **environment):
    command = [sys.executable, Path(__file__).with_name("decode.py"), f"{kind}.gguf", device, attention]
    done = subprocess.run(
        [*command, f"{device}.npz", *follow],
        env=os.environ | environment | {"GGML_NO_BACKTRACE": "1"},
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        sys.exit(done.stderr[-3000:])
    layers = [line for line in done.stderr.splitlines() if "assigned to device" in line]
    assert layers and all(f"device {device.upper()}" in line for line in layers), layers
    return dict(np.load(f"{device}.npz"))


def compare(kind, attention, **environment):
    is_quantised = kind.startswith("q")
    cpu = decode(kind, "cpu", attention)
    cann = decode(kind, "cann", attention, *["cpu.npz"] * is_quantised, **environment)
    same = int((cpu["tokens"] == cann["tokens"]).sum())
    distance = np.sqrt(np.mean((cpu["logits"] - cann["logits"]) ** 2)) / cpu["logits"].std(axis=1).mean()
    passes = distance <= CLOSE and (is_quantised or same == len(cpu["tokens"]))
    settings = " ".join([kind, attention, *(f"{name}={value}" for name, value in environment.items())])
    print(
        f"{'ok' if passes else 'FAILED':6} {settings}: {same} tokens alike, logits within {distance:.2g}",
        flush=True,
    )
    return passes


def measure():
    rounds = [[decode("f16", device, "flash") for device in ["cpu", "cann"]] for _ in range(TIMED_ROUNDS)]
    print(rounds[0][1]["text"].item().decode())
    speeds = np.median([[1 / run["seconds"].mean() for run in runs] for runs in rounds], axis=0)
    peaks = np.max([[run["peak"] / 2**20 for run in runs] for runs in rounds], axis=0)
    for what, (cpu, cann) in {"tokens per second": speeds, "MiB at the peak": peaks}.items():
        print(f"f16, {what}: {cann:.0f} on Opsmith, {cpu:.0f} on the CPU back end, {cann / cpu:.2f}x")


def main():
    results = [compare(kind, way) for kind in ["f32", "f16", "q8_0", "q4_0"] for way in ["flash", "plain"]]
    results.append(compare("f16", "flash", GGML_CANN_OPERATOR_FUSION="on", GGML_CANN_MEM_POOL="leg"))
    # With NZ weights the client frees a workspace that queued work still has; see docs/aclnn.md.
    results.append(compare("f16", "flash", OPSMITH_ACL_STRICT="device", GGML_CANN_WEIGHT_NZ="off"))
    measure()
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
