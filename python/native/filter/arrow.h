// Arrow data, in and out through the PyCapsule interface.
#ifndef OSM_PYTHON_ARROW_H
#define OSM_PYTHON_ARROW_H

#include <memory>

#include "base/gil.h"

namespace binding {

struct ArrowChunks {
    std::unique_ptr<osm_column, void (*)(osm_column *)> column{nullptr, osm_column_release};
};

// One that came as an array, and so can leave as one.
struct ArrowChunk : ArrowChunks {};

// From a tuple of a field's name and those of fields within it. `room` has two more places than it has names.
void read_names(nb::handle names, const char **room, osm_operand &operand);

void define_arrow(nb::module_ &module);

} // namespace binding

#endif
