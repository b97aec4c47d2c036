// The short way for a call on small tensors, where making NumPy views of them would take most of the time.
//
// It is for plain CPU tensors in plain eager mode, from PyTorch 2.16 on. For all else, and for whatever the
// library refuses, it returns NotImplemented and has changed nothing, and the caller takes the general way.
#ifndef OSM_PYTHON_TORCH_DIRECT_H
#define OSM_PYTHON_TORCH_DIRECT_H

#include "operator.h"

namespace binding::torch {

// Takes what Operator::call does. If autograd is to see the call, it returns record(inputs and attributes),
// which is null if that raises. For an operator that gives a view, `record` gives a tensor's method for it.
nb::object call_directly(const Operator &op, nb::handle record, PyObject *const *arguments, size_t count);

// Takes what Operator::backward does, with tensors for arrays. It declines if autograd is to see the call.
nb::object backward_directly(const Operator &op, const nb::list &arguments, nb::handle result,
                             nb::handle grad, size_t input);

} // namespace binding::torch

#endif
