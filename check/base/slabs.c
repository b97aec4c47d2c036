#include "check/base/slabs.h"

#include <pthread.h>
#include <stdatomic.h>

#include "opsmith/context.h"

typedef struct team {
    chk_slab_fn *run;
    void *job;
    int64_t total, claim;
    _Atomic int64_t next;
    atomic_int workers;
} team;

static void *work(void *team_pointer) {
    team *t = team_pointer;
    const int worker = atomic_fetch_add(&t->workers, 1);
    for (int64_t first; (first = atomic_fetch_add(&t->next, t->claim)) < t->total;)
        for (int64_t begin = first; begin < chk_min(first + t->claim, t->total); begin += CHK_SLAB)
            t->run(t->job, begin, chk_min(CHK_SLAB, t->total - begin), worker);
    return NULL;
}

void chk_for_each_slab(int64_t total, chk_slab_fn *run, void *job) {
    const int64_t slabs = total / CHK_SLAB;
    const int64_t wanted = chk_min(chk_min(osm_context_threads(NULL), CHK_MAX_WORKERS), slabs);
    /* Long claims keep threads from faulting in the same huge page. */
    team t = {
        .run = run, .job = job, .total = total, .claim = CHK_SLAB * chk_max(1, chk_min(64, slabs / 64))};
    pthread_t helpers[CHK_MAX_WORKERS];
    int started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, &t) == 0)
        started++;
    work(&t);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
