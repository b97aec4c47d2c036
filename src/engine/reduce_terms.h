/* A reduction's terms, arranged as (outer, folded, inner): all the folded axes count as one, and the inner
 * ones are those that the terms run along in memory. Results are numbered by (outer, inner). */
#ifndef OSM_ENGINE_REDUCE_TERMS_H
#define OSM_ENGINE_REDUCE_TERMS_H

#include "engine/formula.h"

/* The most totals in a tile. */
enum {
    OSM_TILE_TOTALS = 1024
};

typedef struct osm_reduce_terms {
    const osm_reduction *reduction;
    int64_t outer, folded, inner;
    int64_t tile,
        tiles;       /* threads share out an outer's inner results in that many tiles, of that many each */
    osm_dtype dtype; /* as the kernels are given them */
    int width, parts;
    osm_view *dst;
    const osm_view *in_place; /* the terms themselves, if they need no computing and have packed rows */
    osm_evaluator evaluator;
    struct osm_term_reader *readers; /* one for each worker; they are too large for the stack */
} osm_reduce_terms;

/* Rearranges the reduction's views, and dst, and prepares the evaluator. Nothing is empty. */
osm_status osm_arrange_terms(osm_reduce_terms *terms, const osm_context *context,
                             const osm_reduction *reduction, osm_view *dst);

/* One thread's reading of them. */
typedef struct osm_term_reader {
    const osm_reduce_terms *terms;
    int64_t end;          /* of the positions that it will be asked for in order, or 0 if it jumps about */
    int64_t word, before; /* a place in the selection's bits, and how many are selected ahead of it */
    osm_evaluation evaluation;
    _Alignas(64) char buffer[OSM_FOLD_RUN * OSM_MAX_WIDTH]; /* for the caller to have terms put in */
} osm_term_reader;

/* Calls `run` on each chunk, with readers ready. `in_order` says that each will be given a range. */
osm_status osm_run_on_terms(const osm_context *context, osm_reduce_terms *terms, const osm_split *split,
                            bool in_order, osm_chunk_fn *run, void *job);

/* A worker's reader. With a NULL range, positions may come in any order. */
osm_term_reader *osm_start_reading(const osm_reduce_terms *terms, int worker, const osm_chunk *range);

/* How many terms from `position` on osm_read_terms would give where they lie. */
OSM_INLINE int64_t osm_terms_in_place(const osm_reduce_terms *terms, int64_t position) {
    const osm_view *view = terms->in_place;
    if (!view)
        return 0;
    return view->rank == 1 ? view->count - position
                           : view->shape[view->rank - 1] - position % view->shape[view->rank - 1];
}

const char *osm_compute_terms(osm_term_reader *reader, int64_t position, int64_t n, char *buffer);

/* n packed terms: where they lie, or else in `buffer`. */
OSM_INLINE const char *osm_read_terms(osm_term_reader *reader, int64_t position, int64_t n, char *buffer) {
    const osm_view *view = reader->terms->in_place;
    return view && osm_terms_in_place(reader->terms, position) >= n
               ? view->data + osm_view_offset(view, position)
               : osm_compute_terms(reader, position, n, buffer);
}

osm_status osm_cumulate(const osm_context *context, osm_reduce_terms *terms);

/* The quicker way to the extremes of stored terms that are taken as bool, and whether it serves. */
bool osm_reduces_to_truth(const osm_reduce_terms *terms);
void osm_reduce_truth(const osm_context *context, const osm_reduce_terms *terms);

#endif
