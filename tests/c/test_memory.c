#include <ftw.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "cases.h"
#include "check/run/runner.h"

static char root[] = "/tmp/opsmith-test-XXXXXX";

static void write_file(const char *name, const char *text) {
    char *path = chk_format("%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

TEST(the_tightest_limit_counts) {
    assert_non_null(mkdtemp(root));
    write_file("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    8000 kB\n");
    assert_true(chk_available_memory(root) == 8192000);

    write_file("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/outer/inner\n");
    write_file("sys/fs/cgroup/outer/inner/memory.max", "max\n");
    write_file("sys/fs/cgroup/outer/memory.max", "5000000\n");
    write_file("sys/fs/cgroup/outer/memory.current", "3000000\n");
    write_file("sys/fs/cgroup/outer/memory.stat", "anon 2000000\ninactive_file 700000\nactive_file 300000\n");
    assert_true(chk_available_memory(root) == 3000000);

    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
    write_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "500000\n");
    assert_true(chk_available_memory(root) == 1500000);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH), 0);
}

static double pretend_memory(void) {
    return 100 << 20;
}

static chk_result run_selection(chk_runner *runner, const char *density) {
    char *text = chk_format("[{'name': 'masked_select', 'inputs': [{'dtype': 'fp64', 'shape': [1]},"
                            " {'dtype': 'bool', 'shape': [16777216], 'opsmith': {'density': %s}}]}]",
                            density);
    chk_cases cases = read_cases(text);
    chk_result result;
    *runner = (chk_runner){.target = &chk_cpu_target, .available_memory = pretend_memory};
    assert_true(chk_run_case(runner, &cases.items[0], NULL, &result));
    chk_free_cases(&cases), free(text);
    return result;
}

TEST(a_case_too_large_is_skipped_before_anything_is_mapped) {
    chk_runner runner;
    const chk_result result = run_selection(&runner, "1");
    assert_int_equal(result.verdict, CHK_SKIPPED);
    assert_contains(result.message.text, "needs 146.6 MiB of memory, and 100.0 MiB is available");
    assert_null(runner.arena.base);
}

TEST(unused_capacity_is_neither_counted_nor_touched) {
    chk_runner runner;
    assert_int_equal(run_selection(&runner, "0.25").verdict, CHK_PASSED);
    static unsigned char resident[(64 << 20) / 4096];
    assert_int_equal(mincore(runner.arena.base + (64 << 20), 64 << 20, resident), 0);
    for (size_t page = 0; page < sizeof resident; page++)
        assert_int_equal(resident[page] & 1, 0);
    chk_close_runner(&runner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_limit_counts),
        cmocka_unit_test(a_case_too_large_is_skipped_before_anything_is_mapped),
        cmocka_unit_test(unused_capacity_is_neither_counted_nor_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
