/* A run's report. It is held as the JSON that docs/reports.md describes, and every format is written from
 * that, so a report that was read back or merged is as good as a fresh one. */
#ifndef CHK_REPORT_H
#define CHK_REPORT_H

#include "check/base/json_tree.h"
#include "check/case/case.h"
#include "check/run/result.h"

enum {
    CHK_REPORT_FORMAT = 1
};

/* With an empty list of cases. */
json_object *chk_new_report(const char *target, uint64_t seed);

/* Appends an entry, and returns it for more fields. */
json_object *chk_add_to_report(json_object *report, const char *source, const chk_case *c,
                               const chk_result *result);

/* The fields for a case's arguments and what became of it. */
void chk_describe_outcome(json_object *entry, const chk_case *c, const chk_result *result);

/* The built-in cases that have no entry because the target does not cover them. */
uint64_t chk_left_out_count(json_object *report);
void chk_count_left_out(json_object *report, uint64_t more);

/* Whether an entry lets the run succeed: it passed, or else it was expected not to, and not both. */
bool chk_entry_is_green(json_object *entry);

/* Whether the run was whole, ran a case, and has only green entries. */
bool chk_report_is_green(json_object *report);

/* NULL, with the cause, unless the text is a report of a known format whose cases have the four basic
 * fields. */
json_object *chk_read_report(const char *text, chk_warnings *warnings, chk_text *problem);

/* "" if the field is absent. */
const char *chk_report_text(json_object *object, const char *key);

/* The caller checks the file for errors. */
void chk_write_json(json_object *report, FILE *file);
void chk_write_junit(json_object *report, FILE *file);
void chk_write_html(json_object *report, FILE *file);

/* For a script element. Numbers are strings, since JavaScript's are not exact beyond 2^53, and there is no
 * '<' that could end the element or open a comment in it. */
void chk_write_json_in_page(json_object *report, FILE *file);

#endif
