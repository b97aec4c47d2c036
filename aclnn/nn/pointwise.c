/* Elementary functions and activations, two elements at a time: the width that SLEEF has on every CPU. */
#include <math.h>
#include <sleef.h>
#include <string.h>

#include "nn/nn.h"

typedef double pair __attribute__((vector_size(16)));
typedef int64_t truths __attribute__((vector_size(16)));
typedef pair body(pair x, const pair *with);

enum {
    TASK_ELEMENTS = 8192
};

typedef struct mapping {
    body *function;
    double *data;
    const double *second; /* if not NULL, its elements come first in `with` */
    int64_t count;
    pair with[3];
} mapping;

static pair both(double value) {
    return (pair){value, value};
}

static void map_part(void *job, size_t task) {
    mapping m = *(const mapping *)job;
    const int64_t first = (int64_t)task * TASK_ELEMENTS;
    const int64_t end = m.count - first < TASK_ELEMENTS ? m.count : first + TASK_ELEMENTS;
    for (int64_t i = first; i < end; i += 2) {
        const int64_t next = i + 1 < end ? i + 1 : i;
        if (m.second)
            m.with[0] = (pair){m.second[i], m.second[next]};
        const pair result = m.function((pair){m.data[i], m.data[next]}, m.with);
        m.data[i] = result[0], m.data[next] = result[1];
    }
}

static tensor_ref map(osm_acl_call *c, tensor_ref x, mapping m) {
    m.data = x->data;
    m.count = elements_of(x);
    if (has_data(c))
        in_parallel((size_t)((m.count + TASK_ELEMENTS - 1) / TASK_ELEMENTS), map_part, &m);
    return x;
}

static void map_self(osm_acl_call *c, mapping m) {
    store(c, map(c, widened(c, given(c, "self")), m), NULL);
}

static pair choose(truths condition, pair a, pair b) {
    return (pair)((condition & (truths)a) | (~condition & (truths)b));
}

static pair exp_of(pair x, const pair *with) {
    (void)with;
    return Sleef_expd2_u10(x);
}

static pair log_of(pair x, const pair *with) {
    (void)with;
    return Sleef_logd2_u10(x);
}

static pair sin_of(pair x, const pair *with) {
    (void)with;
    return Sleef_sind2_u10(x);
}

static pair cos_of(pair x, const pair *with) {
    (void)with;
    return Sleef_cosd2_u10(x);
}

static pair tanh_of(pair x, const pair *with) {
    (void)with;
    return Sleef_tanhd2_u10(x);
}

static pair power(pair x, const pair *exponent) {
    return Sleef_powd2_u10(x, *exponent);
}

static pair sigmoid(pair x, const pair *with) {
    return 1 / (1 + exp_of(-x, with));
}

static pair silu(pair x, const pair *with) {
    return x * sigmoid(x, with);
}

static pair hardsigmoid(pair x, const pair *with) {
    (void)with;
    return choose(x <= -3, both(0), choose(x >= 3, both(1), (x + 3) / 6));
}

static pair hardswish(pair x, const pair *with) {
    return x * hardsigmoid(x, with);
}

/* 1 + erf and 1 + tanh would cancel far below 0. erfc and the sigmoid do not. */
static pair exact_gelu(pair x, const pair *with) {
    (void)with;
    return x * 0.5 * (pair)Sleef_erfcd2_u15(x * -M_SQRT1_2);
}

static pair tanh_gelu(pair x, const pair *with) {
    return x * sigmoid(M_2_SQRTPI * M_SQRT2 * (x + 0.044715 * x * x * x), with);
}

static pair elu(pair x, const pair *with) {
    const pair alpha = with[0], scale = with[1], input_scale = with[2];
    return scale * choose(x > 0, x, alpha * (pair)Sleef_expm1d2_u10(x * input_scale));
}

static pair leaky_relu(pair x, const pair *slope) {
    return choose(x > 0, x, x * *slope);
}

static pair softplus(pair x, const pair *with) {
    const pair beta = with[0], threshold = with[1];
    return choose(x * beta > threshold, x, (pair)Sleef_log1pd2_u10(exp_of(x * beta, with)) / beta);
}

tensor_ref exponentiate(osm_acl_call *c, tensor_ref x) {
    return map(c, x, (mapping){exp_of});
}

tensor_ref take_logarithm(osm_acl_call *c, tensor_ref x) {
    return map(c, x, (mapping){log_of});
}

tensor_ref raise_to(osm_acl_call *c, tensor_ref x, tensor_ref exponent) {
    return map(c, x, (mapping){power, .second = widened(c, broadcast_to(c, "exponent", exponent, x))->data});
}

void osm_acl_nn_exp(osm_acl_call *c) {
    map_self(c, (mapping){exp_of});
}

void osm_acl_nn_log(osm_acl_call *c) {
    map_self(c, (mapping){log_of});
}

void osm_acl_nn_sin(osm_acl_call *c) {
    map_self(c, (mapping){sin_of});
}

void osm_acl_nn_cos(osm_acl_call *c) {
    map_self(c, (mapping){cos_of});
}

void osm_acl_nn_tanh(osm_acl_call *c) {
    map_self(c, (mapping){tanh_of});
}

void osm_acl_nn_sigmoid(osm_acl_call *c) {
    map_self(c, (mapping){sigmoid});
}

void osm_acl_nn_silu(osm_acl_call *c) {
    map_self(c, (mapping){silu});
}

void osm_acl_nn_hardsigmoid(osm_acl_call *c) {
    map_self(c, (mapping){hardsigmoid});
}

void osm_acl_nn_hardswish(osm_acl_call *c) {
    map_self(c, (mapping){hardswish});
}

static mapping gelu_asked_for(osm_acl_call *c) {
    return (mapping){integer_within(c, "approximate", 0, 1) ? tanh_gelu : exact_gelu};
}

void osm_acl_nn_tanh_gelu(osm_acl_call *c) {
    map_self(c, (mapping){tanh_gelu});
}

void osm_acl_nn_gelu(osm_acl_call *c) {
    map_self(c, gelu_asked_for(c));
}

void osm_acl_nn_elu(osm_acl_call *c) {
    map_self(c, (mapping){elu, .with = {both(real(c, "alpha")), both(real(c, "scale")),
                                        both(real(c, "inputScale"))}});
}

void osm_acl_nn_leaky_relu(osm_acl_call *c) {
    map_self(c, (mapping){leaky_relu, .with = {both(real(c, "slope"))}});
}

void osm_acl_nn_softplus(osm_acl_call *c) {
    map_self(c, (mapping){softplus, .with = {both(real(c, "beta")), both(real(c, "threshold"))}});
}

void osm_acl_nn_pow(osm_acl_call *c) {
    tensor_ref self = given(c, "self"), exponent = given(c, "exponent");
    if (argument_named(c, "self")->has_scalar)
        self = broadcast_to(c, "self", self, exponent);
    store(c, raise_to(c, widened(c, self), exponent), NULL);
}

/* The activation of one half of self, times the other. */
static void gate(osm_acl_call *c, mapping activation, bool activates_first) {
    tensor_ref self = floating(c, "self", 1, OSM_MAX_RANK);
    const int axis = axis_named(c, "dim", self);
    const int64_t half = self->shape[axis] / 2;
    if (self->shape[axis] % 2 != 0)
        refuse(c, "self has the odd size %" PRId64 " along dim", self->shape[axis]);
    tensor_ref active = map(c, widened(c, part(c, self, axis, activates_first ? 0 : half, half)), activation);
    store(c, apply(c, "mul", active, part(c, self, axis, activates_first ? half : 0, half)), NULL);
    store(c, active, "outGelu");
}

void osm_acl_nn_swiglu(osm_acl_call *c) {
    gate(c, (mapping){silu}, true);
}

void osm_acl_nn_geglu(osm_acl_call *c) {
    gate(c, gelu_asked_for(c), integer(c, "activateLeft"));
}
