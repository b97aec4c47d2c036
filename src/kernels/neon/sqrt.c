#include "kernels/loops/sqrt.h"
#include "kernels/neon/vector.h"

OSM_INLINE size_t step_length(osm_dtype dtype) {
    return dtype == OSM_FP64 || dtype == OSM_COMPLEX64 ? 2 : 4;
}

/* A NaN root of a bf16 has no low bits set, so rounding cannot carry it into another value. */
OSM_INLINE uint16x4_t roots_to_bf16(float32x4_t roots) {
    const uint32x4_t bits = vreinterpretq_u32_f32(roots),
                     odd = vandq_u32(vshrq_n_u32(bits, 16), vdupq_n_u32(1));
    return vaddhn_u32(bits, vaddq_u32(odd, vdupq_n_u32(0x7fff)));
}

OSM_INLINE void sqrt_complex64x2(const char *src, char *dst) {
    const float32x4_t parts = vreinterpretq_f32_u8(load128(src));
    const float64x2_t x = vcvt_f64_f32(vget_low_f32(vuzp1q_f32(parts, parts)));
    const float64x2_t y = vcvt_f64_f32(vget_low_f32(vuzp2q_f32(parts, parts)));
    const float64x2_t square = vaddq_f64(vmulq_f64(x, x), vmulq_f64(y, y));
    const uint64x2_t ordinary = vandq_u64(vcgtzq_f64(square), vcltq_f64(square, vdupq_n_f64(INFINITY)));
    if (vminvq_u32(vreinterpretq_u32_u64(ordinary)) == 0) {
        osm_sqrt_one_complex64(src, dst);
        osm_sqrt_one_complex64(src + 8, dst + 8);
        return;
    }
    const float64x2_t larger = vsqrtq_f64(vmulq_n_f64(vaddq_f64(vabsq_f64(x), vsqrtq_f64(square)), 0.5));
    const float64x2_t smaller = vdivq_f64(vabsq_f64(y), vaddq_f64(larger, larger));
    const uint64x2_t negative = vcltzq_f64(x), sign = vdupq_n_u64((uint64_t)1 << 63);
    const float64x2_t real = vbslq_f64(negative, smaller, larger);
    const float64x2_t imaginary = vbslq_f64(sign, y, vbslq_f64(negative, larger, smaller));
    store128(dst, vreinterpretq_u8_f32(vcvt_high_f32_f64(vcvt_f32_f64(vzip1q_f64(real, imaginary)),
                                                         vzip2q_f64(real, imaginary))));
}

OSM_INLINE void stream_step(const char *results, char *dst, size_t bytes) {
    memcpy(dst, results, bytes);
}

OSM_INLINE void sqrt_step(const char *src, char *dst, osm_dtype dtype) {
    switch (dtype) {
    case OSM_COMPLEX64: sqrt_complex64x2(src, dst); break;
    case OSM_FP64: store128(dst, vreinterpretq_u8_f64(vsqrtq_f64(vreinterpretq_f64_u8(load128(src))))); break;
    case OSM_FP16:
        store64(dst, vreinterpret_u8_f16(vcvt_f16_f32(vsqrtq_f32(load_as_fp32x4(src, dtype)))));
        break;
    case OSM_BF16:
        store64(dst, vreinterpret_u8_u16(roots_to_bf16(vsqrtq_f32(load_as_fp32x4(src, dtype)))));
        break;
    default: store128(dst, vreinterpretq_u8_f32(vsqrtq_f32(load_as_fp32x4(src, dtype)))); break;
    }
}

void osm_install_sqrt_neon(osm_kernels *table) {
    install_sqrt(table);
}
