#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/pool.h"

static void require(bool succeeded, const char *what) {
    if (!succeeded) {
        perror(what);
        abort();
    }
}

/* SplitMix64 */
uint64_t random_bits(void) {
    static uint64_t state = 20260101;
    uint64_t z = state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

int64_t random_between(int64_t low, int64_t high) {
    return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

void random_bytes(void *memory, size_t bytes) {
    uint64_t bits = 0;
    for (size_t i = 0; i < bytes; i++, bits >>= 8) {
        if (i % 8 == 0)
            bits = random_bits();
        ((uint8_t *)memory)[i] = (uint8_t)bits;
    }
}

void say_skipped(const char *what, const char *reason) {
    printf("Skipped %s: %s\n", what, reason);
}

guarded map_guarded(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
    char *base = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(base != MAP_FAILED && mprotect(base + page, usable, PROT_READ | PROT_WRITE) == 0, "mmap");
    madvise(base + page, usable, MADV_HUGEPAGE);
    return (guarded){base + page, base + page + usable};
}

void unmap_guarded(guarded memory) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    munmap(memory.start - page, (size_t)(memory.end - memory.start) + 2 * page);
}

void set_writable(void *pages, size_t bytes, bool is_writable) {
    require(mprotect(pages, bytes, is_writable ? PROT_READ | PROT_WRITE : PROT_READ) == 0, "mprotect");
}

void run_on_small_stack(void *(*run)(void *), void *argument) {
#ifdef __SANITIZE_ADDRESS__
    const size_t stack_bytes = 1 << 20;
#else
    const size_t stack_bytes = 128 << 10;
#endif
    const size_t guard_bytes = 1 << 20; /* so that no frame can reach across it */
    pthread_attr_t attributes;
    pthread_t thread;
    require(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                pthread_attr_setguardsize(&attributes, guard_bytes) == 0,
            "attributes");
    require(pthread_create(&thread, &attributes, run, argument) == 0, "thread");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

void *allocate(size_t bytes) {
    void *memory = calloc(bytes > 0 ? bytes : 1, 1);
    require(memory != NULL, "calloc");
    return memory;
}

osm_context *new_context(int threads) {
    osm_context *context = NULL;
    require(osm_context_create(&context) == OSM_OK && osm_context_set_threads(context, threads) == OSM_OK,
            "context");
    return context;
}

static atomic_long loops_on_threads;

static void count_and_run(void *user, size_t count, osm_task_fn *task, void *job) {
    (void)user;
    loops_on_threads += count > 1;
    osm_pool_run(count, task, job);
}

long threaded_loops(void) {
    return loops_on_threads;
}

osm_context *context_for(osm_isa isa, int threads) {
    static osm_context *contexts[OSM_ISA_NEON + 1];
    if (!contexts[isa])
        contexts[isa] = new_context(threads);
    require(osm_context_set_isa_cap(contexts[isa], isa) == OSM_OK &&
                osm_context_set_parallel_for(contexts[isa], count_and_run, NULL) == OSM_OK &&
                osm_context_set_threads(contexts[isa], threads) == OSM_OK,
            "context");
    return osm_context_isa(contexts[isa]) == isa ? contexts[isa] : NULL;
}
