"""The functions that are derived from the declarations."""

import builtins
import inspect
import re

import opsmith
import pytest
from opsmith import _native


def test_every_operator_has_a_function_and_none_shadows_a_builtin():
    names = set(_native.operator_names())
    assert all(getattr(opsmith, name).__doc__ for name in names)
    imported = {}
    exec("from opsmith import *", imported)
    assert names - set(imported) == {"abs", "all", "any", "sum"}
    assert not set(imported) & {*dir(builtins), "torch"}


@pytest.mark.parametrize(
    "signature",
    [
        "add(x, other, *, alpha=1, out=None)",
        "clamp(x, min=None, max=None, *, out=None)",
        "sum(x, dim=None, keepdim=False, *, out=None)",
        "argmax(x, dim=None, keepdim=False, *, out=None)",
        "cumsum(x, dim, *, out=None)",
        "cat(tensors, dim=0, *, out=None)",
        "index_copy(x, dim, index, source, *, out=None)",
        "uncompress(values, mask, dim=0, fill_value=0, *, out=None)",
        "masked_select_static(x, mask, size, fill_value=0)",
        "squeeze(x, dim=None)",
        "sort(x, dim=-1, descending=False, *, out=None)",
        "topk(x, k, dim=-1, largest=True, *, out=None)",
        "kthvalue(x, k, dim=-1, keepdim=False, *, out=None)",
        "unique(x, *, return_index=False, return_inverse=False, return_counts=False, dim=None, out=None)",
        "searchsorted(sorted_sequence, x, *, right=False, out=None)",
        "isin(x, test_elements, *, out=None)",
        "scatter_reduce(x, dim, index, source, reduce, *, include_self=True, out=None)",
        "any(x, dim=None, keepdim=False, *, out=None)",
    ],
)
def test_signatures(signature):
    function = getattr(opsmith, re.match(r"\w+", signature)[0])
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert f"{function.__name__}{bare}" == signature
