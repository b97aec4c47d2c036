#ifndef OSM_PYTHON_CALL_SUBSET_H
#define OSM_PYTHON_CALL_SUBSET_H

#include <memory>

#include "base/errors.h"

namespace binding {

// The rows that a predicate keeps. filter/ makes them, and any operator takes one as its mask.
struct Subset {
    std::unique_ptr<osm_subset, void (*)(osm_subset *)> rows{nullptr, osm_subset_release};
};

// Set when the module defines the class. Comparing with it is several times quicker than nb::isinstance.
inline nb::handle subset_type;

inline bool is_subset(nb::handle object) {
    return object.type().is(subset_type);
}

} // namespace binding

#endif
