#include "check/reference/exact.h"

#include <math.h>
#include <string.h>

#include "check/reference/reference.h"

void chk_open_cursor(chk_cursor *cursor, const osm_tensor *tensor, const chk_shape *shape, osm_dtype dtype,
                     int64_t begin, int64_t n) {
    cursor->tensor = tensor;
    cursor->shape = *shape;
    cursor->dtype = dtype;
    cursor->position = begin;
    cursor->end = begin + n;
    cursor->taken = cursor->filled = 0;
}

static void load_run(osm_dtype from, const char *elements, int64_t n, osm_dtype to, chk_exact *values) {
    double converted[2 * CHK_CURSOR_RUN], parts[2 * CHK_CURSOR_RUN];
    if (from != to) {
        chk_convert(from, elements, n, to, converted);
        elements = (const char *)converted;
    }
    const int64_t count = chk_parts(to);
    const bool fits_double = to != OSM_INT64 && to != OSM_UINT64;
    chk_load(chk_dtype(to)->part, elements, n * count, parts);
    for (int64_t i = 0; i < n; i++) {
        values[i].re = fits_double ? parts[i * count] : chk_load_one(to, elements + 8 * i);
        values[i].im = count == 2 ? parts[2 * i + 1] : 0;
    }
}

void chk_refill_cursor(chk_cursor *cursor) {
    const int64_t n = chk_min(CHK_CURSOR_RUN, cursor->end - cursor->position);
    chk_block block;
    load_run(cursor->tensor->dtype, chk_read(cursor->tensor, &cursor->shape, cursor->position, n, &block), n,
             cursor->dtype, cursor->run);
    cursor->position += n;
    cursor->taken = 0;
    cursor->filled = (int)n;
}

chk_exact chk_load_exact(osm_dtype from, const void *element, osm_dtype to) {
    chk_exact value;
    load_run(from, element, 1, to, &value);
    return value;
}

void chk_store_exact(osm_dtype dtype, chk_exact value, void *element) {
    const chk_dtype_facts *facts = chk_dtype(dtype);
    if (facts->family < CHK_FLOAT) {
        const uint64_t bits = dtype == OSM_BOOL ? value.re != 0 : chk_wrapped(value.re);
        memcpy(element, &bits, (size_t)facts->width);
        return;
    }
    chk_store_one(facts->part, value.re, element);
    if (facts->family == CHK_COMPLEX)
        chk_store_one(facts->part, value.im, (char *)element + facts->width / 2);
}

long double chk_magnitude(chk_exact value) {
    /* A long double holds the square of every double. */
    return value.im == 0                        ? fabsl(value.re)
           : isinf(value.re) || isinf(value.im) ? INFINITY
                                                : sqrtl(value.re * value.re + value.im * value.im);
}

long double chk_maximum(long double a, long double b) {
    return isnan(a) || a > b || (a == b && signbit(b)) ? a : b;
}

long double chk_minimum(long double a, long double b) {
    return -chk_maximum(-a, -b);
}

long double chk_bound(osm_dtype dtype, long double magnitude, int ulps, long double more) {
    const long double step = chk_ulp(dtype, magnitude), bound = ulps * step + more;
    return fabsl(magnitude - chk_dtype(dtype)->greatest) <= bound + step ? INFINITY : bound;
}
