#include "kernels/loops/compact.h"
#include "kernels/loops/store.h"

OSM_INLINE uint64_t test_word(const char *src, const osm_predicate *predicate, osm_dtype dtype) {
    return test_elements(64, src, predicate, dtype);
}

OSM_INLINE void compress_word(uint64_t word, const char *src, char *dst, size_t width) {
    pack_word_by_element(word, (source){.data = src, .width = width}, dst);
}

OSM_INLINE void positions_word(uint64_t word, int64_t first, char *dst, size_t width) {
    pack_word_by_element(word, (source){.counts = true, .first = first, .width = width}, dst);
}

OSM_INLINE void list_word(uint64_t word, size_t first, uint16_t *dst) {
    list_by_steps(word, first, dst);
}

OSM_INLINE void expand_word(uint64_t word, const char *packed, const char *fallback, char *dst,
                            size_t width) {
    expand_by_element(64, word, packed, fallback, dst, width);
}

OSM_INLINE size_t store_batch(size_t n, const uint64_t *bits, const char *src, bool is_packed, char *dst,
                              size_t width) {
    return store_by_list(n, bits, src, is_packed, dst, width);
}

OSM_INLINE size_t sparse_limit(size_t width) {
    (void)width;
    return 16;
}

OSM_INLINE size_t compare_complex(size_t n, const char *src, const osm_predicate *predicate, uint64_t *bits,
                                  size_t part) {
    size_t passed = 0;
    for (size_t done = 0; done < n; done += 64) {
        uint64_t word = 0;
        for (size_t i = 0; i < 64 && done + i < n; i++, src += 2 * part) {
            const bool is_zero =
                (osm_load_bits(src, part) | osm_load_bits(src + part, part)) << (65 - 8 * part) == 0;
            word |= (uint64_t)(is_zero != predicate->negate) << i;
        }
        passed += popcount(word);
        *bits++ = word;
    }
    return passed;
}

static size_t compare_complex64(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_complex(n, src, predicate, bits, 4);
}

static size_t compare_complex128(size_t n, const void *src, const osm_predicate *predicate, uint64_t *bits) {
    return compare_complex(n, src, predicate, bits, 8);
}

void osm_install_compact_scalar(osm_kernels *table) {
    install_compact(table);
    install_store(table);
    table->compare_to_bits[OSM_COMPLEX64] = compare_complex64;
    table->compare_to_bits[OSM_COMPLEX128] = compare_complex128;
}
