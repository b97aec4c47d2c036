#include "recycling.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <mutex>

#include <malloc.h>
#include <sys/mman.h>

namespace binding {
namespace {

constexpr size_t huge_page = size_t{2} << 20, max_block_bytes = size_t{512} << 20;
constexpr size_t max_kept_bytes = size_t{1} << 30, max_kept_blocks = 512; // a table has many
constexpr size_t max_firm_bytes = size_t{64} << 20; // the system may take the other pages if it runs short

struct Block {
    void *memory;
    size_t size;
    bool is_firm;
};

// Never waited for, so a fork while it is held only ends the recycling.
std::mutex lock;
Block kept[max_kept_blocks]; // the oldest first
size_t kept_count, kept_bytes, firm_bytes;

// Advises on the whole huge pages within a block.
void advise(void *block, size_t bytes, int advice) {
    const size_t lead = -reinterpret_cast<uintptr_t>(block) % huge_page;
    if (bytes >= lead + huge_page)
        madvise(static_cast<char *>(block) + lead, (bytes - lead) / huge_page * huge_page, advice);
}

void *remove(Block *block) {
    void *memory = block->memory;
    kept_bytes -= block->size;
    firm_bytes -= block->is_firm ? block->size : 0;
    std::copy(block + 1, kept + kept_count--, block);
    return memory;
}

void *take_kept(size_t bytes) {
    const std::unique_lock<std::mutex> held(lock, std::try_to_lock);
    if (!held)
        return nullptr;
    for (Block *block = kept + kept_count; block-- != kept;)
        if (block->size >= bytes && block->size - bytes <= bytes / 16)
            return remove(block);
    // About as much goes first, so that what is kept does not add to the peak. The nearest in size is the
    // likeliest to be this result's forerunner, and so of no use to the rest of its table.
    const auto distance = [bytes](const Block &block) {
        return std::max(block.size, bytes) - std::min(block.size, bytes);
    };
    for (size_t freed = 0; kept_count > 0 && freed < bytes - bytes / 8;) {
        Block *nearest = std::min_element(kept, kept + kept_count, [&](const Block &a, const Block &b) {
            return distance(a) < distance(b);
        });
        freed += nearest->size;
        std::free(remove(nearest));
    }
    return nullptr;
}

} // namespace

void ask_for_huge_pages(void *block, size_t bytes) {
    advise(block, bytes, MADV_HUGEPAGE);
}

void *take_block(size_t bytes) {
    void *block = bytes >= min_recycled_bytes ? take_kept(bytes) : nullptr;
    if (block)
        return block;
    // The next selection is likely to be about as long, and pages that are never touched cost nothing.
    // On a cache line, so that no vector store straddles two.
    if (posix_memalign(&block, 64, bytes + bytes / 32) != 0)
        return nullptr;
    ask_for_huge_pages(block, bytes + bytes / 32);
    return block;
}

void give_block_back(void *block) {
    const size_t size = malloc_usable_size(block);
    std::unique_lock<std::mutex> held(lock, std::defer_lock);
    if (size < min_recycled_bytes || size > max_block_bytes || !held.try_lock()) {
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
    kept[kept_count++] = {block, size, is_firm};
    kept_bytes += size;
    firm_bytes += is_firm ? size : 0;
}

} // namespace binding
