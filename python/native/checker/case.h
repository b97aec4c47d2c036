// The checker's cases, and which of them a Python callable can be given.
#ifndef OSM_PYTHON_CHECKER_CASE_H
#define OSM_PYTHON_CHECKER_CASE_H

#include <cstdint>
#include <memory>
#include <utility>

#include "base/ndarray.h"

extern "C" {
#include "check/reference/bind.h"
}

namespace checker {

// The command's default, so that both make the same data.
constexpr uint64_t seed = 0;

struct Case {
    chk_case c;
    // As it is read for an outside reference, if arguments receive results, are fp8, or have names that a
    // declaration would misplace.
    std::unique_ptr<Case> outside;

    explicit Case(const chk_case &owned) : c(owned) {}
    Case(Case &&other) noexcept : c(std::exchange(other.c, chk_case{})), outside(std::move(other.outside)) {}
    ~Case() {
        chk_free_case(&c);
    }
};

// What a kind of array can hold, and whose rules of promotion go with it.
struct Abilities {
    bool negative_strides, bfloat16, any_bool_byte, numpy_promotion;

    explicit Abilities(nb::handle kind);
};

// Appends to `warnings` even if it throws.
nb::list read_cases(const nb::bytes &path, nb::list &warnings);

// Empty if the name is no operator's.
nb::list built_in_cases(const char *op_name);

// Throws ValueError for a name that is no standard's.
Case with_standard(const Case &original, const char *name);

// A copy with the arrays' rules of promotion, whose bools are 0 or 1 unless the arrays can hold any byte.
Case fitted_to(const chk_case &c, const Abilities &abilities);

// False unless an operator's declaration says what the arguments are.
bool bind_declared(const chk_case &c, chk_binding *binding);

// A copy for the caller's reference to judge. An operator of Opsmith's that only moves data is held to the
// bits.
Case as_outside(const chk_case &c);

// The same case, to be bound to its declaration whatever its standard. It owns nothing.
chk_case as_declared(const chk_case &c);

// Whether a function that returns its results can make the call. `binding` is null if the case has none.
bool is_expressible(const chk_case &c, const chk_binding *binding, const Abilities &abilities,
                    chk_text *reason);

// The way to run any Python code from here. At exit, Python before 3.14 ends a daemon thread by unwinding its
// stack, which would release our objects without the GIL and then abort. This parks the thread instead.
nb::object call_python(nb::handle function, const nb::tuple &arguments);

// Text from a case file may not be UTF-8. Null gives None.
nb::object text_or_none(const char *text);

} // namespace checker

#endif
