/* Convolution and pooling: each pads its input, views it as windows, and multiplies or reduces those. */
#include <math.h>

#include "nn/nn.h"

/* Over a tensor's last axes. */
typedef struct sliding {
    counts kernel, stride, padding, dilation;
    bool keeps_partial_window;
} sliding;

static int64_t extent_of(const sliding *s, int i) {
    return (s->kernel.at[i] - 1) * s->dilation.at[i] + 1;
}

/* As PyTorch counts them: a partial window must start before the padding at the end. */
static int64_t count_windows(osm_acl_call *c, const sliding *s, int i, int64_t size) {
    const int64_t stride = s->stride.at[i], padding = s->padding.at[i];
    product_of(c, size, 1); /* an empty tensor's may be anything */
    const int64_t room = size + 2 * padding - extent_of(s, i) + (s->keeps_partial_window ? stride - 1 : 0);
    if (room < 0)
        refuse(c, "the kernel spans %" PRId64 " entries, and the padded input only %" PRId64, extent_of(s, i),
               size + 2 * padding);
    return room / stride + !(s->keeps_partial_window && room / stride * stride >= size + padding);
}

/* (..., positions..., kernel...), with `outside` wherever a window leaves x. */
static tensor_ref windows_of(osm_acl_call *c, tensor_ref x, const sliding *s, double outside) {
    expect_channels_first(c);
    const int axes = s->kernel.length, first = x->rank - axes;
    int64_t before[OSM_MAX_RANK] = {0}, after[OSM_MAX_RANK] = {0}, positions[OSM_MAX_RANK] = {0};
    for (int i = 0; i < axes; i++) {
        positions[i] = count_windows(c, s, i, x->shape[first + i]);
        before[first + i] = s->padding.at[i];
        after[first + i] =
            (positions[i] - 1) * s->stride.at[i] + extent_of(s, i) - x->shape[first + i] - s->padding.at[i];
    }
    x = padded(c, x, before, after, number(c, outside));
    for (int i = 0; i < axes; i++) {
        osm_tensor *view = view_of(c, with_axis(c, x, -1, x->shape[first + i]));
        view->strides[view->rank - 1] = view->strides[first + i];
        x = every(c, every(c, view, -1, 0, s->kernel.at[i], s->dilation.at[i]), first + i, 0, positions[i],
                  s->stride.at[i]);
    }
    return x;
}

/* x is (N, C, ...). Gives (N, C * the kernel's entries, positions), and sets the positions in `like`. */
static tensor_ref unfolded(osm_acl_call *c, tensor_ref x, const sliding *s, osm_tensor *like) {
    const int axes = s->kernel.length;
    x = windows_of(c, x, s, 0);
    for (int i = 0; i < axes; i++) {
        like->shape[2 + i] = x->shape[2];
        x = moved(c, x, 2, -1);
    }
    return merged(c, merged(c, x, 1, 1 + axes), 2, -1);
}

void osm_acl_nn_unfold(osm_acl_call *c) {
    tensor_ref self = of_rank(c, "self", 3, 4);
    const sliding s = {count_per_axis(c, "kernel", 1, 2), count_per_axis(c, "stride", 1, 2),
                       count_per_axis(c, "padding", 0, 2), count_per_axis(c, "dilation", 1, 2)};
    tensor_ref result = unfolded(c, self->rank == 3 ? with_axis(c, self, 0, 1) : self, &s, &(osm_tensor){0});
    store(c, self->rank == 3 ? without_axis(c, result, 0) : result, NULL);
}

/* A transposed convolution is a plain one of the input, spread out by the stride, with the kernel reversed.
 * Returns that input, and changes the rest. `weight` is by group. */
static tensor_ref untranspose(osm_acl_call *c, tensor_ref x, tensor_ref *weight, sliding *s) {
    const int axes = s->kernel.length;
    const counts extra =
        counts_of(c, "outputPadding", 0).length ? count_per_axis(c, "outputPadding", 0, axes) : (counts){0};
    int64_t before[OSM_MAX_RANK] = {0}, after[OSM_MAX_RANK] = {0};
    osm_tensor like = *x;
    for (int i = 0; i < axes; i++) {
        if (x->shape[2 + i] == 0 || (extra.at[i] >= s->stride.at[i] && extra.at[i] >= s->dilation.at[i]))
            refuse(c, "x is empty, or outputPadding is below neither stride nor dilation");
        like.shape[2 + i] = product_of(c, x->shape[2 + i] - 1, s->stride.at[i]) + 1;
        before[2 + i] = extent_of(s, i) - 1 - s->padding.at[i];
        after[2 + i] = before[2 + i] + extra.at[i];
        *weight = every(c, *weight, 3 + i, s->kernel.at[i] - 1, s->kernel.at[i], -1);
    }
    tensor_ref spread = blank(c, &like), places = spread;
    for (int i = 0; i < axes; i++) {
        places = every(c, places, 2 + i, 0, x->shape[2 + i], s->stride.at[i]);
        s->stride.at[i] = 1, s->padding.at[i] = 0;
    }
    fill(c, spread, int_value(0));
    copy_into(c, x, places);
    *weight = swapped(c, *weight, 1, 2);
    return padded(c, spread, before, after, number(c, 0));
}

void osm_acl_nn_convolution(osm_acl_call *c) {
    tensor_ref x = floating(c, "x", 3, 5), weight = floating(c, "weight", x->rank, x->rank);
    const int axes = x->rank - 2;
    const int64_t groups = integer_within(c, "groups", 1, MOST_COUNT);
    sliding s = {{axes},
                 count_per_axis(c, "stride", 1, axes),
                 count_per_axis(c, "padding", 0, axes),
                 count_per_axis(c, "dilation", 1, axes)};
    for (int i = 0; i < axes; i++)
        if ((s.kernel.at[i] = weight->shape[2 + i]) < 1 || s.kernel.at[i] > MOST_COUNT)
            refuse(c, "weight has the size %" PRId64 " on axis %d", s.kernel.at[i], 2 + i);
    if (weight->shape[0] % groups != 0)
        refuse(c, "groups is %" PRId64 ", which does not divide weight's first axis", groups);
    weight = split(c, weight, 0, groups, weight->shape[0] / groups);
    if (integer(c, "transposed"))
        x = untranspose(c, x, &weight, &s);
    if (x->shape[1] != product_of(c, groups, weight->shape[2]))
        refuse(c, "x has %" PRId64 " channels, and weight is for %" PRId64, x->shape[1],
               groups * weight->shape[2]);

    osm_tensor like = {.rank = x->rank, .shape = {x->shape[0], product_of(c, groups, weight->shape[1])}};
    tensor_ref columns = unfolded(c, x, &s, &like), bias = floating(c, "bias", 1, 1);
    columns = split(c, columns, 1, groups, columns->shape[1] / groups);
    tensor_ref result = shaped_like(c, matrix_product(c, merged(c, weight, 2, -1), columns), &like);
    if (bias) {
        expect_shape(c, "bias", bias, &(osm_tensor){.rank = 1, .shape = {like.shape[1]}});
        update(c, "add", moved(c, result, 1, -1), bias);
    }
    store(c, result, NULL);
}

static sliding pooling_asked_for(osm_acl_call *c) {
    sliding s = {count_per_axis(c, "kernel", 1, 2),
                 .padding = counts_of(c, "padding", 0),
                 {2, {1, 1}},
                 integer(c, "ceilMode") != 0};
    s.stride = counts_of(c, "stride", 1).length > 0 ? count_per_axis(c, "stride", 1, 2) : s.kernel;
    if (counts_of(c, "dilation", 1).length > 0)
        s.dilation = count_per_axis(c, "dilation", 1, 2);
    if (s.padding.length == 4 && s.padding.at[0] == s.padding.at[1] && s.padding.at[2] == s.padding.at[3])
        s.padding.at[1] = s.padding.at[2];
    else if (s.padding.length > 0)
        s.padding = count_per_axis(c, "padding", 0, 2);
    if (2 * s.padding.at[0] > extent_of(&s, 0) || 2 * s.padding.at[1] > extent_of(&s, 1))
        refuse(c, "padding is more than half of the kernel");
    return s;
}

static tensor_ref pooled(osm_acl_call *c, const char *op, tensor_ref x, const sliding *s, double outside) {
    tensor_ref each = reduced(c, op, windows_of(c, x, s, outside), x->rank, x->rank + 1);
    return without_axis(c, without_axis(c, each, -1), -1);
}

void osm_acl_nn_max_pool(osm_acl_call *c) {
    const sliding s = pooling_asked_for(c);
    tensor_ref self = of_rank(c, "self", 3, 4);
    store(c, pooled(c, "amax", self, &s, self->dtype == OSM_BOOL ? 0 : -INFINITY), NULL);
}

/* How many entries each window holds. What a partial one has beyond the padding never counts. */
static tensor_ref window_sizes(osm_acl_call *c, tensor_ref self, tensor_ref sums, sliding s) {
    osm_tensor like = {.dtype = OSM_FP64, .rank = 2, .shape = {size_of(self, -2), size_of(self, -1)}};
    for (int i = 0; i < 2 && integer(c, "countIncludePad"); i++)
        like.shape[i] += 2 * s.padding.at[i], s.padding.at[i] = 0;
    tensor_ref ones = blank(c, &like);
    fill(c, ones, int_value(1));
    return part(c, part(c, pooled(c, "sum", ones, &s, 0), 0, 0, size_of(sums, -2)), 1, 0, size_of(sums, -1));
}

void osm_acl_nn_average_pool(osm_acl_call *c) {
    tensor_ref self = floating(c, "self", 3, 4);
    const sliding s = pooling_asked_for(c);
    tensor_ref sums = pooled(c, "sum", widened(c, self), &s, 0);
    tensor_ref divisor =
        integer(c, "divisor") != 0 ? number(c, real(c, "divisor")) : window_sizes(c, self, sums, s);
    store(c, update(c, "div", sums, divisor), NULL);
}
