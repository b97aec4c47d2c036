// An operator's parameters, and Python objects as its attributes.
#ifndef OSM_PYTHON_PARAMETERS_H
#define OSM_PYTHON_PARAMETERS_H

#include "base/ndarray.h"

namespace binding {

// The int, float or complex that a real or number attribute takes the object for.
nb::object python_number(const char *name, nb::handle object, bool may_be_complex);

// What a declaration says of one parameter.
struct Parameter {
    explicit Parameter(const osm_param *param);

    // The fields of declarations.Parameter.
    nb::tuple fields() const;

    bool has(osm_param_flag flag) const {
        return (flags & flag) != 0;
    }

    const char *name;
    osm_role role;
    uint32_t flags;
    uint64_t dtypes;
    osm_value_kind kind;
    osm_value usual;
    bool is_viewed = false; // whether the operator only gives a view of this input
};

// The values borrow strings from the objects, and lists from this.
struct Attributes {
    // None gives an optional attribute its default.
    void add(const Parameter &parameter, nb::handle object);

    osm_value values[OSM_MAX_OPERANDS];
    int64_t lists[OSM_MAX_OPERANDS][OSM_MAX_RANK];
    size_t count = 0;

  private:
    void convert(const Parameter &parameter, nb::handle object);
};

} // namespace binding

#endif
