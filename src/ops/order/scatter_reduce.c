#include "ops/call/indexed.h"
#include "ops/call/shapes.h"
#include "ops/order/ranking.h"

enum {
    SELF,
    INDEX,
    SOURCE
};
enum {
    DIM,
    REDUCE,
    INCLUDE_SELF
};

static osm_status parse_fold(const osm_call *call, osm_fold *fold) {
    static const char *const names[] = {
        [OSM_FOLD_SUM] = "sum", [OSM_FOLD_MAXIMUM] = "amax", [OSM_FOLD_MINIMUM] = "amin"};
    const char *name = call->attributes[REDUCE].as.string;
    for (*fold = OSM_FOLD_SUM; *fold < OSM_LENGTH(names); ++*fold)
        if (strcmp(name, names[*fold]) == 0)
            return OSM_OK;
    return OSM_FAIL(OSM_ERR_ARGUMENT, "reduce is \"%.40s\"; expected sum, amax or amin", name);
}

static osm_status infer(osm_call *call) {
    const osm_tensor *self = call->inputs[SELF], *index = call->inputs[INDEX], *source = call->inputs[SOURCE];
    osm_fold fold = OSM_FOLD_SUM;
    OSM_TRY(parse_fold(call, &fold));
    if (fold != OSM_FOLD_SUM && !osm_dtype_in(self->dtype, OSM_SET_REAL))
        return osm_refuse_dtype("self", self->dtype, OSM_SET_REAL);
    if (source->dtype != self->dtype)
        return osm_refuse_dtype("source", source->dtype, (uint64_t)1 << self->dtype);
    OSM_TRY(osm_infer_indexed_elements(call));
    bool fits = osm_max(source->rank, 1) == osm_max(index->rank, 1);
    for (int axis = 0; fits && axis < osm_max(index->rank, 1); axis++)
        fits = osm_size_along(index, axis) <= osm_size_along(source, axis);
    if (!fits && call->input_extents[INDEX].count > 0)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "source has shape %s; expected at least index's %s",
                        OSM_SHAPE_TEXT(source), OSM_SHAPE_TEXT(index));
    osm_describe_like(&call->results[0], self->dtype, self);
    return OSM_OK;
}

static osm_status run(osm_call *call) {
    osm_indexing how = {OSM_INDEX_FOLD, .replaces_base = !call->attributes[INCLUDE_SELF].as.i,
                        .is_by_element = true, .may_spoil = osm_is_out_provided(call)};
    OSM_TRY(parse_fold(call, &how.fold));
    OSM_TRY(osm_keep_out_apart(call));
    return osm_move_indexed(call, how, call->inputs[INDEX], call->outputs[0], call->inputs[SOURCE],
                            call->inputs[SELF]);
}

static osm_status move(const osm_call *call, osm_index_move kind, const osm_tensor *whole,
                       const osm_tensor *listed, const osm_tensor *base) {
    return osm_move_indexed(call, (osm_indexing){kind, .is_by_element = true}, call->inputs[INDEX], whole,
                            listed, base);
}

static osm_status apply(const osm_call *call, osm_function function, osm_dtype dtype, const osm_tensor *out,
                        const osm_tensor *const operands[static 3]) {
    osm_operands formula;
    osm_begin_formula(&formula, out, function, dtype);
    for (int i = 0; i < 3 && operands[i]; i++)
        osm_add_operand(&formula, operands[i]);
    return osm_map_to(call, &formula, out);
}

/* The part of a tensor like source that has indices. */
static osm_tensor indexed_part(const osm_call *call, const osm_tensor *tensor) {
    osm_tensor part = *tensor;
    for (int axis = 0; axis < part.rank; axis++)
        part.shape[axis] = osm_size_along(call->inputs[INDEX], axis);
    return part;
}

/* The gradient of a sum: each term has its result's. */
static osm_status pass_on(const osm_gradient *gradient, const osm_tensor *grad) {
    const osm_call *call = gradient->call;
    const osm_tensor zero = osm_number(&osm_zero, grad->dtype);
    if (gradient->input == SOURCE) {
        if (call->input_extents[INDEX].count < call->input_extents[SOURCE].count)
            OSM_TRY(osm_zero_gradient(gradient));
        return move(call, OSM_INDEX_TAKE, grad, gradient->out, NULL);
    }
    return call->attributes[INCLUDE_SELF].as.i ? osm_broadcast_gradient(gradient, NULL, true)
                                               : move(call, OSM_INDEX_PUT, gradient->out, &zero, grad);
}

/* The terms that equal their extreme share its gradient. `shares` is like self and `ties` like source's
 * indexed part, and both are of fp32 or fp64. */
static osm_status share_out(const osm_gradient *gradient, const osm_tensor *shares, const osm_tensor *ties) {
    const osm_call *call = gradient->call;
    const osm_tensor *self = call->inputs[SELF], *result = gradient->result, *out = gradient->out;
    const osm_tensor source = indexed_part(call, call->inputs[SOURCE]),
                     zero = osm_number(&osm_zero, shares->dtype);
    const osm_dtype dtype = self->dtype;
    osm_tensor extremes = *ties;
    extremes.dtype = dtype;
    extremes.data = (char *)ties->data + call->input_extents[INDEX].count * osm_width(ties->dtype);
    OSM_TRY(move(call, OSM_INDEX_TAKE, result, &extremes, NULL));
    OSM_TRY(apply(call, OSM_FUNCTION_EQUAL, dtype, ties, (const osm_tensor *[]){&source, &extremes, NULL}));
    OSM_TRY(apply(call, OSM_FUNCTION_EQUAL, dtype, shares, (const osm_tensor *[]){self, result, NULL}));
    if (!call->attributes[INCLUDE_SELF].as.i)
        OSM_TRY(move(call, OSM_INDEX_PUT, shares, &zero, shares));
    OSM_TRY(move(call, OSM_INDEX_FOLD, shares, ties, shares));
    OSM_TRY(apply(call, OSM_FUNCTION_DIV, shares->dtype, shares,
                  (const osm_tensor *[]){gradient->grad, shares, NULL}));
    if (gradient->input == SELF) {
        const osm_tensor none = osm_number(&osm_zero, dtype);
        OSM_TRY(
            apply(call, OSM_FUNCTION_IF_EXTREME, dtype, out, (const osm_tensor *[]){shares, self, result}));
        return call->attributes[INCLUDE_SELF].as.i ? OSM_OK : move(call, OSM_INDEX_PUT, out, &none, out);
    }
    const osm_tensor part = indexed_part(call, out);
    OSM_TRY(move(call, OSM_INDEX_TAKE, shares, ties, NULL));
    if (call->input_extents[INDEX].count < call->input_extents[SOURCE].count)
        OSM_TRY(osm_zero_gradient(gradient));
    return apply(call, OSM_FUNCTION_IF_EXTREME, dtype, &part,
                 (const osm_tensor *[]){ties, &source, &extremes});
}

static osm_status backward(const osm_gradient *gradient) {
    const osm_call *call = gradient->call;
    const int64_t places = call->input_extents[SELF].count, terms = call->input_extents[INDEX].count;
    osm_fold fold = OSM_FOLD_SUM;
    OSM_TRY(parse_fold(call, &fold));
    if (fold == OSM_FOLD_SUM || (terms == 0 && gradient->input == SOURCE) ||
        call->device.type != OSM_DEVICE_CPU)
        return pass_on(gradient, gradient->grad);
    const osm_dtype wide = osm_resolve(OSM_FACTOR, call->inputs[SELF]->dtype);
    osm_tensor shares = *call->inputs[SELF], ties = indexed_part(call, call->inputs[SOURCE]);
    osm_scratch scratch;
    OSM_TRY(
        osm_scratch_acquire(call->context, (size_t)(places + 2 * terms) * (size_t)osm_width(wide), &scratch));
    osm_describe_dense(&shares, wide, shares.rank, shares.shape);
    osm_describe_dense(&ties, wide, ties.rank, ties.shape);
    shares.data = scratch.memory;
    ties.data = (char *)scratch.memory + places * osm_width(wide);
    const osm_status status = share_out(gradient, &shares, &ties);
    osm_scratch_release(call->context, &scratch);
    return status;
}

const osm_op osm_op_scatter_reduce = {
    .name = "scatter_reduce",
    .summary = "self, with each element of source folded into the one that gather would take for it.",
    .details =
        "Terms are taken in the order of the indices, whatever the threads. Sums are as in index_add. An "
        "extreme passes NaN on, keeps the earlier of two equal values, and shares its gradient among them. "
        "An index outside [0, size) is refused. out may be self.",
    .params =
        {
            {OSM_ROLE_INPUT, "self", "The values that stay, or the first terms.", OSM_SET_ALL,
             OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED},
            {OSM_ROLE_ATTRIBUTE, "dim", "The axis to index.", .kind = OSM_VALUE_INT},
            {OSM_ROLE_INPUT, "index", "Of self's rank, and no larger but along dim.", OSM_SET_INDEX},
            {OSM_ROLE_INPUT, "source", "Of self's dtype, and at least as large as index.", OSM_SET_ALL,
             OSM_PARAM_DIFFERENTIABLE | OSM_PARAM_SAVED},
            {OSM_ROLE_ATTRIBUTE, "reduce", "sum, amax or amin. Complex dtypes have only the first.",
             .kind = OSM_VALUE_STRING},
            OSM_FLAG_PARAM("include_self", "Whether an element that has terms counts as one itself.", 1),
            {OSM_ROLE_OUTPUT, "out", "Like self.", OSM_SET_ALL, OSM_PARAM_IN_PLACE | OSM_PARAM_SAVED},
        },
    .infer = infer,
    .run = run,
    .backward = backward,
};
