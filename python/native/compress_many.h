// osm_compress_many, which takes any number of tensors and so has no declaration.
#ifndef OSM_PYTHON_COMPRESS_MANY_H
#define OSM_PYTHON_COMPRESS_MANY_H

#include "arrays.h"

namespace binding {

// All arrays are plain. `outs` has an array or None for each of `selves`, and the results are cut as by
// Operator::call.
nb::tuple compress_many(const nb::tuple &selves, nb::handle mask, nb::handle dim, const nb::tuple &outs,
                        bool as_torch);

} // namespace binding

#endif
