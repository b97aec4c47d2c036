#include "check/reference/reduction.h"

#include <math.h>
#include <string.h>

#include "check/reference/reference.h"

enum {
    GRADIENT_ULPS = 2
};

/* Marks the axes of attribute 0: all, if it names none. Returns why it must be refused, with the status. */
static const char *mark_axes(const chk_call *call, bool *is_folded, osm_status *status) {
    const osm_value *dim = &call->attributes[0];
    const size_t count = dim->kind == OSM_VALUE_INTS ? dim->as.ints.count : dim->kind == OSM_VALUE_INT;
    for (int axis = 0; axis < OSM_MAX_RANK; axis++)
        is_folded[axis] = count == 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t axis = chk_from_either_end(
            dim->kind == OSM_VALUE_INT ? dim->as.i : dim->as.ints.items[i], chk_max(call->inputs[0].rank, 1));
        if (axis < 0 || is_folded[axis]) {
            *status = axis < 0 ? OSM_ERR_INDEX : OSM_ERR_ARGUMENT;
            return axis < 0 ? "dim is out of range" : "dim names an axis twice";
        }
        is_folded[axis] = true;
    }
    return NULL;
}

const char *chk_describe_reduction(chk_call *call) {
    const chk_reduction *op = call->reference->reduction;
    const osm_tensor *self = &call->inputs[0];
    const osm_dtype dtype = op->dtype(call, self->dtype);
    bool is_folded[OSM_MAX_RANK], is_empty = false;
    const char *problem = mark_axes(call, is_folded, &call->refusal);
    chk_shape shape = {0};
    for (int axis = 0; axis < self->rank; axis++) {
        is_empty |= is_folded[axis] && self->shape[axis] == 0;
        if (!is_folded[axis] || op->scans)
            shape.sizes[shape.rank++] = self->shape[axis];
        else if (call->attributes[1].as.i != 0)
            shape.sizes[shape.rank++] = 1;
    }
    chk_describe_result(call, dtype == OSM_NO_DTYPE ? self->dtype : dtype, &shape);
    if (dtype == OSM_NO_DTYPE)
        return chk_refuse(call, OSM_ERR_DTYPE, "the operator does not take that dtype");
    return problem ? problem : is_empty && op->needs_elements ? "an axis of dim is empty" : NULL;
}

/* A tensor of self's shape, with the folded axes moved to the end, so that slice follows slice. */
typedef struct slices {
    int64_t count, length;
    osm_tensor view;
    osm_tensor numbers; /* whose offsets are the elements' row-major positions in the tensor */
    chk_cursor cursor;
} slices;

static void open_slices(slices *s, const chk_call *call, const osm_tensor *tensor, bool backwards) {
    bool is_folded[OSM_MAX_RANK];
    mark_axes(call, is_folded, &(osm_status){OSM_OK});
    chk_shape shape = chk_shape_of(tensor);
    const osm_tensor dense = chk_dense(tensor->dtype, &shape);
    *s = (slices){1, 1, *tensor, dense};
    for (int turn = 0, next = 0; turn < 2 * tensor->rank; turn++) {
        const int axis = turn % tensor->rank;
        if (is_folded[axis] != (turn >= tensor->rank))
            continue;
        *(is_folded[axis] ? &s->length : &s->count) *= tensor->shape[axis];
        shape.sizes[next] = s->view.shape[next] = s->numbers.shape[next] = tensor->shape[axis];
        s->view.strides[next] = backwards ? -tensor->strides[axis] : tensor->strides[axis];
        s->numbers.strides[next++] = dense.strides[axis];
    }
    const int64_t elements = s->count * s->length;
    const osm_dtype result = call->outputs[0].dtype; /* integers reach a floating one by way of fp64 */
    if (backwards && elements > 0)
        s->view.data =
            (char *)tensor->data + chk_offset(tensor, elements - 1) * chk_dtype(tensor->dtype)->width;
    chk_open_cursor(&s->cursor, &s->view, &shape,
                    chk_is_floating(result) && !chk_is_floating(tensor->dtype) ? OSM_FP64 : tensor->dtype, 0,
                    elements);
}

static void take_next(const chk_reduction *op, chk_fold *fold, slices *s) {
    op->take(fold, chk_next(&s->cursor));
    fold->count++;
}

static void note(const chk_reduction *op, const chk_fold *fold, chk_folded *result) {
    chk_store_exact(fold->dtype, op->value(fold), result->element);
    result->bound = op->bound && chk_is_floating(fold->dtype) ? (double)op->bound(fold) : 0;
}

const char *chk_prepass_reduction(chk_call *call) {
    const chk_reduction *op = call->reference->reduction;
    chk_folded *results = call->notes = chk_allocate((size_t)chk_shape_count(&call->domain), sizeof *results);
    slices s;
    open_slices(&s, call, &call->inputs[0], false);
    for (int64_t slice = 0; slice < s.count && !(op->scans && s.length == 0); slice++) {
        chk_fold fold = {call->outputs[0].dtype};
        while (fold.count < s.length) {
            take_next(op, &fold, &s);
            if (op->scans)
                note(op, &fold, &results[chk_offset(&s.numbers, slice * s.length + fold.count - 1)]);
        }
        if (!op->scans)
            note(op, &fold, &results[slice]);
    }
    return NULL;
}

int64_t chk_expect_reduction(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const chk_folded *results = call->notes;
    const int64_t width = chk_dtype(call->outputs[0].dtype)->width;
    for (int64_t i = 0; i < n; i++)
        memcpy(expected->bytes + i * width, results[begin + i].element, (size_t)width);
    return n;
}

long double chk_bound_reduction(const chk_call *call, int64_t position) {
    const chk_folded *results = call->notes;
    return results[position].bound;
}

static chk_slope slope_of(chk_exact value, long double bound) {
    return (chk_slope){{(double)value.re, (double)value.im}, (double)bound};
}

static void scan_in_reverse(const chk_call *call, const osm_tensor *grad, chk_slope *slopes) {
    const chk_reduction *op = call->reference->reduction;
    slices s;
    open_slices(&s, call, grad, true);
    for (int64_t left = s.count * s.length; left > 0;) {
        for (chk_fold fold = {grad->dtype}; fold.count < s.length;) {
            take_next(op, &fold, &s);
            slopes[chk_offset(&s.numbers, --left)] = slope_of(op->value(&fold), op->bound(&fold));
        }
    }
}

void chk_pull_back_reduction(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes) {
    const chk_reduction *op = call->reference->reduction;
    if (op->scans) {
        scan_in_reverse(call, grad, slopes);
        return;
    }
    slices ahead, behind;
    chk_cursor grads;
    open_slices(&ahead, call, &call->inputs[input], false);
    open_slices(&behind, call, &call->inputs[input], false);
    chk_open_cursor(&grads, grad, &call->domain, grad->dtype, 0, ahead.count);
    for (int64_t position = 0; position < ahead.count * ahead.length;) {
        const chk_exact g = chk_next(&grads);
        chk_fold fold = {grad->dtype};
        while (fold.count < ahead.length)
            take_next(op, &fold, &ahead);
        for (int64_t i = 0; i < ahead.length; i++) {
            const chk_exact value = op->gradient(&fold, chk_next(&behind.cursor), g);
            const long double size = chk_magnitude(value);
            slopes[chk_offset(&behind.numbers, position++)] =
                slope_of(value, size > 0 ? chk_bound(grad->dtype, size, GRADIENT_ULPS, 0) : 0);
        }
    }
}
