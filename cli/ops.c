/* opsmith ops */
#include <string.h>

#include "check/reference/catalog.h"
#include "cli/commands.h"
#include "cli/describe.h"

int cli_ops(int argc, char **argv) {
    if (argc > 3)
        return cli_refuse("ops takes one operator at most");
    if (argc == 2) {
        cli_list_operators();
    } else if (strcmp(argv[2], "--markdown") == 0) {
        cli_print_reference_page();
    } else {
        bool in_place = false;
        const chk_op *match = chk_op_matching(argv[2], &in_place);
        if (!match)
            return cli_refuse("there is no operator \"%s\"; opsmith ops lists them", argv[2]);
        cli_describe_operator(osm_op_find(match->name));
    }
    return CLI_SUCCESS;
}
