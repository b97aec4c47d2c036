/* Elements of any dtype as plain numbers, for the references that compute. */
#ifndef CHK_EXACT_H
#define CHK_EXACT_H

#include "check/base/tensors.h"

typedef struct chk_exact {
    long double re, im;
} chk_exact;

enum {
    CHK_CURSOR_RUN = 256
};

/* Reads a tensor's elements one after another, in row-major order. */
typedef struct chk_cursor {
    const osm_tensor *tensor;
    chk_shape shape;
    osm_dtype dtype;
    int64_t position, end;
    int taken, filled;
    chk_exact run[CHK_CURSOR_RUN];
} chk_cursor;

/* For positions [begin, begin + n) of the tensor, broadcast to `shape` and cast to `dtype`. */
void chk_open_cursor(chk_cursor *cursor, const osm_tensor *tensor, const chk_shape *shape, osm_dtype dtype,
                     int64_t begin, int64_t n);
void chk_refill_cursor(chk_cursor *cursor);

static inline chk_exact chk_next(chk_cursor *cursor) {
    if (cursor->taken == cursor->filled)
        chk_refill_cursor(cursor);
    return cursor->run[cursor->taken++];
}

/* One element of dtype `from`, cast to `to`. */
chk_exact chk_load_exact(osm_dtype from, const void *element, osm_dtype to);

/* A float is rounded once, an integer wraps, and a bool is whether it is not zero. */
void chk_store_exact(osm_dtype dtype, chk_exact value, void *element);

/* An integer modulo 2^64. */
static inline uint64_t chk_wrapped(long double integer) {
    return integer < 0 ? 0 - (uint64_t)-integer : (uint64_t)integer;
}

long double chk_magnitude(chk_exact value);

/* IEEE 754-2019's: NaN passes on, and -0 is less than +0. */
long double chk_maximum(long double a, long double b);
long double chk_minimum(long double a, long double b);

/* An error bound of `ulps` steps at that magnitude, and `more`. Infinite if that leaves open whether the
 * result overflows. */
long double chk_bound(osm_dtype dtype, long double magnitude, int ulps, long double more);

#endif
