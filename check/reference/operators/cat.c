#include <string.h>

#include "check/reference/promotion.h"
#include "check/reference/reference.h"
#include "check/reference/samples.h"

static bool is_skipped(const osm_tensor *tensor) {
    return tensor->rank == 1 && tensor->shape[0] == 0;
}

static const char *join_shapes(chk_call *call, chk_shape *shape) {
    const osm_tensor *first = NULL;
    for (const osm_tensor *each = call->inputs; each < call->inputs + call->input_count; each++) {
        if (each->rank == 0)
            return "a tensor has rank 0";
        if (is_skipped(each))
            continue;
        first = first ? first : each;
        const int64_t dim = chk_from_either_end(call->attributes[0].as.i, first->rank);
        if (dim < 0)
            return chk_refuse(call, OSM_ERR_INDEX, "dim is out of range");
        osm_tensor like_first = *each;
        like_first.shape[dim] = first->shape[dim];
        if (!chk_same_shape(&like_first, first))
            return "the shapes differ off dim";
        chk_shape joined = chk_shape_of(each);
        joined.sizes[dim] += each == first ? 0 : shape->sizes[dim];
        if (chk_shape_count(&joined) < 0)
            return "the result is too large";
        *shape = joined;
    }
    return NULL;
}

static const char *describe(chk_call *call) {
    const osm_dtype dtype = chk_promote(call);
    chk_shape shape = CHK_SHAPE(0);
    const char *problem = call->input_count > 0 ? join_shapes(call, &shape) : "the list is empty";
    chk_describe_result(call, dtype == OSM_NO_DTYPE ? OSM_INT64 : dtype, &shape);
    return problem || dtype != OSM_NO_DTYPE
               ? problem
               : chk_refuse(call, OSM_ERR_DTYPE, "no dtype holds all the tensors");
}

/* From dim on, the result's elements are those of each tensor in turn. */
static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *out = &call->outputs[0];
    const int64_t width = chk_dtype(out->dtype)->width;
    const int64_t rows = chk_span(out, 0, chk_from_either_end(call->attributes[0].as.i, out->rank)),
                  length = chk_count(out) / rows;
    int64_t lengths[CHK_MAX_ENTRIES] = {0};
    chk_block block;
    for (int i = 0; i < call->input_count; i++)
        lengths[i] = chk_count(&call->inputs[i]) / rows;
    for (int64_t done = 0, run; done < n; done += run) {
        int64_t within = (begin + done) % length;
        int i = 0;
        while (within >= lengths[i])
            within -= lengths[i++];
        const chk_shape shape = chk_shape_of(&call->inputs[i]);
        run = chk_min(n - done, lengths[i] - within);
        memcpy(expected->bytes + done * width,
               chk_read_as(&call->inputs[i], &shape, (begin + done) / length * lengths[i] + within, run,
                           out->dtype, &block),
               (size_t)(run * width));
    }
    return n;
}

static void add_pair(chk_suite *suite, osm_dtype dtype, chk_shape first, osm_dtype other, chk_shape second,
                     int64_t dim) {
    const int list = chk_list(suite);
    chk_item(suite, list, dtype, first);
    chk_item(suite, list, other, second);
    chk_int(suite, dim);
}

/* Some of them are empty along dim. */
static void add_many(chk_suite *suite, osm_dtype dtype, int count) {
    chk_sample(suite, count == 1 ? "one tensor" : "many tensors");
    const int list = chk_list(suite);
    for (int i = 0; i < count; i++)
        chk_item(suite, list, dtype, CHK_SHAPE(3, (5 + 3 * i) % 7, 2));
    chk_int(suite, 1);
}

static void add_cases(chk_suite *suite, osm_dtype dtype) {
    const struct {
        const char *label;
        bool every_dtype;
        chk_shape first, second;
        int64_t dim;
        osm_status status;
    } calls[] = {
        {"the first axis", true, CHK_SHAPE(31, 3), CHK_SHAPE(33, 3), 0},
        {"the last axis", true, CHK_SHAPE(5, 65), CHK_SHAPE(5, 32), -1},
        {"the middle axis", true, CHK_SHAPE(3, 1, 7), CHK_SHAPE(3, 37, 7), 1},
        {"single columns", false, CHK_SHAPE(131, 1), CHK_SHAPE(131, 1), 1},
        {"rank 16", false, CHK_DEEPEST, CHK_DEEPEST, 13},
        {"one of shape (0)", false, CHK_SHAPE(0), CHK_SHAPE(2, 3, 5), 2},
        {"all of shape (0)", false, CHK_SHAPE(0), CHK_SHAPE(0), 0},
        {"empty", false, CHK_SHAPE(0, 3), CHK_SHAPE(0, 2), 1},
        {"the first axis, on threads", false, CHK_THREADED, CHK_SHAPE(3, CHK_THREADED_COLUMNS), 0},
        {"the last axis, on threads", false, CHK_SHAPE(CHK_THREADED_ROWS, 3), CHK_THREADED, 1},
        {"shapes that differ off dim", false, CHK_SHAPE(2, 3), CHK_SHAPE(2, 1), 0, OSM_ERR_ARGUMENT},
        {"ranks that differ", false, CHK_SHAPE(2, 3), CHK_SHAPE(3), 0, OSM_ERR_ARGUMENT},
        {"rank 0", false, CHK_RANK_0, CHK_RANK_0, 0, OSM_ERR_ARGUMENT},
        {"dim too high", false, CHK_SHAPE(2, 3), CHK_SHAPE(2, 3), 2, OSM_ERR_INDEX},
    };
    for (size_t i = 0; i < CHK_LENGTH(calls); i++) {
        if (!calls[i].every_dtype && !chk_stands_for_width(dtype))
            continue;
        chk_start_case(suite, calls[i].label, calls[i].status);
        add_pair(suite, dtype, calls[i].first, dtype, calls[i].second, calls[i].dim);
    }
    for (int step = 1; step < OSM_COMPLEX128; step += 4) {
        chk_sample(suite, "two dtypes");
        add_pair(suite, dtype, CHK_SHAPE(3, 37), chk_dtype_after(dtype, step), CHK_SHAPE(3, 5), 1);
    }
    add_many(suite, dtype, OSM_MAX_OPERANDS + 3);
    chk_sample(suite, "out of another dtype");
    add_pair(suite, dtype, CHK_SHAPE(2), dtype, CHK_SHAPE(3), 0);
    chk_out(suite, chk_another_dtype(dtype), CHK_SHAPE(5));
    chk_own_only(suite);
    if (dtype == OSM_FP32) {
        add_many(suite, dtype, 1);
        add_many(suite, dtype, CHK_MAX_ENTRIES);
        chk_error_input(suite, "no tensor", OSM_ERR_ARGUMENT);
        chk_list(suite);
    }
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "two halves of rows of 1024");
    add_pair(suite, dtype, CHK_SHAPE(rows << 6, 512), dtype, CHK_SHAPE(rows << 6, 512), 1);
}

const chk_op chk_op_cat = {"cat",       .moves_data = true,     describe,     expect, .add_timed = add_timed,
                           .block = 52, .add_cases = add_cases, .min_rank = 1};
