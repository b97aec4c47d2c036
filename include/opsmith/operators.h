/* Written by `make generate`, from the declarations in src/ops/. Do not edit. */
/* The operators. Callers own every output. A call that is refused writes nothing, and
 * osm_last_error() names the argument. docs/operators.md adds the dtypes and defaults.
 * An osm_value is a number of any kind, such as (osm_value){OSM_VALUE_REAL, .as.real = 0.5}. */
#ifndef OPSMITH_OPERATORS_H
#define OPSMITH_OPERATORS_H

#include <stdbool.h>

#include "opsmith/operators_extra.h"
#include "opsmith/registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The elements of self where mask is true, as a 1-D tensor.
 * self and mask broadcast against each other, in both directions. Elements come in row-major order,
 * whatever the strides. Without out, the call only counts. If out is too short it stays untouched, the
 * call fails, and count receives the length needed.
 *   self: The values.
 *   mask: Non-zero is true.
 *   out: 1-D, of self's dtype. May be NULL.
 *   count: How many were selected. */
OSM_API OSM_NODISCARD osm_status osm_masked_select(const osm_context *context, const osm_tensor *self,
                                                   const osm_tensor *mask, const osm_tensor *out,
                                                   const osm_tensor *count);

/* The slice of self at index along dim, as a view without that axis.
 * No data moves. A negative dim or index counts from the end. Rank 0 is an error.
 *   self: The tensor to look into.
 *   dim: The axis to drop.
 *   index: The place along it.
 *   view: Shares self's memory. It is filled in, and may be the input. */
OSM_API OSM_NODISCARD osm_status osm_select(const osm_context *context, const osm_tensor *self, int64_t dim,
                                            int64_t index, osm_tensor *view);

/* Reads axis 1, of size C, as (groups, C / groups) and swaps the two.
 * For C = 6 and groups = 2, out has the channels 0, 3, 1, 4, 2, 5. A planned or provided output keeps
 * self's order of axes in memory, so channels-last stays channels-last.
 *   self: Of rank 3 or more.
 *   groups: A positive divisor of C.
 *   out: Of self's shape and dtype. */
OSM_API OSM_NODISCARD osm_status osm_channel_shuffle(const osm_context *context, const osm_tensor *self,
                                                     int64_t groups, const osm_tensor *out);

/* The square root of each element.
 * Correctly rounded for fp16, bf16, fp32 and fp64. A negative gives NaN, -0 gives -0 and inf gives inf.
 * Integers and bool are converted to fp32, and give fp32. Complex roots follow C's Annex G on the branch
 * cut and for non-finite values, never overflow in between, and are within 2 ULP per part. An out of
 * another dtype receives that result, converted; a complex result needs a complex out.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_sqrt(const osm_context *context, const osm_tensor *self,
                                          const osm_tensor *out);

/* The whole rows of self where mask is true: NumPy's self[mask], at any axis.
 * mask has the shape of self's axes from dim on, as many as it has, and they become one axis. Capacity
 * works as in masked_select, along that axis. osm_compress_many does this to several tensors with one scan
 * of the mask.
 *   self: The values.
 *   mask: Non-zero is true.
 *   dim: The first axis that mask covers.
 *   out: Of self's dtype. May be NULL.
 *   count: How many were selected. */
OSM_API OSM_NODISCARD osm_status osm_compress(const osm_context *context, const osm_tensor *self,
                                              const osm_tensor *mask, int64_t dim, const osm_tensor *out,
                                              const osm_tensor *count);

/* Puts the rows of values back where mask is true, and fill_value elsewhere: the inverse of compress.
 * Axis dim of values must be exactly as long as mask selects, and is replaced by mask's axes. A value that
 * the dtype cannot hold is refused: one out of range, a fraction for an integer, or an imaginary part for
 * a real. Floats round, and for bool anything but zero is true.
 *   values: The selected rows.
 *   mask: Non-zero is true.
 *   dim: The axis of values that holds them.
 *   fill_value: For the other rows.
 *   out: Of values' dtype. */
OSM_API OSM_NODISCARD osm_status osm_uncompress(const osm_context *context, const osm_tensor *values,
                                                const osm_tensor *mask, int64_t dim, osm_value fill_value,
                                                const osm_tensor *out);

/* The indices of the elements that are not zero, as int64 of shape (count, rank).
 * They come in row-major order. NaN is not zero, and -0 is. Capacity works as in masked_select, in rows.
 *   self: The values.
 *   out: A row for each. May be NULL.
 *   count: How many were selected. */
OSM_API OSM_NODISCARD osm_status osm_nonzero(const osm_context *context, const osm_tensor *self,
                                             const osm_tensor *out, const osm_tensor *count);

/* self, with the elements where mask is true replaced by those of source, in order.
 * self and mask broadcast against each other. source is taken flat, in row-major order, and must have at
 * least as many elements as mask selects. out may be self.
 *   self: The values that stay.
 *   mask: Non-zero is true.
 *   source: Of self's dtype.
 *   out: Of the broadcast shape and self's dtype. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_masked_scatter(const osm_context *context, const osm_tensor *self,
                                                    const osm_tensor *mask, const osm_tensor *source,
                                                    const osm_tensor *out);

/* masked_select into exactly size elements, padded or cut short, with the true count.
 * Since no shape depends on the data, nothing need wait for the count. It may be more than size. A value
 * that the dtype cannot hold is refused: one out of range, a fraction for an integer, or an imaginary part
 * for a real. Floats round, and for bool anything but zero is true.
 *   self: The values.
 *   mask: Non-zero is true.
 *   size: The length of out.
 *   fill_value: For what is left over.
 *   out: 1-D, of self's dtype.
 *   count: How many were selected. */
OSM_API OSM_NODISCARD osm_status osm_masked_select_static(const osm_context *context, const osm_tensor *self,
                                                          const osm_tensor *mask, int64_t size,
                                                          osm_value fill_value, const osm_tensor *out,
                                                          const osm_tensor *count);

/* self where condition is true, and other elsewhere.
 * All three broadcast against each other. Elements keep their bits.
 *   condition: Non-zero is true.
 *   self: For true.
 *   other: For false. Of self's dtype.
 *   out: Of the broadcast shape and self's dtype. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_where(const osm_context *context, const osm_tensor *condition,
                                           const osm_tensor *self, const osm_tensor *other,
                                           const osm_tensor *out);

/* self, with value where mask is true.
 * self and mask broadcast against each other. A value that the dtype cannot hold is refused: one out of
 * range, a fraction for an integer, or an imaginary part for a real. Floats round, and for bool anything
 * but zero is true.
 *   self: The values that stay.
 *   mask: Non-zero is true.
 *   value: What replaces the others.
 *   out: Of the broadcast shape and self's dtype. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_masked_fill(const osm_context *context, const osm_tensor *self,
                                                 const osm_tensor *mask, osm_value value,
                                                 const osm_tensor *out);

/* Sets every element to value.
 * The C and Python functions work in place. Through the registry, out may also be another tensor. A value
 * that the dtype cannot hold is refused: one out of range, a fraction for an integer, or an imaginary part
 * for a real. Floats round, and for bool anything but zero is true.
 *   self: Gives the shape and dtype.
 *   value: For every element. */
OSM_API OSM_NODISCARD osm_status osm_fill_(const osm_context *context, const osm_tensor *self,
                                           osm_value value);

/* self in another dtype.
 * To a float it rounds once, to nearest even. From a float to an integer it truncates, saturates, and
 * takes NaN to 0. Between integers it wraps. To bool, anything but zero is true. A complex gives a real
 * its real part. To the same dtype it is a copy.
 *   self: The values.
 *   dtype: Of the result.
 *   out: Of self's shape, and that dtype. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_cast(const osm_context *context, const osm_tensor *self, osm_dtype dtype,
                                          const osm_tensor *out);

/* The reciprocal of the square root of each element.
 * Within 1 ULP, per part if complex. 0 gives inf, -0 gives -inf, inf gives 0 and a negative gives NaN. A
 * complex 0 gives (inf, NaN). Dtypes and out work as in sqrt.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_rsqrt(const osm_context *context, const osm_tensor *self,
                                           const osm_tensor *out);

/* Whether the sign bit of each element is set.
 * So it is true for -0, and for a NaN with that bit. Unsigned integers and bool give false.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_signbit(const osm_context *context, const osm_tensor *self,
                                             const osm_tensor *out);

/* The elements of self, in out's layout.
 * self broadcasts to out, and is converted as by cast if their dtypes differ. A planned or provided output
 * is row-major.
 *   self: The values.
 *   out: Of any shape that self broadcasts to. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_copy(const osm_context *context, const osm_tensor *self,
                                          const osm_tensor *out);

/* The entries of self along dim that index lists.
 * An index outside [0, size) is refused, even if the result is empty. A self of rank 0 is taken as one
 * element.
 *   self: The values.
 *   dim: The axis to index.
 *   index: Of rank 0 or 1.
 *   out: Like self, but as long as index along dim. */
OSM_API OSM_NODISCARD osm_status osm_index_select(const osm_context *context, const osm_tensor *self,
                                                  int64_t dim, const osm_tensor *index,
                                                  const osm_tensor *out);

/* Rearranges (..., C * r * r, H, W) as (..., C, H * r, W * r).
 * Channel c * r * r + i * r + j gives the pixel at (i, j) of each r by r square of channel c.
 *   self: Of rank 3 or more.
 *   upscale_factor: r.
 *   out: Of self's dtype. */
OSM_API OSM_NODISCARD osm_status osm_pixel_shuffle(const osm_context *context, const osm_tensor *self,
                                                   int64_t upscale_factor, const osm_tensor *out);

/* Rearranges (..., C, H * r, W * r) as (..., C * r * r, H, W).
 * It is the inverse of pixel_shuffle.
 *   self: Of rank 3 or more.
 *   downscale_factor: r.
 *   out: Of self's dtype. */
OSM_API OSM_NODISCARD osm_status osm_pixel_unshuffle(const osm_context *context, const osm_tensor *self,
                                                     int64_t downscale_factor, const osm_tensor *out);

/* The length entries of self from start along dim, as a view.
 * No data moves. A negative dim or start counts from the end.
 *   self: The tensor to look into.
 *   dim: The axis to shorten.
 *   start: The first entry.
 *   length: How many.
 *   view: Shares self's memory. It is filled in, and may be the input. */
OSM_API OSM_NODISCARD osm_status osm_narrow(const osm_context *context, const osm_tensor *self, int64_t dim,
                                            int64_t start, int64_t length, osm_tensor *view);

/* self without axes of size 1, as a view.
 * No data moves. With dim, only the axes that it lists are dropped, and those of another size stay.
 *   self: The tensor to look into.
 *   dims: The axes to drop. The default is all. NULL, with a count of 0, leaves it out.
 *   view: Shares self's memory. It is filled in, and may be the input. */
OSM_API OSM_NODISCARD osm_status osm_squeeze(const osm_context *context, const osm_tensor *self,
                                             const int64_t *dims, size_t dim_count, osm_tensor *view);

/* self with its axes in another order, as a view.
 * No data moves. Axis i of the view is axis dims[i] of self, and a negative one counts from the end.
 *   self: The tensor to look into.
 *   dims: Each axis once.
 *   view: Shares self's memory. It is filled in, and may be the input. */
OSM_API OSM_NODISCARD osm_status osm_permute(const osm_context *context, const osm_tensor *self,
                                             const int64_t *dims, size_t dim_count, osm_tensor *view);

#ifdef __cplusplus
}
#endif

#endif
