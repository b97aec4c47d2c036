/* The runner must fail wrong results. Each fault here tampers with a right one. */
#include "cases.h"
#include "check/explore/harden.h"
#include "check/explore/shrink.h"
#include "check/reference/bind.h"
#include "check/reference/pin.h"
#include "check/suite/suite.h"

typedef enum fault {
    NONE,
    FLIPS_LAST_BIT,
    MISCOUNTS,
    DROPS_NAN,
    WRITES_NOTHING,
    OVERRUNS,
    UNDERRUNS,
    FILLS_GAP,
    MOVES_VIEW,
    ACCEPTS,
    SCRIBBLES,
    WIPES_INPUT,
    DROPS_TAIL
} fault;

static osm_status call_with_fault(const chk_target *target, chk_call *call, chk_text *refusal) {
    const fault kind = *(const fault *)target->state;
    osm_tensor *out = &call->outputs[0];
    const chk_call before = *call;
    static _Alignas(16) char elsewhere[1 << 20];
    if (kind == WRITES_NOTHING)
        out->data = elsewhere;
    if (kind == WIPES_INPUT)
        memset(call->inputs[0].data, 0,
               (size_t)chk_count(&call->inputs[0]) * osm_dtype_size(call->inputs[0].dtype));
    const uint8_t poison = kind == DROPS_TAIL ? *(uint8_t *)out->data : 0;
    const osm_status status = chk_cpu_target.call(&chk_cpu_target, call, refusal);
    char *data = out->data;
    int64_t whole = chk_count(out), *count = call->output_count == 2 ? call->outputs[1].data : &whole;
    const int64_t width = (int64_t)osm_dtype_size(out->dtype), length = *count;
    switch (kind) {
    case FLIPS_LAST_BIT: data[(length - 1) * width] ^= 1; break;
    case MISCOUNTS: --*count; break;
    case DROPS_NAN: memset(data + 5 * width, 0, (size_t)width); break;
    case WRITES_NOTHING: *call = before; break;
    case OVERRUNS: data[length * width] = 0; break;
    case UNDERRUNS: data[-1] = 0; break;
    case FILLS_GAP: data[width] = 0; break;
    case MOVES_VIEW: out->data = elsewhere; break;
    case ACCEPTS: return OSM_OK;
    case SCRIBBLES: data[0] = 0; break;
    case DROPS_TAIL: memset(data + length - 1, poison, 1); break;
    case WIPES_INPUT:
    case NONE: break;
    }
    return status;
}

static chk_result run(const char *text, fault kind, bool is_opsmith) {
    chk_cases cases = read_cases(text);
    chk_runner runner = {.target = &(chk_target){"faulty", is_opsmith, call_with_fault, &kind}};
    chk_result result;
    assert_true(chk_run_case(&runner, &cases.items[0], NULL, &result));
    chk_close_runner(&runner), chk_free_cases(&cases);
    return result;
}

static chk_result assert_caught(const char *text, fault kind, const char *words) {
    assert_int_equal(run(text, NONE, true).verdict, CHK_PASSED);
    const chk_result result = run(text, kind, true);
    assert_int_equal(result.verdict, CHK_FAILED);
    assert_contains(result.message.text, words);
    return result;
}

static const char selection[] = "[{'name': 'masked_select', 'standard': {'acc': 'single_bm'}, 'inputs': "
                                "[{'dtype': 'fp32', 'shape': [700001]},"
                                " {'dtype': 'bool', 'shape': [700001], 'opsmith': {'density': 0.25}}]}]";
static const char roots[] =
    "[{'name': 'sqrt', 'inputs': [{'dtype': 'fp32', 'shape': [3, 200001], 'range_values': [4, 4]}]}]";
static const char nans[] =
    "[{'name': 'sqrt', 'inputs': [{'dtype': 'fp16', 'shape': [1000], 'range_values': [-5, -1]}]}]";
static const char refused[] = "[{'name': 'channel_shuffle', 'expected_error_msg': 'any', 'inputs': "
                              "[{'dtype': 'int8', 'shape': [1, 4, 2]},"
                              " {'dtype': 'int', 'range_values': 3}]}]";

TEST(one_flipped_bit_in_the_last_element_fails) {
    chk_result result = assert_caught(roots, FLIPS_LAST_BIT, "1 of 600003 elements");
    assert_true(result.wrong.index == 600002 && result.max_ulp == 1);
    assert_string_equal(result.wrong.place.text, "[2,200000]");
    assert_string_equal(result.wrong.got.text, "2.00000024 (0x40000001)");
    assert_string_equal(result.wrong.expected.text, "2 (0x40000000)");
    result = assert_caught(selection, FLIPS_LAST_BIT, "out: 1 of");
    assert_int_equal(result.wrong.index, result.checked - 1);
}

TEST(another_target_gets_the_tolerance_unless_it_only_moves_data) {
    assert_int_equal(run(roots, FLIPS_LAST_BIT, false).verdict, CHK_PASSED);
    assert_int_equal(run(selection, FLIPS_LAST_BIT, false).verdict, CHK_FAILED);
}

TEST(a_wrong_count_fails) {
    assert_caught(selection, MISCOUNTS, "count is");
}

TEST(a_missing_nan_fails) {
    const chk_result result = assert_caught(nans, DROPS_NAN, "1 of 1000");
    assert_int_equal(result.wrong.index, 5);
    assert_contains(result.wrong.expected.text, "nan");
    assert_int_equal(run(nans, DROPS_NAN, false).verdict, CHK_FAILED);
}

TEST(an_unwritten_output_fails) {
    const chk_result result = assert_caught(nans, WRITES_NOTHING, "1000 of 1000");
    assert_contains(result.wrong.got.text, "never written");
    assert_caught(selection, WRITES_NOTHING, "elements are wrong");
    for (int value = 0; value < 256; value++) {
        char *text = chk_format("[{'name': 'channel_shuffle', 'inputs': [{'dtype': 'uint8', 'shape': [1, 2, "
                                "1], 'range_values': %d},"
                                " {'dtype': 'int', 'range_values': 2}]}]",
                                value);
        assert_caught(text, WRITES_NOTHING, "2 of 2");
        free(text);
    }
}

TEST(a_write_outside_the_result_fails) {
    assert_caught(selection, OVERRUNS, "outside the");
    assert_caught(roots, OVERRUNS, "at byte 2400012");
    assert_caught(roots, UNDERRUNS, "at byte -1");
    assert_caught("[{'name': 'sqrt', 'inputs': [{'dtype': 'fp32', 'shape': [9]}, {'dtype': 'fp32', 'shape': "
                  "[9], 'opsmith': {'strides': [2]}}]}]",
                  FILLS_GAP, "at byte 4");
}

TEST(a_copy_is_no_view) {
    assert_caught("[{'name': 'select', 'inputs': [{'dtype': 'fp32', 'shape': [2, 3], 'range_values': 0}, "
                  "{'range_values': 0}, {'range_values': 1}]}]",
                  MOVES_VIEW, "does not lie within the input");
}

TEST(an_expected_error_must_come_and_must_write_nothing) {
    assert_caught(refused, ACCEPTS, "the call succeeded");
    assert_caught(refused, SCRIBBLES, "in a call that was refused");
}

TEST(a_changed_input_fails) {
    assert_caught(roots, WIPES_INPUT, "input 0, or the memory around it, was changed");
    assert_caught(selection, WIPES_INPUT, "was changed");
    assert_caught(refused, WIPES_INPUT, "was changed");
    assert_caught("[{'name': 'InplaceSqrt', 'expected_error_msg': 'any', 'inputs': [{'dtype': 'int32', "
                  "'shape': [9]}]}]",
                  WIPES_INPUT, "in a call that was refused");
    assert_caught("[{'name': 'InplaceSqrt', 'inputs': [{'dtype': 'fp32', 'shape': [9], 'range_values': 0.3, "
                  "'opsmith': {'strides': [2]}}]}]",
                  FILLS_GAP, "at byte 4");
}

TEST(a_dropped_tail_never_hides_behind_the_poison) {
    for (int value = 0; value < 256; value++) {
        char *text = chk_format(
            "[{'name': 'channel_shuffle', 'inputs': [{'dtype': 'uint8', 'shape': [1, 2, 2], 'opsmith':"
            " {'bits': ['0x1', '0x2', '0x3', '0x%x']}}, {'dtype': 'int', 'range_values': 2}]}]",
            value);
        assert_caught(text, DROPS_TAIL, "1 of 4");
        free(text);
    }
}

static osm_status flip_first_bit(const chk_target *target, chk_call *call, chk_text *refusal) {
    const osm_status status = chk_cpu_target.call(target, call, refusal);
    const osm_tensor result = chk_result_of(call, 0);
    if (status == OSM_OK && chk_count(&result) > 0)
        *(char *)result.data ^= 1;
    return status;
}

TEST(shrinking_keeps_the_data_valid) {
    chk_cases cases =
        read_cases("[{'name': 'where', 'inputs': [{'dtype': 'bool', 'shape': [70]}, {'dtype': 'fp64', "
                   "'shape': [90, 70]}, {'dtype': 'fp64', 'shape': [90, 1]}]},"
                   " {'name': 'uncompress', 'inputs': [{'dtype': 'fp32', 'shape': [600, 9]}, {'dtype': "
                   "'bool', 'shape': [900], 'opsmith': {'bits': ['0x1', '0x0', '0x1']}}]},"
                   " {'name': 'masked_scatter', 'inputs': [{'dtype': 'int8', 'shape': [90, 70]}, {'dtype': "
                   "'bool', 'shape': [70]}, {'dtype': 'int8', 'shape': [5000]}]},"
                   " {'name': 'index_select', 'inputs': [{'dtype': 'fp16', 'shape': [900, 7]}, "
                   "{'range_values': 0}, {'dtype': 'int32', 'shape': [99], 'range_values': [800, 899]}]},"
                   " {'name': 'masked_select_static', 'inputs': [{'dtype': 'fp32', 'shape': [900]}, "
                   "{'dtype': 'bool', 'shape': [900]}, {'range_values': 5000}]},"
                   " {'name': 'nonzero', 'inputs': [{'dtype': 'fp32', 'shape': [90, 70]}]}]");
    chk_runner runner = {.target = &(chk_target){"faulty", true, flip_first_bit}};
    const chk_trier trier = chk_in_process(&runner);
    for (size_t i = 0; i < cases.count; i++) {
        chk_case c = chk_pin_case(&cases.items[i], 0);
        chk_result result;
        chk_run_case(&runner, &c, NULL, &result);
        assert_true(chk_shrink(&trier, &c, &result, chk_seconds() + 60));
        assert_contains(result.message.text, "elements are wrong");
        assert_in_range(chk_case_elements(&c), 1, 4);
        chk_free_case(&c);
    }
    chk_close_runner(&runner), chk_free_cases(&cases);
}

TEST(ordinary_cases_pass_under_md5) {
    static const char *const texts[] = {
        "[{'name': 'sqrt', 'standard': {'acc': 'md5'}, 'inputs': [{'dtype': 'complex128', 'shape': "
        "[50000]}]}]",
        "[{'name': 'cond_take', 'standard': {'acc': {'md5': {}, 'equal': null}}, 'inputs': [{'dtype': "
        "'fp32', 'shape': [9]}, {'dtype': 'fp32', 'shape': [9]},"
        " {'range_values': 'GT'}, {'range_values': 0}, {'name': 'out_index', 'dtype': 'int64', 'shape': "
        "[9]}]}]",
        "[{'name': 'channel_shuffle', 'standard': {'acc': {}}, 'inputs': [{'dtype': 'fp32', 'shape': [2, 4, "
        "3], 'range_values': 'null'},"
        " {'type': 'attrs', 'dtype': 'non_param'}, {'range_values': 2}]}]",
        "[{'name': 'sqrt', 'inputs': [{'dtype': 'bool', 'shape': [9], 'range_values': [true, false]}, "
        "{'type': 'tensor', 'required': false}]}]",
    };
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_int_equal(run(texts[i], NONE, true).verdict, CHK_PASSED);
}

typedef struct refuser {
    int calls_served;
    osm_status status;
} refuser;

static osm_status serve_then_refuse(const chk_target *target, chk_call *call, chk_text *refusal) {
    refuser *r = target->state;
    return r->calls_served-- > 0 ? chk_cpu_target.call(&chk_cpu_target, call, refusal) : r->status;
}

/* A built-in sample and its variants, on a target that turns to refusing. */
static chk_result harden_until_refused(chk_target target, refuser r) {
    target.call = serve_then_refuse;
    target.state = &r;
    chk_runner runner = {&target};
    const chk_trier trier = chk_in_process(&runner);
    chk_cases cases = {0};
    chk_finding finding = {0};
    chk_result result;
    bool in_place = false;
    chk_add_samples(&cases, chk_op_matching("sqrt", &in_place), OSM_FP32);
    chk_run_case(&runner, &cases.items[0], NULL, &result);
    if (result.verdict == CHK_PASSED)
        chk_harden(&trier, &cases.items[0], 0, false, &result, &finding);
    chk_free_case(&finding.c);
    chk_free_cases(&cases);
    chk_close_runner(&runner);
    return result;
}

/* The refusals begin at the sample, at its first variant, at that one's repeats, and at later variants. */
TEST(only_a_partial_target_may_leave_out_a_call) {
    const chk_target partial = {.name = "partial", .is_opsmith = true};
    for (int served = 0; served < 6; served++) {
        chk_result result = harden_until_refused(chk_cpu_target, (refuser){served, OSM_ERR_UNSUPPORTED});
        assert_true(result.verdict == CHK_UNSUPPORTED && !result.left_out);
        result = harden_until_refused(partial, (refuser){served, OSM_ERR_UNSUPPORTED});
        assert_true(served == 0 ? result.left_out : result.verdict == CHK_PASSED);
    }
}

TEST(a_case_whose_variant_lacks_memory_has_not_passed) {
    for (int served = 0; served < 6; served++)
        assert_int_equal(harden_until_refused(chk_cpu_target, (refuser){served, OSM_ERR_NO_MEMORY}).verdict,
                         CHK_SKIPPED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_partial_target_may_leave_out_a_call),
        cmocka_unit_test(a_case_whose_variant_lacks_memory_has_not_passed),
        cmocka_unit_test(one_flipped_bit_in_the_last_element_fails),
        cmocka_unit_test(another_target_gets_the_tolerance_unless_it_only_moves_data),
        cmocka_unit_test(a_wrong_count_fails),
        cmocka_unit_test(a_missing_nan_fails),
        cmocka_unit_test(an_unwritten_output_fails),
        cmocka_unit_test(a_write_outside_the_result_fails),
        cmocka_unit_test(a_copy_is_no_view),
        cmocka_unit_test(an_expected_error_must_come_and_must_write_nothing),
        cmocka_unit_test(a_changed_input_fails),
        cmocka_unit_test(a_dropped_tail_never_hides_behind_the_poison),
        cmocka_unit_test(shrinking_keeps_the_data_valid),
        cmocka_unit_test(ordinary_cases_pass_under_md5),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
