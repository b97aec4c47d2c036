#include "base/threads.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <new>

#include <pthread.h>

#include "base/cache.h"
#include "base/ndarray.h"
#include "base/torch_stable.h"

namespace binding {
namespace {

using Context = std::unique_ptr<osm_context, void (*)(osm_context *)>;

std::atomic<int> chosen_threads;
std::atomic<bool> has_torch;

int choose_threads(bool as_torch) {
    static const bool is_set_outside = [] {
        const char *setting = std::getenv("OPSMITH_NUM_THREADS");
        return setting && std::strtol(setting, nullptr, 10) > 0;
    }();
    if (const int chosen = chosen_threads.load(std::memory_order_relaxed))
        return chosen;
    const int usual = osm_context_threads(nullptr);
    if (!has_torch || is_set_outside)
        return usual;
    return as_torch ? torch::thread_count() : std::min(torch::thread_count(), usual);
}

void *take_scratch(void * /*user*/, size_t bytes) {
    return bytes < min_cached_bytes ? std::malloc(bytes) : take_block(bytes);
}

void give_scratch_back(void * /*user*/, void *memory, size_t /*bytes*/) {
    give_block_back(memory);
}

// The lowest address of this thread's stack, or 0 if the system does not tell.
uintptr_t stack_limit() {
    pthread_attr_t attributes;
    void *lowest = nullptr;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return uintptr_t(lowest);
}

} // namespace

osm_context *new_context(bool as_torch) {
    osm_context *created = nullptr;
    if (osm_context_create(&created) != OSM_OK ||
        osm_context_set_allocator(created, take_scratch, give_scratch_back, nullptr) != OSM_OK ||
        osm_context_set_promotion(created, as_torch ? OSM_PROMOTE_TORCH : OSM_PROMOTE_NUMPY) != OSM_OK)
        throw std::bad_alloc();
    return created;
}

osm_context *context(bool as_torch) {
    thread_local const Context contexts[] = {{new_context(false), osm_context_destroy},
                                             {new_context(true), osm_context_destroy}};
    osm_context *chosen = contexts[as_torch].get();
    const int threads = choose_threads(as_torch);
    const bool borrows = as_torch && has_torch && torch::lends_threads() && threads <= torch::thread_count();
    if (osm_context_set_threads(chosen, threads) != OSM_OK ||
        osm_context_set_parallel_for(chosen, borrows ? torch::parallel_for : nullptr, nullptr) != OSM_OK)
        std::abort(); // neither refuses these
    return chosen;
}

bool has_stack_for_call() {
    constexpr uintptr_t needed = 128 << 10; // by docs/c-api.md
    thread_local const uintptr_t limit = stack_limit();
    return uintptr_t(__builtin_frame_address(0)) - limit >= needed;
}

bool notice_torch() {
    static PyObject *const name = PyUnicode_InternFromString("torch._C");
    if (!has_torch && PyDict_GetItem(PyImport_GetModuleDict(), name))
        has_torch = torch::load();
    return has_torch;
}

void set_threads(int threads) {
    if (threads < 0 || threads > OSM_MAX_THREADS)
        throw nb::value_error("the number of threads is out of range");
    chosen_threads = threads;
}

int get_threads() {
    return choose_threads(notice_torch());
}

} // namespace binding
