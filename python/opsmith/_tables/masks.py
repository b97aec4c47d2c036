"""Predicates and packed masks, where an operator takes a mask."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from opsmith import _native
from opsmith._arrays import cuda, eager, ndarrays, tensors
from opsmith._arrays.declarations import Declaration
from opsmith._tables import kinds, lowering
from opsmith._tables.predicates import TRUE, Predicate, Term


def position_in(op: Declaration) -> int | None:
    """cond_take's mask holds values."""
    for position, parameter in enumerate(op.parameters):
        if op.name == "nonzero" or (
            parameter.name in ("mask", "condition") and "float64" not in parameter.dtypes
        ):
            return position
    return None


def _terms_of(mask: object) -> tuple[Term, ...] | None:
    if isinstance(mask, Predicate):
        return mask.terms
    bits = kinds.packed_bits(mask)
    return None if bits is None else ((TRUE, bits, None, ()),)


def subset_of(mask: object) -> _native.Subset | None:
    """None for any other kind of mask."""
    terms = None if isinstance(mask, list | tuple | int) else _terms_of(mask)
    return None if terms is None else _native.find_subset(terms, False) or lowering.subset_for(terms)


def select_from_vector(x: NDArray[Any], mask: object) -> object:
    """As `select`, by the shortest way."""
    terms = _terms_of(mask) if x.ndim == 1 and x.dtype.kind in "biuf" and x.dtype.isnative else None
    return None if terms is None else _native.filter_plain(x, terms)


def _is_over_tensors(mask: object) -> bool:
    return isinstance(mask, Predicate) and tensors.is_tensor(mask.terms[0][1])


def unpacked(subset: _native.Subset, mask: object) -> object:
    return tensors.tensor_over(subset.mask()) if _is_over_tensors(mask) else subset.mask()


def select(op: Declaration, subset: _native.Subset, given: Sequence[Any]) -> object:
    """The call's result straight from the bits, or None if it takes more than they serve."""
    x, out = given[0], given[-1]
    if out is not None or op.name not in ("masked_select", "compress", "nonzero") or cuda.library_of(x):
        return None
    if op.name == "nonzero":
        return tensors.tensor_over(subset.nonzero()) if _is_over_tensors(x) else subset.nonzero()
    array = eager.readable(x, op.parameters[0])
    dim = given[2] if op.name == "compress" else 0 if array.ndim == len(subset.shape) else None
    result = subset.compress(array, dim) if type(dim) is int and 0 <= dim < array.ndim else None
    if result is None:
        return None
    return tensors.tensor_over(result) if tensors.is_tensor(x) else ndarrays.with_public_dtype(result)
