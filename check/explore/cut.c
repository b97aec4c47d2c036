#include "check/explore/cut.h"

#include "check/case/relayout.h"
#include "check/explore/refit.h"

int64_t chk_integer_at(const chk_case *c, int position) {
    const chk_arg *arg = &c->args[position];
    return arg->kind == CHK_NUMBER && !arg->is_operand && arg->layout.dtype == OSM_INT64 && arg->owner < 0
               ? (int64_t)arg->data.low
               : 0;
}

/* Only an outside case may hold sizes in a list, as layer_norm's shape does. */
static bool is_size(const chk_case *c, int position, int64_t size) {
    const chk_arg *arg = &c->args[position];
    return chk_integer_at(c, position) == size ||
           (c->is_outside && arg->owner >= 0 && arg->kind == CHK_NUMBER && arg->data.low == size);
}

/* An empty tensor's other sizes may already be near the limit. */
static bool can_have_size(osm_tensor layout, int axis, int64_t size) {
    layout.shape[axis] = size;
    return chk_count(&layout) >= 0;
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
        const osm_tensor *layout = &binding.call.inputs[i];
        for (int axis = layout->rank - 1; axis >= 0; axis--) {
            const bool aligned = layout->rank - axis == lead->rank - cut.axis;
            const bool tied = cut.tie == CHK_TIE_NONE ? aligned && position == cut.position
                                                      : aligned || cut.tie != CHK_TIE_BROADCAST;
            if (!tied || layout->shape[axis] != size)
                continue;
            if (!can_have_size(result->args[position].layout, axis, cut.size)) {
                chk_free_case(result);
                return false;
            }
            chk_cut_axis(&result->args[position], axis, cut.start, cut.size);
        }
    }
    for (int a = 0; a < c->arg_count && cut.tie == CHK_TIE_ATTRIBUTES; a++)
        if (size > 1 && is_size(c, a, size))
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
        for (chk_tie tie = c->is_outside ? CHK_TIE_SIZE : 0; tie < CHK_TIES && half > 0 && half < size;
             tie++) {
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
