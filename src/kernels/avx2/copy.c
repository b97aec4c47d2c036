#include "kernels/avx2/vector.h"
#include "kernels/shuffles.h"

typedef __m256i vector;
typedef __m128i lanes;
enum {
    VECTOR_BYTES = 32
};

#include "kernels/loops/stream.h"
#include "kernels/loops/transpose.h"

OSM_INLINE void stream_line(const char *src, char *dst) {
    _mm256_stream_si256((void *)dst, load256(src));
    _mm256_stream_si256((void *)(dst + 32), load256(src + 32));
}

OSM_INLINE vector splat(const char *src, int64_t width) {
    switch (width) {
    case 1: return _mm256_set1_epi8(*src);
    case 2: return _mm256_set1_epi16((short)osm_load_bits(src, 2));
    case 4: return _mm256_set1_epi32((int)osm_load_bits(src, 4));
    case 8: return _mm256_set1_epi64x((int64_t)osm_load_bits(src, 8));
    default: return _mm256_broadcastsi128_si256(load128(src));
    }
}

OSM_INLINE lanes zip(lanes a, lanes b, int64_t width, bool high) {
    switch (width) {
    case 1: return high ? _mm_unpackhi_epi8(a, b) : _mm_unpacklo_epi8(a, b);
    case 2: return high ? _mm_unpackhi_epi16(a, b) : _mm_unpacklo_epi16(a, b);
    case 4: return high ? _mm_unpackhi_epi32(a, b) : _mm_unpacklo_epi32(a, b);
    default: return high ? _mm_unpackhi_epi64(a, b) : _mm_unpacklo_epi64(a, b);
    }
}

OSM_INLINE lanes interleave3(const lanes *in, int out, int64_t width) {
    lanes result = _mm_setzero_si128();
    for (int i = 0; i < 3; i++) {
        const lanes picks = load128(osm_shuffles.interleave3[osm_width_slot((int)width)][out][i]);
        result = _mm_or_si128(result, _mm_shuffle_epi8(in[i], picks));
    }
    return result;
}

void osm_transpose_avx2(const osm_box *box, int width) {
    with_constant_width(box, width, transpose_box);
}

void osm_install_copy_avx2(osm_kernels *table) {
    table->copy[OSM_COPY_ROWS] = copy_rows;
    table->copy[OSM_COPY_STREAM] = stream_rows;
    table->copy[OSM_COPY_SPLAT] = splat_rows;
    table->copy[OSM_COPY_TRANSPOSE] = osm_transpose_avx2;
}
