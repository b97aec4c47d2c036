#include "runtime/overlap.h"

static bool meets_row(const osm_acl_use *use, uintptr_t start, size_t width) {
    const uintptr_t first = (uintptr_t)use->start, first_end = first + use->width;
    if (start < first_end)
        return first < start + width;
    if (use->height == 1)
        return false;
    const size_t row = (start - first_end) / use->pitch + 1; /* the first that ends after `start` */
    return row < use->height && first + row * use->pitch < start + width;
}

bool osm_acl_rows_meet(const osm_acl_use *a, const osm_acl_use *b) {
    if (a->width == 0 || b->width == 0)
        return false;
    /* With one pitch the pattern repeats, so the first row of the later one decides. */
    const bool repeats = a->pitch == b->pitch;
    if (repeats ? (uintptr_t)a->start < (uintptr_t)b->start : a->height > b->height)
        return osm_acl_rows_meet(b, a);
    for (size_t row = 0; row < (repeats ? 1 : a->height); row++)
        if (meets_row(b, (uintptr_t)a->start + row * a->pitch, a->width))
            return true;
    return false;
}
