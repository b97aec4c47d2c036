#include "cli/report_files.h"

#include <signal.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "check/base/files.h"
#include "cli/commands.h"

/* `--json *.json` is an easy slip, and would cost the first file. A case file opens an array before any
 * object or tag, even if it is broken, and a report does not. Design files and tensors go by their names. */
static bool holds_cases(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const char *dot = strrchr(path, '.');
    if (dot &&
        (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0 || strcasecmp(dot, ".npy") == 0))
        return true;
    FILE *file = chk_open_file(path, "rb");
    if (!file)
        return false;
    int first = 0;
    while (first != EOF && first != '[' && first != '{' && first != '<')
        first = fgetc(file);
    fclose(file);
    return first == '[';
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool cli_reports_write_to(const cli_report_paths *paths, const char *path) {
    return is_same_file(paths->json, path) || is_same_file(paths->junit, path) ||
           is_same_file(paths->html, path);
}

int cli_check_report_paths(const cli_report_paths *paths) {
    const char *const all[] = {paths->json, paths->junit, paths->html};
    for (size_t i = 0; i < CHK_LENGTH(all); i++) {
        struct stat status;
        if (!all[i] || (stat(all[i], &status) == 0 &&
                        S_ISFIFO(status.st_mode))) /* opening it to try would end its reader */
            continue;
        if (holds_cases(all[i]))
            return cli_refuse("the report %s would overwrite a case file, a design file or a tensor", all[i]);
        for (size_t other = 0; other < i; other++)
            if (all[other] && strcmp(all[other], all[i]) == 0)
                return cli_refuse("two reports would be written to %s", all[i]);
        chk_new_file probe;
        chk_text problem;
        if (!chk_begin_file(&probe, all[i], &problem))
            return cli_refuse("%s", problem.text);
        chk_abandon_file(&probe);
    }
    return CLI_SUCCESS;
}

json_object *cli_read_report(const char *path, const char *text) {
    chk_warnings warnings = {0};
    chk_text problem;
    json_object *report = chk_read_report(text, &warnings, &problem);
    cli_warn(path, &warnings);
    if (!report)
        cli_refuse("%s: %s", path, problem.text);
    return report;
}

static bool write_report(const char *path, void (*write)(json_object *, FILE *), json_object *report) {
    chk_new_file file;
    chk_text problem;
    if (!path)
        return true;
    if (chk_begin_file(&file, path, &problem)) {
        write(report, file.file);
        if (chk_commit_file(&file, &problem))
            return true;
    }
    cli_refuse("%s", problem.text);
    return false;
}

int cli_write_reports(const cli_report_paths *paths, json_object *report) {
    sigset_t postponed, earlier; /* a reader that leaves must not cost the other reports */
    sigemptyset(&postponed);
    sigaddset(&postponed, SIGPIPE);
    sigaddset(&postponed, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &postponed, &earlier);
    cli_flush_stdout();
    bool written = write_report(paths->json, chk_write_json, report);
    written &= write_report(paths->junit, chk_write_junit, report);
    written &= write_report(paths->html, chk_write_html, report);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return written ? CLI_SUCCESS : CLI_WRONG_CALL;
}
