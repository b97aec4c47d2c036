// One operator of the registry, callable with Python objects. Nothing here knows any operator by name.
#ifndef OSM_PYTHON_OPERATOR_H
#define OSM_PYTHON_OPERATOR_H

#include <vector>

#include "arrays.h"

namespace binding {

// The context of every call.
osm_context *context();

// Raises the exception for a status, with the library's message.
void check(osm_status status);

class Operator {
  public:
    explicit Operator(const char *name);

    // The parameters that `call` takes, as (name, role). A count is not among them.
    nb::list parameters() const;

    // Takes the parameters in signature order, with None for an output to allocate. Returns the output, or a
    // tuple of them, each cut to the length used. Returns NotImplemented if an array is not plain.
    // A view is not passed.
    nb::object call(PyObject *const *arguments, size_t count) const;

    // For an operator that gives a view: raises what a call on an array of that shape would.
    void check_view(const std::vector<int64_t> &shape, const nb::tuple &attributes) const;

  private:
    struct Parameter {
        const char *name;
        osm_role role;
        uint32_t flags;
        osm_value_kind kind;
    };

    void turn_into_view(osm_tensor &tensor, PyObject *const *attributes, size_t count) const;
    nb::object call_for_view(PyObject *const *arguments, size_t count) const;

    const osm_op *op_;
    std::vector<Parameter> parameters_;
    bool has_count_ = false; // which is always the last output
};

} // namespace binding

#endif
