"""Recognising tables, and taking Arrow data from any producer."""

import sys
from typing import Any

import numpy as np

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


def exported_like(model: Any, data: _native.ArrowChunks) -> Any:
    if library_of(model) != "pyarrow":
        return data
    pa = sys.modules["pyarrow"]
    if isinstance(model, pa.Array):
        made = pa.array(data)
        return made if _is_same(made.type, model.type) else _retyped(pa, made, model.type)
    if isinstance(model, pa.ChunkedArray):
        made = pa.chunked_array(data)
        if _is_same(made.type, model.type):
            return made
        return pa.chunked_array([_retyped(pa, each, model.type) for each in made.chunks], model.type)
    schema = model.schema
    if isinstance(model, pa.RecordBatch):
        made = pa.record_batch(data)
        return made if _is_same(made.schema, schema) else _retyped(pa, made, schema)
    reader = pa.RecordBatchReader.from_stream(data)
    if not _is_same(reader.schema, schema):
        reader = pa.RecordBatchReader.from_batches(schema, [_retyped(pa, each, schema) for each in reader])
    return reader.read_all() if isinstance(model, pa.Table) else reader


def _is_same(made: Any, own: Any) -> bool:
    return made.equals(own, check_metadata=True)  # type: ignore[no-any-return]


def _retyped(pa: Any, chunk: Any, type_or_schema: Any) -> Any:
    """An unregistered extension type crosses Arrow's C interface as its storage, and a map
    loses the name of its entries, unless the importer is told the type."""
    struct = np.zeros(10, np.int64)  # an ArrowArray
    chunk._export_to_c(struct.ctypes.data)
    kind = pa.Array if isinstance(chunk, pa.Array) else pa.RecordBatch
    return kind._import_from_c(struct.ctypes.data, type_or_schema)
