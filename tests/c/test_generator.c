#include <Random123/threefry.h>
#include <math.h>

#include "cases.h"
#include "check/base/random.h"
#include "check/case/generate.h"

enum {
    COUNT = 600011
}; /* several slabs */
static char storage[COUNT * 16];
static double values[COUNT];

static osm_dtype generate(const char *dtype, const char *fields, int64_t count) {
    char *input = chk_format("'dtype': '%s', 'shape': [%d], %s", dtype, COUNT, fields),
         *text = one_input(input);
    chk_cases cases = read_cases(text);
    const osm_dtype made = cases.items[0].args[0].layout.dtype;
    chk_generate(&cases.items[0], 0, 0, count, storage);
    chk_load(chk_dtype(made)->part, storage, count, values);
    chk_free_cases(&cases), free(text), free(input);
    return made;
}

static double share_within(double low, double high) {
    int64_t inside = 0;
    for (int64_t i = 0; i < COUNT; i++)
        inside += values[i] >= low && values[i] <= high;
    return (double)inside / COUNT;
}

static void assert_share(double low, double high, double expected) {
    const double share = share_within(low, high);
    if (fabs(share - expected) > 5 * sqrt(expected * (1 - expected) / COUNT))
        fail_msg("%g of the values lie from %g to %g; expected %g", share, low, high, expected);
}

TEST(words_are_those_of_random123) {
    const chk_stream stream = {0x0123456789abcdef, -5, 3, 2};
    const int64_t batch = ((int64_t)1 << 27) + 9;
    uint32_t words[CHK_BATCH_WORDS];
    chk_random_words(&stream, batch, words);
    for (uint32_t i = 0; i < CHK_BATCH_COUNTERS; i++) {
        const threefry4x32_ctr_t counter = {{9 * 64 + i, 2, 3, 2}};
        const threefry4x32_key_t key = {{0x89abcdef, 0x01234567, 0xfffffffb, 0xffffffff}};
        for (uint32_t j = 0; j < 4; j++)
            assert_int_equal(words[j * CHK_BATCH_COUNTERS + i],
                             threefry4x32_R(CHK_THREEFRY_ROUNDS, counter, key).v[j]);
    }
}

TEST(normal_values_are_normal) {
    generate("fp64", "'range_values': {'name': 'nd', 'mean': [10, 10], 'std': [2, 2]}", COUNT);
    for (int step = -16; step <= 16; step++)
        assert_share(-INFINITY, 10 + 2 * step / 4.0, erfc(-step / 4.0 / sqrt(2)) / 2);
    generate("int8", "'range_values': {'name': 'nd', 'mean': 127, 'std': 3}", COUNT);
    assert_share(127, 127, 0.5);
    generate("int32", "'range_values': {'name': 'nd', 'mean': 0, 'std': 1}", COUNT);
    assert_share(0, 0, erf(1 / sqrt(2)));
}

TEST(uniform_values_cover_their_range) {
    generate("int16", "'range_values': [-5, 5]", COUNT);
    assert_share(-5, 5, 1), assert_share(5, 5, 1.0 / 11), assert_share(-5, -5, 1.0 / 11);
    generate("uint8", "'range_values': [-5, 1000]", COUNT);
    assert_share(0, 0, 1.0 / 256), assert_share(255, 255, 1.0 / 256);
    generate("int64", "'range_values': [-9223372036854775808, 9223372036854775807]", COUNT);
    assert_share(0x1p62, 0x1p63, 0.25);
    generate("fp64", "'range_values': [-Infinity, Infinity]", COUNT);
    assert_share(0, 0x1.fffffffffffffp1023, 0.5);
    generate("fp32", "'range_values': [1, 3]", COUNT);
    assert_share(1, 3, 1), assert_share(1, 1.5, 0.25);
    generate("bool", "'range_values': [-100, -50]", COUNT);
    assert_share(1, 1, 0.5);
    generate("bool", "'opsmith': {'density': 0.01}", COUNT);
    assert_share(1, 1, 0.01);
}

TEST(constants_follow_the_dtype) {
    const struct {
        const char *dtype, *range;
        double value;
    } rows[] = {{"int8", "['inf']", 127},        {"int8", "['-inf']", -128}, {"int32", "['NaN']", 0},
                {"uint64", "['inf']", 0x1p64},   {"bool", "['inf']", 1},     {"bool", "['-inf']", 0},
                {"bool", "['nan']", 0},          {"bool", "[-1, -1]", 1},    {"bool", "[0, 0]", 0},
                {"fp16", "['-inf']", -INFINITY}, {"bf16", "2.5", 2.5}};
    for (size_t i = 0; i < LENGTH(rows); i++) {
        char *fields = chk_format("'range_values': %s", rows[i].range);
        generate(rows[i].dtype, fields, COUNT);
        assert_share(rows[i].value, rows[i].value, 1);
        free(fields);
    }
}

static uint64_t hash(size_t bytes) {
    uint64_t sum = 0xcbf29ce484222325U;
    for (size_t i = 0; i < bytes; i++)
        sum = (sum ^ (uint8_t)storage[i]) * 0x100000001b3U;
    return sum;
}

/* Stored case files mean these data. If this fails, mend the generator, not the hashes. */
TEST(the_data_never_change) {
    const struct {
        const char *fields;
        uint64_t hash; /* over every dtype */
    } rows[] = {
        {"'range_values': {'name': 'nd', 'mean': [-100, 100], 'std': [1, 25]}", 0x3fadb29f1152766bU},
        {"'range_values': [-100, 100]", 0x6e6037f594bb516fU},
        {"'range_values': null", 0x28f5961765f57594U},
        {"'range_values': ['nan']", 0x254e2aed26838e58U},
        {"'opsmith': {'bits': 'random', 'density': 0.3}", 0x024367b816f84eb6U},
        {"'opsmith': {'bits': ['0x1', '0x2', '0x7f', '0x0', '0x5', '0x6']}", 0xe79093364aeee66dU},
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        uint64_t combined = 0;
        for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
            const size_t width = osm_dtype_size(dtype);
            generate(osm_dtype_name(dtype), rows[i].fields, 1001);
            const uint64_t start = hash(1001 * width);
            generate(osm_dtype_name(dtype), rows[i].fields, COUNT);
            assert_int_equal(hash(1001 * width), start);
            combined = combined * 31 + hash(COUNT * width);
        }
        assert_int_equal(combined, rows[i].hash);
    }
}

TEST(half_formats_round_to_nearest_even) {
    for (osm_dtype dtype = OSM_FP16; dtype <= OSM_BF16; dtype++) {
        const uint16_t infinity = dtype == OSM_FP16 ? 0x7c00 : 0x7f80;
        for (uint16_t bits = 0; bits < infinity; bits++) {
            const long double low = chk_load_one(dtype, &bits);
            const long double step = bits + 1 < infinity
                                         ? chk_load_one(dtype, &(uint16_t){(uint16_t)(bits + 1)}) - low
                                         : low - chk_load_one(dtype, &(uint16_t){(uint16_t)(bits - 1)});
            const double middle = (double)(low + step / 2),
                         tried[] = {(double)-low, nextafter(middle, 0), middle, nextafter(middle, INFINITY)};
            uint16_t got[4];
            chk_store(dtype, tried, 4, got);
            assert_true(got[0] == (bits | 0x8000) && got[1] == bits && got[2] == bits + bits % 2 &&
                        got[3] == bits + 1);
        }
    }
    assert_true(chk_load_one(OSM_FP16, &(uint16_t){0x3555}) == 0x1.554p-2 &&
                chk_load_one(OSM_FP16, &(uint16_t){1}) == 0x1p-24);
}

TEST(normal_fp64_values_do_not_fit_in_fp32) {
    generate("fp64", "'range_values': {'name': 'nd', 'mean': 0, 'std': 1}", 1000);
    for (int i = 0; i < 1000; i++)
        assert_true((double)(float)values[i] != values[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_those_of_random123),
        cmocka_unit_test(normal_values_are_normal),
        cmocka_unit_test(uniform_values_cover_their_range),
        cmocka_unit_test(constants_follow_the_dtype),
        cmocka_unit_test(the_data_never_change),
        cmocka_unit_test(half_formats_round_to_nearest_even),
        cmocka_unit_test(normal_fp64_values_do_not_fit_in_fp32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
