"""Kernels of right_kernels.py whose results really differ from PyTorch's, so the runner should fail them.

Each row has the operator, the kinds of kernel, and words that the failure must hold.
"""

DECOMPOSED = {"PyTorch's decompositions", "sums one by one", "sums backwards, in pairs"}

DIFFERENCES = [
    # y*g - y*sum(y*g) is NaN at an infinite y, where y*(g - sum(y*g)) is infinite.
    ("_softmax_backward_data", DECOMPOSED, "with special values"),
    # It interpolates as a + t*(b - a), which makes NaN of an infinite a.
    ("nn.functional.interpolate", DECOMPOSED, "with special values"),
    # Of several NaNs in a window, it gives the index of the first. PyTorch gives the last.
    ("nn.functional.max_pool3d", DECOMPOSED, "with special values"),
    # With one channel in each group, it returns a view of its input.
    ("nn.functional.channel_shuffle", DECOMPOSED, "shares an input's memory"),
    # Its partial products overflow fp32, where the whole product does not.
    ("masked.cumprod", DECOMPOSED, "of length"),
    # Here PyTorch is wrong: in 16 bits, rounding swamps the gradient of an element of 10,000.
    ("logcumsumexp", {"in fp64"}, "the gradient of input 0"),
]


def is_listed(kernel, entry):
    failure = f"{entry.get('variant')}: {entry['message']}"
    return any(
        kernel.operator == operator and kernel.kind in kinds and words in failure
        for operator, kinds, words in DIFFERENCES
    )
