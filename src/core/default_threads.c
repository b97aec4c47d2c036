#include "core/default_threads.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/common.h"
#include "opsmith/context.h"

/* Where a version of cgroups keeps the microseconds that a group may run, and those of the period. */
typedef struct quota_files {
    const char *mount, *quota, *period;
} quota_files;

/* The number in a file's first word, or in its last. It is 0 if the file is missing, or the word is "max". */
static long read_number(const char *root, const char *mount, const char *group, const char *name, bool last) {
    char text[PATH_MAX];
    const int length = snprintf(text, sizeof text, "%s%s%s/%s", root, mount, group, name);
    FILE *file = length < (int)sizeof text ? fopen(text, "re") : NULL;
    if (!file)
        return 0;
    const bool is_read = fgets(text, sizeof text, file) != NULL;
    fclose(file);
    const char *space = last ? strrchr(text, ' ') : NULL;
    return is_read ? strtol(space ? space : text, NULL, 10) : 0;
}

/* Tries every level, cutting `group` as it goes. That also serves a container that is told the host's name
 * for its group, and has the group itself at the mount's top. */
static long quota_along(const char *root, const quota_files *files, char *group) {
    long least = LONG_MAX;
    for (char *cut = group + strcspn(group, "\n"); cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        const long quota = read_number(root, files->mount, group, files->quota, false);
        const long period = quota > 0 ? read_number(root, files->mount, group, files->period, true) : 0;
        if (period > 0)
            least = osm_min(least, (quota - 1) / period + 1);
    }
    return least;
}

long osm_cpu_quota(const char *root) {
    static const quota_files v1 = {"/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"};
    static const quota_files v2 = {"/sys/fs/cgroup", "cpu.max", "cpu.max"};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return LONG_MAX;
    long least = LONG_MAX;
    /* A line is NUMBER:CONTROLLER,...:GROUP, and v2's names no controller. */
    while (fgets(line, sizeof line, groups)) {
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        for (const char *name; group && (name = strsep(&controllers, ","));)
            if (!*name || strcmp(name, "cpu") == 0)
                least = osm_min(least, quota_along(root, *name ? &v1 : &v2, group));
    }
    fclose(groups);
    return least;
}

static long allowed_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : sysconf(_SC_NPROCESSORS_ONLN);
}

/* The number that a variable starts with, or 0. OpenMP's may go on with those of nested levels: "4,2". */
static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

int osm_default_threads(void) {
    long threads = setting("OPSMITH_NUM_THREADS");
    if (threads < 1)
        threads = setting("OMP_NUM_THREADS");
    if (threads < 1)
        threads = osm_min(allowed_cpus(), osm_cpu_quota(""));
    return (int)osm_max(1, osm_min(threads, OSM_MAX_THREADS));
}
