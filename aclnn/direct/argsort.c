#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "steps/steps.h"

typedef struct keyed {
    uint64_t key;
    int64_t index;
} keyed;

static int compare(const void *a_pointer, const void *b_pointer) {
    const keyed *a = a_pointer, *b = b_pointer;
    return a->key != b->key ? (a->key > b->key ? 1 : -1) : a->index > b->index ? 1 : -1;
}

/* An unsigned integer that sorts as the element does. */
static uint64_t key_of(osm_dtype dtype, uint64_t bits) {
    const uint64_t sign = UINT64_C(1) << 63;
    double value = 0;
    if (dtype != OSM_FP64)
        return dtype == OSM_UINT64 ? bits : bits ^ sign;
    memcpy(&value, &bits, sizeof value);
    return isnan(value) ? UINT64_MAX : value < 0 ? ~bits : bits | sign;
}

void osm_acl_argsort(osm_acl_call *c) {
    tensor_ref self = given(c, "self"), rows = self->rank > 0 ? self : with_axis(c, self, 0, 1);
    expect_index_output(c);
    const int axis = axis_named(c, "dim", self);
    const uint64_t flip = integer(c, "descending") ? UINT64_MAX : 0;
    const int64_t length = rows->shape[axis], total = has_data(c) ? elements_of(rows) : 0;
    rows = moved(c, rows, axis, -1);
    osm_tensor *order = view_of(
        c, self->dtype >= OSM_FP16 ? widened(c, rows)
                                   : converted(c, rows, self->dtype == OSM_UINT64 ? OSM_UINT64 : OSM_INT64));
    keyed *row = total > 0 ? allocate(c, (size_t)length * sizeof *row) : NULL;
    for (int64_t start = 0; start < total; start += length) {
        uint64_t *elements = (uint64_t *)order->data + start;
        for (int64_t i = 0; i < length; i++)
            row[i] = (keyed){key_of(order->dtype, elements[i]) ^ flip, i};
        qsort(row, (size_t)length, sizeof *row, compare);
        for (int64_t i = 0; i < length; i++)
            elements[i] = (uint64_t)row[i].index;
    }
    order->dtype = OSM_INT64;
    store(c, self->rank > 0 ? moved(c, order, -1, axis) : without_axis(c, order, 0), NULL);
}
