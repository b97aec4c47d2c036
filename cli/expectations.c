#include "cli/expectations.h"

#include <stdlib.h>
#include <string.h>

#include "check/base/files.h"
#include "cli/commands.h"
#include "cli/report_files.h"

cli_ending cli_ending_of(const chk_result *result) {
    if (result->verdict == CHK_CRASHED || result->verdict == CHK_TIMED_OUT)
        return result->verdict == CHK_CRASHED ? CLI_CRASH : CLI_TIME_OUT;
    if (result->verdict != CHK_FAILED)
        return CLI_NOT_RUN;
    const chk_fault fault = result->fault;
    return fault == CHK_STRAY_WRITE || fault == CHK_DEVICE_ERROR || fault == CHK_BROKEN_CALL ? CLI_HARMFUL
                                                                                             : CLI_WRONG;
}

/* How the entry ended, and whatever is no worse. */
static unsigned endings_of_entry(json_object *entry) {
    chk_result result = {CHK_FAILED};
    for (chk_verdict each = 0; each < CHK_VERDICTS; each++)
        if (strcmp(chk_report_text(entry, "status"), chk_verdict_name(each)) == 0)
            result.verdict = each;
    for (chk_fault each = 0; each < CHK_FAULTS; each++)
        if (strcmp(chk_report_text(entry, "fault"), chk_fault_name(each)) == 0)
            result.fault = each;
    const cli_ending ending = cli_ending_of(&result);
    return ending | CLI_WRONG | (ending >= CLI_CRASH ? CLI_HARMFUL : 0);
}

static cli_ids *ids_of(cli_expectations *expectations, const char *name, unsigned endings) {
    for (size_t i = expectations->count; i-- > 0;)
        if (expectations->files[i].endings == endings && strcmp(expectations->files[i].name, name) == 0)
            return &expectations->files[i].ids;
    expectations->files =
        chk_resize(expectations->files, expectations->count + 1, sizeof *expectations->files);
    expectations->files[expectations->count] = (struct cli_expected_file){chk_format("%s", name), endings};
    return &expectations->files[expectations->count++].ids;
}

static int read_report(const char *path, const char *text, cli_expectations *expectations) {
    json_object *report = cli_read_report(path, text), *cases = json_object_object_get(report, "cases");
    if (!report)
        return CLI_WRONG_CALL;
    for (size_t i = 0; i < json_object_array_length(cases); i++) {
        json_object *entry = json_object_array_get_idx(cases, i);
        const char *status = chk_report_text(entry, "status");
        const int64_t id = json_object_get_int64(json_object_object_get(entry, "id"));
        if (strcmp(status, "passed") != 0 && strcmp(status, "listed") != 0)
            cli_add_ids(ids_of(expectations, chk_report_text(entry, "file"), endings_of_entry(entry)), id,
                        id);
    }
    json_object_put(report);
    return CLI_SUCCESS;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t\r", end[-1]);)
        *--end = '\0';
    return text;
}

/* Cuts the words "crashed" and "timed_out" off the end of a list of ids. */
static unsigned take_endings(char *ids) {
    unsigned endings = CLI_WRONG | CLI_NOT_RUN | CLI_HARMFUL;
    for (char *space; (space = strrchr(ids, ' ')); *space = '\0') {
        if (strcmp(space + 1, chk_verdict_name(CHK_CRASHED)) == 0)
            endings |= CLI_CRASH;
        else if (strcmp(space + 1, chk_verdict_name(CHK_TIMED_OUT)) == 0)
            endings |= CLI_TIME_OUT;
        else if (space[1])
            break;
    }
    return endings;
}

static int read_lines(const char *path, char *text, cli_expectations *expectations) {
    for (size_t number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        line = trimmed(strsep(&line, "#"));
        char *colon = strrchr(line, ':');
        if (!*line)
            continue;
        if (colon)
            *colon = '\0';
        char *ids = colon ? colon + 1 : line;
        const unsigned endings = take_endings(ids);
        if (!cli_read_ids(ids, ids_of(expectations, colon ? trimmed(line) : "", endings)))
            return cli_refuse(
                "%s: line %zu: expected a file and its ids, as in \"sqrt.json: 3,7,10-19\", or ids alone",
                path, number);
    }
    return CLI_SUCCESS;
}

int cli_read_expectations(const char *path, cli_expectations *expectations) {
    chk_text problem;
    size_t length = 0;
    char *text = chk_read_text_file(path, &length, &problem);
    if (!text)
        return cli_refuse("%s: %s", path, problem.text);
    char *start = (char *)chk_past_bom(text);
    const int status = strlen(text) != length ? cli_refuse("%s: expected text in UTF-8", path)
                       : start[strspn(start, " \t\r\n")] == '{' ? read_report(path, start, expectations)
                                                                : read_lines(path, start, expectations);
    free(text);
    return status;
}

void cli_free_expectations(cli_expectations *expectations) {
    for (size_t i = 0; i < expectations->count; i++) {
        free(expectations->files[i].name);
        free(expectations->files[i].ids.ranges);
    }
    free(expectations->files);
}

static bool ends_with_path(const char *path, const char *tail) {
    const size_t length = strlen(path), tail_length = strlen(tail);
    return length >= tail_length && strcmp(path + length - tail_length, tail) == 0 &&
           (length == tail_length || path[length - tail_length - 1] == '/');
}

unsigned cli_expected_endings(cli_expectations *expectations, const char *source, int64_t id) {
    unsigned endings = 0;
    for (size_t i = 0; i < expectations->count; i++) {
        const char *name = expectations->files[i].name;
        if ((!*name || ends_with_path(source, name) || ends_with_path(name, source)) &&
            cli_has_id(&expectations->files[i].ids, id))
            endings |= expectations->files[i].endings;
    }
    return endings;
}
