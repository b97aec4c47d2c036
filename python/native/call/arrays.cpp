#include "call/arrays.h"

#include "base/threads.h"

namespace binding {

bool NdArrays::read(nb::object &array, const Parameter &parameter, bool is_written, osm_tensor &tensor) {
    if (parameter.is_viewed)
        return describe_bytes(array, tensor);
    return describe_ndarray(array, parameter.name, is_written, tensor);
}

nb::object NdArrays::allocate(size_t /*index*/, osm_tensor &layout, size_t bytes) {
    return new_array(layout, bytes);
}

nb::object NdArrays::view(nb::handle array, const osm_tensor &view) {
    return view_of_bytes(array, view);
}

osm_context *NdArrays::context() {
    return binding::context(false);
}

void describe_layout(nb::handle layout, const char *name, osm_tensor &tensor) {
    const nb::object dtype = layout[0], shape = layout[1], strides = layout[2];
    tensor = {nullptr, dtype_named(nb::cast<const char *>(dtype))};
    if (tensor.dtype == OSM_NO_DTYPE)
        raise(PyExc_TypeError, "%s has the dtype %S, which Opsmith lacks; convert it first", name,
              dtype.ptr());
    if (nb::len(shape) > OSM_MAX_RANK)
        raise(PyExc_ValueError, "%s has rank %zu; expected 0 to %d", name, nb::len(shape), OSM_MAX_RANK);
    for (const size_t rank = nb::len(shape); size_t(tensor.rank) < rank; tensor.rank++) {
        tensor.shape[tensor.rank] = nb::cast<int64_t>(shape[tensor.rank]);
        tensor.strides[tensor.rank] = nb::cast<int64_t>(strides[tensor.rank]);
    }
}

nb::tuple layout_of(const osm_tensor &tensor) {
    nb::list shape, strides;
    for (int axis = 0; axis < tensor.rank; axis++) {
        shape.append(tensor.shape[axis]);
        strides.append(tensor.strides[axis]);
    }
    return nb::make_tuple(numpy_name(tensor.dtype), nb::tuple(shape), nb::tuple(strides));
}

} // namespace binding
