/* The one executor, with kinds of declaration that no entry point has yet. */
#include "acl_unit.h"
#include "meta/entry.h"

static osm_acl_entry entry = {"aclnnTest"};
static aclOpExecutor *executor;

static aclnnStatus prepare(const char *op, const osm_acl_argument *arguments) {
    uint64_t bytes = 0;
    entry.op = op;
    return osm_acl_prepare(&entry, arguments, &bytes, &executor);
}

#define PREPARE(op, ...) prepare(op, (const osm_acl_argument[]){__VA_ARGS__, {0}})

static void launch(void) {
    assert_acl(osm_acl_launch(&entry, NULL, 0, executor, NULL));
}

static void assert_invalid(aclnnStatus status, const char *words) {
    assert_fails(status, ACLNN_ERR_PARAM_INVALID, words);
}

static osm_acl_argument integer(const char *name, int64_t value) {
    return (osm_acl_argument){name, .value = {OSM_VALUE_INT, .as.i = value}};
}

static osm_acl_argument real(const char *name, double value) {
    return (osm_acl_argument){name, .value = {OSM_VALUE_REAL, .as.real = value}};
}

TEST(reals_and_strings_are_kept_and_two_outputs_get_their_length) {
    float data[] = {1, 2.25F, 2.75F, 4}, taken[4] = {0}, tolerance = 0.5F;
    int32_t indices[4] = {0};
    char text[] = "EQ";
    aclTensor *self = vector(data, ACL_FLOAT, 4), *out = vector(taken, ACL_FLOAT, 4),
              *index = vector(indices, ACL_INT32, 4), *too_short = vector(indices, ACL_INT32, 3);
    aclScalar *eps = aclCreateScalar(&tolerance, ACL_FLOAT);
    const osm_acl_argument mode = {"mode", .value = {OSM_VALUE_STRING, .as.string = text}};
    assert_invalid(PREPARE("cond_take", {"data", self}, {"mask", self}, mode, real("val", 2.5),
                           {"out_index", too_short}),
                   "out_index has length 3; expected 4");
    /* Not in the declaration's order. */
    assert_acl(PREPARE("cond_take", {"eps", .scalar = eps}, real("val", 2.5), mode, {"out_index", index},
                       {"data", self}, {"mask", self}, {"out_data", out}));
    assert_acl(aclDestroyScalar(eps));
    text[0] = 'x';
    launch();
    assert_true(length_of(out) == 2 && length_of(index) == 2);
    assert_memory_equal(taken, ((float[]){2.25F, 2.75F, 0, 0}), sizeof taken);
    assert_memory_equal(indices, ((int32_t[]){1, 2, 0, 0}), sizeof indices);
    DESTROY(self, out, index, too_short);
}

TEST(several_scalars_are_kept_and_one_may_be_absent) {
    int32_t data[] = {1, 5, 9}, result[3] = {0};
    aclTensor *self = vector(data, ACL_INT32, 3), *out = vector(result, ACL_INT32, 3);
    aclScalar *low = aclCreateScalar(&(int8_t){2}, ACL_INT8),
              *high = aclCreateScalar(&(int64_t){7}, ACL_INT64);
    assert_acl(
        PREPARE("clamp", {"self", self}, {"min", .scalar = NULL}, {"max", .scalar = high}, {"out", out}));
    launch();
    assert_memory_equal(result, ((int32_t[]){1, 5, 7}), sizeof result);

    assert_fails(PREPARE("add", {"self", self}, {"other", self}, {"alpha", .scalar = NULL}),
                 ACLNN_ERR_PARAM_NULLPTR, "alpha is NULL");
    assert_acl(
        PREPARE("add", {"self", self}, {"other", .scalar = high}, {"alpha", .scalar = low}, {"out", out}));
    launch();
    assert_memory_equal(result, ((int32_t[]){15, 19, 23}), sizeof result);

    assert_acl(PREPARE("clamp", {"self", self}, {"min", .scalar = low}, {"max", .scalar = high}));
    assert_acl(aclDestroyScalar(low) | aclDestroyScalar(high));
    launch();
    assert_memory_equal(data, ((int32_t[]){2, 5, 7}), sizeof data);
    DESTROY(self, out);
}

TEST(a_reduction_takes_a_list_and_a_boolean_or_neither) {
    float data[] = {1, 2, 3, 4, 5, 6}, result[2] = {0};
    aclTensor *self = aclCreateTensor((int64_t[]){2, 3}, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, data),
              *column =
                  aclCreateTensor((int64_t[]){2, 1}, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, result),
              *total = aclCreateTensor(NULL, 0, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, result);
    aclIntArray *dim = aclCreateIntArray((int64_t[]){-1}, 1);
    assert_invalid(
        PREPARE("sum", {"self", self}, {"dim", .array = dim}, integer("keepdim", 2), {"out", column}),
        "keepdim");
    assert_acl(
        PREPARE("sum", {"self", self}, {"dim", .array = dim}, integer("keepdim", true), {"out", column}));
    assert_acl(aclDestroyIntArray(dim));
    launch();
    assert_true(result[0] == 6 && result[1] == 15);
    assert_acl(PREPARE("sum", {"self", self}, {"dim", .array = NULL}, {"out", total}));
    launch();
    assert_true(result[0] == 21);
    DESTROY(self, column, total);
}

TEST(what_does_not_fit_the_declaration_is_refused) {
    float data[2] = {0}, result[2] = {0};
    aclTensor *self = vector(data, ACL_FLOAT, 2), *out = vector(result, ACL_FLOAT, 2),
              *mask = vector((bool[]){1, 0}, ACL_BOOL, 2);
    aclScalar *scalar = aclCreateScalar(data, ACL_FLOAT);
    assert_invalid(PREPARE("cube", {"self", self}), "cube is not an operator");
    assert_invalid(PREPARE("sqrt", {"input", self}), "input is not a parameter");
    assert_invalid(PREPARE("sqrt", {"self", self}, {"self", self}), "self is given twice");
    assert_invalid(PREPARE("sqrt", {"self", .scalar = scalar}, {"out", out}), "self must be a tensor");
    assert_invalid(PREPARE("sqrt", {"self", self}, {"out", .scalar = scalar}), "out must be a tensor");
    assert_invalid(PREPARE("masked_select", {"self", self}, {"out", out}), "mask is NULL");
    assert_invalid(PREPARE("channel_shuffle", {"self", self}, integer("groups", 1)), "out is NULL");
    assert_invalid(PREPARE("channel_shuffle", {"self", self}, real("groups", 1), {"out", out}),
                   "groups is a real number");
    assert_invalid(PREPARE("channel_shuffle", {"self", self}, {"groups", self}, {"out", out}),
                   "groups is a tensor");
    assert_invalid(PREPARE("masked_select", {"self", self}, {"mask", mask}, {"count", out}),
                   "count cannot be an argument");
    assert_invalid(PREPARE("compress", {"self", self}, {"mask", mask}, integer("dim", 1), {"out", out}),
                   "dim must be 0");
    assert_acl(aclDestroyScalar(scalar));
    DESTROY(self, out, mask);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ACL_TEST(reals_and_strings_are_kept_and_two_outputs_get_their_length),
        ACL_TEST(several_scalars_are_kept_and_one_may_be_absent),
        ACL_TEST(a_reduction_takes_a_list_and_a_boolean_or_neither),
        ACL_TEST(what_does_not_fit_the_declaration_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
