/* Whether tensors share memory. The answers are exact, except that layouts too tangled to decide in about a
 * millisecond count as overlapping. All tensors must have been measured. */
#ifndef OSM_CORE_OVERLAP_H
#define OSM_CORE_OVERLAP_H

#include "core/tensor.h"

bool osm_overlaps_itself(const osm_tensor *tensor, const osm_extent *extent);

bool osm_tensors_overlap(const osm_tensor *a, const osm_extent *a_extent, const osm_tensor *b,
                         const osm_extent *b_extent);

/* Whether each element of a lies exactly on the same element of b. */
bool osm_same_elements(const osm_tensor *a, const osm_tensor *b);

#endif
