#include "accelerate/operands.h"

#include <algorithm>
#include <cfloat>
#include <functional>
#include <numeric>

namespace binding::torch {
namespace {

osm_tensor packed(osm_dtype dtype, int rank, const int64_t *shape) {
    osm_tensor layout = osm_dense(nullptr, dtype, rank, shape);
    row_major(nullptr, 0, layout);
    return layout;
}

void *provide(void *results, size_t index, const osm_tensor *layout, size_t /*bytes*/) {
    Made &made = static_cast<Made *>(results)[index];
    if (require(is_row_major(*layout), other_layout))
        made = Made(layout->dtype, *layout);
    return made ? made.data : nullptr;
}

} // namespace

bool describe_ordinary(Tensor *tensor, bool is_written, osm_tensor &description) {
    const bool is_described = describe(tensor, is_written, description) && !has_names(tensor);
    const osm_dtype dtype = description.dtype; // most kernels lack the wide unsigned ones
    return require(dtype && (dtype < OSM_UINT16 || dtype > OSM_UINT64), other_dtype) &&
           require(is_described, wrong_call);
}

bool describe_filled(Tensor *tensor, osm_tensor &description, bool is_written) {
    return describe_ordinary(tensor, is_written, description) &&
           require(description.rank > 0 && count_of(description) > 0, too_small);
}

bool describe_ordered(Tensor *tensor, osm_tensor &description) {
    return describe_filled(tensor, description) &&
           (is_floating(description.dtype) ? require(!flushes_denormals(), special_values)
                                           : require(is_integer(description.dtype), other_dtype));
}

int64_t count_of(const osm_tensor &tensor) {
    uint64_t count = 1; // which may wrap on its way to 0
    for (int axis = 0; axis < tensor.rank; axis++)
        count *= uint64_t(tensor.shape[axis]);
    return int64_t(count);
}

bool find_axis(const osm_tensor &x, int64_t &dim) {
    dim += dim < 0 ? x.rank : 0;
    return require(dim >= 0 && dim < x.rank, wrong_call);
}

osm_tensor narrowed(osm_tensor x, int64_t axis, int64_t start, int64_t length) {
    x.data = static_cast<char *>(x.data) + start * x.strides[axis] * int64_t(osm_dtype_size(x.dtype));
    x.shape[axis] = length;
    return x;
}

osm_tensor with_axis(osm_tensor x, int64_t axis) {
    std::copy_backward(x.shape + axis, x.shape + x.rank, x.shape + x.rank + 1);
    std::copy_backward(x.strides + axis, x.strides + x.rank, x.strides + x.rank + 1);
    x.shape[axis] = x.strides[axis] = 1;
    x.rank++;
    return x;
}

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

bool broadcast_together(const osm_tensor *tensors, int count, osm_tensor &shaped) {
    shaped = *std::max_element(tensors, tensors + count,
                               [](const osm_tensor &a, const osm_tensor &b) { return a.rank < b.rank; });
    for (const osm_tensor *each = tensors; each < tensors + count; each++)
        for (int own = 0, axis = shaped.rank - each->rank; own < each->rank; own++, axis++)
            shaped.shape[axis] = each->shape[own] == 1 ? shaped.shape[axis] : each->shape[own];
    return std::all_of(tensors, tensors + count, [&](osm_tensor each) { return broadcast(each, shaped); });
}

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

bool overlaps(const osm_tensor &a, const osm_tensor &b) {
    const auto first = uintptr_t(a.data), second = uintptr_t(b.data);
    return first < second + bytes_of(b) && second < first + bytes_of(a);
}

bool is_copied_alike(const osm_tensor &tensor) {
    if (tensor.dtype != OSM_BOOL)
        return true;
    const auto *bytes = static_cast<const uint8_t *>(tensor.data);
    const size_t span = bytes_of(tensor); // with any gaps, unless those would take long
    return require(span / 64 <= size_t(count_of(tensor)) &&
                       std::accumulate(bytes, bytes + span, uint8_t(0), std::bit_or<uint8_t>()) <= 1,
                   other_dtype);
}

bool flushes_denormals() {
    const volatile float tiny = FLT_TRUE_MIN;
    return tiny == 0;
}

bool lacks_nan(const osm_tensor &x) {
    double greatest = 0;
    bool is_nan = false;
    const osm_tensor result = osm_scalar(&greatest, x.dtype), verdict = osm_scalar(&is_nan, OSM_BOOL);
    return !is_floating(x.dtype) ||
           (succeeds(osm_amax(threads(), &x, nullptr, 0, false, &result)) &&
            succeeds(osm_isnan(threads(), &result, &verdict)) && require(!is_nan, special_values));
}

// As a signed integer, -0 is the least of all.
bool lacks_negative_zero(const osm_tensor &x) {
    const size_t width = osm_dtype_size(x.dtype);
    osm_tensor bits = x;
    bits.dtype = width == 2 ? OSM_INT16 : width == 4 ? OSM_INT32 : OSM_INT64;
    uint64_t least = 0;
    const osm_tensor result = osm_scalar(&least, bits.dtype);
    return !is_floating(x.dtype) || (succeeds(osm_amin(threads(), &bits, nullptr, 0, false, &result)) &&
                                     require(least != uint64_t(1) << (8 * width - 1), special_values));
}

int64_t count_nonzero(const osm_tensor &x) {
    int64_t found = 0;
    const osm_tensor count = osm_scalar(&found, OSM_INT64);
    return succeeds(osm_nonzero(threads(), &x, nullptr, &count)) ? found : -1;
}

Made::Made(const osm_tensor &layout) : osm_tensor(layout) {
    data = nullptr; // which the library refuses
    tensor = allocate(*this);
}

Made::Made(osm_dtype dtype, const osm_tensor &shaped) : Made(packed(dtype, shaped.rank, shaped.shape)) {}

Made::Made(osm_dtype dtype, std::initializer_list<int64_t> sizes)
    : Made(packed(dtype, int(sizes.size()), sizes.begin())) {}

bool compute(const osm_op *op, std::initializer_list<const osm_tensor *> inputs,
             std::initializer_list<osm_value> attributes, Made *results, size_t count) {
    osm_tensor blanks[OSM_MAX_OPERANDS], *outputs[OSM_MAX_OPERANDS];
    for (size_t i = 0; i < count; i++)
        (outputs[i] = &blanks[i])->dtype = OSM_NO_DTYPE;
    const osm_status status =
        osm_op_call_providing(threads(), op, inputs.begin(), inputs.size(), attributes.begin(),
                              attributes.size(), outputs, count, provide, results);
    return status != OSM_ERR_NO_MEMORY && succeeds(status) &&
           std::all_of(results, results + count, [](const Made &each) { return bool(each); });
}

Made compute(const osm_op *op, std::initializer_list<const osm_tensor *> inputs,
             std::initializer_list<osm_value> attributes) {
    Made result;
    if (!compute(op, inputs, attributes, &result, 1))
        result.tensor.reset();
    return result;
}

} // namespace binding::torch
