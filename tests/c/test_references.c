/* The references that compute, against known answers and wrong ones. The library takes no part. */
#include <math.h>

#include "cases.h"
#include "check/explore/shrink.h"
#include "check/reference/pin.h"
#include "check/run/runner.h"

static osm_status write_answer(const chk_target *target, chk_call *call, chk_text *refusal) {
    (void)refusal;
    chk_store_one(call->outputs[0].dtype, *(const long double *)target->state, call->outputs[0].data);
    return OSM_OK;
}

/* For a call whose result is one real element. */
static bool accepts(const char *name, const char *inputs, long double answer) {
    char *text = chk_format("[{'name': '%s', 'inputs': [%s]}]", name, inputs);
    chk_cases cases = read_cases(text);
    chk_runner runner = {&(chk_target){"answer", true, write_answer, &answer}};
    chk_result result;
    chk_run_case(&runner, &cases.items[0], NULL, &result);
    assert_true(result.verdict == CHK_PASSED ||
                (result.verdict == CHK_FAILED && result.fault == CHK_WRONG_VALUE));
    chk_close_runner(&runner), chk_free_cases(&cases), free(text);
    return result.verdict == CHK_PASSED;
}

#define ONE(dtype, value) "{'dtype': '" dtype "', 'shape': [1], 'range_values': " value "}, "
#define NUMBER(value) "{'range_values': " value "}"
#define FP32(count, bits) "{'dtype': 'fp32', 'shape': [" count "], 'opsmith': {'bits': [" bits "]}}"

TEST(the_known_answer_passes_and_the_usual_mistake_fails) {
    static const struct {
        const char *name, *inputs;
        long double right, wrong;
    } rows[] = {
        {"div", ONE("fp32", "41") NUMBER("41"), 1, 1 - 0x1p-24},
        {"div", ONE("int32", "-2147483648") NUMBER("-1"), 0x1p31, -0x1p31},
        {"div", ONE("int32", "-2147483648") NUMBER("0"), -INFINITY, NAN},
        {"eq", ONE("uint8", "44") NUMBER("300"), 0, 1},
        {"gt", ONE("uint8", "255") NUMBER("-1"), 1, 0},
        {"eq", ONE("fp32", "0.1") NUMBER("0.1"), 1, 0},
        {"eq", ONE("int64", "9007199254740993") NUMBER("9007199254740992.0"), 0, 1},
        {"add", ONE("uint8", "200") NUMBER("356"), 44, 255},
        /* 1 + 2^-11 + 2^-34 is a tie once it has been rounded to fp32. */
        {"add", ONE("fp16", "1") ONE("fp16", "1") NUMBER("0.00048828130820766091"), 1 + 0x1p-10, 1},
        /* 259 is a tie for bf16, which only the least of its numbers breaks. */
        {"add", ONE("bf16", "-1e-38") ONE("bf16", "1") NUMBER("259"), 258, 260},
        {"mul", ONE("fp16", "0.0009765625") NUMBER("1048576"), 1024, INFINITY},
        {"minimum", ONE("uint8", "99") NUMBER("300"), 99, 44},
        {"maximum", ONE("fp32", "0") NUMBER("-0.0"), 0, -0.0},
        {"sign", FP32("1", "'0x7fc00000'"), 0, NAN},
        {"argmax", FP32("4", "'0x3f800000', '0x7fc00000', '0x40a00000', '0x7fc00000'"), 1, 3},
        {"amax", FP32("3", "'0x3f800000', '0x7fc00000', '0x40a00000'"), NAN, 5},
        {"sum", FP32("3", "'0x4c000000', '0x3f800000', '0xcc000000'"), 1, 0},
        {"sum", FP32("3", "'0x3f800000'"), 3 + 0x1p-22, 3 + 0x1p-21},
        {"sum", FP32("2", "'0x7f7fffff'"), INFINITY, 0x1.fffffep127},
        {"sum", FP32("0", "'0x0'"), 0, -0.0},
        {"mean", FP32("0", "'0x0'"), NAN, 0},
    };
    for (size_t i = 0; i < LENGTH(rows); i++)
        if (!accepts(rows[i].name, rows[i].inputs, rows[i].right) ||
            accepts(rows[i].name, rows[i].inputs, rows[i].wrong))
            fail_msg("%s(%s)", rows[i].name, rows[i].inputs);
}

static osm_status write_nothing(const chk_target *target, chk_call *call, chk_text *refusal) {
    (void)target, (void)call, (void)refusal;
    return OSM_OK;
}

TEST(numbers_lists_and_absent_inputs_are_shrunk_around) {
    chk_cases cases = read_cases(
        "[{'name': 'sub', 'inputs': [{'range_values': 2.0}, {'dtype': 'int8', 'shape': [40, 50]}]},"
        " {'name': 'clamp', 'inputs': [{'dtype': 'fp32', 'shape': [40, 50]}, null, {'dtype': 'fp32', "
        "'shape': [50]}]},"
        " {'name': 'cat', 'inputs': [[{'dtype': 'fp32', 'shape': [40, 50]}, {'dtype': 'fp32', 'shape': [7, "
        "50]}]]}]");
    static const char *const smallest[] = {"2.0, int8[]", "fp32[], default, fp32[]", "[fp32[1],fp32[1]]"};
    chk_runner runner = {&(chk_target){"idle", true, write_nothing}};
    const chk_trier trier = chk_in_process(&runner);
    for (size_t i = 0; i < LENGTH(smallest); i++) {
        chk_case c = chk_pin_case(&cases.items[i], 0);
        chk_result result;
        chk_run_case(&runner, &c, NULL, &result);
        assert_true(chk_shrink(&trier, &c, &result, INFINITY) && result.verdict == CHK_FAILED);
        assert_string_equal(chk_arguments_text(&c).text, smallest[i]);
        chk_free_case(&c);
    }
    chk_close_runner(&runner), chk_free_cases(&cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_known_answer_passes_and_the_usual_mistake_fails),
        cmocka_unit_test(numbers_lists_and_absent_inputs_are_shrunk_around),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
