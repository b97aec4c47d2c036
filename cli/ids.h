/* Sets of case ids. */
#ifndef CLI_IDS_H
#define CLI_IDS_H

#include "cli/arguments.h"

typedef struct cli_id_range {
    int64_t first, last;
} cli_id_range;

/* Zero it to start, and free `ranges`. */
typedef struct cli_ids {
    cli_id_range *ranges;
    size_t count, capacity;
    bool given, sorted;
} cli_ids;

void cli_add_ids(cli_ids *ids, int64_t first, int64_t last);
bool cli_has_id(cli_ids *ids, int64_t id);

/* As cli_read_ids takes them. A long list is cut between items, and ends like " and 12 more". */
chk_text cli_ids_text(cli_ids *ids);

cli_read_fn cli_read_ids;      /* 3,7,10-19 */
cli_read_fn cli_read_json_ids; /* ATK's [3, 7, [10, 20]], or a file that holds that */

#endif
