// A case's arguments as Python objects. `kind` makes the arrays and dtypes: see opsmith/testing/_kinds.py.
#ifndef OSM_PYTHON_CHECKER_ARGUMENTS_H
#define OSM_PYTHON_CHECKER_ARGUMENTS_H

#include <functional>

#include "checker/case.h"

namespace checker {

// Memory that lives as long as any array over it. It is aligned as the checker's own is.
class Block {
  public:
    explicit Block(size_t bytes);

    char *data() const {
        return static_cast<char *>(owner_.data());
    }

    // The array of a tensor whose storage starts `start` bytes into the block.
    nb::object array(nb::handle kind, const chk_arg &tensor, size_t start) const;

  private:
    nb::capsule owner_;
};

// The inputs and attributes in the declaration's order, as (name, value). Absent ones at the end are left
// off. `make_input` is asked only for tensors.
nb::list declared_arguments(const chk_binding &binding, nb::handle kind,
                            const std::function<nb::object(int index)> &make_input);

// The same with new data, and in the file's order and types if the case matches no declaration.
nb::list generate_arguments(const Case &original, nb::handle kind);

// By name, in the file's types, the attributes that a declaration takes as any number, such as alpha. Where
// the data are integers, 2.0 stays the 2 that the declaration reads.
nb::dict typed_numbers(const Case &original);

// Every argument of the file as (name, value), with describe(dtype, shape, strides, offset) for a tensor.
nb::list describe_arguments(const Case &original, const nb::callable &describe);

} // namespace checker

#endif
