#include "check/explore/audit.h"

#include <stdlib.h>
#include <string.h>

#include "cli/case_list.h"
#include "cli/commands.h"

typedef struct surveyed {
    const cli_item *item; /* NULL once it is in a group, or if it cannot be audited */
    chk_survey survey;
} surveyed;

/* One operator's cases in one file. */
typedef struct group {
    chk_subject subject;
    surveyed *cases;
    size_t count;
} group;

static void show_ids(const group *g, chk_weakness weakness) {
    enum {
        WIDTH = 100
    };
    int column = WIDTH;
    for (size_t i = 0; i < g->count; i++) {
        if (!(g->cases[i].survey.weaknesses >> weakness & 1))
            continue;
        column = column >= WIDTH ? printf("\n      ") : column + printf(",");
        column += printf("%" PRId64, g->cases[i].item->c->id);
    }
    printf("\n");
}

static void show_weaknesses(const group *g) {
    static const char *const words[CHK_WEAKNESSES] = {"the result is the input, so a plain copy passes",
                                                      "the result is constant", "the result is empty",
                                                      "the result is 99% or more NaN"};
    size_t counts[CHK_WEAKNESSES] = {0}, weak = 0;
    for (size_t i = 0; i < g->count; i++) {
        const unsigned set = g->cases[i].survey.weaknesses;
        weak += set != 0;
        for (int w = 0; w < CHK_WEAKNESSES; w++)
            counts[w] += set >> w & 1;
    }
    printf("  Weak cases: %zu\n", weak);
    for (chk_weakness w = 0; w < CHK_WEAKNESSES; w++) {
        if (counts[w] > 0) {
            printf("    %zu in which %s:", counts[w], words[w]);
            show_ids(g, w);
        }
    }
}

/* Nothing declares an outside operator's, so they are the usual ones of each kind that its cases have. */
static uint64_t possible_dtypes(const group *g) {
    static const osm_dtype usual[] = {OSM_INT8, OSM_UINT8, OSM_INT32, OSM_INT64,
                                      OSM_FP16, OSM_BF16,  OSM_FP32};
    if (g->subject.op)
        return osm_param_dtypes(chk_main_param(osm_op_find(g->subject.op->name)));
    uint64_t dtypes = 0;
    for (size_t i = 0; i < g->count; i++) {
        const osm_tensor *tensor = chk_main_tensor(g->cases[i].item->c);
        for (size_t d = 0; tensor && d < CHK_LENGTH(usual); d++)
            dtypes |= (uint64_t)(chk_kind_of(usual[d]) == chk_kind_of(tensor->dtype)) << usual[d];
    }
    return dtypes;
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
    const chk_op *op = g->subject.op;
    uint64_t dtypes = possible_dtypes(g);
    unsigned ranks = 0, features = chk_possible_features(op);
    for (size_t i = 0; i < g->count; i++) {
        const chk_case *c = g->cases[i].item->c;
        const osm_tensor *tensor = chk_main_tensor(c);
        features &= ~chk_find_features(c);
        if (tensor && !c->expects_error) {
            dtypes &= ~((uint64_t)1 << tensor->dtype);
            ranks |= 1U << tensor->rank;
        }
    }
    chk_text lists[3] = {0};
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++)
        if (dtypes >> dtype & 1)
            chk_append(&lists[0], ", %s", osm_dtype_name(dtype));
    for (int rank = op ? op->min_rank : 0; rank <= HIGHEST_RANK; rank++)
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
    const cli_item *a = ((const surveyed *)a_pointer)->item, *b = ((const surveyed *)b_pointer)->item;
    return a->elements != b->elements ? (a->elements > b->elements ? 1 : -1) : (a > b) - (a < b);
}

/* One of the first `count` cases that fails the mutant, or NULL. Variants cost far more, so they come
 * last. */
static const chk_case *find_catcher(chk_worker *worker, const group *g, size_t count, bool harden,
                                    const chk_mutant *mutant) {
    for (int pass = 0; pass <= harden; pass++)
        for (size_t i = 0; i < count; i++)
            if (chk_catches(worker, g->cases[i].item->c, pass == 1, mutant))
                return g->cases[i].item->c;
    return NULL;
}

static void show_score(chk_worker *worker, group *g, bool harden) {
    qsort(g->cases, g->count, sizeof *g->cases, smallest_first);
    size_t small = 0;
    while (small < g->count && g->cases[small].item->elements <= CHK_AUDITED_ELEMENTS)
        small++;
    int tried = 0, caught = 0;
    const chk_mutant *mutant = NULL;
    puts("  Wrong kernels:");
    for (size_t m = 0; (mutant = chk_mutant_at(m)); m++) {
        if (!chk_mutant_applies(mutant, &g->subject))
            continue;
        cli_flush_stdout();
        const chk_case *catcher = find_catcher(worker, g, small, harden, mutant);
        printf("    %s  %s", catcher ? "caught" : "MISSED", chk_mutant_name(mutant));
        if (catcher)
            printf(" (#%" PRId64 ")", catcher->id);
        printf("\n");
        tried++;
        caught += catcher != NULL;
    }
    printf("  Score: %d of %d wrong kernels caught\n", caught, tried);
    if (small < g->count)
        printf("  %zu cases have more than 2^22 elements: they were cut down to be looked at, and left out "
               "of the score.\n",
               g->count - small);
}

/* Moves the cases of the first one's operator to the group. */
static void gather(surveyed *cases, size_t count, group *g) {
    const chk_case *first = cases->item->c;
    bool in_place = false;
    g->subject = (chk_subject){first->is_outside ? NULL : chk_op_matching(first->op_name, &in_place)};
    g->count = 0;
    for (surveyed *each = cases; each < cases + count; each++) {
        if (!each->item || strcmp(chk_op_name(each->item->c), chk_op_name(first)) != 0)
            continue;
        const chk_case *c = each->item->c;
        g->subject.result_dtypes |= each->survey.result_dtypes;
        for (int a = chk_next_tensor(c, -1); a >= 0; a = chk_next_tensor(c, a))
            g->subject.has_gradients |= chk_is_floating(c->args[a].layout.dtype);
        g->cases[g->count++] = *each;
        each->item = NULL;
    }
}

static void audit_file(chk_worker *worker, bool harden, const cli_item *items, size_t count) {
    surveyed *cases = chk_allocate(count, sizeof *cases);
    group g = {.cases = chk_allocate(count, sizeof *g.cases)};
    chk_text heading, reason, first_reason = {""};
    size_t unsupported = 0;
    for (size_t i = 0; i < count; i++) {
        if (chk_survey_case(worker, items[i].c, &cases[i].survey, &reason))
            cases[i].item = &items[i];
        else if (unsupported++ == 0)
            first_reason = reason;
    }
    for (size_t i = 0; i < count; i++) {
        if (!cases[i].item)
            continue;
        gather(&cases[i], count - i, &g);
        chk_say(&heading, "%s: %zu cases of %s", items->source, g.count, chk_op_name(items[i].c));
        puts(heading.text);
        show_weaknesses(&g);
        show_gaps(&g);
        show_score(worker, &g, harden);
        cli_flush_stdout();
    }
    chk_say(&heading, "%s: %zu cases cannot be audited; the first because %s", items->source, unsupported,
            first_reason.text);
    if (unsupported > 0)
        puts(heading.text);
    free(cases);
    free(g.cases);
}

static int audit_files(const cli_options *options, const cli_case_list *list) {
    static const sig_atomic_t never =
        0; /* nothing is left to write, so a signal may simply end the command */
    chk_worker worker = {.host = {cli_python_parts(options)},
                         .seed = (uint64_t)options->seed,
                         .as_written = options->as_written,
                         .timeout = options->timeout,
                         .interrupted = &never};
    chk_text problem;
    if (!chk_start_worker(&worker, &problem))
        return cli_refuse("%s", problem.text);
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->items[end].path == list->items[first].path)
            end++;
        audit_file(&worker, options->harden || !options->as_written, &list->items[first], end - first);
    }
    chk_stop_worker(&worker);
    return CLI_SUCCESS;
}

int cli_audit(int argc, char **argv) {
    cli_options options;
    cli_case_list list = {0};
    int status = cli_parse_options(argc, argv, &options);
    if (status == CLI_SUCCESS)
        status = cli_load_case_list(&options, &list);
    if (status == CLI_SUCCESS)
        status = audit_files(&options, &list);
    if (status == CLI_SUCCESS && list.count == 0) {
        puts("There is no case to audit: the files hold none, or the filters left none.");
        status = CLI_NOT_ALL_PASSED;
    }
    cli_free_case_list(&list);
    cli_free_options(&options);
    return status;
}
