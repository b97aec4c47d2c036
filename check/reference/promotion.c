#include "check/reference/promotion.h"

#include <string.h>

/* Each before any that holds it. */
static const osm_dtype ladder[] = {OSM_BOOL,   OSM_UINT8, OSM_INT8,   OSM_UINT16,    OSM_INT16,
                                   OSM_UINT32, OSM_INT32, OSM_UINT64, OSM_INT64,     OSM_FP16,
                                   OSM_BF16,   OSM_FP32,  OSM_FP64,   OSM_COMPLEX64, OSM_COMPLEX128};

/* An operand of a later tier counts only if it is of a higher kind. For NumPy, rank 0 is like any other. */
enum {
    WITH_AXES,
    RANK_0,
    NUMBERS,
    TIERS
};

static bool is_numpy(const chk_call *call) {
    return call->promotion == OSM_PROMOTE_NUMPY;
}

static bool holds(const chk_call *call, osm_dtype wide, osm_dtype narrow) {
    const chk_dtype_facts *w = chk_dtype(wide), *n = chk_dtype(narrow);
    if (chk_kind_of(wide) < chk_kind_of(narrow))
        return false;
    if (chk_is_floating(wide) && chk_kind_of(narrow) == CHK_INTEGER_KIND)
        return !is_numpy(call) || w->part == OSM_FP64 || chk_dtype(w->part)->width > n->width;
    return w->least <= n->least && w->greatest >= n->greatest && w->digits >= n->digits;
}

/* The first dtype that holds each of a set. Only NumPy's rules go to a higher kind for it. */
static osm_dtype common_dtype(const chk_call *call, uint64_t dtypes) {
    osm_dtype highest = OSM_NO_DTYPE;
    for (size_t i = 0; i < CHK_LENGTH(ladder); i++)
        highest = dtypes >> ladder[i] & 1 ? ladder[i] : highest;
    for (size_t i = 0; i < CHK_LENGTH(ladder); i++) {
        bool holds_all = is_numpy(call) || chk_kind_of(ladder[i]) == chk_kind_of(highest);
        for (osm_dtype each = OSM_BOOL; each <= OSM_COMPLEX128 && holds_all; each++)
            holds_all = !(dtypes >> each & 1) || holds(call, ladder[i], each);
        if (holds_all)
            return ladder[i];
    }
    return OSM_NO_DTYPE;
}

static osm_dtype dtype_for_number(const chk_call *call, chk_kind kind) {
    static const osm_dtype dtypes[2][4] = {{OSM_BOOL, OSM_INT64, OSM_FP32, OSM_COMPLEX64},
                                           {OSM_BOOL, OSM_INT64, OSM_FP64, OSM_COMPLEX128}};
    return dtypes[is_numpy(call)][kind];
}

bool chk_counts_as_number(const chk_call *call, int index) {
    const osm_tensor *input = &call->inputs[index];
    if (chk_is_number(input))
        return true;
    const bool is_bound = index > 0 && strcmp(call->reference->name, "clamp") == 0;
    return is_bound && !is_numpy(call) && chk_is_tensor(input) && input->rank == 0 &&
           chk_is_number(&call->inputs[index == 1 ? 2 : 1]);
}

bool chk_has_refused_integer(const chk_call *call, osm_dtype promoted) {
    for (int i = 0; i < call->input_count && is_numpy(call) && chk_kind_of(promoted) == CHK_INTEGER_KIND;
         i++) {
        const osm_tensor *input = &call->inputs[i];
        const long double value = chk_is_number(input) ? chk_load_one(input->dtype, input->data) : 0;
        if (value < chk_dtype(promoted)->least || value > chk_dtype(promoted)->greatest)
            return true;
    }
    return false;
}

osm_dtype chk_promote(const chk_call *call) {
    uint64_t tiers[TIERS] = {0};
    for (int i = 0; i < call->input_count; i++) {
        const osm_tensor *input = &call->inputs[i];
        if (!(call->value_inputs >> i & 1))
            continue;
        if (chk_counts_as_number(call, i))
            tiers[NUMBERS] |= (uint64_t)1 << dtype_for_number(call, chk_kind_of(input->dtype));
        else
            tiers[input->rank > 0 || is_numpy(call) ? WITH_AXES : RANK_0] |= (uint64_t)1 << input->dtype;
    }
    osm_dtype result = OSM_NO_DTYPE;
    for (int tier = 0; tier < TIERS; tier++) {
        if (tiers[tier] == 0)
            continue;
        const osm_dtype common = common_dtype(call, tiers[tier]);
        if (common == OSM_NO_DTYPE)
            return common;
        if (chk_kind_of(result) == CHK_REAL_KIND && chk_kind_of(common) == CHK_COMPLEX_KIND)
            result = result == OSM_FP64 ? OSM_COMPLEX128 : OSM_COMPLEX64;
        else if (result == OSM_NO_DTYPE || chk_kind_of(common) > chk_kind_of(result))
            result = common;
    }
    return result;
}

osm_dtype chk_quotient_dtype(const chk_call *call, osm_dtype dtype) {
    return chk_is_floating(dtype) ? dtype : dtype_for_number(call, CHK_REAL_KIND);
}
