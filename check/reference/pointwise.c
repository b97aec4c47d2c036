#include "check/reference/pointwise.h"

#include <math.h>
#include <stdlib.h>

#include "check/reference/promotion.h"
#include "check/reference/reference.h"

enum {
    GRADIENT_ULPS = 2,
    DIVISOR_ULPS = 4 /* in fp64, where its three operations each round */
};

/* The positions of a call, one after another. */
typedef struct walk {
    chk_point point;
    chk_cursor cursors[OSM_MAX_OPERANDS];
} walk;

static chk_typing typing_of(const chk_call *call) {
    return call->reference->pointwise->typing;
}

static osm_dtype promoted_dtype(const chk_call *call) {
    if (typing_of(call) >= CHK_PREDICATE)
        return OSM_BOOL;
    const osm_dtype dtype = chk_promote(call);
    return typing_of(call) == CHK_QUOTIENT && dtype != OSM_NO_DTYPE ? chk_quotient_dtype(call, dtype) : dtype;
}

static osm_dtype result_dtype(const chk_call *call, osm_dtype promoted) {
    return typing_of(call) == CHK_MAGNITUDE ? chk_dtype(promoted)->part : promoted;
}

static osm_dtype factor_dtype(const chk_point *p) {
    const bool is_half = p->dtype == OSM_FP16 || p->dtype == OSM_BF16;
    return is_half && p->call->promotion != OSM_PROMOTE_NUMPY ? OSM_FP32 : p->dtype;
}

static osm_dtype operand_dtype(const chk_point *p, int index) {
    const osm_tensor *input = &p->call->inputs[index];
    const bool is_number = chk_counts_as_number(p->call, index);
    switch (typing_of(p->call)) {
    case CHK_PRODUCT:
    case CHK_QUOTIENT: return input->rank == 0 && index == 1 ? factor_dtype(p) : p->dtype;
    case CHK_EXTREMUM: return is_number && !chk_is_floating(p->dtype) ? input->dtype : p->dtype;
    case CHK_PREDICATE:
    case CHK_COMPARISON: return input->dtype;
    default: return p->dtype;
    }
}

static chk_exact number_at(const chk_point *p, int index) {
    const osm_tensor *number = &p->call->inputs[index], *beside = &p->call->inputs[p->call->main_input];
    const chk_exact value = chk_load_exact(number->dtype, number->data, operand_dtype(p, index));
    if (typing_of(p->call) == CHK_EXTREMUM && !chk_is_floating(p->dtype))
        return (chk_exact){fminl(fmaxl(value.re, chk_dtype(p->dtype)->least), chk_dtype(p->dtype)->greatest)};
    if (typing_of(p->call) != CHK_COMPARISON || !chk_is_floating(number->dtype) || !chk_is_tensor(beside) ||
        !chk_is_floating(beside->dtype))
        return value;
    const osm_dtype part = chk_dtype(beside->dtype)->part;
    return (chk_exact){chk_load_exact(OSM_FP64, &(double){(double)value.re}, part).re,
                       chk_load_exact(OSM_FP64, &(double){(double)value.im}, part).re};
}

/* With `uncast`, tensors keep their values. */
static void start_walk(walk *w, const chk_call *call, bool uncast, int64_t begin, int64_t n) {
    chk_point *p = &w->point;
    *p = (chk_point){call, promoted_dtype(call)};
    for (int i = 0; i < OSM_MAX_OPERANDS; i++)
        w->cursors[i].tensor = NULL;
    if (call->attribute_count > 0)
        p->factor = chk_load_exact(chk_dtype_of_value(&call->attributes[0]), &call->attributes[0].as,
                                   factor_dtype(p));
    for (int i = 0; i < call->input_count; i++) {
        const osm_tensor *input = &call->inputs[i];
        if (chk_is_number(input))
            p->x[i] = number_at(p, i);
        else if (chk_is_tensor(input))
            chk_open_cursor(&w->cursors[i], input, &call->domain, uncast ? input->dtype : operand_dtype(p, i),
                            begin, n);
    }
}

static const chk_point *next_point(walk *w) {
    for (int i = 0; i < OSM_MAX_OPERANDS; i++)
        if (w->cursors[i].tensor)
            w->point.x[i] = chk_next(&w->cursors[i]);
    return &w->point;
}

const char *chk_describe_pointwise(chk_call *call) {
    const bool broadcasts = chk_broadcast_inputs(call, call->input_count);
    const osm_dtype dtype = promoted_dtype(call);
    call->outputs[0] =
        chk_dense(dtype == OSM_NO_DTYPE ? OSM_INT64 : result_dtype(call, dtype), &call->domain);
    if (dtype == OSM_NO_DTYPE)
        return chk_refuse(call, OSM_ERR_DTYPE, "no dtype holds all the inputs");
    if (!broadcasts)
        return "the inputs do not broadcast";
    return call->reference->pointwise->problem ? call->reference->pointwise->problem(call, dtype) : NULL;
}

int64_t chk_expect_pointwise(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    walk w;
    chk_block results;
    start_walk(&w, call, false, begin, n);
    const osm_dtype dtype = result_dtype(call, w.point.dtype);
    const int64_t width = chk_dtype(dtype)->width;
    for (int64_t i = 0; i < n; i++)
        chk_store_exact(dtype, call->reference->pointwise->value(next_point(&w)), results.bytes + i * width);
    chk_convert(dtype, results.bytes, n, call->outputs[0].dtype, expected->bytes);
    return n;
}

long double chk_bound_pointwise(const chk_call *call, int64_t position) {
    const chk_pointwise *op = call->reference->pointwise;
    if (!op->complex_bound)
        return 0;
    walk w;
    start_walk(&w, call, false, position, 1);
    if (chk_parts(w.point.dtype) == 1)
        return 0;
    const chk_exact value = op->value(next_point(&w));
    const long double bound = op->complex_bound(&w.point, value);
    const osm_dtype out = call->outputs[0].dtype;
    const bool is_narrowed = chk_dtype(out)->digits < chk_dtype(w.point.dtype)->digits;
    return bound > 0 && is_narrowed ? chk_bound(out, chk_magnitude(value), 1, bound) : bound;
}

bool chk_is_moderate(const chk_point *p) {
    for (int i = 0; i <= p->call->input_count; i++) {
        const long double size = chk_magnitude(i < p->call->input_count ? p->x[i] : p->factor);
        if (!(size == 0 || (size > 0x1p-250L && size < 0x1p250L)))
            return false;
    }
    return true;
}

/* The terms that make one element of a gradient. */
typedef struct terms {
    chk_exact sum, excess; /* the sum is too great by about that much */
    long double magnitudes;
    int64_t count;
    bool is_open; /* whether one of them is not defined */
} terms;

/* Kahan's summation. Many equal terms all round one way, and would soon cost a plain sum its spare digits. */
static void add_compensated(long double *sum, long double *excess, long double term) {
    const long double corrected = term - *excess, next = *sum + corrected;
    *excess = isfinite(next) ? (next - *sum) - corrected : 0;
    *sum = next;
}

/* Terms have at least fp32, and their sum may be rounded to the result's dtype and then to the input's. */
static long double bound_of_sum(const terms *t, int ulps, osm_dtype result, osm_dtype input) {
    const osm_dtype wide = chk_dtype(result)->part == OSM_FP64 ? OSM_FP64 : OSM_FP32;
    const long double size = chk_magnitude(t->sum);
    const long double more =
        t->count > 1 ? ulps * (2 * chk_ulp(wide, t->magnitudes) + t->count * chk_ulp(wide, 0)) : 0;
    if (t->is_open || (t->magnitudes > chk_dtype(result)->greatest && (t->count > 1 || result != input)))
        return INFINITY;
    if (!isfinite(size))
        return 0;
    const long double bound = chk_bound(input, size, ulps, more);
    return result == input ? bound : fmaxl(bound, chk_bound(result, size, ulps, more));
}

/* The number of the input's element at each position. */
static osm_tensor numbering(const osm_tensor *input, const chk_shape *domain) {
    const chk_shape shape = chk_shape_of(input);
    const osm_tensor dense = chk_dense(input->dtype, &shape);
    osm_tensor numbers = chk_dense(input->dtype, domain);
    for (int axis = 0, own = shape.rank - domain->rank; axis < domain->rank; axis++, own++)
        numbers.strides[axis] = own >= 0 && shape.sizes[own] > 1 ? dense.strides[own] : 0;
    return numbers;
}

void chk_pull_back_pointwise(const chk_call *call, int input, const osm_tensor *grad, chk_slope *slopes) {
    const int64_t positions = chk_shape_count(&call->domain), count = chk_count(&call->inputs[input]);
    const osm_tensor numbers = numbering(&call->inputs[input], &call->domain);
    const chk_typing typing = typing_of(call);
    terms *all = chk_allocate((size_t)count, sizeof *all);
    walk w;
    chk_cursor grads;
    start_walk(&w, call, typing == CHK_PRODUCT || typing == CHK_QUOTIENT, 0, positions);
    chk_open_cursor(&grads, grad, &call->domain, grad->dtype, 0, positions);
    const osm_dtype result = result_dtype(call, w.point.dtype);
    const bool is_complex = chk_parts(w.point.dtype) == 2 || chk_parts(grad->dtype) == 2,
               has_complex_result = chk_parts(result) == 2;
    const int ulps = typing == CHK_QUOTIENT && input == 1 && chk_dtype(result)->part == OSM_FP64
                         ? DIVISOR_ULPS
                         : GRADIENT_ULPS;
    for (int64_t position = 0; position < positions; position++) {
        const chk_point *p = next_point(&w);
        chk_exact g = chk_next(&grads);
        g.im = has_complex_result ? g.im : 0;
        const chk_exact term = call->reference->pointwise->gradient(p, input, g);
        const long double size = chk_magnitude(term);
        terms *t = &all[chk_offset(&numbers, position)];
        add_compensated(&t->sum.re, &t->excess.re, term.re);
        add_compensated(&t->sum.im, &t->excess.im, term.im);
        t->magnitudes += isfinite(size) ? size : 0;
        t->count++;
        t->is_open |= is_complex ? !chk_is_moderate(p) || !isfinite(size)
                                 : typing == CHK_QUOTIENT && !chk_is_moderate(p) &&
                                       isfinite(chk_magnitude(p->x[0]) + chk_magnitude(p->x[1]));
    }
    for (int64_t i = 0; i < count; i++)
        slopes[i] = (chk_slope){{(double)all[i].sum.re, (double)all[i].sum.im},
                                (double)bound_of_sum(&all[i], ulps, grad->dtype, call->inputs[input].dtype)};
    free(all);
}
