#include "core/context.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "core/cpu.h"
#include "core/error.h"
#include "core/pool.h"

struct osm_context {
    atomic_int threads; /* 0 for the default */
    osm_isa isa;
    osm_promotion promotion;
    osm_parallel_for_fn *parallel_for;
    void *parallel_for_user;
    osm_allocate_fn *allocate;
    osm_release_fn *release;
    void *allocator_user;
    void *stream;
};

static osm_status require(const void *context) {
    return context ? OSM_OK : OSM_FAIL(OSM_ERR_ARGUMENT, "context is NULL; the defaults cannot be changed");
}

osm_status osm_context_create(osm_context **context) {
    if (!context)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "context is NULL; expected a place for the new context");
    *context = calloc(1, sizeof **context);
    if (!*context)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for a context");
    (*context)->isa = osm_cpu_get()->isa;
    return OSM_OK;
}

void osm_context_destroy(osm_context *context) {
    free(context);
}

osm_status osm_context_set_threads(osm_context *context, int threads) {
    OSM_TRY(require(context));
    if (threads < 0 || threads > OSM_MAX_THREADS)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "threads is %d; expected 1 to %d, or 0 for the default", threads,
                        OSM_MAX_THREADS);
    atomic_store_explicit(&context->threads, threads, memory_order_relaxed);
    return OSM_OK;
}

int osm_context_threads(const osm_context *context) {
    const int threads = context ? atomic_load_explicit(&context->threads, memory_order_relaxed) : 0;
    return threads > 0 ? threads : osm_cpu_get()->threads;
}

osm_status osm_context_set_parallel_for(osm_context *context, osm_parallel_for_fn *parallel_for, void *user) {
    OSM_TRY(require(context));
    context->parallel_for = parallel_for;
    context->parallel_for_user = user;
    return OSM_OK;
}

osm_status osm_context_set_allocator(osm_context *context, osm_allocate_fn *allocate, osm_release_fn *release,
                                     void *user) {
    OSM_TRY(require(context));
    if (!allocate != !release)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is NULL; expected both allocate and release, or neither",
                        allocate ? "release" : "allocate");
    context->allocate = allocate;
    context->release = release;
    context->allocator_user = user;
    return OSM_OK;
}

osm_status osm_context_set_isa_cap(osm_context *context, osm_isa cap) {
    OSM_TRY(require(context));
    if (!osm_isa_name(cap))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "cap is %d; expected an osm_isa", (int)cap);
    context->isa = osm_isa_common(osm_cpu_get()->isa, cap);
    return OSM_OK;
}

osm_isa osm_context_isa(const osm_context *context) {
    return context ? context->isa : osm_cpu_get()->isa;
}

osm_status osm_context_set_promotion(osm_context *context, osm_promotion promotion) {
    OSM_TRY(require(context));
    if ((unsigned)promotion > OSM_PROMOTE_NUMPY)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "promotion is %d; expected an osm_promotion", (int)promotion);
    context->promotion = promotion;
    return OSM_OK;
}

osm_promotion osm_context_promotion(const osm_context *context) {
    return context ? context->promotion : OSM_PROMOTE_DEFAULT;
}

osm_status osm_context_set_stream(osm_context *context, void *stream) {
    OSM_TRY(require(context));
    context->stream = stream;
    return OSM_OK;
}

void *osm_context_stream(const osm_context *context) {
    return context ? context->stream : NULL;
}

/* Page faults would cost more than the work on a large block, so ask for huge pages where whole ones fit. */
static void *allocate_by_default(size_t bytes) {
    const size_t huge_page = (size_t)2 << 20;
    char *memory = malloc(bytes);
    if (memory && bytes >= 2 * huge_page) {
        const size_t lead = -(uintptr_t)memory % huge_page;
        madvise(memory + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    return memory;
}

osm_status osm_scratch_acquire(const osm_context *context, size_t bytes, osm_scratch *scratch) {
    scratch->bytes = bytes;
    scratch->memory = context && context->allocate ? context->allocate(context->allocator_user, bytes)
                                                   : allocate_by_default(bytes);
    return scratch->memory ? OSM_OK
                           : OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for %zu bytes of scratch", bytes);
}

void osm_scratch_release(const osm_context *context, osm_scratch *scratch) {
    if (!scratch->memory)
        return;
    if (context && context->release)
        context->release(context->allocator_user, scratch->memory, scratch->bytes);
    else
        free(scratch->memory);
    scratch->memory = NULL;
}

void osm_context_run_tasks(const osm_context *context, size_t count, osm_task_fn *task, void *job) {
    if (context && context->parallel_for)
        context->parallel_for(context->parallel_for_user, count, task, job);
    else
        osm_pool_run(count, task, job);
}
