#include "ops/select/selection.h"

#include "ops/call/number.h"

const osm_predicate osm_not_zero = {.negate = true};

osm_status osm_view_self_and_mask(const osm_call *call, osm_view *self, osm_view *mask) {
    if (osm_same_shape(call->inputs[0], call->inputs[1])) {
        osm_view_of(self, call->inputs[0]);
        osm_view_of(mask, call->inputs[1]);
        return OSM_OK;
    }
    osm_shape shape;
    OSM_TRY(osm_broadcast_shape("self", call->inputs[0], "mask", call->inputs[1], &shape));
    osm_view_broadcast(self, call->inputs[0], shape.rank, shape.sizes);
    osm_view_broadcast(mask, call->inputs[1], shape.rank, shape.sizes);
    return OSM_OK;
}

osm_status osm_require_selected(const char *name, int64_t length, int64_t selected) {
    return length == selected
               ? OSM_OK
               : OSM_FAIL(OSM_ERR_ARGUMENT,
                          "%s has %" PRId64 " entries; expected the %" PRId64 " that mask selects", name,
                          length, selected);
}

osm_status osm_finish_selection(osm_call *call, osm_selection *selection, int count, osm_status status) {
    call->engines->release(call->context, selection);
    if (status == OSM_OK || status == OSM_ERR_CAPACITY)
        OSM_TRY(call->engines->store_count(call->context, selection->count, call->outputs[count]));
    return status;
}

static bool is_wanted(const osm_call *call, int index) {
    return index >= 0 && call->outputs[index];
}

/* Makes output `index` ready, and views it. Sets *view to NULL if it is not wanted. */
static osm_status reserve(osm_call *call, int index, int64_t length, osm_view **view) {
    if (!is_wanted(call, index)) {
        *view = NULL;
        return OSM_OK;
    }
    OSM_TRY(osm_reserve_output(call, index, length));
    osm_view_of(*view, call->outputs[index]);
    return OSM_OK;
}

static osm_status deliver(osm_call *call, const osm_selection *selection, osm_view *src,
                          osm_selection_outputs outputs) {
    osm_view views[2];
    osm_view *values = &views[0], *positions = &views[1];
    OSM_TRY(reserve(call, outputs.values, selection->count, &values));
    OSM_TRY(reserve(call, outputs.positions, selection->count, &positions));
    return values || positions ? call->engines->compress(call->context, selection, src, values, positions)
                               : OSM_OK;
}

static bool is_described(const osm_call *call, int index) {
    return !is_wanted(call, index) || osm_given_output(call, index);
}

/* Without waiting for the count, a result that does not fit can only be cut short. */
static osm_status select_without_waiting(osm_call *call, osm_view *src, osm_view *mask,
                                         const osm_predicate *predicate, osm_selection_outputs outputs) {
    osm_view values, positions;
    osm_buffers buffers = {.count = call->outputs[outputs.count]};
    if (is_wanted(call, outputs.values))
        osm_view_of(buffers.values = &values, call->outputs[outputs.values]);
    if (is_wanted(call, outputs.positions))
        osm_view_of(buffers.positions = &positions, call->outputs[outputs.positions]);
    return call->engines->select_into(call->context, src, mask, predicate, &buffers);
}

/* The axes [first, end) that a mask varies along. It selects whole rows of the later ones, and alike for all
 * of the earlier ones. */
typedef struct row_mask {
    osm_view view;
    int first, end;
    int64_t repeats; /* how many elements each of its own stands for */
} row_mask;

/* False unless the mask is broadcast so, with enough rows for threads to share. A GPU would list the rows in
 * memory of their own. */
static bool find_row_mask(const osm_call *call, const osm_view *mask, row_mask *rows) {
    enum {
        FEWEST_ROWS = 128
    };
    if (mask->count <= FEWEST_ROWS || call->device.type != OSM_DEVICE_CPU)
        return false;
    for (rows->end = mask->rank; rows->end > 0 && mask->strides[rows->end - 1] == 0;)
        rows->end--;
    for (rows->first = 0; rows->first < rows->end && mask->strides[rows->first] == 0;)
        rows->first++;
    osm_view_part(&rows->view, mask, rows->first, rows->end);
    rows->repeats = mask->count / rows->view.count;
    return rows->repeats > 1 && osm_element_count(rows->end, mask->shape) >= FEWEST_ROWS;
}

/* Reads a 1-D view in the shape of `whole`, with `count` in place of the mask's axes. */
static void view_as_rows(osm_view *flat, const osm_view *whole, const row_mask *rows, int64_t count) {
    const int dropped = rows->end - rows->first - 1;
    int64_t stride = flat->strides[0];
    flat->rank = whole->rank - dropped;
    for (int axis = flat->rank - 1; axis >= 0; stride *= flat->shape[axis--]) {
        flat->shape[axis] =
            axis == rows->first ? count : whole->shape[axis < rows->first ? axis : axis + dropped];
        flat->strides[axis] = flat->shape[axis] > 1 ? stride : 0;
    }
    flat->count = count * rows->repeats;
}

static osm_status deliver_rows(osm_call *call, osm_selection *selection, osm_view *src, const row_mask *rows,
                               osm_selection_outputs outputs) {
    osm_view view, *values = &view;
    osm_status status = reserve(call, outputs.values, selection->count * rows->repeats, &values);
    if (status == OSM_OK && values) {
        view_as_rows(values, src, rows, selection->count);
        status = call->engines->compress_rows(call->context, selection, src, rows->first,
                                              rows->end - rows->first, values);
    }
    selection->count *= rows->repeats;
    return osm_finish_selection(call, selection, outputs.count, status);
}

osm_status osm_run_selection(osm_call *call, osm_view *src, osm_view *mask, const osm_predicate *predicate,
                             osm_selection_outputs outputs) {
    if (call->engines->keeps_counts && is_described(call, outputs.values) &&
        is_described(call, outputs.positions))
        return select_without_waiting(call, src, mask, predicate, outputs);
    osm_selection selection;
    row_mask rows;
    if (!is_wanted(call, outputs.positions) && find_row_mask(call, mask, &rows)) {
        const bool has_rows = osm_element_count(mask->rank - rows.end, mask->shape + rows.end) > 1;
        OSM_TRY(call->engines->build_selection(call->context, NULL, &rows.view, predicate, 8, &selection));
        /* Single elements are listed only if few are kept. Vectors pack the rest, narrow ones the fastest. */
        const bool are_few_columns = selection.count <= 4 && osm_magnitude(src->strides[rows.end - 1]) >= 64;
        if (has_rows || are_few_columns ||
            32 * selection.count <= osm_min(src->width + 1, 8) * rows.view.count)
            return deliver_rows(call, &selection, src, &rows, outputs);
        call->engines->release(call->context, &selection);
    }
    const int output_width =
        (is_wanted(call, outputs.values) ? src->width : 0) +
        (is_wanted(call, outputs.positions) ? osm_width(call->results[outputs.positions].dtype) : 0);
    OSM_TRY(call->engines->build_selection(call->context, src, mask, predicate, output_width, &selection));
    return osm_finish_selection(call, &selection, outputs.count, deliver(call, &selection, src, outputs));
}

osm_status osm_selection_gradient(const osm_gradient *gradient, osm_view *mask,
                                  const osm_predicate *predicate, bool pads) {
    const osm_call *call = gradient->call;
    osm_view grad, out, zero;
    osm_view_of(&grad, gradient->grad);
    const bool sums = osm_element_count(gradient->out->rank, gradient->out->shape) != mask->count;
    osm_view_broadcast(&out, gradient->out, mask->rank, mask->shape);
    osm_view_constant(&zero, &osm_zero, &out);
    osm_selection selection;
    osm_view shape = *mask;
    shape.dtype = grad.dtype;
    osm_reduction sum = {OSM_FOLD_SUM, .terms = osm_formula_of(&shape), .selection = &selection,
                         .packed = &grad};
    row_mask rows;
    const bool by_rows = !sums && !pads && find_row_mask(call, mask, &rows);
    OSM_TRY(call->engines->build_selection(call->context, NULL, by_rows ? &rows.view : mask, predicate,
                                           2 * out.width, &selection));
    osm_status status =
        pads ? call->engines->truncate(call->context, &selection, grad.count)
             : osm_require_selected("grad", grad.count, selection.count * (by_rows ? rows.repeats : 1));
    if (status == OSM_OK && by_rows) {
        view_as_rows(&grad, &out, &rows, selection.count);
        status = call->engines->expand_rows(call->context, &selection, &grad, &zero, rows.first,
                                            rows.end - rows.first, &out);
    } else if (status == OSM_OK) {
        status = sums ? osm_sum_to_input(gradient, &sum)
                      : call->engines->expand(call->context, &selection, &grad, &zero, &out);
    }
    call->engines->release(call->context, &selection);
    return status;
}
