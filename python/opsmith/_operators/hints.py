"""What the overloads are written in."""

from typing import Any, Protocol, SupportsComplex, SupportsFloat, SupportsIndex, TypeAlias, TypeVar

import numpy as np


class _TorchTensor(Protocol):
    """Recognises torch.Tensor for type checkers, whether or not torch is installed."""

    def is_conj(self) -> bool: ...
    def storage_offset(self) -> object: ...


Tensor = TypeVar("Tensor", bound=_TorchTensor)
Out = TypeVar("Out")
Indices = TypeVar("Indices")
Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Int: TypeAlias = SupportsIndex
Number: TypeAlias = complex | SupportsFloat | SupportsComplex
