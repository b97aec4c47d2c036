/* ACL's numbers for Opsmith's dtypes. */
#ifndef OSM_ACL_DTYPES_H
#define OSM_ACL_DTYPES_H

#include "acl/acl_base.h"
#include "opsmith/tensor.h"

static inline aclDataType osm_to_acl_dtype(osm_dtype dtype) {
    static const aclDataType numbers[] = {[OSM_NO_DTYPE] = ACL_DT_UNDEFINED,
                                          [OSM_BOOL] = ACL_BOOL,
                                          [OSM_INT8] = ACL_INT8,
                                          [OSM_INT16] = ACL_INT16,
                                          [OSM_INT32] = ACL_INT32,
                                          [OSM_INT64] = ACL_INT64,
                                          [OSM_UINT8] = ACL_UINT8,
                                          [OSM_UINT16] = ACL_UINT16,
                                          [OSM_UINT32] = ACL_UINT32,
                                          [OSM_UINT64] = ACL_UINT64,
                                          [OSM_FP16] = ACL_FLOAT16,
                                          [OSM_BF16] = ACL_BF16,
                                          [OSM_FP32] = ACL_FLOAT,
                                          [OSM_FP64] = ACL_DOUBLE,
                                          [OSM_COMPLEX64] = ACL_COMPLEX64,
                                          [OSM_COMPLEX128] = ACL_COMPLEX128};
    return numbers[dtype];
}

/* OSM_NO_DTYPE if Opsmith lacks it. */
static inline osm_dtype osm_from_acl_dtype(aclDataType number) {
    osm_dtype dtype = OSM_COMPLEX128;
    while (dtype != OSM_NO_DTYPE && osm_to_acl_dtype(dtype) != number)
        dtype--;
    return dtype;
}

#endif
