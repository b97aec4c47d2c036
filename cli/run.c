#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "check/report_json.h"
#include "check/runner.h"
#include "cli/commands.h"
#include "cli/console.h"

static char *save_folder(const cli_options *options, const cli_item *item) {
    const char *slash = strrchr(item->source, '/'), *name = slash ? slash + 1 : item->source;
    const char *dot = strrchr(name + strspn(name, "."), '.');
    return chk_format("%s/%.*s/%" PRId64, options->save, (int)(dot ? (size_t)(dot - name) : strlen(name)),
                      name, item->c->id);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int check_save_folders(const cli_options *options, const cli_agenda *agenda) {
    int status = CLI_SUCCESS;
    char **folders = chk_allocate(agenda->count, sizeof *folders);
    for (size_t i = 0; i < agenda->count; i++)
        folders[i] = save_folder(options, &agenda->items[i]);
    qsort(folders, agenda->count, sizeof *folders, compare_strings);
    for (size_t i = 1; i < agenda->count && status == CLI_SUCCESS; i++)
        if (strcmp(folders[i - 1], folders[i]) == 0)
            status = cli_refuse("--save would write two cases to %s: they have the same file stem and id",
                                folders[i]);
    for (size_t i = 0; i < agenda->count; i++)
        free(folders[i]);
    free(folders);
    return status;
}

/* `--json *.json` is an easy slip, and would cost the first file. A case file opens an array before any
 * object, even if it is broken, and a report does not. */
static bool is_case_file(const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    int first = 0;
    while (first != EOF && first != '[' && first != '{')
        first = fgetc(file);
    fclose(file);
    return first == '[';
}

static int run_items(const cli_options *options, const cli_agenda *agenda, chk_json_report *report) {
    chk_target target = chk_cpu_target;
    chk_text problem;
    if (!options->list && strcmp(options->target, "cpu") != 0 &&
        !chk_open_aclnn_target(&target, strchr(options->target, ':') + 1, 0, &problem))
        return cli_refuse("%s", problem.text);
    chk_runner runner = {.target = &target, .seed = options->seed, .times_calls = options->benchmarks};
    cli_console console;
    cli_open_console(&console, agenda, options);
    int status = CLI_SUCCESS;
    for (size_t i = 0; i < agenda->count; i++) {
        const cli_item *item = &agenda->items[i];
        chk_result result = {.verdict = CHK_LISTED_ONLY};
        char *folder = options->save ? save_folder(options, item) : NULL;
        cli_show_start(&console, item);
        const bool saved = options->list || chk_run_case(&runner, item->c, folder, &result);
        free(folder);
        if (!saved) {
            cli_erase_bar(&console);
            status = cli_refuse("%s", result.message.text);
            break;
        }
        char *replay =
            result.verdict == CHK_FAILED ? cli_replay_command(options, item->path, item->c->id) : NULL;
        cli_show_result(&console, item, &result, replay);
        if (report)
            chk_add_to_json_report(report, item->source, item->c, &result, replay);
        free(replay);
    }
    chk_close_runner(&runner);
    if (target.close)
        target.close(&target);
    if (status != CLI_SUCCESS)
        return status;
    cli_show_summary(&console, options->list);
    const bool all_passed = agenda->count > 0 && console.verdicts[CHK_PASSED] == agenda->count;
    return options->list || all_passed ? CLI_SUCCESS : CLI_NOT_ALL_PASSED;
}

static int run_with_report(const cli_options *options, const cli_agenda *agenda) {
    if (is_case_file(options->json))
        return cli_refuse("--json %s would overwrite a case file", options->json);
    FILE *file = fopen(options->json, "w");
    if (!file)
        return cli_refuse("%s: %s", options->json, strerror(errno));
    chk_json_report report;
    chk_begin_json_report(&report, file, options->target, options->seed);
    const int status = run_items(options, agenda, &report);
    chk_end_json_report(&report);
    const bool failed = ferror(file) != 0;
    return fclose(file) == 0 && !failed ? status : cli_refuse("%s: %s", options->json, strerror(errno));
}

int cli_run(int argc, char **argv) {
    cli_options options;
    cli_agenda agenda = {0};
    int status = cli_parse_options(argc, argv, &options);
    if (status == CLI_SUCCESS)
        status = cli_load_agenda(&options, &agenda);
    if (status == CLI_SUCCESS && options.save && !options.list)
        status = check_save_folders(&options, &agenda);
    if (status == CLI_SUCCESS)
        status = options.json ? run_with_report(&options, &agenda) : run_items(&options, &agenda, NULL);
    cli_free_agenda(&agenda);
    cli_free_options(&options);
    return status;
}
