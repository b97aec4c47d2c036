/* Working blocks lie on the caller's stack, of which docs/c-api.md promises to need only 128 KiB. */
#include "cases.h"
#include "check/run/runner.h"
#include "check/suite/suite.h"

typedef struct errand {
    chk_call *call;
    const chk_gradient_call *gradient;
    chk_text *refusal;
    osm_status status;
} errand;

static void *run_errand(void *errand_pointer) {
    errand *e = errand_pointer;
    e->status = e->gradient ? chk_cpu_target.backward(&chk_cpu_target, e->call, e->gradient, e->refusal)
                            : chk_cpu_target.call(&chk_cpu_target, e->call, e->refusal);
    return NULL;
}

static osm_status on_small_stack(errand e) {
    run_on_small_stack(run_errand, &e);
    return e.status;
}

static osm_status forward(const chk_target *target, chk_call *call, chk_text *refusal) {
    (void)target;
    return on_small_stack((errand){call, NULL, refusal});
}

static osm_status backward(const chk_target *target, const chk_call *call, const chk_gradient_call *gradient,
                           chk_text *refusal) {
    (void)target;
    chk_call own = *call;
    return on_small_stack((errand){&own, gradient, refusal});
}

TEST(the_suite_passes_on_a_small_stack) {
#ifdef __SANITIZE_ADDRESS__
    skip_test(__func__, "frames are larger under AddressSanitizer");
#endif
    chk_target target = chk_cpu_target;
    chk_runner runner = {.target = &target};
    chk_cases cases = {0};
    target.call = forward;
    target.backward = backward;
    chk_build_suite(&cases);
    assert_true(cases.count > 0);
    for (size_t i = 0; i < cases.count; i++) {
        chk_result result;
        chk_run_case(&runner, &cases.items[i], NULL, &result);
        if (result.verdict != CHK_PASSED)
            fail_msg("#%" PRId64 ": %s", cases.items[i].id, result.message.text);
    }
    chk_close_runner(&runner), chk_free_cases(&cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_suite_passes_on_a_small_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
