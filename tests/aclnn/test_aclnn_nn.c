/* What the case files of test_entry_points.py cannot express. */
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl_unit.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_add_rms_norm.h"
#include "aclnnop/aclnn_arange.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_avgpool2d.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_constant_pad_nd.h"
#include "aclnnop/aclnn_convolution.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_group_norm.h"
#include "aclnnop/aclnn_index_copy.h"
#include "aclnnop/aclnn_max_pool.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_repeat.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_roll.h"
#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "aclnnop/aclnn_slice.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "aclnnop/aclnn_triangular_solve.h"
#include "aclnnop/aclnn_triu.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"

static uint64_t bytes;
static aclOpExecutor *executor;

/* The descriptors of one call, which destroys them. */
static aclTensor *tensors[16];
static aclIntArray *arrays[8];
static aclScalar *scalars[4];
static size_t tensor_count, array_count, scalar_count;

static aclnnStatus launched(aclnnStatus status, __typeof__(aclnnMm) *launch) {
    while (tensor_count > 0)
        assert_acl(aclDestroyTensor(tensors[--tensor_count]));
    while (array_count > 0)
        assert_acl(aclDestroyIntArray(arrays[--array_count]));
    while (scalar_count > 0)
        assert_acl(aclDestroyScalar(scalars[--scalar_count]));
    return status != 0 ? status : launch(NULL, bytes, executor, NULL);
}

#define RUN(name, ...) launched(aclnn##name##GetWorkspaceSize(__VA_ARGS__, &bytes, &executor), aclnn##name)
#define REFUSED(words, ...) assert_fails(RUN(__VA_ARGS__), ACLNN_ERR_PARAM_INVALID, words)
#define LIST(...) (const int64_t[]){__VA_ARGS__}, LENGTH(((const int64_t[]){__VA_ARGS__}))

typedef struct view {
    aclDataType dtype;
    const int64_t *strides;
    int64_t offset;
    aclFormat format;
} view;

static aclTensor *viewed(void *data, view as, const int64_t *dims, size_t rank) {
    return tensors[tensor_count++] = aclCreateTensor(dims, rank, as.dtype, as.strides, as.offset,
                                                     as.format ? as.format : ACL_FORMAT_ND, NULL, 0, data);
}

static aclIntArray *array_of(const int64_t *values, size_t count) {
    return arrays[array_count++] = aclCreateIntArray(values, count);
}

static aclScalar *scalar(float value) {
    return scalars[scalar_count++] = aclCreateScalar(&value, ACL_FLOAT);
}

#define TYPED(dtype, data, ...) viewed(data, (view){dtype}, LIST(__VA_ARGS__))
#define FP32(data, ...) TYPED(ACL_FLOAT, data, __VA_ARGS__)
#define INTS(...) array_of(LIST(__VA_ARGS__))

static void assert_close(const float *got, const float *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(got[i] - expected[i]) <= 2e-7F * fabsf(expected[i])))
            fail_msg("element %zu is %.9g; expected %.9g", i, (double)got[i], (double)expected[i]);
}

#define HOLDS(got, ...)                                                                                      \
    assert_close(got, (const float[]){__VA_ARGS__}, LENGTH(((const float[]){__VA_ARGS__})))

/* Powers of 2 as scales, and small integers elsewhere, make every sum exact. */
static void check_int4(int64_t rows, int64_t depth, const int64_t *strides, int64_t offset) {
    enum {
        COLUMNS = 19,
        GROUP = 32
    };
    const int64_t groups = (depth + GROUP - 1) / GROUP;
    const int64_t halves = offset + (depth - 1) * strides[0] + (COLUMNS - 1) * strides[1] + 1;
    uint8_t packed[4096] = {0};
    float x[6 * 96], scale[3 * COLUMNS], y[6 * COLUMNS], expected[6 * COLUMNS] = {0};
    for (size_t i = 0; i < LENGTH(x); i++)
        x[i] = (float)(i * i % 11) - 5;
    for (size_t i = 0; i < LENGTH(scale); i++)
        scale[i] = (float)(1 << i % 5) / 4;
    for (int64_t k = 0; k < depth; k++)
        for (int64_t n = 0; n < COLUMNS; n++) {
            const int64_t value = (k * 7 + n * n + k / 16) % 16 - 8,
                          at = offset + k * strides[0] + n * strides[1];
            packed[at / 2] |= (uint8_t)((value & 15) << at % 2 * 4);
            for (int64_t m = 0; m < rows; m++)
                expected[m * COLUMNS + n] += x[m * depth + k] * (float)value * scale[k / GROUP * COLUMNS + n];
        }
    void *exact = on_device(packed, (size_t)(halves + 1) / 2);
    assert_acl(RUN(WeightQuantBatchMatmulV2, FP32(x, rows, depth),
                   viewed(exact, (view){ACL_INT4, strides, offset}, LIST(depth, COLUMNS)),
                   FP32(scale, groups, COLUMNS), NULL, NULL, NULL, NULL, GROUP, FP32(y, rows, COLUMNS)));
    assert_close(y, expected, (size_t)rows * COLUMNS);
    REFUSED("weight covers bytes", WeightQuantBatchMatmulV2, FP32(x, rows, depth),
            viewed(exact, (view){ACL_INT4, strides, offset + 2}, LIST(depth, COLUMNS)),
            FP32(scale, groups, COLUMNS), NULL, NULL, NULL, NULL, GROUP, FP32(y, rows, COLUMNS));
    assert_acl(aclrtFree(exact));
}

TEST(int4_counts_halves_of_bytes) {
    for (int64_t rows = 1; rows <= 6; rows += 5)
        for (int64_t offset = 0; offset < 3; offset++) {
            check_int4(rows, 96, (int64_t[]){1, 96}, offset);
            check_int4(rows, 67, (int64_t[]){1, 67}, offset);
            check_int4(rows, 64, (int64_t[]){19, 1}, offset);
        }
    float x[4] = {0};
    REFUSED("mat2 has the dtype int4", Mm, FP32(x, 1, 2), TYPED(ACL_INT4, x, 2, 2), FP32(x, 1, 2), 0);
    REFUSED("other has the aclDataType", Mul, FP32(x, 2), TYPED(ACL_INT4, x, 2), FP32(x, 2));
}

TEST(a_weight_in_nz_form_multiplies_as_before) {
    aclIntArray *shapes[] = {aclCreateIntArray(LIST(3, 2)), aclCreateIntArray(LIST(3, -2)),
                             aclCreateIntArray(LIST(INT64_MAX, 2))};
    uint64_t room = 0;
    assert_acl(aclnnCalculateMatmulWeightSizeV2(shapes[0], ACL_FLOAT16, &room));
    assert_int_equal(room, 12);
    assert_acl(aclnnCalculateMatmulWeightSizeV2(shapes[0], ACL_FLOAT, &room));
    assert_fails(aclnnCalculateMatmulWeightSizeV2(shapes[0], ACL_STRING, &room), ACLNN_ERR_PARAM_INVALID,
                 "dtype");
    for (size_t i = 1; i < LENGTH(shapes); i++)
        assert_fails(aclnnCalculateMatmulWeightSizeV2(shapes[i], ACL_FLOAT, &room), ACLNN_ERR_PARAM_INVALID,
                     "shape");
    for (size_t i = 0; i < LENGTH(shapes); i++)
        assert_acl(aclDestroyIntArray(shapes[i]));

    float x[] = {1, 10}, y[3], *weight = on_device((float[]){1, 2, 3, 4, 5, 6}, room);
    const view tagged = {ACL_FLOAT, (int64_t[]){1, 2}, .format = ACL_FORMAT_FRACTAL_NZ};
    assert_acl(RUN(TransMatmulWeight, FP32(weight, 3, 2)));
    assert_acl(RUN(Mm, FP32(x, 1, 2), viewed(weight, tagged, LIST(2, 3)), FP32(y, 1, 3), 1));
    HOLDS(y, 21, 43, 65);
    REFUSED("self has the format", Mm, viewed(x, tagged, LIST(1, 2)), FP32(weight, 2, 3), FP32(y, 1, 3), 1);
    assert_acl(aclrtFree(weight));
}

TEST(outputs_may_be_inputs) {
    float x[] = {1, 7, -3, 3}, other[] = {2, 4, 1, -1}, gamma[] = {5, 10}, rstd[2];
    assert_acl(RUN(RmsNorm, FP32(x, 2, 2), FP32(gamma, 2), 0, FP32(x, 2, 2), FP32(rstd, 2)));
    HOLDS(x, 1, 14, -5, 10);
    HOLDS(rstd, 0.2F, 1 / 3.0F);
    assert_acl(RUN(RotaryPositionEmbedding, FP32(x, 4), FP32((float[]){2}, 1), FP32((float[]){1}, 1), 1,
                   FP32(x, 4)));
    HOLDS(x, -12, 29, -20, 15);
    assert_acl(RUN(Mm, FP32(other, 2, 2), FP32(other, 2, 2), FP32(other, 2, 2), 0));
    HOLDS(other, 8, 4, 1, 5);
    assert_acl(RUN(Mul, FP32(other, 4), FP32(other, 4), FP32(other, 4)));
    HOLDS(other, 64, 16, 1, 25);
    assert_acl(RUN(Roll, FP32(other, 4), INTS(1), INTS(0), FP32(other, 4)));
    HOLDS(other, 25, 64, 16, 1);
    assert_acl(RUN(Add, FP32(other, 3), FP32(other + 1, 3), scalar(1), FP32(x, 3)));
    HOLDS(x, 89, 80, 17);
    REFUSED("overlap", Add, FP32(other, 3), FP32(x, 3), scalar(1), FP32(other + 1, 3));
    REFUSED("overlap", Softmax, FP32(x, 4), 0, viewed(other, (view){ACL_FLOAT, (int64_t[]){0}}, LIST(4)));
    HOLDS(other, 25, 64, 16, 1);
}

TEST(the_norms_outputs_may_overlap) {
    float x[] = {0, 4}, gamma[] = {5, 10}, statistics[3], out[4];
    const view garbage = {ACL_FLOAT, (int64_t[]){INT64_MIN, 1}};
    assert_acl(RUN(AddRmsNorm, FP32(x, 1, 2), FP32(((float[]){1, 3}), 1, 2), FP32(gamma, 2), 0, FP32(x, 1, 2),
                   viewed(statistics, garbage, LIST(1, 1)), FP32(x, 1, 2)));
    HOLDS(x, 1, 14);
    HOLDS(statistics, 0.2F);
    assert_acl(RUN(GroupNorm, FP32(((float[]){1, 5, 2, 10}), 1, 2, 2), NULL, NULL, 1, 2, 2, 2, 0,
                   FP32(out, 1, 2, 2), FP32(statistics, 1, 2), FP32(statistics + 1, 1, 2)));
    HOLDS(out, -1, 1, -1, 1);
    HOLDS(statistics, 3, 0.5F, 0.25F);
}

TEST(arange_may_be_counted_in_fp32) {
    float out[5] = {0};
    assert_acl(RUN(Arange, scalar(0), scalar(0.3F), scalar(0.1F), FP32(out, 3)));
    HOLDS(out, 0, 0.1F, 0.2F, 0);
    assert_acl(RUN(Arange, scalar(0), scalar(0.3F), scalar(0.1F), FP32(out, 4)));
    HOLDS(out, 0, 0.1F, 0.2F, 0.3F);
    REFUSED("out has shape (5); expected (4)", Arange, scalar(0), scalar(0.3F), scalar(0.1F), FP32(out, 5));
}

TEST(a_list_owns_its_tensors_and_an_executor_outlives_both) {
    float data[100], out[100];
    const aclTensor *parts[100];
    for (int i = 0; i < 100; i++)
        data[i] = (float)i, parts[i] = vector(&data[99 - i], ACL_FLOAT, 1);
    aclTensorList *list = aclCreateTensorList(parts, 100), *none = aclCreateTensorList(parts, 0);
    const aclnnStatus status = aclnnCatGetWorkspaceSize(list, 0, FP32(out, 100), &bytes, &executor);
    assert_acl(aclDestroyTensorList(list));
    assert_acl(launched(status, aclnnCat));
    for (int i = 0; i < 100; i++)
        assert_true(out[i] == data[99 - i]);
    assert_fails(aclDestroyTensor(parts[7]), ACLNN_ERR_PARAM_INVALID, "already freed");
    REFUSED("tensors", Cat, list, 0, FP32(out, 100));
    REFUSED("tensor", Cat, none, 0, FP32(out, 0));
    assert_acl(aclDestroyTensorList(none));
}

/* The two forms differ most near 2.7. The values are the formulas', in fp64. */
TEST(gelu_is_the_form_with_tanh) {
    float x[] = {-2.75F, 1}, y[2];
    assert_acl(RUN(Gelu, FP32(x, 2), FP32(y, 2)));
    HOLDS(y, -0.00772314407F, 0.841191991F);
    assert_acl(RUN(GeluV2, FP32(x, 2), 0, FP32(y, 2)));
    HOLDS(y, -0.0081943489F, 0.841344746F);
}

typedef struct attention {
    const char *layout;
    int64_t heads, key_heads, sparse_mode;
    bool has_block_table, has_two_keys;
} attention;

static aclnnStatus attend(attention with) {
    float x[4] = {0};
    const aclTensor *keys[2] = {0};
    for (int i = 0; i <= with.has_two_keys; i++)
        keys[i] = aclCreateTensor(LIST(1, 1, 2, 2), ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, x);
    aclTensorList *list = aclCreateTensorList(keys, 1 + with.has_two_keys);
    const aclnnStatus status =
        RUN(FusedInferAttentionScoreV2, FP32(x, 1, 1, 2, 2), list, list, NULL, NULL, NULL, NULL, NULL, NULL,
            NULL, NULL, NULL, NULL, NULL, with.has_block_table ? FP32(x, 1) : NULL, NULL, NULL, NULL, NULL,
            NULL, NULL, NULL, NULL, NULL, with.heads, 1, 0, 0, with.layout, with.key_heads, with.sparse_mode,
            0, 0, 0, false, 0, 0, FP32(x, 1, 1, 2, 2), NULL);
    assert_acl(aclDestroyTensorList(list));
    return status;
}

TEST(what_is_not_supported_is_refused_by_name) {
    static const struct {
        attention with;
        const char *words;
    } refusals[] = {{{"TND", 2}, "layout is \"TND\""},
                    {{"BSND", 2, .sparse_mode = 3}, "sparseMode is not supported"},
                    {{"BSND", 2, .has_block_table = true}, "blockTable is not supported"},
                    {{"BSND", 2, .has_two_keys = true}, "key holds 2 tensors"},
                    {{"BSND", 2, 1}, "key does not have 1 heads"},
                    {{"BSND", 0}, "numHeads is 0"}};
    assert_acl(attend((attention){"BSND", 2}));
    for (size_t i = 0; i < LENGTH(refusals); i++)
        assert_fails(attend(refusals[i].with), ACLNN_ERR_PARAM_INVALID, refusals[i].words);

    float x[8] = {0}, y[8];
    const view nhwc = {ACL_FLOAT, .format = ACL_FORMAT_NHWC};
    REFUSED("self has a format whose channels", UpsampleNearest2d, viewed(x, nhwc, LIST(1, 2, 2, 2)),
            INTS(2, 2), FP32(y, 1, 2, 2, 2));
    REFUSED("weight has a format whose channels", Convolution, FP32(x, 1, 1, 1, 1),
            viewed(x, nhwc, LIST(1, 1, 1, 1)), NULL, INTS(1), INTS(0), INTS(1), false, NULL, 1,
            FP32(y, 1, 1, 1, 1), 0);
    REFUSED("autoPad is not supported", MaxPool, FP32(x, 1, 2, 2), INTS(2), INTS(2), 1, INTS(0), INTS(1), 0,
            FP32(y, 1, 1, 1));
    REFUSED("padding has 4 entries", MaxPool, FP32(x, 1, 2, 2), INTS(2), INTS(2), 0, INTS(0, 1, 0, 1),
            INTS(1), 0, FP32(y, 1, 1, 1));
    REFUSED("quantScale is not supported", WeightQuantBatchMatmulV2, FP32(x, 1, 1), TYPED(ACL_INT8, x, 1, 1),
            FP32(x, 1), NULL, FP32(x, 1), NULL, NULL, 0, FP32(y, 1, 1));
    REFUSED("approximate is 2", GeluV2, FP32(x, 2), 2, FP32(y, 2));
    REFUSED("mode is 2", RotaryPositionEmbedding, FP32(x, 2), FP32(x, 2), FP32(x, 2), 2, FP32(y, 2));
    REFUSED("self has the dtype int32", Softmax, TYPED(ACL_INT32, x, 2), 0, FP32(y, 2));
    REFUSED("out has the dtype int8", Argsort, FP32(x, 2), 0, false, TYPED(ACL_INT8, y, 2));
    REFUSED("out has the dtype int32", Repeat, FP32(x, 2), INTS(2), TYPED(ACL_INT32, y, 4));
    REFUSED("index", InplaceIndexCopy, FP32(y, 2), 0, TYPED(ACL_INT32, (int32_t[]){2}, 1), FP32(x, 1));
}

TEST(absurd_attributes_are_refused_or_obeyed) {
    const int64_t most = INT32_MAX;
    float x[] = {1, 2, 3, 4}, y[4] = {0};
    REFUSED("dim is", Softmax, FP32(x, 4), INT64_MIN, FP32(y, 4));
    REFUSED("step", Arange, scalar(0), scalar(1), scalar(0), FP32(y, 4));
    REFUSED("step", Arange, scalar(0), scalar(NAN), scalar(1), FP32(y, 4));
    REFUSED("step is 0", Slice, FP32(x, 4), 0, 0, 4, 0, FP32(y, 4));
    REFUSED("repeats holds -1", Repeat, FP32(x, 4), INTS(-1), FP32(y, 4));
    REFUSED("pad holds", ConstantPadNd, FP32(x, 4), INTS(INT64_MAX, INT64_MIN), scalar(0), FP32(y, 3));
    REFUSED("crops", ConstantPadNd, FP32(x, 4), INTS(-3, -2), scalar(0), FP32(y, 0));
    REFUSED("too large", UpsampleNearest2d, FP32(x, 1, 1, 2, 2), INTS(most, most), FP32(y, 1, 1, 2, 2));
    REFUSED("groups is 0", GroupNorm, FP32(x, 1, 4), NULL, NULL, 1, 4, 1, 0, 0, FP32(y, 1, 4), FP32(y, 1),
            FP32(y, 1));
    REFUSED("stride holds 0", AvgPool2d, FP32(x, 1, 2, 2), INTS(2), INTS(0), INTS(0), false, true, 0, 0,
            FP32(y, 1, 1, 1));
    REFUSED("the kernel spans", MaxPool, FP32(x, 1, 2, 2), INTS(most), INTS(most), 0, INTS(0), INTS(most), 1,
            FP32(y, 1, 1, 1));
    REFUSED("too large", MaxPool, viewed(x, (view){ACL_FLOAT, (int64_t[]){1, 1, 1}}, LIST(0, INT64_MAX, 2)),
            INTS(2), INTS(2), 0, INTS(1), INTS(1), 1, FP32(y, 0, 1, 1));
    assert_acl(RUN(Slice, FP32(x, 4), 0, INT64_MIN, INT64_MAX, INT64_MAX, FP32(y, 1)));
    HOLDS(y, 1, 0);
    assert_acl(RUN(Roll, FP32(x, 3), INTS(INT64_MIN), INTS(0), FP32(y, 3)));
    HOLDS(y, 3, 1, 2);
    assert_acl(RUN(InplaceTriu, FP32(x, 2, 2), INT64_MIN));
    HOLDS(x, 1, 2, 3, 4);
    assert_acl(RUN(InplaceTriu, FP32(x, 2, 2), INT64_MAX));
    HOLDS(x, 0, 0, 0, 0);
}

/* Large enough for threads: those of the steps, the library and OpenBLAS. */
static bool works_on_large_matrices(void) {
    enum {
        N = 256
    };
    static float ones[N * N], out[N * N], copy[N * N];
    for (size_t i = 0; i < LENGTH(ones); i++)
        ones[i] = 1;
    return RUN(Mm, FP32(ones, N, N), FP32(ones, N, N), FP32(out, N, N), 0) == 0 && out[N * N - 1] == N &&
           RUN(TriangularSolve, FP32(ones, N, N), FP32(ones, N, N), false, false, false, FP32(out, N, N),
               FP32(copy, N, N)) == 0 &&
           out[0] == 1 && out[N * N - 1] == 0;
}

TEST(a_forked_child_goes_on_working) {
    assert_true(works_on_large_matrices());
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!works_on_large_matrices());
    }
    int status = -1;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ACL_TEST(int4_counts_halves_of_bytes),
        ACL_TEST(a_weight_in_nz_form_multiplies_as_before),
        ACL_TEST(outputs_may_be_inputs),
        ACL_TEST(the_norms_outputs_may_overlap),
        ACL_TEST(arange_may_be_counted_in_fp32),
        ACL_TEST(a_list_owns_its_tensors_and_an_executor_outlives_both),
        ACL_TEST(gelu_is_the_form_with_tanh),
        ACL_TEST(what_is_not_supported_is_refused_by_name),
        ACL_TEST(a_forked_child_goes_on_working),
        ACL_TEST(absurd_attributes_are_refused_or_obeyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
