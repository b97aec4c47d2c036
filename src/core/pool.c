#include "core/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "core/common.h"

/* Waking a thread takes about this long, so a thread that expects work this soon stays awake. */
enum {
    SPIN_NANOSECONDS = 100000
};

/* One call's tasks. It lives on the caller's stack, and is queued while some are unclaimed. */
typedef struct batch {
    osm_task_fn *task;
    void *job;
    size_t count, claimed;
    atomic_size_t unfinished;
    struct batch *next;
} batch;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t work_queued, batch_finished;
    batch *queue;
    atomic_size_t idle;  /* 1 while the queue is empty; read without the lock */
    atomic_size_t calls; /* in progress */
    size_t threads;
    pthread_t handles[OSM_MAX_THREADS];
    bool survives_fork, is_closed;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .work_queued = PTHREAD_COND_INITIALIZER,
          .batch_finished = PTHREAD_COND_INITIALIZER,
          .idle = 1};

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

/* Waits a short while for `value` to become 0, and tells whether it did. */
static bool spin_until_zero(atomic_size_t *value) {
    const int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    while (atomic_load(value) != 0) {
        if (nanoseconds() > deadline)
            return false;
        relax();
    }
    return true;
}

/* The lock is held for moments only, and sleeping on it would cost more than a small job. */
static void lock_pool(void) {
    for (int attempt = 0; attempt < 100; attempt++) {
        if (pthread_mutex_trylock(&pool.lock) == 0)
            return;
        relax();
    }
    pthread_mutex_lock(&pool.lock);
}

static void unlock_pool(void) {
    pthread_mutex_unlock(&pool.lock);
}

/* Runs the next task of a queued batch. The lock is held before and after. */
static void run_next_task(batch *b) {
    const size_t index = b->claimed++;
    if (b->claimed == b->count) {
        batch **link = &pool.queue;
        while (*link != b)
            link = &(*link)->next;
        *link = b->next;
        atomic_store(&pool.idle, pool.queue == NULL);
    }
    unlock_pool();
    b->task(b->job, index);
    const bool last = atomic_fetch_sub(&b->unfinished, 1) == 1; /* b may be gone after this */
    lock_pool();
    if (last)
        pthread_cond_broadcast(&pool.batch_finished);
}

static void *serve(void *unused) {
    (void)unused;
    lock_pool();
    while (!pool.is_closed) {
        while (pool.queue)
            run_next_task(pool.queue);
        unlock_pool();
        const bool saw_work = spin_until_zero(&pool.idle);
        lock_pool();
        if (!saw_work && !pool.queue && !pool.is_closed)
            pthread_cond_wait(&pool.work_queued, &pool.lock);
    }
    unlock_pool();
    return NULL;
}

static void forget_threads(void) {
    pthread_cond_init(&pool.work_queued, NULL);
    pthread_cond_init(&pool.batch_finished, NULL);
    pool.queue = NULL;
    atomic_store(&pool.idle, 1);
    atomic_store(&pool.calls, 0);
    pool.threads = 0;
    unlock_pool();
}

static void prepare_for_forks(void) {
    pool.survives_fork = pthread_atfork(lock_pool, unlock_pool, forget_threads) == 0;
}

/* New threads block every signal, so that the program's handlers run on its own threads. */
static void grow_to(size_t threads) {
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    while (pool.threads < threads && pthread_create(&pool.handles[pool.threads], NULL, serve, NULL) == 0)
        pthread_setname_np(pool.handles[pool.threads++], "opsmith");
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

/* dlclose unmaps the threads' code, so they must end first. Later calls run on their callers alone. A call in
 * progress means that the process is exiting instead, perhaps from a signal handler that holds the lock. */
__attribute__((destructor)) static void close_pool(void) {
    if (atomic_load(&pool.calls) != 0)
        return;
    lock_pool();
    pool.is_closed = true;
    const size_t threads = pool.threads;
    pthread_cond_broadcast(&pool.work_queued);
    unlock_pool();
    for (size_t i = 0; i < threads; i++)
        pthread_join(pool.handles[i], NULL);
}

void osm_pool_run(size_t count, osm_task_fn *task, void *job) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);

    batch b = {.task = task, .job = job, .count = count, .unfinished = count};
    atomic_fetch_add(&pool.calls, 1);
    lock_pool();
    if (pool.survives_fork && !pool.is_closed && pool.threads + 1 < count)
        grow_to(count - 1);
    b.next = pool.queue;
    pool.queue = &b;
    atomic_store(&pool.idle, 0);
    for (size_t helper = 1; helper < count; helper++)
        pthread_cond_signal(&pool.work_queued);
    while (b.claimed < b.count)
        run_next_task(&b);
    unlock_pool();

    if (!spin_until_zero(&b.unfinished)) {
        lock_pool();
        while (atomic_load(&b.unfinished) != 0)
            pthread_cond_wait(&pool.batch_finished, &pool.lock);
        unlock_pool();
    }
    atomic_fetch_sub(&pool.calls, 1);
}
