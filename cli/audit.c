#include "check/explore/audit.h"

#include <stdlib.h>
#include <string.h>

#include "cli/case_list.h"
#include "cli/commands.h"

/* One operator's cases in one file. */
typedef struct group {
    const chk_op *op;
    const cli_item **items;
    size_t count;
} group;

static void show_ids(const group *g, const unsigned *sets, chk_weakness weakness) {
    enum {
        WIDTH = 100
    };
    int column = WIDTH;
    for (size_t i = 0; i < g->count; i++) {
        if (!(sets[i] >> weakness & 1))
            continue;
        column = column >= WIDTH ? printf("\n      ") : column + printf(",");
        column += printf("%" PRId64, g->items[i]->c->id);
    }
    printf("\n");
}

static void show_weaknesses(chk_runner *runner, const group *g) {
    static const char *const words[CHK_WEAKNESSES] = {"the result is the input, so a plain copy passes",
                                                      "the result is constant", "the result is empty",
                                                      "the result is 99% or more NaN"};
    unsigned *sets = chk_allocate(g->count, sizeof *sets);
    size_t counts[CHK_WEAKNESSES] = {0}, weak = 0;
    for (size_t i = 0; i < g->count; i++) {
        sets[i] = chk_find_weaknesses(runner, g->items[i]->c);
        weak += sets[i] != 0;
        for (int w = 0; w < CHK_WEAKNESSES; w++)
            counts[w] += sets[i] >> w & 1;
    }
    printf("  Weak cases: %zu\n", weak);
    for (chk_weakness w = 0; w < CHK_WEAKNESSES; w++) {
        if (counts[w] > 0) {
            printf("    %zu in which %s:", counts[w], words[w]);
            show_ids(g, sets, w);
        }
    }
    free(sets);
}

static void show_gaps(const group *g) {
    static const char *const words[CHK_FEATURES] = {"an empty tensor",
                                                    "an odd number of elements above 64",
                                                    "strided inputs",
                                                    "inputs of different shapes",
                                                    "in place",
                                                    "an expected error",
                                                    "more than 2^31 elements"};
    enum {
        HIGHEST_RANK = 8
    };
    uint64_t dtypes = osm_param_dtypes(chk_main_param(osm_op_find(g->op->name)));
    unsigned ranks = 0, features = chk_possible_features(g->op);
    for (size_t i = 0; i < g->count; i++) {
        const osm_tensor *tensor = chk_main_tensor(g->items[i]->c);
        features &= ~chk_find_features(g->items[i]->c);
        if (tensor && !g->items[i]->c->expects_error) {
            dtypes &= ~((uint64_t)1 << tensor->dtype);
            ranks |= 1U << tensor->rank;
        }
    }
    chk_text lists[3] = {0};
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        if (dtypes >> dtype & 1)
            chk_append(&lists[0], ", %s", osm_dtype_name(dtype));
    for (int rank = g->op->min_rank; rank <= HIGHEST_RANK; rank++)
        if (!(ranks >> rank & 1))
            chk_append(&lists[1], ", %d", rank);
    for (int feature = 0; feature < CHK_FEATURES; feature++)
        if (features >> feature & 1)
            chk_append(&lists[2], ", %s", words[feature]);
    static const char *const headings[] = {"Dtypes", "Ranks", "Shapes and calls"};
    for (size_t i = 0; i < CHK_LENGTH(headings); i++)
        printf("  %s not covered: %s\n", headings[i], *lists[i].text ? lists[i].text + strlen(", ") : "none");
}

static int smallest_first(const void *a_pointer, const void *b_pointer) {
    const cli_item *a = *(const cli_item *const *)a_pointer, *b = *(const cli_item *const *)b_pointer;
    return a->elements != b->elements ? (a->elements > b->elements ? 1 : -1) : (a > b) - (a < b);
}

static void show_score(chk_runner *runner, group *g, bool harden) {
    qsort(g->items, g->count, sizeof(const cli_item *), smallest_first);
    size_t small = 0;
    while (small < g->count && g->items[small]->elements <= CHK_AUDITED_ELEMENTS)
        small++;
    int tried = 0, caught = 0;
    const chk_mutant *mutant = NULL;
    puts("  Wrong kernels:");
    for (size_t m = 0; (mutant = chk_mutant_at(m)); m++) {
        if (!chk_mutant_applies(mutant, g->op))
            continue;
        size_t i = 0;
        while (i < small && !chk_catches(runner, g->items[i]->c, harden, mutant))
            i++;
        printf("    %s  %s", i < small ? "caught" : "MISSED", chk_mutant_name(mutant));
        if (i < small)
            printf(" (#%" PRId64 ")", g->items[i]->c->id);
        printf("\n");
        tried++;
        caught += i < small;
    }
    printf("  Score: %d of %d wrong kernels caught\n", caught, tried);
    if (small < g->count)
        printf("  %zu cases have more than 2^22 elements: they were cut down to be looked at, and left out "
               "of the score.\n",
               g->count - small);
}

static void audit_file(const cli_options *options, const cli_item *items, size_t count) {
    chk_runner runner = {.seed = (uint64_t)options->seed};
    group g = {.items = chk_allocate(count, sizeof(const cli_item *))};
    const chk_op **ops = chk_allocate(count, sizeof(const chk_op *));
    chk_text heading, reason, first_reason = {""};
    size_t unsupported = 0;
    for (size_t i = 0; i < count; i++) {
        chk_binding binding;
        ops[i] = chk_bind(items[i].c, 0, &binding, &reason) ? binding.call.reference : NULL;
        if (!ops[i] && unsupported++ == 0)
            first_reason = reason;
    }
    for (size_t o = 0; (g.op = chk_op_at(o)); o++) {
        g.count = 0;
        for (size_t i = 0; i < count; i++)
            if (ops[i] == g.op)
                g.items[g.count++] = &items[i];
        if (g.count == 0)
            continue;
        chk_say(&heading, "%s: %zu cases of %s", items->source, g.count, g.op->name);
        puts(heading.text);
        show_weaknesses(&runner, &g);
        show_gaps(&g);
        show_score(&runner, &g, options->harden || !items->path);
        cli_flush_stdout();
    }
    chk_say(&heading, "%s: %zu cases cannot be audited; the first because %s", items->source, unsupported,
            first_reason.text);
    if (unsupported > 0)
        puts(heading.text);
    chk_close_runner(&runner);
    free(ops);
    free(g.items);
}

int cli_audit(int argc, char **argv) {
    cli_options options;
    cli_case_list list = {0};
    int status = cli_parse_options(argc, argv, &options);
    if (status == CLI_SUCCESS)
        status = cli_load_case_list(&options, &list);
    for (size_t first = 0, end = 0; status == CLI_SUCCESS && first < list.count; first = end) {
        while (end < list.count && list.items[end].path == list.items[first].path)
            end++;
        audit_file(&options, &list.items[first], end - first);
    }
    if (status == CLI_SUCCESS && list.count == 0) {
        puts("There is no case to audit: the files hold none, or the filters left none.");
        status = CLI_NOT_ALL_PASSED;
    }
    cli_free_case_list(&list);
    cli_free_options(&options);
    return status;
}
