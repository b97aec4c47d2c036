/* Each standard just inside and just outside its limits. */
#include <math.h>

#include "check/run/compare.h"
#include "check/run/results.h"
#include "unit.h"

enum {
    N = 1000
};

/* N elements of `expected`, of which the last `changed` came out as `got`. */
static bool passes(chk_rule rule, float expected, float got, int changed) {
    float a[N], g[N];
    for (int i = 0; i < N; i++) {
        g[i] = expected;
        a[i] = i < N - changed ? expected : got;
    }
    chk_tally tally = {0};
    chk_text why;
    rule.dtype = OSM_FP32;
    chk_compare(&rule, 0, N, a, g, &tally);
    const chk_offenders *offenders = chk_find_fault(&rule, &tally, &why);
    assert_true(!offenders || offenders->index == N - changed);
    return !offenders;
}

TEST(md5_wants_bits_and_equal_wants_values) {
    assert_false(passes((chk_rule){.standard = CHK_MD5}, 0.0F, -0.0F, 1));
    assert_true(passes((chk_rule){.standard = CHK_EQUAL}, 0.0F, -0.0F, 1));
    assert_false(passes((chk_rule){.standard = CHK_EQUAL}, 1, 1 + 0x1p-23F, 1));
}

TEST(single_bm_limits_the_mean_and_the_largest_error) {
    const chk_rule rule = {.standard = CHK_SINGLE_BM};
    assert_true(passes(rule, 1, 1 + 9 * 0x1p-13F, 100));
    assert_false(passes(rule, 1, 1 + 9 * 0x1p-13F, 120));
    assert_false(passes(rule, 1, 1 + 11 * 0x1p-13F, 1));
}

TEST(mixed_tolerance_excuses_one_percent_up_to_a_limit) {
    const chk_rule rule = {.standard = CHK_MIXED_TOLERANCE};
    assert_true(passes(rule, 1, 1.0009F, N));
    assert_true(passes(rule, 1, 1.002F, 10));
    assert_false(passes(rule, 1, 1.002F, 11));
    assert_false(passes(rule, 1, 1.011F, 1));
    assert_true(passes(rule, 0x1p23F, 0x1p23F + 32, 1));
    assert_false(passes(rule, 0x1p23F, 0x1p23F + 33, 1));
}

TEST(an_allowance_is_a_limit_beside_the_standard) {
    const chk_rule rule = {.standard = CHK_SINGLE_BM, .exact = true, .allowance = 1};
    assert_true(passes(rule, 1, 1 + 0x1p-23F, N));
    assert_false(passes(rule, 1, 1 + 0x2p-23F, 1) || passes(rule, 0.0F, -0.0F, 1));
    assert_false(passes((chk_rule){.standard = CHK_MD5, .exact = true, .allowance = 1}, 1, 1 + 0x1p-23F, 1));
    const chk_rule widened = {.standard = CHK_SINGLE_BM, .exact = true, .allowance = 1 << 13};
    assert_true(passes(widened, 1, 1 + 0x1p-10F, N));
    assert_false(passes(widened, 1, 1 + 0x1p-10F + 0x1p-23F, 1));
}

TEST(no_standard_excuses_these) {
    for (chk_standard standard = CHK_MIXED_TOLERANCE; standard <= CHK_MD5; standard++) {
        const chk_rule rule = {.standard = standard};
        assert_true(passes(rule, NAN, -NAN, N));
        assert_false(passes(rule, NAN, 0, 1) || passes(rule, 0, NAN, 1));
        assert_false(passes(rule, INFINITY, 0x1.fffffep127F, 1) || passes(rule, INFINITY, -INFINITY, 1));
        assert_false(passes((chk_rule){.standard = standard, .by_bits = true}, NAN, -NAN, 1));
        assert_false(passes((chk_rule){.standard = standard, .exact = true}, 1, 1 + 0x1p-23F, 1));
        assert_false(passes((chk_rule){.standard = standard, .exact = true}, 0.0F, -0.0F, 1));
        chk_tally tally = {0};
        chk_compare(&(chk_rule){OSM_INT8, standard}, 0, 1, &(int8_t){100}, &(int8_t){101}, &tally);
        assert_int_equal(tally.wrong.count, 1);
    }
}

/* The truth is 1 throughout. The second implementation is `usual` above it, and the result `error` above it
 * in its first `changed` elements. Returns what is wrong, or "". */
static chk_text judged_by_ratios(chk_options *options, float usual, float error, int changed) {
    float got[N], second[N];
    double truth[N];
    for (int i = 0; i < N; i++) {
        truth[i] = 1;
        second[i] = 1 + usual;
        got[i] = i < changed ? 1 + error : 1;
    }
    const chk_shape shape = {1, {N}};
    osm_tensor tensors[] = {chk_dense(OSM_FP32, &shape), chk_dense(OSM_FP32, &shape),
                            chk_dense(OSM_FP64, &shape)};
    tensors[0].data = got;
    tensors[1].data = second;
    tensors[2].data = truth;
    const chk_case c = {.options = options};
    chk_result result = {0};
    const bool passed =
        chk_judge_values(&(chk_comparison){&c, 0, "y", &tensors[0], &tensors[1], &tensors[2]}, &result);
    assert_true(passed == !*result.message.text);
    return result.message;
}

TEST(two_benchmarks_limit_three_ratios) {
    chk_options usual = {0}, strict = {.ratios = {{true, 2}, {true, 1.25}, {true, 1.5}}};
    const float step = 0x1p-10F;
    assert_string_equal(judged_by_ratios(&strict, step, 2 * step, 1).text, "");
    assert_contains(judged_by_ratios(&strict, step, 2.125F * step, 1).text, "max_re_ratio is 2");
    assert_string_equal(judged_by_ratios(&strict, step, 1.125F * step, N).text, "");
    assert_contains(judged_by_ratios(&strict, step, 1.375F * step, N).text, "avg_re_ratio is 1.25");
    assert_string_equal(judged_by_ratios(&strict, step, 2 * step, 560).text, "");
    assert_contains(judged_by_ratios(&strict, step, 2 * step, 570).text, "root_mean_squared_ratio is 1.5");
    assert_string_equal(judged_by_ratios(&usual, step, 9 * step, 1).text, "");
    assert_contains(judged_by_ratios(&usual, step, 11 * step, 1).text, "max_re_ratio is 10");
}

TEST(two_benchmarks_have_a_floor_and_excuse_no_nan) {
    assert_string_equal(judged_by_ratios(NULL, 0, 0x1p-13F, N).text, "");
    assert_contains(judged_by_ratios(NULL, 0, 0x1p-12F, N).text, "avg_re_ratio is 3");
    assert_contains(judged_by_ratios(NULL, 0, NAN, 1).text, "element 0 is nan");
    assert_string_equal(judged_by_ratios(NULL, INFINITY, INFINITY, 1).text, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(md5_wants_bits_and_equal_wants_values),
        cmocka_unit_test(single_bm_limits_the_mean_and_the_largest_error),
        cmocka_unit_test(mixed_tolerance_excuses_one_percent_up_to_a_limit),
        cmocka_unit_test(an_allowance_is_a_limit_beside_the_standard),
        cmocka_unit_test(no_standard_excuses_these),
        cmocka_unit_test(two_benchmarks_limit_three_ratios),
        cmocka_unit_test(two_benchmarks_have_a_floor_and_excuse_no_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
