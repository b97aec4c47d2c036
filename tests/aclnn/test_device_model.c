/* Small clients, each run in a process of its own under the device model: once with its fault, and once
 * mended. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl_unit.h"
#include "aclnnop/aclnn_index_select.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_sqrt.h"
#include "runtime/queue.h"

enum {
    REFUSED = 10, /* exit statuses */
    WRONG = 11,
    HANDLED = 12,
    WORKSPACE_BYTES = 512
};

static const float squares[4] = {1, 4, 9, 16}, roots[4] = {1, 2, 3, 4};
static aclrtStream stream, other;
static float *x, *y; /* on device 0; x starts as the squares */
static char *workspace, *other_workspace;

static void must(int code) {
    if (code == ACL_SUCCESS)
        return;
    fprintf(stderr, "%d %s\n", code, aclGetRecentErrMsg());
    _exit(REFUSED);
}

static void expect(bool holds) {
    if (!holds)
        _exit(WRONG);
}

static void expect_values(const volatile float *values, const float *expected) {
    for (int i = 0; i < 4; i++)
        if (values[i] != expected[i]) {
            fprintf(stderr, "read %g\n", fabsf(values[i]));
            _exit(WRONG);
        }
}

static void expect_on_device(const void *memory, const float *expected) {
    float values[4];
    must(aclrtMemcpy(values, sizeof values, memory, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST));
    expect_values(values, expected);
}

static void *new_block(size_t bytes) {
    void *memory = NULL;
    must(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return memory;
}

static float *pinned(size_t bytes) {
    void *memory = NULL;
    must(aclrtMallocHost(&memory, bytes));
    return memory;
}

static void upload(void *to, const void *from, aclrtStream on) {
    must(aclrtMemcpyAsync(to, sizeof squares, from, sizeof squares, ACL_MEMCPY_HOST_TO_DEVICE, on));
}

static void download(void *to, const void *from, aclrtStream on) {
    must(aclrtMemcpyAsync(to, sizeof squares, from, sizeof squares, ACL_MEMCPY_DEVICE_TO_HOST, on));
}

/* Destroys both tensors. */
static void root_of(aclTensor *self, aclTensor *out, void *scratch, aclrtStream on) {
    uint64_t bytes = 0;
    aclOpExecutor *executor = NULL;
    must(aclnnSqrtGetWorkspaceSize(self, out, &bytes, &executor));
    must(aclDestroyTensor(self) | aclDestroyTensor(out));
    must(aclnnSqrt(scratch, bytes, executor, on));
}

static void root(float *self, float *out, aclrtStream on) {
    root_of(vector(self, ACL_FLOAT, 4), vector(out, ACL_FLOAT, 4), on == other ? other_workspace : workspace,
            on);
}

static void follow(aclrtStream leader, aclrtStream follower) {
    aclrtEvent event = NULL;
    must(aclrtCreateEvent(&event));
    must(aclrtRecordEvent(event, leader));
    must(aclrtStreamWaitEvent(follower, event));
    must(aclrtDestroyEvent(event));
}

static aclrtDrvMemHandle map_granule(char **address) {
    aclrtPhysicalMemProp prop = {.memAttr = ACL_HBM_MEM_HUGE, .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE}};
    aclrtDrvMemHandle handle = NULL;
    size_t size = 0;
    must(aclrtMemGetAllocationGranularity(&prop, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &size));
    must(aclrtReserveMemAddress((void **)address, 2 * size, 0, NULL, 1));
    must(aclrtMallocPhysical(&handle, size, &prop, 0));
    must(aclrtMapMem(*address, size, 0, handle, 0));
    return handle;
}

static void unmap_granule(char *address, aclrtDrvMemHandle handle) {
    must(aclrtUnmapMem(address));
    must(aclrtFreePhysical(handle));
    must(aclrtReleaseMemAddress(address));
}

static void overruns_its_block(bool faulty) {
    root_of(vector(x, ACL_FLOAT, faulty ? 5 : 4), vector(x, ACL_FLOAT, faulty ? 5 : 4), workspace, stream);
}

static void counts_an_offset_in_bytes(bool faulty) {
    const int64_t length = 2, offset = faulty ? 2 * sizeof(float) : 2;
    root_of(aclCreateTensor(&length, 1, ACL_FLOAT, NULL, offset, ACL_FORMAT_ND, NULL, 0, x),
            vector(y, ACL_FLOAT, 2), workspace, stream);
}

static void reads_what_another_stream_writes(bool faulty) {
    root(x, y, stream);
    if (!faulty)
        follow(stream, other);
    root(y, y, other);
    must(aclrtSynchronizeStream(other));
    expect_on_device(y, (float[]){1, sqrtf(2), sqrtf(3), 2});
}

static void records_its_event_too_soon(bool faulty) {
    aclrtStream middle = NULL;
    must(aclrtCreateStream(&middle));
    if (faulty)
        follow(stream, middle);
    root(x, y, stream);
    if (!faulty)
        follow(stream, middle);
    follow(middle, other);
    upload(x, roots, other);
    must(aclrtDestroyStream(middle));
}

/* Two columns of a matrix of 2 by 2. */
static void writes_one_column_twice(bool faulty) {
    for (int i = 0; i < 2; i++) {
        const int64_t length = 2, stride = i == 0 ? 2 : -2, offset = i == 0 ? 0 : faulty ? 2 : 3;
        root_of(aclCreateTensor(&length, 1, ACL_FLOAT, &stride, offset, ACL_FORMAT_ND, NULL, 0, x),
                aclCreateTensor(&length, 1, ACL_FLOAT, &stride, offset, ACL_FORMAT_ND, NULL, 0, y),
                i == 0 ? workspace : other_workspace, i == 0 ? stream : other);
    }
    must(aclrtSynchronizeDevice());
    expect_on_device(y, roots);
}

static void copies_a_result_too_soon(bool faulty) {
    root(x, y, stream);
    expect_on_device(x, squares);
    must(aclrtSynchronizeStream(faulty ? other : stream));
    expect_on_device(y, roots);
}

static void reads_pinned_memory_too_soon(bool faulty) {
    float *result = pinned(sizeof roots);
    root(x, y, stream);
    download(result, y, stream);
    if (!faulty)
        must(aclrtSynchronizeStream(stream));
    expect_values(result, roots);
    must(aclrtFreeHost(result));
}

static void reads_ordinary_memory_too_soon(bool faulty) {
    float result[4] = {1, 4, 9, 16};
    aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
    download(result, x, stream);
    while (!faulty && status != ACL_STREAM_STATUS_COMPLETE)
        must(aclrtStreamQuery(stream, &status));
    expect_values(result, squares);
}

static void reuses_a_pinned_source(bool faulty) {
    float *source = memcpy(pinned(sizeof roots), roots, sizeof roots);
    upload(y, source, stream);
    expect_values(source, roots);
    if (!faulty)
        must(aclrtSynchronizeStream(stream));
    source[1] = 0;
    expect_on_device(y, roots);
    must(aclrtFreeHost(source));
}

static void times_work_that_is_not_done(bool faulty) {
    aclrtEvent before = NULL, after = NULL;
    float ms = -1;
    must(aclrtCreateEvent(&before) | aclrtCreateEvent(&after));
    must(aclrtRecordEvent(before, stream));
    root(x, y, stream);
    must(aclrtRecordEvent(after, stream));
    must(aclrtSynchronizeEvent(faulty ? before : after));
    must(aclrtEventElapsedTime(&ms, before, after));
    expect(ms > 0);
    must(aclrtDestroyEvent(before) | aclrtDestroyEvent(after));
}

static void frees_what_is_in_use(bool faulty) {
    float *out = new_block(sizeof roots);
    root(x, out, stream);
    if (!faulty)
        must(aclrtSynchronizeDevice());
    must(aclrtFree(out));
}

static void unmaps_what_is_in_use(bool faulty) {
    char *address = NULL;
    aclrtDrvMemHandle handle = map_granule(&address);
    root(x, (float *)address, stream);
    if (!faulty) {
        must(aclrtSynchronizeStream(stream));
        expect_on_device(address, roots);
    }
    unmap_granule(address, handle);
}

static void shares_a_workspace_between_streams(bool faulty) {
    root(x, y, stream);
    root_of(vector(x, ACL_FLOAT, 0), vector(y, ACL_FLOAT, 0), faulty ? workspace : other_workspace, other);
}

static void shares_a_workspace_between_devices(bool faulty) {
    must(aclrtSetDevice(1));
    float *data = new_block(sizeof roots);
    char *own = new_block(WORKSPACE_BYTES);
    root_of(vector(data, ACL_FLOAT, 4), vector(data, ACL_FLOAT, 4), faulty ? workspace : own, NULL);
    must(aclrtSynchronizeStream(NULL));
    must(aclrtFree(data) | aclrtFree(own));
}

static void shares_a_cache_between_devices(bool faulty) {
    aclrtContext context = NULL;
    must(aclrtCreateContext(&context, faulty ? 1 : 0));
    root(x, y, NULL);
    must(aclrtDestroyContext(context));
}

static void copies_from_another_device(bool faulty) {
    must(aclrtSetDevice(faulty ? 1 : 0));
    expect_on_device(x, squares);
}

static void uses_another_devices_stream(bool faulty) {
    aclrtContext first = NULL;
    must(aclrtGetCurrentContext(&first));
    must(aclrtSetDevice(1));
    if (!faulty)
        must(aclrtSetCurrentContext(first));
    root(x, y, stream);
}

static void counts_on_new_memory(bool faulty) {
    if (!faulty)
        must(aclrtMemset(y, sizeof roots, 0, sizeof roots));
    expect_on_device(y, (float[4]){0});
}

static void counts_on_new_mappings(bool faulty) {
    char *address = NULL;
    aclrtDrvMemHandle handle = map_granule(&address);
    if (!faulty)
        must(aclrtMemset(address, sizeof roots, 0, sizeof roots));
    expect_on_device(address, (float[4]){0});
    unmap_granule(address, handle);
}

static void keeps_data_in_a_workspace(bool faulty) {
    char *kept = faulty ? workspace : other_workspace;
    upload(kept, roots, stream);
    root(x, y, stream);
    must(aclrtSynchronizeStream(stream));
    expect_on_device(kept, roots);
}

static void puts_a_tensor_in_the_workspace(bool faulty) {
    root(x, (float *)(faulty ? workspace : other_workspace) + 8, stream);
}

static void *ask_for_memory(void *faulty) {
    size_t free_bytes = 0, total = 0;
    if (!*(bool *)faulty)
        must(aclrtSetDevice(1));
    must(aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &total));
    return NULL;
}

static void has_a_thread_without_a_context(bool faulty) {
    pthread_t thread;
    int32_t device = -1;
    expect(pthread_create(&thread, NULL, ask_for_memory, &faulty) == 0 && pthread_join(thread, NULL) == 0);
    expect(aclrtGetDevice(&device) == 0 && device == 0);
}

static void reads_device_memory(bool faulty) {
    if (faulty)
        expect_values(x, squares);
    else
        expect_on_device(x, squares);
}

static void writes_mapped_memory(bool faulty) {
    char *address = NULL;
    aclrtDrvMemHandle handle = map_granule(&address);
    if (faulty)
        address[7] = 0;
    else
        must(aclrtMemset(address + 7, 1, 0, 1));
    unmap_granule(address, handle);
}

static void keeps_its_tensor_lists(bool faulty) {
    for (int i = 0; i < 3; i++) {
        aclTensorList *list = aclCreateTensorList((const aclTensor *[]){vector(x, ACL_FLOAT, 4)}, 1);
        if (!faulty)
            must(aclDestroyTensorList(list));
    }
}

static void select_at(int64_t position) {
    int64_t *index = (int64_t *)other_workspace;
    uint64_t bytes = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *self = vector(x, ACL_FLOAT, 4), *indices = vector(index, ACL_INT64, 1),
              *out = vector(y, ACL_FLOAT, 1);
    must(aclrtMemcpy(index, sizeof position, &position, sizeof position, ACL_MEMCPY_HOST_TO_DEVICE));
    must(aclnnIndexSelectGetWorkspaceSize(self, 0, indices, out, &bytes, &executor));
    must(aclnnIndexSelect(workspace, bytes, executor, stream));
    DESTROY(self, indices, out);
}

static void gives_a_bad_index(bool faulty) {
    select_at(faulty ? 4 : 3);
    follow(stream, other);
    must(aclrtSynchronizeStream(other));
}

/* Its first work is done without a wait, and a failure in that is kept for one. */
static void gives_a_bad_index_and_runs_far_ahead(bool faulty) {
    select_at(faulty ? 4 : 3);
    upload(y, roots, stream);
    for (int i = 0; i < OSM_ACL_MOST_QUEUED; i++)
        must(aclrtMemsetAsync(x, 1, 0, 1, stream));
    expect_on_device(y, roots);
    must(aclrtSynchronizeStream(other));
    must(aclrtSynchronizeStream(stream));
}

/* The rest are right on a device. */

static void reuses_an_ordinary_source(bool faulty) {
    (void)faulty;
    float values[4] = {1, 2, 3, 4};
    upload(y, values, stream);
    values[0] = 0;
    download(values, x, stream);
    upload(workspace, values, stream); /* of what the download brings */
    must(aclrtSynchronizeStream(stream));
    expect_on_device(y, roots);
    expect_on_device(workspace, squares);
}

static void uploads_much_without_a_wait(bool faulty) {
    (void)faulty;
    enum {
        BYTES = OSM_ACL_MOST_HELD_BYTES / 16
    };
    static char zeros[BYTES];
    char *block = new_block(BYTES);
    upload(y, roots, stream);
    for (int i = 0; i < 16; i++)
        must(aclrtMemcpyAsync(block, BYTES, zeros, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    expect_on_device(y, roots);
    must(aclrtSynchronizeStream(stream));
    must(aclrtFree(block));
}

static void prepares_on_the_default_stream_and_outlives_a_reset(bool faulty) {
    (void)faulty;
    float result[4];
    root(x, y, NULL);
    download(result, y, stream);
    must(aclrtResetDevice(0));
    expect_values(result, roots);
    must(aclrtFree(new_block(1)));
}

static void reads_a_length_after_the_launch(bool faulty) {
    (void)faulty;
    uint64_t bytes = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *self = vector(x, ACL_FLOAT, 4), *mask = vector(other_workspace, ACL_BOOL, 4),
              *out = vector(y, ACL_FLOAT, 4);
    upload(other_workspace, (bool[sizeof squares]){1, 0, 1, 1}, stream);
    must(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
    must(aclnnMaskedSelect(workspace, bytes, executor, stream));
    expect(length_of(out) == 3);
    DESTROY(self, mask, out);
}

static void repeats_an_executor_and_destroys_it_early(bool faulty) {
    (void)faulty;
    uint64_t bytes = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *self = vector(x, ACL_FLOAT, 4), *out = vector(y, ACL_FLOAT, 4);
    must(aclnnSqrtGetWorkspaceSize(self, out, &bytes, &executor));
    must(aclSetAclOpExecutorRepeatable(executor));
    must(aclnnSqrt(workspace, bytes, executor, stream));
    must(aclSetTensorAddr(executor, 1, out, other_workspace));
    must(aclnnSqrt(workspace, bytes, executor, stream));
    must(aclDestroyAclOpExecutor(executor));
    DESTROY(self, out);
    must(aclrtSynchronizeStream(stream));
    expect_on_device(y, roots);
    expect_on_device(other_workspace, roots);
}

static void *work_on_own_stream(void *unused) {
    aclrtStream own = NULL;
    must(aclrtSetDevice(0));
    must(aclrtCreateStream(&own));
    float *out = new_block(sizeof roots), *scratch = new_block(WORKSPACE_BYTES);
    for (int i = 0; i < 200; i++) {
        root_of(vector(x, ACL_FLOAT, 4), vector(out, ACL_FLOAT, 4), scratch, own);
        must(aclrtSynchronizeStream(own));
        expect_on_device(out, roots);
    }
    must(aclrtFree(out) | aclrtFree(scratch) | aclrtDestroyStream(own));
    return unused;
}

static void has_a_stream_for_each_thread(bool faulty) {
    (void)faulty;
    pthread_t thread;
    expect(pthread_create(&thread, NULL, work_on_own_stream, NULL) == 0);
    work_on_own_stream(NULL);
    expect(pthread_join(thread, NULL) == 0);
}

static void faults_elsewhere(bool faulty) {
    volatile char *page = mmap(NULL, 1, faulty ? PROT_NONE : PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    expect(*page == 0);
}

static void on_fault(int number) {
    _exit(number == SIGSEGV ? HANDLED : WRONG);
}

typedef struct client {
    const char *name;
    void (*run)(bool faulty);
    int ending;        /* with its fault: an exit status, or minus a signal */
    const char *words; /* on stderr; NULL if it has no fault, and "" for silence */
    const char *devices;
} client;

#define CLIENT(run, ...)                                                                                     \
    { #run, run, __VA_ARGS__ }

/* clang-format off */
static const client clients[] = {
    CLIENT(overruns_its_block, REFUSED, "aclnnSqrtGetWorkspaceSize: self covers bytes 0 to 20"),
    CLIENT(counts_an_offset_in_bytes, REFUSED, "aclnnSqrtGetWorkspaceSize: self covers bytes 32 to 40"),
    CLIENT(reads_what_another_stream_writes, REFUSED,
           "aclnnSqrt: it reads self, which a queued aclnnSqrt writes as out on another stream"),
    CLIENT(records_its_event_too_soon, REFUSED,
           "aclrtMemcpyAsync: it writes dst, which a queued aclnnSqrt reads as self on another stream"),
    CLIENT(writes_one_column_twice, REFUSED, "it writes out, which a queued aclnnSqrt writes as out"),
    CLIENT(copies_a_result_too_soon, REFUSED, "aclrtMemcpy: it reads src, which a queued aclnnSqrt writes"),
    CLIENT(reads_pinned_memory_too_soon, -SIGSEGV, "a queued aclrtMemcpyAsync"),
    CLIENT(reads_ordinary_memory_too_soon, WRONG, "read nan"),
    CLIENT(reuses_a_pinned_source, -SIGSEGV, "byte 4 of the 16 from aclrtMallocHost"),
    CLIENT(times_work_that_is_not_done, REFUSED, "aclrtEventElapsedTime: end has not been"),
    CLIENT(frees_what_is_in_use, REFUSED, "aclrtFree: a queued aclnnSqrt writes this memory as out"),
    CLIENT(unmaps_what_is_in_use, REFUSED, "aclrtUnmapMem: a queued aclnnSqrt writes"),
    CLIENT(shares_a_workspace_between_streams, REFUSED, "aclnnSqrt: it writes workspace, which a queued"),
    CLIENT(shares_a_workspace_between_devices, REFUSED, "aclnnSqrt: workspace (", "2"),
    CLIENT(shares_a_cache_between_devices, REFUSED, "memory of device 0, and this call is on device 1", "2"),
    CLIENT(copies_from_another_device, REFUSED, "aclrtMemcpy: src (", "2"),
    CLIENT(uses_another_devices_stream, REFUSED, "107003 aclnnSqrt: stream is of device 0", "2"),
    CLIENT(counts_on_new_memory, WRONG, "read nan"),
    CLIENT(counts_on_new_mappings, WRONG, "read nan"),
    CLIENT(keeps_data_in_a_workspace, WRONG, "read nan"),
    CLIENT(puts_a_tensor_in_the_workspace, REFUSED, "aclnnSqrt: workspace overlaps out"),
    CLIENT(has_a_thread_without_a_context, REFUSED, "107002 aclrtGetMemInfo: this thread has no context", "2"),
    CLIENT(reads_device_memory, -SIGSEGV, "the host touched byte 0 of the 16 from aclrtMalloc at"),
    CLIENT(writes_mapped_memory, -SIGSEGV, "byte 7 of the 4194304 from aclrtReserveMemAddress"),
    CLIENT(keeps_its_tensor_lists, 0, "at exit: leaked 3 aclTensors, 3 aclTensorLists\n"),
    CLIENT(gives_a_bad_index, REFUSED, "aclrtSynchronizeStream: queued work failed: aclnnIndexSelect:"),
    CLIENT(gives_a_bad_index_and_runs_far_ahead, REFUSED, "aclrtSynchronizeStream: queued work failed"),
    CLIENT(reuses_an_ordinary_source, 0),
    CLIENT(uploads_much_without_a_wait, 0),
    CLIENT(prepares_on_the_default_stream_and_outlives_a_reset, 0),
    CLIENT(reads_a_length_after_the_launch, 0),
    CLIENT(repeats_an_executor_and_destroys_it_early, 0),
    CLIENT(has_a_stream_for_each_thread, 0),
    CLIENT(faults_elsewhere, -SIGSEGV, ""),
};
/* clang-format on */

/* It never calls aclFinalize. */
static void be_client(const client *c, bool faulty) {
    must(aclInit(NULL));
    must(aclrtSetDevice(0));
    must(aclrtCreateStream(&stream) | aclrtCreateStream(&other));
    x = new_block(sizeof squares), y = new_block(sizeof squares);
    workspace = new_block(WORKSPACE_BYTES), other_workspace = new_block(WORKSPACE_BYTES);
    must(aclrtMemcpy(x, sizeof squares, squares, sizeof squares, ACL_MEMCPY_HOST_TO_DEVICE));
    c->run(faulty);
    must(aclrtSetDevice(0));
    must(aclrtSynchronizeDevice());
    must(aclrtDestroyStream(stream) | aclrtDestroyStream(other));
    must(aclrtFree(x) | aclrtFree(y) | aclrtFree(workspace) | aclrtFree(other_workspace));
}

static void assert_ends(const client *c, bool faulty, const char *mode, void (*handler)(int)) {
    FILE *log = tmpfile();
    assert_non_null(log);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(log), STDERR_FILENO);
        prctl(PR_SET_DUMPABLE, !faulty || c->ending >= 0);
        signal(SIGSEGV, handler);
        setenv("OPSMITH_ACL_STRICT", mode, 1);
        setenv("OPSMITH_ACL_DEVICES", c->devices ? c->devices : "", 1);
        be_client(c, faulty);
        exit(0);
    }
    int status = 0;
    char text[4096] = {0};
    assert_true(waitpid(child, &status, 0) == child && pread(fileno(log), text, sizeof text - 1, 0) >= 0);
    fclose(log);
    if (faulty && *c->words)
        assert_contains(text, c->words);
    else
        assert_string_equal(text, "");
    assert_int_equal(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), faulty ? c->ending : 0);
}

static void fails_until_mended(void **state) {
    const client *c = *state;
    assert_ends(c, false, "device", SIG_DFL);
    if (c->words)
        assert_ends(c, true, "device", SIG_DFL);
}

TEST(a_clients_own_handler_still_gets_its_faults) {
    assert_ends(&(client)CLIENT(faults_elsewhere, HANDLED, ""), true, "device", on_fault);
    assert_ends(&(client)CLIENT(reads_device_memory, HANDLED, "from aclrtMalloc"), true, "device", on_fault);
}

TEST(plain_strictness_neither_queues_nor_hides) {
    assert_ends(&(client)CLIENT(copies_a_result_too_soon, 0, ""), true, "1", SIG_DFL);
    assert_ends(&(client)CLIENT(reads_device_memory, 0, ""), true, "1", SIG_DFL);
    assert_ends(&(client)CLIENT(keeps_its_tensor_lists, 0, ""), true, "1", SIG_DFL);
}

TEST(the_number_of_devices_is_checked) {
    static const char *const bad[] = {"0", "17", "-1", "two", "2x"};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_ends(
            &(client)CLIENT(copies_from_another_device, REFUSED, "expected a number from 1 to 16", bad[i]),
            true, "device", SIG_DFL);
    assert_ends(&(client)CLIENT(copies_from_another_device, REFUSED, "needs OPSMITH_ACL_STRICT=device", "2"),
                true, "1", SIG_DFL);
    assert_ends(&(client)CLIENT(copies_from_another_device, REFUSED, "the only one is 0"), true, "device",
                SIG_DFL);
}

/* The index-th of all small sets of rows, and its bytes as bits. */
static osm_acl_use small_rows(size_t index, uint64_t *bits) {
    static char memory[64];
    const size_t first = index % 8, width = index / 8 % 3 + 1, height = index / 24 % 4 + 1,
                 pitch = width + index / 96;
    *bits = 0;
    for (size_t row = 0; row < height; row++)
        *bits |= ((UINT64_C(1) << width) - 1) << (first + row * pitch);
    return (osm_acl_use){.start = memory + first, .width = width, .height = height, .pitch = pitch};
}

TEST(rows_meet_where_their_bytes_do) {
    for (size_t i = 0; i < 96 * 5; i++)
        for (size_t j = 0; j < 96 * 5; j++) {
            uint64_t a_bits = 0, b_bits = 0;
            const osm_acl_use a = small_rows(i, &a_bits), b = small_rows(j, &b_bits);
            assert_int_equal(osm_acl_rows_meet(&a, &b), (a_bits & b_bits) != 0);
        }
}

int main(void) {
    struct CMUnitTest tests[LENGTH(clients) + 4] = {
        cmocka_unit_test(a_clients_own_handler_still_gets_its_faults),
        cmocka_unit_test(plain_strictness_neither_queues_nor_hides),
        cmocka_unit_test(the_number_of_devices_is_checked),
        cmocka_unit_test(rows_meet_where_their_bytes_do),
    };
    for (size_t i = 0; i < LENGTH(clients); i++)
        tests[i + 4] =
            (struct CMUnitTest){clients[i].name, fails_until_mended, .initial_state = (void *)&clients[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
