#include "check/explore/harden.h"

#include <string.h>

#include "check/case/relayout.h"
#include "check/case/styles.h"
#include "check/explore/cut.h"
#include "check/explore/refit.h"
#include "check/reference/pin.h"

enum {
    /* Variants of a larger case are cut down first. The built-in suite has large samples of its own. */
    FILE_ELEMENTS = 1 << 20,
    SUITE_ELEMENTS = 1 << 12,
    WIDEST_VECTOR = 64
};

typedef struct hardening {
    const chk_trier *trier;
    chk_case base, variant;
    chk_binding binding; /* of the base */
    chk_result *result;
    chk_finding *finding;
    bool done, stopped;
} hardening;

/* Starts a variant, and returns its argument at `position`. */
static chk_arg *vary(hardening *h, int position) {
    h->variant = chk_copy_case(&h->base);
    return &h->variant.args[position];
}

static void try_variant(hardening *h, const char *operand, const char *what) {
    chk_result result;
    chk_binding binding;
    if (!h->done && chk_fit_data(&h->variant) && chk_is_valid(&h->variant, &binding)) {
        h->done = h->stopped = !h->trier->run(h->trier->state, &h->variant, &result);
        if (!h->stopped && result.verdict != CHK_PASSED && !result.left_out) {
            *h->result = result;
            chk_say(&h->finding->variant, "%s%s%s", operand, *operand ? " " : "", what);
            h->finding->c = h->variant;
            h->done = true;
            return;
        }
        if (!h->stopped) {
            h->result->checked += result.checked;
            h->result->max_ulp = result.max_ulp > h->result->max_ulp ? result.max_ulp : h->result->max_ulp;
        }
    }
    chk_free_case(&h->variant);
}

/* A dense copy of input `index`, or from CHK_MAX_ENTRIES on, of an output. */
static chk_arg *vary_operand(hardening *h, int index) {
    vary(h, 0);
    chk_arg *tensor = index < CHK_MAX_ENTRIES
                          ? &h->variant.args[h->binding.input_args[index]]
                          : chk_output_arg(&h->variant, &h->binding, index - CHK_MAX_ENTRIES);
    chk_make_dense(tensor);
    return tensor;
}

static void try_layouts(hardening *h, int index, const char *name, const osm_tensor *layout,
                        bool is_written) {
    if (layout->rank >= 2) {
        chk_column_major(vary_operand(h, index));
        try_variant(h, name, "transposed");
    }
    if (layout->rank >= 3) {
        chk_channels_last(vary_operand(h, index));
        try_variant(h, name, "with channels last");
    }
    vary_operand(h, index)->offset = 1;
    try_variant(h, name, "at an offset of one element");
    if (layout->rank == 0)
        return;
    chk_stepped(vary_operand(h, index), 2);
    try_variant(h, name, "with gaps");
    chk_stepped(vary_operand(h, index), -1);
    try_variant(h, name, "reversed");
    if (!is_written) {
        chk_expanded(vary_operand(h, index), h->base.id % 2 == 0 ? 0 : layout->rank - 1);
        try_variant(h, name, "with a stride of 0");
    }
}

/* Their number is odd, so in a long tensor each meets every lane. A short one needs them turned. */
static void try_special_values(hardening *h, int position, const char *name) {
    const int64_t count = chk_count(&h->base.args[position].layout),
                  width = chk_dtype(h->base.args[position].layout.dtype)->width;
    const int64_t turns =
        count < CHK_SPECIAL_VALUES * WIDEST_VECTOR && !h->base.label ? CHK_SPECIAL_VALUES : 1;
    for (int64_t turn = 0; turn < turns; turn++) {
        const chk_data *data = &chk_special(vary(h, position))->data;
        char first[CHK_SPECIAL_VALUES * 16];
        memcpy(first, data->listed, (size_t)(turn * width));
        memmove(data->listed, data->listed + turn * width, (size_t)((data->listed_count - turn) * width));
        memcpy(data->listed + (data->listed_count - turn) * width, first, (size_t)(turn * width));
        try_variant(h, name, "with special values");
    }
}

static void try_masks(hardening *h, int position, const char *name) {
    static const struct {
        double density;
        const char *words;
    } densities[] = {
        {0.5, "half true"}, {0, "all false"}, {0.02, "2% true"}, {0.98, "98% true"}, {1, "all true"}};
    for (size_t i = 0; i < CHK_LENGTH(densities); i++) {
        chk_thinned(chk_uniform(vary(h, position), 1, 1), densities[i].density);
        try_variant(h, name, densities[i].words);
    }
    if (h->base.is_outside)
        return;
    chk_thinned(chk_with_data(vary(h, position), (chk_data){CHK_RANDOM_BITS}), 0.5);
    try_variant(h, name, "with true values other than 1");
}

static void try_data(hardening *h, int index) {
    const int position = h->binding.input_args[index];
    const chk_text input = chk_input_name(&h->binding, index);
    const char *name = input.text;
    const chk_use use = chk_input_use(&h->binding, index);
    const chk_arg *tensor = &h->base.args[position];
    if (use == CHK_MASK)
        try_masks(h, position, name);
    if (use == CHK_VALUES || (use == CHK_MASK && tensor->layout.dtype != OSM_BOOL))
        try_special_values(h, position, name);
    /* Random bits would need a bound on the rounding errors, which only the checker's own references give. */
    if (use == CHK_VALUES && h->base.is_outside) {
        chk_uniform(vary(h, position), -1000, 1000);
        try_variant(h, name, "with large values");
    } else if (use == CHK_VALUES && tensor->data.kind != CHK_RANDOM_BITS) {
        chk_with_data(vary(h, position), (chk_data){CHK_RANDOM_BITS});
        try_variant(h, name, "with random bits");
    }
}

static int64_t made_odd(int64_t size) {
    return size - (size % 2 == 0);
}

/* One less; or if an attribute must divide the size, with both factors made odd. */
static void make_axis_odd(chk_case *c, int position, int axis) {
    const int64_t size = c->args[position].layout.shape[axis];
    for (int a = -1; a < c->arg_count && size % 2 == 0; a++) {
        const int64_t factor = a < 0 ? 1 : chk_integer_at(c, a);
        if (factor < 1 || size % factor != 0)
            continue;
        const chk_cut cut = {position,
                             axis,
                             c->is_outside ? CHK_TIE_SIZE : CHK_TIE_BROADCAST,
                             0,
                             made_odd(size / factor) * made_odd(factor),
                             a,
                             a < 0 ? 0 : made_odd(factor)};
        chk_case odd;
        if (cut.size > 0 && chk_cut_case(c, cut, &odd)) {
            chk_free_case(c);
            *c = odd;
            return;
        }
    }
}

/* A file whose sizes are all multiples of a vector never reaches a kernel's tail. */
static void try_tails(hardening *h) {
    chk_case odd = chk_copy_case(&h->base);
    for (int i = 0; i < h->binding.call.input_count; i++)
        for (int axis = 0; axis < h->binding.call.inputs[i].rank; axis++)
            make_axis_odd(&odd, h->binding.input_args[i], axis);
    h->variant = odd;
    if (chk_case_elements(&odd) < chk_case_elements(&h->base))
        try_variant(h, "", "odd sizes");
    else
        chk_free_case(&odd);
}

/* Of a long list, the first two tensors and the last stand for all. */
static bool is_varied(const chk_call *call, int index) {
    return chk_is_tensor(&call->inputs[index]) && (!call->op || call->input_count <= OSM_MAX_OPERANDS ||
                                                   index < 2 || index == call->input_count - 1);
}

static void try_all(hardening *h) {
    const chk_call *call = &h->binding.call;
    vary(h, 0);
    h->variant.repeats = true;
    try_variant(h, "", "repeated");
    if (call->in_place_input < 0 && chk_output_is(&h->binding, 0, OSM_PARAM_IN_PLACE) &&
        h->binding.output_args[0] < 0 && chk_is_tensor(&call->inputs[call->main_input])) {
        chk_make_dense(vary(h, h->binding.input_args[call->main_input]));
        h->variant.changed_arg = h->binding.input_args[call->main_input];
        h->variant.repeats = true;
        try_variant(h, "", "in place");
    }
    if (chk_shape_count(&call->domain) == 0)
        return;
    try_tails(h);
    for (int i = 0; i < call->input_count && !call->reference->reads_nothing; i++)
        if (is_varied(call, i))
            try_data(h, i);
    for (int i = 0; i < call->input_count; i++)
        if (is_varied(call, i))
            try_layouts(h, i, chk_input_name(&h->binding, i).text, &call->inputs[i],
                        i == call->in_place_input || h->base.args[h->binding.input_args[i]].result);
    for (int i = 0; i < call->output_count && call->in_place_input < 0; i++)
        if (!chk_output_is(&h->binding, i, OSM_PARAM_VIEW | OSM_PARAM_COUNT))
            try_layouts(h, CHK_MAX_ENTRIES + i, osm_param_name(h->binding.output_params[i]),
                        &call->outputs[i], true);
}

/* The suite has hardened the forward call already, and most values are not read by a gradient. */
static void try_gradient_variants(hardening *h) {
    const chk_call *call = &h->binding.call;
    for (int i = 0; i < call->input_count && chk_shape_count(&call->domain) > 0; i++) {
        if (!is_varied(call, i))
            continue;
        const bool is_read = chk_use_of(h->binding.input_params[i]) != CHK_VALUES ||
                             chk_param_is(h->binding.input_params[i], OSM_PARAM_SAVED);
        if (is_read || call->reference->derivative.power != 0)
            try_data(h, i);
        if (is_read && call->inputs[i].rank > 0) {
            chk_stepped(chk_column_major(vary_operand(h, i)), -2);
            try_variant(h, osm_param_name(h->binding.input_params[i]), "transposed and reversed");
        }
    }
}

bool chk_harden(const chk_trier *trier, const chk_case *c, uint64_t seed, chk_result *result,
                chk_finding *finding) {
    *finding = (chk_finding){0};
    if (c->expects_error)
        return true;
    hardening h = {trier, chk_pin_case(c, seed), .result = result, .finding = finding};
    h.base.optional = true;
    h.base.repeats = false;
    h.base.is_variant = true;
    chk_reduce_case(&h.base, c->label ? SUITE_ELEMENTS : FILE_ELEMENTS);
    if (chk_is_valid(&h.base, &h.binding))
        (c->label && c->backward ? try_gradient_variants : try_all)(&h);
    chk_free_case(&h.base);
    return !h.stopped;
}
