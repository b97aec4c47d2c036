/* Moving whole rows, which indexing and the selection of rows share. A tensor is read as (outer, axis,
 * inner), where `axis` may be several axes, and a row is one inner. The other axes are outer or inner by
 * where they lie in memory. */
#ifndef OSM_ENGINE_ROWS_H
#define OSM_ENGINE_ROWS_H

#include "engine/cpu.h"
#include "engine/iterator.h"

enum {
    OSM_LISTED_ROWS = 1024, /* at a time */
    OSM_LONG_ROW = 512      /* bytes; from here on a row is worth a call of its own, and streaming */
};

typedef struct osm_factors {
    char *data;
    osm_view outer, axis, inner;
} osm_factors;

typedef struct osm_rows {
    const osm_kernels *kernels;
    osm_factors src, dst;
    const osm_selection *selection;
    const osm_view *indices;
} osm_rows;

/* Each side's `axis` is that many axes from `first` on. Neither side is empty. */
void osm_open_rows(osm_rows *job, const osm_context *context, const osm_view *src, int src_axes,
                   const osm_view *dst, int dst_axes, int first);

/* Rows as wide as some element, one after the other, can go through the kernels for elements. If they
 * are so, this views each side's first outer as those. */
bool osm_rows_as_elements(const osm_rows *job, osm_view *src, osm_view *dst);

/* Puts or folds into a whole that has its base, for indices that are merged, checked and not empty. A sum of
 * halves has a whole of fp32. */
void osm_put_indexed(const osm_context *context, const osm_indexing *indexing);

/* The same by element, and it also takes. Returns whether every index was within the axis, which is not
 * empty. */
bool osm_move_elements(const osm_context *context, const osm_indexing *indexing);

/* Sets the entries along dst's axis that a selection has to a constant of dst's shape. */
void osm_fill_rows(const osm_context *context, const osm_selection *selection, const osm_view *constant,
                   int axis, const osm_view *dst);

#endif
