// The operators of PyTorch's own that opsmith.accelerate() serves.
#ifndef OSM_PYTHON_TORCH_SERVED_H
#define OSM_PYTHON_TORCH_SERVED_H

#include "base/ndarray.h"

namespace binding::torch {

void define_serving(nb::module_ &module);

} // namespace binding::torch

#endif
