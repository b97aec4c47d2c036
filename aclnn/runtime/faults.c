#include "runtime/faults.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/registry.h"

static struct sigaction previous;

static void explain(const void *address) {
    const osm_acl_record block = osm_acl_find_in_handler(address);
    if (!block.maker)
        return;
    char line[320];
    const int length = snprintf(
        line, sizeof line, "opsmith: the host touched byte %zu of the %zu from %s at %#zx, %s\n",
        (size_t)((uintptr_t)address - block.start), block.bytes, block.maker, (size_t)block.start,
        block.kind == OSM_ACL_HOST_MEMORY
            ? "which a queued aclrtMemcpyAsync or aclrtMemsetAsync has yet to use; wait for its stream first"
            : "which is device memory; copy it with aclrtMemcpy");
    const ssize_t written = write(STDERR_FILENO, line, (size_t)length);
    (void)written;
}

/* Every signal, ours or not, then goes where it would have gone. */
static void on_fault(int number, siginfo_t *info, void *context) {
    const bool was_sent = info->si_code <= 0;
    if (!was_sent)
        explain(info->si_addr);
    if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN ||
        (unsigned)previous.sa_flags & SA_RESETHAND) {
        sigaction(number, &previous, NULL); /* and the instruction faults again */
        if (was_sent)
            raise(number);
    } else if (previous.sa_flags & SA_SIGINFO) {
        previous.sa_sigaction(number, info, context);
    } else {
        previous.sa_handler(number);
    }
}

static void install(void) {
    sigaction(SIGSEGV, NULL, &previous);
    const struct sigaction action = {.sa_sigaction = on_fault,
                                     .sa_mask = previous.sa_mask,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | (previous.sa_flags & SA_NODEFER)};
    sigaction(SIGSEGV, &action, NULL);
}

void osm_acl_watch_faults(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}
