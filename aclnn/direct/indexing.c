/* Entry points that pick entries along an axis, or pick them out to be filled. */
#include <math.h>

#include "steps/steps.h"

/* Where entry i of the result comes from, on an axis of `size` entries. */
typedef int64_t source_rule(int64_t i, int64_t size, int64_t parameter);

static tensor_ref gathered(osm_acl_call *c, tensor_ref x, int axis, int64_t length, source_rule *rule,
                           int64_t parameter) {
    tensor_ref index = count_up(c, length);
    for (int64_t i = 0; has_data(c) && i < length; i++)
        ((int64_t *)index->data)[i] = rule(i, x->shape[axis], parameter);
    return take(c, (op_step){"index_select", {x, index}, {int_value(axis)}});
}

static tensor_ref with_an_axis(osm_acl_call *c, tensor_ref x) {
    return x->rank > 0 ? x : with_axis(c, x, 0, 1);
}

void osm_acl_gather(osm_acl_call *c) {
    tensor_ref self = with_an_axis(c, given(c, "self")), index = given(c, "index");
    const int axis = axis_named(c, "dim", self);
    if (index->rank == 1) {
        take(c, (op_step){"index_select", {self, index}, {int_value(axis)}, output(c)});
        return;
    }
    tensor_ref like = without_axis(c, self, axis), flat = merged(c, with_an_axis(c, index), 0, -1);
    for (int i = 0; i < index->rank; i++)
        like = with_axis(c, like, axis + i, index->shape[i]);
    store(c, shaped_like(c, take(c, (op_step){"index_select", {self, flat}, {int_value(axis)}}), like), NULL);
}

void osm_acl_index_fill(osm_acl_call *c) {
    tensor_ref self = with_an_axis(c, output(c));
    const int axis = axis_named(c, "dim", self);
    const int64_t size = self->shape[axis];
    const osm_value index = value_of(c, "index");
    tensor_ref is_listed = blank(c, &(osm_tensor){.dtype = OSM_BOOL, .rank = 1, .shape = {size}});
    fill(c, is_listed, int_value(false));
    for (size_t i = 0; i < index.as.ints.count; i++) {
        const int64_t at = index.as.ints.items[i];
        if (at < -size || at >= size)
            refuse(c, "index holds %" PRId64 ", and the axis has the size %" PRId64, at, size);
        if (has_data(c))
            ((bool *)is_listed->data)[at < 0 ? at + size : at] = true;
    }
    self = moved(c, self, axis, -1);
    take(c, (op_step){"masked_fill", {self, is_listed}, {value_of(c, "value")}, self});
}

/* Zeroes the elements whose column less their row compares with the diagonal by `outside`. */
static void triangle(osm_acl_call *c, const char *outside) {
    tensor_ref self = of_rank(c, "self", 2, OSM_MAX_RANK);
    const int64_t diagonal = integer(c, "diagonal");
    tensor_ref rows = with_axis(c, count_up(c, size_of(self, -2)), 1, 1);
    const int64_t shift =
        diagonal > MOST_COUNT << 30 ? MOST_COUNT << 30 : diagonal; /* the sum must not wrap */
    const osm_tensor offset = osm_number(&shift, OSM_INT64);
    tensor_ref mask = apply(c, outside, count_up(c, size_of(self, -1)), update(c, "add", rows, &offset));
    take(c, (op_step){"masked_fill", {self, mask}, {int_value(0)}, output(c)});
}

void osm_acl_lower_triangle(osm_acl_call *c) {
    triangle(c, "gt");
}

void osm_acl_upper_triangle(osm_acl_call *c) {
    triangle(c, "lt");
}

static int64_t slice_bound(int64_t bound, int64_t size) {
    return bound < -size ? 0 : bound < 0 ? bound + size : bound < size ? bound : size;
}

void osm_acl_slice(osm_acl_call *c) {
    tensor_ref self = of_rank(c, "self", 1, OSM_MAX_RANK);
    const int axis = axis_named(c, "dim", self);
    const int64_t start = slice_bound(integer(c, "start"), self->shape[axis]),
                  end = slice_bound(integer(c, "end"), self->shape[axis]),
                  stride = integer_within(c, "step", 1, INT64_MAX);
    store(c, every(c, self, axis, start, end > start ? (end - start - 1) / stride + 1 : 0, stride), NULL);
}

static int64_t rolled(int64_t i, int64_t size, int64_t shift) {
    return (i + size - shift % size) % size;
}

void osm_acl_roll(osm_acl_call *c) {
    tensor_ref self = given(c, "self"), x = with_an_axis(c, self);
    const osm_value shifts = value_of(c, "shifts"), dims = value_of(c, "dims");
    const bool is_flat = dims.as.ints.count == 0;
    if (shifts.as.ints.count != (is_flat ? 1 : dims.as.ints.count))
        refuse(c, "shifts has %zu entries; expected one for each of dims", shifts.as.ints.count);
    if (is_flat)
        x = merged(c, x, 0, -1);
    for (size_t i = 0; i < shifts.as.ints.count; i++) {
        const int axis = is_flat ? 0 : axis_from(c, "an entry of dims", dims.as.ints.items[i], x);
        x = gathered(c, x, axis, x->shape[axis], rolled, shifts.as.ints.items[i]);
    }
    store(c, shaped_like(c, x, self), NULL);
}

static int64_t reflected(int64_t i, int64_t size, int64_t before) {
    const int64_t at = i < before ? before - i : i - before;
    return at < size ? at : 2 * (size - 1) - at;
}

void osm_acl_reflection_pad(osm_acl_call *c) {
    tensor_ref self = of_rank(c, "self", 2, 3);
    const counts pad = count_per_axis(c, "pad", -MOST_COUNT, 2);
    const int64_t size = size_of(self, -1);
    if (pad.at[0] >= size || pad.at[1] >= size || size + pad.at[0] + pad.at[1] < 1)
        refuse(c, "pad must be below the last axis's size, %" PRId64 ", and must leave something", size);
    store(c, gathered(c, self, self->rank - 1, size + pad.at[0] + pad.at[1], reflected, pad.at[0]), NULL);
}

/* In fp32, as PyTorch has it. */
static int64_t nearest(int64_t i, int64_t size, int64_t length) {
    const int64_t at = (int64_t)floorf((float)i * ((float)size / (float)length));
    return length == size ? i : at < size ? at : size - 1;
}

void osm_acl_upsample_nearest(osm_acl_call *c) {
    expect_channels_first(c);
    tensor_ref x = of_rank(c, "self", 4, 4);
    const counts size = count_per_axis(c, "size", 1, 2);
    if (x->shape[2] == 0 || x->shape[3] == 0)
        refuse(c, "self has no height or no width");
    for (int i = 2; i-- > 0;)
        x = gathered(c, x, 2 + i, size.at[i], nearest, size.at[i]);
    store(c, x, NULL);
}
