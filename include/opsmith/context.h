/* Where a call gets its threads, scratch memory and instruction set. A NULL context means the defaults.
 * Concurrent calls may share a context. Only osm_context_set_threads may run while one is using it. */
#ifndef OPSMITH_CONTEXT_H
#define OPSMITH_CONTEXT_H

#include <stddef.h>

#include "opsmith/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define OSM_MAX_THREADS 256

typedef struct osm_context osm_context;

typedef enum osm_isa {
    OSM_ISA_SCALAR = 0,
    OSM_ISA_AVX2 = 1,
    OSM_ISA_AVX512 = 2,
    OSM_ISA_NEON = 3
} osm_isa;

/* Whose rules give a result's dtype. */
typedef enum osm_promotion {
    OSM_PROMOTE_DEFAULT = 0, /* PyTorch's */
    OSM_PROMOTE_TORCH = 1,
    OSM_PROMOTE_NUMPY = 2 /* NumPy 2's. The roots of integers stay fp32 */
} osm_promotion;

typedef void osm_task_fn(void *job, size_t index);

/* Calls task(job, i) once for each i below `count`, in any order and on any threads, and returns when all
 * have returned. Tasks never wait for each other, so a plain loop is a valid implementation. */
typedef void osm_parallel_for_fn(void *user, size_t count, osm_task_fn *task, void *job);

/* Scratch memory, aligned like malloc's. Both run on the thread that called the operator, and everything is
 * released before the operator returns. A NULL result makes it fail with OSM_ERR_NO_MEMORY. */
typedef void *osm_allocate_fn(void *user, size_t bytes);
typedef void osm_release_fn(void *user, void *memory, size_t bytes);

OSM_API OSM_NODISCARD osm_status osm_context_create(osm_context **context);
OSM_API void osm_context_destroy(osm_context *context);

/* The most threads, or tasks of a parallel-for, that one call uses: 1 to OSM_MAX_THREADS. 0 restores the
 * default, which is OPSMITH_NUM_THREADS, or else OMP_NUM_THREADS, or else the number of CPUs that the process
 * may run on, lowered to its cgroups' CPU quota rounded up. */
OSM_API OSM_NODISCARD osm_status osm_context_set_threads(osm_context *context, int threads);
OSM_API int osm_context_threads(const osm_context *context);

/* Replaces the library's thread pool. NULL restores it. */
OSM_API OSM_NODISCARD osm_status osm_context_set_parallel_for(osm_context *context,
                                                              osm_parallel_for_fn *parallel_for, void *user);

/* Replaces malloc and free for scratch memory. Two NULLs restore them. */
OSM_API OSM_NODISCARD osm_status osm_context_set_allocator(osm_context *context, osm_allocate_fn *allocate,
                                                           osm_release_fn *release, void *user);

/* Calls use the best instruction set that the CPU has and that neither `cap` nor OPSMITH_ISA rules out. A
 * cap from another architecture leaves only scalar code. osm_context_isa tells which one that is. */
OSM_API OSM_NODISCARD osm_status osm_context_set_isa_cap(osm_context *context, osm_isa cap);
OSM_API osm_isa osm_context_isa(const osm_context *context);

/* "scalar", "avx2", "avx512" or "neon", or NULL if `isa` is none of them. */
OSM_API const char *osm_isa_name(osm_isa isa);

OSM_API OSM_NODISCARD osm_status osm_context_set_promotion(osm_context *context, osm_promotion promotion);

/* The stream that work on device tensors is queued on. Calls on CPU tensors ignore it. */
OSM_API OSM_NODISCARD osm_status osm_context_set_stream(osm_context *context, void *stream);
OSM_API void *osm_context_stream(const osm_context *context);

#ifdef __cplusplus
}
#endif

#endif
