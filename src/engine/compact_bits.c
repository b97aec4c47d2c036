/* Finding one's way in a plain selection's bits. */
#include <string.h>

#include "engine/cpu.h"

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

void osm_cpu_truncate(const osm_context *context, osm_selection *selection, int64_t most) {
    if (selection->count <= most)
        return;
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
}
