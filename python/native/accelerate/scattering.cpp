// Gathering and scattering. PyTorch takes the terms of each place in the order of the indices, as the library
// does.
#include <algorithm>
#include <cstring>

#include "accelerate/listed.h"
#include "accelerate/table.h"
#include "accelerate/ties.h"

namespace binding::torch {
namespace {

const osm_op *const gather_op = osm_op_find("gather");
const osm_op *const index_select_op = osm_op_find("index_select");
const osm_op *const unique_op = osm_op_find("unique");

constexpr int64_t few_elements = 4096;

bool describe_index(Tensor *tensor, osm_tensor &index) {
    return describe_filled(tensor, index) && require(index.dtype == OSM_INT64, other_dtype);
}

// PyTorch has tight loops for single elements.
bool lists_rows(const osm_tensor &index, int64_t axis) {
    for (int each = 0; each < index.rank; each++)
        if (each != axis && index.shape[each] > 1 && index.strides[each] != 0)
            return false;
    return count_of(index) > index.shape[axis];
}

Owned gather(Tensor *self, int64_t dim, Tensor *indices, bool /*has_sparse_gradient*/) {
    osm_tensor x, index;
    if (!is_large(indices, 4 * few_elements) || !describe_filled(self, x) ||
        !describe_index(indices, index) || !find_axis(x, dim) || !require(index.rank == x.rank, wrong_call) ||
        !gains(lists_rows(index, dim) || x.rank == 1))
        return nullptr;
    Made result = compute(gather_op, {&x, &index}, {integer(dim)});
    const bool is_half = x.dtype == OSM_FP16 || x.dtype == OSM_BF16; // which PyTorch moves as fp32
    return result && is_copied_alike(result) && (!is_half || lacks_nan(result)) ? std::move(result) : Owned();
}

// A call that folds a source into self, in place or into a new tensor.
template <bool is_in_place> struct Folding {
    using Result = std::conditional_t<is_in_place, Tensor *, Owned>;

    bool take(Tensor *given, int64_t &dim, Tensor *indices, Tensor *terms) {
        self = given;
        return is_large(terms, few_elements) && describe_filled(self, x, is_in_place) &&
               describe_index(indices, index) && describe_filled(terms, source) && is_summed_alike(x.dtype) &&
               find_axis(x, dim) &&
               require(source.rank == x.rank && !(is_in_place && (overlaps(x, index) || overlaps(x, source))),
                       wrong_call);
    }

    // For long rows PyTorch is at the memory's limit too, and need not look for NaN.
    bool has_short_rows(int64_t axis, int64_t most_bytes) const {
        return gains(count_of(source) / source.shape[axis] * int64_t(osm_dtype_size(x.dtype)) < most_bytes ||
                     count_of(source) < 64 * few_elements);
    }

    // `fold` takes the tensor to write.
    template <typename Fold> Result finish(bool is_sum, Fold fold) {
        if (!is_sum && !(lacks_negative_zero(x) && lacks_negative_zero(source)))
            return nullptr;
        if constexpr (is_in_place) {
            return fold_in_place(x, source, is_sum, [&] { return fold(x); }) ? self : nullptr;
        } else {
            Made out(x.dtype, x);
            return succeeds(fold(out)) && lacks_nan(out) ? std::move(out) : Owned();
        }
    }

    Tensor *self;
    osm_tensor x, index, source;
};

template <bool is_in_place>
auto scatter_reduce(Tensor *self, int64_t dim, Tensor *index, Tensor *source, std::string_view reduce,
                    bool includes_self) -> typename Folding<is_in_place>::Result {
    Folding<is_in_place> call;
    const char *name = reduce == "sum"    ? "sum"
                       : reduce == "amax" ? "amax"
                       : reduce == "amin" ? "amin"
                                          : nullptr;
    if (!name || !call.take(self, dim, index, source) ||
        !require(call.index.rank == call.x.rank, wrong_call) || !gains(lists_rows(call.index, dim)) ||
        !call.has_short_rows(dim, reduce == "sum" ? 2048 : 1024))
        return nullptr;
    return call.finish(reduce == "sum", [&](const osm_tensor &out) {
        return osm_scatter_reduce(threads(), &call.x, dim, &call.index, &call.source, name, includes_self,
                                  &out);
    });
}

template <bool is_in_place>
auto scatter_add(Tensor *self, int64_t dim, Tensor *index, Tensor *source) ->
    typename Folding<is_in_place>::Result {
    return scatter_reduce<is_in_place>(self, dim, index, source, "sum", true);
}

template <bool is_in_place>
auto index_add(Tensor *self, int64_t dim, Tensor *index, Tensor *source, const Scalar &alpha) ->
    typename Folding<is_in_place>::Result {
    Folding<is_in_place> call;
    if (alpha.tag != Scalar::Tag::integer || alpha.integer != 1 || !call.take(self, dim, index, source) ||
        !gains(call.x.rank == 1 ? count_of(call.source) >= 4 * few_elements : dim < call.x.rank - 1) ||
        !call.has_short_rows(dim, 2048))
        return nullptr;
    return call.finish(true, [&](const osm_tensor &out) {
        return osm_index_add(threads(), &call.x, dim, &call.index, &call.source, &out);
    });
}

// Of whole rows.
template <bool is_in_place>
auto scatter(Tensor *self, int64_t dim, Tensor *index, Tensor *source) ->
    typename Folding<is_in_place>::Result {
    Folding<is_in_place> call;
    if (!call.take(self, dim, index, source) || !require(call.index.rank == call.x.rank, wrong_call) ||
        !require(lists_rows(call.index, dim), no_gain) ||
        !std::equal(call.index.shape, call.index.shape + call.x.rank, call.source.shape))
        return nullptr;
    osm_tensor list = osm_vector(call.index.data, OSM_INT64, call.index.shape[dim]);
    list.strides[0] = call.index.strides[dim];
    Made made = is_in_place ? Made() : Made(call.x.dtype, call.x);
    if (!succeeds(
            osm_index_copy(threads(), &call.x, dim, &list, &call.source, is_in_place ? &call.x : &made)))
        return nullptr;
    if constexpr (is_in_place)
        return self;
    else
        return made;
}

Owned embedding_gradient(Tensor *gradient, Tensor *indices, const SymInt &words, const SymInt &padding,
                         bool scales) {
    osm_tensor grad, index;
    if (scales || !is_large(gradient, few_elements) || !describe_filled(gradient, grad) ||
        !describe_index(indices, index) || !is_summed_alike(grad.dtype) ||
        !require(is_floating(grad.dtype) && words.value > 0 && grad.rank == index.rank + 1 &&
                     std::equal(index.shape, index.shape + index.rank, grad.shape),
                 wrong_call) ||
        !require(merge_axes(grad, 0, index.rank) && merge_axes(index, 0, index.rank), other_layout))
        return nullptr;
    Made table(grad.dtype, {words.value, grad.shape[1]});
    const osm_tensor *const inputs[] = {&table, &index};
    const osm_value axis = integer(0);
    if (!table ||
        !succeeds(
            osm_op_backward(threads(), index_select_op, inputs, 2, &axis, 1, nullptr, &grad, 0, &table)) ||
        !lacks_nan(count_of(grad) < count_of(table) ? grad : table))
        return nullptr;
    if (padding.value >= 0 && padding.value < words.value)
        std::memset(narrowed(table, 0, padding.value, 1).data, 0,
                    size_t(grad.shape[1]) * osm_dtype_size(grad.dtype));
    return table;
}

// The position of each entry, in row-major order.
Made positions_of(const osm_tensor &indices, const int64_t *shape) {
    Made positions(OSM_INT64, {1, indices.shape[1]});
    osm_tensor so_far = narrowed(indices, 0, 0, 1);
    bool is_made = indices.shape[0] > 1 || succeeds(osm_copy(threads(), &so_far, &positions));
    for (int64_t axis = 1; is_made && axis < indices.shape[0]; axis++, so_far = positions) {
        const osm_tensor next = narrowed(indices, 0, axis, 1);
        is_made = succeeds(osm_add(threads(), &next, &so_far, integer(shape[axis]), &positions));
    }
    return is_made ? std::move(positions) : Made();
}

// Repeats are added in the order of PyTorch's sort, which is stable only for many. Its results keep the room
// of all the entries.
Owned coalesce(Tensor *self) {
    const Owned listed = indices_of(self), held = values_of(self);
    osm_tensor indices, values;
    if (!describe_index(listed.get(), indices) || !describe_filled(held.get(), values) ||
        !is_summed_alike(values.dtype) || !require(values.shape[0] >= shortest_radix_sort, too_small) ||
        !require(!is_coalesced(self), no_gain))
        return nullptr;
    const Made positions = positions_of(indices, shape_of(self));
    Made groups[5];
    if (!positions ||
        !compute(unique_op, {&positions}, {integer(true), integer(true), integer(false), {}}, groups, 5))
        return nullptr;
    const Made all_indices(OSM_INT64, indices), all_values(values.dtype, values);
    const osm_tensor inverse = osm_vector(groups[2].data, OSM_INT64, values.shape[0]),
                     kept = narrowed(all_indices, 1, 0, groups[0].shape[0]),
                     sums = narrowed(all_values, 0, 0, groups[0].shape[0]);
    osm_value nothing = {OSM_VALUE_REAL, {}};
    nothing.as.real = -0.0; // to which even -0 adds as itself
    if (!succeeds(osm_index_select(threads(), &indices, 1, &groups[1], &kept)) ||
        !succeeds(osm_fill_(threads(), &sums, nothing)) ||
        !succeeds(osm_index_add(threads(), &sums, 0, &inverse, &values, &sums)) || !lacks_nan(sums))
        return nullptr;
    restride(all_indices.tensor.get(), kept);
    restride(all_values.tensor.get(), sums);
    return coalesced({shape_of(self), size_t(indices.shape[0] + values.rank - 1)}, indices.shape[0],
                     all_indices.tensor.get(), all_values.tensor.get(), values.dtype);
}

} // namespace

Table scattering_rows() {
    return {
        row<gather>("gather", "x, 1, listed"),
        row<scatter<false>>("scatter.src", "x, 1, listed, -x"),
        row<scatter<true>>("scatter_.src", "x, 1, listed, -x"),
        row<scatter_add<false>>("scatter_add", "x, 1, listed, -x"),
        row<scatter_add<true>>("scatter_add_", "x, 1, listed, -x"),
        row<scatter_reduce<false>>("scatter_reduce.two", "x, 1, listed, -x, 'amin'"),
        row<scatter_reduce<true>>("scatter_reduce_.two", "x, 1, listed, -x, 'amax', include_self=False"),
        row<index_add<false>>("index_add", "x, 1, index, -x"),
        row<index_add<true>>("index_add_", "x, 1, index, -x"),
        row<embedding_gradient>("embedding_dense_backward", "x[0], index, 5, 3, False"),
        row<coalesce>("_coalesce", "sparse()", "SparseCPU"),
    };
}

} // namespace binding::torch
