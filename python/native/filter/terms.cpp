#include "filter/terms.h"

#include <cstring>

#include "filter/arrow.h"

namespace binding {
namespace {

// These tuples are the package's own.
nb::handle item(nb::handle tuple, Py_ssize_t index) {
    return PyTuple_GET_ITEM(tuple.ptr(), index);
}

osm_unit unit_of(nb::handle unit) {
    return {osm_meaning(nb::cast<int>(item(unit, 0))), nb::cast<int64_t>(item(unit, 1)),
            nb::cast<int64_t>(item(unit, 2))};
}

} // namespace

bool Terms::read_literal(nb::handle given, bool is_lowered, osm_literal &literal) {
    literal = {};
    if (is_lowered && PyTuple_Check(given.ptr())) {
        literal.unit = unit_of(item(given, 1));
        given = item(given, 0);
    }
    osm_value &value = literal.value;
    if (PyFloat_CheckExact(given.ptr())) {
        value.kind = OSM_VALUE_REAL;
        value.as.real = PyFloat_AS_DOUBLE(given.ptr());
    } else if (PyLong_CheckExact(given.ptr())) {
        int overflow = 0;
        value.kind = OSM_VALUE_INT;
        value.as.i = PyLong_AsLongLongAndOverflow(given.ptr(), &overflow);
        return overflow == 0;
    } else if (is_lowered && PyBytes_CheckExact(given.ptr())) {
        value.kind = OSM_VALUE_STRING;
        value.as.string = PyBytes_AS_STRING(given.ptr());
        literal.length = size_t(PyBytes_GET_SIZE(given.ptr()));
    } else if (is_lowered && PyUnicode_CheckExact(given.ptr())) {
        value.kind = OSM_VALUE_STRING;
        value.as.string = read_text(given, literal.length);
    } else {
        return is_lowered && given.is_none();
    }
    return true;
}

// As UTF-8, in which a lone surrogate is written like any other code point.
const char *Terms::read_text(nb::handle text, size_t &length) {
    Py_ssize_t size = 0;
    const char *bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    length = size_t(size);
    if (bytes)
        return bytes;
    PyErr_Clear();
    const nb::bytes encoded(text.attr("encode")("utf-8", "surrogatepass"));
    length = encoded.size();
    return static_cast<char *>(std::memcpy(make<char>(length), encoded.c_str(), length));
}

bool Terms::read_tensor(nb::handle array, osm_operand &operand) {
    auto *tensor = make<osm_tensor>(1);
    operand.tensor = tensor;
    if (!describe_numbers(array, operand.unaligned, *tensor))
        return false;
    rows_ += broadcast_elements(&operand.tensor, 1);
    return true;
}

bool Terms::read_column(nb::handle data, osm_operand &operand) {
    if (!nb::isinstance<ArrowChunks>(data))
        return false;
    operand.column = nb::inst_ptr<ArrowChunks>(data)->column.get();
    rows_ += double(osm_column_length(operand.column));
    return true;
}

bool Terms::read_operand(nb::handle given, bool is_lowered, osm_operand &operand) {
    operand = {};
    if (!is_lowered)
        return read_tensor(given, operand) || read_column(given, operand);
    const nb::handle values = item(given, 0), names = item(given, 1), nulls = item(given, 2);
    const size_t depth = size_t(PyTuple_GET_SIZE(names.ptr()));
    const char **path = make<const char *>(depth + 2);
    read_names(names, path, operand);
    operand.unit = unit_of(item(given, 3));
    if (read_column(values, operand)) {
        operand.is_sorted = item(given, 4).ptr() == Py_True;
        return true;
    }
    operand.nulls = nullptr;
    if (!nulls.is_none()) {
        auto *flags = make<osm_tensor>(1);
        operand.nulls = flags;
        nb::object array = nb::borrow(nulls); // of bool, and so never copied
        if (!describe_ndarray(array, "nulls", false, *flags))
            return false;
    }
    return read_tensor(values, operand);
}

bool Terms::read(nb::handle terms, bool is_lowered) {
    const Py_ssize_t count = PyTuple_GET_SIZE(terms.ptr());
    terms_ = make<osm_term>(size_t(count));
    for (Py_ssize_t i = 0; i < count; i++) {
        const nb::handle given = item(terms, i);
        osm_term &term = terms_[i];
        term.test = osm_test(PyLong_AsLong(item(given, 0).ptr()));
        if (term.test >= OSM_TEST_AND)
            continue;
        const nb::handle other = item(given, 2), values = item(given, 3);
        if (!PyTuple_Check(values.ptr()))
            return false;
        term.literal_count = size_t(PyTuple_GET_SIZE(values.ptr()));
        auto *literals = make<osm_literal>(term.literal_count);
        auto *other_operand = other.is_none() ? nullptr : make<osm_operand>(1);
        term.literals = literals;
        term.other = other_operand;
        if (!read_operand(item(given, 1), is_lowered, term.operand) ||
            (other_operand && !read_operand(other, is_lowered, *other_operand)))
            return false;
        for (size_t k = 0; k < term.literal_count; k++) {
            if (!read_literal(item(values, Py_ssize_t(k)), is_lowered, literals[k]))
                return false;
            if (!is_lowered && term.test == OSM_TEST_IN) // numpy.isin rounds no member to the array's dtype
                literals[k].unit.meaning = OSM_EXACT;
        }
    }
    return true;
}

} // namespace binding
