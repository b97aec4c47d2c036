/* Reciprocal roots by Newton's method. Hardware estimates differ between CPUs, and 1 / sqrt(x) can be 1.5 ULP
 * off. The last step takes its residual from fused multiply-adds, which leaves little more than the final
 * rounding. */
#ifndef OSM_KERNELS_RSQRT_H
#define OSM_KERNELS_RSQRT_H

#include "kernels/bodies/element.h"

/* For a positive, normal and finite x. The first step's constants are Jan Kadlec's, and leave an error of
 * 2^-10.6, which the second cubes. */
OSM_INLINE float osm_rsqrt_ordinary_fp32(float x) {
    const float guess = osm_fp32_from_bits(0x5f1ffff9 - (osm_fp32_bits(x) >> 1));
    const float y = 0.703952253F * guess * fmaf(-x * guess, guess, 2.38924456F);
    const float product = x * y, residual = fmaf(-fmaf(x, y, -product), y, fmaf(-product, y, 1));
    return fmaf(y * residual, fmaf(residual, 0.375F, 0.5F), y);
}

OSM_INLINE float osm_rsqrt_fp32(float x) {
    const bool tiny = x < 0x1p-126F;
    const float y = osm_rsqrt_ordinary_fp32(x * (tiny ? 0x1p64F : 1)) * (tiny ? 0x1p32F : 1);
    /* At both zeros and at inf, the answer is x with its exponent's bits flipped. */
    const float edge = x >= 0 ? osm_fp32_from_bits(osm_fp32_bits(x) ^ 0x7f800000) : NAN;
    return ((x > 0) & (x < INFINITY)) ? y : edge;
}

OSM_INLINE double osm_rsqrt_fp64(double x) {
    const bool tiny = x < 0x1p-900;
    const double scaled = x * (tiny ? 0x1p200 : 1), half = 0.5 * scaled;
    const uint64_t guess = 0x5fe6eb50c7b537a9 - (osm_load_bits(&scaled, 8) >> 1),
                   flipped = osm_load_bits(&x, 8) ^ 0x7ff0000000000000;
    double y = osm_load_fp64(&guess);
    y *= fma(-half * y, y, 1.5);
    y *= fma(-half * y, y, 1.5);
    y *= fma(-half * y, y, 1.5);
    const double product = half * y, residual = fma(-fma(half, y, -product), y, fma(-product, y, 0.5));
    y = fma(y, residual, y) * (tiny ? 0x1p100 : 1);
    const double edge = x >= 0 ? osm_load_fp64(&flipped) : (double)NAN;
    return ((x > 0) & (x < (double)INFINITY)) ? y : edge;
}

#endif
