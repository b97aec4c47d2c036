/* Every function as it was released. A prototype follows from a declaration, so a careless edit of one would
 * break programs that are already built. Add a new function here when it is released, and change none. */
#include <opsmith/opsmith.h>

const char *osm_version(void);
const char *osm_status_name(osm_status status);
const char *osm_last_error(void);
size_t osm_dtype_size(osm_dtype dtype);
const char *osm_dtype_name(osm_dtype dtype);
osm_tensor osm_dense(const void *data, osm_dtype dtype, int32_t rank, const int64_t *shape);
osm_tensor osm_vector(const void *data, osm_dtype dtype, int64_t length);
osm_tensor osm_scalar(const void *data, osm_dtype dtype);
osm_status osm_context_create(osm_context **context);
void osm_context_destroy(osm_context *context);
osm_status osm_context_set_threads(osm_context *context, int threads);
int osm_context_threads(const osm_context *context);
osm_status osm_context_set_parallel_for(osm_context *context, osm_parallel_for_fn *parallel_for, void *user);
osm_status osm_context_set_allocator(osm_context *context, osm_allocate_fn *allocate, osm_release_fn *release,
                                     void *user);
osm_status osm_context_set_isa_cap(osm_context *context, osm_isa cap);
osm_isa osm_context_isa(const osm_context *context);
const char *osm_isa_name(osm_isa isa);
osm_status osm_context_set_stream(osm_context *context, void *stream);
void *osm_context_stream(const osm_context *context);
const osm_op *osm_op_at(size_t index);
const osm_op *osm_op_find(const char *name);
const char *osm_op_name(const osm_op *op);
const char *osm_op_summary(const osm_op *op);
const char *osm_op_details(const osm_op *op);
const osm_param *osm_op_param(const osm_op *op, size_t index);
const char *osm_param_name(const osm_param *param);
const char *osm_param_summary(const osm_param *param);
osm_role osm_param_role(const osm_param *param);
uint32_t osm_param_flags(const osm_param *param);
uint64_t osm_param_dtypes(const osm_param *param);
osm_value_kind osm_param_kind(const osm_param *param);
osm_value osm_param_default(const osm_param *param);
osm_status osm_op_plan(const osm_op *op, const osm_tensor *const *inputs, size_t input_count,
                       const osm_value *attributes, size_t attribute_count, osm_tensor *const *outputs,
                       size_t output_count);
osm_status osm_op_call(const osm_context *context, const osm_op *op, const osm_tensor *const *inputs,
                       size_t input_count, const osm_value *attributes, size_t attribute_count,
                       osm_tensor *const *outputs, size_t output_count);
osm_status osm_op_call_providing(const osm_context *context, const osm_op *op,
                                 const osm_tensor *const *inputs, size_t input_count,
                                 const osm_value *attributes, size_t attribute_count,
                                 osm_tensor *const *outputs, size_t output_count, osm_provide_fn *provide,
                                 void *user);
osm_status osm_masked_select(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                             const osm_tensor *out, const osm_tensor *count);
osm_status osm_cond_take(const osm_context *context, const osm_tensor *data, const osm_tensor *mask,
                         const char *mode, double val, double eps, const osm_tensor *out_data,
                         const osm_tensor *out_index, const osm_tensor *valid_num);
osm_status osm_select(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t index,
                      osm_tensor *view);
osm_status osm_channel_shuffle(const osm_context *context, const osm_tensor *self, int64_t groups,
                               const osm_tensor *out);
osm_status osm_sqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_compress(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                        int64_t dim, const osm_tensor *out, const osm_tensor *count);
osm_status osm_compress_many(const osm_context *context, size_t tensors, const osm_tensor *const *selves,
                             const osm_tensor *mask, int64_t dim, osm_tensor *const *outs,
                             const osm_tensor *count, osm_provide_fn *provide, void *user);
osm_status osm_uncompress(const osm_context *context, const osm_tensor *values, const osm_tensor *mask,
                          int64_t dim, osm_value fill_value, const osm_tensor *out);
osm_status osm_nonzero(const osm_context *context, const osm_tensor *self, const osm_tensor *out,
                       const osm_tensor *count);
osm_status osm_masked_scatter(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                              const osm_tensor *source, const osm_tensor *out);
osm_status osm_masked_select_static(const osm_context *context, const osm_tensor *self,
                                    const osm_tensor *mask, int64_t size, osm_value fill_value,
                                    const osm_tensor *out, const osm_tensor *count);
osm_status osm_where(const osm_context *context, const osm_tensor *condition, const osm_tensor *self,
                     const osm_tensor *other, const osm_tensor *out);
osm_status osm_masked_fill(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                           osm_value value, const osm_tensor *out);
osm_status osm_fill_(const osm_context *context, const osm_tensor *self, osm_value value);
osm_status osm_cast(const osm_context *context, const osm_tensor *self, osm_dtype dtype,
                    const osm_tensor *out);
osm_status osm_rsqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_signbit(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_copy(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_index_select(const osm_context *context, const osm_tensor *self, int64_t dim,
                            const osm_tensor *index, const osm_tensor *out);
osm_status osm_pixel_shuffle(const osm_context *context, const osm_tensor *self, int64_t upscale_factor,
                             const osm_tensor *out);
osm_status osm_pixel_unshuffle(const osm_context *context, const osm_tensor *self, int64_t downscale_factor,
                               const osm_tensor *out);
osm_status osm_narrow(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t start,
                      int64_t length, osm_tensor *view);
osm_status osm_squeeze(const osm_context *context, const osm_tensor *self, const int64_t *dims,
                       size_t dim_count, osm_tensor *view);
osm_status osm_permute(const osm_context *context, const osm_tensor *self, const int64_t *dims,
                       size_t dim_count, osm_tensor *view);
osm_status osm_op_backward(const osm_context *context, const osm_op *op, const osm_tensor *const *inputs,
                           size_t input_count, const osm_value *attributes, size_t attribute_count,
                           const osm_tensor *result, const osm_tensor *grad, size_t input,
                           const osm_tensor *grad_input);
osm_status osm_masked_select_backward(const osm_context *context, const osm_tensor *grad,
                                      const osm_tensor *mask, const osm_tensor *grad_self);
osm_status osm_cond_take_backward(const osm_context *context, const osm_tensor *grad, const osm_tensor *mask,
                                  const char *mode, double val, double eps, const osm_tensor *grad_data);
osm_status osm_select_backward(const osm_context *context, const osm_tensor *grad, int64_t dim, int64_t index,
                               const osm_tensor *grad_self);
osm_status osm_channel_shuffle_backward(const osm_context *context, const osm_tensor *grad, int64_t groups,
                                        const osm_tensor *grad_self);
osm_status osm_sqrt_backward(const osm_context *context, const osm_tensor *grad, const osm_tensor *result,
                             const osm_tensor *grad_self);
osm_status osm_context_set_promotion(osm_context *context, osm_promotion promotion);
osm_status osm_add(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   osm_value alpha, const osm_tensor *out);
osm_status osm_sub(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   osm_value alpha, const osm_tensor *out);
osm_status osm_mul(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   const osm_tensor *out);
osm_status osm_div(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   const osm_tensor *out);
osm_status osm_neg(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_abs(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_sign(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_minimum(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                       const osm_tensor *out);
osm_status osm_maximum(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                       const osm_tensor *out);
osm_status osm_clamp(const osm_context *context, const osm_tensor *self, const osm_tensor *min,
                     const osm_tensor *max, const osm_tensor *out);
osm_status osm_eq(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out);
osm_status osm_ne(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out);
osm_status osm_lt(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out);
osm_status osm_le(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out);
osm_status osm_gt(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out);
osm_status osm_ge(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out);
osm_status osm_isnan(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_logical_and(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                           const osm_tensor *out);
osm_status osm_logical_or(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                          const osm_tensor *out);
osm_status osm_logical_not(const osm_context *context, const osm_tensor *self, const osm_tensor *out);
osm_status osm_sum(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                   bool keepdim, const osm_tensor *out);
osm_status osm_mean(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                    bool keepdim, const osm_tensor *out);
osm_status osm_amax(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                    bool keepdim, const osm_tensor *out);
osm_status osm_amin(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                    bool keepdim, const osm_tensor *out);
osm_status osm_argmax(const osm_context *context, const osm_tensor *self, const int64_t *dim, bool keepdim,
                      const osm_tensor *out);
osm_status osm_cumsum(const osm_context *context, const osm_tensor *self, int64_t dim, const osm_tensor *out);
osm_status osm_cat(const osm_context *context, const osm_tensor *const *tensors, size_t tensor_count,
                   int64_t dim, const osm_tensor *out);
osm_status osm_index_copy(const osm_context *context, const osm_tensor *self, int64_t dim,
                          const osm_tensor *index, const osm_tensor *source, const osm_tensor *out);
uint32_t osm_op_traits(const osm_op *op);
osm_status osm_op_plan_in(const osm_context *context, const osm_op *op, const osm_tensor *const *inputs,
                          size_t input_count, const osm_value *attributes, size_t attribute_count,
                          osm_tensor *const *outputs, size_t output_count);
osm_tensor osm_number(const void *data, osm_dtype dtype);

/* Callers lay these out themselves, some in arrays, so none may grow. */
_Static_assert(sizeof(osm_tensor) == 280, "as released");
_Static_assert(sizeof(osm_value) == 24, "as released");
_Static_assert(sizeof(osm_unit) == 24, "as released");
_Static_assert(sizeof(osm_operand) == 64, "as released");
_Static_assert(sizeof(osm_literal) == 56, "as released");
_Static_assert(sizeof(osm_term) == 96, "as released");
_Static_assert(sizeof(osm_memory) == 24, "as released");
