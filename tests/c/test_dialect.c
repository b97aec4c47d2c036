/* ATK's spellings of lists, dtypes, numbers and in-place calls, and that a written case keeps their
 * meaning. */
#include <math.h>

#include "cases.h"
#include "check/atk/write_case.h"
#include "check/reference/bind.h"
#include "check/reference/pin.h"

static chk_cases kept;

/* The binding of the case once it has been pinned, written and read again. It lasts until the next. */
static const chk_call *call_of(const char *fields, const char *inputs, bool is_valid) {
    static chk_binding binding;
    char *text = chk_format("[{%s, 'inputs': [{'dtype': 'fp32', 'shape': [1, 3]}, %s]}]", fields, inputs),
         *written = NULL;
    chk_cases cases = read_cases(text);
    chk_case pinned = chk_pin_case(&cases.items[0], 0);
    size_t length = 0;
    FILE *file = open_memstream(&written, &length);
    chk_write_cases(&pinned, 1, file);
    fclose(file);
    chk_free_cases(&kept);
    kept = read_cases(written);
    chk_free_case(&pinned), chk_free_cases(&cases), free(text), free(written);
    chk_text reason;
    assert_true(chk_bind(&kept.items[0], 0, &binding, &reason));
    assert_int_equal(binding.invalid == NULL, is_valid);
    return &binding.call;
}

static void assert_list(const chk_call *call, int32_t count, const int64_t *items) {
    assert_true(call->attributes[0].kind == OSM_VALUE_INTS &&
                call->attributes[0].as.ints.count == (size_t)count);
    assert_memory_equal(call->attributes[0].as.ints.items, items, (size_t)count * sizeof *items);
}

TEST(a_pair_or_a_number_is_a_list_where_one_is_wanted) {
    assert_list(
        call_of("'name': 'permute'", "{'type': 'attr', 'dtype': 'int', 'range_values': [0, 1]}", true),
        SHAPE(0, 1));
    assert_list(
        call_of("'name': 'permute'", "{'type': 'attr', 'dtype': 'int', 'range_values': [1, 0]}", true),
        SHAPE(1, 0));
    assert_list(call_of("'name': 'permute'", "[{'range_values': -1}, {'range_values': 0}]", true),
                SHAPE(-1, 0));
    assert_list(call_of("'name': 'squeeze'", "{'range_values': [0, 0]}", false), SHAPE(0, 0));
    assert_list(call_of("'name': 'squeeze'", "{'range_values': [-2]}", true), SHAPE(-2));
    assert_int_equal(call_of("'name': 'squeeze'", "{'range_values': 'default'}", true)->outputs[0].rank, 1);
    assert_int_equal(
        call_of("'name': 'squeeze'", "{'type': 'attrs', 'range_values': []}", true)->outputs[0].rank, 2);
}

TEST(a_dtype_is_a_name_or_a_number) {
    assert_int_equal(
        call_of("'name': 'cast'", "{'dtype': 'int', 'range_values': 27}", true)->outputs[0].dtype, OSM_BF16);
    assert_int_equal(call_of("'name': 'cast'", "{'range_values': 'torch.float16'}", true)->outputs[0].dtype,
                     OSM_FP16);
    call_of("'name': 'cast'", "{'range_values': 13}", false);
}

TEST(a_number_stays_exact) {
    osm_value value =
        call_of("'name': 'fill_'", "{'type': 'scalar', 'range_values': 18446744073709551615}", true)
            ->attributes[0];
    assert_true(value.kind == OSM_VALUE_UINT && value.as.u == UINT64_MAX);
    value = call_of("'name': 'fill_'", "{'type': 'scalar', 'dtype': 'fp32', 'range_values': -0.0}", true)
                ->attributes[0];
    assert_true(value.kind == OSM_VALUE_REAL && signbit(value.as.real));
    value = call_of("'name': 'fill_'", "{'range_values': 2, 'opsmith': {'imaginary': -0.5}}", false)
                ->attributes[0];
    assert_true(value.kind == OSM_VALUE_COMPLEX && value.as.parts[0] == 2 && value.as.parts[1] == -0.5);
}

TEST(a_copy_in_place_names_its_out_first) {
    static const char *const spellings[] = {"'aclnn_name': 'InplaceCopy'",
                                            "'name': 'torch.Tensor.copy_', 'outputs': 0"};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        const chk_call *call = call_of(spellings[i], "{'name': 'src', 'dtype': 'int8', 'shape': [3]}", true);
        assert_true(call->inputs[0].dtype == OSM_INT8 && call->outputs[0].dtype == OSM_FP32 &&
                    call->in_place_input < 0);
    }
}

TEST(a_final_underscore_means_in_place) {
    static const char mask_and_value[] = "{'dtype': 'bool', 'shape': [3]}, {'range_values': 1}";
    assert_int_equal(call_of("'name': 'torch.Tensor.masked_fill_'", mask_and_value, true)->in_place_input, 0);
    assert_int_equal(call_of("'name': 'masked_fill', 'backward': true", mask_and_value, true)->in_place_input,
                     -1);
    assert_true(kept.items[0].backward);
    assert_int_equal(call_of("'name': 'fill_'", "{'range_values': 1}", true)->in_place_input, 0);
    assert_int_equal(call_of("'name': 'torch.fill'", "{'range_values': 1}", true)->in_place_input, -1);
}

TEST(an_operand_keeps_the_kind_that_it_is_written_in) {
    static const struct {
        const char *text;
        osm_dtype dtype;
    } rows[] = {{"{'type': 'scalar', 'dtype': 'fp16', 'range_values': 2}", OSM_FP64},
                {"{'type': 'attr', 'dtype': 'int', 'range_values': [2]}", OSM_INT64},
                {"{'dtype': 'int', 'range_values': 2.5}", OSM_FP64},
                {"{'dtype': 'complex64', 'range_values': 2}", OSM_COMPLEX128},
                {"{'dtype': 'attr_bool', 'range_values': [true]}", OSM_BOOL},
                {"{'range_values': 2}", OSM_INT64},
                {"{'range_values': 2.0}", OSM_FP64},
                {"{'range_values': '2.0'}", OSM_FP64},
                {"{'range_values': false}", OSM_BOOL},
                {"{'range_values': 18446744073709551615}", OSM_UINT64},
                {"{'range_values': 2, 'opsmith': {'imaginary': 1}}", OSM_COMPLEX128}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        const osm_tensor *other = &call_of("'name': 'torch.mul'", rows[i].text, true)->inputs[1];
        assert_true(chk_is_number(other));
        assert_int_equal(other->dtype, rows[i].dtype);
    }
}

TEST(an_optional_input_is_left_out_by_name_or_in_its_place) {
    static const char *const spellings[] = {
        "{'name': 'max', 'range_values': 7}", "null, {'range_values': 7}",
        "{'type': 'tensor', 'range_values': 'null'}, {'range_values': 7}"};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        const chk_call *call = call_of("'name': 'clamp'", spellings[i], true);
        assert_int_equal(call->inputs[1].dtype, OSM_NO_DTYPE);
        assert_int_equal(*(const int64_t *)call->inputs[2].data, 7);
    }
    call_of("'name': 'clamp'", "null", false);
}

TEST(a_boolean_is_true_false_or_drawn) {
    assert_int_equal(
        call_of("'name': 'sum'", "{'range_values': [1]}, {'range_values': true}", true)->outputs[0].rank, 2);
    assert_int_equal(
        call_of("'name': 'sum'", "{'name': 'keepdim', 'range_values': 0}", true)->outputs[0].rank, 0);
    call_of("'name': 'sum'", "null, {'dtype': 'bool', 'range_values': [true, false]}", true);
    call_of("'name': 'sum'", "null, {'dtype': 'int', 'range_values': 2}", false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operand_keeps_the_kind_that_it_is_written_in),
        cmocka_unit_test(an_optional_input_is_left_out_by_name_or_in_its_place),
        cmocka_unit_test(a_boolean_is_true_false_or_drawn),
        cmocka_unit_test(a_pair_or_a_number_is_a_list_where_one_is_wanted),
        cmocka_unit_test(a_dtype_is_a_name_or_a_number),
        cmocka_unit_test(a_number_stays_exact),
        cmocka_unit_test(a_copy_in_place_names_its_out_first),
        cmocka_unit_test(a_final_underscore_means_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
