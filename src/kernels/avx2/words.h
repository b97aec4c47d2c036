/* The steps of loops/words.h. AVX2 compares only signed lanes, so words have their top bits turned in
 * them. */
#ifndef OSM_KERNELS_AVX2_WORDS_H
#define OSM_KERNELS_AVX2_WORDS_H

#include "kernels/avx2/vector.h"
#include "kernels/shuffles.h"

typedef __m256i vector;
enum {
    VECTOR_BYTES = 32
};

#include "kernels/loops/words.h"

OSM_INLINE vector broadcast(uint64_t word, int width) {
    return width == 4 ? _mm256_set1_epi32((int32_t)word) : _mm256_set1_epi64x((int64_t)word);
}

OSM_INLINE vector turned(vector words, int width) {
    return _mm256_xor_si256(words, broadcast((uint64_t)1 << (8 * width - 1), width));
}

/* Of each 4 bytes. */
OSM_INLINE vector part_numbers(void) {
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

OSM_INLINE vector first_lanes(int64_t n, int width) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int32_t)n * (width / 4)), part_numbers());
}

OSM_INLINE vector is_above(vector a, vector b, int width) {
    return width == 4 ? _mm256_cmpgt_epi32(a, b) : _mm256_cmpgt_epi64(a, b);
}

OSM_INLINE vector splat_word(uint64_t word, int width) {
    return turned(broadcast(word, width), width);
}

OSM_INLINE vector load_words(const char *src, int width) {
    return turned(load256(src), width);
}

OSM_INLINE void store_words(char *dst, vector words, int width) {
    store256(dst, turned(words, width));
}

OSM_INLINE vector load_first(const char *src, int64_t n, int width) {
    const vector first = first_lanes(n, width), others = _mm256_xor_si256(first, _mm256_set1_epi32(-1));
    return turned(_mm256_or_si256(_mm256_maskload_epi32((const void *)src, first), others), width);
}

/* A masked store is slow on AMD's older cores. */
OSM_INLINE void store_first(char *dst, int64_t n, vector words, int width) {
    if (n >= lanes_of(width))
        store_words(dst, words, width);
    else if (n > 0)
        _mm256_maskstore_epi32((void *)dst, first_lanes(n, width), turned(words, width));
}

/* What turns each lane of a into the lesser, and of b into the greater. */
OSM_INLINE vector wide_exchange(vector a, vector b) {
    return _mm256_and_si256(_mm256_cmpgt_epi64(a, b), _mm256_xor_si256(a, b));
}

OSM_INLINE vector lesser_words(vector a, vector b, int width) {
    return width == 4 ? _mm256_min_epi32(a, b) : _mm256_xor_si256(a, wide_exchange(a, b));
}

OSM_INLINE vector greater_words(vector a, vector b, int width) {
    return width == 4 ? _mm256_max_epi32(a, b) : _mm256_xor_si256(b, wide_exchange(a, b));
}

OSM_INLINE vector swap_lanes(vector words, int partner, int width) {
    switch (partner * width) {
    case 4: return _mm256_shuffle_epi32(words, 0xb1);
    case 8: return _mm256_shuffle_epi32(words, 0x4e);
    case 12: return _mm256_shuffle_epi32(words, 0x1b);
    case 16: return _mm256_permute2x128_si256(words, words, 1);
    default:
        return _mm256_permutevar8x32_epi32(
            words, _mm256_xor_si256(part_numbers(), _mm256_set1_epi32(partner * width / 4)));
    }
}

OSM_INLINE vector blend_lanes(vector clear, vector set, int bit, int width) {
    switch (bit * width) {
    case 4: return _mm256_blend_epi32(clear, set, 0xaa);
    case 8: return _mm256_blend_epi32(clear, set, 0xcc);
    default: return _mm256_blend_epi32(clear, set, 0xf0);
    }
}

OSM_INLINE vector zip_lanes(vector a, vector b, int half, int width) {
    const vector low = width == 4 ? _mm256_unpacklo_epi32(a, b) : _mm256_unpacklo_epi64(a, b),
                 high = width == 4 ? _mm256_unpackhi_epi32(a, b) : _mm256_unpackhi_epi64(a, b);
    return half == 0 ? _mm256_permute2x128_si256(low, high, 0x20)
                     : _mm256_permute2x128_si256(low, high, 0x31);
}

OSM_INLINE size_t split_words(vector words, vector pivot, char *left, char *right, int width) {
    const unsigned below = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(is_above(pivot, words, width)));
    const vector split = _mm256_permutevar8x32_epi32(
        turned(words, width), _mm256_cvtepu8_epi32(load64(osm_shuffles.set_first[below])));
    store256(left, split);
    store256(right - VECTOR_BYTES, split);
    return (size_t)__builtin_popcount(below) * 4 / (size_t)width;
}

OSM_INLINE size_t count_below(const char *node, uint64_t word, int width) {
    const vector sought = splat_word(word, width);
    const vector below = _mm256_packs_epi32(is_above(sought, load_words(node, width), width),
                                            is_above(sought, load_words(node + VECTOR_BYTES, width), width));
    return (size_t)__builtin_popcount((unsigned)_mm256_movemask_epi8(below)) * 2 / (size_t)width;
}

OSM_INLINE bool node_has(const char *node, uint64_t word, int width) {
    const vector sought = broadcast(word, width), a = load256(node), b = load256(node + VECTOR_BYTES);
    return _mm256_movemask_epi8(
               width == 4
                   ? _mm256_or_si256(_mm256_cmpeq_epi32(a, sought), _mm256_cmpeq_epi32(b, sought))
                   : _mm256_or_si256(_mm256_cmpeq_epi64(a, sought), _mm256_cmpeq_epi64(b, sought))) != 0;
}

#endif
