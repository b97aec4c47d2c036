// The operators that are served. Each family's file has their functions, and a row for each.
//
// Leaves only: a kernel for an operator that has no gradient formula, because PyTorch composes it of others,
// would lose its gradient.
#ifndef OSM_PYTHON_TORCH_TABLE_H
#define OSM_PYTHON_TORCH_TABLE_H

#include <vector>

#include "accelerate/dispatcher.h"

namespace binding::torch {

using Table = std::vector<Override *>;

template <auto serve> Override *row(const char *name, const char *sample, const char *key = "CPU") {
    return Entries<serve>::row(name, sample, key);
}

Table selecting_rows(), pointwise_rows(), reducing_rows(), ordering_rows(), searching_rows(),
    scattering_rows();

// Those that change last bits, and so are served only on request.
Table root_rows();

} // namespace binding::torch

#endif
