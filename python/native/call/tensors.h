// CPU tensors of PyTorch's own class, read and allocated through its stable ABI.
//
// That needs PyTorch 2.16, and eager mode with nothing watching. Otherwise these return NotImplemented and
// have changed nothing, and Python decides whether the dispatcher must see the call.
#ifndef OSM_PYTHON_TENSORS_H
#define OSM_PYTHON_TENSORS_H

#include "call/operator.h"

namespace binding::torch {

// Takes what Operator::bind does. If autograd is to see the call, it returns record(inputs and attributes),
// which is null if that raises.
nb::object call(const Operator &op, nb::handle record, PyObject *const *arguments, size_t count);

// Takes what Operator::bind_gradient does. It declines if autograd is to see the call, or if the gradient
// would not be row-major.
nb::object gradient(const Operator &op, const nb::list &arguments, nb::handle result, nb::handle grad,
                    size_t input);

} // namespace binding::torch

#endif
