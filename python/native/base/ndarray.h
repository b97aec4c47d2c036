// NumPy arrays as osm_tensors, and back. Only this file and checker/poison.cpp use NumPy's C API.
#ifndef OSM_PYTHON_NDARRAY_H
#define OSM_PYTHON_NDARRAY_H

#include "base/errors.h"

namespace binding {

void import_numpy();

// NumPy has no bf16, so arrays that came as one through DLPack carry this dtype in its place.
nb::handle bfloat16_stand_in();

// OSM_NO_DTYPE if there is none of that NumPy name.
osm_dtype dtype_named(const char *name);
const char *numpy_name(osm_dtype dtype);

// Python's or NumPy's complex scalar.
bool is_complex(nb::handle object);

bool is_numpy_bool(nb::handle object);

// A NumPy integer, or a NumPy float that a double holds.
bool is_numpy_real(nb::handle object);

// The element of exactly an ndarray of rank 0, as Python's own kind. Null for anything else.
nb::object only_element(nb::handle object);

// An ndarray subclass with a mask that hides any of its elements.
bool is_masked(nb::handle object);

// Exactly an ndarray, and for the second a subclass too.
bool is_ndarray(nb::handle object);
bool is_any_ndarray(nb::handle object);
int rank_of(nb::handle ndarray);

// False unless it is exactly an ndarray. One that is byte-swapped or misaligned is replaced by a copy, or if
// it is to be written, refused.
bool describe_ndarray(nb::object &object, const char *name, bool is_written, osm_tensor &tensor);

// A new array of that layout, whose `data` it sets. Null if there is no memory. bf16 needs ml_dtypes.
nb::object new_array(osm_tensor &layout, size_t bytes);

// A view moves no data, so any exact ndarray can be described for one as single bytes. False for anything
// else.
bool describe_bytes(nb::handle object, osm_tensor &tensor);
nb::object view_of_bytes(nb::handle array, const osm_tensor &view);

// Describes exactly an ndarray of real numbers in native byte order, however it is aligned, as an operand's
// `unaligned` and tensor. False for anything else.
bool describe_numbers(nb::handle object, osm_dtype &unaligned, osm_tensor &tensor);

// Exactly an ndarray, of a dtype that holds no objects.
bool is_opaque(nb::handle object);

// For moving the elements of such an array, whatever they are: each is a power of two of bytes, or a last
// axis of such beyond the array's own rank. False for anything else.
bool describe_opaque(nb::handle object, osm_tensor &tensor);

// As new_array, with the model's dtype and rank, for a row-major layout of such elements.
nb::object new_opaque(nb::handle model, osm_tensor &layout, size_t bytes);

// An ndarray over a DLPack capsule's memory, which keeps the producer alive. It is read-only if writing is
// forbidden or would go to a copy. An unversioned capsule cannot say, so there the caller must know.
nb::object array_from_capsule(nb::handle capsule, bool is_known_writeable);

} // namespace binding

#endif
