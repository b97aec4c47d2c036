// One operator of the registry, callable with Python objects. Nothing here knows any operator by name.
#ifndef OSM_PYTHON_OPERATOR_H
#define OSM_PYTHON_OPERATOR_H

#include <vector>

#include "attributes.h"

namespace binding {

nb::list operator_names();

class Operator {
  public:
    explicit Operator(const char *name);

    // Whether it is pointwise, a reduction, linear, and gives a view.
    nb::tuple traits() const;

    // The parameters that `call` takes. A count that only gives a variable length is not among them.
    nb::list parameters() const;

    // Takes the parameters in signature order, with None for an output to allocate. Returns the output, or a
    // tuple of them, each cut to the length used. Returns NotImplemented if an array is not plain.
    // A view is not passed.
    nb::object call(PyObject *const *arguments, size_t count, bool as_torch) const;

    // The next two serve PyTorch, and promote as it does.

    // Takes the inputs, as layouts, and the attributes. Returns the outputs' layouts, in which a variable
    // length is its upper bound.
    nb::list plan(const nb::tuple &arguments) const;

    // The gradient of input number `input`, as a new row-major array. `arguments` are the forward call's
    // inputs and attributes, with layouts for the inputs that need no data. All arrays are plain, and
    // `result` may be None. The gradient gets `strides`, which must be dense in some order of axes.
    nb::object backward(const nb::tuple &arguments, nb::handle result, nb::handle grad, size_t input,
                        const std::vector<int64_t> &strides) const;

    // For an operator that gives a view: raises what a call on an array of that shape would.
    void check_view(const std::vector<int64_t> &shape, const nb::tuple &attributes) const;

    const osm_op *declaration() const {
        return op_;
    }
    const std::vector<Parameter> &signature() const {
        return parameters_;
    }
    size_t output_count() const {
        return output_count_;
    }
    bool hides_count() const {
        return hides_count_;
    }

  private:
    void turn_into_view(osm_tensor &tensor, PyObject *const *attributes, size_t count) const;
    nb::object call_for_view(PyObject *const *arguments, size_t count) const;

    const osm_op *op_;
    std::vector<Parameter> parameters_;
    size_t output_count_ = 0;  // among parameters_, where they come last
    bool hides_count_ = false; // which is always the last output
};

} // namespace binding

#endif
