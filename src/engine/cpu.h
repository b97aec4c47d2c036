/* The CPU's entries in the engine table. */
#ifndef OSM_ENGINE_CPU_H
#define OSM_ENGINE_CPU_H

#include "engine/engine.h"

osm_status osm_cpu_map(const osm_context *context, const osm_formula *formula, osm_view *dst);
osm_status osm_cpu_reduce(const osm_context *context, const osm_reduction *reduction, osm_view *dst);
osm_status osm_cpu_copy(const osm_context *context, osm_view *src, osm_view *dst);
osm_status osm_cpu_index(const osm_context *context, const osm_indexing *indexing);
osm_status osm_cpu_rank(const osm_context *context, const osm_ranking *ranking);
osm_status osm_cpu_group(const osm_context *context, const osm_grouping *grouping);
osm_status osm_cpu_search(const osm_context *context, const osm_search *search);
osm_status osm_cpu_build_selection(const osm_context *context, osm_view *src, osm_view *mask,
                                   const osm_predicate *predicate, int output_width,
                                   osm_selection *selection);
osm_status osm_cpu_compress(const osm_context *context, const osm_selection *selection, osm_view *src,
                            osm_view *values, osm_view *positions);
void osm_cpu_release(const osm_context *context, osm_selection *selection);
osm_status osm_cpu_truncate(const osm_context *context, osm_selection *selection, int64_t most);
osm_status osm_cpu_list_coordinates(const osm_context *context, const osm_selection *selection,
                                    osm_view *shape, osm_view *dst);
osm_status osm_cpu_expand(const osm_context *context, const osm_selection *selection, osm_view *packed,
                          osm_view *fallback, osm_view *dst);
osm_status osm_cpu_compress_rows(const osm_context *context, const osm_selection *selection, osm_view *src,
                                 int first, int axes, osm_view *dst);
osm_status osm_cpu_expand_rows(const osm_context *context, const osm_selection *selection, osm_view *packed,
                               osm_view *fill, int first, int axes, osm_view *dst);
osm_status osm_cpu_select_into(const osm_context *context, osm_view *src, osm_view *mask,
                               const osm_predicate *predicate, const osm_buffers *buffers);
osm_status osm_cpu_store_count(const osm_context *context, int64_t count, const osm_tensor *tensor);

/* osm_cpu_index's moves, for indices that are merged and have been checked. */
void osm_take_indexed(const osm_context *context, const osm_indexing *indexing);
osm_status osm_add_indexed(const osm_context *context, const osm_indexing *indexing);     /* with no base */
osm_status osm_scatter_indexed(const osm_context *context, const osm_indexing *indexing); /* with one */

/* Whether osm_scatter_indexed goes an element at a time. Its indices then need not have been checked: it
 * stops at a bad one with OSM_ERR_INDEX, and no message. */
bool osm_scatters_elements(const osm_indexing *indexing);

/* For a copy whose last two axes are a transposition. */
bool osm_transposes_in_tiles(const osm_view *dst);
osm_status osm_transpose_in_tiles(const osm_context *context, const osm_view *src, const osm_view *dst);

/* Sets the positions of a merged view from `first` on to a constant. */
void osm_cpu_fill_from(const osm_context *context, const osm_view *constant, osm_view *dst, int64_t first);

/* What is read pushes the output out of the caches too. */
bool osm_streams_packed(const osm_selection *selection, int64_t width);

/* The compress kernel, for exactly `count` set bits. With `streams`, osm_finish_streaming must follow. */
void osm_pack_flat(const osm_kernels *kernels, int64_t n, const uint64_t *bits, const char *src, int width,
                   char *dst, int64_t count, bool streams);

/* For whoever makes a selection's bits by other means than build_selection. The first plans the chunks of
 * that many positions, whose bits lie at `bits`. The second follows, once each chunk's count is in the next
 * entry of `before`. */
void osm_plan_selection(const osm_context *context, osm_selection *selection, int64_t positions, int64_t cost,
                        uint64_t *bits);
void osm_total_selection(osm_selection *selection);

/* Points `bits` at memory of the selection's own, for all the positions of its split. */
osm_status osm_find_room_for_bits(const osm_context *context, osm_selection *selection);

/* How many positions are selected ahead of `position`, which is one of the selection's own. */
int64_t osm_selected_before(const osm_kernels *kernels, const osm_selection *selection, int64_t position);
/* The word that holds selected position number `entry`, and how many are selected ahead of that word. */
int64_t osm_word_with_entry(const osm_kernels *kernels, const osm_selection *selection, int64_t entry,
                            int64_t *before);

OSM_INLINE const osm_kernels *osm_context_kernels(const osm_context *context) {
    return osm_kernels_for(osm_context_isa(context));
}

#endif
