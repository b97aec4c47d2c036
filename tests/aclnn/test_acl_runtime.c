#include <math.h>
#include <pthread.h>
#include <time.h>

#include "acl_unit.h"
#include "kernels/bodies/element.h"

TEST(initialising_again_does_no_harm) {
    void *memory = on_device(NULL, 8);
    assert_fails(aclInit(""), ACL_ERROR_REPEAT_INITIALIZE, "already");
    assert_fails(aclInit("no/acl.json"), ACL_ERROR_INVALID_FILE, "no/acl.json");
    assert_acl(aclrtFree(memory));
    assert_acl(aclFinalize());
    assert_fails(aclFinalize(), ACL_ERROR_REPEAT_FINALIZE, "already");
    assert_acl(aclInit(NULL));
}

TEST(there_is_one_device_with_contexts) {
    uint32_t count = 0;
    int32_t device = -1, version[3] = {-1, -1, -1};
    aclrtRunMode mode = ACL_DEVICE;
    size_t free_bytes = 0, total = 0;
    assert_acl(aclrtGetDeviceCount(&count) | aclrtGetDevice(&device) | aclrtGetRunMode(&mode) |
               aclrtSynchronizeDevice());
    assert_acl(aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &total) |
               aclrtGetVersion(version, version + 1, version + 2));
    assert_true(count == 1 && device == 0 && mode == ACL_HOST && free_bytes > 0 && free_bytes <= total &&
                version[2] >= 0);
    assert_fails(aclrtSetDevice(1), ACL_ERROR_RT_INVALID_DEVICEID, "device is 1");
    aclrtContext first = NULL, second = NULL, current = NULL;
    assert_acl(aclrtGetCurrentContext(&first));
    assert_acl(aclrtCreateContext(&second, 0));
    assert_true(aclrtGetCurrentContext(&current) == 0 && current == second && first != second);
    assert_true(aclrtSetCurrentContext(first) == 0 && aclrtGetCurrentContext(&current) == 0 &&
                current == first);
    assert_acl(aclrtDestroyContext(second));
    assert_fails(aclrtSetCurrentContext(second), ACL_ERROR_RT_INVALID_HANDLE, "no live context");
    assert_acl(aclrtResetDevice(0));
    assert_fails(aclrtGetDevice(&device), ACL_ERROR_RT_CONTEXT_NULL, "aclrtSetDevice");
}

TEST(events_give_the_time_that_passed) {
    aclrtStream stream = NULL;
    aclrtEvent before = NULL, after = NULL;
    aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
    aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
    aclrtStreamStatus idle = ACL_STREAM_STATUS_RESERVED;
    float ms = 0;
    assert_acl(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_FAST_LAUNCH) | aclrtCreateEvent(&before) |
               aclrtCreateEventWithFlag(&after, ACL_EVENT_TIME_LINE));
    assert_acl(aclrtRecordEvent(before, stream));
    assert_fails(aclrtEventElapsedTime(&ms, before, after), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                 "end has not");
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    assert_acl(aclrtRecordEvent(after, NULL));
    assert_acl(aclrtSynchronizeEvent(after) | aclrtStreamWaitEvent(stream, after) |
               aclrtEventElapsedTime(&ms, before, after));
    assert_acl(aclrtQueryEvent(after, &status) | aclrtQueryEventStatus(after, &recorded) |
               aclrtStreamQuery(stream, &idle));
    assert_true(ms >= 5 && status == 0 && recorded == 1 && idle == ACL_STREAM_STATUS_COMPLETE);
    assert_acl(aclrtResetEvent(after, stream));
    assert_true(aclrtQueryEventStatus(after, &recorded) == 0 &&
                recorded == ACL_EVENT_RECORDED_STATUS_NOT_READY);
    assert_fails(aclrtRecordEvent(stream, before), ACL_ERROR_RT_INVALID_HANDLE,
                 "\"stream\"; expected \"event\"");
    assert_acl(aclrtDestroyEvent(before) | aclrtDestroyEvent(after) | aclrtDestroyStreamForce(stream));
    assert_fails(aclrtSynchronizeStream(stream), ACL_ERROR_RT_INVALID_HANDLE, "no live stream");
}

TEST(copies_stay_within_their_limits) {
    char host[12] = "abcdefghijk", back[12] = {0};
    char *device = on_device(host, 12);
    assert_fails(aclrtMemcpy(back, 4, device, 5, ACL_MEMCPY_DEVICE_TO_HOST), ACL_ERROR_RT_PARAM_INVALID,
                 "count is 5, which is more than destMax, 4");
    assert_fails(aclrtMemcpy(device + 8, 12, host, 5, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID,
                 "dst covers bytes 8 to 13");
    assert_fails(aclrtMemcpy(back, 12, device + 12, 1, ACL_MEMCPY_DEFAULT), ACL_ERROR_RT_PARAM_INVALID,
                 "src covers bytes 12 to 13");
    assert_fails(aclrtMemcpy(NULL, 4, host, 4, ACL_MEMCPY_DEFAULT), ACL_ERROR_INVALID_PARAM, "dst is NULL");
    assert_fails(aclrtMemcpy(back, 4, host, 4, (aclrtMemcpyKind)8), ACL_ERROR_INVALID_PARAM, "kind");
    assert_fails(aclrtMemset(device, 2, 0, 3), ACL_ERROR_RT_PARAM_INVALID, "maxCount");
    assert_fails(aclrtMemcpy2d(back, 2, device, 4, 3, 2, ACL_MEMCPY_DEFAULT), ACL_ERROR_RT_PARAM_INVALID,
                 "dpitch");
    assert_fails(aclrtMemcpy2d(back, 2, device, 4, 2, 4, ACL_MEMCPY_DEFAULT), ACL_ERROR_RT_PARAM_INVALID,
                 "src covers");
    assert_string_equal(back, "");
    assert_acl(aclrtMemsetAsync(device + 4, 8, 'x', 1, NULL));
    assert_acl(aclrtMemcpy2dAsync(back, 2, device, 4, 2, 3, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
    assert_string_equal(back, "abxfij");
    assert_acl(aclrtFree(device));
}

TEST(a_wrong_free_is_refused) {
    void *host = NULL, *device = on_device(NULL, 64);
    assert_acl(aclrtMallocHost(&host, 64));
    assert_fails(aclrtFree(host), ACL_ERROR_RT_MEMORY_FREE, "aclrtMallocHost block");
    assert_fails(aclrtFree((char *)device + 8), ACL_ERROR_RT_MEMORY_FREE, "8 bytes into");
    assert_fails(aclrtFree(NULL), ACL_ERROR_INVALID_PARAM, "NULL");
    assert_acl(aclrtFree(device) | aclrtFreeHost(host));
    assert_fails(aclrtFree(device), ACL_ERROR_RT_MEMORY_FREE, "already freed");
    assert_fails(aclrtMalloc(&device, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION,
                 "no memory");
    assert_null(device);
}

TEST(strict_mode_tells_the_sides_apart_and_finds_leaks) {
    char host[8] = {0};
    void *device = on_device(NULL, 8);
    assert_acl(aclrtMemcpy(host, 8, device, 8, ACL_MEMCPY_HOST_TO_DEVICE));
    be_strict();
    assert_fails(aclrtMemcpy(host, 8, device, 8, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_RT_PARAM_INVALID,
                 "is host memory");
    assert_fails(aclrtMemcpy(host, 8, device, 8, ACL_MEMCPY_HOST_TO_HOST), ACL_ERROR_RT_PARAM_INVALID,
                 "is device memory");
    assert_fails(aclrtMemset(host, 8, 0, 8), ACL_ERROR_RT_PARAM_INVALID, "or was freed");
    aclTensor *a = vector(device, ACL_INT8, 8), *b = vector(device, ACL_INT8, 8);
    assert_fails(aclFinalize(), ACL_ERROR_FAILURE, "leaked 1 aclrtMalloc block, 2 aclTensors");
    DESTROY(a, b);
    assert_acl(aclrtFree(device) | aclrtResetDevice(0) | aclInit(NULL));
    assert_fails(aclrtMalloc(&device, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL,
                 "no device is set");
}

TEST(adjacent_mappings_are_one_block) {
    aclrtPhysicalMemProp prop = {.memAttr = ACL_HBM_MEM_HUGE, .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtDrvMemHandle first = NULL, second = NULL;
    size_t size = 0;
    char *at = NULL, back[4] = {0};
    be_strict();
    assert_acl(aclrtMemGetAllocationGranularity(&prop, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &size));
    assert_acl(aclrtReserveMemAddress((void **)&at, 3 * size + 5, 0, NULL, 1));
    assert_fails(aclrtMallocPhysical(&first, 100, &prop, 0), ACL_ERROR_RT_PARAM_INVALID, "granularity");
    assert_acl(aclrtMallocPhysical(&first, size, &prop, 0) | aclrtMallocPhysical(&second, size, &prop, 0));
    assert_fails(aclrtMemset(at, 4, 0, 4), ACL_ERROR_RT_PARAM_INVALID, "nothing is mapped");
    assert_acl(aclrtMapMem(at, size, 0, first, 0));
    assert_fails(aclrtMemcpy(at + size - 2, 4, "abc", 4, ACL_MEMCPY_HOST_TO_DEVICE),
                 ACL_ERROR_RT_PARAM_INVALID, "of its aclrtMapMem block");
    assert_fails(aclrtMapMem(at, size, 0, second, 0), ACL_ERROR_RT_PARAM_INVALID, "already mapped");
    assert_fails(aclrtMapMem(at + 3 * size, size, 0, second, 0), ACL_ERROR_RT_PARAM_INVALID, "not within");
    assert_fails(aclrtMapMem(at + size, 2 * size, 0, second, 0), ACL_ERROR_RT_PARAM_INVALID, "has only");
    assert_acl(aclrtMapMem(at + size, size, 0, second, 0));
    assert_acl(aclrtMemcpy(at + size - 2, 4, "abc", 4, ACL_MEMCPY_HOST_TO_DEVICE));
    assert_acl(aclrtUnmapMem(at + size));
    assert_acl(aclrtMapMem(at + 2 * size, size, 0, second, 0));
    assert_fails(aclrtMemset(at, 3 * size, 0, 3 * size), ACL_ERROR_RT_PARAM_INVALID, "covers");
    assert_acl(aclrtFreePhysical(second));
    assert_acl(aclrtMemcpy(back, 4, at + 2 * size, 2, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_string_equal(back, "c");
    assert_fails(aclrtReleaseMemAddress(at), ACL_ERROR_RT_PARAM_INVALID, "still mapped");
    assert_fails(aclrtUnmapMem(at + size), ACL_ERROR_RT_PARAM_INVALID, "no mapping");
    assert_acl(aclrtUnmapMem(at) | aclrtUnmapMem(at + 2 * size) | aclrtFreePhysical(first));
    assert_acl(aclrtReleaseMemAddress(at));
}

TEST(a_device_can_be_used_after_its_reset) {
    be_strict();
    assert_acl(aclrtResetDevice(0));
    assert_acl(aclrtFree(on_device("a", 2)));
}

static void *read_message(void *was_empty) {
    *(bool *)was_empty = *aclGetRecentErrMsg() == '\0';
    aclrtSetDevice(7);
    return NULL;
}

TEST(messages_are_per_thread) {
    pthread_t thread;
    bool was_empty = false;
    aclrtSetDevice(3);
    assert_true(pthread_create(&thread, NULL, read_message, &was_empty) == 0 &&
                pthread_join(thread, NULL) == 0 && was_empty);
    assert_contains(aclGetRecentErrMsg(), "aclrtSetDevice: device is 3");
}

TEST(fp16_converts_as_in_the_library) {
    for (uint32_t half = 0; half < 0x10000; half++) {
        const float value = aclFloat16ToFloat((aclFloat16)half);
        assert_true(isnan(value) ? (half & 0x7fff) > 0x7c00
                                 : osm_fp32_bits(value) == osm_fp32_bits(osm_fp16_to_fp32(half)));
    }
    for (uint64_t tie = 0x1000; tie < UINT32_MAX; tie += 0x1000 * 7)
        for (uint32_t bits = (uint32_t)tie - 1; bits <= tie + 1; bits++)
            assert_int_equal(aclFloatToFloat16(osm_fp32_from_bits(bits)),
                             osm_fp32_to_fp16(osm_fp32_from_bits(bits)));
    assert_true(aclDataTypeSize(ACL_BF16) == 2 && aclDataTypeSize(ACL_COMPLEX128) == 16 &&
                aclDataTypeSize(ACL_STRING) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ACL_TEST(initialising_again_does_no_harm),
        ACL_TEST(there_is_one_device_with_contexts),
        ACL_TEST(events_give_the_time_that_passed),
        ACL_TEST(copies_stay_within_their_limits),
        ACL_TEST(a_wrong_free_is_refused),
        ACL_TEST(strict_mode_tells_the_sides_apart_and_finds_leaks),
        ACL_TEST(adjacent_mappings_are_one_block),
        ACL_TEST(a_device_can_be_used_after_its_reset),
        ACL_TEST(messages_are_per_thread),
        ACL_TEST(fp16_converts_as_in_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
