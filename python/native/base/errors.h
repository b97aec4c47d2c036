// Failures as Python's exceptions.
#ifndef OSM_PYTHON_ERRORS_H
#define OSM_PYTHON_ERRORS_H

#include <nanobind/nanobind.h>
#include <opsmith/opsmith.h>

namespace nb = nanobind;

namespace binding {

// The format is PyErr_Format's.
template <typename... Values> [[noreturn]] void raise(PyObject *type, const char *format, Values... values) {
    PyErr_Format(type, format, values...);
    throw nb::python_error();
}

// Raises the exception for a status, with the library's message.
inline void check(osm_status status) {
    if (status == OSM_OK)
        return;
    raise(status == OSM_ERR_DTYPE                                    ? PyExc_TypeError
          : status == OSM_ERR_INDEX                                  ? PyExc_IndexError
          : status == OSM_ERR_ARGUMENT || status == OSM_ERR_CAPACITY ? PyExc_ValueError
          : status == OSM_ERR_NO_MEMORY                              ? PyExc_MemoryError
                                                                     : PyExc_RuntimeError,
          "%s", osm_last_error());
}

} // namespace binding

#endif
