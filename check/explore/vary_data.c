/* Variants with other values, in the same shapes and layouts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/case/relayout.h"
#include "check/case/styles.h"
#include "check/explore/variant.h"

enum {
    WIDEST_VECTOR = 64,
    MOST_SECONDS_IN_A_ROW = 5
};

/* Whether a step overflows on the greatest numbers depends on the order of the steps, which only the
 * checker's own references define. fp16's are safe in a kernel that works in fp32. */
static void avoid_overflow(chk_arg *tensor) {
    const osm_dtype part = chk_dtype(tensor->layout.dtype)->part;
    for (int64_t i = 0;
         chk_is_floating(part) && i < tensor->data.listed_count * chk_parts(tensor->layout.dtype); i++) {
        char *number = tensor->data.listed + i * chk_dtype(part)->width;
        const long double value = chk_load_one(part, number);
        if (isfinite(value) && fabsl(value) > 0x1p32L)
            chk_store_one(part, copysignl(0x1p32L, value), number);
    }
}

/* Their number is odd, so in a long tensor each meets every lane. A short one needs them turned. */
static void try_special_values(chk_hardening *h, int position, const char *name) {
    const int64_t count = chk_count(&h->base.args[position].layout),
                  width = chk_dtype(h->base.args[position].layout.dtype)->width;
    const int64_t turns =
        count < CHK_SPECIAL_VALUES * WIDEST_VECTOR && !h->base.label ? CHK_SPECIAL_VALUES : 1;
    for (int64_t turn = 0; turn < turns; turn++) {
        const chk_data *data = &chk_special(chk_vary(h, position))->data;
        if (h->base.is_outside)
            avoid_overflow(&h->variant.args[position]);
        char first[CHK_SPECIAL_VALUES * 16];
        memcpy(first, data->listed, (size_t)(turn * width));
        memmove(data->listed, data->listed + turn * width, (size_t)((data->listed_count - turn) * width));
        memcpy(data->listed + (data->listed_count - turn) * width, first, (size_t)(turn * width));
        chk_try_variant(h, CHK_OTHER_CALL, name, "with special values");
    }
}

/* Among all the others, a NaN would decide any sum, and hide what became of the rest. */
static void try_lone_values(chk_hardening *h, int position, const char *name) {
    static const struct {
        double value;
        const char *words;
    } lone[] = {
        {NAN, "with one NaN"}, {INFINITY, "with one infinity"}, {-INFINITY, "with one negative infinity"}};
    const osm_tensor *layout = &h->base.args[position].layout;
    const int64_t count = chk_count(layout);
    for (size_t i = 0; i < CHK_LENGTH(lone) && count > 1 && chk_is_floating(layout->dtype) && !h->base.label;
         i++) {
        chk_arg *tensor = chk_vary(h, position);
        chk_freeze_tensor(&h->variant, position);
        chk_store_one(chk_dtype(layout->dtype)->part, lone[i].value,
                      chk_frozen_element(tensor, i == 0 ? 0 : count / (int64_t)i - 1));
        chk_try_variant(h, CHK_OTHER_CALL, name, lone[i].words);
    }
}

static void try_masks(chk_hardening *h, int position, const char *name) {
    static const struct {
        double density;
        const char *words;
    } densities[] = {
        {0.5, "half true"}, {0, "all false"}, {0.02, "2% true"}, {0.98, "98% true"}, {1, "all true"}};
    for (size_t i = 0; i < CHK_LENGTH(densities); i++) {
        chk_thinned(chk_uniform(chk_vary(h, position), 1, 1), densities[i].density);
        chk_try_variant(h, CHK_OTHER_CALL, name, densities[i].words);
    }
    if (h->base.is_outside)
        return;
    chk_thinned(chk_with_data(chk_vary(h, position), (chk_data){CHK_RANDOM_BITS}), 0.5);
    chk_try_variant(h, CHK_OTHER_CALL, name, "with true values other than 1");
}

void chk_try_input_data(chk_hardening *h, int index) {
    const int position = h->binding.input_args[index];
    const chk_text input = chk_input_name(&h->binding, index);
    const char *name = input.text;
    const chk_use use = chk_input_use(&h->binding, index);
    const chk_arg *tensor = &h->base.args[position];
    if (use == CHK_MASK)
        try_masks(h, position, name);
    /* These come before the special values, since a kernel that overflows is best shown on finite ones. */
    if (use == CHK_VALUES && h->base.is_outside) {
        chk_uniform(chk_vary(h, position), -1000, 1000);
        chk_try_variant(h, CHK_OTHER_CALL, name, "with large values");
    }
    if (use == CHK_VALUES || (use == CHK_MASK && tensor->layout.dtype != OSM_BOOL))
        try_special_values(h, position, name);
    if (use == CHK_VALUES)
        try_lone_values(h, position, name);
    /* Random bits need a bound on the rounding errors, which only the checker's own references give. */
    if (use == CHK_VALUES && !h->base.is_outside && tensor->data.kind != CHK_RANDOM_BITS) {
        chk_with_data(chk_vary(h, position), (chk_data){CHK_RANDOM_BITS});
        chk_try_variant(h, CHK_OTHER_CALL, name, "with random bits");
    }
}

static bool holds_reals(const chk_hardening *h, int index) {
    const osm_tensor *input = &h->binding.call.inputs[index];
    return chk_is_tensor(input) && chk_is_floating(input->dtype) &&
           chk_input_use(&h->binding, index) == CHK_VALUES;
}

void chk_redraw(chk_arg *tensor) {
    const osm_dtype part = chk_dtype(tensor->layout.dtype)->part;
    const chk_data *data = &tensor->data;
    if (data->kind != CHK_LISTED && !(data->kind == CHK_UNIFORM && data->low == data->high))
        return;
    long double low = data->kind == CHK_LISTED ? INFINITY : data->low,
                high = data->kind == CHK_LISTED ? -INFINITY : low;
    for (int64_t i = 0; i < data->listed_count * chk_parts(tensor->layout.dtype); i++) {
        const long double value = chk_load_one(part, data->listed + i * chk_dtype(part)->width);
        low = isfinite(value) ? fminl(low, value) : low;
        high = isfinite(value) ? fmaxl(high, value) : high;
    }
    /* Equal terms all round one way, which would make a long sum seem wrong. */
    if (isfinite(low))
        chk_uniform(tensor, (double)(low < high ? low : fminl(low, low / 2)),
                    (double)(low < high ? high : fmaxl(low, low / 2)));
}

static void scale_down(chk_arg *tensor) {
    const double factor = 0x1p-10;
    const osm_dtype part = chk_dtype(tensor->layout.dtype)->part;
    chk_data *data = &tensor->data;
    data->low *= factor;
    data->high *= factor;
    for (int end = 0; end < 2; end++) {
        data->mean[end] *= factor;
        data->std[end] *= factor;
    }
    for (int64_t i = 0; i < data->listed_count * chk_parts(tensor->layout.dtype); i++) {
        char *number = data->listed + i * chk_dtype(part)->width;
        chk_store_one(part, chk_load_one(part, number) * factor, number);
    }
}

/* Changes every floating input of a new variant. False, with no variant, if there is none. */
static bool vary_reals(chk_hardening *h, void (*change)(chk_arg *)) {
    bool has_any = false;
    for (int i = 0; i < h->binding.call.input_count; i++) {
        if (!holds_reals(h, i))
            continue;
        if (!has_any)
            chk_vary(h, 0);
        has_any = true;
        change(&h->variant.args[h->binding.input_args[i]]);
    }
    return has_any;
}

/* There an epsilon matters, and a tolerance that ignores the result's size passes anything. */
void chk_try_small_values(chk_hardening *h) {
    if (vary_reals(h, scale_down))
        chk_try_variant(h, CHK_OTHER_CALL, "", "floating inputs scaled by 2^-10");
}

/* The layouts stay, and so the tensors keep their addresses. Calls alternate between two sets of values. */
void chk_try_new_values(chk_hardening *h, int calls) {
    const double deadline = chk_seconds() + MOST_SECONDS_IN_A_ROW;
    for (int call = 0; call < calls && !h->done && chk_seconds() < deadline; call++) {
        const bool is_new = call % 2 == 0;
        if (!is_new || !vary_reals(h, chk_redraw))
            chk_vary(h, 0);
        h->variant.seed += is_new;
        chk_text what;
        chk_say(&what, "the same buffers with new values");
        if (call >= 2)
            chk_say(&what, "many calls in a row: call %d", call + 1);
        const bool passes = chk_try_variant(h, is_new ? CHK_OTHER_CALL : CHK_SAME_CALL, "", what.text);
        if (!passes && !is_new)
            return;
    }
}

/* The first two inputs of one dtype and shape, or failing that, of one dtype. */
void chk_try_shared_operands(chk_hardening *h) {
    const chk_call *call = &h->binding.call;
    for (int pass = 0; pass < 2 && !h->base.backward && call->in_place_input < 0; pass++) {
        for (int second = 1; second < call->input_count; second++) {
            for (int first = 0; first < second; first++) {
                const osm_tensor *a = &call->inputs[first], *b = &call->inputs[second];
                const int one = h->binding.input_args[first], other = h->binding.input_args[second];
                if (one < 0 || other < 0 || a->dtype != b->dtype || (pass == 0 && !chk_same_shape(a, b)) ||
                    h->base.args[one].result || h->base.args[other].result ||
                    h->base.args[one].fp8 != h->base.args[other].fp8 ||
                    chk_input_use(&h->binding, first) != chk_input_use(&h->binding, second) ||
                    (pass == 1 && chk_input_use(&h->binding, first) == CHK_INDICES))
                    continue;
                chk_arg *model = chk_vary(h, one), *copy = &h->variant.args[other];
                chk_freeze_tensor(&h->variant, one);
                const size_t bytes = (size_t)(model->data.listed_count * chk_dtype(a->dtype)->width);
                chk_with_data(copy, model->data)->data.listed =
                    model->data.listed ? memcpy(chk_resize(NULL, bytes, 1), model->data.listed, bytes) : NULL;
                copy->layout = model->layout;
                copy->offset = model->offset;
                copy->is_shared = model->is_shared = true;
                chk_text what;
                chk_say(&what, "and %s as one tensor", chk_input_name(&h->binding, second).text);
                chk_try_variant(h, CHK_OTHER_CALL, chk_input_name(&h->binding, first).text, what.text);
                return;
            }
        }
    }
}

/* Items come last, so they can go without moving any argument that is passed. */
static void empty_list(chk_case *c, int position) {
    for (int a = position + 1; a < c->arg_count; a++)
        if (c->args[a].kind == CHK_TENSOR && c->args[a].owner >= 0)
            chk_freeze_tensor(c, a); /* its data belong to its position */
    int kept = position + 1;
    for (int a = kept; a < c->arg_count; a++)
        if (c->args[a].owner != position)
            c->args[kept++] = c->args[a];
        else
            free(c->args[a].name);
    c->arg_count = kept;
}

void chk_try_empty_lists(chk_hardening *h) {
    for (int position = 0; position < h->base.arg_count; position++) {
        int items = 0, numbers = 0;
        for (const chk_arg *item = h->base.args; item < h->base.args + h->base.arg_count; item++) {
            items += item->owner == position;
            numbers += item->owner == position && item->kind == CHK_NUMBER;
        }
        if (items == 0 || numbers < items)
            continue;
        chk_text name;
        chk_say(&name, "inputs[%d]", position);
        if (h->base.args[position].name)
            chk_say(&name, "%s", h->base.args[position].name);
        chk_vary(h, 0);
        empty_list(&h->variant, position);
        chk_try_variant(h, CHK_OTHER_CALL, name.text, "as an empty list");
    }
}
