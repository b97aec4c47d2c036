#include "check/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Failures show when the file is opened. */
static void make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Format 1.0: a magic string, a 16-bit length, and a Python dict padded so that the data are 64-byte aligned.
 */
static void write_header(FILE *file, const osm_tensor *tensor) {
    enum {
        PREAMBLE_BYTES = 10
    };
    chk_text dict;
    chk_say(&dict, "{'descr': '%s', 'fortran_order': False, 'shape': (", chk_dtype(tensor->dtype)->npy_code);
    for (int axis = 0; axis < tensor->rank; axis++)
        chk_append(&dict, "%" PRId64 ",", tensor->shape[axis]);
    chk_append(&dict, ")}");
    const int length = (PREAMBLE_BYTES + (int)strlen(dict.text) + 64) / 64 * 64 - PREAMBLE_BYTES;
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1, dict.text);
}

static bool write_tensor(FILE *file, const osm_tensor *tensor) {
    const chk_shape shape = chk_shape_of(tensor);
    const int64_t count = chk_count(tensor);
    chk_block block;
    write_header(file, tensor);
    for (int64_t begin = 0; begin < count && !ferror(file); begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        fwrite(chk_read(tensor, &shape, begin, n, &block), (size_t)chk_dtype(tensor->dtype)->width, (size_t)n,
               file);
    }
    return !ferror(file);
}

bool chk_save_npy(const char *folder, const char *kind, int number, const osm_tensor *tensor,
                  chk_text *problem) {
    char *path = chk_format("%s/%s_%d.npy", folder, kind, number);
    make_parents(path);
    FILE *file = fopen(path, "wb");
    bool saved = file && write_tensor(file, tensor);
    if (file && fclose(file) != 0)
        saved = false;
    if (!saved)
        chk_say(problem, "%s: %s", path, strerror(errno));
    free(path);
    return saved;
}
