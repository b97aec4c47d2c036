/* The built-in suite, for a machine that has no json-c. */
#include "check/suite/suite.h"

#include "check/run/runner.h"
#include "tests/c/support.h"

int main(void) {
    chk_cases cases = {0};
    chk_runner runner = {.target = &chk_cpu_target};
    size_t passed = 0, ran = 0;
    chk_build_suite(&cases);
    for (size_t i = 0; i < cases.count; i++) {
        if (!is_sampled(i))
            continue;
        ran++;
        chk_result result;
        chk_run_case(&runner, &cases.items[i], NULL, &result);
        passed += result.verdict == CHK_PASSED;
        if (result.verdict != CHK_PASSED)
            printf("#%zu %s: %s\n", i, cases.items[i].op_name, result.message.text);
    }
    printf("%s: %zu of %zu cases passed\n", osm_isa_name(osm_context_isa(NULL)), passed, ran);
    return passed > 0 && passed == ran ? 0 : 1;
}
