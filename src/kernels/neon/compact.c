#include "kernels/loops/compact.h"
#include "kernels/loops/store.h"
#include "kernels/neon/vector.h"
#include "kernels/shuffles.h"

/* Each test gives all ones or all zeros in a lane per element. Wider lanes are narrowed by keeping every
 * other. */

OSM_INLINE uint32x4_t test_2_wide(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    if (dtype == OSM_UINT64) {
        const uint64x2_t offset =
            vsubq_u64(vreinterpretq_u64_u8(load128(src)), vdupq_n_u64(predicate->integer.low));
        return vreinterpretq_u32_u64(vcleq_u64(offset, vdupq_n_u64(predicate->integer.span)));
    }
    const float64x2_t offset =
        vsubq_f64(vreinterpretq_f64_u8(load128(src)), vdupq_n_f64(predicate->floating.centre));
    return vreinterpretq_u32_u64(vandq_u64(vcgeq_f64(offset, vdupq_n_f64(predicate->floating.low)),
                                           vcleq_f64(offset, vdupq_n_f64(predicate->floating.high))));
}

OSM_INLINE uint32x4_t test_4(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    if (osm_width(dtype) == 8)
        return vuzp1q_u32(test_2_wide(src, predicate, dtype), test_2_wide(src + 16, predicate, dtype));
    if (dtype == OSM_UINT32)
        return vcleq_u32(
            vsubq_u32(vreinterpretq_u32_u8(load128(src)), vdupq_n_u32((uint32_t)predicate->integer.low)),
            vdupq_n_u32((uint32_t)predicate->integer.span));
    const float32x4_t offset =
        vsubq_f32(load_as_fp32x4(src, dtype), vdupq_n_f32((float)predicate->floating.centre));
    return vandq_u32(vcgeq_f32(offset, vdupq_n_f32((float)predicate->floating.low)),
                     vcleq_f32(offset, vdupq_n_f32((float)predicate->floating.high)));
}

OSM_INLINE uint16x8_t test_8(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    if (dtype == OSM_UINT16)
        return vcleq_u16(
            vsubq_u16(vreinterpretq_u16_u8(load128(src)), vdupq_n_u16((uint16_t)predicate->integer.low)),
            vdupq_n_u16((uint16_t)predicate->integer.span));
    return vuzp1q_u16(vreinterpretq_u16_u32(test_4(src, predicate, dtype)),
                      vreinterpretq_u16_u32(test_4(src + 4 * osm_width(dtype), predicate, dtype)));
}

OSM_INLINE uint8x16_t test_16(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    if (dtype == OSM_UINT8)
        return vcleq_u8(vsubq_u8(load128(src), vdupq_n_u8((uint8_t)predicate->integer.low)),
                        vdupq_n_u8((uint8_t)predicate->integer.span));
    return vuzp1q_u8(vreinterpretq_u8_u16(test_8(src, predicate, dtype)),
                     vreinterpretq_u8_u16(test_8(src + 8 * osm_width(dtype), predicate, dtype)));
}

/* NEON has no movemask. Each lane keeps the bit of its place, and three rounds of pairwise sums gather
 * them. */
OSM_INLINE uint64_t test_word(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    const uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    uint8x16_t bits[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        bits[i] = vandq_u8(test_16(src + i * 16 * osm_width(dtype), predicate, dtype), places);
    const uint8x16_t nibbles = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(nibbles, nibbles)), 0);
}

/* Byte i is how many bits are set below byte i of the word. popcount is a vector instruction here, so this
 * replaces eight trips between the register files. */
OSM_INLINE uint64_t counts_below(uint64_t word) {
    return vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(word))), 0) * 0x0101010101010100U;
}

/* The byte indices of four 32-bit lanes, from those of the 16-bit lanes of the same numbers. */
OSM_INLINE uint8x16_t doubled(uint8x16_t indices, bool high) {
    const uint8x16_t even = vaddq_u8(indices, indices), odd = vaddq_u8(even, vdupq_n_u8(1));
    return high ? vzip2q_u8(even, odd) : vzip1q_u8(even, odd);
}

OSM_INLINE void compress_8(size_t set, const char *src, char *dst, size_t width) {
    const uint8x16_t pairs = load128(osm_shuffles.set_pairs[set]);
    if (width == 1) {
        store64(dst, vtbl1_u8(load64(src), load64(osm_shuffles.set_bits[set])));
    } else if (width == 2) {
        store128(dst, vqtbl1q_u8(load128(src), pairs));
    } else {
        const uint8x16x2_t lanes = {{load128(src), load128(src + 16)}};
        store128(dst, vqtbl2q_u8(lanes, doubled(pairs, false)));
        store128(dst + 16, vqtbl2q_u8(lanes, doubled(pairs, true)));
    }
}

/* With two lanes or one to a vector, a shuffle saves nothing over moving each element. */
OSM_INLINE void compress_word(uint64_t word, const char *src, char *dst, size_t width) {
    if (width >= 8) {
        pack_word_by_element(word, (source){.data = src, .width = width}, dst);
        return;
    }
    const uint64_t below = counts_below(word);
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += 8)
        compress_8(word >> i & 0xff, src + i * width, dst + (below >> i & 0xff) * width, width);
}

OSM_INLINE void positions_word(uint64_t word, int64_t first, char *dst, size_t width) {
    if (width == 8) {
        pack_word_by_element(word, (source){.counts = true, .first = first, .width = width}, dst);
        return;
    }
    const uint64_t below = counts_below(word);
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += 8) {
        const uint16x8_t lanes = vmovl_u8(load64(osm_shuffles.set_bits[word >> i & 0xff]));
        const uint32x4_t base = vdupq_n_u32((uint32_t)((uint64_t)first + i));
        char *next = dst + (below >> i & 0xff) * width;
        store128(next, vreinterpretq_u8_u32(vaddw_u16(base, vget_low_u16(lanes))));
        store128(next + 16, vreinterpretq_u8_u32(vaddw_high_u16(base, lanes)));
    }
}

/* A table look-up leaves a lane as it was where the index is out of range. Wide lanes spread each rank over
 * their bytes. */
OSM_INLINE void list_word(uint64_t word, size_t first, uint16_t *dst) {
    list_by_steps(word, first, dst);
}

OSM_INLINE void expand_word(uint64_t word, const char *packed, const char *fallback, char *dst,
                            size_t width) {
    if (width == 16) {
        expand_by_element(64, word, packed, fallback, dst, width);
        return;
    }
    const size_t step = width == 1 ? 8 : 16 / width;
    for (size_t i = 0; i < 64; i += step) {
        const size_t set = word >> i & ((1U << step) - 1);
        if (width == 1) {
            store64(dst + i, vtbx1_u8(load64(fallback + i), load64(packed), load64(osm_shuffles.ranks[set])));
        } else {
            const uint8x16_t bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
            const int8x16_t shift = vdupq_n_s8((int8_t)osm_width_slot((int)width));
            const uint8x16_t ranks = vqtbl1q_u8(vcombine_u8(load64(osm_shuffles.ranks[set]), vdup_n_u8(0)),
                                                vshlq_u8(bytes, vnegq_s8(shift)));
            const uint8x16_t picks =
                vorrq_u8(vqshlq_u8(ranks, shift), vandq_u8(bytes, vdupq_n_u8((uint8_t)(width - 1))));
            store128(dst + i * width, vqtbx1q_u8(load128(fallback + i * width), load128(packed), picks));
        }
        packed += popcount(set) * width;
    }
}

OSM_INLINE size_t store_batch(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                              size_t width) {
    return store_by_list(n, bits, src, is_packed, dst, width);
}

OSM_INLINE size_t sparse_limit(size_t width) {
    return width >= 8 ? 16 : 2 * width;
}

void osm_install_compact_neon(osm_kernels *table) {
    install_compact(table);
    install_store(table);
}
