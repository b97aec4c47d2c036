/* The words that an operator's samples are written in. */
#ifndef CHK_WORDS_H
#define CHK_WORDS_H

#include "check/case/styles.h"

typedef struct chk_suite {
    chk_cases *cases;
    chk_text op_name;
    chk_case *current;
} chk_suite;

/* Each starts a case, which the calls below add to. */
void chk_sample(chk_suite *suite, const char *label);
void chk_error_input(chk_suite *suite, const char *label, osm_status status);
/* For tables of both: OSM_OK starts a sample. */
void chk_start_case(chk_suite *suite, const char *label, osm_status status);

/* For a sample whose arguments depend on each other. */
chk_case *chk_current_case(chk_suite *suite);

#define CHK_SHAPE(...) ((chk_shape){(int)CHK_LENGTH(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define CHK_RANK_0 ((chk_shape){0})

/* Enough elements for every engine to use several threads, and no multiple of a vector. */
enum {
    CHK_THREADED_ROWS = 521,
    CHK_THREADED_COLUMNS = 523
};

/* A dense tensor of random bits. The result is valid until the next argument is added. */
chk_arg *chk_tensor(chk_suite *suite, osm_dtype dtype, chk_shape shape);
/* The same for the output "out", whatever arguments are left off before it. */
chk_arg *chk_out(chk_suite *suite, osm_dtype dtype, chk_shape shape);
/* An empty list, by its position, and the same for an item of it. */
int chk_list(chk_suite *suite);
chk_arg *chk_item(chk_suite *suite, int list, osm_dtype dtype, chk_shape shape);
/* A number in an input's place, of one of the dtypes that a case's number can have. */
void chk_operand(chk_suite *suite, osm_dtype dtype, long double real, double imaginary);
void chk_int(chk_suite *suite, int64_t value);
void chk_bool(chk_suite *suite, bool value);
void chk_real(chk_suite *suite, double value);
void chk_ints(chk_suite *suite, int count, const int64_t *items);
/* An integer is kept exact, up to uint64. */
void chk_number(chk_suite *suite, long double real, double imaginary);
void chk_string(chk_suite *suite, const char *value);
void chk_default(chk_suite *suite);

/* Makes the first argument, or the one at `position`, receive the result. */
void chk_in_place(chk_suite *suite);
void chk_in_place_of(chk_suite *suite, int position);

/* Keeps the case from targets that do not promise what it tests. */
void chk_own_only(chk_suite *suite);

#endif
