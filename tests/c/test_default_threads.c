#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/common.h"
#include "core/default_threads.h"
#include "unit.h"

#define TEMPLATE "/tmp/opsmith-test-XXXXXX"
#define CGROUP "sys/fs/cgroup/"

static char root[sizeof TEMPLATE];

static int make_root(void **state) {
    (void)state;
    memcpy(root, TEMPLATE, sizeof root);
    return !mkdtemp(root);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH);
}

static long quota_after_writing(const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return osm_cpu_quota(root);
}

TEST(the_tightest_v2_quota_on_the_path_counts_rounded_up) {
    assert_int_equal(quota_after_writing("proc/self/cgroup", "0::/pods/a:b/job\n"), LONG_MAX);
    assert_int_equal(quota_after_writing(CGROUP "pods/a:b/job/cpu.max", "max 100000\n"), LONG_MAX);
    assert_int_equal(quota_after_writing(CGROUP "pods/other/cpu.max", "100000 100000\n"), LONG_MAX);
    assert_int_equal(quota_after_writing(CGROUP "pods/cpu.max", "400000 100000\n"), 4);
    assert_int_equal(quota_after_writing(CGROUP "pods/a:b/job/cpu.max", "800000 100000\n"), 4);
    assert_int_equal(quota_after_writing(CGROUP "pods/a:b/cpu.max", "100001 50000\n"), 3);
    assert_int_equal(quota_after_writing(CGROUP "pods/a:b/job/cpu.max", "1000 100000\n"), 1);
}

TEST(a_v1_quota_is_the_cpu_controllers) {
    quota_after_writing("proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/job\n1:name=cpu:/other\n0::/\n");
    quota_after_writing(CGROUP "cpu/other/cpu.cfs_period_us", "100000\n");
    quota_after_writing(CGROUP "cpu/other/cpu.cfs_quota_us", "100000\n");
    quota_after_writing(CGROUP "cpu/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota_after_writing(CGROUP "cpu/job/cpu.cfs_quota_us", "-1\n"), LONG_MAX);
    assert_int_equal(quota_after_writing(CGROUP "cpu/job/cpu.cfs_quota_us", "250000\n"), 3);
}

TEST(a_container_has_its_group_at_the_top) {
    quota_after_writing(CGROUP "cpu.max", "600000 100000\n");
    assert_int_equal(quota_after_writing("proc/self/cgroup", "0::/\n"), 6);
    quota_after_writing(CGROUP "cpu/cpu.cfs_period_us", "100000\n");
    quota_after_writing(CGROUP "cpu/cpu.cfs_quota_us", "700000\n");
    assert_int_equal(quota_after_writing("proc/self/cgroup", "3:cpu,cpuacct:/docker/0123abcd\n"), 7);
}

TEST(what_cannot_be_read_is_no_quota) {
    assert_int_equal(osm_cpu_quota(root), LONG_MAX);
    assert_int_equal(quota_after_writing("proc/self/cgroup", "\njunk\n1:cpu\n0::/"), LONG_MAX);
    const char *const texts[] = {"", "junk\n", "100000 0\n", "0 100000\n", "100000 junk\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_int_equal(quota_after_writing(CGROUP "cpu.max", texts[i]), LONG_MAX);
}

static int threads_with(const char *ours, const char *openmps) {
    assert_int_equal(setenv("OPSMITH_NUM_THREADS", ours, 1) | setenv("OMP_NUM_THREADS", openmps, 1), 0);
    return osm_default_threads();
}

TEST(the_variables_come_before_the_cpus) {
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all) | sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(threads_with("3", "5"), 3);
    assert_int_equal(threads_with("", "5"), 5);
    assert_int_equal(threads_with("0", "4,2"), 4);
    assert_int_equal(threads_with("junk", " 4 "), 4);
    assert_int_equal(threads_with("", "99999999999999999999"), OSM_MAX_THREADS);
    const char *const ignored[] = {"", "junk", "0", "-4", ",4"};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        assert_int_equal(threads_with("", ignored[i]), 1);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(threads_with("", ""),
                     osm_min(osm_min(CPU_COUNT(&all), osm_cpu_quota("")), OSM_MAX_THREADS));
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(the_tightest_v2_quota_on_the_path_counts_rounded_up),
        IN_A_FOLDER(a_v1_quota_is_the_cpu_controllers),
        IN_A_FOLDER(a_container_has_its_group_at_the_top),
        IN_A_FOLDER(what_cannot_be_read_is_no_quota),
        cmocka_unit_test(the_variables_come_before_the_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
