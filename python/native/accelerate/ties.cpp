#include "accelerate/ties.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "accelerate/operands.h"

namespace binding::torch {
namespace {

// An element's rank among the distinct values, above its index. The top bit is clear.
using Word = uint64_t;
constexpr Word index_mask = UINT32_MAX;
constexpr int64_t block = 64, shared_work = 1 << 14;

bool is_before(Word a, Word b) {
    return a >> 32 < b >> 32;
}

// Runs work(worker, task) for each task, which the workers take in turn.
template <typename Work> void share(int workers, int64_t tasks, Work work) {
    std::atomic<int64_t> next = 0;
    auto take = [&](size_t worker) {
        for (int64_t task; (task = next.fetch_add(1, std::memory_order_relaxed)) < tasks;)
            work(int(worker), task);
    };
    if (workers == 1)
        return take(0);
    parallel_for(
        nullptr, size_t(workers),
        [](void *job, size_t worker) { (*static_cast<decltype(take) *>(job))(worker); }, &take);
}

int workers_for(int64_t elements) {
    return lends_threads()
               ? int(std::clamp<int64_t>(elements / shared_work, 1, osm_context_threads(threads())))
               : 1;
}

template <typename Element> struct Row {
    Row(const osm_tensor &x, int64_t number)
        : first(static_cast<Element *>(x.data)), step(x.strides[x.rank - 1]) {
        for (int axis = x.rank - 2; axis >= 0; number /= x.shape[axis--])
            first += number % x.shape[axis] * x.strides[axis];
    }
    Element &operator[](int64_t i) const {
        return first[i * step];
    }
    Element *first;
    int64_t step;
};

// Each `below` sets bit i if words[i] < bound, for i up to n <= 64. It may read and mark up to 7 more.
struct Portable {
    static uint64_t below(const Word *words, int64_t n, Word bound) {
        uint64_t bits = 0;
        for (int64_t i = 0; i < n; i++)
            bits |= uint64_t(words[i] < bound) << i;
        return bits;
    }
};

#ifdef __x86_64__
struct Avx2 {
    [[gnu::target("avx2")]] static uint64_t below(const Word *words, int64_t n, Word bound) {
        uint64_t bits = 0;
        for (int64_t i = 0; i < n; i += 4) {
            const __m256i some = _mm256_loadu_si256(reinterpret_cast<const __m256i *>(words + i));
            bits |= uint64_t(_mm256_movemask_pd(
                        _mm256_castsi256_pd(_mm256_cmpgt_epi64(_mm256_set1_epi64x(int64_t(bound)), some))))
                    << i;
        }
        return bits;
    }
};

struct Avx512 {
    [[gnu::target("avx512f")]] static uint64_t below(const Word *words, int64_t n, Word bound) {
        uint64_t bits = 0;
        for (int64_t i = 0; i < n; i += 8)
            bits |= uint64_t(_mm512_cmplt_epu64_mask(_mm512_loadu_si512(words + i),
                                                     _mm512_set1_epi64(int64_t(bound))))
                    << i;
        return bits;
    }
};
#endif

uint64_t first_bits(int64_t n) {
    return n == block ? UINT64_MAX : (uint64_t(1) << n) - 1;
}

int lowest(uint64_t bits) {
    return __builtin_ctzll(bits);
}

int highest(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

Word *median_of(Word *a, Word *b, Word *c) {
    const bool ab = is_before(*a, *b), bc = is_before(*b, *c), ac = is_before(*a, *c);
    Word *const rising[] = {a, c, b, b}, *const falling[] = {b, c, a, a};
    return ab ? rising[2 * bc + ac] : falling[2 * ac + bc];
}

// One step of introsort, on more than three words. Returns where its second part starts. The i-th word from
// the left that is not below the pivot changes places with the i-th from the right that is not above it,
// until they cross. Both kinds are marked a block at a time, so no branch depends on a comparison.
template <typename Isa> Word *partition(Word *first, Word *last) {
    std::iter_swap(first, median_of(first + 1, first + (last - first) / 2, last - 1));
    const Word least = *first & ~index_mask, beyond = least + index_mask + 1;
    Word *low = first + 1, *high = last, *left = low, *right = high;
    uint64_t lefts = 0, rights = 0;
    while (high - low > (lefts || rights ? 0 : block)) {
        if (!lefts) {
            const int64_t n = std::min(block, high - low);
            lefts = ~Isa::below(left = low, n, least) & first_bits(n);
            low += n;
        }
        if (!rights) {
            const int64_t n = std::min(block, high - low);
            right = high -= n;
            rights = Isa::below(right, n, beyond) & first_bits(n);
        }
        for (; lefts && rights; lefts &= lefts - 1, rights ^= uint64_t(1) << highest(rights))
            std::swap(left[lowest(lefts)], right[highest(rights)]);
    }
    low = lefts ? left + lowest(lefts) : low;
    high = rights ? right + highest(rights) + 1 : high;
    const int64_t n = high - low;
    lefts = ~Isa::below(low, n, least) & first_bits(n);
    rights = Isa::below(low, n, beyond) & first_bits(n);
    for (; (lefts & -lefts) <= rights / 2 && lefts;
         lefts &= lefts - 1, rights ^= uint64_t(1) << highest(rights))
        std::swap(low[lowest(lefts)], *(high = low + highest(rights)));
    return lefts ? std::min(low + lowest(lefts), high) : high;
}

using Partition = Word *(Word *first, Word *last);

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2,lzcnt"), gnu::flatten]] Word *partition_by_avx2(Word *first, Word *last) {
    return partition<Avx2>(first, last);
}

[[gnu::target("avx512f,bmi,bmi2,lzcnt"), gnu::flatten]] Word *partition_by_avx512(Word *first, Word *last) {
    return partition<Avx512>(first, last);
}
#endif

Partition *best_partition() {
#ifdef __x86_64__
    if (const osm_isa isa = osm_context_isa(threads()); isa != OSM_ISA_SCALAR)
        return isa == OSM_ISA_AVX2 ? partition_by_avx2 : partition_by_avx512;
#endif
    return partition<Portable>;
}

// Words [first, end), which hold the elements of those places in the sorted row.
struct Part {
    int64_t first, end;
    int steps; // that may yet be taken, before a heap sort takes over

    static Part whole(int64_t n) {
        return {0, n, 2 * highest(uint64_t(n) | 1)};
    }
};

// Introsort ends with a stable sort. So equal elements come in the order that its partitions leave them in,
// and a part that holds none needs no more work.
struct Replay {
    Partition *partition;
    int64_t length;
    Word *words;
    uint32_t *ranks; // of each sorted entry

    bool has_ties(const Part &part) const {
        const int64_t low = std::max<int64_t>(part.first - 1, 0), high = std::min(part.end, length - 1);
        return ranks[high] - ranks[low] < high - low;
    }

    // Takes one step. The part becomes its first half, and the second is returned.
    Part split(Part &part) const {
        Word *first = words + part.first, *last = words + part.end;
        int64_t cut = part.first + 1 + (part.end - part.first - 1) / 2;
        if (ranks[part.first] == ranks[part.end - 1]) {
            std::iter_swap(first, first + (last - first) / 2);
            std::reverse(first + 1, last);
        } else {
            cut = partition(first, last) - words;
        }
        return {cut, std::exchange(part.end, cut), --part.steps};
    }

    void sort(Part part) const {
        while (part.end - part.first > longest_stable_row && has_ties(part)) {
            if (part.steps == 0)
                return std::partial_sort(words + part.first, words + part.end, words + part.end, is_before);
            sort(split(part));
        }
    }

    void sort_together(Part whole, int workers) const {
        std::vector<Part> parts = {whole};
        const int64_t most = std::max(whole.end / (4 * workers), shared_work);
        for (;;) {
            const auto small = std::partition(parts.begin(), parts.end(), [&](const Part &each) {
                return each.end - each.first > most && each.steps > 0 && has_ties(each);
            });
            const size_t large = size_t(small - parts.begin()), known = parts.size();
            if (large == 0)
                break;
            parts.resize(known + large);
            share(large > 1 ? workers : 1, int64_t(large),
                  [&](int, int64_t i) { parts[known + size_t(i)] = split(parts[size_t(i)]); });
        }
        share(workers, int64_t(parts.size()), [&](int, int64_t i) { sort(parts[size_t(i)]); });
    }

    // Introselect, for the word at that place. False if it would turn to a heap.
    bool select(int64_t place) const {
        Part part = Part::whole(length);
        while (part.end - part.first > 3) {
            if (part.steps == 0)
                return false;
            if (const Part second = split(part); second.first <= place)
                part = second;
        }
        for (Word *next = words + part.first; next < words + part.end; next++)
            std::rotate(std::upper_bound(words + part.first, next, *next, is_before), next, next + 1);
        return true;
    }

    bool run(Row<int64_t> indices, const uint8_t *repeats, int64_t k, int workers) const {
        if (!std::memchr(repeats, 1, size_t(k > 0 && k < length ? k : length - 1)))
            return true;
        uint32_t rank = ranks[0] = 0;
        for (int64_t place = 1; place < length; place++)
            ranks[place] = rank += !repeats[place - 1];
        share(workers, (length - 1) / shared_work + 1, [&](int, int64_t task) {
            for (int64_t place = task * shared_work, end = std::min(place + shared_work, length); place < end;
                 place++)
                words[indices[place]] = Word(ranks[place]) << 32 | Word(indices[place]);
        });
        if (k > 0 && !select(k - 1))
            return false;
        const Part sorted = Part::whole(k > 0 ? k - 1 : length);
        workers > 1 ? sort_together(sorted, workers) : sort(sorted);

        const int64_t count = k > 0 ? k : length;
        uint32_t *next = ranks; // for each rank, the place of its next element. No rank is above its places
        for (int64_t place = 0, distinct = 0; place < count;
             distinct += place + 1 == length || !repeats[place], place++)
            if (place == 0 || !repeats[place - 1])
                next[distinct] = uint32_t(place);
        const auto last = Word(length - 1); // only a row that changed during its sort could lead beyond that
        for (const Word *word = words; word < words + count; word++)
            indices[int64_t(std::min<Word>(next[std::min(*word >> 32, last)]++, last))] =
                int64_t(std::min(*word & index_mask, last));
        return true;
    }
};

template <typename Number, typename Order>
void select_rows(const osm_tensor &x, const osm_tensor &repeats, const osm_tensor &indices, Order is_better) {
    using Entry = std::pair<Number, int64_t>;
    const auto by_value = [&](const Entry &a, const Entry &b) { return is_better(a.first, b.first); };
    const int64_t length = x.shape[x.rank - 1], k = indices.shape[x.rank - 1], rows = count_of(x) / length;
    const int workers = int(std::min<int64_t>(workers_for(count_of(x) / 4), rows));
    std::vector<Entry> heaps(size_t(workers * (k + 1)));
    share(workers, rows, [&](int worker, int64_t number) {
        if (!std::memchr(static_cast<const char *>(repeats.data) + number * k, 1, size_t(k)))
            return;
        const Row<Number> row(x, number);
        Entry *heap = &heaps[size_t(worker * (k + 1))];
        for (int64_t i = 0; i < k; i++)
            heap[i] = {row[i], i};
        std::make_heap(heap, heap + k, by_value);
        for (int64_t i = k; i < length; i++) {
            if (__builtin_expect(is_better(row[i], heap->first), 0)) {
                heap[k] = {row[i], i};
                std::pop_heap(heap, heap + k + 1, by_value);
            }
        }
        std::sort_heap(heap, heap + k, by_value);
        const Row<int64_t> out(indices, number);
        for (int64_t i = 0; i < k; i++)
            out[i] = heap[i].second;
    });
}

template <typename Number>
void select_as(const osm_tensor &x, bool largest, const osm_tensor &repeats, const osm_tensor &indices) {
    largest ? select_rows<Number>(x, repeats, indices, std::greater<Number>())
            : select_rows<Number>(x, repeats, indices, std::less<Number>());
}

} // namespace

bool reorder_ties(const osm_tensor &indices, const osm_tensor &repeats, int64_t k) {
    const int64_t length = indices.shape[indices.rank - 1], rows = count_of(indices) / length;
    const int workers = workers_for(rows * length);
    const bool shares_rows = rows >= workers && (rows % workers == 0 || rows > 2 * workers);
    const int64_t padded = length + 8, own_words = padded + padded / 2 + 8;
    const Made memory(OSM_INT64, {shares_rows ? workers : 1, own_words});
    if (!memory || length > INT32_MAX)
        return false;
    Partition *const chosen = best_partition();
    const int64_t batch = (shared_work / 4 - 1) / length + 1;
    std::atomic<bool> is_done = true;
    share(shares_rows ? workers : 1, (rows - 1) / batch + 1, [&](int worker, int64_t task) {
        Word *words = static_cast<Word *>(memory.data) + worker * own_words;
        const Replay replay = {chosen, length, words, reinterpret_cast<uint32_t *>(words + padded)};
        for (int64_t row = task * batch; row < std::min((task + 1) * batch, rows); row++)
            if (!replay.run({indices, row}, static_cast<const uint8_t *>(repeats.data) + row * (length - 1),
                            k, shares_rows ? 1 : workers_for(length)))
                is_done = false;
    });
    return is_done;
}

void select_by_heap(const osm_tensor &x, bool largest, const osm_tensor &repeats, const osm_tensor &indices) {
    (x.dtype == OSM_FP32   ? select_as<float>
     : x.dtype == OSM_FP64 ? select_as<double>
                           : select_as<int64_t>)(x, largest, repeats, indices);
}

} // namespace binding::torch
