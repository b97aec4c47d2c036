"""References, second implementations and kernels that are right or wrong in one known way."""

import itertools
import os
import signal

import torch

_CALLS = itertools.count()


def wide_softmax(x):
    if x.shape == (7,):
        os.kill(os.getpid(), signal.SIGSEGV)
    return x.double().softmax(-1)


def counting(x):
    return x + next(_CALLS)


def wide_logsumexp(x):
    return x.double().logsumexp(0).half()


def logsumexp(x):
    return x.logsumexp(0).half()


def logsumexp_in_bf16(x):
    return x.bfloat16().logsumexp(0).half()


def logsumexp_two_steps_up(x):
    return (wide_logsumexp(x).view(torch.int16) + 2).view(torch.float16)


def logsumexp_in_fp16(x):
    return x.half().exp().sum(0).log()


def logsumexp_of_rows(x):
    return x.logsumexp(1).half()


def exp(x, rounding):
    return x.exp()


def exp_in_fp32(x, rounding):
    y = x.float().exp()
    return (
        (y.view(torch.int32) & -(2**16) if rounding == "down" else y.view(torch.int32))
        .view(y.dtype)
        .bfloat16()
    )
