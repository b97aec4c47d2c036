// The rows for which a predicate is true, and their use on arrays and Arrow data.
#ifndef OSM_PYTHON_SUBSET_H
#define OSM_PYTHON_SUBSET_H

#include "base/ndarray.h"

namespace binding {

void define_subset(nb::module_ &module);

} // namespace binding

#endif
