// What served functions are made of. Whatever fails here has noted its reason for declining.
#ifndef OSM_PYTHON_TORCH_OPERANDS_H
#define OSM_PYTHON_TORCH_OPERANDS_H

#include <initializer_list>

#include "accelerate/dispatcher.h"
#include "accelerate/strides.h"

namespace binding::torch {

// For checks of results, which must reach every route with small calls.
inline std::atomic<bool> serves_without_gain;

inline bool gains(bool does, Outcome otherwise = no_gain) {
    return require(does || serves_without_gain.load(std::memory_order_relaxed), otherwise);
}

inline bool is_large(Tensor *tensor, int64_t least) {
    return gains(count_of(tensor) >= least, too_small);
}

inline bool succeeds(osm_status status) {
    return require(status == OSM_OK, wrong_call);
}

inline osm_context *threads() {
    return context(true);
}

inline bool is_floating(osm_dtype dtype) {
    return dtype >= OSM_FP16 && dtype <= OSM_FP64;
}

inline bool is_integer(osm_dtype dtype) {
    return dtype > OSM_BOOL && dtype < OSM_FP16;
}

// As `describe`, and also false for what the stock kernels treat in ways of their own.
bool describe_ordinary(Tensor *tensor, bool is_written, osm_tensor &description);

// Likewise, and only with an axis and an element.
bool describe_filled(Tensor *tensor, osm_tensor &description, bool is_written = false);

// Likewise, and only of integers or floats that PyTorch will compare as the library does.
bool describe_ordered(Tensor *tensor, osm_tensor &description);

int64_t count_of(const osm_tensor &tensor);

// Makes a dim count from 0. False if x lacks it.
bool find_axis(const osm_tensor &x, int64_t &dim);

// Views, for an axis that is there or, to be added, may be.
osm_tensor narrowed(osm_tensor x, int64_t axis, int64_t start, int64_t length);
osm_tensor with_axis(osm_tensor x, int64_t axis);

// Gives `values` the shape of `like`, if it broadcasts to that.
bool broadcast(osm_tensor &values, const osm_tensor &like);

// Gives `shaped` the shape that they broadcast to, if there is one.
bool broadcast_together(const osm_tensor *tensors, int count, osm_tensor &shaped);

// Makes `count` axes from `first` on one, if their strides allow that.
bool merge_axes(osm_tensor &tensor, int first, int count);

// Whether the ranges of their addresses meet.
bool overlaps(const osm_tensor &a, const osm_tensor &b);

// False if it may hold a bool whose byte is above 1. The library copies that byte, and PyTorch stores 1.
bool is_copied_alike(const osm_tensor &tensor);

// Whether torch.set_flush_denormal is on. The library ignores that, and PyTorch's arithmetic does not.
bool flushes_denormals();

// Each reads a tensor that has elements. Which NaN or zero a stock kernel gives depends on its very steps.
bool lacks_nan(const osm_tensor &x);
bool lacks_negative_zero(const osm_tensor &x);

// -1 if it cannot be told.
int64_t count_nonzero(const osm_tensor &x);

// A tensor from PyTorch's allocator. It is false if there was no memory.
struct Made : osm_tensor {
    Made() = default;
    Made(osm_dtype dtype, const osm_tensor &shaped); // row-major
    Made(osm_dtype dtype, std::initializer_list<int64_t> sizes);
    explicit Made(const osm_tensor &layout);

    explicit operator bool() const {
        return tensor != nullptr;
    }
    operator Owned() && { // NOLINT(google-explicit-constructor)
        return std::move(tensor);
    }

    Owned tensor;
};

inline osm_value integer(int64_t value) {
    return {OSM_VALUE_INT, {value}};
}

// No axis stands for all.
inline osm_value axes(Integers dims) {
    osm_value value = {dims.count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE, {}};
    value.as.ints = {dims.items, dims.count};
    return value;
}

// An operator's results, which are row-major. False unless it has made them all.
bool compute(const osm_op *op, std::initializer_list<const osm_tensor *> inputs,
             std::initializer_list<osm_value> attributes, Made *results, size_t count);

// Of an operator that has one.
Made compute(const osm_op *op, std::initializer_list<const osm_tensor *> inputs,
             std::initializer_list<osm_value> attributes = {});

} // namespace binding::torch

#endif
