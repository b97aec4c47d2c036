/* Predicates over columns and tensors, against a reference that takes one row at a time. */
#include <inttypes.h>

#include "arrow_data.h"
#include "unit.h"

enum {
    OPERANDS = 3,
    MOST_TESTS = 9,
    MOST_LITERALS = 12
};

/* So that AND is the lesser, OR the greater, and NOT the other end. */
enum {
    NO,
    UNKNOWN,
    YES
};

typedef struct sample {
    osm_operand operand;
    data_type *type;
    bool is_text;
    int64_t *values;
    osm_column *column;
    osm_tensor tensor, nulls;
    guarded pages[2];
} sample;

/* It touches a guard page at one end. */
static osm_tensor guarded_vector(guarded *pages, osm_dtype dtype, int64_t rows, int64_t stride) {
    const int64_t width = (int64_t)osm_dtype_size(dtype),
                  bytes = rows > 0 ? ((rows - 1) * llabs(stride) + 1) * width : 0;
    *pages = map_guarded((size_t)bytes + 1);
    char *low = random_between(0, 1) ? pages->start : pages->end - bytes;
    osm_tensor tensor = osm_vector(stride < 0 && rows > 0 ? low + bytes - width : low, dtype, rows);
    tensor.strides[0] = stride;
    return tensor;
}

static int64_t random_stride(void) {
    return (int64_t[]){1, 1, -1, 2, 4}[random_between(0, 4)];
}

static void open_tensor(sample *s, int64_t rows) {
    const form *f = s->type->form;
    s->tensor = guarded_vector(&s->pages[0], f->dtype, rows, random_stride());
    s->nulls = guarded_vector(&s->pages[1], OSM_BOOL, rows, random_stride());
    s->operand = (osm_operand){.tensor = &s->tensor, .nulls = random_between(0, 1) ? &s->nulls : NULL};
    for (int64_t row = 0; row < rows; row++) {
        s->values[row] = random_between(0, FEW_VALUES - 1);
        store_number(f, s->values[row], (char *)s->tensor.data + row * s->tensor.strides[0] * f->width);
        if (s->operand.nulls && random_between(0, 4) == 0)
            ((bool *)s->nulls.data)[row * s->nulls.strides[0]] = true, s->values[row] = NO_VALUE;
    }
}

/* A tensor, a column, or a struct's field. */
static void open_sample(sample *s, int64_t rows) {
    data_type *type = random_comparable_type();
    const layout own = (type->children[0] ? type->children[0] : type)->form->layout;
    *s = (sample){.type = type, own == BYTES || own == VIEWS, allocate((size_t)rows * sizeof *s->values)};
    if (type->form->dtype != OSM_NO_DTYPE && random_between(0, 1)) {
        open_tensor(s, rows);
        return;
    }
    const bool is_field = random_between(0, 1);
    producer input;
    s->type = is_field ? new_type("+s", type, NULL, NULL) : type;
    open_producer(&input, s->type, rows, true, s->values);
    int64_t *value = s->values;
    for (const struct ArrowArray *chunk = input.chunks; is_field && chunk < input.chunks + input.count;
         chunk++)
        for (int64_t row = 0; row < chunk->length; row++, value++)
            *value = *value == NO_VALUE ? NO_VALUE : value_at(type, chunk->children[0], chunk->offset + row);
    assert_ok(osm_column_from_stream(&input.stream, &s->column));
    s->operand = (osm_operand){s->column, is_field ? "a" : NULL};
}

static void close_sample(sample *s) {
    for (size_t i = 0; !s->column && i < LENGTH(s->pages); i++)
        unmap_guarded(s->pages[i]);
    osm_column_release(s->column), free_type(s->type), free(s->values);
}

typedef struct trial {
    int64_t rows;
    sample samples[OPERANDS];
    osm_term terms[4 * MOST_TESTS];
    osm_literal literals[4 * MOST_TESTS][MOST_LITERALS];
    size_t count;
} trial;

static int related(osm_test test, int64_t a, int64_t b) {
    const bool truths[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    return a == NO_VALUE || b == NO_VALUE ? UNKNOWN : truths[test] ? YES : NO;
}

static int truth_of(osm_test test, int64_t value, const int64_t *given, size_t count) {
    if (test == OSM_TEST_NULL)
        return value == NO_VALUE ? YES : NO;
    if (value == NO_VALUE)
        return UNKNOWN;
    if (test == OSM_TEST_BETWEEN)
        return value >= given[0] && value <= given[1] ? YES : NO;
    int truth = NO;
    for (size_t i = 0; i < count; i++) {
        const int own = related(test == OSM_TEST_IN ? OSM_TEST_EQ : test, value, given[i]);
        truth = own > truth ? own : truth;
    }
    return truth;
}

static osm_literal literal_of(int64_t value, bool is_text) {
    static const char letters[FEW_VALUES + 1] = "aaaaaaaaaaaaaaaaaaaa";
    if (value == NO_VALUE)
        return (osm_literal){{OSM_VALUE_NONE}};
    if (is_text)
        return (osm_literal){{OSM_VALUE_STRING, .as.string = value > 0 ? letters : ""},
                             .length = (size_t)value};
    return random_between(0, 1) ? (osm_literal){{OSM_VALUE_INT, .as.i = value}}
                                : (osm_literal){{OSM_VALUE_REAL, .as.real = (double)value}};
}

static void add_test(trial *t, char *truths) {
    const sample *s = &t->samples[random_between(0, OPERANDS - 1)],
                 *other = &t->samples[random_between(0, OPERANDS - 1)];
    osm_test test = (osm_test)random_between(OSM_TEST_EQ, OSM_TEST_NULL);
    if (random_between(0, 3) == 0 || (s->is_text && test > OSM_TEST_NE && test < OSM_TEST_IN))
        test = random_between(0, 1) ? OSM_TEST_IN : OSM_TEST_EQ;
    const bool is_pair = test <= OSM_TEST_GE && s->is_text == other->is_text && random_between(0, 2) == 0;
    const size_t count = test == OSM_TEST_IN        ? (size_t)random_between(0, MOST_LITERALS)
                         : test == OSM_TEST_BETWEEN ? 2
                                                    : test <= OSM_TEST_GE && !is_pair;
    int64_t given[MOST_LITERALS] = {0};
    for (size_t i = 0; i < count; i++) {
        given[i] = random_between(test == OSM_TEST_IN ? NO_VALUE : 0, FEW_VALUES);
        if (!s->is_text && random_between(0, 15) == 0) /* a set that is spread so far is hashed */
            given[i] = 60000;
        t->literals[t->count][i] = literal_of(given[i], s->is_text);
    }
    t->terms[t->count] =
        (osm_term){test, s->operand, t->literals[t->count], count, is_pair ? &other->operand : NULL};
    t->count++;
    for (int64_t row = 0; row < t->rows; row++)
        truths[row] = (char)(is_pair ? related(test, s->values[row], other->values[row])
                                     : truth_of(test, s->values[row], given, count));
}

static char *add_predicate(trial *t, int64_t tests) {
    const int64_t on_left = tests == 1 ? 0 : random_between(1, tests - 1);
    char *truths = tests == 1 ? allocate((size_t)t->rows) : add_predicate(t, on_left);
    if (tests == 1) {
        add_test(t, truths);
    } else {
        char *right = add_predicate(t, tests - on_left);
        const bool is_and = random_between(0, 1);
        t->terms[t->count++] = (osm_term){is_and ? OSM_TEST_AND : OSM_TEST_OR};
        for (int64_t row = 0; row < t->rows; row++)
            if ((right[row] < truths[row]) == is_and)
                truths[row] = right[row];
        free(right);
    }
    if (random_between(0, 3) == 0) {
        t->terms[t->count++] = (osm_term){OSM_TEST_NOT};
        for (int64_t row = 0; row < t->rows; row++)
            truths[row] = (char)(YES - truths[row]);
    }
    return truths;
}

typedef struct call {
    const osm_context *context;
    const osm_term *terms;
    size_t count;
    osm_subset *subset;
} call;

static void *create_subset(void *call_pointer) {
    call *c = call_pointer;
    if (osm_subset_create(c->context, c->terms, c->count, &c->subset) != OSM_OK)
        print_error("%s\n", osm_last_error());
    return NULL;
}

/* In each form that a subset can be given out in. */
static void check_subset(const trial *t, const call *c, const char *truths) {
    guarded pages[3];
    const int64_t count = osm_subset_count(c->subset);
    const osm_tensor mask = guarded_vector(&pages[0], OSM_BOOL, t->rows, 1),
                     values = guarded_vector(&pages[1], OSM_INT64, count, 1),
                     rows = osm_dense(guarded_vector(&pages[2], OSM_INT64, count, 1).data, OSM_INT64,
                                      SHAPE(count, 1)),
                     self = osm_vector(t->samples[0].values, OSM_INT64, t->rows);
    osm_column *column = NULL;
    struct ArrowSchema schema;
    struct ArrowArray packed;
    assert_ok(osm_subset_mask(c->context, c->subset, &mask));
    assert_ok(osm_subset_compress(c->context, c->subset, &self, 0, &values));
    assert_ok(osm_subset_nonzero(c->context, c->subset, &rows));
    assert_ok(osm_subset_column(c->subset, &column));
    assert_ok(osm_column_to_array(column, &schema, &packed));
    int64_t kept = 0;
    for (int64_t row = 0; row < t->rows; row++) {
        const bool is_kept = truths[row] == YES;
        if (((bool *)mask.data)[row] != is_kept ||
            (((const uint8_t *)packed.buffers[1])[row / 8] >> row % 8 & 1) != is_kept ||
            (is_kept && (((int64_t *)rows.data)[kept] != row ||
                         ((int64_t *)values.data)[kept] != t->samples[0].values[row])))
            fail_msg("row %" PRId64 " of %" PRId64 " is wrong, by %zu terms", row, t->rows, t->count);
        kept += is_kept;
    }
    assert_int_equal(count, kept);
    schema.release(&schema), packed.release(&packed), osm_column_release(column);
    for (size_t i = 0; i < LENGTH(pages); i++)
        unmap_guarded(pages[i]);
}

static void check_predicates(int64_t rows) {
    static trial t;
    t.rows = rows;
    for (int i = 0; i < OPERANDS; i++)
        open_sample(&t.samples[i], rows);
    for (int64_t tests = 1; tests <= MOST_TESTS; tests += (tests + 1) / 2) {
        t.count = 0;
        char *truths = add_predicate(&t, tests);
        call c = {random_context(), t.terms, t.count};
        run_on_small_stack(create_subset, &c);
        check_subset(&t, &c, truths);
        osm_subset_release(c.subset), free(truths);
    }
    for (int i = 0; i < OPERANDS; i++)
        close_sample(&t.samples[i]);
    assert_int_equal(unreleased, 0);
}

TEST(random_predicates_agree_with_the_reference) {
    for (size_t i = 0; i < 1500; i++)
        check_predicates(random_between(0, i % 8 == 0 ? 20000 : 400));
}

TEST(long_ones_do_on_threads) {
    const long before = threaded_loops();
    for (size_t i = 0; i < 30; i++)
        check_predicates(random_between(70000, 200000));
    assert_true(threaded_loops() > before + 20);
}

static int64_t numbers[] = {1, 2, 3};
static const osm_literal two = {{OSM_VALUE_INT, .as.i = 2}};

TEST(the_most_terms_need_only_a_small_stack) {
    const osm_tensor x = osm_vector(numbers, OSM_INT64, 3);
    static osm_term terms[OSM_MAX_TERMS + 1];
    for (size_t i = 0; i < LENGTH(terms); i++)
        terms[i] = i < OSM_MAX_TERMS / 2 ? (osm_term){OSM_TEST_GE, {.tensor = &x}, &two, 1}
                                         : (osm_term){i + 1 < OSM_MAX_TERMS ? OSM_TEST_AND : OSM_TEST_NOT};
    call c = {NULL, terms, OSM_MAX_TERMS};
    run_on_small_stack(create_subset, &c);
    assert_int_equal(osm_subset_count(c.subset), 1);
    osm_subset_release(c.subset);
    assert_refused(osm_subset_create(NULL, terms, LENGTH(terms), &c.subset), OSM_ERR_ARGUMENT,
                   "131073 terms");
}

static void assert_terms_refused(const osm_term *terms, size_t count, osm_status status, const char *words) {
    osm_subset *subset = (osm_subset *)numbers;
    assert_refused(osm_subset_create(NULL, terms, count, &subset), status, words);
    assert_null(subset);
}

TEST(bad_terms_are_refused) {
    const osm_tensor x = osm_vector(numbers, OSM_INT64, 3), shorter = osm_vector(numbers, OSM_INT64, 2),
                     flags = osm_vector(numbers, OSM_BOOL, 2),
                     complex = osm_vector(numbers, OSM_COMPLEX64, 3);
    const osm_operand own = {.name = "x", &x}, other = {.name = "y", &shorter};
    const osm_term good = {OSM_TEST_GT, own, &two, 1};
    const osm_literal none = {{OSM_VALUE_NONE}}, text = {{OSM_VALUE_STRING, .as.string = "a"}},
                      no_text = {{OSM_VALUE_STRING}}, no_digits = {text.value, {OSM_EXACT}},
                      instant = {two.value, {OSM_INSTANT}}, backwards = {two.value, {OSM_DURATION, -1}};
    const struct {
        osm_term term;
        osm_status status;
        const char *words;
    } cases[] = {
        {{OSM_TEST_NOT + 1}, OSM_ERR_ARGUMENT, "term 0"},
        {{OSM_TEST_NOT}, OSM_ERR_ARGUMENT, "term 0"},
        {{OSM_TEST_NULL}, OSM_ERR_ARGUMENT, "is NULL"},
        {{OSM_TEST_GT, own}, OSM_ERR_ARGUMENT, "x has 0 literals"},
        {{OSM_TEST_IN, own, NULL, 2}, OSM_ERR_ARGUMENT, "x has 0 literals"},
        {{OSM_TEST_BETWEEN, own, &two, 1}, OSM_ERR_ARGUMENT, "x has 1 literals"},
        {{OSM_TEST_NULL, own, .other = &own}, OSM_ERR_ARGUMENT, "another operand"},
        {{OSM_TEST_EQ, own, .other = &other}, OSM_ERR_ARGUMENT, "y has shape (2)"},
        {{OSM_TEST_NULL, {.name = "x", &x, .nulls = &flags}}, OSM_ERR_ARGUMENT, "nulls has shape (2)"},
        {{OSM_TEST_NULL, {.name = "x", &complex}}, OSM_ERR_DTYPE, "x has dtype"},
        {{OSM_TEST_NULL, {.name = "x", &flags, .unit = {OSM_INSTANT}}}, OSM_ERR_DTYPE, "x has dtype"},
        {{OSM_TEST_NULL, {.name = "x", &x, .unaligned = OSM_FP64}}, OSM_ERR_DTYPE, "x has dtype"},
        {{OSM_TEST_TRUE, own}, OSM_ERR_DTYPE, "x is not of bool"},
        {{OSM_TEST_EQ, own, &none, 1}, OSM_ERR_DTYPE, "x is compared with a null"},
        {{OSM_TEST_EQ, own, &text, 1}, OSM_ERR_DTYPE, "x holds a number"},
        {{OSM_TEST_EQ, own, &instant, 1}, OSM_ERR_DTYPE, "x holds a number"},
        {{OSM_TEST_EQ, own, &no_text, 1}, OSM_ERR_DTYPE, "x: a literal"},
        {{OSM_TEST_EQ, own, &no_digits, 1}, OSM_ERR_ARGUMENT, "x: a literal"},
        {{OSM_TEST_EQ, own, &backwards, 1}, OSM_ERR_ARGUMENT, "x: a unit"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_terms_refused(&cases[i].term, 1, cases[i].status, cases[i].words);
    assert_terms_refused(NULL, 1, OSM_ERR_ARGUMENT, "0 terms");
    assert_terms_refused(&good, 0, OSM_ERR_ARGUMENT, "0 terms");
    assert_terms_refused((osm_term[]){good, good}, 2, OSM_ERR_ARGUMENT, "2 predicates");
    assert_terms_refused((osm_term[]){good, {OSM_TEST_AND}}, 2, OSM_ERR_ARGUMENT, "term 1");
    assert_refused(osm_subset_create(NULL, &good, 1, NULL), OSM_ERR_ARGUMENT, "subset is NULL");
}

TEST(bad_outputs_are_refused) {
    int64_t space[3];
    const osm_tensor x = osm_vector(numbers, OSM_INT64, 3), out = osm_vector(space, OSM_INT64, 2),
                     longer = osm_vector(space, OSM_INT64, 3), shorter = osm_vector(space, OSM_INT64, 1),
                     reals = osm_vector(space, OSM_FP64, 2), within = osm_vector(numbers, OSM_INT64, 2);
    osm_subset *subset = NULL;
    assert_ok(osm_subset_create(NULL, &(osm_term){OSM_TEST_GE, {.tensor = &x}, &two, 1}, 1, &subset));
    assert_refused(osm_subset_compress(NULL, subset, &x, 0, &shorter), OSM_ERR_CAPACITY, "out has room");
    assert_refused(osm_subset_compress(NULL, subset, &x, 0, &reals), OSM_ERR_DTYPE, "out has dtype");
    assert_refused(osm_subset_compress(NULL, subset, &x, 0, &within), OSM_ERR_ARGUMENT, "overlaps");
    assert_refused(osm_subset_compress(NULL, subset, &x, 1, &out), OSM_ERR_INDEX, "dim");
    assert_refused(osm_subset_compress(NULL, subset, &within, 0, &out), OSM_ERR_ARGUMENT, "mask has shape");
    assert_refused(osm_subset_compress(NULL, subset, NULL, 0, &out), OSM_ERR_ARGUMENT, "self is NULL");
    assert_refused(osm_subset_compress(NULL, NULL, &x, 0, &out), OSM_ERR_ARGUMENT, "subset is NULL");
    assert_refused(osm_subset_nonzero(NULL, subset, &out), OSM_ERR_ARGUMENT, "out has shape");
    assert_refused(osm_subset_mask(NULL, subset, &longer), OSM_ERR_DTYPE, "out has dtype");
    osm_tensor mask = osm_subset_as_mask(subset);
    assert_refused(osm_logical_not(NULL, &mask, &longer), OSM_ERR_ARGUMENT, "self is a subset");
    mask.strides[0] = 2;
    assert_refused(osm_where(NULL, &mask, &x, &x, &longer), OSM_ERR_ARGUMENT, "condition is a subset");
    assert_refused(osm_subset_column(subset, NULL), OSM_ERR_ARGUMENT, "column is NULL");
    osm_subset_release(subset);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_predicates_agree_with_the_reference),
        cmocka_unit_test(long_ones_do_on_threads),
        cmocka_unit_test(the_most_terms_need_only_a_small_stack),
        cmocka_unit_test(bad_terms_are_refused),
        cmocka_unit_test(bad_outputs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
