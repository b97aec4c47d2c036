#include "cli/outcome.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "check/atk/seal.h"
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

bool cli_is_opsmith(const char *target) {
    return strcmp(target, "cpu") == 0 || strcmp(target, "cuda") == 0;
}

bool cli_saves_outputs(const cli_options *options) {
    return options->save && !options->list && !chk_target_path(options->target, "files:");
}

cli_driver cli_new_driver(const cli_options *options, const volatile sig_atomic_t *interrupted) {
    return (cli_driver){options,
                        {{cli_python_parts(options)},
                         (uint64_t)options->seed,
                         options->as_written,
                         options->task == CLI_PERFORMANCE,
                         options->timeout,
                         interrupted},
                        SHRINKING_PER_RUN};
}

void cli_close_driver(cli_driver *driver) {
    chk_stop_worker(&driver->worker);
    tdestroy(driver->written, free);
    tdestroy(driver->hardened, free);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Two cases of a run may have the same file stem and id, and a user's own file may have the name. */
static char *unused_path(cli_driver *driver, const cli_item *item) {
    char *stem = cli_case_folder(driver->options->failures, item), *path = chk_format("%s.json", stem);
    for (size_t n = item->order; tfind(path, &driver->written, compare_paths) || !chk_may_replace(path, NULL);
         n++) {
        free(path);
        path = chk_format("%s-%zu.json", stem, n);
    }
    free(stem);
    chk_allocated(tsearch(chk_format("%s", path), &driver->written, compare_paths));
    return path;
}

static void shrink(cli_driver *driver, const cli_item *item, cli_outcome *outcome) {
    const double start = chk_seconds(), allowed = fmin(SHRINKING_PER_CASE, driver->shrinking_left),
                 timeout = driver->worker.timeout;
    if (allowed <= 0 || (outcome->result.verdict == CHK_TIMED_OUT && timeout > allowed))
        return;
    const chk_trier trier = chk_isolated(&driver->worker);
    outcome->smallest_result = outcome->result;
    /* A candidate that hangs must not hold the run up for a whole time-out. */
    driver->worker.timeout = timeout > 0 ? fmin(timeout, SHRINKING_PER_CASE) : SHRINKING_PER_CASE;
    chk_shrink(&trier, &outcome->smallest, &outcome->smallest_result, start + allowed);
    driver->worker.timeout = timeout;
    driver->shrinking_left -= fmin(chk_seconds() - start, allowed); /* the run may have been stopped */

    char *path = unused_path(driver, item);
    chk_text problem;
    if (chk_save_case(path, &outcome->smallest, &problem)) {
        outcome->smallest_file = path;
        outcome->smallest_replay = cli_replay_shrunk(driver->options, path);
    } else {
        cli_refuse("no shrunk case is kept: %s", problem.text);
        driver->shrinking_left = 0;
        free(path);
    }
}

static bool run_own_case(cli_driver *driver, const cli_item *item, chk_result *result) {
    const cli_options *options = driver->options;
    const char *recorded = chk_target_path(options->target, "files:");
    char *save_folder = options->save ? cli_case_folder(options->save, item) : NULL;
    char *recorded_folder = recorded ? cli_case_folder(recorded, item) : NULL;
    bool finished = true;
    result->verdict = CHK_LISTED_ONLY;
    if (!options->list && recorded && chk_origins_in(recorded_folder) & CHK_FROM_OPSMITH) {
        result->verdict = CHK_UNSUPPORTED;
        chk_say(&result->message,
                "%s holds what --save got from Opsmith's own operators; put the kernel's outputs "
                "there, or a refused.txt",
                recorded_folder);
    } else if (!options->list)
        finished = chk_run_in_worker(&driver->worker, item->c, save_folder, recorded_folder, result);
    else if (save_folder && chk_save_inputs(item->c, (uint64_t)options->seed, save_folder, result) &&
             chk_has_outputs(save_folder))
        chk_say(&result->message, "%s still holds outputs from before", save_folder);
    /* Here, since the worker may have died after it saved. */
    if (cli_saves_outputs(options) &&
        !chk_record_origin(save_folder, cli_is_opsmith(options->target) ? CHK_FROM_OPSMITH : CHK_FROM_TARGET,
                           result->stops_run ? &(chk_text){""} : &result->message))
        result->stops_run = true;
    free(save_folder);
    free(recorded_folder);
    return finished && !*driver->worker.interrupted;
}

/* A kernel serves one operator in one dtype. The library's own are tested at length in other ways. */
static bool is_first_of_kernel(cli_driver *driver, const cli_item *item) {
    const osm_tensor *tensor = chk_main_tensor(item->c);
    if (!cli_hardens(driver->options) || item->c->expects_error || !tensor || chk_count(tensor) < 2)
        return false;
    char *key = chk_format("%s %d", item->c->op_name, tensor->dtype);
    const bool is_first = *(char **)chk_allocated(tsearch(key, &driver->hardened, compare_paths)) == key;
    if (!is_first)
        free(key);
    return is_first;
}

/* Whether Python could not get as far as the kernel. Every input would fail alike, so none is worth
 * keeping. */
static bool is_fault_of_setup(const chk_result *result) {
    static const char *const signs[] = {"ModuleNotFoundError: ", "ImportError: ", "SyntaxError: ",
                                        "cannot open shared object file", "the case's arguments do not fit"};
    for (size_t i = 0; i < CHK_LENGTH(signs); i++)
        if (result->verdict == CHK_FAILED && result->fault == CHK_BROKEN_CALL &&
            strstr(result->message.text, signs[i]))
            return true;
    return false;
}

bool cli_drive(cli_driver *driver, const cli_item *item, unsigned expected, cli_outcome *outcome) {
    const cli_options *options = driver->options;
    const uint64_t seed = (uint64_t)options->seed;
    const bool derives = !chk_target_path(options->target, "files:");
    *outcome = (cli_outcome){0};
    if (!run_own_case(driver, item, &outcome->result))
        return false;
    if (outcome->result.stops_run)
        return true;
    if (outcome->result.verdict == CHK_PASSED && derives &&
        (cli_hardens(options) || (!item->path && options->task != CLI_PERFORMANCE && !options->as_written))) {
        const chk_trier trier = chk_isolated(&driver->worker);
        chk_finding finding;
        const bool finished =
            chk_harden(&trier, item->c, seed, is_first_of_kernel(driver, item), &outcome->result, &finding);
        outcome->variants = finding.variants;
        outcome->variant = finding.variant;
        outcome->smallest = finding.c;
        if (!finished)
            return false;
    }
    if (expected != 0 && !options->list) {
        outcome->is_worse =
            outcome->result.verdict != CHK_PASSED && !(expected & cli_ending_of(&outcome->result));
        outcome->expected_to_fail = !outcome->is_worse;
    }
    if (!chk_is_failure(outcome->result.verdict))
        return true;
    outcome->replay = cli_replay_command(options, item->path, item->c->id);
    if (!outcome->smallest.op_name)
        outcome->smallest = chk_pin_case(item->c, seed);
    if (derives && !outcome->expected_to_fail && !options->no_shrink && !item->c->expects_error &&
        !is_fault_of_setup(&outcome->result))
        shrink(driver, item, outcome);
    return true;
}

void cli_free_outcome(cli_outcome *outcome) {
    chk_free_case(&outcome->smallest);
    free(outcome->replay);
    free(outcome->smallest_file);
    free(outcome->smallest_replay);
}
