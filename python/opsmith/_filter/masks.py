"""Predicates and packed bits, where an operator takes a mask."""

from numpy import ndarray

from opsmith import _native
from opsmith._call import tensors
from opsmith._filter import kinds, lowering
from opsmith._filter.predicates import TRUE, Predicate

_NEVER_PACKED = (ndarray, _native.Subset, list, tuple, bool, int)


def subset_of(mask: object) -> _native.Subset | None:
    """None for any other kind of mask."""
    if isinstance(mask, Predicate):
        return _native.find_subset(mask.terms, False) or lowering.subset_for(mask.terms)
    if type(mask) in _NEVER_PACKED or tensors.is_tensor(mask) or tensors.is_fx_proxy(mask):
        return None
    bits = kinds.imported(mask) if kinds.is_arrow(mask) else None
    return (
        None if bits is None or bits.format != "b" else _native.find_subset(((TRUE, bits, None, ()),), False)
    )


def tensor_in(mask: object) -> object:
    """The first column of a predicate over tensors, or else None."""
    first = mask.terms[0][1] if isinstance(mask, Predicate) else None
    return first if tensors.is_tensor(first) else None
