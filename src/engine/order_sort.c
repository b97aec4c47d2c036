/* Sorting one line, or a few short rows: as words, which are as narrow as the range of the keys allows. */
#include "core/error.h"
#include "engine/order_buckets.h"

enum {
    LONG_LINE = 4096, /* from here on a sample costs little, and buckets may save much */
    SHORT_ROW = 256   /* up to here few keys of 4 bytes share a narrow word's prefix */
};

static uint64_t word_at(const osm_packing *packing, const char *words, size_t i) {
    return osm_load_bits(words + i * (size_t)packing->width, (size_t)packing->width);
}

static uint64_t prefix_at(const osm_packing *packing, const char *words, size_t i) {
    return word_at(packing, words, i) >> packing->index_bits;
}

/* The ends of word i's run, within [first, i] and (i, end]. */
static size_t run_start(const osm_packing *packing, const char *words, size_t first, size_t i) {
    const uint64_t prefix = prefix_at(packing, words, i);
    while (i > first && prefix_at(packing, words, i - 1) == prefix)
        i--;
    return i;
}

static size_t run_end(const osm_packing *packing, const char *words, size_t i, size_t end) {
    const uint64_t prefix = prefix_at(packing, words, i);
    while (++i < end && prefix_at(packing, words, i) == prefix)
        continue;
    return i;
}

static void sort_rows(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing,
                      size_t rows, size_t n, char *words, osm_wanted wanted);

/* By the bits of the keys that were dropped. The words keep their prefix. */
static void sort_run(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing, size_t n,
                     char *words) {
    const uint64_t prefix = prefix_at(packing, words, 0), low = packing->least + (prefix << packing->dropped),
                   mask = ((uint64_t)1 << packing->index_bits) - 1;
    const osm_packing finer =
        osm_packing_for(*packing, (osm_key_range){low, low + (((uint64_t)1 << packing->dropped) - 1)},
                        packing->index_bits, packing->width);
    kernels->order->repack(n, words, &finer, line);
    sort_rows(kernels, line, &finer, 1, n, words, (osm_wanted){0, n});
    for (size_t i = 0; i < n; i++)
        osm_store_bits(words + i * (size_t)packing->width,
                       prefix << packing->index_bits | (word_at(packing, words, i) & mask),
                       (size_t)packing->width);
}

/* Sorts the runs among words [done, end) that need it. Their rows have n words each. A run is in order if its
 * elements are all the same, which is the usual reason for one. */
static void mend_runs(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing, size_t n,
                      char *words, size_t done, size_t end) {
    const size_t width = (size_t)packing->width;
    while (done + 1 < end) {
        const size_t clash =
            done + kernels->order->find_clash(end - done, words + done * width, packing, line);
        if (clash == end)
            return;
        const size_t row = clash - clash % n, begin = run_start(packing, words, row, clash);
        done = run_end(packing, words, clash, row + n);
        if (done - begin > 1)
            sort_run(kernels, line, packing, done - begin, words + begin * width);
    }
}

static void sort_rows(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing,
                      size_t rows, size_t n, char *words, osm_wanted wanted) {
    const bool is_inexact = packing->dropped > 0, is_part = wanted.end - wanted.first + 16 < n;
    wanted.run_mask = is_inexact ? ((uint64_t)1 << packing->index_bits) - 1 : 0;
    kernels->order->sort(rows, n, words, packing->width, &wanted);
    if (is_inexact && !is_part)
        mend_runs(kernels, line, packing, n, words, 0, rows * n);
    for (size_t row = 0; is_inexact && is_part && row < rows * n; row += n)
        mend_runs(kernels, line, packing, n, words, run_start(packing, words, row, row + wanted.first),
                  run_end(packing, words, row + wanted.end - 1, row + n));
}

static void choose_packing(osm_sorting *sorting, osm_key_range keys) {
    const osm_line *line = &sorting->line;
    const int index_bits = sorting->is_bare ? 0 : osm_bit_width((uint64_t)line->length - 1);
    const bool is_narrow = osm_bit_width(keys.high - keys.low) + index_bits <= 32 ||
                           (osm_width(line->dtype) <= 4 && line->length <= SHORT_ROW * sorting->rows);
    sorting->packing =
        osm_packing_for(osm_bare_keys(line->dtype, sorting->descending), keys, index_bits, is_narrow ? 4 : 8);
}

static osm_status find_room(const osm_team *team, const osm_sorting *sorting, int64_t count, osm_room *room,
                            char **words) {
    const bool is_at_hand = sorting->wide_words && sorting->packing.width == 8;
    if (!is_at_hand)
        OSM_TRY(osm_make_room(team, room, count * sorting->packing.width));
    *words = is_at_hand ? sorting->wide_words : room->memory;
    return OSM_OK;
}

typedef struct buckets_job {
    const osm_buckets *buckets;
    int unsorted[OSM_MOST_BUCKETS];
} buckets_job;

static void sort_bucket(void *job_pointer, const osm_chunk *chunk) {
    const buckets_job *job = job_pointer;
    const osm_buckets *b = job->buckets;
    const osm_sorting *sorting = b->sorting;
    const osm_bucket *bucket = &b->each[job->unsorted[chunk->index]];
    const int64_t first = sorting->first - b->skipped - bucket->place;
    sort_rows(b->team->kernels, &sorting->line, &sorting->packing, 1, (size_t)bucket->kept,
              b->words + bucket->place * sorting->packing.width,
              (osm_wanted){(size_t)osm_max(first, 0), (size_t)osm_min(first + sorting->count, bucket->kept)});
}

static osm_status sort_in_buckets(osm_buckets *b, osm_sorting *sorting, osm_room *room) {
    buckets_job job = {b};
    char *words = NULL;
    int count = 0;
    choose_packing(sorting, b->keys);
    OSM_TRY(find_room(b->team, sorting, b->kept, room, &words));
    osm_fill_buckets(b, words);
    for (int i = 0; i < b->count; i++)
        if (b->each[i].kept > 1 && b->each[i].keys.low < b->each[i].keys.high)
            job.unsorted[count++] = i;
    const int workers = osm_share_out(b->team, b->kept, 64, (int)osm_max(count, 1)).workers;
    osm_run_chunks(b->team->context, &(osm_split){count, 1, count, workers}, sort_bucket, &job);
    sorting->words = words + (sorting->first - b->skipped) * sorting->packing.width;
    return OSM_OK;
}

osm_status osm_sort_words(const osm_team *team, osm_sorting *sorting, osm_room *room) {
    const osm_line *line = &sorting->line;
    const bool is_long = line->length >= LONG_LINE;
    /* For a few of many, narrow words would not repay a pass over the line. */
    const osm_key_range keys = is_long && sorting->count < line->length / 64
                                   ? (osm_key_range){0, UINT64_MAX >> (64 - 8 * osm_width(line->dtype))}
                                   : osm_measure_line(team, line, sorting->descending);
    if (is_long && osm_can_sort_by_counting(sorting, keys))
        return osm_sort_by_counting(team, sorting, keys, room);
    osm_buckets buckets;
    if (is_long && osm_plan_buckets(&buckets, team, sorting, keys))
        return sort_in_buckets(&buckets, sorting, room);
    char *words = NULL;
    choose_packing(sorting, keys);
    OSM_TRY(find_room(team, sorting, line->length, room, &words));
    osm_pack_line(team->kernels, line, &sorting->packing, 0, line->length, words);
    sort_rows(team->kernels, line, &sorting->packing, (size_t)sorting->rows,
              (size_t)(line->length / sorting->rows), words,
              (osm_wanted){(size_t)sorting->first, (size_t)(sorting->first + sorting->count)});
    sorting->words = words + sorting->first * sorting->packing.width;
    return OSM_OK;
}

typedef struct delivery {
    const osm_kernels *kernels;
    const osm_sorting *sorting;
    const char *words;
    const osm_line *values, *indices;
} delivery;

/* Whether n sorted words hold all of their elements' bits, as they do unless a key has several spellings. */
static bool spell_values(const osm_sorting *sorting, const char *words, size_t n) {
    const osm_packing *packing = &sorting->packing;
    if (packing->dropped > 0 || sorting->rows > 1 || packing->dtype == OSM_BOOL)
        return false;
    const uint64_t flip = packing->descending ? UINT64_MAX >> (64 - 8 * osm_width(packing->dtype)) : 0,
                   first = (packing->least + prefix_at(packing, words, 0)) ^ flip,
                   last = (packing->least + prefix_at(packing, words, n - 1)) ^ flip;
    const uint64_t zero = osm_key_of_zero(packing->dtype), nan = osm_key_of_nan(packing->dtype);
    return !osm_dtype_in(packing->dtype, OSM_SET_FLOAT) ||
           (first != nan && last != nan && ((first < zero && last < zero) || (first > zero && last > zero)));
}

static void deliver_chunk(void *job_pointer, const osm_chunk *chunk) {
    const delivery *job = job_pointer;
    const osm_kernels *kernels = job->kernels;
    const osm_line *line = &job->sorting->line, *values = job->values, *indices = job->indices;
    const osm_packing *packing = &job->sorting->packing;
    const bool is_in_place = indices->data && indices->step == sizeof(int64_t);
    int64_t own[OSM_KEY_STEP];
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        int64_t *listed = is_in_place ? (int64_t *)indices->data + begin : own;
        const char *words = job->words + begin * packing->width;
        const bool unkeys = values->data && values->step == osm_width(line->dtype) &&
                            spell_values(job->sorting, words, (size_t)n);
        if (unkeys)
            kernels->order->unkey((size_t)n, words, packing, (char *)values->data + begin * values->step);
        kernels->order->unpack((size_t)n, words, packing, (uint64_t)line->length - 1, listed);
        if (values->data && !unkeys)
            kernels->take_rows(&(osm_row_list){(size_t)n, listed, (uint64_t)line->length - 1, line->data,
                                               line->step, (char *)values->data + begin * values->step,
                                               values->step, (size_t)osm_width(line->dtype)});
        if (indices->data && job->sorting->rows > 1)
            kernels->apply((size_t)n,
                           (const char *[OSM_MAX_ARITY]){(char *)listed, (char *)job->sorting->row_starts},
                           (char *)listed, OSM_FUNCTION_SUB, OSM_INT64);
        if (indices->data && !is_in_place)
            osm_write_line(kernels, listed, indices, begin, n);
    }
}

osm_status osm_sort_line(const osm_team *team, osm_sorting *sorting, osm_room *room, const osm_line *values,
                         const osm_line *indices) {
    const int64_t rows = sorting->rows, count = sorting->count, length = sorting->line.length / rows;
    sorting->wide_words = count == length && indices->step == sizeof(int64_t) ? (char *)indices->data : NULL;
    OSM_TRY(osm_sort_words(team, sorting, room));
    delivery job = {team->kernels, sorting, sorting->words, values, indices};
    osm_block wanted;
    if (rows > 1 && count < length) {
        const int width = sorting->packing.width;
        osm_copy_plane(team->kernels,
                       (osm_box){1,
                                 rows,
                                 count,
                                 job.words,
                                 wanted.bytes,
                                 {0, length * width, width},
                                 {0, count * width, width}},
                       width);
        job.words = wanted.bytes;
    }
    const osm_split split = osm_share_out(team, rows * count, values->data ? 32 : 16, OSM_MAX_THREADS);
    osm_run_chunks(team->context, &split, deliver_chunk, &job);
    return OSM_OK;
}
