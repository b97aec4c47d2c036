#include "check/atk/seal.h"

#include <string.h>
#include <sys/stat.h>

#include "check/base/checksum.h"
#include "check/base/files.h"

enum {
    SEAL_BITS = 32,
    SEAL_BYTES = SEAL_BITS + 1
};

static void spell_seal(const char *text, size_t length, char seal[SEAL_BYTES]) {
    const uint64_t digest = chk_digest(0, text, length);
    for (int bit = 0; bit < SEAL_BITS; bit++)
        seal[bit] = (digest ^ digest >> SEAL_BITS) >> bit & 1 ? '\t' : ' ';
    seal[SEAL_BITS] = '\n';
}

void chk_put_sealed(const char *text, FILE *file) {
    char seal[SEAL_BYTES];
    spell_seal(text, strlen(text), seal);
    fputs(text, file);
    fwrite(seal, 1, sizeof seal, file);
}

bool chk_may_replace(const char *path, const char *text) {
    struct stat status;
    if (chk_is_standard_stream(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return true;
    size_t length = 0;
    chk_text problem;
    CHK_SCOPED_TEXT char *present = chk_read_text_file(path, &length, &problem);
    const char *dot = strrchr(path, '.');
    if (present && dot && strcmp(dot, ".json") == 0 && !memchr(present, '[', length))
        return true;
    if (!present || length < SEAL_BYTES)
        return false;
    char seal[SEAL_BYTES];
    spell_seal(present, length - SEAL_BYTES, seal);
    return memcmp(present + length - SEAL_BYTES, seal, SEAL_BYTES) == 0 ||
           (text && strcmp(present, text) == 0);
}

bool chk_save_sealed(const char *path, const char *text, chk_text *problem) {
    chk_new_file file;
    if (!chk_may_replace(path, text))
        return chk_say(
            problem,
            "%s is not as Opsmith wrote it, and is not overwritten; remove it, or choose another path", path);
    if (!chk_begin_file(&file, path, problem))
        return false;
    chk_put_sealed(text, file.file);
    return chk_commit_file(&file, problem);
}
