/* What the selecting operators share: build a selection from a mask, size the outputs, compress. */
#ifndef OSM_OPS_SELECTION_H
#define OSM_OPS_SELECTION_H

#include "ops/call/gradient.h"
#include "ops/call/shapes.h"

/* The predicate of a mask, in any dtype. */
extern const osm_predicate osm_not_zero;

/* Views inputs 0 and 1 as their broadcast shape. */
osm_status osm_view_self_and_mask(const osm_call *call, osm_view *self, osm_view *mask);

/* Refuses a packed tensor whose length is not the number selected. */
osm_status osm_require_selected(const char *name, int64_t length, int64_t selected);

/* Releases a selection that was delivered with `status`, and stores its count in output `count`. */
osm_status osm_finish_selection(osm_call *call, osm_selection *selection, int count, osm_status status);

/* Which of the call's outputs receive what. positions is -1 for an operator without them. */
typedef struct osm_selection_outputs {
    int values, positions, count;
} osm_selection_outputs;

osm_status osm_run_selection(osm_call *call, osm_view *src, osm_view *mask, const osm_predicate *predicate,
                             osm_selection_outputs outputs);

/* For a selection by `mask`, which has the broadcast shape. If `pads`, grad may be longer or shorter than
 * it. */
osm_status osm_selection_gradient(const osm_gradient *gradient, osm_view *mask,
                                  const osm_predicate *predicate, bool pads);

#endif
