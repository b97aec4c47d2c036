/* The checker's own knowledge of dtypes and its own conversions. */
#ifndef CHK_NUMBERS_H
#define CHK_NUMBERS_H

#include "check/base/util.h"
#include "opsmith/tensor.h"

typedef enum chk_family {
    CHK_BOOL,
    CHK_SIGNED,
    CHK_UNSIGNED,
    CHK_FLOAT,
    CHK_COMPLEX
} chk_family;

typedef struct chk_dtype_facts {
    const char *numpy_name, *npy_code;
    chk_family family;
    int64_t width;
    osm_dtype part;              /* itself, unless complex */
    long double least, greatest; /* finite values, of a part */
    int digits;                  /* of a floating part's significand */
} chk_dtype_facts;

const chk_dtype_facts *chk_dtype(osm_dtype dtype);

/* Takes Opsmith's, ATK's and NumPy's names in any letter case. OSM_NO_DTYPE if there is none. */
osm_dtype chk_dtype_named(const char *name);

static inline bool chk_is_floating(osm_dtype dtype) {
    return chk_dtype(dtype)->family >= CHK_FLOAT;
}

static inline int64_t chk_parts(osm_dtype dtype) {
    return chk_dtype(dtype)->family == CHK_COMPLEX ? 2 : 1;
}

/* The dtypes in classes, each of which can receive the results of those before it. */
typedef enum chk_kind {
    CHK_BOOL_KIND,
    CHK_INTEGER_KIND,
    CHK_REAL_KIND,
    CHK_COMPLEX_KIND
} chk_kind;

chk_kind chk_kind_of(osm_dtype dtype);

/* The distance between a floating dtype's values of that magnitude, as if it had fp64's greatest. */
long double chk_ulp(osm_dtype dtype, long double magnitude);

/* These take real dtypes; a complex element is two of its part. */

/* Exact, but for 64-bit integers. */
void chk_load(osm_dtype dtype, const void *src, int64_t n, double *values);

/* Floats round once, to nearest even. Integers truncate and saturate, and take NaN as 0. */
void chk_store(osm_dtype dtype, const double *values, int64_t n, void *dst);

/* One element, exact for every integer. A float is rounded once. */
long double chk_load_one(osm_dtype dtype, const void *src);
void chk_store_one(osm_dtype dtype, long double value, void *dst);

/* An element of any dtype, with its bits if it is floating: "1.5 (0x3fc00000)". */
chk_text chk_element_text(osm_dtype dtype, const void *element);

#endif
