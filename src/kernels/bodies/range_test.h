#ifndef OSM_KERNELS_RANGE_TEST_H
#define OSM_KERNELS_RANGE_TEST_H

#include "kernels/bodies/element.h"

/* Every selection is a range test. Element m passes if the following differs from `negate`:
 *   integer or bool:  m - low <= span, in unsigned arithmetic of m's width;
 *   floating:         low <= m - centre <= high, in fp64 for fp64 and otherwise in fp32. */
typedef struct osm_predicate {
    bool negate;
    struct {
        uint64_t low, span;
    } integer;
    struct {
        double centre, low, high;
    } floating;
} osm_predicate;

/* For one real element, before negation. */
OSM_INLINE bool osm_is_in_range(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    if (dtype == OSM_FP64) {
        const double offset = osm_load_fp64(src) - predicate->floating.centre;
        return (offset >= predicate->floating.low) & (offset <= predicate->floating.high);
    }
    if (osm_dtype_in(dtype, OSM_SET_FLOAT)) {
        const float offset = osm_load_as_fp32(src, dtype) - (float)predicate->floating.centre;
        return (offset >= (float)predicate->floating.low) & (offset <= (float)predicate->floating.high);
    }
    const size_t width = (size_t)osm_width(dtype);
    const uint64_t all_ones = UINT64_MAX >> (64 - 8 * width);
    return ((osm_load_bits(src, width) - predicate->integer.low) & all_ones) <= predicate->integer.span;
}

#endif
