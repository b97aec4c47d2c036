// What the CUDA engines take from the library. They are written against platform.h, of which the tests have a
// second one that runs everything on the host.
#ifndef OSM_CUDA_SUPPORT_H
#define OSM_CUDA_SUPPORT_H

#include <cstring>
#include <math.h>
#include <string.h>
#include <type_traits>

extern "C" {
#include "engine/backend.h"
}

#ifdef __CUDACC__
#define OSM_ON_DEVICE __device__ __forceinline__
#define OSM_UNROLL _Pragma("unroll") // an array stays in registers only if every index into it is a constant
#define OSM_NO_UNROLL _Pragma("unroll 1")
#else
#define OSM_ON_DEVICE inline
#define OSM_UNROLL
#define OSM_NO_UNROLL
#endif

namespace osm_cuda {

constexpr int block_threads = 256;

const osm_host &host();

osm_status refuse_uncovered();

// Calls `launch` with the width as a constant.
template <typename Launch> osm_status with_width(int width, Launch launch) {
    switch (width) {
    case 1: return launch(std::integral_constant<int, 1>{});
    case 2: return launch(std::integral_constant<int, 2>{});
    case 4: return launch(std::integral_constant<int, 4>{});
    case 8: return launch(std::integral_constant<int, 8>{});
    case 16: return launch(std::integral_constant<int, 16>{});
    default: return refuse_uncovered();
    }
}

// The entries of osm_engines.
osm_status map(const osm_context *context, const osm_formula *formula, osm_view *dst);
osm_status copy(const osm_context *context, osm_view *src, osm_view *dst);
osm_status build_selection(const osm_context *context, osm_view *src, osm_view *mask,
                           const osm_predicate *predicate, int output_width, osm_selection *selection);
void release(const osm_context *context, osm_selection *selection);
osm_status compress(const osm_context *context, const osm_selection *selection, osm_view *src,
                    osm_view *values, osm_view *positions);
osm_status list_coordinates(const osm_context *context, const osm_selection *selection, osm_view *shape,
                            osm_view *dst);
osm_status expand(const osm_context *context, const osm_selection *selection, osm_view *packed,
                  osm_view *fallback, osm_view *dst);
osm_status compress_rows(const osm_context *context, const osm_selection *selection, osm_view *src, int first,
                         int axes, osm_view *dst);
osm_status expand_rows(const osm_context *context, const osm_selection *selection, osm_view *packed,
                       osm_view *fill, int first, int axes, osm_view *dst);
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
