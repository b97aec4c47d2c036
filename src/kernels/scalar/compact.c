#include "kernels/compact_loops.h"

OSM_INLINE uint64_t test_word(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    return test_elements(64, src, predicate, dtype);
}

OSM_INLINE void compress_word(uint64_t word, const char *src, char *dst, size_t width) {
    pack_word_by_element(word, (source){.data = src, .width = width}, dst);
}

OSM_INLINE void positions_word(uint64_t word, int64_t first, char *dst, size_t width) {
    pack_word_by_element(word, (source){.counts = true, .first = first, .width = width}, dst);
}

OSM_INLINE size_t sparse_limit(size_t width) {
    (void)width;
    return 16;
}

void osm_install_compact_scalar(osm_kernels *table) {
    install_compact(table);
}
