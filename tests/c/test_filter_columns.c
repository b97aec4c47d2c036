/* Taking Arrow data over, filtering it, and giving it out. */
#include <inttypes.h>
#include <unistd.h>

#include "arrow_data.h"
#include "unit.h"

/* The allocation that fails, counting down. It is negative while none is to. */
static int64_t countdown = -1;

static bool may_allocate(void) {
    return countdown < 0 || countdown-- > 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_malloc(size_t bytes), *__real_calloc(size_t count, size_t size),
    *__real_realloc(void *old, size_t bytes);
void *__wrap_malloc(size_t bytes), *__wrap_calloc(size_t count, size_t size),
    *__wrap_realloc(void *old, size_t bytes);

void *__wrap_malloc(size_t bytes) {
    return may_allocate() ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return may_allocate() ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *old, size_t bytes) {
    return may_allocate() ? __real_realloc(old, bytes) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

static void *allocate_guarded(void *user, size_t bytes) {
    (void)user;
    if (!may_allocate())
        return NULL;
    unreleased++;
    return memset(map_guarded(bytes).end - bytes, 0xa5, bytes);
}

static void release_guarded(void *user, void *block, size_t bytes) {
    (void)user;
    unreleased--;
    unmap_guarded((guarded){(char *)block - (uintptr_t)block % (uintptr_t)sysconf(_SC_PAGESIZE),
                            (char *)block + bytes});
}

static const osm_memory guarded_memory = {allocate_guarded, release_guarded};

static osm_status subset_of(const osm_context *context, bool *truths, int64_t rows, osm_subset **subset) {
    const osm_tensor mask = osm_vector(truths, OSM_BOOL, rows);
    return osm_subset_create(context, &(osm_term){OSM_TEST_TRUE, {.tensor = &mask}}, 1, subset);
}

static void check_null_counts(const data_type *type, const struct ArrowArray *array) {
    const layout own = type->form->layout;
    const uint8_t *valid = own == NOTHING ? NULL : array->buffers[0];
    int64_t nulls = own == NOTHING ? array->length : 0;
    for (int64_t i = array->offset; valid && i < array->offset + array->length; i++)
        nulls += !(valid[i / 8] >> i % 8 & 1);
    assert_int_equal(array->null_count, nulls);
    for (int64_t i = 0; own != LIST_VIEWS && i < array->n_children; i++) /* whose items are the input's */
        check_null_counts(type->children[i], array->children[i]);
}

typedef struct trial {
    const osm_context *context;
    data_type *type;
    int64_t rows, *values;
    bool *truths;
    producer input;
    struct ArrowArray results[MOST_CHUNKS + 1];
    osm_status status;
} trial;

static void open_trial(trial *t, const osm_context *context, data_type *type, int64_t rows) {
    *t = (trial){context, type, rows, allocate((size_t)rows * sizeof *t->values), allocate((size_t)rows)};
    open_producer(&t->input, type, rows, false, t->values);
    random_truths(t->truths, rows);
}

static osm_status read_results(struct ArrowArrayStream *stream, struct ArrowArray *results) {
    struct ArrowSchema schema;
    int code = stream->get_schema(stream, &schema);
    if (code == 0)
        schema.release(&schema);
    while (code == 0 && (code = stream->get_next(stream, results)) == 0 && results->release)
        results++;
    stream->release(stream);
    return code == 0 ? OSM_OK : OSM_ERR_NO_MEMORY;
}

/* Only the results outlive this. */
static void *run_trial(void *trial_pointer) {
    trial *t = trial_pointer;
    osm_column *column = NULL;
    osm_subset *subset = NULL;
    struct ArrowArrayStream output;
    osm_status status = osm_column_from_stream(&t->input.stream, &column);
    if (status == OSM_OK)
        status = subset_of(t->context, t->truths, t->rows, &subset);
    if (status == OSM_OK)
        status = (t->rows % 3 == 1 ? osm_subset_filter_sharing : osm_subset_filter)(
            t->context, subset, column, t->rows % 4 == 3 ? NULL : &guarded_memory);
    if (status == OSM_OK)
        status = osm_column_to_stream(column, &output);
    osm_subset_release(subset);
    osm_column_release(column);
    t->status = status == OSM_OK ? read_results(&output, t->results) : status;
    return NULL;
}

static void check_results(const trial *t) {
    int64_t row = 0;
    for (const struct ArrowArray *result = t->results; result->release; result++) {
        check_null_counts(t->type, result);
        for (int64_t i = 0; i < result->length; i++, row++) {
            while (row < t->rows && !t->truths[row])
                row++;
            if (row == t->rows || value_at(t->type, result, i) != t->values[row])
                fail_msg("row %" PRId64 " of %" PRId64 " of \"%s\" is wrong", row, t->rows,
                         t->type->form->format);
        }
    }
    assert_null(memchr(t->truths + row, true, (size_t)(t->rows - row)));
}

static void close_trial(trial *t) {
    if (t->status == OSM_OK)
        check_results(t);
    for (struct ArrowArray *result = t->results; result->release; result++)
        result->release(result);
    assert_int_equal(unreleased, 0);
    free(t->values), free(t->truths);
}

static void check_filter(const osm_context *context, data_type *type, int64_t rows) {
    trial t;
    open_trial(&t, context, type, rows);
    run_trial(&t);
    assert_ok(t.status);
    close_trial(&t);
    free_type(type);
}

TEST(random_columns_keep_the_selected_rows) {
    for (size_t i = 0; i < 6000; i++)
        check_filter(random_context(), random_type(3), random_between(0, i % 10 == 0 ? 3000 : 200));
}

TEST(long_columns_do_on_threads) {
    const long before = threaded_loops();
    for (size_t i = 0; i < 60; i++)
        check_filter(random_context(), random_type(1), random_between(60000, 300000));
    assert_true(threaded_loops() > before + 20);
}

TEST(so_does_a_result_that_is_streamed) {
    data_type *type = new_type("d:30,0", NULL, NULL, NULL);
    trial t;
    open_trial(&t, random_context(), type, 1700000);
    for (int64_t row = 0; row < t.rows; row++)
        t.truths[row] = random_between(0, 29) > 0;
    run_trial(&t);
    assert_ok(t.status);
    close_trial(&t);
    free_type(type);
}

TEST(each_failed_allocation_gives_an_error_and_no_leak) {
    int64_t failures = 0, types = 0;
    for (size_t i = 0; i < 150; i++) {
        data_type *type = random_type(2);
        bool has_failed = true;
        for (int64_t allowed = 0; has_failed; allowed++) {
            trial t;
            open_trial(&t, context_for(OSM_ISA_SCALAR, 1), type, 50);
            countdown = allowed;
            run_trial(&t);
            has_failed = countdown < 0;
            countdown = -1;
            assert_int_equal(t.status, has_failed ? OSM_ERR_NO_MEMORY : OSM_OK);
            failures += has_failed;
            close_trial(&t);
        }
        free_type(type);
        types++;
    }
    assert_true(failures > 10 * types);
}

TEST(so_does_one_in_a_predicate) {
    data_type *type = new_type("#c", new_type("d:30,0", NULL, NULL, NULL), NULL, NULL);
    producer input;
    osm_column *column = NULL;
    open_producer(&input, type, 9000, true, NULL);
    assert_ok(osm_column_from_stream(&input.stream, &column));
    osm_literal literals[9];
    osm_term terms[11];
    for (size_t i = 0; i < LENGTH(literals); i++)
        literals[i] = (osm_literal){{OSM_VALUE_INT, .as.i = (int64_t)i}};
    for (size_t i = 0; i < LENGTH(terms); i++)
        terms[i] =
            i < 6 ? (osm_term){OSM_TEST_IN, {column}, literals, LENGTH(literals)} : (osm_term){OSM_TEST_OR};
    osm_subset *subset = NULL;
    const osm_context *context = context_for(OSM_ISA_SCALAR, 1);
    int64_t allowed = 0;
    for (; !subset; allowed++) {
        countdown = allowed;
        const osm_status status = osm_subset_create(context, terms, LENGTH(terms), &subset);
        const bool has_failed = countdown < 0;
        countdown = -1;
        assert_int_equal(status, has_failed ? OSM_ERR_NO_MEMORY : OSM_OK);
    }
    assert_true(allowed > 20);
    osm_subset_release(subset), osm_column_release(column), free_type(type);
}

static data_type *nested_type(const char *format, int depth) {
    data_type *type = new_type("u", NULL, NULL, NULL);
    while (depth-- > 0)
        type = new_type(depth % 16 == 0 ? "+l" : format, type, NULL, NULL);
    return type;
}

TEST(the_deepest_type_needs_only_a_small_stack) {
    for (int i = 0; i < 8; i++) {
        trial t;
        open_trial(&t, random_context(), nested_type(i % 2 ? "+s" : "+w:1", 64), 500);
        run_on_small_stack(run_trial, &t);
        assert_ok(t.status);
        close_trial(&t);
        free_type(t.type);
    }
}

TEST(a_child_may_outlive_all_else) {
    data_type *type = new_type("+s", new_type("vu", NULL, NULL, NULL), new_type("l", NULL, NULL, NULL), NULL);
    struct ArrowSchema schema = schema_of(type);
    struct ArrowArray array;
    osm_column *column = NULL;
    osm_subset *subset = NULL;
    random_array(type, 2, false, &array);
    const int64_t expected = value_at(type->children[0], array.children[0], array.offset + 1);
    assert_ok(osm_column_from_array(&schema, &array, &column));
    assert_true(!schema.release && !array.release);
    assert_ok(subset_of(NULL, (bool[]){false, true}, 2, &subset));
    assert_ok(osm_subset_filter(NULL, subset, column, NULL));
    assert_int_equal(osm_column_length(column), 1);
    assert_ok(osm_column_to_array(column, &schema, &array));
    struct ArrowArray child = *array.children[0];
    struct ArrowSchema child_schema = *schema.children[0];
    array.children[0]->release = NULL, schema.children[0]->release = NULL;
    array.release(&array), schema.release(&schema), osm_column_release(column), osm_subset_release(subset);
    assert_int_equal(value_at(type->children[0], &child, 0), expected);
    assert_string_equal(child_schema.format, "vu");
    child.release(&child), child_schema.release(&child_schema);
    assert_int_equal(unreleased, 0);
    free_type(type);
}

static void assert_import_refused(struct ArrowSchema *schema, struct ArrowArray *array, osm_status status,
                                  const char *words) {
    osm_column *column = (osm_column *)schema;
    assert_refused(osm_column_from_array(schema, array, &column), status, words);
    assert_null(column);
    assert_int_equal(unreleased, 0);
}

TEST(other_formats_are_refused_by_the_columns_name) {
    static const char *const formats[] = {"",     "+x",   "+mm", "+ux:0", "ll",   "w:",
                                          "w:-1", "w:4x", "+w:", "d:9",   "d:,x", "d:9,2,7",
                                          "t",    "ts",   "tsn", "tsD:",  "ttn:", "txs"};
    data_type *type = new_type("+s", new_type("l", NULL, NULL, NULL), NULL, NULL);
    for (size_t i = 0; i < LENGTH(formats); i++) {
        struct ArrowSchema schema = schema_of(type);
        struct ArrowArray array;
        random_array(type, 5, false, &array);
        schema.children[0]->format = formats[i];
        assert_import_refused(&schema, &array, OSM_ERR_DTYPE, "column \"a\"");
    }
    free_type(type);
    type = nested_type("+s", 65);
    struct ArrowSchema schema = schema_of(type);
    assert_import_refused(&schema, NULL, OSM_ERR_DTYPE, "more than 64");
    free_type(type);
}

TEST(misshapen_structs_are_refused_and_released) {
    for (int fault = 0; fault < 11; fault++) {
        data_type *type =
            new_type("+s", new_type("#c", new_type("u", NULL, NULL, NULL), NULL, NULL), NULL, NULL);
        struct ArrowSchema schema = schema_of(type);
        struct ArrowArray array;
        random_array(type, 5, false, &array);
        struct ArrowArray *child = array.children[0];
        switch (fault) {
        case 0: child->length--; break;
        case 1: child->offset = -1; break;
        case 2: child->offset = INT64_MAX; break;
        case 3: child->n_buffers = 1; break;
        case 4: child->buffers = NULL; break;
        case 5: child->buffers[1] = NULL; break;
        case 6: child->buffers[0] = NULL, child->null_count = 1; break;
        case 7: child->dictionary = NULL; break;
        case 8: child->release(child); break;
        case 9: schema.children[0]->format = "f"; break;
        default: schema.children[0]->n_children = 1;
        }
        assert_import_refused(&schema, &array, OSM_ERR_ARGUMENT, "column \"a\"");
        assert_import_refused(&schema, &array, OSM_ERR_ARGUMENT, "already used");
        free_type(type);
    }
}

TEST(a_stream_that_fails_is_released) {
    for (int i = 0; i < 20; i++) {
        data_type *type = random_type(2);
        producer input;
        osm_column *column = NULL;
        open_producer(&input, type, 99, false, NULL);
        input.fails_at = (int)random_between(0, input.count);
        assert_refused(osm_column_from_stream(&input.stream, &column), OSM_ERR_ARGUMENT, "the disk is gone");
        assert_int_equal(unreleased, 0);
        assert_refused(osm_column_from_stream(&input.stream, &column), OSM_ERR_ARGUMENT, "already used");
        open_producer(&input, type, 99, false, NULL);
        assert_refused(osm_column_from_stream(&input.stream, NULL), OSM_ERR_ARGUMENT, "column is NULL");
        assert_int_equal(unreleased, 0);
        free_type(type);
    }
}

TEST(a_refused_filter_leaves_the_column_alone) {
    data_type *type = new_type("l", NULL, NULL, NULL);
    producer input;
    osm_column *column = NULL;
    osm_subset *two = NULL, *three = NULL;
    struct ArrowArrayStream output;
    for (open_producer(&input, type, 3, false, NULL); input.count == 1;
         open_producer(&input, type, 3, false, NULL))
        input.stream.release(&input.stream);
    assert_ok(osm_column_from_stream(&input.stream, &column));
    assert_ok(subset_of(NULL, (bool[]){true, false}, 2, &two));
    assert_ok(subset_of(NULL, (bool[]){true, false, false}, 3, &three));
    assert_refused(osm_subset_filter(NULL, two, column, NULL), OSM_ERR_ARGUMENT, "3 rows");
    assert_refused(osm_subset_filter(NULL, NULL, column, NULL), OSM_ERR_ARGUMENT, "NULL");
    assert_refused(osm_subset_filter(NULL, three, NULL, NULL), OSM_ERR_ARGUMENT, "NULL");
    assert_refused(osm_subset_filter(NULL, three, column, &(osm_memory){allocate_guarded}), OSM_ERR_ARGUMENT,
                   "NULL");
    assert_refused(osm_column_to_stream(column, NULL), OSM_ERR_ARGUMENT, "NULL");
    assert_refused(osm_column_to_array(column, NULL, NULL), OSM_ERR_ARGUMENT, "NULL");
    assert_refused(osm_column_to_array(column, &(struct ArrowSchema){0}, &(struct ArrowArray){0}),
                   OSM_ERR_ARGUMENT, "chunks");
    assert_ok(osm_column_to_stream(column, &output));
    assert_refused(osm_subset_filter(NULL, three, column, NULL), OSM_ERR_ARGUMENT, "exported");
    output.release(&output);
    assert_int_equal(osm_column_length(column), 3);
    assert_ok(osm_subset_filter(NULL, three, column, NULL));
    assert_int_equal(osm_column_length(column), 1);
    osm_column_release(column), osm_subset_release(two), osm_subset_release(three), free_type(type);
    assert_int_equal(unreleased, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_columns_keep_the_selected_rows),
        cmocka_unit_test(long_columns_do_on_threads),
        cmocka_unit_test(so_does_a_result_that_is_streamed),
        cmocka_unit_test(each_failed_allocation_gives_an_error_and_no_leak),
        cmocka_unit_test(so_does_one_in_a_predicate),
        cmocka_unit_test(the_deepest_type_needs_only_a_small_stack),
        cmocka_unit_test(a_child_may_outlive_all_else),
        cmocka_unit_test(other_formats_are_refused_by_the_columns_name),
        cmocka_unit_test(misshapen_structs_are_refused_and_released),
        cmocka_unit_test(a_stream_that_fails_is_released),
        cmocka_unit_test(a_refused_filter_leaves_the_column_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
