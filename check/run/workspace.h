/* A bound case in memory: inputs generated, outputs poisoned, and a record of where the poison is. */
#ifndef CHK_WORKSPACE_H
#define CHK_WORKSPACE_H

#include "check/base/memory.h"
#include "check/reference/bind.h"

typedef struct chk_workspace {
    chk_binding *binding;
    uint64_t checksums[CHK_MAX_ENTRIES]; /* of each input and its guard zones, before the call */
    uint8_t poison;
    int64_t length;  /* elements of a selection, or else of the domain */
    int64_t *before; /* for a selection: its length ahead of each slab */
} chk_workspace;

typedef struct chk_setting {
    chk_arena *arena;
    double (*available)(void); /* bytes of memory */
    int copies;                /* how many times over the target needs the tensors' memory */
    bool other_poison;         /* the complement of the usual one */
    /* If not 0, moves each floating input by one step of its dtype, in a pattern of directions that the
     * number chooses. Its negative takes the opposite ones. */
    int nudge;
} chk_setting;

/* Points the binding's tensors into the arena, and fills them. If memory is too little, it says what is
 * needed and touches nothing. Data that the operator must refuse, or a selection that exceeds its capacity,
 * make the binding invalid. */
bool chk_open_workspace(chk_workspace *workspace, chk_binding *binding, const chk_setting *setting,
                        chk_text *shortage);
void chk_close_workspace(chk_workspace *workspace);

/* The reference reads the inputs after the call, so it can be trusted only if this holds for each. */
bool chk_input_is_intact(const chk_workspace *workspace, int index);

/* Finds a write to output `index` that hit anything but its part `written`, which may be NULL, and gives its
 * distance in bytes from the output's data pointer. This may undo the writes to those elements. */
bool chk_find_stray_write(const chk_workspace *workspace, int index, const osm_tensor *written,
                          int64_t *offset);

/* The same for an input of an outside case that may be written. */
bool chk_find_stray_change(const chk_workspace *workspace, int index, int64_t *offset);

#endif
