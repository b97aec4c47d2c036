"""Decodes greedily in a process of its own: decode.py MODEL cpu|cann flash|plain RESULT.npz [FOLLOW.npz]

With FOLLOW, that result's tokens are fed back, so that the logits of two runs can be compared."""

import os
import resource
import sys
import time

import llama_cpp
import numpy as np

PROMPT = (
    "<|im_start|>system\nYou are a helpful assistant, who answers in full sentences.<|im_end|>\n"
    "<|im_start|>user\nExplain to a child why the sky is blue by day and red at sunset.<|im_end|>\n"
    "<|im_start|>assistant\n"
)
TOKENS = 32

path, device, attention, result, *follow = sys.argv[1:]
threads = len(os.sched_getaffinity(0))
# A main GPU of -1 leaves the model no device, so that not even a long prompt is offloaded.
where = {"n_gpu_layers": -1} if device == "cann" else {"split_mode": 0, "main_gpu": -1, "op_offload": False}
# A mapped file would count towards memory twice, once its weights are copied to the device.
model = llama_cpp.Llama(
    path, flash_attn=attention == "flash", use_mmap=False, n_threads=threads, n_threads_batch=threads, **where
)
given = np.load(follow[0])["tokens"] if follow else None
model.eval(model.tokenize(PROMPT.encode(), special=True))
tokens, logits, seconds = [], [], []
for position in range(TOKENS):
    start = time.perf_counter()
    logits.append(
        np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(model.ctx, -1), [model.n_vocab()]).copy()
    )
    tokens.append(int(logits[-1].argmax()))
    model.eval([tokens[-1] if given is None else int(given[position])])
    llama_cpp.llama_synchronize(model.ctx)
    seconds.append(time.perf_counter() - start)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
np.savez(result, tokens=tokens, logits=logits, seconds=seconds, peak=peak, text=model.detokenize(tokens))
model.close()
