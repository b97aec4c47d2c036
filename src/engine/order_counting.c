/* Counting the keys of a small range, and sorting by those counts. */
#include "core/error.h"
#include "engine/order.h"

enum {
    MOST_KEYS = 1 << 16, /* whose places stay in the caches */
    MOST_COUNTERS = 16
};

void osm_count_words(const osm_kernels *kernels, const osm_line *line, const osm_packing *packing,
                     const osm_chunk *chunk, int64_t range, int64_t apart, uint32_t *counts) {
    uint32_t words[OSM_KEY_STEP];
    for (int64_t begin = chunk->begin, n, i; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        osm_pack_line(kernels, line, packing, begin, n, (char *)words);
        for (i = 0; i + 4 <= n; i += 4) {
            counts[osm_min(words[i], range - 1)]++;
            counts[apart + osm_min(words[i + 1], range - 1)]++;
            counts[2 * apart + osm_min(words[i + 2], range - 1)]++;
            counts[3 * apart + osm_min(words[i + 3], range - 1)]++;
        }
        for (; i < n; i++)
            counts[osm_min(words[i], range - 1)]++;
    }
}

typedef struct counting_job {
    const osm_kernels *kernels;
    const osm_sorting *sorting;
    osm_packing bare;
    int64_t range;
    uint32_t *tables; /* for each chunk: the keys' counts, and then where the next of each goes */
} counting_job;

static void count_chunk(void *job_pointer, const osm_chunk *chunk) {
    const counting_job *job = job_pointer;
    uint32_t *counts =
        memset(job->tables + chunk->index * job->range, 0, (size_t)job->range * sizeof *counts);
    osm_count_words(job->kernels, &job->sorting->line, &job->bare, chunk, job->range, 0, counts);
}

static void place_chunk(void *job_pointer, const osm_chunk *chunk) {
    const counting_job *job = job_pointer;
    const osm_line *line = &job->sorting->line;
    const int64_t last_key = job->range - 1, last = line->length - 1;
    char *words = job->sorting->wide_words;
    uint32_t keys[OSM_KEY_STEP], *places = job->tables + chunk->index * job->range;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        osm_pack_line(job->kernels, line, &job->bare, begin, n, (char *)keys);
        for (int64_t i = 0; i < n; i++) {
            const int64_t key = osm_min(keys[i], last_key);
            osm_store_bits(words + 8 * osm_min(places[key]++, last), (uint64_t)(key << 32 | (begin + i)), 8);
        }
    }
}

/* For a short line of very few keys, quicksort is as quick. */
bool osm_can_sort_by_counting(const osm_sorting *sorting, osm_key_range keys) {
    const uint64_t span = keys.high - keys.low, length = (uint64_t)sorting->line.length;
    return sorting->wide_words && span < MOST_KEYS && span < length && length <= UINT32_MAX &&
           osm_bit_width(span) + osm_bit_width(length - 1) > 24;
}

osm_status osm_sort_by_counting(const osm_team *team, osm_sorting *sorting, osm_key_range keys,
                                osm_room *room) {
    const osm_packing bare = osm_bare_keys(sorting->line.dtype, sorting->descending);
    const int64_t length = sorting->line.length, range = (int64_t)(keys.high - keys.low) + 1;
    const osm_split split = osm_share_out(team, length, 32, (int)osm_min(2 * length / range, MOST_COUNTERS));
    OSM_TRY(osm_make_room(team, room, split.chunks * range * (int64_t)sizeof(uint32_t)));
    counting_job job = {team->kernels, sorting, osm_packing_for(bare, keys, 0, 4), range,
                        (uint32_t *)room->memory};
    osm_run_chunks(team->context, &split, count_chunk, &job);
    uint32_t place = 0;
    for (int64_t key = 0; key < range; key++) {
        for (int64_t at = key; at < split.chunks * range; at += range) {
            const uint32_t count = job.tables[at];
            job.tables[at] = place;
            place += count;
        }
    }
    osm_run_chunks(team->context, &split, place_chunk, &job);
    sorting->packing = osm_packing_for(bare, keys, 32, 8);
    sorting->words = sorting->wide_words;
    return OSM_OK;
}
