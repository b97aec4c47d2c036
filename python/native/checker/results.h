// What a callable returned, as a tuple of plain ndarrays: handed to the checker, or compared with another's.
#ifndef OSM_PYTHON_CHECKER_RESULTS_H
#define OSM_PYTHON_CHECKER_RESULTS_H

#include "checker/case.h"

extern "C" {
#include "check/run/result.h"
}

namespace checker {

// Copies the results to the call's outputs, and sets a selection's count. False if they do not fit.
bool store_results(const nb::tuple &results, const chk_binding &binding, chk_call &call, chk_text *problem);

// The message, with the first wrong element.
chk_text explain(const chk_result &result);

// Holds the results to a reference's, under the case's standard. `precise` is empty unless that has two
// benchmarks.
bool compare_results(const nb::tuple &results, const nb::tuple &expected, const nb::tuple &precise,
                     const chk_case &c, chk_text *problem);

} // namespace checker

#endif
