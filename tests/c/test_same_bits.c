/* What no reference pins down, such as results that may be a step off and sums that round, must still not
 * depend on the ISA or the threads. Only a rounded sum over several axes may depend on the layout. */
#include "kernels/bodies/casts.h"
#include "unit.h"

enum {
    ROWS = 2101, /* more than one run of a sum */
    COLUMNS = 67,
    MAP_LENGTH = 50021 /* enough for threads in the wider dtypes */
};

typedef enum values {
    ANY_BITS,  /* the whole range, with zeros, infinities and NaN */
    FINITE,    /* every exponent, so that sums overflow and underflow */
    CANCELLING /* pairs of large opposites among small terms, so that a sum shows its order */
} values;

static int64_t count_of(const osm_tensor *tensor) {
    int64_t count = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

/* The large terms come in squares of four, which cancel along either axis. */
static double cancelling(int64_t position, osm_dtype part) {
    const int64_t row = position / COLUMNS, column = position % COLUMNS;
    if (row / 2 % 3 != 1 || column / 2 % 3 != 1)
        return (double)random_between(-9999, 9999) / 777;
    return ((row + column) % 2 ? 1 : -1) * (part == OSM_FP16 ? 0x1p10 : part == OSM_FP64 ? 0x1p90 : 0x1p50);
}

static osm_tensor random_tensor(osm_dtype dtype, values kind, int32_t rank, const int64_t *shape) {
    static const double specials[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN};
    osm_tensor tensor = osm_dense(NULL, dtype, rank, shape);
    const osm_dtype part = osm_part_dtype(dtype);
    const size_t width = (size_t)osm_width(part), bytes = (size_t)count_of(&tensor) * osm_dtype_size(dtype);
    char *data = tensor.data = allocate(bytes);
    random_bytes(data, bytes);
    for (char *at = data; at < data + bytes; at += width) {
        double value = specials[random_bits() % LENGTH(specials)];
        if (kind == CANCELLING)
            value = cancelling((at - data) / osm_width(dtype), part);
        else if (kind == FINITE)
            value = 0;
        if (kind == CANCELLING ||
            (kind == FINITE ? !isfinite(osm_load_as_fp64(at, part)) : random_bits() % 8 == 0))
            osm_cast_element(&value, OSM_FP64, at, part);
    }
    return tensor;
}

static bool same_bits(const osm_tensor *a, const char *b) {
    const osm_dtype part = osm_part_dtype(a->dtype);
    const size_t width = (size_t)osm_width(part), bytes = (size_t)count_of(a) * osm_dtype_size(a->dtype);
    const char *own = a->data;
    for (size_t at = memcmp(own, b, bytes) == 0 ? bytes : 0; at < bytes; at += width)
        if (osm_load_bits(own + at, width) != osm_load_bits(b + at, width) &&
            !(isnan(osm_load_as_fp64(own + at, part)) && isnan(osm_load_as_fp64(b + at, part))))
            return false;
    return true;
}

typedef struct call {
    const osm_op *op;
    const osm_tensor *inputs[OSM_MAX_OPERANDS];
    size_t input_count;
    osm_value attribute;
    const osm_tensor *result, *grad; /* it is a forward call if there is no grad */
    size_t input;
} call;

static osm_status make_call(const osm_context *context, const call *c, osm_tensor *out) {
    const size_t attributes = c->attribute.kind != OSM_VALUE_NONE;
    return c->grad
               ? osm_op_backward(context, c->op, c->inputs, c->input_count, &c->attribute, attributes,
                                 c->result, c->grad, c->input, out)
               : osm_op_call(context, c->op, c->inputs, c->input_count, &c->attribute, attributes, &out, 1);
}

/* Returns the result, which is row-major and has the model's dtype and shape. Free its data. */
static osm_tensor assert_same_bits(const call *c, const osm_tensor *model) {
    static const int threads[] = {1, 2, 5};
    osm_tensor first = osm_dense(NULL, model->dtype, model->rank, model->shape), out = first;
    const size_t bytes = (size_t)count_of(&out) * osm_dtype_size(out.dtype);
    first.data = allocate(bytes), out.data = allocate(bytes);
    assert_ok(make_call(context_for(OSM_ISA_SCALAR, 3), c, &first));
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++) {
        for (size_t t = 0; t < LENGTH(threads) && context_for(isa, 1); t++) {
            memset(out.data, 0x5a, bytes);
            assert_ok(make_call(context_for(isa, threads[t]), c, &out));
            if (!same_bits(&first, out.data))
                fail_msg("%s%s of %s differs for %s on %d threads", osm_op_name(c->op),
                         c->grad ? "'s gradient" : "", osm_dtype_name(c->inputs[0]->dtype), osm_isa_name(isa),
                         threads[t]);
        }
    }
    free(out.data);
    return first;
}

/* The result and every gradient. False if the operator refuses such inputs. */
static bool assert_all_same(call c, const osm_tensor *grad_values) {
    osm_tensor planned = {0};
    if (osm_op_plan(c.op, c.inputs, c.input_count, &c.attribute, c.attribute.kind != OSM_VALUE_NONE,
                    (osm_tensor *[]){&planned}, 1) != OSM_OK)
        return false;
    const osm_tensor result = assert_same_bits(&c, &planned);
    osm_tensor grad = result;
    grad.data = grad_values->data;
    c.result = &result, c.grad = &grad;
    for (; c.input < c.input_count && osm_dtype_in(result.dtype, OSM_SET_INEXACT); c.input++)
        if (osm_dtype_in(c.inputs[c.input]->dtype, OSM_SET_INEXACT) &&
            (osm_param_flags(osm_op_param(c.op, c.input)) & OSM_PARAM_DIFFERENTIABLE))
            free(assert_same_bits(&c, c.inputs[c.input]).data);
    free(result.data);
    return true;
}

TEST(pointwise_operators_and_their_gradients_have_the_same_bits) {
    int tried = 0;
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
        osm_tensor operands[OSM_MAX_OPERANDS];
        for (size_t i = 0; i < OSM_MAX_OPERANDS; i++)
            operands[i] = random_tensor(dtype, ANY_BITS, SHAPE(MAP_LENGTH));
        for (size_t number = 0; osm_op_at(number); number++) {
            call c = {osm_op_at(number)};
            for (; osm_param_role(osm_op_param(c.op, c.input_count)) == OSM_ROLE_INPUT; c.input_count++)
                c.inputs[c.input_count] = &operands[c.input_count];
            if ((osm_op_traits(c.op) & OSM_OP_POINTWISE) == 0)
                continue;
            const long before = threaded_loops();
            const bool is_taken = assert_all_same(c, &operands[3]);
            assert_true(!is_taken || osm_width(dtype) < 8 || threaded_loops() > before);
            tried += is_taken;
            c.attribute = (osm_value){OSM_VALUE_INT, .as.i = 77}; /* for those that take an alpha */
            if (osm_param_kind(osm_op_param(c.op, c.input_count)) == OSM_VALUE_NUMBER && c.input_count == 2)
                tried += assert_all_same(c, &operands[3]);
        }
        for (size_t i = 0; i < OSM_MAX_OPERANDS; i++)
            free(operands[i].data);
    }
    assert_true(tried > 300);
}

/* The same values, with the first axis fastest in memory. */
static osm_tensor in_columns(const osm_tensor *tensor) {
    osm_tensor turned = *tensor;
    turned.data = allocate((size_t)count_of(tensor) * osm_dtype_size(tensor->dtype));
    turned.strides[0] = 1, turned.strides[1] = tensor->shape[0];
    assert_ok(osm_copy(NULL, tensor, &turned));
    return turned;
}

static void assert_any_layout(call c, const osm_tensor *turned) {
    osm_tensor planned = {0};
    assert_ok(osm_op_plan(c.op, c.inputs, 1, &c.attribute, c.attribute.kind != OSM_VALUE_NONE,
                          (osm_tensor *[]){&planned}, 1));
    const osm_tensor by_rows = assert_same_bits(&c, &planned);
    c.inputs[0] = turned;
    const osm_tensor by_columns = assert_same_bits(&c, &planned);
    const bool sums_all =
        c.attribute.kind == OSM_VALUE_NONE && (c.op == osm_op_find("sum") || c.op == osm_op_find("mean"));
    if (!(sums_all && osm_dtype_in(planned.dtype, OSM_SET_INEXACT)) && !same_bits(&by_rows, by_columns.data))
        fail_msg("%s of %s depends on the layout", osm_op_name(c.op), osm_dtype_name(turned->dtype));
    free(by_rows.data), free(by_columns.data);
}

static void assert_same_reductions(const osm_tensor *self) {
    static const char *const names[] = {"sum", "mean", "amax", "amin", "argmax", "argmin", "any", "cumsum"};
    const osm_tensor turned = in_columns(self);
    const long before = threaded_loops();
    for (size_t n = 0; n < LENGTH(names); n++) {
        for (int64_t dim = 0; dim < 3; dim++) { /* the last stands for both */
            call c = {osm_op_find(names[n]), {self}, 1, {OSM_VALUE_INT, .as.i = dim}};
            if (dim == 2)
                c.attribute.kind = OSM_VALUE_NONE;
            else if (osm_param_kind(osm_op_param(c.op, 1)) == OSM_VALUE_INTS)
                c.attribute = (osm_value){OSM_VALUE_INTS, .as.ints = {&dim, 1}};
            if (assert_all_same(c, self))
                assert_any_layout(c, &turned);
            else
                assert_true(n > 0);
        }
    }
    assert_true(threaded_loops() > before || count_of(self) * osm_width(self->dtype) < 256 << 10);
    free(turned.data);
}

TEST(reductions_and_their_gradients_have_the_same_bits) {
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
        for (values kind = ANY_BITS; kind <= (dtype < OSM_FP16 ? ANY_BITS : CANCELLING); kind++) {
            /* Few enough terms for most sums of any bits to meet no NaN. */
            const osm_tensor self =
                random_tensor(dtype, kind, SHAPE(kind == ANY_BITS && dtype >= OSM_FP16 ? 5 : ROWS, COLUMNS));
            assert_same_reductions(&self);
            free(self.data);
        }
    }
}

/* Short rows are turned over to be folded, and narrow ones are read many at a time. */
TEST(reductions_of_narrow_arrays_have_the_same_bits) {
    static const osm_dtype dtypes[] = {OSM_INT8, OSM_FP16, OSM_FP32, OSM_FP64, OSM_COMPLEX128};
    static const int64_t widths[] = {3, 7, 16};
    for (size_t d = 0; d < LENGTH(dtypes); d++) {
        for (size_t w = 0; w < LENGTH(widths); w++) {
            const osm_tensor self =
                random_tensor(dtypes[d], d == 0 ? ANY_BITS : CANCELLING, SHAPE(ROWS, widths[w]));
            assert_same_reductions(&self);
            free(self.data);
        }
    }
}

static void assert_same_gradient(const char *name, call c) {
    c.op = osm_op_find(name);
    free(assert_same_bits(&c, c.inputs[c.input]).data);
}

static void assert_same_sums(const osm_tensor *grad, const osm_tensor *mask, int32_t rank,
                             const int64_t *shape) {
    const osm_tensor self = osm_dense(grad->data, grad->dtype, rank, shape);
    int64_t selected = 0;
    const osm_tensor count = osm_scalar(&selected, OSM_INT64);
    assert_ok(osm_masked_select(NULL, mask, mask, NULL, &count));
    const osm_tensor flat = osm_vector(grad->data, grad->dtype, selected);
    assert_same_gradient("copy", (call){.inputs = {&self}, 1, .grad = grad});
    assert_same_gradient("mul", (call){.inputs = {&self, grad}, 2, .grad = grad});
    assert_same_gradient("where", (call){.inputs = {mask, &self, &self}, 3, .grad = grad, .input = 2});
    assert_same_gradient("masked_select", (call){.inputs = {&self, mask}, 2, .grad = &flat});
}

TEST(gradients_that_sum_have_the_same_bits) {
    static const osm_dtype dtypes[] = {OSM_BF16, OSM_FP32, OSM_COMPLEX128};
    const osm_tensor mask = random_tensor(OSM_BOOL, ANY_BITS, SHAPE(ROWS, COLUMNS));
    int32_t indices[ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        ((uint8_t *)mask.data)[i] &= 1;
    for (int i = 0; i < ROWS; i++)
        indices[i] = (int32_t)random_between(0, 6);
    for (size_t d = 0; d < LENGTH(dtypes); d++) {
        const osm_tensor grad = random_tensor(dtypes[d], CANCELLING, SHAPE(ROWS, COLUMNS));
        const long before = threaded_loops();
        assert_same_sums(&grad, &mask, SHAPE(1));
        assert_same_sums(&grad, &mask, SHAPE(COLUMNS));
        assert_same_sums(&grad, &mask, SHAPE(ROWS, 1));
        for (int dim = 0; dim < 2; dim++) {
            const osm_tensor self =
                osm_dense(NULL, dtypes[d], SHAPE(dim == 0 ? 7 : ROWS, dim == 0 ? COLUMNS : 7));
            const osm_tensor index = osm_vector(indices, OSM_INT32, grad.shape[dim]);
            assert_same_gradient(
                "index_select",
                (call){.inputs = {&self, &index}, 2, {OSM_VALUE_INT, .as.i = dim}, .grad = &grad});
        }
        assert_true(threaded_loops() > before);
        free(grad.data);
    }
    free(mask.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pointwise_operators_and_their_gradients_have_the_same_bits),
        cmocka_unit_test(reductions_and_their_gradients_have_the_same_bits),
        cmocka_unit_test(reductions_of_narrow_arrays_have_the_same_bits),
        cmocka_unit_test(gradients_that_sum_have_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
