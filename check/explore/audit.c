#include "check/explore/audit.h"

#include <math.h>
#include <string.h>

#include "check/case/styles.h"
#include "check/explore/cut.h"
#include "check/explore/harden.h"
#include "check/reference/pin.h"
#include "check/run/outside.h"
#include "check/run/results.h"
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
        ((chk_survey *)target->state)->weaknesses = weaknesses_of(&call->inputs[call->main_input], &result);
    }
    return status;
}

/* The target of an outside case. It answers with the reference's results, as a mutant changes them. */
typedef struct stand_in {
    chk_runner *runner;
    const chk_mutant *mutant; /* or NULL, to survey them */
    chk_survey survey;
    bool has_lost_reference;
} stand_in;

/* A dense tensor, to a dtype that is no wider, where it lies. */
static void round_to(osm_dtype dtype, osm_tensor *tensor) {
    const osm_tensor wide = *tensor;
    tensor->dtype = dtype;
    for (int64_t begin = 0, count = chk_count(tensor); dtype != wide.dtype && begin < count;
         begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block block;
        chk_write(tensor, begin, n, chk_read_rounded(&wide, dtype, begin, n, &block));
    }
}

static chk_survey survey_answer(const chk_case *c, const chk_place *places, const chk_answer *answer) {
    const int first = chk_next_tensor(c, -1);
    osm_tensor input = {0};
    if (first >= 0) {
        input = c->args[first].layout;
        input.data = places[0].storage.start + c->args[first].offset * chk_dtype(input.dtype)->width;
    }
    chk_survey survey = {weaknesses_of(&input, &answer->tensors[0])};
    for (int i = 0; i < answer->count; i++)
        survey.result_dtypes |= 1U << answer->tensors[i].dtype;
    return survey;
}

static void answer_as_reference(chk_server *server, const char *task, const chk_case *c, uint64_t seed,
                                const chk_place *places, uint8_t poison, chk_answer *answer) {
    stand_in *s = server->state;
    chk_case seen = chk_copy_case(c);
    if (s->mutant && !chk_mutate_case(s->mutant, &seen)) {
        answer->reply = CHK_RAISED;
    } else {
        chk_ask(s->runner->reference, task, &seen, seed, places, poison, answer);
        s->has_lost_reference |= answer->reply == CHK_DIED;
        answer->reply = answer->reply == CHK_ANSWERED ? CHK_ANSWERED : CHK_CANNOT;
    }
    chk_free_case(&seen);
    if (answer->reply != CHK_ANSWERED || answer->count == 0)
        return;
    for (int i = 0; i < answer->count; i++)
        round_to(chk_result_dtype(s->runner, c, answer->tensors[i].dtype), &answer->tensors[i]);
    if (s->mutant)
        chk_mutate_answer(s->mutant, answer, poison);
    else
        s->survey = survey_answer(c, places, answer);
}

/* Without a mutant the target is right, and is surveyed. */
static chk_survey run_on(chk_runner *runner, const chk_mutant *mutant, const chk_case *c,
                         chk_result *result) {
    stand_in s = {runner, mutant};
    chk_server server = {.ask = answer_as_reference, .state = &s};
    const chk_target *usual = runner->target,
                     target = c->is_outside ? (chk_target){"audit", .server = &server}
                              : mutant      ? chk_mutant_target(mutant)
                                            : (chk_target){"audit", true, call_and_look, &s.survey};
    runner->target = &target;
    chk_run_case(runner, c, NULL, result);
    runner->target = usual;
    result->ends_worker |= s.has_lost_reference;
    return s.survey;
}

/* The mutants of Opsmith's operators have no gradients. */
static chk_case as_audited(const chk_case *c, uint64_t seed) {
    chk_case audited = chk_pin_case(c, seed);
    audited.backward &= c->is_outside;
    return audited;
}

static chk_survey survey_case(chk_runner *runner, const chk_case *c, chk_result *result) {
    chk_case sample = as_audited(c, runner->seed);
    chk_binding binding;
    chk_survey survey = {0};
    *result = (chk_result){CHK_PASSED};
    if (!c->expects_error && chk_reduce_case(&sample, CHK_AUDITED_ELEMENTS) &&
        chk_is_valid(&sample, &binding)) {
        /* In place, the input is gone by the time that it could be compared. */
        sample.changed_arg = c->is_outside ? sample.changed_arg : -1;
        survey = run_on(runner, NULL, &sample, result);
        /* Constant data make any rearrangement look like a copy. It is one only if other data come through
         * too. */
        const unsigned copy = 1U << CHK_IS_COPY;
        if (chk_moves_bits(&binding.call) && survey.weaknesses & copy && survey.weaknesses != copy) {
            chk_with_data(&sample.args[binding.input_args[binding.call.main_input]],
                          (chk_data){CHK_RANDOM_BITS});
            survey.weaknesses &= run_on(runner, NULL, &sample, result).weaknesses | ~copy;
        }
    }
    chk_free_case(&sample);
    return survey;
}

unsigned chk_find_weaknesses(chk_runner *runner, const chk_case *c) {
    chk_result result;
    return survey_case(runner, c, &result).weaknesses;
}

/* The survey comes back in place of the digest. */
static void survey_job(chk_runner *runner, const chk_case *c, const void *unused, chk_result *result) {
    (void)unused;
    const chk_survey survey = survey_case(runner, c, result);
    result->digest = (uint64_t)survey.result_dtypes << 32 | survey.weaknesses;
}

bool chk_survey_case(chk_worker *worker, const chk_case *c, chk_survey *survey, chk_text *reason) {
    chk_binding binding;
    chk_result result;
    if (!chk_bind(c, 0, &binding, reason))
        return false;
    worker->job = (chk_job){survey_job};
    chk_run_in_worker(worker, c, NULL, NULL, &result);
    *survey = (chk_survey){(uint32_t)result.digest, (uint32_t)(result.digest >> 32)};
    return !c->is_outside || result.verdict == CHK_PASSED ||
           chk_say(reason, "%s%s",
                   chk_is_failure(result.verdict) ? "the reference fails against itself: " : "",
                   result.message.text);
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
            found |= (unsigned)(c->is_outside && chk_count(&call->inputs[i]) == 0) << CHK_HAS_EMPTY |
                     (unsigned)!chk_is_dense(&call->inputs[i]) << CHK_HAS_STRIDES |
                     (unsigned)!chk_same_shape(&call->inputs[i], &call->inputs[call->main_input])
                         << CHK_HAS_BROADCAST;
    return found;
}

unsigned chk_possible_features(const chk_op *op) {
    chk_cases samples = {0};
    unsigned found = 1U << CHK_HAS_HUGE;
    if (!op)
        return found | 1U << CHK_HAS_EMPTY | 1U << CHK_HAS_TAIL | 1U << CHK_HAS_STRIDES | 1U << CHK_HAS_ERROR;
    chk_add_samples(&samples, op, OSM_FP32);
    for (size_t i = 0; i < samples.count; i++)
        found |= chk_find_features(&samples.items[i]);
    chk_free_cases(&samples);
    return found;
}

static void mutant_job(chk_runner *runner, const chk_case *c, const void *mutant, chk_result *result) {
    run_on(runner, mutant, c, result);
}

bool chk_catches(chk_worker *worker, const chk_case *c, bool harden, const chk_mutant *mutant) {
    chk_binding binding;
    if (c->expects_error || !chk_is_valid(c, &binding))
        return false;
    const chk_trier trier = chk_isolated(worker);
    chk_case audited = as_audited(c, worker->seed);
    chk_finding finding = {0};
    chk_result result;
    worker->job = (chk_job){mutant_job, mutant};
    trier.run(trier.state, &audited, &result);
    if (harden && result.verdict == CHK_PASSED)
        chk_harden(&trier, &audited, worker->seed, false, &result, &finding);
    bool is_caught = result.verdict == CHK_FAILED;
    if (is_caught && c->is_outside) { /* a failure counts only where the reference's own results pass */
        worker->job.argument = NULL;
        trier.run(trier.state, finding.c.op_name ? &finding.c : &audited, &result);
        is_caught = result.verdict == CHK_PASSED;
    }
    chk_free_case(&finding.c);
    chk_free_case(&audited);
    return is_caught;
}
