#include "cli/outcome.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "check/atk/write_case.h"
#include "check/explore/shrink.h"
#include "check/reference/bind.h"
#include "check/reference/pin.h"
#include "check/run/save.h"
#include "cli/commands.h"
#include "cli/replay.h"

/* Seconds of shrinking. Later failures tend to repeat the first ones, so the whole has a limit too. */
enum {
    SHRINKING_PER_CASE = 10,
    SHRINKING_PER_RUN = 30
};

cli_examiner cli_new_examiner(const cli_options *options, const volatile sig_atomic_t *interrupted) {
    return (cli_examiner){options,
                          {{cli_python_parts(options)},
                           (uint64_t)options->seed,
                           options->task == CLI_PERFORMANCE,
                           options->timeout,
                           interrupted},
                          SHRINKING_PER_RUN};
}

void cli_close_examiner(cli_examiner *examiner) {
    chk_stop_worker(&examiner->worker);
    tdestroy(examiner->written, free);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Two cases of a run may have the same file stem and id. */
static char *unused_path(cli_examiner *examiner, const cli_item *item) {
    char *stem = cli_case_folder(examiner->options->failures, item), *path = chk_format("%s.json", stem);
    if (tfind(path, &examiner->written, compare_paths)) {
        free(path);
        path = chk_format("%s-%zu.json", stem, item->order);
    }
    free(stem);
    chk_allocated(tsearch(chk_format("%s", path), &examiner->written, compare_paths));
    return path;
}

static void shrink(cli_examiner *examiner, const cli_item *item, cli_outcome *outcome) {
    const double start = chk_seconds(), allowed = fmin(SHRINKING_PER_CASE, examiner->shrinking_left),
                 timeout = examiner->worker.timeout;
    if (allowed <= 0 || (outcome->result.verdict == CHK_TIMED_OUT && timeout > allowed))
        return;
    const chk_trier trier = chk_isolated(&examiner->worker);
    outcome->smallest_result = outcome->result;
    /* A candidate that hangs must not hold the run up for a whole time-out. */
    examiner->worker.timeout = timeout > 0 ? fmin(timeout, SHRINKING_PER_CASE) : SHRINKING_PER_CASE;
    chk_shrink(&trier, &outcome->smallest, &outcome->smallest_result, start + allowed);
    examiner->worker.timeout = timeout;
    examiner->shrinking_left -= fmin(chk_seconds() - start, allowed); /* the run may have been stopped */

    char *path = unused_path(examiner, item);
    chk_text problem;
    if (chk_save_case(path, &outcome->smallest, &problem)) {
        outcome->smallest_file = path;
        outcome->smallest_replay = cli_replay_shrunk(examiner->options, path);
    } else {
        cli_refuse("no shrunk case is kept: %s", problem.text);
        examiner->shrinking_left = 0;
        free(path);
    }
}

static bool run_as_written(cli_examiner *examiner, const cli_item *item, chk_result *result) {
    const cli_options *options = examiner->options;
    const char *recorded = chk_target_path(options->target, "files:");
    char *save_folder = options->save ? cli_case_folder(options->save, item) : NULL;
    char *recorded_folder = recorded ? cli_case_folder(recorded, item) : NULL;
    bool finished = true;
    result->verdict = CHK_LISTED_ONLY;
    if (!options->list)
        finished = chk_run_in_worker(&examiner->worker, item->c, save_folder, recorded_folder, result);
    else if (save_folder && chk_save_inputs(item->c, (uint64_t)options->seed, save_folder, result) &&
             chk_has_outputs(save_folder))
        chk_say(&result->message, "%s still holds outputs from before", save_folder);
    free(save_folder);
    free(recorded_folder);
    return finished && !*examiner->worker.interrupted;
}

bool cli_examine(cli_examiner *examiner, const cli_item *item, bool expected_to_fail, cli_outcome *outcome) {
    const cli_options *options = examiner->options;
    const uint64_t seed = (uint64_t)options->seed;
    const bool derives = !chk_target_path(options->target, "files:");
    *outcome = (cli_outcome){.expected_to_fail = expected_to_fail && !options->list};
    if (!run_as_written(examiner, item, &outcome->result))
        return false;
    if (outcome->result.stops_run)
        return true;
    if (outcome->result.verdict == CHK_PASSED && derives &&
        (options->harden || (!item->path && options->task != CLI_PERFORMANCE))) {
        const chk_trier trier = chk_isolated(&examiner->worker);
        chk_finding finding;
        const bool finished = chk_harden(&trier, item->c, seed, &outcome->result, &finding);
        outcome->variant = finding.variant;
        outcome->smallest = finding.c;
        if (!finished)
            return false;
    }
    if (!chk_is_failure(outcome->result.verdict))
        return true;
    outcome->replay = cli_replay_command(options, item->path, item->c->id);
    if (!outcome->smallest.op_name)
        outcome->smallest = chk_pin_case(item->c, seed);
    if (derives && !expected_to_fail && !options->no_shrink && !item->c->expects_error)
        shrink(examiner, item, outcome);
    return true;
}

void cli_free_outcome(cli_outcome *outcome) {
    chk_free_case(&outcome->smallest);
    free(outcome->replay);
    free(outcome->smallest_file);
    free(outcome->smallest_replay);
}
