#include "check/reference/indices.h"

#include <math.h>

#include "check/reference/reference.h"

enum {
    SELF,
    INDEX
};

int64_t chk_indexed_axis(const chk_call *call) {
    return chk_from_either_end(call->attributes[0].as.i, chk_max(call->inputs[SELF].rank, 1));
}

int64_t chk_indexed_size(const chk_call *call) {
    return call->inputs[SELF].rank > 0 ? call->inputs[SELF].shape[chk_indexed_axis(call)] : 1;
}

int64_t chk_index_at(const chk_call *call, int64_t position) {
    int64_t element = 0;
    chk_fetch(&call->inputs[INDEX], position, 1, &element);
    return (int64_t)chk_load_one(call->inputs[INDEX].dtype, &element);
}

const char *chk_prepass_indices(chk_call *call) {
    const int64_t size = chk_indexed_size(call);
    for (int64_t i = 0, count = chk_count(&call->inputs[INDEX]); i < count; i++) {
        const int64_t index = chk_index_at(call, i);
        if (index < 0 || index >= size)
            return "an index is out of range";
    }
    return NULL;
}

void chk_fit_indices(chk_case *c, const chk_call *call, const int *input_args) {
    if (call->attributes[0].kind != OSM_VALUE_INT || chk_indexed_axis(call) < 0)
        return;
    chk_arg *index = &c->args[input_args[INDEX]];
    const long double last = (long double)chk_max(chk_indexed_size(call) - 1, 0);
    const osm_dtype dtype = index->layout.dtype;
    if (index->data.kind == CHK_NORMAL)
        chk_uniform(index, 0, (double)last);
    index->data.low = fminl(index->data.low, last);
    index->data.high = fminl(index->data.high, last);
    for (int64_t i = 0; i < index->data.listed_count && !chk_is_floating(dtype); i++) {
        char *element = index->data.listed + i * chk_dtype(dtype)->width;
        chk_store_one(dtype, fminl(chk_load_one(dtype, element), last), element);
    }
}

void chk_add_indexed_rows(chk_suite *suite, osm_dtype dtype, const chk_rows *rows) {
    const int64_t size = rows->shape.sizes[rows->dim];
    rows->values_style(chk_tensor(suite, dtype, rows->shape));
    chk_int(suite, rows->dim);
    const chk_shape count = CHK_SHAPE((int64_t)((double)size * rows->density));
    rows->mask_style(chk_uniform(chk_tensor(suite, rows->dim == 0 ? OSM_INT64 : OSM_INT32, count), 0,
                                 (double)chk_max(size - 1, 0)));
}
