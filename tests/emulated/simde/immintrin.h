/* Stands in for <immintrin.h>: the real one up to AVX2, SIMDe for AVX-512, and plain loops for the intrinsics
 * that SIMDe 0.7 lacks. Only tests see it. */
#ifndef TEST_SIMDE_IMMINTRIN_H
#define TEST_SIMDE_IMMINTRIN_H

#include_next <immintrin.h>

#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

typedef union shim_lanes {
    simde__m512i integers;
    simde__m512 floats;
    __m256i half_integers[2];
    __m256 half_floats[2];
    __m128i quarters[4];
    unsigned char bytes[64];
    int8_t i8[64];
    int16_t i16[32];
    uint16_t u16[32];
    int32_t i32[16];
    uint32_t u32[16];
    int64_t i64[8];
    uint64_t u64[8];
    float f32[16];
    simde__m512d doubles;
    __m256d half_doubles[2];
} shim_lanes;

static inline simde__m512i shim_compress(simde__m512i rest, uint64_t set, simde__m512i from, size_t width) {
    shim_lanes result = {rest}, lanes = {from};
    for (size_t i = 0, kept = 0; i < 64 / width; i++)
        if (set >> i & 1)
            memcpy(result.bytes + kept++ * width, lanes.bytes + i * width, width);
    return result.integers;
}

static inline simde__m512i shim_expand(simde__m512i rest, uint64_t set, simde__m512i from, size_t width) {
    shim_lanes result = {rest}, lanes = {from};
    for (size_t i = 0, taken = 0; i < 64 / width; i++)
        if (set >> i & 1)
            memcpy(result.bytes + i * width, lanes.bytes + taken++ * width, width);
    return result.integers;
}

static inline simde__m512i shim_widen(shim_lanes from, int bits, int is_signed) {
    shim_lanes result;
    for (int i = 0; i < 16; i++)
        result.i32[i] = bits == 8   ? (is_signed ? from.i8[i] : from.bytes[i])
                        : is_signed ? from.i16[i]
                                    : from.u16[i];
    return result.integers;
}

static inline shim_lanes shim_to_fp32(simde__m512i integers, int bits, int is_signed) {
    shim_lanes result = {0}, from = {integers};
    for (int i = 0; i < 512 / bits; i++)
        result.f32[i] = bits == 32 ? (is_signed ? (float)from.i32[i] : (float)from.u32[i])
                                   : (is_signed ? (float)from.i64[i] : (float)from.u64[i]);
    return result;
}

static inline simde__m512i shim_widen_bytes(__m128i bytes) {
    return (shim_lanes){
        .half_integers = {_mm256_cvtepu8_epi64(bytes), _mm256_cvtepu8_epi64(_mm_srli_si128(bytes, 4))}}
        .integers;
}

static inline simde__m512i shim_shuffle(simde__m512i integers, int order) {
    shim_lanes result, from = {integers};
    for (int i = 0; i < 16; i++)
        result.u32[i] = from.u32[i / 4 * 4 + (order >> i % 4 * 2 & 3)];
    return result.integers;
}

static inline __m256i shim_narrow(simde__m512i integers) {
    shim_lanes result, from = {integers};
    for (int i = 0; i < 16; i++)
        result.u16[i] = (uint16_t)from.u32[i];
    return result.half_integers[0];
}

static inline simde__m512 shim_from_fp16(__m256i halves) {
    const shim_lanes from = {.half_integers = {halves}};
    return (shim_lanes){.half_floats = {_mm256_cvtph_ps(from.quarters[0]), _mm256_cvtph_ps(from.quarters[1])}}
        .floats;
}

static inline __m256i shim_to_fp16(simde__m512 floats) {
    const shim_lanes from = {.floats = floats};
    return _mm256_set_m128i(_mm256_cvtps_ph(from.half_floats[1], 0), _mm256_cvtps_ph(from.half_floats[0], 0));
}

static inline simde__m512d shim_to_fp64(__m256 floats) {
    return (shim_lanes){.half_doubles = {_mm256_cvtps_pd(_mm256_castps256_ps128(floats)),
                                         _mm256_cvtps_pd(_mm256_extractf128_ps(floats, 1))}}
        .doubles;
}

static inline simde__m512i shim_masked_load(uint64_t set, const void *src, size_t width) {
    shim_lanes result = {0};
    for (size_t i = 0; i < 64 / width; i++)
        if (set >> i & 1)
            memcpy(result.bytes + i * width, (const char *)src + i * width, width);
    return result.integers;
}

static inline void shim_masked_store(void *dst, uint64_t set, simde__m512i from, size_t width) {
    const shim_lanes lanes = {from};
    for (size_t i = 0; i < 64 / width; i++)
        if (set >> i & 1)
            memcpy((char *)dst + i * width, lanes.bytes + i * width, width);
}

/* The instruction faults on a misaligned address. */
static inline void shim_stream(void *dst, simde__m512i value) {
    if ((uintptr_t)dst % 64 != 0)
        __builtin_trap();
    memcpy(dst, &value, 64);
}

#undef _mm512_mask_compress_epi8
#undef _mm512_mask_compress_epi16
#undef _mm512_mask_expand_epi8
#undef _mm512_mask_expand_epi16
#undef _mm512_mask_expand_epi32
#undef _mm512_mask_expand_epi64
#undef _mm512_cvtepi8_epi32
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtepi16_epi32
#undef _mm512_cvtepu16_epi32
#undef _mm512_cvtepi32_ps
#undef _mm512_cvtepu32_ps
#undef _mm512_cvtepi64_ps
#undef _mm512_cvtepu64_ps
#undef _mm512_cvtepi32_epi16
#undef _mm512_cvtph_ps
#undef _mm512_cvtps_ph
#undef _mm512_cvtps_pd
#undef _mm512_stream_si512
#undef _mm512_cmplt_epu32_mask
#undef _mm512_cmplt_epu64_mask
#undef _mm512_cvtepu8_epi64
#undef _mm512_shuffle_epi32
#undef _mm512_maskz_loadu_epi8
#undef _mm512_maskz_loadu_epi16
#undef _mm512_maskz_loadu_epi32
#undef _mm512_maskz_loadu_epi64
#undef _mm512_mask_storeu_epi8
#undef _mm512_mask_storeu_epi16
#undef _mm512_mask_storeu_epi32
#undef _mm512_mask_storeu_epi64

#define _mm512_maskz_loadu_epi8(set, src) shim_masked_load(set, src, 1)
#define _mm512_maskz_loadu_epi16(set, src) shim_masked_load(set, src, 2)
#define _mm512_maskz_loadu_epi32(set, src) shim_masked_load(set, src, 4)
#define _mm512_maskz_loadu_epi64(set, src) shim_masked_load(set, src, 8)
#define _mm512_mask_storeu_epi8(dst, set, a) shim_masked_store(dst, set, a, 1)
#define _mm512_mask_storeu_epi16(dst, set, a) shim_masked_store(dst, set, a, 2)
#define _mm512_mask_storeu_epi32(dst, set, a) shim_masked_store(dst, set, a, 4)
#define _mm512_mask_storeu_epi64(dst, set, a) shim_masked_store(dst, set, a, 8)
#define _mm512_mask_compress_epi8(rest, set, from) shim_compress(rest, set, from, 1)
#define _mm512_mask_compress_epi16(rest, set, from) shim_compress(rest, set, from, 2)
#define _mm512_mask_expand_epi8(rest, set, from) shim_expand(rest, set, from, 1)
#define _mm512_mask_expand_epi16(rest, set, from) shim_expand(rest, set, from, 2)
#define _mm512_mask_expand_epi32(rest, set, from) shim_expand(rest, set, from, 4)
#define _mm512_mask_expand_epi64(rest, set, from) shim_expand(rest, set, from, 8)
#define _mm512_cvtepi8_epi32(a) shim_widen((shim_lanes){.quarters = {a}}, 8, 1)
#define _mm512_cvtepu8_epi32(a) shim_widen((shim_lanes){.quarters = {a}}, 8, 0)
#define _mm512_cvtepi16_epi32(a) shim_widen((shim_lanes){.half_integers = {a}}, 16, 1)
#define _mm512_cvtepu16_epi32(a) shim_widen((shim_lanes){.half_integers = {a}}, 16, 0)
#define _mm512_cvtepi32_ps(a) shim_to_fp32(a, 32, 1).floats
#define _mm512_cvtepu32_ps(a) shim_to_fp32(a, 32, 0).floats
#define _mm512_cvtepi64_ps(a) shim_to_fp32(a, 64, 1).half_floats[0]
#define _mm512_cvtepu64_ps(a) shim_to_fp32(a, 64, 0).half_floats[0]
#define _mm512_cvtepi32_epi16(a) shim_narrow(a)
#define _mm512_cvtph_ps(a) shim_from_fp16(a)
#define _mm512_cvtps_ph(a, nearest) shim_to_fp16(a)
#define _mm512_cvtps_pd(a) shim_to_fp64(a)
#define _mm512_stream_si512(dst, a) shim_stream(dst, a)
#define _mm512_cmplt_epu32_mask(a, b) ((__mmask16)~_mm512_cmple_epu32_mask(b, a))
#define _mm512_cmplt_epu64_mask(a, b) ((__mmask8)~_mm512_cmple_epu64_mask(b, a))
#define _mm512_cvtepu8_epi64(a) shim_widen_bytes(a)
#define _mm512_shuffle_epi32(a, order) shim_shuffle(a, order)

#endif
