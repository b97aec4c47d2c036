// The strides that PyTorch's CPU kernels give their results. Inductor asserts them, and `view` depends on
// them.
#ifndef OSM_PYTHON_TORCH_STRIDES_H
#define OSM_PYTHON_TORCH_STRIDES_H

#include <opsmith/opsmith.h>

namespace binding::torch {

// Each takes a call's inputs and the axis that it works along, and sets the strides of a result whose shape
// is known. False if it cannot tell.
using StrideRule = bool(const osm_tensor *inputs, int axis, osm_tensor &result);

StrideRule row_major, as_nonzero, as_indexed, as_elementwise, as_beside_number, as_shuffled;

// Of an element-wise call on at most three inputs, which broadcast to the result's shape.
void lay_out_iterated(const osm_tensor *inputs, int count, osm_tensor &result);

// As `empty_like` does, for a tensor that has elements.
void lay_out_preserving(const osm_tensor &self, osm_tensor &result);

// Whether its elements fill their span, in some order; and whether in that of rows.
bool is_dense(const osm_tensor &tensor);
bool is_row_major(const osm_tensor &tensor);

// Whether two layouts of one shape put every element in the same place.
bool is_same_order(const osm_tensor &a, const osm_tensor &b);

} // namespace binding::torch

#endif
