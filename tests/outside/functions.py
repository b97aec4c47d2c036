"""References and targets for --reference and --target python:. The argument `fault` chooses a mistake."""

import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path

import torch


def reference(x, fault=""):
    if fault == "reference crashes":
        os.kill(os.getpid(), signal.SIGSEGV)
    if fault == "reference hangs":
        signal.pause()
    if fault == "reference raises":
        raise KeyError("no such row")
    if fault == "reference returns nothing":
        return None
    return x.softmax(-1)


def through_ctypes(x, fault):
    x = x.contiguous()
    y = torch.empty_like(x)
    row = ctypes.CDLL(os.environ["KERNELS"]).softmax_row
    row.argtypes = [ctypes.c_void_p, ctypes.c_int64] * 2 + [ctypes.c_int64, ctypes.c_char_p]
    count = x.shape[-1] if x.dim() else 1
    for start in range(0, 4 * x.numel(), 4 * count):
        row(x.data_ptr() + start, 1, y.data_ptr() + start, 1, count, fault.encode())
    return y


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context, x, fault):
        y = x.softmax(-1)
        context.save_for_backward(y)
        context.fault = fault
        return y

    @staticmethod
    def backward(context, grad):
        (y,) = context.saved_tensors
        return y * (grad - (0 if context.fault == "backward" else (grad * y).sum(-1, keepdim=True))), None


def in_torch(x, fault=""):
    if fault == "refuses":
        raise ValueError("rows must be even")
    if fault == "misspells":
        return torch.softmax(rows, -1)  # noqa: F821
    if fault == "exits":
        sys.exit(0)
    if fault == "in place":
        return x.copy_(x.softmax(-1))
    y = Softmax.apply(x, fault)
    wrong = {"narrows": y.bfloat16(), "twice": (y, y), "nothing": None, "flat": y.flatten(), "text": "y"}
    return wrong.get(fault, y)


def weighted(x, weight=None, *, fault):
    return [each.float() * (2 if weight is None else weight) for each in (x if isinstance(x, list) else [x])]


def faulty_weighted(x, weight=None, *, fault):
    results = weighted(x, weight, fault=fault)
    if fault == "last":
        results[-1].view(-1)[-1] += 1
    return results


def last_axis(x, dim):
    return x.softmax(-1)


def root(self):
    return self.sqrt()


def starts_a_process_and_hangs(x, fault):
    subprocess.Popen(["sleep", "600"])
    Path("started").touch()
    signal.pause()


def logs_resources(x, fault):
    """Of this process and of the command's, on request: open files, mappings and resident pages."""
    if fault == "log":
        command = Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1]
        pids = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                parent = stat.read_text().rpartition(")")[2].split()[1]
            except OSError:
                continue
            pids += [stat.parent] * (parent in (command, str(os.getppid())))
        with open("resources", "a") as log:
            files = sum(len(os.listdir(pid / "fd")) for pid in pids)
            mappings = sum((pid / "maps").read_text().count("\n") for pid in pids)
            pages = sum(int((pid / "statm").read_text().split()[1]) for pid in pids)
            print(files, mappings, pages, file=log)
    return torch.empty_like(x).copy_(x.softmax(-1))


def first_input(x, *others, **named):
    return x
