/* The known failures that --expect names. */
#ifndef CLI_EXPECTATIONS_H
#define CLI_EXPECTATIONS_H

#include "cli/ids.h"

typedef struct cli_expectations {
    struct cli_expected_file {
        char *name; /* "" stands for every file */
        cli_ids ids;
    } * files;
    size_t count;
} cli_expectations;

/* Returns the exit status. Free the expectations either way. */
int cli_read_expectations(const char *path, cli_expectations *expectations);
void cli_free_expectations(cli_expectations *expectations);

bool cli_is_expected(cli_expectations *expectations, const char *source, int64_t id);

#endif
