/* Running sums. Each is taken term by term in the wide type, so threads can only share out whole lines. */
#include "engine/reduce_terms.h"

static void cumulate_chunk(void *terms_pointer, const osm_chunk *chunk) {
    const osm_reduce_terms *terms = terms_pointer;
    const osm_kernels *kernels = terms->evaluator.kernels;
    const osm_view *dst = terms->dst;
    /* Halves get their sums in fp64, to round once. */
    const osm_dtype gives = dst->dtype == OSM_FP16 || dst->dtype == OSM_BF16 ? OSM_FP64 : terms->dtype;
    const bool is_direct = osm_view_is_flat(dst) && !dst->streams && osm_width(gives) == dst->width;
    const int64_t most = terms->tiles == 1 ? OSM_TILE_TOTALS / terms->parts / terms->inner : 1;
    _Alignas(64) uint64_t values[OSM_TILE_TOTALS], extras[OSM_TILE_TOTALS], sums[OSM_TILE_TOTALS];
    osm_term_reader *reader = osm_start_reading(terms, chunk->worker, NULL);
    for (int64_t task = chunk->begin; task < chunk->end; task++) {
        const int64_t column = task % terms->tiles * terms->tile,
                      n = osm_min(terms->tile, terms->inner - column);
        memset(values, 0, (size_t)(n * terms->parts) * sizeof(uint64_t));
        memset(extras, 0, (size_t)(n * terms->parts) * sizeof(uint64_t));
        for (int64_t row = 0, rows; row < terms->folded; row += rows) {
            const int64_t position = (task / terms->tiles * terms->folded + row) * terms->inner + column;
            rows = osm_min(most, terms->folded - row);
            kernels->folds.cumulate(
                osm_part_dtype(terms->dtype), osm_part_dtype(gives), (size_t)rows, (size_t)(n * terms->parts),
                osm_read_terms(reader, position, rows * n, reader->buffer), (osm_totals){values, extras},
                is_direct ? dst->data + position * dst->width : (char *)sums);
            if (!is_direct && osm_width(gives) == dst->width)
                osm_scatter_range(kernels, sums, dst, position, rows * n);
            else if (!is_direct)
                osm_scatter_converting(kernels, (const char *)sums, gives, dst, position, rows * n);
        }
    }
    osm_finish_streaming();
}

osm_status osm_cumulate(const osm_context *context, osm_reduce_terms *terms) {
    terms->dst->streams = osm_is_worth_streaming(terms->dst);
    const osm_split split =
        osm_split_work(context, terms->outer * terms->tiles,
                       osm_min(terms->tile * terms->folded, 1 << 20) * 4 * terms->width, 1);
    return osm_run_on_terms(context, terms, &split, false, cumulate_chunk, terms);
}
