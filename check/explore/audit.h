/* What a case can and cannot detect. */
#ifndef CHK_AUDIT_H
#define CHK_AUDIT_H

#include "check/explore/mutants.h"
#include "check/run/worker.h"

/* Larger cases are looked at in a cut-down form, and are not run on the mutants. */
enum {
    CHK_AUDITED_ELEMENTS = 1 << 22
};

typedef enum chk_weakness {
    CHK_IS_COPY,
    CHK_IS_CONSTANT,
    CHK_IS_EMPTY,
    CHK_IS_MOSTLY_NAN,
    CHK_WEAKNESSES
} chk_weakness;

typedef enum chk_feature {
    CHK_HAS_EMPTY,
    CHK_HAS_TAIL,
    CHK_HAS_STRIDES,
    CHK_HAS_BROADCAST,
    CHK_HAS_IN_PLACE,
    CHK_HAS_ERROR,
    CHK_HAS_HUGE,
    CHK_FEATURES
} chk_feature;

/* What a right kernel's results show. */
typedef struct chk_survey {
    uint32_t weaknesses;    /* a bit for each member of the enum */
    uint32_t result_dtypes; /* and for each dtype, in an outside case */
} chk_survey;

/* False, with the reason, if the case cannot be audited: it does not bind, or an outside reference gives no
 * result that it then accepts. The worker's target is unused, here and below. */
bool chk_survey_case(chk_worker *worker, const chk_case *c, chk_survey *survey, chk_text *reason);

/* Both return a set, with a bit for each member of the enum. The first works in this process, on a case that
 * binds. */
unsigned chk_find_weaknesses(chk_runner *runner, const chk_case *c);
unsigned chk_find_features(const chk_case *c);

/* The features that an operator's cases could have. It is NULL under an outside reference. */
unsigned chk_possible_features(const chk_op *op);

/* Whether the case, or if `harden` a variant of it, fails the mutant. */
bool chk_catches(chk_worker *worker, const chk_case *c, bool harden, const chk_mutant *mutant);

#endif
