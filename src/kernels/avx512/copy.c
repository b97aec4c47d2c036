/* Transposition stays with AVX2: in 16-byte tiles it already outruns memory. */
#include "kernels/avx512/vector.h"

typedef __m512i vector;
enum { VECTOR_BYTES = 64 };

#include "kernels/stream_loops.h"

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

void osm_install_copy_avx512(osm_kernels *table) {
    table->copy[OSM_COPY_ROWS] = copy_rows;
    table->copy[OSM_COPY_STREAM] = stream_rows;
    table->copy[OSM_COPY_SPLAT] = splat_rows;
}
