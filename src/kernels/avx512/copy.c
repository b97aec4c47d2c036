#include "kernels/avx512/vector.h"

typedef __m512i vector;
typedef __m512i lanes;
enum {
    VECTOR_BYTES = 64
};

#include "kernels/loops/stream.h"
#include "kernels/loops/transpose.h"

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

/* One vector of every `step`th element. The loads are masked, since what lies between is not ours to read. */
OSM_INLINE lanes gather_vector(const char *src, int words, int step) {
    lanes packed = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (int part = 0; part < step; part++) {
        int32_t picks[16];
        unsigned loaded = 0;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            const int word = i / words * words * step + i % words;
            picks[i] = word / 16 == part ? 16 + word % 16 : i;
            loaded |= (unsigned)(word / 16 == part) << word % 16;
        }
        const char *line = src + 64 * part;
        osm_fetch_ahead(line, 0);
        packed = _mm512_permutex2var_epi32(packed, load512(picks),
                                           _mm512_maskz_loadu_epi32((__mmask16)loaded, line));
    }
    return packed;
}

OSM_INLINE void gather_every(int step, int64_t columns, const char *src, char *dst, int64_t width) {
    for (int64_t done = 0; done < columns; done += 64 / width) {
        const int64_t column = pulled_back(done, 64 / width, columns);
        store512(dst + column * width, gather_vector(src + column * step * width, (int)width / 4, step));
    }
}

OSM_INLINE void gather_row(const osm_box *box, const char *src, char *dst, int64_t width) {
    if (box->from.column == 2 * width)
        gather_every(2, box->columns, src, dst, width);
    else if (box->from.column == 3 * width)
        gather_every(3, box->columns, src, dst, width);
    else
        gather_every(4, box->columns, src, dst, width);
}

/* A column of points, and a part of complex numbers, are every second to fourth element. */
static void copy_any(const osm_box *box, int width) {
    const int64_t step = box->from.column;
    const bool is_near = box->to.column == width && box->columns * width >= 64 &&
                         (step == 2 * width || step == 3 * width || step == 4 * width);
    if (is_near && width == 4)
        for_each_row(box, gather_row, 4);
    else if (is_near && width == 8)
        for_each_row(box, gather_row, 8);
    else
        osm_copy_any(box, width);
}

void osm_install_copy_avx512(osm_kernels *table) {
    table->copy[OSM_COPY_ANY] = copy_any;
    table->copy[OSM_COPY_ROWS] = copy_rows;
    table->copy[OSM_COPY_STREAM] = stream_rows;
    table->copy[OSM_COPY_SPLAT] = splat_rows;
    table->copy[OSM_COPY_TRANSPOSE] = transpose;
}
