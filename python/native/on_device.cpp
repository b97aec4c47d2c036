#include "on_device.h"

#include <cmath>
#include <exception>

#include "library.h"
#include "operands.h"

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
        const auto describe = [device](nb::handle place, osm_tensor &tensor) {
            tensor = tensor_at(place, device);
            return true;
        };
        for (size_t p = 0; p < arguments.size(); p++) {
            if (!op || !osm_op_param(op, p))
                throw nb::type_error("expected an operator, and at most one argument for each parameter");
            const Parameter parameter(osm_op_param(op, p));
            if (parameter.role == OSM_ROLE_ATTRIBUTE)
                attributes.add(parameter, arguments[p]);
            else if (parameter.role == OSM_ROLE_OUTPUT)
                outputs.add() = tensor_at(arguments[p], device);
            else if (!inputs.add(parameter, arguments[p], describe))
                throw nb::type_error("expected a place, a list of them, or a number of at most 64 bits");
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
    Inputs inputs;
    Outputs outputs = {};
    Attributes attributes;
    nb::handle allocate;
    ReleasedGil *gil = nullptr;
    std::exception_ptr failure;
};

} // namespace

OnDevice::OnDevice(int32_t device, uintptr_t stream, bool as_torch)
    : device_{OSM_DEVICE_CUDA, device}, context_(new_context(as_torch)) {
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
        status = osm_op_call_providing(context_, call.op, call.inputs.pointers(), call.inputs.count(),
                                       call.attributes.values, call.attributes.count, call.outputs.pointers,
                                       call.outputs.count, Call::provide, &call);
        call.gil = nullptr;
    }
    if (call.failure)
        std::rethrow_exception(call.failure);
    check(status);
    const nb::tuple layout = layout_of(call.outputs.tensors[0]);
    return nb::make_tuple(layout[0], layout[1], layout[2],
                          reinterpret_cast<uintptr_t>(call.outputs.tensors[0].data));
}

void OnDevice::backward(const char *name, const nb::tuple &arguments, nb::handle result, nb::handle grad,
                        size_t input, nb::handle grad_input) const {
    const Call call(name, arguments, device_);
    const osm_tensor sides[] = {tensor_at(result, device_), tensor_at(grad, device_),
                                tensor_at(grad_input, device_)};
    const osm_tensor *saved = result.is_none() ? nullptr : &sides[0];
    osm_status status = OSM_OK;
    {
        const ReleasedGil released(HUGE_VAL); // it may wait for the device
        status = osm_op_backward(context_, call.op, call.inputs.pointers(), call.inputs.count(),
                                 call.attributes.values, call.attributes.count, saved, &sides[1], input,
                                 &sides[2]);
    }
    check(status);
}

} // namespace binding
