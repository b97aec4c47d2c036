// Sorting and ranking, with PyTorch's order among equal values.
#include <algorithm>

#include "accelerate/operands.h"
#include "accelerate/table.h"
#include "accelerate/ties.h"

namespace binding::torch {
namespace {

const osm_op *const topk_op = osm_op_find("topk");
const osm_op *const sum_op = osm_op_find("sum");
const osm_op *const kthvalue_op = osm_op_find("kthvalue");

constexpr int64_t few_elements = 256;

// topk keeps a heap if the row is at least so many times k.
constexpr int64_t heap_ratio = 64;

struct Ranked {
    Made values, indices;

    operator Several<2>() && { // NOLINT(google-explicit-constructor)
        return {std::move(values), std::move(indices)};
    }
};

bool rank(const osm_op *op, const osm_tensor &x, std::initializer_list<osm_value> attributes,
          Ranked &ranked) {
    Made results[2];
    const bool has_run = compute(op, {&x}, attributes, results, 2);
    ranked = {std::move(results[0]), std::move(results[1])};
    return has_run;
}

osm_tensor with_last(osm_tensor x, int64_t axis) {
    std::rotate(x.shape + axis, x.shape + axis + 1, x.shape + x.rank);
    std::rotate(x.strides + axis, x.strides + axis + 1, x.strides + x.rank);
    return x;
}

// Whether each of the sorted values but the last equals the next, with their axis last. False if any is NaN.
Made find_repeats(const osm_tensor &values, int64_t axis) {
    const osm_tensor rows = with_last(values, axis);
    const int last = rows.rank - 1;
    const osm_tensor these = narrowed(rows, last, 0, rows.shape[last] - 1),
                     next = narrowed(rows, last, 1, rows.shape[last] - 1);
    Made repeats(OSM_BOOL, these);
    if (!lacks_nan(narrowed(rows, last, 0, 1)) || !lacks_nan(narrowed(rows, last, rows.shape[last] - 1, 1)) ||
        !succeeds(osm_eq(threads(), &these, &next, &repeats)))
        repeats.tensor.reset();
    return repeats;
}

bool take_values(const osm_tensor &x, int64_t axis, const Ranked &ranked) {
    return succeeds(osm_gather(threads(), &x, axis, &ranked.indices, &ranked.values));
}

// How PyTorch orders ties is its C++ library's affair, so each way is tried against it once for each dtype.
// `agrees` gets that many tied elements.
template <typename Trial> bool passes_trial(osm_dtype dtype, int64_t count, Trial agrees) {
    enum State : char {
        untried,
        failed,
        passed
    };
    static std::atomic<State> states[OSM_FP64 + 1];
    thread_local bool is_trying;
    if (states[dtype] == untried && !std::exchange(is_trying, true)) {
        const std::unique_ptr<bool, void (*)(bool *)> ends(&is_trying, [](bool *flag) { *flag = false; });
        const Made drawn(OSM_UINT8, {count}), x(dtype, {count});
        uint32_t state = 1;
        for (int64_t i = 0; drawn && i < count; i++)
            static_cast<uint8_t *>(drawn.data)[i] = uint8_t((state = state * 1664525 + 1013904223) >> 26);
        if (osm_copy(threads(), &drawn, &x) == OSM_OK)
            states[dtype] = agrees(x.tensor.get()) ? passed : failed;
    }
    return require(is_trying || states[dtype] == passed, open_ties);
}

template <auto serve, typename... Arguments> bool has_stock_indices(Arguments... arguments) {
    const Several<2> ours = serve(arguments...), theirs = Entries<serve>::stock(arguments...);
    osm_tensor a, b;
    return ours && describe(ours.tensors[1].get(), false, a) && describe(theirs.tensors[1].get(), false, b) &&
           std::equal(static_cast<int64_t *>(a.data), static_cast<int64_t *>(a.data) + count_of(a),
                      static_cast<int64_t *>(b.data));
}

Several<2> sort(Tensor *self, std::optional<bool> stable, int64_t dim, bool descending) {
    osm_tensor x;
    if (!is_large(self, stable == true ? few_elements : 8 * few_elements) || !describe_ordered(self, x) ||
        !find_axis(x, dim) || !require(stable.has_value(), wrong_call) ||
        !require(x.strides[dim] != 0, other_layout))
        return nullptr;
    const bool is_by_radix =
        x.rank == 1 && is_integer(x.dtype) && !descending && x.shape[0] >= shortest_radix_sort;
    const auto trial = [](Tensor *tied) {
        return has_stock_indices<sort>(tied, std::optional(false), int64_t(0), false);
    };
    if (!*stable &&
        !(is_by_radix ? passes_trial(x.dtype, shortest_radix_sort, [&](Tensor *tied) { return trial(tied); })
                      : passes_trial(x.dtype, 8 * few_elements, trial)))
        return nullptr;
    osm_tensor values = x;
    lay_out_preserving(x, values);
    osm_tensor indices = values;
    indices.dtype = OSM_INT64;
    Ranked sorted = {Made(values), Made(indices)};
    if (!succeeds(osm_sort(threads(), &x, dim, descending, &sorted.values, &sorted.indices)))
        return nullptr;
    if (*stable || is_by_radix || x.shape[dim] <= longest_stable_row)
        return sorted;
    const Made repeats = find_repeats(sorted.values, dim);
    if (!repeats || !require(reorder_ties(with_last(sorted.indices, dim), repeats, 0), open_ties) ||
        !(lacks_negative_zero(x) || take_values(x, dim, sorted)))
        return nullptr;
    return sorted;
}

bool break_ties_by_heap(const osm_tensor &x, int64_t axis, bool largest, const osm_tensor &repeats,
                        const osm_tensor &indices) {
    const osm_dtype dtype = is_integer(x.dtype) ? OSM_INT64 : x.dtype == OSM_FP64 ? OSM_FP64 : OSM_FP32;
    const Made widened = dtype == x.dtype ? Made() : Made(dtype, x);
    if ((!largest && !lacks_nan(x)) || (dtype != x.dtype && !succeeds(osm_copy(threads(), &x, &widened))))
        return false;
    select_by_heap(with_last(widened ? widened : x, axis), largest, repeats, with_last(indices, axis));
    return true;
}

bool break_ties_by_selection(const osm_tensor &x, int64_t axis, bool largest, const osm_tensor &indices) {
    if (!gains(count_of(x) >= 256 * few_elements || indices.shape[axis] >= x.shape[axis] / 8, open_ties))
        return false;
    const Made values(x.dtype, x), order(OSM_INT64, x);
    if (!succeeds(osm_sort(threads(), &x, axis, largest, &values, &order)))
        return false;
    const int64_t k = indices.shape[axis];
    const Made repeats = find_repeats(values, axis);
    const osm_tensor first = narrowed(order, axis, 0, k);
    return repeats && require(reorder_ties(with_last(order, axis), repeats, k), open_ties) &&
           succeeds(osm_copy(threads(), &first, &indices));
}

// If the best k + 1 are distinct, every method agrees. Among thousands of floats they hardly ever are.
Several<2> topk(Tensor *self, int64_t k, int64_t dim, bool largest, bool is_sorted) {
    osm_tensor x;
    if (!is_sorted || !is_large(self, 64 * few_elements) || !describe_ordered(self, x) ||
        !find_axis(x, dim) || !require(k > 0 && k <= x.shape[dim] && x.shape[dim] > 1, wrong_call))
        return nullptr;
    const bool is_by_heap = k <= x.shape[dim] / heap_ratio;
    const osm_tensor shaped = narrowed(x, dim, 0, k);
    Ranked top = {Made(x.dtype, shaped), Made(OSM_INT64, shaped)};
    Made repeats;
    if (Ranked best; is_by_heap || k < 4096 || x.dtype == OSM_FP64) {
        if (!rank(topk_op, x, {integer(std::min(k + 1, x.shape[dim])), integer(dim), integer(largest)}, best))
            return nullptr;
        const osm_tensor values = narrowed(best.values, dim, 0, k),
                         indices = narrowed(best.indices, dim, 0, k);
        repeats = find_repeats(best.values, dim);
        if (!repeats || !succeeds(osm_copy(threads(), &indices, &top.indices)))
            return nullptr;
        if (count_nonzero(repeats) == 0)
            return succeeds(osm_copy(threads(), &values, &top.values)) ? Several<2>(std::move(top)) : nullptr;
    }
    const auto trial = [](Tensor *tied) {
        return has_stock_indices<topk>(tied, int64_t(10), int64_t(0), true, true) &&
               has_stock_indices<topk>(tied, int64_t(3000), int64_t(0), false, true);
    };
    if (!passes_trial(x.dtype, 64 * few_elements, trial) ||
        !(is_by_heap ? break_ties_by_heap(x, dim, largest, repeats, top.indices)
                     : break_ties_by_selection(x, dim, largest, top.indices)) ||
        !take_values(x, dim, top))
        return nullptr;
    return top;
}

// PyTorch's selection leaves no pattern among equal values, which integers and halves mostly have.
Several<2> kthvalue(Tensor *self, const SymInt &k, int64_t dim, bool keeps) {
    osm_tensor x;
    Ranked found;
    if (!is_large(self, 16 * few_elements) || !describe_ordered(self, x) ||
        !gains(x.dtype >= OSM_FP32, open_ties) || !find_axis(x, dim) || !lacks_nan(x) ||
        !rank(kthvalue_op, x, {integer(k.value), integer(dim), integer(keeps)}, found))
        return nullptr;
    const osm_tensor values = keeps ? found.values : with_axis(found.values, dim);
    const Made equals(OSM_BOOL, x);
    if (!succeeds(osm_eq(threads(), &x, &values, &equals)) ||
        !require(count_nonzero(equals) == count_of(values), open_ties))
        return nullptr;
    return found;
}

// Here PyTorch orders equal values by their indices. It misreads an axis whose stride is 0.
Several<2> median_along(Tensor *self, int64_t dim, bool keeps) {
    osm_tensor x;
    Ranked found;
    if (!is_large(self, 4 * few_elements) || !describe_ordered(self, x) || !find_axis(x, dim) ||
        !require(x.strides[dim] != 0, other_layout) || !lacks_nan(x) ||
        !rank(kthvalue_op, x, {integer((x.shape[dim] + 1) / 2), integer(dim), integer(keeps)}, found))
        return nullptr;
    return found;
}

// Of a row that is all NaN, PyTorch's index follows no pattern.
Several<2> median_of_numbers(Tensor *self, int64_t dim, bool keeps) {
    osm_tensor x;
    if (!is_large(self, 64 * few_elements) || !describe_ordered(self, x) || !find_axis(x, dim) ||
        !require(x.strides[dim] != 0, other_layout))
        return nullptr;
    const Made is_number(OSM_BOOL, x), order(OSM_INT64, x);
    if (!succeeds(osm_eq(threads(), &x, &x, &is_number)))
        return nullptr;
    const Made ranks = compute(sum_op, {&is_number}, {axes({&dim, 1}), integer(keeps)});
    if (!ranks || !require(count_nonzero(ranks) == count_of(ranks), special_values))
        return nullptr;
    int64_t *first = static_cast<int64_t *>(ranks.data);
    std::transform(first, first + count_of(ranks), first, [](int64_t numbers) { return (numbers - 1) / 2; });
    Ranked found = {Made(x.dtype, ranks), Made(OSM_INT64, ranks)};
    const auto kept = [&](const osm_tensor &each) { return keeps ? each : with_axis(each, dim); };
    const osm_tensor places = kept(ranks), values = kept(found.values), indices = kept(found.indices);
    if (!succeeds(osm_argsort(threads(), &x, dim, false, &order)) ||
        !succeeds(osm_gather(threads(), &order, dim, &places, &indices)) ||
        !succeeds(osm_gather(threads(), &x, dim, &indices, &values)))
        return nullptr;
    return found;
}

Owned median(Tensor *self) {
    osm_tensor x;
    Ranked found;
    if (!is_large(self, 16 * few_elements) || !describe_ordered(self, x) ||
        !require(x.rank == 1 || is_dense(x), other_layout) || !lacks_nan(x))
        return nullptr;
    const osm_tensor flat = x.rank == 1 ? x : osm_vector(x.data, x.dtype, count_of(x));
    if (!rank(kthvalue_op, flat, {integer((flat.shape[0] + 1) / 2), integer(0), integer(false)}, found) ||
        !(count_nonzero(found.values) == 1 || lacks_negative_zero(x)))
        return nullptr;
    return std::move(found.values);
}

} // namespace

Table ordering_rows() {
    return {
        row<sort>("sort.stable", "tied, stable=False, descending=True"),
        row<topk>("topk", "tied, 20"),
        row<kthvalue>("kthvalue", "x, 2"),
        row<median_along>("median.dim", "tied, 1"),
        row<median_of_numbers>("nanmedian.dim", "tied.where(tied > 2, torch.nan), 1"),
        row<median>("median", "x"),
    };
}

} // namespace binding::torch
