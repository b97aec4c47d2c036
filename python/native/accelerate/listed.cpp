#include "accelerate/listed.h"

#include <algorithm>

namespace binding::torch {
namespace {

constexpr int64_t few_indices = 4096;

// Integer indices on neighbouring axes, as one list of places along one axis.
class Listing {
  public:
    bool take(Tensor *self, const Indices &indices, bool is_written) {
        const auto entries = int(indices.list->content.end - indices.list->content.begin);
        for (int position = 0; position < entries; position++) {
            Tensor *each = index_at(indices, size_t(position));
            axis = count_ == 0 ? position : axis;
            if (each && (count_ == most_tensors || position != axis + count_ || dtype_of(each) != OSM_INT64 ||
                         !describe_ordinary(each, false, given_[count_++])))
                return false;
        }
        return count_ > 0 && broadcast_together(given_, count_, shaped_) && shaped_.rank > 0 &&
               count_of(shaped_) > 0 && gains(count_of(shaped_) >= few_indices, too_small) &&
               describe_filled(self, whole_, is_written) &&
               require(entries <= whole_.rank && whole_.rank - count_ + shaped_.rank <= OSM_MAX_RANK,
                       wrong_call) &&
               std::none_of(given_, given_ + count_,
                            [&](const osm_tensor &each) { return is_written && overlaps(each, whole_); }) &&
               require(merge_axes(x = whole_, axis, count_), other_layout);
    }

    // Of what they pick, with the indices' own axes.
    osm_tensor picked() const {
        osm_tensor layout = x;
        layout.rank += shaped_.rank - 1;
        std::copy_n(shaped_.shape, shaped_.rank, layout.shape + axis);
        std::copy(x.shape + axis + 1, x.shape + x.rank, layout.shape + axis + shaped_.rank);
        row_major(nullptr, 0, layout);
        return layout;
    }

    // Whether PyTorch would lay that out in row-major order.
    bool keeps_order(const osm_tensor &layout) const {
        return require(is_row_major(whole_) && std::all_of(given_, given_ + count_, is_row_major) &&
                           std::count(layout.shape, layout.shape + layout.rank, 1) == 0,
                       other_layout);
    }

    // The same elements, with one axis for the indices'.
    bool flatten(osm_tensor &picked) const {
        return require(merge_axes(picked, axis, shaped_.rank), other_layout);
    }

    // False if an index is out of range.
    bool list() {
        for (int i = 0; i < count_; i++) {
            const int64_t size = whole_.shape[axis + i];
            Made wrapped;
            if (!wrap(given_[i], size, wrapped))
                return false;
            osm_tensor index = wrapped ? wrapped : given_[i];
            broadcast(index, shaped_);
            if (i == 0) {
                places = index;
                held_ = std::move(wrapped);
                continue;
            }
            Made sum(OSM_INT64, shaped_);
            if (!succeeds(osm_add(threads(), &index, &places, integer(size), &sum)))
                return false;
            places = sum;
            held_ = std::move(sum);
        }
        return require(merge_axes(places, 0, places.rank), other_layout);
    }

    int axis = 0;
    osm_tensor x, places;

  private:
    static constexpr int most_tensors = 4;

    // Makes `wrapped` only if some are negative.
    static bool wrap(const osm_tensor &index, int64_t size, Made &wrapped) {
        int64_t ends[2] = {};
        const osm_tensor least = osm_scalar(&ends[0], OSM_INT64), greatest = osm_scalar(&ends[1], OSM_INT64);
        if (!succeeds(osm_amin(threads(), &index, nullptr, 0, false, &least)) ||
            !succeeds(osm_amax(threads(), &index, nullptr, 0, false, &greatest)) ||
            !require(ends[0] >= -size && ends[1] < size, wrong_call))
            return false;
        if (ends[0] >= 0)
            return true;
        const Made is_negative(OSM_BOOL, index);
        wrapped = Made(OSM_INT64, index);
        return succeeds(osm_signbit(threads(), &index, &is_negative)) &&
               succeeds(osm_add(threads(), &index, &is_negative, integer(size), &wrapped));
    }

    int count_ = 0;
    osm_tensor whole_, given_[most_tensors], shaped_;
    Made held_;
};

} // namespace

Owned take_listed(Tensor *self, const Indices &indices) {
    Listing listing;
    if (!listing.take(self, indices, false) || !listing.keeps_order(listing.picked()) || !listing.list())
        return nullptr;
    Made result(listing.picked());
    osm_tensor out = result;
    if (!listing.flatten(out) ||
        !succeeds(osm_index_select(threads(), &listing.x, listing.axis, &listing.places, &out)) ||
        !is_copied_alike(out))
        return nullptr;
    return result;
}

// PyTorch's threads race to add fp32, so its sums of those have no one order.
bool put_listed(Tensor *self, const Indices &indices, Tensor *source, bool accumulates) {
    Listing listing;
    osm_tensor values;
    const osm_tensor &x = listing.x;
    if (!listing.take(self, indices, true) || !describe_ordinary(source, false, values) ||
        !require(values.dtype == x.dtype && !overlaps(x, values) && broadcast(values, listing.picked()),
                 wrong_call) ||
        !is_copied_alike(values) || !listing.flatten(values))
        return false;
    if (accumulates &&
        !(is_summed_alike(x.dtype) && require(x.dtype != OSM_FP32 || thread_count() == 1, other_dtype)))
        return false;
    if (!listing.keeps_order(listing.picked()) ||
        !require(is_row_major(values) || count_of(source) == 1, other_layout) || !listing.list())
        return false;
    return accumulates
               ? fold_in_place(
                     x, values, true,
                     [&] { return osm_index_add(threads(), &x, listing.axis, &listing.places, &values, &x); })
               : succeeds(osm_index_copy(threads(), &x, listing.axis, &listing.places, &values, &x));
}

bool is_summed_alike(osm_dtype dtype) {
    return dtype == OSM_FP32 || dtype == OSM_FP64 ? require(!flushes_denormals(), special_values)
                                                  : require(is_integer(dtype), other_dtype);
}

// A sum with one NaN is that NaN in either order. Whichever is less is read: all the terms beforehand, or
// else the result, with a copy of x to go back to.
bool fold_in_place(const osm_tensor &x, const osm_tensor &source, bool is_sum,
                   const std::function<osm_status()> &fold) {
    if (!is_floating(x.dtype) || count_of(source) < 4 * count_of(x))
        return lacks_nan(source) && (is_sum || lacks_nan(x)) && succeeds(fold());
    const Made saved(x.dtype, x);
    if (!succeeds(osm_copy(threads(), &x, &saved)) || !succeeds(fold()))
        return false;
    return lacks_nan(x) || osm_copy(threads(), &saved, &x) != OSM_OK;
}

} // namespace binding::torch
