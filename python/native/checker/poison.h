// Poison and guard zones for the ndarrays that a callable makes.
#ifndef OSM_PYTHON_CHECKER_POISON_H
#define OSM_PYTHON_CHECKER_POISON_H

#include "checker/case.h"

namespace checker {

void open_poisoning();

// As call_python. Meanwhile, what NumPy allocates for this thread and does not zero is full of `poison`.
nb::object call_poisoned(nb::handle function, const nb::tuple &arguments, uint8_t poison);

// Whether the ndarray lies in memory from such a call, and a guard zone beside that was written.
bool was_overrun(nb::handle array);

} // namespace checker

#endif
