/* Telling the case files that Opsmith wrote, and nobody has edited, from those that are somebody's work.
 *
 * A sealed file ends in a line of spaces and tabs, which spells a digest of all before it. JSON has no
 * comments, and a field would reach ATK and its plug-ins. */
#ifndef CHK_SEAL_H
#define CHK_SEAL_H

#include "check/base/util.h"

void chk_put_sealed(const char *text, FILE *file);

/* Whether nothing is lost if `text` replaces the file: it is missing, empty, no regular file, sealed or that
 * same text, or it is a .json file without a list, and so has neither cases nor results. `text` may be
 * NULL. */
bool chk_may_replace(const char *path, const char *text);

/* Refuses a file that may not be replaced. */
bool chk_save_sealed(const char *path, const char *text, chk_text *problem);

#endif
