/* Each operator's own C function. */
#include "ops/call/op.h"

osm_status osm_masked_select(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                             const osm_tensor *out, const osm_tensor *count) {
    const osm_tensor *const inputs[] = {self, mask};
    osm_tensor *const outputs[] = {(osm_tensor *)out, (osm_tensor *)count};
    return osm_op_call(context, &osm_op_masked_select, inputs, 2, NULL, 0, outputs, 2);
}

osm_status osm_select(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t index,
                      osm_tensor *view) {
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = index}};
    return osm_op_call(context, &osm_op_select, &self, 1, attributes, 2, &view, 1);
}

osm_status osm_channel_shuffle(const osm_context *context, const osm_tensor *self, int64_t groups,
                               const osm_tensor *out) {
    const osm_value attribute = {OSM_VALUE_INT, .as.i = groups};
    osm_tensor *const output = (osm_tensor *)out;
    return osm_op_call(context, &osm_op_channel_shuffle, &self, 1, &attribute, 1, &output, 1);
}

osm_status osm_sqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    osm_tensor *const output = (osm_tensor *)out;
    return osm_op_call(context, &osm_op_sqrt, &self, 1, NULL, 0, &output, 1);
}

osm_status osm_compress(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                        int64_t dim, const osm_tensor *out, const osm_tensor *count) {
    const osm_tensor *const inputs[] = {self, mask};
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = dim}};
    osm_tensor *const outputs[] = {(osm_tensor *)out, (osm_tensor *)count};
    return osm_op_call(context, &osm_op_compress, inputs, 2, attributes, 1, outputs, 2);
}

osm_status osm_uncompress(const osm_context *context, const osm_tensor *values, const osm_tensor *mask,
                          int64_t dim, osm_value fill_value, const osm_tensor *out) {
    const osm_tensor *const inputs[] = {values, mask};
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = dim}, fill_value};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_uncompress, inputs, 2, attributes, 2, outputs, 1);
}

osm_status osm_nonzero(const osm_context *context, const osm_tensor *self, const osm_tensor *out,
                       const osm_tensor *count) {
    osm_tensor *const outputs[] = {(osm_tensor *)out, (osm_tensor *)count};
    return osm_op_call(context, &osm_op_nonzero, &self, 1, NULL, 0, outputs, 2);
}

osm_status osm_masked_scatter(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                              const osm_tensor *source, const osm_tensor *out) {
    const osm_tensor *const inputs[] = {self, mask, source};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_masked_scatter, inputs, 3, NULL, 0, outputs, 1);
}

osm_status osm_masked_select_static(const osm_context *context, const osm_tensor *self,
                                    const osm_tensor *mask, int64_t size, osm_value fill_value,
                                    const osm_tensor *out, const osm_tensor *count) {
    const osm_tensor *const inputs[] = {self, mask};
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = size}, fill_value};
    osm_tensor *const outputs[] = {(osm_tensor *)out, (osm_tensor *)count};
    return osm_op_call(context, &osm_op_masked_select_static, inputs, 2, attributes, 2, outputs, 2);
}

osm_status osm_where(const osm_context *context, const osm_tensor *condition, const osm_tensor *self,
                     const osm_tensor *other, const osm_tensor *out) {
    const osm_tensor *const inputs[] = {condition, self, other};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_where, inputs, 3, NULL, 0, outputs, 1);
}

osm_status osm_masked_fill(const osm_context *context, const osm_tensor *self, const osm_tensor *mask,
                           osm_value value, const osm_tensor *out) {
    const osm_tensor *const inputs[] = {self, mask};
    const osm_value attributes[] = {value};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_masked_fill, inputs, 2, attributes, 1, outputs, 1);
}

osm_status osm_fill_(const osm_context *context, const osm_tensor *self, osm_value value) {
    const osm_value attributes[] = {value};
    osm_tensor *const outputs[] = {(osm_tensor *)self};
    return osm_op_call(context, &osm_op_fill_, &self, 1, attributes, 1, outputs, 1);
}

osm_status osm_cast(const osm_context *context, const osm_tensor *self, osm_dtype dtype,
                    const osm_tensor *out) {
    const osm_value attributes[] = {{OSM_VALUE_DTYPE, .as.dtype = dtype}};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_cast, &self, 1, attributes, 1, outputs, 1);
}

osm_status osm_rsqrt(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_rsqrt, &self, 1, NULL, 0, outputs, 1);
}

osm_status osm_signbit(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_signbit, &self, 1, NULL, 0, outputs, 1);
}

osm_status osm_copy(const osm_context *context, const osm_tensor *self, const osm_tensor *out) {
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_copy, &self, 1, NULL, 0, outputs, 1);
}

osm_status osm_index_select(const osm_context *context, const osm_tensor *self, int64_t dim,
                            const osm_tensor *index, const osm_tensor *out) {
    const osm_tensor *const inputs[] = {self, index};
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = dim}};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_index_select, inputs, 2, attributes, 1, outputs, 1);
}

osm_status osm_pixel_shuffle(const osm_context *context, const osm_tensor *self, int64_t upscale_factor,
                             const osm_tensor *out) {
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = upscale_factor}};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_pixel_shuffle, &self, 1, attributes, 1, outputs, 1);
}

osm_status osm_pixel_unshuffle(const osm_context *context, const osm_tensor *self, int64_t downscale_factor,
                               const osm_tensor *out) {
    const osm_value attributes[] = {{OSM_VALUE_INT, .as.i = downscale_factor}};
    osm_tensor *const outputs[] = {(osm_tensor *)out};
    return osm_op_call(context, &osm_op_pixel_unshuffle, &self, 1, attributes, 1, outputs, 1);
}

osm_status osm_narrow(const osm_context *context, const osm_tensor *self, int64_t dim, int64_t start,
                      int64_t length, osm_tensor *view) {
    const osm_value attributes[] = {
        {OSM_VALUE_INT, .as.i = dim}, {OSM_VALUE_INT, .as.i = start}, {OSM_VALUE_INT, .as.i = length}};
    return osm_op_call(context, &osm_op_narrow, &self, 1, attributes, 3, &view, 1);
}

osm_status osm_squeeze(const osm_context *context, const osm_tensor *self, const int64_t *dims,
                       size_t dim_count, osm_tensor *view) {
    const osm_value attributes[] = {
        {dims || dim_count > 0 ? OSM_VALUE_INTS : OSM_VALUE_NONE, .as.ints = {dims, dim_count}}};
    return osm_op_call(context, &osm_op_squeeze, &self, 1, attributes, 1, &view, 1);
}

osm_status osm_permute(const osm_context *context, const osm_tensor *self, const int64_t *dims,
                       size_t dim_count, osm_tensor *view) {
    const osm_value attributes[] = {{OSM_VALUE_INTS, .as.ints = {dims, dim_count}}};
    return osm_op_call(context, &osm_op_permute, &self, 1, attributes, 1, &view, 1);
}
