#include "check/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static FILE *open_in(const char *folder, const char *name) {
    char *path = chk_format("%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    free(path);
    return file;
}

/* The number after `key` at the start of a line, or `otherwise`. */
static double read_number(const char *folder, const char *name, const char *key, double otherwise) {
    FILE *file = open_in(folder, name);
    double number = otherwise;
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end = NULL;
        const double value = strtod(line + strlen(key), &end);
        number = end == line + strlen(key) ? otherwise : value;
        break;
    }
    if (file)
        fclose(file);
    return number;
}

typedef struct cgroup_files {
    const char *mount, *limit, *usage, *active_cache, *inactive_cache;
} cgroup_files;

/* Usage includes the page cache, which gives way. A container sees its own group at the mount's top, under no
 * name, so every level up to there is tried. */
static double left_in_cgroup(const char *root, const cgroup_files *files, char *group) {
    double least = INFINITY;
    for (char *cut = group + strcspn(group, "\n"); cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        char *folder = chk_format("%s%s%s", root, files->mount, group);
        const double limit = read_number(folder, files->limit, "", INFINITY);
        if (limit < 0x1p62)
            least = fmin(least, limit - read_number(folder, files->usage, "", 0) +
                                    read_number(folder, "memory.stat", files->active_cache, 0) +
                                    read_number(folder, "memory.stat", files->inactive_cache, 0));
        free(folder);
    }
    return least;
}

double chk_available_memory(const char *root) {
    static const cgroup_files v1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                    "total_active_file ", "total_inactive_file "};
    static const cgroup_files v2 = {"/sys/fs/cgroup", "memory.max", "memory.current", "active_file ",
                                    "inactive_file "};
    double least = 1024 * read_number(root, "proc/meminfo", "MemAvailable:", INFINITY);
    FILE *groups = open_in(root, "proc/self/cgroup");
    for (char line[4096]; groups && fgets(line, sizeof line, groups);) {
        char *named = strstr(line, ":memory:");
        if (named)
            least = fmin(least, left_in_cgroup(root, &v1, named + strlen(":memory:")));
        else if (strncmp(line, "0::", 3) == 0)
            least = fmin(least, left_in_cgroup(root, &v2, line + 3));
    }
    if (groups)
        fclose(groups);
    return fmax(least, 0);
}

enum {
    STACK_BYTES = 1 << 20
};

__attribute__((noinline)) static char touch_stack(void) {
    volatile char deep[STACK_BYTES];
    deep[0] = 0;
    return deep[0];
}

void chk_reserve_stack(void) {
    static _Thread_local bool is_reserved;
    struct rlimit most;
    if (is_reserved)
        return;
    /* Only the first thread's stack grows on demand. */
    if (syscall(SYS_gettid) == getpid() && getrlimit(RLIMIT_STACK, &most) == 0 &&
        most.rlim_cur >= 4 * STACK_BYTES) {
        void *room = mmap(NULL, STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        munmap(chk_allocated(room == MAP_FAILED ? NULL : room), STACK_BYTES);
        touch_stack();
    }
    is_reserved = true;
}

static bool map(chk_arena *arena, size_t bytes) {
    void *base =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return false;
    madvise(base, bytes, MADV_HUGEPAGE);
    *arena = (chk_arena){base, bytes, 0};
    return true;
}

bool chk_arena_reserve(chk_arena *arena, size_t bytes) {
    /* Address space is free unless a ulimit says otherwise, and with plenty the pages never have to move. */
    const size_t plenty = (size_t)64 << 30;
    if (bytes <= arena->mapped)
        return true;
    chk_arena_release(arena);
    return (bytes < plenty && map(arena, plenty)) || map(arena, bytes);
}

void chk_arena_release(chk_arena *arena) {
    if (arena->base)
        munmap(arena->base, arena->mapped);
    *arena = (chk_arena){0};
}
