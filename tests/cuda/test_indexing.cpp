// The index arithmetic at sizes that no test could allocate.
#include <cstdio>
#include <random>

#include "cuda/operand.h"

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
          int64_t{INT32_MAX}, int64_t{INT32_MAX} + 1, of_any_size(31), of_any_size(62)})
        if (by.into(uint64_t(n)) != uint64_t(n / divisor))
            return false;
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
    const Operand operand = Operand::of(view);
    for (const int64_t position : {int64_t{0}, view.count - 1, int64_t(random_bits() % uint64_t(view.count))})
        if (operand.at(position) - view.data != osm_view_offset(&view, position))
            return false;
    return true;
}

} // namespace

int main() {
    int wrong = 0;
    for (int64_t small = 1; small < 5000; small++)
        wrong += !divides_right(small) + !divides_right(1 + of_any_size(40)) + !locates_right();
    for (int bits = 2; bits < 40; bits++)
        for (int64_t near = -1; near <= 1; near++)
            wrong += !divides_right((int64_t{1} << bits) + near);
    std::printf("%d wrong\n", wrong);
    return wrong != 0;
}
