// One operator of the registry, as its declaration describes it.
#ifndef OSM_PYTHON_OPERATOR_H
#define OSM_PYTHON_OPERATOR_H

#include <vector>

#include "call/call.h"

namespace binding {

class Operator {
  public:
    explicit Operator(const char *text);

    // Takes an argument for each of `signature`, but for a view. False if the call declines one.
    bool bind(Call &call, PyObject *const *arguments, size_t count) const;
    // The output, or a tuple of them.
    nb::object run(Call &call) const;

    // Takes the inputs and attributes, and promotes as PyTorch does. Returns the outputs' layouts, in which a
    // variable length is its upper bound.
    nb::list plan(const nb::tuple &arguments) const;

    // The same two steps for the gradient of input number `input`. `arguments` are the forward call's inputs
    // and attributes, with layouts for those that are not saved, and `result` may be None. The call's outputs
    // are then grad and any result. `strides` must be dense in some order of axes; without any, it is
    // row-major.
    bool bind_gradient(Call &call, nb::handle arguments, nb::handle result, nb::handle grad) const;
    nb::object run_gradient(Call &call, size_t input, const std::vector<int64_t> &strides) const;

    // For compress: the same for each of a tuple of arrays, with one pass over the mask. NotImplemented if
    // the call declines an argument.
    nb::object run_on_each(Arrays &arrays, const nb::tuple &selves, nb::handle mask, nb::handle dim,
                           const nb::tuple &outs) const;

    size_t first_output() const {
        return signature.size() - output_count_;
    }
    bool gives_view() const {
        return signature.back().has(OSM_PARAM_VIEW);
    }

    const osm_op *const declaration;
    const nb::handle name; // an interned str, which is never released
    // The count of a selection, which only gives its results' length, is left out.
    std::vector<Parameter> signature;

  private:
    bool bind_first(Call &call, PyObject *const *arguments, size_t count, size_t expected) const;

    size_t output_count_ = 0;
    bool has_count_ = false;
};

inline nb::object declined() {
    return nb::borrow(Py_NotImplemented);
}

} // namespace binding

#endif
