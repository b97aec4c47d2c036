// Python objects as the attributes of a call, and back.
#ifndef OSM_PYTHON_ATTRIBUTES_H
#define OSM_PYTHON_ATTRIBUTES_H

#include "arrays.h"

namespace binding {

// The int, float or complex that a real or number attribute takes the object for.
nb::object python_number(const char *name, nb::handle object, bool may_be_complex);

// What a declaration says of one parameter.
struct Parameter {
    explicit Parameter(const osm_param *param);

    // The fields of declarations.Parameter.
    nb::tuple fields() const;

    const char *name;
    osm_role role;
    uint32_t flags;
    uint64_t dtypes;
    osm_value_kind kind;
    osm_value usual;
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
