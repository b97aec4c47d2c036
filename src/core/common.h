/* Small helpers that every layer uses. */
#ifndef OSM_CORE_COMMON_H
#define OSM_CORE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For generic code whose width or dtype argument is a constant at every call, and must fold away. */
#ifdef __CUDACC__
#define OSM_INLINE static inline __host__ __device__ __attribute__((always_inline, unused))
#else
#define OSM_INLINE static inline __attribute__((always_inline, unused))
#endif

/* For what C++ must also know while it compiles. */
#ifdef __cplusplus
#define OSM_PURE OSM_INLINE constexpr
#define OSM_CONSTANT constexpr
#else
#define OSM_PURE OSM_INLINE
#define OSM_CONSTANT const
#endif

/* Before a loop in which no turn reads what another writes. */
#ifdef __clang__
#define OSM_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OSM_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* Before a short loop that gcc would unroll, and then fail to vectorise. */
#define OSM_AS_VECTORS _Pragma("GCC unroll 1")

/* Before a loop so light that its own counting matters. clang unrolls those by itself. */
#ifdef __clang__
#define OSM_UNROLLED
#else
#define OSM_UNROLLED _Pragma("GCC unroll 4")
#endif

#define OSM_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

OSM_INLINE int64_t osm_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

OSM_INLINE int64_t osm_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

OSM_INLINE int64_t osm_magnitude(int64_t a) {
    return a < 0 ? -a : a;
}

/* For a >= 0 and b > 0. */
OSM_INLINE int64_t osm_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

#endif
