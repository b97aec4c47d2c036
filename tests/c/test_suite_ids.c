/* Users keep lists of built-in ids, so an id must go on meaning the same call on the same data. */
#include "check/base/checksum.h"
#include "check/case/generate.h"
#include "check/suite/suite.h"
#include "unit.h"

enum {
    BLOCK = 1000000,
    FROZEN_BLOCKS = 3
};

static uint64_t digest_text(uint64_t hash, const char *text) {
    return chk_digest(hash + 1, text, text ? strlen(text) : 0);
}

static uint64_t digest_arg(uint64_t hash, const chk_case *c, int position) {
    const chk_arg *arg = &c->args[position];
    const int64_t fields[] = {arg->kind, arg->owner, arg->layout.dtype, arg->layout.rank, arg->offset};
    const size_t axes = (size_t)arg->layout.rank * sizeof(int64_t);
    hash = chk_digest(digest_text(hash, arg->string), fields, sizeof fields);
    hash = chk_digest(chk_digest(hash, arg->layout.shape, axes), arg->layout.strides, axes);
    hash = chk_digest(hash, &arg->imaginary, sizeof arg->imaginary);
    const int64_t count = arg->kind == CHK_TENSOR || arg->kind == CHK_NUMBER ? chk_storage_count(arg) : 0;
    if (count == 0)
        return hash;
    const size_t bytes = (size_t)(count * chk_dtype(arg->layout.dtype)->width);
    void *storage = chk_allocate(bytes, 1);
    chk_generate(c, position, 0, count, storage);
    hash = chk_digest(hash, storage, bytes);
    free(storage);
    return hash;
}

static uint64_t digest_case(uint64_t hash, const chk_case *c) {
    /* The same call on the same data, which was a refusal when the hashes were taken, and is now a result. */
    const bool was_refused =
        strcmp(c->op_name, "where") == 0 && strcmp(c->label, "other of another dtype") == 0;
    const int64_t fields[] = {c->id,
                              c->standard,
                              c->changed_arg,
                              c->backward,
                              c->expects_error || was_refused,
                              was_refused ? OSM_ERR_DTYPE : c->expected_status,
                              c->own_only,
                              c->has_seed,
                              c->repeats};
    hash = chk_digest(digest_text(digest_text(hash, c->op_name), c->label), fields, sizeof fields);
    for (int a = 0; a < c->arg_count; a++)
        hash = digest_arg(hash, c, a);
    return hash;
}

/* The numbers are those of a build of 98d558e. A new sample goes in its operator's `add_cases`. */
TEST(the_frozen_cases_and_their_data_are_unchanged) {
    static const uint64_t counts[FROZEN_BLOCKS] = {6323, 59, 1121},
                          hashes[FROZEN_BLOCKS] = {0x7459e68ef6efb56a, 0x56a21adee4e31a69,
                                                   0x879f93850cbcdb5c};
    uint64_t count[FROZEN_BLOCKS] = {0}, hash[FROZEN_BLOCKS] = {0};
    chk_cases cases = {0};
    chk_build_suite(&cases);
    for (size_t i = 0; i < cases.count; i++) {
        const int64_t block = cases.items[i].id / BLOCK;
        if (block < FROZEN_BLOCKS) {
            count[block]++;
            hash[block] = digest_case(hash[block], &cases.items[i]);
        }
    }
    for (int block = 0; block < FROZEN_BLOCKS; block++) {
        assert_int_equal(count[block], counts[block]);
        assert_int_equal(hash[block], hashes[block]);
    }
    chk_free_cases(&cases);
}

TEST(every_operator_has_a_reference_and_a_block_of_its_own) {
    size_t count = 0;
    for (const osm_op *op; (op = osm_op_at(count)); count++) {
        bool in_place = false;
        const chk_op *reference = chk_op_matching(osm_op_name(op), &in_place);
        if (!reference || strcmp(reference->name, osm_op_name(op)) != 0)
            fail_msg("%s has no reference in check/reference/operators/", osm_op_name(op));
    }
    assert_true(chk_op_at(count - 1) && !chk_op_at(count));
    for (size_t i = 0; i < count; i++) {
        assert_true(chk_op_at(i)->block >= FROZEN_BLOCKS);
        for (size_t j = 0; j < i; j++)
            if (chk_op_at(i)->block == chk_op_at(j)->block)
                fail_msg("%s has the block of %s", chk_op_at(i)->name, chk_op_at(j)->name);
    }
}

static int by_id(const void *a, const void *b) {
    const int64_t first = ((const chk_case *)a)->id, second = ((const chk_case *)b)->id;
    return (first > second) - (first < second);
}

TEST(every_other_id_is_used_once_and_lies_in_its_operators_block) {
    chk_cases cases = {0};
    chk_build_suite(&cases);
    qsort(cases.items, cases.count, sizeof *cases.items, by_id);
    assert_true(cases.items[cases.count - 1].id >= FROZEN_BLOCKS * BLOCK);
    for (size_t i = 1; i < cases.count; i++) {
        const chk_case *c = &cases.items[i];
        bool in_place = false;
        assert_int_not_equal(c->id, c[-1].id);
        if (c->id >= FROZEN_BLOCKS * BLOCK)
            assert_int_equal(c->id / BLOCK, chk_op_matching(c->op_name, &in_place)->block);
    }
    chk_free_cases(&cases);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_frozen_cases_and_their_data_are_unchanged),
        cmocka_unit_test(every_operator_has_a_reference_and_a_block_of_its_own),
        cmocka_unit_test(every_other_id_is_used_once_and_lies_in_its_operators_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
