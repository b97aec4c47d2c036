/* Filtering tensors and Arrow data on the CPU. A predicate becomes a *subset*, one bit for each row, which is
 * then applied to any number of them. docs/filter.md has the rules. */
#ifndef OPSMITH_FILTER_H
#define OPSMITH_FILTER_H

#include <stdbool.h>

#include "opsmith/context.h"
#include "opsmith/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Defined by opsmith/arrow.h, or by any Arrow library. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

/* Arrow data of one type, in any number of chunks. A table is a column of structs. */
typedef struct osm_column osm_column;

/* These take over their Arrow arguments, and release them if they fail. No data is copied. A stream is read
 * to its end. A format that is not Arrow's is OSM_ERR_DTYPE. */
OSM_API OSM_NODISCARD osm_status osm_column_from_array(struct ArrowSchema *schema, struct ArrowArray *array,
                                                       osm_column **column);
OSM_API OSM_NODISCARD osm_status osm_column_from_stream(struct ArrowArrayStream *stream, osm_column **column);

/* What these give shares the column's memory, and may outlive it. An array needs exactly one chunk. */
OSM_API OSM_NODISCARD osm_status osm_column_to_array(osm_column *column, struct ArrowSchema *schema,
                                                     struct ArrowArray *array);
OSM_API OSM_NODISCARD osm_status osm_column_to_stream(osm_column *column, struct ArrowArrayStream *stream);

OSM_API int64_t osm_column_length(const osm_column *column);
OSM_API const struct ArrowSchema *osm_column_schema(const osm_column *column);
OSM_API void osm_column_release(osm_column *column);

/* Times compare only with times of the same meaning. */
typedef enum osm_meaning {
    OSM_PLAIN = 0,
    /* For a literal, or the members of a set: a real that is not rounded to the column's dtype, or a string
     * that is a decimal number, such as "-12.50", of up to 38 digits. */
    OSM_EXACT = 1,
    OSM_INSTANT = 2,       /* since 1970, in no time zone; dates too */
    OSM_ZONED_INSTANT = 3, /* since 1970 in UTC */
    OSM_DURATION = 4,
    OSM_TIME_OF_DAY = 5
} osm_meaning;

/* A time is a whole number of steps, each of seconds / parts. 0 stands for 1 in both. */
typedef struct osm_unit {
    osm_meaning meaning;
    int64_t seconds, parts;
} osm_unit;

/* What a term tests: a column, or else a tensor. All of a predicate's have one shape. */
typedef struct osm_operand {
    const osm_column *column;
    const char *name; /* the field of `column` to test, or NULL for itself; a tensor's name in messages */
    const osm_tensor *tensor;
    union {
        const osm_tensor *nulls;      /* beside a tensor: NULL, or of bool, and true where it is null */
        const char *const *subfields; /* of a column: NULL, or the names that follow `name`, and a NULL */
    };
    osm_unit unit; /* a tensor of times is int64, and INT64_MIN in it is NaT */
    union {
        osm_dtype unaligned; /* if set, the tensor is of uint8: the first bytes of elements of this dtype */
        /* A promise that a column's rows ascend or descend, with NaN as the greatest and any nulls at one
         * end. Comparisons with literals then read few of them. */
        bool is_sorted;
    };
} osm_operand;

/* The type of what an operand with a column tests. An unknown field is OSM_ERR_INDEX. */
OSM_API OSM_NODISCARD osm_status osm_operand_schema(const osm_operand *operand,
                                                    const struct ArrowSchema **schema);

/* An integer, a real, a string, or with OSM_VALUE_NONE a null. A time is an integer, and NaT a real NaN. */
typedef struct osm_literal {
    osm_value value;
    osm_unit unit;
    size_t length; /* of a string, in bytes; with 0 it ends at its NUL */
} osm_literal;

typedef enum osm_test {
    OSM_TEST_EQ = 0, /* these six compare with one literal, or else with `other` */
    OSM_TEST_NE = 1,
    OSM_TEST_LT = 2,
    OSM_TEST_LE = 3,
    OSM_TEST_GT = 4,
    OSM_TEST_GE = 5,
    OSM_TEST_BETWEEN = 6, /* two literals, both included */
    OSM_TEST_IN = 7,      /* any number of literals, or else the rows of `other`, of any shape */
    OSM_TEST_NULL = 8,
    OSM_TEST_NAN = 9,
    OSM_TEST_TRUE = 10, /* of bool, in bytes or packed, or of uint8: a ready mask */
    OSM_TEST_AND = 11,  /* these three have no operand, and combine what comes before them */
    OSM_TEST_OR = 12,
    OSM_TEST_NOT = 13
} osm_test;

typedef struct osm_term {
    osm_test test;
    osm_operand operand;
    const osm_literal *literals;
    size_t literal_count;
    const osm_operand *other;
} osm_term;

/* In one predicate, AND, OR and NOT included. They may nest to any depth. */
#define OSM_MAX_TERMS 131072

typedef struct osm_subset osm_subset;

/* Finds where a predicate is true. Its terms are in postfix order: `a and not b` is a, b, NOT, AND. The
 * subset has the operands' shape, and does not refer to them. An unknown field is OSM_ERR_INDEX. */
OSM_API OSM_NODISCARD osm_status osm_subset_create(const osm_context *context, const osm_term *terms,
                                                   size_t count, osm_subset **subset);
OSM_API void osm_subset_release(osm_subset *subset);

OSM_API int64_t osm_subset_count(const osm_subset *subset);
/* Gives the first of its rows in row-major order, or 0, and returns whether the others follow without a
 * gap. */
OSM_API bool osm_subset_is_run(const osm_subset *subset, int64_t *first);
/* Returns the rank, and points to the sizes. */
OSM_API int32_t osm_subset_shape(const osm_subset *subset, const int64_t **shape);

/* A bool tensor that borrows the subset's bits, for the mask or condition of any operator, and for nonzero.
 * Its `data` is not to be read or changed. */
OSM_API osm_tensor osm_subset_as_mask(const osm_subset *subset);

/* osm_compress and osm_nonzero with that mask, and the mask itself as bytes of bool. */
OSM_API OSM_NODISCARD osm_status osm_subset_compress(const osm_context *context, const osm_subset *subset,
                                                     const osm_tensor *self, int64_t dim,
                                                     const osm_tensor *out);
OSM_API OSM_NODISCARD osm_status osm_subset_nonzero(const osm_context *context, const osm_subset *subset,
                                                    const osm_tensor *out);
OSM_API OSM_NODISCARD osm_status osm_subset_mask(const osm_context *context, const osm_subset *subset,
                                                 const osm_tensor *out);

/* The mask as an Arrow column of bool, in row-major order. */
OSM_API OSM_NODISCARD osm_status osm_subset_column(const osm_subset *subset, osm_column **column);

/* Memory for buffers that outlive a call. `release` may run on any thread. */
typedef struct osm_memory {
    osm_allocate_fn *allocate;
    osm_release_fn *release;
    void *user;
} osm_memory;

/* Replaces each chunk of the column by its rows in the subset, and releases it; its buffers are not written.
 * Dictionaries, and the items that list views point to, are shared with it instead of copied. Nothing
 * exported from the column may be alive. After OSM_ERR_NO_MEMORY it is empty. `memory` may be NULL. */
OSM_API OSM_NODISCARD osm_status osm_subset_filter(const osm_context *context, const osm_subset *subset,
                                                   osm_column *column, const osm_memory *memory);

/* The same, but string views and binary views keep pointing into the input's buffers. That is quicker, and
 * leaves the dropped rows' bytes in the result, so it suits a consumer that compacts views before it stores
 * or sends them. */
OSM_API OSM_NODISCARD osm_status osm_subset_filter_sharing(const osm_context *context,
                                                           const osm_subset *subset, osm_column *column,
                                                           const osm_memory *memory);

#ifdef __cplusplus
}
#endif

#endif
