#include "arrow.h"

#include <cmath>

#include <opsmith/arrow.h>

namespace binding {
namespace {

template <typename Struct> constexpr const char *capsule_name = nullptr;
template <> constexpr const char *capsule_name<ArrowSchema> = "arrow_schema";
template <> constexpr const char *capsule_name<ArrowArray> = "arrow_array";
template <> constexpr const char *capsule_name<ArrowArrayStream> = "arrow_array_stream";

template <typename Struct> Struct *inside(nb::handle capsule) {
    if (!PyCapsule_IsValid(capsule.ptr(), capsule_name<Struct>)) {
        PyErr_Format(PyExc_TypeError, "the Arrow interface gave %.100R; expected a capsule named %s",
                     capsule.ptr(), capsule_name<Struct>);
        throw nb::python_error();
    }
    return static_cast<Struct *>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Struct>));
}

// With an empty struct, which it releases unless a consumer has taken that.
template <typename Struct> nb::capsule new_capsule() {
    return {new Struct{}, capsule_name<Struct>, [](void *pointer) noexcept {
                const std::unique_ptr<Struct> held(static_cast<Struct *>(pointer));
                if (held->release)
                    held->release(held.get());
            }};
}

ArrowChunks from_stream(nb::handle capsule) {
    ArrowArrayStream *given = inside<ArrowArrayStream>(capsule), stream = *given;
    given->release = nullptr;
    osm_column *column = nullptr;
    osm_status status = OSM_OK;
    {
        const ReleasedGil gil(HUGE_VAL); // the producer's own threads may need it
        status = osm_column_from_stream(&stream, &column);
    }
    check(status);
    return {{column, osm_column_release}};
}

ArrowChunk from_array(nb::handle schema, nb::handle array) {
    osm_column *column = nullptr;
    check(osm_column_from_array(inside<ArrowSchema>(schema), inside<ArrowArray>(array), &column));
    return {{{column, osm_column_release}}};
}

// A consumer may ask for another schema, and must be ready to get this one.
nb::capsule to_stream(const ArrowChunks &data, nb::handle /*requested_schema*/) {
    nb::capsule stream = new_capsule<ArrowArrayStream>();
    check(osm_column_to_stream(data.column.get(), inside<ArrowArrayStream>(stream)));
    return stream;
}

nb::tuple to_array(const ArrowChunk &data, nb::handle /*requested_schema*/) {
    const nb::capsule schema = new_capsule<ArrowSchema>(), array = new_capsule<ArrowArray>();
    check(osm_column_to_array(data.column.get(), inside<ArrowSchema>(schema), inside<ArrowArray>(array)));
    return nb::make_tuple(schema, array);
}

} // namespace

void define_arrow(nb::module_ &module) {
    nb::class_<ArrowChunks>(module, "ArrowChunks")
        .def("__arrow_c_stream__", to_stream, nb::arg("requested_schema").none() = nb::none())
        .def("__len__", [](const ArrowChunks &data) { return osm_column_length(data.column.get()); })
        .def_prop_ro("format",
                     [](const ArrowChunks &data) { return osm_column_schema(data.column.get())->format; });
    nb::class_<ArrowChunk, ArrowChunks>(module, "ArrowChunk")
        .def("__arrow_c_array__", to_array, nb::arg("requested_schema").none() = nb::none());
    module.def("from_arrow_stream", from_stream);
    module.def("from_arrow_array", from_array);
}

} // namespace binding
