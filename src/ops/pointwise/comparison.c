#include "ops/pointwise/comparison.h"

enum {
    UNEQUAL = OSM_LESS | OSM_GREATER | OSM_UNORDERED
};

/* As seen from the other side. */
static unsigned mirrored(unsigned relations) {
    return (relations & (OSM_EQUAL | OSM_UNORDERED)) | (relations & OSM_LESS ? OSM_GREATER : 0) |
           (relations & OSM_GREATER ? OSM_LESS : 0);
}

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
        return relate(call, b, mirrored(relations), a);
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
    if (relations != UNEQUAL && (relations & OSM_GREATER))
        return compare(call, b, mirrored(relations), a);
    osm_operands operands;
    osm_begin_result(&operands, call,
                     relations == UNEQUAL     ? OSM_FUNCTION_UNEQUAL
                     : relations == OSM_EQUAL ? OSM_FUNCTION_EQUAL
                     : relations == OSM_LESS  ? OSM_FUNCTION_LESS
                                              : OSM_FUNCTION_AT_MOST,
                     dtype);
    osm_add_operand(&operands, a);
    osm_add_operand(&operands, b);
    return osm_map_to(call, &operands, call->outputs[0]);
}

/* The number gives way to a neighbour of the tensor's dtype, with no other value of that dtype between them.
 */
static osm_status compare_with_number(const osm_call *call, const osm_tensor *tensor, unsigned relations,
                                      const osm_tensor *number) {
    const osm_dtype dtype = tensor->dtype, part = osm_part_dtype(dtype), own = osm_part_dtype(number->dtype);
    const bool is_whole = osm_dtype_in(dtype, OSM_SET_INTEGRAL),
               is_exact = is_whole || osm_dtype_in(own, OSM_SET_INTEGRAL);
    const long double value = osm_exactly(number->data, own);
    if (own != number->dtype && part == dtype) {
        const osm_dtype rounding = is_exact ? own : dtype;
        const osm_element imaginary =
            osm_element_cast((const char *)number->data + osm_width(own), own, rounding);
        if (osm_exactly(&imaginary, rounding) != 0)
            return fill(call, relations == UNEQUAL);
    }
    if (is_exact && isnan(value))
        return fill(call, relations == UNEQUAL);
    const osm_element nearest =
        is_whole ? osm_saturated(value, dtype) : osm_element_cast(number->data, number->dtype, dtype);
    const long double held = osm_exactly(&nearest, part);
    if (is_exact && held != value) {
        if (relations == UNEQUAL || relations == OSM_EQUAL)
            return fill(call, relations == UNEQUAL);
        relations = relations & (held < value ? OSM_LESS : OSM_GREATER) ? relations | OSM_EQUAL
                                                                        : relations & ~(unsigned)OSM_EQUAL;
    }
    const osm_tensor neighbour = osm_number(&nearest, dtype);
    return compare(call, tensor, relations, &neighbour);
}

osm_status osm_run_comparison(const osm_call *call, unsigned relations) {
    const osm_tensor *self = call->inputs[0], *other = call->inputs[1];
    if (osm_is_number(self) == osm_is_number(other))
        return compare(call, self, relations, other);
    return osm_is_number(other) ? compare_with_number(call, self, relations, other)
                                : compare_with_number(call, other, mirrored(relations), self);
}
