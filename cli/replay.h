/* Shell commands that run one case again. Free the results. */
#ifndef CLI_REPLAY_H
#define CLI_REPLAY_H

#include "cli/options.h"

/* As these options ran it. `file` is NULL for the built-in suite. */
char *cli_replay_command(const cli_options *options, const char *file, int64_t id);

/* For a shrunk case, whose file holds its seed, its standard and the variant that failed. */
char *cli_replay_shrunk(const cli_options *options, const char *file);

#endif
