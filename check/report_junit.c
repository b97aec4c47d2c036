#include "check/report.h"

void chk_write_junit(json_object *report, FILE *file) {
    chk_write_json(report, file);
}
