#include "check/reference/catalog.h"

#include <ctype.h>
#include <string.h>

#include "check/reference/entry_points.h"

extern const chk_op chk_op_masked_select, chk_op_cond_take, chk_op_select, chk_op_channel_shuffle,
    chk_op_sqrt, chk_op_compress, chk_op_uncompress, chk_op_nonzero, chk_op_masked_scatter,
    chk_op_masked_select_static, chk_op_where, chk_op_masked_fill, chk_op_fill_, chk_op_cast, chk_op_rsqrt,
    chk_op_signbit, chk_op_copy, chk_op_index_select, chk_op_pixel_shuffle, chk_op_pixel_unshuffle,
    chk_op_narrow, chk_op_squeeze, chk_op_permute;

extern const chk_op chk_op_cat, chk_op_index_copy, chk_op_unique;

/* Each ends with a zeroed entry. */
extern const chk_op chk_arithmetic_ops[], chk_extremum_ops[], chk_predicate_ops[], chk_reduction_ops[],
    chk_ranking_ops[], chk_searching_ops[], chk_scattering_ops[];

/* Frozen cases are numbered in this order. */
static const chk_op *const first[] = {&chk_op_masked_select,  &chk_op_cond_take,
                                      &chk_op_select,         &chk_op_channel_shuffle,
                                      &chk_op_sqrt,           &chk_op_compress,
                                      &chk_op_uncompress,     &chk_op_nonzero,
                                      &chk_op_masked_scatter, &chk_op_masked_select_static,
                                      &chk_op_where,          &chk_op_masked_fill,
                                      &chk_op_fill_,          &chk_op_cast,
                                      &chk_op_rsqrt,          &chk_op_signbit,
                                      &chk_op_copy,           &chk_op_index_select,
                                      &chk_op_pixel_shuffle,  &chk_op_pixel_unshuffle,
                                      &chk_op_narrow,         &chk_op_squeeze,
                                      &chk_op_permute};

static const chk_op *const families[] = {chk_arithmetic_ops, chk_extremum_ops, chk_predicate_ops,
                                         chk_reduction_ops,  chk_ranking_ops,  chk_searching_ops,
                                         chk_scattering_ops};
static const chk_op *const last[] = {&chk_op_cat, &chk_op_index_copy, &chk_op_unique};

const chk_op *chk_op_at(size_t index) {
    if (index < CHK_LENGTH(first))
        return first[index];
    index -= CHK_LENGTH(first);
    for (size_t f = 0; f < CHK_LENGTH(families); f++)
        for (const chk_op *op = families[f]; op->name; op++)
            if (index-- == 0)
                return op;
    return index < CHK_LENGTH(last) ? last[index] : NULL;
}

/* Moves *text past `word` if it starts with it, letter case and separators aside. */
static bool take(const char **text, const char *word) {
    static const char separators[] = "._: ";
    const char *at = *text;
    for (word += strspn(word, separators); *word; word += 1 + strspn(word + 1, separators)) {
        at += strspn(at, separators);
        if (tolower((unsigned char)*at++) != tolower((unsigned char)*word))
            return false;
    }
    *text = at + strspn(at, separators);
    return true;
}

static bool spells(const char *text, const char *word) {
    return take(&text, word) && *text == '\0';
}

const chk_op *chk_op_matching(const char *name, bool *in_place) {
    static const char *const prefixes[] = {"opsmith", "torch", "nn", "functional", "tensor", "aclnn"};
    const bool ends_in_underscore = *name && name[strlen(name) - 1] == '_';
    for (size_t i = 0; i < CHK_LENGTH(prefixes); i++)
        take(&name, prefixes[i]);
    *in_place = take(&name, "inplace") || ends_in_underscore;
    const chk_op *op = NULL;
    for (size_t i = 0; (op = chk_op_at(i)); i++)
        if (spells(name, op->name))
            return op;
    const osm_acl_signature *entry = NULL;
    for (size_t i = 0; (entry = chk_entry_point_at(i)); i++)
        if (*entry->op && spells(name, chk_bare_name(entry)) && entry == chk_entry_point_for(entry->op))
            break;
    for (size_t i = 0; entry && (op = chk_op_at(i)); i++)
        if (strcmp(op->name, entry->op) == 0)
            return op;
    return NULL;
}
