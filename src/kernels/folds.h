/* The reduce engine's kernels, and the order that they add in. */
#ifndef OSM_KERNELS_FOLDS_H
#define OSM_KERNELS_FOLDS_H

#include "kernels/bodies/wide.h"

typedef enum osm_fold {
    OSM_FOLD_SUM,
    OSM_FOLD_MAXIMUM, /* as IEEE 754 has them: NaN wins, and -0 is below +0 */
    OSM_FOLD_MINIMUM,
    OSM_FOLD_ARGMAX, /* where the first greatest is. NaN wins, and -0 equals +0 */
    OSM_FOLD_ARGMIN
} osm_fold;

OSM_INLINE bool osm_fold_finds(osm_fold fold) {
    return fold == OSM_FOLD_ARGMAX || fold == OSM_FOLD_ARGMIN;
}

/* A sum's terms are cut into *runs*. Within one, term k is added to lane k % OSM_FOLD_LANES, and then the
 * lanes are added up in order. So are the runs. Everything starts from +0. */
enum {
    OSM_FOLD_RUN = 2048,
    OSM_FOLD_LANES = 16,
    OSM_FOLD_ROWS = 4 /* that are best added to totals at a time */
};

/* Folds in progress, in two arrays of bits; a complex sum is two of them. A sum's value is a uint64 or an
 * fp64, and that of fp64 terms has its low part as the extra. Otherwise the value is a *key*, an int64 that
 * is greater for the better term, and the extra is that term's number. */
typedef struct osm_totals {
    uint64_t *values, *extras;
} osm_totals;

OSM_INLINE osm_totals osm_totals_from(osm_totals totals, int64_t first) {
    return (osm_totals){totals.values + first, totals.extras + first};
}

OSM_INLINE uint64_t osm_empty_total(osm_fold fold) {
    return fold == OSM_FOLD_SUM ? 0 : (uint64_t)INT64_MIN;
}

/* Turns an element's bits, taken as a signed integer, into its key. All are extended by their sign. */
typedef struct osm_keying {
    int64_t magnitude; /* a float's bits other than the sign, and otherwise none */
    int64_t infinity, flip;
} osm_keying;

OSM_INLINE osm_keying osm_keying_for(osm_fold fold, osm_dtype dtype) {
    const int64_t greatest = INT64_MAX >> (64 - 8 * osm_width(dtype));
    const int fraction = dtype == OSM_FP16 ? 10 : dtype == OSM_BF16 ? 7 : dtype == OSM_FP32 ? 23 : 52;
    const int64_t magnitude = osm_dtype_in(dtype, OSM_SET_FLOAT) ? greatest : 0;
    return (osm_keying){magnitude, magnitude >> fraction << fraction,
                        (osm_dtype_in(dtype, OSM_SET_UNSIGNED) ? ~greatest : 0) ^
                            (fold == OSM_FOLD_MINIMUM || fold == OSM_FOLD_ARGMIN ? -1 : 0)};
}

/* The bits of the element that has a key of OSM_FOLD_MAXIMUM or OSM_FOLD_MINIMUM. */
OSM_INLINE int64_t osm_element_of_key(int64_t key, osm_keying keying) {
    key ^= keying.flip;
    return key < 0 ? key ^ keying.magnitude : key;
}

/* Terms have the dtype named. Sums take any but fp16, and the others take real ones other than bool. */
typedef struct osm_fold_kernels {
    /* Sets a total for each of `runs` runs of n terms that follow each other. A run's first term has number
     * `first`. That of a key below the total's own is not looked for. */
    void (*along)(osm_fold fold, osm_dtype dtype, size_t runs, size_t n, const char *terms, int64_t first,
                  osm_totals totals);
    /* Takes term i of each row in turn into total i. There are 1 or OSM_FOLD_ROWS, numbered from `first`. */
    void (*across)(osm_fold fold, osm_dtype dtype, int rows, size_t n, const char *const *terms,
                   int64_t first, osm_totals totals);
    /* Takes n totals into as many others. Of equal keys, the one with the lower number stays. */
    void (*merge)(osm_fold fold, osm_dtype dtype, size_t n, osm_totals later, osm_totals totals);
    /* Sets the extras to the bits of the elements whose keys the totals are. It is not for a fold that
     * finds. */
    void (*unkey)(osm_fold fold, osm_dtype dtype, size_t n, osm_totals totals);
    /* Adds each row of n terms to the totals, and writes what they then are to that row of dst. `from` and
     * `to` are both int64, fp32 or fp64, or else fp32 and fp64. */
    void (*cumulate)(osm_dtype from, osm_dtype to, size_t rows, size_t n, const char *terms,
                     osm_totals totals, char *dst);
} osm_fold_kernels;

#endif
