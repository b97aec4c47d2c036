#include <stdlib.h>
#include <string.h>

#include "check/run/save.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/expectations.h"

static volatile sig_atomic_t interrupted; /* the first signal, or 0 */

static void note_signal(int number) {
    interrupted = interrupted ? interrupted : number;
}

static void catch_signals(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Whoever ignores these, as nohup does, wants the run to outlive its reader. */
    static const int losses[] = {SIGHUP, SIGPIPE};
    for (size_t i = 0; i < CHK_LENGTH(losses); i++) {
        struct sigaction earlier;
        if (sigaction(losses[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
            sigaction(losses[i], &action, NULL);
    }
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int check_folders(const char *parent, const cli_case_list *list) {
    int status = CLI_SUCCESS;
    char **folders = chk_allocate(list->count, sizeof *folders);
    for (size_t i = 0; i < list->count; i++)
        folders[i] = cli_case_folder(parent, &list->items[i]);
    qsort(folders, list->count, sizeof *folders, compare_strings);
    for (size_t i = 1; i < list->count && status == CLI_SUCCESS; i++)
        if (strcmp(folders[i - 1], folders[i]) == 0)
            status = cli_refuse("two cases would share %s: they have the same file stem and id", folders[i]);
    for (size_t i = 0; i < list->count; i++)
        free(folders[i]);
    free(folders);
    return status;
}

/* Before any case, so that a board's folder is left as it is. */
static int check_saved_outputs(const cli_options *options, const cli_case_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        CHK_SCOPED_TEXT char *folder = cli_case_folder(options->save, &list->items[i]);
        const unsigned origins = chk_origins_in(folder);
        if (origins & CHK_FROM_ELSEWHERE)
            return cli_refuse("--save would overwrite results in %s that it did not write; to judge them, "
                              "use --target files:%s",
                              folder, options->save);
        if (origins & CHK_FROM_TARGET && cli_is_opsmith(options->target))
            return cli_refuse("--save would overwrite another target's results in %s with Opsmith's own",
                              folder);
    }
    return CLI_SUCCESS;
}

static void add_string(json_object *object, const char *key, const char *text) {
    if (text && *text)
        chk_json_add(object, key, json_object_new_string(text));
}

static json_object *new_report(const cli_options *options, const cli_case_list *list) {
    json_object *report = chk_new_report(options->target, (uint64_t)options->seed);
    add_string(report, "reference", cli_reference_name(options));
    add_string(report, "second", options->second);
    if (options->as_written)
        chk_json_add(report, "as_written", json_object_new_boolean(true));
    if (options->shard.count > 0) {
        json_object *shard = chk_json_add(report, "shard", json_object_new_object());
        chk_text plan;
        chk_say(&plan, "%016" PRIx64, list->plan);
        chk_json_add(shard, "index", json_object_new_int64(options->shard.index));
        chk_json_add(shard, "count", json_object_new_int64(options->shard.count));
        add_string(shard, "plan", plan.text);
    }
    return report;
}

static void add_variants(json_object *entry, const chk_variant_counts *variants) {
    if (memcmp(variants, &(chk_variant_counts){0}, sizeof *variants) == 0)
        return;
    /* Numbers in the entry itself, since a report may hold only so many objects. */
    chk_json_add(entry, "variants_passed", json_object_new_uint64(variants->passed));
    for (chk_omission each = 0; each < CHK_OMISSIONS; each++) {
        chk_text key;
        chk_say(&key, "variants_%s", chk_omission_name(each));
        if (variants->omitted[each] > 0)
            chk_json_add(entry, key.text, json_object_new_uint64(variants->omitted[each]));
    }
}

static void record(json_object *report, const cli_item *item, const cli_outcome *outcome) {
    json_object *entry = chk_add_to_report(report, item->source, item->c, &outcome->result);
    add_string(entry, "variant", outcome->variant.text);
    add_variants(entry, &outcome->variants);
    add_string(entry, "replay", outcome->replay);
    if (outcome->smallest_file) {
        json_object *smallest = chk_json_add(entry, "smallest", json_object_new_object());
        chk_text file;
        chk_say(&file, "%s", outcome->smallest_file);
        add_string(smallest, "file", file.text);
        chk_json_add(smallest, "elements", json_object_new_int64(chk_case_elements(&outcome->smallest)));
        chk_describe_outcome(smallest, &outcome->smallest, &outcome->smallest_result);
        add_string(smallest, "replay", outcome->smallest_replay);
    }
    if (outcome->expected_to_fail)
        chk_json_add(entry, "expected_to_fail", json_object_new_boolean(true));
    if (json_object_object_get(report, "shard"))
        chk_json_add(entry, "order", json_object_new_uint64(item->order));
}

/* `report` may be NULL. */
static int run_items(cli_driver *driver, const cli_case_list *list, cli_expectations *expectations,
                     json_object *report) {
    cli_console console;
    cli_open_console(&console, list, driver->options);
    int status = CLI_SUCCESS;
    size_t done = 0;
    for (bool going = true; going && done < list->count; done += going) {
        const cli_item *item = &list->items[done];
        cli_outcome outcome;
        cli_show_start(&console, item);
        going = cli_drive(driver, item, cli_expected_endings(expectations, item->source, item->c->id),
                          &outcome) &&
                !outcome.result.stops_run;
        if (outcome.result.stops_run) {
            cli_erase_bar(&console);
            status = cli_refuse("%s", outcome.result.message.text);
        }
        if (going)
            cli_show_outcome(&console, item, &outcome);
        if (going && report && !outcome.result.left_out)
            record(report, item, &outcome);
        cli_free_outcome(&outcome);
    }
    if (report)
        chk_count_left_out(report, console.left_out);
    if (report && done < list->count)
        chk_json_add(report, "interrupted", json_object_new_boolean(true));
    if (status == CLI_SUCCESS) {
        cli_show_summary(&console, driver->options->list);
        status = driver->options->list || cli_is_green(&console) ? CLI_SUCCESS : CLI_NOT_ALL_PASSED;
    }
    cli_close_console(&console);
    return status;
}

static int run_and_report(const cli_options *options, const cli_case_list *list,
                          cli_expectations *expectations) {
    catch_signals();
    cli_driver driver = cli_new_driver(options, &interrupted);
    chk_text problem;
    if (!options->list && !chk_start_worker(&driver.worker, &problem) && !interrupted)
        return cli_refuse("%s", problem.text);
    const cli_report_paths *paths = &options->reports;
    json_object *report = paths->json || paths->junit || paths->html ? new_report(options, list) : NULL;
    const int status = run_items(&driver, list, expectations, report);
    cli_close_driver(&driver);
    const int written = cli_write_reports(paths, report);
    json_object_put(report);
    return written == CLI_SUCCESS ? status : written;
}

int cli_run(int argc, char **argv) {
    cli_options options;
    cli_case_list list = {0};
    cli_expectations expectations = {0};
    int status = cli_parse_options(argc, argv, &options);
    const char *folders = options.save ? options.save : chk_target_path(options.target, "files:");
    if (status == CLI_SUCCESS)
        status = cli_load_case_list(&options, &list);
    if (status == CLI_SUCCESS && options.expect)
        status = cli_read_expectations(options.expect, &expectations);
    if (status == CLI_SUCCESS && folders)
        status = check_folders(folders, &list);
    if (status == CLI_SUCCESS && cli_saves_outputs(&options))
        status = check_saved_outputs(&options, &list);
    if (status == CLI_SUCCESS)
        status = cli_check_report_paths(&options.reports);
    if (status == CLI_SUCCESS)
        status = run_and_report(&options, &list, &expectations);
    cli_free_expectations(&expectations);
    cli_free_case_list(&list);
    cli_free_options(&options);
    if (interrupted) { /* so that a calling script stops too */
        signal(interrupted, SIG_DFL);
        raise(interrupted);
    }
    return status;
}
