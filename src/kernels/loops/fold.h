/* The reduce engine's loops, for the compiler to vectorise. */
#ifndef OSM_KERNELS_FOLD_LOOPS_H
#define OSM_KERNELS_FOLD_LOOPS_H

#include "kernels/kernels.h"
#include "kernels/loops/extreme.h"

/* May sum some of a run's first terms, of fp32 or bf16, into the lanes, which are 0, and returns how many: a
 * multiple of their number. */
OSM_INLINE size_t sum_lanes(size_t n, const char *terms, osm_dtype dtype, uint64_t *lanes);

#ifndef OSM_HAS_SUM_LANES
OSM_INLINE size_t sum_lanes(size_t n, const char *terms, osm_dtype dtype,
                            uint64_t *lanes) { // NOLINT(readability-non-const-parameter)
    (void)n, (void)terms, (void)dtype, (void)lanes;
    return 0;
}
#endif

/* A sum in progress. As in an osm_lane, only the members for its dtype remain. */
typedef struct partial {
    uint64_t i64;
    double high, low;
} partial;

OSM_INLINE partial term_at(const char *terms, size_t i, osm_dtype dtype) {
    const osm_lane x = osm_load_lane(terms + i * (size_t)osm_width(dtype), dtype, dtype);
    return (partial){x.i64, x.re, -0.0}; /* adding -0 changes nothing, and so is not done */
}

OSM_INLINE partial plus(partial a, partial b) {
    const osm_wide sum = osm_exact_sum(a.high, b.high);
    return (partial){a.i64 + b.i64, sum.high, a.low + (sum.low + b.low)};
}

OSM_INLINE partial load_partial(osm_totals totals, size_t i) {
    return (partial){totals.values[i], osm_fp64_from_bits(totals.values[i]),
                     osm_fp64_from_bits(totals.extras[i])};
}

OSM_INLINE void store_partial(osm_totals totals, size_t i, partial sum, osm_dtype dtype) {
    totals.values[i] = osm_dtype_in(dtype, OSM_SET_INTEGRAL) ? sum.i64 : osm_fp64_bits(sum.high);
    if (dtype == OSM_FP64)
        totals.extras[i] = osm_fp64_bits(sum.low);
}

/* A run of n numbers, of which each term has `parts`. */
OSM_INLINE void sum_run(size_t n, const char *terms, osm_totals totals, osm_dtype dtype, size_t parts) {
    const size_t lanes = OSM_FOLD_LANES * parts;
    partial sums[2] = {{0}};
    if (n <= lanes) {
        for (size_t i = 0; i < n; i += parts)
            for (size_t part = 0; part < parts; part++)
                sums[part] = plus(sums[part], term_at(terms, i + part, dtype));
    } else {
        uint64_t values[2 * OSM_FOLD_LANES], extras[2 * OSM_FOLD_LANES];
        const osm_totals held = {values, extras};
        for (size_t lane = 0; lane < lanes; lane++)
            values[lane] = extras[lane] = 0;
        size_t done =
            (dtype == OSM_FP32 || dtype == OSM_BF16) && parts == 1 ? sum_lanes(n, terms, dtype, values) : 0;
        for (; done + lanes <= n; done += lanes) {
            OSM_AS_VECTORS
            for (size_t lane = 0; lane < lanes; lane++)
                store_partial(held, lane, plus(load_partial(held, lane), term_at(terms, done + lane, dtype)),
                              dtype);
        }
        for (size_t lane = 0; lane < n - done && lane < lanes; lane++)
            store_partial(held, lane, plus(load_partial(held, lane), term_at(terms, done + lane, dtype)),
                          dtype);
        for (size_t lane = 0; lane < lanes; lane += parts)
            for (size_t part = 0; part < parts; part++)
                sums[part] = plus(sums[part], load_partial(held, lane + part));
    }
    for (size_t part = 0; part < parts; part++)
        store_partial(totals, part, sums[part], dtype);
}

OSM_INLINE void sum_runs(size_t runs, size_t n, const char *terms, osm_totals totals, osm_dtype dtype) {
    const size_t parts = osm_dtype_in(dtype, OSM_SET_COMPLEX) ? 2 : 1;
    for (size_t run = 0; run < runs && dtype != OSM_FP16; run++)
        sum_run(n * parts, terms + run * n * (size_t)osm_width(dtype),
                osm_totals_from(totals, (int64_t)(run * parts)), osm_part_dtype(dtype), parts);
}

#define SUM_RUNS_CASE(constant)                                                                              \
    case constant: sum_runs(runs, n, terms, totals, constant); break;

static void fold_along(osm_fold fold, osm_dtype dtype, size_t runs, size_t n, const char *terms,
                       int64_t first, osm_totals totals) {
    if (fold != OSM_FOLD_SUM) {
        extremes_along(fold, dtype, runs, n, terms, first, totals);
        return;
    }
    switch (dtype) {
        OSM_DTYPES(SUM_RUNS_CASE)
    case OSM_NO_DTYPE: break;
    }
}

OSM_INLINE void sum_rows(int rows, size_t n, const char *const *terms, osm_totals totals, osm_dtype dtype) {
    if (osm_dtype_in(dtype, OSM_SET_COMPLEX | 1 << OSM_FP16))
        return;
    const char *row[OSM_FOLD_ROWS];
    for (int r = 0; r < rows; r++)
        row[r] = terms[r];
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        partial sum = load_partial(totals, i);
        for (int r = 0; r < rows; r++)
            sum = plus(sum, term_at(row[r], i, dtype));
        store_partial(totals, i, sum, dtype);
    }
}

#define SUM_ROWS_CASE(constant)                                                                              \
    case constant:                                                                                           \
        rows == 1 ? sum_rows(1, n, terms, totals, constant)                                                  \
                  : sum_rows(OSM_FOLD_ROWS, n, terms, totals, constant);                                     \
        break;

static void fold_across(osm_fold fold, osm_dtype dtype, int rows, size_t n, const char *const *terms,
                        int64_t first, osm_totals totals) {
    if (fold != OSM_FOLD_SUM) {
        extremes_across(fold, dtype, rows, n, terms, first, totals);
        return;
    }
    n *= osm_dtype_in(dtype, OSM_SET_COMPLEX) ? 2 : 1;
    switch (osm_part_dtype(dtype)) {
        OSM_DTYPES(SUM_ROWS_CASE)
    case OSM_NO_DTYPE: break;
    }
}

OSM_INLINE void merge_sums(size_t n, osm_totals later, osm_totals totals, osm_dtype dtype) {
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++)
        store_partial(totals, i, plus(load_partial(totals, i), load_partial(later, i)), dtype);
}

static void merge_totals(osm_fold fold, osm_dtype dtype, size_t n, osm_totals later, osm_totals totals) {
    if (fold != OSM_FOLD_SUM)
        merge_extremes(n, later, totals);
    else if (osm_dtype_in(dtype, OSM_SET_INTEGRAL))
        merge_sums(n, later, totals, OSM_INT64);
    else if (osm_dtype_in(dtype, OSM_SET_WIDE))
        merge_sums(n, later, totals, OSM_FP64);
    else
        merge_sums(n, later, totals, OSM_FP32);
}

OSM_INLINE void store_running(char *dst, size_t i, partial sum, osm_dtype from, osm_dtype to) {
    const double value = from == OSM_FP64 ? osm_nearest_double((osm_wide){sum.high, sum.low}) : sum.high;
    osm_store_lane(dst + i * (size_t)osm_width(to), (osm_lane){to, sum.i64, (float)value, value, 0}, to);
}

/* Only the additions must go one by one, so the rounding has a loop of its own. */
OSM_INLINE void cumulate_line(osm_dtype from, osm_dtype to, size_t n, const char *terms, osm_totals totals,
                              char *dst) {
    enum {
        STEP = 32
    };
    uint64_t values[STEP], extras[STEP];
    const osm_totals running = {values, extras};
    partial sum = load_partial(totals, 0);
    for (size_t done = 0; done < n; done += STEP) {
        const size_t count = n - done < STEP ? n - done : STEP;
        for (size_t i = 0; i < count; i++) {
            sum = plus(sum, term_at(terms, done + i, from));
            store_partial(running, i, sum, from);
        }
        for (size_t i = 0; i < count; i++)
            store_running(dst, done + i, load_partial(running, i), from, to);
    }
    store_partial(totals, 0, sum, from);
}

OSM_INLINE void cumulate_as(osm_dtype from, osm_dtype to, size_t rows, size_t n, const char *terms,
                            osm_totals totals, char *dst) {
    if (n == 1) {
        cumulate_line(from, to, rows, terms, totals, dst);
        return;
    }
    for (size_t first = 0; first < rows * n; first += n) {
        OSM_INDEPENDENT
        for (size_t i = 0; i < n; i++) {
            const partial sum = plus(load_partial(totals, i), term_at(terms, first + i, from));
            store_partial(totals, i, sum, from);
            store_running(dst, first + i, sum, from, to);
        }
    }
}

static void cumulate(osm_dtype from, osm_dtype to, size_t rows, size_t n, const char *terms,
                     osm_totals totals, char *dst) {
    if (from == OSM_INT64)
        cumulate_as(OSM_INT64, OSM_INT64, rows, n, terms, totals, dst);
    else if (from == OSM_FP64)
        cumulate_as(OSM_FP64, OSM_FP64, rows, n, terms, totals, dst);
    else if (to == OSM_FP32)
        cumulate_as(OSM_FP32, OSM_FP32, rows, n, terms, totals, dst);
    else
        cumulate_as(OSM_FP32, OSM_FP64, rows, n, terms, totals, dst);
}

static void install_folds(osm_kernels *table) {
    table->folds = (osm_fold_kernels){fold_along, fold_across, merge_totals, unkey, cumulate};
}

#endif
