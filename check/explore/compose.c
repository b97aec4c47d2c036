/* A declaration says which dtypes there are, but not which shapes and attributes go together. So each case
 * starts from one of the operator's samples, and random changes are kept as long as it stays valid. */
#include "check/explore/compose.h"

#include "check/base/checksum.h"
#include "check/explore/audit.h"
#include "check/explore/cut.h"
#include "check/explore/refit.h"
#include "check/reference/pin.h"
#include "check/run/runner.h"
#include "check/suite/suite.h"

enum {
    PORTABLE_RANK = 7,
    ATTEMPTS = 200,
    PICKY_ATTEMPTS = 4,
    CHANGES = 24,
    LARGEST_UNIT = 1 << 16 /* a larger attribute is no divisor of a size, but a value */
};

typedef struct dice {
    uint64_t seed, rolls;
} dice;

static int64_t below(dice *d, int64_t limit) {
    d->rolls++;
    return (int64_t)(chk_digest(0, (uint64_t[]){d->seed, d->rolls, d->rolls}, 3 * sizeof(uint64_t)) %
                     (uint64_t)limit);
}

static void replace(chk_case *c, chk_case *changed, bool is_better) {
    chk_free_case(is_better ? c : changed);
    if (is_better)
        *c = *changed;
}

static void add_axis(chk_case *c, const chk_binding *binding, dice *d) {
    chk_case changed = chk_copy_case(c);
    const bool in_front = below(d, 2) == 0;
    for (int i = 0; i < binding->call.input_count; i++) {
        if (binding->input_args[i] < 0 || chk_use_of(binding->input_params[i]) == CHK_INDICES)
            continue;
        osm_tensor *layout = &changed.args[binding->input_args[i]].layout;
        for (int axis = layout->rank; in_front && axis > 0; axis--) {
            layout->shape[axis] = layout->shape[axis - 1];
            layout->strides[axis] = layout->strides[axis - 1];
        }
        layout->shape[in_front ? 0 : layout->rank] = 1;
        layout->strides[in_front ? 0 : layout->rank] =
            in_front ? chk_max(1, chk_storage_count(&c->args[binding->input_args[i]])) : 1;
        layout->rank++;
    }
    replace(c, &changed, chk_refit(&changed));
}

static void resize_axis(chk_case *c, const chk_binding *binding, int64_t aim, dice *d) {
    const int64_t index = below(d, binding->call.input_count);
    const int position = binding->input_args[index];
    const osm_tensor *layout = &binding->call.inputs[index];
    if (layout->rank == 0)
        return;
    const int axis = (int)below(d, layout->rank);
    const int64_t attribute = chk_integer_at(c, (int)below(d, c->arg_count));
    const int64_t unit = attribute < 1 || attribute > LARGEST_UNIT ? 1 : attribute;
    const int64_t room = chk_max(2, aim / chk_max(1, chk_case_elements(c) / chk_max(1, layout->shape[axis])));
    const int64_t size = (1 + below(d, chk_max(1, room / unit))) * unit;
    chk_case changed;
    if (layout->shape[axis] > 0 &&
        chk_cut_case(c, (chk_cut){position, axis, (chk_tie)below(d, CHK_TIE_ATTRIBUTES), 0, size}, &changed))
        replace(c, &changed, chk_case_elements(&changed) <= chk_max(aim, chk_case_elements(c)));
}

/* Half of the cases get data that ATK's own fields can say. */
static void choose_data(chk_case *c, const chk_binding *binding, dice *d) {
    for (int i = 0; i < binding->call.input_count; i++) {
        if (binding->input_args[i] < 0)
            continue;
        chk_arg *tensor = &c->args[binding->input_args[i]];
        const int64_t choice = below(d, 4);
        if (chk_use_of(binding->input_params[i]) != CHK_VALUES || tensor->data.thinned)
            continue;
        if (choice == 0)
            chk_special(tensor);
        else if (choice == 1)
            chk_uniform(tensor, -10, 100);
        else if (choice == 2)
            chk_with_data(tensor, (chk_data){CHK_NORMAL, .mean = {20, 60}, .std = {5, 25}});
    }
}

/* A torch tensor can have neither a negative stride nor a true byte other than 1. Hardening tries both on the
 * targets that can. */
static void make_portable(chk_case *c) {
    for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a)) {
        chk_arg *tensor = &c->args[a];
        osm_tensor *layout = &tensor->layout;
        for (int axis = 0; axis < layout->rank; axis++) {
            if (layout->strides[axis] < 0 && chk_count(layout) > 0)
                tensor->offset += (layout->shape[axis] - 1) * layout->strides[axis];
            layout->strides[axis] = chk_max(layout->strides[axis], -layout->strides[axis]);
        }
        const double density = tensor->data.thinned ? tensor->data.density : 0.5;
        if (layout->dtype == OSM_BOOL && tensor->data.kind == CHK_RANDOM_BITS)
            chk_thinned(chk_uniform(tensor, 1, 1), density);
        for (int64_t i = 0; layout->dtype == OSM_BOOL && i < tensor->data.listed_count; i++)
            tensor->data.listed[i] = (char)(tensor->data.listed[i] != 0);
    }
}

static int highest_rank(const chk_binding *binding) {
    int highest = 0;
    for (int i = 0; i < binding->call.input_count; i++)
        highest = (int)chk_max(highest, binding->call.inputs[i].rank);
    return highest;
}

static bool derive(chk_case *c, const chk_wishes *wishes, dice *d) {
    chk_binding binding;
    if (c->expects_error || c->own_only || !chk_is_valid(c, &binding) ||
        highest_rank(&binding) > PORTABLE_RANK)
        return false;
    /* Sizes are spread evenly over their logarithms. */
    const int64_t top =
        wishes->max_elements >> below(d, 64 - __builtin_clzll((uint64_t)wishes->max_elements | 1)) / 2;
    const int64_t aim = top - below(d, top / 2 + 1), rank = below(d, PORTABLE_RANK + 1);
    chk_reduce_case(c, chk_max(aim / 64, 16));
    for (int change = 0; change < CHANGES && chk_is_valid(c, &binding); change++) {
        if (change < PORTABLE_RANK && highest_rank(&binding) < rank)
            add_axis(c, &binding, d);
        else
            resize_axis(c, &binding, aim >> (CHANGES - 1 - change) / 3, d);
    }
    if (!chk_reduce_case(c, wishes->max_elements) || !chk_is_valid(c, &binding))
        return false;
    choose_data(c, &binding, d);
    make_portable(c);
    c->standard = binding.call.reference->moves_data ? CHK_MD5 : CHK_SINGLE_BM;
    return true;
}

/* Some calls are valid only for some data. A large one is run to find out only if that is in doubt. */
static bool holds_on_its_data(chk_runner *runner, const chk_case *c) {
    bool in_place = false;
    chk_result result = {CHK_PASSED};
    if (chk_case_elements(c) <= 1 << 22 || chk_op_matching(c->op_name, &in_place)->fit_data)
        chk_run_case(runner, c, NULL, &result);
    return result.verdict == CHK_PASSED;
}

static bool add_case(const chk_cases *samples, size_t turn, const chk_wishes *wishes, chk_runner *runner,
                     chk_cases *cases) {
    dice d = {wishes->seed, cases->count << 32};
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        chk_case c = chk_pin_case(&samples->items[attempt == 0 ? turn % samples->count
                                                               : (size_t)below(&d, (int64_t)samples->count)],
                                  wishes->seed);
        c.id = (int64_t)cases->count;
        /* Random sizes often leave nothing to move. A few such cases are enough. */
        const bool is_picky = attempt < PICKY_ATTEMPTS && c.id % 8 != 0;
        if (derive(&c, wishes, &d) && !(is_picky && chk_find_weaknesses(runner, &c) >> CHK_IS_COPY & 1) &&
            holds_on_its_data(runner, &c)) {
            c.has_seed = wishes->seed != 0;
            *chk_add_case(cases) = c;
            return true;
        }
        chk_free_case(&c);
    }
    return false;
}

bool chk_compose_cases(const chk_op *op, const chk_wishes *wishes, chk_cases *cases) {
    chk_cases samples[OSM_COMPLEX128 + 1] = {0};
    size_t dtypes = 0;
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
        chk_cases all = {0};
        if (wishes->dtypes == 0 || wishes->dtypes >> dtype & 1)
            chk_add_samples(&all, op, dtype);
        for (size_t i = 0; i < all.count; i++) {
            const osm_tensor *tensor = chk_main_tensor(&all.items[i]);
            if (!all.items[i].expects_error && tensor && tensor->dtype == dtype)
                *chk_add_case(&samples[dtypes]) = chk_copy_case(&all.items[i]);
        }
        dtypes += samples[dtypes].count > 0;
        chk_free_cases(&all);
    }
    chk_runner runner = {&chk_cpu_target};
    bool fits = dtypes > 0;
    /* Dtypes take turns, and each starts at another sample. */
    for (size_t i = 0; fits && i < (size_t)wishes->count; i++)
        fits = add_case(&samples[i % dtypes], i / dtypes + 2 * (i % dtypes), wishes, &runner, cases);
    chk_close_runner(&runner);
    for (size_t i = 0; i < dtypes; i++)
        chk_free_cases(&samples[i]);
    return fits;
}
