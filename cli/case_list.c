#include "cli/case_list.h"

#include <stdlib.h>
#include <string.h>

#include "check/atk/case_file.h"
#include "check/atk/write_case.h"
#include "check/base/checksum.h"
#include "check/reference/bind.h"
#include "check/suite/suite.h"
#include "cli/commands.h"

static bool is_wanted(cli_options *options, const chk_case *c, int64_t index) {
    if (index < options->start || index >= options->end || cli_has_id(&options->black_list, c->id) ||
        (options->ids.given && !cli_has_id(&options->ids, c->id)) ||
        (options->white_list.given && !cli_has_id(&options->white_list, c->id)) ||
        (options->op && strcmp(options->op, chk_op_name(c)) != 0))
        return false;
    const osm_tensor *tensor = options->dtypes != 0 ? chk_main_tensor(c) : NULL;
    return options->dtypes == 0 || (tensor && (options->dtypes >> tensor->dtype & 1));
}

static void add_wanted(cli_options *options, const char *path, chk_cases *cases, cli_case_list *list) {
    chk_standard standard = CHK_MD5;
    uint64_t ulps = 0;
    const bool overrides = options->standard && chk_standard_named(options->standard, &standard, &ulps);
    list->items = chk_resize(list->items, list->count + cases->count, sizeof *list->items);
    for (size_t i = 0; i < cases->count; i++) {
        chk_case *c = &cases->items[i];
        if (overrides)
            chk_set_standard(c, standard, ulps);
        c->repeats |= options->task == CLI_DETERMINISM;
        if (!is_wanted(options, c, (int64_t)i))
            continue;
        const int64_t elements = chk_case_elements(c);
        if (elements <= options->max_elements)
            list->items[list->count++] = (cli_item){path, path ? path : "built-in", c, elements};
    }
}

/* Each case is taken with the chance that leaves all subsets equally likely. The seed decides, so shards
 * agree. */
static void draw(cli_case_list *list, uint64_t wanted, int64_t seed) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (chk_digest(0, (uint64_t[]){(uint64_t)seed, i, i}, 3 * sizeof(uint64_t)) % (list->count - i) <
            wanted - kept)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* Paths are left out, since each machine may keep the files elsewhere. */
static uint64_t plan_of(const cli_options *options, const cli_case_list *list) {
    const int64_t settings[] = {options->seed, options->harden + 2 * options->as_written, options->task,
                                options->list};
    uint64_t hash = chk_digest(0, settings, sizeof settings);
    for (size_t i = 0; i < list->count; i++) {
        CHK_SCOPED_TEXT char *text = chk_case_file_text(list->items[i].c);
        hash = chk_digest(hash, text, strlen(text));
    }
    return hash;
}

static int by_order(const void *a_pointer, const void *b_pointer) {
    const cli_item *a = a_pointer, *b = b_pointer;
    return (a->order > b->order) - (a->order < b->order);
}

static int costliest_first(const void *a_pointer, const void *b_pointer) {
    const cli_item *a = a_pointer, *b = b_pointer;
    return a->elements == b->elements ? by_order(a, b) : a->elements < b->elements ? 1 : -1;
}

/* Deals the costliest cases first, each to the shard that has least. */
static void keep_shard(cli_case_list *list, cli_shard shard) {
    double *loads = chk_allocate((size_t)shard.count, sizeof *loads);
    size_t kept = 0;
    qsort(list->items, list->count, sizeof *list->items, costliest_first);
    for (size_t i = 0; i < list->count; i++) {
        int64_t lightest = 0;
        for (int64_t each = 1; each < shard.count; each++)
            lightest = loads[each] < loads[lightest] ? each : lightest;
        loads[lightest] += cli_cost(&list->items[i]);
        if (lightest == shard.index)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    qsort(list->items, list->count, sizeof *list->items, by_order);
    free(loads);
}

int cli_load_case_list(cli_options *options, cli_case_list *list) {
    int status = CLI_SUCCESS;
    const chk_python_parts parts = cli_python_parts(options);
    *list = (cli_case_list){.file_count = (size_t)chk_max(options->file_count, 1)};
    list->files = chk_allocate(list->file_count, sizeof *list->files);
    for (size_t i = 0; i < list->file_count; i++) {
        const char *path = options->file_count > 0 ? options->files[i] : NULL;
        chk_text problem;
        bool read = true;
        list->files[i].are_outside = chk_has_outside_reference(&parts);
        if (!path)
            (strcmp(options->command, "bench") == 0 ? chk_build_timed_suite
                                                    : chk_build_suite)(&list->files[i]);
        else
            read = chk_read_case_file(path, &list->files[i], &problem);
        cli_warn(path, &list->files[i].warnings);
        if (!read)
            status = cli_refuse("%s: %s", path, problem.text);
        add_wanted(options, path, &list->files[i], list);
    }
    if (options->drawn >= 0)
        draw(list, (uint64_t)options->drawn, options->seed);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].order = i;
    if (options->shard.count > 0) {
        list->plan = plan_of(options, list);
        keep_shard(list, options->shard);
    }
    return status;
}

void cli_free_case_list(cli_case_list *list) {
    for (size_t i = 0; i < list->file_count; i++)
        chk_free_cases(&list->files[i]);
    free(list->files);
    free(list->items);
}

char *cli_case_folder(const char *parent, const cli_item *item) {
    const char *slash = strrchr(item->source, '/'), *name = slash ? slash + 1 : item->source;
    const char *dot = strrchr(name + strspn(name, "."), '.');
    return chk_format("%s/%.*s/%" PRId64, parent, (int)(dot ? (size_t)(dot - name) : strlen(name)), name,
                      item->c->id);
}
