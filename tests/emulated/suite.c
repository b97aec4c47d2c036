/* The built-in suite, for a machine that has no json-c. The argument names the ISA that it must run on. */
#include "check/run/runner.h"
#include "tests/c/sample.h"

int main(int argc, char **argv) {
    const char *isa = osm_isa_name(osm_context_isa(NULL));
    if (argc != 2 || strcmp(argv[1], isa) != 0) {
        printf("the best ISA here is %s, which the argument must name\n", isa);
        return 1;
    }
    const chk_cases cases = sample_of_suite();
    chk_runner runner = {.target = &chk_cpu_target};
    size_t passed = 0;
    for (size_t i = 0; i < cases.count; i++) {
        chk_result result;
        chk_run_case(&runner, &cases.items[i], NULL, &result);
        passed += result.verdict == CHK_PASSED;
        if (result.verdict != CHK_PASSED)
            printf("#%" PRId64 " %s: %s\n", cases.items[i].id, cases.items[i].op_name, result.message.text);
    }
    printf("%s: %zu of %zu cases passed\n", isa, passed, cases.count);
    return passed == cases.count ? 0 : 1;
}
