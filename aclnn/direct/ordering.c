/* Sorting, searching and scattering, where an entry point is more than one operator of the library. */
#include "steps/steps.h"

static void reduce_by(osm_acl_call *c, const char *op) {
    store_loosely(
        c, take(c, (op_step){op, {given(c, "self")}, {axes_or_all(c, "dims"), value_of(c, "keepdim")}}),
        NULL);
}

void osm_acl_greatest(osm_acl_call *c) {
    reduce_by(c, "amax");
}

void osm_acl_least(osm_acl_call *c) {
    reduce_by(c, "amin");
}

void osm_acl_any(osm_acl_call *c) {
    reduce_by(c, "any");
}

void osm_acl_all(osm_acl_call *c) {
    reduce_by(c, "all");
}

static void rank_by(osm_acl_call *c, const char *op, const char *const *attributes) {
    osm_tensor values = {0}, indices = {0};
    operation call = {
        osm_op_find(op), (tensor_ref[]){given(c, "self")}, 1, 0, 2, .outputs = {&values, &indices}};
    for (; *attributes; attributes++)
        call.attributes[call.attribute_count++] = value_of(c, *attributes);
    perform(c, &call);
    store(c, &values, "values");
    store(c, &indices, "indices");
}

void osm_acl_sort(osm_acl_call *c) {
    rank_by(c, "sort", (const char *[]){"dim", "descending", NULL});
}

void osm_acl_topk(osm_acl_call *c) {
    rank_by(c, "topk", (const char *[]){"k", "dim", "largest", NULL});
}

void osm_acl_kthvalue(osm_acl_call *c) {
    rank_by(c, "kthvalue", (const char *[]){"k", "dim", "keepdim", NULL});
}

/* The indices have an axis for each of self's, and so are torch.nonzero's, transposed. */
void osm_acl_nonzero_by_axis(osm_acl_call *c) {
    int64_t count = 0;
    osm_tensor indices = {0}, counter = osm_scalar(&count, OSM_INT64);
    perform(c, &(operation){osm_op_find("nonzero"), (tensor_ref[]){given(c, "self")}, 1, 0, 2,
                            .outputs = {&indices, &counter}});
    store_shortened(c, swapped(c, has_data(c) ? part(c, &indices, 0, 0, count) : &indices, 0, 1), "out");
}

void osm_acl_unique(osm_acl_call *c) {
    tensor_ref self = given(c, "self");
    const bool has_dim = value_of(c, "dim").kind != OSM_VALUE_NONE,
               tallies = has_dim || integer(c, "returnCounts");
    const bool inverts = has_dim || tallies || integer(c, "returnInverse");
    const int axis = has_dim ? axis_named(c, "dim", self) : 0;
    int64_t count = 0;
    osm_tensor values = {0}, firsts = {0}, inverse = {0}, numbers = {0},
               counter = osm_scalar(&count, OSM_INT64);
    perform(c, &(operation){osm_op_find("unique"),
                            &self,
                            1,
                            4,
                            5,
                            {int_value(false), int_value(inverts), int_value(tallies),
                             has_dim ? int_value(axis) : (osm_value){0}},
                            {&values, &firsts, &inverse, &numbers, &counter}});
    count = has_data(c) ? count : size_of(&values, axis);
    store_shortened(c, part(c, &values, axis, 0, count), "values");
    if (inverts)
        store_loosely(c, &inverse, "inverse");
    if (tallies)
        store_shortened(c, part(c, &numbers, 0, 0, count), "sizes");
}

void osm_acl_search_sorted(osm_acl_call *c) {
    tensor_ref sorted = given(c, "sorted"), sorter = given(c, "sorter");
    expect_index_output(c);
    if (sorter)
        sorted = take(c, (op_step){"gather", {sorted, sorter}, {int_value(-1)}});
    store(c, take(c, (op_step){"searchsorted", {sorted, given(c, "self")}, {value_of(c, "right")}}), NULL);
}

void osm_acl_index_add(osm_acl_call *c) {
    tensor_ref source = given(c, "source");
    if (real(c, "alpha") != 1)
        source = dense_as(c, apply(c, "mul", source, given(c, "alpha")), source->dtype);
    take(c, (op_step){
                "index_add", {given(c, "self"), given(c, "index"), source}, {value_of(c, "dim")}, output(c)});
}

void osm_acl_scatter_add(osm_acl_call *c) {
    const osm_value sum = {OSM_VALUE_STRING, .as.string = "sum"};
    take(c, (op_step){"scatter_reduce",
                      {given(c, "self"), given(c, "index"), given(c, "source")},
                      {value_of(c, "dim"), sum},
                      output(c)});
}
