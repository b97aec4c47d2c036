/* What real clients rely on, and what they get wrong. */
#include <pthread.h>

#include "acl_unit.h"
#include "aclnnop/aclnn_channel_shuffle.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_nonzero.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_sqrt.h"

static uint64_t bytes;
static aclOpExecutor *executor;

static aclnnStatus root(const aclTensor *self, aclTensor *out) {
    const aclnnStatus status = aclnnSqrtGetWorkspaceSize(self, out, &bytes, &executor);
    return status != 0 ? status : aclnnSqrt(NULL, bytes, executor, NULL);
}

static aclTensor *shaped(void *data, uint64_t rank, const int64_t *dims, aclFormat format) {
    return aclCreateTensor(dims, rank, ACL_FLOAT, NULL, 0, format, dims, rank, data);
}

TEST(strides_and_offset_count_elements_from_the_base) {
    float *data = on_device((float[]){0, 1, 4, 9, 16, 25}, 24), result[3] = {0};
    /* The storage shape leaves the offset out. */
    aclTensor *self = aclCreateTensor(&(int64_t){3}, 1, ACL_FLOAT, &(int64_t){-2}, 5, ACL_FORMAT_ND,
                                      &(int64_t){3}, 1, data);
    aclTensor *out = vector(result, ACL_FLOAT, 3);
    assert_acl(root(self, out));
    assert_memory_equal(result, ((float[]){5, 3, 1}), sizeof result);
    assert_int_equal(bytes, 0);
    DESTROY(self, out);
    assert_acl(aclrtFree(data));
}

TEST(descriptors_copy_their_arguments_and_tell_them) {
    int64_t dims[] = {2, 3}, storage = 9, *values = NULL, offset = 0;
    aclTensor *tensor = aclCreateTensor(dims, 2, ACL_BF16, NULL, 3, ACL_FORMAT_NCL, &storage, 1, dims);
    aclIntArray *array = aclCreateIntArray(dims, 2);
    dims[0] = dims[1] = storage = 0;
    uint64_t count = 0;
    aclFormat format = ACL_FORMAT_ND;
    aclDataType dtype = ACL_FLOAT;
    void *base = NULL;
    assert_int_equal(length_of(tensor), 2);
    assert_true(aclGetViewStrides(tensor, &values, &count) == 0 && count == 2 && values[0] == 3 &&
                values[1] == 1);
    osmAclFreeDims(values);
    assert_true(aclGetStorageShape(tensor, &values, &count) == 0 && count == 1 && values[0] == 9);
    osmAclFreeDims(values);
    assert_acl(aclGetViewOffset(tensor, &offset) | aclGetFormat(tensor, &format) |
               aclGetDataType(tensor, &dtype) | aclGetRawTensorAddr(tensor, &base) |
               aclGetIntArraySize(array, &count));
    assert_true(offset == 3 && format == ACL_FORMAT_NCL && dtype == ACL_BF16 && base == dims && count == 2);
    assert_acl(aclDestroyTensor(tensor) | aclDestroyIntArray(array) |
               aclDestroyScalar(aclCreateScalar(&offset, ACL_INT64)));
    assert_fails(aclDestroyTensor(tensor), ACLNN_ERR_PARAM_INVALID, "already freed");
    assert_null(aclCreateTensor(NULL, 2, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL));
    assert_contains(aclGetRecentErrMsg(), "viewDims is NULL");
}

TEST(plain_formats_are_alike_and_blocked_ones_are_refused) {
    static const aclFormat formats[] = {ACL_FORMAT_ND,    ACL_FORMAT_NCL,     ACL_FORMAT_NCHW,
                                        ACL_FORMAT_NCDHW, ACL_FORMAT_NC1HWC0, ACL_FORMAT_FRACTAL_NZ};
    for (size_t i = 0; i < LENGTH(formats); i++) {
        float data[] = {0, 1, 2, 3, 4, 5}, result[6] = {0};
        aclTensor *self = shaped(data, 3, (int64_t[]){1, 6, 1}, formats[i]),
                  *out = shaped(result, 3, (int64_t[]){1, 6, 1}, ACL_FORMAT_ND);
        const aclnnStatus status = aclnnChannelShuffleGetWorkspaceSize(self, 2, out, &bytes, &executor);
        if (i < 4) {
            assert_acl(status | aclnnChannelShuffle(NULL, 0, executor, NULL));
            assert_memory_equal(result, ((float[]){0, 3, 1, 4, 2, 5}), sizeof result);
        } else {
            assert_fails(status, ACLNN_ERR_PARAM_INVALID, "format");
        }
        DESTROY(self, out);
    }
}

static void *launch_selection(void *status) {
    *(aclnnStatus *)status = aclnnMaskedSelect(NULL, 0, executor, NULL);
    return NULL;
}

TEST(an_executor_outlives_its_descriptors_and_its_thread) {
    int32_t data[] = {1, 2, 3}, result[3] = {0};
    aclTensor *self = vector(data, ACL_INT32, 3), *mask = vector((bool[]){1, 0, 1}, ACL_BOOL, 3),
              *out = vector(result, ACL_INT32, 3);
    assert_acl(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
    DESTROY(self, mask, out);
    pthread_t thread;
    aclnnStatus status = -1;
    assert_true(pthread_create(&thread, NULL, launch_selection, &status) == 0 &&
                pthread_join(thread, NULL) == 0 && status == 0);
    assert_memory_equal(result, ((int32_t[]){1, 3, 0}), sizeof result);
    assert_fails(aclnnMaskedSelect(NULL, 0, executor, NULL), ACLNN_ERR_PARAM_INVALID, "a launch frees");
}

TEST(phase_one_may_run_alone) {
    float data = 4;
    aclTensor *self = vector(&data, ACL_FLOAT, 1);
    assert_acl(aclnnInplaceSqrtGetWorkspaceSize(self, &bytes, &executor));
    assert_fails(aclnnSqrt(NULL, 0, executor, NULL), ACLNN_ERR_PARAM_INVALID, "made for aclnnInplaceSqrt");
    assert_acl(aclDestroyAclOpExecutor(executor));
    assert_true(data == 4);
    DESTROY(self);
}

TEST(a_repeatable_executor_takes_new_addresses_and_keeps_its_capacity) {
    int32_t data[] = {1, 2, 3}, result[3] = {0};
    bool few[] = {0, 1, 0}, all[] = {1, 1, 1};
    aclTensor *self = vector(NULL, ACL_INT32, 3), *mask = vector(NULL, ACL_BOOL, 3),
              *out = vector(NULL, ACL_INT32, 3);
    assert_acl(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
    assert_acl(aclSetAclOpExecutorRepeatable(executor));
    assert_fails(aclnnMaskedSelect(NULL, 0, executor, NULL), ACLNN_ERR_PARAM_NULLPTR,
                 "self has a NULL address");
    assert_fails(aclSetTensorAddr(executor, 3, out, result), ACLNN_ERR_PARAM_INVALID, "3 tensor parameters");
    assert_fails(aclSetTensorAddr(executor, 1, out, result), ACLNN_ERR_PARAM_INVALID, "index 1 is mask");
    assert_acl(aclSetTensorAddr(executor, 0, self, data) | aclSetTensorAddr(executor, 1, mask, few) |
               AclSetTensorAddr(executor, 2, out, result));
    assert_acl(aclnnMaskedSelect(NULL, 0, executor, NULL));
    assert_true(length_of(out) == 1 && result[0] == 2);
    assert_acl(aclSetTensorAddr(NULL, 0, mask, all));
    assert_acl(aclnnMaskedSelect(NULL, 0, executor, NULL));
    assert_true(length_of(out) == 3 && result[2] == 3);
    assert_acl(aclDestroyAclOpExecutor(executor));
    DESTROY(self, mask, out);
}

TEST(the_index_skips_attributes_and_executors_keep_their_own_addresses) {
    float data[] = {0, 1, 2, 3}, results[2][4] = {{0}};
    aclTensor *self = shaped(data, 3, (int64_t[]){1, 4, 1}, ACL_FORMAT_ND),
              *out = shaped(results[0], 3, (int64_t[]){1, 4, 1}, ACL_FORMAT_ND);
    aclOpExecutor *executors[2];
    for (int i = 0; i < 2; i++) {
        assert_acl(aclnnChannelShuffleGetWorkspaceSize(self, i + 1, out, &bytes, &executors[i]));
    }
    assert_acl(aclSetTensorAddr(executors[1], 1, out, results[1]));
    assert_acl(aclnnChannelShuffle(NULL, 0, executors[0], NULL) |
               aclnnChannelShuffle(NULL, 0, executors[1], NULL));
    assert_memory_equal(results, ((float[]){0, 1, 2, 3, 0, 2, 1, 3}), sizeof results);
    DESTROY(self, out);
}

TEST(a_selection_reads_as_its_length_and_can_be_written_again) {
    float data[] = {1, 4, 9}, result[3] = {0};
    aclTensor *self = vector(data, ACL_FLOAT, 3), *mask = vector((uint8_t[]){0, 7, 0}, ACL_UINT8, 3),
              *out = vector(result, ACL_FLOAT, 3);
    for (int round = 0; round < 2; round++) {
        result[1] = 16;
        assert_acl(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
        assert_acl(aclnnMaskedSelect(NULL, 0, executor, NULL));
        assert_acl(root(out, out));
        assert_true(result[0] == 2 && result[1] == 16);
    }
    DESTROY(self, mask, out);
}

TEST(bad_arguments_get_their_code_and_a_message) {
    static const int64_t ones[20] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    float data[4] = {0};
    aclTensor *four = vector(data, ACL_FLOAT, 4), *three = vector(data, ACL_FLOAT, 3),
              *ints = vector(data, ACL_INT32, 4);
    aclTensor *text = vector(data, ACL_STRING, 4), *negative = vector(data, ACL_FLOAT, -1);
    aclTensor *rank8 = shaped(data, 8, ones, ACL_FORMAT_ND), *rank9 = shaped(data, 9, ones, ACL_FORMAT_ND),
              *rank20 = shaped(data, 20, ones, ACL_FORMAT_ND);
    assert_fails(root(NULL, four), ACLNN_ERR_PARAM_NULLPTR, "aclnnSqrtGetWorkspaceSize: self is NULL");
    assert_fails(root(four, NULL), ACLNN_ERR_PARAM_NULLPTR, "out is NULL");
    assert_fails(aclnnSqrtGetWorkspaceSize(four, four, NULL, &executor), ACLNN_ERR_PARAM_NULLPTR,
                 "workspaceSize");
    assert_fails(aclnnSqrt(NULL, 0, NULL, NULL), ACLNN_ERR_PARAM_NULLPTR, "executor");
    assert_fails(root(four, three), ACLNN_ERR_PARAM_INVALID, "out has shape (3)");
    assert_fails(root(four, ints), ACLNN_ERR_PARAM_INVALID, "int32");
    assert_fails(root(text, four), ACLNN_ERR_PARAM_INVALID, "aclDataType 13");
    assert_fails(root(negative, negative), ACLNN_ERR_PARAM_INVALID, "-1");
    assert_acl(root(rank8, rank8));
    assert_fails(root(rank9, rank9), ACLNN_ERR_PARAM_INVALID, "rank 9");
    assert_fails(root(rank20, rank20), ACLNN_ERR_PARAM_INVALID, "rank 20");
    assert_fails(aclnnChannelShuffleGetWorkspaceSize(rank8, 1, rank8, &bytes, &executor),
                 ACLNN_ERR_PARAM_INVALID, "at most 7");
    assert_fails(aclnnMaskedSelectGetWorkspaceSize(four, ints, three, &bytes, &executor),
                 ACLNN_ERR_PARAM_INVALID, "out has length 3; expected 4");
    DESTROY(four, three, ints, text, negative, rank8, rank9, rank20);
    assert_fails(root(four, four), ACLNN_ERR_PARAM_INVALID, "no live aclTensor");
}

TEST(a_tensor_must_stay_in_its_block) {
    float *block = on_device((float[]){0, 0, 0, 0}, 16);
    aclTensor *over = vector(block + 1, ACL_FLOAT, 4), *late = vector(NULL, ACL_FLOAT, 5);
    aclTensor *under =
        aclCreateTensor(&(int64_t){3}, 1, ACL_FLOAT, &(int64_t){-1}, 1, ACL_FORMAT_ND, NULL, 0, block);
    assert_fails(root(over, over), ACLNN_ERR_PARAM_INVALID,
                 "self covers bytes 4 to 20 of its aclrtMalloc block, which has only 16");
    assert_fails(root(under, under), ACLNN_ERR_PARAM_INVALID, "bytes -4 to 8");
    assert_acl(aclnnInplaceSqrtGetWorkspaceSize(late, &bytes, &executor));
    assert_acl(aclSetTensorAddr(executor, 0, late, block));
    assert_fails(aclnnInplaceSqrt(NULL, 0, executor, NULL), ACLNN_ERR_PARAM_INVALID, "bytes 0 to 20");
    DESTROY(over, under, late);
    assert_acl(aclrtFree(block));
}

TEST(strict_mode_wants_device_memory_and_a_workspace) {
    float data[1] = {4};
    void *block = on_device(data, 4);
    aclTensor *host = vector(data, ACL_FLOAT, 1), *device = vector(block, ACL_FLOAT, 1);
    be_strict();
    assert_fails(root(host, device), ACLNN_ERR_PARAM_INVALID, "is host memory");
    assert_fails(root(device, device), ACLNN_ERR_PARAM_NULLPTR, "workspace is NULL");
    assert_acl(aclrtFree(block));
    assert_fails(root(device, device), ACLNN_ERR_PARAM_INVALID, "or was freed");
    DESTROY(host, device);
}

TEST(scalars_and_lists_are_copied_into_the_executor) {
    uint64_t wide[2] = {0}, most = UINT64_MAX;
    float data[] = {0, 1, 2, 3, 4, 5}, result[6] = {0};
    aclTensor *filled = vector(wide, ACL_UINT64, 2), *narrow = vector(wide, ACL_INT8, 2);
    aclScalar *value = aclCreateScalar(&most, ACL_UINT64);
    most = 0;
    assert_fails(aclnnInplaceFillScalarGetWorkspaceSize(narrow, value, &bytes, &executor),
                 ACLNN_ERR_PARAM_INVALID, "int8 can hold");
    assert_fails(aclnnInplaceFillScalarGetWorkspaceSize(filled, NULL, &bytes, &executor),
                 ACLNN_ERR_PARAM_NULLPTR, "value is NULL");
    assert_acl(aclnnInplaceFillScalarGetWorkspaceSize(filled, value, &bytes, &executor));
    assert_acl(aclDestroyScalar(value));
    assert_true(aclnnInplaceFillScalar(NULL, 0, executor, NULL) == 0 && wide[1] == UINT64_MAX);

    aclTensor *self = shaped(data, 2, (int64_t[]){2, 3}, ACL_FORMAT_ND),
              *out = shaped(result, 2, (int64_t[]){3, 2}, ACL_FORMAT_ND);
    aclIntArray *dims = aclCreateIntArray((int64_t[]){-1, 0}, 2);
    assert_fails(aclnnPermuteGetWorkspaceSize(self, dims, self, &bytes, &executor), ACLNN_ERR_PARAM_INVALID,
                 "shape");
    assert_acl(aclnnPermuteGetWorkspaceSize(self, dims, out, &bytes, &executor));
    assert_acl(aclDestroyIntArray(dims));
    assert_acl(aclnnPermute(NULL, 0, executor, NULL));
    assert_memory_equal(result, ((float[]){0, 3, 1, 4, 2, 5}), sizeof result);
    DESTROY(filled, narrow, self, out);
}

TEST(a_copy_counts_its_destination_first_and_nonzero_tells_its_rows) {
    float data[4] = {0};
    int64_t rows[8] = {0};
    aclTensor *self = shaped(NULL, 2, (int64_t[]){2, 2}, ACL_FORMAT_ND),
              *src = vector((int8_t[]){0, 7}, ACL_INT8, 2);
    aclTensor *out = aclCreateTensor((int64_t[]){4, 2}, 2, ACL_INT64, NULL, 0, ACL_FORMAT_ND, NULL, 0, rows);
    assert_acl(aclnnInplaceCopyGetWorkspaceSize(self, src, &bytes, &executor));
    assert_acl(aclSetTensorAddr(executor, 0, self, data));
    assert_acl(aclnnInplaceCopy(NULL, 0, executor, NULL));
    assert_acl(aclnnNonzeroGetWorkspaceSize(self, out, &bytes, &executor));
    assert_acl(aclnnNonzero(NULL, 0, executor, NULL));
    assert_true(length_of(out) == 2 && data[3] == 7);
    assert_memory_equal(rows, ((int64_t[]){0, 1, 1, 1, 0, 0, 0, 0}), sizeof rows);
    DESTROY(self, src, out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ACL_TEST(strides_and_offset_count_elements_from_the_base),
        ACL_TEST(descriptors_copy_their_arguments_and_tell_them),
        ACL_TEST(plain_formats_are_alike_and_blocked_ones_are_refused),
        ACL_TEST(an_executor_outlives_its_descriptors_and_its_thread),
        ACL_TEST(phase_one_may_run_alone),
        ACL_TEST(a_repeatable_executor_takes_new_addresses_and_keeps_its_capacity),
        ACL_TEST(the_index_skips_attributes_and_executors_keep_their_own_addresses),
        ACL_TEST(a_selection_reads_as_its_length_and_can_be_written_again),
        ACL_TEST(bad_arguments_get_their_code_and_a_message),
        ACL_TEST(a_tensor_must_stay_in_its_block),
        ACL_TEST(strict_mode_wants_device_memory_and_a_workspace),
        ACL_TEST(scalars_and_lists_are_copied_into_the_executor),
        ACL_TEST(a_copy_counts_its_destination_first_and_nonzero_tells_its_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
