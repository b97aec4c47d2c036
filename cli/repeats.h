/* Recognising failures that shrink to the same case. */
#ifndef CLI_REPEATS_H
#define CLI_REPEATS_H

#include "cli/outcome.h"

/* Zero it to start. It keeps pointers to the items that it is given. */
typedef struct cli_repeats {
    void *tree; /* of tsearch */
} cli_repeats;

/* The first item whose shrunk case had the same call, standard, verdict and fault, whatever its data. That is
 * `item` itself if there was none before, or if it was not shrunk. */
const cli_item *cli_first_alike(cli_repeats *repeats, const cli_item *item, const cli_outcome *outcome);
void cli_free_repeats(cli_repeats *repeats);

#endif
