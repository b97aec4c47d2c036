/* The options of the commands that take case files. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "check/util.h"

typedef struct cli_id_range {
    int64_t first, last;
} cli_id_range;

typedef struct cli_options {
    const char *program;
    bool benchmarks; /* `bench`, not `run` */
    char **files;
    int file_count;
    cli_id_range *ids; /* none means every id */
    size_t id_count;
    int64_t max_elements;
    uint64_t seed;
    bool list;
    const char *json, *save, *target;
} cli_options;

/* Returns the exit status, having explained any but CLI_SUCCESS. Free the options either way. */
int cli_parse_options(int argc, char **argv, cli_options *options);
void cli_free_options(cli_options *options);

/* A shell command that runs one case again as these options did. `file` is NULL for the built-in suite. */
char *cli_replay_command(const cli_options *options, const char *file, int64_t id);

#endif
