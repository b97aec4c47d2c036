#include "filter/arrow.h"

#include <cmath>
#include <cstring>
#include <string_view>
#include <vector>

#include <opsmith/arrow.h>

namespace binding {
namespace {

template <typename Struct> constexpr const char *capsule_name = nullptr;
template <> constexpr const char *capsule_name<ArrowSchema> = "arrow_schema";
template <> constexpr const char *capsule_name<ArrowArray> = "arrow_array";
template <> constexpr const char *capsule_name<ArrowArrayStream> = "arrow_array_stream";

template <typename Struct> Struct *inside(nb::handle capsule) {
    if (!PyCapsule_IsValid(capsule.ptr(), capsule_name<Struct>))
        raise(PyExc_TypeError, "the Arrow interface gave %.100R; expected a capsule named %s", capsule.ptr(),
              capsule_name<Struct>);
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

// A column of that type with no rows.
ArrowChunks from_schema(nb::handle capsule) {
    ArrowArrayStream stream = {};
    stream.private_data = inside<ArrowSchema>(capsule);
    stream.get_schema = [](ArrowArrayStream *self, ArrowSchema *schema) {
        *schema = *static_cast<ArrowSchema *>(self->private_data);
        static_cast<ArrowSchema *>(self->private_data)->release = nullptr;
        return 0;
    };
    stream.get_next = [](ArrowArrayStream *, ArrowArray *array) {
        array->release = nullptr;
        return 0;
    };
    stream.release = [](ArrowArrayStream *self) { self->release = nullptr; };
    osm_column *column = nullptr;
    check(osm_column_from_stream(&stream, &column));
    return {{column, osm_column_release}};
}

// Arrow's metadata is an int32 count of pairs, and then each key and value as an int32 length and its bytes.
nb::bytes metadata_value(const char *metadata, std::string_view key) {
    const auto next_int = [&metadata] {
        int32_t value = 0;
        std::memcpy(&value, metadata, sizeof value);
        metadata += sizeof value;
        return size_t(value);
    };
    const auto next_text = [&] {
        const size_t length = next_int();
        metadata += length;
        return std::string_view(metadata - length, length);
    };
    for (size_t pairs = metadata ? next_int() : 0; pairs > 0; pairs--) {
        const std::string_view own = next_text(), value = next_text();
        if (own == key)
            return nb::bytes(value.data(), value.size());
    }
    return nb::bytes("");
}

// The format of the values of a field, or of the column itself, and the name and metadata of their extension
// type. IndexError if there is no such field.
nb::tuple value_type(const ArrowChunks &data, const nb::tuple &names) {
    osm_operand operand = {data.column.get()};
    std::vector<const char *> room(names.size() + 2);
    const ArrowSchema *schema = nullptr;
    read_names(names, room.data(), operand);
    check(osm_operand_schema(&operand, &schema));
    schema = schema->dictionary ? schema->dictionary : schema;
    return nb::make_tuple(schema->format, metadata_value(schema->metadata, "ARROW:extension:name"),
                          metadata_value(schema->metadata, "ARROW:extension:metadata"));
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

void read_names(nb::handle names, const char **room, osm_operand &operand) {
    const Py_ssize_t count = PyTuple_GET_SIZE(names.ptr());
    for (Py_ssize_t i = 0; i < count; i++)
        if (!(room[i] = PyUnicode_AsUTF8(PyTuple_GET_ITEM(names.ptr(), i))))
            throw nb::python_error();
    room[count] = room[count + 1] = nullptr;
    operand.name = room[0];
    operand.subfields = room + 1;
}

void define_arrow(nb::module_ &module) {
    nb::class_<ArrowChunks>(module, "ArrowChunks")
        .def("__arrow_c_stream__", to_stream, nb::arg("requested_schema").none() = nb::none())
        .def("__len__", [](const ArrowChunks &data) { return osm_column_length(data.column.get()); })
        .def("value_type", value_type)
        .def_prop_ro("format",
                     [](const ArrowChunks &data) { return osm_column_schema(data.column.get())->format; });
    nb::class_<ArrowChunk, ArrowChunks>(module, "ArrowChunk")
        .def("__arrow_c_array__", to_array, nb::arg("requested_schema").none() = nb::none());
    module.def("from_arrow_stream", from_stream);
    module.def("from_arrow_array", from_array);
    module.def("from_arrow_schema", from_schema);
}

} // namespace binding
