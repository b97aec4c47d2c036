#include "ops/call/shapes.h"
#include "ops/order/ranking.h"

/* The first three attributes each ask for the output after the one of their number. */
enum {
    RETURN_INDEX,
    RETURN_INVERSE,
    RETURN_COUNTS,
    DIM
};
enum {
    VALUES,
    FIRSTS,
    INVERSE,
    COUNTS,
    COUNT
};

static bool is_asked_for(const osm_call *call, int output) {
    return call->outputs[output] && (output == VALUES || call->attributes[output - 1].as.i);
}

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[0];
    int64_t most = call->input_extents[0].count;
    osm_describe_dense(&call->results[VALUES], self->dtype, 1, &most);
    osm_describe_dense(&call->results[INVERSE], OSM_INT64, self->rank, self->shape);
    if (call->attributes[DIM].kind != OSM_VALUE_NONE) {
        OSM_TRY(osm_find_axis("dim", call->attributes[DIM].as.i, self->rank, self, &call->length_axis));
        most = self->shape[call->length_axis];
        osm_describe_dense(&call->results[VALUES], self->dtype, self->rank, self->shape);
        osm_describe_dense(&call->results[INVERSE], OSM_INT64, 1, &most);
    }
    for (int i = FIRSTS; i <= COUNTS; i++)
        if (i != INVERSE || !is_asked_for(call, i))
            osm_describe_dense(&call->results[i], OSM_INT64, 1, &(int64_t){is_asked_for(call, i) ? most : 0});
    return osm_infer_count(call, COUNT, OSM_INT64, most);
}

typedef struct delivery {
    osm_call *call;
    osm_view views[COUNT];
    int64_t count;
} delivery;

static osm_status provide(void *user, int64_t count, osm_groups *groups) {
    delivery *d = user;
    osm_call *call = d->call;
    osm_view **const wanted[] = {&groups->values, &groups->firsts, &groups->inverse, &groups->counts};
    d->count = count;
    for (int i = VALUES; i < COUNT; i++) {
        if (i != INVERSE && call->outputs[i])
            OSM_TRY(osm_reserve_output(call, i, is_asked_for(call, i) ? count : 0));
        *wanted[i] = is_asked_for(call, i) ? &d->views[i] : NULL;
        if (!*wanted[i])
            continue;
        osm_tensor used;
        osm_tensor_assign(&used, call->outputs[i]);
        if (i != INVERSE)
            used.shape[osm_length_axis(call, i)] = count;
        osm_view_of(&d->views[i], &used);
    }
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    delivery d;
    osm_view src;
    d.call = call;
    osm_view_of(&src, call->inputs[0]);
    const osm_status status = call->engines->group(
        call->context,
        &(osm_grouping){&src, call->attributes[DIM].kind == OSM_VALUE_NONE ? -1 : call->length_axis,
                        is_asked_for(call, FIRSTS) || is_asked_for(call, INVERSE),
                        is_asked_for(call, INVERSE), provide, &d});
    if (status == OSM_OK || status == OSM_ERR_CAPACITY)
        OSM_TRY(call->engines->store_count(call->context, d.count, call->outputs[COUNT]));
    return status;
}

const osm_op osm_op_unique = {
    .name = "unique",
    .summary = "The distinct elements of self in ascending order, or its distinct slices along an axis.",
    .details =
        "Each value has the bits of its first occurrence. -0 equals 0, and all NaNs are one value, the last. "
        "Slices are in lexicographic order. An output that is not asked for has shape (0). Capacity works as "
        "in masked_select.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values.", OSM_SET_REAL},
            OSM_FLAG_PARAM("return_index", "Whether to give firsts. The C function goes by that tensor.", 0),
            OSM_FLAG_PARAM("return_inverse", "Likewise for inverse.", 0),
            OSM_FLAG_PARAM("return_counts", "Likewise for counts.", 0),
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis. Without it, self is taken flat, in row-major order.",
             .kind = OSM_VALUE_INT, .flags = OSM_PARAM_OPTIONAL | OSM_PARAM_LENGTH_AXIS},
            {OSM_ROLE_OUTPUT, "values", "Of self's dtype: 1-D, or like self but for dim.", OSM_SET_REAL,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "firsts", "1-D: where each value first occurs.", 1 << OSM_INT64,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "inverse",
             "Which value each element is, in self's shape; or each slice, in 1-D.", 1 << OSM_INT64,
             OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "counts", "1-D: how often each value occurs.", 1 << OSM_INT64,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "count", "How many values there are.", OSM_SET_INDEX,
             OSM_PARAM_COUNT | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
};

osm_status osm_unique(const osm_context *context, const osm_tensor *self, const int64_t *dim,
                      const osm_tensor *values, const osm_tensor *firsts, const osm_tensor *inverse,
                      const osm_tensor *counts, const osm_tensor *count) {
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = firsts != NULL},
                                    {OSM_VALUE_INT, .as.i = inverse != NULL},
                                    {OSM_VALUE_INT, .as.i = counts != NULL},
                                    {dim ? OSM_VALUE_INT : OSM_VALUE_NONE, .as.i = dim ? *dim : 0}};
    osm_tensor *const outputs[] = {(osm_tensor *)values, (osm_tensor *)firsts, (osm_tensor *)inverse,
                                   (osm_tensor *)counts, (osm_tensor *)count};
    return osm_op_call(context, &osm_op_unique, &self, 1, attributes, 4, outputs, 5);
}
