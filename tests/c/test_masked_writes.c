/* A masked write in place stores to no element outside the mask, not even the value that is there. With the
 * argument "cuda", the tensors go to the CUDA engines that run on the host. */
#include <pthread.h>
#include <unistd.h>

#include "unit.h"

typedef enum masked_write {
    FILL,
    SCATTER,
    WHERE_KEEPING_OTHER,
    WHERE_KEEPING_SELF,
    INDEX_COPY,
    WRITES
} masked_write;

typedef enum mask_shape {
    BY_ELEMENT,
    BY_ROW,
    BY_COLUMN,
    MASK_SHAPES
} mask_shape;

/* Strides are in elements. A column stride of 0 stands for a transposed layout. */
static const struct {
    int64_t columns, row_stride, column_stride;
} layouts[] = {{1, 1, 1}, {50, 50, 1}, {3, 4, 1}, {200, 203, 1}, {1100, 2200, 2}, {70, -70, -1}, {37, 1, 0}};

static const osm_dtype dtypes[] = {OSM_UINT8, OSM_INT16, OSM_FP32, OSM_INT64, OSM_COMPLEX128};
static osm_device device = {OSM_DEVICE_CPU};

static osm_tensor matrix(void *data, osm_dtype dtype, int64_t rows, int64_t columns) {
    osm_tensor tensor = osm_dense(data, dtype, 2, (int64_t[]){rows, columns});
    tensor.device = device;
    return tensor;
}

/* `mask` is what the operator is given, so WHERE_KEEPING_SELF writes where it is false. */
static osm_status write_masked(const osm_context *context, masked_write write, const osm_tensor *x,
                               const osm_tensor *mask, const osm_tensor *values, const osm_tensor *out) {
    switch (write) {
    case FILL: return osm_masked_fill(context, x, mask, (osm_value){OSM_VALUE_INT, {7}}, out);
    case SCATTER: return osm_masked_scatter(context, x, mask, values, out);
    case WHERE_KEEPING_OTHER: return osm_where(context, mask, values, x, out);
    case WHERE_KEEPING_SELF: return osm_where(context, mask, x, values, out);
    default: return osm_index_copy(context, x, 0, mask, values, out);
    }
}

/* x lies over 16 pages, of which the second is read-only. Its result is held to that of the same call into
 * other memory. */
static void check_write(const osm_context *context, masked_write write, osm_dtype dtype, size_t layout,
                        mask_shape shape) {
    const int64_t page = sysconf(_SC_PAGESIZE), width = (int64_t)osm_dtype_size(dtype);
    const int64_t bytes = 16 * page, room = bytes / width - 3, columns = layouts[layout].columns;
    const bool is_transposed = layouts[layout].column_stride == 0,
               is_reversed = layouts[layout].row_stride < 0;
    const int64_t rows = room / (is_transposed ? columns : llabs(layouts[layout].row_stride));
    const guarded pages = map_guarded((size_t)bytes);
    char *closed = pages.start + page;
    random_bytes(pages.start, (size_t)bytes);
    osm_tensor x = matrix(pages.start + (is_reversed ? room : 3) * width, dtype, rows, columns);
    x.strides[0] = layouts[layout].row_stride;
    x.strides[1] = is_transposed ? rows : layouts[layout].column_stride;

    const int64_t mask_rows = shape == BY_COLUMN ? 1 : rows, mask_columns = shape == BY_ROW ? 1 : columns;
    const int64_t percent = (int64_t[]){2, 50, 99, 100}[random_between(0, 3)];
    bool *stores = allocate((size_t)(rows * columns));
    for (int64_t i = 0; i < mask_rows * mask_columns; i++)
        stores[i] = random_between(0, 99) < percent;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            const char *element = (char *)x.data + (row * x.strides[0] + column * x.strides[1]) * width;
            if (element >= closed && element < closed + page)
                stores[row % mask_rows * mask_columns + column % mask_columns] = false;
        }
    }
    const bool is_wide = write == INDEX_COPY || random_between(0, 3) == 0;
    int64_t *numbers = allocate((size_t)(rows * columns) * sizeof(int64_t)), listed = 0;
    for (int64_t i = 0; i < mask_rows * mask_columns; i++) {
        stores[i] ^= write == WHERE_KEEPING_SELF;
        if (write != INDEX_COPY)
            numbers[i] = (int64_t)stores[i] << 40;
        else if (stores[i])
            numbers[listed++] = i;
    }
    const osm_tensor mask = write == INDEX_COPY ? osm_vector(numbers, OSM_INT64, listed)
                            : is_wide           ? matrix(numbers, OSM_INT64, mask_rows, mask_columns)
                                                : matrix(stores, OSM_BOOL, mask_rows, mask_columns);

    const size_t dense_bytes = (size_t)(rows * columns * width);
    char *source = allocate(2 * dense_bytes), *expected = allocate(dense_bytes), *got = allocate(dense_bytes);
    const bool is_where = write == WHERE_KEEPING_OTHER || write == WHERE_KEEPING_SELF;
    random_bytes(source, 2 * dense_bytes);
    osm_tensor values = matrix(source, is_where && random_between(0, 2) == 0 ? OSM_UINT8 : dtype,
                               write == INDEX_COPY ? listed : rows, columns);
    const int64_t spread = random_between(0, 2); /* one value for all, dense, or strided */
    values.strides[0] *= spread;
    values.strides[1] *= spread;
    const osm_tensor apart = matrix(expected, dtype, rows, columns),
                     copied = matrix(got, dtype, rows, columns);
    assert_ok(write_masked(context, write, &x, &mask, &values, &apart));
    set_writable(closed, (size_t)page, false);
    assert_ok(write_masked(context, write, &x, &mask, &values, &x));
    assert_ok(osm_copy(context, &x, &copied));
    if (memcmp(got, expected, dense_bytes) != 0)
        fail_msg("write %d of %s is wrong in layout %zu, by a mask of shape %d", write, osm_dtype_name(dtype),
                 layout, shape);
    free(stores), free(numbers), free(source), free(expected), free(got);
    unmap_guarded(pages);
}

static void check_everywhere(masked_write write) {
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++) {
        osm_context *context = context_for(isa, 2);
        if (!context || (device.type != OSM_DEVICE_CPU && isa != OSM_ISA_SCALAR))
            continue;
        assert_ok(osm_context_set_promotion(context, OSM_PROMOTE_TORCH));
        for (size_t d = 0; d < LENGTH(dtypes); d++)
            for (size_t layout = 0; layout < LENGTH(layouts); layout++)
                for (mask_shape shape = 0; shape < MASK_SHAPES; shape++)
                    if (write != INDEX_COPY || shape == BY_ROW)
                        check_write(context, write, dtypes[d], layout, shape);
    }
}

TEST(masked_fill_leaves_read_only_pages) {
    check_everywhere(FILL);
}

TEST(masked_scatter_leaves_read_only_pages) {
    check_everywhere(SCATTER);
}

TEST(where_leaves_read_only_pages_of_other) {
    check_everywhere(WHERE_KEEPING_OTHER);
}

TEST(where_leaves_read_only_pages_of_self) {
    check_everywhere(WHERE_KEEPING_SELF);
}

TEST(index_copy_leaves_read_only_pages) {
    if (device.type != OSM_DEVICE_CPU)
        skip_test(__func__, "the CUDA back end does not cover it");
    check_everywhere(INDEX_COPY);
}

TEST(a_choice_between_out_and_itself_stores_nothing) {
    const guarded pages = map_guarded(64);
    bool flags[64] = {true, false, true};
    const osm_tensor x = matrix(pages.start, OSM_UINT8, 8, 8), mask = matrix(flags, OSM_BOOL, 8, 8);
    set_writable(pages.start, 64, false);
    assert_ok(osm_where(NULL, &mask, &x, &x, &x));
    unmap_guarded(pages);
}

enum {
    SHARED = 2048,
    ROUNDS = 300
};

typedef struct writer {
    const osm_context *context;
    masked_write write;
    osm_dtype dtype;
    char *x;
    bool owns[SHARED];
    pthread_barrier_t *start;
    int64_t lost;
} writer;

/* Writes its own elements over and over. They must then hold what it wrote last, whatever the other does. */
static void *write_own_elements(void *writer_pointer) {
    writer *w = writer_pointer;
    const size_t width = osm_dtype_size(w->dtype);
    bool flags[SHARED];
    _Alignas(16) char value[16];
    for (size_t i = 0; i < SHARED; i++)
        flags[i] = w->owns[i] != (w->write == WHERE_KEEPING_SELF);
    const osm_tensor x = matrix(w->x, w->dtype, 1, SHARED), mask = matrix(flags, OSM_BOOL, 1, SHARED);
    osm_tensor values = matrix(value, w->dtype, 1, SHARED);
    values.strides[1] = 0;
    pthread_barrier_wait(w->start);
    for (int round = 1; round <= ROUNDS; round++) {
        memset(value, round, sizeof value);
        w->lost += write_masked(w->context, w->write, &x, &mask, &values, &x) != OSM_OK;
        for (size_t i = 0; i < SHARED; i++)
            w->lost += w->owns[i] && w->x[i * width] != value[0];
    }
    return NULL;
}

/* Pages cannot show a store to a neighbour in the same vector. */
TEST(threads_with_complementary_masks_lose_no_write) {
    _Alignas(16) static char x[SHARED * 16];
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, 2), 0);
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++) {
        const osm_context *context = context_for(isa, 1);
        for (size_t d = 0; context && d < LENGTH(dtypes); d++) {
            for (masked_write write = SCATTER; write <= WHERE_KEEPING_SELF; write++) {
                writer first = {context, write, dtypes[d], x, .start = &start}, second = first;
                for (size_t i = 0; i < SHARED; i++) {
                    first.owns[i] = random_between(0, 99) < (write == WHERE_KEEPING_SELF ? 1 : 50);
                    second.owns[i] = !first.owns[i];
                }
                pthread_t thread;
                assert_int_equal(pthread_create(&thread, NULL, write_own_elements, &second), 0);
                write_own_elements(&first);
                pthread_join(thread, NULL);
                assert_int_equal(first.lost + second.lost, 0);
            }
        }
        if (device.type != OSM_DEVICE_CPU)
            break;
    }
    pthread_barrier_destroy(&start);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "cuda") == 0)
        device.type = OSM_DEVICE_CUDA;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_fill_leaves_read_only_pages),
        cmocka_unit_test(masked_scatter_leaves_read_only_pages),
        cmocka_unit_test(where_leaves_read_only_pages_of_other),
        cmocka_unit_test(where_leaves_read_only_pages_of_self),
        cmocka_unit_test(index_copy_leaves_read_only_pages),
        cmocka_unit_test(a_choice_between_out_and_itself_stores_nothing),
        cmocka_unit_test(threads_with_complementary_masks_lose_no_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
