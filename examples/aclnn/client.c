/* An aclnn client in C: selects 4, 9 and 25, and prints their roots. */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_sqrt.h"

static void check(int code) {
    if (code != ACL_SUCCESS) {
        fprintf(stderr, "error %d: %s\n", code, aclGetRecentErrMsg());
        exit(1);
    }
}

static void *allocate(size_t bytes) {
    void *memory = NULL;
    if (bytes > 0)
        check(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return memory;
}

static aclTensor *vector(void *memory, aclDataType dtype, int64_t length) {
    return aclCreateTensor(&length, 1, dtype, &(int64_t){1}, 0, ACL_FORMAT_ND, &length, 1, memory);
}

static void launch(aclnnStatus (*op)(void *, uint64_t, aclOpExecutor *, aclrtStream), uint64_t bytes,
                   aclOpExecutor *executor, aclrtStream stream) {
    void *workspace = allocate(bytes);
    check(op(workspace, bytes, executor, stream));
    check(aclrtSynchronizeStream(stream));
    if (workspace)
        check(aclrtFree(workspace));
}

int main(void) {
    float values[] = {4, -1, 9, -7, 25};
    const bool flags[] = {true, false, true, false, true};
    aclrtStream stream = NULL;
    check(aclInit(NULL));
    check(aclrtSetDevice(0));
    check(aclrtCreateStream(&stream));

    void *memory[] = {allocate(sizeof values), allocate(sizeof flags), allocate(sizeof values)};
    check(aclrtMemcpy(memory[0], sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE));
    check(aclrtMemcpy(memory[1], sizeof flags, flags, sizeof flags, ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensor *self = vector(memory[0], ACL_FLOAT, 5), *mask = vector(memory[1], ACL_BOOL, 5);
    aclTensor *out = vector(memory[2], ACL_FLOAT, 5);

    uint64_t bytes = 0;
    aclOpExecutor *executor = NULL;
    check(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
    launch(aclnnMaskedSelect, bytes, executor, stream);

    int64_t *dims = NULL;
    uint64_t rank = 0;
    check(aclGetViewShape(out, &dims, &rank));
    const int64_t length = dims[0];
#ifdef OPSMITH_ACL
    osmAclFreeDims(dims);
#endif

    aclTensor *selected = vector(memory[2], ACL_FLOAT, length);
    check(aclnnInplaceSqrtGetWorkspaceSize(selected, &bytes, &executor));
    launch(aclnnInplaceSqrt, bytes, executor, stream);
    check(aclrtMemcpy(values, sizeof values, memory[2], (size_t)length * sizeof(float),
                      ACL_MEMCPY_DEVICE_TO_HOST));
    for (int64_t i = 0; i < length; i++)
        printf("%g\n", values[i]);

    aclTensor *const tensors[] = {self, mask, out, selected};
    for (int i = 0; i < 4; i++)
        check(aclDestroyTensor(tensors[i]));
    for (int i = 0; i < 3; i++)
        check(aclrtFree(memory[i]));
    check(aclrtDestroyStream(stream));
    check(aclrtResetDevice(0));
    check(aclFinalize());
}
