#include "check/explore/harden.h"

#include "check/case/relayout.h"
#include "check/case/styles.h"
#include "check/explore/cut.h"
#include "check/explore/refit.h"
#include "check/reference/pin.h"

enum {
    /* Variants of a larger case are cut down first. The built-in suite has large samples of its own. */
    FILE_ELEMENTS = 1 << 20,
    SUITE_ELEMENTS = 1 << 12,
    MANY_CALLS = 300 /* past a counter of 8 bits */
};

/* A dense copy of input `index`, or from CHK_MAX_ENTRIES on, of an output. */
static chk_arg *vary_operand(chk_hardening *h, int index) {
    chk_vary(h, 0);
    chk_arg *tensor = index < CHK_MAX_ENTRIES
                          ? &h->variant.args[h->binding.input_args[index]]
                          : chk_output_arg(&h->variant, &h->binding, index - CHK_MAX_ENTRIES);
    chk_make_dense(tensor);
    return tensor;
}

/* Listed values keep their positions. They may be sorted or triangular, and repeating them through the gaps
 * could give a kernel that ignores strides the very same ones. */
static void try_layout(chk_hardening *h, int index, const char *name, const char *what) {
    const int position = index < CHK_MAX_ENTRIES ? h->binding.input_args[index] : -1;
    const chk_arg *tensor = position >= 0 ? &h->base.args[position] : NULL;
    if (tensor && !h->base.label && tensor->data.kind == CHK_LISTED && chk_count(&tensor->layout) > 0) {
        chk_case frozen = chk_copy_case(&h->base);
        chk_freeze_tensor(&frozen, position);
        chk_keep_values(&h->variant.args[position], &frozen.args[position]);
        chk_free_case(&frozen);
    }
    chk_try_variant(h, CHK_OTHER_LAYOUT, name, what);
}

static void try_layouts(chk_hardening *h, int index, const char *name, const osm_tensor *layout,
                        bool is_written) {
    if (layout->rank >= 2) {
        chk_column_major(vary_operand(h, index));
        try_layout(h, index, name, "transposed");
    }
    if (layout->rank >= 3) {
        chk_channels_last(vary_operand(h, index));
        try_layout(h, index, name, "with channels last");
    }
    vary_operand(h, index)->offset = 1;
    try_layout(h, index, name, "at an offset of one element");
    if (layout->rank == 0)
        return;
    chk_stepped(vary_operand(h, index), 2);
    try_layout(h, index, name, "with gaps");
    chk_stepped(vary_operand(h, index), -1);
    try_layout(h, index, name, "reversed");
    if (!is_written &&
        !(index < CHK_MAX_ENTRIES && chk_must_not_repeat(&h->base, h->binding.input_args[index]))) {
        chk_expanded(vary_operand(h, index), h->base.id % 2 == 0 ? 0 : layout->rank - 1);
        chk_try_variant(h, CHK_OTHER_LAYOUT, name, "with a stride of 0");
    }
}

static void try_all(chk_hardening *h) {
    const chk_call *call = &h->binding.call;
    chk_vary(h, 0);
    h->variant.repeats = true;
    chk_try_variant(h, CHK_SAME_CALL, "", "repeated");
    chk_try_new_values(h, 1);
    if (call->in_place_input < 0 && chk_output_is(&h->binding, 0, OSM_PARAM_IN_PLACE) &&
        h->binding.output_args[0] < 0 && chk_is_tensor(&call->inputs[call->main_input])) {
        chk_make_dense(chk_vary(h, h->binding.input_args[call->main_input]));
        h->variant.changed_arg = h->binding.input_args[call->main_input];
        h->variant.repeats = true;
        chk_try_variant(h, CHK_OTHER_CALL, "", "in place");
    }
    if (chk_shape_count(&call->domain) == 0)
        return;
    chk_try_odd_sizes(h);
    chk_try_shared_operands(h);
    chk_try_empty_lists(h);
    if (!h->base.label)
        chk_try_small_values(h);
    for (int i = 0; i < call->input_count && !call->reference->reads_nothing; i++)
        if (chk_is_varied(call, i))
            chk_try_input_data(h, i);
    for (int i = 0; i < call->input_count; i++)
        if (chk_is_varied(call, i))
            try_layouts(h, i, chk_input_name(&h->binding, i).text, &call->inputs[i],
                        i == call->in_place_input || h->base.args[h->binding.input_args[i]].result);
    for (int i = 0; i < call->output_count && call->in_place_input < 0; i++)
        if (!chk_output_is(&h->binding, i, OSM_PARAM_VIEW | OSM_PARAM_COUNT))
            try_layouts(h, CHK_MAX_ENTRIES + i, osm_param_name(h->binding.output_params[i]),
                        &call->outputs[i], true);
}

/* The suite has hardened the forward call already, and most values are not read by a gradient. */
static void try_gradient_variants(chk_hardening *h) {
    const chk_call *call = &h->binding.call;
    for (int i = 0; i < call->input_count && chk_shape_count(&call->domain) > 0; i++) {
        if (!chk_is_varied(call, i))
            continue;
        const bool is_read = chk_use_of(h->binding.input_params[i]) != CHK_VALUES ||
                             chk_param_is(h->binding.input_params[i], OSM_PARAM_SAVED);
        if (is_read || call->reference->derivative.power != 0)
            chk_try_input_data(h, i);
        if (is_read && call->inputs[i].rank > 0) {
            chk_stepped(chk_column_major(vary_operand(h, i)), -2);
            chk_try_variant(h, CHK_OTHER_LAYOUT, osm_param_name(h->binding.input_params[i]),
                            "transposed and reversed");
        }
    }
}

/* On small tensors, since each call is judged. */
static void try_many_calls(chk_hardening *h) {
    if (chk_reduce_case(&h->base, SUITE_ELEMENTS) && chk_is_valid(&h->base, &h->binding))
        chk_try_new_values(h, MANY_CALLS);
}

bool chk_harden(const chk_trier *trier, const chk_case *c, uint64_t seed, bool is_thorough,
                chk_result *result, chk_finding *finding) {
    *finding = (chk_finding){0};
    if (c->expects_error)
        return true;
    chk_hardening h = {trier, chk_pin_case(c, seed), .result = result, .finding = finding};
    h.base.optional = true;
    h.base.repeats = false;
    h.base.is_variant = true;
    chk_reduce_case(&h.base, c->label ? SUITE_ELEMENTS : FILE_ELEMENTS);
    if (chk_is_valid(&h.base, &h.binding)) {
        (c->label && c->backward ? try_gradient_variants : try_all)(&h);
        if (is_thorough || !c->label)
            chk_try_long_axes(&h);
        if (is_thorough)
            try_many_calls(&h);
    }
    chk_free_case(&h.base);
    return !h.stopped;
}
