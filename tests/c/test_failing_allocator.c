/* A call whose allocator fails gives an error, and holds nothing afterwards. */
#include "cases.h"
#include "check/run/runner.h"
#include "sample.h"

typedef struct budget {
    int64_t allowed, asked, held;
} budget;

static void *allocate_within(void *user, size_t bytes) {
    budget *b = user;
    if (b->asked++ >= b->allowed)
        return NULL;
    b->held += (int64_t)bytes;
    return memset(allocate(bytes), 0xa5, bytes);
}

static void release(void *user, void *memory, size_t bytes) {
    ((budget *)user)->held -= (int64_t)bytes;
    free(memory);
}

/* Fails each allocation of every fp32 sample in turn, gradients included. */
TEST(a_failing_allocator_gives_an_error_and_no_leak) {
    chk_target target = chk_cpu_target;
    chk_runner runner = {.target = &target};
    chk_cases cases = sample_of_suite();
    budget b;
    size_t failures = 0;
    target.state = new_context(2);
    assert_ok(osm_context_set_allocator(target.state, allocate_within, release, &b));
    for (size_t i = 0; i < cases.count; i++) {
        const chk_case *c = &cases.items[i];
        chk_result result = {CHK_SKIPPED};
        const osm_tensor *tensor = chk_main_tensor(c);
        for (int64_t allowed = 0; result.verdict == CHK_SKIPPED && tensor && tensor->dtype == OSM_FP32;
             allowed++) {
            b = (budget){allowed};
            chk_run_case(&runner, c, NULL, &result);
            if (b.held != 0 || result.verdict != (b.asked > allowed ? CHK_SKIPPED : CHK_PASSED))
                fail_msg("#%" PRId64 " with %" PRId64 " allocations: %s", c->id, allowed,
                         result.message.text);
            failures += result.verdict == CHK_SKIPPED;
        }
    }
    assert_true(failures * sample_step() > 50);
    osm_context_destroy(target.state);
    chk_close_runner(&runner), chk_free_cases(&cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failing_allocator_gives_an_error_and_no_leak)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
