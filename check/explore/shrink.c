/* Greedy: a change is kept if the case still fails with the same verdict and kind of fault. Shapes shrink
 * first, over data that are generated anew. Then the data are frozen, and slices of them are tried, which
 * follows a fault that needs one rare value. */
#include "check/explore/shrink.h"

#include <stdlib.h>
#include <string.h>

#include "check/case/generate.h"
#include "check/case/relayout.h"
#include "check/case/styles.h"
#include "check/explore/cut.h"
#include "check/explore/refit.h"

enum {
    MOST_FROZEN = 1 << 20, /* elements */
    MOST_LISTED = 1 << 14  /* in a file that is kept */
};

typedef struct shrinking {
    const chk_trier *trier;
    chk_case *best;
    chk_result *result;
    double deadline;
    bool frozen, stopped;
} shrinking;

static bool is_over(const shrinking *s) {
    return s->stopped || chk_seconds() > s->deadline;
}

/* Takes over the candidate. */
static bool keep_if_failing(shrinking *s, chk_case *candidate) {
    chk_result result;
    bool fails = !is_over(s) && chk_refit(candidate);
    if (fails) {
        s->stopped = !s->trier->run(s->trier->state, candidate, &result);
        fails = !s->stopped && result.verdict == s->result->verdict &&
                (result.verdict != CHK_FAILED || result.fault == s->result->fault);
    }
    chk_free_case(fails ? s->best : candidate);
    if (fails) {
        *s->best = *candidate;
        *s->result = result;
    }
    return fails;
}

static bool try_size(shrinking *s, int position, int axis, int64_t size) {
    const int64_t whole = s->best->args[position].layout.shape[axis], rest = whole - size;
    /* The last start keeps each element in its vector lane. */
    const int64_t starts[] = {0, rest, rest / 64 * 64};
    for (size_t i = 0; i < (s->frozen && size > 0 ? CHK_LENGTH(starts) : 1) && rest > 0 && !is_over(s); i++) {
        for (chk_tie tie = 0; tie < CHK_TIES && (i == 0 || (starts[i] > 0 && starts[i] != starts[i - 1]));
             tie++) {
            /* A suite's generator made those sizes equal, and the reference may not insist on it. */
            if (s->best->is_outside && size > 0 && (tie == CHK_TIE_BROADCAST || tie == CHK_TIE_NONE))
                continue;
            chk_case candidate;
            if (!chk_cut_case(s->best,
                              (chk_cut){position, axis, tie, starts[i], i == 2 ? whole - starts[i] : size},
                              &candidate))
                continue;
            if (keep_if_failing(s, &candidate))
                return true;
            if (!s->best->is_outside) /* or else the cut may have been no valid call */
                break;
        }
    }
    return false;
}

/* Shrinks an attribute, and with it an axis that it divides. */
static bool shrink_together(shrinking *s, int position, int axis, int attribute) {
    const int64_t size = s->best->args[position].layout.shape[axis],
                  value = chk_integer_at(s->best, attribute);
    for (int64_t smaller = 2; smaller < value && size % value == 0 && !is_over(s);
         smaller = smaller < 8 ? smaller + 1 : chk_max(smaller + 1, (value + smaller) / 2)) {
        chk_case candidate;
        if (chk_cut_case(
                s->best,
                (chk_cut){position, axis, CHK_TIE_BROADCAST, 0, size / value * smaller, attribute, smaller},
                &candidate) &&
            keep_if_failing(s, &candidate))
            return true;
    }
    return false;
}

static bool shrink_axis(shrinking *s, int position, int axis) {
    const int64_t size = s->best->args[position].layout.shape[axis];
    if (size <= 1)
        return size == 1 && try_size(s, position, axis, 0);
    for (int a = -1; a < s->best->arg_count; a++) { /* in steps of 1, and then of each attribute */
        const int64_t unit = a < 0 ? 1 : chk_integer_at(s->best, a), units = unit > 0 ? size / unit : 0;
        if (units == 0 || (a >= 0 && unit == 1))
            continue;
        for (int64_t few = 1; few < units; few = few < 3 ? few + 1 : 4 * few + 1)
            if (try_size(s, position, axis, few * unit))
                return true;
        for (int64_t less = units / 2; less > 0; less /= 2)
            if (try_size(s, position, axis, (units - less) * unit))
                return true;
        if (a >= 0 && shrink_together(s, position, axis, a))
            return true;
    }
    return false;
}

/* An executor may build the call from those, and ignore the numbers that repeat them. */
static bool has_hidden_arguments(const chk_case *c) {
    for (int a = 0; a < c->arg_count && c->is_outside; a++)
        if (c->args[a].kind == CHK_DROPPED)
            return true;
    return false;
}

static bool shrink_integer(shrinking *s, int position) {
    const int64_t value = has_hidden_arguments(s->best) ? 0 : chk_integer_at(s->best, position);
    for (int64_t smaller = 0; smaller < value;
         smaller = smaller < 8 ? smaller + 1 : chk_max(smaller + 1, value - (value - smaller) / 2)) {
        chk_case candidate = chk_copy_case(s->best);
        candidate.args[position].data.low = candidate.args[position].data.high = smaller;
        if (keep_if_failing(s, &candidate))
            return true;
    }
    return false;
}

static bool simplify_layout(shrinking *s, int position) {
    const chk_arg *tensor = &s->best->args[position];
    if (tensor->kind != CHK_TENSOR || (chk_is_dense(&tensor->layout) && tensor->offset == 0))
        return false;
    chk_case candidate = chk_copy_case(s->best);
    chk_make_dense(&candidate.args[position]);
    return keep_if_failing(s, &candidate);
}

static void shrink_to_a_halt(shrinking *s) {
    chk_binding binding;
    for (bool changed = true; changed && !is_over(s) && chk_is_valid(s->best, &binding);) {
        changed = false;
        for (int i = 0; i < binding.call.input_count; i++) {
            const int position = binding.input_args[i];
            for (int axis = 0; position >= 0 && axis < s->best->args[position].layout.rank; axis++)
                while (axis < s->best->args[position].layout.rank && shrink_axis(s, position, axis))
                    changed = true;
        }
        for (int a = 0; a < s->best->arg_count; a++)
            changed |= shrink_integer(s, a) || simplify_layout(s, a);
    }
}

/* Fills the values with the one that came out wrong. If that is all it takes, any shape will then do. */
static void try_culprit(shrinking *s) {
    chk_binding binding;
    if (!*s->result->wrong.output || !chk_is_valid(s->best, &binding) || binding.call.input_count == 0 ||
        binding.input_args[binding.call.main_input] < 0)
        return;
    const osm_tensor *values = &binding.call.inputs[binding.call.main_input];
    const int position = binding.input_args[binding.call.main_input];
    const chk_data data = {CHK_LISTED, .listed = chk_allocate(1, sizeof s->result->wrong.expected_bytes),
                           .listed_count = 1};
    if (chk_moves_bits(&binding.call))
        memcpy(data.listed, s->result->wrong.expected_bytes, sizeof s->result->wrong.expected_bytes);
    else if (s->result->wrong.index < chk_count(values))
        chk_generate_one(s->best, position, 0,
                         s->best->args[position].offset + chk_offset(values, s->result->wrong.index),
                         data.listed);
    chk_case candidate = chk_copy_case(s->best);
    chk_with_data(&candidate.args[position], data);
    keep_if_failing(s, &candidate);
}

static int64_t largest_storage(const chk_case *c) {
    int64_t largest = 0;
    for (int a = 0; a < c->arg_count; a++)
        if (c->args[a].kind == CHK_TENSOR)
            largest = chk_max(largest, chk_storage_count(&c->args[a]));
    return largest;
}

static void shrink_frozen(shrinking *s) {
    chk_case frozen = chk_copy_case(s->best);
    chk_result result = *s->result;
    chk_binding binding;
    const bool valid = chk_is_valid(s->best, &binding);
    for (int i = 0; valid && i < binding.call.input_count; i++)
        if (binding.input_args[i] >= 0)
            chk_freeze_tensor(&frozen, binding.input_args[i]);
    shrinking inner = {s->trier, &frozen, &result, s->deadline, .frozen = true};
    shrink_to_a_halt(&inner);
    s->stopped |= inner.stopped;
    const bool keeps = largest_storage(&frozen) <= MOST_LISTED;
    chk_free_case(keeps ? s->best : &frozen);
    if (keeps) {
        *s->best = frozen;
        *s->result = result;
    }
}

bool chk_shrink(const chk_trier *trier, chk_case *c, chk_result *result, double deadline) {
    shrinking s = {trier, c, result, deadline};
    if (c->expects_error)
        return true;
    c->optional = true;
    c->label = NULL;
    chk_case once = chk_copy_case(c);
    once.repeats = false;
    if (c->repeats && result->fault != CHK_UNREPEATABLE)
        keep_if_failing(&s, &once);
    else
        chk_free_case(&once);
    shrink_to_a_halt(&s);
    if (chk_case_elements(c) > 1) {
        try_culprit(&s);
        shrink_to_a_halt(&s);
    }
    if (largest_storage(c) <= MOST_FROZEN)
        shrink_frozen(&s);
    return !s.stopped;
}
