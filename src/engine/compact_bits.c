/* A selection's bits: making room for them, counting them, and finding a position among them. */
#include <string.h>

#include "core/error.h"
#include "engine/bitmap.h"
#include "engine/cpu.h"

void osm_plan_selection(const osm_context *context, osm_selection *selection, int64_t positions, int64_t cost,
                        uint64_t *bits) {
    selection->before[0] = 0;
    selection->split = osm_split_work(context, positions, cost, 1024);
    selection->bits = bits;
    selection->is_borrowed = false;
    selection->scratch.memory = NULL;
}

void osm_total_selection(osm_selection *selection) {
    for (int chunk = 0; chunk < selection->split.chunks; chunk++)
        selection->before[chunk + 1] += selection->before[chunk];
    selection->count = selection->before[selection->split.chunks];
}

osm_status osm_find_room_for_bits(const osm_context *context, osm_selection *selection) {
    const size_t bytes = (size_t)osm_words(selection->split.total) * sizeof(uint64_t);
    selection->bits = selection->small_bits;
    selection->is_borrowed = false;
    if (bytes > sizeof selection->small_bits) {
        OSM_TRY(osm_scratch_acquire(context, bytes, &selection->scratch));
        selection->bits = selection->scratch.memory;
    }
    return OSM_OK;
}

int64_t osm_selected_before(const osm_kernels *kernels, const osm_selection *selection, int64_t position) {
    const int64_t chunk = position / selection->split.chunk_size, first = chunk * selection->split.chunk_size;
    return selection->before[chunk] +
           (int64_t)kernels->count_bits((size_t)(position - first), selection->bits + first / 64);
}

int64_t osm_word_with_entry(const osm_kernels *kernels, const osm_selection *selection, int64_t entry,
                            int64_t *before) {
    int chunk = 0;
    while (selection->before[chunk + 1] <= entry)
        chunk++;
    const int64_t words = osm_ceil_div(selection->split.total, 64);
    int64_t word = chunk * selection->split.chunk_size / 64;
    *before = selection->before[chunk];
    for (int64_t step = 32; step > 0; step /= 32) {
        for (int64_t inside;
             word + step <= words &&
             *before + (inside = (int64_t)kernels->count_bits((size_t)(64 * step), selection->bits + word)) <=
                 entry;
             word += step)
            *before += inside;
    }
    return word;
}

osm_status osm_cpu_truncate(const osm_context *context, osm_selection *selection, int64_t most) {
    if (selection->count <= most)
        return OSM_OK;
    if (selection->is_borrowed) {
        const uint64_t *borrowed = selection->bits;
        OSM_TRY(osm_find_room_for_bits(context, selection));
        memcpy(selection->bits, borrowed, (size_t)osm_words(selection->split.total) * sizeof *borrowed);
    }
    int64_t before = 0;
    const int64_t word = osm_word_with_entry(osm_context_kernels(context), selection, most, &before);
    uint64_t dropped = selection->bits[word];
    for (; before < most; before++)
        dropped &= dropped - 1;
    selection->bits[word] ^= dropped;
    memset(selection->bits + word + 1, 0,
           (size_t)(osm_ceil_div(selection->split.total, 64) - word - 1) * sizeof(uint64_t));
    for (int chunk = 0; chunk <= selection->split.chunks; chunk++)
        selection->before[chunk] = osm_min(selection->before[chunk], most);
    selection->count = most;
    return OSM_OK;
}
