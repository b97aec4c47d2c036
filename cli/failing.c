#include "cli/failing.h"

#include <stdlib.h>
#include <string.h>

void cli_add_failing(cli_failing *failing, const char *source, int64_t id) {
    for (int i = 0; i < CLI_MOST_FAILING_FILES; i++) {
        if (!failing->sources[i] || strcmp(failing->sources[i], source) == 0) {
            failing->sources[i] = source;
            cli_add_ids(&failing->ids[i], id, id);
            return;
        }
    }
    failing->elsewhere++;
}

void cli_put_failing(cli_failing *failing, FILE *file) {
    for (int i = 0; i < CLI_MOST_FAILING_FILES && failing->sources[i]; i++) {
        chk_text source;
        chk_say(&source, "%s", failing->sources[i]);
        fprintf(file, "Failing ids in %s: %s\n", source.text, cli_ids_text(&failing->ids[i]).text);
    }
    if (failing->elsewhere > 0)
        fprintf(file, "Failing cases in other files: %zu\n", failing->elsewhere);
}

void cli_free_failing(cli_failing *failing) {
    for (int i = 0; i < CLI_MOST_FAILING_FILES; i++)
        free(failing->ids[i].ranges);
}
