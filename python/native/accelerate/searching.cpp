// Distinct values, and looking values up.
#include "accelerate/operands.h"
#include "accelerate/table.h"

namespace binding::torch {
namespace {

const osm_op *const unique_op = osm_op_find("unique");
const osm_op *const searchsorted_op = osm_op_find("searchsorted");

constexpr int64_t few_elements = 256;

// PyTorch keeps each NaN apart, and whichever zero its sort puts first.
Several<3> find_unique(Tensor *self, osm_value dim, bool inverts, bool counts) {
    osm_tensor x;
    Made found[5];
    if (!is_large(self, few_elements) || !describe_ordered(self, x) || !lacks_nan(x) ||
        !lacks_negative_zero(x) ||
        !compute(unique_op, {&x}, {integer(false), integer(inverts), integer(counts), dim}, found, 5))
        return nullptr;
    return {std::move(found[0]), std::move(found[2]), std::move(found[3])};
}

Several<3> unique(Tensor *self, bool /*sorts*/, bool inverts, bool counts) {
    return find_unique(self, {}, inverts, counts);
}

Several<2> unique_without_counts(Tensor *self, bool /*sorts*/, bool inverts) {
    Several<3> found = find_unique(self, {}, inverts, false);
    return {std::move(found.tensors[0]), std::move(found.tensors[1])};
}

// It gives the inverse and the counts, asked or not, and the counts have room for every row.
Several<3> unique_rows(Tensor *self, int64_t dim, bool /*sorts*/, bool /*inverts*/, bool /*counts*/) {
    Several<3> found = dim == 0 ? find_unique(self, integer(0), true, true) : nullptr;
    osm_tensor counts;
    if (!found || !describe(found.tensors[2].get(), false, counts))
        return nullptr;
    Made roomy(OSM_INT64, {shape_of(self)[0]});
    const osm_tensor front = narrowed(roomy, 0, 0, counts.shape[0]);
    if (!succeeds(osm_copy(threads(), &counts, &front)))
        return nullptr;
    restride(roomy.tensor.get(), front);
    found.tensors[2] = std::move(roomy);
    return found;
}

// PyTorch's one loop is as quick if it has more to give. The values keep the room of all the elements.
Several<3> unique_consecutive(Tensor *self, bool inverts, bool counts, std::optional<int64_t> dim) {
    osm_tensor x;
    if (dim || !require(!inverts && !counts, no_gain) || !is_large(self, 64 * few_elements) ||
        !describe_ordered(self, x) || !require(x.rank == 1, other_layout))
        return nullptr;
    const int64_t length = x.shape[0];
    int64_t found = 0;
    const Made starts(OSM_BOOL, x);
    Made values(x.dtype, x);
    if (!starts)
        return nullptr;
    const osm_tensor these = narrowed(x, 0, 0, length - 1), next = narrowed(x, 0, 1, length - 1),
                     changes = narrowed(starts, 0, 1, length - 1), count = osm_scalar(&found, OSM_INT64);
    *static_cast<bool *>(starts.data) = true;
    if (!succeeds(osm_ne(threads(), &these, &next, &changes)) ||
        !succeeds(osm_masked_select(threads(), &x, &starts, &values, &count)))
        return nullptr;
    restride(values.tensor.get(), narrowed(values, 0, 0, found));
    return {std::move(values), Made(OSM_INT64, {0}), Made(OSM_INT64, {0})};
}

// In a sequence that is not sorted, the places depend on the very steps of the search.
bool is_sorted(const osm_tensor &sequence) {
    const int last = sequence.rank - 1;
    const osm_tensor these = narrowed(sequence, last, 0, sequence.shape[last] - 1),
                     next = narrowed(sequence, last, 1, sequence.shape[last] - 1);
    const Made falls(OSM_BOOL, these);
    return lacks_nan(sequence) && succeeds(osm_gt(threads(), &these, &next, &falls)) &&
           require(count_nonzero(falls) == 0, wrong_call);
}

// PyTorch warns of a tensor that is not contiguous.
Owned search(Tensor *boundaries, Tensor *self, bool gives_int32, bool right, bool has_one_row) {
    osm_tensor sequence, x;
    if (!is_large(self, 4 * few_elements) || !gains(count_of(boundaries) <= 4 * count_of(self)) ||
        !describe_ordered(self, x) || !describe_ordered(boundaries, sequence) ||
        !require(sequence.dtype == x.dtype, other_dtype) ||
        !require(is_row_major(x) && is_row_major(sequence), other_layout) ||
        !require(sequence.rank == 1 || !has_one_row, wrong_call) || !is_sorted(sequence))
        return nullptr;
    Made places = compute(searchsorted_op, {&sequence, &x}, {integer(right)});
    if (!places || !gives_int32)
        return places;
    Made narrow(OSM_INT32, places);
    if (count_of(sequence) >= INT32_MAX || !succeeds(osm_copy(threads(), &places, &narrow)))
        return nullptr;
    return narrow;
}

Owned searchsorted(Tensor *sequence, Tensor *self, bool gives_int32, bool right,
                   std::optional<std::string_view> side, const MaybeTensor &sorter) {
    if (tensor_in(sorter) || (side && *side != "right" && (*side != "left" || right)))
        return nullptr;
    return search(sequence, self, gives_int32, right || side == "right", false);
}

Owned bucketize(Tensor *self, Tensor *boundaries, bool gives_int32, bool right) {
    return search(boundaries, self, gives_int32, right, true);
}

// If they are assumed to be unique and are not, PyTorch's result is whatever its method gives.
Owned isin(Tensor *self, Tensor *members, bool assumes_unique, bool inverts) {
    osm_tensor x, set;
    if (assumes_unique || !is_large(self, few_elements) || !describe_ordered(self, x) ||
        !describe_ordered(members, set) || !require(set.dtype == x.dtype, other_dtype))
        return nullptr;
    Made found(OSM_BOOL, x);
    if (!succeeds(osm_isin(threads(), &x, &set, &found)) ||
        (inverts && !succeeds(osm_logical_not(threads(), &found, &found))))
        return nullptr;
    return found;
}

} // namespace

Table searching_rows() {
    return {
        row<unique>("_unique2", "tied, True, True, True"),
        row<unique_without_counts>("_unique", "tied, True, True"),
        row<unique_rows>("unique_dim", "tied.view(-1, 2), 0"),
        row<unique_consecutive>("unique_consecutive", "tied[0] // 4"),
        row<searchsorted>("searchsorted.Tensor", "x.flatten(), tied, side='right'"),
        row<bucketize>("bucketize.Tensor", "tied, x.flatten(), out_int32=True"),
        row<isin>("isin.Tensor_Tensor", "tied, x, invert=True"),
    };
}

} // namespace binding::torch
