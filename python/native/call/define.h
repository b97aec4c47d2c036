#ifndef OSM_PYTHON_CALL_DEFINE_H
#define OSM_PYTHON_CALL_DEFINE_H

#include <nanobind/nanobind.h>

namespace binding {

// Adds Operator and Arrays to the module.
void define_calls(nanobind::module_ &module);

} // namespace binding

#endif
