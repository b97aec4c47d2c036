#include "kernels/avx512/vector.h"

typedef __m512i vector;
typedef __m512i lanes;
enum {
    VECTOR_BYTES = 64
};

#include "kernels/stream_loops.h"
#include "kernels/transpose_loops.h"

OSM_INLINE void stream_line(const char *src, char *dst) {
    _mm512_stream_si512((void *)dst, load512(src));
}

OSM_INLINE vector splat(const char *src, int64_t width) {
    switch (width) {
    case 1: return _mm512_set1_epi8(*src);
    case 2: return _mm512_set1_epi16((short)osm_load_bits(src, 2));
    case 4: return _mm512_set1_epi32((int)osm_load_bits(src, 4));
    case 8: return _mm512_set1_epi64((int64_t)osm_load_bits(src, 8));
    default: return _mm512_broadcast_i32x4(load128(src));
    }
}

/* The permutations below move 32-bit words. Their index vectors fold to constants. */

OSM_INLINE lanes zip(lanes a, lanes b, int64_t width, bool high) {
    const int words = (int)width / 4;
    int32_t picks[16];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        picks[i] = i / words % 2 * 16 + (high ? 8 : 0) + i / words / 2 * words + i % words;
    return _mm512_permutex2var_epi32(a, load512(picks), b);
}

OSM_INLINE lanes interleave3(const lanes *in, int out, int64_t width) {
    const int words = (int)width / 4;
    int32_t first_two[16], third[16];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++) {
        const int element = (out * 16 + i) / words, word = element / 3 * words + i % words;
        first_two[i] = element % 3 % 2 * 16 + word;
        third[i] = element % 3 == 2 ? 16 + word : i;
    }
    return _mm512_permutex2var_epi32(_mm512_permutex2var_epi32(in[0], load512(first_two), in[1]),
                                     load512(third), in[2]);
}

static void transpose(const osm_box *box, int width) {
    if (!(width == 4 ? try_transposing(box, 4) : width == 8 && try_transposing(box, 8)))
        osm_transpose_avx2(box, width);
}

void osm_install_copy_avx512(osm_kernels *table) {
    table->copy[OSM_COPY_ROWS] = copy_rows;
    table->copy[OSM_COPY_STREAM] = stream_rows;
    table->copy[OSM_COPY_SPLAT] = splat_rows;
    table->copy[OSM_COPY_TRANSPOSE] = transpose;
}
