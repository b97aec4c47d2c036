/* The JSON report, written case by case. docs/command.md describes the format. */
#ifndef CHK_REPORT_JSON_H
#define CHK_REPORT_JSON_H

#include "check/case.h"
#include "check/result.h"

enum {
    CHK_REPORT_FORMAT = 1
};

typedef struct chk_json_report {
    FILE *file;
    size_t cases;
} chk_json_report;

void chk_begin_json_report(chk_json_report *report, FILE *file, const char *target, uint64_t seed);

/* `replay` may be NULL. */
void chk_add_to_json_report(chk_json_report *report, const char *source, const chk_case *c,
                            const chk_result *result, const char *replay);

void chk_end_json_report(chk_json_report *report);

#endif
