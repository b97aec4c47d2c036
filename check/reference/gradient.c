#include "check/reference/gradient.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_differentiable(const chk_binding *binding, int input) {
    return (osm_param_flags(binding->input_params[input]) & OSM_PARAM_DIFFERENTIABLE) != 0 &&
           chk_is_tensor(&binding->call.inputs[input]) &&
           chk_is_floating(binding->call.inputs[input].dtype) &&
           chk_is_floating(binding->call.outputs[0].dtype);
}

static bool any_asks(const chk_binding *binding) {
    for (int i = 0; i < binding->call.input_count; i++)
        if (binding->input_args[i] >= 0 && binding->c->args[binding->input_args[i]].backward)
            return true;
    return false;
}

bool chk_wants_gradient(const chk_binding *binding, int input) {
    return is_differentiable(binding, input) &&
           (!any_asks(binding) || binding->c->args[binding->input_args[input]].backward);
}

bool chk_has_gradients(const chk_binding *binding, chk_text *reason) {
    for (int i = 0; i < binding->call.input_count; i++)
        if (chk_wants_gradient(binding, i))
            return true;
    return chk_say(reason, "backward is set, and no input that it is for has a gradient");
}

int chk_saved_output(const chk_binding *binding) {
    int output = binding->call.output_count - 1;
    while (output > 0 && !chk_output_is(binding, output, OSM_PARAM_SAVED))
        output--;
    return output;
}

void chk_load_parts(const osm_tensor *tensor, int64_t position, long double *parts) {
    const chk_dtype_facts *facts = chk_dtype(tensor->dtype);
    const char *element = (const char *)tensor->data + chk_offset(tensor, position) * facts->width;
    parts[0] = chk_load_one(facts->part, element);
    parts[1] = facts->family == CHK_COMPLEX ? chk_load_one(facts->part, element + facts->width / 2) : 0;
}

static osm_tensor new_like(const osm_tensor *tensor, osm_dtype dtype) {
    const chk_shape shape = chk_shape_of(tensor);
    osm_tensor fresh = chk_dense(dtype, &shape);
    fresh.data = chk_allocate((size_t)chk_count(&fresh), (size_t)chk_dtype(dtype)->width);
    return fresh;
}

/* One output of the forward reference. Free its data. */
static osm_tensor run_forward(const chk_call *given, int output) {
    chk_call call = *given;
    call.notes = NULL;
    if (call.reference->prepass)
        call.reference->prepass(&call);
    const osm_tensor part = chk_expected_part(&call, output), result = new_like(&part, part.dtype);
    const int64_t positions = chk_shape_count(&call.domain);
    chk_block expected[OSM_MAX_OPERANDS];
    for (int64_t begin = 0, next = 0; begin < positions; begin += CHK_BLOCK) {
        const int64_t n =
            call.reference->expect(&call, begin, chk_min(CHK_BLOCK, positions - begin), expected);
        chk_write(&result, next, n, expected[output].bytes);
        next += n;
    }
    free(call.notes);
    return result;
}

/* Runs the operator on the input's element numbers, with zeros for every other value that it could take. */
static int64_t *trace_origins(const chk_binding *binding, int input) {
    static int64_t zero;
    chk_call call = binding->call;
    for (int i = 0; i < call.input_count; i++) {
        if (!(call.value_inputs >> i & 1))
            continue;
        call.inputs[i].dtype = OSM_INT64;
        call.inputs[i].data = &zero;
        memset(call.inputs[i].strides, 0, sizeof call.inputs[i].strides);
    }
    for (int i = 0; i < call.attribute_count; i++)
        if (osm_param_kind(chk_param_at(call.op, OSM_ROLE_ATTRIBUTE, i)) == OSM_VALUE_NUMBER)
            call.attributes[i] = (osm_value){OSM_VALUE_INT};
    call.inputs[input] = new_like(&call.inputs[input], OSM_INT64);
    call.outputs[0].dtype = OSM_INT64;
    int64_t *numbers = call.inputs[input].data;
    for (int64_t i = 0, count = chk_count(&call.inputs[input]); i < count; i++)
        numbers[i] = i + 1;
    int64_t *origins = run_forward(&call, 0).data;
    free(numbers);
    return origins;
}

chk_gradient chk_open_gradient(const chk_binding *binding, int input) {
    chk_gradient gradient = {binding, input, run_forward(&binding->call, 0), .most_terms = 1};
    const int saved = chk_saved_output(binding);
    gradient.saved = saved == 0 ? gradient.result : run_forward(&binding->call, saved);
    if (binding->call.reference->pull_back || binding->call.reference->derivative.power != 0)
        return gradient;
    gradient.origins = trace_origins(binding, input);
    int64_t *terms = chk_allocate((size_t)chk_count(&binding->call.inputs[input]), sizeof *terms);
    for (int64_t i = 0, count = chk_count(&gradient.result); i < count; i++)
        if (gradient.origins[i] > 0)
            gradient.most_terms = chk_max(gradient.most_terms, ++terms[gradient.origins[i] - 1]);
    free(terms);
    return gradient;
}

void chk_close_gradient(chk_gradient *gradient) {
    if (gradient->saved.data != gradient->result.data)
        free(gradient->saved.data);
    free(gradient->result.data);
    free(gradient->origins);
}

/* Multiplies by the conjugate of the derivative. A real result stays out of complex arithmetic, in which an
 * infinity would meet a zero. */
static void apply_derivative(const chk_gradient *gradient, int64_t position, double *term) {
    const chk_call *call = &gradient->binding->call;
    const int power = call->reference->derivative.power;
    long double r[2], parts[2] = {term[0], term[1]};
    chk_load_parts(&gradient->result, position, r);
    const bool is_complex = chk_parts(call->inputs[0].dtype) == 2;
    const long double norm = r[0] * r[0] + r[1] * r[1];
    const long double step[2] = {power > 0    ? r[0]
                                 : is_complex ? r[0] / norm
                                              : 1 / r[0],
                                 power > 0 ? -r[1] : r[1] / norm};
    for (int i = 0; i < abs(power); i++) {
        const long double real = parts[0] * step[0] - (is_complex ? parts[1] * step[1] : 0);
        parts[1] = is_complex ? parts[0] * step[1] + parts[1] * step[0] : 0;
        parts[0] = real;
    }
    term[0] = (double)(parts[0] * call->reference->derivative.factor);
    term[1] = (double)(parts[1] * call->reference->derivative.factor);
}

chk_slope *chk_expect_gradient(const chk_gradient *gradient, const osm_tensor *grad) {
    const chk_call *call = &gradient->binding->call;
    const chk_shape shape = chk_shape_of(grad);
    const int64_t count = chk_count(grad), parts = chk_parts(grad->dtype);
    chk_slope *slopes = chk_allocate((size_t)chk_count(&call->inputs[gradient->input]), sizeof *slopes);
    if (call->reference->pull_back) {
        call->reference->pull_back(call, gradient->input, grad, slopes);
        return slopes;
    }
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_block block;
        double terms[2 * CHK_BLOCK];
        chk_load(chk_dtype(grad->dtype)->part, chk_read(grad, &shape, begin, n, &block), n * parts, terms);
        for (int64_t i = 0; i < n; i++) {
            const int64_t origin = gradient->origins ? gradient->origins[begin + i] - 1 : begin + i;
            for (int64_t part = 0; part < parts && origin >= 0; part++)
                slopes[origin].parts[part] += terms[i * parts + part];
            if (!gradient->origins)
                apply_derivative(gradient, origin, slopes[origin].parts);
        }
    }
    return slopes;
}

/* What a function that computes adds to the error of one difference: its result is rounded at its own size
 * and not at the input's, and at a kink the two sides have different slopes. */
static long double error_of_computing(const osm_tensor *middle, int64_t position, const long double *a,
                                      const long double *b) {
    long double m[2];
    chk_load_parts(middle, position, m);
    return 0x1p-50L * hypotl(m[0], m[1]) + hypotl(a[0] - 2 * m[0] + b[0], a[1] - 2 * m[1] + b[1]);
}

/* The slope of the real inner product of grad and the result, along the number at `x`. */
static long double slope_along(const chk_call *call, const osm_tensor *result, const osm_tensor *grad,
                               double *x, double step, long double *error) {
    const double middle = *x, above = middle + step, below = middle - step;
    *x = above;
    const osm_tensor high = run_forward(call, 0);
    *x = below;
    const osm_tensor low = run_forward(call, 0);
    *x = middle;
    const int64_t width = chk_dtype(grad->dtype)->width;
    long double slope = 0;
    for (int64_t i = 0, count = chk_count(grad); i < count; i++) {
        if (!call->reference->pull_back &&
            memcmp((char *)high.data + i * width, (char *)low.data + i * width, (size_t)width) == 0)
            continue;
        long double g[2], a[2], b[2];
        chk_load_parts(grad, i, g);
        chk_load_parts(&high, i, a);
        chk_load_parts(&low, i, b);
        const long double real = (a[0] - b[0]) / (above - below), imaginary = (a[1] - b[1]) / (above - below);
        slope += g[0] * real + g[1] * imaginary;
        /* Truncation and rounding each cost about 2^-34 of a term. */
        *error += 0x1p-28L * hypotl(g[0], g[1]) * hypotl(real, imaginary);
        if (call->reference->pull_back)
            *error += hypotl(g[0], g[1]) * error_of_computing(result, i, a, b) / step;
    }
    free(high.data);
    free(low.data);
    return slope;
}

static bool computes_in_fp64(const chk_call *call) {
    for (int i = 0; i < call->input_count; i++)
        if (call->value_inputs >> i & 1 && chk_is_floating(call->inputs[i].dtype) &&
            chk_dtype(call->inputs[i].dtype)->part != OSM_FP64)
            return false;
    return chk_dtype(call->outputs[0].dtype)->part == OSM_FP64;
}

bool chk_finite_differences(const chk_gradient *gradient, const osm_tensor *grad, int64_t position,
                            long double *parts, long double *error) {
    chk_call call = gradient->binding->call;
    const osm_tensor input = call.inputs[gradient->input];
    long double x[2];
    chk_load_parts(&input, position, x);
    const double size = (double)hypotl(x[0], x[1]), step = size * 0x1p-17;
    if (!computes_in_fp64(&call) || !(size > 0x1p-100 && size < 0x1p100) ||
        (call.reference->derivative.power != 0 && x[0] < 0 && fabsl(x[1]) <= step))
        return false;
    const osm_tensor own = call.inputs[gradient->input] = new_like(&input, input.dtype);
    chk_copy_elements(&input, &own);
    const int64_t count = chk_parts(input.dtype);
    *error = parts[1] = 0;
    for (int64_t part = 0; part < count; part++)
        parts[part] = slope_along(&call, &gradient->result, grad,
                                  (double *)own.data + position * count + part, step, error);
    free(own.data);
    /* Where several kinks meet, a function may be flat, and its gradient a convention. */
    return !call.reference->pull_back || (isfinite(*error) && (parts[0] != 0 || parts[1] != 0));
}
