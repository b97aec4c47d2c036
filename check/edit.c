#include "check/edit.h"

#include <stdlib.h>
#include <string.h>

#include "check/generate.h"
#include "check/styles.h"

static void rename_to(char **name, const char *wanted) {
    char *copy = chk_format("%s", wanted);
    free(*name);
    *name = copy;
}

chk_case chk_pin_case(const chk_case *c, uint64_t seed) {
    chk_case pinned = chk_copy_case(c);
    pinned.seed = c->has_seed ? c->seed : seed;
    pinned.has_seed = true;
    for (int a = 0; a < c->arg_count; a++) {
        if (c->args[a].kind != CHK_NUMBER)
            continue;
        uint64_t number = 0;
        chk_generate(c, a, seed, 1, &number);
        const long double value = chk_load_one(c->args[a].layout.dtype, &number);
        pinned.args[a].data = (chk_data){CHK_UNIFORM, .low = value, .high = value};
    }
    chk_binding binding;
    chk_text reason;
    if (!chk_bind(c, seed, &binding, &reason))
        return pinned;
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(binding.call.op, p)); p++) {
        const int position = binding.param_args[p];
        if (position >= 0)
            rename_to(&pinned.args[position].name, osm_param_name(param));
    }
    rename_to(&pinned.op_name, chk_plain_name(binding.call.reference).text);
    if (binding.call.in_place_input >= 0)
        pinned.changed_arg = binding.input_args[binding.call.in_place_input];
    return pinned;
}

bool chk_is_valid(const chk_case *c, chk_binding *binding) {
    chk_text reason;
    return chk_bind(c, 0, binding, &reason) && !binding->invalid;
}

chk_arg *chk_output_arg(chk_case *c, const chk_binding *binding, int index) {
    const char *name = osm_param_name(binding->output_params[index]);
    int position = binding->output_args[index];
    if (position >= 0)
        return &c->args[position];
    for (position = 0; position < c->arg_count && c->args[position].owner < 0; position++)
        if (c->args[position].name && strcmp(c->args[position].name, name) == 0)
            break;
    if (position == c->arg_count || c->args[position].owner >= 0) { /* it goes before the items of lists */
        const chk_arg blank = *chk_add_arg(c, CHK_ABSENT);
        memmove(&c->args[position + 1], &c->args[position],
                (size_t)(c->arg_count - 1 - position) * sizeof blank);
        c->args[position] = blank;
        c->args[position].name = chk_format("%s", name);
    }
    chk_arg *arg = &c->args[position];
    arg->kind = CHK_TENSOR;
    arg->layout = binding->call.outputs[index];
    arg->offset = 0;
    return arg;
}

static bool is_frozen(const chk_arg *tensor) {
    return tensor->data.kind == CHK_LISTED && tensor->data.listed_count == chk_storage_count(tensor);
}

static chk_data room_for_storage(const chk_arg *tensor) {
    const int64_t count = chk_storage_count(tensor);
    return (chk_data){CHK_LISTED,
                      .listed = chk_allocate((size_t)count, (size_t)chk_dtype(tensor->layout.dtype)->width),
                      .listed_count = count};
}

void chk_freeze(chk_case *c) {
    chk_binding binding;
    const bool valid = chk_is_valid(c, &binding);
    for (int i = 0; valid && i < binding.call.input_count; i++) {
        chk_arg *tensor = &c->args[binding.input_args[i]];
        if (chk_storage_count(tensor) == 0)
            continue;
        const chk_data data = room_for_storage(tensor);
        chk_generate(c, binding.input_args[i], 0, data.listed_count, data.listed);
        chk_with_data(tensor, data);
    }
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

static void cut_tensor(chk_arg *tensor, int axis, chk_cut cut) {
    if (cut.size == 0) {
        drop_axis(&tensor->layout, axis);
        return;
    }
    const chk_arg before = *tensor;
    chk_resize_axis(tensor, axis, cut.size);
    if (is_frozen(&before) && cut.start + cut.size <= before.layout.shape[axis]) {
        osm_tensor view = frozen_view(&before);
        view.data = (char *)view.data + cut.start * view.strides[axis] * chk_dtype(view.dtype)->width;
        view.shape[axis] = cut.size;
        refill(tensor, &view);
    }
}

static void fit_output(chk_arg *output, const osm_tensor *wanted) {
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

bool chk_fit_data(chk_case *c) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(c->op_name, &in_place);
    if (!op || !op->fit_data)
        return op != NULL;
    chk_binding binding;
    chk_text reason;
    if (!chk_bind(c, 0, &binding, &reason))
        return false;
    op->fit_data(c, &binding);
    return true;
}

bool chk_refit(chk_case *c) {
    chk_binding given, open;
    chk_text reason;
    if (!chk_fit_data(c) || !chk_bind(c, 0, &given, &reason))
        return false;
    for (int i = 0; i < given.call.output_count; i++) {
        if (given.output_args[i] < 0 || given.call.in_place_input >= 0)
            continue;
        chk_arg *output = &c->args[given.output_args[i]];
        output->kind = CHK_ABSENT;
        const bool bound = chk_bind(c, 0, &open, &reason);
        output->kind = CHK_TENSOR;
        if (bound)
            fit_output(output, &open.call.outputs[i]);
    }
    return chk_is_valid(c, &given);
}

int64_t chk_integer_at(const chk_case *c, int position) {
    const chk_arg *arg = &c->args[position];
    return arg->kind == CHK_NUMBER && arg->layout.dtype == OSM_INT64 && arg->owner < 0
               ? (int64_t)arg->data.low
               : 0;
}

bool chk_cut_case(const chk_case *c, chk_cut cut, chk_case *result) {
    chk_binding binding;
    if (!chk_is_valid(c, &binding))
        return false;
    const osm_tensor *lead = &c->args[cut.position].layout;
    const int64_t size = lead->shape[cut.axis];
    *result = chk_copy_case(c);
    for (int i = 0; i < binding.call.input_count; i++) {
        const int position = binding.input_args[i];
        const osm_tensor *layout = &c->args[position].layout;
        for (int axis = layout->rank - 1; axis >= 0; axis--) {
            const bool aligned = layout->rank - axis == lead->rank - cut.axis;
            const bool tied = cut.tie == CHK_TIE_NONE ? aligned && position == cut.position
                                                      : aligned || cut.tie != CHK_TIE_BROADCAST;
            if (tied && layout->shape[axis] == size)
                cut_tensor(&result->args[position], axis, cut);
        }
    }
    for (int a = 0; a < c->arg_count && cut.tie == CHK_TIE_ATTRIBUTES; a++)
        if (size > 1 && chk_integer_at(c, a) == size)
            result->args[a].data.low = result->args[a].data.high = cut.size;
    if (cut.value != 0)
        result->args[cut.attribute].data.low = result->args[cut.attribute].data.high = cut.value;
    /* Fitting the data may undo the cut. */
    const osm_tensor made = result->args[cut.position].layout;
    if (chk_refit(result) && chk_same_shape(&made, &result->args[cut.position].layout))
        return true;
    chk_free_case(result);
    return false;
}

/* To about half, and if need be to a multiple of an attribute. */
static bool halve(chk_case *c, int position, int axis) {
    const int64_t size = c->args[position].layout.shape[axis];
    for (int a = -1; a < c->arg_count; a++) {
        const int64_t unit = a < 0 ? 1 : chk_integer_at(c, a);
        const int64_t half = unit > 0 ? (size + 1) / 2 / unit * unit : 0;
        for (chk_tie tie = 0; tie < CHK_TIES && half > 0 && half < size; tie++) {
            chk_case smaller;
            if (chk_cut_case(c, (chk_cut){position, axis, tie, 0, half}, &smaller)) {
                chk_free_case(c);
                *c = smaller;
                return true;
            }
        }
    }
    return false;
}

static bool halve_longest(chk_case *c) {
    chk_binding binding;
    const bool valid = chk_is_valid(c, &binding);
    for (int bits = 62; valid && bits >= 1; bits--)
        for (int i = 0; i < binding.call.input_count; i++)
            for (int axis = 0; axis < binding.call.inputs[i].rank; axis++)
                if (binding.call.inputs[i].shape[axis] >> bits == 1 && halve(c, binding.input_args[i], axis))
                    return true;
    return false;
}

/* An attribute that is the length of the largest tensor. */
static bool halve_length(chk_case *c) {
    const int64_t elements = chk_case_elements(c);
    for (int a = 0; a < c->arg_count; a++) {
        if (chk_integer_at(c, a) != elements)
            continue;
        chk_case smaller = chk_copy_case(c);
        const int64_t half = elements / 2;
        smaller.args[a].data.low = smaller.args[a].data.high = half;
        const bool helps = chk_refit(&smaller) && chk_case_elements(&smaller) < elements;
        chk_free_case(helps ? c : &smaller);
        if (helps) {
            *c = smaller;
            return true;
        }
    }
    return false;
}

bool chk_reduce_case(chk_case *c, int64_t elements) {
    while (chk_case_elements(c) > elements)
        if (!halve_length(c) && !halve_longest(c))
            return false;
    return true;
}
