/* The one matrix product. The left operand is converted whole. The right, which is a model's weights, is
 * taken in panels of a few columns, so that it is read from memory once and never held in a second form. */
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "nn/blas.h"
#include "nn/nn.h"

enum {
    /* With few rows, memory sets the pace, and a panel should stay in the nearest caches. With many, OpenBLAS
     * packs the rows again for each panel, which should then be wide. */
    FEW_ROWS = 4,
    NARROW_PANEL_ELEMENTS = 16384,
    WIDE_PANEL_COLUMNS = 256,
    LEAST_WORK_PER_TASK = 1 << 15
};

typedef struct product {
    tensor_ref a, b, out; /* of one batch shape */
    const weights *source;
    int64_t rows, depth, columns, width, panels_per_matrix, panels, tasks, scratch_bytes;
    bool has_few_rows; /* and those of fp32 */
    bool reads_in_place;
    char *scratch;
    _Atomic osm_status status;
} product;

static osm_tensor matrix_of(tensor_ref x, int64_t batch) {
    int64_t offset = 0;
    for (int axis = x->rank - 2; axis-- > 0; batch /= x->shape[axis])
        offset += batch % x->shape[axis] * x->strides[axis];
    return (osm_tensor){(char *)x->data + offset * (int64_t)osm_dtype_size(x->dtype), x->dtype, .rank = 2,
                        .shape = {size_of(x, -2), size_of(x, -1)},
                        .strides = {x->strides[x->rank - 2], x->strides[x->rank - 1]}};
}

osm_tensor columns_of(tensor_ref matrix, int64_t first, int64_t count) {
    osm_tensor view = *matrix;
    view.data = (char *)view.data + first * view.strides[1] * (int64_t)osm_dtype_size(view.dtype);
    view.shape[1] = count;
    return view;
}

/* The distance between the lines of a matrix that BLAS can read along `axis`, or 0. */
static int leading_size(tensor_ref matrix, int axis) {
    const int64_t length = matrix->shape[axis],
                  distance = matrix->shape[!axis] == 1 ? length : matrix->strides[!axis];
    return (length == 1 || matrix->strides[axis] == 1) && distance >= length && distance <= INT_MAX
               ? (int)distance
               : 0;
}

/* tile = a @ panel, where a and tile are row-major. */
static void call_blas(tensor_ref a, tensor_ref panel, tensor_ref tile) {
    const int m = (int)a->shape[0], k = (int)a->shape[1], n = (int)panel->shape[1];
    const bool by_columns = leading_size(panel, 0) > 0;
    const int distance = leading_size(panel, !by_columns);
    const CBLAS_TRANSPOSE turn = by_columns ? CblasTrans : CblasNoTrans;
    enter_blas();
    if (a->dtype == OSM_FP64)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, turn, m, n, k, 1, a->data, k, panel->data, distance, 0,
                    tile->data, n);
    else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, turn, m, n, k, 1, a->data, k, panel->data, distance, 0,
                    tile->data, n);
    leave_blas();
}

static bool needs_no_loading(const product *p) {
    tensor_ref b = p->b;
    if (p->source->load)
        return false;
    const osm_tensor matrix = matrix_of(b, 0);
    return (p->has_few_rows && can_take_dots(b)) ||
           (b->dtype == p->a->dtype && (leading_size(&matrix, 0) > 0 || leading_size(&matrix, 1) > 0));
}

static osm_status multiply_panel(const product *p, int64_t index, char *scratch) {
    const int64_t batch = index / p->panels_per_matrix, first = index % p->panels_per_matrix * p->width;
    const int64_t count = p->columns - first < p->width ? p->columns - first : p->width;
    const int64_t width = (int64_t)osm_dtype_size(p->a->dtype);
    const osm_tensor a = matrix_of(p->a, batch), b = matrix_of(p->b, batch), out = matrix_of(p->out, batch);
    const osm_tensor tile = osm_dense(scratch, a.dtype, 2, (int64_t[]){p->rows, count}),
                     place = columns_of(&out, first, count);
    osm_tensor panel = osm_dense(scratch + p->rows * count * width, a.dtype, 2, (int64_t[]){p->depth, count});
    if (p->source->load || llabs(b.strides[0]) <= llabs(b.strides[1]))
        panel.strides[0] = 1, panel.strides[1] = p->depth;
    osm_status status = OSM_OK;
    const osm_tensor given = columns_of(&b, first, count);
    if (p->reads_in_place)
        panel = given;
    else if (p->source->load)
        status = p->source->load(p->source, first, &panel, (char *)panel.data + p->depth * count * width);
    else
        status = osm_copy(serial_context(), &given, &panel);
    if (status != OSM_OK)
        return status;
    if (p->has_few_rows && can_take_dots(&panel))
        take_dots(&a, &panel, tile.data);
    else
        call_blas(&a, &panel, &tile);
    return osm_copy(serial_context(), &tile, &place);
}

static void multiply_share(void *job, size_t index) {
    product *p = job;
    const int64_t task = (int64_t)index;
    for (int64_t i = p->panels * task / p->tasks; i < p->panels * (task + 1) / p->tasks; i++) {
        const osm_status status = multiply_panel(p, i, p->scratch + task * p->scratch_bytes);
        if (status != OSM_OK)
            p->status = status;
    }
}

static void multiply_all(osm_acl_call *c, product *p) {
    const int64_t threads = osm_context_threads(shared_context());
    const int64_t batches = elements_of(p->out) / p->rows / p->columns;
    const bool is_worth_threads = (double)elements_of(p->out) * (double)p->depth >= 2 * LEAST_WORK_PER_TASK;
    const int64_t shares = is_worth_threads ? (threads + batches - 1) / batches : 1;
    p->has_few_rows = p->rows <= FEW_ROWS && p->a->dtype == OSM_FP32;
    p->reads_in_place = needs_no_loading(p);
    const int64_t loaded = p->reads_in_place ? 0 : p->depth;
    const int64_t widest =
        p->has_few_rows && loaded > 0 ? NARROW_PANEL_ELEMENTS / loaded + 1 : WIDE_PANEL_COLUMNS;
    p->panels_per_matrix = ((p->columns - 1) / (widest * shares) + 1) * shares;
    p->width = (p->columns - 1) / p->panels_per_matrix + 1;
    p->panels_per_matrix = (p->columns - 1) / p->width + 1;
    p->panels = batches * p->panels_per_matrix;
    p->tasks = !is_worth_threads ? 1 : threads < p->panels ? threads : p->panels;
    const int64_t per_column =
        (p->rows + loaded) * (int64_t)osm_dtype_size(p->a->dtype) + p->source->spare_bytes;
    p->scratch_bytes = (product_of(c, p->width, per_column) | 63) + 1;
    p->scratch = allocate(c, (size_t)product_of(c, p->tasks, p->scratch_bytes));
    in_parallel((size_t)p->tasks, multiply_share, p);
    if (p->status != OSM_OK)
        refuse(c, "a tensor is misaligned, or out overlaps itself");
}

static void span_of(tensor_ref x, uintptr_t ends[2]) {
    const int64_t width = (int64_t)osm_dtype_size(x->dtype);
    ends[0] = (uintptr_t)x->data, ends[1] = ends[0] + (uintptr_t)width;
    for (int axis = 0; axis < x->rank; axis++)
        ends[x->strides[axis] > 0] += (uintptr_t)((x->shape[axis] - 1) * x->strides[axis] * width);
}

static bool may_overlap(tensor_ref a, tensor_ref b) {
    uintptr_t first[2], second[2];
    span_of(a, first), span_of(b, second);
    return first[0] < second[1] && second[0] < first[1];
}

tensor_ref multiply(osm_acl_call *c, tensor_ref a, const weights *b, tensor_ref out) {
    const osm_dtype dtype = a->dtype == OSM_FP64 || b->values->dtype == OSM_FP64 ? OSM_FP64 : OSM_FP32;
    product p = {dense_as(c, a, dtype), b->values, out, b, size_of(a, -2), size_of(a, -1),
                 size_of(b->values, -1)};
    if (p.depth != size_of(p.b, -2))
        refuse(c, "the left operand has %" PRId64 " columns, and the right one %" PRId64 " rows", p.depth,
               size_of(p.b, -2));
    if (p.rows > INT_MAX || p.depth > INT_MAX)
        refuse(c, "the left operand has more than %d rows or columns", INT_MAX);
    if ((uintptr_t)a->data % osm_dtype_size(a->dtype) != 0 ||
        (uintptr_t)p.b->data % osm_dtype_size(p.b->dtype) != 0)
        refuse(c, "an operand's data is misaligned");
    match_batches(c, &p.a, &p.b);
    osm_tensor *like = view_of(c, p.a);
    like->shape[like->rank - 1] = p.columns;
    if (out)
        expect_shape(c, "out", out, like);
    const bool has_work = has_data(c) && p.depth > 0 && elements_of(like) > 0;
    if (!out || (has_work && (may_overlap(out, p.a) || may_overlap(out, p.b))))
        p.out = blank(c, like);
    if (has_work)
        multiply_all(c, &p);
    else
        fill(c, p.out, int_value(0));
    return out && out != p.out ? copy_into(c, p.out, out) : p.out;
}
