/* What the aclnn tests share. Every test starts with a device, and must leak nothing. */
#ifndef TEST_ACL_UNIT_H
#define TEST_ACL_UNIT_H

#include "../c/unit.h"
#include "acl/acl.h"
#include "aclnn/acl_meta.h"

static inline void assert_acl(int code) {
    if (code != ACL_SUCCESS)
        fail_msg("%d: %s", code, aclGetRecentErrMsg());
}

static inline void assert_fails(int code, int expected, const char *words) {
    assert_int_equal(code, expected);
    assert_contains(aclGetRecentErrMsg(), words);
}

static inline void be_strict(void) {
    setenv("OPSMITH_ACL_STRICT", "1", 1);
}

static inline int start(void **state) {
    (void)state;
    unsetenv("OPSMITH_ACL_STRICT");
    return aclInit(NULL) | aclrtSetDevice(0);
}

static inline int finish(void **state) {
    (void)state;
    be_strict();
    return aclrtResetDevice(0) | aclFinalize();
}

#define ACL_TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

static inline void *on_device(const void *host, size_t bytes) {
    void *memory = NULL;
    assert_acl(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    if (host)
        assert_acl(aclrtMemcpy(memory, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    return memory;
}

static inline aclTensor *vector(void *data, aclDataType dtype, int64_t length) {
    return aclCreateTensor(&length, 1, dtype, NULL, 0, ACL_FORMAT_ND, &length, 1, data);
}

/* Up to the first NULL. */
static inline void destroy_all(aclTensor *const *tensors) {
    for (; *tensors; tensors++)
        assert_acl(aclDestroyTensor(*tensors));
}

#define DESTROY(...) destroy_all((aclTensor *const[]){__VA_ARGS__, NULL})

static inline int64_t length_of(const aclTensor *tensor) {
    int64_t *dims = NULL;
    uint64_t rank = 0;
    assert_acl(aclGetViewShape(tensor, &dims, &rank));
    const int64_t length = dims[0];
    osmAclFreeDims(dims);
    return length;
}

#endif
