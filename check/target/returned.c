/* Results that a function returned, as the outputs of a declared call. */
#include "check/target/target.h"

static osm_tensor output_of_length(const chk_call *call, int index, int64_t length) {
    const osm_tensor *count = &call->outputs[call->output_count - 1];
    chk_store_one(count->dtype, length, count->data);
    return chk_result_of(call, index);
}

/* Sets the count from a selection's result: its size along the axis that the count decides. */
static bool store_length(const char *name, const osm_tensor *result, const chk_call *call, int index,
                         chk_text *problem) {
    const osm_tensor *capacity = &call->outputs[index];
    const osm_tensor one = output_of_length(call, index, 1), none = output_of_length(call, index, 0);
    bool fits = result->rank == capacity->rank;
    for (int axis = 0; fits && axis < result->rank; axis++) {
        fits = result->shape[axis] <= capacity->shape[axis];
        if (fits && one.shape[axis] != none.shape[axis])
            output_of_length(call, index, result->shape[axis]);
    }
    return fits || chk_say(problem, "%s has shape %s; expected rank %d, and at most %s", name,
                           chk_list_text(result->rank, result->shape).text, capacity->rank,
                           chk_list_text(capacity->rank, capacity->shape).text);
}

bool chk_store_results(const osm_tensor *results, int count, const chk_binding *binding, chk_call *call,
                       chk_text *problem) {
    /* A selection's count comes last, and is the length of what is returned. */
    const int declared = call->output_count - binding->selects;
    if (!chk_require_count(count, declared - __builtin_popcount(call->unwanted), problem))
        return false;
    bool is_counted = false;
    for (int i = 0; i < declared; i++) {
        if (call->unwanted >> i & 1)
            continue;
        const osm_tensor *result = results++;
        const char *name = osm_param_name(binding->output_params[i]);
        const bool counts = chk_output_is(binding, i, OSM_PARAM_VARIABLE_LENGTH) && !is_counted;
        is_counted |= counts;
        if (!chk_require_dtype(name, result, call->outputs[i].dtype, problem) ||
            (counts && !store_length(name, result, call, i, problem)))
            return false;
        const osm_tensor output = chk_result_of(call, i);
        if (!chk_require_shape(name, result, &output, problem))
            return false;
        if (chk_count(&output) > chk_count(&call->outputs[i]))
            return chk_say(problem, "%s is longer than the case's out", name);
        chk_copy_elements(result, &output);
    }
    return true;
}
