#include "check/base/npy.h"

#include <stdlib.h>
#include <string.h>

#include "check/base/files.h"

/* Format 1.0: a magic string, a 16-bit length, and a Python dict padded so that the data are 64-byte
 * aligned. */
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

static void write_tensor(FILE *file, const osm_tensor *tensor) {
    const chk_shape shape = chk_shape_of(tensor);
    const int64_t count = chk_count(tensor);
    chk_block block;
    write_header(file, tensor);
    for (int64_t begin = 0; begin < count && !ferror(file); begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        fwrite(chk_read(tensor, &shape, begin, n, &block), (size_t)chk_dtype(tensor->dtype)->width, (size_t)n,
               file);
    }
}

bool chk_save_npy(const char *folder, const char *kind, int number, const osm_tensor *tensor,
                  chk_text *problem) {
    char *path = chk_format("%s/%s_%d.npy", folder, kind, number);
    chk_make_parents(path);
    chk_new_file file;
    bool saved = chk_begin_file(&file, path, problem);
    if (saved) {
        write_tensor(file.file, tensor);
        saved = chk_commit_file(&file, problem);
    }
    free(path);
    return saved;
}

static const char *value_of(const char *dict, const char *key) {
    const char *found = strstr(dict, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": (") : "";
}

/* NumPy has no bf16: it is saved as 16-bit integers, or through ml_dtypes as two plain bytes. */
static bool is_code_of(const char *code, osm_dtype dtype) {
    const char *own = chk_dtype(dtype)->npy_code + 1;
    if (!*code || (*code == '>' && chk_dtype(dtype)->width > 1))
        return false;
    return strcmp(code + 1, own) == 0 ||
           (dtype == OSM_BF16 && (strcmp(code + 1, "i2") == 0 || strcmp(code + 1, "V2") == 0));
}

bool chk_read_npy_header(FILE *file, osm_tensor *layout, chk_text *problem) {
    unsigned char start[8] = {0};
    uint32_t length = 0;
    char dict[4096] = {0}, code[16] = {0};
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, "\x93NUMPY", 6) != 0 ||
        fread(&length, start[6] == 1 ? 2 : 4, 1, file) != 1 || length >= sizeof dict ||
        fread(dict, length, 1, file) != 1)
        return chk_say(problem, "it is no .npy file");
    sscanf(value_of(dict, "descr"), "%15[^'\"]", code);
    if (!is_code_of(code, layout->dtype))
        return chk_say(problem, "its dtype is %s; expected %s, for %s", code,
                       chk_dtype(layout->dtype)->npy_code, osm_dtype_name(layout->dtype));
    chk_shape shape = {0};
    char *at = (char *)value_of(dict, "shape");
    for (; *at >= '0' && *at <= '9' && shape.rank < OSM_MAX_RANK; at += strspn(at, "L, "))
        shape.sizes[shape.rank++] = strtoll(at, &at, 10);
    if (*at != ')' || chk_shape_count(&shape) < 0)
        return chk_say(problem, "its shape cannot be read");
    *layout = chk_dense(layout->dtype, &shape);
    if (*value_of(dict, "fortran_order") == 'T')
        chk_make_column_major(layout);
    return true;
}
