/* An embedder's parallel-for, allocator and floating-point mode. */
#include <fenv.h>

#include "core/fpmode.h"
#include "unit.h"
#include "workload.h"

typedef struct loops {
    size_t calls, most_tasks;
    workload *scribbled;
} loops;

static void run_backwards(void *user, size_t count, osm_task_fn *task, void *job) {
    loops *seen = user;
    seen->calls++;
    seen->most_tasks = count > seen->most_tasks ? count : seen->most_tasks;
    while (count-- > 0)
        task(job, count);
    if (seen->scribbled)
        memset(seen->scribbled->flags, 1, ELEMENTS);
}

TEST(work_goes_through_the_embedders_parallel_for) {
    osm_context *context = new_context(5);
    workload *w = new_workload(false);
    loops seen = {0};
    assert_ok(osm_context_set_parallel_for(context, run_backwards, &seen));
    assert_true(runs_right(context, w));
    assert_true(seen.calls > 0 && seen.most_tasks == 5);
    seen.calls = 0;
    assert_ok(osm_context_set_threads(context, 1));
    assert_true(runs_right(context, w));
    assert_int_equal(seen.calls, 0);
    free_workload(w), osm_context_destroy(context);
}

TEST(a_mask_that_changes_after_counting_cannot_overrun_the_output) {
    osm_context *context = new_context(2);
    workload *w = new_workload(false);
    assert_ok(osm_context_set_parallel_for(context, run_backwards, &(loops){.scribbled = w}));
    assert_true(runs_right(context, w));
    assert_int_equal(w->flags[1], 1);
    free_workload(w), osm_context_destroy(context);
}

typedef struct ledger {
    size_t held, peak;
    int calls, fails_at;
} ledger;

static void *allocate_counted(void *user, size_t bytes) {
    ledger *l = user;
    if (++l->calls == l->fails_at)
        return NULL;
    l->held += bytes;
    l->peak = l->held > l->peak ? l->held : l->peak;
    return memset(allocate(bytes), 0xff, bytes);
}

static void release_counted(void *user, void *memory, size_t bytes) {
    ((ledger *)user)->held -= bytes;
    free(memory);
}

TEST(scratch_comes_from_the_embedder_and_is_bounded) {
    for (int transposed = 0; transposed < 2; transposed++) {
        osm_context *context = new_context(2);
        workload *w = new_workload(transposed);
        ledger l = {0};
        assert_ok(osm_context_set_allocator(context, allocate_counted, release_counted, &l));
        assert_true(runs_right(context, w));
        assert_int_equal(l.held, 0);
        assert_in_range(l.peak, 1, ELEMENTS / 8 + (transposed ? 2 << 20 : 0));
        free_workload(w), osm_context_destroy(context);
    }
}

TEST(every_failing_allocation_is_reported_and_writes_nothing) {
    osm_context *context = new_context(2);
    workload *w = new_workload(true);
    ledger l = {0};
    assert_ok(osm_context_set_allocator(context, allocate_counted, release_counted, &l));
    assert_true(runs_right(context, w));
    assert_true(l.calls >= 3);
    for (int failing = l.calls; failing > 0; failing--) {
        l = (ledger){.fails_at = failing};
        assert_refused(run_workload(context, w), OSM_ERR_NO_MEMORY, "masked_select: no memory for");
        assert_true(l.held == 0 && w->n == UNTOUCHED && holds_first(w, 0));
    }
    l = (ledger){.fails_at = 1};
    const osm_tensor roots = osm_dense(w->results, OSM_FP32, SHAPE(SIDE, SIDE));
    assert_refused(osm_sqrt(context, &w->self, &roots), OSM_ERR_NO_MEMORY, "sqrt: no memory for");
    assert_true(holds_first(w, 0));
    free_workload(w), osm_context_destroy(context);
}

#if defined(__x86_64__)
enum {
    FLUSH_TO_ZERO = 0x8040
};
#else
enum {
    FLUSH_TO_ZERO = 1 << 24
};
#endif

static osm_fpmode enter_odd_mode(void) {
    fesetround(FE_UPWARD);
    osm_fpmode_write(osm_fpmode_read() | FLUSH_TO_ZERO);
    return osm_fpmode_read() | OSM_FPMODE_STATUS_FLAGS;
}

static void run_in_odd_mode(void *user, size_t count, osm_task_fn *task, void *job) {
    const osm_fpmode before = osm_fpmode_read(), odd = enter_odd_mode();
    for (size_t i = 0; i < count; i++)
        task(job, i);
    *(bool *)user = (osm_fpmode_read() | OSM_FPMODE_STATUS_FLAGS) == odd;
    osm_fpmode_write(before);
}

TEST(the_floating_point_mode_is_ignored_and_restored) {
    osm_context *context = new_context(2);
    uint32_t *bits = allocate(sizeof(uint32_t) * ELEMENTS);
    bool task_restored = false;
    assert_ok(osm_context_set_parallel_for(context, run_in_odd_mode, &task_restored));
    for (int64_t n = 2; n <= ELEMENTS; n += ELEMENTS - 2) {
        for (int64_t i = 0; i < n; i++)
            bits[i] = i % 2 == 0 ? 2 : 0x40000000; /* 2^-148, and 2, whose root rounds down */
        const osm_tensor tensor = osm_vector(bits, OSM_FP32, n);
        int64_t positive = 0;
        const osm_tensor count = osm_scalar(&positive, OSM_INT64);
        const osm_fpmode odd = enter_odd_mode();
        const osm_status counted =
            osm_cond_take(context, &tensor, &tensor, "GT", 0, 1e-6, NULL, NULL, &count);
        const osm_status rooted = osm_sqrt(context, &tensor, &tensor);
        const osm_fpmode after = osm_fpmode_read() | OSM_FPMODE_STATUS_FLAGS;
        fesetenv(FE_DFL_ENV);
        osm_fpmode_write(OSM_FPMODE_DEFAULT);
        assert_true(counted == OSM_OK && rooted == OSM_OK && after == odd && positive == n);
        for (int64_t i = 0; i < n; i++)
            assert_int_equal(bits[i], i % 2 == 0 ? 0x1a800000 : 0x3fb504f3);
    }
    assert_true(task_restored);
    free(bits), osm_context_destroy(context);
}

TEST(settings_are_checked) {
    osm_context *context = new_context(3);
    assert_refused(osm_context_set_threads(context, -1), OSM_ERR_ARGUMENT, "threads is -1");
    assert_refused(osm_context_set_threads(NULL, 1), OSM_ERR_ARGUMENT, "context is NULL");
    assert_refused(osm_context_set_allocator(context, allocate_counted, NULL, NULL), OSM_ERR_ARGUMENT,
                   "release is NULL");
    assert_refused(osm_context_set_isa_cap(context, (osm_isa)9), OSM_ERR_ARGUMENT, "cap is 9");
    assert_int_equal(osm_context_threads(context), 3);
    assert_ok(osm_context_set_threads(context, 0));
    assert_int_equal(osm_context_threads(context), osm_context_threads(NULL));
    assert_ok(osm_context_set_isa_cap(context, OSM_ISA_SCALAR));
    assert_int_equal(osm_context_isa(context), OSM_ISA_SCALAR);
    assert_ok(osm_context_set_stream(context, context));
    assert_ptr_equal(osm_context_stream(context), context);
    osm_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_goes_through_the_embedders_parallel_for),
        cmocka_unit_test(a_mask_that_changes_after_counting_cannot_overrun_the_output),
        cmocka_unit_test(scratch_comes_from_the_embedder_and_is_bounded),
        cmocka_unit_test(every_failing_allocation_is_reported_and_writes_nothing),
        cmocka_unit_test(the_floating_point_mode_is_ignored_and_restored),
        cmocka_unit_test(settings_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
