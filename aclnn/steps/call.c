/* A pass through an entry point's steps: its memory, and its failure. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "steps/steps.h"

typedef struct block {
    struct block *earlier;
    max_align_t data[];
} block;

struct osm_acl_call {
    osm_acl_pass *pass;
    block *latest;
    aclnnStatus status;
    jmp_buf end;
};

osm_acl_pass *pass_of(const osm_acl_call *c) {
    return c->pass;
}

static _Noreturn void fail(osm_acl_call *c, aclnnStatus status, const char *message) {
    c->status = OSM_ACL_FAIL(status, c->pass->name, "%s", message);
    longjmp(c->end, 1);
}

void refuse(osm_acl_call *c, const char *format, ...) {
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fail(c, ACLNN_ERR_PARAM_INVALID, message);
}

void check(osm_acl_call *c, osm_status status) {
    if (status != OSM_OK)
        fail(c, status <= OSM_ERR_CAPACITY ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_RUNTIME_ERROR,
             osm_last_error());
}

void *allocate(osm_acl_call *c, size_t bytes) {
    block *made = malloc(sizeof *made + bytes);
    if (!made)
        fail(c, ACLNN_ERR_RUNTIME_ERROR, "no memory for an intermediate result");
    made->earlier = c->latest;
    c->latest = made;
    return made->data;
}

const void *mark_of(const osm_acl_call *c) {
    return c->latest;
}

void release_to(osm_acl_call *c, const void *mark) {
    while (c->latest != mark) {
        block *earlier = c->latest->earlier;
        free(c->latest);
        c->latest = earlier;
    }
}

/* A frame of its own, so that the jump leaves the call's fields as they were last set. */
__attribute__((noinline)) static void attempt(osm_acl_call *c, osm_acl_steps *steps) {
    if (setjmp(c->end) == 0)
        steps(c);
}

aclnnStatus take_steps(osm_acl_steps *steps, osm_acl_pass *pass) {
    osm_acl_call call = {pass};
    attempt(&call, steps);
    release_to(&call, NULL);
    return call.status;
}
