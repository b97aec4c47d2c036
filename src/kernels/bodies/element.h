/* Reading and writing single elements. Callers' buffers have any declared type, so access is by memcpy. */
#ifndef OSM_KERNELS_ELEMENT_H
#define OSM_KERNELS_ELEMENT_H

#include <math.h>
#include <string.h>

#include "core/dtype.h"

/* 1, 2, 4 or 8 bytes, zero-extended. */
OSM_INLINE uint64_t osm_load_bits(const void *src, size_t width) {
    uint8_t x8;
    uint16_t x16;
    uint32_t x32;
    uint64_t x64; /* a variable of each width, because loops vectorise only then */
    switch (width) {
    case 1: memcpy(&x8, src, 1); return x8;
    case 2: memcpy(&x16, src, 2); return x16;
    case 4: memcpy(&x32, src, 4); return x32;
    default: memcpy(&x64, src, 8); return x64;
    }
}

OSM_INLINE void osm_store_bits(void *dst, uint64_t bits, size_t width) {
    const uint8_t x8 = (uint8_t)bits;
    const uint16_t x16 = (uint16_t)bits;
    const uint32_t x32 = (uint32_t)bits;
    switch (width) {
    case 1: memcpy(dst, &x8, 1); break;
    case 2: memcpy(dst, &x16, 2); break;
    case 4: memcpy(dst, &x32, 4); break;
    default: memcpy(dst, &bits, 8); break;
    }
}

OSM_INLINE float osm_fp32_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

OSM_INLINE uint32_t osm_fp32_bits(float value) {
    return (uint32_t)osm_load_bits(&value, sizeof value);
}

OSM_INLINE double osm_load_fp64(const void *src) {
    double value;
    memcpy(&value, src, sizeof value);
    return value;
}

OSM_INLINE void osm_store_fp64(void *dst, double value) {
    memcpy(dst, &value, sizeof value);
}

OSM_INLINE double osm_fp64_from_bits(uint64_t bits) {
    return osm_load_fp64(&bits);
}

OSM_INLINE uint64_t osm_fp64_bits(double value) {
    return osm_load_bits(&value, sizeof value);
}

OSM_INLINE float osm_fp16_to_fp32(uint32_t half) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((uint16_t)half));
    return value;
#else
    const uint32_t sign = (half & 0x8000) << 16, magnitude = half & 0x7fff;
    if (magnitude < 0x400)
        return osm_fp32_from_bits(sign | osm_fp32_bits((float)magnitude * 0x1p-24F));
    const uint32_t rebias = magnitude < 0x7c00 ? 127 - 15 : 255 - 31;
    return osm_fp32_from_bits(sign | ((magnitude << 13) + (rebias << 23)));
#endif
}

/* Shifts right, rounding to nearest even. */
OSM_INLINE uint32_t osm_round_off(uint32_t bits, int places) {
    return (bits + ((1U << (places - 1)) - 1) + (bits >> places & 1)) >> places;
}

OSM_INLINE uint32_t osm_fp32_to_fp16(float value) {
#ifdef __CUDA_ARCH__
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    const uint32_t sign = osm_fp32_bits(value) >> 16 & 0x8000;
    const float magnitude = fabsf(value);
    if (isnan(value))
        return sign | 0x7e00;
    if (magnitude >= 0x1p16F)
        return sign | 0x7c00;
    if (magnitude < 0x1p-14F) /* beside 0.5, fp32 has the spacing of fp16's subnormals */
        return sign | (osm_fp32_bits(magnitude + 0.5F) - osm_fp32_bits(0.5F));
    return sign | osm_round_off(osm_fp32_bits(magnitude) - ((127 - 15) << 23), 13);
#endif
}

OSM_INLINE uint32_t osm_fp32_to_bf16(float value) {
    return isnan(value) ? osm_fp32_bits(value) >> 16 | 0x40 : osm_round_off(osm_fp32_bits(value), 16);
}

/* Any real dtype but fp64, rounded once. */
OSM_INLINE float osm_load_as_fp32(const void *src, osm_dtype dtype) {
    const uint64_t bits = osm_load_bits(src, (size_t)osm_width(dtype));
    switch (dtype) {
    case OSM_BOOL: return bits != 0 ? 1.0F : 0.0F;
    case OSM_INT8: return (int8_t)bits;
    case OSM_INT16: return (int16_t)bits;
    case OSM_INT32: return (float)(int32_t)bits;
    case OSM_INT64: return (float)(int64_t)bits;
    case OSM_FP16: return osm_fp16_to_fp32((uint32_t)bits);
    case OSM_BF16: return osm_fp32_from_bits((uint32_t)bits << 16);
    case OSM_FP32: return osm_fp32_from_bits((uint32_t)bits);
    default: return (float)bits;
    }
}

/* To fp16, bf16 or fp32. */
OSM_INLINE void osm_store_from_fp32(void *dst, float value, osm_dtype dtype) {
    const uint32_t bits = dtype == OSM_FP16   ? osm_fp32_to_fp16(value)
                          : dtype == OSM_BF16 ? osm_fp32_to_bf16(value)
                                              : osm_fp32_bits(value);
    osm_store_bits(dst, bits, (size_t)osm_width(dtype));
}

#endif
