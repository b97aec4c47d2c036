/* A reduction's terms, arranged as (outer, folded, inner): all the folded axes count as one, and the inner
 * ones are those that the terms run along in memory. Results are numbered by (outer, inner). */
#ifndef OSM_ENGINE_TERMS_H
#define OSM_ENGINE_TERMS_H

#include "engine/formula.h"

/* The most totals in a tile. */
enum {
    OSM_TILE_TOTALS = 1024
};

typedef struct osm_terms {
    const osm_reduction *reduction;
    int64_t outer, folded, inner;
    int64_t tile,
        tiles;       /* threads share out an outer's inner results in that many tiles, of that many each */
    osm_dtype dtype; /* as the kernels are given them */
    int width, parts;
    osm_view *dst;
    const osm_view *in_place; /* the terms themselves, if they need no computing and have packed rows */
    osm_evaluator evaluator;
} osm_terms;

/* Rearranges the reduction's views, and dst, and prepares the evaluator. Nothing is empty. */
osm_status osm_arrange_terms(osm_terms *terms, const osm_context *context, const osm_reduction *reduction,
                             osm_view *dst);

/* One thread's reading of them. */
typedef struct osm_term_reader {
    const osm_terms *terms;
    int64_t end;          /* of the positions that it will be asked for in order, or 0 if it jumps about */
    int64_t word, before; /* a place in the selection's bits, and how many are selected ahead of it */
    osm_evaluation evaluation;
} osm_term_reader;

/* With a NULL range, positions may come in any order. */
void osm_term_reader_start(osm_term_reader *reader, const osm_terms *terms, const osm_chunk *range);

/* How many terms from `position` on osm_read_terms would give where they lie. */
int64_t osm_terms_in_place(const osm_terms *terms, int64_t position);

/* n packed terms: where they lie, or else in `buffer`. */
const char *osm_read_terms(osm_term_reader *reader, int64_t position, int64_t n, char *buffer);

osm_status osm_cumulate(const osm_context *context, osm_terms *terms);

#endif
