#include "call/parameters.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/gil.h"

namespace binding {
namespace {

[[noreturn]] void refuse_type(const char *name, nb::handle object, const char *expected) {
    raise(PyExc_TypeError, "%s is %.80R; expected %s", name, object.ptr(), expected);
}

// An integer beyond 64 bits is out of every range, and saturates so that the library can say so.
int64_t to_integer(const char *name, nb::handle object) {
    if (!PyLong_Check(object.ptr()) && (!PyIndex_Check(object.ptr()) || is_masked(object)))
        refuse_type(name, object, "an integer");
    const Py_ssize_t integer = PyNumber_AsSsize_t(object.ptr(), nullptr);
    if (integer == -1 && PyErr_Occurred()) {
        if (!PyErr_ExceptionMatches(PyExc_TypeError))
            throw nb::python_error();
        PyErr_Clear(); // every array claims to be an index
        refuse_type(name, object, "an integer");
    }
    return integer;
}

const char *to_string(const char *name, nb::handle object) {
    Py_ssize_t length = 0;
    const char *text =
        PyUnicode_Check(object.ptr()) ? PyUnicode_AsUTF8AndSize(object.ptr(), &length) : nullptr;
    if (!text || std::strlen(text) != size_t(length)) {
        PyErr_Clear();
        refuse_type(name, object, "a string of text");
    }
    return text;
}

osm_dtype to_dtype(const char *name, nb::handle object) {
    const osm_dtype dtype = dtype_named(to_string(name, object));
    if (dtype == OSM_NO_DTYPE)
        refuse_type(name, object, "a dtype that Opsmith has");
    return dtype;
}

// Beyond 64 bits it becomes a real, which only a floating dtype can hold.
osm_value to_whole_number(const char *name, nb::handle integer) {
    int overflow = 0;
    osm_value value = {OSM_VALUE_INT};
    value.as.i = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
    if (overflow == 0)
        return value;
    value.kind = OSM_VALUE_UINT;
    value.as.u = PyLong_AsUnsignedLongLong(integer.ptr());
    if (!PyErr_Occurred())
        return value;
    PyErr_Clear();
    value.kind = OSM_VALUE_REAL;
    value.as.real = PyLong_AsDouble(integer.ptr());
    if (PyErr_Occurred())
        raise(PyExc_ValueError, "%s is beyond float64; expected a value that the dtype can hold", name);
    if (value.as.real == double(INT64_MIN)) // rounding must not bring it into int64's range
        value.as.real = std::nextafter(value.as.real, -HUGE_VAL);
    return value;
}

// The element of an array, and anything else as it is. Only a real attribute takes it from a higher rank.
nb::object element_of(const char *name, nb::handle object, bool needs_rank_0) {
    if (nb::object element = only_element(object))
        return element;
    if (is_numpy_real(object) || !nb::hasattr(object, "ndim"))
        return nb::borrow(object);
    if (is_masked(object))
        refuse_type(name, object, "a number that is not masked");
    if (!nb::int_(0).equal(object.attr("ndim")))
        for (const nb::handle size : nb::tuple(object.attr("shape")))
            if (needs_rank_0 || !nb::int_(1).equal(size))
                refuse_type(name, object, "a number, or an array of rank 0");
    return nb::hasattr(object, "item") ? object.attr("item")() : nb::borrow(object);
}

osm_value to_number(const char *name, nb::handle object, bool may_be_complex) {
    if (PyLong_Check(object.ptr()))
        return to_whole_number(name, object);
    osm_value value = {OSM_VALUE_REAL};
    if (PyFloat_Check(object.ptr())) {
        value.as.real = PyFloat_AS_DOUBLE(object.ptr());
        return value;
    }
    const nb::object number = element_of(name, object, may_be_complex);
    if (PyIndex_Check(number.ptr())) {
        if (const nb::object integer = nb::steal(PyNumber_Index(number.ptr())))
            return to_whole_number(name, integer);
        PyErr_Clear(); // a wrapper of any number may claim to be an index
    }
    const Py_complex parts = is_numpy_real(number) ? Py_complex{PyFloat_AsDouble(number.ptr())}
                                                   : PyComplex_AsCComplex(number.ptr());
    if (is_complex(number) || parts.imag != 0)
        value.kind = OSM_VALUE_COMPLEX;
    if (PyErr_Occurred() || (value.kind == OSM_VALUE_COMPLEX && !may_be_complex)) {
        PyErr_Clear();
        refuse_type(name, object, may_be_complex ? "a number" : "a real number");
    }
    const bool looks_whole =
        parts.real != 0 && std::isfinite(parts.real) && parts.real == std::trunc(parts.real);
    if (looks_whole && !is_numpy_real(number) && !PyFloat_Check(number.ptr()) &&
        nb::hasattr(number, "as_integer_ratio")) { // a Fraction, a Decimal or a long double
        const nb::object ratio = number.attr("as_integer_ratio")();
        if (nb::int_(1).equal(ratio[1]))
            return to_whole_number(name, nb::object(ratio[0]));
    }
    value.as.parts[0] = parts.real;
    value.as.parts[1] = parts.imag;
    return value;
}

// One integer stands for a list of it. Returns the count.
size_t to_integers(const char *name, nb::handle object, int64_t (&items)[OSM_MAX_RANK]) {
    const Py_ssize_t count = PyLong_Check(object.ptr()) ? -1 : PyObject_Size(object.ptr());
    if (count < 0) {
        PyErr_Clear(); // it has no length, as an array of rank 0 has none
        if (!PyIndex_Check(object.ptr()))
            refuse_type(name, object, "integers");
        items[0] = to_integer(name, object);
        return 1;
    }
    if (count > OSM_MAX_RANK)
        raise(PyExc_ValueError, "%s has %zd entries; expected at most %d", name, count, OSM_MAX_RANK);
    if (PyDict_Check(object.ptr()) || PyAnySet_Check(object.ptr()))
        refuse_type(name, object, "integers");
    const nb::tuple entries(object); // not by index, which a pandas Series takes as a label
    const size_t taken = std::min(entries.size(), size_t(count));
    for (size_t i = 0; i < taken; i++)
        items[i] = to_integer(name, entries[i]);
    return taken;
}

nb::object object_of(const osm_value &value) {
    switch (value.kind) {
    case OSM_VALUE_INT: return nb::int_(value.as.i);
    case OSM_VALUE_UINT: return nb::int_(value.as.u);
    case OSM_VALUE_REAL: return nb::float_(value.as.real);
    case OSM_VALUE_COMPLEX: return nb::steal(PyComplex_FromDoubles(value.as.parts[0], value.as.parts[1]));
    case OSM_VALUE_DTYPE: return nb::str(numpy_name(value.as.dtype));
    default: return nb::none();
    }
}

} // namespace

nb::object python_number(const char *name, nb::handle object, bool may_be_complex) {
    return object_of(to_number(name, object, may_be_complex));
}

Parameter::Parameter(const osm_param *param)
    : name(osm_param_name(param)), role(osm_param_role(param)), flags(osm_param_flags(param)),
      dtypes(osm_param_dtypes(param)), kind(osm_param_kind(param)), usual(osm_param_default(param)) {}

nb::tuple Parameter::fields() const {
    static const char *const roles[] = {"input", "attribute", "output"};
    static const char *const kinds[] = {"tensor", "int", "int", "real", "number", "string", "dtype", "ints"};
    nb::list dtype_names;
    for (int dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        if (dtypes >> dtype & 1)
            dtype_names.append(numpy_name(osm_dtype(dtype)));
    const bool is_bool = has(OSM_PARAM_BOOLEAN);
    nb::object fallback = object_of(usual);
    if (is_bool && !fallback.is_none())
        fallback = nb::bool_(fallback);
    return nb::make_tuple(name, roles[role], is_bool ? "bool" : kinds[kind], nb::tuple(dtype_names), fallback,
                          has(OSM_PARAM_OPTIONAL), has(OSM_PARAM_NUMBER), has(OSM_PARAM_LIST),
                          has(OSM_PARAM_DIFFERENTIABLE), has(OSM_PARAM_SAVED), has(OSM_PARAM_VARIABLE_LENGTH),
                          has(OSM_PARAM_LENGTH_AXIS), has(OSM_PARAM_CONVERTS), has(OSM_PARAM_MASK));
}

void Attributes::add(const Parameter &parameter, nb::handle object) {
    sleeping_at_exit([&] { convert(parameter, object); }); // an object's methods may be written in Python
}

void Attributes::convert(const Parameter &parameter, nb::handle object) {
    const char *name = parameter.name;
    int64_t(&items)[OSM_MAX_RANK] = lists[count];
    osm_value &value = values[count++];
    if (object.is_none() && (parameter.flags & OSM_PARAM_OPTIONAL)) {
        value = parameter.usual;
        return;
    }
    value.kind = parameter.kind;
    switch (parameter.kind) {
    case OSM_VALUE_INT:
        value.as.i = (parameter.flags & OSM_PARAM_BOOLEAN) && is_numpy_bool(object)
                         ? PyObject_IsTrue(object.ptr())
                         : to_integer(name, object);
        break;
    case OSM_VALUE_REAL:
    case OSM_VALUE_NUMBER: value = to_number(name, object, parameter.kind == OSM_VALUE_NUMBER); break;
    case OSM_VALUE_STRING: value.as.string = to_string(name, object); break;
    case OSM_VALUE_DTYPE: value.as.dtype = to_dtype(name, object); break;
    case OSM_VALUE_INTS: value.as.ints = {items, to_integers(name, object, items)}; break;
    default: refuse_type(name, object, "a kind of attribute that the binding has");
    }
}

} // namespace binding
