// A view as a kernel sees it: from positions to addresses, and elements as bits.
#ifndef OSM_CUDA_OPERAND_H
#define OSM_CUDA_OPERAND_H

#include <initializer_list>

#include "cuda/divisor.h"

namespace osm_cuda {

template <int Bytes> struct alignas(Bytes) Bits {
    using Word = std::conditional_t<Bytes == 1, uint8_t, std::conditional_t<Bytes == 2, uint16_t, uint32_t>>;

    Word words[Bytes / sizeof(Word)];

    OSM_ON_DEVICE char *bytes() {
        return reinterpret_cast<char *>(words);
    }

    OSM_ON_DEVICE const char *bytes() const {
        return reinterpret_cast<const char *>(words);
    }
};

using Element = Bits<OSM_MAX_WIDTH>;

// In place of a width that is known only at run time. Such values are held as Elements, extended by zeros.
constexpr int any_width = 0;

template <int Width> using Value = Bits<Width == any_width ? OSM_MAX_WIDTH : Width>;

// Memory is slow to answer, so a thread loads several values before it uses any.
template <typename Item, int Size> struct Batch {
    Item items[Size];

    OSM_ON_DEVICE Item &operator[](int i) {
        return items[i];
    }

    OSM_ON_DEVICE const Item &operator[](int i) const {
        return items[i];
    }
};

template <int Size> using Positions = Batch<int64_t, Size>;

// base + i for a thread's next indices i, from `first` on. Those that would reach `end` repeat the first, so
// no access needs a guard: the thread only stores one of its own results again.
template <int Size> OSM_ON_DEVICE Positions<Size> batch_from(int64_t base, int first, int end) {
    Positions<Size> positions;
    OSM_UNROLL
    for (int i = 0; i < Size; i++)
        positions[i] = base + (first + i * block_threads < end ? first + i * block_threads : first);
    return positions;
}

// Whether each row along the last axis starts at a multiple of `bytes`.
inline bool rows_are_aligned(const osm_view &view, int bytes) {
    auto bits = int64_t(reinterpret_cast<uintptr_t>(view.data));
    for (int axis = 0; axis < view.rank - 1; axis++)
        bits |= view.strides[axis];
    return bits % bytes == 0;
}

// Whether `lanes` neighbours along the last axis can be had with one access.
inline bool can_group(const osm_view &view, int lanes) {
    const int64_t stride = view.strides[view.rank - 1];
    return view.is_constant || (stride == 0 && rows_are_aligned(view, view.width)) ||
           (stride == view.width && rows_are_aligned(view, lanes * view.width));
}

// The columns [first, end) along the last axis.
inline osm_view columns_of(osm_view view, int64_t first, int64_t end) {
    const int last = view.rank - 1;
    view.data += first * view.strides[last];
    view.count = view.count / view.shape[last] * (end - first);
    view.shape[last] = end - first;
    return view;
}

struct Operand {
    char *data; // null for a constant
    int width, rank;
    bool is_long;    // whether positions need 64 bits
    bool is_aligned; // a complex element need only be aligned like its parts
    bool repeats;    // whether the lanes of a group are all one element
    Element constant;
    Divisor sizes[OSM_MAX_VIEW_RANK];
    // An axis's stride, less the span of the next one, modulo 2^64. So an offset needs no remainders.
    uint64_t steps[OSM_MAX_VIEW_RANK];

    // The view must not be empty. With several lanes, which can_group must allow, positions count whole
    // groups.
    static Operand of(osm_view view, int lanes = 1) {
        Operand made = {view.is_constant ? nullptr : view.data, view.width};
        if (lanes > 1) {
            const int last = view.rank - 1;
            view = columns_of(view, 0, view.shape[last] / lanes);
            view.strides[last] *= lanes;
            made.repeats = view.strides[last] == 0;
        }
        osm_view *const views[] = {&view};
        osm_views_merge(views, 1);
        made.rank = view.rank;
        made.is_long = view.count > INT32_MAX;
        made.is_aligned = reinterpret_cast<uintptr_t>(view.data) % uintptr_t(view.width) == 0;
        uint64_t span = 0;
        for (int axis = view.rank - 1; axis >= 0; axis--) {
            made.sizes[axis] = Divisor::by(view.shape[axis]);
            made.steps[axis] = uint64_t(view.strides[axis]) - span;
            span = uint64_t(view.strides[axis]) * uint64_t(view.shape[axis]);
        }
        for (int at = 0; view.is_constant && at < OSM_MAX_WIDTH; at += view.width)
            std::memcpy(reinterpret_cast<char *>(&made.constant) + at, view.data, size_t(view.width));
        return made;
    }

    bool is_flat() const {
        return data && is_aligned && rank == 1 && steps[0] == uint64_t(width);
    }

    template <int Size> OSM_ON_DEVICE Batch<char *, Size> locate(const Positions<Size> &positions) const {
        if (rank > 1)
            return is_long ? locate_as<uint64_t>(positions) : locate_as<uint32_t>(positions);
        Batch<char *, Size> places;
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            places[i] = data + positions[i] * int64_t(steps[0]);
        return places;
    }

    template <int Width, int Lanes = 1, int Size>
    OSM_ON_DEVICE Batch<Value<Width * Lanes>, Size> load(const Positions<Size> &positions) const {
        if (data)
            return read<Width, Lanes>(locate(positions));
        Batch<Value<Width * Lanes>, Size> values = {};
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            memcpy(&values[i], &constant, sizeof values[i]);
        return values;
    }

    template <int Width, int Lanes = 1, int Size>
    OSM_ON_DEVICE void store(const Positions<Size> &positions,
                             const Batch<Value<Width * Lanes>, Size> &values) const {
        write<Width, Lanes>(locate(positions), values);
    }

    template <int Width, int Lanes = 1, int Size>
    OSM_ON_DEVICE Batch<Value<Width * Lanes>, Size> read(const Batch<char *, Size> &places) const {
        Batch<Value<Width * Lanes>, Size> values = {};
        in_pieces<Width, Lanes>([&](auto piece, int at, int from) {
            OSM_UNROLL
            for (int i = 0; i < Size; i++) {
                piece = *reinterpret_cast<const decltype(piece) *>(places[i] + from);
                memcpy(values[i].bytes() + at, &piece, sizeof piece);
            }
        });
        return values;
    }

    template <int Width, int Lanes = 1, int Size>
    OSM_ON_DEVICE void write(const Batch<char *, Size> &places,
                             const Batch<Value<Width * Lanes>, Size> &values) const {
        in_pieces<Width, Lanes>([&](auto piece, int at, int to) {
            OSM_UNROLL
            for (int i = 0; i < Size; i++) {
                memcpy(&piece, values[i].bytes() + at, sizeof piece);
                *reinterpret_cast<decltype(piece) *>(places[i] + to) = piece;
            }
        });
    }

  private:
    template <typename Index, int Size>
    OSM_ON_DEVICE Batch<char *, Size> locate_as(const Positions<Size> &positions) const {
        Batch<Index, Size> quotients;
        Batch<uint64_t, Size> offsets;
        OSM_UNROLL
        for (int i = 0; i < Size; i++) {
            quotients[i] = Index(positions[i]);
            offsets[i] = quotients[i] * steps[rank - 1];
        }
        OSM_NO_UNROLL
        for (int axis = rank - 1; axis > 0; axis--) {
            OSM_UNROLL
            for (int i = 0; i < Size; i++) {
                quotients[i] = sizes[axis].into(quotients[i]);
                offsets[i] += quotients[i] * steps[axis - 1];
            }
        }
        Batch<char *, Size> places;
        OSM_UNROLL
        for (int i = 0; i < Size; i++)
            places[i] = data + int64_t(offsets[i]);
        return places;
    }

    // Calls move(piece, its offset in the value, its offset in memory) for each access that a value takes.
    template <int Width, int Lanes, typename Move> OSM_ON_DEVICE void in_pieces(Move move) const {
        if constexpr (Width == any_width) {
            switch (width) {
            case 1: return in_pieces<1, 1>(move);
            case 2: return in_pieces<2, 1>(move);
            case 4: return in_pieces<4, 1>(move);
            case 8: return in_pieces<8, 1>(move);
            default: return in_pieces<16, 1>(move);
            }
        } else {
            if constexpr (Lanes > 1) {
                if (repeats) {
                    OSM_UNROLL
                    for (int lane = 0; lane < Lanes; lane++)
                        move(Bits<Width>{}, lane * Width, 0);
                    return;
                }
            } else if constexpr (Width >= 8) {
                if (!is_aligned) {
                    move(Bits<Width / 2>{}, 0, 0);
                    move(Bits<Width / 2>{}, Width / 2, Width / 2);
                    return;
                }
            }
            move(Bits<Width * Lanes>{}, 0, 0);
        }
    }
};

// Joins neighbouring elements into wider ones, as far as both merged views allow.
inline void widen(osm_view *a, osm_view *b, int widest = OSM_MAX_WIDTH) {
    const int last = a->rank - 1;
    const auto can_double = [&](const osm_view *view) {
        return view->strides[last] == view->width && rows_are_aligned(*view, 2 * view->width);
    };
    while (a->width < widest && a->shape[last] % 2 == 0 && can_double(a) && can_double(b)) {
        for (osm_view *view : {a, b}) {
            *view = columns_of(*view, 0, view->shape[last] / 2);
            view->strides[last] = view->width *= 2;
        }
    }
}

} // namespace osm_cuda

#endif
