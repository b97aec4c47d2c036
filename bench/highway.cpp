// masked_select by Highway, on the best target that the CPU has. CompressStore compresses straight to memory,
// which is very slow on some CPUs, so Compress followed by a store is timed too.
#define HWY_WANT_AVX3_DL // or 8- and 16-bit lanes would go without VBMI2
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "highway.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace peer::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// n is a multiple of the vector length, and out has a vector to spare.
template <typename T, bool in_register>
size_t select_as(const void *values, const uint8_t *mask, size_t n, void *out) {
    const hn::ScalableTag<T> lanes;
    const hn::Rebind<uint8_t, decltype(lanes)> bytes;
    const hn::Rebind<uint32_t, decltype(lanes)> words;
    size_t count = 0;
    for (size_t i = 0; i < n; i += hn::Lanes(lanes)) {
        hn::Vec<decltype(lanes)> flags;
        if constexpr (sizeof(T) == 1)
            flags = hn::LoadU(bytes, mask + i);
        else if constexpr (sizeof(T) == 8)
            flags = hn::PromoteTo(lanes, hn::PromoteTo(words, hn::LoadU(bytes, mask + i)));
        else
            flags = hn::PromoteTo(lanes, hn::LoadU(bytes, mask + i));
        const auto kept = hn::Ne(flags, hn::Zero(lanes));
        const auto loaded = hn::LoadU(lanes, static_cast<const T *>(values) + i);
        if constexpr (in_register) {
            hn::StoreU(hn::Compress(loaded, kept), lanes, static_cast<T *>(out) + count);
            count += hn::CountTrue(lanes, kept);
        } else {
            count += hn::CompressStore(loaded, kept, lanes, static_cast<T *>(out) + count);
        }
    }
    return count;
}

template <bool in_register>
size_t select_by_width(const void *values, const uint8_t *mask, size_t n, size_t width, void *out) {
    switch (width) {
    case 1: return select_as<uint8_t, in_register>(values, mask, n, out);
    case 2: return select_as<uint16_t, in_register>(values, mask, n, out);
    case 4: return select_as<uint32_t, in_register>(values, mask, n, out);
    default: return select_as<uint64_t, in_register>(values, mask, n, out);
    }
}

size_t select_any(bool in_register, const void *values, const uint8_t *mask, size_t n, size_t width,
                  void *out) {
    return (in_register ? select_by_width<true> : select_by_width<false>)(values, mask, n, width, out);
}

} // namespace peer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peer {
HWY_EXPORT(select_any);

extern "C" size_t highway_compress_store(const void *values, const uint8_t *mask, size_t n, size_t width,
                                         void *out) {
    return HWY_DYNAMIC_DISPATCH(select_any)(false, values, mask, n, width, out);
}

extern "C" size_t highway_compress(const void *values, const uint8_t *mask, size_t n, size_t width,
                                   void *out) {
    return HWY_DYNAMIC_DISPATCH(select_any)(true, values, mask, n, width, out);
}

} // namespace peer
#endif
