#include "meta/dims.h"

#include <new>

#include "aclnn/acl_meta.h"

int64_t *osm_acl_new_dims(uint64_t count) {
    return new (std::nothrow) int64_t[count];
}

void osmAclFreeDims(int64_t *values) { // NOLINT(readability-non-const-parameter)
    delete[] values;
}
