// A case's arguments as Python objects. `kind` makes the arrays and dtypes: see opsmith/testing/_kinds.py.
#ifndef OSM_PYTHON_CHECKER_ARGUMENTS_H
#define OSM_PYTHON_CHECKER_ARGUMENTS_H

#include "checker/case.h"

namespace checker {

inline size_t size_of(chk_region region) {
    return size_t(region.end - region.start);
}

// A callable may keep its arrays, and the checker reuses its memory. So it gets copies of the inputs, with
// their guard zones. One that it has not kept is used again, so that the next call has the same addresses.
class Copies {
  public:
    // As (name, value), with a kind.stored for each tensor. They are in the declaration's order, or else in
    // the file's order and types. Absent ones at the end are left off. `places` are those of the binding's
    // inputs.
    nb::list arguments(const chk_binding &binding, const chk_place *places, nb::handle kind,
                       bool is_declared);

    // The latest copy of that input's live region.
    char *data(int index) const {
        return static_cast<char *>(blocks_[index].owner.data());
    }

  private:
    struct Block {
        nb::capsule owner; // which lives as long as any array over it
        size_t bytes = 0;
    };

    void copy(int index, chk_region live);

    Block blocks_[CHK_MAX_ENTRIES];
};

// Every argument of the file as (name, value), with describe(dtype, shape, strides, offset) for a tensor.
nb::list describe_arguments(const Case &original, const nb::callable &describe);

} // namespace checker

#endif
