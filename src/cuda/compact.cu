// The compact engine: one pass of selection, whose count stays on the device.
#include "kernels/range_test.h"
#include "platform.h"

namespace osm_cuda {
namespace {

struct Passes {
    Operand mask;
    osm_predicate predicate;
    osm_dtype dtype;

    OSM_ANYWHERE bool operator()(int64_t position) const {
        return osm_is_in_range(mask.load(position).bytes, &predicate, dtype) != predicate.negate;
    }
};

// In general the positions are what is selected, and only the elements that are kept are ever read.
struct Position {
    OSM_ANYWHERE int64_t operator()(int64_t position) const {
        return position;
    }
};

struct Fetch {
    Operand src, values, positions;
    int64_t value_room, position_room;
    bool is_reversed; // for expanding: the values go to their positions in src

    OSM_ANYWHERE void operator()(int64_t entry, int64_t position) const {
        Element number = {};
        memcpy(number.bytes, &position, sizeof position);
        if (entry < value_room)
            (is_reversed ? src : values)
                .store(is_reversed ? position : entry,
                       (is_reversed ? values : src).load(is_reversed ? entry : position));
        if (entry < position_room)
            positions.store(entry, number);
    }
};

// Flat values under a flat mask of bytes are selected themselves.
template <typename Value, typename Read = Value> struct Load {
    const Value *src;

    OSM_ANYWHERE Read operator()(int64_t position) const {
        return Read(src[position]);
    }
};

template <typename Value> struct Store {
    Value *dst;
    int64_t room;

    OSM_ANYWHERE void operator()(int64_t entry, Value value) const {
        if (entry < room)
            dst[entry] = value;
    }
};

// Stores the count, and pads what the selection left of the values.
struct Finish {
    const int64_t *total; // null if it is `known`
    int64_t known;
    char *count;
    int count_width;
    Operand values, padding;
    int64_t padded_room;

    OSM_ANYWHERE void operator()(int64_t index) const {
        const int64_t selected = total ? *total : known;
        Element number = {};
        memcpy(number.bytes, &selected, sizeof selected);
        if (index == 0 && count)
            move_element(number.bytes, count, count_width);
        if (index >= selected && index < padded_room)
            values.store(index, padding.constant);
    }
};

int64_t room_in(const osm_view *view) {
    return view ? view->count : 0;
}

Operand operand_or_none(const osm_view *view) {
    return room_in(view) > 0 ? Operand::of(*view) : Operand{};
}

template <typename Value>
osm_status select_flat(Queue &queue, int64_t count, const Fetch &fetch, const Operand &mask,
                       const int64_t **total) {
    return queue.select(count, Load<Value>{reinterpret_cast<const Value *>(fetch.src.data)},
                        Load<uint8_t, bool>{reinterpret_cast<const uint8_t *>(mask.data)},
                        Store<Value>{reinterpret_cast<Value *>(fetch.values.data), fetch.value_room}, total);
}

osm_status select(Queue &queue, int64_t count, const Fetch &fetch, const Passes &test,
                  const int64_t **total) {
    const int width = fetch.src.width;
    const bool tests_bytes_for_zero = test.mask.width == 1 && test.predicate.negate &&
                                      test.predicate.integer.low == 0 && test.predicate.integer.span == 0;
    const bool is_flat = tests_bytes_for_zero && test.mask.is_flat_and_aligned(1) &&
                         fetch.position_room == 0 && !fetch.is_reversed &&
                         fetch.src.is_flat_and_aligned(width) && fetch.values.is_flat_and_aligned(width);
    switch (is_flat ? width : 0) {
    case 1: return select_flat<uint8_t>(queue, count, fetch, test.mask, total);
    case 2: return select_flat<uint16_t>(queue, count, fetch, test.mask, total);
    case 4: return select_flat<uint32_t>(queue, count, fetch, test.mask, total);
    case 8: return select_flat<uint64_t>(queue, count, fetch, test.mask, total);
    default: return queue.select(count, Position{}, test, fetch, total);
    }
}

// What scan leaves for emit, in the room that the CPU has for its bits.
struct Remembered {
    osm_view mask;
    osm_predicate predicate;
};

static_assert(sizeof(Remembered) <= sizeof(osm_selection::small_bits));

Remembered recall(const osm_selection *selection) {
    Remembered remembered;
    std::memcpy(&remembered, selection->small_bits, sizeof remembered);
    return remembered;
}

} // namespace

osm_status select_into(const osm_context *context, osm_view *src, osm_view *mask,
                       const osm_predicate *predicate, const osm_buffers *buffers) {
    const osm_tensor *count = buffers->count;
    const Fetch fetch = {operand_or_none(src), operand_or_none(buffers->values),
                         operand_or_none(buffers->positions), room_in(buffers->values),
                         room_in(buffers->positions)};
    Finish finish = {nullptr,
                     0,
                     count ? static_cast<char *>(count->data) : nullptr,
                     count ? osm_width(count->dtype) : 0,
                     fetch.values,
                     operand_or_none(buffers->padding),
                     room_in(buffers->padding)};
    Queue queue(context, mask->device);
    return queue.run([&] {
        if (mask->count > 0)
            OSM_CUDA_TRY(select(queue, mask->count, fetch, {Operand::of(*mask), *predicate, mask->dtype},
                                &finish.total));
        return count || finish.padded_room > 0 ? queue.for_each(osm_max(finish.padded_room, 1), finish)
                                               : OSM_OK;
    });
}

// For an output that is yet to be allocated, the host must wait for the count. emit then reads the mask
// again, and if that has changed meanwhile, still writes no more than was counted.
osm_status scan(const osm_context *context, osm_view *, osm_view *mask, const osm_predicate *predicate, int,
                osm_selection *selection) {
    const Remembered remembered = {*mask, *predicate};
    std::memcpy(selection->small_bits, &remembered, sizeof remembered);
    selection->count = 0;
    if (mask->count == 0)
        return OSM_OK;
    Queue queue(context, mask->device);
    return queue.run([&] {
        const Passes test = {Operand::of(*mask), *predicate, mask->dtype};
        const int64_t *total = nullptr;
        OSM_CUDA_TRY(
            select(queue, mask->count, Fetch{test.mask, test.mask}, test, &total)); // with room for nothing
        return queue.read_now(total, &selection->count);
    });
}

osm_status emit(const osm_context *context, const osm_selection *selection, osm_view *src, osm_view *values,
                osm_view *positions) {
    Remembered remembered = recall(selection);
    const osm_buffers buffers = {values, positions};
    return selection->count > 0 ? select_into(context, src, &remembered.mask, &remembered.predicate, &buffers)
                                : OSM_OK;
}

osm_status expand(const osm_context *context, const osm_selection *selection, osm_view *packed,
                  osm_view *fallback, osm_view *dst) {
    const Fetch spread = {operand_or_none(dst), operand_or_none(packed), {}, selection->count, 0, true};
    const Remembered remembered = recall(selection);
    if (dst->count > 0 && dst->data == remembered.mask.data) // which is about to be read again
        return refuse_uncovered();
    if (fallback->data != dst->data)
        OSM_CUDA_TRY(copy(context, fallback, dst));
    if (selection->count == 0)
        return OSM_OK;
    Queue queue(context, dst->device);
    const int64_t *total = nullptr;
    return queue.run([&] {
        return select(queue, remembered.mask.count, spread,
                      {Operand::of(remembered.mask), remembered.predicate, remembered.mask.dtype}, &total);
    });
}

osm_status store_count(const osm_context *context, int64_t count, const osm_tensor *tensor) {
    Queue queue(context, tensor->device.index);
    return queue.run([&] {
        return queue.for_each(
            1, Finish{nullptr, count, static_cast<char *>(tensor->data), osm_width(tensor->dtype)});
    });
}

} // namespace osm_cuda
