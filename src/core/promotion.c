#include "core/promotion.h"

#include "core/error.h"

osm_dtype osm_default_dtype(osm_promotion rules, osm_kind kind) {
    static const osm_dtype torch[] = {OSM_BOOL, OSM_INT64, OSM_FP32, OSM_COMPLEX64},
                           numpy[] = {OSM_BOOL, OSM_INT64, OSM_FP64, OSM_COMPLEX128};
    return rules == OSM_PROMOTE_NUMPY ? numpy[kind] : torch[kind];
}

static osm_dtype complex_of(osm_dtype part) {
    return part == OSM_FP64 ? OSM_COMPLEX128 : OSM_COMPLEX64;
}

osm_dtype osm_holding_both(osm_dtype a, osm_dtype b) {
    if (a == b || b == OSM_BOOL)
        return a;
    if (osm_kind_of(a) < osm_kind_of(b) || (osm_kind_of(a) == osm_kind_of(b) && osm_width(a) < osm_width(b)))
        return osm_holding_both(b, a);
    if (osm_kind_of(a) == OSM_KIND_COMPLEX) {
        const osm_dtype part = osm_holding_both(osm_part_dtype(a), osm_part_dtype(b));
        return part == OSM_NO_DTYPE ? part : complex_of(part);
    }
    const bool is_signed = osm_dtype_in(a, OSM_SET_SIGNED);
    if (osm_kind_of(a) == OSM_KIND_INTEGER && is_signed == osm_dtype_in(b, OSM_SET_SIGNED))
        return a;
    const bool a_is_unsigned = osm_dtype_in(a, OSM_SET_UNSIGNED);
    if (osm_width(a) > osm_width(b) && !a_is_unsigned)
        return a;
    const int width = 2 * osm_width(a_is_unsigned ? a : b);
    if (width > 8)
        return OSM_NO_DTYPE;
    return osm_kind_of(a) == OSM_KIND_INTEGER ? osm_integer_dtype(width, true)
           : width == 4                       ? OSM_FP32
                                              : OSM_FP64;
}

/* For a of no lower kind than b. PyTorch lets any float stand for any integer, and NumPy falls back on
 * fp64. */
static osm_dtype of_pair(osm_promotion rules, osm_dtype a, osm_dtype b) {
    if (rules != OSM_PROMOTE_NUMPY)
        return osm_kind_of(a) >= OSM_KIND_FLOAT && osm_kind_of(b) < OSM_KIND_FLOAT ? a
                                                                                   : osm_holding_both(a, b);
    const osm_dtype both = osm_holding_both(a, b);
    return both != OSM_NO_DTYPE ? both : osm_kind_of(a) == OSM_KIND_COMPLEX ? OSM_COMPLEX128 : OSM_FP64;
}

/* Operands of a weaker class count only if they are of a higher kind. */
enum {
    WITH_AXES,
    OF_RANK_0,
    NUMBERS,
    CLASSES
};

static osm_status of_class(osm_promotion rules, uint64_t present, osm_dtype *dtype) {
    *dtype = OSM_NO_DTYPE;
    /* From the highest kind down, so that two integers never widen each other beside a float. */
    for (; present != 0; present &= present - 1) {
        const osm_dtype each = (osm_dtype)(OSM_DTYPE_SLOTS - 1 - __builtin_ctzll(present)),
                        both = *dtype == OSM_NO_DTYPE ? each : of_pair(rules, *dtype, each);
        if (both == OSM_NO_DTYPE)
            return OSM_FAIL(
                OSM_ERR_DTYPE,
                "the inputs have dtypes %s and %s, which no integer holds both of; expected one to be cast",
                osm_dtype_name(*dtype), osm_dtype_name(each));
        *dtype = both;
    }
    return OSM_OK;
}

osm_status osm_promote(osm_promotion rules, size_t count, const osm_tensor *const *operands,
                       osm_dtype *dtype) {
    uint64_t present[CLASSES] = {0}; /* the last dtype has the lowest bit */
    for (size_t i = 0; i < count; i++) {
        const osm_tensor *operand = operands[i];
        if (!operand)
            continue;
        const bool is_number = osm_is_number(operand);
        const osm_dtype own =
            is_number ? osm_default_dtype(rules, osm_kind_of(operand->dtype)) : operand->dtype;
        present[is_number                                          ? NUMBERS
                : operand->rank == 0 && rules != OSM_PROMOTE_NUMPY ? OF_RANK_0
                                                                   : WITH_AXES] |=
            (uint64_t)1 << (OSM_DTYPE_SLOTS - 1 - own);
    }
    *dtype = OSM_NO_DTYPE;
    for (int strength = NUMBERS; strength >= WITH_AXES; strength--) {
        osm_dtype stronger = OSM_NO_DTYPE;
        OSM_TRY(of_class(rules, present[strength], &stronger));
        if (stronger == OSM_NO_DTYPE)
            continue;
        if (*dtype == OSM_NO_DTYPE || osm_kind_of(*dtype) <= osm_kind_of(stronger))
            *dtype = stronger;
        else if (osm_kind_of(stronger) == OSM_KIND_FLOAT)
            *dtype = complex_of(stronger);
    }
    return OSM_OK;
}
