#include "on_device.h"

#include <cmath>
#include <exception>

#include "library.h"

namespace binding {
namespace {

osm_tensor tensor_at(nb::handle place, osm_device device) {
    osm_tensor tensor = {};
    if (place.is_none())
        return tensor;
    describe_layout(place, tensor);
    if (nb::len(place) > 3)
        tensor.data =
            reinterpret_cast<void *>(nb::cast<uintptr_t>(place[3])); // NOLINT(performance-no-int-to-ptr)
    tensor.device = device;
    return tensor;
}

struct Call {
    Call(const char *name, const nb::tuple &arguments, osm_device device) : op(osm_op_find(name)) {
        for (size_t p = 0; p < arguments.size(); p++) {
            if (!op || !osm_op_param(op, p))
                throw nb::type_error("expected an operator, and at most one argument for each parameter");
            const Parameter parameter(osm_op_param(op, p));
            if (parameter.role == OSM_ROLE_ATTRIBUTE)
                attributes.add(parameter, arguments[p]);
            else
                (parameter.role == OSM_ROLE_INPUT ? inputs[input_count++] : outputs[output_count++]) =
                    tensor_at(arguments[p], device);
        }
    }

    static void *provide(void *user, size_t index, const osm_tensor *layout, size_t) {
        Call &call = *static_cast<Call *>(user);
        uintptr_t address = 0;
        call.gil->hold_for([&] {
            try {
                address = nb::cast<uintptr_t>(call.allocate(index, layout_of(*layout)));
            } catch (const std::exception &) { // which must not pass through C
                call.failure = std::current_exception();
            }
        });
        return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
    }

    const osm_op *op;
    osm_tensor inputs[max_operands] = {}, outputs[max_operands] = {};
    const osm_tensor *const input_list[max_operands] = {&inputs[0], &inputs[1], &inputs[2], &inputs[3]};
    osm_tensor *const output_list[max_operands] = {&outputs[0], &outputs[1], &outputs[2], &outputs[3]};
    size_t input_count = 0, output_count = 0;
    Attributes attributes;
    nb::handle allocate;
    ReleasedGil *gil = nullptr;
    std::exception_ptr failure;
};

} // namespace

OnDevice::OnDevice(int32_t device, uintptr_t stream) : device_{OSM_DEVICE_CUDA, device} {
    check(osm_context_create(&context_));
    check(osm_context_set_stream(context_,
                                 reinterpret_cast<void *>(stream))); // NOLINT(performance-no-int-to-ptr)
}

OnDevice::~OnDevice() {
    osm_context_destroy(context_);
}

nb::tuple OnDevice::call(const char *name, const nb::tuple &arguments, const nb::callable &allocate) const {
    Call call(name, arguments, device_);
    call.allocate = allocate;
    osm_status status = OSM_OK;
    {
        ReleasedGil released(HUGE_VAL); // it may wait for the device
        call.gil = &released;
        status = osm_op_call_providing(context_, call.op, call.input_list, call.input_count,
                                       call.attributes.values, call.attributes.count, call.output_list,
                                       call.output_count, Call::provide, &call);
        call.gil = nullptr;
    }
    if (call.failure)
        std::rethrow_exception(call.failure);
    check(status);
    const nb::tuple layout = layout_of(call.outputs[0]);
    return nb::make_tuple(layout[0], layout[1], layout[2], reinterpret_cast<uintptr_t>(call.outputs[0].data));
}

void OnDevice::backward(const char *name, const nb::tuple &arguments, nb::handle result, nb::handle grad,
                        size_t input, nb::handle grad_input) const {
    const Call call(name, arguments, device_);
    const osm_tensor sides[] = {tensor_at(result, device_), tensor_at(grad, device_),
                                tensor_at(grad_input, device_)};
    check(osm_op_backward(context_, call.op, call.input_list, call.input_count, call.attributes.values,
                          call.attributes.count, result.is_none() ? nullptr : &sides[0], &sides[1], input,
                          &sides[2]));
}

} // namespace binding
