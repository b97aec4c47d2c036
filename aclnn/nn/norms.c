/* Softmax, and the norms. Each reads all its inputs before it writes, so outputs may overlap anything. */
#include <math.h>

#include "nn/nn.h"

/* Overwrites x with x less its greatest along the axis. */
static tensor_ref below_peak(osm_acl_call *c, tensor_ref x, int axis) {
    return elements_of(x) > 0 ? update(c, "sub", x, reduced(c, "amax", x, axis, axis)) : x;
}

static tensor_ref log_softmax(osm_acl_call *c, tensor_ref logits, int axis) {
    tensor_ref x = below_peak(c, widened(c, logits), axis);
    return update(c, "sub", x,
                  take_logarithm(c, reduced(c, "sum", exponentiate(c, widened(c, x)), axis, axis)));
}

void osm_acl_nn_softmax(osm_acl_call *c) {
    tensor_ref self = floating(c, "self", 0, OSM_MAX_RANK);
    const int axis = axis_named(c, "dim", self);
    tensor_ref x = exponentiate(c, below_peak(c, widened(c, self), axis));
    store(c, update(c, "div", x, reduced(c, "sum", x, axis, axis)), NULL);
}

void osm_acl_nn_log_softmax(osm_acl_call *c) {
    tensor_ref self = floating(c, "self", 0, OSM_MAX_RANK);
    store(c, log_softmax(c, self, axis_named(c, "dim", self)), NULL);
}

void osm_acl_nn_cross_entropy(osm_acl_call *c) {
    tensor_ref logs = log_softmax(c, floating(c, "logits", 2, 2), 1);
    tensor_ref labels = broadcast_to(c, "labels", floating(c, "labels", 2, 2), logs);
    tensor_ref loss = update(c, "neg", reduced(c, "sum", apply(c, "mul", logs, labels), 1, 1), NULL);
    tensor_ref backprop = update(c, "sub", exponentiate(c, logs), labels);
    store_loosely(c, loss, "loss");
    store(c, backprop, "backprop");
}

/* Divides x, in place, by its root mean square over the axes from `first`. Returns the reciprocal of that. */
static tensor_ref rescale(osm_acl_call *c, tensor_ref x, int first) {
    tensor_ref squares = reduced(c, "mean", apply(c, "mul", x, x), first, x->rank - 1);
    tensor_ref rstd = update(c, "rsqrt", update(c, "add", squares, number(c, real(c, "eps"))), NULL);
    update(c, "mul", x, rstd);
    return rstd;
}

/* Takes its mean from x, in place, and returns it. Squaring only afterwards keeps a large mean from
 * cancelling. */
static tensor_ref centre(osm_acl_call *c, tensor_ref x, int first) {
    tensor_ref mean = reduced(c, "mean", x, first, x->rank - 1);
    update(c, "sub", x, mean);
    return mean;
}

/* The first of x's last axes, which must have the shape of `like`. */
static int last_axes(osm_acl_call *c, tensor_ref x, const char *name, tensor_ref like) {
    const int first = x->rank - like->rank;
    if (like->rank == 0 || first < 0)
        refuse(c, "%s stands for %d axes; expected 1 to %d", name, like->rank, x->rank);
    for (int axis = 0; axis < first; axis++)
        x = without_axis(c, x, 0);
    expect_shape(c, name, like, x);
    return first;
}

void osm_acl_nn_rms_norm(osm_acl_call *c) {
    tensor_ref x = floating(c, "x", 1, OSM_MAX_RANK), gamma = floating(c, "gamma", 1, OSM_MAX_RANK),
               sum = NULL;
    if (given(c, "x2")) {
        expect_shape(c, "x2", floating(c, "x2", 1, OSM_MAX_RANK), x);
        x = sum = apply(c, "add", x, given(c, "x2"));
    }
    x = widened(c, x);
    tensor_ref rstd = rescale(c, x, last_axes(c, x, "gamma", gamma));
    update(c, "mul", x, gamma);
    store_loosely(c, rstd, "rstd");
    store(c, sum, "xOut");
    store(c, x, "y");
}

/* x op= the parameter of that name, if it is given. It has the shape of `like`. */
static void adjust(osm_acl_call *c, const char *op, tensor_ref x, const char *name, tensor_ref like) {
    tensor_ref parameter = floating(c, name, 0, OSM_MAX_RANK);
    if (parameter) {
        expect_shape(c, name, parameter, like);
        update(c, op, x, parameter);
    }
}

static void store_with_statistics(osm_acl_call *c, tensor_ref result, tensor_ref mean, tensor_ref rstd) {
    store_loosely(c, mean, "mean");
    store_loosely(c, rstd, "rstd");
    store(c, result, NULL);
}

void osm_acl_nn_layer_norm(osm_acl_call *c) {
    tensor_ref x = widened(c, floating(c, "x", 1, OSM_MAX_RANK));
    const counts shape = counts_of(c, "shape", 0);
    const osm_tensor like = osm_dense(NULL, x->dtype, shape.length, shape.at);
    const int first = last_axes(c, x, "shape", &like);
    tensor_ref mean = centre(c, x, first), rstd = rescale(c, x, first);
    adjust(c, "mul", x, "weight", &like);
    adjust(c, "add", x, "bias", &like);
    store_with_statistics(c, x, mean, rstd);
}

void osm_acl_nn_group_norm(osm_acl_call *c) {
    expect_channels_first(c);
    tensor_ref x = widened(c, floating(c, "x", 2, OSM_MAX_RANK));
    tensor_ref rows = merged(c, with_axis(c, x, 2, 1), 2, -1);
    integer_within(c, "N", rows->shape[0], rows->shape[0]);
    integer_within(c, "HxW", rows->shape[2], rows->shape[2]);
    const int64_t channels = integer_within(c, "C", rows->shape[1], rows->shape[1]),
                  groups = integer_within(c, "groups", 1, MOST_COUNT);
    if (channels % groups != 0)
        refuse(c, "groups is %" PRId64 ", which does not divide C, %" PRId64, groups, channels);
    tensor_ref grouped = split(c, rows, 1, groups, channels / groups);
    tensor_ref mean = centre(c, grouped, 2), rstd = rescale(c, grouped, 2);
    const osm_tensor like = osm_vector(NULL, x->dtype, channels);
    adjust(c, "mul", swapped(c, rows, 1, 2), "gamma", &like);
    adjust(c, "add", swapped(c, rows, 1, 2), "beta", &like);
    store_with_statistics(c, x, mean, rstd);
}

void osm_acl_nn_norm(osm_acl_call *c) {
    const double p = real(c, "p");
    tensor_ref x = update(c, "abs", widened(c, floating(c, "self", 0, OSM_MAX_RANK)), NULL);
    const bool has_powers = p != 0 && p != 1 && !isinf(p);
    if (has_powers)
        x = p == 2 ? update(c, "mul", x, x) : raise_to(c, x, number(c, p));
    if (p == 0)
        update(c, "ne", x, number(c, 0));
    const char *op = !isinf(p) ? "sum" : p > 0 ? "amax" : "amin";
    x = take(c, (op_step){op, {x}, {axes_or_all(c, "dims"), value_of(c, "keepdim")}});
    if (has_powers)
        x = p == 2 ? update(c, "sqrt", x, NULL) : raise_to(c, x, number(c, 1 / p));
    store_loosely(c, x, NULL);
}
