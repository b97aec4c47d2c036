/* The walk that the map engine's entries share: operands of one shape, in any order, a flat span at a time.
 */
#ifndef OSM_ENGINE_ELEMENTWISE_H
#define OSM_ENGINE_ELEMENTWISE_H

#include "engine/iterator.h"

enum {
    OSM_MAX_WALKED = 3
};

typedef struct osm_walk osm_walk;

/* Computes n packed results from as many of each input. */
typedef void osm_span_fn(const osm_walk *walk, int64_t n, const char *const *inputs, char *results);

struct osm_walk {
    const osm_kernels *kernels;
    osm_span_fn *compute;
    int64_t most;        /* elements that `compute` takes at a time: a multiple of 64 */
    bool streams_itself; /* whether `compute` honours dst->streams when it writes to a flat dst */
    int cost;            /* in bytes moved per element */
    int input_count;
    osm_view *dst, *inputs[OSM_MAX_WALKED];
};

/* An input may be exactly dst. */
osm_status osm_walk_elements(const osm_context *context, const osm_walk *walk);

/* Between any two dtypes. A real becomes a complex with no imaginary part, and a complex gives its real part,
 * or to a bool whether either part is non-zero. dst may be src if their elements are equally wide. */
void osm_convert(const osm_kernels *kernels, int64_t n, const char *src, osm_dtype from, char *dst,
                 osm_dtype to);

#endif
