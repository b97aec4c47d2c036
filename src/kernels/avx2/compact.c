#include "kernels/loops/compact.h"
#include "kernels/avx2/vector.h"
#include "kernels/loops/store.h"
#include "kernels/shuffles.h"

/* Each test gives one bit per element. Unsigned a <= b is min(a, b) == a. */

OSM_INLINE uint32_t test_x8(const char *src, uint64_t low, uint64_t span) {
    const __m256i offset = _mm256_sub_epi8(load256(src), _mm256_set1_epi8((char)low));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_min_epu8(offset, _mm256_set1_epi8((char)span)), offset));
}

OSM_INLINE __m256i inside_x16(const char *src, uint64_t low, uint64_t span) {
    const __m256i offset = _mm256_sub_epi16(load256(src), _mm256_set1_epi16((short)low));
    return _mm256_cmpeq_epi16(_mm256_min_epu16(offset, _mm256_set1_epi16((short)span)), offset);
}

OSM_INLINE uint32_t test_x16(const char *src, uint64_t low, uint64_t span) {
    const __m256i bytes = _mm256_packs_epi16(inside_x16(src, low, span), inside_x16(src + 32, low, span));
    return (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0xd8));
}

OSM_INLINE uint32_t test_x32(const char *src, uint64_t low, uint64_t span) {
    const __m256i offset = _mm256_sub_epi32(load256(src), _mm256_set1_epi32((int)low));
    const __m256i inside = _mm256_cmpeq_epi32(_mm256_min_epu32(offset, _mm256_set1_epi32((int)span)), offset);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(inside));
}

/* There is only a signed 64-bit comparison, so both sides get their top bit flipped. */
OSM_INLINE uint32_t test_x64(const char *src, uint64_t low, uint64_t span) {
    const uint64_t top = (uint64_t)1 << 63;
    const __m256i offset = _mm256_sub_epi64(load256(src), _mm256_set1_epi64x((int64_t)(low ^ top)));
    const __m256i outside = _mm256_cmpgt_epi64(offset, _mm256_set1_epi64x((int64_t)(span ^ top)));
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(outside)) ^ 0xf;
}

OSM_INLINE uint32_t test_fp32(__m256 values, const osm_predicate *predicate) {
    const __m256 offset = _mm256_sub_ps(values, _mm256_set1_ps((float)predicate->floating.centre));
    return (uint32_t)_mm256_movemask_ps(
        _mm256_and_ps(_mm256_cmp_ps(offset, _mm256_set1_ps((float)predicate->floating.low), _CMP_GE_OQ),
                      _mm256_cmp_ps(offset, _mm256_set1_ps((float)predicate->floating.high), _CMP_LE_OQ)));
}

OSM_INLINE uint32_t test_fp64(const char *src, const osm_predicate *predicate) {
    const __m256d offset =
        _mm256_sub_pd(_mm256_castsi256_pd(load256(src)), _mm256_set1_pd(predicate->floating.centre));
    return (uint32_t)_mm256_movemask_pd(
        _mm256_and_pd(_mm256_cmp_pd(offset, _mm256_set1_pd(predicate->floating.low), _CMP_GE_OQ),
                      _mm256_cmp_pd(offset, _mm256_set1_pd(predicate->floating.high), _CMP_LE_OQ)));
}

OSM_INLINE uint32_t test_step(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    switch (dtype) {
    case OSM_UINT8: return test_x8(src, predicate->integer.low, predicate->integer.span);
    case OSM_UINT16: return test_x16(src, predicate->integer.low, predicate->integer.span);
    case OSM_UINT32: return test_x32(src, predicate->integer.low, predicate->integer.span);
    case OSM_UINT64: return test_x64(src, predicate->integer.low, predicate->integer.span);
    case OSM_FP64: return test_fp64(src, predicate);
    default: return test_fp32(load_as_fp32x8(src, dtype), predicate);
    }
}

OSM_INLINE uint64_t test_word(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    const size_t width = (size_t)osm_width(dtype);
    const size_t step = dtype == OSM_UINT8 || dtype == OSM_UINT16 ? 32 : width == 8 ? 4 : 8;
    uint64_t word = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += step)
        word |= (uint64_t)test_step(src + i * width, predicate, dtype) << i;
    return word;
}

OSM_INLINE void compress_step(size_t set, const char *src, char *dst, size_t width) {
    if (width == 1) {
        store64(dst, _mm_shuffle_epi8(load64(src), load64(osm_shuffles.set_bits[set])));
    } else if (width == 2) {
        store128(dst, _mm_shuffle_epi8(load128(src), load128(osm_shuffles.set_pairs[set])));
    } else {
        const uint8_t *lanes = width == 4 ? osm_shuffles.set_bits[set] : osm_shuffles.set_pairs[set];
        store256(dst, _mm256_permutevar8x32_epi32(load256(src), _mm256_cvtepu8_epi32(load64(lanes))));
    }
}

OSM_INLINE void compress_word(uint64_t word, const char *src, char *dst, size_t width) {
    if (width == 16) {
        pack_word_by_element(word, (source){.data = src, .width = width}, dst);
        return;
    }
    const size_t step = width == 8 ? 4 : 8;
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += step) {
        const size_t set = word >> i & ((1U << step) - 1);
        compress_step(set, src + i * width, dst, width);
        dst += popcount(set) * width;
    }
}

OSM_INLINE void positions_word(uint64_t word, int64_t first, char *dst, size_t width) {
    const size_t step = 32 / width;
    __m256i base = width == 4 ? _mm256_set1_epi32((int)first) : _mm256_set1_epi64x(first);
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += step) {
        const size_t set = word >> i & ((1U << step) - 1);
        const __m128i lanes = load64(osm_shuffles.set_bits[set]);
        if (width == 4) {
            store256(dst, _mm256_add_epi32(base, _mm256_cvtepu8_epi32(lanes)));
            base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
        } else {
            store256(dst, _mm256_add_epi64(base, _mm256_cvtepu8_epi64(lanes)));
            base = _mm256_add_epi64(base, _mm256_set1_epi64x(4));
        }
        dst += popcount(set) * width;
    }
}

OSM_INLINE void expand_step(size_t set, const char *packed, const char *fallback, char *dst, size_t width) {
    if (width == 1) {
        const __m128i picks = load64(osm_shuffles.ranks[set]);
        store64(dst, _mm_blendv_epi8(_mm_shuffle_epi8(load64(packed), picks), load64(fallback), picks));
    } else if (width == 2) {
        const __m128i picks = load128(osm_shuffles.rank_pairs[set]);
        store128(dst, _mm_blendv_epi8(_mm_shuffle_epi8(load128(packed), picks), load128(fallback), picks));
    } else {
        const __m256i picks =
            _mm256_cvtepi8_epi32(load64(width == 4 ? osm_shuffles.ranks[set] : osm_shuffles.rank_pairs[set]));
        store256(dst, _mm256_blendv_epi8(_mm256_permutevar8x32_epi32(load256(packed), picks),
                                         load256(fallback), picks));
    }
}

OSM_INLINE void list_word(uint64_t word, size_t first, uint16_t *dst) {
    list_by_steps(word, first, dst);
}

OSM_INLINE void expand_word(uint64_t word, const char *packed, const char *fallback, char *dst,
                            size_t width) {
    if (width == 16) {
        expand_by_element(64, word, packed, fallback, dst, width);
        return;
    }
    const size_t step = width == 8 ? 4 : 8;
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += step) {
        const size_t set = word >> i & ((1U << step) - 1);
        expand_step(set, packed, fallback + i * width, dst + i * width, width);
        packed += popcount(set) * width;
    }
}

/* vpmaskmov is not used: it has no narrow lanes, its stores are slow on Zen, and AMD allows it to fault on
 * lanes that are masked off. */
OSM_INLINE size_t store_batch(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                              size_t width) {
    return store_by_list(n, bits, src, is_packed, dst, width);
}

OSM_INLINE size_t sparse_limit(size_t width) {
    return width <= 2 ? 2 : width;
}

void osm_install_compact_avx2(osm_kernels *table) {
    install_compact(table);
    install_store(table);
}
