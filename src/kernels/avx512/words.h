/* The steps of loops/words.h. */
#ifndef OSM_KERNELS_AVX512_WORDS_H
#define OSM_KERNELS_AVX512_WORDS_H

#include "kernels/avx512/vector.h"
#include "kernels/shuffles.h"

typedef __m512i vector;
enum {
    VECTOR_BYTES = 64
};

#include "kernels/loops/words.h"

/* Of each 4 bytes. */
OSM_INLINE vector part_numbers(void) {
    return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

OSM_INLINE __mmask16 first_parts(int64_t n, int width) {
    return _mm512_cmpgt_epi32_mask(_mm512_set1_epi32((int32_t)n * (width / 4)), part_numbers());
}

OSM_INLINE unsigned lanes_below(vector a, vector b, int width) {
    return width == 4 ? _mm512_cmplt_epu32_mask(a, b) : _mm512_cmplt_epu64_mask(a, b);
}

OSM_INLINE vector splat_word(uint64_t word, int width) {
    return width == 4 ? _mm512_set1_epi32((int32_t)word) : _mm512_set1_epi64((int64_t)word);
}

OSM_INLINE vector load_words(const char *src, int width) {
    (void)width;
    return load512(src);
}

OSM_INLINE void store_words(char *dst, vector words, int width) {
    (void)width;
    store512(dst, words);
}

OSM_INLINE vector load_first(const char *src, int64_t n, int width) {
    const __mmask16 first = first_parts(n, width);
    return _mm512_mask_blend_epi32(first, _mm512_set1_epi32(-1), _mm512_maskz_loadu_epi32(first, src));
}

OSM_INLINE void store_first(char *dst, int64_t n, vector words, int width) {
    _mm512_mask_storeu_epi32(dst, first_parts(n, width), words);
}

OSM_INLINE vector lesser_words(vector a, vector b, int width) {
    return width == 4 ? _mm512_min_epu32(a, b) : _mm512_min_epu64(a, b);
}

OSM_INLINE vector greater_words(vector a, vector b, int width) {
    return width == 4 ? _mm512_max_epu32(a, b) : _mm512_max_epu64(a, b);
}

OSM_INLINE vector swap_lanes(vector words, int partner, int width) {
    switch (partner * width) {
    case 4: return _mm512_shuffle_epi32(words, 0xb1);
    case 8: return _mm512_shuffle_epi32(words, 0x4e);
    case 12: return _mm512_shuffle_epi32(words, 0x1b);
    default:
        return _mm512_permutexvar_epi32(
            _mm512_xor_si512(part_numbers(), _mm512_set1_epi32(partner * width / 4)), words);
    }
}

OSM_INLINE vector blend_lanes(vector clear, vector set, int bit, int width) {
    const unsigned lanes = bit == 1 ? 0xaaaa : bit == 2 ? 0xcccc : bit == 4 ? 0xf0f0 : 0xff00;
    return width == 4 ? _mm512_mask_blend_epi32((__mmask16)lanes, clear, set)
                      : _mm512_mask_blend_epi64((__mmask8)lanes, clear, set);
}

OSM_INLINE vector zip_lanes(vector a, vector b, int half, int width) {
    const vector zip = width == 4 ? _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
                                  : _mm512_setr_epi32(0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23);
    return _mm512_permutex2var_epi32(a, _mm512_add_epi32(zip, _mm512_set1_epi32(8 * half)), b);
}

OSM_INLINE size_t split_words(vector words, vector pivot, char *left, char *right, int width) {
    const unsigned below = lanes_below(words, pivot, width);
    const size_t count = (size_t)__builtin_popcount(below);
    if (width == 8) {
        const vector split =
            _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(load64(osm_shuffles.set_first[below])), words);
        store512(left, split);
        store512(right - VECTOR_BYTES, split);
    } else {
        store512(left, _mm512_mask_compress_epi32(words, (__mmask16)below, words));
        _mm512_mask_storeu_epi32(right - VECTOR_BYTES + 4 * count, (__mmask16)(0xffffU >> count),
                                 _mm512_mask_compress_epi32(words, (__mmask16)~below, words));
    }
    return count;
}

OSM_INLINE size_t count_below(const char *node, uint64_t word, int width) {
    return (size_t)__builtin_popcount(lanes_below(load512(node), splat_word(word, width), width));
}

OSM_INLINE bool node_has(const char *node, uint64_t word, int width) {
    return width == 4 ? _mm512_cmpeq_epi32_mask(load512(node), splat_word(word, 4)) != 0
                      : _mm512_cmpeq_epi64_mask(load512(node), splat_word(word, 8)) != 0;
}

#endif
