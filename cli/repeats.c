#include "cli/repeats.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "check/atk/write_case.h"

typedef struct sighting {
    char *key;
    const cli_item *item;
} sighting;

static int by_key(const void *a, const void *b) {
    return strcmp(((const sighting *)a)->key, ((const sighting *)b)->key);
}

static void free_sighting(void *each) {
    free(((sighting *)each)->key);
    free(each);
}

/* The text of a case that has only the call and the standard, and borrows its strings. */
static char *key_of(const chk_case *c, const chk_result *result) {
    const chk_case call = {.op_name = c->op_name,
                           .unknown_standard = c->unknown_standard,
                           .standard = c->standard,
                           .has_default_standard = c->has_default_standard,
                           .ulps = c->ulps,
                           .options = c->options,
                           .args = chk_allocate((size_t)c->arg_count, sizeof *c->args),
                           .arg_count = c->arg_count,
                           .changed_arg = c->changed_arg,
                           .backward = c->backward,
                           .is_outside = c->is_outside};
    for (int a = 0; a < c->arg_count; a++) {
        call.args[a] = c->args[a];
        if (c->args[a].kind == CHK_TENSOR)
            call.args[a].data = (chk_data){CHK_UNIFORM};
    }
    CHK_SCOPED_TEXT char *text = chk_case_file_text(&call);
    free(call.args);
    return chk_format("%s %s %s", chk_verdict_name(result->verdict),
                      result->verdict == CHK_FAILED ? chk_fault_name(result->fault) : "", text);
}

const cli_item *cli_first_alike(cli_repeats *repeats, const cli_item *item, const cli_outcome *outcome) {
    if (!outcome->smallest_file)
        return item;
    sighting *latest = chk_allocate(1, sizeof *latest);
    *latest = (sighting){key_of(&outcome->smallest, &outcome->smallest_result), item};
    const sighting *first = *(sighting **)chk_allocated(tsearch(latest, &repeats->tree, by_key));
    if (first != latest)
        free_sighting(latest);
    return first->item;
}

void cli_free_repeats(cli_repeats *repeats) {
    tdestroy(repeats->tree, free_sighting);
}
