#include "kernels/avx512/compact_steps.h"

/* Each half of a byte looks its count up. */
static size_t count_bits(size_t n, const uint64_t *bits) {
    const __m512i counts = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100),
                  low = _mm512_set1_epi8(15);
    __m512i sums = _mm512_setzero_si512();
    size_t word = 0, count = n % 64 != 0 ? popcount(bits[n / 64] << (64 - n % 64)) : 0;
    for (; word + 8 <= n / 64; word += 8) {
        const __m512i bytes = load512(bits + word), high = _mm512_srli_epi64(bytes, 4);
        const __m512i each = _mm512_add_epi8(_mm512_shuffle_epi8(counts, _mm512_and_si512(bytes, low)),
                                             _mm512_shuffle_epi8(counts, _mm512_and_si512(high, low)));
        sums = _mm512_add_epi64(sums, _mm512_sad_epu8(each, _mm512_setzero_si512()));
    }
    uint64_t lanes[8];
    store512(lanes, sums);
    for (size_t lane = 0; lane < 8; lane++)
        count += lanes[lane];
    for (; word < n / 64; word++)
        count += popcount(bits[word]);
    return count;
}

void osm_install_compact_avx512(osm_kernels *table) {
    /* Narrow lanes need VBMI2. Without it, AVX2's byte shuffles stay. */
    const osm_kernels below = *table;
    install_compact(table);
    install_store(table);
    table->count_bits = count_bits;
    table->compress[OSM_X8] = below.compress[OSM_X8];
    table->compress[OSM_X16] = below.compress[OSM_X16];
    table->expand[OSM_X8] = below.expand[OSM_X8];
    table->expand[OSM_X16] = below.expand[OSM_X16];
}
