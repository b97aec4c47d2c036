/* A selection large enough for threads and scratch memory, with its right answer. */
#ifndef TEST_WORKLOAD_H
#define TEST_WORKLOAD_H

#include <stdlib.h>

#include "support.h"

enum {
    SIDE = 1000,
    ELEMENTS = SIDE * SIDE,
    UNTOUCHED = -1
};

typedef struct workload {
    int32_t *data, *results;
    uint8_t *flags;
    int64_t n;
    osm_tensor self, mask, out, count;
} workload;

/* Element i of self is i, and every third is selected. */
static inline workload *new_workload(bool transposed) {
    workload *w = allocate(sizeof *w);
    w->data = allocate(sizeof(int32_t) * ELEMENTS);
    w->results = allocate(sizeof(int32_t) * ELEMENTS);
    w->flags = allocate(ELEMENTS);
    w->self = osm_dense(w->data, OSM_INT32, SHAPE(SIDE, SIDE));
    w->mask = osm_dense(w->flags, OSM_BOOL, SHAPE(SIDE, SIDE));
    w->out = osm_vector(w->results, OSM_INT32, ELEMENTS);
    w->count = osm_scalar(&w->n, OSM_INT64);
    for (int32_t i = 0; i < ELEMENTS; i++) {
        const int32_t at = transposed ? i % SIDE * SIDE + i / SIDE : i;
        w->data[at] = i;
        w->flags[at] = i % 3 == 0;
    }
    if (transposed) {
        w->self.strides[0] = w->mask.strides[0] = 1;
        w->self.strides[1] = w->mask.strides[1] = SIDE;
    }
    return w;
}

static inline void free_workload(workload *w) {
    free(w->data), free(w->results), free(w->flags), free(w);
}

static inline osm_status run_workload(const osm_context *context, workload *w) {
    w->n = UNTOUCHED;
    for (int i = 0; i < ELEMENTS; i++)
        w->results[i] = UNTOUCHED;
    return osm_masked_select(context, &w->self, &w->mask, &w->out, &w->count);
}

static inline bool holds_first(const workload *w, int64_t n) {
    for (int32_t i = 0; i < ELEMENTS; i++)
        if (w->results[i] != (i < n ? 3 * i : UNTOUCHED))
            return false;
    return true;
}

static inline bool runs_right(const osm_context *context, workload *w) {
    return run_workload(context, w) == OSM_OK && w->n == (ELEMENTS + 2) / 3 && holds_first(w, w->n);
}

#endif
