#include "filter/terms.h"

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

bool read_literal(nb::handle given, bool is_lowered, osm_literal &literal) {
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
    } else {
        return is_lowered && given.is_none();
    }
    return true;
}

} // namespace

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
    const nb::handle values = item(given, 0), name = item(given, 1), nulls = item(given, 2);
    operand.name = name.is_none() ? nullptr : PyUnicode_AsUTF8(name.ptr());
    if (!name.is_none() && !operand.name)
        throw nb::python_error();
    if (read_column(values, operand))
        return true;
    operand.unit = unit_of(item(given, 3));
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
