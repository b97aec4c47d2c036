/* Loads, uses and unloads a plug-in three times, and counts the threads before and after each unloading. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int threads(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : -1;
}

int main(int argc, char **argv) {
    for (int round = 0; argc == 2 && round < 3; round++) {
        void *plugin = dlopen(argv[1], RTLD_NOW);
        int (*take_roots)(void) = plugin ? (int (*)(void))dlsym(plugin, "take_roots") : NULL;
        if (!take_roots || take_roots() != 0)
            return 1;
        const int before = threads();
        if (dlclose(plugin) != 0 || dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD))
            return 2;
        for (int wait = 0; wait < 5000 && threads() > 1;
             wait++) /* a joined thread is listed a moment longer */
            usleep(1000);
        printf("%d threads, then %d\n", before, threads());
    }
    return 0;
}
