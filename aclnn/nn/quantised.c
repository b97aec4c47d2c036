/* The product with int8 or int4 weights, which are scaled as their panel is loaded. */
#include "nn/nn.h"

typedef struct quantised {
    weights base;
    const osm_acl_operand *operand;
    tensor_ref scale, offset; /* (groups, N); offset may be NULL */
    int64_t group_size;
} quantised;

#ifdef __x86_64__
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_FOR_AVX2
#endif

static int8_t from_half_byte(int bits) {
    return (int8_t)(((bits & 15) ^ 8) - 8);
}

/* Gives a column as dense int8: itself, or else a copy in `room`. */
static inline const int8_t *dense_column(const osm_acl_operand *weight, int64_t column,
                                         int8_t *restrict room) {
    const int64_t depth = weight->layout.shape[0], stride = weight->layout.strides[0];
    const int64_t start = (weight->is_int4 ? weight->first_half : 0) + column * weight->layout.strides[1];
    const uint8_t *restrict bytes = weight->layout.data;
    int64_t k = 0;
    if (stride == 1 && !weight->is_int4)
        return (const int8_t *)bytes + start;
    if (stride == 1 && start % 2 == 0) {
        const uint8_t *restrict pairs = bytes + start / 2;
        for (int64_t i = 0; i < depth / 2; i++)
            room[2 * i] = from_half_byte(pairs[i]), room[2 * i + 1] = from_half_byte(pairs[i] >> 4);
        k = depth & ~1;
    }
    for (int64_t at = start + k * stride; k < depth; k++, at += stride)
        room[k] = (int8_t)(weight->is_int4 ? from_half_byte(bytes[at >> 1] >> (at & 1) * 4) : bytes[at]);
    return room;
}

static inline void scale_run(const int8_t *restrict from, int64_t count, float offset, float scale,
                             float *restrict to) {
    for (int64_t k = 0; k < count; k++)
        to[k] = ((float)from[k] + offset) * scale;
}

/* Converts columns from `first` to fp32, one after another. */
static osm_status read_columns(tensor_ref matrix, int64_t first, int64_t count, void *to) {
    const osm_tensor from = columns_of(matrix, first, count),
                     dense = {to, OSM_FP32, .rank = 2, .shape = {matrix->shape[0], count},
                              .strides = {1, matrix->shape[0]}};
    return osm_copy(serial_context(), &from, &dense);
}

ALSO_FOR_AVX2 static osm_status load_scaled(const weights *w, int64_t first, tensor_ref panel, void *spare) {
    enum {
        USUAL_GROUP = 32 /* a constant count needs no loop for its remainder */
    };
    const quantised *q = (const quantised *)w;
    const int64_t depth = panel->shape[0], count = panel->shape[1], groups = q->scale->shape[0];
    float *scales = spare, *offsets = scales + groups * count;
    osm_status status = read_columns(q->scale, first, count, scales);
    if (status == OSM_OK && q->offset)
        status = read_columns(q->offset, first, count, offsets);
    for (int64_t n = 0; n < count && status == OSM_OK; n++) {
        const int8_t *from = dense_column(q->operand, first + n, (int8_t *)(offsets + groups * count));
        float *to = (float *)panel->data + n * depth;
        for (int64_t group = 0, k = 0; group < groups; group++, k += q->group_size) {
            const float scale = scales[n * groups + group],
                        offset = q->offset ? offsets[n * groups + group] : 0;
            const int64_t length = group + 1 < groups ? q->group_size : depth - k;
            if (length == USUAL_GROUP)
                scale_run(from + k, USUAL_GROUP, offset, scale, to + k);
            else
                scale_run(from + k, length, offset, scale, to + k);
        }
    }
    return status;
}

/* Only without groups may one value serve several columns. */
static tensor_ref per_group(osm_acl_call *c, const char *name, tensor_ref like, bool has_groups) {
    tensor_ref x = floating(c, name, 0, 2);
    if (x && has_groups)
        expect_shape(c, name, x, like);
    return x ? broadcast_to(c, name, x, like) : NULL;
}

void osm_acl_nn_quantised_matmul(osm_acl_call *c) {
    tensor_ref x = floating(c, "x", 2, 2), weight = of_rank(c, "weight", 2, 2),
               bias = floating(c, "bias", 1, 2);
    tensor_ref y = floating(c, "y", 2, 2);
    if (weight->dtype != OSM_INT8)
        refuse(c, "weight has the dtype %s; expected int8 or int4", osm_dtype_name(weight->dtype));
    if (x->dtype == OSM_FP64)
        refuse(c, "x has the dtype fp64; expected fp16, bf16 or fp32");
    const int64_t size = integer_within(c, "groupSize", 0, MOST_COUNT);
    const int64_t groups = size > 0 ? (weight->shape[0] + size - 1) / size : 1;
    const osm_tensor like = {.rank = 2, .shape = {groups, weight->shape[1]}};
    const quantised q = {{weight, load_scaled, 2 * groups * (int64_t)sizeof(float) + weight->shape[0]},
                         &pass_of(c)->operands[argument_named(c, "weight")->first],
                         per_group(c, "scale", &like, size > 0),
                         per_group(c, "offset", &like, size > 0),
                         size};
    tensor_ref result = multiply(c, x, &q.base, bias ? NULL : y);
    if (bias)
        store(c, update(c, "add", result, broadcast_to(c, "bias", bias, result)), "y");
}
