#include "check/base/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *chk_open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file && errno == ENOMEM)
        chk_out_of_memory();
    return file;
}

/* Stops just past the limit, since a pipe has no size to ask for. */
static char *read_all(FILE *file, size_t *length) {
    char *text = NULL;
    size_t capacity = 0;
    for (*length = 0; *length == capacity && capacity <= CHK_MAX_FILE_BYTES;) {
        capacity = (size_t)chk_min(2 * (int64_t)capacity + 65536, CHK_MAX_FILE_BYTES + 1);
        char *larger = realloc(text, capacity + 1);
        if (!larger) {
            free(text);
            fclose(file);
            chk_out_of_memory();
        }
        text = larger;
        *length += fread(text + *length, 1, capacity - *length, file);
    }
    text[*length] = '\0';
    return text;
}

char *chk_read_text_file(const char *path, size_t *length, chk_text *problem) {
    struct stat status;
    size_t bytes = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    FILE *file = chk_open_file(path, "rb");
    char *text = file && bytes <= CHK_MAX_FILE_BYTES ? read_all(file, &bytes) : NULL;
    if (!file || ferror(file) || bytes > CHK_MAX_FILE_BYTES) {
        chk_say(problem, "%s",
                bytes > CHK_MAX_FILE_BYTES ? "the file is larger than the limit of 256 MiB"
                                           : strerror(errno));
        free(text);
        text = NULL;
    }
    if (file)
        fclose(file);
    if (length)
        *length = bytes;
    return text;
}

const char *chk_past_bom(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

void chk_make_parents(const char *path) {
    char *copy = chk_format("%s", path);
    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}

static _Thread_local const char *unfinished;

void chk_remove_unfinished_file(void) {
    if (unfinished)
        unlink(unfinished);
    unfinished = NULL;
}

bool chk_is_standard_stream(const char *path) {
    return strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

bool chk_begin_file(chk_new_file *file, const char *path, chk_text *problem) {
    struct stat status;
    const bool direct =
        chk_is_standard_stream(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    char *linked = direct ? NULL : realpath(path, NULL);
    if (!direct && !linked && errno == ENOMEM)
        chk_out_of_memory();
    *file = (chk_new_file){.path = linked ? linked : chk_format("%s", path)};
    unfinished = file->temporary = direct ? NULL : chk_format("%s.%ld.tmp", file->path, (long)getpid());
    file->file = *path ? chk_open_file(direct ? path : file->temporary, direct ? "a" : "w") : NULL;
    if (file->file)
        return true;
    chk_say(problem, "%s: %s", path, strerror(*path ? errno : ENOENT));
    chk_abandon_file(file);
    return false;
}

bool chk_commit_file(chk_new_file *file, chk_text *problem) {
    const bool written = ferror(file->file) == 0, closed = fclose(file->file) == 0;
    const bool done = written && closed && (!file->temporary || rename(file->temporary, file->path) == 0);
    if (!done)
        chk_say(problem, "%s: %s", file->path, strerror(errno));
    file->file = NULL;
    chk_abandon_file(file);
    return done;
}

void chk_abandon_file(chk_new_file *file) {
    if (file->file)
        fclose(file->file);
    chk_remove_unfinished_file();
    free(file->temporary);
    free(file->path);
}
