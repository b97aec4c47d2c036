/* Plausible wrong kernels, to score case files with. Each tampers with a right call, within its memory. */
#ifndef CHK_MUTANTS_H
#define CHK_MUTANTS_H

#include "check/target/target.h"

typedef struct chk_mutant chk_mutant;

/* NULL past the last. */
const chk_mutant *chk_mutant_at(size_t index);

/* "drops the tail that does not fill a vector" */
const char *chk_mutant_name(const chk_mutant *mutant);
bool chk_mutant_applies(const chk_mutant *mutant, const chk_op *op);

/* It is judged as a foreign kernel would be: by each case's standard. */
chk_target chk_mutant_target(const chk_mutant *mutant);

#endif
