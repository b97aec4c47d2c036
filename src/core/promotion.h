/* The dtype that operands of several have in common. */
#ifndef OSM_CORE_PROMOTION_H
#define OSM_CORE_PROMOTION_H

#include "core/dtype.h"
#include "opsmith/context.h"

typedef enum osm_kind {
    OSM_KIND_BOOL,
    OSM_KIND_INTEGER,
    OSM_KIND_FLOAT,
    OSM_KIND_COMPLEX
} osm_kind;

OSM_INLINE osm_kind osm_kind_of(osm_dtype dtype) {
    return dtype == OSM_BOOL                       ? OSM_KIND_BOOL
           : osm_dtype_in(dtype, OSM_SET_INTEGRAL) ? OSM_KIND_INTEGER
           : osm_dtype_in(dtype, OSM_SET_FLOAT)    ? OSM_KIND_FLOAT
                                                   : OSM_KIND_COMPLEX;
}

OSM_INLINE bool osm_is_number(const osm_tensor *tensor) {
    return tensor->device.type == OSM_DEVICE_NONE;
}

/* What a number of that kind becomes, when no tensor says otherwise. */
osm_dtype osm_default_dtype(osm_promotion rules, osm_kind kind);

/* The least dtype that holds every value of both, or OSM_NO_DTYPE if there is none. */
osm_dtype osm_holding_both(osm_dtype a, osm_dtype b);

/* For valid tensors and numbers, of which some but not all may be NULL. */
osm_status osm_promote(osm_promotion rules, size_t count, const osm_tensor *const *operands,
                       osm_dtype *dtype);

#endif
