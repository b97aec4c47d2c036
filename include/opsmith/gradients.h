/* Gradients, of floating and complex tensors. `grad` is that of the operator's first output, and has its
 * dtype and shape. The last tensor has the input's, and is overwritten. Sums are taken in at least fp32 and
 * in a fixed order, so they are the same bits on every run. Complex gradients follow PyTorch's convention. */
#ifndef OPSMITH_GRADIENTS_H
#define OPSMITH_GRADIENTS_H

#include "opsmith/registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For any operator: the gradient of input number `input`, which must be OSM_PARAM_DIFFERENTIABLE. The inputs
 * and attributes are the forward call's, but a differentiable input needs no data unless it is
 * OSM_PARAM_SAVED, so grad_input can stand for its own. `result` is the forward call's output that is
 * OSM_PARAM_SAVED, such as sort's indices, and may be NULL if none is. A variable length in grad must be
 * exactly the number selected. */
OSM_API OSM_NODISCARD osm_status osm_op_backward(const osm_context *context, const osm_op *op,
                                                 const osm_tensor *const *inputs, size_t input_count,
                                                 const osm_value *attributes, size_t attribute_count,
                                                 const osm_tensor *result, const osm_tensor *grad,
                                                 size_t input, const osm_tensor *grad_input);

/* grad is exactly as long as mask selects. Where self was broadcast, its gradients are summed. */
OSM_API OSM_NODISCARD osm_status osm_masked_select_backward(const osm_context *context,
                                                            const osm_tensor *grad, const osm_tensor *mask,
                                                            const osm_tensor *grad_self);

/* Zeros, with grad at the indices that the same comparison takes. */
OSM_API OSM_NODISCARD osm_status osm_cond_take_backward(const osm_context *context, const osm_tensor *grad,
                                                        const osm_tensor *mask, const char *mode, double val,
                                                        double eps, const osm_tensor *grad_data);

/* Zeros, with grad in the slice. */
OSM_API OSM_NODISCARD osm_status osm_select_backward(const osm_context *context, const osm_tensor *grad,
                                                     int64_t dim, int64_t index, const osm_tensor *grad_self);

/* The inverse shuffle. groups is the forward call's. */
OSM_API OSM_NODISCARD osm_status osm_channel_shuffle_backward(const osm_context *context,
                                                              const osm_tensor *grad, int64_t groups,
                                                              const osm_tensor *grad_self);

/* grad / (2 conj(result)). */
OSM_API OSM_NODISCARD osm_status osm_sqrt_backward(const osm_context *context, const osm_tensor *grad,
                                                   const osm_tensor *result, const osm_tensor *grad_self);

#ifdef __cplusplus
}
#endif

#endif
