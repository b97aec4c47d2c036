#include <string.h>

#include "check/reference/reference.h"
#include "check/reference/samples.h"

enum {
    SELF,
    MASK
};
enum {
    SIZE,
    FILL_VALUE
};

static chk_shape both_inputs(const chk_call *call) {
    chk_shape shape;
    chk_broadcast(&call->inputs[SELF], &call->inputs[MASK], &shape);
    return shape;
}

static const char *describe(chk_call *call) {
    const bool broadcasts = chk_broadcast_inputs(call, 2);
    const chk_shape shape = CHK_SHAPE(call->attributes[SIZE].as.i);
    const bool has_size = shape.sizes[0] >= 0 && chk_shape_count(&shape) >= 0;
    chk_describe_result(call, call->inputs[SELF].dtype, has_size ? &shape : &CHK_SHAPE(0));
    call->outputs[1] = chk_dense(OSM_INT64, &CHK_RANK_0);
    if (!has_size)
        return "size is out of range";
    return broadcasts ? chk_fill_problem(&call->attributes[FILL_VALUE], call->inputs[SELF].dtype)
                      : "self and mask do not broadcast";
}

static const char *prepass(chk_call *call) {
    const chk_shape shape = both_inputs(call);
    chk_prepass_mask(call, &call->inputs[MASK], &shape);
    return NULL;
}

/* The last of the blocks that has at most `number` true positions before it. */
static int64_t block_holding(const chk_call *call, int64_t blocks, int64_t number) {
    const int64_t *before = call->notes;
    int64_t low = 0;
    for (int64_t high = blocks; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        *(before[middle] <= number ? &low : &high) = middle;
    }
    return low;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const int64_t *before = call->notes;
    const osm_tensor *self = &call->inputs[SELF];
    const chk_shape shape = both_inputs(call);
    const int64_t width = chk_dtype(self->dtype)->width, positions = chk_shape_count(&shape);
    const int64_t end = chk_min(begin + n, call->count);
    chk_fill(&call->attributes[FILL_VALUE], self->dtype, n, expected->bytes);
    for (int64_t next = begin, run; next < end; next += run) {
        const int64_t b = block_holding(call, (positions + CHK_BLOCK - 1) / CHK_BLOCK, next);
        const int64_t length = chk_min(CHK_BLOCK, positions - b * CHK_BLOCK), skipped = next - before[b];
        uint8_t truth[CHK_BLOCK];
        chk_block block, kept;
        chk_read_truth(&call->inputs[MASK], &shape, b * CHK_BLOCK, length, truth);
        const void *values = chk_read(self, &shape, b * CHK_BLOCK, length, &block);
        run = chk_min(end - next, chk_keep(length, truth, values, width, &kept) - skipped);
        memcpy(expected->bytes + (next - begin) * width, kept.bytes + skipped * width, (size_t)(run * width));
    }
    return n;
}

static void add_call(chk_suite *suite, osm_dtype dtype, chk_shape shape, double density, int64_t size) {
    chk_tensor(suite, dtype, shape);
    chk_mask(suite, shape, density);
    chk_int(suite, size);
}

/* Half true is cut short, in the middle of a word of the mask. Sparse ones are padded. */
static void add_pair(chk_suite *suite, osm_dtype dtype, const chk_masked *pair) {
    pair->values_style(chk_tensor(suite, dtype, pair->values));
    pair->mask_style(chk_mask(suite, pair->mask, pair->density));
    chk_int(suite, chk_max(chk_shape_count(&pair->values), chk_shape_count(&pair->mask)) / 3 + 2);
    chk_int(suite, 1);
}

static void add_operands(chk_suite *suite, osm_dtype dtype) {
    add_call(suite, dtype, CHK_SHAPE(23), 0.5, 37);
}

static void add_frozen_cases(chk_suite *suite, osm_dtype dtype) {
    chk_add_masked_samples(suite, dtype, add_pair);
    chk_sample(suite, "padded");
    add_operands(suite, dtype);
    if (chk_stands_for_width(dtype)) {
        chk_add_fill_samples(suite, dtype, add_operands);
        for (int64_t size = 0; size <= 66; size += size == 1 ? 63 : 1) {
            chk_sample(suite, "a size at either end of the count");
            add_call(suite, dtype, CHK_SHAPE(65), 1, size);
        }
    }
    chk_error_input(suite, "negative size", OSM_ERR_ARGUMENT);
    add_call(suite, dtype, CHK_SHAPE(5), 0.5, -1);
    chk_error_input(suite, "out of another size", OSM_ERR_ARGUMENT);
    add_operands(suite, dtype);
    chk_default(suite);
    chk_tensor(suite, dtype, CHK_SHAPE(38));
}

static void add_timed(chk_suite *suite, osm_dtype dtype, int64_t rows) {
    chk_sample(suite, "half true");
    add_call(suite, dtype, CHK_SHAPE(rows << 16), 0.5, rows << 15);
}

const chk_op chk_op_masked_select_static = {
    "masked_select_static", .moves_data = true, describe,           expect,
    add_frozen_cases,       add_timed,          .prepass = prepass, .block = 12};
