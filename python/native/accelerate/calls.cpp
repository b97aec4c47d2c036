#include "accelerate/calls.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "base/threads.h"

namespace binding::torch {
namespace {

bool is_same_shape(const osm_tensor &a, const osm_tensor &b) {
    return std::equal(a.shape, a.shape + a.rank, b.shape, b.shape + b.rank);
}

template <typename Bits, typename Real> Bits bits_of(Real real) {
    Bits bits;
    std::memcpy(&bits, &real, sizeof bits);
    return bits;
}

// 0 for a dtype that is not floating or complex.
double largest_of(osm_dtype dtype) {
    switch (dtype) {
    case OSM_FP16: return 65504;
    case OSM_BF16: return 0x1.fep127;
    case OSM_FP32:
    case OSM_COMPLEX64: return FLT_MAX;
    case OSM_FP64:
    case OSM_COMPLEX128: return DBL_MAX;
    default: return 0;
    }
}

// PyTorch refuses a value beyond the largest even if it rounds to that, and may round to a half by way of
// fp32.
bool rounds_alike(double real, osm_dtype dtype) {
    if (std::isnan(real))
        return bits_of<uint64_t>(real) == bits_of<uint64_t>(double(NAN));
    if (std::isinf(real))
        return true;
    if (std::fabs(real) > largest_of(dtype) || flushes_denormals())
        return false;
    if (osm_dtype_size(dtype) > 2)
        return true;
    const auto single = float(real);
    return single == real || (bits_of<uint32_t>(single) & 0xfff) != 0; // or else it may have become a tie
}

} // namespace

osm_value fill_value(const Scalar &value, osm_dtype dtype) {
    const bool is_real = value.tag == Scalar::Tag::real;
    if (!is_real && value.tag != Scalar::Tag::integer && value.tag != Scalar::Tag::truth)
        return {};
    const double real = is_real ? value.real : double(value.integer);
    if (dtype == OSM_BOOL
            ? (real != 0 && real != 1) || flushes_denormals()
            : largest_of(dtype) > 0 && !(rounds_alike(real, dtype) && (is_real || std::fabs(real) < 0x1p53)))
        return {};
    osm_value converted = {OSM_VALUE_INT, {value.integer}}; // the two unions hold the same bits
    converted.kind = is_real ? OSM_VALUE_REAL : OSM_VALUE_INT;
    return converted;
}

bool ServedCall::take(std::initializer_list<Tensor *> given) {
    for (Tensor *tensor : given) {
        tensors_[input_count_] = tensor;
        if (!describe_ordinary(tensor, false, inputs[input_count_++]))
            return false;
    }
    return true;
}

bool ServedCall::take_number(const Scalar &number) {
    const osm_dtype dtype = inputs[0].dtype;
    const osm_value value = fill_value(number, dtype);
    osm_tensor &element = inputs[input_count_++] = osm_scalar(number_, dtype);
    // A real number would make integers floating, and halves are compared in other ways by other kernels.
    const bool compares_exactly = dtype == OSM_FP32 || dtype == OSM_FP64 ||
                                  (dtype > OSM_BOOL && dtype < OSM_FP16 && value.kind == OSM_VALUE_INT);
    return require(compares_exactly, other_dtype) && osm_fill_(nullptr, &element, value) == OSM_OK;
}

bool ServedCall::run(osm_tensor &output) {
    osm_tensor count = osm_scalar(&length_, OSM_INT64);
    const osm_tensor *const given[] = {&inputs[0], &inputs[1]};
    osm_tensor *const outputs[] = {&output, &count};
    const size_t attribute_count = attribute_.kind != OSM_VALUE_NONE;
    const bool has_count = osm_op_param(op_, input_count_ + attribute_count + 1) != nullptr;
    return osm_op_call_providing(context(true), op_, given, input_count_, &attribute_, attribute_count,
                                 outputs, 1 + has_count, provide, this) == OSM_OK;
}

// A selection's length was found by an earlier run, and another thread may have changed the mask since.
bool ServedCall::fills(osm_tensor &output) {
    return run(output) && (length_ < 0 || length_ == output.shape[attribute_.as.i]);
}

// Where the result is to have another order than the library's, this ends the run, and `fills` follows.
void *ServedCall::provide(void *user, size_t /*index*/, const osm_tensor *layout, size_t /*bytes*/) {
    ServedCall &call = *static_cast<ServedCall *>(user);
    call.planned_ = *layout;
    call.is_planned_ = call.rule_(call.inputs, int(call.attribute_.as.i), call.planned_);
    if (call.is_planned_ && call.allocates_)
        call.allocated_ = allocate(call.planned_);
    call.is_provided_ = call.allocated_ && is_same_order(call.planned_, *layout);
    return call.is_provided_ ? call.planned_.data : nullptr;
}

Owned ServedCall::result() {
    osm_tensor blank;
    blank.dtype = OSM_NO_DTYPE;
    allocates_ = true;
    const bool has_run = run(blank);
    const bool is_filled = allocated_ && (is_provided_ ? has_run : fills(planned_));
    return require(is_filled, wrong_call) && is_copied_alike(planned_) ? std::move(allocated_) : nullptr;
}

bool ServedCall::writes(Tensor *out) {
    for (size_t i = 0; i < input_count_; i++) // whose memory has moved, if it is out's too
        if (!describe(tensors_[i], false, inputs[i]))
            return false;
    osm_tensor output;
    return describe(out, true, output) && fills(output) && is_copied_alike(output);
}

Tensor *ServedCall::into(Tensor *out) {
    osm_tensor output;
    output.dtype = OSM_NO_DTYPE;
    run(output);
    if (!is_planned_ || !describe_ordinary(out, true, output) || output.dtype != planned_.dtype)
        return nullptr;
    for (size_t i = 0; i < input_count_; i++) {
        const osm_tensor &input = inputs[i];
        if (count_of(input) == 0) // it may be `out`, which the library could not tell
            return nullptr;
        if (input.data == output.data && // PyTorch minds even the stride of an axis of size 1
            !std::equal(input.strides, input.strides + input.rank, output.strides,
                        output.strides + output.rank))
            return nullptr;
    }
    if (is_same_shape(output, planned_))
        return writes(out) ? out : nullptr;
    if (count_of(output) > 0) // deprecated, with a warning
        return nullptr;
    resize(out, planned_);
    if (writes(out))
        return out;
    restride(out, output); // PyTorch looks for overlaps before it resizes
    return nullptr;
}

} // namespace binding::torch
