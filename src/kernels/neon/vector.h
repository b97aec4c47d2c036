/* Unaligned access, and widening to fp32 lanes. */
#ifndef OSM_KERNELS_NEON_VECTOR_H
#define OSM_KERNELS_NEON_VECTOR_H

#include <arm_neon.h>

#include "kernels/bodies/element.h"

OSM_INLINE uint8x8_t load64(const void *src) {
    return vld1_u8(src);
}

OSM_INLINE uint8x16_t load128(const void *src) {
    return vld1q_u8(src);
}

OSM_INLINE void store64(void *dst, uint8x8_t value) {
    vst1_u8(dst, value);
}

OSM_INLINE void store128(void *dst, uint8x16_t value) {
    vst1q_u8(dst, value);
}

OSM_INLINE float32x4_t bytes_to_fp32(uint8x8_t bytes) {
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(bytes))));
}

/* Four elements, as osm_load_as_fp32 gives them. */
OSM_INLINE float32x4_t load_as_fp32x4(const char *src, osm_dtype dtype) {
    switch (dtype) {
    case OSM_BOOL: return bytes_to_fp32(vmin_u8(vcreate_u8(osm_load_bits(src, 4)), vdup_n_u8(1)));
    case OSM_UINT8: return bytes_to_fp32(vcreate_u8(osm_load_bits(src, 4)));
    case OSM_INT8: return vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(osm_load_bits(src, 4))))));
    case OSM_INT16: return vcvtq_f32_s32(vmovl_s16(vreinterpret_s16_u8(load64(src))));
    case OSM_UINT16: return vcvtq_f32_u32(vmovl_u16(vreinterpret_u16_u8(load64(src))));
    case OSM_INT32: return vcvtq_f32_s32(vreinterpretq_s32_u8(load128(src)));
    case OSM_UINT32: return vcvtq_f32_u32(vreinterpretq_u32_u8(load128(src)));
    case OSM_FP16: return vcvt_f32_f16(vreinterpret_f16_u8(load64(src)));
    case OSM_BF16: return vreinterpretq_f32_u32(vshll_n_u16(vreinterpret_u16_u8(load64(src)), 16));
    case OSM_FP32: return vreinterpretq_f32_u8(load128(src));
    default: /* the vector conversion of 64-bit integers goes through fp64, and would round twice */
        return (float32x4_t){osm_load_as_fp32(src, dtype), osm_load_as_fp32(src + 8, dtype),
                             osm_load_as_fp32(src + 16, dtype), osm_load_as_fp32(src + 24, dtype)};
    }
}

#endif
