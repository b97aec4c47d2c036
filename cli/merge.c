#include "cli/commands.h"

int cli_merge(int argc, char **argv) {
    return cli_refuse("%s is not built yet", argv[argc > 1]);
}
