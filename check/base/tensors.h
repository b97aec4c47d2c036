/* Reading tensors the plain way, a block of row-major positions at a time. */
#ifndef CHK_TENSORS_H
#define CHK_TENSORS_H

#include "check/base/numbers.h"

enum {
    CHK_BLOCK = 2048
};

/* Room for CHK_BLOCK elements of any dtype. */
typedef struct chk_block {
    _Alignas(64) char bytes[CHK_BLOCK * 16];
} chk_block;

typedef struct chk_shape {
    int rank;
    int64_t sizes[OSM_MAX_RANK];
} chk_shape;

static inline bool chk_is_number(const osm_tensor *input) {
    return input->device.type == OSM_DEVICE_NONE;
}

/* Whether an input is neither a number nor absent. */
static inline bool chk_is_tensor(const osm_tensor *input) {
    return input->dtype != OSM_NO_DTYPE && !chk_is_number(input);
}

chk_shape chk_shape_of(const osm_tensor *tensor);
bool chk_same_shape(const osm_tensor *a, const osm_tensor *b);

/* These say how results differ from what was expected, if they do. */
bool chk_require_count(int count, int expected, chk_text *problem);
bool chk_require_dtype(const char *name, const osm_tensor *result, osm_dtype expected, chk_text *problem);
bool chk_require_shape(const char *name, const osm_tensor *result, const osm_tensor *expected,
                       chk_text *problem);

/* -1 if the sizes other than 0 multiply to 2^62 or more. */
int64_t chk_shape_count(const chk_shape *shape);
int64_t chk_count(const osm_tensor *tensor);

/* False if they do not broadcast, or if the result overflows. */
bool chk_broadcast(const osm_tensor *a, const osm_tensor *b, chk_shape *shape);

/* Row-major, with no data. */
osm_tensor chk_dense(osm_dtype dtype, const chk_shape *shape);
void chk_make_column_major(osm_tensor *tensor);
bool chk_is_dense(const osm_tensor *tensor);

/* The lowest and highest element offsets of a non-empty tensor. False if they reach 2^62. */
bool chk_reach(const osm_tensor *tensor, int64_t *lowest, int64_t *highest);

/* The offset in elements of one position. */
int64_t chk_offset(const osm_tensor *tensor, int64_t position);

/* Positions [begin, begin + n) of the tensor broadcast to `shape`, packed: in place, or else in `block`. */
const void *chk_read(const osm_tensor *tensor, const chk_shape *shape, int64_t begin, int64_t n,
                     chk_block *block);

/* Stores n packed elements at the positions from `begin` on. */
void chk_write(const osm_tensor *tensor, int64_t begin, int64_t n, const void *packed);

/* Sets every byte of every element, and none between them. */
void chk_set_bytes(const osm_tensor *tensor, uint8_t byte);

/* Copies the first positions of `to`, as many as `from` has. */
void chk_copy_elements(const osm_tensor *from, const osm_tensor *to);

/* Copies the elements whose `keep` is not 0, and returns how many. With a NULL dst it only counts. */
int64_t chk_keep(int64_t n, const uint8_t *keep, const void *src, int64_t width, chk_block *dst);

#endif
