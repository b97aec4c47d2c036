/* One side of a comparison in Python: a process that makes calls on tensors in shared memory.
 *
 * A request is a file in memory: the tensors with their guard zones, and then a line with each storage's
 * place and the case as ATK writes it. The server appends its answer in the same form. _host/wire.py is the
 * other end. */
#ifndef CHK_SERVER_H
#define CHK_SERVER_H

#include "check/python/host.h"
#include "check/reference/bind.h"

typedef struct chk_server {
    int socket;
    bool is_open, is_target;
} chk_server;

/* Waits until it has loaded the user's files. */
bool chk_open_server(chk_server *server, const chk_host *host, bool is_target, chk_text *problem);
void chk_close_server(chk_server *server);

typedef enum chk_reply {
    CHK_ANSWERED,
    CHK_RAISED,     /* an exception that refuses the call */
    CHK_BROKE,      /* any other, or it returned what is no result */
    CHK_OVERRAN,    /* a tensor that it made */
    CHK_CANNOT,     /* make such a call */
    CHK_LACKS_ROOM, /* for lack of memory */
    CHK_DIED,
    CHK_REPLIES
} chk_reply;

/* As a target's status. */
osm_status chk_status_of(chk_reply reply);

/* Zero it to start, and free it. */
typedef struct chk_answer {
    chk_reply reply;
    chk_text message;
    double seconds;
    chk_cases listing; /* one case, whose arguments are what came back */
    osm_tensor tensors[CHK_MAX_ENTRIES];
    const char *names[CHK_MAX_ENTRIES];
    int count;
    char *memory;
    size_t bytes;
    size_t places[CHK_MAX_ENTRIES]; /* of the copies of the inputs' live regions */
} chk_answer;

/* `places` are those of the case's tensors, in the order of chk_next_tensor. The server works on copies. If
 * it is the target's and dies, this process ends in the same way. */
void chk_ask(chk_server *server, const char *task, const chk_case *c, uint64_t seed, const chk_place *places,
             uint8_t poison, chk_answer *answer);

/* Whether the server changed its copy of that place. */
bool chk_was_changed(const chk_answer *answer, int index, const chk_place *place);

/* Copies that change to the original. */
void chk_take_change(const chk_answer *answer, int index, const chk_place *place);

void chk_free_answer(chk_answer *answer);

#endif
