"""Recognising tables, and taking Arrow data from any producer."""

import sys
from typing import Any

from opsmith import _native


def library_of(value: object) -> str:
    """ "pandas", "polars" or "pyarrow" for their tables and columns and any subclass, or else ""."""
    kind = type(value)
    if kind not in _libraries:
        names = (each.__module__.partition(".")[0] for each in kind.__mro__)
        _libraries[kind] = next((name for name in names if name in ("pandas", "polars", "pyarrow")), "")
    return _libraries[kind]


_libraries: dict[type, str] = {}


def is_arrow(value: object) -> bool:
    """pandas has the interface too, but converts for it."""
    library = library_of(value)
    owner = type(value) if library else value  # Polars is slow to say what an object lacks
    return library != "pandas" and (
        hasattr(owner, "__arrow_c_array__") or hasattr(owner, "__arrow_c_stream__")
    )


def imported(producer: Any) -> _native.ArrowChunks:
    if library_of(producer) != "polars" and hasattr(producer, "__arrow_c_array__"):
        return _native.from_arrow_array(*producer.__arrow_c_array__())
    return _native.from_arrow_stream(producer.__arrow_c_stream__())


def packed_bits(mask: Any) -> _native.ArrowChunks | None:
    """None unless it is Arrow data of bool."""
    if type(mask) in _array_types:
        column: _native.ArrowChunks = _native.from_arrow_array(*mask.__arrow_c_array__())
    elif is_arrow(mask):
        column = imported(mask)
        if hasattr(type(mask), "__arrow_c_array__"):
            _array_types.add(type(mask))
    else:
        return None
    return column if column.format == "b" else None


_array_types: set[type] = set()  # a small call would spend a third of its time on finding this out


def exported_like(model: Any, data: _native.ArrowChunks) -> Any:
    if library_of(model) != "pyarrow":
        return data
    pa = sys.modules["pyarrow"]
    if isinstance(model, pa.Array | pa.ChunkedArray):
        return pa.array(data) if isinstance(model, pa.Array) else pa.chunked_array(data)
    if isinstance(model, pa.RecordBatch):
        return pa.record_batch(data)
    reader = pa.RecordBatchReader.from_stream(data)
    return reader.read_all() if isinstance(model, pa.Table) else reader
