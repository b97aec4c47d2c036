#include "engine/bitmap.h"

void osm_read_bits(const void *bitmap, int64_t first, int64_t n, uint64_t *words) {
    const char *src = (const char *)bitmap + first / 8;
    const int64_t shift = first % 8, bytes = (shift + n + 7) / 8, count = osm_words(n);
    if (shift == 0) {
        words[count - 1] = 0;
        memcpy(words, src, (size_t)bytes);
    } else {
        const int64_t inner = osm_max(bytes / 8 - 1, 0);
        for (int64_t i = 0; i < inner; i++)
            words[i] = osm_load_bits(src + 8 * i, 8) >> shift | osm_load_bits(src + 8 * i + 8, 8)
                                                                    << (64 - shift);
        uint64_t last[3] = {0};
        memcpy(last, src + 8 * inner, (size_t)(bytes - 8 * inner));
        for (int64_t i = inner; i < count; i++)
            words[i] = last[i - inner] >> shift | last[i - inner + 1] << (64 - shift);
    }
    osm_trim_bits(words, n);
}

void osm_merge_bits(const uint64_t *words, int64_t n, uint64_t *bitmap, int64_t first) {
    if (n == 0)
        return;
    uint64_t *dst = bitmap + first / 64;
    const int64_t shift = first % 64, last = (shift + n - 1) / 64;
    __atomic_fetch_or(dst, words[0] << shift, __ATOMIC_RELAXED);
    for (int64_t i = 1; i < last; i++) /* two shifts, since one of 64 is undefined */
        dst[i] = words[i] << shift | words[i - 1] >> 1 >> (63 - shift);
    if (last > 0)
        __atomic_fetch_or(dst + last,
                          (last < osm_words(n) ? words[last] << shift : 0) |
                              words[last - 1] >> 1 >> (63 - shift),
                          __ATOMIC_RELAXED);
}

void osm_set_bits(uint64_t *bitmap, int64_t begin, int64_t end) {
    for (int64_t n; begin < end; begin += n) {
        n = osm_min(64 - begin % 64, end - begin);
        bitmap[begin / 64] |= UINT64_MAX >> (64 - n) << begin % 64;
    }
}

int64_t osm_find_bit(const uint64_t *bitmap, int64_t from, int64_t end, bool wanted) {
    for (; from < end; from += 64 - from % 64) {
        const uint64_t rest = (wanted ? bitmap[from / 64] : ~bitmap[from / 64]) >> from % 64;
        if (rest != 0)
            return osm_min(from + __builtin_ctzll(rest), end);
    }
    return end;
}

void osm_unpack_bits(const void *bitmap, int64_t first, int64_t n, char *bytes) {
    int64_t done = 0;
    for (; done < n && (first + done) % 8 != 0; done++)
        bytes[done] = (char)osm_bit(bitmap, first + done);
    const uint8_t *next = (const uint8_t *)bitmap + (first + done) / 8;
    for (; done + 8 <= n; done += 8) /* byte k keeps bit k of eight copies */
        osm_store_bits(bytes + done, *next++ * 0x0101010101010101U & 0x8040201008040201U, 8);
    for (; done < n; done++)
        bytes[done] = (char)osm_bit(bitmap, first + done);
}

int64_t osm_count_bits_between(const uint64_t *bitmap, int64_t begin, int64_t end) {
    int64_t count = 0;
    for (int64_t n; begin < end; begin += n) {
        n = osm_min(end - begin, 64 - begin % 64);
        count += __builtin_popcountll(bitmap[begin / 64] >> begin % 64 << (64 - n));
    }
    return count;
}
