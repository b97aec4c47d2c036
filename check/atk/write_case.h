/* Writing cases as ATK files, which read back as the same calls on the same data. */
#ifndef CHK_WRITE_CASE_H
#define CHK_WRITE_CASE_H

#include "check/case/case.h"

void chk_write_cases(const chk_case *cases, size_t count, FILE *file);

/* One element of that array. Without its listed bits, it describes the call but not the data. */
void chk_write_case(const chk_case *c, bool with_bits, FILE *file);

/* A sealed file of one case. Makes the folders above it. */
bool chk_save_case(const char *path, const chk_case *c, chk_text *problem);

/* A file of that one case. Free it. */
char *chk_case_file_text(const chk_case *c);

#endif
