#include "check/run/ties.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool asks_for_stability(const chk_case *c) {
    for (const chk_arg *arg = c->args; arg < c->args + c->arg_count; arg++)
        if (arg->name && strcasecmp(arg->name, "stable") == 0 && arg->kind == CHK_NUMBER)
            return arg->data.low != 0;
    return false;
}

bool chk_may_break_ties(const chk_case *c) {
    static const char *const names[] = {"topk",   "sort",      "argsort",   "kthvalue",    "mode",
                                        "median", "nanmedian", "mediandim", "nanmediandim"};
    return chk_names_any(c, names, CHK_LENGTH(names)) && !asks_for_stability(c);
}

static long double number_at(const osm_tensor *tensor, int64_t position) {
    return chk_load_one(tensor->dtype, (const char *)tensor->data +
                                           chk_offset(tensor, position) * chk_dtype(tensor->dtype)->width);
}

static bool are_equal(long double a, long double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* Whether the indices have the input's shape, but for that axis, which they may lack. */
static bool run_along(const osm_tensor *input, const osm_tensor *indices, int axis) {
    const int dropped = input->rank - indices->rank;
    for (int each = 0; each < input->rank && (dropped == 0 || dropped == 1); each++)
        if (each != axis && input->shape[each] != indices->shape[each - (each > axis ? dropped : 0)])
            return false;
    return dropped == 0 || dropped == 1;
}

static bool tie_along(const osm_tensor *input, int axis, const osm_tensor *values, const osm_tensor *expected,
                      const osm_tensor *got) {
    const int64_t length = input->shape[axis], taken = got->rank == input->rank ? got->shape[axis] : 1;
    int64_t inner = 1;
    for (int each = axis + 1; each < input->rank; each++)
        inner *= input->shape[each];
    bool *is_named = chk_allocate((size_t)chk_count(input), sizeof *is_named), ties = true;
    for (int64_t position = 0; ties && position < chk_count(got); position++) {
        const long double own = number_at(got, position), theirs = number_at(expected, position);
        ties = own >= 0 && own < length && theirs >= 0 && theirs < length;
        if (!ties)
            break;
        const int64_t first = position / inner / taken * length * inner + position % inner,
                      place = first + (int64_t)own * inner;
        const long double value = number_at(input, first + (int64_t)theirs * inner);
        ties = !is_named[place] && are_equal(number_at(input, place), value) &&
               (!values || are_equal(number_at(values, position), value));
        is_named[place] = true;
    }
    free(is_named);
    return ties;
}

/* A case may give the axis in any place or not at all, so it is the one that the reference's results fit. */
bool chk_differ_in_ties(const osm_tensor *input, const osm_tensor *values, const osm_tensor *expected,
                        const osm_tensor *got) {
    if (chk_parts(input->dtype) == 2 || (values && !chk_same_shape(values, got)))
        return false;
    for (int axis = 0; axis < input->rank; axis++)
        if (run_along(input, got, axis) && tie_along(input, axis, values, expected, got))
            return true;
    return false;
}
