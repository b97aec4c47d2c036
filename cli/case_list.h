/* The cases that a command was asked for: every file read, and the filters applied. */
#ifndef CLI_CASE_LIST_H
#define CLI_CASE_LIST_H

#include "check/case/case.h"
#include "cli/options.h"

typedef struct cli_item {
    const char *path;   /* NULL for the built-in suite */
    const char *source; /* the path, or "built-in" */
    const chk_case *c;
    int64_t elements;
    size_t order; /* among the cases of all shards */
} cli_item;

typedef struct cli_case_list {
    chk_cases *files;
    size_t file_count;
    cli_item *items;
    size_t count;
    uint64_t plan; /* the same for every shard of one run */
} cli_case_list;

/* Returns the exit status, having named each unreadable file. Free the list either way. */
int cli_load_case_list(cli_options *options, cli_case_list *list);
void cli_free_case_list(cli_case_list *list);

/* A case costs its elements, and about this many more for being a case. */
static inline double cli_cost(const cli_item *item) {
    return (double)item->elements + 20000;
}

/* <parent>/<file stem>/<id>. Free it. */
char *cli_case_folder(const char *parent, const cli_item *item);

#endif
