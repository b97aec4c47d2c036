// The index arithmetic at sizes that no test could allocate.
#include <algorithm>
#include <cstdio>
#include <random>
#include <utility>
#include <vector>

#include <sys/mman.h>

#include "cuda/bitmap.h"

using namespace osm_cuda;

namespace {

std::mt19937_64 random_bits(1); // NOLINT(cert-msc51-cpp): the same on every run

int64_t of_any_size(int most_bits) {
    return int64_t(random_bits() >> (64 - 1 - random_bits() % uint64_t(most_bits)));
}

bool divides_right(int64_t divisor) {
    const Divisor by = Divisor::by(divisor);
    const int64_t last_multiple = INT32_MAX / divisor * divisor;
    for (const int64_t n :
         {int64_t{0}, divisor - 1, divisor, last_multiple - (last_multiple > 0), last_multiple,
          int64_t{INT32_MAX}, int64_t{INT32_MAX} + 1, INT64_MAX / divisor * divisor - 1, int64_t{INT64_MAX},
          of_any_size(31), of_any_size(62)}) {
        const bool is_short = n <= INT32_MAX && divisor <= INT32_MAX;
        if (by.into(uint64_t(n)) != uint64_t(n / divisor) ||
            (is_short && by.into(uint32_t(n)) != n / divisor))
            return false;
    }
    return true;
}

bool locates_right() {
    osm_view view = {};
    view.width = 4;
    view.count = 1;
    for (view.rank = 0; view.rank < OSM_MAX_VIEW_RANK && view.count < int64_t{1} << 30; view.rank++) {
        view.count *= view.shape[view.rank] = 1 + of_any_size(view.rank % 3 == 0 ? 20 : 3);
        view.strides[view.rank] = (view.rank % 2 == 0 ? 4 : -4) * of_any_size(20);
    }
    view.data = reinterpret_cast<char *>(uintptr_t{1} << 50); // NOLINT(performance-no-int-to-ptr): never read
    const Positions<3> positions = {0, view.count - 1, int64_t(random_bits() % uint64_t(view.count))};
    const auto places = Operand::of(view).locate(positions);
    for (int i = 0; i < 3; i++)
        if (places[i] - view.data != osm_view_offset(&view, positions[i]))
            return false;
    return true;
}

using Visits = std::vector<std::pair<int64_t, int64_t>>;

struct Record {
    Visits *visits;

    template <int Size>
    void operator()(const Positions<Size> &entries, const Positions<Size> &positions) const {
        for (int i = 0; i < Size; i++)
            visits->emplace_back(entries[i], positions[i]);
    }
};

// All but the first 5 positions are selected. Only the tiles around `boundary` exist, and run: the entries
// must go on across it, and stop at `room`.
bool selects_across(int64_t boundary, int64_t room) {
    constexpr int64_t skipped = 5;
    const int64_t tiles = boundary / tile_positions + 2, first = tiles - 3;
    const auto bytes = size_t(tiles) * tile_positions / 8;
    void *words =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (words == MAP_FAILED)
        return false;
    std::vector<int64_t> ends;
    for (int64_t tile = 1; tile <= tiles; tile++)
        ends.push_back(tile * tile_positions - skipped);
    const Bitmap bitmap = {0, tiles * tile_positions, tiles, static_cast<uint32_t *>(words), ends.data()};
    std::fill_n(bitmap.words + first * block_threads, 3 * block_threads, UINT32_MAX);

    Visits visits, expected;
    for (int64_t tile = first; tile < tiles; tile++)
        run_block(tile, EachSelected<Record>{bitmap, room, {&visits}});
    munmap(words, bytes);
    std::sort(visits.begin(), visits.end());
    visits.erase(std::unique(visits.begin(), visits.end()), visits.end());
    for (int64_t entry = ends[size_t(first - 1)]; entry < std::min(room, ends.back()); entry++)
        expected.emplace_back(entry, entry + skipped);
    return visits == expected;
}

} // namespace

int main() {
    int wrong = 0;
    for (int64_t small = 1; small < 5000; small++)
        wrong += !divides_right(small) + !divides_right(1 + of_any_size(40)) + !locates_right();
    for (int bits = 2; bits < 63; bits++)
        for (int64_t near = -1; near <= 1; near++)
            wrong += !divides_right((int64_t{1} << bits) + near);
    for (const int64_t boundary : {int64_t{1} << 31, int64_t{1} << 32})
        for (const int64_t room :
             {int64_t{0}, int64_t{9}, boundary - 1, boundary, boundary + 1, 2 * boundary})
            wrong += !selects_across(boundary, room);
    std::printf("%d wrong\n", wrong);
    return wrong != 0;
}
