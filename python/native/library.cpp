#include "library.h"

#include <algorithm>

namespace binding {

void check(osm_status status) {
    if (status == OSM_OK)
        return;
    PyObject *type = status == OSM_ERR_DTYPE                                    ? PyExc_TypeError
                     : status == OSM_ERR_INDEX                                  ? PyExc_IndexError
                     : status == OSM_ERR_ARGUMENT || status == OSM_ERR_CAPACITY ? PyExc_ValueError
                     : status == OSM_ERR_NO_MEMORY                              ? PyExc_MemoryError
                                                                                : PyExc_RuntimeError;
    PyErr_Format(type, "%s", osm_last_error());
    throw nb::python_error();
}

double broadcast_elements(const osm_tensor *tensors, size_t count) {
    double product = 1;
    for (int back = 1; back <= OSM_MAX_RANK; back++) {
        int64_t size = -1;
        for (size_t i = 0; i < count; i++)
            if (back <= tensors[i].rank)
                size = std::max(size, tensors[i].shape[tensors[i].rank - back]);
        if (size < 0)
            break;
        product *= double(size);
    }
    return product;
}

void *ReleasedGil::allocate(const osm_tensor &layout, size_t bytes, nb::handle model, nb::object &array) {
    void *data = nullptr;
    hold_for([&] { array = new_array(layout, bytes, model, &data); });
    // The result may be far larger than the inputs, as index_select's and uncompress's can be.
    if (!released_ && double(bytes) >= long_call_elements * 16)
        released_ = PyEval_SaveThread();
    return data;
}

} // namespace binding
