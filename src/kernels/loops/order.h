/* The order engine's kernels, for a file that has included its ISA's words.h and halves.h. */
#ifndef OSM_KERNELS_ORDER_LOOPS_H
#define OSM_KERNELS_ORDER_LOOPS_H

#include "kernels/loops/accumulate.h"
#include "kernels/loops/lookup.h"
#include "kernels/loops/pack.h"
#include "kernels/loops/quicksort.h"

static const osm_order_kernels order_kernels = {
    .measure = measure,
    .pack = pack,
    .repack = repack,
    .unpack = unpack,
    .unkey = unkey_words,
    .sort = sort,
    .find_clash = find_clash,
    .search = search,
    .find_members = find_members,
    .move_elements = move_elements,
    .fold_elements = fold_elements,
    .accumulate = accumulate,
};

#endif
