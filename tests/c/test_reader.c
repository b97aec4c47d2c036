#include "cases.h"
#include "check/reference/bind.h"

static void assert_unreadable(const char *text, const char *words) {
    chk_cases cases;
    chk_text problem;
    assert_false(try_cases(text, &cases, &problem));
    assert_int_equal(cases.count, 0);
    assert_contains(problem.text, words);
}

TEST(broken_json_gets_its_place_and_cause) {
    assert_unreadable("", "line 1, column 1: expected '['");
    assert_unreadable("{'id': 0}", "a case file is a JSON array");
    assert_unreadable("\xff\xfe[", "saved as UTF-8");
    assert_unreadable("[\r\n{'id': 0,\r\n  'name' 'x'}]", "line 3, column 10");
    assert_unreadable("[{'name': 'x', 'inputs': [", "the file ends too early");
    assert_unreadable("[{'name': 'x', 'inputs': []}", "the file ends too early");
    assert_unreadable("[{'name': 'x', 'inputs': []},]", "expected a case after the last ','");
    assert_unreadable("[{'name': 'x', 'inputs': []} {}]", "expected ',' or ']'");
    assert_unreadable("[] []", "more text after the array");
    char deep[200] = {0};
    assert_unreadable(memset(deep, '[', sizeof deep - 1), "deeper than the limit of 64");
}

TEST(a_bad_field_gets_its_case_and_path) {
    static const char *const rows[][2] = {
        {"'type': 'tensor', 'shape': [2]", "case 7: inputs[0].dtype is missing"},
        {"'type': 'tensor', 'dtype': 'fp32', 'range_values': 1", "inputs[0].shape is missing"},
        {"'dtype': 'fp32', 'shape': [2, -1]", "inputs[0].shape is [2,-1]; expected no negative size"},
        {"'dtype': 'fp32', 'shape': [2.5]", "shape is 2.5; expected an integer"},
        {"'dtype': 'fp32', 'shape': [99999999999999999999999]", "too large for 64 bits"},
        {"'dtype': 'fp32', 'shape': [4294967296, 4294967296]", "fewer than 2^62 elements"},
        {"'dtype': 'fp32', 'shape': [2], 'Shape': [3]", "shape is given twice"},
        {"'type': 'tensr', 'dtype': 'fp32', 'shape': [2]", "type is \"tensr\""},
        {"'dtype': 'fp32', 'shape': [2], 'range_values': [5, 1]", "expected low <= high"},
        {"'dtype': 'fp32', 'shape': [2], 'range_values': [1, 2, 3]", "expected a value or [low, high]"},
        {"'dtype': 'fp32', 'shape': [2], 'range_values': ['1,5']", "expected a number"},
        {"'dtype': 'fp32', 'shape': [2], 'range_values': {'name': 'nd', 'mean': 0}",
         "range_values.std is missing"},
        {"'dtype': 'fp32', 'shape': [2], 'opsmith': {'strides': [1, 1]}", "one for each axis"},
        {"'dtype': 'fp32', 'shape': [2], 'opsmith': {'strides': [-1], 'offset': 0}", "within the storage"},
        {"'dtype': 'fp32', 'shape': [2], 'opsmith': {'density': 50}", "from 0 to 1"},
        {"'dtype': 'fp16', 'shape': [2], 'opsmith': {'bits': ['0x10000']}", "fits the dtype"},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char *text = one_input(rows[i][0]);
        assert_unreadable(text, rows[i][1]);
        free(text);
    }
    assert_unreadable("[{'inputs': []}]", "aclnn_name and name are both missing");
    assert_unreadable("[{'name': 'x', 'inputs': [], 'outputs': 3}]", "expected the index of an input");
}

TEST(spelling_and_order_change_nothing) {
    chk_cases cases = read_cases(
        "\xef\xbb\xbf[\r\n{'INPUTS': [{'Range_Values': ['-5', 9007199254740993], 'SHAPE': [2.0, '3'], "
        "'DType': 'INT64', "
        "'TYPE': 'Tensor', 'extra': [NaN, Infinity], 'name': null}], 'Standard': {'ACC': {'MD5': {}}},"
        "'outputs': null, 'ACLNN_NAME': 'ACLNNSQRT', 'Id': 12}\r\n]\r\n");
    const chk_case *c = &cases.items[0];
    assert_true(c->id == 12 && c->standard == CHK_MD5 && c->changed_arg == -1 && !c->unsupported);
    assert_string_equal(chk_op_name(c), "sqrt");
    assert_string_equal(chk_arguments_text(c).text, "int64[2,3]");
    assert_true(c->args[0].data.low == -5 && c->args[0].data.high == 9007199254740993);
    chk_free_cases(&cases);
}

TEST(an_integer_beyond_64_bits_is_a_real) {
    chk_cases cases = read_cases("[{'name': 'x', 'inputs': [{'dtype': 'fp32', 'shape': [2], 'range_values': "
                                 "[-100000000000000000000000, 18446744073709551615]},"
                                 "{'dtype': 'int', 'range_values': 100000000000000000000000}]}]");
    const chk_arg *args = cases.items[0].args;
    assert_true(args[0].data.low == -1e23 && args[0].data.high == UINT64_MAX);
    assert_true(args[1].layout.dtype == OSM_FP64 && args[1].data.low == 1e23);
    chk_free_cases(&cases);
}

TEST(an_integer_reaches_a_real_attribute_unrounded) {
    static const struct {
        const char *text;
        osm_value value;
    } rows[] = {{"9007199254740993", {OSM_VALUE_INT, .as.i = 9007199254740993}},
                {"'-9223372036854775807'", {OSM_VALUE_INT, .as.i = -INT64_MAX}},
                {"[18446744073709551615]", {OSM_VALUE_UINT, .as.u = UINT64_MAX}},
                {"3", {OSM_VALUE_REAL, .as.real = 3}}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char *text =
            chk_format("[{'name': 'cond_take', 'inputs': [{'dtype': 'int64', 'shape': [2]}, {'dtype': "
                       "'int64', 'shape': [2]}, {'range_values': 'EQ'}, {'range_values': %s}]}]",
                       rows[i].text);
        chk_cases cases = read_cases(text);
        chk_binding binding;
        chk_text reason;
        assert_true(chk_bind(&cases.items[0], 0, &binding, &reason) && !binding.invalid);
        assert_int_equal(binding.call.attributes[1].kind, rows[i].value.kind);
        assert_int_equal(binding.call.attributes[1].as.u, rows[i].value.as.u);
        chk_free_cases(&cases);
        free(text);
    }
}

TEST(names_match_whole_operators_only) {
    static const char *const rows[][2] = {{"aclnnMaskedSelect", "masked_select"},
                                          {"torch.masked.select", "masked_select"},
                                          {"CondTake", "cond_take"},
                                          {"torch.nn.functional.channel_shuffle", "channel_shuffle"},
                                          {"torch.Tensor.select", "select"},
                                          {"aclnnInplaceSqrt", "sqrt"},
                                          {"torch.index.select", "index_select"},
                                          {"aclnnSWhere", "where"},
                                          {"InplaceMaskedFillScalar", "masked_fill"},
                                          {"InplaceFillScalar", "fill_"},
                                          {"MaskedSelectStatic", "masked_select_static"},
                                          {"MaskedFillTensor"},
                                          {"aclnnRsqrt", "rsqrt"},
                                          {"SqrtBackward"},
                                          {"."}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        bool in_place = false;
        const chk_op *op = chk_op_matching(rows[i][0], &in_place);
        assert_string_equal(op ? op->name : "", rows[i][1] ? rows[i][1] : "");
        assert_int_equal(in_place, strstr(rows[i][0], "Inplace") != NULL);
    }
}

TEST(arguments_bind_by_name_or_else_by_position) {
    chk_cases cases =
        read_cases("[{'name': 'select', 'inputs': [{'name': 'INDEX', 'dtype': 'int', 'range_values': [2]}, "
                   "{'dtype': 'non_param', 'name': 'note'},"
                   " {'name': 'dim', 'dtype': 'int', 'range_values': 1}, {'name': '', 'dtype': 'fp32', "
                   "'shape': [2, 3]}]},"
                   " {'name': 'select', 'inputs': [{'name': 'x', 'dtype': 'fp32', 'shape': [2, 3]},"
                   " {'name': 'index', 'dtype': 'int', 'range_values': 2}, {'name': 'dim', 'dtype': 'int', "
                   "'range_values': [1, 1]}]}]");
    for (size_t i = 0; i < 2; i++) {
        chk_binding binding;
        chk_text reason;
        assert_true(chk_bind(&cases.items[i], 0, &binding, &reason));
        assert_true(cases.items[i].id == (int64_t)i && !binding.invalid);
        assert_true(binding.call.attributes[0].as.i == 1 && binding.call.attributes[1].as.i == 2);
    }
    chk_free_cases(&cases);
}

TEST(what_cannot_run_is_still_read) {
    static const char *const reasons[] = {"fp8e4m3",
                                          "cv_fused_double_benchmark",
                                          "of something else than integers",
                                          "is a list",
                                          "no operator Conv",
                                          "no tensor for self",
                                          "is a list",
                                          "works in place",
                                          "not a tensor"};
    chk_cases cases = read_cases(
        "[{'name': 'sqrt', 'inputs': [{'dtype': 'fp8e4m3', 'shape': [1]}]},"
        " {'name': 'sqrt', 'inputs': [], 'standard': {'acc': 'cv_fused_double_benchmark'}},"
        " {'name': 'permute', 'inputs': [{'dtype': 'fp32', 'shape': [1]}, [{'range_values': 0.5}]]},"
        " {'name': 'sqrt', 'inputs': [[{'dtype': 'fp32', 'shape': [1]}]]},"
        " {'name': 'torch.sqrt', 'aclnn_name': 'Conv', 'inputs': []},"
        " {'name': 'sqrt', 'inputs': [{'type': 'tensor', 'range_values': 'default'}]},"
        " {'name': 'select', 'inputs': [{'type': 'attr', 'range_values': [0, 2, 1]}, {'type': "
        "'attr', 'range_values': ['a', 'b']}]},"
        " {'name': 'InplaceSqrt', 'inputs': [{'dtype': 'fp32', 'shape': [1]}, {'dtype': 'fp32', "
        "'shape': [1]}]},"
        " {'name': 'channel_shuffle', 'outputs': 1, 'inputs': [{'dtype': 'fp32', 'shape': [1, 1, "
        "1]}, {'range_values': 1}]}]");
    for (size_t i = 0; i < LENGTH(reasons); i++) {
        chk_binding binding;
        chk_text reason;
        assert_false(chk_bind(&cases.items[i], 0, &binding, &reason));
        assert_contains(reason.text, reasons[i]);
    }
    chk_free_cases(&cases);
}

TEST(text_from_a_file_is_made_printable) {
    chk_text text;
    chk_say(&text, "%s", "a\033[2Jb\n\xc2\x9b\xc3\xa9\xe4\xb8");
    assert_string_equal(text.text, "a?[2Jb???\xc3\xa9??");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_json_gets_its_place_and_cause),
        cmocka_unit_test(a_bad_field_gets_its_case_and_path),
        cmocka_unit_test(spelling_and_order_change_nothing),
        cmocka_unit_test(an_integer_beyond_64_bits_is_a_real),
        cmocka_unit_test(an_integer_reaches_a_real_attribute_unrounded),
        cmocka_unit_test(names_match_whole_operators_only),
        cmocka_unit_test(arguments_bind_by_name_or_else_by_position),
        cmocka_unit_test(what_cannot_run_is_still_read),
        cmocka_unit_test(text_from_a_file_is_made_printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
