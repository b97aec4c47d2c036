/* Entry points that make a tensor, or a larger one. */
#include <math.h>

#include "steps/steps.h"

void osm_acl_arange(osm_acl_call *c) {
    const osm_value start = value_of(c, "start"), end = value_of(c, "end"), stride = value_of(c, "step");
    const bool is_whole = start.kind == OSM_VALUE_INT && end.kind == start.kind && stride.kind == start.kind;
    const long double steps =
        is_whole ? ((long double)end.as.i - (long double)start.as.i) / (long double)stride.as.i
                 : (real(c, "end") - real(c, "start")) / real(c, "step");
    if (!(steps >= 0 && steps < 0x1p55L))
        refuse(c, "step does not lead from start to end");
    /* A client that counts in fp32 may find one value more or less, as from 0 to 0.3f by 0.1f. */
    const float its_steps = ((float)real(c, "end") - (float)real(c, "start")) / (float)real(c, "step");
    const int64_t room = elements_of(output(c));
    tensor_ref index =
        count_up(c, !is_whole && (long double)ceilf(its_steps) == room ? room : (int64_t)ceill(steps));
    tensor_ref values =
        take(c, (op_step){"add", {given(c, "start"), is_whole ? index : widened(c, index)}, {stride}});
    store_loosely(c, dense_as(c, values, output(c)->dtype), NULL);
}

/* x has two axes for each that is repeated. out, split likewise, receives it with no copy in between. */
static void store_split(osm_acl_call *c, tensor_ref x, tensor_ref like, int first, int last) {
    tensor_ref out = output(c);
    expect_shape(c, "out", out, like);
    expect_kind(c, "out", out, x);
    for (int axis = last; axis >= first; axis--)
        out = split(c, out, axis, x->shape[2 * axis - first], x->shape[2 * axis - first + 1]);
    copy_into(c, x, out);
}

void osm_acl_repeat(osm_acl_call *c) {
    const counts repeats = counts_of(c, "repeats", 0);
    tensor_ref x = of_rank(c, "self", 0, repeats.length);
    while (x->rank < repeats.length)
        x = with_axis(c, x, 0, 1);
    osm_tensor *like = view_of(c, x);
    for (int axis = repeats.length; axis-- > 0;) {
        like->shape[axis] = product_of(c, like->shape[axis], repeats.at[axis]);
        x = with_axis(c, x, axis, repeats.at[axis]);
    }
    store_split(c, x, like, 0, repeats.length - 1);
}

void osm_acl_repeat_interleave(osm_acl_call *c) {
    tensor_ref self = of_rank(c, "self", 1, OSM_MAX_RANK);
    const int axis = axis_named(c, "dim", self);
    const int64_t repeats = integer_within(c, "repeats", 0, MOST_COUNT);
    osm_tensor *like = view_of(c, self);
    like->shape[axis] = product_of(c, like->shape[axis], repeats);
    integer_within(c, "outputSize", like->shape[axis], like->shape[axis]);
    store_split(c, with_axis(c, self, axis + 1, repeats), like, axis, axis);
}

void osm_acl_constant_pad(osm_acl_call *c) {
    tensor_ref self = given(c, "self");
    const counts pad = counts_of(c, "pad", -MOST_COUNT);
    int64_t ends[2][OSM_MAX_RANK] = {{0}};
    if (pad.length % 2 != 0 || pad.length > 2 * self->rank)
        refuse(c, "pad has %d entries; expected a pair for each of up to %d axes", pad.length, self->rank);
    for (int i = 0; i < pad.length; i++)
        ends[i % 2][self->rank - 1 - i / 2] = pad.at[i];
    store(c, padded(c, self, ends[0], ends[1], given(c, "value")), NULL);
}
