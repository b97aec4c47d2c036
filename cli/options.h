/* The options of the commands that take case files. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "check/python/host.h"
#include "cli/ids.h"
#include "cli/report_files.h"

enum {
    CLI_DEFAULT_TIMEOUT = 600
};

typedef enum cli_task {
    CLI_ACCURACY,
    CLI_DETERMINISM,
    CLI_PERFORMANCE
} cli_task;

typedef struct cli_shard {
    int64_t index, count; /* a count of 0 means no sharding */
} cli_shard;

typedef struct cli_options {
    const char *program, *command;
    char **files;
    int file_count;

    /* Which cases. */
    cli_ids ids, white_list, black_list;
    int64_t start, end, max_elements, drawn; /* `drawn` is -1 for all */
    uint64_t dtypes;                         /* 0 for all */
    const char *op;
    cli_shard shard;

    /* How they run. */
    cli_texts plugins;
    const char *reference, *second, *target, *standard, *expect, *save, *failures;
    int64_t device, seed;
    double timeout;
    cli_task task;
    bool list, harden, as_written, no_shrink, quiet;
    cli_report_paths reports;
} cli_options;

/* For run, bench and audit. Returns the exit status, having explained any but CLI_SUCCESS. Free the options
 * either way. */
int cli_parse_options(int argc, char **argv, cli_options *options);
void cli_free_options(cli_options *options);

/* Whether variants are tried: always on a foreign kernel, unless its cases are to run as written. */
bool cli_hardens(const cli_options *options);

chk_python_parts cli_python_parts(const cli_options *options);

#endif
