/* Random shapes, strides and broadcasts on every ISA and several thread counts, judged by the references. */
#include "check/explore/refit.h"
#include "check/reference/gradient.h"
#include "check/reference/samples.h"
#include "check/run/runner.h"
#include "check/suite/suite.h"
#include "sample.h"
#include "unit.h"

enum {
    ROUNDS = 1500,
    FAMILY_ROUNDS = 300,
    ROW_ROUNDS = 60,
    ARITHMETIC_ROUNDS = 150,
    GRADIENT_ROUNDS = 100
};

static osm_dtype random_dtype(osm_dtype last) {
    return (osm_dtype)random_between(OSM_BOOL, last);
}

/* One in 25 is large enough for threads and for reading through scratch. */
static chk_shape random_shape(int least_rank) {
    const bool large = random_between(0, 24) == 0;
    chk_shape shape = {(int)random_between(large ? 3 : least_rank, large ? 3 : 6)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] = random_between(0, 60) == 0 ? 0 : random_between(1, 5);
    for (int i = 0; i < 2 && shape.rank > 0; i++)
        shape.sizes[large ? (shape.rank - 1 - i) : random_between(0, shape.rank - 1)] =
            large ? random_between(100, 400) : random_between(1, 40);
    return shape;
}

/* Permutes the axes in memory, and steps, reverses or (for inputs) expands some. */
static chk_arg *add_tensor(chk_case *c, osm_dtype dtype, chk_shape shape, bool is_input) {
    chk_arg *arg = chk_add_arg(c, CHK_TENSOR);
    arg->layout = chk_dense(dtype, &shape);
    arg->data.kind = CHK_RANDOM_BITS;
    const int64_t disorder = random_between(0, 2);
    int order[OSM_MAX_RANK] = {0};
    for (int i = 0; i < shape.rank; i++) {
        const int64_t place = disorder > 0 ? random_between(0, i) : i;
        order[i] = order[place];
        order[place] = i;
    }
    for (int64_t i = shape.rank - 1, stride = 1; i >= 0; i--) {
        const int64_t twist = disorder == 2 ? random_between(0, 7) : -1;
        stride = twist == 0 ? 2 * stride : twist == 1 ? stride + 1 : stride;
        arg->layout.strides[order[i]] = twist == 2 ? -stride : twist == 3 && is_input ? 0 : stride;
        stride *= chk_max(shape.sizes[order[i]], 1);
    }
    int64_t lowest = 0, highest = 0;
    if (chk_count(&arg->layout) > 0)
        chk_reach(&arg->layout, &lowest, &highest);
    arg->offset = random_between(0, 3) - lowest;
    return arg;
}

static void add_number(chk_case *c, int64_t value) {
    chk_add_number(c, value, true);
}

static chk_shape broadcastable_to(chk_shape shape) {
    if (random_bits() % 2 == 0)
        return shape;
    chk_shape smaller = {(int)random_between(0, shape.rank)};
    for (int axis = 0; axis < smaller.rank; axis++)
        smaller.sizes[axis] = random_between(0, 2) == 0 ? 1 : shape.sizes[axis + shape.rank - smaller.rank];
    return smaller;
}

static void add_mask(chk_case *c, chk_shape shape) {
    static const double densities[] = {0.01, 0.1, 0.5, 0.9, 1};
    chk_thinned(add_tensor(c, random_dtype(OSM_UINT64), shape, true), densities[random_between(0, 4)]);
}

static void make_masked_select(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(0);
    add_tensor(c, dtype, broadcastable_to(shape), true);
    add_mask(c, broadcastable_to(shape));
    chk_shape both;
    chk_broadcast(&c->args[0].layout, &c->args[1].layout, &both);
    add_tensor(c, dtype, CHK_SHAPE(chk_shape_count(&both)), false);
}

static void make_cond_take(chk_case *c, osm_dtype dtype) {
    static const char *const modes[] = {"EQ", "NEQ", "LT", "LEQ", "GT", "GEQ"};
    const chk_shape shape = random_shape(0), flat = CHK_SHAPE(chk_shape_count(&shape));
    const osm_dtype index_dtype = random_bits() % 2 == 0 ? OSM_INT32 : OSM_INT64;
    add_tensor(c, dtype, shape, true);
    chk_uniform(add_tensor(c, random_dtype(OSM_FP64), shape, true), -3, 3);
    chk_add_arg(c, CHK_STRING)->string = chk_format("%s", modes[random_between(0, 5)]);
    add_number(c, random_between(-3, 3));
    add_number(c, 1);
    chk_add_arg(c, CHK_STRING)->string = chk_format("%s", osm_dtype_name(index_dtype));
    add_tensor(c, dtype, flat, false);
    add_tensor(c, index_dtype, flat, false);
}

static void make_select(chk_case *c, osm_dtype dtype) {
    chk_shape shape = random_shape(1);
    const int64_t dim = random_between(0, shape.rank - 1);
    shape.sizes[dim]++;
    add_tensor(c, dtype, shape, true);
    add_number(c, dim - random_between(0, 1) * shape.rank);
    add_number(c, random_between(-shape.sizes[dim], shape.sizes[dim] - 1));
}

static void make_channel_shuffle(chk_case *c, osm_dtype dtype) {
    chk_shape shape = random_shape(3);
    const int64_t groups = random_between(1, 8);
    shape.sizes[1] = groups * (shape.sizes[1] > 40 ? shape.sizes[1] / groups : shape.sizes[1]);
    add_tensor(c, dtype, shape, true);
    add_number(c, groups);
    add_tensor(c, dtype, shape, false);
}

static void make_sqrt(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(0);
    const bool in_place = chk_is_floating(dtype) && random_between(0, 3) == 0;
    add_tensor(c, dtype, shape, !in_place);
    if (in_place)
        c->changed_arg = 0;
    else
        add_tensor(c, chk_parts(dtype) == 2 ? dtype : (osm_dtype)random_between(OSM_FP16, OSM_COMPLEX128),
                   shape, false);
}

/* Gives output 0 a random layout. */
static void add_out(chk_case *c) {
    chk_binding binding;
    assert_true(chk_is_valid(c, &binding));
    const osm_tensor *out = &binding.call.outputs[0];
    add_tensor(c, out->dtype, chk_shape_of(out), false)->name = chk_format("out");
}

static void add_values_and_mask(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(0);
    add_tensor(c, dtype, broadcastable_to(shape), true);
    add_mask(c, broadcastable_to(shape));
}

static void make_compress(chk_case *c, osm_dtype dtype) {
    chk_rows rows = {random_shape(0)};
    rows.dim = (int)random_between(0, rows.shape.rank);
    rows.axes = (int)random_between(0, rows.shape.rank - rows.dim);
    add_tensor(c, dtype, rows.shape, true);
    add_mask(c, chk_row_axes(&rows));
    add_number(c, rows.dim);
    add_out(c);
}

static void make_uncompress(chk_case *c, osm_dtype dtype) {
    chk_shape shape = random_shape(1);
    const int64_t dim = random_between(0, shape.rank - 1), size = shape.sizes[dim],
                  axes = random_between(0, 3);
    add_tensor(c, dtype, shape, true);
    add_mask(c, axes == 0   ? CHK_RANK_0
                : axes == 1 ? CHK_SHAPE(size)
                : axes == 2 ? CHK_SHAPE(2, size)
                            : CHK_SHAPE(size / 2, 1, 3));
    add_number(c, dim);
    add_number(c, random_between(0, 100));
    assert_true(chk_fit_data(c));
    add_out(c);
}

static void make_nonzero(chk_case *c, osm_dtype dtype) {
    chk_thinned(add_tensor(c, dtype, random_shape(0), true), (double)random_between(0, 10) / 10);
    add_out(c);
}

static void make_masked_scatter(chk_case *c, osm_dtype dtype) {
    chk_shape both;
    add_values_and_mask(c, dtype);
    chk_broadcast(&c->args[0].layout, &c->args[1].layout, &both);
    const int64_t rows = random_between(1, 7);
    add_tensor(c, dtype, CHK_SHAPE(rows, chk_shape_count(&both) / rows + 1), true);
    add_out(c);
}

static void make_masked_select_static(chk_case *c, osm_dtype dtype) {
    add_values_and_mask(c, dtype);
    add_number(c, random_between(0, chk_count(&c->args[0].layout) + 3));
    add_number(c, random_between(0, 100));
    add_out(c);
}

static void make_where(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(0);
    add_mask(c, broadcastable_to(shape));
    add_tensor(c, dtype, broadcastable_to(shape), true);
    add_tensor(c, dtype, broadcastable_to(shape), true);
    add_out(c);
}

static void make_masked_fill(chk_case *c, osm_dtype dtype) {
    add_values_and_mask(c, dtype);
    add_number(c, random_between(0, 100));
    add_out(c);
}

static void make_fill(chk_case *c, osm_dtype dtype) {
    add_tensor(c, dtype, random_shape(0), false);
    add_number(c, random_between(0, 100));
}

static void make_cast(chk_case *c, osm_dtype dtype) {
    add_tensor(c, dtype, random_shape(0), true);
    chk_add_arg(c, CHK_STRING)->string = chk_format("%s", osm_dtype_name(random_dtype(OSM_COMPLEX128)));
    add_out(c);
}

static void make_signbit(chk_case *c, osm_dtype dtype) {
    add_tensor(c, chk_dtype(dtype)->part, random_shape(0), true);
    add_out(c);
}

static void make_copy(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(0);
    add_tensor(c, dtype, broadcastable_to(shape), true);
    add_tensor(c, random_bits() % 2 == 0 ? dtype : random_dtype(OSM_COMPLEX128), shape, false);
}

/* Adds self, dim and index, and returns the shape of what they select. */
static chk_shape add_indexed(chk_case *c, osm_dtype dtype) {
    chk_shape shape = random_shape(1);
    const int64_t dim = random_between(0, shape.rank - 1), size = shape.sizes[dim];
    add_tensor(c, dtype, shape, true);
    add_number(c, dim - random_between(0, 1) * shape.rank);
    shape.sizes[dim] = random_between(0, 2 * size);
    chk_uniform(
        add_tensor(c, (osm_dtype)random_between(OSM_INT32, OSM_INT64), CHK_SHAPE(shape.sizes[dim]), true), 0,
        (double)size - 1);
    return shape;
}

static void make_index_select(chk_case *c, osm_dtype dtype) {
    add_indexed(c, dtype);
    add_out(c);
}

static void make_pixels(chk_case *c, osm_dtype dtype) {
    chk_shape shape = random_shape(3);
    const int64_t factor = random_between(1, 4);
    for (int axis = shape.rank - 3; axis < shape.rank; axis++) {
        const bool is_channel = axis == shape.rank - 3, shuffles = strcmp(c->op_name, "pixel_shuffle") == 0;
        const int64_t unit = is_channel != shuffles ? 1 : shuffles ? factor * factor : factor;
        shape.sizes[axis] = (shape.sizes[axis] + unit - 1) / unit * unit;
    }
    add_tensor(c, dtype, shape, true);
    add_number(c, factor);
    add_out(c);
}

static void make_narrow(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(1);
    const int64_t dim = random_between(0, shape.rank - 1), start = random_between(0, shape.sizes[dim]);
    add_tensor(c, dtype, shape, true);
    add_number(c, dim);
    add_number(c, start);
    add_number(c, random_between(0, shape.sizes[dim] - start));
}

/* All axes in a random order, or for squeeze, some of them. */
static void make_axes(chk_case *c, osm_dtype dtype) {
    const chk_shape shape = random_shape(0);
    int64_t order[OSM_MAX_RANK] = {0};
    for (int i = 0; i < shape.rank; i++) {
        const int64_t place = random_between(0, i);
        order[i] = order[place];
        order[place] = i - random_between(0, 1) * shape.rank;
    }
    add_tensor(c, dtype, shape, true);
    chk_add_arg(c, CHK_LIST);
    for (int64_t i = strcmp(c->op_name, "squeeze") == 0 ? random_between(0, shape.rank) : 0; i < shape.rank;
         i++)
        chk_add_number(c, order[i], true)->owner = 1;
}

static osm_dtype partner_of(osm_dtype dtype) {
    return random_bits() % 2 == 0 ? dtype : random_dtype(OSM_COMPLEX128);
}

static void with_random_values(chk_arg *tensor) {
    switch (random_between(0, 4)) {
    case 0: chk_special(tensor); break;
    case 1: chk_boundaries(tensor); break;
    case 2: chk_uniform(tensor, -100, 100); break;
    case 3: chk_listed(tensor, CHK_LISTING(0, 1, -1, 3, 0.1, 3, -0.0, 44, 255, 0x1p53L, 0x1p63L)); break;
    default: break;
    }
}

/* Whose rules decide is drawn too. A call that they refuse must be refused. */
static void finish_call(chk_case *c) {
    chk_binding binding;
    c->promotion = (osm_promotion)random_between(OSM_PROMOTE_DEFAULT, OSM_PROMOTE_NUMPY);
    c->expects_error = !chk_is_valid(c, &binding);
    if (c->expects_error)
        return;
    const osm_tensor *out = &binding.call.outputs[0];
    chk_arg tensor = *add_tensor(c, out->dtype, chk_shape_of(out), false);
    tensor.name = chk_format("out");
    c->arg_count--;
    *chk_add_passed_arg(c, CHK_TENSOR) = tensor;
}

static void make_pointwise(chk_case *c, osm_dtype dtype) {
    chk_suite suite = {.current = c};
    const osm_op *op = osm_op_find(c->op_name);
    const chk_shape shape = random_shape(0);
    const osm_param *param = NULL;
    for (int i = 0; (param = chk_param_at(op, OSM_ROLE_INPUT, i)); i++) {
        const chk_sample_number *number = chk_sample_number_at((int)random_between(0, 999));
        if (chk_use_of(param) == CHK_MASK)
            add_mask(c, broadcastable_to(shape));
        else if (chk_param_is(param, OSM_PARAM_OPTIONAL) && random_bits() % 4 == 0)
            chk_default(&suite);
        else if (chk_param_is(param, OSM_PARAM_NUMBER) && random_bits() % 4 == 0)
            chk_operand(&suite, number->dtype, number->real, number->imaginary);
        else
            with_random_values(add_tensor(c, partner_of(dtype), broadcastable_to(shape), true));
    }
    const chk_sample_number *alpha = chk_sample_number_at((int)random_between(0, 999));
    if (chk_param_at(op, OSM_ROLE_ATTRIBUTE, 0) && random_bits() % 2 == 0)
        chk_number(&suite, alpha->real, alpha->imaginary);
    finish_call(c);
}

static void make_reduction(chk_case *c, osm_dtype dtype) {
    chk_suite suite = {.current = c};
    const osm_op *op = osm_op_find(c->op_name);
    const chk_shape shape = random_shape(0);
    int64_t axes[OSM_MAX_RANK] = {0};
    int count = 0;
    with_random_values(add_tensor(c, dtype, shape, true));
    for (int axis = 0; axis < shape.rank; axis++)
        if (random_bits() % 2 == 0)
            axes[count++] = axis - random_between(0, 1) * shape.rank;
    if (osm_param_kind(chk_param_at(op, OSM_ROLE_ATTRIBUTE, 0)) == OSM_VALUE_INTS)
        chk_ints(&suite, count, axes);
    else if (count > 0 || !chk_param_at(op, OSM_ROLE_ATTRIBUTE, 1))
        chk_int(&suite, axes[0]);
    else
        chk_default(&suite);
    if (chk_param_at(op, OSM_ROLE_ATTRIBUTE, 1))
        chk_bool(&suite, random_bits() % 2 == 0);
    finish_call(c);
}

static void make_cat(chk_case *c, osm_dtype dtype) {
    chk_shape shape = random_shape(1);
    const int64_t dim = random_between(0, shape.rank - 1), size = shape.sizes[dim];
    chk_add_arg(c, CHK_LIST);
    add_number(c, dim - random_between(0, 1) * shape.rank);
    for (int64_t left = random_between(1, 6); left > 0; left--) {
        shape.sizes[dim] = random_between(0, size);
        add_tensor(c, left == 2 ? partner_of(dtype) : dtype, shape, true)->owner = 0;
    }
    finish_call(c);
}

static void make_index_copy(chk_case *c, osm_dtype dtype) {
    add_tensor(c, dtype, add_indexed(c, dtype), true);
    finish_call(c);
}

/* Two or three axes of very different sizes, so that rows are few and long, or many and short. There are
 * enough elements for several threads, tiles and batches of a list. */
static chk_shape lopsided_shape(void) {
    static const int64_t sizes[] = {1, 2, 3, 5, 16, 19, 40, 150};
    chk_shape shape = {(int)random_between(2, 3)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] = sizes[random_between(0, LENGTH(sizes) - 1)];
    int64_t *longest = &shape.sizes[random_between(0, shape.rank - 1)];
    *longest = random_between(5000, 50000) * *longest / chk_shape_count(&shape) + 1;
    return shape;
}

/* A mask that varies along one axis of the shape. */
static void add_row_mask(chk_case *c, chk_shape shape, int64_t dim) {
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] = axis == dim ? shape.sizes[axis] : 1;
    add_mask(c, shape);
}

static void make_rows(chk_case *c, osm_dtype dtype) {
    chk_shape shape = lopsided_shape();
    const int64_t dim = random_between(0, shape.rank - 1), size = shape.sizes[dim];
    const bool fills = strcmp(c->op_name, "masked_fill") == 0,
               selects = strcmp(c->op_name, "masked_select") == 0;
    add_tensor(c, dtype, shape, !fills);
    if (fills || selects) {
        add_row_mask(c, shape, dim);
    } else if (strstr(c->op_name, "compress")) {
        add_mask(c, CHK_SHAPE(size));
        add_number(c, dim);
    } else {
        add_number(c, dim);
        shape.sizes[dim] = random_between(1, 2 * size);
        chk_uniform(
            add_tensor(c, (osm_dtype)random_between(OSM_INT32, OSM_INT64), CHK_SHAPE(shape.sizes[dim]), true),
            0, (double)size - 1);
    }
    if (fills || strcmp(c->op_name, "uncompress") == 0)
        add_number(c, random_between(0, 100));
    if (strcmp(c->op_name, "uncompress") == 0)
        assert_true(chk_fit_data(c));
    if (strcmp(c->op_name, "index_copy") == 0)
        add_tensor(c, dtype, shape, true);
    if (fills)
        c->changed_arg = 0;
    else
        add_out(c);
}

static void assert_all_pass(chk_cases *cases, bool varies_threads) {
    chk_target target = chk_cpu_target;
    chk_runner runner = {.target = &target};
    int64_t checked = 0;
    for (size_t i = 0; i < cases->count; i++) {
        for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++) {
            chk_result result;
            const chk_case *c = &cases->items[i];
            target.state = context_for(isa, varies_threads ? (int)random_between(1, 5) : 2);
            if (!target.state)
                continue;
            assert_ok(osm_context_set_promotion(target.state, c->promotion));
            chk_run_case(&runner, c, NULL, &result);
            if (result.verdict != CHK_PASSED)
                fail_msg("%s #%zu %s(%s): %s", osm_isa_name(isa), i, c->op_name, chk_arguments_text(c).text,
                         result.message.text);
            checked += result.checked;
        }
    }
    /* A sample may miss the few large cases. */
    assert_true(checked > (sample_step() == 1 ? 100000 : 0));
    chk_close_runner(&runner);
    chk_free_cases(cases);
}

/* The first rounds check gradients too. */
static void assert_rounds(int rounds, const char *name, void (*make)(chk_case *, osm_dtype)) {
    chk_cases cases = {0};
    for (int round = 0; round < rounds; round++) {
        chk_case *c = chk_add_case(&cases);
        chk_binding binding;
        chk_text reason;
        c->op_name = chk_format("%s", name);
        c->has_seed = true;
        make(c, random_dtype(OSM_COMPLEX128));
        c->backward =
            round < GRADIENT_ROUNDS && chk_is_valid(c, &binding) && chk_has_gradients(&binding, &reason);
    }
    keep_sample(&cases);
    assert_all_pass(&cases, true);
}

static void assert_property(const char *name, void (*make)(chk_case *, osm_dtype)) {
    const bool is_shared = sample_step() == 1 && strcmp(name, "select") != 0; /* which gives a view */
    const long before = threaded_loops();
    assert_rounds(ROUNDS, name, make);
    assert_true(threaded_loops() > before || !is_shared);
}

TEST(masked_select_in_any_layout) {
    assert_property("masked_select", make_masked_select);
}

TEST(cond_take_in_any_layout) {
    assert_property("cond_take", make_cond_take);
}

TEST(select_in_any_layout) {
    assert_property("select", make_select);
}

TEST(channel_shuffle_in_any_layout) {
    assert_property("channel_shuffle", make_channel_shuffle);
}

TEST(sqrt_in_any_layout) {
    assert_property("sqrt", make_sqrt);
}

TEST(the_families_in_any_layout) {
    static const struct {
        const char *name;
        void (*make)(chk_case *, osm_dtype);
    } operators[] = {{"compress", make_compress},
                     {"uncompress", make_uncompress},
                     {"nonzero", make_nonzero},
                     {"masked_scatter", make_masked_scatter},
                     {"masked_select_static", make_masked_select_static},
                     {"where", make_where},
                     {"masked_fill", make_masked_fill},
                     {"fill_", make_fill},
                     {"cast", make_cast},
                     {"rsqrt", make_sqrt},
                     {"signbit", make_signbit},
                     {"copy", make_copy},
                     {"index_select", make_index_select},
                     {"pixel_shuffle", make_pixels},
                     {"pixel_unshuffle", make_pixels},
                     {"narrow", make_narrow},
                     {"squeeze", make_axes},
                     {"permute", make_axes}};
    for (size_t i = 0; i < LENGTH(operators); i++)
        assert_rounds(FAMILY_ROUNDS, operators[i].name, operators[i].make);
}

TEST(rows_of_any_length_in_any_layout) {
    static const char *const names[] = {"compress",   "uncompress",    "index_select",
                                        "index_copy", "masked_select", "masked_fill"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const long before = threaded_loops();
        assert_rounds(ROW_ROUNDS, names[i], make_rows);
        assert_true(threaded_loops() > before);
    }
}

TEST(arithmetic_in_any_layout_by_any_rules) {
    const chk_op *op = NULL;
    for (size_t i = 0; (op = chk_op_at(i)); i++)
        if (op->pointwise || op->reduction)
            assert_rounds(ARITHMETIC_ROUNDS, op->name, op->pointwise ? make_pointwise : make_reduction);
    assert_rounds(ARITHMETIC_ROUNDS, "where", make_pointwise);
    assert_rounds(ARITHMETIC_ROUNDS, "cat", make_cat);
    assert_rounds(ARITHMETIC_ROUNDS, "index_copy", make_index_copy);
}

TEST(the_built_in_suite_on_every_isa) {
    chk_cases cases = sample_of_suite();
    const long before = threaded_loops();
    assert_all_pass(&cases, false);
    assert_true(threaded_loops() > before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masked_select_in_any_layout),
        cmocka_unit_test(cond_take_in_any_layout),
        cmocka_unit_test(select_in_any_layout),
        cmocka_unit_test(channel_shuffle_in_any_layout),
        cmocka_unit_test(sqrt_in_any_layout),
        cmocka_unit_test(the_families_in_any_layout),
        cmocka_unit_test(rows_of_any_length_in_any_layout),
        cmocka_unit_test(arithmetic_in_any_layout_by_any_rules),
        cmocka_unit_test(the_built_in_suite_on_every_isa),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
