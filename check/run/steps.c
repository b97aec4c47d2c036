#include "check/run/steps.h"

#include <stdlib.h>

#include "check/run/noise.h"
#include "check/run/scale.h"

bool chk_is_tolerant(const chk_case *c) {
    return c->standard == CHK_MIXED_TOLERANCE || c->standard == CHK_SINGLE_BM;
}

static bool leave_out(chk_result *result) {
    result->verdict = CHK_UNSUPPORTED;
    result->omission = CHK_ILL_CONDITIONED;
    return chk_say(&result->message, "on these data, the reference's two precisions disagree");
}

/* Where no tolerance applies, a variant can only be failed if the reference agrees with its wider run. */
static bool fail_unless_ill_conditioned(const chk_comparison *each, chk_result *result) {
    osm_tensor wider;
    chk_comparison own = {each->c, each->output, each->name, each->expected, &wider};
    if (!each->c->is_variant || !each->rerun ||
        !each->rerun(each->reference, each->output, 0, true, &wider) || !chk_same_shape(&wider, own.got) ||
        chk_kind_of(wider.dtype) != chk_kind_of(own.got->dtype) ||
        (!chk_is_floating(wider.dtype) && wider.dtype != own.got->dtype))
        return false;
    return !chk_judge_values(&own, &(chk_result){0}) && leave_out(result);
}

static void clear(chk_result *result) {
    result->message.text[0] = result->wrong.output[0] = '\0';
    result->step = CHK_STANDARD_STEP;
}

/* Further runs of the reference are asked for only now, so a result that is plainly right costs none. */
static bool judge_with_noise(const chk_comparison *each, bool meets_standard, chk_result *result) {
    osm_tensor excused;
    const chk_excuse excuse = chk_excuse_noise(each, &excused);
    if (excuse != CHK_EXCUSED)
        return excuse == CHK_UNDETERMINED && each->c->is_variant && leave_out(result);
    chk_comparison again = *each;
    again.expected = &excused;
    chk_result *unused = chk_allocate(1, sizeof *unused);
    bool passes = meets_standard || chk_judge_values(&again, unused);
    if (passes && !each->as_written) {
        /* If both fail, the first verdict stands: it counted every wrong element. */
        passes = chk_judge_scale(&again, meets_standard ? result : unused);
    }
    if (passes)
        clear(result);
    free(unused);
    free(excused.data);
    return passes;
}

bool chk_judge_in_steps(const chk_comparison *each, chk_result *result) {
    const chk_case *c = each->c;
    const bool meets_standard = chk_judge_values(each, result);
    if (!chk_is_floating(each->got->dtype) || !chk_is_tolerant(c) || each->by_bits)
        return meets_standard || fail_unless_ill_conditioned(each, result);
    if (meets_standard &&
        (each->as_written || result->max_ulp <= CHK_FREE_ULPS || chk_judge_scale(each, result)))
        return true;
    if (!meets_standard && (each->as_written ? !c->is_variant : !chk_may_miss_standard(c)))
        return false;
    return judge_with_noise(each, meets_standard, result);
}

bool chk_passes_zeros(const chk_comparison *each) {
    static const _Alignas(8) char zero[16];
    osm_tensor zeros = *each->got;
    zeros.data = (void *)zero;
    for (int axis = 0; axis < zeros.rank; axis++)
        zeros.strides[axis] = 0;
    chk_comparison with_zeros = *each;
    with_zeros.got = &zeros;
    chk_result result = {0};
    return chk_is_floating(zeros.dtype) && chk_judge_values(&with_zeros, &result) && result.max_ulp > 0;
}
