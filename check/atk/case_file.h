/* Reading ATK case files. */
#ifndef CHK_CASE_FILE_H
#define CHK_CASE_FILE_H

#include "check/base/files.h"
#include "check/case/case.h"

enum {
    CHK_MAX_CASE_BYTES = 16 << 20
};

/* Both fill an empty list, or leave it empty and say what is wrong and where. Its warnings are set either
 * way. text[length] must be NUL. */
bool chk_read_case_file(const char *path, chk_cases *cases, chk_text *problem);
bool chk_read_case_text(const char *text, size_t length, chk_cases *cases, chk_text *problem);

#endif
