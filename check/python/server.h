/* One side of a comparison in Python: a process that makes calls on tensors in shared memory.
 *
 * A request is a file in memory: the tensors with their guard zones, and then a line with each storage's
 * place and the case as ATK writes it, up to a NUL. The server appends its answer in the same form, with
 * `aliases` before the places. _host/wire.py is the other end. */
#ifndef CHK_SERVER_H
#define CHK_SERVER_H

#include "check/python/host.h"
#include "check/reference/bind.h"

struct chk_answer;

typedef struct chk_server {
    /* See chk_ask. A side that lives in this process has its own, and uses only `state` of what follows. */
    void (*ask)(struct chk_server *server, const char *task, const chk_case *c, uint64_t seed,
                const chk_place *places, uint8_t poison, struct chk_answer *answer);
    void *state;
    int socket;
    int file; /* a target's keeps one for all its requests, so that tensors keep their addresses; or -1 */
    bool is_open, is_target;
} chk_server;

typedef enum chk_side {
    CHK_REFERENCE_SIDE,
    CHK_TARGET_SIDE,
    CHK_SECOND_SIDE
} chk_side;

/* Waits until it has loaded the user's files. */
bool chk_open_server(chk_server *server, const chk_host *host, chk_side side, chk_text *problem);
void chk_close_server(chk_server *server);

typedef enum chk_reply {
    CHK_ANSWERED,
    CHK_RAISED,     /* an exception that refuses the call */
    CHK_BROKE,      /* any other, or it returned what is no result */
    CHK_OVERRAN,    /* a tensor that it made */
    CHK_CANNOT,     /* make such a call */
    CHK_LACKS_ROOM, /* for lack of memory */
    CHK_DIED,
    CHK_DECLINED, /* with NotImplementedError */
    CHK_REPLIES
} chk_reply;

/* Zero it to start, and free it. */
typedef struct chk_answer {
    chk_reply reply;
    chk_text message;
    double seconds;
    chk_cases listing; /* one case, whose arguments are what came back */
    osm_tensor tensors[CHK_MAX_ENTRIES];
    const char *names[CHK_MAX_ENTRIES];
    int count;
    osm_tensor incoming; /* from a reference that took gradients: what its first floating result was given */
    uint64_t aliases;    /* a bit for each tensor that shared an input's memory */
    char *memory;
    size_t bytes;
    size_t places[CHK_MAX_ENTRIES]; /* of the copies of the inputs' live regions */
} chk_answer;

/* `places` are those of the case's tensors, in the order of chk_next_tensor, and two with one address are one
 * tensor. The server works on copies. If it is the target's and dies, this process ends in the same way. A
 * target's answer lasts until its next. */
static inline void chk_ask(chk_server *server, const char *task, const chk_case *c, uint64_t seed,
                           const chk_place *places, uint8_t poison, chk_answer *answer) {
    server->ask(server, task, c, seed, places, poison, answer);
}

/* Tells a target's call how it ended, and returns that as a status. */
osm_status chk_take_reply(const chk_answer *answer, chk_call *call);

/* Whether the server changed its copy of that place. */
bool chk_was_changed(const chk_answer *answer, int index, const chk_place *place);

/* Copies that change to the original. */
void chk_take_change(const chk_answer *answer, int index, const chk_place *place);

void chk_free_answer(chk_answer *answer);

#endif
