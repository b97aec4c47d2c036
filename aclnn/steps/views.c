#include <string.h>

#include "steps/steps.h"

static int place_of(tensor_ref x, int axis) {
    return axis < 0 ? axis + x->rank : axis;
}

int64_t size_of(tensor_ref x, int axis) {
    return x->shape[place_of(x, axis)];
}

int64_t elements_of(tensor_ref x) {
    uint64_t count = 1; /* an empty tensor's other sizes may be anything */
    for (int axis = 0; axis < x->rank; axis++)
        count *= (uint64_t)x->shape[axis];
    return (int64_t)count;
}

int64_t product_of(osm_acl_call *c, int64_t a, int64_t b) {
    int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product) || product >> 60 != 0)
        refuse(c, "the result, or a step towards it, would be too large");
    return product;
}

osm_tensor *view_of(osm_acl_call *c, tensor_ref x) {
    return memcpy(allocate(c, sizeof *x), x, sizeof *x);
}

tensor_ref every(osm_acl_call *c, tensor_ref x, int axis, int64_t start, int64_t length, int64_t stride) {
    osm_tensor *view = view_of(c, x);
    axis = place_of(x, axis);
    view->shape[axis] = length;
    if (elements_of(view) == 0)
        return view;
    if (view->data)
        view->data = (char *)x->data + start * x->strides[axis] * (int64_t)osm_dtype_size(x->dtype);
    view->strides[axis] *= length > 1 ? stride : 1;
    return view;
}

tensor_ref part(osm_acl_call *c, tensor_ref x, int axis, int64_t start, int64_t length) {
    return every(c, x, axis, start, length, 1);
}

static void swap_axes(osm_tensor *view, int a, int b) {
    const int64_t size = view->shape[a], stride = view->strides[a];
    view->shape[a] = view->shape[b], view->strides[a] = view->strides[b];
    view->shape[b] = size, view->strides[b] = stride;
}

tensor_ref swapped(osm_acl_call *c, tensor_ref x, int axis, int other) {
    osm_tensor *view = view_of(c, x);
    swap_axes(view, place_of(x, axis), place_of(x, other));
    return view;
}

static osm_tensor *move_axis(osm_tensor *view, int axis, int place) {
    axis = place_of(view, axis), place = place_of(view, place);
    for (const int way = place > axis ? 1 : -1; axis != place; axis += way)
        swap_axes(view, axis, axis + way);
    return view;
}

tensor_ref moved(osm_acl_call *c, tensor_ref x, int axis, int place) {
    return move_axis(view_of(c, x), axis, place);
}

static osm_tensor *add_axis(osm_acl_call *c, tensor_ref x, int axis, int64_t size, int64_t stride) {
    if (x->rank == OSM_MAX_RANK)
        refuse(c, "a step would need more than %d axes", OSM_MAX_RANK);
    osm_tensor *view = view_of(c, x);
    view->shape[view->rank] = size;
    view->strides[view->rank++] = stride;
    return move_axis(view, -1, axis);
}

tensor_ref with_axis(osm_acl_call *c, tensor_ref x, int axis, int64_t size) {
    return add_axis(c, x, axis, size, 0);
}

tensor_ref without_axis(osm_acl_call *c, tensor_ref x, int axis) {
    osm_tensor *view = move_axis(view_of(c, x), axis, -1);
    view->rank--;
    return view;
}

tensor_ref split(osm_acl_call *c, tensor_ref x, int axis, int64_t outer, int64_t inner) {
    axis = place_of(x, axis);
    osm_tensor *view = add_axis(c, x, axis, outer, elements_of(x) > 0 ? x->strides[axis] * inner : 0);
    view->shape[axis + 1] = inner;
    return view;
}

tensor_ref shaped_like(osm_acl_call *c, tensor_ref x, tensor_ref like) {
    const osm_tensor view = osm_dense(dense_as(c, x, x->dtype)->data, x->dtype, like->rank, like->shape);
    return view_of(c, &view);
}

tensor_ref merged(osm_acl_call *c, tensor_ref x, int first, int last) {
    osm_tensor like = {0};
    first = place_of(x, first), last = place_of(x, last);
    for (int axis = 0; axis < x->rank; axis++)
        if (axis > first && axis <= last)
            like.shape[first] = product_of(c, like.shape[first], x->shape[axis]);
        else
            like.shape[like.rank++] = x->shape[axis];
    return shaped_like(c, x, &like);
}

static osm_tensor *with_rank(osm_acl_call *c, tensor_ref x, int rank) {
    osm_tensor *view = view_of(c, x);
    while (view->rank < rank)
        view = add_axis(c, view, 0, 1, 0);
    return view;
}

static void stretch(osm_tensor *view, int axis, int64_t size) {
    if (view->shape[axis] == 1)
        view->shape[axis] = size, view->strides[axis] = 0;
}

tensor_ref broadcast_to(osm_acl_call *c, const char *name, tensor_ref x, tensor_ref like) {
    osm_tensor *view = with_rank(c, x, like->rank);
    for (int axis = 0; axis < like->rank; axis++)
        stretch(view, axis, like->shape[axis]);
    if (view->rank > like->rank ||
        memcmp(view->shape, like->shape, (size_t)like->rank * sizeof(int64_t)) != 0)
        expect_shape(c, name, x, like);
    return view;
}

void match_batches(osm_acl_call *c, tensor_ref *a, tensor_ref *b) {
    osm_tensor *first = with_rank(c, *a, (*b)->rank), *second = with_rank(c, *b, (*a)->rank);
    for (int axis = 0; axis < first->rank - 2; axis++) {
        stretch(first, axis, second->shape[axis]);
        stretch(second, axis, first->shape[axis]);
        if (first->shape[axis] != second->shape[axis])
            refuse(c, "the operands' batches do not broadcast: they have the sizes %" PRId64 " and %" PRId64,
                   first->shape[axis], second->shape[axis]);
    }
    *a = first, *b = second;
}

tensor_ref padded(osm_acl_call *c, tensor_ref x, const int64_t *before, const int64_t *after,
                  tensor_ref value) {
    osm_tensor like = *x;
    for (int axis = 0; axis < x->rank; axis++)
        if (__builtin_add_overflow(x->shape[axis], before[axis] + after[axis], &like.shape[axis]) ||
            like.shape[axis] < 0)
            refuse(c, "the padding crops more than axis %d holds", axis);
    tensor_ref result = blank(c, &like), inside = result;
    for (int axis = 0; axis < x->rank; axis++) {
        const int64_t start = before[axis] < 0 ? -before[axis] : 0;
        const int64_t end = x->shape[axis] + (after[axis] < 0 ? after[axis] : 0);
        x = part(c, x, axis, start, end > start ? end - start : 0);
        inside = part(c, inside, axis, start + before[axis], x->shape[axis]);
    }
    copy_into(c, converted(c, value, x->dtype), result);
    copy_into(c, x, inside);
    return result;
}
