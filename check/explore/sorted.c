#include "check/explore/sorted.h"

#include <math.h>
#include <string.h>

#include "check/case/relayout.h"

/* The tensor of that name, or else the nth. -1 if there is none. */
static int find_tensor(const chk_case *c, const char *name, int nth) {
    int found = -1;
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        if (c->args[a].name && strcmp(c->args[a].name, name) == 0)
            return a;
        found = nth-- == 0 && !c->args[a].result ? a : found;
    }
    return found;
}

static long double value_at(const chk_arg *frozen, int64_t position) {
    return chk_load_one(frozen->layout.dtype, chk_frozen_element(frozen, position));
}

/* Along the last axis, with NaN last, and in the sorter's order if there is one. */
static bool ascends(const chk_arg *sequence, const chk_arg *sorter) {
    const int64_t count = chk_count(&sequence->layout),
                  length = sequence->layout.shape[sequence->layout.rank - 1];
    long double previous = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = sorter ? (int64_t)value_at(sorter, i) : i % length;
        if (place < 0 || place >= length)
            return false;
        const long double value = value_at(sequence, i - i % length + place);
        if (i % length > 0 && !isnan(value) && !(previous <= value))
            return false;
        previous = value;
    }
    return true;
}

bool chk_searches_unsorted(const chk_case *c) {
    const bool buckets = chk_names_any(c, (const char *[]){"bucketize"}, 1);
    if (!c->is_outside || !(buckets || chk_names_any(c, (const char *[]){"searchsorted"}, 1)))
        return false;
    const int sequence = find_tensor(c, buckets ? "boundaries" : "sorted_sequence", buckets);
    if (sequence < 0 || c->args[sequence].layout.rank == 0 || chk_parts(c->args[sequence].layout.dtype) > 1)
        return false;
    const int sorter = buckets ? -1 : find_tensor(c, "sorter", 2);
    const bool has_sorter = sorter >= 0 && c->args[sorter].layout.dtype == OSM_INT64 &&
                            chk_same_shape(&c->args[sorter].layout, &c->args[sequence].layout);
    chk_case frozen = chk_copy_case(c);
    chk_freeze_tensor(&frozen, sequence);
    if (has_sorter)
        chk_freeze_tensor(&frozen, sorter);
    const bool is_sorted = ascends(&frozen.args[sequence], has_sorter ? &frozen.args[sorter] : NULL);
    chk_free_case(&frozen);
    return !is_sorted;
}
