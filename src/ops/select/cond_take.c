#include "ops/call/gradient.h"
#include "ops/call/number.h"
#include "ops/select/selection.h"
#include "predicate/compare.h"

enum {
    DATA,
    MASK
};
enum {
    MODE,
    VAL,
    EPS,
    INDEX_DTYPE
};
enum {
    OUT_DATA,
    OUT_INDEX,
    VALID_NUM
};

/* strcasecmp would follow the caller's locale. */
static bool spells(const char *text, const char *capitals) {
    for (; *capitals; text++, capitals++)
        if (*text != *capitals && *text != *capitals - 'A' + 'a')
            return false;
    return *text == '\0';
}

/* A set of osm_relation. */
static osm_status parse_mode(const osm_call *call, unsigned *relations) {
    static const struct {
        const char *name;
        unsigned relations;
    } modes[] = {{"EQ", OSM_EQUAL},   {"NEQ", OSM_UNEQUAL},
                 {"LT", OSM_LESS},    {"LEQ", OSM_LESS | OSM_EQUAL},
                 {"GT", OSM_GREATER}, {"GEQ", OSM_GREATER | OSM_EQUAL}};
    const char *mode = call->attributes[MODE].as.string;
    for (size_t i = 0; i < OSM_LENGTH(modes); i++) {
        *relations = modes[i].relations;
        if (spells(mode, modes[i].name))
            return OSM_OK;
    }
    return OSM_FAIL(OSM_ERR_ARGUMENT, "mode is \"%.40s\"; expected EQ, NEQ, LT, LEQ, GT or GEQ", mode);
}

static bool uses_eps(const osm_call *call, unsigned relations) {
    return (relations == OSM_EQUAL || relations == OSM_UNEQUAL) &&
           osm_dtype_in(call->inputs[MASK]->dtype, OSM_SET_FLOAT);
}

/* Tests abs(m - val) < eps, in fp64 for an fp64 mask and otherwise in fp32. */
static osm_predicate within_eps(osm_dtype dtype, osm_quantity val, double eps) {
    const osm_dtype working = dtype == OSM_FP64 ? OSM_FP64 : OSM_FP32;
    osm_range distances;
    osm_values_where(working, OSM_LESS, (osm_quantity){true, eps}, OSM_ROUND_TO_FP32, &distances);
    const double centre = working == OSM_FP64 && !val.is_real
                              ? (double)val.integer
                              : osm_values_equal_to(working, val, OSM_ROUND_TO_FP32).real_low;
    /* An integer that no double holds lies `rest` from the nearest. The doubles around it are integers. */
    const double rest = working == OSM_FP64 && !val.is_real ? (double)(val.integer - (osm_int128)centre) : 0,
                 reach = rest == 0 ? distances.real_high : floor(distances.real_high);
    return (osm_predicate){.floating = {centre, rest - reach, rest + reach}};
}

static osm_status infer(osm_call *call) {
    const osm_tensor *data = call->inputs[DATA], *mask = call->inputs[MASK];
    const osm_dtype index_dtype = call->attributes[INDEX_DTYPE].as.dtype;
    const double eps = osm_real_from(call->attributes[EPS]);
    const int64_t most = call->input_extents[DATA].count;
    unsigned relations = 0;
    if (!osm_same_shape(data, mask))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "mask has shape %s; expected data's, %s", OSM_SHAPE_TEXT(mask),
                        OSM_SHAPE_TEXT(data));
    OSM_TRY(parse_mode(call, &relations));
    if (uses_eps(call, relations) && !(eps > 0))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "eps is %g; expected a positive number", eps);
    if (call->outputs[OUT_INDEX])
        OSM_TRY(osm_check_index_range(osm_given_output(call, OUT_INDEX) ? "out_index" : "index_dtype",
                                      index_dtype, most - 1));
    osm_describe_dense(&call->results[OUT_DATA], data->dtype, 1, &most);
    osm_describe_dense(&call->results[OUT_INDEX], index_dtype, 1, &most);
    return osm_infer_count(call, VALID_NUM, index_dtype, most);
}

static osm_status read_mask(const osm_call *call, osm_view *mask, osm_predicate *predicate) {
    const osm_quantity val = osm_quantity_of(call->attributes[VAL]);
    unsigned relations = 0;
    osm_range range;
    OSM_TRY(parse_mode(call, &relations));
    osm_view_of(mask, call->inputs[MASK]);
    if (uses_eps(call, relations)) {
        *predicate = within_eps(mask->dtype, val, osm_real_from(call->attributes[EPS]));
    } else {
        const bool has_any = osm_values_where(mask->dtype, relations == OSM_UNEQUAL ? OSM_EQUAL : relations,
                                              val, OSM_ROUND_TO_FP32, &range);
        *predicate = osm_range_test(mask->dtype, has_any ? &range : NULL);
    }
    predicate->negate ^= relations == OSM_UNEQUAL;
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    osm_view data, mask;
    osm_predicate predicate;
    OSM_TRY(read_mask(call, &mask, &predicate));
    osm_view_of(&data, call->inputs[DATA]);
    return osm_run_selection(call, &data, &mask, &predicate,
                             (osm_selection_outputs){OUT_DATA, OUT_INDEX, VALID_NUM});
}

static osm_status backward(const osm_gradient *gradient) {
    osm_view mask;
    osm_predicate predicate;
    OSM_TRY(read_mask(gradient->call, &mask, &predicate));
    return osm_selection_gradient(gradient, &mask, &predicate, false);
}

const osm_op osm_op_cond_take = {
    .name = "cond_take",
    .summary = "The elements of data, and their flat indices, where a comparison of mask with val holds.",
    .details =
        "data and mask have the same shape and are taken flat, so indices ascend. A floating mask m is EQ if "
        "abs(m - val) < eps, so inf does not equal inf; NEQ is its opposite, and the only mode that takes a "
        "NaN. For fp16, bf16 and fp32 masks, val and eps are rounded to fp32 and the comparison is in fp32: "
        "an fp16 0.3 is above a val of 0.3. Other masks are compared with the exact val, which may be an "
        "int64 or a uint64 in a call by name. eps must be positive for EQ and NEQ on a floating mask, and is "
        "otherwise unused. int32 is refused for an index or a count that could overflow it. Capacity works "
        "as in "
        "masked_select.",
    .traits = OSM_OP_LINEAR,
    .params =
        {
            {OSM_ROLE_INPUT, "data", "The values.", OSM_SET_ALL, OSM_PARAM_DIFFERENTIABLE},
            {OSM_ROLE_INPUT, "mask", "What is compared.", OSM_SET_INTEGRAL | OSM_SET_FLOAT},
            {OSM_ROLE_ATTRIBUTE, "mode", "EQ, NEQ, LT, LEQ, GT or GEQ, in any letter case.",
             .kind = OSM_VALUE_STRING},
            {OSM_ROLE_ATTRIBUTE, "val", "What mask is compared with.", .kind = OSM_VALUE_REAL},
            {OSM_ROLE_ATTRIBUTE, "eps", "The tolerance of EQ and NEQ.", .flags = OSM_PARAM_OPTIONAL,
             .kind = OSM_VALUE_REAL, .fallback = {OSM_VALUE_REAL, .as.real = 1e-6}},
            {OSM_ROLE_ATTRIBUTE,
             "index_dtype",
             "The dtype of out_index. The C function takes it from that tensor.",
             OSM_SET_INDEX,
             OSM_PARAM_OPTIONAL,
             OSM_VALUE_DTYPE,
             {OSM_VALUE_DTYPE, .as.dtype = OSM_INT32}},
            {OSM_ROLE_OUTPUT, "out_data", "1-D, of data's dtype.", OSM_SET_ALL,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "out_index", "1-D.", OSM_SET_INDEX,
             OSM_PARAM_VARIABLE_LENGTH | OSM_PARAM_OPTIONAL},
            {OSM_ROLE_OUTPUT, "valid_num", "How many were taken.", OSM_SET_INDEX,
             OSM_PARAM_COUNT | OSM_PARAM_CONVERTS},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};

osm_status osm_cond_take(const osm_context *context, const osm_tensor *data, const osm_tensor *mask,
                         const char *mode, double val, double eps, const osm_tensor *out_data,
                         const osm_tensor *out_index, const osm_tensor *valid_num) {
    if (out_index && !osm_dtype_in(out_index->dtype, OSM_SET_INDEX))
        return osm_refuse_dtype("cond_take: out_index", out_index->dtype, OSM_SET_INDEX);
    const osm_tensor *const inputs[] = {data, mask};
    const osm_value attributes[] = {{OSM_VALUE_STRING, .as.string = mode},
                                    {OSM_VALUE_REAL, .as.real = val},
                                    {OSM_VALUE_REAL, .as.real = eps},
                                    {OSM_VALUE_DTYPE, .as.dtype = out_index ? out_index->dtype : OSM_INT64}};
    osm_tensor *const outputs[] = {(osm_tensor *)out_data, (osm_tensor *)out_index, (osm_tensor *)valid_num};
    return osm_op_call(context, &osm_op_cond_take, inputs, 2, attributes, 4, outputs, 3);
}
