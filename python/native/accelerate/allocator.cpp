// The cache's blocks are malloc's, as the stock allocator's are, so whoever frees one by the stock route does
// no harm. Shared and pinned memory have allocators of their own.
#include "accelerate/allocator.h"

#include <atomic>
#include <cstdlib>
#include <cstring>

#include <malloc.h>

#include "accelerate/layouts.h"
#include "base/cache.h"
#include "base/torch_stable.h"

namespace binding::torch {
namespace {

Allocator *(*get_allocator)(), *(*get_stock_allocator)();
void (*set_allocator)(Allocator *, uint8_t priority);
bool (*is_profiling_memory)();

// A storage keeps its allocator, to be resized by, so this one is never destroyed.
Allocator *stock, caching;
Allocator::Table table;
std::atomic<bool> is_lending;

void release(void *block) {
    give_block_back(block, is_lending.load(std::memory_order_relaxed));
}

// The stock allocator reports to the profiler, and raises the error if there is no memory.
DataPointer allocate_block(Allocator * /*unused*/, size_t bytes) {
    if (bytes >= min_cached_bytes && bytes <= PTRDIFF_MAX && is_lending.load(std::memory_order_relaxed) &&
        !is_profiling_memory())
        if (void *block = take_block(bytes))
            return {block, release, block, {0, -1}};
    return stock->virtuals->allocate(stock, bytes);
}

// Some builds have mimalloc, and a program may preload another. Those keep freed memory themselves.
bool is_on_glibcs_malloc() {
#ifdef __GLIBC__
    constexpr unsigned bytes = 40 << 20;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // its successor needs glibc 2.33
    const auto in_use = [] {
        const struct mallinfo usage = mallinfo();
        return unsigned(usage.uordblks) + unsigned(usage.hblkhd);
    };
#pragma GCC diagnostic pop
    const unsigned before = in_use();
    try {
        const DataPointer probe = stock->virtuals->allocate(stock, bytes);
        const unsigned growth = in_use() - before;
        probe.deleter(probe.context);
        return growth - bytes / 2 < bytes;
    } catch (const std::exception &) { // for lack of memory
        return false;
    }
#else
    return false;
#endif
}

bool prepare() {
    if (!look_up(get_allocator, "_ZN3c1015GetCPUAllocatorEv") ||
        !look_up(get_stock_allocator, "_ZN3c1022GetDefaultCPUAllocatorEv") ||
        !look_up(set_allocator, "_ZN3c1015SetCPUAllocatorEPNS_9AllocatorEh") ||
        !look_up(is_profiling_memory, "_ZN3c1022memoryProfilingEnabledEv"))
        return false;
    stock = get_stock_allocator();
    std::memcpy(&table,
                reinterpret_cast<const char *>(stock->virtuals) - offsetof(Allocator::Table, virtuals),
                sizeof table);
    table.virtuals.allocate = allocate_block;
    caching.virtuals = &table.virtuals;
    return is_on_glibcs_malloc();
}

} // namespace

void lend_cache(bool lends) {
    static const bool is_possible = prepare();
    if (!is_possible)
        return;
    if (get_allocator() == (lends ? stock : &caching))
        set_allocator(lends ? &caching : stock, 0);
    is_lending = lends;
}

} // namespace binding::torch
