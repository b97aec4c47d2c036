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
 * works as in masked_select, along that axis. osm_compress_many does this to several tensors with one pass
 * over the mask.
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
 * All three broadcast against each other. Elements keep their bits, unless they are promoted. A number
 * that the result's dtype cannot hold is refused.
 *   condition: Non-zero is true.
 *   self: For true. May be an osm_number.
 *   other: For false. May be an osm_number.
 *   out: Of the broadcast shape and the promoted dtype. May be exactly an input. */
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

/* self + alpha * other.
 * A real result is rounded once, from the exact value. Integers wrap. So does a number that their dtype
 * cannot hold, except that NumPy's rules refuse it. Such an alpha is refused, but PyTorch's rules let a
 * negative one wrap in an unsigned dtype that holds its magnitude. For bool it is or. By PyTorch's rules,
 * alpha is kept in fp32 for an fp16 or bf16 result.
 *   self: The first term. May be an osm_number.
 *   other: The second term. May be an osm_number.
 *   alpha: What other is multiplied by. Of no higher kind than the result, or an integer.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_add(const osm_context *context, const osm_tensor *self,
                                         const osm_tensor *other, osm_value alpha, const osm_tensor *out);

/* self - alpha * other.
 * It rounds and wraps as add does. Two bools are refused.
 *   self: What is subtracted from. May be an osm_number.
 *   other: What is subtracted. May be an osm_number.
 *   alpha: What other is multiplied by. Of no higher kind than the result, or an integer.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_sub(const osm_context *context, const osm_tensor *self,
                                         const osm_tensor *other, osm_value alpha, const osm_tensor *out);

/* self * other.
 * A real result is correctly rounded, integers wrap as in add, and for bool it is and. A complex one is
 * the plain formula, in fp64. By PyTorch's rules, an other that is a number or has rank 0 is kept in fp32
 * for an fp16 or bf16 result.
 *   self: The first factor. May be an osm_number.
 *   other: The second factor. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_mul(const osm_context *context, const osm_tensor *self,
                                         const osm_tensor *other, const osm_tensor *out);

/* self / other, in true division.
 * A real result is correctly rounded: nothing is multiplied by a reciprocal. Integers and bool give fp32,
 * or fp64 by NumPy's rules, so dividing by 0 gives inf or NaN. A complex result is by Smith's method, in
 * fp64. other is kept in fp32 as in mul.
 *   self: The dividend. May be an osm_number.
 *   other: The divisor. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_div(const osm_context *context, const osm_tensor *self,
                                         const osm_tensor *other, const osm_tensor *out);

/* The negative of each element.
 * Of a float, only the sign bit changes. Integers wrap.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_neg(const osm_context *context, const osm_tensor *self,
                                         const osm_tensor *out);

/* The absolute value of each element.
 * Of a float, only the sign bit changes. A signed dtype's least integer stays as it is. A complex gives
 * the dtype of its parts, within 1 ULP and with no overflow in between. The gradient at 0 is 0.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_abs(const osm_context *context, const osm_tensor *self,
                                         const osm_tensor *out);

/* -1, 0 or 1, as each element is below, at or above 0.
 * NaN and -0 give 0.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_sign(const osm_context *context, const osm_tensor *self,
                                          const osm_tensor *out);

/* The lesser of self and other.
 * NaN is passed on, and -0 is below +0. A number above an integer dtype changes nothing, and one below it
 * is refused; NumPy's rules refuse both. Equal elements each get half the gradient.
 *   self: One candidate. May be an osm_number.
 *   other: The other. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_minimum(const osm_context *context, const osm_tensor *self,
                                             const osm_tensor *other, const osm_tensor *out);

/* The greater of self and other.
 * NaN is passed on, and -0 is below +0. A number below an integer dtype changes nothing, and one above it
 * is refused; NumPy's rules refuse both. Equal elements each get half the gradient.
 *   self: One candidate. May be an osm_number.
 *   other: The other. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_maximum(const osm_context *context, const osm_tensor *self,
                                             const osm_tensor *other, const osm_tensor *out);

/* self, raised to min and then lowered to max.
 * It is minimum(maximum(self, min), max), and so are its gradients; but if no bound is a tensor, self gets
 * its gradient only strictly between the bounds. One bound may be absent. By PyTorch's rules, a bound of
 * rank 0 beside a number is promoted as a number.
 *   self: The values.
 *   min: The lower bound. May be an osm_number. May be NULL.
 *   max: The upper bound. May be an osm_number. May be NULL.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_clamp(const osm_context *context, const osm_tensor *self,
                                           const osm_tensor *min, const osm_tensor *max,
                                           const osm_tensor *out);

/* Whether self equals other.
 * The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and a
 * uint8 is below 300. Only a real or complex number beside a floating or complex tensor is first rounded
 * to its dtype, so an fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0.
 *   self: The left side. May be an osm_number.
 *   other: The right side. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_eq(const osm_context *context, const osm_tensor *self,
                                        const osm_tensor *other, const osm_tensor *out);

/* Whether self differs from other.
 * The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and a
 * uint8 is below 300. Only a real or complex number beside a floating or complex tensor is first rounded
 * to its dtype, so an fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0.
 *   self: The left side. May be an osm_number.
 *   other: The right side. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_ne(const osm_context *context, const osm_tensor *self,
                                        const osm_tensor *other, const osm_tensor *out);

/* Whether self is below other.
 * The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and a
 * uint8 is below 300. Only a real or complex number beside a floating or complex tensor is first rounded
 * to its dtype, so an fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0.
 *   self: The left side. May be an osm_number.
 *   other: The right side. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_lt(const osm_context *context, const osm_tensor *self,
                                        const osm_tensor *other, const osm_tensor *out);

/* Whether self is at most other.
 * The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and a
 * uint8 is below 300. Only a real or complex number beside a floating or complex tensor is first rounded
 * to its dtype, so an fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0.
 *   self: The left side. May be an osm_number.
 *   other: The right side. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_le(const osm_context *context, const osm_tensor *self,
                                        const osm_tensor *other, const osm_tensor *out);

/* Whether self is above other.
 * The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and a
 * uint8 is below 300. Only a real or complex number beside a floating or complex tensor is first rounded
 * to its dtype, so an fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0.
 *   self: The left side. May be an osm_number.
 *   other: The right side. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_gt(const osm_context *context, const osm_tensor *self,
                                        const osm_tensor *other, const osm_tensor *out);

/* Whether self is at least other.
 * The true values are compared, whatever the two dtypes: an int64 2^53 + 1 is above the real 2^53, and a
 * uint8 is below 300. Only a real or complex number beside a floating or complex tensor is first rounded
 * to its dtype, so an fp32 0.1 equals 0.1. NaN is unequal to everything, and -0 equals 0.
 *   self: The left side. May be an osm_number.
 *   other: The right side. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_ge(const osm_context *context, const osm_tensor *self,
                                        const osm_tensor *other, const osm_tensor *out);

/* Whether each element is NaN.
 * A complex is if either part is. Integers and bool never are.
 *   self: The values.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_isnan(const osm_context *context, const osm_tensor *self,
                                           const osm_tensor *out);

/* Whether self and other are both true.
 * Anything but zero is true, NaN too.
 *   self: One condition. May be an osm_number.
 *   other: The other. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_logical_and(const osm_context *context, const osm_tensor *self,
                                                 const osm_tensor *other, const osm_tensor *out);

/* Whether self or other is true.
 * Anything but zero is true, NaN too.
 *   self: One condition. May be an osm_number.
 *   other: The other. May be an osm_number.
 *   out: Of the broadcast shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_logical_or(const osm_context *context, const osm_tensor *self,
                                                const osm_tensor *other, const osm_tensor *out);

/* Whether each element is false.
 * Anything but zero is true, NaN too.
 *   self: The condition.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_logical_not(const osm_context *context, const osm_tensor *self,
                                                 const osm_tensor *out);

/* The sum over some axes.
 * Floats are added in fp64, and fp64 in pairs of them, in an order that only the shape and strides decide,
 * and then rounded once. An fp64 sum can still overflow on the way. Integers and bool give int64, and
 * wrap; by NumPy's rules, unsigned ones give uint64. The sum of nothing is 0. A floating out of another
 * dtype receives the sum rounded once to that dtype, and integers do not wrap on their way to it.
 *   self: The terms.
 *   dims: The axes to reduce. None means all. NULL, with a count of 0, leaves it out.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without those axes. */
OSM_API OSM_NODISCARD osm_status osm_sum(const osm_context *context, const osm_tensor *self,
                                         const int64_t *dims, size_t dim_count, bool keepdim,
                                         const osm_tensor *out);

/* The mean over some axes.
 * It adds as sum does, and divides before it rounds. The mean of nothing is NaN. Integers and bool are
 * refused, except by NumPy's rules, which give fp64.
 *   self: The terms.
 *   dims: The axes to reduce. None means all. NULL, with a count of 0, leaves it out.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without those axes. */
OSM_API OSM_NODISCARD osm_status osm_mean(const osm_context *context, const osm_tensor *self,
                                          const int64_t *dims, size_t dim_count, bool keepdim,
                                          const osm_tensor *out);

/* The greatest element over some axes.
 * NaN is passed on, and -0 is below +0. An empty axis is refused. Equal elements share the gradient.
 *   self: The values.
 *   dims: The axes to reduce. None means all. NULL, with a count of 0, leaves it out.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without those axes, and of self's dtype. */
OSM_API OSM_NODISCARD osm_status osm_amax(const osm_context *context, const osm_tensor *self,
                                          const int64_t *dims, size_t dim_count, bool keepdim,
                                          const osm_tensor *out);

/* The least element over some axes.
 * NaN is passed on, and -0 is below +0. An empty axis is refused. Equal elements share the gradient.
 *   self: The values.
 *   dims: The axes to reduce. None means all. NULL, with a count of 0, leaves it out.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without those axes, and of self's dtype. */
OSM_API OSM_NODISCARD osm_status osm_amin(const osm_context *context, const osm_tensor *self,
                                          const int64_t *dims, size_t dim_count, bool keepdim,
                                          const osm_tensor *out);

/* The index of the first greatest element along an axis.
 * NaN is greatest of all, and -0 equals 0. An empty axis is refused.
 *   self: The values.
 *   dim: The axis. Without it, self is taken flat, in row-major order. May be NULL.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without that axis. */
OSM_API OSM_NODISCARD osm_status osm_argmax(const osm_context *context, const osm_tensor *self,
                                            const int64_t *dim, bool keepdim, const osm_tensor *out);

/* The running sums along an axis.
 * Terms are added in order, in the wider type that sum uses, and each sum is rounded once. The result's
 * dtype, and an out of another, are as in sum.
 *   self: The terms.
 *   dim: The axis.
 *   out: Of self's shape. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_cumsum(const osm_context *context, const osm_tensor *self, int64_t dim,
                                            const osm_tensor *out);

/* The tensors, joined along an axis.
 * They have one shape but for that axis, and are promoted to one dtype. As in PyTorch, one of shape (0) is
 * passed over, whatever the rank of the others. Each is cast straight to out's dtype.
 *   tensors: One or more, of rank 1 or more.
 *   dim: The axis.
 *   out: As long as all together along dim. */
OSM_API OSM_NODISCARD osm_status osm_cat(const osm_context *context, const osm_tensor *const *tensors,
                                         size_t tensor_count, int64_t dim, const osm_tensor *out);

/* self, with the entries along dim that index lists replaced by source's.
 * Where an index repeats, the last wins, and only that entry of source gets a gradient. An index outside
 * [0, size) is refused. A self or source of rank 0 is taken as one element. out may be self.
 *   self: The values that stay.
 *   dim: The axis to index.
 *   index: Of rank 0 or 1.
 *   source: Like self, but as long as index along dim.
 *   out: Like self. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_index_copy(const osm_context *context, const osm_tensor *self,
                                                int64_t dim, const osm_tensor *index,
                                                const osm_tensor *source, const osm_tensor *out);

/* The elements of self in order along an axis, and the indices that they had.
 * It is stable in both directions: equal elements keep their order. -0 equals 0, and every NaN equals
 * every other and is above inf. The values keep their bits.
 *   self: The values.
 *   dim: The axis to sort along.
 *   descending: Whether the greatest comes first.
 *   values: Like self.
 *   indices: Of self's shape. */
OSM_API OSM_NODISCARD osm_status osm_sort(const osm_context *context, const osm_tensor *self, int64_t dim,
                                          bool descending, const osm_tensor *values,
                                          const osm_tensor *indices);

/* The indices that sort self along an axis.
 * They are those of sort, which is stable.
 *   self: The values.
 *   dim: The axis to sort along.
 *   descending: Whether the greatest comes first.
 *   out: Of self's shape. */
OSM_API OSM_NODISCARD osm_status osm_argsort(const osm_context *context, const osm_tensor *self, int64_t dim,
                                             bool descending, const osm_tensor *out);

/* The k greatest or least elements of self along an axis, in order, and their indices.
 * They are the first k entries of sort, so a tie goes to the lowest index, and NaN is greatest.
 *   self: The values.
 *   k: How many, at most the size of the axis.
 *   dim: The axis to sort along.
 *   largest: Whether to take the greatest, and not the least.
 *   values: Like self, but k long along dim.
 *   indices: Of that shape. */
OSM_API OSM_NODISCARD osm_status osm_topk(const osm_context *context, const osm_tensor *self, int64_t k,
                                          int64_t dim, bool largest, const osm_tensor *values,
                                          const osm_tensor *indices);

/* The kth least element of self along an axis, and its index.
 * It is entry k of sort, counted from 1, so NaN is greatest.
 *   self: The values.
 *   k: From 1 to the size of the axis.
 *   dim: The axis to sort along.
 *   keepdim: Whether the results keep that axis, with size 1.
 *   values: Like self, without that axis.
 *   indices: Of that shape. */
OSM_API OSM_NODISCARD osm_status osm_kthvalue(const osm_context *context, const osm_tensor *self, int64_t k,
                                              int64_t dim, bool keepdim, const osm_tensor *values,
                                              const osm_tensor *indices);

/* Where each element of self belongs in a sorted sequence.
 * The order is that of sort, so NaN is last. Two dtypes are compared in the least that holds both, or else
 * in fp64, as in NumPy. A number is first rounded to a floating sequence's dtype, except by NumPy's rules.
 * An unsorted sequence gives some index from 0 to its length.
 *   sorted_sequence: Ascending along its last axis. Any other axes are self's.
 *   self: The values to look for. May be an osm_number.
 *   right: Whether the place is after any equal elements, and not before them.
 *   out: Of self's shape. */
OSM_API OSM_NODISCARD osm_status osm_searchsorted(const osm_context *context,
                                                  const osm_tensor *sorted_sequence, const osm_tensor *self,
                                                  bool right, const osm_tensor *out);

/* Whether each element of self equals any of the test elements.
 * They are compared exactly, as eq compares tensors of any two dtypes. So NaN is in nothing, and -0 equals
 * 0.
 *   self: The values to look for.
 *   test_elements: Of any shape, and in any order.
 *   out: Of self's shape. */
OSM_API OSM_NODISCARD osm_status osm_isin(const osm_context *context, const osm_tensor *self,
                                          const osm_tensor *test_elements, const osm_tensor *out);

/* For each element of index, the one of self that has that index along dim, and its own along the others.
 * An index outside [0, size) is refused. A tensor of rank 0 is taken as one element.
 *   self: The values.
 *   dim: The axis to index.
 *   index: Of self's rank, and no larger but along dim.
 *   out: Of self's dtype and index's shape. */
OSM_API OSM_NODISCARD osm_status osm_gather(const osm_context *context, const osm_tensor *self, int64_t dim,
                                            const osm_tensor *index, const osm_tensor *out);

/* self, with source's entries along dim added to those that index lists.
 * Terms are added in the order of the indices, whatever the threads. fp16 and bf16 are summed in fp32 and
 * rounded once, and other dtypes in themselves, so integers wrap. An index outside [0, size) is refused. A
 * self or source of rank 0 is taken as one element. out may be self.
 *   self: The first terms.
 *   dim: The axis to index.
 *   index: Of rank 0 or 1.
 *   source: Like self, but as long as index along dim.
 *   out: Like self. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_index_add(const osm_context *context, const osm_tensor *self,
                                               int64_t dim, const osm_tensor *index, const osm_tensor *source,
                                               const osm_tensor *out);

/* self, with each element of source folded into the one that gather would take for it.
 * Terms are taken in the order of the indices, whatever the threads. Sums are as in index_add. An extreme
 * passes NaN on, keeps the earlier of two equal values, and shares its gradient among them. An index
 * outside [0, size) is refused. out may be self.
 *   self: The values that stay, or the first terms.
 *   dim: The axis to index.
 *   index: Of self's rank, and no larger but along dim.
 *   source: Of self's dtype, and at least as large as index.
 *   reduce: sum, amax or amin. Complex dtypes have only the first.
 *   include_self: Whether an element that has terms counts as one itself.
 *   out: Like self. May be exactly an input. */
OSM_API OSM_NODISCARD osm_status osm_scatter_reduce(const osm_context *context, const osm_tensor *self,
                                                    int64_t dim, const osm_tensor *index,
                                                    const osm_tensor *source, const char *reduce,
                                                    bool include_self, const osm_tensor *out);

/* The index of the first least element along an axis.
 * NaN counts as least of all, and -0 equals 0. An empty axis is refused.
 *   self: The values.
 *   dim: The axis. Without it, self is taken flat, in row-major order. May be NULL.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without that axis. */
OSM_API OSM_NODISCARD osm_status osm_argmin(const osm_context *context, const osm_tensor *self,
                                            const int64_t *dim, bool keepdim, const osm_tensor *out);

/* Whether any element over some axes is not zero.
 * Of nothing it is false. NaN is not zero, and -0 is. It stops reading once the answer is known.
 *   self: The values.
 *   dims: The axes to reduce. None means all. NULL, with a count of 0, leaves it out.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without those axes. */
OSM_API OSM_NODISCARD osm_status osm_any(const osm_context *context, const osm_tensor *self,
                                         const int64_t *dims, size_t dim_count, bool keepdim,
                                         const osm_tensor *out);

/* Whether no element over some axes is zero.
 * Of nothing it is true. NaN is not zero, and -0 is. It stops reading once the answer is known.
 *   self: The values.
 *   dims: The axes to reduce. None means all. NULL, with a count of 0, leaves it out.
 *   keepdim: Whether the result keeps reduced axes, with size 1.
 *   out: Without those axes. */
OSM_API OSM_NODISCARD osm_status osm_all(const osm_context *context, const osm_tensor *self,
                                         const int64_t *dims, size_t dim_count, bool keepdim,
                                         const osm_tensor *out);

#ifdef __cplusplus
}
#endif

#endif
