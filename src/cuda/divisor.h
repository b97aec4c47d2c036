// Division by a constant, as a multiplication, since a GPU has no divider.
#ifndef OSM_CUDA_DIVISOR_H
#define OSM_CUDA_DIVISOR_H

#include "cuda/support.h"

namespace osm_cuda {

// For a dividend whose top bit is clear. One of 32 bits takes a third of the instructions.
struct Divisor {
    uint64_t multiplier;
    uint32_t shift;

    static Divisor by(int64_t divisor) {
        const auto value = uint64_t(divisor);
        uint32_t shift = 0;
        while (uint64_t{1} << shift < value)
            shift++;
        return {uint64_t((__uint128_t((uint64_t{1} << shift) - value) << 64) / value), shift};
    }

    // The divisor must be below 2^31 as well.
    OSM_ON_DEVICE uint32_t into(uint32_t dividend) const {
        return (uint32_t(uint64_t(dividend) * (uint32_t(multiplier >> 32) + 1) >> 32) + dividend) >> shift;
    }

    OSM_ON_DEVICE uint64_t into(uint64_t dividend) const {
        return (uint64_t(__uint128_t(dividend) * (multiplier + 1) >> 64) + dividend) >> shift;
    }
};

} // namespace osm_cuda

#endif
