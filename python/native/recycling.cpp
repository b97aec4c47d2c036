#include "recycling.h"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include <malloc.h>
#include <sys/mman.h>

namespace binding {
namespace {

constexpr size_t max_kept_bytes = size_t{512} << 20;

constexpr size_t max_firmly_kept_bytes = size_t{32} << 20; // malloc may hold on to as much

std::array<void *, 2> kept; // the latest first

// Advises on the whole huge pages within a block.
void advise(void *block, size_t bytes, int advice) {
    constexpr size_t huge_page = size_t{2} << 20;
    const size_t lead = -reinterpret_cast<uintptr_t>(block) % huge_page;
    if (bytes >= lead + huge_page)
        madvise(static_cast<char *>(block) + lead, (bytes - lead) / huge_page * huge_page, advice);
}

} // namespace

void *take_block(size_t bytes) {
    for (void *&block : kept) {
        const size_t size = malloc_usable_size(block);
        if (size >= bytes && size - bytes <= bytes / 16)
            return std::exchange(block, nullptr);
    }
    // What does not fit goes first, so that it never adds to the peak.
    for (void *&block : kept)
        std::free(std::exchange(block, nullptr));
    // The next selection is likely to be about as long, and pages that are never touched cost nothing.
    // On a cache line, so that no vector store straddles two.
    void *block = nullptr;
    if (posix_memalign(&block, 64, bytes + bytes / 32) != 0)
        return nullptr;
    advise(block, bytes + bytes / 32, MADV_HUGEPAGE);
    return block;
}

void give_block_back(void *block) {
    const size_t size = malloc_usable_size(block);
    if (size < min_recycled_bytes || size > max_kept_bytes) {
        std::free(block);
        return;
    }
    if (size > max_firmly_kept_bytes)
        advise(block, size, MADV_FREE); // the system may take the pages if it runs short
    if (kept[0])
        std::free(std::exchange(kept[1], kept[0]));
    kept[0] = block;
}

} // namespace binding
