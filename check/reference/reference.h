/* What several references share. Ranges of positions are at most CHK_BLOCK long. */
#ifndef CHK_REFERENCE_H
#define CHK_REFERENCE_H

#include "check/reference/op.h"

/* A place along `size`, of which a negative one counts from the end. -1 if it is out of range. */
int64_t chk_from_either_end(int64_t place, int64_t size);

/* The product of the sizes of axes [first, end). */
int64_t chk_span(const osm_tensor *tensor, int64_t first, int64_t end);

/* Makes output 0 a dense tensor of that shape, which is the domain too. */
void chk_describe_result(chk_call *call, osm_dtype dtype, const chk_shape *shape);

/* Sets the domain to what the first `inputs` inputs broadcast to. If they do not, it is the first's shape. */
bool chk_broadcast_inputs(chk_call *call, int inputs);

/* Copies n elements of a tensor, from that position on. */
void chk_fetch(const osm_tensor *tensor, int64_t position, int64_t n, void *dst);

/* Sets truth[i] to whether position begin + i of the tensor, broadcast to `shape`, is not zero. */
void chk_read_truth(const osm_tensor *tensor, const chk_shape *shape, int64_t begin, int64_t n,
                    uint8_t *truth);
bool chk_is_true(const osm_tensor *tensor, int64_t position);

/* For a pre-pass: counts the true positions, and notes how many lie before each block. */
void chk_prepass_mask(chk_call *call, const osm_tensor *mask, const chk_shape *shape);

/* From those notes: how many true positions lie before this one. */
int64_t chk_true_before(const chk_call *call, const osm_tensor *mask, const chk_shape *shape,
                        int64_t position);

/* Converts n elements as cast does. */
void chk_convert(osm_dtype from, const void *src, int64_t n, osm_dtype to, void *dst);

/* As chk_read, converted to `dtype`. */
const void *chk_read_as(const osm_tensor *tensor, const chk_shape *shape, int64_t begin, int64_t n,
                        osm_dtype dtype, chk_block *block);

/* Why the dtype cannot hold a number of dtype `from`, or a fill value; or NULL. */
const char *chk_number_problem(osm_dtype from, const void *value, osm_dtype dtype);
const char *chk_fill_problem(const osm_value *value, osm_dtype dtype);

/* Writes a fill value that the dtype can hold n times. */
void chk_fill(const osm_value *value, osm_dtype dtype, int64_t n, void *dst);

#endif
