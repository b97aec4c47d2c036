#include "core/dtype.h"

#include <stdio.h>

#include "core/error.h"

size_t osm_dtype_size(osm_dtype dtype) {
    return osm_dtype_in(dtype, OSM_SET_ALL) ? (size_t)osm_width(dtype) : 0;
}

const char *osm_dtype_name(osm_dtype dtype) {
    static const char *const names[OSM_DTYPE_SLOTS] = {
        [OSM_BOOL] = "bool",     [OSM_INT8] = "int8",           [OSM_INT16] = "int16",
        [OSM_INT32] = "int32",   [OSM_INT64] = "int64",         [OSM_UINT8] = "uint8",
        [OSM_UINT16] = "uint16", [OSM_UINT32] = "uint32",       [OSM_UINT64] = "uint64",
        [OSM_FP16] = "fp16",     [OSM_BF16] = "bf16",           [OSM_FP32] = "fp32",
        [OSM_FP64] = "fp64",     [OSM_COMPLEX64] = "complex64", [OSM_COMPLEX128] = "complex128"};
    return osm_dtype_in(dtype, OSM_SET_ALL) ? names[dtype] : NULL;
}

osm_status osm_refuse_dtype(const char *name, osm_dtype dtype, uint64_t expected) {
    char list[256] = "";
    int used = 0;
    for (osm_dtype each = OSM_BOOL; each <= OSM_COMPLEX128; each++) {
        if (!osm_dtype_in(each, expected))
            continue;
        const bool last = expected >> each == 1;
        const char *separator = used == 0 ? "" : last ? " or " : ", ";
        used += snprintf(list + used, sizeof list - (size_t)used, "%s%s", separator, osm_dtype_name(each));
    }
    if (!osm_dtype_in(dtype, OSM_SET_ALL))
        return OSM_FAIL(OSM_ERR_DTYPE, "%s has no valid dtype (it is %d); expected %s", name, (int)dtype,
                        list);
    return OSM_FAIL(OSM_ERR_DTYPE, "%s has dtype %s; expected %s", name, osm_dtype_name(dtype), list);
}
