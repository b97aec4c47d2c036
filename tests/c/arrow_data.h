/* Random Arrow data, each of whose buffers lies against a guard page or at an odd address. */
#ifndef TEST_ARROW_DATA_H
#define TEST_ARROW_DATA_H

#include "opsmith/arrow.h"
#include "support.h"

enum {
    MOST_FIELDS = 3,
    MOST_CHUNKS = 6,
    FEW_VALUES = 20,
    NO_VALUE = -1
};

typedef enum layout {
    NOTHING,
    BITS,
    NUMBERS,
    FIXED,
    BYTES,
    VIEWS,
    CODES,
    STRUCT,
    LIST,
    FIXED_LIST,
    LIST_VIEWS
} layout;

typedef struct form {
    const char *format;
    layout layout;
    int64_t width;
    osm_dtype dtype; /* if a tensor can hold it */
} form;

/* Its children are named a, b and c. With codes, child 0 is the dictionary. */
typedef struct data_type {
    struct ArrowSchema schema, *schemas[MOST_FIELDS];
    const form *form;
    struct data_type *children[MOST_FIELDS];
} data_type;

/* Structs and blocks that have been handed out, and not yet released. */
extern int64_t unreleased;

/* The children that it is given become its own. Codes have the format of their integers after a "#". */
data_type *new_type(const char *format, data_type *a, data_type *b, data_type *c);
data_type *random_type(int depth);
/* One that a predicate can compare. */
data_type *random_comparable_type(void);
void free_type(data_type *type);

struct ArrowSchema schema_of(const data_type *type);

/* With `has_few`, numbers and the lengths of strings are below FEW_VALUES, and every letter is an "a". */
void random_array(const data_type *type, int64_t length, bool has_few, struct ArrowArray *array);
void store_number(const form *f, int64_t number, void *element);

/* A hash of everything in a row, or NO_VALUE for a null. Few values, and lengths of few, are their own. */
int64_t value_at(const data_type *type, const struct ArrowArray *array, int64_t row);

/* A stream of chunks of random lengths. */
typedef struct producer {
    const data_type *type;
    struct ArrowArray chunks[MOST_CHUNKS];
    int count, next, fails_at;
    struct ArrowArrayStream stream;
} producer;

/* Also gives each row's value, unless `values` is NULL. */
void open_producer(producer *p, const data_type *type, int64_t rows, bool has_few, int64_t *values);

/* Of any density, and sometimes in runs. */
void random_truths(bool *truths, int64_t count);

/* With any of this CPU's instruction sets, and 1 to 5 threads. */
osm_context *random_context(void);

#endif
