/* The compact engine's steps for AVX-512, compiled once without VBMI2 and once with.
 *
 * Lanes are packed in a register and then stored, because compressing straight to memory is microcoded on
 * Zen 4. They are merged into their own source, because the zeroing form falsely depends on its destination
 * there. */
#ifndef OSM_KERNELS_AVX512_COMPACT_STEPS_H
#define OSM_KERNELS_AVX512_COMPACT_STEPS_H

#include "kernels/avx512/vector.h"
#include "kernels/loops/compact.h"
#include "kernels/loops/store.h"

OSM_INLINE uint64_t test_step(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    const uint64_t low = predicate->integer.low, span = predicate->integer.span;
    switch (dtype) {
    case OSM_UINT8:
        return _mm512_cmple_epu8_mask(_mm512_sub_epi8(load512(src), _mm512_set1_epi8((char)low)),
                                      _mm512_set1_epi8((char)span));
    case OSM_UINT16:
        return _mm512_cmple_epu16_mask(_mm512_sub_epi16(load512(src), _mm512_set1_epi16((short)low)),
                                       _mm512_set1_epi16((short)span));
    case OSM_UINT32:
        return _mm512_cmple_epu32_mask(_mm512_sub_epi32(load512(src), _mm512_set1_epi32((int)low)),
                                       _mm512_set1_epi32((int)span));
    case OSM_UINT64:
        return _mm512_cmple_epu64_mask(_mm512_sub_epi64(load512(src), _mm512_set1_epi64((int64_t)low)),
                                       _mm512_set1_epi64((int64_t)span));
    case OSM_FP64: {
        const __m512d offset =
            _mm512_sub_pd(_mm512_castsi512_pd(load512(src)), _mm512_set1_pd(predicate->floating.centre));
        return _mm512_cmp_pd_mask(offset, _mm512_set1_pd(predicate->floating.low), _CMP_GE_OQ) &
               _mm512_cmp_pd_mask(offset, _mm512_set1_pd(predicate->floating.high), _CMP_LE_OQ);
    }
    default: {
        const __m512 offset =
            _mm512_sub_ps(load_as_fp32x16(src, dtype), _mm512_set1_ps((float)predicate->floating.centre));
        return _mm512_cmp_ps_mask(offset, _mm512_set1_ps((float)predicate->floating.low), _CMP_GE_OQ) &
               _mm512_cmp_ps_mask(offset, _mm512_set1_ps((float)predicate->floating.high), _CMP_LE_OQ);
    }
    }
}

OSM_INLINE uint64_t test_word(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    const size_t width = (size_t)osm_width(dtype),
                 step = dtype == OSM_FP16 || dtype == OSM_BF16 ? 16 : 64 / width;
    uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += step)
        word |= test_step(src + i * width, predicate, dtype) << i;
    return word;
}

OSM_INLINE __m512i compress_lanes(uint64_t set, __m512i lanes, size_t width) {
#ifdef WITH_VBMI2
    if (width <= 2)
        return width == 1 ? _mm512_mask_compress_epi8(lanes, set, lanes)
                          : _mm512_mask_compress_epi16(lanes, (__mmask32)set, lanes);
#endif
    return width == 4 ? _mm512_mask_compress_epi32(lanes, (__mmask16)set, lanes)
                      : _mm512_mask_compress_epi64(lanes, (__mmask8)set, lanes);
}

OSM_INLINE uint64_t step_bits(uint64_t word, size_t first, size_t step) {
    return word >> first & UINT64_MAX >> (64 - step);
}

/* Four bits, for elements that are pairs of 8-byte lanes. */
OSM_INLINE uint64_t paired_bits(uint64_t word, size_t first) {
    static const uint8_t doubled[] = {0x00, 0x03, 0x0c, 0x0f, 0x30, 0x33, 0x3c, 0x3f,
                                      0xc0, 0xc3, 0xcc, 0xcf, 0xf0, 0xf3, 0xfc, 0xff};
    return doubled[step_bits(word, first, 4)];
}

OSM_INLINE void compress_pairs(uint64_t word, const char *src, char *dst) {
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += 4) {
        const uint64_t set = paired_bits(word, i);
        store512(dst, compress_lanes(set, load512(src + i * 16), 8));
        dst += popcount(set) * 8;
    }
}

OSM_INLINE void compress_word(uint64_t word, const char *src, char *dst, size_t width) {
    if (width == 16) { /* as pairs of 8-byte lanes */
        compress_pairs(word, src, dst);
        return;
    }
    const size_t step = 64 / width;
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += step) {
        const uint64_t set = step_bits(word, i, step);
        store512(dst, compress_lanes(set, load512(src + i * width), width));
        dst += popcount(set) * width;
    }
}

OSM_INLINE void positions_word(uint64_t word, int64_t first, char *dst, size_t width) {
    static const int32_t narrow[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const int64_t wide[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const size_t step = 64 / width;
    __m512i lanes = width == 4 ? _mm512_add_epi32(load512(narrow), _mm512_set1_epi32((int)first))
                               : _mm512_add_epi64(load512(wide), _mm512_set1_epi64(first));
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += step) {
        const uint64_t set = step_bits(word, i, step);
        store512(dst, compress_lanes(set, lanes, width));
        dst += popcount(set) * width;
        lanes = width == 4 ? _mm512_add_epi32(lanes, _mm512_set1_epi32(16))
                           : _mm512_add_epi64(lanes, _mm512_set1_epi64(8));
    }
}

OSM_INLINE void list_word(uint64_t word, size_t first, uint16_t *dst) {
#ifdef WITH_VBMI2
    if (popcount(word) <= 8) {
        const __m512i lanes =
            _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                             0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
        const __m128i listed = _mm512_castsi512_si128(compress_lanes(word, lanes, 1));
        store128(dst, _mm_add_epi16(_mm_cvtepu8_epi16(listed), _mm_set1_epi16((short)first)));
        return;
    }
#endif
    list_by_steps(word, first, dst);
}

OSM_INLINE __m512i expand_lanes(__m512i fallback, uint64_t set, __m512i packed, size_t width) {
#ifdef WITH_VBMI2
    if (width <= 2)
        return width == 1 ? _mm512_mask_expand_epi8(fallback, set, packed)
                          : _mm512_mask_expand_epi16(fallback, (__mmask32)set, packed);
#endif
    return width == 4 ? _mm512_mask_expand_epi32(fallback, (__mmask16)set, packed)
                      : _mm512_mask_expand_epi64(fallback, (__mmask8)set, packed);
}

OSM_INLINE void expand_word(uint64_t word, const char *packed, const char *fallback, char *dst,
                            size_t width) {
    if (width == 16) {
        expand_by_element(64, word, packed, fallback, dst, width);
        return;
    }
    const size_t step = 64 / width;
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += step) {
        const uint64_t set = step_bits(word, i, step);
        store512(dst + i * width, expand_lanes(load512(fallback + i * width), set, load512(packed), width));
        packed += popcount(set) * width;
    }
}

OSM_INLINE __m512i load_lanes(uint64_t set, const char *src, size_t width) {
    switch (width) {
    case 1: return _mm512_maskz_loadu_epi8(set, src);
    case 2: return _mm512_maskz_loadu_epi16((__mmask32)set, src);
    case 4: return _mm512_maskz_loadu_epi32((__mmask16)set, src);
    default: return _mm512_maskz_loadu_epi64((__mmask8)set, src);
    }
}

OSM_INLINE void store_lanes(char *dst, uint64_t set, __m512i lanes, size_t width) {
    switch (width) {
    case 1: _mm512_mask_storeu_epi8(dst, set, lanes); break;
    case 2: _mm512_mask_storeu_epi16(dst, (__mmask32)set, lanes); break;
    case 4: _mm512_mask_storeu_epi32(dst, (__mmask16)set, lanes); break;
    default: _mm512_mask_storeu_epi64(dst, (__mmask8)set, lanes); break;
    }
}

/* A store with an empty mask may still fetch its line, and takes a slow assist on a page that is read-only or
 * untouched. So it is sent to `spare`, which needs no branch. */
OSM_INLINE void store_word(uint64_t word, const char *src, bool is_packed, char *dst, char *spare,
                           size_t width) {
    const size_t step = 64 / width, lane = width < 16 ? width : 8;
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += step) {
        const uint64_t set = width < 16 ? step_bits(word, i, step) : paired_bits(word, i);
        __m512i lanes =
            load_lanes(is_packed ? _bzhi_u64(UINT64_MAX, (unsigned)popcount(set)) : set, src, lane);
        if (is_packed)
            lanes = expand_lanes(lanes, set, lanes, lane);
        char *to = dst + i * width;
        uint64_t any = set;
        __asm__("" : "+r"(to), "+r"(any)); /* or the compiler branches on the mask register */
        store_lanes(any != 0 ? to : spare, set, lanes, lane);
        src += is_packed ? popcount(set) * lane : 64;
    }
}

OSM_INLINE size_t store_batch(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                              size_t width) {
#ifndef WITH_VBMI2
    if (is_packed && width <= 2)
        return store_by_list(n, bits, src, is_packed, dst, width);
#endif
    _Alignas(64) char spare[64];
    const size_t words = (n + 63) / 64;
    size_t count = 0;
    for (size_t word = 0; word < words; word++)
        count += popcount(bits[word]);
    if (count <= words * sparse_limit(width) / 2)
        return count > 0 ? store_by_list(n, bits, src, is_packed, dst, width) : 0;
    for (size_t word = 0; word < words; word++, dst += 64 * width) {
        fetch_ahead(src, width);
        fetch_ahead(dst, width);
        store_word(bits[word], src, is_packed, dst, spare, width);
        src += (is_packed ? popcount(bits[word]) : 64) * width;
    }
    return count;
}

OSM_INLINE size_t sparse_limit(size_t width) {
    return width <= 2 ? 0 : width / 2 + 1;
}

#endif
