// A view as a kernel sees it: from a position to an address, and elements as bits.
#ifndef OSM_CUDA_OPERAND_H
#define OSM_CUDA_OPERAND_H

#include "cuda/support.h"

namespace osm_cuda {

template <int Bytes> struct alignas(Bytes) Bits { char bytes[Bytes]; };

using Element = Bits<OSM_MAX_WIDTH>;

// Rare and long. Inlined into CUB's unrolled loops, it would take minutes to compile.
OSM_ANYWHERE_APART uint64_t divide_long(uint64_t dividend, uint64_t divisor) {
    return dividend / divisor; // NOLINT(clang-analyzer-core.DivideZero): no operand is empty
}

// Division by a constant. A GPU has no divider, so a dividend below 2^31 takes a multiplication instead.
struct Divisor {
    uint64_t value;
    uint32_t multiplier, shift;

    static Divisor by(int64_t divisor) {
        Divisor made = {uint64_t(divisor), 0, 31}; // as for 2^31 or more, which gives 0 for any such dividend
        if (divisor >> 31 != 0)
            return made;
        for (made.shift = 0; (int64_t{1} << made.shift) < divisor;)
            made.shift++;
        made.multiplier = uint32_t((((uint64_t{1} << made.shift) - made.value) << 32) / made.value + 1);
        return made;
    }

    OSM_ANYWHERE uint64_t into(uint64_t dividend) const {
        if (dividend >> 31 != 0)
            return divide_long(dividend, value);
        return (uint32_t(uint64_t(uint32_t(dividend)) * multiplier >> 32) + uint32_t(dividend)) >> shift;
    }
};

// A complex element is aligned only like its parts.
template <int Bytes> OSM_ANYWHERE void move_bits(const char *src, char *dst) {
    if constexpr (Bytes >= 8) {
        if ((reinterpret_cast<uintptr_t>(src) | reinterpret_cast<uintptr_t>(dst)) % Bytes != 0) {
            move_bits<Bytes / 2>(src, dst);
            move_bits<Bytes / 2>(src + Bytes / 2, dst + Bytes / 2);
            return;
        }
    }
    *reinterpret_cast<Bits<Bytes> *>(dst) = *reinterpret_cast<const Bits<Bytes> *>(src);
}

OSM_ANYWHERE void move_element(const char *src, char *dst, int width) {
    switch (width) {
    case 1: move_bits<1>(src, dst); break;
    case 2: move_bits<2>(src, dst); break;
    case 4: move_bits<4>(src, dst); break;
    case 8: move_bits<8>(src, dst); break;
    default: move_bits<16>(src, dst); break;
    }
}

struct Operand {
    char *data; // null for a constant
    int width, rank;
    Divisor sizes[OSM_MAX_VIEW_RANK];
    int64_t strides[OSM_MAX_VIEW_RANK];
    Element constant;

    // Merges its own copy of the view, which must not be empty.
    static Operand of(osm_view view) {
        osm_view *const views[] = {&view};
        osm_views_merge(views, 1);
        Operand made = {view.is_constant ? nullptr : view.data, view.width, view.rank};
        for (int axis = 0; axis < view.rank; axis++) {
            made.sizes[axis] = Divisor::by(view.shape[axis]);
            made.strides[axis] = view.strides[axis];
        }
        if (view.is_constant)
            std::memcpy(made.constant.bytes, view.data, size_t(view.width));
        return made;
    }

    bool is_flat_and_aligned(int alignment) const {
        return data && rank == 1 && strides[0] == width &&
               reinterpret_cast<uintptr_t>(data) % uintptr_t(alignment) == 0;
    }

    OSM_ANYWHERE char *at(int64_t position) const {
        int64_t offset = 0;

#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        for (int axis = rank - 1; axis > 0; axis--) {
            const auto outer = int64_t(sizes[axis].into(uint64_t(position)));
            offset += (position - outer * int64_t(sizes[axis].value)) * strides[axis];
            position = outer;
        }
        return data + offset + position * strides[0];
    }

    OSM_ANYWHERE Element load(int64_t position) const {
        Element element = constant;
        if (data)
            move_element(at(position), element.bytes, width);
        return element;
    }

    OSM_ANYWHERE void store(int64_t position, const Element &element) const {
        move_element(element.bytes, at(position), width);
    }
};

} // namespace osm_cuda

#endif
