// Selecting and assigning, by masks and by indices.
#include <algorithm>
#include <cmath>

#include "accelerate/calls.h"
#include "accelerate/listed.h"
#include "accelerate/table.h"

namespace binding::torch {
namespace {

const osm_op *const compress_op = osm_op_find("compress");
const osm_op *const index_select_op = osm_op_find("index_select");
const osm_op *const masked_select_op = osm_op_find("masked_select");
const osm_op *const nonzero_op = osm_op_find("nonzero");
const osm_op *const channel_shuffle_op = osm_op_find("channel_shuffle");

// The one tensor among slices, and its axis.
struct OnlyIndex {
    explicit OnlyIndex(const Indices &indices)
        : entries(int(indices.list->content.end - indices.list->content.begin)) {
        for (int position = 0, found = 0; position < entries; position++) {
            if (Tensor *each = index_at(indices, size_t(position))) {
                tensor = found++ == 0 ? each : nullptr;
                axis = position;
            }
        }
    }

    // A mask of bytes is deprecated, with a warning.
    bool is_mask(const osm_tensor &self, const osm_tensor &index) const {
        return index.dtype == OSM_BOOL && index.rank > 0 && entries - 1 + index.rank <= self.rank;
    }

    int entries, axis = 0;
    Tensor *tensor = nullptr;
};

template <typename... Out> Result<Out...> index_by_one(Tensor *self, const Indices &indices, Out... out) {
    const OnlyIndex only(indices);
    osm_tensor index;
    if (!only.tensor || !describe(only.tensor, false, index))
        return nullptr;
    const bool is_list = index.dtype == OSM_INT64 && index.rank == 1 && index.strides[0] == 1;
    ServedCall call(is_list ? index_select_op : compress_op, as_indexed);
    call.set_attribute(only.axis);
    const bool is_served = call.take({self, only.tensor}) && (is_list ? only.entries <= call.inputs[0].rank
                                                                      : only.is_mask(call.inputs[0], index));
    return is_served ? finish(call, out...) : nullptr;
}

Owned index(Tensor *self, const Indices &indices) {
    Owned result = index_by_one(self, indices);
    return result ? std::move(result) : take_listed(self, indices);
}

template <typename... Out> Result<Out...> masked_select(Tensor *self, Tensor *mask, Out... out) {
    ServedCall call(masked_select_op, row_major);
    return call.take({self, mask}) && call.inputs[1].dtype == OSM_BOOL ? finish(call, out...) : nullptr;
}

template <typename... Out> Result<Out...> nonzero(Tensor *self, Out... out) {
    ServedCall call(nonzero_op, as_nonzero);
    return call.take({self}) && (call.inputs[0].dtype < OSM_FP16 || !flushes_denormals())
               ? finish(call, out...)
               : nullptr;
}

// PyTorch's index_select has tight loops for a vector, for single fp32 elements and for long rows. The first
// two have one thread, and large results gain from stores that pass the caches by.
bool stock_is_as_quick(const osm_tensor &self, int64_t dim, int64_t count) {
    const int64_t axis = dim < 0 ? dim + self.rank : dim;
    osm_tensor dense = self;
    if (axis < 0 || axis >= self.rank || self.shape[axis] == 0 || !row_major(nullptr, 0, dense) ||
        !is_same_order(self, dense))
        return false;
    const auto width = double(osm_dtype_size(self.dtype)), row = double(dense.strides[axis]);
    const bool is_tight = row == 1 ? self.rank == 1 || self.dtype == OSM_FP32 : row * width >= 1024;
    const double taken = double(count_of(self)) / double(self.shape[axis]) * double(count);
    return is_tight && (row == 1 && thread_count() > 1 ? taken < 1 << 19 : taken * width < 32 << 20);
}

template <typename... Out> Result<Out...> index_select(Tensor *self, int64_t dim, Tensor *index, Out... out) {
    ServedCall call(index_select_op, row_major);
    call.set_attribute(dim);
    return call.take({self, index}) &&
                   gains(!stock_is_as_quick(call.inputs[0], dim, count_of(call.inputs[1])))
               ? finish(call, out...)
               : nullptr;
}

Owned channel_shuffle(Tensor *self, const SymInt &groups) {
    ServedCall call(channel_shuffle_op, as_shuffled);
    call.set_attribute(groups.value);
    // Without elements, the result is a view.
    return call.take({self}) && count_of(call.inputs[0]) > 0 ? call.result() : nullptr;
}

// For a call that writes to self where mask is true. The library would let self be one with another
// argument, which it cannot even tell of an empty one, and PyTorch may not.
bool describe_masked(Tensor *self, Tensor *mask, osm_tensor &x, osm_tensor &where) {
    return describe_ordinary(self, true, x) && describe_ordinary(mask, false, where) &&
           where.dtype == OSM_BOOL && count_of(x) > 0 && !overlaps(x, where);
}

Tensor *masked_fill(Tensor *self, Tensor *mask, const Scalar &value) {
    osm_tensor x, where;
    if (!describe_masked(self, mask, x, where))
        return nullptr;
    return osm_masked_fill(threads(), &x, &where, fill_value(value, x.dtype), &x) == OSM_OK ? self : nullptr;
}

Tensor *masked_fill_from_tensor(Tensor *self, Tensor *mask, Tensor *value) {
    osm_tensor given;
    if (!describe_ordinary(value, false, given) || given.rank > 0 || given.dtype > OSM_FP64)
        return nullptr;
    const bool is_real = given.dtype >= OSM_FP16;
    Scalar scalar = {is_real ? Scalar::Tag::real : Scalar::Tag::integer, {}};
    const osm_tensor wide =
        is_real ? osm_scalar(&scalar.real, OSM_FP64) : osm_scalar(&scalar.integer, OSM_INT64);
    if (osm_copy(nullptr, &given, &wide) != OSM_OK ||
        (is_real && std::isnan(scalar.real) && given.dtype < OSM_FP32))
        return nullptr;
    return masked_fill(self, mask, scalar);
}

Tensor *masked_scatter(Tensor *self, Tensor *mask, Tensor *source) {
    osm_tensor x, where, values;
    if (!describe_masked(self, mask, x, where) || !describe_ordinary(source, false, values) ||
        !is_copied_alike(values))
        return nullptr;
    return osm_masked_scatter(threads(), &x, &where, &values, &x) == OSM_OK ? self : nullptr;
}

// The shape and dtype of x[mask].
bool describe_selected(const osm_tensor &x, const osm_tensor &mask, int axis, osm_tensor &selected) {
    int64_t length = 0;
    const osm_tensor count = osm_scalar(&length, OSM_INT64);
    if (osm_compress(threads(), &x, &mask, axis, nullptr, &count) != OSM_OK)
        return false;
    selected = x;
    selected.rank += 1 - mask.rank;
    selected.shape[axis] = length;
    std::copy(x.shape + axis + mask.rank, x.shape + x.rank, selected.shape + axis + 1);
    return row_major(nullptr, 0, selected);
}

// Makes `sums` x[mask] + values. False if any is NaN, whose bits would not be PyTorch's.
bool add_selected(const osm_tensor &x, const osm_tensor &mask, int axis, const osm_tensor &values,
                  const osm_tensor &sums) {
    int64_t length = 0;
    double parts[2] = {};
    bool has_nan = false;
    const osm_tensor count = osm_scalar(&length, OSM_INT64), total = osm_scalar(parts, x.dtype),
                     verdict = osm_scalar(&has_nan, OSM_BOOL);
    const osm_value one = {OSM_VALUE_INT, {1}};
    if (osm_compress(threads(), &x, &mask, axis, &sums, &count) != OSM_OK || length != sums.shape[axis] ||
        osm_add(threads(), &sums, &values, one, &sums) != OSM_OK)
        return false;
    return x.dtype < OSM_FP16 ||
           (!flushes_denormals() && osm_sum(threads(), &sums, nullptr, 0, false, &total) == OSM_OK &&
            osm_isnan(threads(), &total, &verdict) == OSM_OK && !has_nan);
}

// x[mask] = values, which have that shape. masked_scatter goes through all of x, and index_copy only through
// the rows that change.
bool put(osm_tensor x, osm_tensor mask, int axis, const osm_tensor &values) {
    if (x.rank == mask.rank && count_of(values) >= count_of(x) / 64)
        return osm_masked_scatter(threads(), &x, &mask, &values, &x) == OSM_OK;
    int64_t length = 0;
    const int64_t shape[] = {values.shape[axis], 1};
    const osm_tensor count = osm_scalar(&length, OSM_INT64);
    osm_tensor rows = osm_dense(nullptr, OSM_INT64, 2, shape);
    if (!merge_axes(x, axis, mask.rank) || !merge_axes(mask, 0, mask.rank))
        return false;
    const Owned listed = allocate(rows);
    if (!listed || osm_nonzero(threads(), &mask, &rows, &count) != OSM_OK || length != shape[0])
        return false;
    rows.rank = 1;
    return osm_index_copy(threads(), &x, axis, &rows, &values, &x) == OSM_OK;
}

Tensor *index_put(Tensor *self, const Indices &indices, Tensor *source, bool accumulates,
                  bool /*is_unsafe*/) {
    const OnlyIndex only(indices);
    osm_tensor x, mask, values, selected;
    if (!only.tensor || dtype_of(only.tensor) != OSM_BOOL)
        return put_listed(self, indices, source, accumulates) ? self : nullptr;
    if (!describe_masked(self, only.tensor, x, mask) || !only.is_mask(x, mask) ||
        !describe_ordinary(source, false, values) || !is_copied_alike(values) || values.dtype != x.dtype)
        return nullptr;
    if (!accumulates && count_of(values) == 1) // PyTorch makes that a masked_fill_
        return decline(no_gain);
    if (overlaps(x, values) || !describe_selected(x, mask, only.axis, selected) ||
        !broadcast(values, selected))
        return nullptr;
    const Owned sums = accumulates ? allocate(selected) : nullptr;
    if (accumulates && !(sums && add_selected(x, mask, only.axis, values, selected)))
        return nullptr;
    return put(x, mask, only.axis, accumulates ? selected : values) ? self : nullptr;
}

} // namespace

Table selecting_rows() {
    return {
        row<index>("index.Tensor", "x, [None, rows]"),
        row<index_by_one<Tensor *>>("index.Tensor_out", "x, [mask], out=x.new_empty(0)"),
        row<index_put>("_index_put_impl_", "x, [None, rows], -x[0, 0], True"),
        row<masked_select<>>("masked_select", "x, mask"),
        row<masked_select<Tensor *>>("masked_select.out", "x, mask, out=x.new_empty(0)"),
        row<nonzero<>>("nonzero", "mask"),
        row<nonzero<Tensor *>>("nonzero.out", "mask, out=index.new_empty(0)"),
        row<masked_scatter>("masked_scatter_", "x, mask, -x"),
        row<masked_fill>("masked_fill_.Scalar", "x, mask, 0.5"),
        row<masked_fill_from_tensor>("masked_fill_.Tensor", "x, mask, -x[0, 0, 0]"),
        row<index_select<>>("index_select", "x, 1, index"),
        row<index_select<Tensor *>>("index_select.out", "x, 1, index, out=x.new_empty(0)"),
        row<channel_shuffle>("channel_shuffle", "x, 2"),
    };
}

} // namespace binding::torch
