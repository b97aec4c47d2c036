// The order that PyTorch's unstable sort and topk give equal values, which is that of libstdc++'s introsort,
// introselect and heap. It depends only on how the elements compare, so it can be worked out from a stable
// sort. No value here may be NaN.
#ifndef OSM_PYTHON_TORCH_TIES_H
#define OSM_PYTHON_TORCH_TIES_H

#include <opsmith/opsmith.h>

namespace binding::torch {

// Rows of up to so many are sorted stably.
constexpr int64_t longest_stable_row = 16;

// From here on, PyTorch sorts a vector of integers upwards by radix, which is stable.
constexpr int64_t shortest_radix_sort = 32768;

// `indices` are those of a stable sort along the last axis, and `repeats`, which is packed, says of each
// sorted entry but the last whether the next equals it. They become those of an unstable sort if k is 0.
// Otherwise the first k become topk's, for a k that is above 1/64 of the row. False if it could not be done.
bool reorder_ties(const osm_tensor &indices, const osm_tensor &repeats, int64_t k);

// topk's indices for a smaller k, along the last axis of fp32, fp64 or int64. Rows without any of `repeats`,
// of which each has k, are left as they are.
void select_by_heap(const osm_tensor &x, bool largest, const osm_tensor &repeats, const osm_tensor &indices);

} // namespace binding::torch

#endif
