/* Written by `make generate`, from the declarations in src/ops/. Do not edit. */
#include "ops/call/op.h"

osm_status osm_masked_select(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                             const osm_tensor *out, const osm_tensor *count) {
    return osm_op_call(context, &osm_op_masked_select, (const osm_tensor *const[]){self, mask}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out, (osm_tensor *)count}, 2);
}

osm_status osm_select(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t index,
                      osm_tensor *view) {
    return osm_op_call(context, &osm_op_select, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = index}}, 2,
                       (osm_tensor *const[]){view}, 1);
}

osm_status osm_channel_shuffle(const osm_context *context, const osm_tensor *self, int64_t groups,
                               const osm_tensor *out) {
    return osm_op_call(context, &osm_op_channel_shuffle, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = groups}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_sqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_sqrt, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_compress(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                        int64_t dim, const osm_tensor *out, const osm_tensor *count) {
    return osm_op_call(context, &osm_op_compress, (const osm_tensor *const[]){self, mask}, 2,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out, (osm_tensor *)count}, 2);
}

osm_status osm_uncompress(const osm_context *context, const osm_tensor *values, const osm_tensor *mask,
                          int64_t dim, osm_value fill_value, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_uncompress, (const osm_tensor *const[]){values, mask}, 2,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}, fill_value}, 2,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_nonzero(const osm_context *context, const osm_tensor *self, const osm_tensor *out,
                       const osm_tensor *count) {
    return osm_op_call(context, &osm_op_nonzero, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out, (osm_tensor *)count}, 2);
}

osm_status osm_masked_scatter(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                              const osm_tensor *source, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_masked_scatter, (const osm_tensor *const[]){self, mask, source}, 3,
                       NULL, 0, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_masked_select_static(const osm_context *context, const osm_tensor *self,
                                    const osm_tensor *mask, int64_t size, osm_value fill_value,
                                    const osm_tensor *out, const osm_tensor *count) {
    return osm_op_call(context, &osm_op_masked_select_static, (const osm_tensor *const[]){self, mask}, 2,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = size}, fill_value}, 2,
                       (osm_tensor *const[]){(osm_tensor *)out, (osm_tensor *)count}, 2);
}

osm_status osm_where(const osm_context *context, const osm_tensor *condition, const osm_tensor *self,
                     const osm_tensor *other, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_where, (const osm_tensor *const[]){condition, self, other}, 3, NULL,
                       0, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_masked_fill(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                           osm_value value, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_masked_fill, (const osm_tensor *const[]){self, mask}, 2,
                       (const osm_value[]){value}, 1, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_fill_(const osm_context *context, const osm_tensor *self, osm_value value) {
    return osm_op_call(context, &osm_op_fill_, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){value}, 1, (osm_tensor *const[]){(osm_tensor *)self}, 1);
}

osm_status osm_cast(const osm_context *context, const osm_tensor *self, osm_dtype dtype,
                    const osm_tensor *out) {
    return osm_op_call(context, &osm_op_cast, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_DTYPE, .as.dtype = dtype}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_rsqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_rsqrt, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_signbit(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_signbit, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_copy(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_copy, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_index_select(const osm_context *context, const osm_tensor *self, int64_t dim,
                            const osm_tensor *index, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_index_select, (const osm_tensor *const[]){self, index}, 2,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_pixel_shuffle(const osm_context *context, const osm_tensor *self, int64_t upscale_factor,
                             const osm_tensor *out) {
    return osm_op_call(context, &osm_op_pixel_shuffle, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = upscale_factor}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_pixel_unshuffle(const osm_context *context, const osm_tensor *self, int64_t downscale_factor,
                               const osm_tensor *out) {
    return osm_op_call(context, &osm_op_pixel_unshuffle, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = downscale_factor}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_narrow(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t start,
                      int64_t length, osm_tensor *view) {
    return osm_op_call(context, &osm_op_narrow, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim},
                                           {OSM_VALUE_INT, .as.i = start},
                                           {OSM_VALUE_INT, .as.i = length}},
                       3, (osm_tensor *const[]){view}, 1);
}

osm_status osm_squeeze(const osm_context *context, const osm_tensor *self, const int64_t *dims,
                       size_t dim_count, osm_tensor *view) {
    return osm_op_call(context, &osm_op_squeeze, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}}},
                       1, (osm_tensor *const[]){view}, 1);
}

osm_status osm_permute(const osm_context *context, const osm_tensor *self, const int64_t *dims,
                       size_t dim_count, osm_tensor *view) {
    return osm_op_call(context, &osm_op_permute, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INTS, .as.ints = {dims, dim_count}}}, 1,
                       (osm_tensor *const[]){view}, 1);
}

osm_status osm_add(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   osm_value alpha, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_add, (const osm_tensor *const[]){self, other}, 2,
                       (const osm_value[]){alpha}, 1, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_sub(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   osm_value alpha, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_sub, (const osm_tensor *const[]){self, other}, 2,
                       (const osm_value[]){alpha}, 1, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_mul(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   const osm_tensor *out) {
    return osm_op_call(context, &osm_op_mul, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_div(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                   const osm_tensor *out) {
    return osm_op_call(context, &osm_op_div, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_neg(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_neg, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_abs(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_abs, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_sign(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_sign, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_minimum(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                       const osm_tensor *out) {
    return osm_op_call(context, &osm_op_minimum, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_maximum(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                       const osm_tensor *out) {
    return osm_op_call(context, &osm_op_maximum, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_clamp(const osm_context *context, const osm_tensor *self, const osm_tensor *min,
                     const osm_tensor *max, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_clamp, (const osm_tensor *const[]){self, min, max}, 3, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_eq(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out) {
    return osm_op_call(context, &osm_op_eq, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_ne(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out) {
    return osm_op_call(context, &osm_op_ne, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_lt(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out) {
    return osm_op_call(context, &osm_op_lt, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_le(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out) {
    return osm_op_call(context, &osm_op_le, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_gt(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out) {
    return osm_op_call(context, &osm_op_gt, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_ge(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                  const osm_tensor *out) {
    return osm_op_call(context, &osm_op_ge, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_isnan(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_isnan, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_logical_and(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                           const osm_tensor *out) {
    return osm_op_call(context, &osm_op_logical_and, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_logical_or(const osm_context *context, const osm_tensor *self, const osm_tensor *other,
                          const osm_tensor *out) {
    return osm_op_call(context, &osm_op_logical_or, (const osm_tensor *const[]){self, other}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_logical_not(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_logical_not, (const osm_tensor *const[]){self}, 1, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_sum(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                   bool keepdim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_sum, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_mean(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                    bool keepdim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_mean, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_amax(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                    bool keepdim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_amax, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_amin(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                    bool keepdim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_amin, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_argmax(const osm_context *context, const osm_tensor *self, const int64_t *dim, bool keepdim,
                      const osm_tensor *out) {
    return osm_op_call(context, &osm_op_argmax, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dim ? OSM_VALUE_INT : OSM_VALUE_NONE, .as.i = dim ? *dim : 0},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_cumsum(const osm_context *context, const osm_tensor *self, int64_t dim,
                      const osm_tensor *out) {
    return osm_op_call(context, &osm_op_cumsum, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_cat(const osm_context *context, const osm_tensor *const *tensors, size_t tensor_count,
                   int64_t dim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_cat, tensors, tensor_count,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_index_copy(const osm_context *context, const osm_tensor *self, int64_t dim,
                          const osm_tensor *index, const osm_tensor *source, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_index_copy, (const osm_tensor *const[]){self, index, source}, 3,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_sort(const osm_context *context, const osm_tensor *self, int64_t dim, bool descending,
                    const osm_tensor *values, const osm_tensor *indices) {
    return osm_op_call(context, &osm_op_sort, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = descending}},
                       2, (osm_tensor *const[]){(osm_tensor *)values, (osm_tensor *)indices}, 2);
}

osm_status osm_argsort(const osm_context *context, const osm_tensor *self, int64_t dim, bool descending,
                       const osm_tensor *out) {
    return osm_op_call(context, &osm_op_argsort, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = descending}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_topk(const osm_context *context, const osm_tensor *self, int64_t k, int64_t dim, bool largest,
                    const osm_tensor *values, const osm_tensor *indices) {
    return osm_op_call(context, &osm_op_topk, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = k},
                                           {OSM_VALUE_INT, .as.i = dim},
                                           {OSM_VALUE_INT, .as.i = largest}},
                       3, (osm_tensor *const[]){(osm_tensor *)values, (osm_tensor *)indices}, 2);
}

osm_status osm_kthvalue(const osm_context *context, const osm_tensor *self, int64_t k, int64_t dim,
                        bool keepdim, const osm_tensor *values, const osm_tensor *indices) {
    return osm_op_call(context, &osm_op_kthvalue, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = k},
                                           {OSM_VALUE_INT, .as.i = dim},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       3, (osm_tensor *const[]){(osm_tensor *)values, (osm_tensor *)indices}, 2);
}

osm_status osm_searchsorted(const osm_context *context, const osm_tensor *sorted_sequence,
                            const osm_tensor *self, bool right, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_searchsorted, (const osm_tensor *const[]){sorted_sequence, self}, 2,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = right}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_isin(const osm_context *context, const osm_tensor *self, const osm_tensor *test_elements,
                    const osm_tensor *out) {
    return osm_op_call(context, &osm_op_isin, (const osm_tensor *const[]){self, test_elements}, 2, NULL, 0,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_gather(const osm_context *context, const osm_tensor *self, int64_t dim,
                      const osm_tensor *index, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_gather, (const osm_tensor *const[]){self, index}, 2,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_index_add(const osm_context *context, const osm_tensor *self, int64_t dim,
                         const osm_tensor *index, const osm_tensor *source, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_index_add, (const osm_tensor *const[]){self, index, source}, 3,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim}}, 1,
                       (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_scatter_reduce(const osm_context *context, const osm_tensor *self, int64_t dim,
                              const osm_tensor *index, const osm_tensor *source, const char *reduce,
                              bool include_self, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_scatter_reduce, (const osm_tensor *const[]){self, index, source}, 3,
                       (const osm_value[]){{OSM_VALUE_INT, .as.i = dim},
                                           {OSM_VALUE_STRING, .as.string = reduce},
                                           {OSM_VALUE_INT, .as.i = include_self}},
                       3, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_argmin(const osm_context *context, const osm_tensor *self, const int64_t *dim, bool keepdim,
                      const osm_tensor *out) {
    return osm_op_call(context, &osm_op_argmin, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dim ? OSM_VALUE_INT : OSM_VALUE_NONE, .as.i = dim ? *dim : 0},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_any(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                   bool keepdim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_any, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}

osm_status osm_all(const osm_context *context, const osm_tensor *self, const int64_t *dims, size_t dim_count,
                   bool keepdim, const osm_tensor *out) {
    return osm_op_call(context, &osm_op_all, (const osm_tensor *const[]){self}, 1,
                       (const osm_value[]){{dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE,
                                            .as.ints = {dims, dim_count}},
                                           {OSM_VALUE_INT, .as.i = keepdim}},
                       2, (osm_tensor *const[]){(osm_tensor *)out}, 1);
}
