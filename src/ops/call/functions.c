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
