// Reductions whose result does not depend on the order of their terms.
#include <algorithm>

#include "accelerate/operands.h"
#include "accelerate/table.h"

namespace binding::torch {
namespace {

const osm_op *const place_ops[] = {osm_op_find("argmin"), osm_op_find("argmax")};
const osm_op *const extreme_ops[] = {osm_op_find("amin"), osm_op_find("amax")};
const osm_op *const truth_ops[] = {osm_op_find("any"), osm_op_find("all")};
const osm_op *const sum_op = osm_op_find("sum");

constexpr int64_t few_terms = 1024, many_terms = 1 << 20;

template <bool greatest> Owned place_of_extreme(Tensor *self, std::optional<int64_t> dim, bool keeps) {
    osm_tensor x;
    if (!is_large(self, few_terms) || !describe_ordered(self, x))
        return nullptr;
    return compute(place_ops[greatest], {&x}, {dim ? integer(*dim) : osm_value{}, integer(keeps)});
}

template <bool greatest> Several<2> extreme_with_place(Tensor *self, int64_t dim, bool keeps) {
    osm_tensor x;
    if (!is_large(self, few_terms) || !describe_ordered(self, x) || !find_axis(x, dim))
        return nullptr;
    Made places = compute(place_ops[greatest], {&x}, {integer(dim), integer(keeps)});
    if (!places)
        return nullptr;
    Made values(x.dtype, places);
    const osm_tensor index = keeps ? places : with_axis(places, dim),
                     out = keeps ? values : with_axis(values, dim);
    if (!succeeds(osm_gather(threads(), &x, dim, &index, &out)))
        return nullptr;
    return {std::move(values), std::move(places)};
}

bool reduces_last_axis(const osm_tensor &x, Integers dims) {
    return std::any_of(dims.items, dims.items + dims.count,
                       [&](int64_t dim) { return dim == -1 || dim == x.rank - 1; });
}

// Along some axes, PyTorch has vector loops for all but short rows.
template <bool greatest> Owned extreme(Tensor *self, Integers dims, bool keeps) {
    osm_tensor x;
    if (!is_large(self, 16 * few_terms) || !describe_ordered(self, x) ||
        !gains(dims.count == 0 ||
               (reduces_last_axis(x, dims) ? x.shape[x.rank - 1] < 16 : count_of(x) >= many_terms)))
        return nullptr;
    Made result = compute(extreme_ops[greatest], {&x}, {axes(dims), integer(keeps)});
    if (result && is_floating(x.dtype) &&
        !(lacks_nan(result) && (count_nonzero(result) == count_of(result) || lacks_negative_zero(x))))
        return nullptr;
    return result;
}

template <bool greatest> Owned extreme_of_all(Tensor *self) {
    return extreme<greatest>(self, {}, false);
}

// The result for uint8 is uint8.
bool describe_truths(Tensor *self, osm_tensor &x) {
    return is_large(self, few_terms) && describe_filled(self, x) &&
           require(x.dtype != OSM_UINT8 && x.dtype <= OSM_FP64, other_dtype) &&
           require(!is_floating(x.dtype) || !flushes_denormals(), special_values);
}

// An empty list reduces no axis here.
template <bool all> Owned truth_over(Tensor *self, std::optional<Integers> dims, bool keeps) {
    osm_tensor x;
    if ((dims && dims->count == 0) || !describe_truths(self, x))
        return nullptr;
    return compute(truth_ops[all], {&x}, {axes(dims.value_or(Integers{})), integer(keeps)});
}

template <bool all> Owned truth_along(Tensor *self, int64_t dim, bool keeps) {
    return truth_over<all>(self, Integers{&dim, 1}, keeps);
}

template <bool all> Owned truth(Tensor *self) {
    return truth_over<all>(self, std::nullopt, false);
}

Owned total_of_truths(const osm_tensor &x) {
    const int64_t found = count_nonzero(x);
    Made total(OSM_INT64, std::initializer_list<int64_t>{});
    if (found < 0 || !total)
        return nullptr;
    *static_cast<int64_t *>(total.data) = found;
    return total;
}

// Over some axes, PyTorch sums a comparison, and both of those are served.
Owned count_of_nonzero(Tensor *self, Integers dims) {
    osm_tensor x;
    return dims.count == 0 && describe_truths(self, x) ? total_of_truths(x) : nullptr;
}

// A sum of floats changes with PyTorch's threads.
Owned sum(Tensor *self, std::optional<Integers> given, bool keeps, std::optional<Code> dtype) {
    osm_tensor x;
    if (!require(dtype_of(self) < OSM_FP16 && (!dtype || *dtype == code_of(OSM_INT64)), other_dtype) ||
        !is_large(self, few_terms) || !describe_filled(self, x))
        return nullptr;
    const Integers dims = given.value_or(Integers{});
    if (x.dtype == OSM_BOOL && dims.count == 0 && !keeps)
        return total_of_truths(x);
    if (!gains(x.dtype != OSM_INT64 && (!reduces_last_axis(x, dims) || count_of(x) >= many_terms)))
        return nullptr;
    return compute(sum_op, {&x}, {axes(dims), integer(keeps)});
}

} // namespace

Table reducing_rows() {
    return {
        row<place_of_extreme<true>>("argmax", "tied, 1"),
        row<place_of_extreme<false>>("argmin", "tied"),
        row<extreme_with_place<true>>("max.dim", "tied, 1"),
        row<extreme_with_place<false>>("min.dim", "tied, 0, True"),
        row<extreme<true>>("amax", "x, [0, 2]"),
        row<extreme<false>>("amin", "x, [1], True"),
        row<extreme_of_all<true>>("max", "x"),
        row<extreme_of_all<false>>("min", "x"),
        row<truth<false>>("any", "mask"),
        row<truth<true>>("all", "mask"),
        row<truth_along<false>>("any.dim", "mask, 1"),
        row<truth_along<true>>("all.dim", "mask, 0"),
        row<truth_over<false>>("any.dims", "mask, [0, 1]"),
        row<truth_over<true>>("all.dims", "mask, None, True"),
        row<count_of_nonzero>("count_nonzero.dim_IntList", "mask, []"),
        row<sum>("sum.dim_IntList", "mask, [1], dtype=torch.int64"),
    };
}

} // namespace binding::torch
