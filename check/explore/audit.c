#include "check/explore/audit.h"

#include <math.h>
#include <string.h>

#include "check/case/styles.h"
#include "check/explore/cut.h"
#include "check/explore/harden.h"
#include "check/reference/pin.h"
#include "check/suite/suite.h"

static unsigned weaknesses_of(const osm_tensor *input, const osm_tensor *result) {
    const chk_shape shape = chk_shape_of(result), input_shape = chk_shape_of(input);
    const int64_t count = chk_count(result), width = chk_dtype(result->dtype)->width;
    if (count == 0)
        return 1U << CHK_IS_EMPTY;
    bool is_copy = input->dtype == result->dtype && chk_count(input) == count, is_constant = count > 1;
    int64_t nans = 0;
    chk_block block, other;
    double values[2 * CHK_BLOCK];
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin), parts = chk_parts(result->dtype);
        const char *got = chk_read(result, &shape, begin, n, &block);
        is_copy =
            is_copy && memcmp(got, chk_read(input, &input_shape, begin, n, &other), (size_t)(n * width)) == 0;
        is_constant = is_constant && memcmp(got, result->data, (size_t)width) == 0 &&
                      memcmp(got, got + width, (size_t)((n - 1) * width)) == 0;
        chk_load(chk_dtype(result->dtype)->part, got, n * parts, values);
        for (int64_t i = 0; i < n; i++)
            nans += isnan(values[i * parts]) != 0;
    }
    const bool is_mostly_nan = nans * 100 >= count * 99;
    return (unsigned)is_copy << CHK_IS_COPY | (unsigned)(is_constant && !is_mostly_nan) << CHK_IS_CONSTANT |
           (unsigned)is_mostly_nan << CHK_IS_MOSTLY_NAN;
}

static osm_status call_and_look(const chk_target *target, chk_call *call, chk_text *refusal) {
    const osm_status status = chk_cpu_target.call(&chk_cpu_target, call, refusal);
    if (status == OSM_OK) {
        const osm_tensor result = chk_result_of(call, 0);
        *(unsigned *)target->state = weaknesses_of(&call->inputs[call->main_input], &result);
    }
    return status;
}

static void run_on(chk_runner *runner, const chk_target *target, const chk_case *c, bool harden,
                   chk_result *result) {
    const chk_trier trier = chk_in_process(runner);
    chk_finding finding = {0};
    chk_case forward = *c;
    forward.backward = false;
    const chk_target *usual = runner->target;
    runner->target = target;
    chk_run_case(runner, &forward, NULL, result);
    if (harden && result->verdict == CHK_PASSED)
        chk_harden(&trier, &forward, runner->seed, false, result, &finding);
    chk_free_case(&finding.c);
    runner->target = usual;
}

static unsigned look_at(chk_runner *runner, const chk_case *c) {
    unsigned found = 0;
    chk_result result;
    run_on(runner, &(chk_target){"audit", true, call_and_look, &found}, c, false, &result);
    return found;
}

unsigned chk_find_weaknesses(chk_runner *runner, const chk_case *c) {
    chk_case sample = chk_pin_case(c, runner->seed);
    chk_binding binding;
    unsigned found = 0;
    if (!c->expects_error && chk_reduce_case(&sample, CHK_AUDITED_ELEMENTS) &&
        chk_is_valid(&sample, &binding)) {
        /* In place, the input is gone by the time that it could be compared. */
        sample.changed_arg = -1;
        found = look_at(runner, &sample);
        /* Constant data make any rearrangement look like a copy. It is one only if other data come through
         * too. */
        if (chk_moves_bits(&binding.call) && found >> CHK_IS_COPY & 1 && found != 1U << CHK_IS_COPY) {
            chk_with_data(&sample.args[binding.input_args[binding.call.main_input]],
                          (chk_data){CHK_RANDOM_BITS});
            found &= look_at(runner, &sample) | ~(1U << CHK_IS_COPY);
        }
    }
    chk_free_case(&sample);
    return found;
}

unsigned chk_find_features(const chk_case *c) {
    chk_binding binding;
    if (c->expects_error || !chk_is_valid(c, &binding))
        return (unsigned)c->expects_error << CHK_HAS_ERROR;
    const chk_call *call = &binding.call;
    const int64_t positions = chk_shape_count(&call->domain);
    unsigned found = (unsigned)(positions == 0) << CHK_HAS_EMPTY |
                     (unsigned)(positions % 2 == 1 && positions > 64) << CHK_HAS_TAIL |
                     (unsigned)(call->in_place_input >= 0) << CHK_HAS_IN_PLACE |
                     (unsigned)(positions > INT32_MAX) << CHK_HAS_HUGE;
    for (int i = 0; i < call->input_count; i++)
        if (chk_is_tensor(&call->inputs[i]))
            found |= (unsigned)!chk_is_dense(&call->inputs[i]) << CHK_HAS_STRIDES |
                     (unsigned)!chk_same_shape(&call->inputs[i], &call->inputs[call->main_input])
                         << CHK_HAS_BROADCAST;
    return found;
}

unsigned chk_possible_features(const chk_op *op) {
    chk_cases samples = {0};
    unsigned found = 1U << CHK_HAS_HUGE;
    chk_add_samples(&samples, op, OSM_FP32);
    for (size_t i = 0; i < samples.count; i++)
        found |= chk_find_features(&samples.items[i]);
    chk_free_cases(&samples);
    return found;
}

bool chk_catches(chk_runner *runner, const chk_case *c, bool harden, const chk_mutant *mutant) {
    const chk_target target = chk_mutant_target(mutant);
    chk_binding binding;
    chk_result result;
    if (c->expects_error || !chk_is_valid(c, &binding))
        return false;
    run_on(runner, &target, c, harden, &result);
    return result.verdict == CHK_FAILED;
}
