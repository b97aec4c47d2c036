#include "ops/pointwise/comparison.h"

#include "predicate/compare.h"

static osm_status fill(const osm_call *call, bool holds) {
    osm_operands operands;
    osm_begin_result(&operands, call, OSM_FUNCTION_IDENTITY, OSM_BOOL);
    osm_add_constant(&operands, &holds, OSM_BOOL);
    return osm_map_to(call, &operands, call->outputs[0]);
}

/* For a 64-bit integer a, and a b that no dtype holds with it. */
static osm_status relate(const osm_call *call, const osm_tensor *a, unsigned relations, const osm_tensor *b) {
    const osm_kind kind = osm_kind_of(b->dtype);
    if (!osm_dtype_in(a->dtype, OSM_SET_INTEGRAL) || (kind == OSM_KIND_INTEGER && a->dtype == OSM_UINT64))
        return relate(call, b, osm_mirrored(relations), a);
    osm_operands operands;
    if (kind == OSM_KIND_INTEGER)
        osm_begin_result(&operands, call, OSM_FUNCTION_RELATE_TO_UINT64, OSM_INT64);
    else
        osm_begin_result(
            &operands, call,
            kind == OSM_KIND_FLOAT ? OSM_FUNCTION_RELATE_TO_REAL : OSM_FUNCTION_RELATE_TO_COMPLEX, a->dtype);
    osm_add_operand(&operands, a);
    osm_add_operand(&operands, b);
    osm_add_constant(&operands, &(uint8_t){(uint8_t)relations}, OSM_UINT8);
    return osm_map_to(call, &operands, call->outputs[0]);
}

static osm_status compare(const osm_call *call, const osm_tensor *a, unsigned relations,
                          const osm_tensor *b) {
    const osm_dtype dtype = osm_holding_both(a->dtype, b->dtype);
    if (dtype == OSM_NO_DTYPE)
        return relate(call, a, relations, b);
    if (relations != OSM_UNEQUAL && (relations & OSM_GREATER))
        return compare(call, b, osm_mirrored(relations), a);
    osm_operands operands;
    osm_begin_result(&operands, call,
                     relations == OSM_UNEQUAL ? OSM_FUNCTION_UNEQUAL
                     : relations == OSM_EQUAL ? OSM_FUNCTION_EQUAL
                     : relations == OSM_LESS  ? OSM_FUNCTION_LESS
                                              : OSM_FUNCTION_AT_MOST,
                     dtype);
    osm_add_operand(&operands, a);
    osm_add_operand(&operands, b);
    return osm_map_to(call, &operands, call->outputs[0]);
}

/* The end of the range of values that pass stands in for the number, so the loop converts nothing. */
static osm_status compare_with_number(const osm_call *call, const osm_tensor *tensor, unsigned relations,
                                      const osm_tensor *number) {
    const osm_dtype dtype = tensor->dtype, part = osm_part_dtype(dtype);
    const osm_value value = osm_value_of(number);
    const bool is_ordered = relations != OSM_UNEQUAL && relations != OSM_EQUAL;
    osm_range range, imaginary;
    bool has_any = osm_values_where(part, is_ordered ? relations : OSM_EQUAL, osm_quantity_of(value),
                                    OSM_ROUND_REALS, &range);
    if (value.kind == OSM_VALUE_COMPLEX && part == dtype)
        has_any &= osm_values_where(part, OSM_EQUAL, (osm_quantity){true, value.as.parts[1]}, OSM_ROUND_REALS,
                                    &imaginary) &&
                   imaginary.low == 0 && imaginary.real_low == 0;
    if (!has_any)
        return fill(call, relations == OSM_UNEQUAL);
    const double reals[] = {relations & OSM_GREATER ? range.real_low : range.real_high,
                            value.kind == OSM_VALUE_COMPLEX ? value.as.parts[1] : 0};
    const uint64_t integer = (uint64_t)(relations & OSM_GREATER ? range.low : range.high);
    const osm_element end = osm_dtype_in(dtype, OSM_SET_INTEGRAL)
                                ? osm_element_cast(&integer, OSM_UINT64, dtype)
                                : osm_element_cast(reals, part == dtype ? OSM_FP64 : OSM_COMPLEX128, dtype);
    const osm_tensor bound = osm_number(&end, dtype);
    return compare(call, tensor, is_ordered ? relations | OSM_EQUAL : relations, &bound);
}

osm_status osm_run_comparison(const osm_call *call, unsigned relations) {
    const osm_tensor *self = call->inputs[0], *other = call->inputs[1];
    if (osm_is_number(self) == osm_is_number(other))
        return compare(call, self, relations, other);
    return osm_is_number(other) ? compare_with_number(call, self, relations, other)
                                : compare_with_number(call, other, osm_mirrored(relations), self);
}
