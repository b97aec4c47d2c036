/* Whether tensors share memory. The answers are exact, except that layouts too tangled to decide in about a
 * millisecond count as overlapping. All tensors must have been measured. */
#ifndef OSM_CORE_OVERLAP_H
#define OSM_CORE_OVERLAP_H

#include "core/tensor.h"

/* The searches behind the two functions below, which settle the usual cases without a call. */
bool osm_search_own_overlap(const osm_tensor *tensor);
bool osm_search_overlap(const osm_tensor *a, const osm_tensor *b, int64_t distance);

OSM_INLINE bool osm_overlaps_itself(const osm_tensor *tensor, const osm_extent *extent) {
    int64_t span = 1; /* usually each axis steps over everything that the later ones span */
    for (int axis = tensor->rank - 1; axis >= 0 && extent->count > 0; axis--) {
        if (tensor->shape[axis] == 1)
            continue;
        if (osm_magnitude(tensor->strides[axis]) < span)
            return osm_search_own_overlap(tensor);
        span += osm_magnitude(tensor->strides[axis]) * (tensor->shape[axis] - 1);
    }
    return false;
}

OSM_INLINE bool osm_tensors_overlap(const osm_tensor *a, const osm_extent *a_extent, const osm_tensor *b,
                                    const osm_extent *b_extent) {
    /* From a's first byte to b's last. A shared byte is as far above the one as the rest is below the
     * other. */
    const uint64_t distance =
        (uintptr_t)b->data + (uint64_t)(b_extent->high - 1) - ((uintptr_t)a->data + (uint64_t)a_extent->low);
    return distance <= (uint64_t)(a_extent->high - a_extent->low + b_extent->high - b_extent->low - 2) &&
           a_extent->count > 0 && b_extent->count > 0 && b->device.type != OSM_DEVICE_SUBSET &&
           osm_search_overlap(a, b, (int64_t)distance);
}

/* Whether each element of a lies exactly on the same element of b. */
bool osm_same_elements(const osm_tensor *a, const osm_tensor *b);

#endif
