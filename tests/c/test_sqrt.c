/* The accuracy of sqrt and rsqrt. Correct rounding is proved without computing any root: r is the right one
 * if x lies between the squares of the midpoints on either side of r. The argument "full" takes all 2^32 fp32
 * values in place of a sample. */
#include <complex.h>
#include <math.h>

#include "check/base/numbers.h"
#include "unit.h"

enum {
    BATCH = 1 << 16
};
static bool full;

/* Midpoints have at most 25 bits, so their squares are exact. */
static bool is_rounded_root(double x, double below, double root, double above) {
    if (x < 0 || isnan(x))
        return isnan(root);
    if (x == 0 || isinf(x))
        return root == x && !signbit(root) == !signbit(x);
    const double low = (below + root) / 2, high = (root + above) / 2;
    return root > 0 && low * low < x && x < high * high;
}

static void assert_batch(osm_context *context, osm_dtype dtype, uint32_t first, uint32_t step) {
    static uint32_t input[BATCH], output[BATCH];
    static double x[BATCH], around[3][BATCH];
    const bool narrow = dtype != OSM_FP32;
    for (uint32_t i = 0; i < BATCH; i++)
        memcpy((char *)input + (size_t)i * (narrow ? 2 : 4), &(uint32_t){first + i * step}, narrow ? 2 : 4);
    const osm_tensor self = osm_vector(input, dtype, BATCH), out = osm_vector(output, dtype, BATCH);
    assert_ok(osm_sqrt(context, &self, &out));
    chk_load(dtype, input, BATCH, x);
    for (uint32_t side = 0; side < 3; side++) {
        for (uint32_t i = 0; i < (narrow ? BATCH / 2 : BATCH); i++) {
            const uint32_t moved = output[i] + side - 1;
            input[i] = narrow ? (moved & 0xffff) | ((output[i] >> 16) + side - 1) << 16 : moved;
        }
        chk_load(dtype, input, BATCH, around[side]);
    }
    for (uint32_t i = 0; i < BATCH; i++)
        if (!is_rounded_root(x[i], around[0][i], around[1][i], around[2][i]))
            fail_msg("%s %s: the root of %a is not %a", osm_isa_name(osm_context_isa(context)),
                     osm_dtype_name(dtype), x[i], around[1][i]);
}

TEST(every_fp16_and_bf16_is_correctly_rounded) {
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++)
        for (osm_dtype dtype = OSM_FP16; dtype <= OSM_BF16 && context_for(isa, 1); dtype++)
            assert_batch(context_for(isa, 1), dtype, 0, 1);
}

TEST(fp32_is_correctly_rounded) {
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++)
        for (uint32_t low = 0; low < BATCH && context_for(isa, 1); low += full ? 1 : 4099)
            assert_batch(context_for(isa, 1), OSM_FP32, low, BATCH);
}

TEST(the_proof_rejects_a_neighbour) {
    assert_true(is_rounded_root(2, 0x1.6a09e4p0, 0x1.6a09e6p0, 0x1.6a09e8p0));
    assert_false(is_rounded_root(2, 0x1.6a09e6p0, 0x1.6a09e8p0, 0x1.6a09eap0));
}

static long double error_in_ulp(long double got, long double exact, osm_dtype part) {
    const int digits = part == OSM_FP32 ? 24 : 53, least = part == OSM_FP32 ? -149 : -1074;
    const int exponent = exact == 0 ? least : ilogbl(exact) + 1 - digits;
    return ldexpl(fabsl(got - exact), exponent < least ? -least : -exponent);
}

/* Parts of any size, half the time of similar size, which is where the rounding errors add up. */
static void random_parts(osm_dtype part, char *element) {
    const int64_t width = chk_dtype(part)->width;
    do {
        random_bytes(element, (size_t)(2 * width));
        if (random_bits() % 2 == 0)
            chk_store_one(part,
                          chk_load_one(part, element) * (long double)random_between(-4000000, 4000000) / 1e6L,
                          element + width);
    } while (!isfinite(chk_load_one(part, element)) || !isfinite(chk_load_one(part, element + width)));
}

TEST(complex_parts_are_within_one_ulp) {
    static _Alignas(16) char input[BATCH * 16], output[BATCH * 16];
    for (int round = 0; round < (full ? 400 : 4); round++) {
        const osm_dtype dtype = round % 2 == 0 ? OSM_COMPLEX64 : OSM_COMPLEX128,
                        part = chk_dtype(dtype)->part;
        const int64_t width = chk_dtype(dtype)->width;
        for (int64_t i = 0; i < BATCH; i++)
            random_parts(part, input + i * width);
        if (dtype == OSM_COMPLEX128) /* a quotient just above the subnormals */
            memcpy(input, (uint64_t[]){0x3faafe1698f38de5, 0x800f62fd7b2be813}, 16);
        const osm_tensor self = osm_vector(input, dtype, BATCH), out = osm_vector(output, dtype, BATCH);
        assert_ok(osm_sqrt(NULL, &self, &out));
        for (int64_t at = 0; at < BATCH * width; at += width) {
            union {
                long double parts[2];
                long double complex number;
            } z = {{chk_load_one(part, input + at), chk_load_one(part, input + at + width / 2)}};
            z.number = csqrtl(z.number);
            for (int64_t p = 0; p < 2; p++) {
                const long double error =
                    error_in_ulp(chk_load_one(part, output + at + p * width / 2), z.parts[p], part);
                if (error > 1.01)
                    fail_msg("the root of %s is %Lg ULP off", chk_element_text(dtype, input + at).text,
                             error);
            }
        }
    }
}

/* `input` holds BATCH elements of a real dtype. */
static void assert_reciprocal_roots(osm_dtype dtype, const char *input) {
    static _Alignas(8) char output[BATCH * 8];
    static long double exact[BATCH];
    const int64_t width = chk_dtype(dtype)->width;
    for (int64_t i = 0; i < BATCH; i++)
        exact[i] = 1 / sqrtl(chk_load_one(dtype, input + i * width));
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++) {
        const osm_tensor self = osm_vector(input, dtype, BATCH), out = osm_vector(output, dtype, BATCH);
        if (!context_for(isa, 1))
            continue;
        assert_ok(osm_rsqrt(context_for(isa, 1), &self, &out));
        for (int64_t i = 0; i < BATCH; i++) {
            const long double got = chk_load_one(dtype, output + i * width);
            const bool is_right =
                isnormal(exact[i])
                    ? fabsl(got - exact[i]) <= ldexpl(1, ilogbl(exact[i]) + 1 - chk_dtype(dtype)->digits)
                : isnan(exact[i]) ? isnan(got)
                                  : got == exact[i] && !signbit(got) == !signbit(exact[i]);
            if (!is_right)
                fail_msg("%s: rsqrt of %s is %La; expected %La", osm_isa_name(isa),
                         chk_element_text(dtype, input + i * width).text, got, exact[i]);
        }
    }
}

TEST(rsqrt_of_every_fp16_and_bf16_is_within_one_ulp) {
    static uint16_t input[BATCH];
    for (uint32_t i = 0; i < BATCH; i++)
        input[i] = (uint16_t)i;
    assert_reciprocal_roots(OSM_FP16, (char *)input);
    assert_reciprocal_roots(OSM_BF16, (char *)input);
}

/* The step of the sample takes in both the lowest and the highest low halves. */
TEST(rsqrt_of_fp32_is_within_one_ulp) {
    static uint32_t input[BATCH];
    for (uint32_t low = 0; low < BATCH; low += full ? 1 : 4369) {
        for (uint32_t i = 0; i < BATCH; i++)
            input[i] = i * BATCH + low;
        assert_reciprocal_roots(OSM_FP32, (char *)input);
    }
}

/* Each exponent, with random fractions of every length, and with the least and the greatest. */
TEST(rsqrt_of_fp64_is_within_one_ulp) {
    static uint64_t input[BATCH];
    for (int round = 0; round < (full ? 400 : 8); round++) {
        for (uint64_t i = 0; i < BATCH; i++) {
            const uint64_t bits = i % 8 == 0 ? UINT64_MAX : random_bits();
            input[i] = i / 32 << 52 | (i % 32 == 1 ? 0 : bits >> (i % 32 < 8 ? 12 : random_between(12, 63)));
        }
        assert_reciprocal_roots(OSM_FP64, (char *)input);
    }
}

int main(int argc, char **argv) {
    full = argc > 1 && strcmp(argv[1], "full") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fp16_and_bf16_is_correctly_rounded),
        cmocka_unit_test(fp32_is_correctly_rounded),
        cmocka_unit_test(the_proof_rejects_a_neighbour),
        cmocka_unit_test(complex_parts_are_within_one_ulp),
        cmocka_unit_test(rsqrt_of_every_fp16_and_bf16_is_within_one_ulp),
        cmocka_unit_test(rsqrt_of_fp32_is_within_one_ulp),
        cmocka_unit_test(rsqrt_of_fp64_is_within_one_ulp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
