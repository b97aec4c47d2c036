/* opsmith merge: joins the reports of one run's shards, or converts the report of a whole run. */
#include <stdlib.h>
#include <string.h>

#include "check/base/files.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report_files.h"

typedef struct part {
    const char *path;
    json_object *report, *shard; /* `shard` is NULL for a whole run */
    int64_t index, count;
} part;

/* -1 if the field is no integer. */
static int64_t integer_field(json_object *object, const char *key) {
    json_object *field = json_object_object_get(object, key);
    return json_object_is_type(field, json_type_int) ? json_object_get_int64(field) : -1;
}

static json_object *cases_of(json_object *report) {
    return json_object_object_get(report, "cases");
}

static bool is_interrupted(json_object *report) {
    return json_object_get_boolean(json_object_object_get(report, "interrupted"));
}

static int read_part(const char *path, const cli_report_paths *outputs, part *read) {
    chk_text problem;
    CHK_SCOPED_TEXT char *text = chk_read_text_file(path, NULL, &problem);
    if (!text)
        return cli_refuse("%s: %s", path, problem.text);
    *read = (part){.path = path, .report = cli_read_report(path, text)};
    if (!read->report)
        return CLI_WRONG_CALL;
    if (cli_reports_write_to(outputs, path))
        return cli_refuse("%s is an input, and would be overwritten", path);
    read->shard = json_object_object_get(read->report, "shard");
    read->index = integer_field(read->shard, "index");
    read->count = integer_field(read->shard, "count");
    return CLI_SUCCESS;
}

static int check_shard(const part *each, const part *first) {
    static const struct {
        const char *key;
        bool is_of_shard;
    } shared[] = {{"count", true},   {"version", false}, {"target", false}, {"reference", false},
                  {"second", false}, {"seed", false},    {"plan", true}};
    if (!each->shard)
        return cli_refuse("%s is a whole run, not a shard, so it cannot be joined with others", each->path);
    if (each->index < 0 || each->index >= each->count)
        return cli_refuse("%s: the shard's index or count is not valid", each->path);
    if (is_interrupted(each->report))
        return cli_refuse("%s: shard %" PRId64 "/%" PRId64 " was interrupted; run it again", each->path,
                          each->index, each->count);
    for (size_t i = 0; i < CHK_LENGTH(shared); i++) {
        const char *key = shared[i].key;
        const char *wanted = chk_report_text(shared[i].is_of_shard ? first->shard : first->report, key);
        const char *found = chk_report_text(shared[i].is_of_shard ? each->shard : each->report, key);
        if (strcmp(wanted, found) != 0)
            return cli_refuse(
                "%s and %s are shards of different runs: the %s is %s in one and %s in the other",
                first->path, each->path, key, wanted, found);
    }
    return CLI_SUCCESS;
}

static int compare_indices(const void *a, const void *b) {
    const int64_t first = ((const part *)a)->index, second = ((const part *)b)->index;
    return (first > second) - (first < second);
}

/* The parts are sorted by index. */
static int check_each_is_there_once(const part *parts, int count) {
    chk_text missing = {""};
    for (int i = 0; i <= count; i++) {
        const int64_t from = i > 0 ? parts[i - 1].index + 1 : 0;
        const int64_t until = i < count ? parts[i].index : parts[0].count;
        if (until < from)
            return cli_refuse("shard %" PRId64 "/%" PRId64 " is repeated: %s and %s", until, parts[0].count,
                              parts[i - 1].path, parts[i].path);
        if (until > from)
            chk_append(&missing, "%s%" PRId64, *missing.text ? "," : "", from);
        if (until > from + 1)
            chk_append(&missing, "-%" PRId64, until - 1);
    }
    return *missing.text
               ? cli_refuse("of %" PRId64 " shards, these are missing: %s", parts[0].count, missing.text)
               : CLI_SUCCESS;
}

static int compare_orders(const void *a, const void *b) {
    const int64_t first = integer_field(*(json_object *const *)a, "order");
    const int64_t second = integer_field(*(json_object *const *)b, "order");
    return (first > second) - (first < second);
}

/* The orders may have gaps, where a target had no use for a built-in case. */
static int sort_cases(json_object *cases) {
    json_object_array_sort(cases, compare_orders);
    int64_t previous = -1;
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *entry = json_object_array_get_idx(cases, i);
        const int64_t order = integer_field(entry, "order");
        if (order <= previous)
            return cli_refuse("case %s of %s has %s", chk_report_text(entry, "id"),
                              chk_report_text(entry, "file"),
                              order < 0 ? "no order" : "the order of another case");
        previous = order;
        json_object_object_del(entry, "order");
    }
    return CLI_SUCCESS;
}

/* Makes the first part's report that of the whole run. */
static int join_cases(const part *parts, int count) {
    static const char *const of_the_machine[] = {"isa", "threads"};
    json_object *whole = parts[0].report;
    for (int i = 1; i < count; i++) {
        json_object *cases = cases_of(parts[i].report);
        for (size_t at = 0; at < json_object_array_length(cases); at++)
            chk_json_append(cases_of(whole), json_object_get(json_object_array_get_idx(cases, at)));
        chk_count_left_out(whole, chk_left_out_count(parts[i].report));
        for (size_t k = 0; k < CHK_LENGTH(of_the_machine); k++)
            if (strcmp(chk_report_text(whole, of_the_machine[k]),
                       chk_report_text(parts[i].report, of_the_machine[k])) != 0)
                json_object_object_del(whole, of_the_machine[k]);
    }
    json_object_object_del(whole, "shard");
    return sort_cases(cases_of(whole));
}

static int join_shards(part *parts, int count) {
    for (int i = 0; i < count; i++)
        if (check_shard(&parts[i], &parts[0]) != CLI_SUCCESS)
            return CLI_WRONG_CALL;
    qsort(parts, (size_t)count, sizeof *parts, compare_indices);
    return check_each_is_there_once(parts, count) == CLI_SUCCESS ? join_cases(parts, count) : CLI_WRONG_CALL;
}

static void show_summary(json_object *report, FILE *file) {
    size_t verdicts[CHK_VERDICTS] = {0}, known = 0, unexpected = 0;
    cli_failing failing = {0};
    for (size_t i = 0; i < json_object_array_length(cases_of(report)); i++) {
        json_object *entry = json_object_array_get_idx(cases_of(report), i);
        for (chk_verdict each = CHK_PASSED; each < CHK_VERDICTS; each++)
            verdicts[each] += strcmp(chk_report_text(entry, "status"), chk_verdict_name(each)) == 0;
        if (json_object_get_boolean(json_object_object_get(entry, "expected_to_fail")))
            ++*(chk_entry_is_green(entry) ? &known : &unexpected);
        if (!chk_entry_is_green(entry))
            cli_add_failing(&failing, chk_report_text(entry, "file"), integer_field(entry, "id"));
    }
    cli_put_failing(&failing, file);
    cli_free_failing(&failing);
    cli_put_counts(verdicts, known, unexpected, file);
    if (chk_left_out_count(report) > 0)
        fprintf(file, "; %" PRIu64 " built-in cases left out", chk_left_out_count(report));
    cli_end_summary(is_interrupted(report), file);
}

static int write_whole(json_object *report, const cli_report_paths *outputs) {
    const bool has_output = outputs->json || outputs->junit || outputs->html;
    if (!has_output)
        chk_write_json(report, stdout);
    if (cli_write_reports(outputs, report) != CLI_SUCCESS)
        return CLI_WRONG_CALL;
    show_summary(report, has_output && !cli_reports_write_to(outputs, "/dev/stdout") ? stdout : stderr);
    return chk_report_is_green(report) ? CLI_SUCCESS : CLI_NOT_ALL_PASSED;
}

int cli_merge(int argc, char **argv) {
    cli_report_paths outputs = {0};
    const cli_option options[] = {{"--json", cli_read_text, &outputs.json, "a file"},
                                  {"--junit", cli_read_text, &outputs.junit, "a file"},
                                  {"--html", cli_read_text, &outputs.html, "a file"},
                                  {0}};
    int count = 0, status = cli_read_arguments(argc, argv, options, &count);
    if (status != CLI_SUCCESS)
        return status;
    if (count == 0)
        return cli_refuse("merge needs the JSON reports to join; see opsmith --help");
    status = cli_check_report_paths(&outputs);
    part *parts = chk_allocate((size_t)count, sizeof *parts);
    for (int i = 0; i < count && status == CLI_SUCCESS; i++)
        status = read_part(argv[2 + i], &outputs, &parts[i]);
    if (status == CLI_SUCCESS && (count > 1 || parts[0].shard))
        status = join_shards(parts, count);
    if (status == CLI_SUCCESS)
        status = write_whole(parts[0].report, &outputs);
    for (int i = 0; i < count; i++)
        json_object_put(parts[i].report);
    free(parts);
    return status;
}
