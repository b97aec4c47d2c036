#include "check/run/ties.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The number of that name, or else one without a name at that position, if there is such a one. */
static double option_of(const chk_case *c, const char *name, int position, double usual) {
    for (const chk_arg *arg = c->args; arg < c->args + c->arg_count; arg++)
        if (arg->kind == CHK_NUMBER &&
            (arg->name && *arg->name ? strcasecmp(arg->name, name) == 0 : arg - c->args == position))
            return (double)arg->data.low;
    return usual;
}

bool chk_may_break_ties(const chk_case *c) {
    static const char *const names[] = {"topk",   "sort",      "argsort",   "kthvalue",    "mode",
                                        "median", "nanmedian", "mediandim", "nanmediandim"};
    return chk_names_any(c, names, CHK_LENGTH(names)) && option_of(c, "stable", -1, 0) == 0;
}

static const char *element_at(const osm_tensor *tensor, int64_t position) {
    return (const char *)tensor->data + chk_offset(tensor, position) * chk_dtype(tensor->dtype)->width;
}

static long double number_at(const osm_tensor *tensor, int64_t position) {
    return chk_load_one(tensor->dtype, element_at(tensor, position));
}

static int64_t count_after(const osm_tensor *tensor, int axis) {
    int64_t count = 1;
    while (++axis < tensor->rank)
        count *= tensor->shape[axis];
    return count;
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
    const int64_t inner = count_after(input, axis);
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

typedef struct entry {
    long double value;
    int64_t position;
} entry;

static int by_value(const void *a_pointer, const void *b_pointer) {
    const entry *a = a_pointer, *b = b_pointer;
    if (are_equal(a->value, b->value))
        return (a->position > b->position) - (a->position < b->position);
    return isnan(a->value) || a->value > b->value ? 1 : -1;
}

static void sort_line(const osm_tensor *values, int64_t first, int64_t step, int64_t n, entry *line) {
    for (int64_t i = 0; i < n; i++)
        line[i] = (entry){number_at(values, first + i * step), first + i * step};
    qsort(line, (size_t)n, sizeof *line, by_value);
}

static osm_tensor room_for(const osm_tensor *like) {
    const chk_shape shape = chk_shape_of(like);
    osm_tensor room = chk_dense(like->dtype, &shape);
    room.data = chk_allocate((size_t)chk_count(like), (size_t)chk_dtype(like->dtype)->width);
    return room;
}

bool chk_match_order(const chk_case *c, const osm_tensor *expected, const osm_tensor got[2],
                     osm_tensor matched[2]) {
    enum { /* topk(self, k, dim, largest, sorted) */
        DIM = 2,
        SORTED = 4
    };
    const double dim = option_of(c, "dim", DIM, -1);
    if (!chk_names_any(c, (const char *[]){"topk"}, 1) || option_of(c, "sorted", SORTED, 1) != 0 ||
        !(dim >= -expected->rank && dim < expected->rank) || chk_count(expected) == 0 ||
        !chk_same_shape(expected, &got[0]) || !chk_same_shape(expected, &got[1]) ||
        chk_parts(expected->dtype) == 2 || chk_parts(got->dtype) == 2)
        return false;
    const int axis = (int)dim + (dim < 0 ? expected->rank : 0);
    const int64_t k = expected->shape[axis], inner = count_after(expected, axis);
    entry *own = chk_allocate(2 * (size_t)k, sizeof *own), *theirs = own + k;
    bool moves = false;
    matched[0] = room_for(&got[0]);
    matched[1] = room_for(&got[1]);
    for (int64_t line = 0; line < chk_count(expected) / k; line++) {
        const int64_t first = line / inner * k * inner + line % inner;
        sort_line(got, first, inner, k, own);
        sort_line(expected, first, inner, k, theirs);
        for (int64_t i = 0; i < k; i++) {
            moves |= own[i].position != theirs[i].position;
            for (int output = 0; output < 2; output++)
                chk_write(&matched[output], theirs[i].position, 1, element_at(&got[output], own[i].position));
        }
    }
    free(own);
    return moves;
}
