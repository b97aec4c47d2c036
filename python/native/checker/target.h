// One case's run, with a Python callable as the checker's target.
#ifndef OSM_PYTHON_CHECKER_TARGET_H
#define OSM_PYTHON_CHECKER_TARGET_H

#include <string>

#include "checker/case.h"

namespace checker {

struct Outcome {
    bool passed = false, failed = false; // neither, if the case could not run
    bool left_out = false, was_thorough = false;
    std::string message, step;
    std::string variant, variant_arguments; // if it was a variant that failed
    std::string smallest_arguments, smallest_message, smallest_file;
};

// Runs the case, hardens it if asked, and shrinks a failure. `plan` is a Plan of opsmith/testing/_check.py.
// Whatever its parts raise ends the run, and is thrown from here. Returns the Outcome, and the exception
// behind the verdict or None. That one is kept apart because its traceback may lead back to the Outcome,
// which the garbage collector cannot look into.
nb::tuple run_case(const Case &original, nb::handle plan);

} // namespace checker

#endif
