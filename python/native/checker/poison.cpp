#include "checker/poison.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

namespace checker {
namespace {

// What lies before an array's data. A second guard zone follows them.
struct alignas(std::max_align_t) Header {
    size_t bytes;
    uint8_t poison, guard[4096 - sizeof(size_t) - 1];
};

thread_local uint8_t current_poison;

Header *header_of(void *data) {
    return static_cast<Header *>(data) - 1;
}

void *allocate(size_t bytes, bool is_zeroed) {
    auto *header = static_cast<Header *>(std::calloc(1, bytes + 2 * sizeof(Header)));
    if (!header)
        return nullptr;
    char *data = reinterpret_cast<char *>(header + 1);
    std::memset(header, current_poison, sizeof(Header) + (is_zeroed ? 0 : bytes));
    std::memset(data + bytes, current_poison, sizeof(Header));
    header->bytes = bytes;
    return data;
}

void release(void * /*context*/, void *data, size_t /*bytes*/) {
    std::free(data ? header_of(data) : nullptr);
}

void *reallocate(void *context, void *data, size_t bytes) {
    void *moved = allocate(bytes, false);
    if (moved && data) {
        std::memcpy(moved, data, std::min(bytes, header_of(data)->bytes));
        release(context, data, 0);
    }
    return moved;
}

PyDataMem_Handler handler = {"opsmith.testing",
                             1,
                             {nullptr, [](void *, size_t bytes) { return allocate(bytes, false); },
                              [](void *, size_t count, size_t size) { return allocate(count * size, true); },
                              reallocate, release}};
PyObject *handler_capsule;

} // namespace

void open_poisoning() {
    if (_import_array() < 0)
        throw nb::python_error();
    handler_capsule = nb::capsule(&handler, "mem_handler").release().ptr();
}

nb::object call_poisoned(nb::handle function, const nb::tuple &arguments, uint8_t poison) {
    const auto restore = [](PyObject *usual) {
        Py_XDECREF(PyDataMem_SetHandler(usual));
        Py_DECREF(usual);
    };
    const std::unique_ptr<PyObject, void (*)(PyObject *)> usual(PyDataMem_SetHandler(handler_capsule),
                                                                restore);
    if (!usual)
        throw nb::python_error();
    current_poison = poison;
    return call_python(function, arguments);
}

bool was_overrun(nb::handle array) {
    auto *owner = reinterpret_cast<PyArrayObject *>(array.ptr());
    while (PyArray_BASE(owner) && PyArray_Check(PyArray_BASE(owner)))
        owner = reinterpret_cast<PyArrayObject *>(PyArray_BASE(owner));
    if (!PyArray_CHKFLAGS(owner, NPY_ARRAY_OWNDATA) || PyArray_HANDLER(owner) != handler_capsule)
        return false;
    const Header &header = *header_of(PyArray_DATA(owner));
    const auto is_written = [&](const uint8_t *guard) {
        return size_t(std::count(guard, guard + sizeof header.guard, header.poison)) < sizeof header.guard;
    };
    return is_written(header.guard) ||
           is_written(reinterpret_cast<const uint8_t *>(&header + 1) + header.bytes);
}

} // namespace checker
