/* What a run prints. A terminal gets a progress bar and only the cases that need attention; a pipe gets a
 * line for every case, unless the run is quiet. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "cli/failing.h"
#include "cli/repeats.h"

typedef struct cli_console {
    const cli_options *options;
    bool quiet, shows_bar, shows_times;
    size_t cases, finished, verdicts[CHK_VERDICTS], left_out, failed_as_expected, passed_unexpectedly;
    double weight, finished_weight, checked;
    double started_at, drawn_at;
    int quarters_told;
    uint64_t max_ulp;
    size_t passed_by_zeros;
    chk_variant_counts variants;
    cli_failing failing;
    cli_repeats repeats;
} cli_console;

void cli_open_console(cli_console *console, const cli_case_list *list, const cli_options *options);
void cli_close_console(cli_console *console);
void cli_show_start(cli_console *console, const cli_item *item);
void cli_show_outcome(cli_console *console, const cli_item *item, const cli_outcome *outcome);
void cli_erase_bar(const cli_console *console);
void cli_show_summary(cli_console *console, bool lists);

/* The reference as a report names it, or "" for the checker's own. */
const char *cli_reference_name(const cli_options *options);

/* "3 passed, 1 failed, 0 skipped", and the rarer counts that are not 0. No newline follows. */
void cli_put_counts(const size_t verdicts[CHK_VERDICTS], size_t known, size_t unexpected, FILE *file);

/* Ends that line, which is all that some readers see. */
void cli_end_summary(bool interrupted, FILE *file);

/* Whether every case finished, at least one ran, and each did as expected. */
bool cli_is_green(const cli_console *console);

/* "masked_select(fp32[2,3], bool[3])" */
chk_text cli_call_text(const chk_case *c);

#endif
