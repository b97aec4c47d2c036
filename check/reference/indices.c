#include "check/reference/indices.h"

#include <math.h>

#include "check/reference/reference.h"

enum {
    SELF,
    INDEX,
    SOURCE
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

static osm_tensor with_an_axis(osm_tensor tensor) {
    if (tensor.rank == 0)
        tensor.shape[tensor.rank++] = 1;
    return tensor;
}

const char *chk_describe_from_source(chk_call *call) {
    const chk_shape shape = chk_shape_of(&call->inputs[SELF]);
    chk_describe_result(call, call->inputs[SELF].dtype, &shape);
    if (call->inputs[SOURCE].dtype != call->inputs[SELF].dtype)
        return chk_refuse(call, OSM_ERR_DTYPE, "self and source differ in dtype");
    if (chk_indexed_axis(call) < 0)
        return chk_refuse(call, OSM_ERR_INDEX, "dim is out of range");
    if (call->inputs[INDEX].rank > 1)
        return chk_refuse(call, OSM_ERR_INDEX, "index has more than one axis");
    osm_tensor wanted = with_an_axis(call->inputs[SELF]);
    const osm_tensor source = with_an_axis(call->inputs[SOURCE]);
    const int64_t axis = chk_indexed_axis(call);
    wanted.shape[axis] = source.shape[axis];
    if (!chk_same_shape(&wanted, &source))
        return "source's entries are not like self's";
    return source.shape[axis] == chk_count(&call->inputs[INDEX])
               ? NULL
               : chk_refuse(call, OSM_ERR_INDEX, "source has not one entry for each index");
}

static void add_rows(chk_suite *suite, osm_dtype dtype, const chk_rows *rows) {
    chk_shape source = rows->shape;
    chk_add_indexed_rows(suite, dtype, rows);
    source.sizes[rows->dim] = chk_count(&chk_current_case(suite)->args[2].layout);
    rows->values_style(chk_tensor(suite, dtype, source));
}

void chk_add_source_cases(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        chk_shape self;
        int64_t dim;
        chk_shape index;
        double low, high;
        chk_shape source;
        osm_status status;
    } calls[] = {
        {"few entries many times, dim from the end", CHK_SHAPE(2, 3, 2), -2, CHK_SHAPE(331), 0, 2,
         CHK_SHAPE(2, 331, 2)},
        {"index of rank 0", CHK_SHAPE(5, 7), 1, CHK_RANK_0, 6, 6, CHK_SHAPE(5, 1)},
        {"self of rank 0", CHK_RANK_0, 0, CHK_SHAPE(3), 0, 0, CHK_SHAPE(3)},
        {"source of rank 0", CHK_SHAPE(5), 0, CHK_SHAPE(1), 3, 3, CHK_RANK_0},
        {"no indices", CHK_SHAPE(3, 3), 0, CHK_SHAPE(0), 0, 0, CHK_SHAPE(0, 3)},
        {"an index too high", CHK_SHAPE(3, 4), 0, CHK_SHAPE(131), 0, 3, CHK_SHAPE(131, 4), OSM_ERR_INDEX},
        {"a negative index", CHK_SHAPE(3), 0, CHK_SHAPE(131), -1, 2, CHK_SHAPE(131), OSM_ERR_INDEX},
        {"an index that 32 bits would wrap", CHK_SHAPE(3), 0, CHK_SHAPE(1), 0x1p32, 0x1p32, CHK_SHAPE(1),
         OSM_ERR_INDEX},
        {"an index too high for an empty result", CHK_SHAPE(3, 0), 0, CHK_SHAPE(1), 3, 3, CHK_SHAPE(1, 0),
         OSM_ERR_INDEX},
        {"dim too high", CHK_SHAPE(3, 4), 2, CHK_SHAPE(1), 0, 0, CHK_SHAPE(1, 4), OSM_ERR_INDEX},
        {"index of rank 2", CHK_SHAPE(3), 0, CHK_SHAPE(2, 1), 0, 0, CHK_SHAPE(2), OSM_ERR_INDEX},
        {"source too short", CHK_SHAPE(3, 4), 0, CHK_SHAPE(2), 0, 2, CHK_SHAPE(1, 4), OSM_ERR_INDEX},
        {"source with other rows", CHK_SHAPE(3, 4), 0, CHK_SHAPE(2), 0, 2, CHK_SHAPE(2, 1), OSM_ERR_ARGUMENT},
    };
    chk_add_row_samples(suite, dtype, 1, 1, add_rows);
    for (size_t i = 0; i < CHK_LENGTH(calls) && chk_stands_for_width(dtype); i++) {
        chk_start_case(suite, calls[i].label, calls[i].status);
        chk_tensor(suite, dtype, calls[i].self);
        chk_int(suite, calls[i].dim);
        chk_uniform(chk_tensor(suite, OSM_INT64, calls[i].index), calls[i].low, calls[i].high);
        chk_tensor(suite, dtype, calls[i].source);
        if (calls[i].status == OSM_ERR_INDEX)
            chk_own_only(suite);
    }
    const chk_rows rows = {CHK_SHAPE(37, 5), 0, 1, 0.5, chk_as_it_is, chk_as_it_is};
    chk_sample(suite, "in place");
    add_rows(suite, dtype, &rows);
    chk_in_place(suite);
    chk_error_input(suite, "source of another dtype", OSM_ERR_DTYPE);
    add_rows(suite, dtype, &rows);
    chk_current_case(suite)->args[3].layout.dtype = chk_another_dtype(dtype);
}

void chk_time_source(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half of the rows of 64");
    add_rows(suite, dtype, &(chk_rows){CHK_SHAPE(rows << 10, 64), 0, 1, 0.5, chk_as_it_is, chk_as_it_is});
}
