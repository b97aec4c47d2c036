#include "core/view.h"

void osm_view_broadcast(osm_view *view, const osm_tensor *tensor, int rank, const int64_t *shape) {
    view->data = tensor->data;
    view->dtype = tensor->dtype;
    view->device = tensor->device.index;
    view->width = osm_width(tensor->dtype);
    view->rank = rank;
    view->streams = false;
    view->is_constant = tensor->device.type == OSM_DEVICE_NONE;
    view->selection = tensor->device.type == OSM_DEVICE_SUBSET ? tensor->data : NULL;
    view->count = osm_element_count(rank, shape);
    for (int axis = 0; axis < rank; axis++) {
        const int own = axis - (rank - tensor->rank);
        /* A stride that is never stepped along has not been checked for overflow. */
        const bool steps = own >= 0 && tensor->shape[own] > 1 && view->count > 0;
        view->shape[axis] = shape[axis];
        view->strides[axis] = steps ? tensor->strides[own] * view->width : 0;
    }
}

void osm_view_part(osm_view *part, const osm_view *whole, int first, int end) {
    part->data = whole->data;
    part->dtype = whole->dtype;
    part->device = whole->device;
    part->width = whole->width;
    part->rank = end - first;
    part->streams = false;
    part->is_constant = whole->is_constant;
    part->selection = whole->selection;
    part->count = osm_element_count(end - first, whole->shape + first);
    for (int axis = first; axis < end; axis++) {
        part->shape[axis - first] = whole->shape[axis];
        part->strides[axis - first] = whole->strides[axis];
    }
}

void osm_view_constant(osm_view *view, const void *value, const osm_view *model) {
    osm_view_part(view, model, 0, model->rank);
    view->data = (char *)value;
    view->is_constant = true;
    view->selection = NULL;
    for (int axis = 0; axis < view->rank; axis++)
        view->strides[axis] = 0;
}

void osm_view_packed(osm_view *view, void *data, osm_dtype dtype, const osm_view *model) {
    osm_view_constant(view, data, model);
    view->is_constant = false;
    view->dtype = dtype;
    view->width = osm_width(dtype);
    int64_t stride = view->width;
    for (int axis = view->rank - 1; axis >= 0; stride *= view->shape[axis--])
        view->strides[axis] = stride;
}

void osm_view_split_axis(osm_view *view, int axis, int64_t inner) {
    for (int later = view->rank++; later > axis; later--) {
        view->shape[later] = view->shape[later - 1];
        view->strides[later] = view->strides[later - 1];
    }
    view->shape[axis] /= inner;
    view->strides[axis] *= inner;
    view->shape[axis + 1] = inner;
}

static void swap(int64_t *items, int a, int b) {
    const int64_t kept = items[a];
    items[a] = items[b];
    items[b] = kept;
}

void osm_view_swap_axes(osm_view *view, int a, int b) {
    swap(view->shape, a, b);
    swap(view->strides, a, b);
}

void osm_view_reverse(osm_view *view, int axis) {
    if (view->strides[axis] != 0)
        view->data += view->strides[axis] * (view->shape[axis] - 1);
    view->strides[axis] = -view->strides[axis];
}

static bool continues(osm_view *const *views, int count, int outer, int inner) {
    for (int i = 0; i < count; i++)
        if (views[i]->strides[outer] != views[i]->strides[inner] * views[i]->shape[inner])
            return false;
    return true;
}

void osm_views_merge(osm_view *const *views, int count) {
    if (views[0]->rank == 1 && views[0]->count > 1)
        return;
    int kept = 0;
    for (int axis = 0; axis < views[0]->rank; axis++) {
        const int64_t size = views[0]->shape[axis];
        if (size == 1)
            continue;
        const bool joins = kept > 0 && continues(views, count, kept - 1, axis);
        const int place = joins ? kept - 1 : kept++;
        for (int i = 0; i < count; i++) {
            views[i]->shape[place] = joins ? views[i]->shape[place] * size : size;
            views[i]->strides[place] = views[i]->strides[axis];
        }
    }
    for (int i = 0; i < count; i++) {
        views[i]->rank = kept > 0 ? kept : 1;
        if (kept == 0) {
            views[i]->shape[0] = 1;
            views[i]->strides[0] = views[i]->width;
        }
    }
}

void osm_views_follow_first(osm_view *const *views, int count) {
    const osm_view *first = views[0];
    for (int axis = 0; axis < first->rank; axis++) {
        for (int i = count - 1; i >= 0 && first->strides[axis] < 0; i--)
            osm_view_reverse(views[i], axis);
        for (int place = axis; place > 0 && first->strides[place - 1] < first->strides[place]; place--)
            for (int i = 0; i < count; i++)
                osm_view_swap_axes(views[i], place - 1, place);
    }
    osm_views_merge(views, count);
}
