#include "library.h"

#include <algorithm>

namespace binding {

osm_context *new_context(bool as_torch) {
    osm_context *created = nullptr;
    check(osm_context_create(&created));
    check(osm_context_set_promotion(created, as_torch ? OSM_PROMOTE_TORCH : OSM_PROMOTE_NUMPY));
    return created;
}

osm_context *context(bool as_torch) {
    static osm_context *const shared[] = {new_context(false), new_context(true)};
    return shared[as_torch];
}

void set_threads(int threads) {
    for (const bool as_torch : {false, true})
        check(osm_context_set_threads(context(as_torch), threads));
}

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
