/* The runner must fail wrong gradients. Each fault here tampers with a right one. */
#include <math.h>

#include "cases.h"
#include "check/reference/gradient.h"
#include "check/run/runner.h"
#include "check/run/workspace.h"

typedef enum fault {
    NONE,
    FLIPS_LAST_BIT,
    IS_OFF_BY_16_ULP,
    IS_OFF_BY_128_ULP,
    FORGETS_CONJUGATE,
    WRITES_NOTHING,
    OVERRUNS,
    IGNORES_STRIDES,
    CHANGES_GRAD,
    SUMS_IN_ITS_DTYPE,
    SWAPS_INPUTS,
    REFUSES
} fault;

static fault current;

static void sum_in_own_dtype(const chk_gradient_call *gradient) {
    const osm_dtype dtype = gradient->grad.dtype;
    chk_store_one(dtype, 0, gradient->grad_input.data);
    for (int64_t i = 0; i < chk_count(&gradient->grad); i++) {
        long double term[2];
        chk_load_parts(&gradient->grad, i, term);
        chk_store_one(dtype, chk_load_one(dtype, gradient->grad_input.data) + term[0],
                      gradient->grad_input.data);
    }
}

static osm_status backward_with_fault(const chk_target *target, const chk_call *call,
                                      const chk_gradient_call *gradient, chk_text *refusal) {
    chk_gradient_call made = *gradient;
    const chk_shape shape = chk_shape_of(&made.grad_input);
    if (current == WRITES_NOTHING)
        return OSM_OK;
    if (current == IGNORES_STRIDES)
        memcpy(made.grad_input.strides, chk_dense(OSM_FP32, &shape).strides, sizeof made.grad_input.strides);
    made.input = current == SWAPS_INPUTS ? 3 - made.input : current == REFUSES ? 9 : made.input;
    const osm_status status = chk_cpu_target.backward(target, call, &made, refusal);
    char *data = made.grad_input.data;
    switch (current) {
    case FLIPS_LAST_BIT: data[0] ^= 1; break;
    case IS_OFF_BY_16_ULP: data[0] ^= 16; break;
    case IS_OFF_BY_128_ULP: data[0] ^= (char)128; break;
    case FORGETS_CONJUGATE: data[7] ^= (char)0x80; break;
    case OVERRUNS: data[chk_count(&made.grad_input) * chk_dtype(made.grad_input.dtype)->width] = 0; break;
    case CHANGES_GRAD: *(char *)made.grad.data ^= 1; break;
    case SUMS_IN_ITS_DTYPE: sum_in_own_dtype(&made); break;
    default: break;
    }
    return status;
}

static chk_result run_on(const chk_target *target, const char *text) {
    chk_cases cases = read_cases(text);
    chk_runner runner = {.target = target};
    chk_result result;
    assert_true(chk_run_case(&runner, &cases.items[0], NULL, &result));
    chk_close_runner(&runner), chk_free_cases(&cases);
    return result;
}

static chk_result run(const char *text, fault kind) {
    chk_target target = chk_cpu_target;
    target.backward = backward_with_fault;
    current = kind;
    return run_on(&target, text);
}

static void assert_caught(const char *text, fault kind, const char *words) {
    assert_int_equal(run(text, NONE).verdict, CHK_PASSED);
    const chk_result result = run(text, kind);
    assert_int_equal(result.verdict, CHK_FAILED);
    assert_contains(result.message.text, words);
}

static const char choice[] = "[{'name': 'where', 'backward': true, 'inputs': [{'dtype': 'bool', 'shape': "
                             "[9]}, {'dtype': 'fp32', 'shape': [9]}, {'dtype': 'fp32', 'shape': [9]}]}]";
static const char roots[] =
    "[{'name': 'sqrt', 'backward': true, 'inputs': [{'dtype': 'complex64', 'shape': [9]}]}]";
static const char real_roots[] = "[{'name': 'rsqrt', 'backward': true, 'inputs': [{'dtype': 'fp32', 'shape': "
                                 "[9], 'range_values': [1, 9]}]}]";

TEST(a_wrong_value_fails) {
    assert_caught(choice, FLIPS_LAST_BIT, "1 of 9 elements are wrong, in the gradient of self");
    assert_caught(choice, SWAPS_INPUTS, "9 of 9");
    assert_caught(roots, FORGETS_CONJUGATE, "1 of 9");
    assert_caught(real_roots, IS_OFF_BY_16_ULP, "1 of 9");
    assert_contains(run(choice, WRITES_NOTHING).wrong.got.text, "never written");
}

TEST(a_wrong_gradient_of_arithmetic_fails) {
    static const char *const calls[][2] = {{"mul", "{'dtype': 'fp32', 'shape': [4, 9]}"},
                                           {"div", "{'range_values': 0.3}"},
                                           {"clamp", "{'dtype': 'fp32', 'shape': [], 'range_values': -9}"},
                                           {"mean", "{'range_values': [0]}"},
                                           {"cumsum", "{'range_values': 0}"}};
    for (size_t i = 0; i < LENGTH(calls); i++) {
        char *text =
            chk_format("[{'name': '%s', 'backward': true, 'inputs': [{'dtype': 'fp32', 'shape': [9]}, %s]}]",
                       calls[i][0], calls[i][1]);
        assert_caught(text, IS_OFF_BY_128_ULP, "1 of 9 elements are wrong, in the gradient of self");
        free(text);
    }
    assert_caught("[{'name': 'abs', 'backward': true, 'inputs': [{'dtype': 'complex64', 'shape': [9]}]}]",
                  FORGETS_CONJUGATE, "1 of 9");
    assert_caught("[{'name': 'cat', 'backward': true, 'inputs': [[{'dtype': 'int8', 'shape': [2]}, {'dtype': "
                  "'fp32', 'shape': [9]}]]}]",
                  FLIPS_LAST_BIT, "in the gradient of tensors[1]");
}

TEST(wrong_conduct_fails) {
    assert_caught(choice, OVERRUNS, "outside grad_input");
    assert_caught(choice, IGNORES_STRIDES, "with strided tensors");
    assert_caught(choice, CHANGES_GRAD, "was changed");
    assert_caught(choice, REFUSES, "the call was refused");
}

TEST(a_sum_in_16_bits_fails) {
    for (osm_dtype dtype = OSM_FP16; dtype <= OSM_BF16; dtype++) {
        char *text = chk_format("[{'name': 'copy', 'backward': true, 'inputs': [{'dtype': '%s', 'shape': "
                                "[]}, {'dtype': '%s', 'shape': [999]}]}]",
                                osm_dtype_name(dtype), osm_dtype_name(dtype));
        assert_caught(text, SUMS_IN_ITS_DTYPE, "1 of 1");
        free(text);
    }
}

TEST(a_sum_over_a_broadcast_in_16_bits_fails) {
    assert_caught("[{'name': 'add', 'backward': true, 'inputs': [{'dtype': 'bf16', 'shape': [], 'backward': "
                  "true}, {'dtype': 'bf16', 'shape': [999]}]}]",
                  SUMS_IN_ITS_DTYPE, "1 of 1");
}

TEST(inputs_can_ask_for_themselves) {
    assert_caught("[{'name': 'where', 'backward': true, 'inputs': [{'dtype': 'bool', 'shape': [9]}, "
                  "{'dtype': 'fp32', 'shape': [9]}, {'dtype': 'fp32', 'shape': [9], 'backward': true}]}]",
                  FLIPS_LAST_BIT, "gradient of other");
    assert_int_equal(run("[{'name': 'sqrt', 'inputs': [{'dtype': 'fp32', 'shape': [9], 'backward': true}]}]",
                         WRITES_NOTHING)
                         .verdict,
                     CHK_PASSED);
}

TEST(a_gradient_that_does_not_exist_is_unsupported) {
    chk_target target = chk_cpu_target;
    chk_result result =
        run_on(&target, "[{'name': 'sqrt', 'backward': true, 'inputs': [{'dtype': 'int32', 'shape': [9]}]}]");
    assert_true(result.verdict == CHK_UNSUPPORTED && !result.left_out);
    target.backward = NULL;
    result = run_on(&target, choice);
    assert_true(result.verdict == CHK_UNSUPPORTED && !result.left_out);
    assert_contains(result.message.text, "the target has no gradients");
}

static double plenty(void) {
    return 0x1p40;
}

/* At 3 + 4i the root is 2 + i, so for a grad of 10 the gradient is 10 / (2 (2 - i)) = 2 + i. */
TEST(finite_differences_find_a_known_slope) {
    chk_cases cases = read_cases("[{'name': 'sqrt', 'inputs': [{'dtype': 'complex128', 'shape': [], "
                                 "'opsmith': {'bits': ['0x4008000000000000', '0x4010000000000000']}}]}]");
    chk_binding binding;
    chk_workspace workspace;
    chk_arena arena = {0};
    chk_text reason;
    assert_true(chk_bind(&cases.items[0], 0, &binding, &reason));
    assert_true(chk_open_workspace(&workspace, &binding, &(chk_setting){&arena, plenty, 1}, &reason));
    chk_gradient gradient = chk_open_gradient(&binding, 0);
    const osm_tensor grad = osm_scalar((double[]){10, 0}, OSM_COMPLEX128);
    long double slope[2], error = 0;
    assert_true(chk_finite_differences(&gradient, &grad, 0, slope, &error));
    assert_true(hypotl(slope[0] - 2, slope[1] - 1) <= error && error < 1e-7);
    chk_close_gradient(&gradient), chk_close_workspace(&workspace), chk_arena_release(&arena),
        chk_free_cases(&cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_value_fails),
        cmocka_unit_test(a_wrong_gradient_of_arithmetic_fails),
        cmocka_unit_test(wrong_conduct_fails),
        cmocka_unit_test(a_sum_in_16_bits_fails),
        cmocka_unit_test(a_sum_over_a_broadcast_in_16_bits_fails),
        cmocka_unit_test(inputs_can_ask_for_themselves),
        cmocka_unit_test(a_gradient_that_does_not_exist_is_unsupported),
        cmocka_unit_test(finite_differences_find_a_known_slope),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
