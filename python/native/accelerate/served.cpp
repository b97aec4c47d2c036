#include "accelerate/served.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "accelerate/calls.h"
#include "base/threads.h"

namespace binding::torch {
namespace {

const osm_op *const compress_op = osm_op_find("compress");
const osm_op *const index_select_op = osm_op_find("index_select");
const osm_op *const masked_select_op = osm_op_find("masked_select");
const osm_op *const nonzero_op = osm_op_find("nonzero");
const osm_op *const channel_shuffle_op = osm_op_find("channel_shuffle");
const osm_op *const comparison_ops[] = {osm_op_find("eq"), osm_op_find("ne"), osm_op_find("lt"),
                                        osm_op_find("le"), osm_op_find("gt"), osm_op_find("ge")};
const osm_op *const root_ops[] = {osm_op_find("sqrt"), osm_op_find("rsqrt")};

// An operator's functional and `out` forms are one template, in which Out is nothing or a Tensor *.
Owned finish(ServedCall &call) {
    return call.result();
}
Tensor *finish(ServedCall &call, Tensor *out) {
    return call.into(out);
}
template <typename... Out> using Result = std::conditional_t<sizeof...(Out) == 0, Owned, Tensor *>;

// The one tensor among slices, and its axis.
struct OnlyIndex {
    explicit OnlyIndex(const Indices &indices)
        : entries(int(indices.list->items.end - indices.list->items.begin)) {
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

template <typename... Out> Result<Out...> index(Tensor *self, const Indices &indices, Out... out) {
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

// PyTorch's index_select has tight loops for a vector, for single fp32 elements and for long rows. Huge pages
// still gain on a result that malloc maps afresh.
bool stock_is_as_quick(const osm_tensor &self, int64_t dim, int64_t count) {
    const int64_t axis = dim < 0 ? dim + self.rank : dim;
    osm_tensor dense = self;
    if (axis < 0 || axis >= self.rank || self.shape[axis] == 0 || !row_major(nullptr, 0, dense) ||
        !is_same_order(self, dense))
        return false;
    const auto width = double(osm_dtype_size(self.dtype)), row = double(dense.strides[axis]);
    const bool is_tight = row == 1 ? self.rank == 1 || self.dtype == OSM_FP32 : row * width >= 1024;
    return is_tight && double(count_of(self)) / double(self.shape[axis]) * double(count) * width < 32 << 20;
}

template <typename... Out> Result<Out...> index_select(Tensor *self, int64_t dim, Tensor *index, Out... out) {
    ServedCall call(index_select_op, row_major);
    call.set_attribute(dim);
    return call.take({self, index}) && !stock_is_as_quick(call.inputs[0], dim, count_of(call.inputs[1]))
               ? finish(call, out...)
               : nullptr;
}

Owned channel_shuffle(Tensor *self, const SymInt &groups) {
    ServedCall call(channel_shuffle_op, as_shuffled);
    call.set_attribute(groups.value);
    // Without elements, the result is a view.
    return call.take({self}) && count_of(call.inputs[0]) > 0 ? call.result() : nullptr;
}

// Most masks are made by one.
template <int which> Owned comparison(Tensor *self, const Scalar &other) {
    ServedCall call(comparison_ops[which], as_beside_number);
    return call.take({self}) && call.take_number(other) ? call.result() : nullptr;
}

template <int which, typename... Out> Result<Out...> root(Tensor *self, Out... out) {
    ServedCall call(root_ops[which], as_elementwise);
    const bool is_real =
        call.take({self}) && call.inputs[0].dtype >= OSM_FP16 && call.inputs[0].dtype <= OSM_FP64;
    return is_real && !flushes_denormals() ? finish(call, out...) : nullptr;
}

template <int which> Tensor *root_in_place(Tensor *self) {
    return root<which>(self, self);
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
    return osm_masked_fill(context(true), &x, &where, fill_value(value, x.dtype), &x) == OSM_OK ? self
                                                                                                : nullptr;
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
    return osm_masked_scatter(context(true), &x, &where, &values, &x) == OSM_OK ? self : nullptr;
}

// Gives `values` the shape of `like`, if it broadcasts to that.
bool broadcast(osm_tensor &values, const osm_tensor &like) {
    const int added = like.rank - values.rank;
    if (added < 0)
        return false;
    for (int axis = like.rank - 1; axis >= 0; axis--) {
        const int64_t size = axis < added ? 1 : values.shape[axis - added];
        if (size != 1 && size != like.shape[axis])
            return false;
        values.strides[axis] = size == 1 ? 0 : values.strides[axis - added];
        values.shape[axis] = like.shape[axis];
    }
    values.rank = like.rank;
    return true;
}

// The shape and dtype of x[mask].
bool describe_selected(const osm_tensor &x, const osm_tensor &mask, int axis, osm_tensor &selected) {
    int64_t length = 0;
    const osm_tensor count = osm_scalar(&length, OSM_INT64);
    if (osm_compress(context(true), &x, &mask, axis, nullptr, &count) != OSM_OK)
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
    const osm_context *threads = context(true);
    if (osm_compress(threads, &x, &mask, axis, &sums, &count) != OSM_OK || length != sums.shape[axis] ||
        osm_add(threads, &sums, &values, one, &sums) != OSM_OK)
        return false;
    return x.dtype < OSM_FP16 ||
           (!flushes_denormals() && osm_sum(threads, &sums, nullptr, 0, false, &total) == OSM_OK &&
            osm_isnan(threads, &total, &verdict) == OSM_OK && !has_nan);
}

// Makes `count` axes from `first` on one, if their strides allow that.
bool merge_axes(osm_tensor &tensor, int first, int count) {
    int64_t size = 1, stride = 1;
    for (int axis = first + count - 1; axis >= first; size *= tensor.shape[axis--]) {
        if (size == 1)
            stride = tensor.strides[axis];
        else if (tensor.shape[axis] != 1 && tensor.strides[axis] != stride * size)
            return false;
    }
    std::copy(tensor.shape + first + count, tensor.shape + tensor.rank, tensor.shape + first + 1);
    std::copy(tensor.strides + first + count, tensor.strides + tensor.rank, tensor.strides + first + 1);
    tensor.shape[first] = size;
    tensor.strides[first] = stride;
    tensor.rank -= count - 1;
    return true;
}

// x[mask] = values, which have that shape. masked_scatter goes through all of x, and index_copy only through
// the rows that change.
bool put(osm_tensor x, osm_tensor mask, int axis, const osm_tensor &values) {
    const osm_context *threads = context(true);
    if (x.rank == mask.rank && count_of(values) >= count_of(x) / 64)
        return osm_masked_scatter(threads, &x, &mask, &values, &x) == OSM_OK;
    int64_t length = 0;
    const int64_t shape[] = {values.shape[axis], 1};
    const osm_tensor count = osm_scalar(&length, OSM_INT64);
    osm_tensor rows = osm_dense(nullptr, OSM_INT64, 2, shape);
    if (!merge_axes(x, axis, mask.rank) || !merge_axes(mask, 0, mask.rank))
        return false;
    const Owned listed = allocate(rows);
    if (!listed || osm_nonzero(threads, &mask, &rows, &count) != OSM_OK || length != shape[0])
        return false;
    rows.rank = 1;
    return osm_index_copy(threads, &x, axis, &rows, &values, &x) == OSM_OK;
}

Tensor *index_put(Tensor *self, const Indices &indices, Tensor *source, bool accumulates,
                  bool /*is_unsafe*/) {
    const OnlyIndex only(indices);
    osm_tensor x, mask, values, selected;
    if (!only.tensor || !describe_masked(self, only.tensor, x, mask) || !only.is_mask(x, mask) ||
        !describe_ordinary(source, false, values) || !is_copied_alike(values) || values.dtype != x.dtype)
        return nullptr;
    if (!accumulates && count_of(values) == 1) // PyTorch makes that a masked_fill_
        return nullptr;
    if (overlaps(x, values) || !describe_selected(x, mask, only.axis, selected) ||
        !broadcast(values, selected))
        return nullptr;
    const Owned sums = accumulates ? allocate(selected) : nullptr;
    if (accumulates && !(sums && add_selected(x, mask, only.axis, values, selected)))
        return nullptr;
    return put(x, mask, only.axis, accumulates ? selected : values) ? self : nullptr;
}

// Leaves only. A kernel for an operator that PyTorch composes of others would lose its gradient.
const std::vector<Override *> &overrides(bool are_roots) {
    static const std::vector<Override *> exact = {
        Entries<index<>>::named("index.Tensor"),
        Entries<index<Tensor *>>::named("index.Tensor_out"),
        Entries<index_put>::named("_index_put_impl_"),
        Entries<masked_select<>>::named("masked_select"),
        Entries<masked_select<Tensor *>>::named("masked_select.out"),
        Entries<nonzero<>>::named("nonzero"),
        Entries<nonzero<Tensor *>>::named("nonzero.out"),
        Entries<masked_scatter>::named("masked_scatter_"),
        Entries<masked_fill>::named("masked_fill_.Scalar"),
        Entries<masked_fill_from_tensor>::named("masked_fill_.Tensor"),
        Entries<index_select<>>::named("index_select"),
        Entries<index_select<Tensor *>>::named("index_select.out"),
        Entries<channel_shuffle>::named("channel_shuffle"),
        Entries<comparison<0>>::named("eq.Scalar"),
        Entries<comparison<1>>::named("ne.Scalar"),
        Entries<comparison<2>>::named("lt.Scalar"),
        Entries<comparison<3>>::named("le.Scalar"),
        Entries<comparison<4>>::named("gt.Scalar"),
        Entries<comparison<5>>::named("ge.Scalar"),
    };
    static const std::vector<Override *> roots = {
        Entries<root<0>>::named("sqrt"),
        Entries<root<0, Tensor *>>::named("sqrt.out"),
        Entries<root_in_place<0>>::named("sqrt_"),
        Entries<root<1>>::named("rsqrt"),
        Entries<root<1, Tensor *>>::named("rsqrt.out"),
        Entries<root_in_place<1>>::named("rsqrt_"),
    };
    return are_roots ? roots : exact;
}

void serve(bool serves_exact, bool serves_roots) {
    if (!notice_torch() || !load_dispatcher())
        throw std::runtime_error("this build of PyTorch lacks a function that opsmith.accelerate needs");
    for (const bool are_roots : {false, true})
        for (Override *each : overrides(are_roots))
            (are_roots ? serves_roots : serves_exact) ? each->turn_on() : each->turn_off();
}

nb::dict served_calls() {
    nb::dict calls;
    for (const bool are_roots : {false, true})
        for (const Override *each : overrides(are_roots))
            calls[nb::str("aten::") + nb::str(each->name)] = each->served.load();
    return calls;
}

} // namespace

void define_serving(nb::module_ &module) {
    module.def("serve", serve);
    module.def("served_calls", served_calls);
}

} // namespace binding::torch
