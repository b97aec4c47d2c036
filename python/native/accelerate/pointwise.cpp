// Operators that work on each element alone.
#include <algorithm>

#include "accelerate/calls.h"
#include "accelerate/table.h"

namespace binding::torch {
namespace {

const osm_op *const comparison_ops[] = {osm_op_find("eq"), osm_op_find("ne"), osm_op_find("lt"),
                                        osm_op_find("le"), osm_op_find("gt"), osm_op_find("ge")};
const osm_op *const root_ops[] = {osm_op_find("sqrt"), osm_op_find("rsqrt")};

constexpr int64_t few_elements = 2048;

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

// Takes the inputs of an element-wise call, and makes its result if it has enough elements.
Made result_for(std::initializer_list<Tensor *> given, osm_dtype dtype, osm_tensor *inputs) {
    if (!gains(std::any_of(given.begin(), given.end(),
                           [](Tensor *each) { return count_of(each) >= few_elements; }),
               too_small))
        return {};
    int count = 0;
    for (Tensor *each : given)
        if (!describe_ordinary(each, false, inputs[count++]))
            return {};
    osm_tensor layout;
    if (!require(broadcast_together(inputs, count, layout), wrong_call) ||
        !require(count_of(layout) > 0, too_small))
        return {};
    layout.dtype = dtype;
    lay_out_iterated(inputs, count, layout);
    return Made(layout);
}

template <int which> Owned comparison_of_tensors(Tensor *self, Tensor *other) {
    osm_tensor inputs[2];
    const osm_dtype dtype = dtype_of(self);
    if (!require(dtype == dtype_of(other) && (is_integer(dtype) || is_floating(dtype)), other_dtype) ||
        !require(is_integer(dtype) || !flushes_denormals(), special_values))
        return nullptr;
    Made out = result_for({self, other}, OSM_BOOL, inputs);
    const osm_tensor *const given[] = {&inputs[0], &inputs[1]};
    osm_tensor *const output = &out;
    return out && succeeds(osm_op_call(threads(), comparison_ops[which], given, 2, nullptr, 0, &output, 1))
               ? std::move(out)
               : Owned();
}

Owned where(Tensor *condition, Tensor *self, Tensor *other) {
    osm_tensor inputs[3];
    if (!require(dtype_of(condition) == OSM_BOOL && dtype_of(self) == dtype_of(other), other_dtype))
        return nullptr;
    Made out = result_for({condition, self, other}, dtype_of(self), inputs);
    return out && succeeds(osm_where(threads(), &inputs[0], &inputs[1], &inputs[2], &out)) &&
                   is_copied_alike(out)
               ? std::move(out)
               : Owned();
}

// Other casts are as quick in PyTorch, or give other bits for NaN and for what is out of range.
Owned cast_truths(Tensor *self, std::optional<Code> code, std::optional<Code> layout,
                  std::optional<Device> device, std::optional<bool> pins, bool /*is_non_blocking*/,
                  std::optional<Code> format) {
    osm_tensor x;
    if (!require(dtype_of(self) == OSM_BOOL, no_gain) || !is_large(self, few_elements) || !code ||
        layout.value_or(strided_layout) != strided_layout ||
        (device && (device->type != 0 || device->index != -1)) || pins.value_or(false) ||
        format.value_or(preserve_format) != preserve_format || !describe_filled(self, x))
        return nullptr;
    for (const osm_dtype dtype :
         {OSM_INT8, OSM_INT16, OSM_INT32, OSM_INT64, OSM_UINT8, OSM_FP16, OSM_BF16, OSM_FP32, OSM_FP64}) {
        if (code_of(dtype) != *code)
            continue;
        osm_tensor shaped = x;
        shaped.dtype = dtype;
        lay_out_preserving(x, shaped);
        Made out(shaped);
        return succeeds(osm_copy(threads(), &x, &out)) ? std::move(out) : Owned();
    }
    return decline(other_dtype);
}

} // namespace

Table pointwise_rows() {
    return {
        row<comparison<0>>("eq.Scalar", "x, 9"),
        row<comparison<1>>("ne.Scalar", "x, 9.0"),
        row<comparison<2>>("lt.Scalar", "x, True"),
        row<comparison<3>>("le.Scalar", "x, 9"),
        row<comparison<4>>("gt.Scalar", "x, 9"),
        row<comparison<5>>("ge.Scalar", "x, 9"),
        row<comparison_of_tensors<0>>("eq.Tensor", "x, x[0]"),
        row<comparison_of_tensors<1>>("ne.Tensor", "x, x[0]"),
        row<comparison_of_tensors<2>>("lt.Tensor", "x, x[0]"),
        row<comparison_of_tensors<3>>("le.Tensor", "x, x[0]"),
        row<comparison_of_tensors<4>>("gt.Tensor", "x, x[0]"),
        row<comparison_of_tensors<5>>("ge.Tensor", "x, x[0]"),
        row<where>("where.self", "mask, x, -x[0]"),
        row<cast_truths>("_to_copy", "mask, dtype=torch.int32, device='cpu'"),
    };
}

Table root_rows() {
    return {
        row<root<0>>("sqrt", "powers"),
        row<root<0, Tensor *>>("sqrt.out", "powers, out=x.new_empty(0)"),
        row<root_in_place<0>>("sqrt_", "powers"),
        row<root<1>>("rsqrt", "powers"),
        row<root<1, Tensor *>>("rsqrt.out", "powers, out=x.new_empty(0)"),
        row<root_in_place<1>>("rsqrt_", "powers"),
    };
}

} // namespace binding::torch
