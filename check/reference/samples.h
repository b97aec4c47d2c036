/* Samples, and parts of them, that several operators share. */
#ifndef CHK_SAMPLES_H
#define CHK_SAMPLES_H

#include "check/case/words.h"
#include "check/reference/op.h"

#define CHK_THREADED CHK_SHAPE(CHK_THREADED_ROWS, CHK_THREADED_COLUMNS)
#define CHK_DEEPEST CHK_SHAPE(2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 3)

/* Kernels that move data go by element width, so one dtype of each gets the large samples. */
bool chk_stands_for_width(osm_dtype dtype);

/* A bool tensor. */
chk_arg *chk_mask(chk_suite *suite, chk_shape shape, double density);

/* One whose data are listed, so that it selects the same under every seed. */
chk_arg *chk_fixed_mask(chk_suite *suite, chk_shape shape, double density);

/* A mask of an integer or bool dtype, with extreme values. Only Opsmith promises to take a wide one. */
chk_arg *chk_integer_mask(chk_suite *suite, osm_dtype dtype, chk_shape shape);

/* Any dtype but this one. */
osm_dtype chk_another_dtype(osm_dtype dtype);

/* The dtype that many further on, round and round. */
osm_dtype chk_dtype_after(osm_dtype dtype, int steps);

/* How many positions the mask at `position` selects when it is broadcast to `shape`, under the case's own
 * seed. -1 if that is too large to be worth finding out. */
int64_t chk_count_selected(const chk_case *c, int position, const chk_shape *shape);

typedef chk_arg *chk_style_fn(chk_arg *tensor);
chk_arg *chk_as_it_is(chk_arg *tensor);

/* Values and a mask that broadcast against each other. */
typedef struct chk_masked {
    chk_shape values, mask;
    double density;
    chk_style_fn *values_style, *mask_style;
} chk_masked;

/* For each of the usual pairs: starts a sample, and has `add` give its arguments. */
void chk_add_masked_samples(chk_suite *suite, osm_dtype dtype,
                            void (*add)(chk_suite *suite, osm_dtype dtype, const chk_masked *pair));

/* A tensor in which `axes` axes from `dim` on number its rows. */
typedef struct chk_rows {
    chk_shape shape;
    int dim, axes;
    double density;
    chk_style_fn *values_style, *mask_style;
} chk_rows;

/* The shape of those axes. */
chk_shape chk_row_axes(const chk_rows *rows);

/* The same, for rows of every width that an engine tells apart, numbered by `least_axes` to `most_axes`
 * axes. */
void chk_add_row_samples(chk_suite *suite, osm_dtype dtype, int least_axes, int most_axes,
                         void (*add)(chk_suite *suite, osm_dtype dtype, const chk_rows *rows));

typedef struct chk_sample_number {
    osm_dtype dtype;
    long double real;
    double imaginary;
} chk_sample_number;

/* Numbers of every kind, which wrap, overflow or round in one dtype or another. They repeat after a prime
 * number of turns. */
const chk_sample_number *chk_sample_number_at(int turn);

/* A sample or an error input for each kind of fill value. `add` gives the arguments before it. */
void chk_add_fill_samples(chk_suite *suite, osm_dtype dtype, void (*add)(chk_suite *suite, osm_dtype dtype));

#endif
