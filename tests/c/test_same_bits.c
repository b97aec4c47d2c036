/* What no reference pins down must still not depend on the context: results that may be a step off, sums that
 * round, and calls whose allocator fails. */
#include "cases.h"
#include "check/run/runner.h"
#include "check/suite/suite.h"

enum {
    ROWS = 1201,
    COLUMNS = 523,
    ELEMENTS = ROWS * COLUMNS
};

static osm_tensor random_tensor(osm_dtype dtype, int32_t rank, const int64_t *shape) {
    osm_tensor tensor = osm_dense(NULL, dtype, rank, shape);
    const osm_dtype part = chk_dtype(dtype)->part;
    const int64_t numbers = chk_count(&tensor) * chk_parts(dtype), width = chk_dtype(part)->width;
    tensor.data = allocate((size_t)(numbers * width));
    for (int64_t i = 0; i < numbers; i++)
        chk_store(part, &(double){(double)(random_bits() >> 11) * 0x1p-52 + 0.01}, 1,
                  (char *)tensor.data + i * width);
    return tensor;
}

/* A forward call if there is no grad. */
static void assert_same_bits(const char *name, const osm_tensor *const *inputs, size_t count,
                             const osm_value *attribute, const osm_tensor *grad, size_t input) {
    static const int threads[] = {1, 2, 5};
    osm_tensor out = *inputs[input];
    const size_t bytes = (size_t)chk_count(&out) * osm_dtype_size(out.dtype);
    char *first = NULL;
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++) {
        for (size_t t = 0; t < LENGTH(threads) && context_for(isa, 1); t++) {
            const osm_context *context = context_for(isa, threads[t]);
            out.data = allocate(bytes);
            assert_ok(grad ? osm_op_backward(context, osm_op_find(name), inputs, count, attribute,
                                             attribute ? 1 : 0, inputs[0], grad, input, &out)
                           : osm_op_call(context, osm_op_find(name), inputs, count, NULL, 0,
                                         (osm_tensor *[]){&out}, 1));
            if (first && memcmp(first, out.data, bytes) != 0)
                fail_msg("%s of %s differs for %s on %d threads", name, osm_dtype_name(out.dtype),
                         osm_isa_name(isa), threads[t]);
            if (first)
                free(out.data);
            else
                first = out.data;
        }
    }
    free(first);
}

TEST(roots_and_their_gradients_have_the_same_bits) {
    for (osm_dtype dtype = OSM_FP16; dtype <= OSM_COMPLEX128; dtype++) {
        const osm_tensor self = random_tensor(dtype, SHAPE(100003)),
                         grad = random_tensor(dtype, SHAPE(100003));
        const osm_tensor *inputs[] = {&self};
        assert_same_bits("rsqrt", inputs, 1, NULL, NULL, 0);
        assert_same_bits("rsqrt", inputs, 1, NULL, &grad, 0);
        assert_same_bits("sqrt", inputs, 1, NULL, &grad, 0);
        free(self.data), free(grad.data);
    }
}

static void assert_same_sums(const osm_tensor *grad, const osm_tensor *mask, int32_t rank,
                             const int64_t *shape) {
    const osm_tensor self = osm_dense(NULL, grad->dtype, rank, shape);
    int64_t selected = 0;
    const osm_tensor count = osm_scalar(&selected, OSM_INT64);
    assert_ok(osm_masked_select(NULL, mask, mask, NULL, &count));
    const osm_tensor flat = osm_vector(grad->data, grad->dtype, selected);
    assert_same_bits("copy", (const osm_tensor *[]){&self}, 1, NULL, grad, 0);
    assert_same_bits("where", (const osm_tensor *[]){mask, &self, &self}, 3, NULL, grad, 2);
    assert_same_bits("masked_select", (const osm_tensor *[]){&self, mask}, 2, NULL, &flat, 0);
}

TEST(sums_that_round_have_the_same_bits) {
    static const osm_dtype dtypes[] = {OSM_BF16, OSM_FP32, OSM_COMPLEX128};
    const osm_tensor mask = osm_dense(allocate(ELEMENTS), OSM_BOOL, SHAPE(ROWS, COLUMNS));
    int32_t *indices = allocate(ROWS * sizeof *indices);
    for (int i = 0; i < ELEMENTS; i++)
        ((bool *)mask.data)[i] = random_bits() % 2;
    for (int i = 0; i < ROWS; i++)
        indices[i] = (int32_t)random_between(0, 6);
    for (size_t d = 0; d < LENGTH(dtypes); d++) {
        const osm_tensor grad = random_tensor(dtypes[d], SHAPE(ROWS, COLUMNS));
        assert_same_sums(&grad, &mask, SHAPE(1));
        assert_same_sums(&grad, &mask, SHAPE(COLUMNS));
        assert_same_sums(&grad, &mask, SHAPE(ROWS, 1));
        for (int dim = 0; dim < 2; dim++) {
            const osm_tensor self =
                osm_dense(NULL, dtypes[d], SHAPE(dim == 0 ? 7 : ROWS, dim == 0 ? COLUMNS : 7));
            const osm_tensor index = osm_vector(indices, OSM_INT32, grad.shape[dim]);
            assert_same_bits("index_select", (const osm_tensor *[]){&self, &index}, 2,
                             &(osm_value){OSM_VALUE_INT, .as.i = dim}, &grad, 0);
        }
        free(grad.data);
    }
    free(mask.data), free(indices);
}

typedef struct budget {
    int64_t allowed, asked, held;
} budget;

static void *allocate_within(void *user, size_t bytes) {
    budget *b = user;
    if (b->asked++ >= b->allowed)
        return NULL;
    b->held += (int64_t)bytes;
    return memset(allocate(bytes), 0xa5, bytes);
}

static void release(void *user, void *memory, size_t bytes) {
    ((budget *)user)->held -= (int64_t)bytes;
    free(memory);
}

/* Fails each allocation of every fp32 sample in turn, gradients included. */
TEST(a_failing_allocator_gives_an_error_and_no_leak) {
    chk_target target = chk_cpu_target;
    chk_runner runner = {.target = &target};
    chk_cases cases = {0};
    budget b;
    int64_t failures = 0;
    target.state = new_context(2);
    assert_ok(osm_context_set_allocator(target.state, allocate_within, release, &b));
    chk_build_suite(&cases);
    for (size_t i = 0; i < cases.count; i++) {
        const chk_case *c = &cases.items[i];
        chk_result result = {CHK_SKIPPED};
        for (int64_t allowed = 0; result.verdict == CHK_SKIPPED && chk_main_tensor(c)->dtype == OSM_FP32;
             allowed++) {
            b = (budget){allowed};
            chk_run_case(&runner, c, NULL, &result);
            if (b.held != 0 || result.verdict != (b.asked > allowed ? CHK_SKIPPED : CHK_PASSED))
                fail_msg("#%" PRId64 " with %" PRId64 " allocations: %s", c->id, allowed,
                         result.message.text);
            failures += result.verdict == CHK_SKIPPED;
        }
    }
    assert_true(failures > 50);
    osm_context_destroy(target.state);
    chk_close_runner(&runner), chk_free_cases(&cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_and_their_gradients_have_the_same_bits),
        cmocka_unit_test(sums_that_round_have_the_same_bits),
        cmocka_unit_test(a_failing_allocator_gives_an_error_and_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
