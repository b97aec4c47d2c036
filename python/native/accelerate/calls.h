// A call of the library in place of one of PyTorch's kernels. Whatever the library refuses is declined, so
// the exceptions and warnings are always the stock kernel's.
#ifndef OSM_PYTHON_TORCH_CALLS_H
#define OSM_PYTHON_TORCH_CALLS_H

#include "accelerate/operands.h"

namespace binding::torch {

// What the library must be given to store in that dtype the bits that PyTorch would. Of no kind if in doubt.
osm_value fill_value(const Scalar &value, osm_dtype dtype);

// Of an operator with one result, or with a result and its count.
class ServedCall {
  public:
    ServedCall(const osm_op *op, StrideRule *rule) : op_(op), rule_(rule) {}

    bool take(std::initializer_list<Tensor *> given);

    // A further input, of the first one's dtype. False if PyTorch might convert the number otherwise.
    bool take_number(const Scalar &number);

    // The attribute, if the operator has one. It is also the rule's axis.
    void set_attribute(int64_t value) {
        attribute_ = {OSM_VALUE_INT, {value}};
    }

    // Each is null if the call is declined.
    Owned result();
    Tensor *into(Tensor *out);

    osm_tensor inputs[2];

  private:
    bool run(osm_tensor &output);
    bool fills(osm_tensor &output);
    bool writes(Tensor *out);
    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t bytes);

    const osm_op *op_;
    StrideRule *rule_;
    Tensor *tensors_[2] = {};
    size_t input_count_ = 0;
    alignas(8) char number_[8] = {};
    osm_value attribute_ = {};
    int64_t length_ = -1; // of a selection

    bool allocates_ = false, is_planned_ = false, is_provided_ = false;
    osm_tensor planned_;
    Owned allocated_;
};

// An operator's functional and `out` forms are one template, in which Out is nothing or a Tensor *.
inline Owned finish(ServedCall &call) {
    return call.result();
}
inline Tensor *finish(ServedCall &call, Tensor *out) {
    return call.into(out);
}
template <typename... Out> using Result = std::conditional_t<sizeof...(Out) == 0, Owned, Tensor *>;

} // namespace binding::torch

#endif
