/* The known failures that --expect names. */
#ifndef CLI_EXPECTATIONS_H
#define CLI_EXPECTATIONS_H

#include "check/run/result.h"
#include "cli/ids.h"

/* The ways of not passing that an expectation tells apart. */
typedef enum cli_ending {
    CLI_WRONG = 1,
    CLI_NOT_RUN = 2, /* unsupported or skipped */
    CLI_HARMFUL = 4, /* a stray write, a device error or a broken call */
    CLI_CRASH = 8,
    CLI_TIME_OUT = 16
} cli_ending;

cli_ending cli_ending_of(const chk_result *result);

typedef struct cli_expectations {
    struct cli_expected_file {
        char *name; /* "" stands for every file */
        unsigned endings;
        cli_ids ids;
    } * files;
    size_t count;
} cli_expectations;

/* Returns the exit status. Free the expectations either way. */
int cli_read_expectations(const char *path, cli_expectations *expectations);
void cli_free_expectations(cli_expectations *expectations);

/* All that are accepted of that case, or 0 if it is to pass. */
unsigned cli_expected_endings(cli_expectations *expectations, const char *source, int64_t id);

#endif
