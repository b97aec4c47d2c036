#include "accelerate/strides.h"

#include <algorithm>
#include <initializer_list>

namespace binding::torch {
namespace {

struct Order {
    int axes[OSM_MAX_RANK]; // the innermost first
};

Order rows_outermost(int rank) {
    Order order;
    for (int place = 0; place < rank; place++)
        order.axes[place] = rank - 1 - place;
    return order;
}

Order channels_innermost(int rank) {
    Order order = rows_outermost(rank);
    std::rotate(order.axes, order.axes + rank - 2, order.axes + rank - 1);
    return order;
}

// An axis without entries counts as `least` of them.
void lay_out(osm_tensor &tensor, const Order &order, int64_t least = 1) {
    int64_t stride = 1;
    for (int place = 0; place < tensor.rank; place++) {
        tensor.strides[order.axes[place]] = stride;
        stride *= std::max(tensor.shape[order.axes[place]], least);
    }
}

// Whether `result`, when laid out in that order, is like x.
bool follows(const osm_tensor &x, const Order &order, osm_tensor &result) {
    lay_out(result, order);
    return is_same_order(x, result);
}

// Positive if axis a belongs outside axis b. The first operand that can tell decides.
int compare_axes(std::initializer_list<const int64_t *> operands, const int64_t *shape, int a, int b) {
    for (const int64_t *strides : operands) {
        if (strides[a] == 0 || strides[b] == 0)
            continue;
        if (strides[a] != strides[b])
            return strides[a] > strides[b] ? 1 : -1;
        if (shape[a] > shape[b])
            return 1;
    }
    return 0;
}

// As TensorIterator does. Its comparison is no total order, so the very steps of its insertion sort matter.
void lay_out_like(std::initializer_list<const int64_t *> operands, osm_tensor &result) {
    const Order usual = rows_outermost(result.rank);
    Order order = usual;
    for (int next = 1; next < result.rank; next++) {
        for (int moving = next, inner = next - 1; inner >= 0; inner--) {
            const int verdict = compare_axes(operands, result.shape, order.axes[inner], order.axes[moving]);
            if (verdict < 0)
                break;
            if (verdict > 0) {
                std::swap(order.axes[inner], order.axes[moving]);
                moving = inner;
            }
        }
    }
    lay_out(result, order, std::equal(order.axes, order.axes + result.rank, usual.axes) ? 1 : 0);
}

} // namespace

bool is_same_order(const osm_tensor &a, const osm_tensor &b) {
    bool is_same = true;
    for (int axis = 0; axis < a.rank; axis++) {
        if (a.shape[axis] == 0)
            return true;
        is_same &= a.shape[axis] == 1 || a.strides[axis] == b.strides[axis];
    }
    return is_same;
}

bool row_major(const osm_tensor * /*inputs*/, int /*axis*/, osm_tensor &result) {
    lay_out(result, rows_outermost(result.rank));
    return true;
}

bool as_nonzero(const osm_tensor * /*inputs*/, int /*axis*/, osm_tensor &result) {
    result.strides[0] = 1;
    result.strides[1] = result.shape[0];
    return true;
}

// PyTorch iterates over self, held still along the indexed axis, and over a list of indices along that axis.
bool as_indexed(const osm_tensor *inputs, int axis, osm_tensor &result) {
    const osm_tensor &self = inputs[0];
    const int64_t length = result.shape[axis];
    int64_t held[OSM_MAX_RANK], listed[OSM_MAX_RANK];
    bool is_only_axis = true;
    for (int each = 0; each < result.rank; each++) {
        held[each] = each == axis ? 0 : self.strides[each < axis ? each : each + self.rank - result.rank];
        const bool is_broadcast = each != axis && result.shape[each] != 1;
        listed[each] = is_broadcast ? 0 : each < axis ? std::max<int64_t>(length, 1) : 1;
        is_only_axis &= !is_broadcast;
    }
    if (is_only_axis && length <= 1)
        return row_major(inputs, axis, result);
    lay_out_like({held, listed}, result);
    return true;
}

bool is_row_major(const osm_tensor &tensor) {
    osm_tensor packed = tensor;
    return follows(tensor, rows_outermost(tensor.rank), packed);
}

bool is_dense(const osm_tensor &tensor) {
    Order order = rows_outermost(tensor.rank);
    std::sort(order.axes, order.axes + tensor.rank,
              [&](int a, int b) { return tensor.strides[a] < tensor.strides[b]; });
    osm_tensor packed = tensor;
    return follows(tensor, order, packed);
}

void lay_out_preserving(const osm_tensor &self, osm_tensor &result) {
    if (is_dense(self))
        std::copy_n(self.strides, self.rank, result.strides);
    else
        lay_out_like({self.strides}, result);
}

void lay_out_iterated(const osm_tensor *inputs, int count, osm_tensor &result) {
    const int rank = result.rank;
    const auto all = [&](auto holds) { return std::all_of(inputs, inputs + count, holds); };
    const auto all_follow = [&](const Order &order) {
        return all([&](const osm_tensor &each) { return follows(each, order, result); });
    };
    if (all([&](const osm_tensor &each) {
            return std::equal(each.shape, each.shape + each.rank, result.shape, result.shape + rank);
        })) {
        if (all_follow(rows_outermost(rank)) || (rank == 4 && all_follow(channels_innermost(rank))))
            return;
        std::copy_n(inputs[0].strides, rank, result.strides);
        if (is_dense(result) && all([&](const osm_tensor &each) {
                return std::equal(each.strides, each.strides + rank, result.strides);
            }))
            return;
    }
    int64_t strides[3][OSM_MAX_RANK] = {};
    for (int i = 0; i < count; i++)
        for (int own = 0, axis = rank - inputs[i].rank; axis < rank; own++, axis++)
            strides[i][axis] = inputs[i].shape[own] == result.shape[axis] ? inputs[i].strides[own] : 0;
    lay_out_like({strides[0], strides[1], strides[2]}, result);
}

bool as_elementwise(const osm_tensor *inputs, int /*axis*/, osm_tensor &result) {
    lay_out_iterated(inputs, 1, result);
    return true;
}

bool as_beside_number(const osm_tensor *inputs, int /*axis*/, osm_tensor &result) {
    lay_out_like({inputs[0].strides}, result);
    return true;
}

// PyTorch guesses a memory format from the strides. Only the clear cases are told here.
bool as_shuffled(const osm_tensor *inputs, int axis, osm_tensor &result) {
    const osm_tensor &self = inputs[0];
    if (self.rank > 5 || self.rank < 4 || self.strides[self.rank - 1] < self.strides[1])
        return row_major(inputs, axis, result);
    lay_out(result, channels_innermost(self.rank));
    return self.shape[1] > 1 && std::equal(self.strides, self.strides + self.rank, result.strides);
}

} // namespace binding::torch
