#include "check/explore/variant.h"

#include "check/explore/refit.h"
#include "check/explore/sorted.h"

chk_arg *chk_vary(chk_hardening *h, int position) {
    h->variant = chk_copy_case(&h->base);
    return &h->variant.args[position];
}

/* Whether it says nothing about the target. If so, its omission says why. */
static bool is_omitted(chk_result *result, chk_change change) {
    if (result->verdict == CHK_FAILED && result->fault == CHK_REFUSED) {
        result->omission = CHK_TARGET_REFUSES;
        return change != CHK_SAME_CALL &&
               (result->is_declined || (result->has_raised && change == CHK_OTHER_LAYOUT));
    }
    if (result->verdict == CHK_SKIPPED) {
        result->omission = CHK_TOO_LARGE;
        return change == CHK_LARGER_CALL;
    }
    return result->left_out;
}

bool chk_try_variant(chk_hardening *h, chk_change change, const char *operand, const char *what) {
    chk_result *result = &h->latest;
    chk_binding binding;
    *result = (chk_result){CHK_UNSUPPORTED, .omission = CHK_REFERENCE_REFUSES, .left_out = true};
    if (!h->done && chk_fit_data(&h->variant) && chk_is_valid(&h->variant, &binding) &&
        !chk_searches_unsorted(&h->variant))
        h->done = h->stopped = !h->trier->run(h->trier->state, &h->variant, result);
    if (h->done) {
        chk_free_case(&h->variant);
        return false;
    }
    if (result->verdict == CHK_PASSED) {
        h->finding->variants.passed++;
        h->result->checked += result->checked;
        h->result->max_ulp = result->max_ulp > h->result->max_ulp ? result->max_ulp : h->result->max_ulp;
    } else if (is_omitted(result, change)) {
        h->finding->variants.omitted[result->omission]++;
    } else {
        *h->result = *result;
        h->result->step = result->step == CHK_STANDARD_STEP ? CHK_HARDENING_STEP : result->step;
        chk_say(&h->finding->variant, "%s%s%s", operand, *operand ? " " : "", what);
        h->finding->c = h->variant;
        h->done = true;
        return false;
    }
    chk_free_case(&h->variant);
    return result->verdict == CHK_PASSED;
}

bool chk_is_varied(const chk_call *call, int index) {
    return chk_is_tensor(&call->inputs[index]) && (!call->op || call->input_count <= OSM_MAX_OPERANDS ||
                                                   index < 2 || index == call->input_count - 1);
}
