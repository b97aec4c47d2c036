/* The core operators' gradients have C functions of their own. */
#include "ops/call/op.h"

osm_status osm_masked_select_backward(const osm_context *context, const osm_tensor *grad,
                                      const osm_tensor *mask, const osm_tensor *grad_self) {
    const osm_tensor *const inputs[] = {grad_self, mask};
    return osm_op_backward(context, &osm_op_masked_select, inputs, 2, NULL, 0, NULL, grad, 0, grad_self);
}

osm_status osm_cond_take_backward(const osm_context *context, const osm_tensor *grad, const osm_tensor *mask,
                                  const char *mode, double val, double eps, const osm_tensor *grad_data) {
    const osm_tensor *const inputs[] = {grad_data, mask};
    const osm_value attributes[] = {{OSM_VALUE_STRING, .as.string = mode},
                                    {OSM_VALUE_REAL, .as.real = val},
                                    {OSM_VALUE_REAL, .as.real = eps},
                                    {OSM_VALUE_DTYPE, .as.dtype = OSM_INT64}};
    return osm_op_backward(context, &osm_op_cond_take, inputs, 2, attributes, 4, NULL, grad, 0, grad_data);
}

osm_status osm_select_backward(const osm_context *context, const osm_tensor *grad, int64_t dim, int64_t index,
                               const osm_tensor *grad_self) {
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = index}};
    return osm_op_backward(context, &osm_op_select, &grad_self, 1, attributes, 2, NULL, grad, 0, grad_self);
}

osm_status osm_channel_shuffle_backward(const osm_context *context, const osm_tensor *grad, int64_t groups,
                                        const osm_tensor *grad_self) {
    const osm_value attribute = {OSM_VALUE_INT, .as.i = groups};
    return osm_op_backward(context, &osm_op_channel_shuffle, &grad_self, 1, &attribute, 1, NULL, grad, 0,
                           grad_self);
}

osm_status osm_sqrt_backward(const osm_context *context, const osm_tensor *grad, const osm_tensor *result,
                             const osm_tensor *grad_self) {
    return osm_op_backward(context, &osm_op_sqrt, &grad_self, 1, NULL, 0, result, grad, 0, grad_self);
}
