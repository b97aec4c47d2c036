/* The entry points for products of floating matrices, and for solving with one. */
#include <limits.h>

#include "nn/blas.h"
#include "nn/nn.h"

/* As torch.matmul: a vector is a row on the left and a column on the right, and out lacks that axis. */
static void multiply_into_out(osm_acl_call *c, tensor_ref a, tensor_ref b) {
    const int rank = (a->rank > b->rank ? a->rank : b->rank) - (a->rank == 1 || b->rank == 1);
    tensor_ref out = floating(c, "out", rank, rank);
    if (b->rank == 1)
        b = with_axis(c, b, 1, 1), out = with_axis(c, out, -1, 1);
    if (a->rank == 1)
        a = with_axis(c, a, 0, 1), out = with_axis(c, out, -2, 1);
    multiply(c, a, &(weights){b}, out);
}

void osm_acl_nn_matmul(osm_acl_call *c) {
    tensor_ref a = floating(c, "self", 1, OSM_MAX_RANK);
    multiply_into_out(c, a, floating(c, "mat2", 1, OSM_MAX_RANK));
}

void osm_acl_nn_mm(osm_acl_call *c) {
    tensor_ref a = floating(c, "self", 2, 2);
    multiply_into_out(c, a, floating(c, "mat2", 2, 2));
}

void osm_acl_nn_batch_matmul(osm_acl_call *c) {
    tensor_ref a = floating(c, "self", 3, 3);
    multiply_into_out(c, a, floating(c, "mat2", 3, 3));
}

void osm_acl_nn_mv(osm_acl_call *c) {
    /* The matrix goes on the right, where it is not converted whole. */
    tensor_ref matrix = swapped(c, floating(c, "self", 2, 2), 0, 1);
    multiply_into_out(c, floating(c, "vec", 1, 1), matrix);
}

typedef struct systems {
    const double *a;
    double *x;
    int rows, columns;
    CBLAS_UPLO half;
    CBLAS_TRANSPOSE turn;
    CBLAS_DIAG diagonal;
} systems;

static void solve_one(void *job, size_t batch) {
    const systems *s = job;
    const size_t first_row = batch * (size_t)s->rows;
    enter_blas();
    cblas_dtrsm(CblasRowMajor, CblasLeft, s->half, s->turn, s->diagonal, s->rows, s->columns, 1,
                s->a + first_row * (size_t)s->rows, s->rows, s->x + first_row * (size_t)s->columns,
                s->columns);
    leave_blas();
}

void osm_acl_nn_triangular_solve(osm_acl_call *c) {
    tensor_ref x = floating(c, "self", 2, OSM_MAX_RANK), a = floating(c, "A", 2, OSM_MAX_RANK);
    const int64_t rows = size_of(x, -2), columns = size_of(x, -1);
    if (size_of(a, -2) != rows || size_of(a, -1) != rows)
        refuse(c, "A must be square, with as many rows as self, %" PRId64, rows);
    if (columns > INT_MAX)
        refuse(c, "self has more than %d columns", INT_MAX);
    match_batches(c, &x, &a);
    x = widened(c, x), a = widened(c, a);
    systems all = {a->data,
                   x->data,
                   (int)rows,
                   (int)columns,
                   integer(c, "upper") ? CblasUpper : CblasLower,
                   integer(c, "transpose") ? CblasTrans : CblasNoTrans,
                   integer(c, "unitriangular") ? CblasUnit : CblasNonUnit};
    if (has_data(c) && elements_of(x) > 0)
        in_parallel((size_t)(elements_of(x) / rows / columns), solve_one, &all);
    store(c, a, "copyOfA");
    store(c, x, "x");
}
