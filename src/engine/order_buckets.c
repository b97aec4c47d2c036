#include "engine/order_buckets.h"

#include "engine/bitmap.h"

typedef struct sample {
    osm_block keys;
    int64_t count;
    int width;
} sample;

static uint64_t key_at(const sample *s, int64_t i) {
    return osm_load_bits(s->keys.bytes + i * s->width, (size_t)s->width);
}

static int64_t count_equal(const osm_kernels *kernels, const sample *s, int64_t i) {
    uint64_t bits[OSM_KEY_STEP / 64];
    return osm_mark_range(kernels, s->count, s->keys.bytes, s->width,
                          (osm_key_range){key_at(s, i), key_at(s, i)}, bits);
}

/* Ends the last bucket below the key, if that leaves it any. */
static void split_below(osm_buckets *b, uint64_t key) {
    osm_key_range *last = &b->each[b->count - 1].keys;
    if (key <= last->low || key > last->high)
        return;
    b->each[b->count++].keys = (osm_key_range){key, last->high};
    last->high = key - 1;
}

/* Where in the sample a rank is unlikely to lie beyond, on that side: by 2.5 standard deviations. */
static int64_t place_in_sample(const sample *s, int64_t rank, int64_t length, int side) {
    const double share = (double)rank / (double)length, expected = share * (double)s->count;
    return (int64_t)floor(expected + side * (2.5 * sqrt(expected * (1 - share)) + 1));
}

static void choose_splitters(osm_buckets *b) {
    enum {
        SORTING_COST = 64 /* in bytes moved per word */
    };
    const osm_sorting *sorting = b->sorting;
    const osm_kernels *kernels = b->team->kernels;
    const int64_t length = sorting->line.length;
    sample s;
    s.count = osm_min(osm_max(length / 256, 32), OSM_KEY_STEP);
    s.width = osm_bare_keys(sorting->line.dtype, false).width;
    osm_sample_line(kernels, &sorting->line, sorting->descending, s.count, &s.keys);
    const int64_t below = place_in_sample(&s, sorting->first, length, -1),
                  above = place_in_sample(&s, sorting->first + sorting->count, length, 1);
    const int64_t low = osm_max(below, 0), window = osm_min(above, s.count - 1) - low;
    const int sorters =
        osm_share_out(b->team, length / s.count * window, SORTING_COST, OSM_MOST_SORTERS).workers;
    const int parts = sorters > 1 ? sorters : 2;
    b->count = 1;
    b->each[0].keys = b->keys;
    for (int part = 0; part <= parts; part++) {
        const int64_t place = low + window * part / parts, equal = count_equal(kernels, &s, place);
        const bool is_common = equal > 1 && equal > window / (2 * parts);
        if (is_common || (part == 0 ? below >= 0 : part < parts && sorters > 1))
            split_below(b, key_at(&s, place));
        if (is_common || (part == parts && above < s.count))
            split_below(b, key_at(&s, place) + 1);
    }
}

static void count_chunk(void *job, const osm_chunk *chunk) {
    osm_buckets *b = job;
    const osm_kernels *kernels = b->team->kernels;
    const osm_packing bare = osm_bare_keys(b->sorting->line.dtype, b->sorting->descending);
    int64_t counts[OSM_MOST_BUCKETS] = {0};
    uint64_t bits[OSM_KEY_STEP / 64];
    osm_block keys;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        osm_pack_line(kernels, &b->sorting->line, &bare, begin, n, keys.bytes);
        for (int i = 1; i < b->count; i++)
            counts[i] += osm_mark_range(kernels, n, keys.bytes, bare.width, b->each[i].keys, bits);
    }
    counts[0] = chunk->end - chunk->begin;
    for (int i = 1; i < b->count; i++)
        counts[0] -= counts[i];
    memcpy(b->counts[chunk->index], counts, sizeof counts);
}

static void choose_kept(osm_buckets *b) {
    const int64_t first = b->sorting->first, end = first + b->sorting->count;
    b->kept = 0;
    for (int64_t i = 0, rank = 0, size; i < b->count; i++, rank += size) {
        osm_bucket *bucket = &b->each[i];
        size = 0;
        for (int chunk = 0; chunk < b->split.chunks; chunk++)
            size += b->counts[chunk][i];
        const int64_t skipped = osm_max(first - rank, 0), wanted = osm_min(end - rank, size) - skipped;
        const bool is_in_order = bucket->keys.low == bucket->keys.high;
        bucket->skipped = is_in_order ? skipped : 0;
        bucket->kept = wanted <= 0 ? 0 : is_in_order ? wanted : size;
        bucket->place = b->kept;
        if (bucket->kept > 0 && b->kept == 0) {
            b->skipped = rank + bucket->skipped;
            b->keys.low = bucket->keys.low;
        }
        b->keys.high = bucket->kept > 0 ? bucket->keys.high : b->keys.high;
        b->kept += bucket->kept;
    }
}

bool osm_plan_buckets(osm_buckets *b, const osm_team *team, const osm_sorting *sorting, osm_key_range keys) {
    b->team = team;
    b->sorting = sorting;
    b->keys = keys;
    choose_splitters(b);
    if (b->count == 1)
        return false;
    b->split =
        osm_share_out(team, sorting->line.length, 4 * osm_width(sorting->line.dtype), OSM_MOST_SORTERS);
    osm_run_chunks(team->context, &b->split, count_chunk, b);
    choose_kept(b);
    return true;
}

/* One chunk's part of a bucket: it passes over `skipped` of its words, and writes the next up to `end`. */
typedef struct share {
    int64_t skipped;
    char *next, *end;
} share;

static share share_of(const osm_buckets *b, int i, int chunk) {
    const osm_bucket *bucket = &b->each[i];
    const int64_t width = b->sorting->packing.width;
    int64_t before = -bucket->skipped;
    for (int earlier = 0; earlier < chunk; earlier++)
        before += b->counts[earlier][i];
    const int64_t begin = osm_min(osm_max(before, 0), bucket->kept),
                  end = osm_min(osm_max(before + b->counts[chunk][i], 0), bucket->kept);
    return (share){osm_max(-before, 0), b->words + (bucket->place + begin) * width,
                   b->words + (bucket->place + end) * width};
}

/* Takes the `count` words that are marked. */
static void add_to_share(const osm_kernels *kernels, share *s, int64_t n, const uint64_t *bits, int64_t count,
                         const char *words, int width) {
    osm_compress_fn *const compress = kernels->compress[osm_width_slot(width)];
    const int64_t room = (s->end - s->next) / width, taken = osm_min(count - s->skipped, room);
    if (taken == count) {
        compress((size_t)n, bits, words, s->next, (size_t)room);
    } else {
        osm_block marked;
        compress((size_t)n, bits, words, marked.bytes, OSM_KEY_STEP);
        memcpy(s->next, marked.bytes + s->skipped * width, (size_t)(taken * width));
    }
    s->next += taken * width;
}

/* Narrows n keys to the stretch that has the marked ones, in whole words of bits. Returns where that
 * starts. */
static int64_t trim_to_marks(const uint64_t *bits, int64_t *n) {
    int64_t first = 0, end = osm_words(*n);
    while (bits[first] == 0)
        first++;
    while (bits[end - 1] == 0)
        end--;
    *n = osm_min(*n, 64 * end) - 64 * first;
    return 64 * first;
}

static void fill_chunk(void *job, const osm_chunk *chunk) {
    const osm_buckets *b = job;
    const osm_kernels *kernels = b->team->kernels;
    const osm_packing bare = osm_bare_keys(b->sorting->line.dtype, b->sorting->descending);
    osm_packing of_keys = b->sorting->packing;
    of_keys.dtype = osm_integer_dtype(bare.width, false);
    of_keys.descending = false;
    share shares[OSM_MOST_BUCKETS];
    uint64_t bits[OSM_KEY_STEP / 64];
    osm_block keys, words;
    int open = 0;
    for (int i = 0; i < b->count; i++) {
        shares[i] = share_of(b, i, chunk->index);
        open += shares[i].next < shares[i].end;
    }
    for (int64_t begin = chunk->begin, n; open > 0 && begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        osm_pack_line(kernels, &b->sorting->line, &bare, begin, n, keys.bytes);
        bool has_words = false;
        for (int i = 0; i < b->count; i++) {
            share *s = &shares[i];
            const int64_t count =
                s->next < s->end ? osm_mark_range(kernels, n, keys.bytes, bare.width, b->each[i].keys, bits)
                                 : 0;
            if (count > s->skipped) {
                int64_t length = n;
                const int64_t first = trim_to_marks(bits, &length);
                char *own = words.bytes + first * of_keys.width;
                if (!has_words)
                    kernels->order->pack((size_t)length, keys.bytes + first * bare.width, &of_keys,
                                         (uint64_t)(begin + first), own);
                has_words |= length == n;
                add_to_share(kernels, s, length, bits + first / 64, count, own, of_keys.width);
                open -= s->next == s->end;
            }
            s->skipped = osm_max(s->skipped - count, 0);
        }
    }
    for (int i = 0; open > 0 && i < b->count; i++) /* the line has changed */
        memset(shares[i].next, 0, (size_t)(shares[i].end - shares[i].next));
}

void osm_fill_buckets(osm_buckets *buckets, char *words) {
    buckets->words = words;
    osm_run_chunks(buckets->team->context, &buckets->split, fill_chunk, buckets);
}
