// Indexing by integers: several tensors of them, of any shape, and negative ones too.
#ifndef OSM_PYTHON_TORCH_LISTED_H
#define OSM_PYTHON_TORCH_LISTED_H

#include <functional>

#include "accelerate/operands.h"

namespace binding::torch {

Owned take_listed(Tensor *self, const Indices &indices);
bool put_listed(Tensor *self, const Indices &indices, Tensor *source, bool accumulates);

// Whether PyTorch's scatters add that dtype up in itself. Their ways with halves differ from route to route.
bool is_summed_alike(osm_dtype dtype);

// Runs a sum or an extreme of `source` into x, unless a NaN might get other bits than PyTorch's.
bool fold_in_place(const osm_tensor &x, const osm_tensor &source, bool is_sum,
                   const std::function<osm_status()> &fold);

} // namespace binding::torch

#endif
