#include "check/case/relayout.h"

#include <stdlib.h>
#include <string.h>

#include "check/case/generate.h"
#include "check/case/styles.h"

static bool is_frozen(const chk_arg *tensor) {
    return tensor->data.kind == CHK_LISTED && tensor->data.listed_count == chk_storage_count(tensor);
}

static chk_data room_for_storage(const chk_arg *tensor) {
    const int64_t count = chk_storage_count(tensor);
    return (chk_data){CHK_LISTED,
                      .listed = chk_allocate((size_t)count, (size_t)chk_dtype(tensor->layout.dtype)->width),
                      .listed_count = count};
}

char *chk_frozen_element(const chk_arg *frozen, int64_t position) {
    const int64_t stored = frozen->offset + chk_offset(&frozen->layout, position);
    return frozen->data.listed + stored * chk_dtype(frozen->layout.dtype)->width;
}

void chk_freeze_tensor(chk_case *c, int position) {
    chk_arg *tensor = &c->args[position];
    if (chk_storage_count(tensor) == 0)
        return;
    const chk_data data = room_for_storage(tensor);
    chk_generate(c, position, 0, data.listed_count, data.listed);
    chk_with_data(tensor, data);
}

static osm_tensor frozen_view(const chk_arg *tensor) {
    osm_tensor view = tensor->layout;
    view.data = tensor->data.listed + tensor->offset * chk_dtype(view.dtype)->width;
    return view;
}

/* Gives a tensor whose layout has changed the elements of `view`, which may lie in its old storage. */
static void refill(chk_arg *tensor, const osm_tensor *view) {
    char *old = tensor->data.listed;
    tensor->data = room_for_storage(tensor);
    const osm_tensor to = frozen_view(tensor);
    chk_copy_elements(view, &to);
    free(old);
}

void chk_make_dense(chk_arg *tensor) {
    const chk_arg before = *tensor;
    const chk_shape shape = chk_shape_of(&tensor->layout);
    tensor->layout = chk_dense(tensor->layout.dtype, &shape);
    tensor->offset = 0;
    if (is_frozen(&before)) {
        const osm_tensor view = frozen_view(&before);
        refill(tensor, &view);
    }
}

void chk_keep_values(chk_arg *tensor, const chk_arg *frozen) {
    const osm_tensor from = frozen_view(frozen);
    chk_with_data(tensor, room_for_storage(tensor));
    if (chk_is_floating(tensor->layout.dtype))
        memset(tensor->data.listed, UINT8_MAX,
               (size_t)(tensor->data.listed_count * chk_dtype(from.dtype)->width));
    const osm_tensor to = frozen_view(tensor);
    chk_copy_elements(&from, &to);
}

/* Another shape of the same rank, in the same style of layout. */
static void reshape(chk_arg *tensor, const chk_shape *shape) {
    const osm_tensor old = tensor->layout;
    int64_t lowest = 0, highest = 0, span = 1, old_span = 1;
    chk_reach(&old, &lowest, &highest);
    const int64_t slack = chk_count(&old) > 0 ? (tensor->offset + lowest) % 64 : 0;
    tensor->layout = chk_dense(old.dtype, shape);
    bool placed[OSM_MAX_RANK] = {0};
    for (int turn = 0; turn < old.rank && !chk_is_dense(&old); turn++) {
        int axis = -1;
        for (int each = old.rank - 1; each >= 0; each--)
            if (!placed[each] && (axis < 0 || llabs(old.strides[each]) < llabs(old.strides[axis])))
                axis = each;
        placed[axis] = true;
        const int64_t step = llabs(old.strides[axis]), gap = old.shape[axis] > 1 && step > old_span ? 2 : 1;
        tensor->layout.strides[axis] = step == 0 ? 0 : old.strides[axis] / step * span * gap;
        if (step > 0 && old.shape[axis] > 1)
            old_span = step * old.shape[axis];
        if (step > 0)
            span *= gap * chk_max(shape->sizes[axis], 1);
    }
    chk_reach(&tensor->layout, &lowest, &highest);
    tensor->offset = chk_count(&tensor->layout) > 0 ? slack - lowest : 0;
}

void chk_resize_axis(chk_arg *tensor, int axis, int64_t size) {
    chk_shape shape = chk_shape_of(&tensor->layout);
    shape.sizes[axis] = size;
    reshape(tensor, &shape);
}

static void drop_axis(osm_tensor *layout, int axis) {
    for (layout->rank--; axis < layout->rank; axis++) {
        layout->shape[axis] = layout->shape[axis + 1];
        layout->strides[axis] = layout->strides[axis + 1];
    }
}

void chk_cut_axis(chk_arg *tensor, int axis, int64_t start, int64_t size) {
    if (size == 0) {
        drop_axis(&tensor->layout, axis);
        return;
    }
    const chk_arg before = *tensor;
    chk_resize_axis(tensor, axis, size);
    if (is_frozen(&before) && start + size <= before.layout.shape[axis]) {
        osm_tensor view = frozen_view(&before);
        view.data = (char *)view.data + start * view.strides[axis] * chk_dtype(view.dtype)->width;
        view.shape[axis] = size;
        refill(tensor, &view);
    }
}

void chk_fit_output(chk_arg *output, const osm_tensor *wanted) {
    const chk_shape shape = chk_shape_of(wanted);
    while (output->layout.rank > shape.rank) {
        int axis = 0;
        while (axis + 1 < output->layout.rank && output->layout.shape[axis] != 1)
            axis++;
        drop_axis(&output->layout, axis);
    }
    if (output->layout.rank < shape.rank)
        output->layout = chk_dense(output->layout.dtype, &shape);
    reshape(output, &shape);
}
