/* The pool: concurrent callers, forks, and a system that gives no threads. Also run under ThreadSanitizer. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"
#include "workload.h"

static atomic_bool refuses_threads, stop;
static atomic_int threads_asked_for;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's and the sanitizer's names */
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                          void *argument);
const char *__tsan_default_options(void);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                          void *argument) {
    threads_asked_for++;
    return refuses_threads ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

__attribute__((visibility("default"))) const char *__tsan_default_options(void) {
    return "halt_on_error=1";
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(the_caller_does_the_work_if_no_thread_can_start) {
    osm_context *context = new_context(4);
    workload *w = new_workload(false);
    refuses_threads = true;
    assert_true(runs_right(context, w));
    refuses_threads = false;
    assert_true(threads_asked_for > 0);
    free_workload(w), osm_context_destroy(context);
}

typedef struct caller {
    pthread_t thread;
    osm_context *context;
    int number, rounds;
    bool right;
} caller;

static void *call_repeatedly(void *caller_pointer) {
    caller *self = caller_pointer;
    workload *w = new_workload(self->number % 2 != 0);
    char own_error[32];
    snprintf(own_error, sizeof own_error, "dim is %d;", 100 + self->number);
    self->right = true;
    for (int round = 0; round < self->rounds && !stop; round++) {
        osm_tensor view;
        self->right &= osm_select(self->context, &w->self, 100 + self->number, 0, &view) == OSM_ERR_INDEX;
        self->right &= osm_context_set_threads(self->context, 2 + round % 3) == OSM_OK;
        self->right &= runs_right(self->context, w) && strstr(osm_last_error(), own_error) != NULL;
    }
    free_workload(w);
    return NULL;
}

TEST(concurrent_callers_share_a_context_and_keep_their_own_errors) {
    osm_context *context = new_context(3);
    caller callers[4];
    const int threads_before = threads_asked_for;
    for (int i = 0; i < 4; i++) {
        callers[i] = (caller){.context = context, .number = i, .rounds = 8};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, call_repeatedly, &callers[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(callers[i].thread, NULL);
        assert_true(callers[i].right);
    }
    assert_true(threads_asked_for > threads_before + 4); /* the pool's, beside the callers */
    osm_context_destroy(context);
}

TEST(a_child_forked_while_the_pool_is_busy_gets_threads_of_its_own) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    skip_test(__func__, "a sanitizer cannot start threads reliably in such a child");
#endif
    osm_context *context = new_context(3);
    workload *w = new_workload(false);
    caller busy = {.context = context, .rounds = INT32_MAX};
    assert_true(runs_right(context, w));
    assert_int_equal(pthread_create(&busy.thread, NULL, call_repeatedly, &busy), 0);
    for (int round = 0; round < 20; round++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            threads_asked_for = 0;
            _exit(runs_right(context, w) && threads_asked_for > 0 ? 0 : 1);
        }
        int status = -1;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
    stop = true;
    pthread_join(busy.thread, NULL);
    assert_true(busy.right);
    free_workload(w), osm_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caller_does_the_work_if_no_thread_can_start),
        cmocka_unit_test(concurrent_callers_share_a_context_and_keep_their_own_errors),
        cmocka_unit_test(a_child_forked_while_the_pool_is_busy_gets_threads_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
