/* Computing a formula's values, packed, for the map and reduce engines. */
#ifndef OSM_ENGINE_FORMULA_H
#define OSM_ENGINE_FORMULA_H

#include "engine/convert.h"
#include "engine/cpu.h"

/* A formula, ready for threads to share. */
typedef struct osm_evaluator {
    const osm_kernels *kernels;
    const osm_formula *formula;
    int arity;
    int widest; /* the operand that gains most from being read many rows at a time; scratch memory allows
                 * one */
    int cost;   /* in bytes read per position */
    osm_dtype takes[OSM_MAX_ARITY], gives;
    osm_dtype rounding; /* the formula's, or else `gives` */
    bool casts_operands;
    bool broadcast; /* whether the operands after the first are the same all along their rows, and the kernel
                      knows */
    /* For an operand with one short row for all: how many elements of it are gathered, once. Otherwise 0. */
    int64_t copies[OSM_MAX_ARITY];
    osm_sqrt_fn *streaming; /* if not NULL, the kernel to use */
    osm_reader readers[OSM_MAX_ARITY];
} osm_evaluator;

/* Merges each operand, none of which is empty, by itself. Refuses a function that has no kernel for the
 * dtype. */
osm_status osm_evaluator_prepare(osm_evaluator *evaluator, const osm_context *context,
                                 const osm_formula *formula);

/* Comes next. With a NULL split it takes no scratch memory. */
osm_status osm_evaluator_open(osm_evaluator *evaluator, const osm_context *context, const osm_split *split);
void osm_evaluator_close(osm_evaluator *evaluator, const osm_context *context);

/* One thread's way through a range of positions. */
typedef struct osm_evaluation {
    const osm_evaluator *evaluator;
    osm_chunk range;
    bool streams; /* whether the evaluator's streaming kernel is to do so */
    osm_cursor cursors[OSM_MAX_ARITY];
} osm_evaluation;

void osm_evaluation_start(osm_evaluation *evaluation, const osm_evaluator *evaluator, const osm_chunk *range);

/* Operand i from `position` on, which must not go back, in its own dtype. It may shorten *n. */
const char *osm_read_operand(osm_evaluation *evaluation, int i, int64_t position, int64_t *n);

/* Writes n values from `position` on, which must not go back, as elements of `dtype`. */
void osm_evaluate(osm_evaluation *evaluation, int64_t position, int64_t n, char *dst, osm_dtype dtype);

#endif
