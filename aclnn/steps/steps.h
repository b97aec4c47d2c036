/* What an entry point's steps are made of.
 *
 * Steps run twice: in phase 1 without data, when they only check and give layouts, and at the launch. A
 * refusal does not return, and everything that a call made is freed at its end, so steps are straight-line
 * code. They touch elements only if has_data(). */
#ifndef OSM_ACL_STEPS_H
#define OSM_ACL_STEPS_H

#include <inttypes.h>

#include "meta/entry.h"
#include "opsmith/opsmith.h"

#include "implementations.h"

/* An argument, a view, a number or an intermediate result. */
typedef const osm_tensor *tensor_ref;

/* call.c: a call's life. */

aclnnStatus take_steps(osm_acl_steps *steps, osm_acl_pass *pass);
osm_acl_pass *pass_of(const osm_acl_call *c);

static inline bool has_data(const osm_acl_call *c) {
    return pass_of(c)->has_data;
}

__attribute__((format(printf, 2, 3))) _Noreturn void refuse(osm_acl_call *c, const char *format, ...);

/* Fails the call with the library's message, unless the status is OSM_OK. */
void check(osm_acl_call *c, osm_status status);

/* Aligned like malloc's. release_to frees all that was made since mark_of. */
void *allocate(osm_acl_call *c, size_t bytes);
const void *mark_of(const osm_acl_call *c);
void release_to(osm_acl_call *c, const void *mark);

/* arguments.c: by name. One that is NULL, or that the entry point lacks, reads as NULL, 0 or empty. */

/* A tensor, a list's first, or a scalar as a number. */
tensor_ref given(osm_acl_call *c, const char *name);
tensor_ref given_at(osm_acl_call *c, size_t index);
const osm_acl_argument *argument_named(const osm_acl_call *c, const char *name);

/* The first that is written. */
tensor_ref output(osm_acl_call *c);

/* Refuses a tensor whose rank is outside [least, most], or in the second, that is not real floating. */
tensor_ref of_rank(osm_acl_call *c, const char *name, int least, int most);
tensor_ref floating(osm_acl_call *c, const char *name, int least, int most);

/* The first refuses a tensor tagged NHWC or the like, for steps that tell channels from positions. */
void expect_channels_first(osm_acl_call *c);
void expect_index_output(osm_acl_call *c);

/* A scalar is widened, exactly, to the value of its kind. */
osm_value value_at(osm_acl_call *c, size_t index);
osm_value value_of(osm_acl_call *c, const char *name);
int64_t integer(osm_acl_call *c, const char *name);
int64_t integer_within(osm_acl_call *c, const char *name, int64_t least, int64_t most);
double real(osm_acl_call *c, const char *name);

/* An axis of x, from 0. As in PyTorch, rank 0 counts as one axis. */
int axis_named(osm_acl_call *c, const char *name, tensor_ref x);
int axis_from(osm_acl_call *c, const char *name, int64_t dim, tensor_ref x);

/* For a reduction, to which an empty array means all axes. */
osm_value axes_or_all(osm_acl_call *c, const char *name);

/* The most that a count among the attributes may be, so that sums and products of a few do not overflow. */
#define MOST_COUNT INT64_C(0x7fffffff)

typedef struct counts {
    int length;
    int64_t at[OSM_MAX_RANK];
} counts;

/* An array with entries from `least` to MOST_COUNT. The second has `length`, and repeats a single entry. */
counts counts_of(osm_acl_call *c, const char *name, int64_t least);
counts count_per_axis(osm_acl_call *c, const char *name, int64_t least, int length);

/* library.c: the library's operators. */

static inline bool is_floating(tensor_ref x) {
    return x->dtype >= OSM_FP16 && x->dtype <= OSM_FP64;
}

static inline osm_value int_value(int64_t value) {
    return (osm_value){OSM_VALUE_INT, .as.i = value};
}

static inline osm_value real_value(double value) {
    return (osm_value){OSM_VALUE_REAL, .as.real = value};
}

/* A call of an operator. Blank outputs receive memory. */
typedef struct operation {
    const osm_op *op;
    const tensor_ref *inputs;
    size_t input_count, attribute_count, output_count;
    osm_value attributes[OSM_MAX_OPERANDS];
    osm_tensor *outputs[OSM_MAX_OPERANDS];
} operation;

void perform(osm_acl_call *c, const operation *what);

/* An operator of up to three inputs and two attributes. Without `out`, the result is new. */
typedef struct op_step {
    const char *op;
    tensor_ref inputs[3];
    osm_value attributes[2];
    tensor_ref out;
} op_step;

tensor_ref take(osm_acl_call *c, op_step what);

/* op(x, y), where y may be NULL. `update` puts it in x, and returns x. */
tensor_ref apply(osm_acl_call *c, const char *op, tensor_ref x, tensor_ref y);
tensor_ref update(osm_acl_call *c, const char *op, tensor_ref x, tensor_ref y);

/* Over the axes from `first` to `last`, which are kept. */
tensor_ref reduced(osm_acl_call *c, const char *op, tensor_ref x, int first, int last);

tensor_ref number(osm_acl_call *c, double value);
void fill(osm_acl_call *c, tensor_ref x, osm_value value);

/* x broadcasts to `to`, and is converted. Returns `to`. */
tensor_ref copy_into(osm_acl_call *c, tensor_ref x, tensor_ref to);

/* These give new, row-major tensors. The dtype and shape of the first are those of `like`. */
tensor_ref blank(osm_acl_call *c, tensor_ref like);
tensor_ref converted(osm_acl_call *c, tensor_ref x, osm_dtype dtype);
tensor_ref widened(osm_acl_call *c, tensor_ref x); /* to fp64; refuses complex */
tensor_ref count_up(osm_acl_call *c, int64_t length);

/* x itself, if it is row-major and has that dtype. */
tensor_ref dense_as(osm_acl_call *c, tensor_ref x, osm_dtype dtype);

/* Refuses x unless it has the shape of `like`, or in the second, that shape apart from axes of size 1. */
void expect_shape(osm_acl_call *c, const char *name, tensor_ref x, tensor_ref like);
void expect_sizes(osm_acl_call *c, const char *name, tensor_ref x, tensor_ref like);

/* Refuses an output of a lower kind than the result, such as an integer for a real. */
void expect_kind(osm_acl_call *c, const char *name, tensor_ref out, tensor_ref result);

/* Converts a result into the output of that name, or with NULL the first. An absent output is passed over.
 * The second is as expect_sizes. */
void store(osm_acl_call *c, tensor_ref result, const char *name);
void store_loosely(osm_acl_call *c, tensor_ref result, const char *name);

/* For an output that gets a length: packs a result of its rank there, whose shape it then has. Without data,
 * the result is the largest that there can be. */
void store_shortened(osm_acl_call *c, tensor_ref result, const char *name);

/* views.c: these copy nothing, unless they say so. A negative axis counts from the end. */

int64_t size_of(tensor_ref x, int axis);
int64_t elements_of(tensor_ref x);
int64_t product_of(osm_acl_call *c, int64_t a, int64_t b); /* refuses an overflow */

/* A descriptor to edit. */
osm_tensor *view_of(osm_acl_call *c, tensor_ref x);

/* `length` entries from `start`, `stride` apart. The caller keeps them within the axis. */
tensor_ref every(osm_acl_call *c, tensor_ref x, int axis, int64_t start, int64_t length, int64_t stride);
tensor_ref part(osm_acl_call *c, tensor_ref x, int axis, int64_t start, int64_t length);
tensor_ref swapped(osm_acl_call *c, tensor_ref x, int axis, int other);
tensor_ref moved(osm_acl_call *c, tensor_ref x, int axis, int place);

/* With a new axis at that place in the result, along which x repeats. */
tensor_ref with_axis(osm_acl_call *c, tensor_ref x, int axis, int64_t size);
tensor_ref without_axis(osm_acl_call *c, tensor_ref x, int axis); /* its first entry */

/* The axis as two, of `outer` and `inner` entries. */
tensor_ref split(osm_acl_call *c, tensor_ref x, int axis, int64_t outer, int64_t inner);

/* The axes from `first` to `last` as one, and x shaped as `like`. Both copy x unless it is row-major. */
tensor_ref merged(osm_acl_call *c, tensor_ref x, int first, int last);
tensor_ref shaped_like(osm_acl_call *c, tensor_ref x, tensor_ref like);

/* Refuses x, by that name, unless it broadcasts to the shape of `like`. */
tensor_ref broadcast_to(osm_acl_call *c, const char *name, tensor_ref x, tensor_ref like);

/* Broadcasts a and b against each other, apart from their last two axes. */
void match_batches(osm_acl_call *c, tensor_ref *a, tensor_ref *b);

/* A copy, with that many entries at the ends of each axis. A negative count crops. `value` is a number, which
 * is converted. */
tensor_ref padded(osm_acl_call *c, tensor_ref x, const int64_t *before, const int64_t *after,
                  tensor_ref value);

/* threads.c */

/* Tasks must not refuse, and may call the library only with serial_context(). Only they may call BLAS. */
void in_parallel(size_t count, osm_task_fn *task, void *job);
const osm_context *shared_context(void);
const osm_context *serial_context(void);

#endif
