// Memory for large results, and for scratch. The system zeroes each fresh page, which takes longer than
// filling it, so the blocks of results that have just been freed are kept for the next ones. A thread gives
// back whatever is not reused soon, and nothing is kept while the address space is limited.
#ifndef OSM_PYTHON_CACHE_H
#define OSM_PYTHON_CACHE_H

#include <cstddef>

namespace binding {

// Below this, malloc recycles by itself.
constexpr size_t min_cached_bytes = size_t{64} << 10;

// Until this is called, no block is kept.
void start_caching();

// Gives back every kept block.
void empty_cache();

// On any thread. Blocks are malloc's, so realloc works on them.
void *take_block(size_t bytes);
void give_block_back(void *block, bool may_keep = true);

// For anyone's fresh block, whose small pages would fault in one by one.
void ask_for_huge_pages(void *block, size_t bytes);

} // namespace binding

#endif
