/* Plausible wrong kernels, to score case files with. Each tampers with a right call, within its memory. */
#ifndef CHK_MUTANTS_H
#define CHK_MUTANTS_H

#include "check/target/target.h"

typedef struct chk_mutant chk_mutant;

/* What the mutants must suit. */
typedef struct chk_subject {
    const chk_op *op;       /* NULL under an outside reference */
    uint64_t result_dtypes; /* then a bit for each that its results had */
    bool has_gradients;     /* and whether it could have any */
} chk_subject;

/* NULL past the last. */
const chk_mutant *chk_mutant_at(size_t index);

/* "drops the tail that does not fill a vector" */
const char *chk_mutant_name(const chk_mutant *mutant);
bool chk_mutant_applies(const chk_mutant *mutant, const chk_subject *subject);

/* For Opsmith's operators. It is judged as a foreign kernel would be. */
chk_target chk_mutant_target(const chk_mutant *mutant);

/* For an outside case: changes how the reference will read the tensors. False if the mutant refuses it. */
bool chk_mutate_case(const chk_mutant *mutant, chk_case *c);

/* And then what the reference answered. */
void chk_mutate_answer(const chk_mutant *mutant, const chk_answer *answer, uint8_t poison);

#endif
