/* The report files that a command reads and writes. An int that is returned is the exit status. */
#ifndef CLI_REPORT_FILES_H
#define CLI_REPORT_FILES_H

#include "check/report/report.h"

/* Each may be NULL. */
typedef struct cli_report_paths {
    const char *json, *junit, *html;
} cli_report_paths;

/* Whether one of the reports is this existing file, by whatever name. */
bool cli_reports_write_to(const cli_report_paths *paths, const char *path);

/* Before the work: refuses a path that cannot be written, or that holds a case file. */
int cli_check_report_paths(const cli_report_paths *paths);

/* From the text of the file at `path`. NULL once the cause has been printed. */
json_object *cli_read_report(const char *path, const char *text);

int cli_write_reports(const cli_report_paths *paths, json_object *report);

#endif
