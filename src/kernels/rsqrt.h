/* Reciprocal roots by Newton's method. Hardware estimates differ between CPUs, and 1 / sqrt(x) can be 1.5 ULP
 * off. The last step takes its residual from fused multiply-adds, which leaves little more than the final
 * rounding. */
#ifndef OSM_KERNELS_RSQRT_H
#define OSM_KERNELS_RSQRT_H

#include "kernels/element.h"

OSM_INLINE float osm_rsqrt_fp32(float x) {
    const bool tiny = x < 0x1p-100F;
    const float scaled = x * (tiny ? 0x1p64F : 1), half = 0.5F * scaled;
    float y = osm_fp32_from_bits(0x5f375a86 - (osm_fp32_bits(scaled) >> 1));
    y *= fmaf(-half * y, y, 1.5F);
    y *= fmaf(-half * y, y, 1.5F);
    const float product = half * y, residual = fmaf(-fmaf(half, y, -product), y, fmaf(-product, y, 0.5F));
    y = fmaf(y, residual, y) * (tiny ? 0x1p32F : 1);
    /* At both zeros and at inf, the answer is x with its exponent's bits flipped. */
    const float edge = x >= 0 ? osm_fp32_from_bits(osm_fp32_bits(x) ^ 0x7f800000) : NAN;
    return (x > 0) & (x < INFINITY) ? y : edge;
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
    return (x > 0) & (x < (double)INFINITY) ? y : edge;
}

#endif
