// The case that the caller's `prepare` makes of another.
#ifndef OSM_PYTHON_CHECKER_PREPARED_H
#define OSM_PYTHON_CHECKER_PREPARED_H

#include "checker/case.h"

namespace checker {

// A copy of `c` whose arguments are frozen copies of `tensors`, so that they are guarded and judged like any.
// Each is (name, ndarray, dtype, result, wants a gradient), with fp8 as bytes. Empty tensors of the dtypes in
// `c` follow them, since a result may have those too.
Case with_tensors(const chk_case &c, const nb::list &tensors);

} // namespace checker

#endif
