#include <float.h>
#include <math.h>
#include <string.h>

#include "nn/nn.h"

enum {
    /* Queries are taken in blocks, so that the scores never all exist at once. */
    SCORES_PER_BLOCK = 1 << 19
};

void osm_acl_nn_rotate(osm_acl_call *c) {
    tensor_ref x = widened(c, floating(c, "x", 1, OSM_MAX_RANK));
    const int64_t half = size_of(x, -1) / 2, stride = 1 + integer_within(c, "mode", 0, 1);
    const int64_t second = stride == 1 ? half : 1;
    if (size_of(x, -1) % 2 != 0)
        refuse(c, "x has the odd size %" PRId64 " on its last axis", size_of(x, -1));
    tensor_ref turned = blank(c, x);
    take(c, (op_step){"neg",
                      {every(c, x, -1, second, half, stride)},
                      .out = every(c, turned, -1, 0, half, stride)});
    copy_into(c, every(c, x, -1, 0, half, stride), every(c, turned, -1, second, half, stride));
    update(c, "mul", turned, broadcast_to(c, "sin", floating(c, "sin", 1, OSM_MAX_RANK), x));
    update(c, "mul", x, broadcast_to(c, "cos", floating(c, "cos", 1, OSM_MAX_RANK), x));
    store(c, update(c, "add", x, turned), NULL);
}

/* The tensor of that name as (batch, heads, positions, features). */
static tensor_ref by_head(osm_acl_call *c, const char *name, int64_t heads) {
    const char *layout = value_of(c, "layout").as.string;
    if (argument_named(c, name)->count != 1)
        refuse(c, "%s holds %zu tensors, and only one is supported here", name,
               argument_named(c, name)->count);
    if (strcmp(layout, "BSND") != 0 && strcmp(layout, "BNSD") != 0 && strcmp(layout, "BSH") != 0)
        refuse(c, "layout is \"%.20s\"; only BSND, BNSD and BSH are supported here", layout);
    tensor_ref x = floating(c, name, (int)strlen(layout), (int)strlen(layout));
    if (x->rank == 3 && x->shape[2] % heads == 0)
        x = split(c, x, 2, heads, x->shape[2] / heads);
    if (layout[1] == 'S')
        x = swapped(c, x, 1, 2);
    if (x->rank != 4 || x->shape[1] != heads)
        refuse(c, "%s does not have %" PRId64 " heads in the layout %s", name, heads, layout);
    return x;
}

/* Leaves out of the scores of the queries from `first` what the mask and its band do. */
static void leave_out(osm_acl_call *c, tensor_ref scores, tensor_ref mask, int64_t first) {
    tensor_ref queries =
        with_axis(c, part(c, count_up(c, first + scores->shape[2]), 0, first, scores->shape[2]), 1, 1);
    tensor_ref ahead = apply(c, "sub", count_up(c, scores->shape[3]), queries);
    tensor_ref outside = update(c, "logical_or", apply(c, "gt", ahead, number(c, real(c, "nextTokens"))),
                                apply(c, "lt", ahead, number(c, -real(c, "preTokens"))));
    take(c, (op_step){"masked_fill",
                      {scores, apply(c, "logical_or", mask, outside)},
                      {real_value(-INFINITY)},
                      scores});
}

/* The heads that share a key head are rows of one product with it. */
static tensor_ref grouped_product(osm_acl_call *c, tensor_ref rows, tensor_ref matrices) {
    const int64_t shared_by = rows->shape[1] / matrices->shape[1];
    tensor_ref grouped = merged(c, split(c, rows, 1, matrices->shape[1], shared_by), 2, 3);
    return merged(c, split(c, matrix_product(c, grouped, matrices), 2, shared_by, rows->shape[2]), 1, 2);
}

/* Overwrites the scores. A query with no key gets zeros, not NaN. */
static tensor_ref weigh_values(osm_acl_call *c, tensor_ref scores, tensor_ref values) {
    if (scores->shape[3] == 0)
        return grouped_product(c, scores, values);
    tensor_ref peak = update(c, "maximum", reduced(c, "amax", scores, 3, 3), number(c, -DBL_MAX));
    exponentiate(c, update(c, "sub", scores, peak));
    tensor_ref total = update(c, "maximum", reduced(c, "sum", scores, 3, 3), number(c, 1));
    tensor_ref weighted =
        grouped_product(c, dense_as(c, scores, values->dtype == OSM_FP64 ? OSM_FP64 : OSM_FP32), values);
    return apply(c, "div", weighted, total);
}

void osm_acl_nn_attention(osm_acl_call *c) {
    const int64_t heads = integer_within(c, "numHeads", 1, MOST_COUNT);
    const int64_t key_heads =
        integer_within(c, "numKeyValueHeads", 0, heads) ? integer(c, "numKeyValueHeads") : heads;
    if (heads % key_heads != 0)
        refuse(c, "numKeyValueHeads is %" PRId64 ", which does not divide numHeads", key_heads);
    tensor_ref query = by_head(c, "query", heads), key = by_head(c, "key", key_heads);
    tensor_ref value = by_head(c, "value", key_heads), out = by_head(c, "out", heads);
    const int64_t batch = query->shape[0], queries = query->shape[2], keys = key->shape[2];
    expect_shape(c, "key, by head,", key,
                 &(osm_tensor){.rank = 4, .shape = {batch, key_heads, keys, query->shape[3]}});
    expect_shape(c, "value, by head,", value,
                 &(osm_tensor){.rank = 4, .shape = {batch, key_heads, keys, value->shape[3]}});
    expect_shape(c, "out, by head,", out,
                 &(osm_tensor){.rank = 4, .shape = {batch, heads, queries, value->shape[3]}});
    const osm_tensor all_scores = {.rank = 4, .shape = {batch, heads, queries, keys}};
    tensor_ref shift = floating(c, "pseShift", 0, 4), mask = given(c, "attenMask");
    shift = shift ? broadcast_to(c, "pseShift", shift, &all_scores) : NULL;
    mask = mask ? broadcast_to(c, "attenMask", mask->rank == 3 ? with_axis(c, mask, 1, 1) : mask, &all_scores)
                : NULL;

    tensor_ref result = blank(c, out); /* out may be where the keys or values are */
    const int64_t block = SCORES_PER_BLOCK / (product_of(c, product_of(c, batch, heads), keys) + 1) + 1;
    const void *mark = mark_of(c);
    for (int64_t first = 0; first < (has_data(c) && elements_of(out) > 0 ? queries : 0); first += block) {
        const int64_t count = queries - first < block ? queries - first : block;
        tensor_ref scores =
            widened(c, grouped_product(c, part(c, query, 2, first, count), swapped(c, key, 2, 3)));
        update(c, "mul", scores, number(c, real(c, "scale")));
        if (shift)
            update(c, "add", scores, part(c, shift, 2, first, count));
        if (mask)
            leave_out(c, scores, part(c, mask, 2, first, count), first);
        copy_into(c, weigh_values(c, scores, value), part(c, result, 2, first, count));
        release_to(c, mark);
    }
    copy_into(c, result, out);
}
