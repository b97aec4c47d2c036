/* Everything that a run finds out about one case. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include "check/explore/harden.h"
#include "check/run/worker.h"
#include "cli/case_list.h"
#include "cli/expectations.h"

typedef struct cli_outcome {
    chk_result result;
    bool expected_to_fail;
    bool is_worse;    /* than the failure that --expect knows */
    chk_text variant; /* "" unless a generic check failed */
    chk_variant_counts variants;
    char *replay; /* NULL unless it failed */
    /* The shrunk case, if there is a `smallest_file`. */
    chk_case smallest;
    chk_result smallest_result;
    char *smallest_file, *smallest_replay;
} cli_outcome;

typedef struct cli_driver {
    const cli_options *options;
    chk_worker worker;
    double shrinking_left; /* seconds, for the whole run */
    void *hardened;        /* the operators and dtypes that were hardened so far, as a tree of tsearch */
    void *written;         /* the paths of shrunk cases so far, as a tree of tsearch */
} cli_driver;

/* Whether that --target is the library itself. */
bool cli_is_opsmith(const char *target);

/* Whether the run writes outputs beside the inputs that it saves. */
bool cli_saves_outputs(const cli_options *options);

cli_driver cli_new_driver(const cli_options *options, const volatile sig_atomic_t *interrupted);
void cli_close_driver(cli_driver *driver);

/* Runs the case, then its variants, and shrinks what fails. False if interrupted before there was a verdict.
 * Free the outcome either way. `expected` is as cli_expected_endings gives it. */
bool cli_drive(cli_driver *driver, const cli_item *item, unsigned expected, cli_outcome *outcome);
void cli_free_outcome(cli_outcome *outcome);

#endif
