/* The subcommands. Each takes the whole command line, with its own name as argv[1], and returns the exit
 * status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/streams.h"

enum {
    CLI_SUCCESS = 0,
    CLI_NOT_ALL_PASSED = 1,
    CLI_WRONG_CALL = 2
};

int cli_run(int argc, char **argv); /* also `bench` */
int cli_audit(int argc, char **argv);
int cli_gen(int argc, char **argv);
int cli_merge(int argc, char **argv);
int cli_npu(int argc, char **argv);
int cli_ops(int argc, char **argv);
int cli_info(int argc, char **argv);

#endif
