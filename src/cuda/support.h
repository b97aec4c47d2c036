// What the CUDA engines take from the library. They are written against platform.h, of which the tests have a
// second one that runs everything on the host.
#ifndef OSM_CUDA_SUPPORT_H
#define OSM_CUDA_SUPPORT_H

#include <cmath>
#include <cstring>

extern "C" {
#include "engine/backend.h"
}

#ifdef __CUDACC__
#define OSM_ANYWHERE __host__ __device__ __forceinline__
#define OSM_ANYWHERE_APART inline __host__ __device__ __noinline__
#else
#define OSM_ANYWHERE inline
#define OSM_ANYWHERE_APART inline
#endif

namespace osm_cuda {

const osm_host &host();

osm_status refuse_uncovered();

// The side of a tile that is transposed through shared memory, and how many of its rows a block takes at a
// time.
constexpr int tile_side = 32, tile_rows_at_once = 8;

osm_status map(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
               osm_view *dst);
osm_status blend(const osm_context *context, osm_view *mask, osm_view *if_true, osm_view *if_false,
                 osm_view *dst);
osm_status derive(const osm_context *context, osm_function function, osm_view *grad, osm_view *result,
                  osm_view *dst);
osm_status copy(const osm_context *context, osm_view *src, osm_view *dst);
osm_status scan(const osm_context *context, osm_view *src, osm_view *mask, const osm_predicate *predicate,
                int output_width, osm_selection *selection);
osm_status emit(const osm_context *context, const osm_selection *selection, osm_view *src, osm_view *values,
                osm_view *positions);
osm_status expand(const osm_context *context, const osm_selection *selection, osm_view *packed,
                  osm_view *fallback, osm_view *dst);
osm_status select_into(const osm_context *context, osm_view *src, osm_view *mask,
                       const osm_predicate *predicate, const osm_buffers *buffers);
osm_status store_count(const osm_context *context, int64_t count, const osm_tensor *tensor);

} // namespace osm_cuda

#define OSM_CUDA_TRY(expression)                                                                             \
    do {                                                                                                     \
        const osm_status tried_ = (expression);                                                              \
        if (tried_ != OSM_OK)                                                                                \
            return tried_;                                                                                   \
    } while (0)

#endif
