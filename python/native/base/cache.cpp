#include "base/cache.h"

#include <Python.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace binding {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto lifetime = std::chrono::milliseconds(1500), tick = std::chrono::milliseconds(50);
constexpr size_t huge_page = size_t{2} << 20, max_block_bytes = size_t{512} << 20;
constexpr size_t max_kept_bytes = size_t{1} << 30, max_kept_blocks = 512; // a table has many
constexpr size_t max_firm_bytes = size_t{64} << 20; // the system may take the other pages if it runs short

struct Block {
    void *memory;
    size_t size;
    bool is_firm;
    Clock::time_point expiry;
};

// A call that finds it held does without the cache.
std::mutex lock;
Block kept[max_kept_blocks]; // the oldest first
size_t kept_count, kept_bytes, firm_bytes;
size_t owed_bytes; // taken from the system while blocks were kept, and not yet made up for
bool is_started, has_reaper;

// Advises on the whole huge pages within a block.
void advise(void *block, size_t bytes, int advice) {
    const size_t lead = -reinterpret_cast<uintptr_t>(block) % huge_page;
    if (bytes >= lead + huge_page)
        madvise(static_cast<char *>(block) + lead, (bytes - lead) / huge_page * huge_page, advice);
}

// Under such a limit a kept block could make someone else's allocation fail, even if its pages are gone.
bool is_address_space_limited() {
    rlimit all = {}, data = {};
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    return all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

void *remove(Block *block) {
    void *memory = block->memory;
    kept_bytes -= block->size;
    firm_bytes -= block->is_firm ? block->size : 0;
    std::copy(block + 1, kept + kept_count--, block);
    return memory;
}

// With the lock.
void release_expired(Clock::time_point now) {
    if (kept_count == 0 || kept[0].expiry > now)
        return;
    while (kept_count > 0 && kept[0].expiry <= now)
        std::free(remove(kept));
#ifdef __GLIBC__
    malloc_trim(0); // or blocks in the middle of the heap would keep their pages
#endif
}

// A thread that runs for as long as any block is kept.
void *reap(void * /*unused*/) {
    for (;;) {
        std::this_thread::sleep_for(tick);
        const std::lock_guard<std::mutex> held(lock);
        release_expired(is_address_space_limited() ? Clock::time_point::max() : Clock::now());
        if (kept_count == 0) {
            has_reaper = false;
            return nullptr;
        }
    }
}

// It blocks every signal, so that the program's handlers run on its own threads.
bool start_reaper() {
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    pthread_t thread = {};
    const bool has_started = pthread_create(&thread, nullptr, reap, nullptr) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, nullptr);
    if (has_started)
        pthread_setname_np(thread, "opsmith-cache");
    return has_started && pthread_detach(thread) == 0;
}

void empty_in_child() {
    while (kept_count > 0)
        std::free(remove(kept));
    has_reaper = false;
    lock.unlock();
}

// The reaper would notice a new limit only at its next tick, and the program may allocate before that.
int empty_before_setrlimit(const char *event, PyObject * /*arguments*/, void * /*unused*/) {
    if (std::strcmp(event, "resource.setrlimit") == 0 || std::strcmp(event, "resource.prlimit") == 0)
        empty_cache();
    return 0;
}

// An audit hook adds 20 ns to each id() and cannot be removed, so it waits until much is at stake.
void watch_for_setrlimit() {
    static bool is_watching; // guarded by the GIL
    if (!Py_IsInitialized() || !PyGILState_Check() || std::exchange(is_watching, true))
        return;
    PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PySys_AddAuditHook(empty_before_setrlimit, nullptr);
    PyErr_Restore(type, value, traceback);
}

// About as much goes as is taken afresh, so that what is kept does not add to the peak. The nearest in size
// is the likeliest to be this result's forerunner, and so of no use to the rest of its table. A far larger
// block stays until more is owed, or a call's scratch would evict the very block that its result needs.
void make_room(size_t bytes) {
    const auto distance = [bytes](const Block &block) {
        return std::max(block.size, bytes) - std::min(block.size, bytes);
    };
    for (owed_bytes += bytes - bytes / 8; kept_count > 0 && owed_bytes > 0;) {
        Block *nearest = std::min_element(kept, kept + kept_count, [&](const Block &a, const Block &b) {
            return distance(a) < distance(b);
        });
        if (nearest->size / 8 > owed_bytes)
            return;
        owed_bytes -= std::min(owed_bytes, nearest->size);
        std::free(remove(nearest));
    }
    owed_bytes = 0;
}

void *take_kept(size_t bytes) {
    const std::unique_lock<std::mutex> held(lock, std::try_to_lock);
    if (!held)
        return nullptr;
    for (Block *block = kept + kept_count; block-- != kept;)
        if (block->size >= bytes && block->size - bytes <= bytes / 16)
            return remove(block);
    make_room(bytes);
    return nullptr;
}

} // namespace

void start_caching() {
    is_started = pthread_atfork([] { lock.lock(); }, [] { lock.unlock(); }, empty_in_child) == 0;
}

void empty_cache() {
    const std::lock_guard<std::mutex> held(lock);
    release_expired(Clock::time_point::max());
}

void ask_for_huge_pages(void *block, size_t bytes) {
    advise(block, bytes, MADV_HUGEPAGE);
}

void *take_block(size_t bytes) {
    void *block = bytes >= min_cached_bytes ? take_kept(bytes) : nullptr;
    if (block)
        return block;
    // The next selection is likely to be about as long, and pages that are never touched cost nothing.
    // On a cache line, so that no vector store straddles two.
    if (posix_memalign(&block, 64, bytes + bytes / 32) != 0)
        return nullptr;
    ask_for_huge_pages(block, bytes + bytes / 32);
    return block;
}

void give_block_back(void *block, bool may_keep) {
    const size_t size = malloc_usable_size(block);
    std::unique_lock<std::mutex> held(lock, std::defer_lock);
    const bool is_wanted = may_keep && is_started && size >= min_cached_bytes && size <= max_block_bytes;
    // Reading the limits costs a tenth of a small call, so for small blocks a running reaper does it instead.
    if (!is_wanted || !held.try_lock() ||
        ((!has_reaper || size >= huge_page) && is_address_space_limited()) ||
        !(has_reaper = has_reaper || start_reaper())) {
        std::free(block);
        return;
    }
    const bool is_firm = size < 2 * huge_page || firm_bytes + size <= max_firm_bytes;
    if (!is_firm)
        advise(block, size, MADV_FREE);
    while (kept_count == max_kept_blocks || kept_bytes + size > max_kept_bytes)
        std::free(remove(kept));
    while (is_firm && firm_bytes + size > 2 * max_firm_bytes)
        std::free(
            remove(std::find_if(kept, kept + kept_count, [](const Block &each) { return each.is_firm; })));
    kept[kept_count++] = {block, size, is_firm, Clock::now() + lifetime};
    kept_bytes += size;
    firm_bytes += is_firm ? size : 0;
    const bool holds_much = kept_bytes > max_firm_bytes;
    held.unlock();
    if (holds_much)
        watch_for_setrlimit();
}

} // namespace binding
