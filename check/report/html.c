/* The page is page.html with the report in place of its marker. Its script does the rest. */
#include <string.h>

#include "check/report/report.h"

static const unsigned char page[] = {
#include "report_page.inc"
    0};

void chk_write_html(json_object *report, FILE *file) {
    static const char marker[] = "@REPORT@";
    const char *text = (const char *)page, *place = strstr(text, marker);
    fwrite(text, 1, (size_t)(place - text), file);
    chk_write_json_in_page(report, file);
    fputs(place + strlen(marker), file);
}
