#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "check/target/target.h"
#include "cli/commands.h"

enum {
    MAX_SHARDS = 4096
};

static bool read_target(const char *value, void *destination) {
    return cli_read_text(value, destination) && chk_is_target_name(value);
}

static bool read_reference(const char *value, void *destination) {
    return cli_read_text(value, destination) && (strcmp(value, "torch") == 0 || strchr(value, ':'));
}

static bool read_second(const char *value, void *destination) {
    return cli_read_text(value, destination) && chk_is_python_target(value);
}

static bool read_operator(const char *value, void *destination) {
    bool in_place = false;
    const chk_op *op = chk_op_matching(value, &in_place);
    return cli_read_text(op ? op->name : value, destination);
}

static bool read_standard(const char *value, void *destination) {
    chk_standard standard = CHK_MD5;
    uint64_t ulps = 0;
    return cli_read_text(value, destination) && chk_standard_named(value, &standard, &ulps);
}

static bool read_device(const char *value, void *destination) {
    return cli_read_amount(value, destination) && *(int64_t *)destination <= INT32_MAX;
}

static bool read_seconds(const char *value, void *destination) {
    char *end = NULL;
    const double seconds = *(double *)destination = strtod(value, &end);
    return end != value && *end == '\0' && seconds >= 0;
}

static bool read_shard(const char *value, void *destination) {
    cli_shard *shard = destination;
    return cli_take_integer(&value, &shard->index) && cli_take_char(&value, '/') &&
           cli_take_integer(&value, &shard->count) && *value == '\0' && shard->index >= 0 &&
           shard->index < shard->count && shard->count <= MAX_SHARDS;
}

static bool read_task(const char *value, void *destination) {
    static const char *const names[] = {[CLI_ACCURACY] = "accuracy",
                                        [CLI_DETERMINISM] = "accuracy_dc",
                                        [CLI_PERFORMANCE] = "performance_e2e"};
    cli_task *task = destination;
    for (*task = CLI_ACCURACY; *task < CHK_LENGTH(names); ++*task)
        if (strcmp(value, names[*task]) == 0)
            return true;
    *task = CLI_ACCURACY; /* ATK's "run" only makes the calls, and here no call goes unjudged */
    return strcmp(value, "run") == 0;
}

static int check_together(const cli_options *o) {
    const chk_python_parts parts = cli_python_parts(o);
    if (chk_has_outside_reference(&parts) && o->file_count == 0)
        return cli_refuse(
            "the built-in suite has its own references; -p, --reference and executor: need case files");
    if (o->second && !chk_has_outside_reference(&parts))
        return cli_refuse(
            "--second is for the double benchmark, whose reference -p or --reference must name");
    bool in_place = false;
    if (o->op && !chk_op_matching(o->op, &in_place) && !chk_has_outside_reference(&parts))
        return cli_refuse("--op is \"%s\"; expected an operator that `opsmith ops` lists, or another with -p "
                          "or --reference",
                          o->op);
    if (o->expect && cli_reports_write_to(&o->reports, o->expect))
        return cli_refuse("a report would overwrite the known failures in %s", o->expect);
    if (chk_target_path(o->target, "files:") && (o->harden || o->task != CLI_ACCURACY))
        return cli_refuse("a files: target has one recorded result for each case, so it cannot be hardened, "
                          "repeated or timed");
    return CLI_SUCCESS;
}

int cli_parse_options(int argc, char **argv, cli_options *o) {
    static const char count[] = "a count such as 1000000 or 2^24", index[] = "an integer from 0",
                      path[] = "a path",
                      json_list[] = "a JSON list such as [3,7,[10,20]], or a file that holds one",
                      seconds[] = "seconds, or 0 for no limit",
                      task[] = "accuracy, accuracy_dc, performance_e2e or run";
    *o = (cli_options){.program = argv[0],
                       .command = argv[1],
                       .files = argv + 2,
                       .end = INT64_MAX,
                       .max_elements = INT64_MAX,
                       .drawn = -1,
                       .target = "cpu",
                       .failures = "opsmith-failures",
                       .timeout = CLI_DEFAULT_TIMEOUT,
                       .task = strcmp(argv[1], "bench") == 0 ? CLI_PERFORMANCE : CLI_ACCURACY};
    const bool audits = strcmp(argv[1], "audit") == 0;
    const cli_option known[] = {
        {"--id", cli_read_ids, &o->ids, "a list such as 3,7,10-19"},
        {"--op", read_operator, &o->op, "an operator's name"},
        {"--dtype", cli_read_dtypes, &o->dtypes, "a list such as fp16,fp32"},
        {"--max-elements", cli_read_amount, &o->max_elements, count},
        {"--seed", cli_read_amount, &o->seed, index},
        {"--standard", read_standard, &o->standard,
         "md5, equal, single_bm, mixed_tolerance_bm, bits or ulp:N"},
        {"--harden", NULL, &o->harden},
        {"--as-written", NULL, &o->as_written},
        {"--reference", read_reference, &o->reference, "torch or FILE.py:NAME"},
        {"--second", read_second, &o->second, "python:FILE.py:NAME or executor:DEVICE"},
        {"-p", cli_read_another, &o->plugins, path},
        {"--plugin", cli_read_another, &o->plugins, path},
        {"--timeout", read_seconds, &o->timeout, seconds},
        {audits ? NULL : "--list", NULL, &o->list}, /* audit's table ends here */
        {"--target", read_target, &o->target,
         "cpu, cuda, aclnn:PATH, python:FILE.py:NAME, executor:DEVICE or files:DIR"},
        {"--devices", read_device, &o->device, "one card's number; give each card a --shard of its own"},
        {"--device", read_device, &o->device, index},
        {"--expect", cli_read_text, &o->expect, path},
        {"--save", cli_read_text, &o->save, path},
        {"--failures", cli_read_text, &o->failures, path},
        {"--no-shrink", NULL, &o->no_shrink},
        {"--quiet", NULL, &o->quiet},
        {"--json", cli_read_text, &o->reports.json, path},
        {"--junit", cli_read_text, &o->reports.junit, path},
        {"--html", cli_read_text, &o->reports.html, path},
        {"--shard", read_shard, &o->shard, "I/N, with I from 0 to N - 1 and N at most 4096"},
        {"-s", cli_read_amount, &o->start, index},
        {"--start", cli_read_amount, &o->start, index},
        {"--end", cli_read_amount, &o->end, index},
        {"-e", cli_read_amount, &o->end, index},
        {"-wl", cli_read_json_ids, &o->white_list, json_list},
        {"--white_list", cli_read_json_ids, &o->white_list, json_list},
        {"--black_list", cli_read_json_ids, &o->black_list, json_list},
        {"-bl", cli_read_json_ids, &o->black_list, json_list},
        {"-rn", cli_read_amount, &o->drawn, count},
        {"-to", read_seconds, &o->timeout, seconds},
        {"--task", read_task, &o->task, task},
        {"-tk", read_task, &o->task, task},
        {0}};
    const int status = cli_read_arguments(argc, argv, known, &o->file_count);
    return status == CLI_SUCCESS ? check_together(o) : status;
}

void cli_free_options(cli_options *options) {
    free(options->plugins.items);
    free(options->ids.ranges);
    free(options->white_list.ranges);
    free(options->black_list.ranges);
}

bool cli_hardens(const cli_options *o) {
    const bool is_foreign = chk_target_path(o->target, "aclnn:") || chk_is_python_target(o->target);
    return o->harden || (is_foreign && !o->as_written && o->task != CLI_PERFORMANCE);
}

chk_python_parts cli_python_parts(const cli_options *o) {
    return (chk_python_parts){o->reference,     o->target,          o->plugins.items,
                              o->plugins.count, (int32_t)o->device, o->second};
}
