/* Making and trying one variant of a case, for harden.c and the files that hold its kinds of variant. */
#ifndef CHK_VARIANT_H
#define CHK_VARIANT_H

#include "check/run/runner.h"

/* What became of the variants that did not fail. */
typedef struct chk_variant_counts {
    size_t passed, omitted[CHK_OMISSIONS];
} chk_variant_counts;

typedef struct chk_finding {
    chk_variant_counts variants;
    chk_text variant; /* what was tried, or "" */
    chk_case c;       /* the pinned case that failed; zeroed if none did */
} chk_finding;

typedef struct chk_hardening {
    const chk_trier *trier;
    chk_case base, variant;
    chk_binding binding; /* of the base */
    chk_result *result;
    chk_finding *finding;
    bool done, stopped;
    chk_result latest; /* of the variant that was tried last */
} chk_hardening;

/* What a variant changes, which decides the refusals that leave it out instead of failing it. */
typedef enum chk_change {
    CHK_SAME_CALL,    /* none: the target has accepted this call before */
    CHK_OTHER_CALL,   /* a status, or NotImplementedError */
    CHK_OTHER_LAYOUT, /* those, and any other exception */
    CHK_LARGER_CALL   /* as another call, and a lack of memory too */
} chk_change;

/* Starts a variant as a copy of the base, and returns its argument at `position`. */
chk_arg *chk_vary(chk_hardening *h, int position);

/* Runs it and frees it, unless a variant has failed already. True if it passed. */
bool chk_try_variant(chk_hardening *h, chk_change change, const char *operand, const char *what);

/* Of a long list, the first two tensors and the last stand for all. */
bool chk_is_varied(const chk_call *call, int index);

/* vary_data.c */
void chk_try_input_data(chk_hardening *h, int index);
void chk_try_small_values(chk_hardening *h);
void chk_try_new_values(chk_hardening *h, int calls);
void chk_try_shared_operands(chk_hardening *h);
void chk_try_empty_lists(chk_hardening *h);

/* For a floating tensor: other values within the range of those that it has, as many as it comes to need. */
void chk_redraw(chk_arg *tensor);

/* vary_sizes.c */
void chk_try_odd_sizes(chk_hardening *h);
void chk_try_long_axes(chk_hardening *h);

/* Whether that argument holds the indices of an operator that leaves open which of the writes to one place
 * wins. */
bool chk_must_not_repeat(const chk_case *base, int position);

#endif
