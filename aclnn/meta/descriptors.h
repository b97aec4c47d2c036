/* What is behind the opaque descriptors. */
#ifndef OSM_ACL_DESCRIPTORS_H
#define OSM_ACL_DESCRIPTORS_H

#include <stdatomic.h>

#include "aclnn/aclnn_base.h"
#include "runtime/messages.h"
#include "runtime/registry.h"

struct aclTensor {
    atomic_int references; /* the client's, and one for each executor */
    aclDataType dtype;
    aclFormat format;
    int64_t offset;
    void *data;
    uint64_t moves; /* how often `data` was set without an executor */
    uint64_t rank, storage_rank;
    int64_t *strides, *storage_dims;
    int64_t *lengths,
        *steps; /* the dims and strides as the latest selection left them; `dims` stays its capacity */
    int64_t dims[];
};

struct aclTensorList {
    uint64_t count;
    aclTensor *tensors[]; /* with a reference to each, so that a destroyed one's address stays its own */
};

struct aclScalar {
    aclDataType dtype;
    _Alignas(8) char bytes[16];
};

/* An aclBoolArray is one of these too. */
struct aclIntArray {
    uint64_t count;
    int64_t values[];
};

struct aclFloatArray {
    uint64_t count;
    float values[];
};

struct aclScalarList {
    uint64_t count;
    struct {
        const aclScalar *owned;
        aclScalar copy;
    } entries[];
};

/* A result that is short along any axis but the first lies packed. */
void osm_acl_set_lengths(aclTensor *tensor, const int64_t *lengths);

aclTensor *osm_acl_retain(const aclTensor *tensor);
void osm_acl_release(aclTensor *tensor);

static inline aclnnStatus osm_aclnn_require(const char *call, const char *name, const void *pointer) {
    return pointer ? ACLNN_SUCCESS : OSM_ACL_FAIL(ACLNN_ERR_PARAM_NULLPTR, call, "%s is NULL", name);
}

static inline aclnnStatus osm_aclnn_require_live(const char *call, const char *name, osm_acl_kind kind,
                                                 const void *object) {
    OSM_ACL_TRY(osm_aclnn_require(call, name, object));
    return osm_acl_is_live(call, name, kind, object) ? ACLNN_SUCCESS : ACLNN_ERR_PARAM_INVALID;
}

#endif
