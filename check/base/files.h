/* Reading and writing whole files. */
#ifndef CHK_FILES_H
#define CHK_FILES_H

#include "check/base/util.h"

enum {
    CHK_MAX_FILE_BYTES = 256 << 20
};

/* As fopen, but NULL is never for lack of memory. */
FILE *chk_open_file(const char *path, const char *mode);

/* The contents and a NUL, to be freed; or NULL, with the cause. `length` may be NULL. */
char *chk_read_text_file(const char *path, size_t *length, chk_text *problem);

const char *chk_past_bom(const char *text);

/* Makes the folders above `path`. Failures show when the file is opened. */
void chk_make_parents(const char *path);

/* Such as /dev/stdout, which is appended to, whatever it stands for. */
bool chk_is_standard_stream(const char *path);

/* A file that takes its name only when it is complete, so that nobody sees half of it, and a failure leaves
 * the old one. Devices and pipes are written directly. A thread writes one at a time. */
typedef struct chk_new_file {
    FILE *file;
    char *path, *temporary;
} chk_new_file;

bool chk_begin_file(chk_new_file *file, const char *path, chk_text *problem);
bool chk_commit_file(chk_new_file *file, chk_text *problem);
void chk_abandon_file(chk_new_file *file);

/* For a process that has to end between the beginning of a file and its commit. */
void chk_remove_unfinished_file(void);

#endif
