#include "operands.h"

#include <algorithm>

namespace binding {

bool Inputs::add_number(nb::handle number) {
    auto &value = numbers_[count_];
    osm_dtype dtype = OSM_INT64;
    if (PyBool_Check(number.ptr())) {
        dtype = OSM_BOOL;
        value.truth = number.ptr() == Py_True;
    } else if (PyFloat_CheckExact(number.ptr())) {
        dtype = OSM_FP64;
        value.parts.real = PyFloat_AS_DOUBLE(number.ptr());
    } else if (PyComplex_CheckExact(number.ptr())) {
        dtype = OSM_COMPLEX128;
        value.parts = PyComplex_AsCComplex(number.ptr());
    } else {
        int overflow = 0;
        value.integer = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
        if (overflow != 0) {
            dtype = OSM_UINT64;
            value.natural = PyLong_AsUnsignedLongLong(number.ptr());
            if (PyErr_Occurred()) {
                PyErr_Clear();
                return false;
            }
        }
    }
    next() = osm_number(&value, dtype);
    return true;
}

nb::tuple Inputs::make_room_for(nb::handle list) {
    nb::tuple arrays(list);
    listed_ = arrays;
    if (const size_t total = count_ + arrays.size(); total > OSM_MAX_OPERANDS) {
        many_tensors_.resize(total);
        many_pointers_.assign(pointers_, pointers_ + count_); // earlier inputs stay where they are
        many_pointers_.resize(total);
        std::copy_n(tensors_, count_, many_tensors_.begin());
        tensors_ = many_tensors_.data();
        pointers_ = many_pointers_.data();
    }
    return arrays;
}

} // namespace binding
