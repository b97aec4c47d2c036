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
        try:
            capsules = producer.__arrow_c_array__()
        except ValueError:  # as from nanoarrow, whose Array has both methods however many its chunks are
            if not hasattr(producer, "__arrow_c_stream__"):
                raise
        else:
            return _native.from_arrow_array(*capsules)
    return _native.from_arrow_stream(producer.__arrow_c_stream__())


def without_rows(producer: Any) -> _native.ArrowChunks | None:
    """An empty column of the type of a stream that can be read only once, or None for other data."""
    if hasattr(type(producer), "__len__"):
        return None
    schema = getattr(producer, "schema", producer)
    return (
        _native.from_arrow_schema(schema.__arrow_c_schema__())
        if hasattr(schema, "__arrow_c_schema__")
        else None
    )


def packed_bits(mask: Any) -> _native.ArrowChunks | None:
    """None unless it is Arrow data of bool."""
    column = imported(mask) if is_arrow(mask) else None
    return column if column is not None and column.format == "b" else None


def exported_like(model: Any, data: _native.ArrowChunks) -> Any:
    """An unregistered extension type crosses Arrow's C interface as its storage, and is cast back."""
    if library_of(model) != "pyarrow":
        return data
    pa = sys.modules["pyarrow"]
    if isinstance(model, pa.Array | pa.ChunkedArray):
        column = pa.array(data) if isinstance(model, pa.Array) else pa.chunked_array(data)
        return column if column.type == model.type else column.cast(model.type)
    if isinstance(model, pa.RecordBatch):
        table = pa.record_batch(data)
    else:
        table = pa.RecordBatchReader.from_stream(data)
        table = table.read_all() if isinstance(model, pa.Table) else table
    return table if table.schema == model.schema else table.cast(model.schema)
