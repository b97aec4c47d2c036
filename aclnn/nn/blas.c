/* OpenBLAS gives each caller a work buffer from a fixed table. A build without threads may have no lock on
 * that table, so that two callers share a buffer and both get wrong results. A build with threads has room
 * for MAX_THREADS callers beside its own threads, and may crash with more. The loader chooses the build. */
#include "nn/blas.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static unsigned most_callers;
static sem_t turns;

/* Also in a forked child, which lacks the threads that would give theirs back. */
static void free_all_turns(void) {
    sem_init(&turns, 0, most_callers);
}

static void count_turns(void) {
    static const char key[] = "MAX_THREADS="; /* a build without threads says SINGLE_THREADED instead */
    const char *found = strstr(openblas_get_config(), key);
    const long threads = found ? strtol(found + strlen(key), NULL, 10) : 1;
    most_callers = threads > 1 ? (unsigned)threads : 1;
    free_all_turns();
    pthread_atfork(NULL, NULL, free_all_turns);
}

void enter_blas(void) {
    pthread_once(&once, count_turns);
    while (sem_wait(&turns) != 0 && errno == EINTR)
        continue;
}

void leave_blas(void) {
    sem_post(&turns);
}
