/* The cases that a command was asked for: every file read, and the filters applied. */
#ifndef CLI_AGENDA_H
#define CLI_AGENDA_H

#include "check/case/case.h"
#include "cli/options.h"

typedef struct cli_item {
    const char *path;   /* NULL for the built-in suite */
    const char *source; /* the path, or "built-in" */
    const chk_case *c;
    int64_t elements;
    size_t order; /* among the cases of all shards */
} cli_item;

typedef struct cli_agenda {
    chk_cases *files;
    size_t file_count;
    cli_item *items;
    size_t count;
    uint64_t plan; /* the same for every shard of one run */
} cli_agenda;

/* Returns the exit status, having named each unreadable file. Free the agenda either way. */
int cli_load_agenda(cli_options *options, cli_agenda *agenda);
void cli_free_agenda(cli_agenda *agenda);

/* A case costs its elements, and about this many more for being a case. */
static inline double cli_cost(const cli_item *item) {
    return (double)item->elements + 20000;
}

/* <parent>/<file stem>/<id>. Free it. */
char *cli_case_folder(const char *parent, const cli_item *item);

#endif
