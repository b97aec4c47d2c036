/* Products from many threads, on whichever OpenBLAS the loader finds. With the argument "serial", that must
 * be a build without threads. Its races are rare on a busy machine, so the callers inside it are counted
 * too. */
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "acl_unit.h"
#include "aclnnop/aclnn_convolution.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_triangular_solve.h"

static atomic_int calls, callers, most_callers;

/* Returns OpenBLAS's own function. The sleep lets any other thread that may enter do so, even on one core. */
static void *enter(const char *name) {
    const int now = ++callers;
    for (int most = most_callers; most < now && !atomic_compare_exchange_weak(&most_callers, &most, now);)
        continue;
    calls++;
    usleep(1000);
    return dlsym(RTLD_NEXT, name);
}

/* libopapi finds these before OpenBLAS's. */
#define IN_FRONT __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
IN_FRONT void cblas_sgemm(CBLAS_ORDER order, CBLAS_TRANSPOSE turn_a, CBLAS_TRANSPOSE turn_b, blasint m,
                          blasint n, blasint k, float alpha, const float *a, blasint lda, const float *b,
                          blasint ldb, float beta, float *c, blasint ldc) {
    __typeof__(cblas_sgemm) *next = NULL;
    *(void **)&next = enter(__func__);
    next(order, turn_a, turn_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    callers--;
}

IN_FRONT void cblas_dtrsm(CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO half, CBLAS_TRANSPOSE turn,
                          CBLAS_DIAG diagonal, blasint m, blasint n, double alpha, const double *a,
                          blasint lda, double *b, blasint ldb) {
    __typeof__(cblas_dtrsm) *next = NULL;
    *(void **)&next = enter(__func__);
    next(order, side, half, turn, diagonal, m, n, alpha, a, lda, b, ldb);
    callers--;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

enum {
    M = 16,
    K = 64,
    N = 1024,
    FEW_CLIENTS = 4,
    MOST_CLIENTS = 300
};

typedef struct client client;
typedef aclnnStatus work(client *c);

/* All its inputs hold one small integer, its own, so that every sum is exact. */
struct client {
    work *run;
    float in[K * N], out[M * N], copy[M], expected;
    aclrtStream stream;
    uint64_t bytes;
    aclOpExecutor *executor;
    aclTensor *tensors[5];
    size_t tensor_count;
    int wrong;
};

#define LIST(...) (const int64_t[]){__VA_ARGS__}, LENGTH(((const int64_t[]){__VA_ARGS__}))
#define FP32(data, ...) aclCreateTensor(LIST(__VA_ARGS__), ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, data)

static aclTensor *kept(client *c, aclTensor *tensor) {
    return c->tensors[c->tensor_count++] = tensor;
}

static aclnnStatus multiply(client *c) {
    c->expected = K * c->in[0] * c->in[0];
    const aclnnStatus status =
        aclnnMmGetWorkspaceSize(kept(c, FP32(c->in, M, K)), kept(c, FP32(c->in, K, N)),
                                kept(c, FP32(c->out, M, N)), 0, &c->bytes, &c->executor);
    return status ? status : aclnnMm(NULL, c->bytes, c->executor, c->stream);
}

static aclnnStatus convolve(client *c) {
    c->expected = K * c->in[0] * c->in[0];
    aclIntArray *one = aclCreateIntArray(LIST(1)), *zero = aclCreateIntArray(LIST(0));
    const aclnnStatus status = aclnnConvolutionGetWorkspaceSize(
        kept(c, FP32(c->in, 1, K, N)), kept(c, FP32(c->in, M, K, 1)), NULL, one, zero, one, false, NULL, 1,
        kept(c, FP32(c->out, 1, M, N)), 0, &c->bytes, &c->executor);
    aclDestroyIntArray(one), aclDestroyIntArray(zero);
    return status ? status : aclnnConvolution(NULL, c->bytes, c->executor, c->stream);
}

static aclnnStatus attend(client *c) {
    c->expected = c->in[0];
    aclTensorList *keys = aclCreateTensorList((const aclTensor *[]){FP32(c->in, 1, K, 1, N)}, 1);
    const aclnnStatus status = aclnnFusedInferAttentionScoreV2GetWorkspaceSize(
        kept(c, FP32(c->in, 1, M, 1, N)), keys, keys, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
        NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 1, N, N, "BSND", 0, 0, 0,
        0, 0, false, 0, 0, kept(c, FP32(c->out, 1, M, 1, N)), NULL, &c->bytes, &c->executor);
    aclDestroyTensorList(keys);
    return status ? status : aclnnFusedInferAttentionScoreV2(NULL, c->bytes, c->executor, c->stream);
}

/* A batch of systems of one equation. */
static aclnnStatus solve(client *c) {
    c->expected = 1;
    const aclnnStatus status = aclnnTriangularSolveGetWorkspaceSize(
        kept(c, FP32(c->in, M, 1, N)), kept(c, FP32(c->in, M, 1, 1)), false, false, false,
        kept(c, FP32(c->out, M, 1, N)), kept(c, FP32(c->copy, M, 1, 1)), &c->bytes, &c->executor);
    return status ? status : aclnnTriangularSolve(NULL, c->bytes, c->executor, c->stream);
}

static pthread_barrier_t all_started;

static void *serve(void *argument) {
    client *c = argument;
    pthread_barrier_wait(&all_started);
    c->wrong = c->run(c) != 0 || aclrtSynchronizeStream(c->stream) != 0;
    for (size_t i = 0; i < LENGTH(c->out); i++)
        c->wrong += c->out[i] != c->expected;
    return NULL;
}

static int callers_allowed(void) {
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        return 1;
    return (int)strtol(strrchr(openblas_get_config(), '=') + 1, NULL, 10); /* of MAX_THREADS */
}

static void run_clients(work *run, unsigned count) {
    client *clients = calloc(count, sizeof *clients);
    pthread_t threads[MOST_CLIENTS];
    calls = most_callers = 0;
    pthread_barrier_init(&all_started, NULL, count);
    for (unsigned i = 0; i < count; i++) {
        clients[i].run = run;
        for (size_t k = 0; k < LENGTH(clients[i].in); k++)
            clients[i].in[k] = (float)(1 << i % 4);
        assert_acl(aclrtCreateStream(&clients[i].stream));
        assert_int_equal(pthread_create(&threads[i], NULL, serve, &clients[i]), 0);
    }
    int wrong = 0;
    for (unsigned i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        wrong += clients[i].wrong;
        while (clients[i].tensor_count > 0)
            assert_acl(aclDestroyTensor(clients[i].tensors[--clients[i].tensor_count]));
        assert_acl(aclrtDestroyStream(clients[i].stream));
    }
    pthread_barrier_destroy(&all_started);
    free(clients);
    assert_int_equal(wrong, 0);
    assert_true(calls >= (int)count);
    assert_in_range(most_callers, 1, callers_allowed());
}

TEST(one_products_threads_take_turns) {
    run_clients(multiply, 1);
}

TEST(convolutions_take_turns) {
    run_clients(convolve, FEW_CLIENTS);
}

TEST(attentions_take_turns) {
    run_clients(attend, FEW_CLIENTS);
}

TEST(solutions_take_turns) {
    run_clients(solve, FEW_CLIENTS);
}

TEST(more_clients_than_buffers_take_turns) {
    run_clients(multiply, MOST_CLIENTS);
}

int main(int count, char **arguments) {
    if (count > 1 &&
        (strcmp(arguments[1], "serial") != 0 || openblas_get_parallel() != OPENBLAS_SEQUENTIAL)) {
        print_error("Expected a serial build; loaded %s\n", openblas_get_config());
        return 1;
    }
    setenv("OPSMITH_NUM_THREADS", "2", 1); /* for each client, on any machine */
    const struct CMUnitTest tests[] = {
        ACL_TEST(one_products_threads_take_turns),
        ACL_TEST(convolutions_take_turns),
        ACL_TEST(attentions_take_turns),
        ACL_TEST(solutions_take_turns),
        ACL_TEST(more_clients_than_buffers_take_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
