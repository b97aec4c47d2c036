// NumPy arrays as osm_tensors, and back. Every other kind of array becomes a NumPy view first.
#ifndef OSM_PYTHON_ARRAYS_H
#define OSM_PYTHON_ARRAYS_H

#include <nanobind/nanobind.h>
#include <opsmith/opsmith.h>

namespace nb = nanobind;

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

// Describes a *plain* array: exactly an ndarray, in native byte order, aligned, and writeable if it is to be
// written. False for anything else. Throws if no conversion could help.
bool describe_plain(nb::handle object, const char *name, bool is_written, osm_tensor &tensor);

// A *layout* is the tuple (dtype's name, shape, strides), and stands for a tensor whose data is not needed.
void describe_layout(nb::handle layout, osm_tensor &tensor);
nb::tuple layout_of(const osm_tensor &tensor);

// A new array of that layout. A bf16 one takes its NumPy dtype from the bf16 array `model`, or else is given
// the stand-in. Null if there is no memory.
nb::object new_array(const osm_tensor &layout, size_t bytes, nb::handle model, void **data);

// The first `length` entries of an array along `axis`, which may count from the end of `rank` axes.
nb::object cut(nb::handle array, int64_t axis, int rank, int64_t length);

// A view moves no data, so any exact ndarray can be described for one as single bytes. False for anything
// else.
bool describe_bytes(nb::handle object, osm_tensor &tensor);
nb::object view_of_bytes(nb::handle array, const osm_tensor &view);

// Describes exactly an ndarray of real numbers in native byte order, however it is aligned, as an operand's
// `unaligned` and tensor. False for anything else.
bool describe_numbers(nb::handle object, osm_dtype &unaligned, osm_tensor &tensor);

// Exactly an ndarray, of a dtype that holds no objects.
bool is_opaque(nb::handle object);

// For moving the elements of exactly an ndarray, whatever they are: each is a power of two of bytes, or a
// last axis of such beyond the array's own `rank`. False for anything else, or if they hold objects.
bool describe_opaque(nb::handle object, osm_tensor &tensor, int &rank);

// A new row-major array of the model's dtype, in which `axes` axes from `first` on are one of that length.
// `tensor` comes as describe_opaque gave it for the model, and then describes the result.
nb::object new_spliced(nb::handle model, int first, int axes, int64_t length, osm_tensor &tensor);

// An ndarray over a DLPack capsule's memory, which keeps the producer alive. It is read-only if writing is
// forbidden or would go to a copy. An unversioned capsule cannot say, so there the caller must know.
nb::object array_from_capsule(nb::handle capsule, bool is_known_writeable);

} // namespace binding

#endif
