/* The ids of the cases that fail a run, by file, for its summary. */
#ifndef CLI_FAILING_H
#define CLI_FAILING_H

#include "cli/ids.h"

enum {
    CLI_MOST_FAILING_FILES = 20
};

/* Zero it to start. It keeps the `source` pointers that it is given. */
typedef struct cli_failing {
    const char *sources[CLI_MOST_FAILING_FILES];
    cli_ids ids[CLI_MOST_FAILING_FILES];
    size_t elsewhere; /* cases of further files */
} cli_failing;

void cli_add_failing(cli_failing *failing, const char *source, int64_t id);

/* Whole lines, and none if nothing was added. */
void cli_put_failing(cli_failing *failing, FILE *file);
void cli_free_failing(cli_failing *failing);

#endif
