#include "ops/reduce/reduction.h"

#include "ops/call/shapes.h"

enum {
    DIM,
    KEEPDIM
};

osm_dtype osm_sum_dtype(const osm_call *call) {
    const osm_dtype dtype = call->inputs[0]->dtype;
    if (osm_rules(call) == OSM_PROMOTE_NUMPY && osm_dtype_in(dtype, OSM_SET_UNSIGNED))
        return OSM_UINT64;
    return osm_dtype_in(dtype, OSM_SET_INTEGRAL) ? OSM_INT64 : dtype;
}

osm_dtype osm_term_dtype(const osm_tensor *terms, const osm_tensor *sums) {
    return sums->dtype != terms->dtype && osm_dtype_in(sums->dtype, OSM_SET_INEXACT)
               ? osm_resolve(OSM_WIDE, sums->dtype)
               : terms->dtype;
}

static bool is_reduced(const osm_call *call, int axis) {
    return call->reduced_axes >> axis & 1;
}

osm_status osm_infer_reduction(osm_call *call, osm_fold fold, osm_dtype dtype) {
    const osm_tensor *self = call->inputs[0];
    const osm_value *dim = &call->attributes[DIM], one = {OSM_VALUE_INTS, .as.ints = {&dim->as.i, 1}};
    unsigned listed = 0;
    if (dim->kind != OSM_VALUE_NONE)
        OSM_TRY(osm_find_axes(dim->kind == OSM_VALUE_INT ? &one : dim, self, &listed));
    call->reduced_axes = (listed != 0 ? listed : ~0U) & ((1U << self->rank) - 1);
    osm_shape shape = {0};
    for (int axis = 0; axis < self->rank; axis++) {
        if (is_reduced(call, axis) && self->shape[axis] == 0 && fold != OSM_FOLD_SUM)
            return OSM_FAIL(OSM_ERR_ARGUMENT,
                            "self has shape %s; expected axis %d, which is reduced, not to be empty",
                            OSM_SHAPE_TEXT(self), axis);
        if (!is_reduced(call, axis) || call->attributes[KEEPDIM].as.i)
            shape.sizes[shape.rank++] = is_reduced(call, axis) ? 1 : self->shape[axis];
    }
    osm_describe_dense(&call->results[0], dtype, shape.rank, shape.sizes);
    return fold == OSM_FOLD_SUM ? osm_check_out_kind(call, dtype) : OSM_OK;
}

osm_tensor osm_with_kept_axes(const osm_call *call, const osm_tensor *reduced) {
    osm_tensor kept = *reduced;
    kept.rank = call->inputs[0]->rank;
    for (int axis = 0, own = 0; axis < kept.rank && !call->attributes[KEEPDIM].as.i; axis++) {
        kept.shape[axis] = is_reduced(call, axis) ? 1 : reduced->shape[own];
        kept.strides[axis] = is_reduced(call, axis) ? 0 : reduced->strides[own++];
    }
    return kept;
}

osm_status osm_run_reduction(const osm_call *call, osm_reduction reduction, osm_dtype dtype) {
    const osm_tensor out = osm_with_kept_axes(call, call->outputs[0]);
    osm_view self, dst;
    osm_view_of(&self, call->inputs[0]);
    osm_view_of(&dst, &out);
    reduction.axes = call->reduced_axes;
    reduction.terms = (osm_formula){OSM_FUNCTION_IDENTITY, dtype, {&self}};
    return call->engines->reduce(call->context, &reduction, &dst);
}

static osm_tensor after_first(osm_tensor tensor, int axis) {
    tensor.data = (char *)tensor.data + tensor.strides[axis] * osm_width(tensor.dtype);
    tensor.shape[axis]--;
    return tensor;
}

static osm_status give_shares(const osm_gradient *gradient, const osm_tensor *shares, const osm_tensor *self,
                              const osm_tensor *extremes, const osm_tensor *out) {
    osm_operands operands;
    osm_begin_formula(&operands, self, OSM_FUNCTION_IF_EXTREME, self->dtype);
    osm_add_operand(&operands, shares);
    osm_add_operand(&operands, self);
    osm_add_operand(&operands, extremes);
    return osm_map_to(gradient->call, &operands, out);
}

/* Each extreme's share, grad over how many there are, waits in out's own first entry along the reduced axes.
 * So that entry is written last. */
osm_status osm_extremes_gradient(const osm_gradient *gradient) {
    const osm_call *call = gradient->call;
    if (call->input_extents[0].count == 0)
        return OSM_OK;
    const osm_tensor grad = osm_with_kept_axes(call, gradient->grad),
                     extremes = osm_with_kept_axes(call, gradient->result);
    osm_tensor self = *call->inputs[0], out = *gradient->out, shares = out;
    memcpy(shares.shape, grad.shape, sizeof shares.shape);
    osm_operands ties;
    osm_view dividend, dst;
    osm_begin_formula(&ties, &self, OSM_FUNCTION_EQUAL, self.dtype);
    osm_add_operand(&ties, &self);
    osm_add_operand(&ties, &extremes);
    osm_view_of(&dividend, &grad);
    osm_view_of(&dst, &shares);
    OSM_TRY(call->engines->reduce(
        call->context,
        &(osm_reduction){OSM_FOLD_SUM, call->reduced_axes, ties.formula, .dividend = &dividend}, &dst));
    for (int axis = 0; axis < self.rank; axis++) {
        if (!is_reduced(call, axis) || self.shape[axis] == 1)
            continue;
        const osm_tensor rest = after_first(self, axis), to = after_first(out, axis);
        OSM_TRY(give_shares(gradient, &shares, &rest, &extremes, &to));
        self.shape[axis] = out.shape[axis] = 1;
    }
    return give_shares(gradient, &shares, &self, &extremes, &out);
}
